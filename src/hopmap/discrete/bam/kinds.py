"""The kinds of value of a BAM: layers, pairs, and where a recall ends."""

from collections.abc import Sequence
from typing import Any

from hopmap.asks.compounds import MatrixKind, SetOf
from hopmap.asks.kinds import CORRECT, Comparison, Context, Kind
from hopmap.asks.scalars import STATE, StateKind
from hopmap.discrete.bam import pairs, passes
from hopmap.discrete.bam.build import read_pair
from hopmap.discrete.bam.network import OTHER, Bam, Layer, Pair
from hopmap.discrete.bam.passes import ending_text
from hopmap.errors import InputError
from hopmap.text.document import Block, Table
from hopmap.text.style import Style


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


def read_own_pair(raw: object, network: Bam) -> Pair:
    return read_pair(raw, network.units, network.weights.shape, extra="?")


class PairKind(Kind):
    def read(self, raw: object, context: Context) -> Pair:
        return read_own_pair(raw, context.network)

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
        return ending_text(value)

    def plain(self, value: passes.Ending, style: Style) -> Any:
        return PAIR.plain(value, style) if isinstance(value, Pair) else PAIRS.plain(value, style)


class Weights(MatrixKind):
    def blocks(self, value: Any, style: Style) -> list[Block]:
        table = value.table(style)
        rows = [[f"x{row[0]}", *row[1:]] for row in table.rows]
        return [Table(["unit", *(f"y{unit}" for unit in table.columns[1:])], rows)]


ENDING = EndingKind()
