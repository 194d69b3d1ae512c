"""Directed graphs and groups of their nodes, in flat arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby, islice, pairwise
from typing import TypeVar

import numpy as np

from hopmap.exact.integers import IntArray

Item = TypeVar("Item")

_CLASSROOM_NODES = 1024
_FEW_NODES = 32


@dataclass(frozen=True, eq=False)
class Digraph:
    """Edges listed node by node: the first ``degrees[0]`` of `targets` leave node 0, and so on.

    `weights` holds a positive integer for each edge, or is None if all are 1.
    """

    degrees: IntArray
    targets: IntArray
    weights: IntArray | None = None

    def __post_init__(self) -> None:
        # repeat and reduceat take no wider counts than an index, which has 32 bits in a browser.
        object.__setattr__(self, "degrees", self.degrees.astype(np.intp, copy=False))

    @classmethod
    def from_edges(
        cls, count: int, sources: IntArray, targets: IntArray, weights: IntArray | None = None
    ) -> "Digraph":
        # One sort of packed keys is several times faster than an argsort.
        keys = sources.astype(np.int64) << 32
        keys |= targets if weights is None else np.arange(len(keys), dtype=np.int32)
        keys.sort()
        degrees = np.diff(keys.searchsorted(np.arange(count + 1, dtype=np.int64) << 32))
        payload = keys.astype(np.int32)
        if weights is None:
            return cls(degrees, payload)
        return cls(degrees, targets[payload], weights[payload])

    def __len__(self) -> int:
        return len(self.degrees)

    @cached_property
    def _stops(self) -> IntArray:
        return self.degrees.cumsum()

    def sources(self) -> IntArray:
        return np.arange(len(self), dtype=np.int32).repeat(self.degrees)

    def edges(self, nodes: IntArray) -> IntArray:
        """Return the positions of the edges that leave `nodes`, node by node."""
        degrees = self.degrees[nodes]
        edges = (self._stops[nodes] - degrees.cumsum()).repeat(degrees)
        edges += np.arange(len(edges))
        return np.asarray(edges)

    def totals(self) -> IntArray:
        """Return the weight that leaves each node."""
        if self.weights is None:
            return self.degrees
        totals = np.zeros(len(self), np.result_type(self.weights, np.int64))
        np.add.at(totals, self.sources(), self.weights.astype(totals.dtype))
        return totals

    def reversed(self) -> "Digraph":
        return Digraph.from_edges(len(self), self.targets, self.sources(), self.weights)

    def layers(self) -> list[IntArray]:
        """Return groups of nodes such that edges lead only to later groups.

        Nodes on or after a cycle are left out.
        """
        waiting = np.zeros(len(self), np.int32)
        np.add.at(waiting, self.targets, np.int32(1))
        layers, layer = [], np.flatnonzero(waiting == 0)
        while len(layer):
            layers.append(layer)
            waiting[layer] = -1
            np.subtract.at(waiting, self.targets.take(self.edges(layer)), np.int32(1))
            layer = (waiting == 0).nonzero()[0]
        return layers

    def components(self) -> IntArray:
        """Number the strongly connected components from 0, and return each node's number."""
        if len(self) <= _FEW_NODES:  # Importing a library takes a thousand times as long.
            reach = np.eye(len(self), dtype=bool)
            reach[self.sources(), self.targets] = True
            for _ in range(len(self).bit_length()):
                reach = reach @ reach
            lowest = (reach & reach.T).argmax(axis=1)
            return np.unique(lowest, return_inverse=True)[1].astype(np.int32)
        if len(self) <= _CLASSROOM_NODES:  # The browser has networkx, but no SciPy.
            import networkx as nx

            graph = nx.empty_graph(len(self), nx.DiGraph)
            graph.add_edges_from(zip(self.sources().tolist(), self.targets.tolist(), strict=True))
            numbers = np.empty(len(self), np.int32)
            for number, nodes in enumerate(nx.strongly_connected_components(graph)):
                numbers[list(nodes)] = number
            return numbers

        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        entries = np.ones(len(self.targets), bool), self.targets, np.append(0, self._stops)
        matrix = csr_array(entries, shape=(len(self), len(self)), copy=True)
        matrix.sum_duplicates()
        return np.asarray(connected_components(matrix, connection="strong")[1])

    def condensed(self, components: IntArray) -> "Digraph":
        """Return the graph of the edges between components."""
        sources, targets = components.repeat(self.degrees), components[self.targets]
        between = sources != targets
        return Digraph.from_edges(components.max() + 1, sources[between], targets[between])


class Groups:
    """Ascending `nodes` grouped by equal `labels`. Groups are in order of their lowest nodes.

    Examples
    --------
    >>> groups = Groups(np.array([2, 3, 7]), labels=np.array([9, 0, 9]))
    >>> list(groups), groups.gathered(["a", "a", "c"])
    ([[2, 7], [3]], [frozenset({'a'}), 'c'])
    """

    def __init__(self, nodes: IntArray, labels: IntArray) -> None:
        firsts = np.full(labels.max() + 1, len(nodes), np.int32)
        np.minimum.at(firsts, labels, np.arange(len(nodes), dtype=np.int32))
        keys = firsts.take(labels).astype(np.int64) << 32 | nodes
        keys.sort()  # As in `Digraph.from_edges`.
        self.nodes, leaders = keys.astype(np.int32), keys >> 32
        (lasts,) = (leaders[1:] != leaders[:-1]).nonzero()
        self._bounds = np.concatenate(([0], lasts + 1, [len(keys)]))

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, group: int) -> list[int]:
        return list(self.nodes[self._bounds[group] : self._bounds[group + 1]].tolist())

    def __iter__(self) -> Iterator[list[int]]:
        nodes = self.nodes.tolist()
        return (nodes[start:stop] for start, stop in pairwise(self._bounds.tolist()))

    def gathered(self, items: Iterable[Item]) -> list[Item | frozenset[Item]]:
        """Group one item for each of `nodes`: a group of one is its item, and any other a set."""
        rest, found = iter(items), list[Item | frozenset[Item]]()
        for length, alike in groupby((self._bounds[1:] - self._bounds[:-1]).tolist()):
            groups = islice(zip(*[rest] * length, strict=True), len(list(alike)))
            found += map(frozenset, groups) if length > 1 else chain.from_iterable(groups)
        return found
