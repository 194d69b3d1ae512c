"""A leading term plus a small ball: tells 3/8 − e^−100000 from 3/8, which no precision could."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Union

from flint import arb, fmpq

from hopmap.exact.arithmetic import Arithmetic, Balls

_NONE = Fraction(0)


@dataclass(frozen=True, slots=True)
class Near:
    """The number (`exact` + `rest`) · e^`power`."""

    exact: fmpq
    rest: arb
    power: Fraction = _NONE

    def sign(self) -> int | None:
        """Return −1 or 1, or None if the ball leaves that open."""
        value = self.rest + self.exact
        return 1 if value > 0 else -1 if value < 0 else None

    def __add__(self, other: Union["Near", int]) -> "Near":
        other = _near(other)
        if self.power == other.power:
            return Near(self.exact + other.exact, self.rest + other.rest, self.power)
        low, high = (self, other) if self.power < other.power else (other, self)
        if not high.exact and high.rest.is_zero():
            return low
        rest = (low.rest + low.exact) * Balls(64).exp(low.power - high.power)
        return Near(high.exact, high.rest + rest, high.power)

    def __mul__(self, other: Union["Near", int]) -> "Near":
        other = _near(other)
        rest = self.rest * (other.rest + other.exact) + other.rest * self.exact
        return Near(self.exact * other.exact, rest, self.power + other.power)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Near":
        return self * -1

    def __sub__(self, other: Union["Near", int]) -> "Near":
        return self + -other

    def __rsub__(self, other: int) -> "Near":
        return -self + other

    def __rtruediv__(self, other: int) -> "Near":
        value = self.rest + self.exact
        if not self.exact:
            return Near(fmpq(0), other / value, -self.power)
        return Near(other / self.exact, -other * self.rest / (value * self.exact), -self.power)

    def __truediv__(self, other: Union["Near", int]) -> "Near":
        return self * (1 / _near(other))

    def __pow__(self, power: int) -> "Near":
        return Near(fmpq(0), (self.rest + self.exact) ** power, self.power * power)


def _near(value: Near | int) -> Near:
    return Near(fmpq(value), arb(0)) if isinstance(value, int) else value


@dataclass(frozen=True)
class Nearly(Arithmetic):
    """Keeps the term with the highest power of e exact, and encloses all the others.

    >>> way = Nearly()
    >>> (1 / (1 + way.exp(Fraction(-(10**9)))) - 1).sign()
    -1
    """

    def number(self, value: Fraction | int) -> Near:
        return Near(fmpq(value.numerator, value.denominator), arb(0))

    def exp(self, power: Fraction) -> Near:
        return Near(fmpq(1), arb(0), power)
