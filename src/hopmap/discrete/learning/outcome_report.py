"""What a network holds before and after learning, in the reports of `learn`."""

from collections.abc import Mapping

from hopmap.discrete.learning.outcome import MOST_UNITS_SEARCHED, Outcome, outcome
from hopmap.discrete.minima.classification import Minimum, minima
from hopmap.discrete.minima.stable_states import legend, pattern_findings
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import Coding, State
from hopmap.text.document import Block, Heading, Lines, Paragraph, Table
from hopmap.text.style import Style

_MOST_ROWS = 40
_MOST_FINDINGS = 12
_MARGIN = (
    "The margin is the least field toward a pattern's own value, divided by the largest weight or "
    "threshold; it is positive only if every pattern is strictly stable."
)


def before_and_after(
    before: Hopfield, after: Hopfield, statement: str, style: Style
) -> list[Block]:
    """Return the learned network under `statement`, and what learning has changed."""
    old, new = outcome(before), outcome(after)
    figures = zip(figures_of(old, style).items(), figures_of(new, style).values(), strict=True)
    rows = [[name, first, second] for (name, first), second in figures]
    findings = pattern_findings(after, style)
    if (more := len(findings) - _MOST_FINDINGS) > 0:
        findings[_MOST_FINDINGS:] = [f"And {more:,} more."]
    return [
        Heading("The network"),
        *after.blocks(style),
        Paragraph(statement),
        Heading("Before and after"),
        Table(["", "before", "after"], rows, caption=caption_of(new)),
        *_states(old, new),
        *[Lines(findings)] * bool(findings),
        *binary_note(after) * (new.strict < new.patterns),
    ]


def figures_of(found: Outcome, style: Style) -> dict[str, str]:
    def count(number: int | None) -> str:
        return "-" if number is None else f"{number:,}"

    if found.margin is None:
        return {"stable states": count(found.stable)}
    return {
        "patterns kept": count(found.kept),
        "strictly": count(found.strict),
        "spurious states": count(found.spurious),
        "margin": style.brief(found.margin),
    }


def caption_of(found: Outcome) -> str:
    unsearched = (
        f"Past {MOST_UNITS_SEARCHED} units, other stable states are not sought here; ask for "
        "stable_count."
    )
    parts = [_MARGIN] * bool(found.patterns)
    return " ".join(parts + [unsearched] * (found.network.size > MOST_UNITS_SEARCHED))


def _states(old: Outcome, new: Outcome) -> list[Block]:
    """List the patterns and the states that are stable at either time, if those are few."""
    network, everything = new.network, 2**new.network.size
    short = [side.stable is not None and side.stable <= _MOST_ROWS for side in (old, new)]
    listed = [old] * (short[0] and old.stable != everything) + [new] * short[1]
    if not listed:
        return [Paragraph("The stable states are too many to list.")] * (new.stable is not None)
    found: dict[State, Minimum] = {m: m for side in listed for m in minima(side.network)}
    rows = [
        [state, _kind(network, state, found), *(_hold(side.network, state) for side in (old, new))]
        for state in sorted({*found, *network.patterns[:_MOST_ROWS]})
    ]
    caption = " ".join(
        f"{name} learning, every state is stable."
        if side.stable == everything
        else f"Not all the stable states {name.lower()} learning are listed."
        for name, side in (("Before", old), ("After", new))
        if side not in listed
    )
    lines = legend(network, list(found.values()))
    table = Table(["state", "kind", "before", "after"], rows, caption=caption)
    return [table, *[Lines(lines)] * bool(lines)]


def _kind(network: Hopfield, state: State, found: Mapping[State, Minimum]) -> str:
    if state in network.patterns:
        return f"pattern {network.patterns.index(state) + 1}"
    return f"spurious: {found[state].description}" if network.patterns else "minimum"


def _hold(network: Hopfield, state: State) -> str:
    if network.integers.unstable(state.values).any():
        return "not stable"
    return "stable" if network.integers.fields(state.values).all() else "stable by a tie"


def binary_note(network: Hopfield) -> list[Block]:
    """Rules made for ±1 units lose patterns on 0/1 units that have no thresholds to match."""
    rule = network.recipe.rule if network.recipe else None
    if network.units is Coding.BIPOLAR or rule in (None, "raw", "delta"):
        return []
    text = (
        "Hebb's, the projection, Storkey's and Kinzel's rules read the patterns as ±1 and learn "
        "no thresholds. Binary units would act as bipolar ones do with θᵢ = ½·Σ wᵢⱼ over j."
    )
    return [Paragraph(text)]
