"""Kinzel's method: learning by deleting every bond that frustrates a pattern."""

import numpy as np

from hopmap.discrete.learning.patterns import MOST_TRACED_UNITS, entry, inner_products, rows
from hopmap.discrete.learning.starts import starting_weights
from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import IntArray
from hopmap.exact.matrix import Matrix
from hopmap.text.document import Table
from hopmap.text.working import Working


def kinzel(network: Hopfield, working: Working | None = None) -> Matrix:
    """Return the starting weights without those where w_ij·x_i·x_j < 0 for some ±1 pattern x."""
    start, signs = starting_weights(network, working), rows(network.patterns)
    # A bond survives only if its sign is that of x_i·x_j in every pattern.
    sums, bonds = inner_products(signs.T), start.numerators
    kept = np.where(bonds > 0, sums == len(signs), sums == -len(signs))
    weights = Matrix(np.where(kept, bonds, 0), start.denominator)
    if working:
        _explain(start, weights, signs, working)
    return weights


def _explain(start: Matrix, weights: Matrix, signs: IntArray, working: Working) -> None:
    style = working.style
    working.say("A bond is deleted if wᵢⱼ·xᵢ·xⱼ < 0 for some pattern x, read as ±1.")
    bonds = (np.triu(start.numerators) if start.is_symmetric else start.numerators) != 0
    deleted = np.argwhere(bonds & (weights.numerators == 0)).tolist()
    if deleted and len(start) <= MOST_TRACED_UNITS:
        table = []
        for i, j in deleted:
            weight = start[i][j]
            pairs = enumerate(signs[:, [i, j]].tolist(), 1)
            number, (a, b) = next((k, x) for k, x in pairs if weight * x[0] * x[1] < 0)
            numbers = "·".join(map(style.factor, (weight, a, b)))
            table.append((number, entry("w", i, j), f"{numbers} = {style.number(weight * a * b)}"))
        table.sort(key=lambda row: row[0])
        working.add(Table(["pattern", "deletes", "wᵢⱼ·xᵢ·xⱼ"], [list(map(str, r)) for r in table]))
    working.say(f"Bonds deleted: {len(deleted):,} of {int(bonds.sum()):,}.")
