"""Hamming and continuous nets, against plain NumPy and SciPy."""

from itertools import product
from random import Random

import numpy as np

import hopmap
from tests.benchmarks.harness import Case, Job, Peer
from tests.benchmarks.networks import all_states, random_patterns


def ten_patterns(size, seed):
    return (np.array(random_patterns(Random(seed), size, 10)),)


def wins(patterns):
    counts = hopmap.regions(hopmap.Hamming(units="bipolar", patterns=patterns))
    return [counts.get(unit + 1, 0) for unit in range(len(patterns))]


def plain_wins(patterns):
    scores = all_states(patterns.shape[1]) @ patterns.T
    best = scores == scores.max(axis=1, keepdims=True)
    return best[best.sum(axis=1) == 1].sum(axis=0).tolist()


def self_excited(size, seed):
    noise = np.random.default_rng(seed).integers(-3, 4, (size, size))
    return (np.round((noise + noise.T) / 10 + 3 * np.eye(size), 1),)


def equilibria(weights):
    return hopmap.equilibrium_count(hopmap.Continuous(weights=weights))


def plain_equilibria(weights):
    """Newton's method from a grid, which proves nothing."""
    from scipy.optimize import root

    starts = product((-4, -2, -0.7, 0.01, 0.7, 2, 4), repeat=len(weights))
    runs = (root(lambda u: weights @ np.tanh(u) - u, start, tol=1e-12) for start in starts)
    return len({tuple(run.x.round(5) + 0) for run in runs if abs(run.fun).max() < 1e-9})


JOBS = [
    Job("regions", wins, peer=Peer("NumPy", plain_wins, [Case(ten_patterns, 22)])),
    Job("equilibria", equilibria, peer=Peer("SciPy", plain_equilibria, [Case(self_excited, 4)])),
]
