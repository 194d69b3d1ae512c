"""The patterns' overlaps, and what they promise of Hebb's rule."""

from hopmap.discrete.learning.patterns import entry, inner_products, rows, worked_pairs
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.text.working import Working


def patterns_of(network: Hopfield) -> tuple[State, ...]:
    if not network.patterns:
        raise InputError("this needs patterns. Give them, such as patterns = ['+-+', '--+'].")
    return network.patterns


def overlaps(network: Hopfield, *, working: Working | None = None) -> Matrix:
    """Return the product of every two patterns, each read as ±1."""
    products = inner_products(rows(patterns_of(network)))
    if working:
        working.say("The overlap of two ±1 patterns is: units that agree - units that differ.")
        for j, k in worked_pairs(len(products), working):
            agreeing = (network.size + products[j, k]) // 2
            numbers = f"{agreeing} - {network.size - agreeing}"
            working.equation(f"{entry('x', j)}·{entry('x', k)}", numbers, str(products[j, k]))
        working.say(f"A pattern's overlap with itself is N = {network.size}.")
    return Matrix(products)


def crosstalk(network: Hopfield) -> tuple[list[int], int]:
    """Return Σ_{k≠j} |x_k·x_j| for each pattern j, and the bound of the weak-correlation test.

    A sum below the bound guarantees that Hebb's weights make the pattern strictly stable, on
    bipolar units with no thresholds.
    """
    sums = abs(overlaps(network).numerators).sum(axis=1) - network.size
    lost = 0 if network.conventions.diagonal == "keep" else len(network.patterns)
    return sums.tolist(), network.size - lost
