"""The explorer: where runs end at T = 0, from all states or from those that given starts reach."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice
from math import gcd

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray
from hopmap.kernels.chains import Chain
from hopmap.kernels.digraph import Digraph, Groups
from hopmap.kernels.integer import TINY, IntegerNet, decode, encode
from hopmap.kernels.moves import (
    CHUNK,
    Blocks,
    block_successors,
    flips_and_ties,
    moves,
    swept_successors,
    synchronous_successors,
    unfolded,
    whole_weight,
)
from hopmap.limits import CERTAIN_ENDINGS, CHANCE_ENDINGS, LISTED, afford, counted_work
from hopmap.progress import progress

_BATCH_STATES = 1 << 12
_BATCH_CELLS = 1 << 24

REACHED_UNIT = 2800
"""The operations that each unit of a state that is reached costs, with all its moves."""
_ROUND_UNIT, _TRANSITION = 120_000, 2400

_RUNS_REMEDY = (
    'With update = "sequential" and no coin ties there is only one run. If that is too long, ask '
    "for its 'trajectory' over a given number of steps."
)


class Flow:
    """A deterministic map on the nodes 0, 1, ..., with the same questions as a `Chain`.

    One that `is_odd` is the same map with the nodes counted from the other end, and is given by
    the first half of its `successors`.

    Attributes
    ----------
    attractors : Groups
        The nodes of each fixed point or cycle.
    """

    def __init__(self, successors: IntArray, is_odd: bool = False) -> None:
        self._given, self._count = successors, len(successors) * (2 if is_odd else 1)
        # After a step or two few nodes are left, so the rest of the work is done on those.
        self._image, self._masses, onward = _odd_image(successors) if is_odd else _image(successors)
        cyclic, landings = _landings(onward)
        lowest = _lowest_of_cycles(_restricted(onward, cyclic, spare=np.empty_like(onward)))
        numbers = np.cumsum(lowest == np.arange(len(lowest), dtype=np.int32), dtype=np.int32) - 1
        self._image_ends = numbers.take(lowest).take(landings)
        self.attractors = Groups(self._image.take(cyclic), lowest)

    def shares(self, start: int | None = None) -> list[Fraction]:
        """Return the probability of ending in each attractor, from one node or a uniform start."""
        if start is not None:
            return [Fraction(int(self._ends[start] == end)) for end in range(len(self.attractors))]
        counts = np.zeros(len(self.attractors), np.int32)
        np.add.at(counts, self._image_ends, self._masses)
        sizes, places = np.unique(counts, return_inverse=True)
        shares = np.array([Fraction(size, self._count) for size in sizes.tolist()])
        return list(shares.take(places).tolist())

    def basin(self, attractor: int) -> tuple[BoolArray, BoolArray]:
        """Return which nodes can end in an attractor, and which must: here the same."""
        inside = self._ends == attractor
        return inside, inside

    def chances(self, attractor: int) -> tuple[IntArray, int]:
        """Return every node's probability of ending in an attractor: numerators, denominator."""
        return self.basin(attractor)[0].view(np.int8), 1

    def expected_steps(self, start: int) -> Fraction:
        """Return the number of steps from a node to its attractor."""
        end, steps = set(self.attractors[self._ends[start]]), 0
        while start not in end:
            start, steps = int(self._successors[start]), steps + 1
        return Fraction(steps)

    @cached_property
    def _successors(self) -> IntArray:
        return unfolded(self._given, self._count) if len(self._given) < self._count else self._given

    @cached_property
    def _ends(self) -> IntArray:
        ends = np.full(self._count, -1, np.int32)
        ends[self._image] = self._image_ends
        while ends.min() < 0:  # The image is at most two steps away.
            for chunk in _chunks(len(ends)):
                ends[chunk] = ends.take(self._successors[chunk])
        return ends


Endings = Flow | Chain


