"""Hebb's rule: a sum of outer products."""

from fractions import Fraction

import numpy as np

from hopmap.discrete.learning.patterns import (
    entry,
    inner_products,
    is_traced,
    pattern_line,
    rows,
    worked_pairs,
)
from hopmap.discrete.network import Hopfield
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding
from hopmap.text.working import MOST_ITEMS, Working


def hebb(
    network: Hopfield, working: Working | None = None, coding: Coding = Coding.BIPOLAR
) -> Matrix:
    """Return scale·Σ x·xᵀ over the patterns x, with their values in `coding`."""
    values = rows(network.patterns, coding)
    weights = Matrix(inner_products(values.T)).scaled(_scale(network))
    if working:
        _explain(network, coding, weights, working)
    return weights


def raw(network: Hopfield, working: Working | None = None) -> Matrix:
    """Return the sum of the outer products of the patterns' 0/1 values."""
    return hebb(network, working, Coding.BINARY)


def _scale(network: Hopfield) -> Fraction:
    scale = network.conventions.scale
    if isinstance(scale, str):
        return Fraction(1, network.size if scale == "1/N" else len(network.patterns))
    return scale


def _explain(network: Hopfield, coding: Coding, weights: Matrix, working: Working) -> None:
    style, values, scale = working.style, rows(network.patterns, coding), _scale(network)
    named = network.conventions.scale
    prefix = f"({named})·" if isinstance(named, str) else f"{style.factor(scale)}·" * (scale != 1)
    read_as = "±1" if coding is Coding.BIPOLAR else "0/1"
    working.say(f"wᵢⱼ = {prefix}Σ xᵢ·xⱼ, summed over the patterns x, each read as {read_as}.")
    if is_traced(network):
        for number, x in enumerate(values, 1):
            title = f"{pattern_line(number, x, style)} gives the products xᵢ·xⱼ"
            working.add(Matrix(np.outer(x, x)).table(style, title))
    for i, j in worked_pairs(network.size, working):
        pairs = values[:, [i, j]].tolist()
        terms = " + ".join(f"{style.factor(a)}·{style.factor(b)}" for a, b in pairs)
        if len(pairs) > MOST_ITEMS:
            agreeing = sum(a * b > 0 for a, b in pairs)
            terms = f"{agreeing}·1 + {sum(a * b < 0 for a, b in pairs)}·(-1)"
        numbers = terms if scale == 1 else f"{style.factor(scale)}·({terms})"
        working.equation(entry("w", i, j), entry("w", j, i), numbers, style.number(weights[i][j]))
