"""An earlier answer of a student's, and what the rules that go on from one share."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from hopmap.asks.ask import Quantity
from hopmap.asks.question import Evaluation
from hopmap.exact.matrix import Row
from hopmap.exact.real import Real
from hopmap.marking.attempts import (
    Answer,
    Attempt,
)


class Earlier(NamedTuple):
    """An answer that is not the true value, with the named mistakes that it shows."""

    answer: Answer
    causes: tuple[str, ...] = ()

    @property
    def truth(self) -> Evaluation:
        return self.answer.truth

    @property
    def value(self) -> Any:
        return self.answer.value

    def is_about(self, attempt: Attempt, *keys: str) -> bool:
        """Return whether this was asked with the same arguments `keys` as `attempt`."""
        return all(self.truth.arguments.get(key) == attempt.arguments.get(key) for key in keys)


Step = Iterator[tuple[Attempt, Sequence[Earlier]]]
"""Each way to go on from earlier answers, with those that it uses."""


def needs(attempt: Attempt, quantity: Quantity | None) -> bool:
    return quantity in attempt.ask.computed_from


def are_rational(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, Fraction) for value in values)


def is_numeric(value: object) -> bool:
    return isinstance(value, Fraction | Real)


def by_unit(earlier: Earlier) -> dict[int, Fraction]:
    """Return the numbers that an answer gives to one unit, or to each."""
    unit = earlier.truth.arguments.get("unit")
    if unit is None:  # Numbers beyond the last unit belong to none.
        values = dict(enumerate(earlier.value[: len(earlier.truth.value)]))
    else:
        values = {unit: earlier.value}
    return values if are_rational([*values.values()]) else {}


def shifted_biases(
    biases: Row, true: Row, fields: dict[int, Fraction], part: Fraction | int = 1
) -> Row:
    """Return the biases that turn the `true` fields into a student's, or a `part` of the way."""
    shifts = {unit: part * (own - true[unit]) for unit, own in fields.items() if own != true[unit]}
    return tuple(x + shifts[unit] if unit in shifts else x for unit, x in enumerate(biases))
