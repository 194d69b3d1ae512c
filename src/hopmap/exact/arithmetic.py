"""Ways to evaluate one formula in rationals and exponentials."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import gcd, lcm
from typing import Any, NamedTuple, TypeAlias, Union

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


Terms = dict[Fraction, Fraction]
"""The sum of c·e^r over the items (r, c), with no c equal to 0."""

_MOST_PRODUCTS = 50_000
_ONE: Terms = {Fraction(0): Fraction(1)}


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
            return Quotient(_sum_of_products((self.top, _ONE), (other.top, _ONE)), self.bottom)
        top = _sum_of_products((self.top, other.bottom), (other.top, self.bottom))
        return Quotient(top, _sum_of_products((self.bottom, other.bottom)))

    def __sub__(self, other: "Quotient") -> "Quotient":
        return self + Quotient({power: -c for power, c in other.top.items()}, other.bottom)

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
        return Quotient({Fraction(0): Fraction(value)} if value else {}, _ONE)

    def exp(self, power: Fraction) -> Quotient:
        return Quotient({power: Fraction(1)}, _ONE)


PRIME = 2**255 + 196479
"""A safe prime: its squares form a group of prime order, in which every root exists."""

_ORDER = (PRIME - 1) // 2
_E = pow(0x9E3779B97F4A7C15F39CC0605CEDC834, 6, PRIME)


@cache
def _residue_field() -> Any:
    return fmpz_mod_ctx(PRIME)


@dataclass(frozen=True)
class Residues(Arithmetic):
    """Values modulo a 256-bit prime, with a fixed square standing for e.

    As e is transcendental, an identity in e holds for the residues too. So different residues
    prove two values different, and equal residues of different values would be a coincidence of
    about 1 in 2^255. They decide equality where `Quotients` grow too large.
    """

    def number(self, value: Fraction | int) -> Any:
        return _residue_field()(value.numerator) / value.denominator

    def exp(self, power: Fraction) -> Any:
        return self.number(_E) ** (power.numerator * pow(power.denominator, -1, _ORDER) % _ORDER)


@dataclass(frozen=True, slots=True)
class Near:
    """The number (`exact` + `rest`) · e^`power`."""

    exact: fmpq
    rest: arb
    power: Fraction = Fraction(0)

    def sign(self) -> int | None:
        """Return −1 or 1, or None if the ball leaves that open."""
        value = self.rest + self.exact
        if value > 0:
            return 1
        return -1 if value < 0 else None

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

    That tells 3/8 − e^−100000 from 3/8, which no precision could.

    >>> way = Nearly()
    >>> (1 / (1 + way.exp(Fraction(-(10**9)))) - 1).sign()
    -1
    """

    def number(self, value: Fraction | int) -> Near:
        return Near(fmpq(value.numerator, value.denominator), arb(0))

    def exp(self, power: Fraction) -> Near:
        return Near(fmpq(1), arb(0), power)


Summand: TypeAlias = Union[int, Fraction, "Sum"]


@dataclass(frozen=True)
class Call:
    """A function of a sum, or without an `argument` a constant such as π."""

    name: str
    argument: "Sum | None" = None


class Product(NamedTuple):
    """e^`power`, times some factors, each to a whole power."""

    power: Fraction = Fraction(0)
    factors: tuple[tuple["Sum | Call", int], ...] = ()

    def times(self, other: "Product") -> "Product":
        counts = Counter(dict(self.factors))
        counts.update(dict(other.factors))
        factors = sorted((item for item in counts.items() if item[1]), key=repr)
        return Product(self.power + other.power, tuple(factors))

    def raised(self, count: int) -> "Product":
        return Product(self.power * count, tuple((x, k * count) for x, k in self.factors))


@dataclass(frozen=True)
class Sum:
    """Products with their rational coefficients: the constant first, then by the power of e."""

    terms: tuple[tuple[Product, Fraction], ...]

    @staticmethod
    def of(terms: Iterable[tuple[Product, Fraction]]) -> "Sum":
        sums: dict[Product, Fraction] = defaultdict(Fraction)
        for product, coefficient in terms:
            sums[product] += coefficient
        order = sorted(sums, key=lambda x: (x != Product(), len(x.factors), -x.power))
        return Sum(tuple((product, sums[product]) for product in order if sums[product]))

    @property
    def rational(self) -> Fraction | None:
        """The value, if the sum holds nothing but a constant."""
        if any(product != Product() for product, _ in self.terms):
            return None
        return self.terms[0][1] if self.terms else Fraction(0)

    def _as_term(self) -> tuple[Product, Fraction]:
        """Return a sum that is not 0 as one term: 2 + 2e becomes 2·(1 + e)."""
        if len(self.terms) == 1:
            return self.terms[0]
        coefficients = [coefficient for _, coefficient in self.terms]
        shared = Fraction(
            gcd(*(x.numerator for x in coefficients)), lcm(*(x.denominator for x in coefficients))
        )
        if max(coefficients) < 0:
            shared = -shared
        return Product(factors=((self * (1 / shared), 1),)), shared

    def __add__(self, other: Summand) -> "Sum":
        return Sum.of((*self.terms, *_as_sum(other).terms))

    def __mul__(self, other: Summand) -> "Sum":
        other = _as_sum(other)
        for constant, rest in ((self.rational, other), (other.rational, self)):
            if constant is not None:
                return Sum.of((product, constant * each) for product, each in rest.terms)
        (left, one), (right, another) = self._as_term(), other._as_term()
        return Sum.of([(left.times(right), one * another)])

    __radd__, __rmul__ = __add__, __mul__

    def __pow__(self, count: int) -> "Sum":
        if self.rational is not None:
            return _as_sum(self.rational**count)
        product, coefficient = self._as_term()
        return Sum.of([(product.raised(count), coefficient**count)])

    def __neg__(self) -> "Sum":
        return self * -1

    def __sub__(self, other: Summand) -> "Sum":
        return self + -other

    def __rsub__(self, other: Summand) -> "Sum":
        return -self + other

    def __truediv__(self, other: Summand) -> "Sum":
        return self * _as_sum(other) ** -1

    def __rtruediv__(self, other: Summand) -> "Sum":
        return self**-1 * other


def _as_sum(value: Summand) -> Sum:
    return value if isinstance(value, Sum) else Sum.of([(Product(), Fraction(value))])


def _called(name: str, argument: Sum | None = None) -> Sum:
    return Sum.of([(Product(factors=((Call(name, argument), 1),)), Fraction(1))])


@dataclass(frozen=True)
class Expressions(Arithmetic):
    """Formulas for people to read: like terms are collected, and nothing else is simplified.

    >>> e = Expressions().exp(Fraction(1))
    >>> ((2 + 2 * e) / (1 + e)).rational
    Fraction(2, 1)
    """

    def number(self, value: Fraction | int) -> Sum:
        return _as_sum(value)

    def exp(self, power: Fraction) -> Sum:
        return Sum.of([(Product(power), Fraction(1))])

    def function(self, name: str, argument: Sum) -> Sum:
        if name == "exp" and argument.rational is not None:
            return self.exp(argument.rational)
        match name, argument.rational:
            case ("log", 1) | ("atan" | "atanh" | "tan" | "tanh", 0):
                return _as_sum(0)
            case "atan", 1:
                return _called("π") / 4
        return _called(name, argument)
