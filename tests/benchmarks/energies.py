"""The partition function and ground states, against the tree decomposition of dwave-samplers."""

import math
from functools import partial
from itertools import combinations

import hopmap
from hopmap.exact.real import scientific
from tests.benchmarks.harness import Case, Job, Peer
from tests.benchmarks.networks import floats, fractions, glass, hopfield

TEMPERATURE = 100


def ising_model(weights, thresholds):
    import dimod

    bonds = {(i, j): -weights[i][j] for i, j in combinations(range(len(weights)), 2)}
    return dimod.BQM.from_ising(thresholds, bonds)


def partition(weights, thresholds):
    return hopmap.partition(hopfield(weights, thresholds), temperature=TEMPERATURE)


def log_of_digits(weights, thresholds):
    """Return log Z from nine certified digits of Z, enough for six decimals."""
    return math.log(float(scientific(partition(weights, thresholds), decimals=8)))


def dwave_log_partition(weights, thresholds):
    from dwave.samplers import TreeDecompositionSampler

    samples = TreeDecompositionSampler().sample(
        ising_model(weights, thresholds), num_reads=1, beta=1 / TEMPERATURE, marginals=False
    )
    return samples.info["log_partition_function"]


def ground_states(weights, thresholds):
    return hopmap.ground_states(hopfield(weights, thresholds))


def dwave_ground_state(weights, thresholds):
    from dwave.samplers import TreeDecompositionSolver

    best = TreeDecompositionSolver().sample(ising_model(weights, thresholds)).first.sample
    return "".join("+" if best[unit] > 0 else "-" for unit in range(len(weights)))


def dwave(run, agree):
    return Peer("dwave-samplers", run, [Case(glass, 24)], agree)


LARGEST = Case(glass, 32, [1])
JOBS = [
    Job(
        "partition",
        log_of_digits,
        [LARGEST, Case(floats, 24), Case(fractions, 24)],
        dwave(dwave_log_partition, partial(math.isclose, abs_tol=1e-7)),
    ),
    Job(
        "ground",
        ground_states,
        [LARGEST, Case(floats, 32)],
        dwave(dwave_ground_state, list.__contains__),
    ),
]
