"""Numbers such as 1/(1 + e^−0.8), whose every printed digit and comparison is certain."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial, reduce
from math import isfinite
from numbers import Rational
from types import MethodType
from typing import TYPE_CHECKING, Any, TypeAlias

from flint import arb, ctx, fmpq

from hopmap.errors import InputError, LimitError
from hopmap.exact.arithmetic import (
    Arithmetic,
    Balls,
    ClosedForms,
    Near,
    Nearly,
    OutOfReachError,
    Quotients,
    Residues,
    Terms,
)
from hopmap.exact.integers import whole
from hopmap.limits import DIGITS

if TYPE_CHECKING:
    import sympy


_PRECISIONS = (64, 256, 1024, 4096, 16384, 65536)
_LONGEST_WHOLE_PART = 15
_DEEPEST_RECURSION = 40
_balls = cache(Balls)
FIRST_BALLS = _balls(_PRECISIONS[0])
"""The first precision that a `Real` tries. Floats with a proven error may stand in for it."""


class Real:
    """An exact number with exponentials in it, such as a probability at T > 0.

    Arithmetic and comparisons are exact. `digits` gives certified decimals, `sympy` the closed
    form, and ``float`` a float for NumPy. Inside hopmap, `exp` makes one.

    >>> on = 1 / (1 + exp(Fraction(-4, 5)))
    >>> on.digits(6), on + 1 / (1 + exp(Fraction(4, 5))) == 1
    ('0.689974', True)
    >>> on.sympy()
    1/(exp(-4/5) + 1)

    Parameters
    ----------
    formula
        Takes an `Arithmetic` and the values of `operands` in it, and returns this value in it.
        It may raise `OutOfReachError` for any arithmetic but `Balls`. It must be no
        lambda or local function, so that the number can be pickled. What is bound into it must
        compare by value.
    closed
        False where the closed form would be too long to build or to read.
    parts
        The size of `formula` itself, where that is a long sum.
    costly
        Whether higher precisions take long, so that ``float`` and ``repr`` do without them.
    """

    __slots__ = ("_depth", "_formula", "_operands", "_parts", "_values", "closed", "costly")

    def __init__(
        self,
        formula: Callable[..., Any],
        *operands: Operand,
        closed: bool = True,
        parts: int = 1,
        costly: bool = False,
    ):
        self._formula, self._operands, self._parts = formula, operands, parts
        self._values: dict[Arithmetic, Any] = {}
        self.closed: bool = closed
        self.costly: bool = costly
        self._depth: int = 0
        for operand in operands:
            if isinstance(operand, Real):
                self.closed &= operand.closed
                self.costly |= operand.costly
                self._depth = max(self._depth, operand._depth + 1)

    def _deep_parts(self, way: Arithmetic | None = None) -> list[Real]:
        """Return the parts that are too deep for recursion and not yet evaluated in `way`.

        Each comes after its operands, and this number last.
        """
        deep, pending = {id(self): self}, [self]
        while pending:
            for x in pending.pop()._operands:
                if not isinstance(x, Real) or id(x) in deep:
                    continue
                if x._depth > _DEEPEST_RECURSION and way not in x._values:
                    deep[id(x)] = x
                    pending.append(x)
        return sorted(deep.values(), key=lambda part: part._depth)

    def __reduce__(self) -> tuple[Any, ...]:
        nodes = self._deep_parts()
        places = {id(node): [place] for place, node in enumerate(nodes)}
        recipes = [
            (
                partial(Real, x._formula, closed=x.closed, parts=x._parts, costly=x.costly),
                [places.get(id(operand), operand) for operand in x._operands],
            )
            for x in nodes
        ]
        return _unpickled, (recipes,)

    def __deepcopy__(self, _: object) -> Real:
        return self

    def value_in(self, arithmetic: Arithmetic) -> Any:
        """Evaluate. `Balls` need flint's precision set, as `ball` does."""
        if self._depth > _DEEPEST_RECURSION:
            for part in self._deep_parts(arithmetic):
                part._evaluated(arithmetic)
        return self._evaluated(arithmetic)

    def _evaluated(self, way: Arithmetic) -> Any:
        value = self._values.get(way)
        if value is None:
            operands = [
                x._evaluated(way) if isinstance(x, Real) else way.number(x) for x in self._operands
            ]
            value = self._values[way] = self._formula(way, *operands)
        return value

    def ball(self, bits: int = 64) -> arb:
        """Return an enclosure, computed with `bits` of precision."""
        way = _balls(bits)
        enclosure: arb | None = self._values.get(way)
        if enclosure is None:
            with ctx.workprec(bits):
                enclosure = self.value_in(way)
        return enclosure

    def sympy(self) -> sympy.Expr:
        """Return the closed form."""
        if not self.closed:
            raise InputError("this value has no closed form short enough to read. Use its digits.")
        return self.value_in(ClosedForms())

    _sympy_ = sympy

    def is_short(self, most_parts: int = 300) -> bool:
        """Return whether the closed form is small enough to be worth building for display."""
        pending: list[Operand] = [self]
        while pending and most_parts >= 0:
            node = pending.pop()
            if isinstance(node, Real):
                most_parts -= node._parts
                pending += node._operands
            else:
                most_parts -= 1
        return self.closed and most_parts >= 0

    def sign(self) -> int:
        """Return −1, 0 or 1."""
        for bits in _PRECISIONS:
            sign = _sign_of(self.ball(bits))
            if sign is None and bits == _PRECISIONS[1]:
                sign = self._algebraic_sign()
            if sign is not None:
                return sign
        raise _too_close()

    def _algebraic_sign(self) -> int | None:
        """Decide what no precision can: that a value is 0, or is beside 0 by e^−100000."""
        if self.closed:
            with suppress(OutOfReachError):
                exact = self.value_in(Quotients())
                return _sum_sign(exact.top) * _sum_sign(exact.bottom)
        with suppress(OutOfReachError, ZeroDivisionError):
            if self.value_in(Residues()) == 0:
                return 0
            leading: Near = self.value_in(Nearly())
            return leading.sign()
        return None

    def _is_zero(self) -> bool:
        """A residue proves a value to be other than 0 even where its sign is out of reach."""
        if all(_sign_of(self.ball(bits)) is None for bits in _PRECISIONS[:2]):
            with suppress(OutOfReachError, ZeroDivisionError):
                if self.value_in(Residues()) != 0:
                    return False
        return self.sign() == 0

    def _plain_side(self, other: object) -> int | None:
        """Return the sign of self − other if `other` is rational and the first ball shows it.

        Nearly every comparison with a typed number ends here.
        """
        if type(other) is not Fraction and type(other) is not int:
            return None
        return _sign_of(self.ball() - fmpq(*other.as_integer_ratio()))

    def _side(self, other: Operand | float) -> int:
        if isinstance(other, Real) and _is_same_formula(self, other):
            return 0
        return self._plain_side(other) or (self - other).sign()

    def estimate(self, bits: int) -> arb:
        """Return an enclosure whose radius is under 2^−bits."""
        for precision in _PRECISIONS:
            if (ball := self.ball(precision)).is_finite() and ball.rad() < arb(2) ** -bits:
                return ball
        raise _too_close()

    def digits(self, decimals: int) -> str:
        """Return the value correctly rounded, halves away from zero."""
        return fixed(self, decimals)

    def __float__(self) -> float:
        if self.costly and (first := self.ball()).rad() < (1 + abs(first.mid())) * 2**-16:
            return float(first)
        for bits in _PRECISIONS[1:]:
            if (ball := self.ball(bits)).rel_accuracy_bits() > 64:
                return float(ball)
            if self.sign() == 0:
                return 0.0
        raise _too_close()

    def __repr__(self) -> str:
        if not self.costly:
            return f"≈{self.digits(10)}"
        if abs(self.ball()) > 10**6:
            return f"≈{scientific(self, 6)}"
        if 0 < abs(self.ball()) * 10**6 < 1:
            return f"≈{scientific(self, 4)}"
        scaled = {digits: self.ball() * 10**digits + 0.5 for digits in range(10, 2, -1)}
        settled = (d for d, ball in scaled.items() if ball.rad() < 0.01 and ball.floor().is_exact())
        return f"≈{self.digits(next(settled, 2))}"

    def __format__(self, spec: str) -> str:
        if spec.startswith(".") and spec.endswith("f"):
            return self.digits(int(spec[1:-1]))
        return format(float(self) if spec else repr(self), spec)

    def __round__(self, decimals: int = 0) -> Fraction:
        return rounded(self, decimals)

    def __add__(self, other: Operand | float) -> Real:
        return _combine(_added, self, other)

    def __sub__(self, other: Operand | float) -> Real:
        return _combine(_subtracted, self, other)

    def __rsub__(self, other: Operand | float) -> Real:
        return _combine(_subtracted, other, self)

    def __mul__(self, other: Operand | float) -> Real:
        return _combine(_multiplied, self, other)

    def __truediv__(self, other: Operand | float) -> Real:
        return _combine(_divided, self, other)

    def __rtruediv__(self, other: Operand | float) -> Real:
        return _combine(_divided, other, self)

    __radd__ = __add__
    __rmul__ = __mul__

    def __pow__(self, power: int) -> Number:
        if power <= 0:
            return 1 / self**-power if power else Fraction(1)
        return Real(partial(_raised, power), self)

    def __neg__(self) -> Real:
        return 0 - self

    def __abs__(self) -> Real:
        return Real(self._size, self)

    def _size(self, way: Arithmetic, value: Any) -> Any:
        # A ball needs no sign, which may be out of reach when the value is close to 0.
        return abs(value) if isinstance(way, Balls) else value * way.number(self.sign())

    def __eq__(self, other: object) -> bool:
        if (exact := _operand(other)) is None:
            return NotImplemented
        if self._plain_side(exact):
            return False
        return _is_same_formula(self, exact) or (self - exact)._is_zero()

    def __hash__(self) -> int:
        # Equal numbers have the same digits, and one that is a Fraction must hash as that does.
        value = simplest(self, largest_denominator=10**5 if self.costly else 10**30)
        return hash(scientific(value, 3) if isinstance(value, Real) else value)

    def __bool__(self) -> bool:
        return not self._is_zero()

    def __lt__(self, other: Operand | float) -> bool:
        return self._side(other) < 0

    def __le__(self, other: Operand | float) -> bool:
        return self._side(other) <= 0

    def __gt__(self, other: Operand | float) -> bool:
        return self._side(other) > 0

    def __ge__(self, other: Operand | float) -> bool:
        return self._side(other) >= 0


