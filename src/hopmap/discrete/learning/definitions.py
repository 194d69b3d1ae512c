"""Each learning rule as a student is told it, on a sheet and in a working."""

from collections.abc import Iterator

from hopmap.discrete.learning.starts import starting_weights
from hopmap.discrete.network import Hopfield
from hopmap.text.document import Block, Equations, Paragraph
from hopmap.text.formula import math
from hopmap.text.message import say

DEFINITIONS = {
    "hebb": say(
        "The weights follow Hebb's rule, $w_(ij) = Σ_x x_i x_j$, over the patterns $x$ with off "
        "read as $-1$ and on as $+1$."
    ),
    "raw": say(
        "The weights are $w_(ij) = Σ_x x_i x_j$, over the patterns $x$ with off read as 0 and on "
        "as 1."
    ),
    "projection": say(
        "The weights are $W = X^⊤(XX^⊤)^(-1)X$. The rows of $X$ are the linearly independent "
        "patterns, with off read as $-1$ and on as $+1$."
    ),
    "storkey": say(
        "The weights start at 0. Each pattern $x$ in turn, with off read as $-1$ and on as $+1$, "
        "adds $(x_i x_j - x_i h_(ji) - h_(ij)x_j)/N$ to $w_(ij)$. Here $N$ is the number of units, "
        "and $h_(ij) = Σ_(k≠i,j) w_(ik)x_k$."
    ),
    "delta": say(
        "The patterns $s$ are shown in turn, until a pass corrects nothing. Every unit $i$ whose "
        "field is 0 or opposes $s_i$ is corrected at once: $Δθ_i = -η·d_i$, and "
        "$Δw_(ij) = Δw_(ji) = η·d_i s_j$ for $j ≠ i$. Here $η = {step}$, and $d_i$ is $+1$ if the "
        "unit should be on and $-1$ if it should be off."
    ),
    "kinzel": say(
        "A starting weight becomes 0 if $w_(ij)x_i x_j < 0$ for some pattern $x$, with off read "
        "as $-1$ and on as $+1$."
    ),
}


def rule_definition(network: Hopfield) -> Iterator[Block]:
    """Yield the network's learning rule, and the weights that it starts from."""
    recipe = network.recipe
    assert recipe is not None
    yield Paragraph(DEFINITIONS[recipe.rule].filled(step=recipe.step or 1))
    if recipe.start == "hebb":
        yield Paragraph(
            say(
                "The starting weights are $w_(ij) = Σ_x x_i x_j$, over the patterns $x$ with off "
                "read as $-1$ and on as $+1$."
            )
        )
    elif recipe.start == "zero":
        yield Paragraph(say("The starting weights are 0."))
    elif recipe.start is not None:
        yield Paragraph(say("The starting weights are:"))
        yield Equations([math("W_0 = {start}", start=starting_weights(network))])
