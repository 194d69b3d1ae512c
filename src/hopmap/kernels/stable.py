"""All stable states of a network, exactly.

Floats only discard states that are provably unstable; what they cannot prove, integers decide.

In the search every state is a vector s of ±1 with an extra entry in front that is always +1 and
carries the offsets. Unit i is stable when its *margin*, ``s[i] * (matrix[i] @ s)``, is not
negative: the coding, the tie rule and the self-connection all go into column 0 and the diagonal.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray, widened
from hopmap.kernels.branching import JOB, REMEDY, Floats, search_order, solutions
from hopmap.kernels.codes import decode
from hopmap.kernels.integer import IntegerNet, can_flip
from hopmap.limits import LISTED, afford

LISTED_ENTRY = 300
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
    afford(JOB, net.size**3 // 20, REMEDY)  # What finding the twins takes.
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
    job = "Listing states"
    remedy = "Ask stable_count for the number of stable states, or stable about one state."
    kept, count = [np.zeros((0, size), bool)], 0
    for batch in batches:
        kept.append(batch)
        count += len(batch)
        LISTED.enforce(count, job, remedy)
        afford(job, count * size * LISTED_ENTRY, remedy)
    states = np.concatenate(kept)
    return states[np.lexsort(np.packbits(states, axis=1).T[::-1])]


@cache
def _all_states(size: int, low: int) -> IntArray:
    return decode(np.arange(1 << size), size, low).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Margins:
    """The inequalities of a network, loosened by more than any rounding error.

    A margin computed from `matrix` proves its unit unstable if it is negative, and stable if it
    is above `doubt`. The same holds for the sign of any positive combination of margins.
    """

    net: IntegerNet
    matrix: Floats
    doubt: Floats
    mirrored: bool
    """Whether the negative of every stable state is stable too."""

    @classmethod
    def of(cls, net: IntegerNet) -> "Margins":
        exact = _integer_matrix(net)
        totals = np.maximum(abs(exact).sum(axis=1), 1)
        matrix = (exact / totals[:, None]).astype(np.float64)
        # Rows now have absolute sum 1. A bound is two nested float32 sums of at most n + 1 terms
        # and a few single operations, each with a relative error of at most 2^−24.
        slack = (net.size + 8) * 2.0**-22
        # Exact margins are even, so one that is above −2 is not negative.
        doubt = 2 * slack - (2 / totals).astype(np.float64)
        np.fill_diagonal(matrix, matrix.diagonal() + slack)
        return cls(net, matrix.astype(np.float32), doubt.astype(np.float32), not exact[:, 0].any())

    def stable_among(self, spins: Floats) -> BoolArray:
        """Return exactly those columns of `spins` that are stable, as rows that say what is on."""
        margins = spins * (self.matrix @ spins)
        stable, on = margins.min(axis=0) >= 0, spins[1:].T > 0
        doubtful = stable & (margins[1:] <= self.doubt[1:, None]).any(axis=0)
        states = np.where(on[doubtful], 1, self.net.low)
        stable[doubtful] = ~self.net.unstable(states).any(axis=1)
        return np.asarray(on[stable])


def _integer_matrix(net: IntegerNet) -> IntArray:
    """Return the exact inequalities, each in lowest terms."""
    numbers = widened(np.column_stack((net.offsets, net.weights)), 16 * (net.size + 1))
    offsets, bonds = numbers[:, 0], numbers[:, 1:]
    own = bonds.diagonal().copy()
    np.fill_diagonal(bonds, 0)
    all_off = offsets + net.low * bonds.sum(axis=1)
    divisors = np.maximum(abs(np.gcd.reduce(bonds, axis=1)), 1)
    bonds //= divisors[:, None]
    # With x the bonds from the units that are on, the field is all_off + step·x + the own term.
    steps = (1 - net.low) * divisors
    tie_falls, tie_rises = can_flip(np.zeros(2), np.array([True, False]), net.tie).tolist()
    least_on = -((all_off + own - tie_falls) // steps)
    most_off = (-tie_rises - all_off - net.low * own) // steps
    least, most = np.minimum(bonds, 0).sum(axis=1), np.maximum(bonds, 0).sum(axis=1)
    least_on, most_off = np.clip(least_on, least, most + 1), np.clip(most_off, least - 1, most)
    np.fill_diagonal(bonds, most_off - least_on)
    numbers[:, 0] = least + most - least_on - most_off
    return np.vstack((np.zeros_like(numbers[:1]), numbers))


def twin_classes(matrix: Floats) -> tuple[IntArray, Floats]:
    """Return each unit's leader, and the sign that ties the two in every stable state.

    Units that agree in all patterns of a Hebb net are such twins, so a picture of hundreds of
    pixels has only as many leaders as there are kinds of pixel. A leader leads itself.
    """
    units = np.arange(len(matrix))
    lengths = np.linalg.norm(matrix, axis=1)
    likeness = np.tril(matrix @ matrix.T, -1) / lengths
    partners = abs(likeness).argmax(axis=1)
    signs = np.where(likeness[units, partners] < 0, np.float32(-1), np.float32(1))
    # The most that the two margins can add up to when the units break the tie.
    gaps = matrix - signs[:, None] * matrix[partners]
    own, other = gaps[units, units], gaps[units, partners]
    best = abs(gaps).sum(axis=1) - abs(own) - abs(other) + own - signs * other
    leaders, ties = units.copy(), np.ones(len(matrix), np.float32)
    for unit in np.flatnonzero((best < 0) & (partners < units)):
        leaders[unit], ties[unit] = leaders[partners[unit]], signs[unit] * ties[partners[unit]]
    return leaders, ties
