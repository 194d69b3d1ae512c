"""All stable states of a network, exactly.

Floats only discard states that are provably unstable; what they cannot prove, integers decide.

In the search every state is a vector s of ±1 with an extra entry in front that is always +1 and
carries the offsets. Unit i is stable when its *margin*, ``s[i] * (matrix[i] @ s)``, is not
negative: the coding, the tie rule and the self-connection all go into column 0 and the diagonal.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hopmap.exact.integers import BoolArray, IntArray, widened
from hopmap.kernels.integer import IntegerNet, all_states, can_flip, decode
from hopmap.kernels.parallel import WORKERS, Map, threads
from hopmap.limits import LISTED, afford, counted_work
from hopmap.progress import progress

_Floats = NDArray[np.float32]

LISTED_ENTRY = 300
FEW_UNITS = 12
_BATCH_ENTRIES = 1 << 18
_JOB = "Searching for stable states"
REMEDY = "Questions about one state, such as stable, energy and trajectory, still work."
_OPERATIONS_PER_STEP = 1.5
_BLOCK_ENTRIES = 1 << 17
_WAITING_ENTRIES = 1 << 25
_QUICK_STEPS = 20_000_000
_SAMPLE_WIDTH = 256
# How the guesses move. These only affect how early a partial state is dropped.
_STEP, _DECAY = 0.3, 0.8
_UNDERFLOW = 1e-20
_PAIRS_JOB = "Searching for stable pairs"
_TIED_REMEDY = (
    'Under tie = "keep" each tied unit can double their number; tie = "coin" leaves strict ones.'
)
_SWEPT_UNIT, _TIED_UNIT = 27, 600


def stable_states(net: IntegerNet) -> BoolArray:
    """Return the stable states in ascending order: a row for each, true where a unit is on.

    Examples
    --------
    >>> rivals = IntegerNet(np.array([[0, -2], [-2, 0]]), np.array([1, 1]), low=0, tie="keep")
    >>> stable_states(rivals).tolist()
    [[False, True], [True, False]]
    """
    return _by_trying_all(net) if net.size <= FEW_UNITS else listed(stable_batches(net), net.size)


def _by_trying_all(net: IntegerNet) -> BoolArray:
    states = all_states(net.size, net.low)
    return np.asarray(states[~net.unstable(states).any(axis=1)] > 0)


def stable_count(net: IntegerNet) -> int:
    """Return the number of stable states, which may be more than can be listed."""
    return sum(map(len, stable_batches(net)))


def stable_batches(net: IntegerNet) -> Iterator[BoolArray]:
    """Yield every stable state once, in batches and in no particular order."""
    if net.size <= FEW_UNITS:
        yield _by_trying_all(net)
        return
    afford(_JOB, net.size**3 // 20, REMEDY)  # What finding the twins takes.
    margins = _Margins.of(net)
    merged, spread = _merge_twins(margins.matrix)
    width = _BATCH_ENTRIES // net.size
    for block in _solutions(merged, pinned=2 if margins.mirrored else 1):
        for start in range(0, block.shape[1], width):
            found = margins.stable_among(spread @ block[:, start : start + width])
            yield np.concatenate((found, ~found)) if margins.mirrored else found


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


@dataclass(frozen=True, eq=False)
class _Margins:
    """The inequalities of a network, loosened by more than any rounding error.

    A margin computed from `matrix` proves its unit unstable if it is negative, and stable if it
    is above `doubt`. The same holds for the sign of any positive combination of margins.
    """

    net: IntegerNet
    matrix: _Floats
    doubt: _Floats
    mirrored: bool
    """Whether the negative of every stable state is stable too."""

    @classmethod
    def of(cls, net: IntegerNet) -> "_Margins":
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

    def stable_among(self, spins: _Floats) -> BoolArray:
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


def _merge_twins(matrix: _Floats) -> tuple[_Floats, _Floats]:
    """Return the leaders' inequalities in search order, and the map from them to all units."""
    leaders, ties = _twin_classes(matrix)
    kept = np.unique(leaders)
    spread = (leaders[:, None] == kept) * ties[:, None]
    merged = matrix[kept] @ spread
    order = np.append(0, 1 + _search_order(merged[1:, 1:]))
    return merged[np.ix_(order, order)], spread[:, order]