Number: TypeAlias = Fraction | Real
Operand: TypeAlias = int | Number


def _operand(value: object) -> Operand | None:
    """Return a number exactly, a float as its shortest decimal; None for anything else."""
    if isinstance(value, (Real, Fraction, int)):
        return value
    if isinstance(value, Rational) or (isinstance(value, float) and isfinite(value)):
        return Fraction(str(value))
    return None


def _is_same_formula(one: object, other: object) -> bool:
    """Return whether two numbers were made alike, which shows them equal at no cost.

    Nothing else can where they hold a logarithm, a root or a very long sum.
    """
    pending, seen = [(one, other)], set()
    while pending:
        left, right = pending.pop()
        if left is right or (id(left), id(right)) in seen:
            continue
        seen.add((id(left), id(right)))
        parts, other_parts = _parts_of(left), _parts_of(right)
        if type(left) is not type(right) or len(parts) != len(other_parts):
            return False
        if not parts and left != right:
            return False
        pending += zip(parts, other_parts, strict=True)
    return True


def _parts_of(piece: object) -> tuple[object, ...]:
    """Return what a number or its formula is made of; nothing for any other object."""
    match piece:
        case Real():
            return piece._formula, *piece._operands
        case partial(keywords=keywords) if not keywords:
            return piece.func, *piece.args
        case MethodType():
            return piece.__func__, piece.__self__
    return ()


