"""Where runs from a uniform start end, in a graph with no cycle whose moves are equally likely.

Each node is given the same whole number, and shares what it has among its successors. The numbers
have hundreds of bits. As rows of int64 digits they add up several times faster than as Python's.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm, prod

import numpy as np
from flint import fmpz

from hopmap.exact.integers import IntArray
from hopmap.kernels.digraph import Digraph
from hopmap.limits import afford
from hopmap.progress import progress

JOB = "Exact probabilities"
REMEDY = "Ask for 'attractors' or a 'basin', or use sequential update without coin ties."
STORED_BIT, CACHED_NODES, _SPARE_FACTORS = 7, 512, 6


def sink_shares(graph: Digraph, layers: Sequence[IntArray]) -> list[Fraction]:
    """Return the probability of ending in each node that no edge leaves, in ascending order.

    Divisions round down, so all were exact if nothing is lost. The first number that is tried is
    an estimate, which seldom falls short.

    Examples
    --------
    >>> fork = Digraph(np.array([2, 0, 0, 1]), targets=np.array([1, 2, 2]))
    >>> sink_shares(fork, fork.layers())
    [Fraction(3, 8), Fraction(5, 8)]
    """
    divisors = np.flatnonzero(np.bincount(graph.degrees)[1:]) + 1
    primes = [int(prime) for prime, _ in fmpz(lcm(*divisors.tolist())).factor()]
    each = prod(p ** (_SPARE_FACTORS + 7 * len(layers) // (4 * (p - 1))) for p in primes)
    while sum(masses := _poured(graph, layers, each)) < each * len(graph):
        each *= each
    return [Fraction(mass, each * len(graph)) for mass in masses]


def _poured(graph: Digraph, layers: Sequence[IntArray], each: int) -> list[int]:
    """Return what arrives in each sink."""
    inward, totals = graph.reversed(), np.maximum(graph.degrees, 1).astype(np.int64)
    # A sum of digits, with the remainder of the digit before, must fit in 63 bits.
    bits = 61 - int(max(totals.max(), inward.degrees.max()) + 1).bit_length()
    shifts = range(0, (each * len(graph)).bit_length(), bits)[::-1]
    afford(JOB, len(graph) * len(shifts) * bits * STORED_BIT, REMEDY)
    own = np.array([each >> shift & (1 << bits) - 1 for shift in shifts], np.int64)
    shares = np.empty((len(graph), len(shifts)), np.int64)
    with progress(JOB, len(graph)) as advance:
        for layer in layers:
            sums = np.tile(own, (len(layer), 1))
            for first in range(0, 0 if layer is layers[0] else len(layer), CACHED_NODES):
                nodes = layer[first : first + CACHED_NODES]
                degrees, sources = inward.degrees[nodes], inward.targets.take(inward.edges(nodes))
                arriving = np.add.reduceat(shares.take(sources, axis=0), degrees.cumsum() - degrees)
                sums[first : first + CACHED_NODES] += arriving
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
