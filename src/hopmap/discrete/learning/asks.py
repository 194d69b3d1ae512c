"""Asks about learning: thresholds, overlaps, unlearning and capacity."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from hopmap.asks.arguments import WHOLE_STATE, Argument, flag
from hopmap.asks.ask import Ask
from hopmap.asks.compounds import MATRIX, ListOf, MatrixKind
from hopmap.asks.kinds import Comparison, Context
from hopmap.asks.scalars import NUMBER, Number
from hopmap.discrete.learning.capacity import ESTIMATES, bit_error, capacity, chance_text
from hopmap.discrete.learning.overlaps import overlaps
from hopmap.discrete.learning.recipes import read_step
from hopmap.discrete.learning.rules import thresholds
from hopmap.discrete.learning.unlearning import unlearning
from hopmap.errors import InputError, unknown
from hopmap.networks.network import Network
from hopmap.read.lists import read_items
from hopmap.read.numbers import Written, read_rational, read_whole, shortened
from hopmap.read.plain import plain_text
from hopmap.text.document import Block, Lines
from hopmap.text.style import Style

_MOST_EXACT_BITS = 13_000  # Within the digits that can be read back.
_MOST_SHOWN_BITS = 128
_OTHER_NAMES = {
    **dict.fromkeys(("hopfield", "0.15"), "0.15N"),
    **dict.fromkeys(("amit", "0.138"), "0.138N"),
    **dict.fromkeys(("n/2logn", "mceliece"), "N/(2 ln N)"),
    "n/4logn": "N/(4 ln N)",
    **dict.fromkeys(("kosko", "bam", "minn.m"), "min(m,n)"),
}


class _Patterns(Number):
    """An estimate of a number of patterns, which need not be whole."""

    def show(self, value: Any, style: Style) -> str:
        return super().show(value, replace(style, decimal=True))

    def compare(self, answer: Written, truth: Any, context: Context) -> Comparison:
        result = super().compare(answer, truth, context)
        is_whole = isinstance(answer.value, Fraction) and answer.value.denominator == 1
        if not result.is_right and is_whole and abs(answer.value - truth) < 1:
            detail = "the estimate is not whole; with tolerance = 1, whole numbers beside it pass"
            return replace(result, detail=detail, cause="whole-number")
        return result


@dataclass(frozen=True)
class _SmallChance(Number):
    """A probability that may be tiny, or a fraction of thousands of digits."""

    def show(self, value: Any, style: Style) -> str:
        return chance_text(value, style)

    def plain(self, value: Any, style: Style) -> str:
        fits = isinstance(value, Fraction) and value.denominator.bit_length() <= _MOST_EXACT_BITS
        return Style().number(value) if fits else self.show(value, style)

    def blocks(self, value: Any, style: Style) -> list[Block]:
        if isinstance(value, Fraction) and value.denominator.bit_length() > _MOST_SHOWN_BITS:
            return [Lines([self.show(value, style)])]
        return super().blocks(value, style)


class _Overlaps(MatrixKind):
    def blocks(self, value: Any, style: Style) -> list[Block]:
        table = value.table(style)
        return [replace(table, columns=["pattern", *table.columns[1:]])]


def _bare(raw: object) -> str:
    return re.sub(r"[\s*()_]", "", plain_text(str(raw)).lower()).replace(",", ".")


def _read_estimate(raw: object, _: Network) -> str:
    names = {_bare(name): name for name in ESTIMATES} | _OTHER_NAMES
    if _bare(raw) not in names:
        raise unknown("estimate", shortened(raw), ESTIMATES)
    return names[_bare(raw)]


def _read_size(raw: object, _: Network) -> int:
    layers = read_items(raw) if isinstance(raw, list | tuple) else [raw]
    if len(layers) not in (1, 2):
        raise InputError("give the number of units, or of both layers of a BAM.")
    return min(read_whole(layer, least=1) for layer in layers)


def _read_error(raw: object, _: Network) -> Fraction:
    if not 0 < (error := read_rational(raw)) < Fraction(1, 2):
        raise InputError(f"'{shortened(raw)}' must lie between 0 and 1/2, such as 0.01.")
    return error


def _bit_error_model(network: Network, **arguments: Any) -> str:
    model = "For random patterns on bipolar units, with Hebb's weights and no thresholds."
    if arguments.get("exact", True):
        return model
    return f"{model} The Gaussian formula takes no account of ties or the diagonal."


SIZE = Argument("size", "The number of units N; by default the network's.", _read_size)

ASKS = [
    Ask(
        "thresholds",
        thresholds,
        ListOf(NUMBER),
        "Each unit's threshold, less its bias and input; also learned ones, or an objective's.",
        symbolic=True,
        wording="Give each unit's threshold.",
        terms="Subtract any bias and external input from it.",
    ),
    Ask(
        "overlaps",
        overlaps,
        _Overlaps(),
        "The product of every two patterns, each read as ±1.",
        wording="Compute the scalar product of every two patterns.",
        terms="Read each as ±1, and give a row and a column to each pattern.",
    ),
    Ask(
        "unlearning",
        unlearning,
        MATRIX,
        "The mean change of the weights in a step of unlearning, from a state or a uniform start.",
        (
            Argument(
                "rate", "The rate ε of unlearning; 0.1 by default.", lambda x, _: read_step(x)
            ),
            WHOLE_STATE,
        ),
        conventions=("tie", "update", "diagonal"),
        wording="What is the mean change of the weights in one step of unlearning, from [the "
        "state {state}|a uniform start] and at the rate ε = {rate}?",
        terms="At the stable state s reached, coded as in the rule, wᵢⱼ changes by -ε·sᵢ·sⱼ.",
    ),
    Ask(
        "capacity",
        capacity,
        _Patterns(),
        "How many random patterns a network holds, by one of the usual estimates.",
        (
            Argument("estimate", f"One of {', '.join(ESTIMATES)}.", _read_estimate),
            SIZE,
            Argument("error", "One bit's chance of error, for the gaussian estimate.", _read_error),
        ),
        networks=("hopfield", "bam", "none"),
        symbolic=True,
        wording="By the estimate {estimate}, how many random patterns does [a network of "
        "{size:unit}|this network] hold[, if a bit may be wrong with probability "
        "{error}]?",
        terms="The estimate need not be a whole number.",
    ),
    Ask(
        "bit_error",
        bit_error,
        _SmallChance(is_probability=True),
        "The chance that a bit of a random pattern is unstable under Hebb's rule.",
        (
            SIZE,
            Argument("count", "The number of patterns P.", lambda raw, _: read_whole(raw, least=1)),
            flag("exact", "The binomial probability (true), or the Gaussian formula (false)."),
        ),
        conventions=("tie", "diagonal"),
        networks=("hopfield", "none"),
        symbolic=True,
        remark=_bit_error_model,
        wording="[A network of {size:unit}|A network of this size] stores [{count:random "
        "pattern}|as many random patterns]. What is the probability that a given bit of"
        " one of them is unstable?",
        terms="{remark} Use [{exact}the exact binomial distribution|the Gaussian approximation].",
    ),
]
