"""Asks about learning: weights, thresholds, overlaps, unlearning and capacity."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

from hopmap.asks.arguments import PROBE, WHOLE_STATE, Argument, flag, whole_argument
from hopmap.asks.ask import Quantity, Trait, ask
from hopmap.asks.compounds import MATRIX, STATES, ListOf, MatrixKind
from hopmap.asks.kinds import NUMBER, Comparison, Context, NumberKind
from hopmap.discrete.learning import working
from hopmap.discrete.learning.capacity import (
    ESTIMATES,
    Crosstalk,
    count_of,
    estimated_capacity,
    gaussian_error,
    overlap_matrix,
    similarities,
    size_of,
)
from hopmap.discrete.learning.rules import addable_states, delta, patterns_of, read_step
from hopmap.discrete.learning.unlearning import RATE, reached, weight_change
from hopmap.discrete.learning.working import estimate_formula, small_chance, unlearning_definition
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, unknown
from hopmap.exact import real
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import for_users
from hopmap.exact.states import State
from hopmap.networks.network import Network
from hopmap.read.numbers import Written, read_rational, read_whole
from hopmap.read.plain import plain_text, shortened
from hopmap.read.tables import read_items
from hopmap.text.document import Block, Table, matrix_table
from hopmap.text.formula import decimal, fraction
from hopmap.text.message import say, together
from hopmap.text.style import Style
from hopmap.text.values import Text

if TYPE_CHECKING:
    import sympy

_MOST_EXACT_BITS = 13_000  # Within the digits that can be read back.
_MOST_SHOWN_BITS = 128
_OTHER_NAMES = {
    **dict.fromkeys(("hopfield", "0.15"), "0.15N"),
    **dict.fromkeys(("amit", "0.138"), "0.138N"),
    **dict.fromkeys(("n/2logn", "mceliece"), "N/(2 ln N)"),
    "n/4logn": "N/(4 ln N)",
    **dict.fromkeys(("kosko", "bam", "minn.m"), "min(m,n)"),
}


def _bare(raw: object) -> str:
    return re.sub(r"[\s*()_]", "", plain_text(str(raw)).lower()).replace(",", ".")


def _read_estimate(raw: object, _: Network) -> str | Fraction:
    names = {_bare(name): name for name in ESTIMATES} | _OTHER_NAMES
    if (text := _bare(raw)) in names:
        return names[text]
    if multiple := re.fullmatch(r"([\d./]*)[·×]?n?(/[\d.]+)?", text):
        with suppress(InputError):
            if text and (share := read_rational((multiple[1] or "1") + (multiple[2] or ""))):
                return share
    raise unknown("estimate", shortened(raw), (*ESTIMATES, "any multiple such as 0.14N"))


def _read_size(raw: object, _: Network) -> int:
    layers = read_items(raw) if isinstance(raw, list | tuple) else [raw]
    if len(layers) not in (1, 2):
        raise InputError("give the number of units, or of both layers of a BAM.")
    return min(read_whole(layer, least=1) for layer in layers)


def _read_error(raw: object, _: Network) -> Fraction:
    if not 0 < (error := read_rational(raw)) < Fraction(1, 2):
        raise InputError(f"'{shortened(raw)}' must lie between 0 and 1/2, such as 0.01.")
    return error


SIZE = Argument(
    "size", "The number of units N; by default the network's.", _read_size, "int | Sequence[int]"
)
ESTIMATE = Argument(
    "estimate", f"Any multiple of N, or one of {', '.join(ESTIMATES[2:])}.", _read_estimate, "str"
)
ERROR = Argument("error", "One bit's chance of error, for the gaussian estimate.", _read_error)
COUNT = whole_argument("count", "The number of patterns P.", least=1)
EXACT = flag("exact", "The binomial probability (true), or the Gaussian formula (false).")
EPSILON = Argument("rate", "The rate ε; 0.1 by default.", lambda x, _: read_step(x))
PASSES = whole_argument("passes", "Under the delta rule, stop after this many passes.")


class _Patterns(NumberKind):
    """An estimate of a number of patterns, which need not be whole."""

    def formula(self, value: real.Number) -> Text:
        return decimal(value)

    def plain(self, value: real.Number, style: Style) -> str:
        return self.show(value, style)

    def compare(self, answer: Written, truth: real.Number, context: Context) -> Comparison:
        result = super().compare(answer, truth, context)
        is_whole = isinstance(answer.value, Fraction) and answer.value.denominator == 1
        if not result.is_right and is_whole and abs(answer.value - truth) < 1:
            detail = "The estimate is not whole. With tolerance = 1, whole numbers beside it pass."
            return replace(result, detail=detail, cause="whole-number")
        return result


@dataclass(frozen=True)
class _SmallChance(NumberKind):
    """A probability that may be tiny, or a fraction of thousands of digits."""

    def formula(self, value: real.Number) -> Text:
        return small_chance(value)

    def plain(self, value: real.Number, style: Style) -> str:
        fits = isinstance(value, Fraction) and value.denominator.bit_length() <= _MOST_EXACT_BITS
        return Style().number(value) if fits else self.show(value, style)

    def exactly(self, value: real.Number, style: Style) -> object | None:
        if not isinstance(value, Fraction):
            return super().exactly(value, style)
        is_rounded = value.denominator > working.LARGEST_PLAIN_DENOMINATOR
        is_short = value.denominator.bit_length() <= _MOST_SHOWN_BITS
        return fraction(value) if is_rounded and is_short else None


class _Overlaps(MatrixKind):
    def blocks(self, value: Matrix, style: Style) -> list[Block]:
        table = matrix_table(value)
        return [replace(table, columns=[say("pattern"), *table.columns[1:]])]


class _Similarities(ListOf):
    def blocks(self, value: Sequence[Fraction], style: Style) -> list[Block]:
        return [Table([say("pattern"), say("overlap")], list(enumerate(value, 1)))]


def _after(network: Hopfield, passes: int | None) -> Hopfield:
    if passes is None:
        return network
    if not network.recipe or network.recipe.rule != "delta":
        raise InputError("passes: only the delta rule learns in passes. Name it, or remove this.")
    return delta(network, passes)


@ask(
    MATRIX,
    PASSES,
    symbolic=True,
    gives=Quantity.WEIGHTS,
    wording=(say("Give the weight matrix after pass {passes}."), say("Give the weight matrix.")),
    terms=lambda network, **_: (
        None if network.weights.is_symmetric else say("Row $i$ holds the weights into unit $i$.")
    ),
    working=working.weights,
)
def weights(network: Hopfield, passes: int | None = None) -> Matrix:
    """Return the weight matrix; row i holds the weights into unit i.

    Examples
    --------
    >>> hopmap.weights(hopmap.Hopfield(units="bipolar", patterns=["++-", "+-+"]))
    [[0, 0, 0],
     [0, 0, -2],
     [0, -2, 0]]
    """
    return _after(network, passes).weights


@ask(
    ListOf(NUMBER),
    PASSES,
    symbolic=True,
    gives=Quantity.THRESHOLDS,
    wording=(
        say("Give each unit's threshold after pass {passes}."),
        say("Give each unit's threshold."),
    ),
    terms=lambda network, **_: (
        say("Subtract any bias and external input from it.")
        if any(network.biases + network.inputs)
        else None
    ),
    working=working.thresholds,
)
def thresholds(network: Hopfield, passes: int | None = None) -> "list[Fraction | sympy.Expr]":
    """Return each unit's threshold, less its bias and input; also learned ones, or an objective's.

    Examples
    --------
    >>> hopmap.thresholds(hopmap.Hopfield(units="binary", objective="(x1 + 2*x2 - 2)^2"))
    [Fraction(-3, 1), Fraction(-4, 1)]
    """
    return [for_users(-offset) for offset in _after(network, passes).offsets]


@ask(
    _Overlaps(),
    traits=(Trait.WITHOUT_WEIGHTS, Trait.WHOLE_NETWORK, Trait.OF_PATTERNS),
    wording=say("Compute the scalar product of every two patterns."),
    terms=say("Read each as ±1, and give a row and a column to each pattern."),
    working=working.overlaps,
)
def overlaps(network: Hopfield) -> Matrix:
    """Return the scalar product of every two patterns, each read as ±1.

    Examples
    --------
    >>> hopmap.overlaps(hopmap.Hopfield(units="bipolar", patterns=["++-", "+-+"]))
    [[3, -1],
     [-1, 3]]
    """
    return overlap_matrix(network)


@ask(
    _Similarities(NUMBER, say("pattern")),
    PROBE,
    gives=Quantity.SIMILARITY,
    traits=(Trait.WITHOUT_WEIGHTS, Trait.WHOLE_NETWORK, Trait.OF_PATTERNS),
    wording=say("Compute the overlap of the state {state} with each pattern."),
    terms=say("The overlap of $s$ with $x$ is $(s·x)/N$, with both read as $±1$."),
    working=working.similarity,
)
def similarity(network: Hopfield, state: State) -> list[Fraction]:
    """Return the overlap s·x/N of a state with each pattern x, both read as ±1.

    A missing entry counts as 0.

    Examples
    --------
    >>> hopmap.similarity(hopmap.Hopfield(units="binary", patterns=["1100", "1010"]), "1101")
    [Fraction(1, 2), Fraction(-1, 2)]
    """
    patterns_of(network)
    return similarities(network, [state])[0]


@ask(
    STATES,
    gives=Quantity.ADDABLE,
    conventions=("tie",),
    traits=(Trait.OF_PATTERNS,),
    wording=say(
        "One more pattern is stored by the same rule. Which states can it be, if all the patterns "
        "must then be stable?"
    ),
    terms=say("Leave out the patterns that are stored already."),
    working=working.addable,
)
def addable(network: Hopfield) -> list[State]:
    """Return the other states that can join the patterns, under the rule, with all of them stable.

    Examples
    --------
    >>> hopmap.addable(hopmap.Hopfield(units="bipolar", patterns=["++-", "+-+"]))
    ['---', '-++', '+--', '+++']
    """
    return addable_states(network)


@ask(
    MATRIX,
    EPSILON,
    WHOLE_STATE,
    conventions=("tie", "update", "diagonal"),
    wording=(
        say("What is the mean change of the weights in one step of unlearning from {state}?"),
        say(
            "What is the mean change of the weights in one step of unlearning from a random state?"
        ),
    ),
    terms=lambda network, rate=RATE, **_: unlearning_definition(network, rate),
    working=working.unlearning,
)
def unlearning(network: Hopfield, rate: Fraction = RATE, state: State | None = None) -> Matrix:
    """Return the mean change of the weights in a step of unlearning, from a state or from any.

    Examples
    --------
    >>> hopmap.unlearning(hopmap.Hopfield(units="bipolar", patterns=["+-"]), rate="1/4")
    [[0, 1/4],
     [1/4, 0]]
    """
    return weight_change(network, reached(network, state), rate)


def _capacity_wording(
    network: Network,
    estimate: str | Fraction,
    size: int | None = None,
    error: Fraction | None = None,
) -> Text:
    if error is not None:
        return say(
            "By the Gaussian approximation, how many random patterns do $N = {size}$ units hold, "
            "if a bit may be wrong with probability {error}?",
            size=size_of(network, size),
            error=decimal(error),
        )
    question = say("By the estimate {estimate}, how many random patterns does this network hold?")
    if size is not None:
        question = say(
            "By the estimate {estimate}, how many random patterns do $N = {size}$ units hold?"
        )
    return question.filled(estimate=estimate_formula(estimate), size=size)


@ask(
    _Patterns(),
    ESTIMATE,
    SIZE,
    ERROR,
    networks=("hopfield", "bam", "none"),
    symbolic=True,
    traits=(Trait.WITHOUT_WEIGHTS, Trait.WHOLE_NETWORK),
    wording=_capacity_wording,
    terms=say("Do not round the estimate to a whole number."),
    working=working.capacity,
)
def capacity(
    network: Network,
    estimate: str | Fraction,
    size: int | None = None,
    error: Fraction | None = None,
) -> real.Number:
    """Return how many random patterns a network holds, by one of the usual estimates.

    Examples
    --------
    >>> hopmap.capacity(estimate="0.138N", size=100)
    Fraction(69, 5)
    """
    return estimated_capacity(estimate, size_of(network, size), error)


_RANDOM_PATTERNS = say("The units are bipolar, with Hebb's weights and no thresholds.")


@ask(
    _SmallChance(is_probability=True),
    SIZE,
    COUNT,
    EXACT,
    conventions=("tie", "diagonal"),
    networks=("hopfield", "none"),
    symbolic=True,
    traits=(Trait.WITHOUT_WEIGHTS, Trait.WHOLE_NETWORK),
    wording=lambda network, size=None, count=None, **_: say(
        "A network of $N = {size}$ units stores $P = {count}$ random patterns. What is the "
        "probability that a given bit of one of them is unstable?",
        size=size_of(network, size),
        count=count_of(network, count),
    ),
    terms=lambda _, exact=True, **__: together(
        _RANDOM_PATTERNS,
        say("Give the exact probability.") if exact else say("Use the Gaussian approximation."),
    ),
    remark=lambda _, exact=True, **__: together(
        _RANDOM_PATTERNS,
        None if exact else say("The Gaussian formula takes no account of ties or the diagonal."),
    ),
    working=working.bit_error,
)
def bit_error(
    network: Network, size: int | None = None, count: int | None = None, exact: bool = True
) -> real.Number:
    """Return the chance that a bit of a random pattern is unstable under Hebb's rule.

    There are `count` random patterns of `size` bipolar units, and no thresholds. Unless `exact`,
    it is the Gaussian formula ½·erfc(√(N/2P)).

    Examples
    --------
    >>> hopmap.bit_error(size=4, count=3)
    Fraction(7, 64)
    """
    size, count = size_of(network, size), count_of(network, count)
    if exact:
        return Crosstalk.of(size, count, network.conventions).error()
    return gaussian_error(size, count)
