"""The unit rule at every temperature."""

from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, TypeAlias

import numpy as np

from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.real import exp
from hopmap.exact.states import State
from hopmap.kernels.integer import Tie, can_flip

Temperature: TypeAlias = Any
"""A Fraction, at least 0, or SymPy's symbol T."""

Probability: TypeAlias = Any
"""A Fraction, a `Real`, or a SymPy formula in T."""

Chances: TypeAlias = dict[State, Probability]

ZERO, ONE = Fraction(0), Fraction(1)


def gap(network: Hopfield, field: Fraction) -> Fraction:
    """Return what the firing rule divides by T: h, or 2h for a bipolar unit's energy gap."""
    return field * network.gap_factor


def flip_chance(network: Hopfield, field: Fraction, on: bool, temperature: Temperature) -> Any:
    """Return the probability that an update changes a unit with this field."""
    if temperature == 0:
        sign = (field.numerator > 0) - (field.numerator < 0)
        return _cold_flip(sign, on, network.conventions.tie)
    cost = gap(network, field) * (1 if on else -1)
    return _warm_flip(cost, temperature, network.conventions.firing == "metropolis")


@cache
def _cold_flip(sign: int, on: bool, tie: Tie) -> Fraction:
    if not can_flip(np.array(sign), on, tie):
        return ZERO
    return Fraction(1, 2) if tie == "coin" and sign == 0 else ONE


@lru_cache(maxsize=4096)
def _warm_flip(cost: Fraction, temperature: Temperature, metropolis: bool) -> Probability:
    if metropolis:
        return exp(-cost / temperature) if cost > 0 else Fraction(1)
    return 1 / (1 + exp(cost / temperature)) if cost else Fraction(1, 2)


def stay_chance(network: Hopfield, field: Fraction, on: bool, temperature: Temperature) -> Any:
    """Return 1 − `flip_chance`, in a form that keeps its digits when it is tiny."""
    if temperature == 0 or network.conventions.firing == "metropolis":
        return 1 - flip_chance(network, field, on, temperature)
    return flip_chance(network, field, not on, temperature)


def unit_outcomes(
    network: Hopfield, state: State, unit: int, field: Fraction, temperature: Temperature = ZERO
) -> Chances:
    """Return what `state` can become when `unit` is updated with `field`."""
    on, conventions = state.is_on(unit), network.conventions
    if conventions.tie == "zero" and temperature == 0:
        mark = "?" if field == 0 else network.units.marks[field > 0]
        return {State(state[:unit] + mark + state[unit + 1 :]): Fraction(1)}
    if state[unit] == "?":
        if temperature != 0 and conventions.firing == "metropolis":
            raise InputError(f"metropolis firing cannot flip the missing unit {unit + 1}. Set it.")
        if temperature == 0 and field == 0 and conventions.tie == "keep":
            return {state: Fraction(1)}
    flip = flip_chance(network, field, on, temperature)
    if flip is ZERO or flip is ONE:
        return {network.units.with_unit(state, unit, on != (flip is ONE)): ONE}
    chances = (on, stay_chance(network, field, on, temperature)), (not on, flip)
    return {network.units.with_unit(state, unit, now): p for now, p in chances if is_possible(p)}


def changing_units(network: Hopfield, state: State) -> list[int]:
    """Return the units that an update at T = 0 can change. Only a tie under keep leaves a ``?``."""
    net, values = network.integers, state.values
    moving = net.unstable(values)
    if not state.is_complete:
        moving |= (state.spins == 0) & ((net.fields(values) != 0) | (net.tie != "keep"))
    return [unit for unit in moving.nonzero()[0].tolist() if unit not in network.held]


def is_possible(chance: Probability) -> bool:
    """Return whether a chance is not 0. One that holds an exponential never is."""
    return not isinstance(chance, Fraction) or bool(chance)
