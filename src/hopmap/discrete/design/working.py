"""Designs, as a worked solution shows them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from hopmap.discrete.design.family import ONE, Family, Rational
from hopmap.discrete.design.inequalities import (
    ByInterval,
    GeneralSolution,
    Stability,
    interval_formula,
    symbol,
)
from hopmap.discrete.design.results import Designed, Impossible, design_for
from hopmap.discrete.design.search import Goal, goal_of
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import State
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import answer, chain, linear, math, strong
from hopmap.text.message import listed, say, say_count, together
from hopmap.text.values import Text

_MOST_UNITS, _MOST_INEQUALITIES = 12, 150
_MOST_UNITS_SPELLED_OUT, _MOST_UNITS_TABULATED = 6, 4
_MOST_UNKNOWNS = 78  # Those of 12 units.
_MOST_STATES = 32
_SIGNS = {
    0: say("The field must be positive where a unit is on, and negative where it is off."),
    1: say("The field must be at least 0 where a unit is on, and negative where it is off."),
    -1: say("The field must be positive where a unit is on, and at most 0 where it is off."),
}


def unwanted(
    network: Hopfield, only: bool, states: Sequence[State], most: int | None = None
) -> Iterator[Text]:
    """Yield the demands that some `states` or, if `only`, all others are not stable."""
    is_strict = network.conventions.strict
    if only and is_strict:
        yield say("Every other state must be strictly unstable.")
    elif only:
        yield say("No other state may be stable.")
    if states and is_strict:
        yield say("Wanted strictly unstable: {states}.", states=listed(states, most))
    elif states:
        yield say("Wanted unstable: {states}.", states=listed(states, most))


def inequalities(network: Hopfield, found: Stability, **_: object) -> Iterator[Block]:
    family = found.goal.family
    if family.size <= _MOST_UNITS_SPELLED_OUT:
        yield Paragraph(say("Put each pattern into the formulas for the fields:"))
        yield Equations([_field_formula(family, unit) for unit in range(family.size)])
    yield Paragraph(_SIGNS[network.conventions.tie_sign])
    yield from found.laid_out(as_answer=True)


def _field_formula(family: Family, unit: int) -> Text:
    terms: list[tuple[Rational, object | None]] = []
    for j, weight in enumerate(family.weights[unit], 1):
        for name, factor in weight.items():
            held = math("s_{j}", j=j)
            terms.append((factor, held if name == ONE else math("{w}{s}", w=symbol(name), s=held)))
    for name, factor in family.thresholds[unit].items():
        terms.append((-factor, None if name == ONE else symbol(name)))
    return chain(math("h_{i}", i=unit + 1), linear(terms))


def system(goal: Goal) -> list[Block]:
    """Return the table of inequalities, unless they are too many to read."""
    if goal.network.size <= _MOST_UNITS and len(goal.required) <= _MOST_INEQUALITIES:
        return Stability(goal).laid_out()
    too_many = say_count(
        "There is {n} inequality, one for each unit of each pattern.",
        "There are {n} inequalities, one for each unit of each pattern.",
        len(goal.required),
    )
    return [Paragraph(too_many)]


def _conditions(goal: Goal) -> General:
    return General([Paragraph(_SIGNS[goal.family.tie_sign]), *system(goal)])


def general_solution(
    network: Hopfield, found: GeneralSolution | Impossible, patterns: list[State] | None = None
) -> Iterator[Block]:
    if isinstance(found, Impossible):
        yield from found.laid_out(answer(say("Impossible.")))
        return
    yield _conditions(goal_of(network, patterns))
    yield Paragraph(
        say(
            "An unknown has a value if each of its lower bounds is below each upper bound. That "
            "removes the thresholds, and then the weights one by one."
        )
    )
    yield from found.laid_out(as_answer=True)


def storable(network: Hopfield, is_possible: bool, **demands: Any) -> Iterator[Block]:
    goal = goal_of(network, **demands)
    found = design_for(goal)
    if isinstance(found, Impossible):
        yield from found.laid_out(answer(say("No.")))
    else:
        yield Paragraph(together(answer(say("Yes.")), say("These values do it, for example:")))
        yield from (*_values(found, as_answer=False), *_check(goal, found))


def design(
    network: Hopfield, found: Designed | Impossible, margin: bool = False, **demands: Any
) -> Iterator[Block]:
    if isinstance(found, Impossible):
        yield from found.laid_out(answer(say("Impossible.")))
        return
    goal = goal_of(network, **demands)
    yield _conditions(replace(goal, patterns=found.network.patterns))
    yield Paragraph(say("Any values that meet all the conditions are right, for example:"))
    yield from (*_values(found, as_answer=True), *_check(goal, found))


def _values(found: Designed, as_answer: bool) -> list[Block]:
    if len(found.unknowns) > _MOST_UNKNOWNS:
        return [Paragraph(say("They are too many to print here."))]
    values = [answer(x) if as_answer else x for x in found.unknowns.values()]
    return [Table([say("unknown"), *map(symbol, found.unknowns)], [[say("value"), *values]])]


def _check(goal: Goal, found: Designed) -> Iterator[Block]:
    """Yield the fields of the design in each pattern and, if they are few, each unwanted state."""
    network = found.network
    if network.size > _MOST_UNITS or len(network.patterns) > _MOST_STATES:
        return
    others = set(goal.unwanted)
    if goal.only and network.size <= _MOST_UNITS_TABULATED:
        others |= set(network.units.every_state(network.size)) - set(network.patterns)
    text = say("With them, the field of every unit agrees with each pattern.")
    if others:
        text = say(
            "With them, the field of every unit agrees with each pattern. In each unwanted state "
            "the field of some unit, in bold, opposes it."
        )
    rows, tied = [], goal.family.tie_sign
    for state in [*network.patterns, *sorted(others)[:_MOST_STATES]]:
        pairs = zip(network.fields(state), state.spins.tolist(), strict=True)
        rows.append([state, *(strong(h) if (h or tied) * spin < 0 else h for h, spin in pairs)])
    yield Paragraph(together(text, network.rule("tie") if tied else None))
    yield Table([say("state"), *field_headings(network)], rows)


def field_headings(network: Hopfield) -> list[Text]:
    return [math("h_{i}", i=unit + 1) for unit in range(network.size)]


def stable_intervals(network: Hopfield, found: ByInterval) -> Iterator[Block]:
    unknown = symbol(found.name)
    yield Paragraph(
        say(
            "Each field is linear in {unknown}, so each state is stable on at most one interval.",
            unknown=unknown,
        )
    )
    if 2**network.size <= _MOST_STATES:
        rows = []
        for state in network.units.every_state(network.size):
            where: Text = say("never")
            if parts := [interval for interval, states in found.items() if state in states]:
                whole = replace(parts[0], upper=parts[-1].upper, has_upper=parts[-1].has_upper)
                where = interval_formula(whole, unknown)
            rows.append([state, *network.fields(state), where])
        yield Table([say("state"), *field_headings(network), say("stable for")], rows)
    yield from found.laid_out(as_answer=True)
