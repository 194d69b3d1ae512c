"""The projection rule: W projects onto the span of the patterns."""

from fractions import Fraction

import numpy as np
from flint import fmpq_mat, fmpz_mat

from hopmap.discrete.learning.patterns import (
    from_flint,
    inner_products,
    is_traced,
    pattern_line,
    rows,
    vector,
)
from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import IntArray
from hopmap.exact.matrix import Matrix
from hopmap.limits import Limit
from hopmap.progress import progress
from hopmap.text.working import Working

PROJECTION = Limit(
    "The projection rule",
    50_000_000,
    "terms (patterns × units²)",
    "Use fewer patterns or units, or Hebb's rule.",
)
_COLUMNS = 50


def projection(network: Hopfield, working: Working | None = None) -> Matrix:
    """Return the orthogonal projection onto the span of the ±1 patterns, dependent or not."""
    PROJECTION.enforce(len(network.patterns) * network.size**2)
    signs = rows(network.patterns)
    if working:
        _explain(network, signs, working)
    return _projector(signs)


def _projector(signs: IntArray) -> Matrix:
    """Return Xᵀ(XXᵀ)⁻¹X, where the rows of X are a basis among `signs`."""
    basis = signs[_independent(signs)]
    transposed, gram = fmpz_mat(basis.T.tolist()), fmpq_mat(inner_products(basis).tolist())
    determinant, blocks = gram.det(), []
    with progress(PROJECTION.job, basis.shape[1]) as advance:
        for first in range(0, basis.shape[1], _COLUMNS):
            columns = fmpq_mat(basis[:, first : first + _COLUMNS].tolist())
            whole, _ = (gram.solve(columns) * determinant).numer_denom()
            blocks.append(from_flint(transposed * whole))
            advance(columns.ncols())
    return Matrix(np.hstack(blocks), int(determinant.p))


def _independent(signs: IntArray) -> list[int]:
    """Return the rows that are no combination of those before them."""
    tall = signs.T if len(signs) > signs.shape[1] else inner_products(signs)
    echelon, _, rank = fmpz_mat(tall.tolist()).rref()
    return [next(k for k in range(len(signs)) if echelon[row, k]) for row in range(rank)]


def _explain(network: Hopfield, signs: IntArray, working: Working) -> None:
    style = working.style
    working.say("W = Xᵀ(XXᵀ)⁻¹X, where the rows of X are the independent patterns, read as ±1.")
    if not is_traced(network):
        working.say(f"Independent patterns: {len(_independent(signs))} of {len(signs)}.")
        return
    working.say(
        "By orthogonalisation from W = 0: r = x - W·x is the part of x that W lacks, "
        "and W gains r·rᵀ/(r·r)."
    )
    weights = Matrix(np.zeros((network.size, network.size), np.int64))
    for number, x in enumerate(signs, 1):
        known = weights.times(x)
        rest: list[Fraction] = [value - part for value, part in zip(x.tolist(), known, strict=True)]
        working.say(pattern_line(number, x, style))
        working.equation("r", f"x - {vector(known, style)}", vector(rest, style))
        if not any(rest):
            working.say("So x is a combination of the earlier patterns, and W stays as it is.")
            continue
        squares = " + ".join(f"{style.factor(value)}²" for value in rest)
        working.equation("r·r", squares, style.number(sum(value**2 for value in rest)))
        weights = _projector(signs[:number])
        working.add(weights.table(style, f"W after pattern {number}"))
