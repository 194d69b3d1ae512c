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


def restricted(size, seed):
    """An RBM of 784 visible units and `size` hidden ones, with weights of three decimals."""
    rng = np.random.default_rng(seed)
    return [rng.normal(0, 0.1, shape).round(3) for shape in ((784, size), 784, size)]


def log_partition(weights, visible, hidden):
    keys = {"weights": weights, "visible_biases": visible, "hidden_biases": hidden}
    return float(hopmap.log_partition(hopmap.RBM(units="binary", **keys)).digits(DIGITS))


def numpy_log_partition(weights, visible, hidden):
    states = (all_states(len(hidden)) > 0).astype(float)
    logs = [
        part @ hidden + np.logaddexp(0, visible + part @ weights.T).sum(axis=1)
        for part in np.array_split(states, max(1, len(states) // 256))
    ]
    return np.logaddexp.reduce(np.concatenate(logs))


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
    Job(
        "rbm-log-partition",
        log_partition,
        [Case(restricted, 20, [1])],
        Peer("NumPy floats", numpy_log_partition, [Case(restricted, 18)], agree),
    ),
]