def all_endings(net: IntegerNet, blocks: Blocks | None) -> Endings:
    """Return the flow or chain whose nodes are the codes of all states.

    No `blocks` means random update.
    """
    (CHANCE_ENDINGS if blocks is None else CERTAIN_ENDINGS).enforce(net.size)
    if blocks == (tuple(range(net.size)),) and not net.tosses_coins:
        if net.size <= TINY:
            return Flow(synchronous_successors(net))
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
    states = _keys(starts)
    numbers = {state: number for number, state in enumerate(states)}
    edges, done, paid = _Edges(net, blocks), 0, 0
    at_once = max(1, min(_BATCH_STATES, _BATCH_CELLS // net.size**2))
    with counted_work("Following every run", _RUNS_REMEDY) as spend:
        while batch := states[done : done + at_once]:
            step = moves(net, blocks, _signs(batch))
            targets = [numbers.setdefault(state, len(numbers)) for state in _keys(step.signs)]
            # The states that are new are the last ones to have been numbered.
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


def _limit_attractors(states: int) -> None:
    LISTED.enforce(states, "Listing attractors", "Ask 'recall' or 'absorption' from one state.")


def _chunks(count: int) -> list[slice]:
    """NumPy widens indices before it uses them, which is quick only within the cache."""
    return [slice(first, min(first + CHUNK, count)) for first in range(0, count, CHUNK)]


def _image(successors: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """Return the nodes that a step or two reach, how many lead to each, and the map on them."""
    masses = np.zeros(len(successors), np.int32)
    for chunk in _chunks(len(successors)):
        np.add.at(masses, successors[chunk], np.int32(1))
    if (reached := np.count_nonzero(masses)) == len(successors):
        _limit_attractors(len(successors))  # All are on cycles: refuse before memory is spent.
    elif reached > max(len(successors) // 8, CHUNK):
        masses = _pushed(successors, masses)
    image = np.flatnonzero(masses > 0)
    return image, masses.take(image), _restricted(successors, image, spare=masses)


def _odd_image(half: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """Return the `_image` of an odd map, with each node and its mirror image counted together."""
    count, masses = 2 * len(half), np.zeros(len(half), np.int32)
    for chunk in _chunks(len(half)):
        np.add.at(masses, np.minimum(half[chunk], count - 1 - half[chunk]), np.int32(1))
    if np.count_nonzero(masses) == len(half):
        _limit_attractors(count)
    image = np.flatnonzero(masses > 0)
    own, targets, reached = masses.take(image), half.take(image), 2 * len(image)
    masses[image] = np.arange(len(image), dtype=np.int32)
    places = masses.take(np.minimum(targets, count - 1 - targets))
    onward = np.where(targets < len(half), places, reached - 1 - places)
    return unfolded(image, count), np.concatenate((own, own[::-1])), unfolded(onward, reached)


def _pushed(successors: IntArray, masses: IntArray) -> IntArray:
    """Return what each node holds after all have passed their `masses` on."""
    later = np.zeros(len(masses), np.int32)
    for chunk in _chunks(len(masses)):
        held = np.flatnonzero(masses[chunk] > 0)
        np.add.at(later, successors[chunk].take(held), masses[chunk].take(held))
    return later


def _restricted(successors: IntArray, nodes: IntArray, spare: IntArray) -> IntArray:
    """Return the map on `nodes`, which it must not leave, with those numbered from 0.

    It overwrites a `spare` array, since fresh memory costs more than the work.
    """
    spare[nodes] = np.arange(len(nodes), dtype=np.int32)
    return spare.take(successors.take(nodes))


def _landings(successors: IntArray) -> tuple[IntArray, IntArray]:
    """Return the nodes on cycles, and for each node the place among them of one on its own cycle.

    Each round keeps the nodes that a step reaches, and doubles the step.
    """
    is_reached = np.zeros(len(successors), bool)
    is_reached[successors] = True
    image = np.flatnonzero(is_reached)
    if len(image) == len(successors):
        _limit_attractors(len(image))
        return image, successors
    numbers = np.empty(len(successors), np.int32)
    onward = _restricted(successors, image, spare=numbers)
    cyclic, landings = _landings(onward.take(onward))
    numbers[image] = landings
    return image.take(cyclic), numbers.take(successors)


def _lowest_of_cycles(permutation: IntArray) -> IntArray:
    """Return the lowest node of each node's cycle, looking twice as far ahead in each round."""
    lowest = np.arange(len(permutation), dtype=np.int32)
    while ((ahead := lowest.take(permutation)) < lowest).any():
        lowest, permutation = np.minimum(lowest, ahead), permutation.take(permutation)
    return lowest
