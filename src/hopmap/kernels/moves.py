"""The batch stepper at T = 0: where a step takes all states, or given ones, and bounds on runs.

All states are arrays indexed by code. Given ones are rows of signs, in either coding.
"""

from dataclasses import dataclass, replace

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray, integer_type, magnitude
from hopmap.kernels.integer import (
    TINY,
    IntegerNet,
    Tie,
    all_states,
    all_sums,
    can_flip,
    encode,
    new_signs,
    values,
)
from hopmap.limits import afford
from hopmap.progress import progress

Blocks = tuple[tuple[int, ...], ...]
"""A step of ordered update: groups of units, counted from 0, that update at once, in turn.

Sequential update has one unit in each block, and synchronous update a single block.
"""

CHUNK = 1 << 17
"""States handled at a time, so that the arrays stay in the processor's cache."""
_UNBUFFERED_ROW = 1024
"""NumPy copies rows that are shorter than its buffer, which takes longer than comparing them."""
_TOSSED_UNIT = 1200
"""The operations that each unit of an outcome of coin ties costs, until it is stored."""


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
    """Return the code after all units update at once, from every state. No coin ties."""
    if net.size <= TINY:
        states = all_states(net.size, net.low)
        return encode((states > 0) ^ net.unstable(states)).astype(np.int32)
    successors = swept_successors(net)
    return unfolded(successors, 2**net.size) if net.is_odd else successors


def unfolded(half: IntArray, count: int) -> IntArray:
    """Return some of `count` nodes and then, in reverse, the same ones counted from the end."""
    return np.concatenate((half, count - 1 - half[::-1]))


