"""The unit rule at every temperature."""

from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from hopmap.discrete.network import Hopfield
from hopmap.exact.real import exp
from hopmap.exact.states import Coding
from hopmap.kernels.integer import can_flip

Temperature: TypeAlias = Any
"""A Fraction, at least 0, or SymPy's symbol T."""

Probability: TypeAlias = Any
"""A Fraction, a `Real`, or a SymPy formula in T."""

ZERO = Fraction(0)


def gap(network: Hopfield, field: Fraction) -> Fraction:
    """Return what the firing rule divides by T: h, or 2h for a bipolar unit's energy gap."""
    doubled = network.units is Coding.BIPOLAR and network.conventions.firing != "logistic"
    return field * (2 if doubled else 1)


def flip_chance(network: Hopfield, field: Fraction, on: bool, temperature: Temperature) -> Any:
    """Return the probability that an update changes a unit with this field."""
    if temperature == 0:
        tie = network.conventions.tie
        certainty = Fraction(1, 2) if tie == "coin" and field == 0 else Fraction(1)
        return certainty if can_flip(field, on, tie) else ZERO  # type: ignore[arg-type]
    cost = gap(network, field) * (1 if on else -1)
    return _warm_flip(cost, temperature, network.conventions.firing == "metropolis")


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


def is_possible(chance: Probability) -> bool:
    """Return whether a chance is not 0. One that holds an exponential never is."""
    return not isinstance(chance, Fraction) or chance > 0
