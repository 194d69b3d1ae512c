"""Where runs end when chance decides the next state."""

from fractions import Fraction

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray
from hopmap.kernels.balance import Layer, solve
from hopmap.kernels.digraph import Digraph
from hopmap.kernels.groups import Groups


class Chain:
    """A Markov chain on the nodes 0, 1, ...

    Parameters
    ----------
    graph : Digraph
        The moves to other nodes. What probability is left over stays put.
    whole : int
        The weight that stands for probability 1.

    Attributes
    ----------
    attractors : Groups
        The nodes of each set that a run never leaves and visits all of.
    """

    def __init__(self, graph: Digraph, whole: int) -> None:
        self._graph, self._whole = graph, whole
        self._components, self._condensed = np.arange(len(graph)), graph
        self._layers = graph.layers()
        if sum(map(len, self._layers)) < len(graph):
            self._components = graph.components()
            self._condensed = graph.condensed(self._components)
            self._layers = self._condensed.layers()
        self._final = self._condensed.degrees[self._components] == 0
        self.attractors = Groups(self._final.nonzero()[0], self._components[self._final])

    def shares(self, start: int | None = None) -> list[Fraction]:
        """Return the probability of ending in each attractor, from one node or a uniform start."""
        if len(self.attractors) == 1:
            return [Fraction(1)]
        mass, denominator = self._visits(start)
        return [Fraction(sum(mass[node] for node in end), denominator) for end in self.attractors]

    def basin(self, attractor: int) -> tuple[BoolArray, BoolArray]:
        """Return which nodes can end in an attractor, and which must."""
        here, elsewhere = 1, 2
        ends = np.where(self._condensed.degrees == 0, np.int8(elsewhere), np.int8(0))
        ends[self._components[self.attractors[attractor][0]]] = here
        for layer in reversed(self._layers):
            layer = layer[self._condensed.degrees[layer] > 0]
            degrees = self._condensed.degrees[layer]
            onward = ends.take(self._condensed.targets.take(self._condensed.edges(layer)))
            ends[layer] = np.bitwise_or.reduceat(onward, degrees.cumsum() - degrees)
        ends = ends.take(self._components)
        return ends != elsewhere, ends == here

    def chances(self, attractor: int) -> tuple[IntArray, int]:
        """Return every node's probability of ending in an attractor: numerators, denominator."""
        possible, sure = self.basin(attractor)
        layers = [Layer(sure.nonzero()[0]), *reversed(self._passing(possible & ~sure))]
        return solve(
            self._graph, layers, np.where(sure, 1, self._graph.totals()), sure.view(np.int8)
        )

    def expected_steps(self, start: int) -> Fraction:
        """Return the mean number of steps from a node to an attractor, idle ones included."""
        stays, denominator = self._visits(start)
        return Fraction(self._whole * stays[~self._final].sum(), denominator)

    def _visits(self, start: int | None) -> tuple[IntArray, int]:
        """Follow the probability forward from one node or a uniform start.

        A node of an attractor gets the probability of entering there. Any other gets the mean
        number of steps spent on it, divided by the whole weight.
        """
        graph, final = self._graph, self._final
        starts = np.full(len(graph), start is None, np.int8)
        if start is not None:
            starts[start] = 1
        layers = [*self._passing(~final), Layer(final.nonzero()[0])]
        totals = np.where(final, 1, graph.totals())
        numerators, denominator = solve(graph.reversed(), layers, totals, starts)
        return numerators, denominator * (len(graph) if start is None else 1)

    def _passing(self, wanted: BoolArray) -> list[Layer]:
        """Return the `wanted` nodes, whole components only, in the order that runs pass them."""
        if self._condensed is self._graph:
            return [Layer(layer[wanted[layer]]) for layer in self._layers]
        nodes = wanted.nonzero()[0]
        members = Digraph.from_edges(len(self._condensed), self._components[nodes], nodes)
        layers = []
        for layer in self._layers:
            sizes = members.degrees[layer]
            looping = members.targets[members.edges(layer[sizes > 1])]
            loops = np.split(looping, sizes[sizes > 1].cumsum())[:-1]
            layers.append(Layer(members.targets[members.edges(layer[sizes == 1])], loops))
        return layers
