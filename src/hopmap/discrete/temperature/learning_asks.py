"""Asks about learning from data. An RBM's asks of the same names share their arguments."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from hopmap.asks.arguments import TEMPERATURE, Argument, read_temperature
from hopmap.asks.ask import Quantity, ask
from hopmap.asks.compounds import ListOf, MatrixKind
from hopmap.asks.kinds import NUMBER, Comparison, Context, Kind
from hopmap.discrete.learning.recipes import read_step
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import learning_working as working
from hopmap.discrete.temperature import remarks
from hopmap.discrete.temperature.asks import AVERAGE
from hopmap.discrete.temperature.laws import ONE
from hopmap.discrete.temperature.learning import (
    Correlations,
    Data,
    kullback_leibler,
    read_data,
    read_visible,
)
from hopmap.discrete.temperature.long_run import long_run
from hopmap.errors import InputError
from hopmap.exact.real import Real, RealMatrix
from hopmap.read.lists import read_choice
from hopmap.read.numbers import Written
from hopmap.text.formula import matrix

_FROM_ENERGIES = (Quantity.ENERGY, Quantity.PARTITION)


def read_warm(raw: object) -> Fraction:
    if not (isinstance(temperature := read_temperature(raw), Fraction) and temperature):
        raise InputError("this needs a number above 0, such as 1.")
    return temperature


DATA = Argument(
    "data",
    "States of the visible units, such as '00 11', or their probabilities: '00: 1/4, 11: 3/4'.",
    lambda raw, network: read_data(raw, partial(read_visible, network=network)),
    "MatrixLike",
    lambda data, _: working.shown_data(data),
)
RATE = Argument(
    "rate", "The rate of learning or unlearning.", lambda raw, _: read_step(raw), "NumberLike"
)
WARM = Argument("temperature", TEMPERATURE.help, lambda raw, _: read_warm(raw))


def parameters_argument(*choices: str) -> Argument:
    text = "Which parameters: weights or biases; of an RBM, visible_biases or hidden_biases."
    return Argument("of", text, lambda raw, _: read_choice(raw, choices), "str")


class _WeightStep(MatrixKind):
    def compare(self, answer: list[list[Written]], truth: Any, context: Context) -> Comparison:
        return super().compare(answer, RealMatrix(truth), context)

    def formula(self, value: Any) -> object:
        return matrix(value)


WEIGHT_STEP = _WeightStep()


def step_kind(value: Sequence[object]) -> Kind:
    return WEIGHT_STEP if isinstance(value[0], list) else ListOf(NUMBER)


@ask(
    AVERAGE,
    DATA,
    WARM,
    conventions=("update", "firing"),
    gives=Quantity.DIVERGENCE,
    computed_from=_FROM_ENERGIES,
    wording=working.divergence_question,
    terms=working.DIVERGENCE_TERMS,
    remark=lambda network, data, temperature=ONE: remarks.about_long_run(network, temperature),
    working=working.divergence,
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
    computed_from=_FROM_ENERGIES,
    wording=working.step_question,
    terms=working.step_terms,
    remark=working.step_remark,
    working=working.learning_step,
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
    return correlations.weight_step(rate) if of == "weights" else correlations.bias_step(rate)
