"""Which patterns are nearest, for every input."""

from collections import Counter
from collections.abc import Iterator
from math import comb, prod

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray, integer_type
from hopmap.limits import PYTHON_STEP, afford, counted_work

_JOB, _REMEDY = "Sorting all inputs by their nearest pattern", "Ask for the winner of one input."
_COST_OF_A_DISTANCE = 40
_BLOCK_CELLS = 1 << 20


def nearest_counts(patterns: BoolArray) -> dict[tuple[int, ...], int]:
    """Return how many inputs have each set of nearest patterns, which count from 0.

    Units at which the same patterns differ from the first are interchangeable. So it is enough to
    know how many units of each such group an input has flipped from the first pattern.

    >>> nearest_counts(np.array([[0, 0], [1, 1]], bool))
    {(0,): 1, (0, 1): 2, (1,): 1}
    """
    columns, sizes = np.unique(patterns ^ patterns[0], axis=1, return_counts=True)
    groups = [(c, size) for c, size in zip(columns.T, sizes.tolist(), strict=True) if c.any()]
    afford(_JOB, cost := _COST_OF_A_DISTANCE * len(patterns) * _classes(groups), _REMEDY)
    split = 0
    while split < len(groups) - 1 and _classes(groups[split:]) * len(patterns) > _BLOCK_CELLS:
        split += 1
    outer, (inner, ways) = (
        _distances(patterns, groups[:split]),
        _distances(patterns, groups[split:]),
    )
    counts: Counter[bytes] = Counter()
    with counted_work(_JOB, _REMEDY, cost) as spend:
        for offsets, times in zip(outer[0].T, outer[1].tolist(), strict=True):
            for leaders, count in _tally(inner + offsets[:, None], ways):
                counts[leaders] += count * times
            spend(cost / len(outer[1]))
            afford(_JOB, 200 * PYTHON_STEP * len(counts), _REMEDY)  # Each tie is named and printed.
    shared = patterns.shape[1] - sum(size for _, size in groups)
    return dict(sorted((_members(leaders), count << shared) for leaders, count in counts.items()))


Groups = list[tuple[BoolArray, int]]


def _classes(groups: Groups) -> int:
    return prod(size + 1 for _, size in groups)


def _distances(patterns: BoolArray, groups: Groups) -> tuple[IntArray, IntArray]:
    """Return, for each class of inputs, its distance from each pattern and its number of inputs."""
    distances = np.zeros((len(patterns), 1), integer_type(patterns.shape[1]))
    ways = np.ones(1, integer_type(2 ** sum(size for _, size in groups)))
    for differs, size in groups:
        flipped = np.arange(size + 1, dtype=distances.dtype)
        parts = np.where(differs[:, None], size - flipped, flipped)
        distances = (distances[:, None, :] + parts[:, :, None]).reshape(len(patterns), -1)
        ways = np.outer(
            np.array([comb(size, k) for k in range(size + 1)], ways.dtype), ways
        ).ravel()
    return distances, ways


def _tally(distances: IntArray, ways: IntArray) -> Iterator[tuple[bytes, int]]:
    """Yield each set of nearest patterns, as bits, with its number of inputs."""
    nearest = distances == distances.min(axis=0)
    packed = np.zeros((-(-len(nearest) // 8), nearest.shape[1]), np.uint8)
    for pattern, row in enumerate(nearest):
        packed[pattern // 8] |= row.view(np.uint8) << pattern % 8
    order = np.lexsort(packed)
    packed = packed.take(order, axis=1)
    firsts = np.flatnonzero(np.append(True, (packed[:, 1:] != packed[:, :-1]).any(axis=0)))
    sums = np.add.reduceat(ways[order], firsts).tolist()
    return zip(map(bytes, packed[:, firsts].T), sums, strict=True)


def _members(bits: bytes) -> tuple[int, ...]:
    flags = np.unpackbits(np.frombuffer(bits, np.uint8), bitorder="little")
    return tuple(np.flatnonzero(flags).tolist())
