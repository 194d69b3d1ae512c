"""The explorer: where runs go at T = 0, from all states or from those that given starts reach."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, islice
from math import gcd

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray
from hopmap.kernels.chains import Chain
from hopmap.kernels.digraph import Digraph
from hopmap.kernels.flow import Flow
from hopmap.kernels.integer import TINY, IntegerNet, decode, encode
from hopmap.kernels.moves import (
    Blocks,
    block_successors,
    flips_and_ties,
    moves,
    swept_successors,
    whole_weight,
)
from hopmap.limits import CERTAIN_ENDINGS, CHANCE_ENDINGS, afford, counted_work
from hopmap.progress import progress

_BATCH_STATES = 1 << 12
_BATCH_CELLS = 1 << 24

REACHED_UNIT = 2800
"""The operations that each unit of a state that is reached costs, with all its moves."""
_ROUND_UNIT, _TRANSITION, _WORD = 120_000, 2400, 30

_STEPS_JOB = "Following several steps at T = 0"
_RUNS_REMEDY = (
    'With update = "sequential" and no coin ties there is only one run. If that is too long, ask '
    "for its 'trajectory' over a given number of steps."
)


Endings = Flow | Chain


def all_endings(net: IntegerNet, blocks: Blocks | None) -> Endings:
    """Return the flow or chain whose nodes are the codes of all states.

    No `blocks` means random update.
    """
    (CHANCE_ENDINGS if blocks is None else CERTAIN_ENDINGS).enforce(net.size)
    if net.size > TINY and blocks == (tuple(range(net.size)),) and not net.tosses_coins:
        return Flow(swept_successors(net), net.is_odd)
    flips, ties = flips_and_ties(net)
    if blocks is None:
        return Chain(_flip_graph(flips, ties), net.size * (1 if ties is None else 2))
    if ties is None:
        return Flow(block_successors(flips, blocks))
    CHANCE_ENDINGS.enforce(net.size)
    edges = _Edges(net, blocks)
    with progress("Updating every state", len(flips)) as advance:
        for first in range(0, len(flips), _BATCH_STATES):
            codes = np.arange(first, min(first + _BATCH_STATES, len(flips)))
            step = moves(net, blocks, decode(codes, net.size, -1))
            edges.add(codes[step.sources], encode(step.signs), step.weights)
            advance(len(codes))
    return edges.endings(len(flips))


def reached_endings(
    net: IntegerNet, blocks: Blocks | None, starts: IntArray
) -> tuple[Endings, IntArray]:
    """Return the flow or chain of the states reached from distinct `starts`, and those states.

    States are rows of signs (see `new_signs`). The starts are the first nodes.
    """
    with counted_work("Following every run", _RUNS_REMEDY) as spend:
        edges, states = _explored(net, blocks, starts, spend)
    return edges.endings(len(states)), states


def after_steps(
    net: IntegerNet, blocks: Blocks | None, starts: IntArray, steps: int, to: IntArray | None = None
) -> tuple[IntArray, list[Fraction]]:
    """Return the states that `steps` steps lead to from equally likely `starts`, and their chances.

    With `to`, only that state's chance need be right.
    """
    remedy = "Ask for fewer steps, for one state with 'to', or for a sampled run (`sample`)."
    with counted_work(_STEPS_JOB, remedy) as spend:
        edges, states = _explored(net, blocks, starts, spend, steps, to)
    masses, whole = edges.after(steps, len(starts), len(states))
    held = masses.nonzero()[0]
    return states[held], [Fraction(mass, whole) for mass in masses[held].tolist()]


def _explored(
    net: IntegerNet,
    blocks: Blocks | None,
    starts: IntArray,
    spend: Callable[[float], None],
    steps: int | None = None,
    to: IntArray | None = None,
) -> tuple["_Edges", IntArray]:
    """Number the states within `steps` of the `starts`, nearest first, and gather their moves.

    A random update that leaves too few steps to reach `to` leads to the node −1.
    """
    states = _keys(starts)
    numbers = {state: number for number, state in enumerate(states)}
    edges, done, paid = _Edges(net, blocks), 0, 0
    at_once = max(1, min(_BATCH_STATES, _BATCH_CELLS // net.size**2))
    for taken in count():
        layer, first, done = states[done:], done, len(states)
        if not layer or taken == steps:
            break
        for top in range(0, len(layer), at_once):
            step = moves(net, blocks, _signs(layer[top : top + at_once]))
            near: BoolArray | slice = slice(None)
            if steps and to is not None and blocks is None:
                near = (step.signs != to).sum(axis=1) < steps - taken
            targets = np.full(len(step.sources), -1, np.int32)
            targets[near] = [numbers.setdefault(x, len(numbers)) for x in _keys(step.signs[near])]
            # The states that are new are the last ones to have been numbered.
            states += [*islice(reversed(numbers), len(numbers) - len(states))][::-1]
            edges.add(step.sources + first + top, targets, step.weights)
            spend(net.size * max((len(states) - paid) * REACHED_UNIT, _ROUND_UNIT))
            paid = len(states)
    return edges, _signs(states)


def _afford_transitions(count: int) -> None:
    remedy = "Use sequential update without coin ties."
    afford("Where runs end, under random update or coin ties", count * _TRANSITION, remedy)


def _keys(signs: IntArray) -> list[bytes]:
    rows: IntArray = np.ascontiguousarray(signs, np.int8).view(f"V{signs.shape[1]}")
    return list(rows.ravel().tolist())


def _signs(states: list[bytes]) -> IntArray:
    return np.frombuffer(b"".join(states), np.int8).reshape(len(states), -1)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Flips(Digraph):
    """The certain single flips in the masks `flips`, which reverse faster than other edges."""

    flips: IntArray

    def reversed(self) -> Digraph:
        arriving = np.zeros_like(self.flips)
        for place in range(len(self).bit_length() - 1):
            shape = (-1, 2, bit := 1 << place)
            arriving.reshape(shape)[...] |= (self.flips & bit).reshape(shape)[:, ::-1]
        return _flip_graph(arriving, None)


def _flip_graph(flips: IntArray, ties: IntArray | None) -> Digraph:
    """Return the graph of single flips. A certain flip weighs twice as much as a tied one."""
    degrees = np.bitwise_count(flips).astype(np.intp)
    _afford_transitions(int(degrees.sum()))
    targets, weights = [], []
    for first in range(0, len(flips), _BATCH_STATES):
        masks = flips[first : first + _BATCH_STATES].astype("<i4").view(np.uint8)
        places = np.unpackbits(masks, bitorder="little").view(bool).nonzero()[0].astype(np.int32)
        sources, bits = (places >> 5) + first, 1 << (places & 31)
        targets.append(sources ^ bits)
        if ties is not None:
            weights.append(np.int8(1) + (ties[sources] & bits == 0))
    if ties is None:
        return _Flips(degrees, np.concatenate(targets), flips=flips)
    return Digraph(degrees, np.concatenate(targets), np.concatenate(weights))


class _Edges:
    """Moves between numbered states, gathered in order of their sources."""

    def __init__(self, net: IntegerNet, blocks: Blocks | None) -> None:
        self.whole, self.count = whole_weight(net, blocks), 0
        self.parts: list[tuple[IntArray, ...]] = [(np.zeros(0, np.int8),) * 3]

    def add(self, sources: IntArray, targets: IntArray, weights: IntArray) -> None:
        moving = sources != targets
        sources, targets = sources[moving].astype(np.int32), targets[moving].astype(np.int32)
        self.parts.append((sources, targets, weights[moving]))
        self.count += len(sources)
        _afford_transitions(self.count)

    def endings(self, nodes: int) -> Endings:
        sources, targets, weights = map(np.concatenate, zip(*self.parts, strict=True))
        common = gcd(int(np.gcd.reduce(weights, initial=0)), self.whole)
        if common == self.whole:
            return Flow(_successors(nodes, sources, targets))
        weights //= common
        degrees = np.bincount(sources, minlength=nodes)
        graph = Digraph(degrees, targets, weights if weights.max() > 1 else None)
        return Chain(graph, self.whole // common)

    def after(self, steps: int, starts: int, nodes: int) -> tuple[IntArray, int]:
        """Return each node's chance after `steps`, from one of the first `starts`, over a whole."""
        sources, targets, weights = map(np.concatenate, zip(*self.parts, strict=True))
        room = nodes + 1  # The last place is the node −1.
        if (weights == self.whole).all():
            ends = _jumped(_successors(room, sources, targets), steps)[:starts]
            return np.bincount(ends % room, minlength=room)[:nodes], starts
        words = steps * (len(sources) + nodes + 20) * (steps * self.whole.bit_length() // 64 + 20)
        remedy = "Ask for fewer steps, or for `absorption`, which is their limit."
        afford("Exact fractions after many steps", _WORD * words, remedy)
        weights, stays = weights.astype(object), np.full(room, self.whole, object)
        np.subtract.at(stays, sources, weights)
        masses = np.zeros(room, object)
        masses[:starts] = 1
        with progress(_STEPS_JOB, steps) as advance:
            for _ in range(steps):
                moved, masses = masses[sources] * weights, masses * stays
                np.add.at(masses, targets, moved)
                advance(1)
        return masses[:nodes], starts * self.whole**steps


def _successors(nodes: int, sources: IntArray, targets: IntArray) -> IntArray:
    successors = np.arange(nodes, dtype=np.int32)
    successors[sources] = targets
    return successors


def _jumped(successors: IntArray, steps: int) -> IntArray:
    """Return where `steps` certain moves take each node."""
    ends = np.arange(len(successors))
    while steps:
        ends = successors[ends] if steps & 1 else ends
        successors, steps = successors[successors], steps >> 1
    return ends
