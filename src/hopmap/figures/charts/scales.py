"""Axes with ticks at round numbers, which are chosen and printed exactly."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor

from hopmap.exact.digits import decimal_places
from hopmap.exact.real import Number, Real, fixed, scientific
from hopmap.limits import Limit
from hopmap.text.style import Style

DECADES = Limit(
    "The axis of a chart", 100, "powers of ten, up or down", "Scale the numbers toward 1."
)

_MOST_INTERVALS, _FEW_INTERVALS = 8, 4
_LONGEST_TICK = 6
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_UNSEEN = 1e-6


def round_up(value: Fraction) -> Fraction:
    """Return the least of 1, 2, 5, 10, 20, ... (or their tenths) that reaches a positive value.

    >>> round_up(Fraction(3, 10)), round_up(Fraction(20))
    (Fraction(1, 2), Fraction(20, 1))
    """
    exponent = int(scientific(value, 0).partition("e")[2])
    DECADES.enforce(abs(exponent))
    power = Fraction(10) ** exponent
    return next(step * power for step in (1, 2, 5, 10) if step * power >= value)


def position(value: Number) -> float:
    """Return where a value is plotted, which needs far fewer digits than `float` certifies."""
    if isinstance(value, Real) and (ball := value.ball()).rad() < _UNSEEN:
        return float(ball)
    return float(value)


@dataclass(frozen=True)
class Scale:
    """An axis from its first tick to its last."""

    title: str
    ticks: Mapping[float, str]
    logarithmic: bool = False

    @property
    def ends(self) -> tuple[float, float]:
        return min(self.ticks), max(self.ticks)


def linear(
    title: str,
    low: Fraction | int,
    high: Fraction | int,
    style: Style,
    *,
    whole: bool = False,
    intervals: int = _MOST_INTERVALS,
) -> Scale:
    """Return an axis that covers `low` to `high`; if `whole`, with ticks at whole numbers."""
    high = high if high > low else low + 1
    step = round_up(max(Fraction(high - low, intervals), Fraction(whole)))
    values = [k * step for k in range(floor(low / step), ceil(high / step) + 1)]
    texts = [fixed(value, decimal_places(step) or 0) for value in values]
    if max(map(len, texts)) > _LONGEST_TICK:
        if intervals > _FEW_INTERVALS:
            return linear(title, low, high, style, whole=whole, intervals=_FEW_INTERVALS)
        texts = [scientific(value, 1).replace(".0", "") if value else "0" for value in values]
    texts = [text.replace("-", "−").replace(".", "," if style.comma else ".") for text in texts]
    return Scale(title, dict(zip(map(float, values), texts, strict=True)))


def chances(title: str, style: Style) -> Scale:
    return linear(title, 0, 1, style)


def decades(title: str, lowest: int) -> Scale:
    """Return a logarithmic axis from 10^`lowest` to 1."""
    powers = range(lowest, 1)
    ticks = {10.0**k: f"10{str(k).translate(_SUPERSCRIPTS)}" if k else "1" for k in powers}
    return Scale(title, ticks, logarithmic=True)
