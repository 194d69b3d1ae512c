"""The rules that make weights in one go: Hebb's, covariance, projection, Storkey's, Kinzel's."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from random import Random

import numpy as np
from flint import arb, ctx, fmpq_mat, fmpz_mat
from numpy.typing import NDArray

from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import IntArray, widened
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding, State
from hopmap.limits import afford
from hopmap.progress import progress

STARTS = ("zero", "hebb", "gaussian")
_HUNDREDTHS = 100
_FARTHEST = 5 * _HUNDREDTHS
_DRAW_BITS = 53
_COLUMNS = 50
_TERM_COST = 1200  # Of one pattern's part in one weight, where that is a long fraction.
_FEWER = "Use fewer patterns or units, or Hebb's rule."


def pattern_rows(states: Sequence[State], coding: Coding = Coding.BIPOLAR) -> IntArray:
    """Return a row for each state, with its values in `coding`."""
    return coding.recoded("".join(states)).values.reshape(len(states), -1)


def inner_products(vectors: IntArray) -> IntArray:
    """Return the product of every two rows, whose entries are −1, 0 or 1."""
    # Sums of these are exact in floats, which multiply many times faster than integers.
    floats = vectors.astype(np.float64)
    return (floats @ floats.T).astype(np.int64)


def from_flint(matrix: fmpz_mat) -> IntArray:
    return np.array(list(map(int, matrix.entries())), object).reshape(matrix.nrows(), -1)


def zero_weights(size: int) -> Matrix:
    return Matrix(np.zeros((size, size), np.int64))


def with_diagonal_rule(weights: Matrix, network: Hopfield) -> Matrix:
    return weights if network.conventions.diagonal == "keep" else weights.without_diagonal()


def coding_of(network: Hopfield) -> Coding:
    """Return the values that the network's rule multiplies: ±1, unless the rule is `raw`."""
    return Coding.BINARY if network.recipe and network.recipe.rule == "raw" else Coding.BIPOLAR


def scale_of(network: Hopfield) -> Fraction:
    scale = network.conventions.scale
    if isinstance(scale, str):
        return Fraction(1, network.size if scale == "1/N" else len(network.patterns))
    return scale


def hebb(network: Hopfield) -> Matrix:
    """Return scale·Σ xᵀx over the patterns x."""
    values = pattern_rows(network.patterns, coding_of(network))
    return Matrix(inner_products(values.T)).scaled(scale_of(network))


def activity_of(network: Hopfield) -> Fraction:
    """Return the covariance rule's ρ: as it is given, or else the share of bits that are on."""
    if network.recipe and network.recipe.activity is not None:
        return network.recipe.activity
    bits = pattern_rows(network.patterns, Coding.BINARY)
    return Fraction(int(bits.sum()), bits.size)


def covariance(network: Hopfield) -> Matrix:
    """Return scale·Σ (x_i − ρ)(x_j − ρ) over the 0/1 patterns x."""
    bits, (p, q) = (
        pattern_rows(network.patterns, Coding.BINARY),
        activity_of(network).as_integer_ratio(),
    )
    both = widened(inner_products(bits.T), 4 * len(bits) * q**2)
    ones = both.diagonal()
    sums = q**2 * both - p * q * np.add.outer(ones, ones) + len(bits) * p**2
    return Matrix(sums, q**2).scaled(scale_of(network))


def projection(network: Hopfield) -> Matrix:
    """Return the orthogonal projection onto the span of the ±1 patterns, dependent or not.

    That is Xᵀ(XXᵀ)⁻¹X, where the rows of X are a basis among the patterns.
    """
    signs, job = pattern_rows(network.patterns), "The projection rule"
    afford(job, _TERM_COST * signs.size * network.size, _FEWER)
    basis = signs[independent(signs)]
    transposed, gram = fmpz_mat(basis.T.tolist()), fmpq_mat(inner_products(basis).tolist())
    determinant, blocks = gram.det(), []
    with progress(job, basis.shape[1]) as advance:
        for first in range(0, basis.shape[1], _COLUMNS):
            columns = fmpq_mat(basis[:, first : first + _COLUMNS].tolist())
            whole, _ = (gram.solve(columns) * determinant).numer_denom()
            blocks.append(from_flint(transposed * whole))
            advance(columns.ncols())
    return Matrix(np.hstack(blocks), int(determinant.p))


