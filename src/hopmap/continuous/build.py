"""A continuous Hopfield net from its keys."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from hopmap.continuous.network import Continuous
from hopmap.continuous.sigmoids import SIGMOIDS
from hopmap.discrete import build as hopfield
from hopmap.errors import InputError, located
from hopmap.networks.build import read_key
from hopmap.networks.parameters import numeric, read_numbers
from hopmap.read.numbers import read_rational
from hopmap.read.words import read_choice

KEYS = ("weights", "biases", "gain", "activation")


def build(keys: Mapping[str, Any]) -> Continuous:
    if "weights" not in keys:
        raise InputError("weights: they are missing. Give a matrix, such as [[0, 1], [1, 0]].")
    activation = read_key(keys, "activation", read_choice, SIGMOIDS) or "tanh"
    biases = read_key(keys, "biases", read_numbers)
    discrete = hopfield.build(
        {"units": SIGMOIDS[activation].units, "weights": keys["weights"], "biases": biases or ()}
    )
    with located("weights"):
        numeric(discrete.weights)
    return Continuous(
        hopfield=discrete,
        gain=read_key(keys, "gain", _read_gain) or Fraction(1),
        activation=activation,
        decimal=True,
    )


def keys_of(network: Continuous) -> dict[str, Any]:
    return {key: getattr(network, key) for key in KEYS}


def _read_gain(raw: object) -> Fraction:
    if (gain := read_rational(raw)) <= 0:
        raise InputError(f"it is {raw}, but must be above 0.")
    return gain
