"""Where one update takes every state, as arrays indexed by code."""

from dataclasses import replace

import numpy as np

from hopmap.exact.integers import IntArray
from hopmap.kernels.codes import TINY, all_sums, encode, tiny_states
from hopmap.kernels.integer import IntegerNet, can_flip
from hopmap.progress import progress

Blocks = tuple[tuple[int, ...], ...]
"""A step of ordered update: groups of units, counted from 0, that update at once, in turn.

Sequential update has one unit in each block, and synchronous update a single block.
"""

CHUNK = 1 << 17
"""States handled at a time, so that the arrays stay in the processor's cache."""


def flips_and_ties(net: IntegerNet) -> tuple[IntArray, IntArray | None]:
    """Return bit masks for every state: the units that can flip, and those that a coin decides.

    The second is None if no coin is ever tossed.
    """
    codes = np.arange(1 << net.size, dtype=np.int32)
    if not net.tosses_coins:
        return np.bitwise_xor(synchronous_successors(net), codes, out=codes), None
    upper = synchronous_successors(replace(net, tie="on"))
    ties = upper ^ synchronous_successors(replace(net, tie="off"))
    codes ^= upper
    codes |= ties
    return codes, ties if ties.any() else None


def block_successors(flips: IntArray, blocks: Blocks) -> IntArray:
    """Return the code after one step from every state, given the units that flip in each."""
    size = len(flips).bit_length() - 1
    masks = [sum(1 << size - 1 - unit for unit in block) for block in blocks]
    codes = np.arange(len(flips), dtype=np.int32)
    with progress("Updating every state", len(codes)) as advance:
        for first in range(0, len(codes), CHUNK):
            chunk = codes[first : first + CHUNK]
            for mask in masks:
                chunk ^= flips.take(chunk) & mask
            advance(len(chunk))
    return codes


def synchronous_successors(net: IntegerNet) -> IntArray:
    """Return the code after all units update at once, from every state. No coin ties.

    The states form a grid, with the first units choosing the row and the rest the column. A unit
    comes on where the column's part of its field reaches a level that the row sets.
    """
    if net.size <= TINY:
        states = tiny_states(net.size, net.low)
        return encode((states > 0) ^ net.unstable(states)).astype(np.int32)
    levels, parts = _grid_terms(net)
    codes = np.zeros((levels.shape[1], parts.shape[1]), np.int32)
    height = max(1, CHUNK // codes.shape[1])
    # Without offsets the negative of a state has the negative successor, so half the rows do.
    is_odd = net.low and net.tie == "keep" and not net.offsets.any()
    mirrored = len(codes) // 2 if is_odd else 0
    computed = codes[: len(codes) - mirrored]
    with progress("Updating every state", len(computed)) as advance:
        for top in range(0, len(computed), height):
            rows = computed[top : top + height]
            for first in range(0, net.size, 8):
                units = slice(first, first + 8)
                rows <<= len(parts[units])
                rows |= _byte(parts[units], levels[units, top : top + len(rows)])
            advance(len(rows))
    np.subtract(codes.size - 1, codes[:mirrored][::-1, ::-1], out=codes[len(computed) :])
    return codes.ravel()


def _byte(parts: IntArray, levels: IntArray) -> IntArray:
    """Pack the new values of up to 8 units, since narrow arrays are several times faster."""
    packed = np.zeros((levels.shape[1], parts.shape[1]), np.uint8)
    for part, level in zip(parts, levels, strict=True):
        packed += packed
        packed += (part >= level[:, None]).view(np.uint8)
    return packed


def _grid_terms(net: IntegerNet) -> tuple[IntArray, IntArray]:
    """Return each unit's level for every row, and its part for every column.

    Both are replaced by their ranks among the parts, so the size of the weights costs nothing.
    """
    split = max(net.size // 2, net.size - 13) if net.size > 10 else 0
    rises, falls = can_flip(np.zeros(2, np.int64), np.array([False, True]), net.tie).tolist()
    levels, parts = [], []
    for unit, row in enumerate(net.weights.tolist()):
        # In 4h + lean·s + nudge, the last two terms settle a tie and outweigh no other field.
        lean = int(not rises and not falls)
        terms = [4 * weight + lean * (source == unit) for source, weight in enumerate(row)]
        offset = 4 * int(net.offsets[unit]) + (0 if rises else -1)
        part = all_sums(terms[split:], 0, net.low)
        level = -all_sums(terms[:split], offset, net.low)
        ladder = np.unique(part)
        levels.append(ladder.searchsorted(level))
        parts.append(ladder.searchsorted(part))
    kind = np.uint8 if max(map(np.max, parts)) < np.iinfo(np.uint8).max else np.int16
    return np.array(levels, kind), np.array(parts, kind)
