"""Axes with ticks at round numbers, which are chosen and printed exactly."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor

import numpy as np

from hopmap.discrete.network import Hopfield
from hopmap.discrete.unit_rule import gap
from hopmap.errors import InputError
from hopmap.exact.integers import decimal_places
from hopmap.exact.real import Number, Real, fixed, scientific
from hopmap.text.formula import decimal, math, rounded
from hopmap.text.message import say
from hopmap.text.values import Text

TEMPERATURE = say("temperature $T$")

_MOST_INTERVALS, _FEW_INTERVALS = 8, 4
_MOST_DECADES = 100
_LONGEST_TICK = 6
_UNSEEN = 1e-6


def round_up(value: Fraction) -> Fraction:
    """Return the least of 1, 2, 5, 10, 20, ... (or their tenths) that reaches a positive value.

    >>> round_up(Fraction(3, 10)), round_up(Fraction(20))
    (Fraction(1, 2), Fraction(20, 1))
    """
    if abs(exponent := _exponent(value)) > _MOST_DECADES:
        raise InputError(
            f"an axis reaches {_MOST_DECADES} powers of ten. Scale the numbers toward 1."
        )
    power = Fraction(10) ** exponent
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value)


def _exponent(value: Fraction) -> int:
    return int(scientific(value, 1).partition("e")[2])


def position(value: Number) -> float:
    """Return where a value is plotted, which needs far fewer digits than `float` certifies."""
    if isinstance(value, Real) and (ball := value.ball()).rad() < _UNSEEN:
        return float(ball)
    return float(value)


@dataclass(frozen=True)
class Scale:
    """An axis from its first tick to its last."""

    title: Text
    ticks: Mapping[float, object]
    logarithmic: bool = False

    @property
    def ends(self) -> tuple[float, float]:
        return min(self.ticks), max(self.ticks)


def linear(
    title: Text,
    low: Fraction | int,
    high: Fraction | int,
    *,
    whole: bool = False,
    intervals: int = _MOST_INTERVALS,
) -> Scale:
    """Return an axis that covers `low` to `high`; if `whole`, with ticks at whole numbers."""
    high = high if high > low else low + 1
    step = round_up(max(Fraction(high - low, intervals), Fraction(whole)))
    values = [k * step for k in range(floor(low / step), ceil(high / step) + 1)]
    places = decimal_places(step) or 0
    if max(len(fixed(value, places)) for value in values) <= _LONGEST_TICK:
        return Scale(title, {float(value): rounded(value, places) for value in values})
    if intervals > _FEW_INTERVALS:
        return linear(title, low, high, whole=whole, intervals=_FEW_INTERVALS)
    return Scale(title, {float(value): _times_ten(value) if value else 0 for value in values})


def _times_ten(value: Fraction) -> Text:
    exponent = _exponent(value)
    figures = decimal(abs(value) / Fraction(10) ** exponent)
    return math("-{a}·10^{k}" if value < 0 else "{a}·10^{k}", a=figures, k=exponent)


def chances(title: Text) -> Scale:
    return linear(title, 0, 1)


def decades(title: Text, lowest: int) -> Scale:
    """Return a logarithmic axis from 10^`lowest` to 1."""
    ticks = {10.0**k: math("10^{k}", k=k) if k else 1 for k in range(lowest, 1)}
    return Scale(title, ticks, logarithmic=True)


def warm_temperature(network: Hopfield) -> Fraction:
    """Return a round temperature at which the network's minima are about to melt."""
    net = network.integers
    strongest = int(np.abs(net.weights).sum(dtype=object) + np.abs(net.offsets).sum(dtype=object))
    field = Fraction(strongest, network.size * network.denominator) or Fraction(4)
    return round_up(gap(network, field) * (1 - network.units.low) / 5)
