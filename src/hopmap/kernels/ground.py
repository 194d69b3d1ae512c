"""The states of least energy."""

from collections.abc import Iterable, Iterator

import numpy as np

from hopmap.exact.integers import BoolArray, integer_type
from hopmap.kernels.branching import REMEDY
from hopmap.kernels.codes import all_doubled_energies, decode
from hopmap.kernels.integer import IntegerNet
from hopmap.kernels.landscape import Landscape, Tables
from hopmap.kernels.levels import FEW_UNITS
from hopmap.kernels.stable import LISTED_ENTRY, listed, stable_batches
from hopmap.limits import BOLTZMANN_SUM, afford
from hopmap.progress import progress

_JOB = "Searching for ground states"


def ground_states(net: IntegerNet) -> BoolArray:
    """Return the states of least energy in ascending order: a row for each, true where on.

    Examples
    --------
    >>> rivals = IntegerNet(np.array([[0, -4], [-4, 0]]), np.array([1, 2]), low=0, tie="keep")
    >>> ground_states(rivals).tolist()
    [[False, True]]
    """
    if net.size <= FEW_UNITS:
        energies = all_doubled_energies(net)
        return decode(np.flatnonzero(energies == energies.min()), net.size, 0) > 0
    landscape = Landscape.of(net)
    if net.size <= BOLTZMANN_SUM.most and integer_type(8 * landscape.height) is not object:
        return listed(_by_enumeration(landscape), net.size)
    return _among_minima(landscape.net)


def states_at(net: IntegerNet, doubled_energy: int) -> BoolArray:
    """Return the states on one of the `energy_levels`, as `ground_states` does on the lowest."""
    if net.size <= FEW_UNITS:
        return decode(np.flatnonzero(all_doubled_energies(net) == doubled_energy), net.size, 0) > 0
    tables = Landscape.of(net).tables()
    level = (doubled_energy - tables.base) // tables.step
    return listed(_on_level(tables, level, range(len(tables.ab)), net.size), net.size)


def _on_level(tables: Tables, level: int, firsts: Iterable[int], size: int) -> Iterator[BoolArray]:
    for a in firsts:
        places = np.flatnonzero(tables.levels(a) == level).astype(np.int64)
        yield decode(a * tables.bc.size + places, size, 0) > 0


def _by_enumeration(landscape: Landscape) -> Iterator[BoolArray]:
    tables, lows = landscape.tables(), {}
    cb, lowest = tables.bc.T.copy(), tables.levels(0).min()
    with progress(_JOB, len(tables.ab)) as advance:
        for a in tables.ac.min(axis=1).argsort().tolist():
            # No entry is negative, so one table alone rules most states out.
            if len(c := np.flatnonzero(tables.ac[a] <= lowest)):
                lows[a] = ((cb[c] + tables.ab[a]).min(axis=1) + tables.ac[a, c]).min()
                lowest = min(lowest, lows[a])
            advance(1)
    firsts = (a for a, low in lows.items() if low == lowest)
    return _on_level(tables, lowest, firsts, landscape.net.size)


def _among_minima(net: IntegerNet) -> BoolArray:
    best: list[BoolArray] = []
    lowest, seen = None, 0
    for batch in filter(len, stable_batches(net)):
        seen += len(batch)
        afford(_JOB, seen * net.size * LISTED_ENTRY, REMEDY)
        energies = net.doubled_energies(np.where(batch, 1, net.low))
        if lowest is None or energies.min() < lowest:
            lowest, best = energies.min(), []
        best.append(batch[energies == lowest])
    return listed(best, net.size)
