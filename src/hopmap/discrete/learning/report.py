"""The reports of `learn`: one rule traced, the rules compared, unlearning, and capacity."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from hopmap.discrete.learning import working
from hopmap.discrete.learning.capacity import (
    Crosstalk,
    Outcome,
    crosstalk,
    estimated_capacity,
    gaussian_error,
    outcome,
    overlap_matrix,
)
from hopmap.discrete.learning.rules import learned, recipe_of, scale_of
from hopmap.discrete.learning.unlearning import (
    Dream,
    after_dreams,
    after_expected_steps,
    changed,
    reached,
    weight_change,
)
from hopmap.discrete.learning.working import (
    MOST_TRACED,
    SOURCES,
    estimate_formula,
    gaussian_formula,
    matrix_blocks,
    more_rows,
    small_chance,
    unlearning_definition,
)
from hopmap.discrete.minima.classification import Minimum, minima, names_of
from hopmap.discrete.minima.working import legend, pattern_findings
from hopmap.discrete.network import Hopfield
from hopmap.errors import HopmapError, LimitError
from hopmap.exact import real
from hopmap.exact.states import Coding, State
from hopmap.networks.network import Network
from hopmap.text.document import Block, Heading, Lines, Paragraph, Table, styled_blocks
from hopmap.text.formats import Document
from hopmap.text.formula import brief, decimal, math, rounded
from hopmap.text.message import say, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import LONGEST_STATE, Text

_MOST_ROWS, _MOST_STEPS_TRACED = 40, 6
_ESTIMATES_SHOWN = (
    *((estimate, None) for estimate in ("N/(4 ln N)", "N/(2 ln N)", "0.138N", "0.15N")),
    *(("gaussian", error) for error in map(Fraction, ("0.001", "0.01", "0.05"))),
)


class Learning(Document):
    """A report of learning, with the network `before` and the `network` after."""

    def __init__(
        self, blocks: Iterable[Block], style: Style, before: Hopfield, network: Hopfield
    ) -> None:
        super().__init__(blocks, style)
        self.before, self.network = before, network


class RulesCompared(Document):
    """A report on all rules. `outcomes` has an entry for each that could learn the patterns."""

    def __init__(
        self, blocks: Iterable[Block], style: Style, outcomes: Mapping[str, Outcome]
    ) -> None:
        super().__init__(blocks, style)
        self.outcomes = outcomes


def rule_report(before: Hopfield, plan: Hopfield, style: Style) -> Learning:
    """Return the trace of the rule in the recipe of `plan`, and what it changes."""
    after, rule = learned(plan), recipe_of(plan).rule
    blocks = [
        Heading(say("Learning: {rule}", rule=rule)),
        *working.learning(after),
        *_before_and_after(before, after, after.stated("tie"), style),
        *(_theory(after, style) if rule == "hebb" else ()),
    ]
    return Learning(blocks, style, before, after)


def comparison_report(plans: Sequence[Hopfield], style: Style) -> RulesCompared:
    """Return a row for the rule of each plan, then the overlaps and the capacity."""
    rows, notes, outcomes = [], [], {}
    for plan in plans:
        rule = recipe_of(plan).rule
        try:
            outcomes[rule] = outcome(learned(plan))
            rows.append([str(plan.recipe), *_figures(outcomes[rule]).values()])
        except HopmapError as error:
            notes.append(say("{rule} is left out: {reason}", rule=rule, reason=str(error)))
    first = outcomes["hebb"]
    hebb = first.network
    title = say("Patterns: {count}. Units: {size}.", count=first.patterns, size=hebb.size)
    if any(hebb.offsets):
        notes.append(say("Every rule starts with the given thresholds, biases and inputs."))
    blocks = [
        Heading(say("The rules compared")),
        Table([say("rule"), *_figures(first)], rows, title, _caption(first)),
        *map(Paragraph, notes),
        *_binary_note(hebb),
        Paragraph(replace(hebb, recipe=None).stated("scale", "diagonal", "tie")),
        *_theory(hebb, style),
    ]
    return RulesCompared(blocks, style, outcomes)


def dreams_report(
    network: Hopfield, rate: Fraction, steps: int, starts: Sequence[State], seed: int, style: Style
) -> Learning:
    """Return the trace of unlearning from given or seeded starts, and what it changes."""
    after, dreams = after_dreams(network, rate, steps, starts, seed)
    origin = say_count("{n} step, from a random start.", "{n} steps, from random starts.", steps)
    if starts:
        origin = say_count(
            "{n} step, from the given start.", "{n} steps, from the given starts in turn.", steps
        )
    dice = say("Chance is drawn with seed {seed}.", seed=str(seed))
    opening = Paragraph(together(unlearning_definition(network, rate), origin, dice))
    return _unlearned(network, after, [opening, *_dreams(network, dreams, rate)], style)


def _dreams(network: Hopfield, dreams: Sequence[Dream], rate: Fraction) -> Iterator[Block]:
    ends = {number: dream.end for number, dream in enumerate(dreams, 1) if dream.end}
    if network.size <= LONGEST_STATE:
        kinds = dict(zip(ends, names_of(network, [*ends.values()][:_MOST_ROWS]), strict=False))
        rows = [
            [number, dream.start, dream.end or say("none"), kinds.get(number, "")]
            for number, dream in enumerate(dreams[:_MOST_ROWS], 1)
        ]
        columns = [say("step"), say("start"), say("state reached"), say("kind")]
        yield Table(columns, rows, caption=more_rows(len(dreams) - len(rows)))
    if idle := len(dreams) - len(ends):
        yield Paragraph(
            say_count(
                "{n} run found no stable state in time, and changed nothing.",
                "{n} runs found no stable state in time, and changed nothing.",
                idle,
            )
        )
    if network.size <= MOST_TRACED:
        for number, end in [*ends.items()][:_MOST_STEPS_TRACED]:
            network = changed(network, {end: Fraction(1)}, rate)
            yield from matrix_blocks(math("W_{k}", k=number), network.weights)


def expected_report(network: Hopfield, rate: Fraction, steps: int, style: Style) -> Learning:
    """Return the exact mean step over all starts, and what `steps` such steps change."""
    after = after_expected_steps(network, rate, steps)
    blocks = [
        Paragraph(
            say("Each step adds the exact mean change over all $2^{n}$ starts.", n=network.size)
        ),
        *working.unlearning(network, weight_change(network, reached(network), rate), rate),
    ]
    if steps > 1:
        later = say(
            "That is step 1 of {steps}. Each uses the basins that the last left.", steps=steps
        )
        blocks.append(Paragraph(later))
    return _unlearned(network, after, blocks, style)


def _unlearned(before: Hopfield, after: Hopfield, trace: list[Block], style: Style) -> Learning:
    after, conventions = replace(after, recipe=None), before.stated("diagonal", "tie", "update")
    result = _before_and_after(before, after, conventions, style)
    return Learning([Heading(say("Unlearning")), *trace, *result], style, before, after)


def _before_and_after(
    before: Hopfield, after: Hopfield, conventions: Text, style: Style
) -> Iterator[Block]:
    """Yield the learned network, and what learning has changed."""
    old, new = outcome(before), outcome(after)
    yield from (Heading(say("The network")), *after.blocks(style), Paragraph(conventions))
    yield Heading(say("Before and after"))
    rows = [[name, figure, _figures(new)[name]] for name, figure in _figures(old).items()]
    yield Table(["", say("before"), say("after")], rows, caption=_caption(new))
    yield from _states(old, new)
    if findings := pattern_findings(after):
        more = len(findings) - MOST_TRACED
        yield Lines([*findings[:MOST_TRACED], more_rows(more)] if more > 0 else findings)
    if new.strict < new.patterns:
        yield from _binary_note(after)


def _figures(found: Outcome) -> dict[Text, object]:
    if found.margin is None:
        return {say("stable states"): "-" if found.stable is None else found.stable}
    return {
        say("patterns kept"): found.kept,
        say("strictly"): found.strict,
        say("spurious states"): "-" if found.spurious is None else found.spurious,
        say("margin"): brief(found.margin),
    }


def _caption(found: Outcome) -> Text:
    margin = say(
        "The margin is the least field toward a pattern's own value, divided by the largest weight "
        "or threshold. It is positive only if every pattern is strictly stable."
    )
    unsearched = say("In a network this large, other stable states are not sought here.")
    return together(
        margin if found.patterns else None, unsearched if found.stable is None else None
    )


def _states(old: Outcome, new: Outcome) -> Iterator[Block]:
    """List the patterns and the states that are stable at either time, if those are few."""
    network = new.network
    if old.stable is None or new.stable is None:
        return
    sides, notes = [], []
    if old.stable == 2**network.size:
        notes.append(say("Before learning, every state is stable."))
    elif old.stable > _MOST_ROWS:
        notes.append(say("The stable states before learning are too many to list."))
    else:
        sides.append(old)
    if new.stable > _MOST_ROWS:
        notes.append(say("The stable states after learning are too many to list."))
    else:
        sides.append(new)
    if not sides:
        yield Paragraph(together(*notes))
        return
    found: dict[State, Minimum] = {m: m for side in sides for m in minima(side.network)}
    rows = [
        [state, _kind(network, state, found), *(_hold(side.network, state) for side in (old, new))]
        for state in sorted({*found, *network.patterns[:_MOST_ROWS]})
    ]
    columns = [say("state"), say("kind"), say("before"), say("after")]
    yield Table(columns, rows, caption=together(*notes))
    if lines := legend(network, list(found.values())):
        yield Lines(lines)


def _kind(network: Hopfield, state: State, found: Mapping[State, Minimum]) -> object:
    if state in network.patterns:
        return say("pattern {number}", number=network.pattern_name(network.patterns.index(state)))
    return found[state].label if network.patterns else say("minimum")


def _hold(network: Hopfield, state: State) -> Text:
    if network.integers.unstable(state.values).any():
        return say("not stable")
    return say("stable") if network.integers.fields(state.values).all() else say("stable by a tie")


def _binary_note(network: Hopfield) -> Iterator[Block]:
    """Rules made for ±1 units lose patterns on 0/1 units that have no thresholds to match."""
    rule = network.recipe.rule if network.recipe else None
    if network.units is Coding.BINARY and rule not in (None, "raw", "delta", "covariance"):
        yield Paragraph(
            say(
                "Hebb's, the projection, Storkey's and Kinzel's rules read the patterns as ±1 and "
                "learn no thresholds. Binary units would act as bipolar ones do with "
                "$θ_i = ½·Σ_j w_(ij)$."
            )
        )


def _theory(network: Hopfield, style: Style) -> list[Block]:
    capacity = capacity_section(network, network.size, len(network.patterns), style)
    return [*_overlaps(network), *capacity]


def _overlaps(network: Hopfield) -> Iterator[Block]:
    """Yield the overlaps and the weak-correlation test, unless there is but one pattern."""
    (sums, bound), count = crosstalk(network), len(network.patterns)
    if count < 2:
        return
    yield Heading(say("Overlaps"))
    if count <= MOST_TRACED:
        names = [math("x_{k}", k=k) for k in range(1, count + 1)]
        rows = zip(names, overlap_matrix(network), sums, strict=True)
        yield Table(
            [math("x_j·x_k"), *names, math("Σ_(k≠j) ¦x_j·x_k¦")],
            [[name, *row, total] for name, row, total in rows],
            caption=say("The patterns are read as ±1."),
        )
    if network.units is Coding.BINARY or any(network.offsets) or scale_of(network) <= 0:
        yield Paragraph(
            say("The weak-correlation test needs ±1 units, no thresholds and a positive scale.")
        )
        return
    test = say(
        "Weak-correlation test: Hebb's rule is sure to hold pattern $j$ if "
        "$Σ_(k≠j) ¦x_j·x_k¦ < {formula} = {bound}$. Patterns that pass: {passing} of {count}.",
        formula=math("N") if network.conventions.diagonal == "keep" else math("N - P"),
        bound=bound,
        passing=sum(total < bound for total in sums),
        count=count,
    )
    caveat = say("One that fails may still be stable.") if max(sums) >= bound else None
    yield Paragraph(together(test, caveat))


def capacity_section(network: Network, size: int, count: int | None, style: Style) -> list[Block]:
    """Return the estimates for `size` units, each beside the exact chance of a wrong bit."""
    if size < 2:
        return []
    rows = [[say("these patterns"), count, *_errors(network, size, count)]] if count else []
    for estimate, error in _ESTIMATES_SHOWN:
        patterns = estimated_capacity(estimate, size, error)
        whole = int(real.rounded(patterns - Fraction(1, 2), 0)) if patterns >= 1 else 0
        name = estimate_formula(estimate)
        if error:
            name = say("Gaussian, error {error}", error=decimal(error))
        shown = rounded(patterns, 2 if style.digits is None else style.digits)
        rows.append([name, shown, *_errors(network, size, whole)])
    caption = say(
        "The bit error is the chance that an update can change a given bit of a stored pattern, at "
        "the whole part of $P$. The Gaussian formula is {formula}.",
        formula=gaussian_formula(math("N"), math("P")),
    )
    blocks: list[Block] = [
        Heading(say("Capacity")),
        Table(
            [say("estimate"), math("P"), say("exact bit error"), say("Gaussian")],
            rows,
            say("Hebb's rule with $P$ random patterns on $N = {size}$ bipolar units", size=size),
            together(caption, network.rule("tie"), network.rule("diagonal")),
        ),
        Lines([say("The estimates are for large $N$."), *SOURCES.values()]),
    ]
    return styled_blocks(blocks, style)


def _errors(network: Network, size: int, count: int) -> list[object]:
    if not count:
        return ["-", "-"]
    gaussian = small_chance(gaussian_error(size, count))
    try:
        exact = Crosstalk.of(size, count, network.conventions).error()
    except LimitError:
        return [say("past the limit"), gaussian]
    return [small_chance(exact, as_decimal=True), gaussian]
