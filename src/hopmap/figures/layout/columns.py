"""Choose each node's x, given its height, so that straight edges read well.

Several arrangements are annealed at once on a grid of columns. Costs are
integers and the noise is seeded, so every machine finds the same one.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from math import ceil, log2, sqrt

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int32]

_GAP = 26
_HEADS = 34
_SWEEPS = 44
_HOT, _COLD = 260.0, 6.0
_WORK = 170_000

# What each flaw costs.
_CROSSING = 100
_THROUGH_NODE = ((5, 330), (20, 110))  # By the clearance that is missed.
_NO_ROOM_FOR_LABEL = 700
_SHOULDER_TO_SHOULDER = 100
_OVERLAP = 4000
_SLACK = 12  # The more, the less a long edge costs.
_SHARP_ANGLE, _SHARP_SLOPE = 60, 0.33


def choose_columns(
    heights: Sequence[int], pairs: Sequence[tuple[int, int]], node: complex, label: complex
) -> list[tuple[int, ...]]:
    """Return arrangements, the best first. Each gives an x to every node.

    All nodes have the size `node`, and `pairs` of them are joined.
    No two nodes get the same place; whatever else is left too tight, `fit` repairs.
    """
    y = np.array(heights, np.int32)
    ends = np.array(pairs, np.int32).reshape(-1, 2)
    columns = _columns(heights, pairs, node, label)
    costs = _Costs(y, ends, columns, node, label)
    trials = max(1, min(24, _WORK // (len(y) * len(columns) * (len(pairs) + 1))))
    random = np.random.RandomState(0)  # NumPy promises that this generator's stream never changes.
    chosen = random.randint(len(columns), size=(trials, len(y)))
    paid = np.zeros_like(chosen)
    sweeps = min(_SWEEPS, 6 * len(y))
    for sweep, heat in enumerate([*np.geomspace(_HOT, _COLD, sweeps), 0, 0]):
        # While it is hot, nodes may slip through each other.
        overlap = int(_OVERLAP * ((sweep + 12) / (sweeps + 12)) ** 2)
        for moved in range(len(y)):
            cost = costs.of_moving(moved, columns[chosen], overlap)
            chosen[:, moved] = (cost - heat * random.gumbel(size=cost.shape)).argmin(axis=1)
            paid[:, moved] = cost[np.arange(trials), chosen[:, moved]]
    ranked = (_parted(row, y) for row in chosen[paid.sum(axis=1).argsort(kind="stable")])
    return list(dict.fromkeys(tuple((columns[1] * (row - row.min())).tolist()) for row in ranked))


def _parted(chosen: Integers, y: Integers) -> Integers:
    """Push apart the nodes that jammed in a full row, which spares stretching the whole graph."""
    for left, right in pairwise(np.lexsort((chosen, y))):
        if y[left] == y[right]:
            chosen[right] = max(chosen[right], chosen[left] + 2)
    return chosen


def extent(nodes: int, pairs: int) -> float:
    """Return a measure of the side that a graph needs: more, if it is denser than a cube."""
    return sqrt(max(nodes, 2.2 * pairs / log2(nodes + 1)))


def _columns(
    heights: Sequence[int], pairs: Sequence[tuple[int, int]], node: complex, label: complex
) -> Integers:
    """Return enough columns, half a node apart, for the fullest row and for the eye."""
    pitch = ceil((node.real + max(_GAP, label.real - 20)) / 2)
    level = Counter(heights[a] for a, b in pairs if heights[a] == heights[b])
    extra = ceil((label.real + _HEADS - _GAP) / pitch)
    rows = Counter(heights).items()
    # Joined nodes in one row want room for a label, unless that makes a full row wider still.
    fullest = max(
        min(2 * count + extra * min(level[y], count - 1), max(2 * count + 2, 18)) + 1
        for y, count in rows
    )
    return pitch * np.arange(
        max(fullest, ceil(4.6 * extent(len(heights), len(pairs)))), dtype=np.int32
    )


@dataclass(frozen=True)
class _Costs:
    y: Integers
    ends: Integers
    columns: Integers
    node: complex
    label: complex

    @cached_property
    def _angles(self) -> list[Integers]:
        """For each node, the corner and two far ends of each angle that it is part of."""
        angles = [
            (corner, *far)
            for corner in range(len(self.y))
            for far in combinations(self._neighbours(corner).tolist(), 2)
        ]
        table = np.array(angles, np.int32).reshape(-1, 3)
        return [table[(table == node).any(axis=1)].T for node in range(len(self.y))]

    def _neighbours(self, node: int) -> Integers:
        return np.asarray(self.ends[(self.ends == node).any(axis=1)].sum(axis=1) - node)

    def of_moving(self, moved: int, x: Integers, overlap: int) -> NDArray[np.int64]:
        """Return the cost of the node `moved` in each column, for each arrangement (row of x)."""
        near = self._neighbours(moved)
        a, b = self.ends[(self.ends != moved).all(axis=1)].T
        # From here on the moved node is the origin. Axes: arrangement, column, node or edge.
        dx, dy = x[:, None, :] - self.columns[:, None], self.y - self.y[moved]
        dx[..., moved] = 0
        ex, ey = dx[..., near, None], dy[near, None]
        side_of_own = ex * dy - ey * dx[:, :, None]
        between = dx[:, :, None] * (dx[:, :, None] - ex) + dy * (dy - ey) < 0
        cost = self._grazing(side_of_own, between, ex, ey).sum(axis=-1)

        ax, bx = dx[..., a], dx[..., b]
        side_of_other = ax * dy[b] - dy[a] * bx
        cost += self._grazing(side_of_other, ax * bx + dy[a] * dy[b] < 0, bx - ax, dy[b] - dy[a])

        sides = np.sign(side_of_own).astype(np.int8)
        far_end = (ax[:, :1, None] - ex[:, :1]) * (dy[b] - ey)
        far_end -= (dy[a] - ey) * (bx[:, :1, None] - ex[:, :1])
        parted = (side_of_other > 0)[:, :, None] != (far_end > 0)
        cost += _CROSSING * (parted & (sides[..., a] * sides[..., b] < 0)).sum(axis=(2, 3))
        cost += _SHARP_ANGLE * self._sharp_angles(dx, dy, moved)
        return np.asarray(cost + self._spacing(dx, dy, near, moved, overlap))

    def _grazing(
        self, side: Integers, between: NDArray[np.bool_], dx: Integers, dy: Integers
    ) -> NDArray[np.int64]:
        """Cost the nodes near lines of direction (dx, dy); `side` is their cross product."""
        cost = np.zeros(side.shape[:-1], np.int64)
        for clearance, price in _THROUGH_NODE:
            half_width, half_height = self.node.real / 2, self.node.imag / 2
            reach = int(half_width + clearance) * abs(dy) + int(half_height + clearance) * abs(dx)
            cost += price * (between & (abs(side) < reach)).sum(axis=-1)
        return cost

    def _sharp_angles(self, dx: Integers, dy: Integers, moved: int) -> NDArray[np.int64]:
        """Count the pairs of edges that leave a node in nearly the same direction."""
        corner, one, other = self._angles[moved]
        ax, ay = dx[..., one] - dx[..., corner], dy[one] - dy[corner]
        bx, by = dx[..., other] - dx[..., corner], dy[other] - dy[corner]
        return np.asarray(
            (abs(ax * by - ay * bx) < _SHARP_SLOPE * (ax * bx + ay * by)).sum(axis=-1)
        )

    def _spacing(
        self, dx: Integers, dy: Integers, near: Integers, moved: int, overlap: int
    ) -> NDArray[np.int64]:
        """Cost long edges, edges too short for a label, and nodes on top of each other."""
        across, down, others = abs(dx), abs(dy), np.arange(len(dy)) != moved
        room = self.node + self.label + _HEADS * (1 + 1j)
        cramped = (across[..., near] < room.real) & (down[near] < room.imag)
        in_row = others & (down < self.node.imag + 10)
        cost: NDArray[np.int64] = (
            (across[..., near] ** 2).sum(axis=-1) // int(_SLACK * self.node.real)
            + _NO_ROOM_FOR_LABEL * cramped.sum(axis=-1)
            + overlap * (in_row & (across < self.node.real + 10)).sum(axis=-1)
            + _SHOULDER_TO_SHOULDER * (in_row & (across < 1.7 * self.node.real)).sum(axis=-1)
            + 10**6 * (others & (down == 0) & (across == 0)).any(axis=-1)
        )
        return cost
