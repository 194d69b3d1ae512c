"""The reports of `learn`: one rule traced, the rules compared, and unlearning."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from hopmap.discrete.learning.capacity_report import capacity_section, overlaps_section
from hopmap.discrete.learning.outcome import Outcome, outcome
from hopmap.discrete.learning.outcome_report import (
    before_and_after,
    binary_note,
    caption_of,
    figures_of,
)
from hopmap.discrete.learning.rules import learned
from hopmap.discrete.learning.unlearning import (
    MOST_FLIPS_PER_UNIT,
    after_dreams,
    after_expected_steps,
    explain_dreams,
    rule_in_words,
    unlearning,
)
from hopmap.discrete.minima.classification import classify
from hopmap.discrete.minima.report import LONGEST_STATE
from hopmap.discrete.network import Hopfield
from hopmap.errors import HopmapError
from hopmap.exact.states import State
from hopmap.text.document import Block, Heading, Lines, Paragraph, Table
from hopmap.text.formats import Document
from hopmap.text.style import Style, counted
from hopmap.text.working import Working

_MOST_STEPS = 40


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
    blocks += before_and_after(before, after, after.statement("tie"), style)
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
            rows.append([str(plan.recipe), *figures_of(found, style).values()])
        except HopmapError as error:
            notes.append(Paragraph(f"{plan.recipe.rule} is left out: {error}"))
    first = outcomes["hebb"]
    hebb = first.network
    title = f"{counted(first.patterns, 'pattern')} on {counted(hebb.size, 'unit')}"
    if any(hebb.offsets):
        notes.append(Paragraph("Every rule starts with the given thresholds, biases and inputs."))
    blocks = [
        Heading("The rules compared"),
        Table(["rule", *figures_of(first, style)], rows, title, caption_of(first)),
        *notes,
        *binary_note(hebb),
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
            for number, dream in enumerate(dreams[:_MOST_STEPS], 1)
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
    blocks = [Heading("Unlearning"), *trace, *before_and_after(before, after, statement, style)]
    return Learning(blocks, before, after)
