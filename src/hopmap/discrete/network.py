"""The Hopfield net; asked at a temperature, it is a Boltzmann machine."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain
from math import lcm, prod
from operator import add, neg
from typing import Any, ClassVar, NamedTuple, TypeVar, cast

import numpy as np

from hopmap.errors import InputError
from hopmap.exact.integers import IntArray, integer_type, magnitude
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.polynomial import Parameter, Polynomial, natural_order
from hopmap.exact.states import Coding, State
from hopmap.kernels.integer import IntegerNet, decode
from hopmap.networks.network import Network
from hopmap.read.plain import shortened
from hopmap.text.document import Block, Paragraph, Table, styled_blocks
from hopmap.text.formula import linear, math
from hopmap.text.message import joined, listed, say, say_as, say_count, together
from hopmap.text.style import ENGLISH, Locale, Style, counted
from hopmap.text.values import Text

AnyState = TypeVar("AnyState", bound=State)

VECTORS = ("thresholds", "biases", "inputs")
LARGEST_PRINTED_MATRIX = 16
UNIT_VALUES = {
    Coding.BINARY: say("Units are binary: 0 (off) or 1 (on)."),
    Coding.BIPOLAR: say("Units are bipolar: $-1$ (off) or $+1$ (on)."),
}


class Term(NamedTuple):
    """A vector that a network adds to its fields: its `sign` there, its letter and its heading."""

    values: Row
    sign: int
    letter: Text
    heading: Text


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Hopfield(Network):
    """Units with the field h = W·s − thresholds + biases + inputs.

    Parameters are Fractions, or polynomials of degree 1 where they are unknown. An `index`, and
    the units in `hidden` and `order`, count from 0 as in any array; a `unit` of an ask, from 1.
    `labels` are the patterns' names, empty for a pattern that has none.
    """

    kind: ClassVar[str] = "hopfield"
    convention_keys: ClassVar[tuple[str, ...]] = (
        *("tie", "update", "order", "scale", "diagonal", "firing", "energy_form"),
        *("strict", "clamp"),
    )

    units: Coding
    weights: Matrix
    thresholds: Row = ()
    biases: Row = ()
    inputs: Row = ()
    constant: Parameter = Fraction(0)
    patterns: tuple[State, ...] = ()
    labels: tuple[str, ...] = field(default=(), compare=False)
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
            object.__setattr__(self, key, getattr(self, key) or _zeros(rows))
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
        self.require_room_for_ties(self.units)
        if self.conventions.clamp:
            object.__setattr__(self, "conventions", replace(self.conventions, clamp=self._clamp()))

    def _clamp(self) -> str:
        """Return the clamp in this network's own marks, or none if it holds no unit."""
        clamp = self.units.recoded(self.conventions.clamp)
        if len(clamp) != self.size or "*" not in clamp:
            raise InputError(
                f"clamp: '{shortened(clamp)}' must have {counted(self.size, 'mark')}: the value of "
                "each held unit, and * for each free one. Leave at least one free."
            )
        return clamp if clamp.strip("*") else ""

    @property
    def size(self) -> int:
        return len(self.weights)

    @cached_property
    def order(self) -> tuple[int, ...]:
        """The units of one sequential pass."""
        return tuple(i for i in self.conventions.order or self.free if i not in self.held)

    @cached_property
    def held(self) -> dict[int, bool]:
        """Whether each unit that the clamp holds is on."""
        return {i: mark in "1+" for i, mark in enumerate(self.conventions.clamp) if mark != "*"}

    @cached_property
    def free(self) -> tuple[int, ...]:
        return tuple(unit for unit in range(self.size) if unit not in self.held)

    @property
    def state_count(self) -> int:
        return 1 << len(self.free)

    def every_state(self) -> list[State]:
        return self.units.states(self.every_row() > 0)

    def every_row(self) -> IntArray:
        """Return the values of `every_state`, in binary order."""
        codes = np.arange(self.state_count, dtype=np.int64)
        return self.widened_rows(decode(codes, len(self.free), self.units.low))

    def widened_rows(self, rows: IntArray) -> IntArray:
        """Return the values of the free units with those of the held ones among them."""
        if not self.held:
            return rows
        whole = np.tile(State(self.conventions.clamp).values.astype(np.int8), (len(rows), 1))
        whole[:, self.free] = rows
        return whole

    def widened(self, state: AnyState) -> AnyState:
        """Return a state of the `free_part` in full."""
        marks = iter(state)
        return _rewritten(state, (next(marks) if x == "*" else x for x in self.conventions.clamp))

    def narrowed(self, state: AnyState) -> AnyState:
        """Return a state without its held units, which must have their values, or ``*``."""
        clamp = self.conventions.clamp
        if wrong := [unit for unit in self.held if state[unit] not in (clamp[unit], "*")]:
            raise InputError(
                f"the clamp {shortened(clamp)} holds unit {wrong[0] + 1} at {clamp[wrong[0]]}, but "
                f"{shortened(state)} has {state[wrong[0]]} there. Change one of them."
            )
        return _rewritten(state, (state[unit] for unit in self.free))

    def free_index(self, unit: int) -> int:
        """Return a unit's place in the `free_part`."""
        if unit in self.held:
            raise InputError(f"unit: the clamp holds unit {unit + 1}. Choose a free one.")
        return self.free.index(unit)

    @property
    def whole(self) -> "Hopfield":
        """The network of which this is the `free_part`, or else itself."""
        return self

    def free_part(self, same_energy: bool = True) -> "Hopfield":
        """Return the smaller network of the free units, to which the held ones are inputs.

        It moves as this one does. Unless `same_energy` is false, it must have these energies too.
        """
        if not self.held:
            return self
        across = np.ix_(self.free, [*self.held])
        numerators, is_unhalved = self.weights.numerators, self.conventions.energy_form == "no-half"
        if same_energy and (is_unhalved or (numerators[across] != numerators.T[across]).any()):
            raise InputError(
                "clamp: held units count in the energy as inputs do only with its factor ½, and "
                "with symmetric weights. Ask for 'energies' or 'levels', or remove the clamp."
            )
        return self._free_part

    @cached_property
    def _free_part(self) -> "Hopfield":
        free, conventions = self.free, self.conventions
        held = State(conventions.clamp.replace("*", "?"))
        inputs = [*map(add, self.inputs, self.weights.times(held.values))]
        kept = [k for k, x in enumerate(self.patterns) if all(x[i] == held[i] for i in self.held)]
        numerators = self.weights.numerators[np.ix_(free, free)]
        form = "standard" if conventions.energy_form == "no-half" else conventions.energy_form
        order = tuple(map(free.index, self.order)) if conventions.order else ()
        return _FreePart(
            clamped=self,
            units=self.units,
            weights=Matrix(numerators, self.weights.denominator),
            thresholds=tuple(self.thresholds[unit] for unit in free),
            biases=tuple(self.biases[unit] for unit in free),
            inputs=tuple(inputs[unit] for unit in free),
            constant=self.energy(held),
            patterns=tuple(self.narrowed(self.patterns[index]) for index in kept),
            labels=tuple(str(self.pattern_name(index)) for index in kept),
            hidden=tuple(free.index(unit) for unit in self.hidden if unit in free),
            names=tuple(self.names[unit] for unit in free) if self.names else (),
            conventions=replace(conventions, clamp="", order=order, energy_form=form),
            decimal=self.decimal,
        )

    @cached_property
    def offsets(self) -> Row:
        """The field in the absence of weights: biases + inputs − thresholds."""
        offsets = tuple(map(neg, self.thresholds))
        for vector in (self.biases, self.inputs):
            if vector != _zeros(self.size):
                offsets = tuple(map(add, offsets, vector))
        return offsets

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
        offsets = [x.numerator * (self.denominator // x.denominator) for x in self.offsets]
        largest = max(max(magnitude(self.weights.numerators), 1) * factor, *map(abs, offsets))
        dtype = np.int64 if integer_type(largest * (self.size + 2) ** 2) is not object else object
        weights = self.weights.numerators.astype(dtype) * factor
        return IntegerNet(weights, np.array(offsets, dtype), self.units.low, self.conventions.tie)

    @property
    def is_classical(self) -> bool:
        """Whether the weights are symmetric with a zero diagonal, as the theorems assume."""
        return self.weights.is_symmetric and not self.weights.has_diagonal

    def field_at(self, state: State, index: int) -> Any:
        """Return ``fields(state)[index]``, without computing the others."""
        return self.weights.row_times(index, state.values) + self.offsets[index]

    def fields(self, state: State) -> Row:
        return tuple(map(add, self.weights.times(state.values), self.offsets))

    def energy(self, state: State) -> Any:
        """Return the standard energy, on which dynamics and probabilities rest."""
        return -self.weights.quadratic(state.values) / 2 + self._energy_of_units(state)

    def reported_energy(self, state: State) -> Any:
        """Return the energy in the user's `energy_form`."""
        pairs = self.bond_factor * self.weights.quadratic(state.values)
        return pairs + self.energy_sign * self._energy_of_units(state)

    def reported_energies(self, values: IntArray) -> list[Fraction]:
        """Return the `reported_energy` of each row of values. It needs numbers for parameters."""
        doubled = self.reported_integers.doubled_energies(values)
        return list(map(cache(self.reported_of_doubled), doubled.tolist()))

    def _energy_of_units(self, state: State) -> Any:
        return self.constant - self._offset_row.row_times(0, state.values)

    @cached_property
    def _offset_row(self) -> Matrix:
        return Matrix.of([self.offsets])

    @cached_property
    def bond_factor(self) -> Fraction:
        """What the reported energy multiplies sᵀWs by."""
        return Fraction(-self.energy_sign, 1 if self.conventions.energy_form == "no-half" else 2)

    def energy_of_doubled(self, doubled: int) -> Fraction:
        """Return the standard energy that a doubled energy of `integers` stands for."""
        energy = Fraction(doubled, 2 * self.denominator)
        return energy + cast(Fraction, self.constant) if self.constant else energy

    @cached_property
    def reported_integers(self) -> IntegerNet:
        """The network whose standard energy has the hills of the reported one."""
        net = self.integers
        if self.conventions.energy_form != "no-half":
            return net
        weights, offsets = net.weights.astype(object), net.offsets.astype(object)
        return replace(net, weights=2 * weights, offsets=offsets)

    def reported_of_doubled(self, doubled: int) -> Fraction:
        """Return the reported energy that a doubled energy of `reported_integers` stands for."""
        return self.energy_sign * self.energy_of_doubled(doubled)

    def pattern_name(self, index: int) -> str | int:
        """Return a pattern's label, or else its number."""
        return (self.labels and self.labels[index]) or index + 1

    def unit_number(self, index: int) -> int:
        return index + 1

    def unit_label(self, index: int) -> str:
        return self.names[index] if self.names else str(self.unit_number(index))

    def field_symbol(self, index: int) -> Text:
        return math("h_{i}", i=self.unit_number(index))

    @property
    def terms(self) -> list[Term]:
        """Those of the thresholds, biases and inputs that the network has."""
        every = [
            Term(self.thresholds, -1, math("θ"), say("threshold $θ$")),
            Term(self.biases, 1, math("b"), say("bias $b$")),
            Term(self.inputs, 1, math("I"), say("input $I$")),
        ]
        return [term for term in every if any(term.values)]

    @property
    def field_formula(self) -> Text:
        terms = ((term.sign, math("{x}_i", x=term.letter)) for term in self.terms)
        return math("h_i = {sum}", sum=linear([(1, math("Σ_j w_(ij)s_j")), *terms]))

    @property
    def is_goodness(self) -> bool:
        """Whether what is reported is the goodness, which rises where the energy falls."""
        return self.conventions.energy_form == "goodness"

    @property
    def energy_symbol(self) -> Text:
        return math("G") if self.is_goodness else math("E")

    @property
    def energy_sign(self) -> int:
        return -1 if self.is_goodness else 1

    @property
    def energy_name(self) -> Text:
        return say_as("heading", "goodness") if self.is_goodness else say_as("heading", "energy")

    def energy_formula(self, form: str | None = None) -> Text:
        """Return the definition of the energy in a form, by default the user's."""
        form = form or self.conventions.energy_form
        sign, symbol = (-1, math("G")) if form == "goodness" else (1, math("E"))
        bonds = math("Σ_(i,j) w_(ij)s_i s_j")
        terms: list[tuple[Any, object]] = [
            (-sign, bonds if form == "no-half" else math("½·Σ_(i,j) w_(ij)s_i s_j")),
            *((-sign * term.sign, math("Σ_i {x}_i s_i", x=term.letter)) for term in self.terms),
        ]
        is_number = isinstance(self.constant, Fraction)
        terms.append((sign * self.constant, None) if is_number else (sign, self.constant))
        return math("{symbol} = {sum}", symbol=symbol, sum=linear(terms))

    def basics(self) -> list[Text]:
        fields = say("The field of unit $i$ is {formula}.", formula=self.field_formula)
        if self.weights.is_symmetric:
            return [UNIT_VALUES[self.units], fields]
        lopsided = say("The weights are not symmetric: $w_(ij)$ leads from unit $j$ into unit $i$.")
        return [UNIT_VALUES[self.units], fields, lopsided]

    def rule(self, key: str) -> Text | None:
        conventions = self.conventions
        if key == "update" and conventions.update == "sequential" and conventions.order:
            return say(
                "A step is one pass, which updates the units in the order {order}.",
                order=joined(map(self.unit_label, self.order)),
            )
        if key == "clamp":
            return self._clamp_rule()
        if key == "firing":
            return self._firing_rule()
        if key == "energy_form" and self.is_goodness:
            return say("The goodness is {formula}.", formula=self.energy_formula())
        if key == "energy_form":
            return say("The energy is {formula}.", formula=self.energy_formula())
        return super().rule(key)

    def _clamp_rule(self) -> Text:
        if not self.held:
            return say("No unit is held.")
        clamp = State(self.conventions.clamp)
        held = [math("s_{i} = {value}", i=i + 1, value=int(clamp.values[i])) for i in self.held]
        return say(
            "These units are held: {held}. Updates pick among the others, and only states "
            "with these values count.",
            held=listed(held) if len(held) <= LARGEST_PRINTED_MATRIX else str(clamp),
        )

    @property
    def gap_factor(self) -> int:
        """What the firing rule multiplies a field by: 2 gives a bipolar unit's energy gap."""
        return 2 if self.units is Coding.BIPOLAR and self.conventions.firing != "logistic" else 1

    def _firing_rule(self) -> Text:
        gap = linear([(self.gap_factor, math("h_i"))])
        if self.conventions.firing == "metropolis":
            return say(
                "At $T > 0$ an update flips a unit that is off with probability {rising}, and one "
                "that is on with probability {falling}.",
                rising=math("min(1, e^({gap}/T))", gap=gap),
                falling=math("min(1, e^(-{gap}/T))", gap=gap),
            )
        return say(
            "At $T > 0$ an update turns a unit on with probability {chance}.",
            chance=math("1/(1 + e^(-{gap}/T))", gap=gap),
        )

    def hidden_sentence(self) -> Text:
        count, units = len(self.hidden), listed(map(self.unit_label, self.hidden))
        return say_count("Unit {units} is hidden.", "Units {units} are hidden.", count, units=units)

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        about = [self._headline()]
        if self.hidden:
            about.append(self.hidden_sentence())
        is_small, count = self.size <= LARGEST_PRINTED_MATRIX, len(self.patterns)
        if self.patterns and is_small:
            about.append(say("Patterns: {patterns}.", patterns=joined(self.patterns)))
        elif self.patterns:
            about.append(say_count("It has {n} pattern.", "It has {n} patterns.", count))
        blocks: list[Block] = [Paragraph(together(*about))]
        if is_small:
            blocks.append(self._weight_table())
        return styled_blocks(blocks, style or self.style())

    def _headline(self) -> Text:
        if self.units is Coding.BINARY:
            return say_count(
                "Hopfield net of {n} binary (0/1) unit.",
                "Hopfield net of {n} binary (0/1) units.",
                self.size,
            )
        return say_count(
            "Hopfield net of {n} bipolar (-1/+1) unit.",
            "Hopfield net of {n} bipolar (-1/+1) units.",
            self.size,
        )

    def _weight_table(self) -> Table:
        labels, terms = [*map(self.unit_label, range(self.size))], self.terms
        rows = [
            [labels[index], *row, *(term.values[index] for term in terms)]
            for index, row in enumerate(self.weights)
        ]
        sources = [say("from {unit}", unit=label) for label in labels]
        columns = [say("into unit"), *sources, *(term.heading for term in terms)]
        return Table(columns, rows, title=say("Weights"))


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class _FreePart(Hopfield):
    """The free units of a `clamped` network. They keep their numbers, and print in full."""

    clamped: Hopfield

    @property
    def whole(self) -> Hopfield:
        return self.clamped

    def unit_number(self, index: int) -> int:
        return self.clamped.free[index] + 1

    def style(self, digits: int | None = None, locale: Locale = ENGLISH) -> Style:
        return replace(super().style(digits, locale), clamp=self.clamped.conventions.clamp)


@cache
def _zeros(size: int) -> Row:
    return (Fraction(0),) * size


def _rewritten(state: AnyState, marks: Iterable[str]) -> AnyState:
    """Return a state with other marks. One that carries attributes keeps them."""
    other = type(state)("".join(marks))
    if hasattr(state, "__dict__"):
        vars(other).update(vars(state))
    return other
