"""Fillers: what a student can write without doing any work."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from hopmap.asks.clamps import is_pair
from hopmap.asks.compounds import is_zero
from hopmap.asks.question import Evaluation
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.marking.attempts import memories


def is_all_zero(value: Any) -> bool:
    if isinstance(value, Mapping):
        return all(map(is_all_zero, value.values()))
    return all(map(is_all_zero, value)) if isinstance(value, list) else is_zero(value)


def is_filler(value: Any, truth: Evaluation) -> bool:
    """Return whether an answer's value is zeros, a constant, the identity or a copy."""
    if isinstance(value, bool):
        return True
    if isinstance(value, State) or is_pair(value):
        return _is_constant("".join(value)) or value in _printed_states(truth)
    if isinstance(value, frozenset):
        is_everything = len(value) == 2 ** getattr(truth.network, "size", 0)
        return is_everything or all(is_filler(item, truth) for item in value)
    if isinstance(value, Mapping):
        return is_all_zero(value) or _is_constant(list(value.values()))
    if isinstance(value, list):
        return _is_filling_list(value, truth)
    if isinstance(value, Fraction) and getattr(truth.kind, "is_probability", False):
        return value in (0, Fraction(1, 2), 1)
    return is_zero(value)


def _is_constant(entries: Any) -> bool:
    return len(entries) > 1 and all(entry == entries[0] for entry in entries)


def _is_filling_list(entries: list[Any], truth: Evaluation) -> bool:
    if is_all_zero(entries):
        return True
    if isinstance(entries[0], State) or is_pair(entries[0]):
        return all(is_filler(state, truth) for state in entries)
    if not isinstance(entries[0], list):
        return _is_constant(entries) or entries in _printed_vectors(truth)
    if not isinstance(truth.value, Matrix):  # Rows of an iteration, which begin with the given one.
        return _is_constant(entries) or all(is_filler(row, truth) for row in entries[1:])
    apart = [x for i, row in enumerate(entries) for j, x in enumerate(row) if i != j]
    # The two weights between two units are equal anyway.
    return is_all_zero(apart) or (len(apart) > 2 and _is_constant(apart))


def _printed_states(truth: Evaluation) -> list[Any]:
    stored = memories(truth.network)
    layers = [state for pair in stored if is_pair(pair) for state in pair]
    given = [x for x in truth.arguments.values() if isinstance(x, State) or is_pair(x)]
    return [*given, tuple(given), *stored, *layers]


def _printed_vectors(truth: Evaluation) -> Iterator[list[Any]]:
    yield from (x.values.tolist() for x in _printed_states(truth) if isinstance(x, State))
    yield list(truth.arguments.get("start") or ())
    for key in ("thresholds", "biases", "inputs"):
        yield list(getattr(truth.network, key, None) or ())
