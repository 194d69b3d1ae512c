"""The partition function and ground states, against the tree decomposition of dwave-samplers."""

import math
from itertools import combinations

import hopmap
from tests.benchmarks.harness import Case, Job
from tests.benchmarks.networks import floats, fractions, glass, hopfield

TEMPERATURE = 100


def ising_model(weights, thresholds):
    import dimod

    bonds = {(i, j): -weights[i][j] for i, j in combinations(range(len(weights)), 2)}
    return dimod.BQM.from_ising(thresholds, bonds)


def log_partition(weights, thresholds):
    """Return log Z from Z certified to the full precision of a float."""
    return math.log(float(hopmap.partition(hopfield(weights, thresholds), temperature=TEMPERATURE)))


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


JOBS = [
    Job(
        "partition",
        log_partition,
        "dwave-samplers",
        dwave_log_partition,
        [
            Case(glass, 24, target=20, quick=20),
            Case(floats, 24, target=20, quick=20),
            Case(fractions, 24),
            Case(glass, 32, seeds=[1]),
        ],
        math.isclose,
    ),
    Job(
        "ground",
        ground_states,
        "dwave-samplers",
        dwave_ground_state,
        [Case(glass, 24, target=20, quick=20), Case(glass, 32), Case(floats, 32)],
        list.__contains__,
    ),
]
