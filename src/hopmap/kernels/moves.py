"""The steps that a batch of states can take at T = 0, with their probabilities.

States here are rows of *signs*: 1 for on, −1 for off and 0 for a missing entry, in either coding.
"""

from dataclasses import dataclass, replace

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray, integer_type, magnitude
from hopmap.kernels.integer import IntegerNet, can_flip
from hopmap.kernels.successors import Blocks
from hopmap.limits import Limit

COIN_OUTCOMES = Limit(
    "Following coin ties through a step",
    50_000_000,
    "outcomes × units",
    "Choose another tie rule, or ask about one state.",
)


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
    sides = 2 if net.tie == "coin" else 1
    return sides * net.size if blocks is None else int(sides ** sum(map(len, blocks)))


def moves(net: IntegerNet, blocks: Blocks | None, signs: IntArray) -> Moves:
    """Return the moves of one step from each row of `signs`."""
    if blocks is None:
        return _random_moves(net, signs, _rough_fields(net, values(net, signs)))
    return _ordered_moves(net, blocks, signs, net.fields(values(net, signs)))


def values(net: IntegerNet, signs: IntArray) -> IntArray:
    """Return what each entry counts as in a field."""
    return signs if net.low else np.maximum(signs, 0)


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


def _options(net: IntegerNet, signs: IntArray, fields: IntArray) -> tuple[BoolArray, BoolArray]:
    """Return where an update can turn a unit on, and where off."""
    rises, falls = can_flip(fields, False, net.tie), can_flip(fields, True, net.tie)
    return rises & (signs < 1), falls & (signs > -1)


def _random_moves(net: IntegerNet, signs: IntArray, fields: IntArray) -> Moves:
    sources, choices = np.concatenate(_options(net, signs, fields), axis=1).nonzero()
    falling, units = np.divmod(choices, net.size)
    after = signs.take(sources, axis=0)
    after[np.arange(len(after)), units] = 1 - 2 * falling
    weights = np.ones(len(after), np.int8)
    if net.tie == "coin":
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
        rises, falls = _options(net, before, fields[:, units])
        runs.signs[:, units] = np.where(rises, 1, np.where(falls, -1, before))
        if net.tie == "coin":
            runs, origins = _tossed(runs, units, fields[:, units] == 0)
            before, fields = before[origins], fields[origins]
        change = values(net, runs.signs[:, units]) - values(net, before)
        fields += change @ net.weights[:, units].T
        restless = _restless(net, runs.signs, fields)
    return runs


def _restless(net: IntegerNet, signs: IntArray, fields: IntArray) -> set[int]:
    """Return the units that can change in any row."""
    rises, falls = _options(net, signs, fields)
    return set(np.flatnonzero((rises | falls).any(axis=0)).tolist())


def _tossed(runs: Moves, units: IntArray, tied: BoolArray) -> tuple[Moves, IntArray]:
    """Split each run into every outcome of its tied units. Also return the row each came from."""
    coins = tied.sum(axis=1)
    outcomes = sum(count << coin for coin, count in enumerate(np.bincount(coins).tolist()))
    COIN_OUTCOMES.enforce(outcomes * runs.signs.shape[1])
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
