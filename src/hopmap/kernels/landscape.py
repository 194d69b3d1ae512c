"""The energy of every state as a sum of three small tables, and the lowest states in it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray, integer_type, widened
from hopmap.kernels.integer import IntegerNet, all_doubled_energies, decode
from hopmap.kernels.stable import LISTED_ENTRY, REMEDY, listed, stable_batches
from hopmap.limits import BOLTZMANN_SUM, afford
from hopmap.progress import progress

Clamped = Mapping[int, bool]
"""Whether each of some units, counted from 0, is held on or off."""

FEW_UNITS = 14
"""Up to this many, the energies of all states cost less than the tables."""
_JOB = "Searching for ground states"


@dataclass(frozen=True, eq=False)
class Landscape:
    """An energy function in lowest terms: 2E is `base` + `step` × the plain energy of `net`.

    `net` is symmetric, has no diagonal and keeps ties, so its ground states are stable.
    """

    net: IntegerNet
    base: int
    step: int

    @classmethod
    def of(cls, net: IntegerNet, clamped: Clamped | None = None) -> "Landscape":
        """Return the energy of `net` as a function of the units that are not clamped."""
        held = np.zeros(net.size, np.int64)
        free = np.ones(net.size, bool)
        for unit, on in (clamped or {}).items():
            held[unit], free[unit] = 1 if on else net.low, False
        numbers = widened(np.vstack((net.weights, net.offsets)), 8 * (net.size + 1) ** 2)
        weights, offsets = numbers[:-1], numbers[-1]
        bonds, own = weights + weights.T, weights.diagonal()[free]
        np.fill_diagonal(bonds, 0)
        # A self-connection is a constant for ±1 units, and a bias for 0/1 units.
        base = int(net.doubled_energies(held)) + net.low * int(own.sum())
        pulls = (2 * offsets + bonds @ held)[free] + (1 + net.low) * own
        bonds = bonds[np.ix_(free, free)]
        step = abs(int(np.gcd.reduce(np.append(bonds, pulls)))) or 1
        return cls(IntegerNet(bonds // step, pulls // step, net.low, "keep"), base, step)

    @property
    def height(self) -> int:
        """A bound on the size of the plain energy of `net`."""
        return int(abs(self.net.weights).sum()) // 2 + int(abs(self.net.offsets).sum())

    def rounded(self, bits: int) -> tuple["Landscape", int]:
        """Return a landscape whose height has about `bits` bits, and the most that 2E moves."""
        shift, net = self.height.bit_length() - bits, self.net
        if shift <= 0:
            return self, 0
        weights, offsets = ((part >> shift).astype(np.int64) for part in (net.weights, net.offsets))
        step = self.step << shift
        coarse = Landscape(IntegerNet(weights, offsets, net.low, net.tie), self.base, step)
        return coarse, net.size**2 * step

    def tables(self) -> "Tables":
        """Split the units into three runs, and tabulate the energy for each pair of runs."""
        net, third = self.net, self.net.size // 3
        runs = np.repeat([0, 1, 2], [net.size - 2 * third, third, third])
        kind = integer_type(8 * self.height)
        ab, bc, ac = (
            _pair_table(net, runs, *pair).astype(kind) for pair in ((0, 1), (1, 2), (2, 0))
        )
        # Moving the minima into one table keeps the sums of entries close to 0.
        by_a, by_c = ab.min(axis=1, keepdims=True), bc.min(axis=0, keepdims=True)
        ab, bc, ac = ab - by_a, bc - by_c, ac + by_a + by_c
        floor, spacing = int(ac.min()), 1 - net.low
        return Tables(
            ab // spacing,
            bc // spacing,
            (ac - floor) // spacing,
            base=self.base + self.step * floor,
            step=self.step * spacing,
        )


@dataclass(frozen=True, eq=False)
class Tables:
    """For the state whose code has the digits a, b, c, 2E is `base` + `step` × its *level*.

    The level is ``ab[a, b] + bc[b, c] + ac[a, c]``. No entry is negative.
    """

    ab: IntArray
    bc: IntArray
    ac: IntArray
    base: int
    step: int

    def levels(self, a: int) -> IntArray:
        """Return the levels of the states whose codes begin with `a`, in order."""
        levels = self.bc + self.ab[a, :, None]
        levels += self.ac[a]
        return np.asarray(levels.ravel())


def _pair_table(net: IntegerNet, runs: IntArray, whole: int, other: int) -> IntArray:
    """Return the energy within the run `whole` and between it and `other`, earlier run first."""
    units = np.flatnonzero((runs == whole) | (runs == other))
    inside = runs[units] == whole
    weights = net.weights[np.ix_(units, units)] * (inside | inside[:, None])
    part = IntegerNet(weights, net.offsets[units] * inside, net.low, net.tie)
    rows = 1 << np.count_nonzero(runs == min(whole, other))
    return np.asarray(all_doubled_energies(part) // 2).reshape(rows, -1)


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
