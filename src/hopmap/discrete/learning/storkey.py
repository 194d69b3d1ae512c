"""Storkey's rule: Hebb's, less what the earlier patterns already tell each pair of units."""

from fractions import Fraction
from itertools import chain

import numpy as np
from flint import fmpz_mat

from hopmap.discrete.learning.patterns import (
    entry,
    from_flint,
    is_traced,
    pattern_line,
    rows,
    worked_pairs,
)
from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import IntArray
from hopmap.exact.matrix import Matrix
from hopmap.limits import Limit
from hopmap.progress import progress
from hopmap.text.working import Working

STORKEY = Limit(
    "Storkey's rule",
    50_000_000,
    "terms (patterns × units × the larger of the two)",
    "Use fewer patterns or units, or Hebb's rule.",
)


def storkey(network: Hopfield, working: Working | None = None) -> Matrix:
    """Return the weights after Δw_ij = (x_i·x_j − x_i·h_ji − h_ij·x_j)/N for each ±1 pattern.

    Here h_ij = Σ w_ik·x_k over k ≠ i, j. No h holds a diagonal weight, so it is all the same
    whether the diagonal is zeroed after each pattern or at the end.
    """
    signs = rows(network.patterns)
    STORKEY.enforce(signs.size * max(signs.shape))
    if working:
        _explain(network, signs, working)
    return _weights(signs)


def _weights(signs: IntArray) -> Matrix:
    """Off the diagonal, a step is N·W′ = (N+2)·W + x·uᵀ + u·xᵀ, with u = x/2 − W·x.

    So W is kept as the list of those u, in integers, and multiplied out just once.
    """
    count, size = signs.shape
    x, u = signs.astype(object), np.zeros(signs.shape, object)
    denominator, diagonal, own = 2, np.zeros(size, object), np.zeros(size, object)
    with progress(STORKEY.job, count**2) as advance:
        for k in range(count):
            fields = (u[:k] @ x[k]) @ x[:k] + (x[:k] @ x[k]) @ u[:k] - own * x[k]
            u[:k] *= size + 2
            u[k] = denominator // 2 * x[k] - fields
            # `own` is the diagonal of the sum of x·uᵀ + u·xᵀ, which is no part of W.
            own = (size + 2) * own + 2 * x[k] * u[k]
            diagonal = size * diagonal + 2 * x[k] * u[k]
            denominator *= size
            advance(2 * k + 1)
    half = from_flint(fmpz_mat(x.T.tolist()) * fmpz_mat(u.tolist()))
    numerators = half + half.T
    np.fill_diagonal(numerators, diagonal)
    return Matrix(numerators, denominator)


def _explain(network: Hopfield, signs: IntArray, working: Working) -> None:
    style, size = working.style, network.size
    working.say("From W = 0, each pattern x in turn, read as ±1, adds")
    working.say("Δwᵢⱼ = (xᵢ·xⱼ - xᵢ·hⱼᵢ - hᵢⱼ·xⱼ)/N, where hᵢⱼ = Σ wᵢₖ·xₖ over k ≠ i, j.")
    if not is_traced(network):
        return
    keeps = network.conventions.diagonal == "keep"
    before = Matrix(np.zeros((size, size), np.int64))
    for number, x in enumerate(signs.tolist(), 1):
        after, local = _weights(signs[:number]), _local_fields(before, x)
        working.say(pattern_line(number, signs[number - 1], style))
        if number > 1:
            working.add(local.table(style, "hᵢⱼ"))
        for i, j in chain([(0, 0)] * keeps, worked_pairs(size, working)):
            a, b, h_ij, h_ji = map(style.factor, (x[i], x[j], local[i][j], local[j][i]))
            numbers = f"({a}·{b} - {a}·{h_ji} - {h_ij}·{b})/{size}"
            working.equation(entry("Δw", i, j), numbers, style.number(after[i][j] - before[i][j]))
        before = after if keeps else after.without_diagonal()
        working.add(before.table(style, f"W after pattern {number}"))


def _local_fields(weights: Matrix, x: list[int]) -> Matrix:
    units = range(len(x))
    return Matrix.of(
        [sum((row[k] * x[k] for k in units if k not in (i, j)), Fraction(0)) for j in units]
        for i, row in enumerate(weights)
    )
