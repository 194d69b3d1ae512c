"""Build the flow or chain of a network: over all states, or over those that given starts reach."""

from dataclasses import dataclass
from itertools import islice
from math import gcd

import numpy as np

from hopmap.exact.integers import IntArray
from hopmap.kernels.chains import Chain
from hopmap.kernels.codes import decode, encode
from hopmap.kernels.digraph import Digraph
from hopmap.kernels.flows import Flow
from hopmap.kernels.integer import IntegerNet
from hopmap.kernels.moves import moves, whole_weight
from hopmap.kernels.successors import (
    Blocks,
    block_successors,
    flips_and_ties,
    synchronous_successors,
)
from hopmap.limits import CERTAIN_ENDINGS, CHANCE_ENDINGS, afford, counted_work
from hopmap.progress import progress

Endings = Flow | Chain

_BATCH_STATES = 1 << 12
_BATCH_CELLS = 1 << 24

REACHED_UNIT = 2800
"""The operations that each unit of a state that is reached costs, with all its moves."""
_ROUND_UNIT, _TRANSITION = 120_000, 2400

_RUNS_REMEDY = (
    'With update = "sequential" and no coin ties there is only one run. If that is too long, ask '
    "for its 'trajectory' over a given number of steps."
)


def all_endings(net: IntegerNet, blocks: Blocks | None) -> Endings:
    """Return the flow or chain whose nodes are the codes of all states.

    No `blocks` means random update.
    """
    (CHANCE_ENDINGS if blocks is None else CERTAIN_ENDINGS).enforce(net.size)
    if blocks == (tuple(range(net.size)),) and not net.tosses_coins:
        return Flow(synchronous_successors(net))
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

    States are rows of signs (see `moves`). The starts are the first nodes.
    """
    states = _keys(starts)
    numbers = {state: number for number, state in enumerate(states)}
    edges, done, paid = _Edges(net, blocks), 0, 0
    at_once = max(1, min(_BATCH_STATES, _BATCH_CELLS // net.size**2))
    with counted_work("Following every run", _RUNS_REMEDY) as spend:
        while batch := states[done : done + at_once]:
            step = moves(net, blocks, _signs(batch))
            targets = [numbers.setdefault(state, len(numbers)) for state in _keys(step.signs)]
            states += [*islice(reversed(numbers), len(numbers) - len(states))][::-1]
            edges.add(step.sources + done, np.array(targets, np.int32), step.weights)
            spend(net.size * max((len(states) - paid) * REACHED_UNIT, _ROUND_UNIT))
            done, paid = done + len(batch), len(states)
    return edges.endings(len(states)), _signs(states)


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
        self.parts: list[tuple[IntArray, IntArray, IntArray]] = []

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
            successors = np.arange(nodes, dtype=np.int32)
            successors[sources] = targets
            return Flow(successors)
        weights //= common
        degrees = np.bincount(sources, minlength=nodes)
        graph = Digraph(degrees, targets, weights if weights.max() > 1 else None)
        return Chain(graph, self.whole // common)
