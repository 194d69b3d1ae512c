"""The weights of a BAM from its pairs."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from hopmap.discrete.bam.network import Bam, Pair
from hopmap.exact.integers import widened
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding
from hopmap.text.working import Working

PAIR_RULES = {"hebb": Coding.BIPOLAR, "raw": Coding.BINARY}
"""The values whose products each rule adds up."""

_MOST_PRODUCTS_SHOWN = 600


def correlation(pairs: Sequence[Pair], counts: Sequence[Fraction], rule: str) -> Matrix:
    """Return Σ count·xyᵀ. Without `counts`, each pair counts once."""
    xs, ys = (
        np.array([PAIR_RULES[rule].recoded(state).values for state in layer])
        for layer in zip(*pairs, strict=True)
    )
    times = Matrix.of([counts or [1] * len(pairs)])
    return Matrix(xs.T * widened(times.numerators, len(pairs)) @ ys, times.denominator)


def weights(network: Bam, *, working: Working | None = None) -> Matrix:
    """Return the weight matrix, with a row for each x unit."""
    if working and network.recipe:
        rule, counts, style = network.recipe.rule, network.multiplicity, working.style
        working.say(f"W = Σ {'q·' * bool(counts)}xyᵀ, with {PAIR_RULES[rule].described} values")
        if len(network.pairs) * network.weights.numerators.size <= _MOST_PRODUCTS_SHOWN:
            for index, pair in enumerate(network.pairs):
                count = counts[index : index + 1]
                title = f"{f'{style.factor(count[0])}·' if count else ''}xyᵀ of {pair}"
                working.add(network.weight_table(correlation([pair], count, rule), style, title))
            working.say("W is the sum:")
    elif working:
        working.say("The weights are given: wᵢⱼ joins unit i of x and unit j of y.")
    return network.weights
