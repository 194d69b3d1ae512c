"""The distinct energies of a network, and how many states have each."""

from collections import Counter

import numpy as np

from hopmap.exact.integers import IntArray
from hopmap.kernels.integer import TINY, IntegerNet, all_doubled_energies
from hopmap.kernels.landscape import Clamped, Landscape, Tables
from hopmap.limits import BOLTZMANN_SUM, LISTED, PYTHON_STEP, afford
from hopmap.progress import progress

_JOB = "Listing energy levels"
_REMEDY = "Ask for digits in place of a closed form, or round the weights."
_MOST_BINS = 1 << 20
FEW_UNITS = 14


def energy_levels(net: IntegerNet, clamped: Clamped | None = None) -> dict[int, int]:
    """Return the number of states at each doubled energy, from the lowest up.

    Examples
    --------
    >>> rivals = IntegerNet(np.array([[0, -2], [-2, 0]]), np.array([1, 1]), low=0, tie="keep")
    >>> energy_levels(rivals), energy_levels(rivals, clamped={0: True})
    ({-2: 2, 0: 2}, {-2: 1, 0: 1})
    """
    if net.size <= TINY and not clamped:
        return dict(sorted(Counter(all_doubled_energies(net).tolist()).items()))
    return levels_of(Landscape.of(net, clamped))


def is_countable(landscape: Landscape) -> bool:
    """Return whether counting the levels is sure to be quick and within the limits."""
    return landscape.net.size <= FEW_UNITS or 2 * landscape.height < _MOST_BINS


def levels_of(landscape: Landscape) -> dict[int, int]:
    """Return `energy_levels` for a landscape."""
    BOLTZMANN_SUM.enforce(landscape.net.size)
    if landscape.net.size <= FEW_UNITS:
        levels, counts = np.unique(all_doubled_energies(landscape.net) // 2, return_counts=True)
        base, step = landscape.base, landscape.step
    else:
        tables = landscape.tables()
        levels, counts = (_count_in_bins if is_countable(landscape) else _count_distinct)(tables)
        base, step = tables.base, tables.step
    pairs = zip(levels.tolist(), counts.tolist(), strict=True)
    return {base + step * level: count for level, count in pairs}


def _count_in_bins(tables: Tables) -> tuple[IntArray, IntArray]:
    highest = sum(int(table.max()) for table in (tables.ab, tables.bc, tables.ac))
    counts = np.zeros(highest + 1, np.int64)
    with progress(_JOB, len(tables.ab)) as advance:
        for a in range(len(tables.ab)):
            np.add.at(counts, tables.levels(a), 1)
            advance(1)
    return np.flatnonzero(counts), counts[counts > 0]


def _count_distinct(tables: Tables) -> tuple[IntArray, IntArray]:
    afford(_JOB, 3 * PYTHON_STEP * len(tables.ab) * tables.bc.size, _REMEDY)
    counts: Counter[int] = Counter()
    with progress(_JOB, len(tables.ab)) as advance:
        for a in range(len(tables.ab)):
            counts.update(tables.levels(a).tolist())
            LISTED.enforce(len(counts), _JOB, _REMEDY)
            advance(1)
    levels = sorted(counts)
    return np.array(levels, object), np.array([counts[level] for level in levels])
