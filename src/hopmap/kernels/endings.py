"""Build the flow or chain of a network: over all states, or over those that given starts reach."""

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
from hopmap.limits import Limit
from hopmap.progress import progress

Endings = Flow | Chain

_BATCH_STATES = 1 << 12
_BATCH_CELLS = 1 << 24

_ONE_STATE = "Ask 'recall' or 'absorption' from one state"
FLOW_UNITS = Limit(
    "Where all runs end, under sequential or synchronous update", 26, "units", f"{_ONE_STATE}."
)
CHAIN_UNITS = Limit(
    "Where all runs end, under random update or coin ties",
    21,
    "units",
    f"{_ONE_STATE}. Sequential update without coin ties goes to {FLOW_UNITS.most} units.",
)
CHAIN_MOVES = Limit(
    "Where runs end, under random update or coin ties",
    25_000_000,
    "transitions",
    "Use sequential update without coin ties.",
)
REACH = Limit(
    "Following every run that chance allows",
    21_000_000,
    "states × units that may change",
    'With update = "sequential" and no coin ties there is one run, which can be followed.',
)
RUN_LENGTH = Limit(
    "Following a run that has not yet repeated",
    500_000,
    "steps × units",
    "Ask for its 'trajectory' over a given number of steps.",
)


def all_endings(net: IntegerNet, blocks: Blocks | None) -> Endings:
    """Return the flow or chain whose nodes are the codes of all states.

    No `blocks` means random update.
    """
    (CHAIN_UNITS if blocks is None else FLOW_UNITS).enforce(net.size)
    if blocks == (tuple(range(net.size)),) and net.tie != "coin":
        return Flow(synchronous_successors(net))
    flips, ties = flips_and_ties(net)
    if blocks is None:
        return Chain(_flip_graph(flips, ties), net.size * (1 if ties is None else 2))
    if ties is None:
        return Flow(block_successors(flips, blocks))
    CHAIN_UNITS.enforce(net.size)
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
    edges, done, rounds = _Edges(net, blocks), 0, 0
    at_once = max(1, min(_BATCH_STATES, _BATCH_CELLS // net.size**2))
    with progress("Following runs") as advance:
        while batch := states[done : done + at_once]:
            step = moves(net, blocks, _signs(batch))
            targets = [numbers.setdefault(state, len(numbers)) for state in _keys(step.signs)]
            states += [*islice(reversed(numbers), len(numbers) - len(states))][::-1]
            edges.add(step.sources + done, np.array(targets, np.int32), step.weights)
            done, rounds = done + len(batch), rounds + 1
            for limit, amount in ((REACH, len(states)), (RUN_LENGTH, rounds)):
                if amount * net.size > limit.most:
                    raise limit.error()
            advance(len(batch))
    return edges.endings(len(states)), _signs(states)


def _keys(signs: IntArray) -> list[bytes]:
    rows: IntArray = np.ascontiguousarray(signs, np.int8).view(f"V{signs.shape[1]}")
    return list(rows.ravel().tolist())


def _signs(states: list[bytes]) -> IntArray:
    return np.frombuffer(b"".join(states), np.int8).reshape(len(states), -1)


def _flip_graph(flips: IntArray, ties: IntArray | None) -> Digraph:
    """Return the graph of single flips. A certain flip weighs twice as much as a tied one."""
    degrees = np.bitwise_count(flips).astype(np.int64)
    CHAIN_MOVES.enforce(int(degrees.sum()))
    targets, weights = [], []
    for first in range(0, len(flips), _BATCH_STATES):
        masks = flips[first : first + _BATCH_STATES].astype("<i4").view(np.uint8)
        places = np.unpackbits(masks, bitorder="little").view(bool).nonzero()[0].astype(np.int32)
        sources, bits = (places >> 5) + first, 1 << (places & 31)
        targets.append(sources ^ bits)
        if ties is not None:
            weights.append(np.int8(1) + (ties[sources] & bits == 0))
    return Digraph(degrees, np.concatenate(targets), np.concatenate(weights) if weights else None)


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
        if self.count > CHAIN_MOVES.most:
            raise CHAIN_MOVES.error()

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
