"""Arrays of integers that cannot overflow, and the decimal digits of long numbers."""

from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpz
from numpy.typing import NDArray

from hopmap.limits import DIGITS

IntArray = NDArray[Any]
"""Signed NumPy integers, or Python integers (dtype ``object``) where those could overflow."""

BoolArray = NDArray[np.bool_]
FloatArray = NDArray[np.floating[Any]]

_FEW = 64  # Python goes through so many entries before NumPy has begun.
_LARGEST = {np.int8: 2**7 - 1, np.int16: 2**15 - 1, np.int32: 2**31 - 1, np.int64: 2**63 - 1}


def integer_type(bound: int) -> type[Any]:
    """Return the narrowest array type that holds every integer of size up to `bound`."""
    for candidate, largest in _LARGEST.items():
        if bound <= largest:
            return candidate
    return object


def magnitude(values: IntArray) -> int:
    """Return the largest absolute value, as a Python integer."""
    if values.size <= _FEW:
        return max(map(abs, values.ravel().tolist()), default=0)
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def widened(values: IntArray, factor: int) -> IntArray:
    """Return `values` in a type that still holds them when they grow `factor` times."""
    fits = integer_type(max(magnitude(values), 1) * max(abs(factor), 1)) is not object
    return values.astype(np.int64 if fits else object)


def whole(value: int) -> str:
    # Python's own conversion refuses integers of more than 4,300 digits.
    return str(value) if value.bit_length() < 10_000 else str(fmpz(value))


def decimal_places(value: Fraction) -> int | None:
    """Return how many decimals write `value` exactly, or None if they never end."""
    twos = (value.denominator & -value.denominator).bit_length() - 1
    rest, fives = value.denominator >> twos, 0
    while rest % 5 == 0 and fives < DIGITS.most:
        rest, fives = rest // 5, fives + 1
    return max(twos, fives) if rest == 1 and twos <= DIGITS.most else None
