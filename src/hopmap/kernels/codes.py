"""States as binary numbers, and fields and energies as arrays indexed by those codes."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from hopmap.exact.integers import IntArray, integer_type
from hopmap.kernels.integer import IntegerNet

TINY = 6
"""Up to this many units, a list of all states costs less than the calls that would avoid it."""


def decode(codes: IntArray | int, size: int, low: int) -> IntArray:
    """Return the state of one code, or a state in each row for an array of codes.

    Examples
    --------
    >>> decode(np.array([3, 4]), size=3, low=-1).tolist()
    [[-1, 1, 1], [1, -1, -1]]
    """
    if size < 64:
        octets = np.asarray(codes, ">i8")[..., None].view(np.uint8)
        bits = np.unpackbits(octets, axis=-1)[..., 64 - size :]
    else:
        bits = np.asarray(codes, object)[..., None] >> np.arange(size)[::-1].astype(object) & 1
    return np.asarray(bits.astype(np.int8) * np.int8(1 - low) + np.int8(low))


@cache
def tiny_states(size: int, low: int) -> IntArray:
    """Return every state of a `TINY` network, in order of their codes."""
    states = decode(np.arange(1 << size, dtype=np.int64), size, low).astype(np.int64)
    states.flags.writeable = False
    return states


def encode(states: IntArray) -> IntArray:
    """Return the code of one state, or of each row: int64 up to 63 units, then Python integers."""
    size = states.shape[-1]
    kind = np.int64 if size < 64 else object
    return np.asarray((states > 0) @ np.array([1 << bit for bit in range(size)][::-1], kind))


def all_sums(weights: Sequence[int] | IntArray, offset: int, low: int) -> IntArray:
    """Return ``weights @ state + offset`` for every state, in the narrowest type that holds it.

    Examples
    --------
    >>> all_sums([10, 1], offset=100, low=0).tolist()
    [100, 101, 110, 111]
    """
    terms = [int(weight) for weight in weights]
    bound = abs(int(offset)) + (1 - low) * sum(map(abs, terms))
    sums = np.empty(1 << len(terms), integer_type(bound))
    sums[0] = int(offset) + low * sum(terms)
    for bit, weight in enumerate(reversed(terms)):
        np.add(sums[: 1 << bit], (1 - low) * weight, out=sums[1 << bit : 2 << bit])
    return sums


def all_fields(net: IntegerNet, unit: int) -> IntArray:
    """Return the field of one unit, counted from 0, in every state."""
    return all_sums(net.weights[unit], net.offsets[unit], net.low)


def all_doubled_energies(net: IntegerNet) -> IntArray:
    """Return 2E for every state, in the narrowest type that holds any difference of two."""
    weights, offsets = net.weights.astype(object), net.offsets.astype(object)
    kind = integer_type(2 * abs(weights).sum() + 4 * abs(offsets).sum())
    if net.size <= TINY and kind in (np.int8, np.int16, np.int32):
        return net.doubled_energies(tiny_states(net.size, net.low)).astype(kind)
    energies = np.zeros(1, kind)
    for unit in reversed(range(net.size)):
        bonds = (weights[unit] + weights[:, unit])[unit + 1 :]
        pull = all_sums(bonds, 2 * offsets[unit], net.low).astype(kind, copy=False)
        own = weights[unit, unit]
        off = energies + pull - own if net.low else energies
        energies = np.concatenate((off, energies - pull - own))
    return energies