def _combine(formula: Callable[..., Any], first: object, second: object) -> Real:
    left, right = _operand(first), _operand(second)
    if left is None or right is None:
        raise TypeError("a certified number combines with finite numbers only; call float() first")
    return Real(formula, left, right)


def _folded(operation: Callable[[Any, Any], Any], _: Arithmetic, *values: Any) -> Any:
    return reduce(operation, values)


_added, _subtracted = partial(_folded, operator.add), partial(_folded, operator.sub)
_multiplied, _divided = partial(_folded, operator.mul), partial(_folded, operator.truediv)


def _raised(power: int, _: Arithmetic, base: Any) -> Any:
    return base**power


def _exponential(power: Fraction, way: Arithmetic) -> Any:
    return way.exp(power)


def _function(name: str, way: Arithmetic, argument: Any) -> Any:
    return way.function(name, argument)


def _unpickled(recipes: Iterable[tuple[Callable[..., Real], list[Any]]]) -> Real:
    """Make each number in turn. An operand [k] stands for the k-th that was made."""
    made: list[Real] = []
    for make, operands in recipes:
        made.append(make(*(made[x[0]] if isinstance(x, list) else x for x in operands)))
    return made[-1]


def _too_close() -> LimitError:
    return LimitError(
        f"Certifying a digit or a comparison: {_PRECISIONS[-1]:,} bits of precision do not decide "
        "it. Ask for another number of digits, or at a less extreme temperature."
    )


def _sign_of(ball: arb) -> int | None:
    if ball > 0:
        return 1
    if ball < 0:
        return -1
    return 0 if ball.is_zero() else None


def _sum_sign(terms: Terms) -> int:
    def value(way: Arithmetic) -> Any:
        return sum((way.number(c) * way.exp(r) for r, c in terms.items()), way.number(0))

    return Real(value, closed=False).sign()


def exp(power: Any) -> Any:
    """Return e^power: a `Real`, exactly 1 for a power of 0, or SymPy's for a formula in T."""
    if isinstance(power, int | Fraction):
        return Real(partial(_exponential, Fraction(power))) if power else Fraction(1)
    if isinstance(power, Real):
        return applied("exp", power)
    return ClosedForms().function("exp", power)


