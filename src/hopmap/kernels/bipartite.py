"""The stable states of two layers, of which one is narrow: its state all but fixes the other."""

from collections.abc import Iterator

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray
from hopmap.kernels.codes import decode
from hopmap.kernels.integer import IntegerNet, can_flip
from hopmap.limits import afford
from hopmap.progress import progress

_JOB = "Searching for stable pairs"
_TIED_REMEDY = (
    'Under tie = "keep" each tied unit can double their number; tie = "coin" leaves strict ones.'
)
_SWEPT_UNIT, _TIED_UNIT = 27, 600
_BATCH_ENTRIES = 1 << 18


def stable_batches(net: IntegerNet, narrow: range) -> Iterator[BoolArray]:
    """Yield every stable state once. Only `narrow` and the rest are linked, with no offsets."""
    afford(_JOB, 2 ** len(narrow) * net.size * _SWEPT_UNIT, "Ask 'stable' of one pair.")
    wide = np.setdiff1d(np.arange(net.size), narrow)
    weights = net.weights[wide][:, narrow]
    forth, back = (
        IntegerNet(w, np.zeros(len(w), w.dtype), net.low, net.tie) for w in (weights, weights.T)
    )
    count, batch, work = 2 ** len(narrow), max(_BATCH_ENTRIES // net.size, 1), 0
    with progress(_JOB, count) as advance:
        for first in range(0, count, batch):
            keys = decode(np.arange(first, min(first + batch, count)), len(narrow), net.low)
            fields = forth.fields(keys)
            on, tied = can_flip(fields, False, net.tie), fields == 0
            if net.tie == "keep":
                keys, on, work = _settings(back, keys, on, tied, work)
            else:
                moving = can_flip(back.fields(np.where(on, 1, net.low)), keys > 0, net.tie)
                kept = ~(moving.any(axis=1) | (tied.any(axis=1) & (net.tosses_coins)))
                keys, on = keys[kept], on[kept]
            states = np.empty((len(keys), net.size), bool)
            states[:, narrow], states[:, wide] = keys > 0, on
            yield states
            advance(len(fields))


def _settings(
    back: IntegerNet, keys: IntArray, on: BoolArray, tied: BoolArray, work: int
) -> tuple[IntArray, BoolArray, int]:
    """Try both values of each tied unit, for as long as every unit of the key can still hold.

    A key unit's slack is its field, signed by its own value, if all open ties go its way.
    """
    signs, swings = np.where(keys > 0, 1, -1), back.weights * (1 - back.low)
    helping = [IntegerNet(np.maximum(s * swings, 0), back.offsets, 0, "keep") for s in (1, -1)]
    slacks = signs * back.fields(np.where(on, 1, back.low))
    slacks += np.where(keys > 0, *(each.fields(tied.view(np.int8)) for each in helping))
    rows = np.flatnonzero((slacks >= 0).all(axis=1))
    on, slacks = on[rows], slacks[rows]
    for unit in np.flatnonzero(tied[rows].any(axis=0)):
        open_here = tied[rows, unit]
        gains = signs[rows] * swings[:, unit] * open_here[:, None]
        if_off, if_on = slacks - np.maximum(gains, 0), slacks + np.minimum(gains, 0)
        stay, rise = (if_off >= 0).all(axis=1), (if_on >= 0).all(axis=1) & open_here
        risen = on[rise]
        risen[:, unit] = True
        rows, on = np.append(rows[stay], rows[rise]), np.concatenate((on[stay], risen))
        slacks = np.concatenate((if_off[stay], if_on[rise]))
        work += max(len(rows) - len(keys), 0) * (on.shape[1] + keys.shape[1])
        afford(_JOB, work * _TIED_UNIT, _TIED_REMEDY)
    return keys[rows], on, work
