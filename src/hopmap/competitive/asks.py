"""The asks of a MAXNET, which a Hamming net answers too, and those about its first layer."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any, TypeVar

from hopmap.asks.arguments import PROBE, STEPS, WHOLE_STATE, Argument, whole_argument
from hopmap.asks.ask import Function, Phrasing, Quantity, ask
from hopmap.asks.catalogue import find_ask
from hopmap.asks.compounds import MATRIX, STATES, ListOf
from hopmap.asks.kinds import COUNT, NUMBER, Kind
from hopmap.competitive import kinds, working
from hopmap.competitive.contest import Contest, contest_of
from hopmap.competitive.hamming import Hamming
from hopmap.competitive.maxnet import EpsilonRange, Growth, Maxnet, Scores, Tied, Winner
from hopmap.competitive.nearest import inputs_won_by, nearest_counts
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.read.matrices import read_numbers
from hopmap.text.document import Block
from hopmap.text.formula import in_style
from hopmap.text.message import say, say_count, together
from hopmap.text.values import Text, as_text

_Entry = TypeVar("_Entry")


def _read_start(raw: object, network: Maxnet) -> Scores:
    return read_numbers(raw, network.competitors if isinstance(network, Hamming) else None)


_START = Argument(
    "start", "The starting values, one per unit, such as '0.3 0.5 0.7'.", _read_start, "VectorLike"
)
_UNIT = Argument(
    "unit",
    "A unit, by its number from 1 or by its name.",
    kinds.read_unit,
    "int | str",
    lambda unit, network: network.unit_label(unit),
)
_HAMMING = ("hamming",)


def _contest_ask(
    value: Kind | Callable[[Any], Kind],
    *arguments: Argument,
    question: Phrasing,
    explain: Callable[..., Iterable[Block]],
    warning: Callable[[Contest], Text | None] | None = None,
    gives: Quantity | None = None,
    computed_from: tuple[Quantity, ...] = (Quantity.SCORES, Quantity.ACTIVATIONS),
) -> Callable[[Function], Function]:
    """Enter an ask for a MAXNET, and for a Hamming net, where an input may stand for the start.

    `question` needs to say nothing of the start. `explain` and `warning` get it as a `Contest`.
    """

    def register(function: Function) -> Function:
        for kind, sources in (("maxnet", [_START]), ("hamming", [PROBE, _START])):
            ask(
                value,
                *sources,
                *arguments,
                networks=(kind,),
                conventions=("score", "clip"),
                gives=gives,
                computed_from=computed_from,
                wording=partial(_wording, function.__name__, question),
                remark=(lambda net, **given: warning(contest_of(net, **given))) if warning else (),
                working=partial(_working, explain),
            )(function)
        return function

    return register


def _wording(name: str, question: Phrasing, network: Maxnet, **given: Any) -> Text:
    state, start = given.pop("state", None), given.pop("start", None)
    asked = find_ask(name, network).phrased(question, network, given)
    if state:
        return together(say("The input is {state}.", state=state), asked)
    opening = say("The network starts from $a(0) = {start}$.")
    return together(start and opening.filled(start=in_style(start, decimal=True)), asked)


def _working(
    explain: Callable[..., Iterable[Block]], network: Maxnet, found: object, **given: Any
) -> Iterator[Block]:
    state, start = given.pop("state", None), given.pop("start", None)
    contest = contest_of(network, state, start)
    if state:
        yield from working.opening(contest)
    yield from explain(contest, found, **given)


def _picked(values: list[_Entry], unit: int | None) -> list[_Entry] | _Entry:
    if unit is not None and unit >= len(values):
        raise InputError(f"unit: there is no unit {unit + 1}. Use 1 to {len(values)}.")
    return values if unit is None else values[unit]


def _activations_question(network: Maxnet, steps: int, unit: int | None = None) -> Text:
    if unit is None:
        return say_count(
            "What is the activation of each unit after {n} step?",
            "What is the activation of each unit after {n} steps?",
            steps,
        )
    return say_count(
        "What is the activation of unit {unit} after {n} step?",
        "What is the activation of unit {unit} after {n} steps?",
        steps,
        unit=network.unit_label(unit),
    )


@_contest_ask(
    lambda value: kinds.ACTIVATIONS if isinstance(value, list) else kinds.ACTIVATION,
    STEPS,
    _UNIT,
    gives=Quantity.ACTIVATIONS,
    question=_activations_question,
    explain=working.activations,
)
def activations(
    network: Maxnet,
    steps: int,
    state: State | None = None,
    start: Scores | None = None,
    unit: int | None = None,
) -> list[Fraction] | Fraction:
    """Return the activations after some steps, or that of one unit.

    Examples
    --------
    >>> hopmap.activations(hopmap.Maxnet(epsilon=0.5), start=[3, 2], steps=1)
    [Fraction(2, 1), Fraction(1, 2)]
    """
    return _picked(list(contest_of(network, state, start).after(steps)), unit)


@_contest_ask(
    kinds.Iterations(kinds.ACTIVATIONS),
    STEPS,
    gives=Quantity.ITERATIONS,
    question=(
        say("Tabulate the activations from step 0 to step {steps}."),
        say("Tabulate the activations from step 0 until at most one is positive."),
    ),
    explain=working.iterations,
)
def iterations(
    network: Maxnet,
    state: State | None = None,
    start: Scores | None = None,
    steps: int | None = None,
) -> list[Scores]:
    """Return the activations of each step from 0; by default, up to the step that decides.

    Examples
    --------
    >>> rows = hopmap.iterations(hopmap.Maxnet(epsilon=0.5), start=[3, 2])
    >>> [[float(value) for value in row] for row in rows]
    [[3.0, 2.0], [2.0, 0.5], [1.75, 0.0]]
    """
    contest = contest_of(network, state, start)
    if steps is None:
        steps = contest.decision.step if contest.decision else working.STEPS_OF_NO_END
    return contest.rows(steps)


@_contest_ask(
    kinds.WINNER,
    question=say("Which unit wins the competition, or is there a tie?"),
    warning=working.warning,
    explain=working.winner,
)
def winner(
    network: Maxnet, state: State | None = None, start: Scores | None = None
) -> Winner | Tied:
    """Return the unit with the largest start, or a tie. It warns if the iteration would fail.

    Examples
    --------
    >>> hopmap.winner(hopmap.Maxnet(epsilon=0.2), start=[1, 3, 2])
    2
    """
    contest = contest_of(network, state, start)
    found = network.outcome(contest.leaders)
    found.warning = as_text(working.warning(contest) or "", network.style())
    return found


@_contest_ask(
    kinds.StepCount(),
    gives=Quantity.STEPS_TO_WINNER,
    question=say("After how many steps, if ever, is at most one activation positive?"),
    warning=working.ending_warning,
    explain=working.steps_to_winner,
)
def steps_to_winner(
    network: Maxnet, state: State | None = None, start: Scores | None = None
) -> int | Tied | None:
    """Return the fewest steps until at most one activation is positive.

    If that never happens, return the tie that is the reason, or None where there is no tie.

    Examples
    --------
    >>> hopmap.steps_to_winner(hopmap.Maxnet(epsilon=0.5), start=[3, 2])
    2
    """
    if decision := contest_of(network, state, start).decision:
        return decision.step
    leader = winner(network, state, start)
    return leader if isinstance(leader, Tied) else None


@_contest_ask(
    lambda value: ListOf(kinds.GROWTH) if isinstance(value, list) else kinds.GROWTH,
    _UNIT,
    computed_from=(),
    question=(
        say("Give the activation of unit {unit} after $k$ steps, as a formula in $k$."),
        say("Give the activation of each unit after $k$ steps, as a formula in $k$."),
    ),
    explain=working.closed_form,
)
def closed_form(
    network: Maxnet,
    state: State | None = None,
    start: Scores | None = None,
    unit: int | None = None,
) -> list[Growth] | Growth:
    """Return each activation, or one, as a formula in the step k. It needs ``clip = false``.

    Examples
    --------
    >>> hopmap.closed_form(hopmap.Maxnet(epsilon=0.5, clip=False), start=[3, 1], unit=1).sympy()
    (3/2)**k + 2/2**k
    """
    if network.conventions.clip:
        raise InputError("clipping leaves no closed form. Set clip = false, or ask 'iterations'.")
    return _picked(contest_of(network, state, start).growths(), unit)


def _range_remark(network: Maxnet, size: int | None = None) -> Text | None:
    return working.epsilon_warning(network, epsilon_range(network, size))


@ask(
    kinds.RangeKind(),
    whole_argument("size", "The number of units.", least=1),
    networks=("maxnet", "hamming"),
    conventions=("clip",),
    wording=(
        say("For which $ε$ does the largest of $M = {size}$ non-negative inputs always win?"),
        say("For which $ε$ does the largest of the non-negative inputs always win?"),
    ),
    terms=say("Give the whole range."),
    remark=_range_remark,
    working=working.epsilon_range,
)
def epsilon_range(network: Maxnet, size: int | None = None) -> EpsilonRange:
    """Return the range of ε for which the largest of any inputs from 0 up wins.

    Examples
    --------
    >>> hopmap.epsilon_range(hopmap.Maxnet(), size=4)
    0 < ε ≤ 1/3
    """
    if not (size := size or network.competitors):
        raise InputError("give 'size': the number of units that compete.")
    return network.safe_range(size)


@ask(
    MATRIX,
    networks=_HAMMING,
    conventions=("score",),
    gives=Quantity.WEIGHTS,
    wording=say("Give the weights of the first layer."),
    terms=say("Give a row to each pattern."),
    working=working.first_layer,
)
def weights(network: Hamming) -> Matrix:
    """Return the first layer's weights, a row for each pattern.

    Examples
    --------
    >>> hopmap.weights(hopmap.Hamming(units="bipolar", patterns=["+--"]))
    [[1/2, -1/2, -1/2]]
    """
    return network.weights


@ask(
    ListOf(NUMBER),
    networks=_HAMMING,
    conventions=("score",),
    gives=Quantity.BIASES,
    wording=say("Give the biases of the first layer."),
    working=working.first_layer,
)
def biases(network: Hamming) -> list[Fraction]:
    """Return the first layer's biases.

    Examples
    --------
    >>> hopmap.biases(hopmap.Hamming(units="bipolar", patterns=["+--"]))
    [Fraction(3, 2)]
    """
    return list(network.biases)


@ask(
    ListOf(NUMBER),
    PROBE,
    networks=_HAMMING,
    conventions=("score",),
    gives=Quantity.SCORES,
    wording=say("Compute each pattern's score for the input {state}."),
    working=working.scores,
)
def scores(network: Hamming, state: State) -> list[Fraction]:
    """Return the first layer's output W·x + b.

    Examples
    --------
    >>> hopmap.scores(hopmap.Hamming(units="bipolar", patterns=["+--", "++-"]), "---")
    [Fraction(2, 1), Fraction(1, 1)]
    """
    return list(network.scores(state))


@ask(
    ListOf(COUNT),
    WHOLE_STATE,
    networks=_HAMMING,
    gives=Quantity.DISTANCES,
    wording=say("Give the Hamming distance from {state} to each pattern."),
    working=working.distances,
)
def distances(network: Hamming, state: State) -> list[int]:
    """Return the Hamming distance from a state to each pattern.

    Examples
    --------
    >>> hopmap.distances(hopmap.Hamming(units="bipolar", patterns=["+--", "++-"]), "---")
    [1, 2]
    """
    return network.distances(state)


def _cap_remark(network: Hamming, **_: object) -> Text | None:
    return None if network.cap is None else say("This goes by the distances, before the cap.")


@ask(
    kinds.Regions(kinds.WINNER, say("winner"), NUMBER),
    networks=_HAMMING,
    wording=say("How many of all inputs are nearest to each pattern, and how many give a tie?"),
    remark=_cap_remark,
    working=working.inputs,
)
def regions(network: Hamming) -> dict[Winner | Tied, int]:
    """Return how many of all inputs go to each pattern, and how many to each tie.

    Examples
    --------
    >>> hopmap.regions(hopmap.Hamming(units="binary", patterns=["00", "11"]))
    {1: 1, 2: 1, tie (1, 2): 2}
    """
    counts = nearest_counts(network.signs > 0)
    return {network.outcome(leaders): count for leaders, count in counts.items()}


@ask(
    STATES,
    _UNIT,
    networks=_HAMMING,
    wording=say("Which inputs are nearer to the pattern of unit {unit} than to any other?"),
    remark=_cap_remark,
    working=working.inputs,
)
def region(network: Hamming, unit: int) -> list[State]:
    """Return the inputs that are nearer to one pattern than to any other.

    Examples
    --------
    >>> hopmap.region(hopmap.Hamming(units="binary", patterns=["000", "111"]), unit=1)
    ['000', '001', '010', '100']
    """
    return inputs_won_by(network, unit)


@ask(
    STATES,
    networks=_HAMMING,
    wording=say("Which inputs have no single nearest pattern?"),
    remark=_cap_remark,
    working=working.inputs,
)
def ties(network: Hamming) -> list[State]:
    """Return the inputs that have no single nearest pattern.

    Examples
    --------
    >>> hopmap.ties(hopmap.Hamming(units="binary", patterns=["00", "11"]))
    ['01', '10']
    """
    return inputs_won_by(network, None)


@ask(
    COUNT,
    networks=_HAMMING,
    wording=say("How many connections does the network have?"),
    terms=say("Count those of the first layer, and those from each MAXNET unit to each other one."),
    working=working.connections,
)
def connections(network: Hamming) -> int:
    """Return the number of connections, N·M + M(M − 1). Its working compares with a Hopfield net.

    Examples
    --------
    >>> hopmap.connections(hopmap.Hamming(units="binary", patterns=["000", "111"]))
    8
    """
    return network.competitors * (network.size + network.competitors - 1)
