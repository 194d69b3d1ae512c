"""Many small sets of nodes, kept in one array."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np

from hopmap.exact.integers import IntArray

Item = TypeVar("Item")


class Groups:
    """Ascending `nodes` grouped by equal `labels`. Groups are in order of their lowest nodes.

    Examples
    --------
    >>> groups = Groups(np.array([2, 3, 7]), labels=np.array([9, 0, 9]))
    >>> list(groups), list(groups.split(["a", "b", "c"]))
    ([[2, 7], [3]], [['a', 'b'], ['c']])
    """

    def __init__(self, nodes: IntArray, labels: IntArray) -> None:
        firsts = np.full(labels.max() + 1, len(nodes))
        np.minimum.at(firsts, labels, np.arange(len(nodes)))
        leaders = firsts[labels]
        order = leaders.argsort(kind="stable")
        self.nodes = nodes[order]
        self._bounds = [*np.flatnonzero(leaders[order] == order).tolist(), len(nodes)]

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, group: int) -> list[int]:
        return list(self.nodes[self._bounds[group] : self._bounds[group + 1]].tolist())

    def __iter__(self) -> Iterator[list[int]]:
        return self.split(self.nodes.tolist())

    def split(self, items: list[Item]) -> Iterator[list[Item]]:
        """Group one item for each of `nodes` in the same way."""
        return (items[start:stop] for start, stop in pairwise(self._bounds))
