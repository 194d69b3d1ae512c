"""All stable states of a network, exactly.

Floats only discard states that are provably unstable; what they cannot prove, integers decide.
"""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray
from hopmap.kernels.branching import SEARCH, search_order, solutions
from hopmap.kernels.codes import decode
from hopmap.kernels.integer import IntegerNet
from hopmap.kernels.margins import Floats, Margins, twin_classes
from hopmap.limits import Limit

UNITS = Limit(SEARCH.job, 2_000, "units", SEARCH.remedy)
LISTED = Limit(
    "Listing states",
    1_000_000,
    "states",
    "Ask stable_count for the number of stable states, or stable about one state.",
)
LISTED_ENTRIES = Limit(LISTED.job, 200_000_000, "entries (states × units)", LISTED.remedy)
FEW_UNITS = 12
BATCH_ENTRIES = 1 << 18


def stable_states(net: IntegerNet) -> BoolArray:
    """Return the stable states in ascending order: a row for each, true where a unit is on.

    Examples
    --------
    >>> rivals = IntegerNet(np.array([[0, -2], [-2, 0]]), np.array([1, 1]), low=0, tie="keep")
    >>> stable_states(rivals).tolist()
    [[False, True], [True, False]]
    """
    return listed(stable_batches(net), net.size)


def stable_count(net: IntegerNet) -> int:
    """Return the number of stable states, which may be more than can be listed."""
    return sum(map(len, stable_batches(net)))


def stable_batches(net: IntegerNet) -> Iterator[BoolArray]:
    """Yield every stable state once, in batches and in no particular order."""
    if net.size <= FEW_UNITS:
        states = _all_states(net.size, net.low)
        yield states[~net.unstable(states).any(axis=1)] > 0
        return
    UNITS.enforce(net.size)
    margins = Margins.of(net)
    merged, spread = _merge_twins(margins.matrix)
    width = BATCH_ENTRIES // net.size
    for block in solutions(merged, pinned=2 if margins.mirrored else 1):
        for start in range(0, block.shape[1], width):
            found = margins.stable_among(spread @ block[:, start : start + width])
            yield np.concatenate((found, ~found)) if margins.mirrored else found


def _merge_twins(matrix: Floats) -> tuple[Floats, Floats]:
    """Return the leaders' inequalities in search order, and the map from them to all units."""
    leaders, ties = twin_classes(matrix)
    kept = np.unique(leaders)
    spread = (leaders[:, None] == kept) * ties[:, None]
    merged = matrix[kept] @ spread
    order = np.append(0, 1 + search_order(merged[1:, 1:]))
    return merged[np.ix_(order, order)], spread[:, order]


def listed(batches: Iterable[BoolArray], size: int) -> BoolArray:
    """Return the states of all batches in ascending order, or refuse once they are too many."""
    kept, count = [np.zeros((0, size), bool)], 0
    for batch in batches:
        kept.append(batch)
        count += len(batch)
        if count > LISTED.most:
            raise LISTED.error()
        if count * size > LISTED_ENTRIES.most:
            raise LISTED_ENTRIES.error()
    states = np.concatenate(kept)
    return states[np.lexsort(np.packbits(states, axis=1).T[::-1])]


@cache
def _all_states(size: int, low: int) -> IntArray:
    return decode(np.arange(1 << size), size, low).astype(np.int64)
