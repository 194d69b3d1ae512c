"""Asks about the stable states and the ground states."""

from collections.abc import Sequence

from hopmap.analysis import minima
from hopmap.analysis.classification import Minimum
from hopmap.notation.document import Block, Table
from hopmap.notation.style import Style
from hopmap.questions.compounds import STATES, SetOf
from hopmap.questions.entry import Ask
from hopmap.questions.scalars import COUNT, STATE


class Minima(SetOf):
    """A set of stable states, printed with their classification."""

    def blocks(self, value: Sequence[Minimum], style: Style) -> list[Block]:
        rows = [[minimum, minimum.description, minimum.hold] for minimum in value]
        return [Table(["state", "kind", "stability"], rows)] if rows else STATES.blocks([], style)


ASKS = [
    Ask(
        "stable_states",
        minima.stable_states,
        STATES,
        "The states that no update can change.",
        conventions=("tie",),
    ),
    Ask(
        "stable_count",
        minima.stable_count,
        COUNT,
        "The number of stable states.",
        conventions=("tie",),
    ),
    Ask(
        "spurious",
        minima.spurious,
        Minima(STATE),
        "The stable states that are not patterns, each classified; a pattern's negative counts.",
        conventions=("tie",),
    ),
    Ask("ground_states", minima.ground_states, STATES, "The states of least standard energy."),
]
