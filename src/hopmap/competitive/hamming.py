"""Lippmann's Hamming net: a layer that scores each pattern, under a MAXNET."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import comb, prod
from typing import ClassVar

import numpy as np

from hopmap.competitive.maxnet import Maxnet, Scores
from hopmap.discrete.build import read_shape, read_units
from hopmap.errors import InputError
from hopmap.exact.integers import BoolArray, IntArray, integer_type
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding, State
from hopmap.kernels.integer import decode
from hopmap.limits import LISTED, PYTHON_STEP, afford, counted_work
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
_JOB, _REMEDY = "Sorting all inputs by their nearest pattern", "Ask for the winner of one input."
_COST_OF_A_DISTANCE = 40
_BLOCK_CELLS = 1 << 20
_WORD_BITS = 16

_Groups = Sequence[tuple[BoolArray, int]]
"""Interchangeable units: the patterns that differ from the first there, and how many they are."""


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


def distances_of_every_input(network: Hamming) -> Iterator[IntArray]:
    """Yield, for each pattern, its distance from every input in binary order."""
    job, remedy = "Listing the inputs of a Hamming net", "Ask 'regions' for their numbers."
    LISTED.enforce(count := 1 << network.size, job, remedy)
    afford(job, 10 * count * network.competitors, remedy)
    codes = np.arange(count, dtype=np.uint32)
    return (np.bitwise_count(codes ^ np.uint32(pattern.code)) for pattern in network.patterns)


def inputs_won_by(network: Hamming, unit: int | None) -> list[State]:
    """Return the inputs whose one nearest pattern is that of `unit`; for None, those that tie."""
    distances = distances_of_every_input(network)
    own = least = next(distances)
    tied = np.zeros(len(least), bool)
    for other, distance in enumerate(distances, 1):
        tied = (distance == least) | (tied & (distance > least))
        least = np.minimum(least, distance)
        if other == unit:
            own = distance
    chosen = tied if unit is None else (own == least) & ~tied
    return network.units.states(decode(np.flatnonzero(chosen), network.size, 0) > 0)


def nearest_counts(patterns: BoolArray) -> dict[tuple[int, ...], int]:
    """Return how many inputs have each set of nearest patterns, which count from 0.

    Units at which the same patterns differ from the first are interchangeable. So it is enough to
    know how many units of each such group an input has flipped from the first pattern. The inputs
    that agree in that are a class.

    >>> nearest_counts(np.array([[0, 0], [1, 1]], bool))
    {(0,): 1, (1,): 1, (0, 1): 2}
    """
    columns, sizes = np.unique(patterns ^ patterns[0], axis=1, return_counts=True)
    groups = [(c, size) for c, size in zip(columns.T, sizes.tolist(), strict=True) if c.any()]
    cost = _COST_OF_A_DISTANCE * len(patterns) * _class_count(groups)
    counts: Counter[int] = Counter()
    with counted_work(_JOB, _REMEDY, cost) as spend:
        split = 0
        while groups[split + 1 :] and _class_count(groups[split:]) * len(patterns) > _BLOCK_CELLS:
            split += 1
        outer, outer_ways = _classes(patterns, groups[:split])
        inner, inner_ways = _classes(patterns, groups[split:])
        for offsets, times in zip(outer.T, outer_ways.tolist(), strict=True):
            for leaders, count in _tally(inner + offsets[:, None], inner_ways):
                counts[leaders] += count * times
            spend(cost / len(outer_ways))
            afford(_JOB, 200 * PYTHON_STEP * len(counts), _REMEDY)  # Each tie is named and printed.
    shared = patterns.shape[1] - sum(size for _, size in groups)
    found = {
        tuple(unit for unit in range(len(patterns)) if leaders >> unit & 1): count << shared
        for leaders, count in counts.items()
    }
    return {units: found[units] for units in sorted(found, key=lambda units: (len(units), units))}


def _class_count(groups: _Groups) -> int:
    return prod(size + 1 for _, size in groups)


def _classes(patterns: BoolArray, groups: _Groups) -> tuple[IntArray, IntArray]:
    """Return, for each class of inputs, its distance from each pattern and its number of inputs."""
    distances = np.zeros((len(patterns), 1), integer_type(patterns.shape[1]))
    ways = np.ones(1, integer_type(2 ** sum(size for _, size in groups)))
    for differs, size in groups:
        flipped = np.arange(size + 1, dtype=distances.dtype)
        parts = np.where(differs[:, None], size - flipped, flipped)
        distances = (distances[:, None, :] + parts[:, :, None]).reshape(len(patterns), -1)
        binomials = np.array([comb(size, k) for k in range(size + 1)], ways.dtype)
        ways = np.outer(binomials, ways).ravel()
    return distances, ways


def _tally(distances: IntArray, ways: IntArray) -> Iterator[tuple[int, int]]:
    """Yield each set of nearest patterns, as the bits of a number, with its number of inputs."""
    least = distances.min(axis=0)
    words = np.zeros((-(-len(distances) // _WORD_BITS), len(least)), np.uint16)
    for pattern, row in enumerate(distances):
        words[pattern // _WORD_BITS] |= (row == least) * np.uint16(1 << pattern % _WORD_BITS)
    if len(words) == 1:  # Few patterns have a place for each set, which spares the sort.
        sums = np.zeros(1 << len(distances), ways.dtype)
        np.add.at(sums, words[0], ways)
        return zip(np.flatnonzero(sums).tolist(), sums[sums > 0].tolist(), strict=True)
    order = np.lexsort(words)
    words = words.take(order, axis=1)
    firsts = np.flatnonzero(np.append(True, (words[:, 1:] != words[:, :-1]).any(axis=0)))
    sets = (int.from_bytes(column.tobytes(), "little") for column in words[:, firsts].T)
    return zip(sets, np.add.reduceat(ways[order], firsts).tolist(), strict=True)
