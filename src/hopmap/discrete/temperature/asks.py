"""Asks about chance: transitions, equilibrium and annealing."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from hopmap.asks.arguments import PROBE, STEPS, TEMPERATURE, TO, WHOLE_STATE, Argument, flag
from hopmap.asks.ask import Ask
from hopmap.asks.compounds import ListOf, TableOf
from hopmap.asks.kinds import Context, Kind
from hopmap.asks.scalars import NUMBER, PROBABILITY, STATE, Number, StateKind
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import annealing, equilibrium, sampling, transitions
from hopmap.discrete.temperature.schedules import read_schedule
from hopmap.errors import InputError, located
from hopmap.exact.real import Real
from hopmap.exact.states import State
from hopmap.read.lists import read_items
from hopmap.read.numbers import read_rational, read_whole, shortened
from hopmap.read.states import read_state
from hopmap.text.style import Style

_LONGEST_AVERAGE = 80


def _read_pattern(raw: object, network: Hopfield) -> State:
    """Read a state with ``*``. One that lists only the visible units has ``*`` for the hidden."""
    pattern = read_state(raw, network.units, extra="*")
    hidden = set(network.hidden)
    if len(pattern) != network.size - len(hidden):
        return read_state(raw, network.units, network.size, extra="*")
    marks = iter(pattern)
    return State("".join("*" if unit in hidden else next(marks) for unit in range(network.size)))


def _read_numbers(raw: object, _: Hopfield) -> list[Fraction]:
    numbers = []
    for place, item in enumerate(read_items(raw), 1):
        with located(f"entry {place}"):
            numbers.append(read_rational(item))
            if not 0 <= numbers[-1] < 1:
                raise InputError(f"{shortened(item)} must be at least 0 and below 1.")
    return numbers


class _Pattern(StateKind):
    def read(self, raw: object, context: Context) -> State:
        return _read_pattern(raw, context.network)


class _Average(Number):
    """A mean over all states, whose closed form is worth reading only on the smallest networks."""

    def closed_form(self, value: Any, style: Style) -> str:
        text = super().closed_form(value, style)
        return text if len(text) <= _LONGEST_AVERAGE or not isinstance(value, Real) else ""


def _probabilities(value: object) -> Kind:
    if not isinstance(value, Mapping):
        return PROBABILITY
    return TableOf(_Pattern()) if any("*" in state for state in value) else TableOf()


_SCHEDULE = Argument(
    "schedule",
    "Temperatures with their steps, such as [[2, 10], [0, 20]] or '2:10 0:20'.",
    lambda raw, _: read_schedule(raw),
)
_DYNAMICS = ("tie", "update", "firing")

ASKS = [
    Ask(
        "transition",
        transitions.transition,
        _probabilities,
        "The probability of moving from one state to another in `steps` steps (default 1); "
        "without `to`, the whole row.",
        (PROBE, TO, TEMPERATURE, STEPS),
        conventions=_DYNAMICS,
        wording="At T = {temperature}, what is the probability of moving from {state} to "
        "[{to}|each state] in {steps:step}?",
        terms="A step is {step}.",
    ),
    Ask(
        "partition",
        equilibrium.partition,
        NUMBER,
        "Z = Σ e^(−E/T) over all states, with the standard energy.",
        (TEMPERATURE,),
        remark=equilibrium.partition_remark,
        wording="Compute the partition function Z at T = {temperature}.",
        terms="Z = Σ e^(-E/T) over all states, with the standard energy: ½ before sᵀWs, and a"
        " minus sign.",
    ),
    Ask(
        "stationary",
        equilibrium.stationary,
        _probabilities,
        "The long-run probability of a state, in which * stands for both values; without "
        "`state`, the table.",
        (
            Argument("state", WHOLE_STATE.help, _read_pattern),
            Argument("given", "A condition: a state with * for the free units.", _read_pattern),
            TEMPERATURE,
            flag("visible", "Sum the table over the hidden units."),
        ),
        conventions=_DYNAMICS,
        remark=equilibrium.long_run_remark,
        wording="At T = {temperature}, what is the long-run probability of "
        "[{state}|{visible}each state of the visible units|each state][, given "
        "{given}]?",
        terms="If the long run depends on the start, take a uniform start.",
    ),
    Ask(
        "mean_energy",
        equilibrium.mean_energy,
        _Average(),
        "The long-run mean of the energy.",
        (TEMPERATURE,),
        conventions=(*_DYNAMICS, "energy_form"),
        remark=equilibrium.long_run_remark,
        wording="What is the long-run mean of the energy at T = {temperature}?",
        terms="If the long run depends on the start, take a uniform start.",
    ),
    Ask(
        "entropy",
        equilibrium.entropy,
        _Average(),
        "The entropy of the long run, −Σ P·ln P.",
        (TEMPERATURE, flag("bits", "Give the entropy in bits.")),
        conventions=_DYNAMICS,
        remark=equilibrium.entropy_remark,
        wording="What is the entropy of the long-run distribution at T = {temperature}?",
        terms="Give it in [{bits}bits|nats]. If the long run depends on the start, take a "
        "uniform start.",
    ),
    Ask(
        "annealing",
        annealing.annealing,
        _probabilities,
        "The probability of `to` after a schedule, from `state` or a uniform start; without `to`, "
        "the distribution.",
        (_SCHEDULE, WHOLE_STATE, TO),
        conventions=_DYNAMICS,
        remark=annealing.start_remark,
        wording="The network starts in [{state}|a state chosen uniformly] and runs for "
        "{schedule}. What is the probability that it is then in [{to}|each state]?",
        terms="A step is {step}.",
    ),
    Ask(
        "sample",
        sampling.sample,
        ListOf(STATE, "update"),
        "One run at a temperature or through a schedule: the state after each update.",
        (
            WHOLE_STATE,
            TEMPERATURE,
            STEPS,
            _SCHEDULE,
            Argument("seed", "A seed for the random numbers.", lambda raw, _: read_whole(raw)),
            Argument(
                "numbers", "The random numbers to use, each from 0 to below 1.", _read_numbers
            ),
        ),
        conventions=_DYNAMICS,
        remark=sampling.sample_remark,
        wording="Start in {state} and run the network[ for {schedule}][ for {steps:step}][ at T"
        " = {temperature}], with the random numbers [{numbers}|of seed {seed}]. Give "
        "the state after each update.",
        terms="{remark}",
    ),
]
