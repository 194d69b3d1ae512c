"""Asks of a BAM."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from hopmap.asks.arguments import STEPS, UNIT, Argument
from hopmap.asks.ask import Quantity, Trait, ask
from hopmap.asks.blanks import MISSING, MOST_BOXES_ACROSS, Blank, Box, unit_boxes
from hopmap.asks.compounds import (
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
from hopmap.discrete.bam.network import OTHER, Bam, Layer, Pair, layer_table, read_pair, stored_pair
from hopmap.discrete.bam.passes import Ending, Keys, Probe, StablePair
from hopmap.discrete.dynamics.ending_asks import SURE
from hopmap.discrete.dynamics.updates import certain_or_outcomes
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.read.states import read_state
from hopmap.read.words import read_choice
from hopmap.text.document import Block, Table
from hopmap.text.formula import math
from hopmap.text.message import say, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import Text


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


def _layer_argument(layer: Layer) -> Argument:
    def read(raw: object, network: Bam) -> State:
        return read_state(raw, network.units, len(network.layer(layer)), "?")

    return Argument(layer, f"A state of a BAM's {layer} layer.", read, "StateLike")


X, Y = _layer_argument("x"), _layer_argument("y")
TO = Argument(
    "to", "The pair to reach, such as '+-+ ++'.", read_own_pair, "str | Sequence[StateLike]"
)
LAYER = Argument(
    "layer",
    "The layer of a BAM that is presented, where x and y leave it open: x (the default) or y.",
    lambda raw, _: read_choice(raw, OTHER),
    "str",
)


def _presenting(question: Callable[..., Text]) -> Callable[..., Text]:
    """Return a wording: what is presented, then the `question` about the other arguments."""

    def wording(
        network: Bam,
        x: State | None = None,
        y: State | None = None,
        layer: Layer | None = None,
        **others: Any,
    ) -> Text:
        return together(working.presentation(x, y, layer), question(**others))

    return wording


@ask(
    Weights(),
    networks=("bam",),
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


@ask(
    lambda value: ListOf(FIELD) if isinstance(value, list) else FIELD,
    *(X, Y, LAYER, UNIT),
    networks=("bam",),
    gives=Quantity.FIELDS,
    wording=_presenting(_field_question),
    working=working.field,
)
def field(
    network: Bam,
    x: State | None = None,
    y: State | None = None,
    layer: Layer | None = None,
    unit: int | None = None,
) -> list[Fraction] | Fraction:
    """Return the fields that one layer gives the other, or one unit of it.

    Examples
    --------
    >>> hopmap.field(hopmap.BAM(units="bipolar", pairs=[["+-", "++-"]]), x="+-", unit=3)
    Fraction(-2, 1)
    """
    probe = Probe.of(network, x, y, layer)
    fields: list[Fraction] = list(passes.fields_of(network, probe.pair, probe.target))
    if unit is not None and unit >= len(fields):
        raise InputError(f"unit: {probe.target} has no unit {unit + 1}. Use 1 to {len(fields)}.")
    return fields if unit is None else fields[unit]


@ask(
    lambda value: or_outcomes(Response(), value),
    *(X, Y, LAYER),
    networks=("bam",),
    conventions=("tie",),
    gives=Quantity.NEXT_STATE,
    computed_from=(Quantity.FIELDS,),
    traits=(Trait.RUN, Trait.SIGNS_ONLY),
    wording=_presenting(lambda: say("What is the other layer after one pass?")),
    working=working.step,
)
def step(
    network: Bam, x: State | None = None, y: State | None = None, layer: Layer | None = None
) -> State | Outcomes[State]:
    """Return the other layer after one pass.

    Examples
    --------
    >>> hopmap.step(hopmap.BAM(units="bipolar", pairs=[["+-", "++-"]]), y="+++")
    '+-'
    """
    probe = Probe.of(network, x, y, layer)
    runs = passes.runs(network, probe, 1)
    return certain_or_outcomes({getattr(pair, probe.target): p for (pair,), p in runs.items()})


def _trajectory_question(steps: int = 2) -> Text:
    return say_count(
        "Give the pair $(x, y)$ after the first {n} pass.",
        "Give the pair $(x, y)$ after each of the first {n} passes.",
        steps,
    )


@ask(
    lambda value: or_outcomes(Passes(PAIR, say("pass")), value),
    *(X, Y, LAYER, STEPS),
    networks=("bam",),
    conventions=("tie",),
    gives=Quantity.RUN,
    computed_from=(Quantity.FIELDS,),
    traits=(Trait.RUN, Trait.SIGNS_ONLY),
    wording=_presenting(_trajectory_question),
    working=working.trajectory,
)
def trajectory(
    network: Bam,
    x: State | None = None,
    y: State | None = None,
    layer: Layer | None = None,
    steps: int = 2,
) -> list[Pair] | Outcomes[tuple[Pair, ...]]:
    """Return the pair after each pass; by default there and back.

    Examples
    --------
    >>> bam = hopmap.BAM(units="bipolar", pairs=[["++-", "+-"]])
    >>> [str(pair) for pair in hopmap.trajectory(bam, x="+++")]
    ['(+++, +-)', '(++-, +-)']
    """
    runs = passes.runs(network, Probe.of(network, x, y, layer), steps)
    return list(*runs) if len(runs) == 1 else Outcomes(sorted(runs.items()))


@ask(
    lambda value: or_outcomes(ENDING, value),
    *(X, Y, LAYER),
    networks=("bam",),
    conventions=("tie",),
    gives=Quantity.END,
    computed_from=(Quantity.FIELDS,),
    traits=(Trait.RUN, Trait.SIGNS_ONLY),
    wording=_presenting(lambda: say("In which pair $(x, y)$ do the passes end?")),
    working=working.recall,
)
def recall(
    network: Bam, x: State | None = None, y: State | None = None, layer: Layer | None = None
) -> Ending | Outcomes[Ending]:
    """Return the pair in which the passes end or, where chance decides, every possible ending.

    Examples
    --------
    >>> print(hopmap.recall(hopmap.BAM(units="bipolar", pairs=[["++-", "+-"]]), x="+++"))
    (++-, +-)
    """
    return certain_or_outcomes(passes.endings_from(network, Probe.of(network, x, y, layer)))


@ask(
    NUMBER,
    *(X, Y),
    networks=("bam",),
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


@ask(
    BOOLEAN,
    *(X, Y),
    networks=("bam",),
    conventions=("tie",),
    gives=Quantity.STABILITY,
    computed_from=(Quantity.FIELDS,),
    traits=(Trait.SIGNS_ONLY,),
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
    return passes.is_stable(network, Pair(x, y))


@ask(
    PAIRS,
    networks=("bam",),
    conventions=("tie",),
    gives=Quantity.STABLE_STATES,
    computed_from=(Quantity.ENERGY,),
    traits=(Trait.SIGNS_ONLY,),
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


@ask(
    COUNT,
    networks=("bam",),
    conventions=("tie",),
    gives=Quantity.STABLE_COUNT,
    computed_from=(Quantity.STABLE_STATES,),
    traits=(Trait.SIGNS_ONLY,),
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


@ask(
    StablePairs(PAIR),
    networks=("bam",),
    conventions=("tie",),
    gives=Quantity.SPURIOUS,
    computed_from=(Quantity.STABLE_STATES,),
    traits=(Trait.SIGNS_ONLY,),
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


@ask(
    PAIRS,
    networks=("bam",),
    conventions=("tie",),
    gives=Quantity.UNSTABLE_PATTERNS,
    traits=(Trait.SIGNS_ONLY,),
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
    return [pair for pair in dict.fromkeys(network.pairs) if not passes.is_stable(network, pair)]


def _basin_wording(network: Bam, to: Pair, layer: Layer = "x", sure: bool = False) -> Text:
    if sure:
        question = say("From which states of layer {layer} must a recall end in the pair {to}?")
    else:
        question = say("From which states of layer {layer} can a recall end in the pair {to}?")
    return question.filled(layer=math(layer), to=to)


@ask(
    SetOf(Key(), say("key")),
    *(TO, LAYER, SURE),
    networks=("bam",),
    conventions=("tie",),
    gives=Quantity.BASIN,
    traits=(Trait.SIGNS_ONLY,),
    wording=_basin_wording,
    working=working.basin,
)
def basin(network: Bam, to: Pair, layer: Layer = "x", sure: bool = False) -> list[State]:
    """Return the keys of one layer whose recall can end in a pair; with `sure`, must.

    Examples
    --------
    >>> hopmap.basin(hopmap.BAM(units="bipolar", pairs=[["++-", "+"]]), to="++- +")
    ['-+-', '+--', '++-', '+++']
    """
    return Keys(network, layer).basin(to, sure)


def _absorption_question(to: Pair | None = None) -> Text:
    if to is None:
        return say("With what probability does the recall end in each pair?")
    return say("What is the probability that the recall ends in the pair {to}?", to=to)


@ask(
    lambda value: TableOf(ENDING, say("ending")) if isinstance(value, Mapping) else PROBABILITY,
    *(X, Y, TO, LAYER),
    networks=("bam",),
    conventions=("tie",),
    traits=(Trait.SIGNS_ONLY,),
    wording=_presenting(_absorption_question),
    working=working.absorption,
)
def absorption(
    network: Bam,
    x: State | None = None,
    y: State | None = None,
    to: Pair | None = None,
    layer: Layer | None = None,
) -> Fraction | Distribution[Ending]:
    """Return the probability of ending in a pair, or in each; without a key, from a uniform one.

    Examples
    --------
    >>> hopmap.absorption(hopmap.BAM(units="bipolar", pairs=[["++-", "+"]]), to="++- +")
    Fraction(1, 2)
    """
    if x or y:
        shares = passes.endings_from(network, Probe.of(network, x, y, layer))
    else:
        shares = Keys(network, layer or "x").shares()
    return shares if to is None else passes.share_of(to, shares)
