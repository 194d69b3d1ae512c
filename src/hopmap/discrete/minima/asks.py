"""Asks about the stable states and the ground states."""

from collections.abc import Sequence

from hopmap.asks.ask import Ask
from hopmap.asks.compounds import STATES, SetOf
from hopmap.asks.scalars import COUNT, STATE
from hopmap.discrete.minima import stable_states as minima
from hopmap.discrete.minima.classification import Minimum
from hopmap.text.document import Block, Table
from hopmap.text.style import Style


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
        wording="Find all stable states.",
        terms="A state is stable if no update at T = 0 can change it.",
    ),
    Ask(
        "stable_count",
        minima.stable_count,
        COUNT,
        "The number of stable states.",
        conventions=("tie",),
        wording="How many stable states are there?",
        terms="A state is stable if no update at T = 0 can change it.",
    ),
    Ask(
        "spurious",
        minima.spurious,
        Minima(STATE),
        "The stable states that are not patterns, each classified; a pattern's negative counts.",
        conventions=("tie",),
        wording="Find all spurious states.",
        terms="These are the stable states that are not patterns; a pattern's negative counts.",
    ),
    Ask(
        "ground_states",
        minima.ground_states,
        STATES,
        "The states of least standard energy.",
        wording="Find all states of least energy.",
        terms="Take the standard energy, with ½ before sᵀWs and a minus sign.",
    ),
]
