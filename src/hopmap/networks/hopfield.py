"""A Hopfield net from its keys."""

import re
from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from hopmap.errors import InputError, Limit, located
from hopmap.learning.rules import RULES, learned
from hopmap.models.conventions import Conventions
from hopmap.models.hopfield import VECTORS, Hopfield
from hopmap.models.network import Recipe
from hopmap.networks.build import read_key
from hopmap.notation.lists import read_choice, read_items
from hopmap.notation.matrix import Matrix
from hopmap.notation.numbers import has_decimals, read_parameter, read_rational, read_whole
from hopmap.notation.pasted import read_matrix, read_vector
from hopmap.notation.patterns import Shape, read_patterns
from hopmap.notation.polynomial import Parameter, Polynomial
from hopmap.notation.states import Coding, read_coding

UNITS = Limit("A network", 5000, "units", "Use a smaller network.")
UNKNOWN_UNITS = Limit("A network of unknowns", 200, "units", "Give weights, or a smaller size.")

_RECIPE_KEYS = ("rule", "start", "step", "seed")
KEYS = (
    *("units", "weights", *VECTORS, "constant", "patterns", "shape", *_RECIPE_KEYS),
    *("size", "hidden", "names", *Hopfield.convention_keys),
)

relearned = learned


def build(keys: Mapping[str, Any]) -> Hopfield:
    units = read_units(keys)
    shape = read_key(keys, "shape", _read_shape)
    patterns, shape = read_key(keys, "patterns", read_patterns, units, shape) or ([], shape)
    size = read_key(keys, "size", read_whole, 1) or (len(patterns[0]) if patterns else None)
    UNITS.enforce(size or 0)
    vectors: dict[str, Any] = {key: read_key(keys, key, read_vector) or () for key in VECTORS}
    recipe = None
    if "weights" in keys:
        if extra := [key for key in _RECIPE_KEYS if key in keys]:
            raise InputError(f"{extra[0]}: the weights are given, so none are learned. Remove one.")
        with located("weights"):
            weights = _read_weights(keys["weights"], size or max(map(len, vectors.values())))
    elif size is None:
        raise InputError("there are no weights. Give 'weights', 'patterns' or 'size'.")
    elif patterns and ("size" not in keys or "rule" in keys):
        recipe, weights = _read_recipe(keys), Matrix(np.zeros((size, size), np.int64))
    else:
        weights = unknown_weights(size)
        if not any(vectors.values()):
            vectors["thresholds"] = tuple(Polynomial.symbol(f"t{i + 1}") for i in range(size))
    if "size" in keys and size != len(weights):
        raise InputError(
            f"size: it is {size}, but the weights have {len(weights)} rows. Remove it."
        )
    if "constant" in keys:
        vectors["constant"] = read_key(keys, "constant", read_rational)
    network = Hopfield(
        units=units,
        weights=weights,
        patterns=tuple(patterns),
        shape=shape,
        hidden=read_key(keys, "hidden", _read_hidden) or (),
        names=tuple(map(str, read_key(keys, "names", read_items) or ())),
        recipe=recipe,
        conventions=Conventions().stating(keys),
        decimal=has_decimals(
            [keys.get(k) for k in ("weights", *VECTORS, "scale", "start", "step")]
        ),
        **vectors,
    )
    return learned(network) if recipe else network


def keys_of(network: Hopfield) -> dict[str, Any]:
    """Return the keys of `network`: its rule if it has a recipe, and otherwise its weights."""
    source = vars(network.recipe) if network.recipe else {"weights": network.weights}
    optional = {
        **{key: getattr(network, key) for key in VECTORS if any(getattr(network, key))},
        "constant": network.constant,
        "patterns": network.patterns,
        "shape": network.shape,
        "hidden": [unit + 1 for unit in network.hidden],
        "names": network.names,
    }
    return {"units": network.units, **source} | {key: v for key, v in optional.items() if v}


def read_units(keys: Mapping[str, Any]) -> Coding:
    if (units := read_key(keys, "units", read_coding)) is None:
        raise InputError(
            'units: it is missing, and courses differ. Add units = "binary" (0/1) or '
            'units = "bipolar" (-1/+1); on the command line, --units.'
        )
    return units


def weight_name(i: int, j: int, size: int) -> str:
    """Return ``w12`` for units 0 and 1; past nine units, ``w1_2``."""
    return f"w{i + 1}{'_' * (size > 9)}{j + 1}"


def unknown_weights(size: int) -> Matrix:
    UNKNOWN_UNITS.enforce(size)
    pairs = combinations(range(size), 2)
    return _symmetric({pair: Polynomial.symbol(weight_name(*pair, size)) for pair in pairs}, size)


def _symmetric(pairs: Mapping[tuple[int, int], Parameter], size: int) -> Matrix:
    UNITS.enforce(size)
    rows: list[list[int | Parameter]] = [[0] * size for _ in range(size)]
    for (i, j), weight in pairs.items():
        rows[i][j] = rows[j][i] = weight
    return Matrix.of(rows)


def read_pair(name: object) -> tuple[int, int]:
    """Return the units of ``w12`` or ``w1_12``, counted from 0, the lower first."""
    text = str(name).strip().lower()
    match = re.fullmatch(r"w_?([1-9])([1-9])|w_?([1-9]\d{0,5})[_,]([1-9]\d{0,5})", text)
    if not match:
        raise InputError(f"'{name}' does not name two units. Write w12, or w1_12 past unit 9.")
    first, second = sorted(int(unit) - 1 for unit in match.groups() if unit)
    return first, second


def _read_weights(raw: object, least_size: int) -> Matrix:
    if isinstance(raw, str) and re.match(r"\s*\{?\s*w_?\d+(_\d+)?\s*=", raw, re.IGNORECASE):
        found = re.split(r"[\s,;{]*(w_?\d+(?:_\d+)?)\s*=", raw.rstrip("} \n"), flags=re.IGNORECASE)
        raw = dict(zip(found[1::2], found[2::2], strict=True))
    if not isinstance(raw, Mapping):
        return read_matrix(raw)
    pairs: dict[tuple[int, int], Parameter] = {}
    for name, entry in raw.items():
        pair = read_pair(name)
        with located(name):
            weight = read_parameter(entry)
            if pairs.setdefault(pair, weight) != weight:
                raise InputError("pairs are symmetric. Write asymmetric weights as a matrix.")
    if not (size := max([least_size, *(j + 1 for _, j in pairs)])):
        raise InputError("the table is empty. Add a pair such as w12 = 0.5, or give 'size'.")
    return _symmetric(pairs, size)


def _read_recipe(keys: Mapping[str, Any]) -> Recipe:
    return Recipe(
        rule=read_key(keys, "rule", read_choice, RULES) or "hebb",
        start=read_key(keys, "start", _read_weights, 0),
        step=read_key(keys, "step", read_rational),
        seed=read_key(keys, "seed", read_whole),
    )


def _read_shape(raw: object) -> Shape:
    sides = read_items(re.sub("[x×]", " ", raw) if isinstance(raw, str) else raw)
    if len(sides) != 2:
        raise InputError("it needs two numbers. Write [rows, columns].")
    return read_whole(sides[0], 1), read_whole(sides[1], 1)


def _read_hidden(raw: object) -> tuple[int, ...]:
    return tuple(sorted({read_whole(unit, 1) - 1 for unit in read_items(raw)}))