def swept_successors(net: IntegerNet) -> IntArray:
    """Return the `synchronous_successors` or, if the network `is_odd`, their first half.

    The states form a grid, with the first units choosing the row and the rest the column. A unit
    comes on where the column's part of its field reaches a level that the row sets.
    """
    levels, parts = _grid_terms(net)
    codes = np.zeros((levels.shape[1] // (2 if net.is_odd else 1), parts.shape[1]), np.int32)
    height = max(CHUNK // codes.shape[1], 1)
    with progress("Updating every state", len(codes)) as advance, np.errstate():
        np.setbufsize(_UNBUFFERED_ROW)  # `errstate` restores it.
        for top in range(0, len(codes), height):
            rows = codes[top : top + height]
            for first in range(0, net.size, 8):
                units = slice(first, first + 8)
                rows <<= len(parts[units])
                rows |= _byte(parts[units], levels[units, top : top + len(rows)])
            advance(len(rows))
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

    Long ones are replaced by their ranks among the parts, so the size of the weights costs nothing.
    """
    split = max(net.size // 2, net.size - 13) if net.size > 10 else 1
    rises, falls = can_flip(np.zeros(2, np.int64), np.array([False, True]), net.tie).tolist()
    levels, parts = [], []
    for unit, row in enumerate(net.weights.tolist()):
        # In 4h + lean·s + nudge, the last two terms settle a tie and outweigh no other field.
        lean = int(not rises and not falls)
        terms = [4 * weight + lean * (source == unit) for source, weight in enumerate(row)]
        offset = 4 * int(net.offsets[unit]) + (0 if rises else -1)
        part, level = all_sums(terms[split:], 0, net.low), -all_sums(terms[:split], offset, net.low)
        if not np.can_cast(np.result_type(part, level), np.int16):
            ladder, part = np.unique(part, return_inverse=True)
            level = ladder.searchsorted(level)
        levels.append(level)
        parts.append(part)
    return np.array(levels, np.int16), np.array(parts, np.int16)


@dataclass(frozen=True, eq=False)
class Moves:
    """Row ``sources[k]`` of a batch goes to ``signs[k]`` with probability ``weights[k] / whole``.

    The sources ascend. Moves that change nothing may be left out.
    """

    sources: IntArray
    signs: IntArray
    weights: IntArray


def whole_weight(net: IntegerNet, blocks: Blocks | None) -> int:
    """Return the weight that stands for probability 1. No `blocks` means random update."""
    sides = 2 if net.tosses_coins else 1
    return sides * net.size if blocks is None else int(sides ** sum(map(len, blocks)))


def moves(net: IntegerNet, blocks: Blocks | None, signs: IntArray) -> Moves:
    """Return the moves of one step from each row of `signs`."""
    states = values(signs, net.low)
    if blocks is None:
        return _random_moves(net, signs, _rough_fields(net, states))
    return _ordered_moves(net, blocks, signs, net.fields(states))


def _rough_fields(net: IntegerNet, states: IntArray) -> IntArray:
    """Return int64 numbers with the signs of the fields, since Python integers are slow."""
    if net.weights.dtype != object:
        return net.fields(states)
    largest = max(magnitude(net.weights), magnitude(net.offsets))
    shift = max((largest * (net.size + 1)).bit_length() - 62, 0)
    weights, offsets = ((array >> shift).astype(np.int64) for array in (net.weights, net.offsets))
    fields = replace(net, weights=weights, offsets=offsets).fields(states)
    # Each of the n + 1 terms is out by less than 1.
    rows, units = (abs(fields) <= net.size).nonzero()
    exact = (states[rows] * net.weights[units]).sum(axis=1) + net.offsets[units]
    fields[rows, units] = np.sign(exact)
    return fields


def _random_moves(net: IntegerNet, signs: IntArray, fields: IntArray) -> Moves:
    if net.tosses_coins:
        highest, lowest = new_signs(fields, signs, "on"), new_signs(fields, signs, "off")
    else:
        highest = lowest = new_signs(fields, signs, net.tie)
    sources, choices = np.concatenate((highest > signs, lowest < signs), axis=1).nonzero()
    units, after = choices % net.size, signs.take(sources, axis=0)
    reached = np.concatenate((highest, lowest), axis=1)
    after[np.arange(len(after)), units] = reached[sources, choices]
    weights = np.ones(len(after), np.int8)
    if net.tosses_coins:
        weights += fields[sources, units] != 0
    return Moves(sources, after, weights)


def _ordered_moves(net: IntegerNet, blocks: Blocks, signs: IntArray, fields: IntArray) -> Moves:
    whole = whole_weight(net, blocks)
    runs = Moves(
        np.arange(len(signs)), signs.copy(), np.full(len(signs), whole, integer_type(whole))
    )
    restless = _restless(net, signs, fields)
    for block in blocks:
        if restless.isdisjoint(block):
            continue
        units = np.array(block)
        before = runs.signs[:, units]
        runs.signs[:, units] = new_signs(fields[:, units], before, net.tie)
        if net.tosses_coins:
            runs, origins = _tossed(runs, units, fields[:, units] == 0)
            before, fields = before[origins], fields[origins]
        change = values(runs.signs[:, units], net.low) - values(before, net.low)
        fields += change @ net.weights[:, units].T
        restless = _restless(net, runs.signs, fields)
    return runs


def _restless(net: IntegerNet, signs: IntArray, fields: IntArray) -> set[int]:
    """Return the units that can change in any row."""
    changes = new_signs(fields, signs, net.tie) != signs
    if net.tosses_coins:
        changes |= fields == 0
    return set(changes.any(axis=0).nonzero()[0].tolist())


def _tossed(runs: Moves, units: IntArray, tied: BoolArray) -> tuple[Moves, IntArray]:
    """Split each run into every outcome of its tied units. Also return the row each came from."""
    coins = tied.sum(axis=1)
    outcomes = sum(count << coin for coin, count in enumerate(np.bincount(coins).tolist()))
    remedy = "Choose another tie rule, or ask about one state."
    afford("Following coin ties", outcomes * runs.signs.shape[1] * _TOSSED_UNIT, remedy)
    counts = 1 << coins
    origins = np.arange(len(coins)).repeat(counts)
    tosses = np.arange(outcomes) - (counts.cumsum() - counts)[origins]
    signs = runs.signs[origins]
    for column in np.flatnonzero(tied.any(axis=0)):
        rows = tied[origins, column]
        signs[rows, units[column]] = 2 * (tosses[rows] & 1) - 1
        tosses[rows] >>= 1
    weights = runs.weights >> coins.astype(runs.weights.dtype)
    return Moves(runs.sources[origins], signs, weights[origins]), origins


def free_units(net: IntegerNet, start: IntArray) -> BoolArray:
    """Return units such that no run from the signs `start` ever changes any other."""
    cube = _Cube(net, start, start == 0)
    while True:
        worst = np.where(start > 0, cube.lowest, cube.highest)
        loose = can_flip(worst, start > 0, cube.tie) & ~cube.free
        if not loose.any():
            return cube.free
        cube.release(loose)


def proven_end(net: IntegerNet, start: IntArray, free: BoolArray) -> IntArray | None:
    """Return the signs of the state in which every run ends, if the bounds prove that.

    A free unit whose field keeps one sign takes that value at its next update, and keeps it.
    That narrows the bounds on the others.
    """
    cube, end = _Cube(net, start, free), start.copy()
    while cube.free.any():
        on = can_flip(cube.lowest, False, cube.tie) & ~can_flip(cube.lowest, True, cube.tie)
        off = can_flip(cube.highest, True, cube.tie) & ~can_flip(cube.highest, False, cube.tie)
        settled = (on | off) & cube.free
        if not settled.any():
            return None
        end[settled] = np.where(on[settled], 1, -1)
        cube.fix(settled, end)
    return end


def restricted(net: IntegerNet, start: IntArray, free: BoolArray) -> IntegerNet:
    """Return the network of the `free` units, with the others held as in `start`."""
    offsets = net.fields(values(start, net.low) * ~free)
    return IntegerNet(net.weights[np.ix_(free, free)], offsets[free], net.low, net.tie)


class _Cube:
    """The least and greatest field of each unit while the `free` units take any value."""

    def __init__(self, net: IntegerNet, start: IntArray, free: BoolArray) -> None:
        self.net, self.start, self.free = net, start, np.zeros_like(free)
        # As under a coin, a field of 0 then holds no unit and settles none.
        self.tie: Tie = "coin" if net.tie == "zero" else net.tie
        self.lowest = net.fields(values(start, net.low))
        self.highest = self.lowest.copy()
        self.release(free)

    def release(self, units: BoolArray) -> None:
        down, up = self._reach(units, self.start)
        self.lowest += down
        self.highest += up
        self.free |= units

    def fix(self, units: BoolArray, signs: IntArray) -> None:
        down, up = self._reach(units, signs)
        self.lowest -= down
        self.highest -= up
        self.free &= ~units

    def _reach(self, units: BoolArray, signs: IntArray) -> tuple[IntArray, IntArray]:
        """Return how far down and up the fields can go when `units` leave their `signs`."""
        weights, held = self.net.weights[:, units], values(signs[units], self.net.low)
        to_on, to_off = weights * (1 - held), weights * (self.net.low - held)
        return np.minimum(to_on, to_off).sum(axis=1), np.maximum(to_on, to_off).sum(axis=1)
