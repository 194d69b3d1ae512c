"""A Hopfield net from its keys."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from hopmap.discrete.design.family import free_parameters
from hopmap.discrete.learning import rules
from hopmap.discrete.learning.rules import learned
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.discrete.objectives import network as puzzles
from hopmap.discrete.objectives.network import ObjectiveNet, read_objective
from hopmap.errors import InputError, located
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.states import Coding, State
from hopmap.limits import UNITS
from hopmap.networks.build import read_key
from hopmap.networks.conventions import Conventions
from hopmap.read.links import Links, read_links, read_qubo, read_weights
from hopmap.read.matrices import read_vector
from hopmap.read.numbers import has_decimals, plain_number, read_parameter, read_whole
from hopmap.read.patterns import (
    Patterns,
    as_names,
    read_labelled_patterns,
    read_labels,
    read_selection,
)
from hopmap.read.pictures import Shape
from hopmap.read.plain import has_any, plain_text, shortened
from hopmap.read.states import read_coding
from hopmap.read.tables import read_items, read_names

PATTERN_KEYS = ("store", "add")
KEYS = (
    *("labels", *PATTERN_KEYS),
    *("units", "weights", *VECTORS, "constant", "patterns", "shape", *rules.KEYS),
    *("objective", *puzzles.KEYS, "size", "hidden", "names", *Hopfield.convention_keys),
)
_NUMBER_KEYS = ("weights", *VECTORS, "scale", "start", "step", "objective", "distances", "penalty")
_SURELY_A_STATE = 4
"""So many digits 0 and 1 look like a state, whatever the size of the network."""

relearned = learned


def build(keys: Mapping[str, Any]) -> Hopfield:
    links = _read_links(keys)
    keys = _with_links(keys, links) if links else keys
    is_puzzle = bool(keys.keys() & puzzles.KEYS)
    units = read_units({"units": Coding.BINARY, **keys} if is_puzzle else keys)
    shape = read_key(keys, "shape", read_shape)
    listed = read_key(keys, "patterns", read_labelled_patterns, units, shape)
    patterns, shape, labels = _chosen(listed or Patterns([], shape, []), keys, units)
    if "add" in keys and "weights" in keys and "rule" not in keys:
        raise InputError(
            "add: the weights are given, so no rule would store it. Name one, as in: "
            "hopmap learn FILE --add PATTERN --rule hebb."
        )
    size = read_key(keys, "size", read_whole, 1) or (len(patterns[0]) if patterns else 0)
    UNITS.enforce(size)
    from_energy = is_puzzle or "objective" in keys
    if from_energy:
        parameters = _from_energy(keys, units, size)
    else:
        parameters = _parameters(keys, size, patterns, links)
    if "size" in keys and size != (rows := len(parameters["weights"])):
        raise InputError(f"size: it is {size}, but the weights have {rows} rows. Remove it.")
    is_gaussian = "recipe" in parameters and parameters["recipe"].start == "gaussian"
    network = (ObjectiveNet if from_energy else Hopfield)(
        units=units,
        patterns=tuple(patterns),
        labels=as_names(labels),
        shape=shape,
        hidden=read_key(keys, "hidden", _read_hidden) or (),
        names=_read_names(keys),
        conventions=Conventions().stating(keys),
        decimal=has_decimals([keys.get(key) for key in _NUMBER_KEYS]) or is_gaussian,
        **parameters,
    )
    constant = network.constant
    if isinstance(constant, Polynomial) and (alone := constant.symbols - set(network.symbols)):
        raise InputError(f"the unknown {min(alone)} is only in the constant. Give it a value.")
    if network.recipe is None:
        return network
    network = learned(network)
    if "weights" in keys:
        with located("weights"):
            _require_equal(parameters["weights"], network)
    return network


def _chosen(listed: Patterns, keys: Mapping[str, Any], units: Coding) -> Patterns:
    """Return the patterns that `store` keeps and those that `add` gives, under their `labels`."""
    states, shape, labels = listed
    if not states:
        _refuse(keys, ("store", "labels"), "there are no patterns to go with it")
    labels = list(read_key(keys, "labels", read_labels, len(states)) or as_names(labels))
    labels = labels or [""] * len(states)
    if kept := read_key(keys, "store", read_selection, labels):
        # A pattern with no name keeps the number that it was chosen by.
        is_start = kept == list(range(len(kept)))
        labels = [labels[k] or ("" if is_start else str(k + 1)) for k in kept]
        states = [states[k] for k in kept]
    if more := read_key(keys, "add", read_labelled_patterns, units, shape):
        if states and len(more.states[0]) != len(states[0]):
            raise InputError(
                f"add: it has {len(more.states[0])} units, but the patterns have "
                f"{len(states[0])}. Give one value for each unit."
            )
        return Patterns([*states, *more.states], more.shape, [*labels, *more.labels])
    return Patterns(states, shape, labels)


def with_patterns(network: Hopfield, keys: Mapping[str, Any]) -> Hopfield:
    """Return `network` after `store` and `add`. If it has a rule, that learns them anew."""
    if not keys:
        return network
    listed = Patterns(list(network.patterns), network.shape, list(network.labels))
    states, shape, labels = _chosen(listed, keys, network.units)
    changed = replace(network, patterns=tuple(states), shape=shape, labels=as_names(labels))
    return learned(changed) if changed.recipe else changed


def _read_links(keys: Mapping[str, Any]) -> Links | None:
    if "objective" in keys:
        return read_key(keys, "objective", read_qubo, _read_names(keys))
    return read_key(keys, "weights", read_links, _read_names(keys))


def _with_links(keys: Mapping[str, Any], links: Links) -> Mapping[str, Any]:
    """Named nodes name the units. A QUBO is an objective of binary units, under either key."""
    if links.names:
        keys = {**keys, "names": links.names}
    if not links.is_objective:
        return keys
    if read_key(keys, "units", read_coding) is Coding.BIPOLAR:
        raise InputError('units: the variables of a QUBO are 0 and 1. Write units = "binary".')
    source = "objective" if "objective" in keys else "weights"
    others = {key: value for key, value in keys.items() if key != source}
    return {"units": Coding.BINARY, "size": links.size, **others, "objective": links.objective()}


def _read_names(keys: Mapping[str, Any]) -> tuple[str, ...]:
    return read_key(keys, "names", read_names) or ()


def _require_equal(given: Matrix, network: Hopfield) -> None:
    """Weights may stand beside the rule that makes them."""
    for i, rows in enumerate(zip(given, network.weights, strict=True), 1):
        for j, (written, true) in enumerate(zip(*rows, strict=True), 1):
            if written != true:
                raise InputError(
                    f"the rule gives other weights (row {i}, column {j} should be "
                    f"{network.style().number(true)}). Remove 'weights' or 'rule'."
                )


def _parameters(
    keys: Mapping[str, Any], size: int, patterns: list[State], links: Links | None
) -> dict[str, Any]:
    """Return the weights and vectors that are given, to be learned, or unknown."""
    found: dict[str, Any] = {key: read_key(keys, key, read_vector) or () for key in VECTORS}
    is_learned = _is_learned(keys, patterns)
    if "weights" in keys:
        least = size or max(map(len, found.values()))
        with located("weights"):
            weights = links.weights(least) if links else read_weights(keys["weights"], least)
    elif is_learned:
        weights = Matrix(np.zeros((size, size), np.int64))
    elif size:
        unknowns, thresholds = free_parameters(size)
        weights = Matrix.of(unknowns)
        if not any(found.values()):
            found["thresholds"] = tuple(thresholds)
    else:
        raise InputError(
            "there are no weights. Give 'weights', 'patterns', 'objective', 'puzzle' or 'size'."
        )
    for key in VECTORS:
        if len(found[key]) == 1 < len(weights):
            found[key] *= read_key(keys, key, _units_meant, len(weights))
    if is_learned:
        found["recipe"] = rules.read_recipe(keys, size, found["thresholds"])
    if "constant" in keys:
        found["constant"] = read_key(keys, "constant", read_parameter)
    return found | {"weights": weights}


def _is_learned(keys: Mapping[str, Any], patterns: list[State]) -> bool:
    if "weights" in keys and not (patterns and "rule" in keys):
        _refuse(keys, rules.KEYS, "the weights are given, so none are learned")
        return False
    has_rule = bool(keys.keys() & rules.KEYS)
    if has_rule and not patterns:
        raise InputError("patterns: there are none to learn the weights from. Give some.")
    return has_rule or (bool(patterns) and "size" not in keys)


def _units_meant(raw: object, size: int) -> int:
    """A plain number stands for all units. ``[1]``, ``1-1`` or ``011`` may be a faulty list."""
    text = plain_text(str(raw)).strip()
    if re.fullmatch(rf"0\d+|[01]{{{min(size, _SURELY_A_STATE)},}}", text):
        raise InputError(
            f"'{shortened(text)}' may be one number or several. Write {shortened(' '.join(text))} "
            f"for one to each unit, or {shortened(text.lstrip('0') or '0')}.0 for all alike."
        )
    if has_any(text, ", %*") or not plain_number(text):
        raise InputError(
            f"found 1 value, but the network has {size} units. Give one for each unit, or for "
            "all alike a plain number with no brackets, such as 0.5."
        )
    return size


def _from_energy(keys: Mapping[str, Any], units: Coding, size: int) -> dict[str, Any]:
    given = ("weights", *VECTORS, "constant", *rules.KEYS)
    if puzzle := puzzles.read_puzzle(keys):
        _refuse(keys, ("objective", *given), "the puzzle sets the whole energy")
        energy = puzzle.energy() if units is Coding.BINARY else puzzle.energy().bipolar()
        return {"puzzle": puzzle, **energy._asdict()}
    _refuse(keys, given, "the objective sets the whole energy")
    with located("objective"):
        energy = read_objective(keys["objective"], units, size)
    return {"written": str(keys["objective"]).strip(), **energy._asdict()}


def _refuse(keys: Mapping[str, Any], unwanted: tuple[str, ...], reason: str) -> None:
    if extra := [key for key in unwanted if key in keys]:
        raise InputError(f"{extra[0]}: {reason}. Remove one.")


def keys_of(network: Hopfield) -> dict[str, Any]:
    """Return the keys of `network`: its rule if it has a recipe, and otherwise its weights."""
    source: dict[str, Any] = {"weights": network.weights}
    vectors = {key: getattr(network, key) for key in VECTORS}
    if recipe := network.recipe:
        source = rules.keys_of(recipe)
        if recipe.rule == "delta":
            vectors["thresholds"] = recipe.thresholds
    optional = {
        **{key: vector for key, vector in vectors.items() if any(vector)},
        "constant": network.constant,
        "patterns": network.patterns,
        "labels": network.labels if network.patterns else (),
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


def read_shape(raw: object) -> Shape:
    sides = read_items(raw, also="[xX*]")
    if len(sides) != 2:
        raise InputError("it needs two numbers. Write [rows, columns].")
    return read_whole(sides[0], 1), read_whole(sides[1], 1)


def _read_hidden(raw: object) -> tuple[int, ...]:
    return tuple(sorted({read_whole(unit, 1) - 1 for unit in read_items(raw)}))