def _twin_classes(matrix: _Floats) -> tuple[IntArray, _Floats]:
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


def _search_order(matrix: _Floats) -> IntArray:
    """Return an order of the units in which the last ones matter least to those before them."""
    influence = np.square(matrix, dtype=np.float64)
    np.fill_diagonal(influence, 0)
    influence /= influence.sum(axis=1, keepdims=True) + 1e-30
    influence += influence.T
    remaining, order = influence.sum(axis=1), []
    for _ in matrix:
        order.append(unit := remaining.argmin())
        remaining -= influence[unit]
        remaining[unit] = np.inf
    return np.array(order[::-1], np.intp)


def _solutions(matrix: _Floats, pinned: int) -> Iterator[_Floats]:
    """Yield, in blocks, the states with no negative margin whose first `pinned` entries are +1."""
    tree = _Tree(matrix, pinned)
    with threads() as in_threads, counted_work(_JOB, REMEDY) as spend:
        steps = 0
        for work, found in tree.walk(in_threads):
            yield from found
            spend(work * _OPERATIONS_PER_STEP)
            if steps <= _QUICK_STEPS < steps + work:
                tree.refuse_if_hopeless()
            steps += work


class _Tree:
    """Branch and bound over blocks of partial states.

    A block has a partial state in each column. Its first rows are the units fixed so far, ±1. The
    other rows hold a guess between −1 and 1 at values of the free units that would satisfy them.
    """

    def __init__(self, matrix: _Floats, pinned: int) -> None:
        self.size, self.pinned = len(matrix), min(pinned, len(matrix))
        bonds = matrix - np.diag(matrix.diagonal())
        lengths = np.linalg.norm(bonds, axis=1, keepdims=True)
        self.matrix = matrix / np.maximum(lengths, np.float32(1e-3))
        # reach[i, k]: the most that units k, k + 1, ... can add to the margin of unit i.
        self.reach = np.cumsum(abs(self.matrix)[:, ::-1], axis=1)[:, ::-1]
        self.root = (np.arange(self.size) < pinned).astype(np.float32)[:, None]

    def walk(self, in_threads: Map) -> Iterator[tuple[int, list[_Floats]]]:
        """Yield, after each block, the steps that it took and the full states that it gave."""
        width = max(min(_BLOCK_ENTRIES, _WAITING_ENTRIES // self.size) // self.size, 16)
        waiting = {self.pinned: self.root}
        while waiting:
            # Deep first, which bounds the memory, but only in blocks that repay their overhead.
            full = [fixed for fixed, block in waiting.items() if block.shape[1] >= width]
            fixed = max(full, default=min(waiting))
            block = waiting.pop(fixed)
            if fixed == self.size:
                yield 0, [block]
                continue
            if block.shape[1] >= 2 * width:
                block, waiting[fixed] = block[:, :width], block[:, width:]
            parts = np.array_split(block, WORKERS, axis=1) if block.shape[1] >= width else [block]
            grown = in_threads(partial(self.children, fixed=fixed), parts)
            children = np.hstack([waiting.get(fixed + 1, block[:, :0]), *grown])
            if children.size:
                waiting[fixed + 1] = children
            yield _steps(block), []

    def refuse_if_hopeless(self) -> None:
        """Follow a sample of the partial states, and refuse a search that would pass the limit."""
        random = np.random.default_rng(0)
        block, weight, steps = self.root, 1.0, 0
        for fixed in range(self.pinned, self.size):
            steps += int(weight * _steps(block))
            afford(_JOB, steps * _OPERATIONS_PER_STEP, REMEDY)
            block = self.children(block, fixed)
            if (count := block.shape[1]) > _SAMPLE_WIDTH:
                block = block.take(random.choice(count, _SAMPLE_WIDTH, replace=False), axis=1)
                weight *= count / _SAMPLE_WIDTH

    def children(self, block: _Floats, fixed: int) -> _Floats:
        """Fix one more unit both ways, and drop the partial states that cannot be completed."""
        count = block.shape[1]
        block = np.hstack((block, block))
        block[fixed, :count], block[fixed, count:] = -1, 1
        fixed += 1
        margins = self.matrix[:fixed, :fixed] @ block[:fixed]
        margins *= block[:fixed]
        if fixed == self.size:
            return block.compress((margins >= 0).all(axis=0), axis=1)
        alive = (margins >= -self.reach[:fixed, fixed, None]).all(axis=0)
        alive &= _can_hold_together(self.matrix[:fixed, fixed:], block, margins)
        return block.take(np.flatnonzero(alive), axis=1)


def _steps(block: _Floats) -> int:
    """Return the work of extending a block; with many units the matrix products take over."""
    return 2 * block.size * (1 + len(block) // 128)


def _can_hold_together(links: _Floats, block: _Floats, margins: _Floats) -> BoolArray:
    """Test one combination of the margins of each partial state, and improve its guess.

    Each margin is weighted by how far it falls short under the guess. The free units could rescue
    each alone, but their pulls cancel in the sum, which makes this test far stronger. By Farkas's
    lemma it is the strongest linear test once the guess is the best, so the guess takes a step
    of gradient descent.
    """
    spins, guess = block[: len(margins)], block[len(margins) :]
    guess *= _DECAY
    shortfalls = links @ guess
    shortfalls *= spins
    shortfalls += margins
    np.minimum(shortfalls, 0, out=shortfalls)
    needed, error = _dots(shortfalls, margins), _dots(shortfalls, shortfalls)
    shortfalls *= spins
    slopes = links.T @ shortfalls
    possible: BoolArray = abs(slopes).sum(axis=0) + _UNDERFLOW >= needed
    slopes *= _STEP * error / (_dots(slopes, slopes) + _UNDERFLOW)
    guess -= slopes
    np.clip(guess, -1, 1, out=guess)
    return possible


def _dots(left: _Floats, right: _Floats) -> _Floats:
    return np.asarray(np.einsum("ij,ij->j", left, right))


def narrow_batches(net: IntegerNet, narrow: range) -> Iterator[BoolArray]:
    """Yield every stable state of two layers with no offsets, from those of the `narrow` one.

    Its state all but fixes that of the other.
    """
    afford(_PAIRS_JOB, 2 ** len(narrow) * net.size * _SWEPT_UNIT, "Ask 'stable' of one pair.")
    wide = np.setdiff1d(np.arange(net.size), narrow)
    weights = net.weights[wide][:, narrow]
    forth, back = (
        IntegerNet(w, np.zeros(len(w), w.dtype), net.low, net.tie) for w in (weights, weights.T)
    )
    count, batch, work = 2 ** len(narrow), max(_BATCH_ENTRIES // net.size, 1), 0
    with progress(_PAIRS_JOB, count) as advance:
        for first in range(0, count, batch):
            keys = decode(np.arange(first, min(first + batch, count)), len(narrow), net.low)
            fields = forth.fields(keys)
            on, tied = can_flip(fields, False, net.tie), fields == 0
            if net.tie == "keep":
                keys, on, work = _settings(back, keys, on, tied, work)
            else:
                moving = can_flip(back.fields(np.where(on, 1, net.low)), keys > 0, net.tie)
                kept = ~(moving.any(axis=1) | (tied.any(axis=1) & net.tosses_coins))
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
        afford(_PAIRS_JOB, work * _TIED_UNIT, _TIED_REMEDY)
    return keys[rows], on, work
