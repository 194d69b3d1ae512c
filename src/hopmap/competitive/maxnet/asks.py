"""The asks of a MAXNET, which a Hamming net answers too."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from hopmap.asks.arguments import PROBE, STEPS, Argument, whole_argument
from hopmap.asks.ask import Function, Quantity, ask
from hopmap.asks.compounds import ListOf
from hopmap.competitive.maxnet import iteration, kinds, working
from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.competitive.maxnet.winner import (
    Contest,
    EpsilonRange,
    Growth,
    Tie,
    Winner,
    outcome,
    safe_range,
)
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.networks.parameters import read_numbers
from hopmap.text.formula import in_style
from hopmap.text.message import Message, say, say_count, together
from hopmap.text.values import Text, as_text


def _read_start(raw: object, network: Maxnet) -> Scores:
    return read_numbers(raw, network.competitors if network.kind == "hamming" else None)


START = Argument(
    "start", "The starting values, one per unit, such as '0.3 0.5 0.7'.", _read_start, "VectorLike"
)
RIVAL = Argument(
    "unit",
    "A unit, by its number from 1 or by its name.",
    kinds.read_unit,
    "int | str",
    lambda unit, network: network.unit_label(unit),
)
_EARLIER = (Quantity.SCORES, Quantity.ACTIVATIONS)


def _competition_ask(
    value: Any, *arguments: Argument, question: Callable[..., Text], **traits: Any
) -> Callable[[Function], Function]:
    """Enter an ask for a MAXNET, and for a Hamming net, where an input may stand for the start."""

    def wording(
        network: Maxnet, state: State | None = None, start: Scores | None = None, **rest: Any
    ) -> Text:
        given = say(
            "The network starts from $a(0) = {start}$.", start=in_style(start, decimal=True)
        )
        opening = say("The input is {state}.", state=state) if state else given if start else None
        return together(opening, question(network, **rest))

    def register(function: Function) -> Function:
        for kind, source in (("maxnet", [START]), ("hamming", [PROBE, START])):
            keys = ("score", "clip")
            ask(
                value,
                *source,
                *arguments,
                networks=(kind,),
                conventions=keys,
                wording=wording,
                **traits,
            )(function)
        return function

    return register


def _always(question: Message) -> Callable[..., Text]:
    return lambda _: question


def _picked(values: Sequence[Any], unit: int | None) -> Any:
    if unit is not None and unit >= len(values):
        raise InputError(f"unit: there is no unit {unit + 1}. Use 1 to {len(values)}.")
    return list(values) if unit is None else values[unit]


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


@_competition_ask(
    lambda value: kinds.ACTIVATIONS if isinstance(value, list) else kinds.ACTIVATION,
    STEPS,
    RIVAL,
    gives=Quantity.ACTIVATIONS,
    computed_from=_EARLIER,
    question=_activations_question,
    working=working.activations,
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
    values = iteration.after(network, network.start_of(state, start), steps)
    picked: list[Fraction] | Fraction = _picked(values, unit)
    return picked


def _iterations_question(_: Maxnet, steps: int | None = None) -> Text:
    if steps is None:
        return say("Tabulate the activations from step 0 until at most one is positive.")
    return say("Tabulate the activations from step 0 to step {steps}.", steps=steps)


@_competition_ask(
    kinds.Iterations(kinds.ACTIVATIONS),
    STEPS,
    gives=Quantity.ITERATIONS,
    computed_from=_EARLIER,
    question=_iterations_question,
    working=working.iterations,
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
    start = network.start_of(state, start)
    if steps is None:
        decision = iteration.decision(network, start)
        steps = decision.step if decision else working.STEPS_OF_NO_END
    return iteration.rows_of(network, start, steps)


def _winner_remark(
    network: Maxnet, state: State | None = None, start: Scores | None = None
) -> Text | None:
    return working.warning(Contest(network, network.start_of(state, start)))


@_competition_ask(
    kinds.WINNER,
    computed_from=_EARLIER,
    question=_always(say("Which unit wins the competition, or is there a tie?")),
    remark=_winner_remark,
    working=working.winner,
)
def winner(
    network: Maxnet, state: State | None = None, start: Scores | None = None
) -> Winner | Tie:
    """Return the unit with the largest start, or a tie. It warns if the iteration would fail.

    Examples
    --------
    >>> hopmap.winner(hopmap.Maxnet(epsilon=0.2), start=[1, 3, 2])
    2
    """
    contest = Contest(network, network.start_of(state, start))
    found = outcome(network, contest.leaders)
    found.warning = as_text(working.warning(contest) or "", network.style())
    return found


def _ending_remark(
    network: Maxnet, state: State | None = None, start: Scores | None = None
) -> Text | None:
    return working.ending_warning(network, network.start_of(state, start))


@_competition_ask(
    kinds.StepCount(),
    gives=Quantity.STEPS_TO_WINNER,
    computed_from=_EARLIER,
    question=_always(say("After how many steps, if ever, is at most one activation positive?")),
    remark=_ending_remark,
    working=working.steps_to_winner,
)
def steps_to_winner(
    network: Maxnet, state: State | None = None, start: Scores | None = None
) -> int | Tie | None:
    """Return the fewest steps until at most one activation is positive.

    If that never happens, return the tie that is the reason, or None where there is no tie.

    Examples
    --------
    >>> hopmap.steps_to_winner(hopmap.Maxnet(epsilon=0.5), start=[3, 2])
    2
    """
    start = network.start_of(state, start)
    if decision := iteration.decision(network, start):
        return decision.step
    return leader if isinstance(leader := winner(network, start=start), Tie) else None


def _closed_form_question(network: Maxnet, unit: int | None = None) -> Text:
    if unit is None:
        return say("Give the activation of each unit after $k$ steps, as a formula in $k$.")
    return say(
        "Give the activation of unit {unit} after $k$ steps, as a formula in $k$.",
        unit=network.unit_label(unit),
    )


@_competition_ask(
    lambda value: ListOf(kinds.GROWTH) if isinstance(value, list) else kinds.GROWTH,
    RIVAL,
    question=_closed_form_question,
    working=working.closed_form,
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
    forms = Contest(network, network.start_of(state, start)).growths()
    picked: list[Growth] | Growth = _picked(forms, unit)
    return picked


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
    return safe_range(network, size)
