"""The kinds of value of the asks about energies and minima."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hopmap.asks.compounds import SetOf, TableOf
from hopmap.asks.kinds import NUMBER, ROUNDED, Comparison, Context
from hopmap.discrete.minima.classification import Minimum
from hopmap.read.numbers import Written
from hopmap.text.document import Block, Table
from hopmap.text.formula import math
from hopmap.text.message import say
from hopmap.text.style import Style
from hopmap.text.values import Text


class Minima(SetOf):
    """A set of stable states, printed with their classification."""

    def blocks(self, value: Sequence[Minimum], style: Style) -> list[Block]:
        rows = [[minimum, minimum.label, minimum.hold_label] for minimum in value]
        table = Table([say("state"), say("kind"), say("stability")], rows)
        return [table] if rows else super().blocks(value, style)


class Goodness(dict[Any, Any]):
    """A table whose energies are reported as the goodness."""


def _symbol(table: object) -> Text:
    return math("G") if isinstance(table, Goodness) else math("E")


@dataclass(frozen=True, kw_only=True)
class Energies(TableOf):
    """Each state's energy."""

    symbol: Text

    @classmethod
    def of(cls, table: object) -> "Energies":
        return cls(item=NUMBER, symbol=_symbol(table))

    @property
    def item_heading(self) -> Text:
        return self.symbol


class Levels(TableOf):
    """Numbers of states by energy. An energy may be rounded, as anywhere else."""

    @classmethod
    def of(cls, table: object) -> "Levels":
        return cls(NUMBER, _symbol(table), NUMBER)

    @property
    def item_heading(self) -> Text:
        return say("states")

    def compare(self, answer: dict[Written, Written], truth: Any, context: Context) -> Comparison:
        def level(written: Written) -> Any:
            if written.value in truth or not isinstance(written.value, Fraction):
                return written.value
            near = (x for x in truth if NUMBER.compare(written, x, context).is_right)
            return next(near, written.value)

        counts: dict[Any, Written] = {}
        for written, count in answer.items():
            key = level(written)  # One that is given twice has no one count.
            counts[key] = Written(Fraction(0)) if key in counts else count
        result = super().compare(counts, truth, context)
        is_exact = all(written.value in counts for written in answer)
        return ROUNDED if result.is_right and not is_exact else result
