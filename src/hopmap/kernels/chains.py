"""Where runs end when chance decides, from the exact solution of a chain's linear equations."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, lcm, prod
from typing import cast

import numpy as np
from flint import fmpq_mat, fmpz, fmpz_mat

from hopmap.exact.integers import BoolArray, IntArray
from hopmap.kernels.digraph import Digraph, Groups
from hopmap.limits import afford
from hopmap.progress import progress

_JOB = "Exact probabilities"
_REMEDY = "Ask for 'attractors' or a 'basin', or use sequential update without coin ties."
_ELIMINATION_STEP, _STORED_BIT = 6, 7
_SPARE_BITS, _SPARE_FACTORS = 100, 6
_CACHED_NODES = 512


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
        if start is None and self._condensed is self._graph and self._graph.weights is None:
            return _sink_shares(self._graph, self._layers)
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
        layers = [_Tier(sure.nonzero()[0]), *reversed(self._passing(possible & ~sure))]
        return _solve(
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
        layers = [*self._passing(~final), _Tier(final.nonzero()[0])]
        totals = np.where(final, 1, graph.totals())
        numerators, denominator = _solve(graph.reversed(), layers, totals, starts)
        return numerators, denominator * (len(graph) if start is None else 1)

    def _passing(self, wanted: BoolArray) -> list["_Tier"]:
        """Return the `wanted` nodes, whole components only, in the order that runs pass them."""
        if self._condensed is self._graph:
            return [_Tier(layer[wanted[layer]]) for layer in self._layers]
        nodes = wanted.nonzero()[0]
        members = Digraph.from_edges(len(self._condensed), self._components[nodes], nodes)
        layers = []
        for layer in self._layers:
            sizes = members.degrees[layer]
            looping = members.targets[members.edges(layer[sizes > 1])]
            loops = np.split(looping, sizes[sizes > 1].cumsum())[:-1]
            layers.append(_Tier(members.targets[members.edges(layer[sizes == 1])], loops))
        return layers


@dataclass(frozen=True, eq=False)
class _Tier:
    """Nodes on no cycle, and strongly connected groups, with no edge from one to another."""

    singles: IntArray
    loops: Sequence[IntArray] = ()


def _solve(
    graph: Digraph, layers: Sequence[_Tier], totals: IntArray, given: IntArray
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
    longest = max((len(loop) for layer in layers for loop in layer.loops), default=0)
    afford(_JOB, longest**3 * _ELIMINATION_STEP, _REMEDY)
    system = _Balance(graph, totals, given)
    with progress(_JOB, len(graph)) as advance:
        for layer in layers:
            if len(layer.singles):
                system.solve_singles(layer.singles)
            if layer.loops:
                system.solve_loops(layer.loops)
            advance(len(layer.singles) + sum(map(len, layer.loops)))
    return system.numerators, system.denominator


class _Balance:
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
        afford(_JOB, len(self.graph) * self.denominator.bit_length() * _STORED_BIT, _REMEDY)
        for nodes in self.solved:
            self.numerators[nodes] *= factor


def _sink_shares(graph: Digraph, layers: Sequence[IntArray]) -> list[Fraction]:
    """Return the probability of ending in each node that no edge leaves, in ascending order.

    The graph has no cycle, and its moves are equally likely. Each node is given the same whole
    number, and shares what it has among its successors. Divisions round down, so all were exact if
    nothing is lost. The first number that is tried is an estimate, which seldom falls short.

    Examples
    --------
    >>> fork = Digraph(np.array([2, 0, 0, 1]), targets=np.array([1, 2, 2]))
    >>> _sink_shares(fork, fork.layers())
    [Fraction(3, 8), Fraction(5, 8)]
    """
    divisors = np.flatnonzero(np.bincount(graph.degrees)[1:]) + 1
    primes = [int(prime) for prime, _ in fmpz(lcm(*divisors.tolist())).factor()]
    each = prod(p ** (_SPARE_FACTORS + 7 * len(layers) // (4 * (p - 1))) for p in primes)
    while sum(masses := _poured(graph, layers, each)) < each * len(graph):
        each *= each
    return [Fraction(mass, each * len(graph)) for mass in masses]


def _poured(graph: Digraph, layers: Sequence[IntArray], each: int) -> list[int]:
    """Return what arrives in each sink. Rows of int64 digits add up faster than long integers."""
    inward, totals = graph.reversed(), np.maximum(graph.degrees, 1).astype(np.int64)
    # A sum of digits, with the remainder of the digit before, must fit in 63 bits.
    bits = 61 - int(max(totals.max(), inward.degrees.max()) + 1).bit_length()
    shifts = range(0, (each * len(graph)).bit_length(), bits)[::-1]
    afford(_JOB, len(graph) * len(shifts) * bits * _STORED_BIT, _REMEDY)
    own = np.array([each >> shift & (1 << bits) - 1 for shift in shifts], np.int64)
    shares = np.empty((len(graph), len(shifts)), np.int64)
    with progress(_JOB, len(graph)) as advance:
        for layer in layers:
            sums = np.tile(own, (len(layer), 1))
            for first in range(0, 0 if layer is layers[0] else len(layer), _CACHED_NODES):
                nodes = layer[first : first + _CACHED_NODES]
                degrees, sources = inward.degrees[nodes], inward.targets.take(inward.edges(nodes))
                arriving = np.add.reduceat(shares.take(sources, axis=0), degrees.cumsum() - degrees)
                sums[first : first + _CACHED_NODES] += arriving
            shares[layer] = _divided(sums.T.copy(), totals[layer], bits).T
            advance(len(layer))
    places = np.array([1 << shift for shift in shifts], object)
    return list((shares[graph.degrees == 0].astype(object) @ places).tolist())


def _divided(digits: IntArray, divisors: IntArray, bits: int) -> IntArray:
    """Divide the number in each column, highest digit first, and carry what a digit cannot hold."""
    remainders = np.zeros_like(divisors)
    for row in digits:
        row[:], remainders = np.divmod(row + (remainders << bits), divisors)
    carries = digits >> bits
    digits &= (1 << bits) - 1
    digits[:-1] += carries[1:]
    return digits
