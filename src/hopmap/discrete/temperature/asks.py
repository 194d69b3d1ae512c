"""Asks about chance: transitions, equilibrium and annealing."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from hopmap.asks.arguments import (
    PROBE,
    STEPS,
    TEMPERATURE,
    TO,
    WHOLE_STATE,
    Argument,
    flag,
    read_temperatures,
    whole_argument,
)
from hopmap.asks.ask import Quantity, ask
from hopmap.asks.compounds import Distribution, ListOf, TableOf
from hopmap.asks.kinds import NUMBER, PROBABILITY, STATE, Context, Kind, Number, StateKind
from hopmap.discrete.dynamics.updates import ZERO, Temperature
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import long_run_working, remarks, working
from hopmap.discrete.temperature.annealing import distributions_after
from hopmap.discrete.temperature.kinds import ByTemperature, RowsByTemperature
from hopmap.discrete.temperature.laws import BoltzmannLaw, logarithm
from hopmap.discrete.temperature.long_run import long_run
from hopmap.discrete.temperature.sampling import Schedule, read_schedule, sampled_run, stage_ends
from hopmap.discrete.temperature.transitions import row_after
from hopmap.errors import InputError, located
from hopmap.exact.real import Real
from hopmap.exact.states import State
from hopmap.read.lists import read_items
from hopmap.read.numbers import read_rational, shortened
from hopmap.read.states import read_state
from hopmap.text.formula import decimal
from hopmap.text.message import listed, say
from hopmap.text.style import Style
from hopmap.text.values import closed_form

if TYPE_CHECKING:
    import sympy

_LONGEST_AVERAGE = 80
_DYNAMICS = ("tie", "update", "firing", "clamp")
_FROM_ENERGIES = (Quantity.ENERGY, Quantity.PARTITION)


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


def _read_several(raw: object, _: Hopfield) -> Temperature | tuple[Fraction, ...]:
    temperatures = read_temperatures(raw)
    if len(temperatures) == 1 and not isinstance(raw, list | tuple):
        return temperatures[0]
    if not all(isinstance(each, Fraction) for each in temperatures):
        raise InputError("a list needs a number for each temperature. Ask for the formula apart.")
    if len(set(temperatures)) < len(temperatures):
        raise InputError("the list has a temperature twice. Give each once.")
    return temperatures


class _Pattern(StateKind):
    def read(self, raw: object, context: Context) -> State:
        return _read_pattern(raw, context.network)


class _Average(Number):
    """A mean over all states, whose closed form is worth reading only on the smallest networks."""

    def exactly(self, value: Any, style: Style) -> object | None:
        return closed_form(value, _LONGEST_AVERAGE) if isinstance(value, Real) else None


def _probabilities(value: object) -> Kind:
    if not isinstance(value, Mapping):
        return PROBABILITY
    if isinstance(next(iter(value), None), Fraction):
        return RowsByTemperature(row=_probabilities(next(iter(value.values()))))
    return TableOf(_Pattern()) if any("*" in state for state in value) else TableOf()


AVERAGE = _Average()
VISIBLE = flag("visible", "Sum the table over the hidden units.")
SEED = whole_argument("seed", "A seed for the random numbers.")
NUMBERS = Argument(
    "numbers", "The random numbers to use, each from 0 to below 1.", _read_numbers, "VectorLike"
)
_TEMPERATURES = Argument(
    "temperature",
    "A number from 0 up, or T for a formula. For transition also a list, such as '0 0.25 1'.",
    _read_several,
    "NumberLike | VectorLike",
    lambda given, network: (
        listed(map(decimal, given))
        if isinstance(given, tuple)
        else TEMPERATURE.shown(given, network)
    ),
)
_SCHEDULE = Argument(
    "schedule",
    "Temperatures with their steps, such as [[2, 10], [0, 20]] or '2:10 0:20'.",
    lambda raw, _: read_schedule(raw),
    "MatrixLike",
    lambda schedule, _: remarks.stages(schedule),
)


@ask(
    _probabilities,
    PROBE,
    TO,
    _TEMPERATURES,
    STEPS,
    conventions=_DYNAMICS,
    gives=Quantity.TRANSITION,
    computed_from=(Quantity.FIELDS, Quantity.FIRING),
    wording=remarks.transition_question,
    working=working.transition,
)
def transition(
    network: Hopfield,
    state: State,
    to: State | None = None,
    temperature: Temperature | tuple[Fraction, ...] = ZERO,
    steps: int = 1,
) -> "Fraction | Real | sympy.Expr | Distribution[State] | ByTemperature":
    """Return the probability of being in `to` after `steps` steps; without `to`, the whole row.

    A step is one random update, one sequential pass, or one synchronous update. A list of
    temperatures gives a table, with a row for each.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="binary", weights={"w12": -1}, biases=[0.5, 0.5])
    >>> hopmap.transition(net, "11", to="10")
    Fraction(1, 2)
    >>> hopmap.transition(net, "11", temperature=1)
    {'01': ≈0.3112296656, '10': ≈0.3112296656, '11': ≈0.3775406688}
    >>> hopmap.transition(net, "11", temperature=[0, 0.25])[0.25]["10"].digits(2)
    '0.44'
    """
    if isinstance(temperature, tuple):
        return ByTemperature({t: transition(network, state, to, t, steps) for t in temperature})
    row = row_after(network, state, to, temperature, steps)
    return row if to is None else row.get(to, ZERO)


@ask(
    NUMBER,
    TEMPERATURE,
    conventions=("clamp",),
    gives=Quantity.PARTITION,
    computed_from=(Quantity.ENERGY,),
    wording=remarks.at_temperature(say("Compute the partition function $Z$.")),
    terms=remarks.partition_terms,
    remark=remarks.partition,
    working=long_run_working.partition,
)
def partition(network: Hopfield, temperature: Temperature) -> "Fraction | Real | sympy.Expr":
    """Return Z = Σ e^(−E/T) over all states, with the standard energy.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="binary", weights={"w12": -1})
    >>> hopmap.partition(net, 1), hopmap.partition(net, "T")
    (≈3.3678794412, 3 + exp(-1/T))
    """
    if temperature == 0:
        raise InputError(
            "temperature: Z is not defined at T = 0. Use a positive number, or ask for "
            "'ground_states'."
        )
    return BoltzmannLaw(network, temperature).partition


@ask(
    AVERAGE,
    TEMPERATURE,
    conventions=("clamp",),
    gives=Quantity.LOG_PARTITION,
    computed_from=_FROM_ENERGIES,
    wording=remarks.at_temperature(say("Compute $ln Z$.")),
    terms=remarks.partition_terms,
    remark=remarks.partition,
    working=long_run_working.log_partition,
)
def log_partition(network: Hopfield, temperature: Temperature) -> "Fraction | Real | sympy.Expr":
    """Return ln Z, the natural logarithm of the partition function.

    Examples
    --------
    >>> hopmap.log_partition(hopmap.Hopfield(units="binary", weights={"w12": -1}), 1).digits(4)
    '1.2143'
    """
    return logarithm(partition(network, temperature))


@ask(
    _probabilities,
    Argument("state", WHOLE_STATE.help, _read_pattern, "StateLike"),
    Argument(
        "given", "A condition: a state with * for the free units.", _read_pattern, "StateLike"
    ),
    TEMPERATURE,
    VISIBLE,
    conventions=_DYNAMICS,
    gives=Quantity.EQUILIBRIUM,
    computed_from=_FROM_ENERGIES,
    wording=remarks.stationary_question,
    terms=remarks.long_run_terms,
    remark=remarks.about_long_run,
    working=long_run_working.stationary,
)
def stationary(
    network: Hopfield,
    temperature: Temperature,
    state: State | None = None,
    given: State | None = None,
    visible: bool = False,
) -> "Fraction | Real | sympy.Expr | Distribution[State]":
    """Return the long-run probability of a state; without `state`, the table.

    A ``*`` in `state` or `given` stands for both values. `visible` sums the table over the
    hidden units. Where the Boltzmann law does not hold, the real chain is solved.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="binary", weights={"w12": -1})
    >>> hopmap.stationary(net, "*1", given="1*", temperature=1).digits(4)
    '0.2689'
    """
    if visible and not network.hidden:
        raise InputError("visible: the network has no hidden units. Name them, as in hidden = [3].")
    law = long_run(network, temperature)
    if state:
        return law.matching(state, given)
    return law.table(given, network.hidden if visible else ())


@ask(
    AVERAGE,
    TEMPERATURE,
    conventions=(*_DYNAMICS, "energy_form"),
    gives=Quantity.MEAN_ENERGY,
    computed_from=_FROM_ENERGIES,
    wording=remarks.mean_energy_question,
    terms=remarks.long_run_terms,
    remark=remarks.about_long_run,
    working=long_run_working.mean_energy,
)
def mean_energy(network: Hopfield, temperature: Temperature) -> "Fraction | Real | sympy.Expr":
    """Return the long-run mean of the energy, in the network's `energy_form`.

    Examples
    --------
    >>> hopmap.mean_energy(hopmap.Hopfield(units="binary", weights={"w12": -1}), 1).digits(4)
    '0.1092'
    """
    return long_run(network, temperature).mean_energy()


@ask(
    AVERAGE,
    TEMPERATURE,
    flag("bits", "Give the entropy in bits."),
    conventions=_DYNAMICS,
    gives=Quantity.ENTROPY,
    computed_from=_FROM_ENERGIES,
    wording=remarks.at_temperature(say("What is the entropy of the long-run distribution?")),
    terms=remarks.entropy_terms,
    remark=remarks.entropy,
    working=long_run_working.entropy,
)
def entropy(
    network: Hopfield, temperature: Temperature, bits: bool = False
) -> "Fraction | Real | sympy.Expr":
    """Return the entropy of the long run, −Σ P·ln P, in nats or in `bits`.

    Examples
    --------
    >>> hopmap.entropy(hopmap.Hopfield(units="binary", weights={"w12": 0}), 1, bits=True)
    Fraction(2, 1)
    """
    return long_run(network, temperature).entropy(bits)


@ask(
    _probabilities,
    _SCHEDULE,
    WHOLE_STATE,
    TO,
    conventions=_DYNAMICS,
    wording=remarks.annealing_question,
    remark=remarks.about_start,
    working=working.annealing,
)
def annealing(
    network: Hopfield, schedule: Schedule, state: State | None = None, to: State | None = None
) -> Fraction | Real | Distribution[State]:
    """Return the probability of `to` after a schedule; without `to`, the distribution.

    The run starts from `state`, or else from a state that is chosen uniformly.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="binary", weights={"w12": -3}, biases=[2, 1])
    >>> hopmap.annealing(net, [[1, 20], [0.5, 20], [0, 10]], to="10").digits(2)
    '0.83'
    """
    (row,) = distributions_after(network, schedule, state, to, stage_ends(schedule)[-1:])
    return row.get(to, ZERO) if to else row


@ask(
    ListOf(STATE, say("update")),
    WHOLE_STATE,
    TEMPERATURE,
    STEPS,
    _SCHEDULE,
    SEED,
    NUMBERS,
    conventions=_DYNAMICS,
    wording=remarks.sample_question,
    terms=remarks.use_of_numbers,
    remark=remarks.use_of_numbers,
    working=working.sample,
)
def sample(
    network: Hopfield,
    state: State,
    temperature: Temperature = None,
    steps: int | None = None,
    schedule: Schedule | None = None,
    seed: int | None = None,
    numbers: Sequence[Fraction] | None = None,
) -> list[State]:
    """Return one run at a temperature or through a schedule: the state after each update.

    Give a `seed` or the random `numbers`. A unit is on if its number is below its chance to be
    on or, under Metropolis firing, flips if it is below its chance to flip. Under random update
    one more number, taken first, picks the unit. Without `steps`, the run lasts as long as the
    `numbers` do.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="binary", weights={"w12": -1}, update="sequential")
    >>> hopmap.sample(net, "00", temperature=1, numbers=[0.4, 0.3])
    ['10', '10']
    """
    draws = sampled_run(network, state, temperature, steps, schedule, seed, numbers)
    return list({draw.turn: draw.state for draw in draws}.values())
