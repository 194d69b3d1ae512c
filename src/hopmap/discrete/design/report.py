"""What `design` prints, and what `analyze` prints of a network with unknowns."""

from collections.abc import Iterator
from dataclasses import replace

from hopmap.asks.report import left_out, sections
from hopmap.discrete.design.family import Family, freed
from hopmap.discrete.design.inequalities import ByInterval, symbol
from hopmap.discrete.design.results import Designed, Impossible, design_for, general_solution_for
from hopmap.discrete.design.search import Goal
from hopmap.discrete.design.working import field_headings, system, unwanted
from hopmap.discrete.minima.report import minima_section
from hopmap.discrete.network import Hopfield
from hopmap.errors import LimitError
from hopmap.text.document import Block, Heading, Paragraph, Table, styled_blocks
from hopmap.text.message import listed, say, together
from hopmap.text.style import ENGLISH, Locale, Style
from hopmap.text.values import Text

_MOST_UNITS_SOLVED, _MOST_UNITS_SHOWN, _MOST_UNITS_TABULATED = 8, 32, 5
_MOST_STATES_NAMED = 12


def design_report(
    goal: Goal, result: Designed | Impossible, locale: Locale = ENGLISH
) -> list[Block]:
    """Return the inequalities, their general solution, and the network or the proof."""
    style = goal.network.style(locale=locale)
    opening = [_demands(goal), *_given(goal, style), Paragraph(goal.network.stated("strict"))]
    return styled_blocks([*opening, *_solved(goal, result, style)], style)


def _demands(goal: Goal) -> Paragraph:
    is_strict = goal.network.conventions.strict
    wanted = say("Wanted stable: {states}.")
    if is_strict:
        wanted = say("Wanted strictly stable: {states}.")
    sentences: list[Text] = [wanted.filled(states=listed(goal.patterns, _MOST_STATES_NAMED))]
    if goal.has_hidden_bits:
        sentences.append(say("Each needs one choice of its hidden bits (?)."))
    sentences += unwanted(goal.network, goal.only, goal.unstable, _MOST_STATES_NAMED)
    if is_strict:
        sentences.append(say("A field of exactly 0 counts neither way, so no tie rule is needed."))
    return Paragraph(together(*sentences))


def _given(goal: Goal, style: Style) -> list[Block]:
    family, free = goal.family, Family(freed(goal.network))
    if (family.weights, family.thresholds) != (free.weights, free.thresholds):
        return list(replace(goal.network, patterns=()).blocks(style))
    return [Paragraph(say("The weights $w_(ij) = w_(ji)$ and the thresholds $θ_i$ are unknown."))]


def _solved(goal: Goal, result: Designed | Impossible, style: Style) -> Iterator[Block]:
    settled = goal
    if isinstance(result, Designed) and goal.has_hidden_bits:
        settled = replace(goal, patterns=result.network.patterns)
        states = listed(settled.patterns)
        yield Paragraph(
            say("With the hidden bits found, the patterns are {states}.", states=states)
        )
    if not settled.has_hidden_bits:
        yield from (Heading(say("Inequalities")), *system(settled))
        yield from sections({say("General solution"): lambda: _general_solution(settled)})
    if isinstance(result, Impossible):
        yield from (Heading(say("No such network exists")), *result.laid_out())
    else:
        yield from _network(goal, result, style)


def _general_solution(goal: Goal) -> Iterator[Block]:
    if goal.network.size <= _MOST_UNITS_SOLVED and (solution := general_solution_for(goal)):
        yield from solution.laid_out()
        if goal.only or goal.unstable:
            remark = say("This keeps the patterns stable. It does not rule out other states.")
            yield Paragraph(remark)


def _network(goal: Goal, result: Designed, style: Style) -> Iterator[Block]:
    network = result.network
    margin = Paragraph(together(*_margin(goal, result)))
    yield Heading(say("A network that works"))
    if network.size > _MOST_UNITS_SHOWN:
        yield from (*network.blocks(style), margin)
        yield Paragraph(say("It is too large to print. Write it to a file with -o, and ask that."))
        return
    yield from (*result.blocks(style), margin, Heading(say("Its stable states")))
    yield from minima_section(network)
    yield Paragraph(network.stated("tie", "energy_form"))


def _margin(goal: Goal, result: Designed) -> Iterator[Text]:
    yield say("The margin, the weakest field in a pattern, is {margin}.", margin=result.margin)
    if result.bound is None:
        return
    yield say(
        "With every unknown between $-{bound}$ and {bound}, none is larger.", bound=result.bound
    )
    if goal.only or goal.unstable:
        yield say("That holds for the units chosen here to leave the unwanted states.")
    if goal.has_hidden_bits:
        yield say("That holds for these hidden bits.")


def unknowns_section(network: Hopfield, style: Style) -> list[Block]:
    """Return the fields and energies as formulas, and the values that make states stable."""
    blocks: list[Block] = []
    if network.size <= _MOST_UNITS_TABULATED:
        rows = [
            [state, *network.fields(state), network.reported_energy(state)]
            for state in network.units.every_state(network.size)
        ]
        columns = [say("state"), *field_headings(network), network.energy_symbol]
        blocks += [Heading(say("Fields and energies")), Table(columns, rows)]
    try:
        blocks += _conclusions(network, style)
    except LimitError as error:
        blocks.append(left_out(error))
    return blocks


def _conclusions(network: Hopfield, style: Style) -> Iterator[Block]:
    if len(network.symbols) == 1:
        yield Heading(say("Stable states as {unknown} varies", unknown=symbol(network.symbols[0])))
        yield from ByInterval(network).laid_out()
    if not network.patterns:
        yield Paragraph(say("To solve for the unknowns, name patterns: see hopmap design."))
        return
    goal = Goal(network, network.patterns)
    yield from (Heading(say("Design")), _demands(goal), *_solved(goal, design_for(goal), style))
