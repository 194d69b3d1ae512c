"""OLD: to be deleted. The steps that an ask records while it computes its value."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any, TypeVar

from hopmap.exact.real import Real, scientific
from hopmap.limits import DIGITS
from hopmap.read.numbers import read_rational
from hopmap.text.document import Block, Lines
from hopmap.text.style import Style

MOST_ITEMS = 12
"""How many terms of a sum, or lines of one sort, a working writes out."""
LONGEST_STATE = 40

_ABOUT = "≈"
_CARRIED_DIGITS, _SMALL, _TINY = 4, 0.01, 0.001

Item = TypeVar("Item")


def named(state: str, name: str = "s") -> str:
    """Return a state, or `name` in its place if it is too long to read."""
    return state if len(state) <= LONGEST_STATE else name


def first_few(values: Iterable[Any], style: Style) -> str:
    """Return ``1, -2, 0.5``, cut short if there are many."""
    texts = [*map(style.number, islice(values, MOST_ITEMS + 1))]
    return style.join(texts[:MOST_ITEMS] + ["..."] * (len(texts) > MOST_ITEMS))


class Working:
    """Collects a worked solution. Asks take one as `working`, or None when nobody will read it.

    Its methods mark a rounded number with ≈, which `equation` moves between the sides.
    """

    def __init__(self, style: Style) -> None:
        self.style = style
        self.blocks: list[Block] = []

    def add(self, *blocks: Block) -> None:
        self.blocks += blocks

    def say(self, line: str) -> None:
        """Add a line, under the previous one if there is one."""
        if self.blocks and isinstance(last := self.blocks[-1], Lines):
            self.blocks[-1] = Lines([*last.lines, line])
        else:
            self.add(Lines([line]))

    def equation(self, *sides: str) -> None:
        """Add ``name = formula ≈ numbers ≈ result``, without sides that are empty or repeat."""
        line, was_rounded = "", False
        marked = {side.replace(_ABOUT, ""): _ABOUT in side for side in sides if side}
        for side, is_rounded in marked.items():
            line += f" {_ABOUT if is_rounded or was_rounded else '='} " * bool(line) + side
            was_rounded = is_rounded
        self.say(line)

    def each(self, items: Iterable[Item], most: int = MOST_ITEMS) -> Iterator[Item]:
        """Yield the items to write out: all, or the first three and then a line on the rest."""
        rest = iter(items)
        first = list(islice(rest, most + 1))
        yield from first if len(first) <= most else first[:3]
        if len(first) > most:
            self.say("The others follow in the same way.")

    def number(self, value: Any) -> str:
        """Return a number as the answer prints it."""
        return _ABOUT * isinstance(value, Real) + self.style.number(value)

    def probability(self, value: Any) -> str:
        """Return a probability as the answer prints it."""
        text = self.style.probability(value)
        is_inexact = (
            self.style.warm and isinstance(value, Fraction) and value != read_rational(text)
        )
        return _ABOUT * (is_inexact or isinstance(value, Real)) + text

    def carried(self, value: Any) -> str:
        """Return a probability or an irrational number with enough digits to calculate on."""
        digits = min(max(_CARRIED_DIGITS, (self.style.digits or 0) + 2), DIGITS.most - 2)
        if _is_below(value, _TINY):
            return _ABOUT + self.style.localised(scientific(value, digits - 1))
        digits += 2 * _is_below(value, _SMALL)
        style = replace(self.style, digits=digits, warm=False)
        return _ABOUT * isinstance(value, Real) + style.brief(value)

    def term(self, value: Any) -> str:
        """Return `carried` as it stands inside a product."""
        text = self.carried(value)
        return f"({text})" if any(mark in text for mark in "-+/") else text

    def cell(self, value: Any) -> str:
        """Return `carried` for a table, whose irrational entries are known to be rounded."""
        return self.carried(value).removeprefix(_ABOUT * isinstance(value, Real))


def _is_below(value: Any, bound: float) -> bool:
    """Whether an irrational number is so small, and known well enough to show its figures."""
    if not isinstance(value, Real):
        return False
    return bool(0 < abs(ball := value.ball(64)) < bound and ball.rel_accuracy_bits() > 20)
