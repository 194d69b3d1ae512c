"""Other numbers for a network, with the same transition graph."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from math import gcd, lcm
from random import Random
from typing import Any

from hopmap.course.variants.fairness import largest
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.exact.matrix import Matrix

_TRIES_PER_SAMPLE, _MOST_FAILURES = 60, 1500


def resampled(
    network: Hopfield, is_sound: Callable[[Hopfield], bool], chance: Random
) -> Iterator[Hopfield]:
    """Walk among the sound networks, and yield them until the walk is stuck.

    A parameter keeps its sign, stays a multiple of what all the original's are multiples of, and
    grows no larger than the largest. Zeros stay, and so does symmetry. A move changes up to four
    parameters by one amount, since a tie survives only if the changes cancel.
    """
    size, is_symmetric = network.size, network.weights.is_symmetric
    rows = [*map(list, network.weights), *(list(getattr(network, key)) for key in VECTORS)]
    places = [
        (i, j)
        for i, row in enumerate(rows)
        for j, entry in enumerate(row)
        if entry and not (is_symmetric and j < i < size)
    ]
    if not places:
        return
    entries = [rows[i][j] for i, j in places]
    grain = Fraction(gcd(*(x.numerator for x in entries)), lcm(*(x.denominator for x in entries)))
    limits = largest(network)
    reach = max(2, limits[1] // grain // 4)

    def moved() -> list[list[Fraction]] | None:
        trial = [row.copy() for row in rows]
        step = grain * chance.randint(1, reach)
        for i, j in chance.sample(places, chance.randint(1, min(4, len(places)))):
            trial[i][j] += chance.choice((-step, step))
            if trial[i][j] * rows[i][j] <= 0 or abs(trial[i][j]) > limits[i >= size]:
                return None
            if is_symmetric and i < size:
                trial[j][i] = trial[i][j]
        return trial

    failures = 0
    while failures < _MOST_FAILURES:
        found = None
        for _ in range(_TRIES_PER_SAMPLE):
            if trial := moved():
                vectors: dict[str, Any] = dict(zip(VECTORS, map(tuple, trial[size:]), strict=True))
                candidate = replace(network, weights=Matrix.of(trial[:size]), **vectors)
                if is_sound(candidate):
                    rows, found = trial, candidate
        failures = 0 if found else failures + _TRIES_PER_SAMPLE
        if found:
            yield found
