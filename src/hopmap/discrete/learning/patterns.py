"""Patterns as arrays, and the pieces that every rule's working is made of."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np
from flint import fmpz_mat

from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import IntArray
from hopmap.exact.states import Coding, State
from hopmap.text.style import Style, subscript
from hopmap.text.working import Working

MOST_TRACED_UNITS = 12
_MOST_TRACED_PATTERNS = 12
_MOST_PAIRS = 15


def rows(states: Sequence[State], coding: Coding = Coding.BIPOLAR) -> IntArray:
    """Return a row for each state, with its values in `coding`."""
    return coding.recoded("".join(states)).values.reshape(len(states), -1)


def inner_products(vectors: IntArray) -> IntArray:
    """Return the product of every two rows, whose entries are −1, 0 or 1."""
    # Sums of these are exact in floats, which multiply many times faster than integers.
    floats = vectors.astype(np.float64)
    return (floats @ floats.T).astype(np.int64)


def from_flint(matrix: fmpz_mat) -> IntArray:
    return np.array(list(map(int, matrix.entries())), object).reshape(matrix.nrows(), -1)


def is_traced(network: Hopfield) -> bool:
    """Return whether a working has room for every pattern's step."""
    return network.size <= MOST_TRACED_UNITS and len(network.patterns) <= _MOST_TRACED_PATTERNS


def worked_pairs(size: int, working: Working) -> Iterator[tuple[int, int]]:
    """Yield the pairs of units whose arithmetic a working spells out: all, or the first few."""
    return working.each(combinations(range(size), 2), _MOST_PAIRS)


def entry(letter: str, *units: int) -> str:
    """Return ``w₁₂`` for the letter w and the units 0 and 1."""
    return letter + subscript(*(unit + 1 for unit in units))


def vector(values: Iterable[object], style: Style) -> str:
    items = values.tolist() if isinstance(values, np.ndarray) else values
    return f"({style.join(map(style.number, items))})"


def pattern_line(number: int, values: IntArray, style: Style) -> str:
    return f"Pattern {number}: x = {vector(values, style)}"
