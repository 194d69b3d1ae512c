"""Which pattern of a Hamming net is nearest to each of all its inputs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import comb, prod

import numpy as np

from hopmap.competitive.hamming import Hamming
from hopmap.exact.integers import BoolArray, IntArray, integer_type
from hopmap.exact.states import State
from hopmap.kernels.integer import decode
from hopmap.limits import LISTED, PYTHON_STEP, afford, counted_work

_JOB, _REMEDY = "Sorting all inputs by their nearest pattern", "Ask for the winner of one input."
_COST_OF_A_DISTANCE, _COST_OF_KEEPING_ONE = 40, 200
_BLOCK_CELLS = 1 << 20
_WORD_BITS = 16

_Groups = Sequence[tuple[BoolArray, int]]
"""Interchangeable units: the patterns that differ from the first there, and how many they are."""


def distances_of_every_input(network: Hamming) -> IntArray:
    """Return a row for each pattern, with its distance from every input in binary order."""
    job, remedy = "Listing the inputs of a Hamming net", "Ask 'regions' for their numbers."
    LISTED.enforce(count := 1 << network.size, job, remedy)
    afford(job, _COST_OF_KEEPING_ONE * count * network.competitors, remedy)
    codes = np.arange(count, dtype=np.uint32)
    return np.array([np.bitwise_count(codes ^ np.uint32(x.code)) for x in network.patterns])


def inputs_won_by(network: Hamming, unit: int | None) -> list[State]:
    """Return the inputs whose one nearest pattern is that of `unit`; for None, those that tie."""
    distances = distances_of_every_input(network)
    is_nearest = distances == distances.min(axis=0)
    is_tied = is_nearest.sum(axis=0, dtype=integer_type(len(distances))) > 1
    chosen = is_tied if unit is None else is_nearest[unit] & ~is_tied
    return network.units.states(decode(np.flatnonzero(chosen), network.size, 0) > 0)


def nearest_counts(patterns: BoolArray) -> dict[tuple[int, ...], int]:
    """Return how many inputs have each set of nearest patterns, which count from 0.

    Units at which the same patterns differ from the first are interchangeable. So it is enough to
    know how many units of each such group an input has flipped from the first pattern. The inputs
    that agree in that are a class.

    >>> nearest_counts(np.array([[0, 0], [1, 1]], bool))
    {(0,): 1, (1,): 1, (0, 1): 2}
    """
    columns, sizes = np.unique(patterns ^ patterns[0], axis=1, return_counts=True)
    groups = [(c, size) for c, size in zip(columns.T, sizes.tolist(), strict=True) if c.any()]
    cost = _COST_OF_A_DISTANCE * len(patterns) * _class_count(groups)
    counts: Counter[int] = Counter()
    with counted_work(_JOB, _REMEDY, cost) as spend:
        split = 0
        while groups[split + 1 :] and _class_count(groups[split:]) * len(patterns) > _BLOCK_CELLS:
            split += 1
        outer, outer_ways = _classes(patterns, groups[:split])
        inner, inner_ways = _classes(patterns, groups[split:])
        for offsets, times in zip(outer.T, outer_ways.tolist(), strict=True):
            for leaders, count in _tally(inner + offsets[:, None], inner_ways):
                counts[leaders] += count * times
            spend(cost / len(outer_ways))
            afford(_JOB, 200 * PYTHON_STEP * len(counts), _REMEDY)  # Each tie is named and printed.
    shared = patterns.shape[1] - sum(size for _, size in groups)
    found = {
        tuple(unit for unit in range(len(patterns)) if leaders >> unit & 1): count << shared
        for leaders, count in counts.items()
    }
    return {units: found[units] for units in sorted(found, key=lambda units: (len(units), units))}


def _class_count(groups: _Groups) -> int:
    return prod(size + 1 for _, size in groups)


def _classes(patterns: BoolArray, groups: _Groups) -> tuple[IntArray, IntArray]:
    """Return, for each class of inputs, its distance from each pattern and its number of inputs."""
    distances = np.zeros((len(patterns), 1), integer_type(patterns.shape[1]))
    ways = np.ones(1, integer_type(2 ** sum(size for _, size in groups)))
    for differs, size in groups:
        flipped = np.arange(size + 1, dtype=distances.dtype)
        parts = np.where(differs[:, None], size - flipped, flipped)
        distances = (distances[:, None, :] + parts[:, :, None]).reshape(len(patterns), -1)
        binomials = np.array([comb(size, k) for k in range(size + 1)], ways.dtype)
        ways = np.outer(binomials, ways).ravel()
    return distances, ways


def _tally(distances: IntArray, ways: IntArray) -> Iterator[tuple[int, int]]:
    """Yield each set of nearest patterns, as the bits of a number, with its number of inputs."""
    least = distances.min(axis=0)
    words = np.zeros((-(-len(distances) // _WORD_BITS), len(least)), np.uint16)
    for pattern, row in enumerate(distances):
        words[pattern // _WORD_BITS] |= (row == least) * np.uint16(1 << pattern % _WORD_BITS)
    if len(words) == 1:  # Few patterns have a place for each set, which spares the sort.
        sums = np.zeros(1 << len(distances), ways.dtype)
        np.add.at(sums, words[0], ways)
        return zip(np.flatnonzero(sums).tolist(), sums[sums > 0].tolist(), strict=True)
    order = np.lexsort(words)
    words = words.take(order, axis=1)
    firsts = np.flatnonzero(np.append(True, (words[:, 1:] != words[:, :-1]).any(axis=0)))
    sets = (int.from_bytes(column.tobytes(), "little") for column in words[:, firsts].T)
    return zip(sets, np.add.reduceat(ways[order], firsts).tolist(), strict=True)
