"""The pattern that each input of a Hamming net goes to."""

import numpy as np

from hopmap.competitive.hamming.network import Hamming
from hopmap.exact.integers import BoolArray, IntArray
from hopmap.exact.states import State
from hopmap.kernels.integer import decode
from hopmap.limits import LISTED, afford

_JOB, _REMEDY = "Listing the inputs of a Hamming net", "Ask 'regions' for their numbers."


def distances_from(network: Hamming, state: State) -> list[int]:
    """Return the number of units in which the state differs from each pattern."""
    return list(((network.signs > 0) != (state.values > 0)).sum(axis=1).tolist())


def input_count(network: Hamming) -> int:
    """Return the number of inputs, unless they are too many to list."""
    LISTED.enforce(count := 1 << network.size, _JOB, _REMEDY)
    afford(_JOB, 10 * count * network.competitors, _REMEDY)
    return count


def _every_distance(network: Hamming, unit: int) -> IntArray:
    codes = np.arange(input_count(network), dtype=np.uint32)
    return np.asarray(np.bitwise_count(codes ^ np.uint32(network.patterns[unit].code)))


def _nearest(network: Hamming) -> tuple[IntArray, BoolArray]:
    """Return, by the input's code, the least distance, and whether two patterns share it."""
    least = _every_distance(network, 0)
    tied = np.zeros(len(least), bool)
    for unit in range(1, network.competitors):
        distance = _every_distance(network, unit)
        tied = (distance == least) | (tied & (distance > least))
        np.minimum(least, distance, out=least)
    return least, tied


def _inputs(network: Hamming, chosen: BoolArray) -> list[State]:
    return network.units.states(decode(np.flatnonzero(chosen), network.size, 0) > 0)


def won_by(network: Hamming, unit: int) -> list[State]:
    least, tied = _nearest(network)
    return _inputs(network, (_every_distance(network, unit) == least) & ~tied)


def tied_inputs(network: Hamming) -> list[State]:
    return _inputs(network, _nearest(network)[1])
