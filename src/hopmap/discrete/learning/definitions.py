"""Each rule and each estimate as a student is told it, on a sheet and in a working."""

from collections.abc import Iterator
from fractions import Fraction

from hopmap.discrete.learning.rules import activity_of, coding_of, starting_weights
from hopmap.discrete.network import Hopfield
from hopmap.exact.states import Coding
from hopmap.text.document import Block, Equations, Paragraph
from hopmap.text.formula import decimal, math
from hopmap.text.message import say, together
from hopmap.text.values import Text

DEFINITIONS = {
    "hebb": say(
        "The weights follow Hebb's rule, $w_(ij) = Σ_x x_i x_j$, over the patterns $x$ with off "
        "read as $-1$ and on as $+1$."
    ),
    "raw": say(
        "The weights are $w_(ij) = Σ_x x_i x_j$, over the patterns $x$ with off read as 0 and on "
        "as 1."
    ),
    "covariance": say(
        "The weights are $w_(ij) = Σ_x (x_i - ρ)(x_j - ρ)$, over the patterns $x$ with off read as "
        "0 and on as 1. Here $ρ = {activity}$."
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
        "unit should be on and $-1$ if it should be off. A weight between two such units "
        "gets both corrections."
    ),
    "kinzel": say(
        "A starting weight becomes 0 if $w_(ij)x_i x_j < 0$ for some pattern $x$, with off read "
        "as $-1$ and on as $+1$."
    ),
}
_DELTA_WITH_TIES = say(
    "The patterns $s$ are shown in turn, until a pass corrects nothing. Every unit $i$ that an "
    "update would change is corrected at once: $Δθ_i = -η·d_i$, and "
    "$Δw_(ij) = Δw_(ji) = η·d_i s_j$ for $j ≠ i$. Here $η = {step}$, and $d_i$ is $+1$ if the "
    "unit should be on and $-1$ if it should be off. A weight between two such units "
    "gets both corrections."
)
SOURCES: dict[str | Fraction, Text] = {
    "0.15N": say("In Hopfield's simulations, recall has few errors up to $0.15N$ patterns."),
    "0.138N": say("By Amit, Gutfreund and Sompolinsky, recall breaks down past $0.138N$ patterns."),
    "N/(2 ln N)": say("By McEliece and others, most of $N/(2 ln N)$ patterns are exactly stable."),
    "N/(4 ln N)": say("By McEliece and others, all of $N/(4 ln N)$ patterns are exactly stable."),
}


_ESTIMATES = {
    "0.15N": "0.15·{n}",
    "0.138N": "0.138·{n}",
    "N/(2 ln N)": "{n}/(2 ln {n})",
    "N/(4 ln N)": "{n}/(4 ln {n})",
    "N/(2 log2 N)": "{n}/(2 log_2 {n})",
    "gaussian": '{n}/(2·["erfcinv"(2·{error})]^2)',
    "min(m,n)": "min(m, n)",
}


def rule_definition(network: Hopfield) -> Iterator[Block]:
    """Yield the network's learning rule, and the weights that it starts from."""
    recipe = network.recipe
    assert recipe is not None
    lets_ties = recipe.rule == "delta" and not network.conventions.strict
    definition = _DELTA_WITH_TIES if lets_ties else DEFINITIONS[recipe.rule]
    yield Paragraph(definition.filled(step=recipe.step or 1, activity=activity_of(network)))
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


def unlearning_definition(network: Hopfield, rate: Fraction) -> Text:
    rule = say(
        "A run reaches a stable state $x$, and the weights change by $Δw_(ij) = -εx_i x_j$, with "
        "$ε = {rate}$.",
        rate=rate,
    )
    values = say("The state is read with the values $-1$ and $+1$.")
    if coding_of(network) is Coding.BINARY:
        values = say("The state is read with the values 0 and 1.")
    return together(rule, values, network.rule("diagonal"))


def estimate_formula(
    estimate: str | Fraction, size: object = None, error: Fraction | None = None
) -> Text:
    """Return an estimate in N, or with the number `size` for it."""
    if isinstance(estimate, Fraction):
        return math("{share}·{n}", share=decimal(estimate), n=size or math("N"))
    return math(_ESTIMATES[estimate], n=size or math("N"), error=decimal(error or 0))


def gaussian_formula(size: object, count: object) -> Text:
    return math('½·"erfc"(({n}/(2·{p}))^(1/2))', n=size, p=count)
