"""The pieces that the workings of every discrete network share: fields, rules and states."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice

from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import Temperature
from hopmap.exact.states import State, distance
from hopmap.networks.conventions import COLD_SIGN_RULE, SIGN_RULE
from hopmap.networks.network import Network
from hopmap.text.document import Block, Equations, General, Paragraph, Table
from hopmap.text.formula import added, answer, between, chain, decimal, fraction, math, product
from hopmap.text.message import MOST_LISTED, listed, say, say_as, say_count, together
from hopmap.text.values import LONGEST_STATE, Text

MOST_TERMS = 12
"""The most terms of a sum that a working writes out."""
MOST_RUNS = 8
MOST_STATES = 32
"""The most states that a working tabulates."""
_MOST_STATES_ACROSS = 8

STABLE_MEANS = say("A state is stable if no update at $T = 0$ can change it.")
GAP_COUNTS_ZERO = say("A missing unit, shown as ?, counts as 0.")


def field_definition(network: Hopfield, state: State | None = None) -> Iterator[Block]:
    """Yield the formula of a field and, if `state` has gaps, what they count as."""
    yield General([Equations([network.field_formula])])
    if state and not state.is_complete:
        yield General([Paragraph(GAP_COUNTS_ZERO)])


def field_numbers(network: Hopfield, state: State, index: int) -> Text:
    """Return a field's formula with the numbers put in: ``(-0.5)·1 + 0.4·1 - (-0.1)``."""
    if network.size > MOST_TERMS:
        total = added([network.weights.row_times(index, state.values)])
    else:
        pairs = enumerate(zip(network.weights[index], state.values.tolist(), strict=True))
        total = added(product(w, s) for source, (w, s) in pairs if source != index or w)
    for term in network.terms:
        template = "{a} + {b}" if term.sign > 0 else "{a} - {b}"
        total = math(template, a=total, b=term.values[index])
    return total


def field_equation(network: Hopfield, state: State, index: int, is_answer: bool = False) -> Text:
    """Return ``h₁ = (-0.5)·1 + 0.4·1 - (-0.1) = 0``."""
    field = network.field_at(state, index)
    numbers = field_numbers(network, state, index)
    return chain(network.field_symbol(index), numbers, answer(field) if is_answer else field)


def energy_definition(network: Hopfield, form: str | None = None) -> Block:
    return General([Equations([network.energy_formula(form)])])


def unit_rule(network: Network) -> Block:
    """Return what an update does at T = 0, ties included."""
    return General([Paragraph(together(SIGN_RULE, network.rule("tie")))])


def firing_rules(network: Hopfield, temperatures: Iterable[Temperature]) -> Iterator[Block]:
    """Yield what an update does to a unit at these temperatures."""
    for is_cold in dict.fromkeys(temperature == 0 for temperature in temperatures):
        rule = together(COLD_SIGN_RULE, network.rule("tie")) if is_cold else network.rule("firing")
        yield General([Paragraph(rule)])


def firing_numbers(
    network: Hopfield, field: Fraction, is_on: bool, temperature: Temperature
) -> Text:
    """Return the chance that a unit is on after its update at T > 0, with the numbers put in."""
    gap = field if network.gap_factor == 1 else product(network.gap_factor, field)
    if network.conventions.firing != "metropolis":
        template = "1/(1 + e^(-{gap}/{t}))"
    else:
        template = "1 - min(1, e^(-{gap}/{t}))" if is_on else "min(1, e^({gap}/{t}))"
    return math(template, gap=gap, t=decimal(temperature))


def temperature_heading(temperature: Temperature) -> Text:
    if isinstance(temperature, Fraction):
        return math("T = {t}", t=decimal(temperature))
    return say("any $T > 0$")


def state_or_letter(state: State) -> object:
    """Return a state or, if it is too long to read, the letter that stands for one."""
    return state if len(state) <= LONGEST_STATE else math("s")


def state_or_change(before: State, after: State) -> object:
    """Return the state after an update or, if it is too long to read, how many units changed."""
    if len(after) <= LONGEST_STATE:
        return after
    return say_count("{n} unit changed", "{n} units changed", distance(before, after))


def first_numbers(values: Iterable[object]) -> Text:
    """Return ``1, -2, 0.5``, cut short if there are many."""
    first = list(islice(values, MOST_TERMS + 1))
    return between(",", first if len(first) <= MOST_TERMS else [*first[:-1], "…"])


def unit_list(network: Hopfield, indices: Sequence[int]) -> Text:
    """Return ``1, 2 and 5``, or the first few of many."""
    return listed(map(network.unit_label, indices), MOST_LISTED)


def marked_list(items: Sequence[object], are_shown: bool) -> object:
    """Return a set of states as the answer or, if it is too long to be shown, only its size."""
    if not items:
        return answer(say_as("empty set", "none"))
    return answer(listed(items)) if are_shown else len(items)


def by_state(states: Sequence[State], *lines: Sequence[object]) -> Table:
    """Return lines that each hold a heading and a cell for each state: across, if they fit."""
    if len(states) <= _MOST_STATES_ACROSS and len(states[0]) <= MOST_TERMS // 2:
        return Table([say("state"), *states], lines)
    headings, *rows = zip([say("state"), *states], *lines, strict=True)
    return Table(headings, rows)


def run_title(chance: Fraction) -> Text | str:
    return "" if chance == 1 else say("With probability {chance}", chance=fraction(chance))


def first_rows(shown: int, count: int) -> Text | str:
    """Return the caption of a table that may be cut short."""
    return "" if shown == count else say("Rows shown: {shown} of {all}.", shown=shown, all=count)


def most_rows(network: Hopfield) -> int:
    """Return how many updates of a run a working tabulates."""
    return 200 if network.size <= LONGEST_STATE else MOST_TERMS
