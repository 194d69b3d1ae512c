"""The weights that the delta rule and Kinzel's method start from."""

from functools import cache
from random import Random

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

from hopmap.discrete.learning.hebb import hebb
from hopmap.discrete.learning.patterns import MOST_TRACED_UNITS
from hopmap.discrete.network import Hopfield
from hopmap.exact.matrix import Matrix
from hopmap.text.working import Working

STARTS = ("zero", "hebb", "gaussian")

_HUNDREDTHS = 100
_FARTHEST = 5 * _HUNDREDTHS
_DRAW_BITS = 53


def starting_weights(network: Hopfield, working: Working | None = None) -> Matrix:
    """Return the weights before the network's rule has seen a pattern."""
    assert network.recipe is not None
    start, seed = network.recipe.start, network.recipe.seed or 0
    if isinstance(start, Matrix):
        weights, words = start, "the given weights"
    elif start == "hebb":
        weights, words = hebb(network), "Hebb's weights"
    elif start == "gaussian":
        weights = gaussian_weights(network.size, seed)
        words = f"standard Gaussian weights, rounded to hundredths (seed {seed})"
    else:
        weights, words = Matrix(np.zeros((network.size, network.size), np.int64)), "zero weights"
    keeps = "diagonal" in network.recipe.convention_keys and network.conventions.diagonal == "keep"
    weights = weights if keeps else weights.without_diagonal()
    if working:
        working.say(f"Start from {words}.")
        if network.size <= MOST_TRACED_UNITS and weights.numerators.any():
            working.add(weights.table(working.style, "W at the start"))
    return weights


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
