"""Asks of a BAM, and its pairs as a kind of value."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hopmap.analysis import pairs, passes
from hopmap.errors import InputError
from hopmap.learning.pairs import weights
from hopmap.models.bam import OTHER, Bam, Layer, Pair
from hopmap.networks.bam import read_pair
from hopmap.notation.document import Block, Table
from hopmap.notation.lists import read_boolean, read_choice
from hopmap.notation.states import State, read_state
from hopmap.notation.style import Style
from hopmap.questions.compounds import ListOf, MatrixKind, SetOf, TableOf, or_outcomes
from hopmap.questions.entry import STEPS, UNIT, Argument, Ask
from hopmap.questions.kinds import CORRECT, Comparison, Context, Kind
from hopmap.questions.scalars import BOOLEAN, COUNT, FIELD, NUMBER, PROBABILITY, STATE, StateKind


def _presented(context: Context) -> Layer:
    layer: Layer = context.arguments.get("layer", "x")
    return "y" if "y" in context.arguments and "x" not in context.arguments else layer


class Key(StateKind):
    """A state of the presented layer."""

    def size(self, context: Context) -> int:
        return len(context.network.layer(_presented(context)))


class Response(StateKind):
    """A state of the other layer."""

    def size(self, context: Context) -> int:
        return len(context.network.layer(OTHER[_presented(context)]))


def _read_pair(raw: object, network: Bam) -> Pair:
    return read_pair(raw, network.units, network.weights.shape, extra="?")


class PairKind(Kind):
    def read(self, raw: object, context: Context) -> Pair:
        return _read_pair(raw, context.network)

    def compare(self, answer: Pair, truth: Pair, context: Context) -> Comparison:
        for layer, given, true in zip("xy", answer, truth, strict=True):
            if not (part := STATE.compare(given, true, context)).is_right:
                return Comparison("wrong", f"in {layer}, {part.detail}")
        return CORRECT

    def plain(self, value: Pair, style: Style) -> list[str]:
        return list(value)


class Pairs(SetOf):
    def blocks(self, value: Sequence[Pair], style: Style) -> list[Block]:
        return [Table(["x", "y"], list(value), keys=2)] if value else super().blocks(value, style)


class StablePairs(SetOf):
    """A set of stable pairs, printed with their classification."""

    def blocks(self, value: Sequence[pairs.StablePair], style: Style) -> list[Block]:
        rows = [[*pair, pair.description, pair.hold] for pair in value]
        table = Table(["x", "y", "kind", "stability"], rows, keys=2)
        return [table] if rows else super().blocks(value, style)


PAIR = PairKind()
PAIRS = Pairs(PAIR)


class EndingKind(Kind):
    """Where a recall ends: a pair or, under coin ties, a set of them."""

    def read(self, raw: object, context: Context) -> passes.Ending:
        try:
            return PAIR.read(raw, context)
        except InputError as error:
            try:
                found = PAIRS.read(raw, context)
            except InputError:
                raise error from None
        return next(iter(found)) if len(found) == 1 else found

    def compare(self, answer: passes.Ending, truth: passes.Ending, context: Context) -> Comparison:
        if isinstance(answer, Pair) and isinstance(truth, Pair):
            return PAIR.compare(answer, truth, context)
        return PAIRS.compare(pairs.pairs_of(answer), pairs.pairs_of(truth), context)

    def show(self, value: passes.Ending, style: Style) -> str:
        return pairs.ending_text(value)

    def plain(self, value: passes.Ending, style: Style) -> Any:
        return PAIR.plain(value, style) if isinstance(value, Pair) else PAIRS.plain(value, style)


class Weights(MatrixKind):
    def blocks(self, value: Any, style: Style) -> list[Block]:
        table = value.table(style)
        rows = [[f"x{row[0]}", *row[1:]] for row in table.rows]
        return [Table(["unit", *(f"y{unit}" for unit in table.columns[1:])], rows)]


def _layer_argument(layer: Layer, extra: str) -> Argument:
    def read(raw: object, network: Bam) -> State:
        return read_state(raw, network.units, len(network.layer(layer)), extra)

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


ENDING = EndingKind()
X, Y = _layer_argument("x", "?"), _layer_argument("y", "?")
TO = Argument("to", "The pair to reach, such as '+-+ ++'.", _read_pair)
SURE = Argument("sure", "Only those that must.", lambda raw, _: read_boolean(raw), is_flag=True)
LAYER = Argument(
    "layer",
    "The layer of a BAM that is presented, where x and y leave it open: x (the default) or y.",
    lambda raw, _: read_choice(raw, OTHER),
)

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
        wording="Present [both x = {x} and y = {y}|x = {x}|y = {y}][, with layer {layer} "
        "presented], and compute the [field of unit {unit}|fields] of the other layer.",
    ),
    _ask(
        "step",
        passes.step,
        lambda value: or_outcomes(Response(), value),
        "The other layer after one pass.",
        *(X, Y, LAYER),
        wording="Present [both x = {x} and y = {y}|x = {x}|y = {y}][, with layer {layer} "
        "presented]. What is the other layer after one pass?",
    ),
    _ask(
        "trajectory",
        passes.trajectory,
        lambda value: or_outcomes(ListOf(PAIR, "pass"), value),
        "The pair after each pass; by default there and back.",
        *(X, Y, LAYER, STEPS),
        wording="Present [both x = {x} and y = {y}|x = {x}|y = {y}][, with layer {layer} "
        "presented], and give the pair (x, y) after each pass, up to pass {steps}.",
        terms="A pass updates one layer.",
    ),
    _ask(
        "recall",
        passes.recall,
        lambda value: or_outcomes(ENDING, value),
        "The pair in which the passes end.",
        *(X, Y, LAYER),
        wording="Present [both x = {x} and y = {y}|x = {x}|y = {y}][, with layer {layer} "
        "presented]. In which pair (x, y) do the passes end?",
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
        *(_layer_argument("x", ""), _layer_argument("y", "")),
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
