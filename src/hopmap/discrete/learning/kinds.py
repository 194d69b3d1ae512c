"""The kinds of value of learning: estimates, tiny chances and overlaps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from hopmap.asks.compounds import ListOf, MatrixKind
from hopmap.asks.kinds import Comparison, Context, Number
from hopmap.exact.matrix import Matrix
from hopmap.exact.real import Real, scientific
from hopmap.read.numbers import Written
from hopmap.text.document import Block, Table, matrix_table
from hopmap.text.formula import decimal, fraction, rounded
from hopmap.text.message import say
from hopmap.text.style import Style
from hopmap.text.tree import Numeral
from hopmap.text.values import Deferred, Text

_MOST_EXACT_BITS = 13_000  # Within the digits that can be read back.
_MOST_SHOWN_BITS = 128
_LARGEST_PLAIN_DENOMINATOR = 4096


def small_chance(chance: Fraction | Real, as_decimal: bool = False) -> Text:
    """Return a short fraction as it is, and anything else to four significant digits."""
    longest = 1 if as_decimal else _LARGEST_PLAIN_DENOMINATOR
    if isinstance(chance, Fraction) and chance.denominator <= longest:
        return fraction(chance)

    def digits(style: Style) -> object:
        if style.digits is not None:
            return rounded(chance, style.digits)
        mantissa, _, exponent = scientific(chance, 3).partition("e")
        if int(exponent) >= -4:
            return rounded(chance, 3 - int(exponent))
        return Numeral(mantissa.replace(".", ",") if style.comma else mantissa, int(exponent), True)

    return Deferred(digits)


class _Patterns(Number):
    """An estimate of a number of patterns, which need not be whole."""

    def formula(self, value: Any) -> Text:
        return decimal(value)

    def plain(self, value: Any, style: Style) -> str:
        return self.show(value, style)

    def compare(self, answer: Written, truth: Any, context: Context) -> Comparison:
        result = super().compare(answer, truth, context)
        is_whole = isinstance(answer.value, Fraction) and answer.value.denominator == 1
        if not result.is_right and is_whole and abs(answer.value - truth) < 1:
            detail = "The estimate is not whole. With tolerance = 1, whole numbers beside it pass."
            return replace(result, detail=detail, cause="whole-number")
        return result


@dataclass(frozen=True)
class _SmallChance(Number):
    """A probability that may be tiny, or a fraction of thousands of digits."""

    def formula(self, value: Any) -> Text:
        return small_chance(value)

    def plain(self, value: Any, style: Style) -> str:
        fits = isinstance(value, Fraction) and value.denominator.bit_length() <= _MOST_EXACT_BITS
        return Style().number(value) if fits else self.show(value, style)

    def exactly(self, value: Any, style: Style) -> object | None:
        if not isinstance(value, Fraction):
            return super().exactly(value, style)
        is_rounded = value.denominator > _LARGEST_PLAIN_DENOMINATOR
        is_short = value.denominator.bit_length() <= _MOST_SHOWN_BITS
        return fraction(value) if is_rounded and is_short else None


class _Overlaps(MatrixKind):
    def blocks(self, value: Matrix, style: Style) -> list[Block]:
        table = matrix_table(value)
        return [replace(table, columns=[say("pattern"), *table.columns[1:]])]


class _Similarities(ListOf):
    def blocks(self, value: Sequence[Fraction], style: Style) -> list[Block]:
        return [Table([say("pattern"), say("overlap")], list(enumerate(value, 1)))]


SIMILARITIES = _Similarities(Number(), say("pattern"))
PATTERN_COUNT, SMALL_CHANCE, OVERLAPS = _Patterns(), _SmallChance(is_probability=True), _Overlaps()
