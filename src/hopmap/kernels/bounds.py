"""What interval bounds on the fields prove about every run from one start, at any size."""

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray
from hopmap.kernels.integer import IntegerNet, can_flip
from hopmap.kernels.moves import values


def free_units(net: IntegerNet, start: IntArray) -> BoolArray:
    """Return units such that no run from the signs `start` ever changes any other."""
    cube = _Cube(net, start, start == 0)
    while True:
        worst = np.where(start > 0, cube.lowest, cube.highest)
        loose = can_flip(worst, start > 0, net.tie) & ~cube.free
        if not loose.any():
            return cube.free
        cube.release(loose)


def proven_end(net: IntegerNet, start: IntArray, free: BoolArray) -> IntArray | None:
    """Return the signs of the state in which every run ends, if the bounds prove that.

    A free unit whose field keeps one sign takes that value at its next update, and keeps it.
    That narrows the bounds on the others.
    """
    cube, end = _Cube(net, start, free), start.copy()
    while cube.free.any():
        on = can_flip(cube.lowest, False, net.tie) & ~can_flip(cube.lowest, True, net.tie)
        off = can_flip(cube.highest, True, net.tie) & ~can_flip(cube.highest, False, net.tie)
        settled = (on | off) & cube.free
        if not settled.any():
            return None
        end[settled] = np.where(on[settled], 1, -1)
        cube.fix(settled, end)
    return end


def restricted(net: IntegerNet, start: IntArray, free: BoolArray) -> IntegerNet:
    """Return the network of the `free` units, with the others held as in `start`."""
    offsets = net.fields(values(net, start) * ~free)
    return IntegerNet(net.weights[np.ix_(free, free)], offsets[free], net.low, net.tie)


class _Cube:
    """The least and greatest field of each unit while the `free` units take any value."""

    def __init__(self, net: IntegerNet, start: IntArray, free: BoolArray) -> None:
        self.net, self.start, self.free = net, start, np.zeros_like(free)
        self.lowest = net.fields(values(net, start))
        self.highest = self.lowest.copy()
        self.release(free)

    def release(self, units: BoolArray) -> None:
        down, up = self._reach(units, self.start)
        self.lowest += down
        self.highest += up
        self.free |= units

    def fix(self, units: BoolArray, signs: IntArray) -> None:
        down, up = self._reach(units, signs)
        self.lowest -= down
        self.highest -= up
        self.free &= ~units

    def _reach(self, units: BoolArray, signs: IntArray) -> tuple[IntArray, IntArray]:
        """Return how far down and up the fields can go when `units` leave their `signs`."""
        weights, held = self.net.weights[:, units], values(self.net, signs[units])
        to_on, to_off = weights * (1 - held), weights * (self.net.low - held)
        return np.minimum(to_on, to_off).sum(axis=1), np.maximum(to_on, to_off).sum(axis=1)
