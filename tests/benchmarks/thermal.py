"""Annealing and the real chain with certified digits, against SciPy in plain floats."""

import math
from fractions import Fraction
from functools import partial

import numpy as np

import hopmap
from tests.benchmarks.harness import Case, Job, Peer
from tests.benchmarks.networks import all_states, floats, glass, hopfield

DIGITS = 5


def schedule(weights):
    """Twenty stages of 100 steps, from about the largest weight down to 0."""
    top = math.ceil(np.abs(np.array(weights, float)).max())
    return [(Fraction(top * stage, 10), 100) for stage in reversed(range(20))]


def lopsided(size, seed):
    """A glass whose lower triangle has the opposite sign, so that no Boltzmann law holds."""
    weights, thresholds = glass(size, seed)
    return (np.triu(weights) - np.tril(weights)).tolist(), thresholds


def annealed(weights, thresholds):
    network = hopfield(weights, thresholds)
    lowest = hopmap.ground_states(network)[0]
    return float(hopmap.annealing(network, schedule(weights), to=lowest).digits(DIGITS))


def long_run(weights, thresholds):
    network, pattern = hopfield(weights, thresholds), "++".ljust(len(weights), "*")
    chance = hopmap.stationary(network, pattern, temperature=schedule(weights)[0][0])
    return float(chance.digits(DIGITS))


def float_step(weights, thresholds, temperature):
    """Return the matrix that takes a distribution one random update on."""
    from scipy.sparse import csr_array, diags_array
    from scipy.special import expit

    size, states = len(weights), all_states(len(weights))
    costs = 2 * states * (states @ np.array(weights, float).T - np.array(thresholds, float))
    flips = (expit(-costs / float(temperature)) if temperature else costs < 0) / size
    sources = np.arange(2**size).repeat(size)
    targets = sources ^ np.tile(1 << np.arange(size)[::-1], 2**size)
    return csr_array((flips.ravel(), (targets, sources))) + diags_array(1 - flips.sum(axis=1))


def scipy_annealed(weights, thresholds):
    states = all_states(len(weights))
    energies = ((thresholds - states @ np.array(weights, float) / 2) * states).sum(axis=1)
    masses = np.full(len(states), 1 / len(states))
    for temperature, steps in schedule(weights):
        step = float_step(weights, thresholds, temperature)
        for _ in range(steps):
            masses = step @ masses
    return masses[energies.argmin()]


def scipy_long_run(weights, thresholds):
    from scipy.linalg import solve

    count = 2 ** len(weights)
    equations = float_step(weights, thresholds, schedule(weights)[0][0]).toarray() - np.eye(count)
    equations[0] = 1
    return solve(equations, np.arange(count) == 0)[3 * count // 4 :].sum()


agree = partial(math.isclose, abs_tol=10**-DIGITS)
JOBS = [
    Job(
        "annealing",
        annealed,
        [Case(floats, 12), Case(glass, 16, [1])],
        Peer("SciPy floats", scipy_annealed, [Case(glass, 12)], agree),
    ),
    Job(
        "real-chain",
        long_run,
        [Case(lopsided, 12, [1])],
        Peer("SciPy floats", scipy_long_run, [Case(lopsided, 10)], agree),
    ),
]
