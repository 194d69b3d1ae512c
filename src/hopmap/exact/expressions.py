"""Closed forms with their like terms collected, and nothing else simplified."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple, TypeAlias, Union

from hopmap.exact.arithmetic import Arithmetic

Operand: TypeAlias = Union[int, Fraction, "Sum"]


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

    def __add__(self, other: Operand) -> "Sum":
        return Sum.of((*self.terms, *_as_sum(other).terms))

    def __mul__(self, other: Operand) -> "Sum":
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

    def __sub__(self, other: Operand) -> "Sum":
        return self + -other

    def __rsub__(self, other: Operand) -> "Sum":
        return -self + other

    def __truediv__(self, other: Operand) -> "Sum":
        return self * _as_sum(other) ** -1

    def __rtruediv__(self, other: Operand) -> "Sum":
        return self**-1 * other


def _as_sum(value: Operand) -> Sum:
    return value if isinstance(value, Sum) else Sum.of([(Product(), Fraction(value))])


def _called(name: str, argument: Sum | None = None) -> Sum:
    return Sum.of([(Product(factors=((Call(name, argument), 1),)), Fraction(1))])


@dataclass(frozen=True)
class Expressions(Arithmetic):
    """Formulas for people to read.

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
