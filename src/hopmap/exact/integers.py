"""Arrays of integers that cannot overflow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

IntArray = NDArray[Any]
"""Signed NumPy integers, or Python integers (dtype ``object``) where those could overflow."""

BoolArray = NDArray[np.bool_]

_LARGEST = {np.int8: 2**7 - 1, np.int16: 2**15 - 1, np.int32: 2**31 - 1, np.int64: 2**63 - 1}


def integer_type(bound: int) -> type[Any]:
    """Return the narrowest array type that holds every integer of size up to `bound`."""
    for candidate, largest in _LARGEST.items():
        if bound <= largest:
            return candidate
    return object


def magnitude(values: IntArray) -> int:
    """Return the largest absolute value, as a Python integer."""
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def widened(values: IntArray, factor: int) -> IntArray:
    """Return `values` in a type that still holds them when they grow `factor` times."""
    fits = integer_type(max(magnitude(values), 1) * max(abs(factor), 1)) is not object
    return values.astype(np.int64 if fits else object)
