"""The rules that make a network's weights from its patterns."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from hopmap.models.hopfield import Hopfield
from hopmap.notation.matrix import Matrix
from hopmap.notation.states import Coding
from hopmap.notation.working import Working

RULES = ("hebb", "raw")


def learned(network: Hopfield, *, working: Working | None = None) -> Hopfield:
    """Return `network` with the weights that its recipe makes from its patterns."""
    assert network.recipe is not None
    coding = Coding.BIPOLAR if network.recipe.rule == "hebb" else Coding.BINARY
    values = np.array([coding.recoded(pattern).values for pattern in network.patterns])
    scale = network.conventions.scale
    if isinstance(scale, str):
        scale = Fraction(1, network.size if scale == "1/N" else len(values))
    weights = Matrix(values.T @ values).scaled(scale)
    if network.conventions.diagonal == "zero":
        weights = weights.without_diagonal()
    return replace(network, weights=weights)


def weights(network: Hopfield, *, working: Working | None = None) -> Matrix:
    """Return the weight matrix: row i holds the weights into unit i."""
    if working and network.recipe:
        return learned(network, working=working).weights
    return network.weights
