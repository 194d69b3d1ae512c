"""What the asks of a continuous net return, and how each of these shows itself."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from hopmap.continuous.network import Continuous
from hopmap.exact.arithmetic import ClosedForms
from hopmap.exact.polynomial import Parameter, Polynomial
from hopmap.exact.real import Number
from hopmap.text.document import Block, Lines, Table
from hopmap.text.formats import Displayed, Document
from hopmap.text.formula import added, between, math, product, rounded
from hopmap.text.message import say, say_as
from hopmap.text.style import Style
from hopmap.text.values import Deferred, Text

if TYPE_CHECKING:
    import sympy

Activations = tuple[Fraction, ...]
FloatArray = NDArray[np.float64]
Stability = Literal["stable", "saddle", "unstable", "undecided"]
Bounds = tuple[tuple[Fraction, Fraction], ...]

STABILITIES = {
    "stable": say_as("equilibrium", "stable"),
    "saddle": say_as("equilibrium", "saddle"),
    "unstable": say_as("equilibrium", "unstable"),
    "undecided": say_as("equilibrium", "undecided"),
}


def unit_columns(units: Sequence[int]) -> list[Text]:
    """Return the headings of the activations, and then those of the potentials."""
    return [math(template, i=unit + 1) for template in ("a_{i}", "u_{i}") for unit in units]


def _digits(style: Style) -> int:
    return 4 if style.digits is None else style.digits


def numerical(numbers: Iterable[float]) -> list[Text]:
    """Return floats with the digits that other irrational numbers get."""

    def shown(number: Fraction) -> Text:
        return Deferred(lambda style: rounded(number, _digits(style)))

    return [shown(Fraction(number)) for number in numbers]


@dataclass(frozen=True)
class Equilibrium:
    """A point where du/dt = 0.

    `stable` attracts all that starts near it. A `saddle` attracts along some directions and repels
    along others. `unstable` is any other point that repels along some direction.
    """

    potentials: tuple[Number, ...]
    activations: tuple[Number, ...]
    stability: Stability


@dataclass(frozen=True)
class Region:
    """Bounds on each unit, within which there may be any number of equilibria, or none."""

    potentials: Bounds
    activations: Bounds

    def formula(self) -> Text:
        """Return the activations' bounds, rounded outwards."""

        def side(low: Fraction, high: Fraction, digits: int) -> Text:
            step = Fraction(1, 10**digits)
            low, high = low // step * step, -(-high // step) * step
            return math("[{low}, {high}]", low=rounded(low, digits), high=rounded(high, digits))

        return Deferred(
            lambda style: between("×", (side(*ends, _digits(style)) for ends in self.activations))
        )


class Equilibria(list[Equilibrium], Displayed):
    """The equilibria that were proved. Any others lie in the regions of `undecided`."""

    undecided: tuple[Region, ...] = ()

    @property
    def has_undecided_stability(self) -> bool:
        return any(each.stability == "undecided" for each in self)

    def table(self) -> Table:
        rows = [[*each.activations, *each.potentials, STABILITIES[each.stability]] for each in self]
        columns = [*unit_columns(range(len(self[0].activations))), say("stability")]
        return Table(columns, rows, keys=0)

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [self.table()] if self else []
        if self.undecided:
            sentence = say("There may be more equilibria, or none, with $a ∈ {region}$.")
            blocks.append(Lines([sentence.filled(region=each) for each in self.undecided]))
        return blocks

    def __repr__(self) -> str:
        return repr(Document(self.blocks()))


@dataclass(frozen=True)
class Undecided:
    """Stands for a count of which only a lower bound could be proved."""

    at_least: int

    def formula(self) -> Text:
        return say("undecided (at least {count})", count=self.at_least)

    def __repr__(self) -> str:
        return str(self.formula())


@dataclass(frozen=True, eq=False, repr=False)
class Motion(Displayed):
    """A numerical trajectory, with a row for each time. `energies` need symmetric weights."""

    times: FloatArray
    potentials: FloatArray
    activations: FloatArray
    energies: FloatArray | None

    def table(self) -> Table:
        columns = [math("t"), *unit_columns(range(self.potentials.shape[1]))]
        numbers = [self.times, self.activations, self.potentials]
        if self.energies is not None:
            columns.append(math("E"))
            numbers.append(self.energies)
        rows = list(map(numerical, np.column_stack(numbers).tolist()))
        return Table(columns, rows, title=say("Trajectory (numerical)"))

    def blocks(self) -> list[Block]:
        return [self.table()]

    def __repr__(self) -> str:
        return repr(Document(self.blocks()))


@dataclass(frozen=True, repr=False)
class Lyapunov:
    """The function E of the activations a1, a2, ..."""

    network: Continuous

    @property
    def names(self) -> list[str]:
        return [f"a{unit + 1}" for unit in range(self.network.size)]

    def at(self, *activations: Number) -> Number:
        return self.network.energy(*activations)

    @property
    def polynomial(self) -> Parameter:
        """−½·aᵀWa − b·a."""
        network, names = self.network, self.names
        bonds = (
            ((names[min(i, j)], names[max(i, j)]), -weight / 2)
            for i, row in enumerate(network.weights)
            for j, weight in enumerate(row)
        )
        biases = (((name,), -bias) for name, bias in zip(names, network.biases, strict=True))
        return Polynomial.of([*bonds, *biases])

    def formula(self) -> Text:
        network, polynomial = self.network, self.polynomial
        areas = math("Σ_i({area})", area=math(network.sigmoid.integral, a=math("a_i")))
        if network.gain != 1:
            areas = product(math("1/{gain}", gain=network.gain), areas)
        return added([polynomial, areas]) if polynomial else areas

    def typed(self, style: Style) -> str:
        """Return the function term by term, as people type it."""
        network, polynomial = self.network, self.polynomial
        areas = " + ".join(network.sigmoid.typed_integral.format(a=name) for name in self.names)
        if network.gain != 1:
            gain = style.number(network.gain)
            areas = f"({areas})/({gain})" if "/" in gain else f"({areas})/{gain}"
        return f"{style.number(polynomial)} + {areas}" if polynomial else areas

    def sympy(self) -> "sympy.Expr":
        import sympy

        return self.network.lyapunov(ClosedForms(), *map(sympy.Symbol, self.names))

    _sympy_ = sympy

    def __repr__(self) -> str:
        return self.typed(self.network.style())
