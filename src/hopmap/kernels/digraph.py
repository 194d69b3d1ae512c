"""Directed graphs in flat arrays, and the order in which runs pass through them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hopmap.exact.integers import IntArray


@dataclass(frozen=True, eq=False)
class Digraph:
    """Edges listed node by node: the first ``degrees[0]`` of `targets` leave node 0, and so on.

    `weights` holds a positive integer for each edge, or is None if all are 1.
    """

    degrees: IntArray
    targets: IntArray
    weights: IntArray | None = None

    @classmethod
    def from_edges(
        cls, count: int, sources: IntArray, targets: IntArray, weights: IntArray | None = None
    ) -> "Digraph":
        # One sort of packed keys is several times faster than an argsort.
        keys = sources.astype(np.int64) << 32
        keys |= targets if weights is None else np.arange(len(keys), dtype=np.int32)
        keys.sort()
        degrees = np.diff(keys.searchsorted(np.arange(count + 1) << 32))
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
