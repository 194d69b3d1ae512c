"""Lippmann's Hamming net: a layer that scores each pattern, under a MAXNET."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.discrete.network import LARGEST_PRINTED_MATRIX
from hopmap.errors import InputError
from hopmap.exact.integers import IntArray
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding, State
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.style import Style, counted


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

    @cached_property
    def signs(self) -> IntArray:
        """The patterns as rows of ±1."""
        return np.array([Coding.BIPOLAR.recoded(pattern).values for pattern in self.patterns])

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
        signs, low = Coding.BIPOLAR.recoded(state).values, self.units.low
        return np.asarray((1 - low) * signs + 1 + low)

    def scores(self, state: State) -> Scores:
        sums = self.weights.times(self.doubled_inputs(state))
        return tuple(total / 2 + bias for total, bias in zip(sums, self.biases, strict=True))

    def basics(self) -> list[str]:
        return [f"{self.units.described} units", f"MAXNET: {self.step_formula}"]

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        style = style or self.style()
        about = (
            f"Hamming net of {counted(self.size, f'{self.units.described} input')} and "
            f"{counted(len(self.patterns), 'pattern')}"
        )
        about += f", with ε = {style.number(self.epsilon)}." if self.epsilon else "."
        if max(self.weights.shape) > LARGEST_PRINTED_MATRIX:
            return [Paragraph(about)]
        rows = [
            [self.unit_label(unit), self.patterns[unit], *map(style.number, (*row, bias))]
            for unit, (row, bias) in enumerate(zip(self.weights, self.biases, strict=True))
        ]
        columns = ["unit", "pattern", *(f"from x{i + 1}" for i in range(self.size)), "bias b"]
        return [Paragraph(about), Table(columns, rows, title="First layer", keys=2)]
