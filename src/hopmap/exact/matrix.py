"""An exact matrix, held as integers over one denominator so that 1,000 units stay quick."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from html import escape
from itertools import chain
from math import gcd, lcm
from typing import Any, overload

import numpy as np

from hopmap.exact.integers import IntArray, integer_type, widened
from hopmap.exact.polynomial import Parameter, Polynomial
from hopmap.limits import afford

_WORK_PER_BIT = 30

Row = tuple[Any, ...]
"""Fractions; in a matrix with symbols, polynomials too."""


def _has_symbols(entries: Iterable[object]) -> bool:
    return Polynomial in set(map(type, entries))


def _shared_factor(numerators: IntArray, denominator: int) -> int:
    """Return the gcd of all. In most matrices the first row shows it to be 1."""
    for row in numerators:
        if denominator == 1:
            break
        denominator = gcd(denominator, *row.tolist())
    return denominator


class Matrix(Sequence[Row]):
    """A sequence of rows of Fractions. It equals any nested list of the same numbers.

    >>> half = Matrix.of([[0, Fraction(1, 2)], [Fraction(1, 2), 0]])
    >>> half[0], half.numerators.tolist(), half.denominator
    ((Fraction(0, 1), Fraction(1, 2)), [[0, 1], [1, 0]], 2)
    """

    def __init__(self, numerators: IntArray, denominator: int = 1) -> None:
        self.is_symbolic: bool = numerators.dtype == object and _has_symbols(numerators.flat)
        if not self.is_symbolic:
            # Room for the sum of every entry, so that products with states cannot overflow.
            numerators = widened(numerators, numerators.size)
            shared = _shared_factor(numerators, denominator)
            if shared > 1:
                numerators = numerators // shared if numerators.any() else numerators
                denominator //= shared
        self.numerators, self.denominator = numerators, denominator
        self.numerators.flags.writeable = False

    @staticmethod
    def of(rows: Iterable[Iterable[int | Decimal | Parameter]]) -> "Matrix":
        table: list[list[Any]] = [list(row) for row in rows]
        entries = [*chain.from_iterable(table)]
        if _has_symbols(entries):
            exact = [[Fraction(x) if type(x) is Decimal else x for x in row] for row in table]
            return Matrix(np.array(exact, object))
        ratios = [entry.as_integer_ratio() for entry in entries]
        common, denominators = 1, {denominator for _, denominator in ratios}
        for denominator in denominators:
            common = lcm(common, denominator)
            work = _WORK_PER_BIT * common.bit_length() * len(entries)
            afford("Scaling a matrix to integers", work, "Round the entries to decimals.")
        factors = {denominator: common // denominator for denominator in denominators}
        scaled = [numerator * factors[denominator] for numerator, denominator in ratios]
        kind = integer_type(max(map(abs, scaled), default=0))
        return Matrix(np.array(scaled, kind).reshape(len(table), -1), common)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.numerators), self.numerators.shape[1]

    @cached_property
    def is_symmetric(self) -> bool:
        return bool(np.array_equal(self.numerators, self.numerators.T))

    @cached_property
    def has_diagonal(self) -> bool:
        return bool((self.numerators.diagonal() != 0).any())

    def transposed(self) -> "Matrix":
        return Matrix(self.numerators.T, self.denominator)

    def scaled(self, factor: Fraction | int) -> "Matrix":
        if self.is_symbolic:
            return Matrix.of([entry * factor for entry in row] for row in self)
        numerators = widened(self.numerators, factor.numerator) * factor.numerator
        return Matrix(numerators, self.denominator * factor.denominator)

    def without_diagonal(self) -> "Matrix":
        numerators = self.numerators.copy()
        np.fill_diagonal(numerators, 0)
        return Matrix.of(numerators) if self.is_symbolic else Matrix(numerators, self.denominator)

    def times(self, values: IntArray) -> Row:
        """Return the product with a state's values."""
        return self._row(self.numerators @ values)

    def row_times(self, row: int, values: IntArray) -> Any:
        return self._entry(self.numerators[row].dot(values))

    def quadratic(self, values: IntArray) -> Any:
        """Return sᵀWs for a state's values s."""
        return self._entry(values.dot(self.numerators).dot(values))

    def mapped(self, change: Callable[[Any], Any]) -> list[list[Any]]:
        """Return each entry changed. A large matrix mostly repeats a few, which are made once."""
        changed = cache(lambda numerator: change(self._entry(numerator)))
        return [list(map(changed, row)) for row in self.numerators.tolist()]

    def _entry(self, numerator: Any) -> Parameter:
        if isinstance(numerator, Polynomial):
            return numerator
        return Fraction(numerator if self.is_symbolic else int(numerator), self.denominator)

    def _row(self, numerators: IntArray) -> Row:
        is_whole = self.denominator == 1 and not self.is_symbolic
        return tuple(map(Fraction if is_whole else self._entry, numerators.tolist()))

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    @overload
    def __getitem__(self, index: tuple[int, int]) -> Any: ...
    def __getitem__(self, index: int | slice | tuple[int, int]) -> Any:
        if isinstance(index, tuple):
            return np.frompyfunc(self._entry, 1, 1)(self.numerators[index])
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        return self._row(self.numerators[index])

    def __len__(self) -> int:
        return len(self.numerators)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Matrix) and not (self.is_symbolic or other.is_symbolic):
            same_scale = self.denominator == other.denominator
            return same_scale and np.array_equal(self.numerators, other.numerators)
        if not isinstance(other, Sequence):
            return NotImplemented
        return list(self) == [tuple(row) if isinstance(row, Iterable) else row for row in other]

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        rows = map(", ".join, self.mapped(str))
        return "[" + ",\n ".join(f"[{row}]" for row in rows) + "]"

    def _repr_html_(self) -> str:
        rows = ("".join(f"<td>{escape(x)}</td>" for x in row) for row in self.mapped(str))
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