def applied(function: str, argument: Operand) -> Real:
    """Return a function of a number, by a name such as ``log`` that flint and SymPy share."""
    return Real(partial(_function, function), argument)


def value_in(way: Arithmetic, number: Operand) -> Any:
    """Return any number in an arithmetic."""
    return number.value_in(way) if isinstance(number, Real) else way.number(number)


def total(terms: Iterable[Any]) -> Any:
    """Return the sum, as a Fraction if every term is rational."""
    return _of_all(operator.add, [Fraction(0), *terms])


def product_of(factors: Iterable[Any]) -> Any:
    """Return the product, as a Fraction if every factor is rational."""
    return _of_all(operator.mul, [Fraction(1), *factors])


def _of_all(operation: Callable[[Any, Any], Any], values: list[Any]) -> Any:
    if any(isinstance(value, Real) for value in values):
        return Real(partial(_folded, operation), *values)
    return reduce(operation, values)


def midpoint(ball: arb) -> Fraction:
    mantissa, exponent = ball.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def rounded(value: Number, decimals: int) -> Fraction:
    """Round as people do, halves away from zero.

    >>> rounded(Fraction(1, 8), 2)
    Fraction(13, 100)
    """
    scale, half = Fraction(10) ** decimals, Fraction(1, 2)
    scaled = value * scale
    if isinstance(scaled, Real):
        ball = scaled.estimate(bits=4)
        # The midpoint of e^−1000000 has a million bits, and is of no use.
        below = 0 if abs(ball) < 0.25 else int(midpoint(ball) // 1)
    else:
        below = int(scaled // 1)
    goes_up = scaled >= below + half if below >= 0 else scaled > below + half
    return (below + 1 if goes_up else below) / scale


def fixed(value: Number, decimals: int) -> str:
    """Return `value` rounded to `decimals` places; a huge irrational one gets an exponent.

    >>> fixed(Fraction(-1, 8), 2)
    '-0.13'
    """
    DIGITS.enforce(decimals)
    if isinstance(value, Real) and abs(value.ball(64)) > 10**_LONGEST_WHOLE_PART:
        return scientific(value, decimals)
    units = int(rounded(value, decimals) * 10**decimals)
    figures = whole(abs(units)).rjust(decimals + 1, "0")
    point = len(figures) - decimals
    text = f"{figures[:point]}.{figures[point:]}" if decimals else figures
    return f"-{text}" if units < 0 else text


def scientific(value: Number, decimals: int) -> str:
    """Return a non-zero `value` as ``1.23e-45``."""
    DIGITS.enforce(decimals)
    size = Real(_decimal_logarithm, value)
    exponent = int(midpoint(size.estimate(bits=8)) // 1) - 1
    rounds_to_ten = 10 - Fraction(1, 2 * 10**decimals)
    while True:
        mantissa = value / _power_of_ten(exponent)
        if -rounds_to_ten < mantissa < rounds_to_ten:
            return f"{fixed(mantissa, decimals)}e{exponent}"
        exponent += 1


def _power_of_ten(exponent: int) -> Number:
    if abs(exponent) <= DIGITS.most:
        return Fraction(10) ** exponent
    return Real(partial(_raised, exponent), 10, closed=False)


def _decimal_logarithm(way: Arithmetic, value: arb) -> arb:
    return abs(value).log() / arb(10).log()


class RealMatrix(list[list[Number]]):
    """Rows of Fractions and `Real`s, which asks read and print as they do a `Matrix`."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self[0])

    @property
    def is_symmetric(self) -> bool:
        """Whether it was built so: each pair of entries is one object."""
        return all(x is self[j][i] for i, row in enumerate(self) for j, x in enumerate(row))

    def mapped(self, change: Callable[[Any], Any]) -> list[list[Any]]:
        return [list(map(change, row)) for row in self]


def simplest(value: Number, largest_denominator: int = 10**5) -> Number:
    """Return a number as a Fraction if it is provably a short one, as where terms cancel.

    >>> simplest(1 / (1 + exp(1)) + 1 / (1 + exp(-1)))
    Fraction(1, 1)
    """
    if not isinstance(value, Real):
        return value
    bits = next(bits for bits in _PRECISIONS if largest_denominator**2 < 2**bits)
    if abs(ball := value.ball(bits)) < 2**bits:
        near = Fraction(0) if abs(ball.mid()) * 2**bits < 1 else midpoint(ball)
        candidate = near.limit_denominator(largest_denominator)
        with suppress(LimitError):
            if value == candidate:
                return candidate
    return value
