"""Families of bipolar networks, as ``(weights, thresholds)`` in plain lists."""

import random
from fractions import Fraction
from itertools import combinations

import numpy as np

import hopmap


def random_patterns(rng, size, count):
    return [[rng.choice((-1, 1)) for _ in range(size)] for _ in range(count)]


def hebb(size, seed):
    """A pattern for every six units, and at least three."""
    patterns = np.array(random_patterns(random.Random(seed), size, max(3, size // 6)))
    return (patterns.T @ patterns - len(patterns) * np.eye(size, dtype=int)).tolist(), [0] * size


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


def all_states(size):
    """Return every bipolar state as a row of floats, in binary order."""
    return 2.0 * (np.arange(2**size)[:, None] >> np.arange(size)[::-1] & 1) - 1


def hopfield(weights, thresholds):
    return hopmap.Hopfield(units="bipolar", weights=weights, thresholds=thresholds)
