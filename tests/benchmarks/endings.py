"""Where runs end: absorption against Storm, and synchronous basins against boolforge."""

from fractions import Fraction
from functools import partial

import numpy as np

import hopmap
from hopmap.discrete.dynamics.basins import members
from tests.benchmarks.harness import Case, Job, Peer
from tests.benchmarks.networks import floats, fractions, glass, hebb, hopfield


def over_all_states(coefficients, dtype):
    """Return Σ coefficient·s for every bipolar state, with the first unit as the highest bit."""
    sums = np.zeros(1, dtype)
    for coefficient in reversed(coefficients):
        sums = np.concatenate((sums - coefficient, sums + coefficient))
    return sums


def absorption(weights, thresholds, **conventions):
    return hopmap.absorption(hopfield(weights, thresholds), **conventions)


def flip_targets(weights, thresholds):
    size, masks = len(weights), 0
    for unit, (row, threshold) in enumerate(zip(weights, thresholds, strict=True)):
        own = over_all_states([int(other == unit) for other in range(size)], np.int32)
        opposed = own * (over_all_states(row, np.int32) - threshold) < 0
        masks |= opposed.astype(np.int64) << size - 1 - unit
    bits = [1 << bit for bit in range(size)]
    return [
        sorted(code ^ bit for bit in bits if mask & bit) for code, mask in enumerate(masks.tolist())
    ]


def with_storm(weights, thresholds):
    """Send every stable state to one sink: its expected visits are then its probability."""
    import stormpy

    stormpy.developer.set_log_level(stormpy.developer.LogLevel.ERR)
    exact, moves = stormpy.Rational, flip_targets(weights, thresholds)
    sink, share = len(moves), {k: exact(1) / exact(k) for k in range(1, len(weights) + 1)}
    rows, columns, entries = [], [], []
    for code, targets in enumerate([*moves, []]):
        targets = targets or [sink]
        rows += [code] * len(targets)
        columns += targets
        entries += [share[len(targets)]] * len(targets)
    builder = stormpy.datastructures.SparseMatrixBuilder[exact](
        rows=sink + 1, columns=sink + 1, entries=len(rows)
    )
    builder.add_next_values(rows, columns, entries, [])
    labels = stormpy.models.StateLabeling(sink + 1)
    labels.add_label("init")
    labels.set_states("init", stormpy.datastructures.BitVector(sink + 1, list(range(sink))))
    parts = stormpy.models.SparseModelComponents[exact](
        transition_matrix=builder.build(), state_labeling=labels
    )
    chain = stormpy.models.SparseDtmc[exact](parts)
    visits = stormpy.analysis.compute_expected_number_of_visits(chain)
    return {code: Fraction(str(visits.get_value(code))) for code in range(sink) if not moves[code]}


def same_probabilities(ours, theirs):
    return {state.code: chance for state, chance in ours.items()} == theirs


def with_boolforge(weights, thresholds):
    import boolforge

    size, tables = len(weights), []
    for unit, (row, threshold) in enumerate(zip(weights, thresholds, strict=True)):
        # The unit's own value, at half the weight of a field of 1, settles a tie.
        doubled = [2 * weight + (other == unit) for other, weight in enumerate(row)]
        tables.append((over_all_states(doubled, np.int16) > 2 * threshold).astype(np.uint8))
    network = boolforge.BooleanNetwork(tables, [list(range(size))] * size)
    return network.get_attractors_synchronous_exact()


def same_basins(ours, theirs):
    """boolforge's shares are floats, which hold a count over a power of 2 exactly."""
    codes = [frozenset(state.code for state in members(end)) for end in ours]
    expected = zip(map(frozenset, theirs["Attractors"]), theirs["BasinSizes"].tolist(), strict=True)
    return dict(zip(codes, ours.values(), strict=True)) == dict(expected)


STORM = [Case(glass, 16), Case(hebb, 16), Case(glass, 18, [1])]
BOOLFORGE = [Case(glass, 22), Case(hebb, 22)]
JOBS = [
    Job(
        "absorption",
        absorption,
        [Case(glass, 20, [1]), Case(floats, 18, [1]), Case(fractions, 18, [1])],
        Peer("Storm", with_storm, STORM, same_probabilities),
    ),
    Job(
        "synchronous",
        partial(absorption, update="synchronous"),
        [Case(glass, 26, [1]), Case(floats, 22), Case(fractions, 22, [1])],
        Peer("boolforge", with_boolforge, BOOLFORGE, same_basins),
    ),
]