def independent(signs: IntArray) -> list[int]:
    """Return the rows that are no combination of those before them."""
    tall = signs.T if len(signs) > signs.shape[1] else inner_products(signs)
    echelon, _, rank = fmpz_mat(tall.tolist()).rref()
    return [next(k for k in range(len(signs)) if echelon[row, k]) for row in range(rank)]


def inverse_overlaps(basis: IntArray) -> Matrix:
    """Return (XXᵀ)⁻¹ for independent rows X."""
    numerators, denominator = fmpq_mat(inner_products(basis).tolist()).inv().numer_denom()
    return Matrix(from_flint(numerators), int(denominator))


def storkey(network: Hopfield) -> Matrix:
    """Return the weights after Δw_ij = (x_i·x_j − x_i·h_ji − h_ij·x_j)/N for each ±1 pattern.

    No h_ij holds a diagonal weight, so it is all the same whether the diagonal is zeroed after
    each pattern or at the end. Off it, a step is N·W′ = (N+2)·W + x·uᵀ + u·xᵀ, with u = x/2 − W·x.
    So W is kept as the list of those u, in integers, and multiplied out just once.
    """
    signs, job = pattern_rows(network.patterns), "Storkey's rule"
    afford(job, _TERM_COST * signs.size * max(signs.shape), _FEWER)
    count, size = signs.shape
    x, u = signs.astype(object), np.zeros(signs.shape, object)
    denominator, diagonal, own = 2, np.zeros(size, object), np.zeros(size, object)
    with progress(job, count**2) as advance:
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


def local_fields(weights: Matrix, x: list[int]) -> Matrix:
    """Return Storkey's h_ij = Σ w_ik·x_k over k ≠ i, j."""
    units = range(len(x))
    return Matrix.of(
        [sum((row[k] * x[k] for k in units if k not in (i, j)), Fraction(0)) for j in units]
        for i, row in enumerate(weights)
    )


def kinzel(network: Hopfield) -> Matrix:
    """Return the starting weights without those where w_ij·x_i·x_j < 0 for some ±1 pattern x."""
    start, signs = starting_weights(network), pattern_rows(network.patterns)
    # A bond survives only if its sign is that of x_i·x_j in every pattern.
    sums, bonds = inner_products(signs.T), start.numerators
    kept = np.where(bonds > 0, sums == len(signs), sums == -len(signs))
    return Matrix(np.where(kept, bonds, 0), start.denominator)


def starting_weights(network: Hopfield) -> Matrix:
    """Return the weights before the network's rule has seen a pattern."""
    assert network.recipe is not None
    start = network.recipe.start
    if isinstance(start, Matrix):
        weights = start
    elif start == "hebb":
        weights = hebb(network)
    elif start == "gaussian":
        weights = gaussian_weights(network.size, network.recipe.seed or 0)
    else:
        weights = zero_weights(network.size)
    if network.recipe.rule == "delta":
        return weights.without_diagonal()
    return with_diagonal_rule(weights, network)


def gaussian_weights(size: int, seed: int) -> Matrix:
    """Return symmetric weights drawn from N(0, 1) and rounded to hundredths, with no diagonal.

    They are the same everywhere: of Python's generator only ``random()`` is used, whose sequence
    is guaranteed, and each draw is placed among exact bounds.

    >>> gaussian_weights(3, seed=1)[0]
    (Fraction(0, 1), Fraction(-111, 100), Fraction(103, 100))
    """
    dice, upper = Random(seed), np.triu_indices(size, 1)
    draws = [dice.random() for _ in range(len(upper[0]))]
    numerators = np.zeros((size, size), np.int64)
    numerators[upper] = np.searchsorted(_bounds(), draws) - _FARTHEST
    return Matrix(numerators + numerators.T, _HUNDREDTHS)


@cache
def _bounds() -> NDArray[np.float64]:
    """Return Φ halfway between each two hundredths, cut to the bits of a draw: exact floats."""
    with ctx.workprec(128):
        width = arb(2).sqrt() * 2 * _HUNDREDTHS
        chances = ((arb(-2 * k - 1) / width).erfc() / 2 for k in range(-_FARTHEST, _FARTHEST))
        return np.array([float((p * 2**_DRAW_BITS).floor()) / 2**_DRAW_BITS for p in chances])
