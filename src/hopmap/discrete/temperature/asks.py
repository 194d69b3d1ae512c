"""Asks about chance: transitions, equilibrium, annealing and Boltzmann learning."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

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
from hopmap.asks.compounds import Distribution, ListOf
from hopmap.asks.kinds import NUMBER, STATE
from hopmap.discrete.dynamics.updates import ONE, ZERO, Temperature
from hopmap.discrete.learning.rules import read_step
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import long_run_working, remarks, working
from hopmap.discrete.temperature.kinds import AVERAGE, ByTemperature, probabilities, step_kind
from hopmap.discrete.temperature.laws import BoltzmannLaw, logarithm
from hopmap.discrete.temperature.learning import (
    Correlations,
    Data,
    kullback_leibler,
    read_data,
    read_pattern,
    read_visible,
)
from hopmap.discrete.temperature.markov_chain import long_run
from hopmap.discrete.temperature.sampling import (
    Schedule,
    read_schedule,
    read_warm,
    sampled_run,
    stage_ends,
)
from hopmap.discrete.temperature.steps import row_after, rows_after
from hopmap.errors import InputError, located
from hopmap.exact.real import Real, RealMatrix
from hopmap.exact.states import State
from hopmap.read.keys import read_choice
from hopmap.read.numbers import read_rational
from hopmap.read.plain import shortened
from hopmap.read.tables import read_items
from hopmap.text.formula import decimal
from hopmap.text.message import listed, say

if TYPE_CHECKING:
    import sympy

_DYNAMICS = ("tie", "update", "firing", "clamp")
_FROM_THE_LAW = (Quantity.ENERGY, Quantity.PARTITION, Quantity.EQUILIBRIUM)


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


VISIBLE = flag("visible", "Sum the table over the hidden units.")
BITS = flag("bits", "Give the entropy in bits.")
SEED = whole_argument("seed", "A seed for the random numbers.")
NUMBERS = Argument(
    "numbers", "The random numbers to use, each from 0 to below 1.", _read_numbers, "VectorLike"
)
_TEMPERATURES = Argument(
    "temperature",
    "A number from 0 up, T for a formula, or a list such as '0 0.25 1'.",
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
DATA = Argument(
    "data",
    "States of the visible units, such as '00 11', or their probabilities: '00: 1/4, 11: 3/4'.",
    lambda raw, network: read_data(raw, partial(read_visible, network=network)),
    "MatrixLike",
    lambda data, _: remarks.shown_data(data),
)
RATE = Argument(
    "rate", "The rate of learning or unlearning.", lambda raw, _: read_step(raw), "NumberLike"
)
WARM = Argument("temperature", TEMPERATURE.help, lambda raw, _: read_warm(raw))


def parameters_argument(*choices: str) -> Argument:
    text = "Which parameters: weights or biases; of an RBM, visible_biases or hidden_biases."
    return Argument("of", text, lambda raw, _: read_choice(raw, choices), "str")


@ask(
    probabilities,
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
    wording=remarks.partition_question,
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
    computed_from=(Quantity.ENERGY, Quantity.PARTITION),
    wording=remarks.log_partition_question,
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
    probabilities,
    Argument("state", WHOLE_STATE.help, read_pattern, "StateLike"),
    Argument("given", "A condition: a state with * for the free units.", read_pattern, "StateLike"),
    TEMPERATURE,
    VISIBLE,
    conventions=_DYNAMICS,
    gives=Quantity.EQUILIBRIUM,
    computed_from=_FROM_THE_LAW,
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
    computed_from=_FROM_THE_LAW,
    wording=lambda net, temperature: remarks.mean_energy_question(temperature, net.energy_symbol),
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
    BITS,
    conventions=_DYNAMICS,
    gives=Quantity.ENTROPY,
    computed_from=_FROM_THE_LAW,
    wording=remarks.entropy_question,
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
    probabilities,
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
    (row,) = rows_after(network, schedule, state, to, stage_ends(schedule)[-1:])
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


@ask(
    AVERAGE,
    DATA,
    WARM,
    conventions=("update", "firing"),
    gives=Quantity.DIVERGENCE,
    computed_from=_FROM_THE_LAW,
    wording=remarks.divergence_question,
    terms=remarks.DIVERGENCE_TERMS,
    remark=remarks.about_long_run,
    working=long_run_working.divergence,
)
def divergence(network: Hopfield, data: Data, temperature: Fraction = ONE) -> Fraction | Real:
    """Return Σ P·ln(P/Q), of the data P against the long run Q of the visible units.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="binary", weights={"w12": 0})
    >>> hopmap.divergence(net, data=["00", "11"]).digits(4)
    '0.6931'
    """
    law = long_run(network, temperature)
    if never := [state for state in data if law.matching(state) == 0]:
        raise InputError(f"data: the long run never has {never[0]}, so the divergence is infinite.")
    return kullback_leibler(data, law.matching)


@ask(
    step_kind,
    *(DATA, RATE, WARM, parameters_argument("weights", "biases")),
    conventions=("update", "firing"),
    gives=Quantity.LEARNING_STEP,
    computed_from=_FROM_THE_LAW,
    wording=remarks.step_question,
    terms=remarks.step_terms,
    remark=remarks.step_remark,
    working=long_run_working.learning_step,
)
def learning_step(
    network: Hopfield,
    data: Data,
    rate: Fraction = ONE,
    temperature: Fraction = ONE,
    of: str = "weights",
) -> RealMatrix | list[Fraction | Real]:
    """Return one exact step of Boltzmann learning: rate·(⟨sᵢsⱼ⟩ clamped − ⟨sᵢsⱼ⟩ free).

    In the first mean the visible units are clamped to the data. With ``of="biases"`` the means
    are those of sᵢ. The rate is 1 unless given.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="binary", weights={"w12": 0})
    >>> hopmap.learning_step(net, data=["00", "11"])[0]
    [Fraction(0, 1), Fraction(1, 4)]
    """
    correlations = Correlations(network, data, temperature)
    if of == "weights":
        return correlations.weight_step(rate)
    return [correlations.step(rate, unit) for unit in range(network.size)]
