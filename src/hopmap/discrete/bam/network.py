"""Kosko's bidirectional associative memory: a Hopfield net of two layers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from hopmap.discrete.network import LARGEST_PRINTED_MATRIX, Hopfield
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding, State
from hopmap.networks.network import Network
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.style import Style, counted

Layer = Literal["x", "y"]
OTHER: dict[Layer, Layer] = {"x": "y", "y": "x"}


class Pair(NamedTuple):
    """The states of both layers."""

    x: State
    y: State

    @property
    def joined(self) -> State:
        """The state of `Bam.hopfield`."""
        return State(self.x + self.y)

    def __str__(self) -> str:
        return f"({self.x}, {self.y})"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Bam(Network):
    """Layers x and y, which update in turn. Row i of `weights` belongs to unit i of x."""

    kind: ClassVar[str] = "bam"
    convention_keys: ClassVar[tuple[str, ...]] = ("tie", "energy_form")

    units: Coding
    weights: Matrix
    pairs: tuple[Pair, ...] = ()
    multiplicity: tuple[Fraction, ...] = ()

    def __post_init__(self) -> None:
        if self.pairs and (found := tuple(map(len, self.pairs[0]))) != self.weights.shape:
            raise InputError(
                "weights: the matrix is {} by {}, but the pairs need {} by {}. ".format(
                    *self.weights.shape, *found
                )
                + "Give a row for each x unit and a column for each y unit."
            )
        if (form := self.conventions.energy_form) not in ("standard", "half"):
            raise InputError(f"energy_form: '{form}' is not for a BAM. Use standard or half.")

    @property
    def size(self) -> int:
        return sum(self.weights.shape)

    def layer(self, name: Layer) -> range:
        """Return the units of a layer in `hopfield`, where x comes first."""
        split = len(self.weights)
        return range(split) if name == "x" else range(split, self.size)

    def split(self, state: str) -> Pair:
        """Return a state of `hopfield` as a pair."""
        return Pair(State(state[: len(self.weights)]), State(state[len(self.weights) :]))

    @cached_property
    def hopfield(self) -> Hopfield:
        """The same net as one layer. A sequential pass updates y, then x."""
        block, (rows, columns) = self.weights.numerators, self.weights.shape
        corners = [np.zeros((side, side), block.dtype) for side in (rows, columns)]
        return Hopfield(
            units=self.units,
            weights=Matrix(
                np.block([[corners[0], block], [block.T, corners[1]]]), self.weights.denominator
            ),
            patterns=tuple(pair.joined for pair in self.pairs),
            names=(*self.labels("x"), *self.labels("y")),
            decimal=self.decimal,
            conventions=replace(
                self.conventions,
                update="sequential",
                order=(*self.layer("y"), *self.layer("x")),
                energy_form="standard",
            ),
        )

    def updating(self, *layers: Layer) -> Hopfield:
        """Return `hopfield` with a sequential pass that updates these layers."""
        order = tuple(unit for layer in layers for unit in self.layer(layer))
        return replace(self.hopfield, conventions=replace(self.hopfield.conventions, order=order))

    def weights_into(self, layer: Layer) -> Matrix:
        """Return the weights with a row for each unit of `layer`."""
        return self.weights if layer == "x" else self._transposed

    @cached_property
    def _transposed(self) -> Matrix:
        return self.weights.transposed()

    def reported_energy(self, pair: Pair) -> Fraction:
        """Return −xᵀWy, or half of it."""
        bonds = int(pair.x.values @ self.weights.numerators @ pair.y.values)
        halves = 2 if self.conventions.energy_form == "half" else 1
        return Fraction(-bonds, halves * self.weights.denominator)

    def labels(self, layer: Layer) -> list[str]:
        return [f"{layer}{unit + 1}" for unit in range(len(self.layer(layer)))]

    def basics(self) -> list[str]:
        return [f"{self.units.described} units", "the layers update in turn, each all at once"]

    def meaning(self, key: str) -> str:
        if key == "energy_form":
            return "E = -½·xᵀWy" if self.conventions.energy_form == "half" else "E = -xᵀWy"
        return super().meaning(key)

    def weight_table(self, weights: Matrix, style: Style, title: str = "") -> Table:
        named = zip(self.labels("x"), weights, strict=True)
        rows = [[label, *map(style.number, row)] for label, row in named]
        return Table(["unit", *self.labels("y")], rows, title=title)

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        style, (rows, columns) = style or self.style(), self.weights.shape
        about = f"BAM of {rows} + {columns} {self.units.described} units"
        if max(rows, columns) > LARGEST_PRINTED_MATRIX:
            return [Paragraph(f"{about}, with {counted(len(self.pairs), 'stored pair')}.")]
        about += f". Pairs (x, y): {', '.join(map(str, self.pairs))}" * bool(self.pairs)
        if self.multiplicity:
            about += f", counted {style.join(map(style.number, self.multiplicity))} times"
        return [Paragraph(f"{about}."), self.weight_table(self.weights, style, "Weights")]
