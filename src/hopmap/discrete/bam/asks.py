"""Asks of a BAM."""

from collections.abc import Callable, Mapping
from typing import Any

from hopmap.asks.arguments import STEPS, UNIT, Argument, flag
from hopmap.asks.ask import Ask
from hopmap.asks.compounds import ListOf, SetOf, TableOf, or_outcomes
from hopmap.asks.kinds import Kind
from hopmap.asks.scalars import BOOLEAN, COUNT, FIELD, NUMBER, PROBABILITY
from hopmap.discrete.bam import pairs, passes
from hopmap.discrete.bam.kinds import (
    ENDING,
    PAIR,
    PAIRS,
    Key,
    Response,
    StablePairs,
    Weights,
    read_own_pair,
)
from hopmap.discrete.bam.learning import weights
from hopmap.discrete.bam.network import OTHER, Bam, Layer
from hopmap.exact.states import State
from hopmap.read.lists import read_choice
from hopmap.read.states import read_state


def _layer_argument(layer: Layer) -> Argument:
    def read(raw: object, network: Bam) -> State:
        return read_state(raw, network.units, len(network.layer(layer)), "?")

    return Argument(layer, f"A state of a BAM's {layer} layer.", read)


def _ask(
    name: str,
    function: Callable[..., Any],
    value: Kind | Callable[[Any], Kind],
    summary: str,
    *arguments: Argument,
    conventions: tuple[str, ...] = ("tie",),
    **words: Any,
) -> Ask:
    return Ask(
        name,
        function,
        value,
        summary,
        arguments,
        conventions=conventions,
        networks=("bam",),
        **words,
    )


X, Y = _layer_argument("x"), _layer_argument("y")
TO = Argument("to", "The pair to reach, such as '+-+ ++'.", read_own_pair)
SURE = flag("sure", "Only those that must.")
LAYER = Argument(
    "layer",
    "The layer of a BAM that is presented, where x and y leave it open: x (the default) or y.",
    lambda raw, _: read_choice(raw, OTHER),
)

_PRESENT = "Present [both x = {x} and y = {y}|x = {x}|y = {y}][, with layer {layer} presented]"

ASKS = [
    _ask(
        "weights",
        weights,
        Weights(),
        "The weight matrix; rows are x units.",
        conventions=(),
        wording="Give the weight matrix.",
        terms="Give a row to each x unit.",
    ),
    _ask(
        "field",
        passes.field,
        lambda value: ListOf(FIELD) if isinstance(value, list) else FIELD,
        "The fields that one layer gives the other, or one unit of it.",
        *(X, Y, LAYER, UNIT),
        conventions=(),
        wording=_PRESENT + ", and compute the [field of unit {unit}|fields] of the other layer.",
    ),
    _ask(
        "step",
        passes.step,
        lambda value: or_outcomes(Response(), value),
        "The other layer after one pass.",
        *(X, Y, LAYER),
        wording=_PRESENT + ". What is the other layer after one pass?",
    ),
    _ask(
        "trajectory",
        passes.trajectory,
        lambda value: or_outcomes(ListOf(PAIR, "pass"), value),
        "The pair after each pass; by default there and back.",
        *(X, Y, LAYER, STEPS),
        wording=_PRESENT + ", and give the pair (x, y) after each pass, up to pass {steps}.",
        terms="A pass updates one layer.",
    ),
    _ask(
        "recall",
        passes.recall,
        lambda value: or_outcomes(ENDING, value),
        "The pair in which the passes end.",
        *(X, Y, LAYER),
        wording=_PRESENT + ". In which pair (x, y) do the passes end?",
    ),
    _ask(
        "energy",
        passes.energy,
        NUMBER,
        "The energy of a pair.",
        X,
        Y,
        conventions=("energy_form",),
        wording="Compute the energy of the pair x = {x}, y = {y}.",
    ),
    _ask(
        "stable",
        passes.stable,
        BOOLEAN,
        "Whether no pass can change the pair.",
        X,
        Y,
        wording="Is the pair x = {x}, y = {y} stable?",
    ),
    _ask(
        "stable_states",
        pairs.stable_states,
        PAIRS,
        "The pairs that no pass can change.",
        wording="Find all stable pairs (x, y).",
    ),
    _ask(
        "stable_count",
        pairs.stable_count,
        COUNT,
        "The number of stable pairs.",
        wording="How many stable pairs are there?",
    ),
    _ask(
        "spurious",
        pairs.spurious,
        StablePairs(PAIR),
        "The stable pairs that are not stored, each classified; a pair's negative counts.",
        wording="Find all spurious pairs (x, y).",
        terms="These are the stable pairs that are not stored; a pair's negative counts.",
    ),
    _ask(
        "unstable_pairs",
        pairs.unstable_pairs,
        PAIRS,
        "The stored pairs that are not stable.",
        wording="Which of the stored pairs are not stable?",
    ),
    _ask(
        "basin",
        pairs.basin,
        SetOf(Key(), "key"),
        "The keys of one layer whose recall can (or must) end in a pair.",
        *(TO, LAYER, SURE),
        wording="From which states of layer {layer} [{sure}must|can] a recall end in the pair "
        "{to}?",
    ),
    _ask(
        "absorption",
        pairs.absorption,
        lambda value: TableOf(ENDING, "ending") if isinstance(value, Mapping) else PROBABILITY,
        "The probability of ending in a pair, or in each; without a key, from a uniform one.",
        *(X, Y, TO, LAYER),
        wording="Present [both x = {x} and y = {y}|x = {x}|y = {y}|a uniformly chosen state of "
        "layer {layer}|a uniformly chosen x]. What is the probability that the recall "
        "ends in [the pair {to}|each pair]?",
    ),
]
