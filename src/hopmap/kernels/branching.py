"""Branch and bound over blocks of partial states, for the inequalities of `stable`.

A block has a partial state in each column. Its first rows are the units fixed so far, ±1. The
other rows hold a guess between −1 and 1 at values of the free units that would satisfy them.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hopmap.exact.integers import BoolArray, IntArray
from hopmap.kernels.parallel import WORKERS, Map, threads
from hopmap.limits import afford, counted_work

Floats = NDArray[np.float32]

JOB = "Searching for stable states"
REMEDY = "Questions about one state, such as stable, energy and trajectory, still work."
OPERATIONS_PER_STEP = 1.5
BLOCK_ENTRIES = 1 << 17
WAITING_ENTRIES = 1 << 25
QUICK_STEPS = 20_000_000
SAMPLE_WIDTH = 256
# How the guesses move. These only affect how early a partial state is dropped.
STEP, DECAY = 0.3, 0.8
TINY = 1e-20  # Covers underflow.


def search_order(matrix: Floats) -> IntArray:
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


def solutions(matrix: Floats, pinned: int) -> Iterator[Floats]:
    """Yield, in blocks, the states with no negative margin whose first `pinned` entries are +1."""
    tree = _Tree(matrix, pinned)
    with threads() as in_threads, counted_work(JOB, REMEDY) as spend:
        steps = 0
        for work, found in tree.walk(in_threads):
            yield from found
            spend(work * OPERATIONS_PER_STEP)
            if steps <= QUICK_STEPS < steps + work:
                tree.refuse_if_hopeless()
            steps += work


class _Tree:
    def __init__(self, matrix: Floats, pinned: int) -> None:
        self.size, self.pinned = len(matrix), min(pinned, len(matrix))
        bonds = matrix - np.diag(matrix.diagonal())
        lengths = np.linalg.norm(bonds, axis=1, keepdims=True)
        self.matrix = matrix / np.maximum(lengths, np.float32(1e-3))
        # reach[i, k]: the most that units k, k + 1, ... can add to the margin of unit i.
        self.reach = np.cumsum(abs(self.matrix)[:, ::-1], axis=1)[:, ::-1]
        self.root = (np.arange(self.size) < pinned).astype(np.float32)[:, None]

    def walk(self, in_threads: Map) -> Iterator[tuple[int, list[Floats]]]:
        """Yield, after each block, the steps that it took and the full states that it gave."""
        width = max(min(BLOCK_ENTRIES, WAITING_ENTRIES // self.size) // self.size, 16)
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
            afford(JOB, steps * OPERATIONS_PER_STEP, REMEDY)
            block = self.children(block, fixed)
            if (count := block.shape[1]) > SAMPLE_WIDTH:
                block = block.take(random.choice(count, SAMPLE_WIDTH, replace=False), axis=1)
                weight *= count / SAMPLE_WIDTH

    def children(self, block: Floats, fixed: int) -> Floats:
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


def _steps(block: Floats) -> int:
    """Return the work of extending a block; with many units the matrix products take over."""
    return 2 * block.size * (1 + len(block) // 128)


def _can_hold_together(links: Floats, block: Floats, margins: Floats) -> BoolArray:
    """Test one combination of the margins of each partial state, and improve its guess.

    Each margin is weighted by how far it falls short under the guess. The free units could rescue
    each alone, but their pulls cancel in the sum, which makes this test far stronger. By Farkas's
    lemma it is the strongest linear test once the guess is the best, so the guess takes a step
    of gradient descent.
    """
    spins, guess = block[: len(margins)], block[len(margins) :]
    guess *= DECAY
    shortfalls = links @ guess
    shortfalls *= spins
    shortfalls += margins
    np.minimum(shortfalls, 0, out=shortfalls)
    needed, error = _dots(shortfalls, margins), _dots(shortfalls, shortfalls)
    shortfalls *= spins
    slopes = links.T @ shortfalls
    possible: BoolArray = abs(slopes).sum(axis=0) + TINY >= needed
    slopes *= STEP * error / (_dots(slopes, slopes) + TINY)
    guess -= slopes
    np.clip(guess, -1, 1, out=guess)
    return possible


def _dots(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", left, right))
