"""The restricted Boltzmann machine: a Hopfield net of two layers, at a temperature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any, ClassVar

import numpy as np

from hopmap.discrete.build import read_units
from hopmap.discrete.layers import TwoLayers, read_weights
from hopmap.discrete.network import LARGEST_PRINTED_MATRIX, UNIT_VALUES, Hopfield
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.states import Coding, State
from hopmap.networks.build import read_key
from hopmap.networks.conventions import Conventions
from hopmap.read.keys import read_choice
from hopmap.read.matrices import read_numbers
from hopmap.read.numbers import has_decimals
from hopmap.text.document import Block, Equations, Paragraph, styled_blocks
from hopmap.text.formula import linear, math, side_by_side
from hopmap.text.message import say, together
from hopmap.text.style import Style, counted
from hopmap.text.values import Text

LETTERS: dict[str, Text] = {"v": math("v"), "h": math(r"\h")}
"""A course's own letter for a field is not that of the hidden layer."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Rbm(TwoLayers):
    """Layers v and h with the energy −aᵀv − bᵀh − vᵀWh. `weights` have the user's `rows`."""

    kind: ClassVar[str] = "rbm"
    letters: ClassVar[tuple[str, str]] = ("v", "h")
    convention_keys: ClassVar[tuple[str, ...]] = ("firing", "sampling", "hidden_terms")

    visible_biases: Row = ()
    hidden_biases: Row = ()
    rows: str = "visible"

    def __post_init__(self) -> None:
        for layer, size in zip(("visible", "hidden"), self.links.shape, strict=True):
            key = f"{layer}_biases"
            biases = getattr(self, key) or (Fraction(0),) * size
            object.__setattr__(self, key, biases)
            if len(biases) != size:
                raise InputError(
                    f"{key}: found {counted(len(biases), 'value')}, but the weights have "
                    f"{counted(size, f'{layer} unit')}, since their rows are the {self.rows} "
                    "units. Give one for each unit, or set 'rows' to visible or hidden."
                )
        if self.conventions.firing == "metropolis":
            raise InputError("firing: an RBM draws a layer afresh. Use glauber or logistic.")

    @cached_property
    def links(self) -> Matrix:
        """The weights, with a row for each visible unit."""
        return self.weights if self.rows == "visible" else self.weights.transposed()

    def bonds(self, side: str) -> Matrix:
        """Return the weights, with a row for each unit of `side`, bordered by the biases.

        If each layer ends in a unit that is always 1, then −E is the product of all three.
        """
        return self._bonds[side]

    @cached_property
    def _bonds(self) -> dict[str, Matrix]:
        biases = (*self.visible_biases, *self.hidden_biases)
        common = lcm(self.links.denominator, *(bias.denominator for bias in biases))
        table = np.zeros([size + 1 for size in self.links.shape], object)
        table[:-1, :-1] = self.links.numerators.astype(object) * (common // self.links.denominator)
        table[:-1, -1] = [int(bias * common) for bias in self.visible_biases]
        table[-1, :-1] = [int(bias * common) for bias in self.hidden_biases]
        return {"v": Matrix(table, common), "h": Matrix(table.T, common)}

    def drive(self, side: str, state: State) -> Row:
        """Return the fields that a layer's state gives the other, and last its own bias term."""
        return self.bonds(self.other(side)).times(np.append(state.values, 1))

    def energy(self, v: State, h: State) -> Fraction:
        terms = zip(self.drive("v", v), [*h.values.tolist(), 1], strict=True)
        return -sum((field * value for field, value in terms), Fraction(0))

    @cached_property
    def hopfield(self) -> Hopfield:
        """The same machine as one layer."""
        return self.as_one_layer(
            biases=(*self.visible_biases, *self.hidden_biases),
            hidden=tuple(self.layer("h")),
            conventions=Conventions(firing=self.conventions.firing),
        )

    def with_bonds_of(self, hopfield: Hopfield) -> "Rbm":
        """Return this machine with the parameters of a changed `hopfield`."""
        split, whole = len(self.links), hopfield.weights
        links = Matrix(whole.numerators[:split, split:], whole.denominator)
        return replace(
            self,
            weights=links if self.rows == "visible" else links.transposed(),
            visible_biases=hopfield.offsets[:split],
            hidden_biases=hopfield.offsets[split:],
            decimal=hopfield.decimal,
            unrounded=None,
        )

    @property
    def gap_factor(self) -> int:
        return 2 if self.units is Coding.BIPOLAR and self.conventions.firing != "logistic" else 1

    def energy_formula(self) -> Text:
        bonds = math(r"v^⊤W\h") if self.rows == "visible" else math(r"\h^⊤Wv")
        biases = (self.visible_biases, math("a^⊤v")), (self.hidden_biases, math(r"b^⊤\h"))
        terms = [*((-1, term) for vector, term in biases if any(vector)), (-1, bonds)]
        return math("E = {sum}", sum=linear(terms))

    def basics(self) -> list[Text]:
        energy = say("The energy is {formula}.", formula=self.energy_formula())
        field = say("A unit's field $z$ is its bias plus its weighted input from the other layer.")
        return [UNIT_VALUES[self.units], energy, field]

    def rule(self, key: str) -> Text | None:
        if key != "firing":
            return super().rule(key)
        chance = math("1/(1 + e^(-{gap}/T))", gap=linear([(self.gap_factor, math("z"))]))
        return say("An update turns a unit on with probability {chance}.", chance=chance)

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        visible, hidden = self.links.shape
        about = say(
            r"The RBM has a visible layer $v$ of size {m} and a hidden layer $\h$ of size {n}.",
            m=visible,
            n=hidden,
        )
        if max(visible, hidden) > LARGEST_PRINTED_MATRIX:
            return styled_blocks([Paragraph(about)], style or self.style())
        if self.rows == "visible":
            rows = say("The rows of $W$ belong to the visible units.")
        else:
            rows = say("The rows of $W$ belong to the hidden units.")
        vectors = (("a = {x}", self.visible_biases), ("b = {x}", self.hidden_biases))
        biases = [math(template, x=vector) for template, vector in vectors if any(vector)]
        named = say("The biases are $a$ for the visible units and $b$ for the hidden ones.")
        blocks: list[Block] = [
            Paragraph(together(about, rows, named if biases else say("All biases are 0."))),
            Equations([side_by_side(math("W = {weights}", weights=self.weights), *biases)]),
        ]
        return styled_blocks(blocks, style or self.style())


_PARAMETERS = ("weights", "visible_biases", "hidden_biases")
KEYS = ("units", *_PARAMETERS, "rows", *Rbm.convention_keys)


def build(keys: Mapping[str, Any]) -> Rbm:
    units = read_units(keys)
    weights = read_weights(keys)
    if weights is None:
        raise InputError("there are no weights. Give 'weights', with a row for each visible unit.")
    rows = read_key(keys, "rows", read_choice, ("visible", "hidden")) or "visible"
    visible, hidden = weights.shape if rows == "visible" else weights.shape[::-1]
    return Rbm(
        units=units,
        weights=weights,
        visible_biases=read_key(keys, "visible_biases", read_numbers, visible) or (),
        hidden_biases=read_key(keys, "hidden_biases", read_numbers, hidden) or (),
        rows=rows,
        conventions=Conventions().stating(keys),
        decimal=has_decimals([keys.get(key) for key in _PARAMETERS]),
    )


def keys_of(network: Rbm) -> dict[str, Any]:
    rows = {} if network.rows == "visible" else {"rows": network.rows}
    return {key: getattr(network, key) for key in ("units", *_PARAMETERS)} | rows
