"""Kosko's bidirectional associative memory: a Hopfield net of two layers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from hopmap.discrete.dynamics.updates import Dynamics
from hopmap.discrete.network import LARGEST_PRINTED_MATRIX, UNIT_VALUES, Hopfield
from hopmap.errors import InputError
from hopmap.exact.integers import widened
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import Coding, State
from hopmap.networks.network import Network
from hopmap.text.document import Block, Paragraph, Table, styled_blocks
from hopmap.text.formula import math
from hopmap.text.message import MOST_LISTED, joined, listed, say, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import Text

Layer = Literal["x", "y"]
OTHER: dict[Layer, Layer] = {"x": "y", "y": "x"}
PAIR_RULES = {"hebb": Coding.BIPOLAR, "raw": Coding.BINARY}
"""The values whose products each rule adds up."""
FIELD_FORMULAS = {"x": math("h(x) = Wy"), "y": math("h(y) = W^⊤x")}


class Pair(NamedTuple):
    """The states of both layers."""

    x: State
    y: State

    @property
    def joined(self) -> State:
        """The state of `Bam.hopfield`."""
        return State(self.x + self.y)

    def formula(self) -> Text:
        return math("({x}, {y})", x=self.x, y=self.y)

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
        self.require_room_for_ties(self.units)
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
            names=(*self.unit_names("x"), *self.unit_names("y")),
            decimal=self.decimal,
            conventions=replace(
                self.conventions,
                update="sequential",
                order=(*self.layer("y"), *self.layer("x")),
                energy_form="standard",
            ),
        )

    def dynamics(self, presented: Layer = "x") -> Dynamics:
        """Return the passes as two blocks of `hopfield`: first the layer that is not presented."""
        layers = self.layer(OTHER[presented]), self.layer(presented)
        return Dynamics(self.hopfield, tuple(map(tuple, layers)))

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

    def unit_names(self, layer: Layer) -> list[str]:
        return [f"{layer}{unit + 1}" for unit in range(len(self.layer(layer)))]

    def energy_formula(self) -> Text:
        is_halved = self.conventions.energy_form == "half"
        return math("E = -½x^⊤Wy") if is_halved else math("E = -x^⊤Wy")

    def basics(self) -> list[Text]:
        passes = say(
            "A pass updates all units of one layer at once, with the fields {forward} or "
            "{backward}. The layers take turns.",
            forward=FIELD_FORMULAS["y"],
            backward=FIELD_FORMULAS["x"],
        )
        return [UNIT_VALUES[self.units], passes]

    def rule(self, key: str) -> Text | None:
        if key == "energy_form":
            return say("The energy is {formula}.", formula=self.energy_formula())
        return super().rule(key)

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        rows, columns = self.weights.shape
        if self.units is Coding.BINARY:
            about = [say("BAM of {m} + {n} binary (0/1) units.", m=rows, n=columns)]
        else:
            about = [say("BAM of {m} + {n} bipolar (-1/+1) units.", m=rows, n=columns)]
        is_small = max(rows, columns) <= LARGEST_PRINTED_MATRIX
        if self.pairs and is_small:
            about.append(say("Pairs $(x, y)$: {pairs}.", pairs=joined(self.pairs)))
        elif self.pairs:
            about.append(say_count("It stores {n} pair.", "It stores {n} pairs.", len(self.pairs)))
        if self.multiplicity and is_small:
            about.append(say("Their multiplicities: {counts}.", counts=joined(self.multiplicity)))
        blocks: list[Block] = [Paragraph(together(*about))]
        if is_small:
            blocks.append(layer_table(self.weights, say("Weights")))
        return styled_blocks(blocks, style or self.style())


def correlation(pairs: Sequence[Pair], counts: Sequence[Fraction], rule: str) -> Matrix:
    """Return Σ count·xyᵀ. Without `counts`, each pair counts once."""
    xs, ys = (
        np.array([PAIR_RULES[rule].recoded(state).values for state in layer])
        for layer in zip(*pairs, strict=True)
    )
    times = Matrix.of([counts or [1] * len(pairs)])
    return Matrix(xs.T * widened(times.numerators, len(pairs)) @ ys, times.denominator)


def unit_symbol(layer: Layer, index: int) -> Text:
    return math("x_{i}" if layer == "x" else "y_{i}", i=index + 1)


def unit_symbols(rows: int, indices: Iterable[int]) -> Text:
    """Return ``x₁ and y₃`` for units of `Bam.hopfield`, of which the first `rows` are x."""
    symbols = (unit_symbol("x", i) if i < rows else unit_symbol("y", i - rows) for i in indices)
    return listed(symbols, MOST_LISTED)


def layer_table(weights: Matrix, title: object = "") -> Table:
    """Return weights with a row for each unit of x, and a column for each of y."""
    rows = [[unit_symbol("x", index), *row] for index, row in enumerate(weights)]
    columns = [unit_symbol("y", index) for index in range(weights.shape[1])]
    return Table([say("unit"), *columns], rows, title=title)
