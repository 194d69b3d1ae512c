"""Seeded recalls of a noisy pattern, against the annealer of dwave-samplers at T = 0."""

import math
from functools import partial

import numpy as np

import hopmap
from tests.benchmarks.harness import Case, Job, Peer

RUNS, PATTERNS, SWEEPS = 2000, 5, 3


def five_patterns(size, seed):
    return np.random.default_rng(seed).choice([-1, 1], (PATTERNS, size)), size // 5


def with_hopmap(patterns, flips):
    network = hopmap.Hopfield(units="bipolar", patterns=patterns, update="sequential")
    return float(hopmap.recall_curve(network, to=patterns[0], flips=flips, runs=RUNS))


def with_dwave(patterns, flips):
    """Three sweeps are the fewest that show that every run has settled."""
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    size = patterns.shape[1]
    model = dimod.BQM(np.zeros(size), -np.triu(patterns.T @ patterns, 1).astype(float), 0, "SPIN")
    noise = np.tile(np.where(np.arange(size) < flips, -1, 1), (RUNS, 1))
    starts = (patterns[0] * np.random.default_rng(0).permuted(noise, axis=1)).astype(np.int8)
    samples = SimulatedAnnealingSampler().sample(
        model,
        initial_states=(starts, range(size)),
        beta_schedule_type="custom",
        beta_schedule=[1e9] * SWEEPS,
        seed=0,
    )
    ends = samples.record.sample[:, np.argsort(list(samples.variables))]
    return (ends == patterns[0]).all(axis=1).mean()


_AGREE = partial(math.isclose, abs_tol=0.05)
_DWAVE = Peer("dwave-samplers", with_dwave, [Case(five_patterns, 1024)], _AGREE)
JOBS = [Job("recalls", with_hopmap, peer=_DWAVE)]
