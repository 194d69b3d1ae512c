"""The exact solution of a chain's linear equations, a layer at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import gcd, lcm
from typing import cast

import numpy as np
from flint import fmpq_mat, fmpz_mat

from hopmap.exact.integers import IntArray
from hopmap.kernels.digraph import Digraph
from hopmap.limits import Limit
from hopmap.progress import progress

_REMEDY = "Ask for 'attractors' or a 'basin', or use sequential update without coin ties."
LOOP_STATES = Limit("Exact probabilities", 2048, "states that all lead to one another", _REMEDY)
FRACTION_SIZE = Limit("Exact probabilities", 1000, "MB of fractions", _REMEDY)
_CACHED_NODES = 512
_SPARE_BITS = 100


@dataclass(frozen=True, eq=False)
class Layer:
    """Nodes on no cycle, and strongly connected groups, with no edge from one to another."""

    singles: IntArray
    loops: Sequence[IntArray] = ()


def solve(
    graph: Digraph, layers: Sequence[Layer], totals: IntArray, given: IntArray
) -> tuple[IntArray, int]:
    """Solve ``totals[v]·x[v] = given[v] + Σ weight·x[u]``, summed over the edges v → u.

    Edges count only if they lead to an earlier layer or stay within a loop. A node in no layer
    has x = 0.

    Returns
    -------
    numerators : array of Python integers
    denominator : int
        Common to all, so that following an edge costs one addition and no gcd.
    """
    LOOP_STATES.enforce(max((len(loop) for layer in layers for loop in layer.loops), default=0))
    system = _System(graph, totals, given)
    with progress("Exact probabilities", len(graph)) as advance:
        for layer in layers:
            if len(layer.singles):
                system.solve_singles(layer.singles)
            if layer.loops:
                system.solve_loops(layer.loops)
            advance(len(layer.singles) + sum(map(len, layer.loops)))
    return system.numerators, system.denominator


class _System:
    def __init__(self, graph: Digraph, totals: IntArray, given: IntArray) -> None:
        self.graph, self.totals, self.given = graph, totals, given
        self.numerators, self.denominator = np.zeros(len(graph), object), 1
        self.solved: list[IntArray] = []

    def solve_singles(self, nodes: IntArray) -> None:
        sums, totals = self._right_sides(nodes), self.totals[nodes].astype(object)
        remainders = sums % totals
        if np.count_nonzero(remainders):
            pairs = set(zip(totals.tolist(), remainders.tolist(), strict=True))
            lacking = lcm(*(total // gcd(total, remainder) for total, remainder in pairs))
            # Rescaling touches every solved node, so take enough for many layers to come.
            factor = lacking ** (1 + _SPARE_BITS // lacking.bit_length())
            self._rescale(factor)
            sums *= factor
        self.numerators[nodes] = sums // totals
        self.solved.append(nodes)

    def solve_loops(self, loops: Sequence[IntArray]) -> None:
        solutions = [self._solve_loop(loop) for loop in loops]
        factor = lcm(*(denominator for _, denominator in solutions))
        if factor > 1:
            self._rescale(factor)
        for loop, (numerators, denominator) in zip(loops, solutions, strict=True):
            self.numerators[loop] = np.array(numerators, object) * (factor // denominator)
        self.solved.append(np.concatenate(loops))

    def _solve_loop(self, nodes: IntArray) -> tuple[list[int], int]:
        graph, places = self.graph, {node: place for place, node in enumerate(nodes.tolist())}
        matrix, edges = fmpz_mat(len(nodes), len(nodes)), graph.edges(nodes)
        for place, total in enumerate(self.totals[nodes].tolist()):
            matrix[place, place] = total
        rows = np.arange(len(nodes)).repeat(graph.degrees[nodes]).tolist()
        weights = [1] * len(edges) if graph.weights is None else graph.weights[edges].tolist()
        for row, target, weight in zip(rows, graph.targets[edges].tolist(), weights, strict=True):
            if target in places:
                matrix[row, places[target]] -= weight
        right = fmpz_mat(len(nodes), 1, self._right_sides(nodes).tolist())
        numerators, denominator = cast(fmpq_mat, matrix.solve(right)).numer_denom()
        return [int(entry) for entry in numerators.entries()], int(denominator)

    def _right_sides(self, nodes: IntArray) -> IntArray:
        graph, sums = self.graph, self.given[nodes].astype(object) * self.denominator
        linked = graph.degrees[nodes].nonzero()[0]
        for first in range(0, len(linked), _CACHED_NODES):
            places = linked[first : first + _CACHED_NODES]
            edges, degrees = graph.edges(nodes[places]), graph.degrees[nodes[places]]
            terms = self.numerators.take(graph.targets.take(edges))
            if graph.weights is not None:
                terms *= graph.weights.take(edges)
            sums[places] += np.add.reduceat(terms, degrees.cumsum() - degrees)
        return np.asarray(sums)

    def _rescale(self, factor: int) -> None:
        self.denominator *= factor
        FRACTION_SIZE.enforce(len(self.graph) * self.denominator.bit_length() // 8_000_000)
        for nodes in self.solved:
            self.numerators[nodes] *= factor
