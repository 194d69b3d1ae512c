"""Asks about where runs end at T = 0."""

from collections.abc import Mapping
from typing import Any

from hopmap.asks.arguments import PROBE, TO, WHOLE_STATE, Argument, flag, state_argument
from hopmap.asks.ask import Ask
from hopmap.asks.compounds import ATTRACTOR, STATES, SetOf, TableOf, or_outcomes
from hopmap.asks.kinds import Context
from hopmap.asks.scalars import COUNT, NUMBER, PROBABILITY, Count, Number
from hopmap.discrete.dynamics import basins, noise, recall
from hopmap.discrete.minima import barriers
from hopmap.read.lists import read_items
from hopmap.read.numbers import Written, read_whole
from hopmap.text.style import Style


class Radius(Count):
    """A number of flips, or ``none`` for a state that is not stable."""

    def read(self, raw: object, context: Context) -> Any:
        return None if str(raw).strip().lower() == "none" else super().read(raw, context)

    def show(self, value: int | None, style: Style) -> str:
        return "none" if value is None else str(value)


class _MeanSteps(Number):
    """A fraction, like the probabilities that it comes from, even if the weights are decimals."""

    def show(self, value: Any, style: Style) -> str:
        return Style().number(value)


class Curve(TableOf):
    """Probabilities by flips: a table, or a plain list from 0 flips to all."""

    def read(self, raw: object, context: Context) -> dict[Any, Written]:
        if not isinstance(raw, Mapping) and not set(str(raw)) & set(":="):
            items = read_items(raw)
            raw = dict(enumerate(items)) if len(items) == context.network.size + 1 else raw
        return super().read(raw, context)


_RUNS = ("tie", "update")
_END = state_argument("to", "A state of the attractor.", extra="?")
_PATTERN = state_argument("to", "The pattern to recall.")
_SURE = flag("sure", "Only the states that must end there.")
_FLIPS = Argument("flips", "A number of flipped bits.", lambda raw, _: read_whole(raw))

ASKS = [
    Ask(
        "recall",
        recall.recall,
        lambda value: or_outcomes(ATTRACTOR, value),
        "The attractor reached: a state, or a cycle as the set of its states.",
        (PROBE,),
        conventions=_RUNS,
        wording="The network starts in {state} and runs at T = 0. Where does it end?",
        terms="A cycle counts as one attractor, written as the set of its states.",
    ),
    Ask(
        "attractors",
        basins.attractors,
        SetOf(STATES, "attractor"),
        "Every attractor as a set of states, cycles included.",
        conventions=_RUNS,
        wording="Find all attractors at T = 0.",
        terms="A cycle counts as one attractor, written as the set of its states.",
    ),
    Ask(
        "basin",
        basins.basin,
        STATES,
        "The states that can end in the attractor that holds `to`; with `sure`, that must.",
        (TO, _SURE),
        conventions=_RUNS,
        wording="From which states [{sure}must|can] a run at T = 0 end in the attractor that "
        "holds {to}?",
        terms="The attractor's own states count.",
    ),
    Ask(
        "absorption",
        recall.absorption,
        lambda value: (
            TableOf(ATTRACTOR, "attractor") if isinstance(value, Mapping) else PROBABILITY
        ),
        "The probability of ending in an attractor, or in each; by default from a uniform start.",
        (PROBE, _END),
        conventions=_RUNS,
        wording="The network starts in [{state}|a state chosen uniformly] and runs at T = 0. "
        "What is the probability that it ends in [the attractor that holds {to}|each "
        "attractor]?",
    ),
    Ask(
        "expected_steps",
        recall.expected_steps,
        _MeanSteps(),
        "The mean number of random updates, idle ones included, or of passes, until an attractor.",
        (PROBE,),
        conventions=_RUNS,
        wording="The network starts in {state} and runs at T = 0. How many steps does it take "
        "on average to reach an attractor?",
        terms="A step is {step}. Steps that change nothing count.",
    ),
    Ask(
        "barrier",
        barriers.barrier,
        NUMBER,
        "The least possible highest energy on a path of single flips, minus that of `state`.",
        (WHOLE_STATE, TO),
        conventions=("energy_form",),
        wording="How high is the energy barrier from {state} to {to}?",
        terms="It is the least possible highest energy on a path of single flips, minus the "
        "energy of the start.",
    ),
    Ask(
        "recall_curve",
        noise.recall_curve,
        lambda value: Curve(COUNT, "flips") if isinstance(value, Mapping) else PROBABILITY,
        "The probability of recalling a pattern with `flips` bits flipped, or with each number.",
        (_PATTERN, _FLIPS),
        conventions=_RUNS,
        wording="The network starts in {to} with [{flips:bit}|k bits], chosen uniformly, "
        "flipped. What is the probability that it ends in {to} at T = 0[{flips:}|, for "
        "each k from 0 up]?",
    ),
    Ask(
        "radius",
        noise.radius,
        Radius(),
        "The most bits of a pattern that may be flipped with its recall still certain.",
        (_PATTERN,),
        conventions=_RUNS,
        wording="What is the largest number of bits of {to} that may be flipped, in any way, "
        "with its recall still certain?",
        terms="Answer none if the state is not stable.",
    ),
]
