"""The kinds of value of a BAM: layers, pairs, and where a recall ends."""

from collections.abc import Sequence
from typing import Any

from hopmap.asks.blanks import MISSING, MOST_BOXES_ACROSS, Blank, Box, unit_boxes
from hopmap.asks.compounds import ListOf, MatrixKind, SetOf
from hopmap.asks.kinds import CORRECT, STATE, Comparison, Context, Kind, StateKind
from hopmap.discrete.bam import passes
from hopmap.discrete.bam.build import read_pair, stored_pair
from hopmap.discrete.bam.network import OTHER, Bam, Layer, Pair, layer_table
from hopmap.errors import InputError
from hopmap.text.document import Block, Table
from hopmap.text.formula import math
from hopmap.text.message import say, together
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


def read_own_pair(raw: object, network: Bam, extra: str = "?") -> Pair:
    return stored_pair(raw, network) or read_pair(raw, network.units, network.weights.shape, extra)


class PairKind(Kind):
    def read(self, raw: object, context: Context) -> Pair:
        network = context.network
        return read_own_pair(raw, network, "?0" if network.conventions.tie == "zero" else "?")

    def compare(self, answer: Pair, truth: Pair, context: Context) -> Comparison:
        wrong = say("Layer {layer} is wrong.")
        for layer, given, true in zip("xy", answer, truth, strict=True):
            if not (part := STATE.compare(given, true, context)).is_right:
                return Comparison("wrong", together(wrong.filled(layer=math(layer)), part.detail))
        return CORRECT

    def plain(self, value: Pair, style: Style) -> list[str]:
        return list(value)

    def blank(self, value: Pair, context: Context) -> Blank | None:
        """Return a row of boxes for each layer."""
        first, widest = len(value[0]), max(map(len, value))
        rows = [
            [math(name), *unit_boxes(state), *[""] * (widest - len(state))]
            for name, state in zip("xy", value, strict=True)
        ]

        def joined(texts: Sequence[str]) -> str:
            marks = [text or MISSING for text in texts]
            return f"x = ({'; '.join(marks[:first])}), y = ({'; '.join(marks[first:])})"

        columns = [say("unit"), *range(1, widest + 1)]
        return Blank(rows, joined, columns) if widest <= MOST_BOXES_ACROSS else None


class Passes(ListOf):
    """The pair after each pass."""

    def blank(self, value: Sequence[Pair], context: Context) -> Blank | None:
        rows = [[k, *(Box("state", STATE, x) for x in pair)] for k, pair in enumerate(value, 1)]

        def joined(texts: Sequence[str]) -> str:
            filled = (pair for pair in zip(texts[::2], texts[1::2], strict=True) if any(pair))
            return "; ".join(f"({x or MISSING}; {y or MISSING})" for x, y in filled)

        columns = [self.place, math("x"), math("y")]
        return Blank(rows, joined, columns) if 0 < len(rows) <= MOST_BOXES_ACROSS else None


class Pairs(SetOf):
    def blocks(self, value: Sequence[Pair], style: Style) -> list[Block]:
        table = Table([math("x"), math("y")], list(value), keys=2)
        return [table] if value else super().blocks(value, style)


class StablePairs(SetOf):
    """A set of stable pairs, printed with their classification."""

    def blocks(self, value: Sequence[passes.StablePair], style: Style) -> list[Block]:
        rows = [[*pair, pair.label, pair.hold_label] for pair in value]
        table = Table([math("x"), math("y"), say("kind"), say("stability")], rows, keys=2)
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
        return PAIRS.compare(passes.pairs_of(answer), passes.pairs_of(truth), context)

    def plain(self, value: passes.Ending, style: Style) -> Any:
        return PAIR.plain(value, style) if isinstance(value, Pair) else PAIRS.plain(value, style)

    def blank(self, value: passes.Ending, context: Context) -> Blank | None:
        return PAIR.blank(value, context) if isinstance(value, Pair) else None


class Weights(MatrixKind):
    def blocks(self, value: Any, style: Style) -> list[Block]:
        return [layer_table(value)]


ENDING = EndingKind()
