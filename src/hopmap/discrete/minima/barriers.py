"""The lowest passes between states, and the tree in which minima join."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import IntArray, magnitude
from hopmap.exact.states import State
from hopmap.kernels.integer import IntegerNet, all_doubled_energies, decode
from hopmap.limits import afford, counted_work
from hopmap.progress import progress

_MOST_TREE_UNITS = 22
_TREE_ENTRY, _FLOODED_STATE = 600, 40_000


@dataclass(frozen=True)
class Valley:
    """A leaf `state` with its energy, or the `parts` that join at `energy`.

    Energies are in the network's `energy_form`. A fork's `state` is its first leaf.
    """

    energy: Fraction
    state: State
    parts: tuple["Valley", ...] = ()


def barrier_tree(network: Hopfield, states: Sequence[State]) -> Valley:
    """Return the tree in which `states`, such as the stable ones, join as the energy rises."""
    net, remedy = network.reported_integers, "Ask 'barrier' between two nearby states."
    afford("The tree of barriers", 2**net.size * net.size * _TREE_ENTRY, remedy)
    energies = all_doubled_energies(net)
    order = _ascending(energies)
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    regions = _regions(ranks, order, [state.code for state in states])
    valleys = {int(ranks[x.code]): Valley(network.reported_energy(x), State(x)) for x in states}
    leaders: dict[int, int] = {}
    for rank, one, other in _passes(ranks, regions):
        if len(valleys) == 1:
            break
        one, other = _leader(leaders, one), _leader(leaders, other)
        if one != other:
            leaders[other] = one
            if met := [valleys.pop(region) for region in (one, other) if region in valleys]:
                valleys[one] = _joined(met, network.reported_of_doubled(int(energies[order[rank]])))
    return valleys.popitem()[1]


def pass_energy(network: Hopfield, start: State, end: State) -> Fraction:
    """Return the reported energy at the top of the best path of single flips between two states."""
    if network.size <= _MOST_TREE_UNITS:
        return barrier_tree(network, [start, end]).energy
    # Each flood takes its lowest neighbour next, so neither rises higher than it must.
    floods = [_flood(network.reported_integers, state.code) for state in (start, end)]
    wet: tuple[set[int], set[int]] = set(), set()
    heights, remedy = [], "Ask about states that are closer together."
    with counted_work("Searching for a pass", remedy) as spend:
        while True:
            for side in (0, 1):
                height, code = next(floods[side])
                heights.append(height)
                if code in wet[1 - side]:
                    return network.reported_of_doubled(max(heights))
                wet[side].add(code)
            spend(2 * network.size * _FLOODED_STATE)


def best_path(network: Hopfield, start: State, end: State, top: Fraction) -> list[State]:
    """Return a shortest path of single flips that does not pass the reported energy `top`."""
    import networkx as nx

    units, size = network.units, network.size
    low = [
        state
        for state in units.every_state(size)
        if network.energy_sign * (network.reported_energy(state) - top) <= 0
    ]
    flips = nx.Graph((state, units.flipped(state, unit)) for state in low for unit in range(size))
    return list(nx.shortest_path(flips.subgraph(low), start, end))


def _flood(net: IntegerNet, start: int) -> Iterator[tuple[int, int]]:
    """Yield doubled energies and codes, each time of the lowest state beside those yielded."""
    bonds, own = net.weights + net.weights.T, net.weights.diagonal()
    bits = [1 << bit for bit in reversed(range(net.size))]
    state = decode(start, net.size, net.low)
    shore, seen = [(int(net.doubled_energies(state)), start)], {start}
    pulls = bonds @ state + 2 * net.offsets
    while shore:
        height, code = heapq.heappop(shore)
        yield height, code
        state, before = decode(code, net.size, net.low), state
        changed = state != before
        pulls += bonds[:, changed] @ (state - before)[changed]
        moves = 1 + net.low - 2 * state
        for bit, fall in zip(bits, (moves * (pulls + own * moves)).tolist(), strict=True):
            if code ^ bit not in seen:
                seen.add(code ^ bit)
                heapq.heappush(shore, (height - fall, code ^ bit))


def _ascending(energies: IntArray) -> IntArray:
    """Return the codes in order of energy, and equal energies in order of code."""
    if energies.dtype != object:
        return energies.argsort(kind="stable")
    # Python integers sort slowly unless they are nearly in order, so sort their top bits first.
    shift = max(magnitude(energies).bit_length() - 62, 0)
    order = (energies >> shift).astype(np.int64).argsort(kind="stable")
    return order[energies[order].argsort(kind="stable")]


def _regions(ranks: IntArray, order: IntArray, leaves: Sequence[int]) -> IntArray:
    """Return the rank of the leaf or minimum where steepest descent from each state stops."""
    lowest = ranks.copy()
    for bit in range(len(ranks).bit_length() - 1):
        pairs = lowest.reshape(-1, 2, 1 << bit)
        np.minimum(pairs, ranks.reshape(pairs.shape)[:, ::-1], out=pairs)
    lowest[leaves] = ranks[leaves]
    down = lowest[order]
    while ((further := down.take(down)) != down).any():
        down = further
    return down.take(ranks)


def _passes(ranks: IntArray, regions: IntArray) -> Iterator[tuple[int, int, int]]:
    """Yield the rank of the lowest pass between each two adjacent regions, and those, ascending."""
    size = len(ranks).bit_length() - 1
    found = []
    with progress("Searching for passes", size) as advance:
        for bit in range(size):
            one, other = regions.reshape(-1, 2, 1 << bit).swapaxes(0, 1)
            border = one != other
            pairs = one[border].astype(np.int64) << size | other[border]
            heights = np.maximum(*ranks.reshape(-1, 2, 1 << bit).swapaxes(0, 1))[border]
            distinct, which = np.unique(pairs, return_inverse=True)
            least = np.full(len(distinct), len(ranks), np.int32)
            np.minimum.at(least, which, heights)
            found.append(np.stack((least, *np.divmod(distinct, len(ranks))), axis=1))
            advance(1)
    passes = np.concatenate(found)
    for row in passes[passes[:, 0].argsort()]:
        yield tuple(row.tolist())


def _leader(leaders: dict[int, int], region: int) -> int:
    while region in leaders:
        above = leaders[region]
        leaders[region] = leaders.get(above, above)
        region = above
    return region


def _joined(valleys: list[Valley], energy: Fraction) -> Valley:
    """Join valleys at an energy; those already joined at that energy become one fork."""
    if len(valleys) == 1:
        return valleys[0]
    parts: list[Valley] = []
    for valley in valleys:
        parts += valley.parts if valley.parts and valley.energy == energy else [valley]
    parts.sort(key=lambda part: part.state)
    return Valley(energy, parts[0].state, tuple(parts))
