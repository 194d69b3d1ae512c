"""The mappings that asks return."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeVar, cast

from hopmap.exact.states import Coding, State
from hopmap.read.states import read_state
from hopmap.text.document import Block, Table
from hopmap.text.formats import Displayed
from hopmap.text.formula import between, brief
from hopmap.text.message import say

Key = TypeVar("Key")


class Distribution(dict[Key, Any], Displayed):
    """Probabilities by outcome, in order. An outcome that is not listed has probability 0.

    A state may be looked up in any notation.
    """

    def __missing__(self, key: Key) -> Any:
        model = next(iter(self), None)
        if isinstance(model, frozenset):
            model = min(model)
        if isinstance(model, State) and not isinstance(key, State | frozenset):
            is_bipolar = any(mark in str(outcome) for outcome in self for mark in "-+")
            coding = Coding.BIPOLAR if is_bipolar else Coding.BINARY
            key = cast(Key, read_state(key, coding, len(model), extra="?*"))
        return self.get(key, Fraction(0))

    def blocks(self) -> Sequence[Block]:
        rows = [
            [between("→", key) if isinstance(key, tuple) else key, brief(value)]
            for key, value in self.items()
        ]
        return [Table([say("outcome"), say("probability")], rows)]


class Outcomes(Distribution[Key]):
    """The value of a step, a run or a recall that chance decides: every possible outcome."""
