"""One update from one state, under every update rule and at every temperature."""

from collections.abc import Iterable
from fractions import Fraction

from hopmap.asks.distributions import Distribution
from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import (
    ZERO,
    Probability,
    Temperature,
    flip_chance,
    is_possible,
    stay_chance,
)
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.limits import Limit

OUTCOMES = Limit(
    "Listing the outcomes of chance",
    2**15,
    "outcomes",
    "Ask for the probability of one of them, with 'to'.",
)

Chances = dict[State, Probability]


def unit_outcomes(
    network: Hopfield, state: State, unit: int, field: Fraction, temperature: Temperature = ZERO
) -> Chances:
    """Return what `state` can become when `unit` is updated with `field`."""
    on, conventions = state.is_on(unit), network.conventions
    if state[unit] == "?":
        if temperature != 0 and conventions.firing == "metropolis":
            raise InputError(f"metropolis firing cannot flip the missing unit {unit + 1}. Set it.")
        if temperature == 0 and field == 0 and conventions.tie == "keep":
            return {state: Fraction(1)}
    chances = (
        (on, stay_chance(network, field, on, temperature)),
        (not on, flip_chance(network, field, on, temperature)),
    )
    return {network.units.with_unit(state, unit, now): p for now, p in chances if is_possible(p)}


def step_distribution(
    network: Hopfield, state: State, temperature: Temperature = ZERO, to: State | None = None
) -> Distribution[State]:
    """Return the outcomes of one step: one random update, one pass, or one synchronous update.

    With `to`, other outcomes are dropped as soon as they show, so any size of network will do.
    """
    if network.conventions.update == "random":
        share = Fraction(1, network.size)
        row = merged(
            (target, chance * share)
            for unit, field in enumerate(network.fields(state))
            for target, chance in unit_outcomes(network, state, unit, field, temperature).items()
        )
    else:
        row = _in_turn(network, state, temperature, to)
    return Distribution((target, row[target]) for target in sorted(row) if to in (None, target))


def _in_turn(
    network: Hopfield, state: State, temperature: Temperature, to: State | None
) -> Chances:
    """A synchronous update is a pass in which every field is that of the first state."""
    fields = network.fields(state) if network.conventions.update == "synchronous" else None
    order = range(network.size) if fields else network.order
    last_turn = {unit: turn for turn, unit in enumerate(order)}
    row: Chances = {state: Fraction(1)}
    for turn, unit in enumerate(order):
        row = merged(
            (target, mass * chance if turn else chance)
            for source, mass in row.items()
            for field in [fields[unit] if fields else network.field(source, unit)]
            for target, chance in unit_outcomes(network, source, unit, field, temperature).items()
            if to is None or turn < last_turn[unit] or target[unit] == to[unit]
        )
        if len(row) > OUTCOMES.most:
            raise OUTCOMES.error()
    return row


def merged(outcomes: Iterable[tuple[State, Probability]]) -> Chances:
    row: Chances = {}
    for state, chance in outcomes:
        row[state] = row[state] + chance if state in row else chance
    return row
