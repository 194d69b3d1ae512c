"""Mistakes in the network: its conventions, its weights, its thresholds, its coding."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from hopmap.continuous.network import Continuous
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding
from hopmap.marking.attempts import Attempt, Rework, changing, where, with_states
from hopmap.networks.build import build, keys_of, vary
from hopmap.networks.network import Network


def convention(key: str, value: object) -> Rework:
    """Return the rework that puts another convention in force, where that one matters."""

    def change(network: Network) -> Network | None:
        return None if network.conventions.written(key) == value else vary(network, {key: value})

    return where(lambda attempt: key in attempt.truth.convention_keys, changing(change))


def rule(right: str, used: str) -> Rework:
    def change(network: Network) -> Network | None:
        if not (network.recipe and network.recipe.rule == right):
            return None
        conventions = {key: network.conventions.written(key) for key in network.conventions.stated}
        return build(keys_of(network) | conventions | {"rule": used})

    return changing(change)


def with_parameters(network: Any, **parameters: Any) -> Any:
    """Return `network` with other weights or vectors, which no rule will learn anew."""
    if isinstance(network, Continuous):
        return replace(network, hopfield=replace(network.hopfield, **parameters))
    return replace(network, recipe=None, **parameters)


def weights(change: Callable[[Matrix], Matrix | None]) -> Rework:
    def changed(network: Any) -> Any:
        matrix = change(network.weights)
        return None if matrix is None else with_parameters(network, weights=matrix)

    return changing(changed)


def weights_times(factor: Fraction | int) -> Rework:
    return weights(lambda matrix: matrix.scaled(factor))


def transposed(matrix: Matrix) -> Matrix | None:
    is_square = matrix.shape[0] == matrix.shape[1]
    return matrix.transposed() if is_square and not matrix.is_symmetric else None


def without_diagonal(matrix: Matrix) -> Matrix | None:
    return matrix.without_diagonal() if matrix.has_diagonal else None


def vector_times(key: str, factor: int) -> Rework:
    def change(network: Any) -> Any:
        if not any(vector := getattr(network, key, ())):
            return None
        return with_parameters(network, **{key: tuple(entry * factor for entry in vector)})

    return changing(change)


@changing
def energy_negated(network: Hopfield) -> Any:
    vectors = {key: tuple(-entry for entry in getattr(network, key)) for key in VECTORS}
    return with_parameters(
        network, weights=network.weights.scaled(-1), constant=-network.constant, **vectors
    )


@changing
def gain_of_one(network: Continuous) -> Continuous | None:
    return None if network.gain == 1 else replace(network, gain=Fraction(1))


@changing
def _in_other_coding(network: Hopfield | Bam) -> Any:
    other = Coding.BIPOLAR if network.units is Coding.BINARY else Coding.BINARY
    key = "pairs" if isinstance(network, Bam) else "patterns"
    memories = with_states(other.recoded, getattr(network, key))
    return with_parameters(network, units=other, **{key: memories})


def recoded(attempt: Attempt) -> Iterator[Attempt]:
    """Work with 0 for −1, or −1 for 0, and write the result in the problem's own marks."""
    for changed in _in_other_coding(attempt):
        arguments = with_states(changed.network.units.recoded, dict(attempt.arguments))
        yield changed.given(**arguments).then(partial(with_states, attempt.network.units.recoded))


def thresholds_read_negated(attempt: Attempt) -> Iterator[Attempt]:
    """Any valid design is right, so here it is the answer that changes."""

    def undo(design: Hopfield | None) -> Hopfield | None:
        return design and replace(design, thresholds=tuple(-t for t in design.thresholds))

    yield replace(attempt, undo=undo)


@changing
def natural_order(network: Hopfield) -> Hopfield | None:
    is_natural = network.order == tuple(range(network.size))
    return None if is_natural else vary(network, {"order": range(1, network.size + 1)})
