"""A learning rule from its keys, and the network that it makes."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from hopmap.discrete.learning.delta import UnstorableError, delta
from hopmap.discrete.learning.rules import (
    STARTS,
    covariance,
    hebb,
    kinzel,
    pattern_rows,
    projection,
    storkey,
    with_diagonal_rule,
)
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.states import State
from hopmap.limits import PYTHON_STEP, counted_work
from hopmap.networks.build import read_key
from hopmap.networks.network import Recipe
from hopmap.read.links import read_weights
from hopmap.read.numbers import read_rational, read_whole
from hopmap.read.plain import shortened
from hopmap.read.words import plain_name, read_choice

RULES = ("hebb", "raw", "projection", "storkey", "delta", "kinzel", "covariance")
KEYS = ("rule", "start", "step", "seed", "activity")
RULES_WITH_A_START = ("delta", "kinzel")
_LEARNING_COST = 200 * PYTHON_STEP
_WEIGHT_RULES = {
    "hebb": hebb,
    "raw": hebb,
    "covariance": covariance,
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
    if "activity" in keys and rule != "covariance":
        raise InputError("activity: only rule = covariance takes it. Name that rule, or remove it.")
    if rule not in RULES_WITH_A_START:
        if extra := [key for key in ("start", "step", "seed") if key in keys]:
            raise InputError(f"{extra[0]}: only the rules delta and kinzel take it. Remove it.")
        activity = read_key(keys, "activity", _read_activity)
        return Recipe(rule=rule, activity=activity, is_named="rule" in keys)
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


def _read_activity(raw: object) -> Fraction:
    if not 0 <= (activity := read_rational(raw)) <= 1:
        raise InputError(f"'{shortened(raw)}' must lie between 0 and 1, such as 0.1.")
    return activity


def addable_states(network: Hopfield) -> list[State]:
    """Return each other state with which the rule makes all the patterns stable, itself too."""
    if network.recipe is None:
        raise InputError("this needs a learning rule. Give patterns and a rule, and no weights.")
    cost, found = _LEARNING_COST * (100 if network.recipe.rule == "delta" else 1), []
    remedy = "Add one state to the patterns with 'add', and ask for 'stable'."
    with counted_work("Adding each state in turn", remedy, cost << network.size) as spend:
        for state in network.units.every_state(network.size):
            spend(cost)
            patterns = (*network.patterns, state)
            with suppress(UnstorableError):
                net = learned(replace(network, patterns=patterns)).integers
                if not net.unstable(pattern_rows(patterns, network.units)).any():
                    found.append(state)
    return [state for state in found if state not in network.patterns]


def read_step(raw: object) -> Fraction:
    if (step := read_rational(raw)) <= 0:
        raise InputError(f"'{shortened(raw)}' must be above 0, such as 0.1 or 1.")
    return step
