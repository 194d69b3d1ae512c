"""Which patterns, with which signs, make up a state."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from math import comb

import numpy as np

from hopmap.exact.integers import BoolArray

Terms = tuple[tuple[int, int], ...]
"""Pairs of a sign and a pattern, counted from 0. The state is the sign of their ±1 sum."""

_MOST_MIXTURES, _MOST_ENTRIES, _BATCH_ENTRIES = 1_500_000, 300_000_000, 1 << 20


def largest_mixture(count: int, size: int) -> int:
    """Return how many of `count` patterns of `size` units `mixtures` tries to combine.

    That is all of them for up to 14 patterns of 200 units.
    """
    most, tried = min(_MOST_MIXTURES, _MOST_ENTRIES // size), 0
    for length in range(3, count + 1, 2):
        tried += comb(count, length) << (length - 1)
        if tried > most:
            return length - 2
    return count


def mixtures(patterns: BoolArray, states: BoolArray) -> list[Terms]:
    """Return for each state the fewest signed patterns whose majority it is, or no terms.

    One term makes a pattern or its negative. An even number is never needed: where their vote
    has no tie, any one of them can be left out.

    Examples
    --------
    >>> patterns = np.array([[1, 1, 1, 1], [1, 1, 0, 0], [1, 0, 1, 0]]) > 0
    >>> mixtures(patterns, np.array([[0, 0, 1, 1], [1, 1, 0, 1], [1, 0, 0, 1]]) > 0)
    [((-1, 1),), ((1, 0), (1, 1), (-1, 2)), ()]
    """
    keys = _keys(states)
    wanted, found = set(keys), dict[bytes, Terms]()
    for groups, signs, votes in _majorities(patterns):
        for sign, made in ((1, _keys(votes)), (-1, _keys(~votes))):
            for index in [index for index, key in enumerate(made) if key in wanted]:
                group, choice = divmod(index, len(signs))
                terms = zip([sign * s for s in signs[choice]], groups[group], strict=True)
                found.setdefault(made[index], tuple(terms))
        wanted -= found.keys()
        if not wanted:
            break
    return [found.get(key, ()) for key in keys]


def _majorities(
    patterns: BoolArray,
) -> Iterator[tuple[Sequence[Sequence[int]], Sequence[Sequence[int]], BoolArray]]:
    """Yield groups of patterns, the choices of signs that begin with +, and each pair's vote."""
    count, size = patterns.shape
    spins = np.where(patterns, np.float32(1), np.float32(-1))
    for length in range(1, largest_mixture(count, size) + 1, 2):
        signs = [(1, *rest) for rest in product((1, -1), repeat=length - 1)]
        remaining = combinations(range(count), length)
        batch = max(_BATCH_ENTRIES // (len(signs) * size), count)
        while groups := list(islice(remaining, batch)):
            votes = np.array(signs, np.float32) @ spins[np.array(groups)]
            yield groups, signs, votes.reshape(-1, size) > 0


def _keys(states: BoolArray) -> list[bytes]:
    packed = np.ascontiguousarray(np.packbits(states, axis=1))
    keys: list[bytes] = packed.view(f"V{packed.shape[1]}").ravel().tolist()
    return keys
