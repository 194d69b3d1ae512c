"""The Hopfield net; asked at a temperature, it is a Boltzmann machine."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain
from math import lcm, prod
from typing import Any, ClassVar, cast

import numpy as np

from hopmap.errors import InputError
from hopmap.exact.integers import integer_type, magnitude
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.polynomial import Parameter, Polynomial, natural_order
from hopmap.exact.states import Coding, State
from hopmap.kernels.integer import IntegerNet
from hopmap.networks.network import Network
from hopmap.read.numbers import shortened
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.style import Style, counted, listed

VECTORS = ("thresholds", "biases", "inputs")
LARGEST_PRINTED_MATRIX = 16


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Hopfield(Network):
    """Units with the field h = W·s − thresholds + biases + inputs.

    Parameters are Fractions, or polynomials of degree 1 where they are unknown. Attributes and
    methods count units from 0; only what users type and read counts from 1.
    """

    kind: ClassVar[str] = "hopfield"
    convention_keys: ClassVar[tuple[str, ...]] = (
        *("tie", "update", "order", "scale", "diagonal", "firing", "energy_form"),
    )

    units: Coding
    weights: Matrix
    thresholds: Row = ()
    biases: Row = ()
    inputs: Row = ()
    constant: Parameter = Fraction(0)
    patterns: tuple[State, ...] = ()
    shape: tuple[int, int] | None = None
    hidden: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        rows, columns = self.weights.shape
        if rows != columns:
            raise InputError(
                f"weights: the matrix has {counted(rows, 'row')} and {counted(columns, 'column')}."
                " Give one row and one column for each unit, with no headings or thresholds."
            )
        for key in VECTORS:
            object.__setattr__(self, key, getattr(self, key) or (Fraction(0),) * rows)
        lengths = [(key, len(getattr(self, key)) or rows) for key in (*VECTORS, "names")]
        for key, length in (*lengths, *(("patterns", len(state)) for state in self.patterns)):
            if length != rows:
                raise InputError(
                    f"{key}: found {counted(length, 'value')}, but the network has "
                    f"{counted(rows, 'unit')}. Give one for each unit."
                )
        for key, units in (("hidden", self.hidden), ("order", self.conventions.order)):
            if (last := max(units, default=0)) >= rows:
                raise InputError(
                    f"{key}: there is no unit {last + 1}. Use units 1 to {rows}, as in 2, 1."
                )
        if self.shape and prod(self.shape) != rows:
            raise InputError(
                f"shape: it has {counted(prod(self.shape), 'pixel')}, but the network has "
                f"{counted(rows, 'unit')}. Give one pixel for each unit."
            )
        if len(set(self.names)) < len(self.names):
            raise InputError("names: two units have the same name. Give each its own.")
        if self.conventions.energy_form == "half":
            raise InputError("energy_form: 'half' is for a BAM. Use standard, no-half or goodness.")

    @property
    def size(self) -> int:
        return len(self.weights)

    @property
    def order(self) -> tuple[int, ...]:
        """The units of one sequential pass."""
        return self.conventions.order or tuple(range(self.size))

    @property
    def step_blocks(self) -> tuple[tuple[int, ...], ...] | None:
        """The groups of units that one step updates in turn; None under random update."""
        if self.conventions.update == "synchronous":
            return (tuple(range(self.size)),)
        return None if self.conventions.update == "random" else tuple(zip(self.order))

    @cached_property
    def offsets(self) -> Row:
        """The field in the absence of weights: biases + inputs − thresholds."""
        vectors = zip(self.thresholds, self.biases, self.inputs, strict=True)
        return tuple(bias + external - threshold for threshold, bias, external in vectors)

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        weights = self.weights.numerators.flat if self.weights.is_symbolic else ()
        entries = chain(weights, self.thresholds, self.biases, self.inputs)
        names = {name for x in entries if isinstance(x, Polynomial) for name in x.symbols}
        return tuple(sorted(names, key=natural_order))

    @cached_property
    def denominator(self) -> int:
        """What `integers` has multiplied every parameter by."""
        self.require_numbers()
        return lcm(self.weights.denominator, *(offset.denominator for offset in self.offsets))

    @cached_property
    def integers(self) -> IntegerNet:
        """This network for the kernels. Its energies leave out `constant`."""
        factor = self.denominator // self.weights.denominator
        offsets = [int(offset * self.denominator) for offset in self.offsets]
        largest = max(max(magnitude(self.weights.numerators), 1) * factor, *map(abs, offsets))
        dtype = np.int64 if integer_type(largest * (self.size + 2) ** 2) is not object else object
        weights = self.weights.numerators.astype(dtype) * factor
        return IntegerNet(weights, np.array(offsets, dtype), self.units.low, self.conventions.tie)

    @property
    def is_classical(self) -> bool:
        """Whether the weights are symmetric with a zero diagonal, as the theorems assume."""
        return self.weights.is_symmetric and not self.weights.has_diagonal

    def field(self, state: State, unit: int) -> Any:
        return self.weights.row_times(unit, state.values) + self.offsets[unit]

    def fields(self, state: State) -> Row:
        sums = self.weights.times(state.values)
        return tuple(total + offset for total, offset in zip(sums, self.offsets, strict=True))

    def energy_terms(self, state: State) -> tuple[Any, Any]:
        """Return sᵀWs and θ·s, where θ is minus the offsets."""
        values = state.values
        terms = list(zip(values.tolist(), self.weights.times(values), self.offsets, strict=True))
        bonds = sum((s * total for s, total, _ in terms), Fraction(0))
        return bonds, -sum((s * offset for s, _, offset in terms), Fraction(0))

    def energy(self, state: State) -> Any:
        """Return the standard energy, on which dynamics and probabilities rest."""
        return self.energy_from(*self.energy_terms(state), "standard")

    def reported_energy(self, state: State) -> Any:
        """Return the energy in the user's `energy_form`."""
        return self.energy_from(*self.energy_terms(state), self.conventions.energy_form)

    def energy_from(self, bonds: Any, linear: Any, form: str) -> Any:
        """Return the energy in a form, from sᵀWs and θ·s."""
        energy = -(bonds if form == "no-half" else bonds / 2) + linear + self.constant
        return -energy if form == "goodness" else energy

    def energy_of_doubled(self, doubled: int) -> Fraction:
        """Return the standard energy that a doubled energy of `integers` stands for."""
        return Fraction(doubled, 2 * self.denominator) + cast(Fraction, self.constant)

    def unit_label(self, unit: int) -> str:
        return self.names[unit] if self.names else str(unit + 1)

    @property
    def field_formula(self) -> str:
        terms = zip(VECTORS, (" - θ", " + b", " + I"), strict=True)
        return "h = W·s" + "".join(term for key, term in terms if any(getattr(self, key)))

    def basics(self) -> list[str]:
        lopsided = ["W is not symmetric (row i feeds unit i)"] * (not self.weights.is_symmetric)
        return [f"{self.units.described} units", self.field_formula, *lopsided]

    def meaning(self, key: str) -> str:
        words = super().meaning(key)
        if key == "update" and self.conventions.update == "sequential":
            return f"a pass updates units {shortened(', '.join(str(i + 1) for i in self.order))}"
        if key == "firing" and self.conventions.firing != "logistic":
            return f"{words}, g = {'h' if self.units is Coding.BINARY else '2h'}"
        if key == "energy_form":
            terms = zip(VECTORS, (" + θ·s", " - b·s", " - I·s"), strict=True)
            linear = "".join(term for name, term in terms if any(getattr(self, name)))
            constant = f" + {self.style().factor(self.constant)}" * bool(self.constant)
            return words.replace(" + θ·s", linear + constant)
        return words

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        style = style or self.style()
        about = f"Hopfield net of {counted(self.size, f'{self.units.described} unit')}."
        if self.hidden:
            about += f" Hidden: {listed(map(self.unit_label, self.hidden))}."
        if self.size > LARGEST_PRINTED_MATRIX:
            patterns = f" It has {counted(len(self.patterns), 'pattern')}." * bool(self.patterns)
            return [Paragraph(about + patterns)]
        if self.patterns:
            about += f" Patterns: {', '.join(self.patterns)}."
        headings = zip(VECTORS, ("threshold θ", "bias b", "input I"), strict=True)
        vectors = {name: getattr(self, key) for key, name in headings if any(getattr(self, key))}
        labels = [self.unit_label(unit) for unit in range(self.size)]
        rows = [
            [labels[unit], *map(style.number, (*row, *(v[unit] for v in vectors.values())))]
            for unit, row in enumerate(self.weights)
        ]
        columns = ["into unit", *(f"from {label}" for label in labels), *vectors]
        return [Paragraph(about), Table(columns, rows, title="Weights")]
