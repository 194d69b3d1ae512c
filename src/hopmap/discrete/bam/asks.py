"""Asks of a BAM: those of its Hopfield net, with a pair for a state."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, cast

from hopmap.asks.arguments import STEPS, UNIT, Argument
from hopmap.asks.ask import Quantity, Trait, ask
from hopmap.asks.blanks import MISSING, MOST_BOXES_ACROSS, Blank, Box, unit_boxes
from hopmap.asks.compounds import (
    AttractorKind,
    Distribution,
    ListOf,
    MatrixKind,
    Outcomes,
    SetOf,
    TableOf,
    or_outcomes,
)
from hopmap.asks.kinds import (
    BOOLEAN,
    CORRECT,
    COUNT,
    FIELD,
    NUMBER,
    PROBABILITY,
    STATE,
    Comparison,
    Context,
    Kind,
    StateKind,
)
from hopmap.discrete.bam import passes, working
from hopmap.discrete.bam.network import Bam, Pair, layer_table, read_pair, stored_pair
from hopmap.discrete.bam.passes import Ending, Probe, StablePair
from hopmap.discrete.dynamics.basins import share_of
from hopmap.discrete.dynamics.ending_asks import SURE
from hopmap.discrete.dynamics.updates import certain_or_outcomes
from hopmap.discrete.layers import all_or_one, layer_argument
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.read.keys import read_choice
from hopmap.text.document import Block, Table
from hopmap.text.formula import math
from hopmap.text.message import say, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import Text


@dataclass(frozen=True)
class _LayerState(StateKind):
    """A state of the layer that is presented, or of the other one."""

    is_presented: bool

    def size(self, context: Context) -> int:
        network, given = context.network, context.arguments
        layer = "y" if "y" in given and "x" not in given else given.get("layer", "x")
        return len(network.layer(layer if self.is_presented else network.other(layer)))


def _read_own_pair(raw: object, network: Bam, extra: str = "?") -> Pair:
    return stored_pair(raw, network) or read_pair(raw, network.units, network.weights.shape, extra)


class _PairKind(Kind):
    def read(self, raw: object, context: Context) -> Pair:
        network = context.network
        return _read_own_pair(raw, network, "?0" if network.conventions.tie == "zero" else "?")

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


class _Passes(ListOf):
    """The pair after each pass."""

    def blank(self, value: Sequence[Pair], context: Context) -> Blank | None:
        rows = [[k, *(Box("state", STATE, x) for x in pair)] for k, pair in enumerate(value, 1)]

        def joined(texts: Sequence[str]) -> str:
            filled = (pair for pair in zip(texts[::2], texts[1::2], strict=True) if any(pair))
            return "; ".join(f"({x or MISSING}; {y or MISSING})" for x, y in filled)

        columns = [self.place, math("x"), math("y")]
        return Blank(rows, joined, columns) if 0 < len(rows) <= MOST_BOXES_ACROSS else None


class _Pairs(SetOf):
    """A set of pairs, printed with their classification if they have one."""

    def blocks(self, value: Sequence[Pair], style: Style) -> list[Block]:
        if not value:
            return super().blocks(value, style)
        if rows := [[*x, x.label, x.hold_label] for x in value if isinstance(x, StablePair)]:
            return [Table([math("x"), math("y"), say("kind"), say("stability")], rows, keys=2)]
        return [Table([math("x"), math("y")], list(value), keys=2)]


class _EndingKind(AttractorKind):
    """Where a recall ends: a pair or, under coin ties, a set of them."""

    def read(self, raw: object, context: Context) -> object:
        try:
            return _PAIR.read(raw, context)
        except InputError:
            with suppress(InputError):
                return super().read(raw, context)
            raise

    def blank(self, value: Ending, context: Context) -> Blank | None:
        return _PAIR.blank(value, context) if isinstance(value, Pair) else None


class _Weights(MatrixKind):
    def blocks(self, value: Matrix, style: Style) -> list[Block]:
        return [layer_table(value)]


_PAIR = _PairKind()
_PAIRS, _ENDING = _Pairs(_PAIR), _EndingKind(_PAIR)
X, Y = (layer_argument(name, f"A state of a BAM's {name} layer.", "?") for name in Bam.letters)
_TO = Argument(
    "to", "The pair to reach, such as '+-+ ++'.", _read_own_pair, "str | Sequence[StateLike]"
)
_LAYER = Argument(
    "layer",
    "The layer of a BAM that is presented, where x and y leave it open: x (the default) or y.",
    lambda raw, _: read_choice(raw, Bam.letters),
    "str",
)


_ask = partial(ask, networks=("bam",))
# These rest on the tie rule, and only on the signs of the fields.
_of_signs = partial(_ask, conventions=("tie",), traits=(Trait.SIGNS_ONLY,))
_of_a_run = partial(
    _of_signs, computed_from=(Quantity.FIELDS,), traits=(Trait.RUN, Trait.SIGNS_ONLY)
)


def _presenting(question: Callable[..., Text]) -> Callable[..., Text]:
    """Return a wording: what is presented, then the `question` about the other arguments."""

    def wording(
        network: Bam,
        x: State | None = None,
        y: State | None = None,
        layer: str | None = None,
        **others: Any,
    ) -> Text:
        return together(working.presentation(x, y, layer), question(**others))

    return wording


@_ask(
    _Weights(),
    gives=Quantity.WEIGHTS,
    wording=say("Give the weight matrix."),
    terms=say("Give a row to each unit of $x$."),
    working=working.weights,
)
def weights(network: Bam) -> Matrix:
    """Return the weight matrix; rows are x units.

    Examples
    --------
    >>> hopmap.weights(hopmap.BAM(units="bipolar", pairs=[["+-", "++-"]]))
    [[1, 1, -1],
     [-1, -1, 1]]
    """
    return network.weights


def _field_question(unit: int | None = None) -> Text:
    if unit is None:
        return say("Compute the fields of the other layer.")
    return say("Compute the field of unit {unit} of the other layer.", unit=unit + 1)


@_ask(
    lambda value: ListOf(FIELD) if isinstance(value, list) else FIELD,
    *(X, Y, _LAYER, UNIT),
    gives=Quantity.FIELDS,
    wording=_presenting(_field_question),
    working=working.field,
)
def field(
    network: Bam,
    x: State | None = None,
    y: State | None = None,
    layer: str | None = None,
    unit: int | None = None,
) -> list[Fraction] | Fraction:
    """Return the fields that one layer gives the other, or one unit of it.

    Examples
    --------
    >>> hopmap.field(hopmap.BAM(units="bipolar", pairs=[["+-", "++-"]]), x="+-", unit=3)
    Fraction(-2, 1)
    """
    return all_or_one(Probe.of(network, x, y, layer).fields, unit)


@_of_a_run(
    lambda value: or_outcomes(_LayerState(is_presented=False), value),
    *(X, Y, _LAYER),
    gives=Quantity.NEXT_STATE,
    wording=_presenting(lambda: say("What is the other layer after one pass?")),
    working=working.step,
)
def step(
    network: Bam, x: State | None = None, y: State | None = None, layer: str | None = None
) -> State | Outcomes[State]:
    """Return the other layer after one pass.

    Examples
    --------
    >>> hopmap.step(hopmap.BAM(units="bipolar", pairs=[["+-", "++-"]]), y="+++")
    '+-'
    """
    probe = Probe.of(network, x, y, layer)
    outcomes = {
        network.split(after).layer(probe.target): p for (after,), p in probe.runs(1).items()
    }
    return certain_or_outcomes(outcomes)


def _trajectory_question(steps: int = 2) -> Text:
    return say_count(
        "Give the pair $(x, y)$ after the first {n} pass.",
        "Give the pair $(x, y)$ after each of the first {n} passes.",
        steps,
    )


@_of_a_run(
    lambda value: or_outcomes(_Passes(_PAIR, say("pass")), value),
    *(X, Y, _LAYER, STEPS),
    gives=Quantity.RUN,
    wording=_presenting(_trajectory_question),
    working=working.trajectory,
)
def trajectory(
    network: Bam,
    x: State | None = None,
    y: State | None = None,
    layer: str | None = None,
    steps: int = 2,
) -> list[Pair] | Outcomes[tuple[Pair, ...]]:
    """Return the pair after each pass; by default there and back.

    Examples
    --------
    >>> bam = hopmap.BAM(units="bipolar", pairs=[["++-", "+-"]])
    >>> [str(pair) for pair in hopmap.trajectory(bam, x="+++")]
    ['(+++, +-)', '(++-, +-)']
    """
    probe = Probe.of(network, x, y, layer)
    run = network.dynamics(probe.source).trajectory(probe.pair.joined, steps)
    return cast(list[Pair] | Outcomes[tuple[Pair, ...]], network.in_pairs(run))


@_of_a_run(
    lambda value: or_outcomes(_ENDING, value),
    *(X, Y, _LAYER),
    gives=Quantity.END,
    wording=_presenting(lambda: say("In which pair $(x, y)$ do the passes end?")),
    working=working.recall,
)
def recall(
    network: Bam, x: State | None = None, y: State | None = None, layer: str | None = None
) -> Ending | Outcomes[Ending]:
    """Return the pair in which the passes end or, where chance decides, every possible ending.

    Examples
    --------
    >>> print(hopmap.recall(hopmap.BAM(units="bipolar", pairs=[["++-", "+-"]]), x="+++"))
    (++-, +-)
    """
    ends: Mapping[Ending, Fraction] = network.in_pairs(Probe.of(network, x, y, layer).ends())
    return certain_or_outcomes(ends)


@_ask(
    NUMBER,
    *(X, Y),
    conventions=("energy_form",),
    gives=Quantity.ENERGY,
    computed_from=(Quantity.FIELDS,),
    wording=say("Compute the energy of the pair $x = {x}$, $y = {y}$."),
    working=working.energy,
)
def energy(network: Bam, x: State, y: State) -> Fraction:
    """Return the energy of a pair: −xᵀWy, or half of it.

    Examples
    --------
    >>> hopmap.energy(hopmap.BAM(units="bipolar", pairs=[["++-", "+-"]]), x="++-", y="+-")
    Fraction(-6, 1)
    """
    return network.reported_energy(Pair(x, y))


@_of_signs(
    BOOLEAN,
    *(X, Y),
    gives=Quantity.STABILITY,
    computed_from=(Quantity.FIELDS,),
    wording=say("Is the pair $x = {x}$, $y = {y}$ stable?"),
    working=working.stable,
)
def stable(network: Bam, x: State, y: State) -> bool:
    """Return whether no pass, either way, can change the pair.

    Examples
    --------
    >>> hopmap.stable(hopmap.BAM(units="bipolar", pairs=[["++-", "+-"]]), x="+++", y="+-")
    False
    """
    return network.is_stable(Pair(x, y))


@_of_signs(
    _PAIRS,
    gives=Quantity.STABLE_STATES,
    computed_from=(Quantity.ENERGY,),
    wording=say("Find all stable pairs $(x, y)$."),
    working=working.stable_states,
)
def stable_states(network: Bam) -> list[Pair]:
    """Return the pairs that no pass can change, in binary order.

    Examples
    --------
    >>> [*map(str, hopmap.stable_states(hopmap.BAM(units="bipolar", pairs=[["++-", "+"]])))]
    ['(--+, -)', '(++-, +)']
    """
    return passes.stable_pairs(network)


@_of_signs(
    COUNT,
    gives=Quantity.STABLE_COUNT,
    computed_from=(Quantity.STABLE_STATES,),
    wording=say("How many stable pairs are there?"),
    working=working.stable_count,
)
def stable_count(network: Bam) -> int:
    """Return the number of stable pairs.

    Examples
    --------
    >>> hopmap.stable_count(hopmap.BAM(units="bipolar", pairs=[["++-", "+"]]))
    2
    """
    return passes.searched(network, lambda batches: sum(map(len, batches)))


@_of_signs(
    _PAIRS,
    gives=Quantity.SPURIOUS,
    computed_from=(Quantity.STABLE_STATES,),
    wording=say("Find all spurious pairs $(x, y)$."),
    terms=say("Every stable pair that is not one of the stored pairs is spurious."),
    working=working.spurious,
)
def spurious(network: Bam) -> list[StablePair]:
    """Return the stable pairs that are not stored, each classified; a pair's negative counts.

    Examples
    --------
    >>> (pair,) = hopmap.spurious(hopmap.BAM(units="bipolar", pairs=[["++-", "+"]]))
    >>> str(pair), pair.description
    ('(--+, -)', 'negative of pair 1')
    """
    return [pair for pair in passes.classified(network) if pair.minimum.kind != "stored"]


@_of_signs(
    _PAIRS,
    gives=Quantity.UNSTABLE_PATTERNS,
    wording=say("Which of the stored pairs are not stable?"),
    working=working.unstable_pairs,
)
def unstable_pairs(network: Bam) -> list[Pair]:
    """Return the stored pairs that a pass can change.

    Examples
    --------
    >>> bam = hopmap.BAM(units="bipolar", pairs=[["+", "+"], ["+", "-"]], multiplicity=[2, 1])
    >>> [*map(str, hopmap.unstable_pairs(bam))]
    ['(+, -)']
    """
    if not network.pairs:
        raise InputError("the network has weights but no stored pairs. Give it 'pairs' too.")
    return [pair for pair in dict.fromkeys(network.pairs) if not network.is_stable(pair)]


def _basin_wording(network: Bam, to: Pair, layer: str = "x", sure: bool = False) -> Text:
    if sure:
        question = say("From which states of layer {layer} must a recall end in the pair {to}?")
    else:
        question = say("From which states of layer {layer} can a recall end in the pair {to}?")
    return question.filled(layer=math(layer), to=to)


@_of_signs(
    SetOf(_LayerState(is_presented=True), say("key")),
    *(_TO, _LAYER, SURE),
    gives=Quantity.BASIN,
    wording=_basin_wording,
    working=working.basin,
)
def basin(network: Bam, to: Pair, layer: str = "x", sure: bool = False) -> list[State]:
    """Return the keys of one layer whose recall can end in a pair; with `sure`, must.

    Examples
    --------
    >>> hopmap.basin(hopmap.BAM(units="bipolar", pairs=[["++-", "+"]]), to="++- +")
    ['-+-', '+--', '++-', '+++']
    """
    starts = passes.runs_from_keys(network, layer).basin(to.joined, sure)
    return [network.split(start).layer(layer) for start in starts]


def _absorption_question(to: Pair | None = None) -> Text:
    if to is None:
        return say("With what probability does the recall end in each pair?")
    return say("What is the probability that the recall ends in the pair {to}?", to=to)


@_of_signs(
    lambda value: TableOf(_ENDING, say("ending")) if isinstance(value, Mapping) else PROBABILITY,
    *(X, Y, _TO, _LAYER),
    wording=_presenting(_absorption_question),
    working=working.absorption,
)
def absorption(
    network: Bam,
    x: State | None = None,
    y: State | None = None,
    to: Pair | None = None,
    layer: str | None = None,
) -> Fraction | Distribution[Ending]:
    """Return the probability of ending in a pair, or in each; without a key, from a uniform one.

    Examples
    --------
    >>> hopmap.absorption(hopmap.BAM(units="bipolar", pairs=[["++-", "+"]]), to="++- +")
    Fraction(1, 2)
    """
    if x or y:
        shares = Probe.of(network, x, y, layer).ends()
    else:
        shares = passes.runs_from_keys(network, layer or "x").shares()
    return network.in_pairs(shares) if to is None else share_of(shares, to.joined)
