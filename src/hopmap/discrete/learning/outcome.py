"""What a network holds once it has learned, and what the patterns' overlaps promise of that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import compress

import numpy as np

from hopmap.discrete.learning.rules import inner_products, pattern_rows
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.integers import magnitude
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.kernels.integer import IntegerNet, can_flip
from hopmap.kernels.stable import stable_count

MOST_UNITS_SEARCHED = 28


@dataclass(frozen=True)
class Outcome:
    """How many distinct patterns a network has, keeps stable, and keeps strictly stable.

    Attributes
    ----------
    margin
        The least field toward a pattern's own value, over the largest weight or threshold. It is
        positive exactly if every pattern is strictly stable. None if there are no patterns.
    stable
        The number of stable states; None if the network is too large to search.
    """

    network: Hopfield
    patterns: int
    kept: int
    strict: int
    margin: Fraction | None
    stable: int | None

    @property
    def spurious(self) -> int | None:
        return None if self.stable is None else self.stable - self.kept


def outcome(network: Hopfield) -> Outcome:
    net, patterns = network.integers, network.patterns
    stable = _stable_count(net) if net.size <= MOST_UNITS_SEARCHED else None
    if not patterns:
        return Outcome(network, 0, 0, 0, None, stable)
    fields, signs = net.fields(pattern_rows(patterns, network.units)), pattern_rows(patterns)
    supports = (fields * signs).min(axis=1)
    kept = set(compress(patterns, can_flip(fields, signs > 0, net.tie).sum(axis=1) == 0))
    strict = set(compress(patterns, supports > 0))
    margin = Fraction(int(supports.min()), max(magnitude(net.weights), magnitude(net.offsets), 1))
    return Outcome(network, len(set(patterns)), len(kept), len(strict), margin, stable)


def _stable_count(net: IntegerNet) -> int:
    """Learning often starts or ends with units that have no bond, and those need no search."""
    bonds = net.weights != 0
    joined = bonds.any(axis=0) | bonds.any(axis=1)
    count = 1
    for offset in net.offsets[~joined]:
        count *= 2 - int(can_flip(np.array([offset] * 2), np.array([True, False]), net.tie).sum())
    rest = replace(net, weights=net.weights[np.ix_(joined, joined)], offsets=net.offsets[joined])
    return count * stable_count(rest) if rest.size else count


def patterns_of(network: Hopfield) -> tuple[State, ...]:
    if not network.patterns:
        raise InputError("this needs patterns. Give them, such as patterns = ['+-+', '--+'].")
    return network.patterns


def overlap_matrix(network: Hopfield) -> Matrix:
    """Return the product of every two patterns, each read as ±1."""
    return Matrix(inner_products(pattern_rows(patterns_of(network))))


def similarities(network: Hopfield, states: Sequence[State]) -> list[list[Fraction]]:
    """Return for each state s·x/N with each pattern x, both read as ±1."""
    patterns = np.array([x.spins for x in network.patterns], np.int64).reshape(-1, network.size)
    products = pattern_rows(states) @ patterns.T
    return [[Fraction(total, network.size) for total in row] for row in products.tolist()]


def crosstalk(network: Hopfield) -> tuple[list[int], int]:
    """Return Σ_{k≠j} |x_k·x_j| for each pattern j, and the bound of the weak-correlation test.

    A sum below the bound guarantees that Hebb's weights make the pattern strictly stable, on
    bipolar units with no thresholds.
    """
    sums = abs(overlap_matrix(network).numerators).sum(axis=1) - network.size
    lost = 0 if network.conventions.diagonal == "keep" else len(network.patterns)
    return sums.tolist(), network.size - lost
