"""The reports of `learn`: one rule traced, the rules compared, and unlearning."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from hopmap.analysis.classification import Minimum, classify, minima
from hopmap.analysis.minima import legend, pattern_findings
from hopmap.errors import HopmapError
from hopmap.learning.outcome import MOST_UNITS_SEARCHED, Outcome, outcome
from hopmap.learning.rules import learned
from hopmap.learning.unlearning import (
    MOST_FLIPS_PER_UNIT,
    after_dreams,
    after_expected_steps,
    explain_dreams,
    rule_in_words,
    unlearning,
)
from hopmap.models.hopfield import Hopfield
from hopmap.notation.document import Block, Document, Heading, Lines, Paragraph, Table
from hopmap.notation.states import Coding, State
from hopmap.notation.style import Style, counted
from hopmap.notation.working import Working
from hopmap.reports.capacity import capacity_section, overlaps_section
from hopmap.reports.minima import LONGEST_STATE

_MOST_ROWS = 40
_MOST_FINDINGS = 12
_MARGIN = (
    "The margin is the least field toward a pattern's own value, divided by the largest weight or "
    "threshold; it is positive only if every pattern is strictly stable."
)


class Learning(Document):
    """A report of learning, with the network `before` and the `network` after."""

    def __init__(self, blocks: Iterable[Block], before: Hopfield, network: Hopfield) -> None:
        super().__init__(blocks)
        self.before, self.network = before, network


class Comparison(Document):
    """A report on all rules. `outcomes` has an entry for each that could learn the patterns."""

    def __init__(self, blocks: Iterable[Block], outcomes: Mapping[str, Outcome]) -> None:
        super().__init__(blocks)
        self.outcomes = outcomes


def rule_report(before: Hopfield, plan: Hopfield, style: Style) -> Learning:
    """Return the trace of the rule in the recipe of `plan`, and what it changes."""
    assert plan.recipe is not None
    working = Working(style)
    after = learned(plan, working=working)
    blocks = [Heading(f"Learning: {plan.recipe.rule}"), *working.blocks]
    blocks += _result(before, after, after.statement("tie"), style)
    if plan.recipe.rule == "hebb":
        blocks += _theory(after, style)
    return Learning(blocks, before, after)


def _theory(network: Hopfield, style: Style) -> list[Block]:
    capacity = capacity_section(network, network.size, len(network.patterns), style)
    return [*overlaps_section(network), *capacity]


def comparison_report(plans: Sequence[Hopfield], style: Style) -> Comparison:
    """Return a row for the rule of each plan, then the overlaps and the capacity."""
    rows, notes, outcomes = [], [], {}
    for plan in plans:
        assert plan.recipe is not None
        try:
            outcomes[plan.recipe.rule] = found = outcome(learned(plan))
            rows.append([str(plan.recipe), *_figures(found, style).values()])
        except HopmapError as error:
            notes.append(Paragraph(f"{plan.recipe.rule} is left out: {error}"))
    first = outcomes["hebb"]
    hebb = first.network
    title = f"{counted(first.patterns, 'pattern')} on {counted(hebb.size, 'unit')}"
    if any(hebb.offsets):
        notes.append(Paragraph("Every rule starts with the given thresholds, biases and inputs."))
    blocks = [
        Heading("The rules compared"),
        Table(["rule", *_figures(first, style)], rows, title, _caption(first)),
        *notes,
        *_binary_note(hebb),
        Paragraph(replace(hebb, recipe=None).statement("scale", "diagonal", "tie")),
        *_theory(hebb, style),
    ]
    return Comparison(blocks, outcomes)


def dreams_report(
    network: Hopfield, rate: Fraction, steps: int, starts: Sequence[State], seed: int, style: Style
) -> Learning:
    """Return the trace of unlearning from given or seeded starts, and what it changes."""
    after, dreams = after_dreams(network, rate, steps, starts, seed)
    origin = "the given starts in turn" if starts else "random starts"
    text = f"{counted(steps, 'step')}, from {origin}. Chance is drawn with seed {seed}."
    blocks: list[Block] = [Lines([rule_in_words(network, style.number(rate)), text])]
    if network.size <= LONGEST_STATE:
        rows = [
            [str(number), dream.start, dream.end or "none", _role(network, dream.end)]
            for number, dream in enumerate(dreams[:_MOST_ROWS], 1)
        ]
        more = f"And {counted(steps - len(rows), 'more step')}." * (steps > len(rows))
        blocks.append(Table(["step", "start", "state reached", "it is"], rows, caption=more))
    if idle := sum(dream.end is None for dream in dreams):
        flips = MOST_FLIPS_PER_UNIT * network.size
        text = (
            f"{counted(idle, 'run')} found no stable state in {flips:,} flips, and changed nothing."
        )
        blocks.append(Paragraph(text))
    explain_dreams(network, dreams, rate, working := Working(style))
    return _unlearned(network, after, [*blocks, *working.blocks], style)


def _role(network: Hopfield, state: State | None) -> str:
    if state is None or not network.patterns:
        return "stable" if state else ""
    return classify(network, [state])[0].description


def expected_report(network: Hopfield, rate: Fraction, steps: int, style: Style) -> Learning:
    """Return the exact mean step over all starts, and what `steps` such steps change."""
    working = Working(style)
    working.say(f"Each step adds the exact mean change over all 2^{network.size} starts.")
    unlearning(network, rate, working=working)
    if steps > 1:
        working.say(f"That is the first of {steps} steps; each uses the basins that the last left.")
    return _unlearned(network, after_expected_steps(network, rate, steps), working.blocks, style)


def _unlearned(before: Hopfield, after: Hopfield, trace: list[Block], style: Style) -> Learning:
    after, statement = replace(after, recipe=None), before.statement("diagonal", "tie", "update")
    blocks = [Heading("Unlearning"), *trace, *_result(before, after, statement, style)]
    return Learning(blocks, before, after)


def _result(before: Hopfield, after: Hopfield, statement: str, style: Style) -> list[Block]:
    old, new = outcome(before), outcome(after)
    figures = zip(_figures(old, style).items(), _figures(new, style).values(), strict=True)
    rows = [[name, first, second] for (name, first), second in figures]
    findings = pattern_findings(after, style)
    if (more := len(findings) - _MOST_FINDINGS) > 0:
        findings[_MOST_FINDINGS:] = [f"And {more:,} more."]
    return [
        Heading("The network"),
        *after.blocks(style),
        Paragraph(statement),
        Heading("Before and after"),
        Table(["", "before", "after"], rows, caption=_caption(new)),
        *_states(old, new),
        *[Lines(findings)] * bool(findings),
        *_binary_note(after) * (new.strict < new.patterns),
    ]


def _figures(found: Outcome, style: Style) -> dict[str, str]:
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


def _caption(found: Outcome) -> str:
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


def _binary_note(network: Hopfield) -> list[Block]:
    """Rules made for ±1 units lose patterns on 0/1 units that have no thresholds to match."""
    rule = network.recipe.rule if network.recipe else None
    if network.units is Coding.BIPOLAR or rule in (None, "raw", "delta"):
        return []
    text = (
        "Hebb's, the projection, Storkey's and Kinzel's rules read the patterns as ±1 and learn "
        "no thresholds. Binary units would act as bipolar ones do with θᵢ = ½·Σ wᵢⱼ over j."
    )
    return [Paragraph(text)]
