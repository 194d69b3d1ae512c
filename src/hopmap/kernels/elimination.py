"""The long run of a Markov chain, by the elimination of Grassmann, Taksar and Heyman.

States are taken out one by one, and the moves through each are added to the direct ones. Nothing
is subtracted, so tiny probabilities keep their digits.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import arb, arb_mat

from hopmap.exact.integers import BoolArray
from hopmap.kernels.chains import Chain
from hopmap.kernels.digraph import Digraph
from hopmap.kernels.warm import Masses
from hopmap.progress import progress

BLOCK = 64


def closed_classes(possible: BoolArray) -> list[list[int]]:
    """Return the sets of states that a run never leaves, given which moves are possible."""
    moves = possible & ~np.eye(len(possible), dtype=bool)
    chain = Chain(Digraph(moves.sum(axis=1), moves.nonzero()[1]), len(moves))
    return list(chain.attractors)


def roundings(count: int, in_entries: float) -> float:
    """Bound the relative error of `long_run_masses` in floats, counted in roundings.

    A result is a product of two quotients of sums of products, with one entry of each row in a
    product (the tree theorem). An elimination meets half of the rows on average, and moves their
    entries by half a `BLOCK` of roundings on average and a few more, and its own row by a whole
    and by the sum over it.
    """
    return 4 * count * (in_entries + 2 * BLOCK + count + count / 2 * (BLOCK / 2 + 8))


def long_run_masses(matrix: Masses, classes: Sequence[Sequence[int]]) -> Masses:
    """Return the share of the time spent in each state, from a uniform start.

    Raises
    ------
    FloatingPointError
        If floats come near underflow, where their relative error has no bound.

    Examples
    --------
    >>> long_run_masses(np.array([[0.25, 0.75], [0.25, 0.75]]), [[0, 1]]).tolist()
    [0.25, 0.75]
    """
    roots = [members[0] for members in classes]
    order = np.concatenate((roots, np.setdiff1d(np.arange(len(matrix)), roots)))
    # Row 0 stands for the start. One root of each class stays to the end, and collects it.
    table = np.ones((len(matrix) + 1, len(matrix) + 1), matrix.dtype)
    table[1:, 1:] = matrix[np.ix_(order, order)]
    unit = matrix[0].sum() * 0 + 1
    table[0] *= unit / len(matrix)
    with np.errstate(all="raise"):
        _eliminate(table, kept=len(roots) + 1)
        visits = np.full(len(table), unit, matrix.dtype)
        for state in range(len(roots) + 1, len(table)):
            visits[state] = (visits[1:state] * table[1:state, state]).sum()
        masses = visits[1:][order.argsort()]
        for number, members in enumerate(map(list, classes), 1):
            masses[members] = masses[members] * table[0, number] / masses[members].sum()
    return masses


def long_run_of_flips(flips: Masses) -> Masses:
    """Return the long run, given the chance above 0 that each unit flips in each state.

    No flip joins two states that have an odd number of units on. So all those are eliminated at
    once, which leaves an eighth of the work.
    """
    size, count = flips.shape
    bits, codes = 1 << np.arange(size, dtype=np.int64)[::-1, None], np.arange(count, dtype=np.int64)
    is_odd = (codes & bits > 0).sum(axis=0) % 2 == 1
    even, odd, leaving = codes[~is_odd], codes[is_odd], flips.sum(axis=0)
    matrix, masses = np.zeros((len(even),) * 2, flips.dtype), np.empty(count, flips.dtype)
    with np.errstate(all="raise"):
        for first, between in zip(flips[:, even], even ^ bits, strict=True):
            matrix[even >> 1, (between ^ bits) >> 1] += first / leaving[between] * flips[:, between]
        masses[even] = long_run_masses(matrix, [range(len(even))])
        inflows = masses[odd ^ bits] * np.take_along_axis(flips, odd ^ bits, axis=1)
        masses[odd] = inflows.sum(axis=0) / leaving[odd]
        return np.asarray(masses / masses.sum(keepdims=True))


def _eliminate(table: Masses, kept: int) -> None:
    """Leave in each column above the diagonal the visits to that state per visit to another."""
    with progress("Solving the chain", len(table) ** 3 - kept**3) as advance:
        for top in range(len(table), kept, -BLOCK):
            low = max(top - BLOCK, kept)
            for state in reversed(range(low, top)):
                gone, row, column = (
                    slice(state + 1, top),
                    table[state, 1:state],
                    table[:state, state],
                )
                if state + 1 < top:
                    row += table[state, gone] @ table[gone, 1:state]
                    column += table[:state, gone] @ table[gone, state]
                column /= row.sum()
            _guard(table[low:top, 1:top], table[:low, low:top])
            table[:low, 1:low] += _product(table[:low, low:top], table[low:top, 1:low])
            advance(top**3 - low**3)


def _guard(*parts: Masses) -> None:
    """Matrix products do not report underflow, so their factors must rule it out."""
    for part in parts:
        if part.dtype != object and ((part > 0) & (part < np.finfo(part.dtype).tiny ** 0.5)).any():
            raise FloatingPointError


def _product(left: Masses, right: Masses) -> Any:
    if not isinstance(left[0, 0], arb):
        return np.einsum("ik,kj->ij", left, right) if left.dtype == np.longdouble else left @ right
    product = arb_mat(left.tolist()) * arb_mat(right.tolist())
    return np.array(product.entries(), object).reshape(len(left), -1)
