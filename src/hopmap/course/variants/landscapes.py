"""What makes a network of numbers easy or hard, and random networks that are as hard."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import gcd, lcm
from typing import Any

import numpy as np

from hopmap.course.variants.fairness import largest
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.exact.integers import IntArray, magnitude
from hopmap.exact.matrix import Matrix, Row
from hopmap.kernels.codes import decode
from hopmap.kernels.integer import can_flip

_FIELDS_IN_A_BATCH, _MOST_GRAINS = 2**17, 10**6


class Landscape:
    """A network's stable states, ties and sizes."""

    def __init__(self, network: Hopfield) -> None:
        net, self.network = network.integers, network
        self.states = decode(np.arange(1 << net.size, dtype=np.int64), net.size, net.low)
        fields = net.fields(self.states)
        self.stable = network.units.states(self.states[~net.unstable(self.states).any(axis=1)] > 0)
        self.ties = int((fields == 0).sum())
        self.largest_field = Fraction(magnitude(fields), network.denominator)
        self.sizes = largest(network)

    @property
    def counts(self) -> tuple[int, ...]:
        stored = set(self.stable) & set(self.network.patterns)
        bonds = int(np.count_nonzero(self.network.weights.numerators))
        return len(self.stable), len(stored), self.ties, bonds, self.network.denominator

    def is_no_larger_than(self, original: "Landscape", is_warm: bool) -> bool:
        """At T > 0 no exponent may grow either."""
        is_no_larger = all(x <= most for x, most in zip(self.sizes, original.sizes, strict=True))
        return is_no_larger and (not is_warm or self.largest_field <= original.largest_field)

    def networks_like(
        self, is_warm: bool, chance: np.random.Generator
    ) -> Iterator[Hopfield | None]:
        """Yield random networks with as many stable states and ties, or None for a batch of misses.

        Few random networks have them, so they are tried in batches.
        """
        network, states = self.network, self.states
        draws = Parameters(network.weights, [getattr(network, key) for key in VECTORS])
        while True:
            weights, vectors = draws.drawn(max(_FIELDS_IN_A_BATCH // states.size, 1), chance)
            offsets = vectors[:, 1] + vectors[:, 2] - vectors[:, 0]
            fields = np.einsum("bij,sj->bsi", weights, states.astype(np.int64)) + offsets[:, None]
            moves = can_flip(fields, states > 0, network.conventions.tie).any(axis=2)
            fits = (~moves).sum(axis=1) == len(self.stable)
            fits &= (fields == 0).sum(axis=(1, 2)) == self.ties
            if is_warm:
                fits &= np.abs(fields).max(axis=(1, 2)) <= self.largest_field // draws.grain
            for index in np.flatnonzero(fits):
                matrix, rows = draws.exact(weights[index], vectors[index])
                changes: dict[str, Any] = dict(zip(VECTORS, rows, strict=True))
                yield replace(network, weights=matrix, **changes)
            yield None


class Parameters:
    """Weights and vectors like given ones: no larger, with the same zeros, grain and symmetry."""

    def __init__(self, weights: Matrix, vectors: Sequence[Row]) -> None:
        rows = [vector or (Fraction(0),) * len(weights) for vector in vectors]
        self.grain, self._is_symmetric = grain_of([*weights, *rows]), weights.is_symmetric
        self._weights, self._vectors = (
            np.array(
                [[min(abs(x) // self.grain, _MOST_GRAINS) for x in row] for row in part], np.int64
            )
            for part in (weights, rows)
        )

    def drawn(self, count: int, chance: np.random.Generator) -> tuple[IntArray, IntArray]:
        """Return a batch of each, in grains."""

        def like(model: IntArray, most: int) -> IntArray:
            sizes = chance.integers(1, max(most, 1) + 1, (count, *model.shape), np.int64)
            signs = chance.integers(0, 2, sizes.shape, np.int64) * 2 - 1
            return np.where(model > 0, sizes * signs, 0)

        weights = like(self._weights, most := int(self._weights.max()))
        if self._is_symmetric:
            weights = np.triu(weights) + np.triu(weights, 1).transpose(0, 2, 1)
        return weights, like(self._vectors, max(most, int(self._vectors.max())))

    def exact(self, weights: IntArray, vectors: IntArray) -> tuple[Matrix, list[Row]]:
        rows = [tuple(x * self.grain for x in vector) for vector in vectors.tolist()]
        return Matrix(weights).scaled(self.grain), rows


def grain_of(rows: Iterable[Row]) -> Fraction:
    """Return the largest number of which all entries are multiples."""
    entries = [entry for row in rows for entry in row]
    top, bottom = gcd(*(x.numerator for x in entries)), lcm(*(x.denominator for x in entries))
    return Fraction(top or 1, bottom)
