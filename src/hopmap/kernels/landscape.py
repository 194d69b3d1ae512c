"""The energy of every state as a sum of three small tables."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hopmap.exact.integers import IntArray, integer_type, widened
from hopmap.kernels.codes import all_doubled_energies
from hopmap.kernels.integer import IntegerNet

Clamped = Mapping[int, bool]
"""Whether each of some units, counted from 0, is held on or off."""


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
