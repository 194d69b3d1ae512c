"""Lippmann's Hamming net: a layer that scores each pattern, under a MAXNET."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from hopmap.competitive.maxnet import Maxnet, Scores
from hopmap.discrete.build import read_shape, read_units
from hopmap.errors import InputError
from hopmap.exact.integers import IntArray
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding, State
from hopmap.networks.build import read_key
from hopmap.networks.conventions import Conventions
from hopmap.read.numbers import has_decimals, read_rational
from hopmap.read.patterns import read_patterns
from hopmap.read.tables import read_names
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.formula import math
from hopmap.text.message import say, say_count, together
from hopmap.text.style import Style, counted
from hopmap.text.values import Text

_LARGEST_PRINTED = 16


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Hamming(Maxnet):
    """A MAXNET with a unit for each pattern, which starts at the score W·x + b of an input x."""

    kind: ClassVar[str] = "hamming"
    convention_keys: ClassVar[tuple[str, ...]] = ("score", "clip")

    units: Coding
    patterns: tuple[State, ...]
    shape: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.names and len(set(self.names)) != len(self.patterns):
            raise InputError(
                f"names: found {len(set(self.names))} different names for "
                f"{counted(len(self.patterns), 'pattern')}. Give each pattern its own."
            )

    @property
    def size(self) -> int:
        """The number of inputs."""
        return len(self.patterns[0])

    @property
    def competitors(self) -> int:
        return len(self.patterns)

    @property
    def labels(self) -> tuple[str, ...]:
        """The patterns' names, which are those of their units."""
        return self.names

    @cached_property
    def signs(self) -> IntArray:
        """The patterns as rows of ±1."""
        return np.array([pattern.spins for pattern in self.patterns])

    @cached_property
    def weights(self) -> Matrix:
        """The first layer's weights, a row for each pattern."""
        per_match = 2 if self.conventions.score == "twice_matches" else 1
        return Matrix(self.signs * per_match, 1 - self.units.low)

    @cached_property
    def biases(self) -> Scores:
        """What gives each pattern the full score when it is the input."""
        full = {"matches": self.size, "twice_matches": 2 * self.size, "minus_distance": 0}
        return tuple(
            full[self.conventions.score] - self.weights.row_times(row, pattern.values)
            for row, pattern in enumerate(self.patterns)
        )

    def doubled_inputs(self, state: State) -> IntArray:
        """Return 2x. A ``?`` lies halfway between off and on, so that it favours no pattern."""
        return np.asarray((1 - self.units.low) * state.spins + 1 + self.units.low)

    def scores(self, state: State) -> Scores:
        sums = self.weights.times(self.doubled_inputs(state))
        return self.capped(total / 2 + bias for total, bias in zip(sums, self.biases, strict=True))

    def distances(self, state: State) -> list[int]:
        return list((self.signs != state.spins).sum(axis=1).tolist())

    def start_of(self, state: State | None, start: Scores | None) -> Scores:
        if (state is None) == (start is None):
            raise InputError("give either 'state', the input, or 'start', a score per pattern.")
        return self.scores(state) if state else super().start_of(None, start)

    def basics(self) -> list[Text]:
        inputs = say("Each input is {off} or {on}.", off=self.units.low, on=1)
        return [inputs, *super().basics()] if self.epsilon or self.cap else [inputs]

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        about = together(
            say_count("A Hamming net with {n} input.", "A Hamming net with {n} inputs.", self.size),
            say_count("It stores {n} pattern.", "It stores {n} patterns.", self.competitors),
            self.epsilon and say("Its MAXNET has $ε = {epsilon}$.", epsilon=self.epsilon),
        )
        if max(self.weights.shape) > _LARGEST_PRINTED:
            return [Paragraph(about)]
        return [Paragraph(about), self.first_layer()]

    def first_layer(self) -> Table:
        rows = [
            [self.unit_label(unit), self.patterns[unit], *row, bias]
            for unit, (row, bias) in enumerate(zip(self.weights, self.biases, strict=True))
        ]
        inputs = (math("x_{j}", j=j + 1) for j in range(self.size))
        columns = [say("unit"), say("pattern"), *inputs, math("b")]
        return Table(columns, rows, title=say("The first layer's weights and biases"), keys=2)


_OWN_KEYS = ("units", "patterns", "shape", "names", "epsilon", "cap")
KEYS = (*_OWN_KEYS, *Hamming.convention_keys)


def build(keys: Mapping[str, object]) -> Hamming:
    units, shape = read_units(keys), read_key(keys, "shape", read_shape)
    patterns, shape = read_key(keys, "patterns", read_patterns, units, shape) or ([], shape)
    if not patterns:
        raise InputError('patterns: there are none. Give them, such as ["+--", "++-"].')
    return Hamming(
        units=units,
        patterns=tuple(patterns),
        shape=shape,
        names=read_key(keys, "names", read_names) or (),
        epsilon=read_key(keys, "epsilon", read_rational),
        cap=read_key(keys, "cap", read_rational),
        conventions=Conventions().stating(keys),
        decimal=has_decimals(keys.get("epsilon")),
    )


def keys_of(network: Hamming) -> dict[str, object]:
    return {key: value for key in _OWN_KEYS if (value := getattr(network, key))}
