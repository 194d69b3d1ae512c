"""The lowest passes between states: paths of single flips whose highest energy is least."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hopmap.exact.integers import IntArray, magnitude
from hopmap.kernels.integer import IntegerNet, all_doubled_energies, decode
from hopmap.limits import afford, counted_work
from hopmap.progress import progress

MOST_TREE_UNITS = 22
_TREE_ENTRY, _FLOODED_STATE = 600, 40_000


@dataclass(frozen=True)
class Valley:
    """One state, or the `parts` that join when the doubled energy reaches `height`.

    `code` is the state, or the first one of the parts.
    """

    height: int
    code: int
    parts: tuple["Valley", ...] = ()


def barrier_tree(net: IntegerNet, leaves: Sequence[int]) -> Valley:
    """Return the tree in which the states with the codes `leaves` join as the energy rises."""
    remedy = "Ask 'barrier' between two nearby states."
    afford("The tree of barriers", 2**net.size * net.size * _TREE_ENTRY, remedy)
    energies = all_doubled_energies(net)
    order = _ascending(energies)
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    regions = _regions(ranks, order, leaves)
    valleys = {int(ranks[code]): Valley(int(energies[code]), code) for code in leaves}
    leaders: dict[int, int] = {}
    for rank, one, other in _passes(ranks, regions):
        if len(valleys) == 1:
            break
        one, other = _leader(leaders, one), _leader(leaders, other)
        if one != other:
            leaders[other] = one
            met = [valleys.pop(region) for region in (one, other) if region in valleys]
            if met:
                valleys[one] = _joined(met, int(energies[order[rank]]))
    return valleys.popitem()[1]


def pass_height(net: IntegerNet, start: int, end: int) -> int:
    """Return the least doubled energy that a path of single flips between two codes must reach."""
    if net.size <= MOST_TREE_UNITS:
        return barrier_tree(net, [start, end]).height
    # Each flood takes its lowest neighbour next, so neither rises higher than it must.
    floods = _flood(net, start), _flood(net, end)
    wet: tuple[set[int], set[int]] = set(), set()
    heights: list[int] = []
    with counted_work(
        "Searching for a pass", "Ask about states that are closer together."
    ) as spend:
        while True:
            for side in (0, 1):
                height, code = next(floods[side])
                heights.append(height)
                if code in wet[1 - side]:
                    return max(heights)
                wet[side].add(code)
            spend(2 * net.size * _FLOODED_STATE)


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


def _joined(valleys: list[Valley], height: int) -> Valley:
    """Join valleys at a height; those already joined at that height become one fork."""
    if len(valleys) == 1:
        return valleys[0]
    parts = [
        part
        for valley in valleys
        for part in (valley.parts if valley.parts and valley.height == height else (valley,))
    ]
    parts.sort(key=lambda part: part.code)
    return Valley(height, parts[0].code, tuple(parts))
