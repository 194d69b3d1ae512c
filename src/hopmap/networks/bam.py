"""A BAM from its keys."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from hopmap.errors import InputError, located
from hopmap.learning.pairs import PAIR_RULES, correlation
from hopmap.models.bam import Bam, Pair
from hopmap.models.conventions import Conventions
from hopmap.models.network import Recipe
from hopmap.networks.build import read_key
from hopmap.networks.hopfield import read_units
from hopmap.networks.parameters import numeric, read_numbers
from hopmap.networks.weights import UNITS
from hopmap.notation.lists import read_choice, read_items, unwrapped
from hopmap.notation.numbers import has_decimals, shortened
from hopmap.notation.pasted import read_matrix
from hopmap.notation.states import Coding, read_state
from hopmap.notation.style import counted

KEYS = ("units", "pairs", "rule", "multiplicity", "weights", *Bam.convention_keys)

_ARROW = re.compile(r"\s*(?:<->|<=>|->|=>|[↔→/|:])\s*")
_LAYER_NAME = re.compile(r"\b[xy]\s*=\s*", re.IGNORECASE)


def build(keys: Mapping[str, Any]) -> Bam:
    units = read_units(keys)
    pairs = read_key(keys, "pairs", read_pairs, units) or ()
    counts, recipe = read_key(keys, "multiplicity", _read_counts, len(pairs)) or (), None
    if "weights" in keys:
        if extra := [key for key in ("rule", "multiplicity") if key in keys]:
            raise InputError(f"{extra[0]}: the weights are given, so none are learned. Remove one.")
        with located("weights"):
            weights = numeric(read_matrix(keys["weights"]))
        UNITS.enforce(sum(weights.shape))
    elif pairs:
        UNITS.enforce(len(pairs[0].joined))
        recipe = Recipe(rule=read_key(keys, "rule", read_choice, PAIR_RULES) or "hebb")
        weights = correlation(pairs, counts, recipe.rule)
    else:
        raise InputError("there are no weights. Give 'pairs' or 'weights'.")
    return Bam(
        units=units,
        weights=weights,
        pairs=pairs,
        multiplicity=counts,
        recipe=recipe,
        conventions=Conventions().stating(keys),
        decimal=has_decimals([keys.get("weights"), keys.get("multiplicity")]),
    )


def keys_of(network: Bam) -> dict[str, Any]:
    source = {"rule": network.recipe.rule} if network.recipe else {"weights": network.weights}
    optional = {"pairs": network.pairs, "multiplicity": network.multiplicity}
    return {"units": network.units} | {key: v for key, v in optional.items() if v} | source


def read_pair(
    raw: object, coding: Coding, shape: tuple[int, ...] | None = None, extra: str = ""
) -> Pair:
    """Read x and y, as a list or as text.

    >>> [str(read_pair(raw, Coding.BIPOLAR)) for raw in ("+-+ ++", "x = (1,-1,1), y = (1,1)")]
    ['(+-+, ++)', '(+-+, ++)']
    """
    if isinstance(raw, Mapping) and set(raw) == {"x", "y"}:
        raw = raw["x"], raw["y"]
    if isinstance(raw, str):
        if re.match(r"\W*y\s*=", raw, re.IGNORECASE):
            raise InputError(f"'{shortened(raw)}' begins with y. Write x first.")
        raw = _ARROW.sub("; ", _LAYER_NAME.sub("", unwrapped(raw)))
    if len(layers := read_items(raw)) != 2:
        raise InputError(f"'{shortened(raw)}' is not a pair. Write x and then y, like (+-+, ++).")
    states = []
    for name, layer, size in zip("xy", layers, shape or (None, None), strict=True):
        with located(name):
            states.append(read_state(layer, coding, size, extra))
    return Pair(*states)


def read_pairs(
    raw: object, coding: Coding, shape: tuple[int, ...] | None = None
) -> tuple[Pair, ...]:
    """Read a list of pairs of one shape, or a single pair."""
    pairs: list[Pair] = []
    try:
        for number, item in enumerate(read_items(raw), 1):
            with located(f"pair {number}"):
                pairs.append(read_pair(item, coding, tuple(map(len, pairs[0])) if pairs else shape))
    except InputError as error:
        try:
            return (read_pair(raw, coding, shape),)
        except InputError:
            raise error from None
    return tuple(pairs)


def _read_counts(raw: object, pairs: int) -> tuple[Fraction, ...]:
    counts = read_numbers(read_items(raw, pairs))
    if len(counts) != pairs or min(counts) <= 0:
        raise InputError(f"give a number above 0 for each of the {counted(pairs, 'pair')}.")
    return counts
