"""The exact distribution after some steps at T = 0, over the states that those steps reach."""

from fractions import Fraction

import numpy as np

from hopmap.exact.integers import IntArray
from hopmap.kernels.integer import IntegerNet
from hopmap.kernels.moves import Blocks, Moves, moves, whole_weight
from hopmap.limits import afford, counted_work
from hopmap.progress import progress

_JOB = "Following several steps at T = 0"
_REMEDY = "Ask for fewer steps, for one state with 'to', or for a sampled run (`sample`)."
_WORK_PER_CELL, _WORK_PER_WORD = 890, 30
_BATCH_CELLS = 1 << 22


def after_steps(
    net: IntegerNet, blocks: Blocks | None, starts: IntArray, steps: int, to: IntArray | None = None
) -> tuple[IntArray, list[Fraction]]:
    """Return the states that `steps` steps can lead to from one of `starts`, and their chances.

    States are rows of signs (see `moves`). With `to`, only that state's chance need be right.
    """
    states, (sources, targets, weights) = _reach(net, blocks, starts, steps, to)
    whole = whole_weight(net, blocks)
    if (weights == whole).all():
        successors = np.arange(len(states))
        successors[sources] = targets
        ends = _jumped(successors, steps)[: len(starts)]
        masses, whole = np.bincount(ends, minlength=len(states)).astype(object), 1
    else:
        words = steps * (len(sources) + 20) * (steps * whole.bit_length() // 64 + 20)
        remedy = "Ask for fewer steps, or for `absorption`, which is their limit."
        afford("Exact fractions after many steps", _WORK_PER_WORD * words, remedy)
        masses = (np.arange(len(states)) < len(starts)).astype(np.int8).astype(object)
        with progress(_JOB, steps) as advance:
            for _ in range(steps):
                moved, masses = masses[sources] * weights, np.zeros_like(masses)
                np.add.at(masses, targets, moved)
                advance(1)
    held, denominator = masses.nonzero()[0], len(starts) * whole**steps
    return states[held], [Fraction(mass, denominator) for mass in masses[held]]


def _jumped(successors: IntArray, steps: int) -> IntArray:
    """Return where `steps` certain moves take each node."""
    ends = np.arange(len(successors))
    while steps:
        ends = successors[ends] if steps & 1 else ends
        successors, steps = successors[successors], steps >> 1
    return ends


def _reach(
    net: IntegerNet, blocks: Blocks | None, starts: IntArray, steps: int, to: IntArray | None
) -> tuple[IntArray, list[IntArray]]:
    """Return the states within `steps`, starts first, and sources, targets and weights."""
    numbers = {row.tobytes(): number for number, row in enumerate(starts)}
    found, edges = [starts], [(np.zeros(0, np.intp),) * 2 + (np.zeros(0, object),)]
    at_once = max(1, _BATCH_CELLS // net.size**2)
    with counted_work(_JOB, _REMEDY) as spend:
        while len(layer := found[-1]) and len(found) <= steps:
            first, new = len(numbers) - len(layer), []
            for top in range(0, len(layer), at_once):
                step = _every_move(net, blocks, layer[top : top + at_once])
                kept = np.ones(len(step.sources), bool)
                if to is not None and blocks is None:
                    kept = (step.signs != to).sum(axis=1) <= steps - len(found)
                signs, known = step.signs[kept], len(numbers)
                spend(_WORK_PER_CELL * signs.size)
                targets = np.array(
                    [numbers.setdefault(s.tobytes(), len(numbers)) for s in signs], np.intp
                )
                reached, where = np.unique(targets, return_index=True)
                new.append(signs[where[reached >= known]])
                edges.append((step.sources[kept] + first + top, targets, step.weights[kept]))
            found.append(np.concatenate(new))
    return np.concatenate(found), list(map(np.concatenate, zip(*edges, strict=True)))


def _every_move(net: IntegerNet, blocks: Blocks | None, signs: IntArray) -> Moves:
    """Return the moves from each row, staying included, with Python integers for weights."""
    step = moves(net, blocks, signs)
    rests = np.full(len(signs), whole_weight(net, blocks), object)
    np.subtract.at(rests, step.sources, step.weights.astype(object))
    resting = rests.nonzero()[0]
    return Moves(
        np.concatenate((step.sources, resting)),
        np.concatenate((step.signs, signs[resting])),
        np.concatenate((step.weights.astype(object), rests[resting])),
    )
