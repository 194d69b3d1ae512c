"""Asks of an RBM."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from hopmap.asks.arguments import TEMPERATURE, UNIT, Argument, read_temperature, whole_argument
from hopmap.asks.ask import Quantity, ask
from hopmap.asks.compounds import Distribution, ListOf, TableOf
from hopmap.asks.kinds import FIELD, NUMBER, PROBABILITY, Context, Kind, StateKind
from hopmap.discrete.dynamics.updates import ONE, Temperature
from hopmap.discrete.layers import all_or_one, layer_argument
from hopmap.discrete.rbm import equilibrium, working
from hopmap.discrete.rbm.contrast import Contrast
from hopmap.discrete.rbm.equilibrium import law_at, long_run
from hopmap.discrete.rbm.network import Rbm
from hopmap.discrete.temperature import remarks
from hopmap.discrete.temperature.asks import (
    BITS,
    DATA,
    NUMBERS,
    RATE,
    SEED,
    VISIBLE,
    WARM,
    parameters_argument,
)
from hopmap.discrete.temperature.kinds import AVERAGE, step_kind
from hopmap.discrete.temperature.laws import logarithm
from hopmap.discrete.temperature.learning import Data, kullback_leibler, read_data, visible_part
from hopmap.errors import InputError
from hopmap.exact.real import Real, RealMatrix
from hopmap.exact.states import State
from hopmap.text.formula import math
from hopmap.text.message import say, together

if TYPE_CHECKING:
    import sympy

_ask = partial(ask, networks=("rbm",))
_long_run_ask = partial(_ask, conventions=("firing",), remark=working.about_law)


def _read_temperature(raw: object, _: Rbm) -> Temperature:
    if (temperature := read_temperature(raw)) == 0:
        raise InputError("an RBM needs a temperature above 0. Leave it out for T = 1.")
    return temperature


V = layer_argument("v", "A state of an RBM's visible layer.")
H = layer_argument("h", "A state of an RBM's hidden layer.")
_TEMPERATURE = Argument("temperature", TEMPERATURE.help, _read_temperature)
_DATA = replace(DATA, read=lambda raw, network: read_data(raw, lambda v: V.read(v, network)))


@_ask(
    lambda value: ListOf(FIELD) if isinstance(value, list) else FIELD,
    *(V, H, UNIT),
    gives=Quantity.FIELDS,
    wording=working.field_question,
    working=working.field,
)
def field(
    network: Rbm, v: State | None = None, h: State | None = None, unit: int | None = None
) -> Fraction | list[Fraction]:
    """Return the fields that `v` or `h` gives the other layer, or one `unit` of it.

    Examples
    --------
    >>> machine = hopmap.RBM(units="binary", weights=[[1], [2]], hidden_biases=[-1])
    >>> hopmap.field(machine, v="11")
    [Fraction(2, 1)]
    """
    fields: Sequence[Fraction] = network.drive(*working.given(v, h))[:-1]
    return all_or_one(fields, unit)


@_ask(
    lambda value: ListOf(PROBABILITY) if isinstance(value, list) else PROBABILITY,
    *(V, H, UNIT, _TEMPERATURE),
    conventions=("firing",),
    gives=Quantity.FIRING,
    computed_from=(Quantity.FIELDS,),
    wording=working.firing_question,
    working=working.firing,
)
def firing(
    network: Rbm,
    v: State | None = None,
    h: State | None = None,
    unit: int | None = None,
    temperature: Temperature = ONE,
) -> "Fraction | Real | sympy.Expr | list[Fraction | Real | sympy.Expr]":
    """Return the probability that each unit of the other layer is on, or one `unit` of it.

    Examples
    --------
    >>> machine = hopmap.RBM(units="binary", weights=[[1], [2]], hidden_biases=[-1])
    >>> hopmap.firing(machine, h="1", unit=2).digits(4)
    '0.8808'
    """
    return all_or_one(equilibrium.firing(network, *working.given(v, h), temperature), unit)


@_ask(
    NUMBER,
    *(V, H),
    gives=Quantity.ENERGY,
    computed_from=(Quantity.FIELDS,),
    wording=say(r"Compute the energy of $v = {v}$ with $\h = {h}$."),
    working=working.energy,
)
def energy(network: Rbm, v: State, h: State) -> Fraction:
    """Return E = −aᵀv − bᵀh − vᵀWh.

    Examples
    --------
    >>> hopmap.energy(hopmap.RBM(units="binary", weights=[[1], [2]]), v="11", h="1")
    Fraction(-3, 1)
    """
    return network.energy(v, h)


@_ask(
    NUMBER,
    *(V, _TEMPERATURE),
    gives=Quantity.FREE_ENERGY,
    computed_from=(Quantity.FIELDS,),
    wording=working.free_energy_question,
    terms=say(r"The free energy is $F(v) = -T·ln(Σ_\h e^(-E/T))$."),
    working=working.free_energy,
)
def free_energy(network: Rbm, v: State, temperature: Temperature = ONE) -> "Real | sympy.Expr":
    """Return the free energy of a visible state: −T·ln Σ e^(−E/T), summed over h.

    Examples
    --------
    >>> hopmap.free_energy(hopmap.RBM(units="binary", weights=[[1], [2]]), v="10").digits(4)
    '-1.3133'
    """
    return law_at(network, temperature).free_energy(v)


@_ask(
    AVERAGE,
    _TEMPERATURE,
    gives=Quantity.PARTITION,
    wording=remarks.partition_question,
    terms=working.PARTITION_TERMS,
    working=working.partition,
)
def partition(network: Rbm, temperature: Temperature = ONE) -> "Fraction | Real | sympy.Expr":
    """Return Z, as a sum over the states of the smaller layer. T is 1 unless given.

    Examples
    --------
    >>> hopmap.partition(hopmap.RBM(units="binary", weights=[[1], [2]])).digits(3)
    '35.193'
    """
    return law_at(network, temperature).partition


@_ask(
    AVERAGE,
    _TEMPERATURE,
    gives=Quantity.LOG_PARTITION,
    computed_from=(Quantity.PARTITION,),
    wording=remarks.log_partition_question,
    terms=working.PARTITION_TERMS,
    working=working.log_partition,
)
def log_partition(network: Rbm, temperature: Temperature = ONE) -> "Real | sympy.Expr":
    """Return ln Z. The larger layer may have thousands of units.

    Examples
    --------
    >>> hopmap.log_partition(hopmap.RBM(units="binary", weights=[[1, -1]] * 784)).digits(3)
    '1029.597'
    """
    return logarithm(partition(network, temperature))


class _VisibleState(StateKind):
    def size(self, context: Context) -> int:
        network = context.network
        return int(len(network.layer("v")) if context.arguments.get("visible") else network.size)


_CHANCE = replace(AVERAGE, is_probability=True)
_TABLE = TableOf(_VisibleState(), item=_CHANCE)


def _probabilities(value: object) -> Kind:
    return _TABLE if isinstance(value, Mapping) else _CHANCE


@_long_run_ask(
    _probabilities,
    *(V, H, _TEMPERATURE, VISIBLE),
    gives=Quantity.EQUILIBRIUM,
    computed_from=(Quantity.FREE_ENERGY, Quantity.PARTITION),
    wording=working.stationary_question,
    working=working.stationary,
)
def stationary(
    network: Rbm,
    v: State | None = None,
    h: State | None = None,
    temperature: Temperature = ONE,
    visible: bool = False,
) -> "Fraction | Real | sympy.Expr | Distribution[State]":
    """Return the long-run probability of `v`, of `h` or of both; with neither, the table.

    A state of the table lists v and then h or, if it is `visible`, only v.

    Examples
    --------
    >>> hopmap.stationary(hopmap.RBM(units="binary", weights=[[1], [2]]), v="11").digits(4)
    '0.5991'
    """
    law = long_run(network, temperature)
    if v or h:
        return law.matching(law.pattern(v, h))
    table = law.table(hidden=network.layer("h") if visible else ())
    return Distribution((visible_part(state), chance) for state, chance in table.items())


@_long_run_ask(
    AVERAGE,
    _TEMPERATURE,
    gives=Quantity.MEAN_ENERGY,
    computed_from=(Quantity.PARTITION,),
    wording=lambda _, temperature=ONE: remarks.mean_energy_question(temperature, math("E")),
    working=working.mean_energy,
)
def mean_energy(network: Rbm, temperature: Temperature = ONE) -> "Fraction | Real | sympy.Expr":
    """Return the long-run mean of the energy, over the states of both layers.

    Examples
    --------
    >>> hopmap.mean_energy(hopmap.RBM(units="binary", weights=[[1], [2]])).digits(4)
    '-2.2093'
    """
    return long_run(network, temperature).standard_mean


@_long_run_ask(
    AVERAGE,
    *(_TEMPERATURE, BITS),
    gives=Quantity.ENTROPY,
    computed_from=(Quantity.PARTITION,),
    wording=remarks.entropy_question,
    terms=lambda _, bits=False, **__: remarks.entropy_unit(bits),
    remark=lambda net, bits=False, **_: together(
        remarks.entropy_unit(bits), working.about_law(net)
    ),
    working=working.entropy,
)
def entropy(
    network: Rbm, temperature: Temperature = ONE, bits: bool = False
) -> "Fraction | Real | sympy.Expr":
    """Return the entropy of the long run of both layers, −Σ P·ln P, in nats or in `bits`.

    Examples
    --------
    >>> hopmap.entropy(hopmap.RBM(units="binary", weights=[[0], [0]]), bits=True)
    Fraction(3, 1)
    """
    return long_run(network, temperature).entropy(bits)


@_long_run_ask(
    AVERAGE,
    *(_DATA, WARM),
    gives=Quantity.DIVERGENCE,
    computed_from=(Quantity.FREE_ENERGY, Quantity.PARTITION),
    wording=remarks.divergence_question,
    terms=remarks.DIVERGENCE_TERMS,
    working=working.divergence,
)
def divergence(network: Rbm, data: Data, temperature: Fraction = ONE) -> Fraction | Real:
    """Return Σ P·ln(P/Q), of the data P against the long run Q of the visible layer.

    Examples
    --------
    >>> machine = hopmap.RBM(units="binary", weights=[[1], [2]])
    >>> hopmap.divergence(machine, data=["11"]).digits(4)
    '0.5123'
    """
    return kullback_leibler(data, long_run(network, temperature).matching)


@_ask(
    step_kind,
    *(_DATA, RATE, WARM, parameters_argument("weights", "visible_biases", "hidden_biases")),
    *(whole_argument("k", "The steps of an RBM's contrastive divergence.", 1), SEED, NUMBERS),
    conventions=("firing", "sampling", "hidden_terms"),
    gives=Quantity.LEARNING_STEP,
    wording=remarks.step_question,
    terms=working.step_terms,
    remark=working.step_terms,
    working=working.learning_step,
)
def learning_step(
    network: Rbm,
    data: Data,
    rate: Fraction = ONE,
    temperature: Fraction = ONE,
    of: str = "weights",
    k: int | None = None,
    seed: int | None = None,
    numbers: Sequence[Fraction] | None = None,
) -> RealMatrix | list[Fraction | Real]:
    """Return the exact step, in the shape of the weights; with `k`, contrastive divergence.

    That is rate·(v⁰h⁰ − vᵏhᵏ) along the chain v⁰, h⁰, v¹, ..., hᵏ, as a mean over the data. Given
    `numbers` or a `seed`, each example has one sampled chain; otherwise `sampling` decides.
    `hidden_terms` says whether h is its mean given v, or its state.

    Examples
    --------
    >>> machine = hopmap.RBM(units="binary", weights=[[1], [2]], hidden_biases=[-2])
    >>> hopmap.learning_step(machine, data=["10"], k=1, sampling="round", hidden_terms="sample")
    [[Fraction(-1, 1)], [Fraction(-1, 1)]]
    """
    step: RealMatrix = Contrast(network, data, temperature, k, seed, numbers).step(rate, of)
    return step
