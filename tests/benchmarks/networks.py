"""Families of bipolar networks, as ``(weights, thresholds)`` in plain lists."""

import random
from fractions import Fraction
from itertools import combinations

import hopmap


def random_patterns(size, seed):
    """Return the patterns of `hebb`: one for every six units, and at least three."""
    rng = random.Random(seed)
    return [[rng.choice((-1, 1)) for _ in range(size)] for _ in range(max(3, size // 6))]


def hebb(size, seed):
    columns = list(zip(*random_patterns(size, seed), strict=True))
    weights = [[sum(map(int.__mul__, one, other)) for other in columns] for one in columns]
    for unit in range(size):
        weights[unit][unit] = 0
    return weights, [0] * size


def _symmetric(size, seed, number):
    rng, weights = random.Random(seed), [[0] * size for _ in range(size)]
    for i, j in combinations(range(size), 2):
        weights[i][j] = weights[j][i] = number(rng)
    return weights, [number(rng) for _ in range(size)]


def glass(size, seed):
    """Whole numbers from −99 to 99."""
    return _symmetric(size, seed, lambda rng: rng.randint(-99, 99))


def floats(size, seed):
    """A glass with the 17 digits that NumPy prints."""
    return _symmetric(size, seed, lambda rng: rng.uniform(-99, 99))


def fractions(size, seed):
    """A glass whose denominators run up to 97, so that their common multiple has 40 digits."""

    def number(rng):
        denominator = rng.randint(1, 97)
        return Fraction(rng.randint(-99 * denominator, 99 * denominator), denominator)

    return _symmetric(size, seed, number)


def hopfield(weights, thresholds, **keys):
    return hopmap.Hopfield(units="bipolar", weights=weights, thresholds=thresholds, **keys)
