"""Ways to evaluate one formula in rationals and exponentials."""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from flint import arb, ctx, fmpq, fmpz_mod_ctx


class OutOfReachError(ArithmeticError):
    """This arithmetic cannot evaluate the formula; another one may."""


@dataclass(frozen=True)
class Arithmetic(ABC):
    """Makes numbers that support ``+ - * /`` and whole powers among themselves."""

    @abstractmethod
    def number(self, value: Fraction | int) -> Any: ...

    @abstractmethod
    def exp(self, power: Fraction) -> Any: ...

    def function(self, name: str, argument: Any) -> Any:
        """Apply a function that flint and SymPy both call `name` to one of its own numbers."""
        raise OutOfReachError


@dataclass(frozen=True)
class Balls(Arithmetic):
    """Enclosures, which certify digits and tell unequal values apart."""

    bits: int

    def __hash__(self) -> int:
        return self.bits  # It is looked up several times for each part of a formula.

    def number(self, value: Fraction | int) -> arb:
        return arb(fmpq(value.numerator, value.denominator))

    def exp(self, power: Fraction) -> arb:
        # The whole part of a power costs as many bits as it has.
        with ctx.workprec(ctx.prec + int(power).bit_length()):
            return self.number(power).exp()

    def function(self, name: str, argument: Any) -> Any:
        return getattr(argument, name)()


@dataclass(frozen=True)
class ClosedForms(Arithmetic):
    """SymPy expressions."""

    def number(self, value: Fraction | int) -> Any:
        import sympy

        return sympy.Rational(value.numerator, value.denominator)

    def exp(self, power: Fraction) -> Any:
        return self.function("exp", self.number(power))

    def function(self, name: str, argument: Any) -> Any:
        import sympy

        return getattr(sympy, name)(argument)


@dataclass(frozen=True)
class Powers(Arithmetic):
    """SymPy's rational functions, in lowest terms, of x = e^`unit`. Every power is a multiple."""

    unit: Fraction

    def number(self, value: Fraction | int) -> Any:
        return self.exp(Fraction(0)) * value.numerator / value.denominator

    def exp(self, power: Fraction) -> Any:
        import sympy

        return sympy.field("x", sympy.ZZ)[1] ** int(power / self.unit)


Terms = dict[Fraction, Fraction]
"""The sum of c·e^r over the items (r, c), with no c equal to 0."""

_MOST_PRODUCTS = 50_000


def _sum_of_products(*pairs: tuple[Terms, Terms]) -> Terms:
    if sum(len(left) * len(right) for left, right in pairs) > _MOST_PRODUCTS:
        raise OutOfReachError
    terms: Terms = defaultdict(Fraction)
    for left, right in pairs:
        for power, factor in left.items():
            for other_power, other_factor in right.items():
                terms[power + other_power] += factor * other_factor
    return {power: factor for power, factor in terms.items() if factor}


@dataclass(frozen=True)
class Quotient:
    """A quotient of sums of c·e^r. It is 0 only if `top` is empty (Lindemann–Weierstrass)."""

    top: Terms
    bottom: Terms

    def __add__(self, other: "Quotient") -> "Quotient":
        if self.bottom == other.bottom:
            one = {Fraction(0): Fraction(1)}
            return Quotient(_sum_of_products((self.top, one), (other.top, one)), self.bottom)
        top = _sum_of_products((self.top, other.bottom), (other.top, self.bottom))
        return Quotient(top, _sum_of_products((self.bottom, other.bottom)))

    def __neg__(self) -> "Quotient":
        return Quotient({power: -factor for power, factor in self.top.items()}, self.bottom)

    def __sub__(self, other: "Quotient") -> "Quotient":
        return self + -other

    def __mul__(self, other: "Quotient") -> "Quotient":
        top, bottom = (self.top, other.top), (self.bottom, other.bottom)
        return Quotient(_sum_of_products(top), _sum_of_products(bottom))

    def __truediv__(self, other: "Quotient") -> "Quotient":
        if not other.top:
            raise ZeroDivisionError
        return self * Quotient(other.bottom, other.top)

    def __pow__(self, power: int) -> "Quotient":
        if power > 64:
            raise OutOfReachError
        return self if power == 1 else self * self ** (power - 1)


@dataclass(frozen=True)
class Quotients(Arithmetic):
    """Exact values, which prove equality, but grow too fast for formulas of many steps."""

    def number(self, value: Fraction | int) -> Quotient:
        one = {Fraction(0): Fraction(1)}
        return Quotient({Fraction(0): Fraction(value)} if value else {}, one)

    def exp(self, power: Fraction) -> Quotient:
        return Quotient({power: Fraction(1)}, {Fraction(0): Fraction(1)})


PRIME = 2**255 + 196479
"""A safe prime: its squares form a group of prime order, in which every root exists."""

_ORDER = (PRIME - 1) // 2
_E = pow(0x9E3779B97F4A7C15F39CC0605CEDC834, 6, PRIME)


@cache
def residue_field() -> Any:
    return fmpz_mod_ctx(PRIME)


@dataclass(frozen=True)
class Residues(Arithmetic):
    """Values modulo a 256-bit prime, with a fixed square standing for e.

    As e is transcendental, an identity in e holds for the residues too. So different residues
    prove two values different, and equal residues of different values would be a coincidence of
    about 1 in 2^255. They decide equality where `Quotients` grow too large.
    """

    def number(self, value: Fraction | int) -> Any:
        return residue_field()(value.numerator) / value.denominator

    def exp(self, power: Fraction) -> Any:
        return residue_field()(_E) ** (
            power.numerator * pow(power.denominator, -1, _ORDER) % _ORDER
        )
