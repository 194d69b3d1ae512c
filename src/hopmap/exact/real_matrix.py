"""A matrix whose entries may be irrational."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Any

from hopmap.errors import LimitError
from hopmap.exact.real import Number, Real, midpoint

_LARGEST_DENOMINATOR = 10**5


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


def simplest(value: Number) -> Number:
    """Return a number as a Fraction if it is provably a short one, as where terms cancel.

    >>> from hopmap.exact.real import exp
    >>> simplest(1 / (1 + exp(1)) + 1 / (1 + exp(-1)))
    Fraction(1, 1)
    """
    if isinstance(value, Real) and (ball := value.ball()).is_finite():
        near = Fraction(0) if abs(ball) < 2**-40 else midpoint(ball)
        candidate = near.limit_denominator(_LARGEST_DENOMINATOR)
        with suppress(LimitError):
            if value == candidate:
                return candidate
    return value
