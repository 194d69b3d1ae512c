"""A rational plus a small ball: tells 3/8 − e^−100000 from 3/8, which no precision could."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Union

from flint import arb, fmpq

from hopmap.notation.arithmetic import Arithmetic, Balls


@dataclass(frozen=True, slots=True)
class Near:
    """The number `exact` + `rest`."""

    exact: fmpq
    rest: arb

    def sign(self) -> int | None:
        """Return −1 or 1, or None if the ball leaves that open."""
        value = self.rest + self.exact
        return 1 if value > 0 else -1 if value < 0 else None

    def __add__(self, other: Union["Near", int]) -> "Near":
        if isinstance(other, int):
            return Near(self.exact + other, self.rest)
        return Near(self.exact + other.exact, self.rest + other.rest)

    def __mul__(self, other: Union["Near", int]) -> "Near":
        if isinstance(other, int):
            return Near(self.exact * other, self.rest * other)
        rest = self.rest * (other.rest + other.exact) + other.rest * self.exact
        return Near(self.exact * other.exact, rest)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Near":
        return self * -1

    def __sub__(self, other: Union["Near", int]) -> "Near":
        return self + -other

    def __rsub__(self, other: int) -> "Near":
        return -self + other

    def __rtruediv__(self, other: int) -> "Near":
        value = self.rest + self.exact
        if abs(self.rest) < abs(self.exact):
            return Near(other / self.exact, -other * self.rest / (value * self.exact))
        return Near(fmpq(0), other / value)

    def __truediv__(self, other: Union["Near", int]) -> "Near":
        return self * (Near(fmpq(1, other), arb(0)) if isinstance(other, int) else 1 / other)

    def __pow__(self, power: int) -> "Near":
        return Near(fmpq(0), (self.rest + self.exact) ** power)


@dataclass(frozen=True)
class Nearly(Arithmetic):
    """Keeps the rational part of a value apart from what exponentials add to it.

    >>> way = Nearly()
    >>> (way.number(1) / (way.number(1) + way.exp(Fraction(-(10**9)))) - way.number(1)).sign()
    -1
    """

    def number(self, value: Fraction | int) -> Near:
        return Near(fmpq(value.numerator, value.denominator), arb(0))

    def exp(self, power: Fraction) -> Near:
        return Near(fmpq(0), Balls(64).exp(power))
