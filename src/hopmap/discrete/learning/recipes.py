"""A learning rule from its keys, and the network that it makes."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from hopmap.discrete.learning.delta import delta
from hopmap.discrete.learning.rules import (
    STARTS,
    hebb,
    kinzel,
    projection,
    storkey,
    with_diagonal_rule,
)
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix, Row
from hopmap.networks.build import read_key
from hopmap.networks.network import Recipe
from hopmap.read.links import read_weights
from hopmap.read.lists import plain_name, read_choice
from hopmap.read.numbers import read_rational, read_whole, shortened

RULES = ("hebb", "raw", "projection", "storkey", "delta", "kinzel")
KEYS = ("rule", "start", "step", "seed")
RULES_WITH_A_START = ("delta", "kinzel")
_WEIGHT_RULES = {
    "hebb": hebb,
    "raw": hebb,
    "projection": projection,
    "storkey": storkey,
    "kinzel": kinzel,
}
_OTHER_NAMES = {
    "hebbian": "hebb",
    "perceptron": "delta",
    "random": "gaussian",
    **dict.fromkeys(("pseudoinverse", "pseudo_inverse"), "projection"),
}


def learned(network: Hopfield) -> Hopfield:
    """Return `network` with the weights that its recipe makes from its patterns."""
    assert network.recipe is not None
    if network.recipe.rule == "delta":
        return delta(network)
    weights = _WEIGHT_RULES[network.recipe.rule](network)
    return replace(network, weights=with_diagonal_rule(weights, network))


def read_rule(raw: object) -> str:
    return read_choice(_OTHER_NAMES.get(plain_name(raw), raw), RULES)


def read_recipe(keys: Mapping[str, Any], size: int, thresholds: Row) -> Recipe:
    rule = read_key(keys, "rule", read_rule) or "hebb"
    if rule not in RULES_WITH_A_START:
        if extra := [key for key in KEYS[1:] if key in keys]:
            raise InputError(f"{extra[0]}: only the rules delta and kinzel take it. Remove it.")
        return Recipe(rule=rule, is_named="rule" in keys)
    seed, start = read_key(keys, "seed", read_whole), read_key(keys, "start", _read_start, size)
    if start is None:
        start = "gaussian" if seed is not None else "hebb" if rule == "kinzel" else "zero"
    if (
        rule == "delta"
        and isinstance(start, Matrix)
        and (start.has_diagonal or not start.is_symmetric)
    ):
        raise InputError("start: the delta rule needs symmetric weights with a zero diagonal.")
    return Recipe(
        rule=rule,
        start=start,
        step=read_key(keys, "step", read_step),
        seed=seed,
        thresholds=thresholds,
    )


def keys_of(recipe: Recipe) -> dict[str, Any]:
    return {key: value for key in KEYS if (value := getattr(recipe, key)) is not None}


def is_gaussian(start: object) -> bool:
    return _OTHER_NAMES.get(name := plain_name(start), name) == "gaussian"


def _read_start(raw: object, size: int) -> Matrix | str:
    if isinstance(raw, str) and raw.strip().isalpha():
        return read_choice(_OTHER_NAMES.get(plain_name(raw), raw), STARTS)
    weights = read_weights(raw, size)
    if weights.shape != (size, size) or weights.is_symbolic:
        raise InputError(f"the patterns have {size} units. Give {size} by {size} numbers.")
    return weights


def read_step(raw: object) -> Fraction:
    if (step := read_rational(raw)) <= 0:
        raise InputError(f"'{shortened(raw)}' must be above 0, such as 0.1 or 1.")
    return step
