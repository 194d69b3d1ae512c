"""The unit rule for all of a kernel's situations at once: in floats, exactly, or as booleans."""

from dataclasses import dataclass
from fractions import Fraction
from math import fsum
from typing import Any

import numpy as np
from flint import arb

from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import Temperature, flip_chance, gap, stay_chance
from hopmap.exact.arithmetic import Arithmetic, Balls
from hopmap.exact.integers import IntArray, magnitude
from hopmap.exact.real import Real
from hopmap.kernels.integer import can_flip
from hopmap.kernels.warm import Chances, Kernel, Masses

FIRST = Balls(64)
"""The first precision that a `Real` tries. Floats with a proven error stand in for it."""

ROUNDING = 2.0**-53
_LARGEST_FLOAT_FIELD = 2**500
_LARGEST_EXPONENT = 10**6


def fits_floats(kernel: Kernel) -> bool:
    return magnitude(kernel.fields) < _LARGEST_FLOAT_FIELD


def _rate(network: Hopfield, temperature: Fraction) -> Fraction:
    """Return the exponent for an integer field of 1. Past the cap, no float tells chances apart."""
    return min(
        gap(network, Fraction(1, network.denominator)) / temperature, Fraction(_LARGEST_EXPONENT)
    )


def float_chances(
    network: Hopfield, kernel: Kernel, temperature: Fraction, dtype: type = np.float64
) -> Chances:
    """Return chances that are within `chance_roundings` of the truth, unless they underflow."""
    share = dtype(1) / network.size
    if temperature == 0:
        tie = network.conventions.tie
        certainty = np.where((kernel.fields == 0) & (tie == "coin"), 0.5, 1)
        flip: Masses = (can_flip(kernel.fields, kernel.on, tie) * certainty).astype(dtype)
        return Chances(flip, 1 - flip, share)
    rate = float(_rate(network, temperature))
    costs = (kernel.fields.astype(float) * np.where(kernel.on, rate, -rate)).astype(dtype)
    if network.conventions.firing == "metropolis":
        uphill = np.maximum(costs, 0)
        return Chances(np.exp(-uphill), -np.expm1(-uphill), share)
    return Chances(1 / (1 + np.exp(costs)), 1 / (1 + np.exp(-costs)), share)


def chance_roundings(
    network: Hopfield, kernel: Kernel, temperature: Fraction, largest_exponent: int
) -> float:
    """Bound the relative error along one step, of chances above e^−`largest_exponent`.

    An exponent x is off by 3 roundings, so its exponential is off by 3x and a few more.
    """
    steepest = magnitude(kernel.fields) * _rate(network, temperature) if temperature else 0
    return kernel.factors * (4 * float(min(steepest, largest_exponent)) + 24) + kernel.terms


def exact_chances(
    network: Hopfield, kernel: Kernel, temperature: Fraction, way: Arithmetic
) -> Chances:
    """Return the chances as numbers of an arithmetic."""

    def value(chance: Fraction | Real) -> Any:
        return chance.value_in(way) if isinstance(chance, Real) else way.number(chance)

    fields = [Fraction(field, network.denominator) for field in kernel.fields.tolist()]
    situations = list(zip(fields, kernel.on.tolist(), strict=True))
    flip, stay = (
        np.array([value(rule(network, field, on, temperature)) for field, on in situations], object)
        for rule in (flip_chance, stay_chance)
    )
    return Chances(flip, stay, np.array([way.number(Fraction(1, network.size))], object))


def possible_chances(network: Hopfield, kernel: Kernel, temperature: Temperature) -> Chances:
    """Return whether each chance is above 0."""
    fields, on, always = kernel.fields, kernel.on, np.ones(len(kernel.on), bool)
    if temperature == 0:
        flip = can_flip(fields, on, network.conventions.tie)
        return Chances(flip, ~flip | (fields == 0) & (network.conventions.tie == "coin"), True)
    if network.conventions.firing == "metropolis":
        return Chances(always, np.where(on, fields > 0, fields < 0), True)
    return Chances(always, always, True)


@dataclass(frozen=True)
class Estimate:
    """Probabilities by state: numbers of an arithmetic, or floats and bounds on their error.

    `roundings` bounds the relative error of each, and `lost` the absolute error of any sum.
    """

    masses: Masses
    roundings: float = 0
    lost: float = 0

    def total(self, places: IntArray) -> Any:
        """Return the sum of some entries; of floats, as a ball."""
        if self.masses.dtype == object:
            return self.masses[places].sum()
        # (1 + u)^k and (1 − u)^−k are below 1 + ku + 2(ku)² as long as ku is below 1/2.
        error = (self.roundings + 2) * ROUNDING
        if self.masses.dtype == float:
            total = arb(fsum(self.masses[places]))
        else:
            ratios = (mass.as_integer_ratio() for mass in self.masses[places])
            total = sum((arb(top) / bottom for top, bottom in ratios), arb(0))
        return (
            total * arb(1, error + 2 * error**2) + arb(0, self.lost) if error < 0.5 else arb(0, 1)
        )
