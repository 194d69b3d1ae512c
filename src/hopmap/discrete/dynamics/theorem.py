"""Whether the energy theorem holds: that no update at T = 0 raises the energy."""

from enum import Enum, auto
from random import Random

import numpy as np

from hopmap.discrete.dynamics.updates import step_distribution
from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import IntArray
from hopmap.exact.states import State
from hopmap.kernels.codes import all_doubled_energies, all_fields
from hopmap.kernels.integer import can_flip
from hopmap.limits import PYTHON_STEP, afford

_MOST_SEARCHED_BITS = 20
_MOST_RUNS, _RUN_LENGTH, _SAMPLED_PRODUCTS = 32, 6, 10**6


class Violation(Enum):
    """A way to break the assumptions of the energy theorem."""

    ASYMMETRIC_WEIGHTS = auto()
    NEGATIVE_SELF_CONNECTION = auto()
    SYNCHRONOUS_UPDATE = auto()


def broken_assumptions(network: Hopfield) -> list[Violation]:
    weights = network.weights
    faults = {
        Violation.ASYMMETRIC_WEIGHTS: not weights.is_symmetric,
        Violation.NEGATIVE_SELF_CONNECTION: bool((weights.numerators.diagonal() < 0).any()),
        Violation.SYNCHRONOUS_UPDATE: network.conventions.update == "synchronous",
    }
    return [fault for fault, found in faults.items() if found]


def always_settles(network: Hopfield) -> bool:
    """Whether the energy theorem leaves the stable states as the only attractors."""
    return not broken_assumptions(network) and not network.integers.tosses_coins


def rising_step(network: Hopfield) -> tuple[State, State] | None:
    """Return a single or synchronous update that raises the standard energy, if any."""
    size, conventions = network.size, network.conventions
    at_once = conventions.update == "synchronous"
    branches = at_once and network.integers.tosses_coins
    amount = size * (2 if branches else 1)
    if amount > _MOST_SEARCHED_BITS and (step := _sampled_rise(network)):
        return step
    job, remedy = "Searching for a step that raises the energy", "Follow one run with 'trajectory'."
    afford(job, 2**amount * amount * 2 * PYTHON_STEP, remedy)
    energies, codes = all_doubled_energies(network.integers), np.arange(2**size)
    if branches:
        moves = (
            (state, target)
            for state in network.units.every_state(size)
            for target in step_distribution(network, state)
        )
        return next((m for m in moves if energies[m[1].code] > energies[m[0].code]), None)
    flips = (
        bit * can_flip(all_fields(network.integers, unit), codes & bit > 0, conventions.tie)
        for unit in sorted(range(size) if at_once else set(network.order))
        for bit in [1 << size - 1 - unit]
    )
    for flip in [sum(flips)] if at_once else flips:
        targets = codes ^ flip
        if len(rising := np.flatnonzero(energies[targets] > energies)):
            start, end = int(rising[0]), int(targets[rising[0]])
            return network.units.of_code(start, size), network.units.of_code(end, size)
    return None


def _sampled_rise(network: Hopfield) -> tuple[State, State] | None:
    """Follow a few runs of a network that is too large to search; one usually shows a rise."""
    net, units, bits = network.integers, network.units, Random(0).getrandbits
    for _ in range(min(_MOST_RUNS, 1 + _SAMPLED_PRODUCTS // net.size**2)):
        values = units.of_code(bits(net.size), net.size).values
        for _ in range(_RUN_LENGTH):
            after = values + _steepest_update(network, values)
            if net.doubled_energies(after) > net.doubled_energies(values):
                return units.state(values > 0), units.state(after > 0)
            values = after
    return None


def _steepest_update(network: Hopfield, values: IntArray) -> IntArray:
    """Return the change by a synchronous update, or by the single one that adds most energy."""
    net = network.integers
    changes: IntArray = net.unstable(values) * (1 + net.low - 2 * values)
    if network.conventions.update != "synchronous":
        pulls = net.fields(values) + values @ net.weights + net.offsets
        rises = -changes * (pulls + changes * net.weights.diagonal())
        changes[np.arange(net.size) != max(network.order, key=rises.__getitem__)] = 0
    return changes
