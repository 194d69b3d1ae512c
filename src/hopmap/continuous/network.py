"""Hopfield's net of graded units, its activation functions and its Lyapunov function.

A method that takes an `Arithmetic` serves balls, SymPy and floats alike.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from flint import arb

from hopmap.discrete import build as hopfield
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, located
from hopmap.exact.arithmetic import Arithmetic, ClosedForms
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.polynomial import Parameter, Polynomial
from hopmap.exact.real import Number, Real, exp
from hopmap.exact.states import Coding
from hopmap.networks.build import read_key
from hopmap.networks.network import Network
from hopmap.read.keys import read_choice
from hopmap.read.matrices import numeric, read_numbers
from hopmap.read.numbers import read_rational
from hopmap.read.plain import shortened
from hopmap.text.document import Block, Paragraph
from hopmap.text.formula import added, decimal, math, product
from hopmap.text.message import say, say_count
from hopmap.text.style import Style
from hopmap.text.values import Text

if TYPE_CHECKING:
    import sympy

_MOST_UNITS_IN_CLOSED_FORM = 4

Point = tuple[Fraction, ...]
"""An activation, or a potential, for each unit."""


@dataclass(frozen=True)
class Sigmoid(ABC):
    """The activation f(u) = centre + span·g(span·λu), where g is odd and rises from −1 to 1.

    Attributes
    ----------
    units
        The discrete units that it tends to as the gain grows.
    curve, integral
        Templates of f at the gain ``{gain}`` and the potential ``{u}``, and of `area` at ``{a}``.
    typed_integral
        The same `area` as people type it.
    """

    units: ClassVar[Coding] = Coding.BIPOLAR
    curve: ClassVar[str]
    integral: ClassVar[str]
    typed_integral: ClassVar[str]

    @property
    def span(self) -> Fraction:
        return Fraction(1 - self.units.low, 2)

    @property
    def centre(self) -> Fraction:
        return 1 - self.span

    @abstractmethod
    def odd(self, way: Arithmetic, v: Any) -> Any:
        """Return g(v)."""

    @abstractmethod
    def inverse(self, way: Arithmetic, g: Any) -> Any:
        """Return the v at which the odd form has the value `g`."""

    @abstractmethod
    def slope(self, way: Arithmetic, v: Any) -> Any:
        """Return g′(v), which falls as |v| grows."""

    @abstractmethod
    def area(self, way: Arithmetic, a: Any) -> Any:
        """Return λ times the integral of f⁻¹ from 0 to the activation `a`."""

    def certified(self, v: Number) -> Number:
        """Return g of a number."""
        return Real(self.odd, v) if isinstance(v, Real) or v else v


class Tanh(Sigmoid):
    curve = "tanh({gain}·{u})"
    integral = "((1 + {a})·ln(1 + {a}) + (1 - {a})·ln(1 - {a}))/2"
    typed_integral = "((1 + {a})*ln(1 + {a}) + (1 - {a})*ln(1 - {a}))/2"

    def odd(self, way: Arithmetic, v: Any) -> Any:
        return way.function("tanh", v)

    def inverse(self, way: Arithmetic, g: Any) -> Any:
        return way.function("atanh", g)

    def slope(self, way: Arithmetic, v: Any) -> Any:
        return 1 - self.odd(way, v) ** 2

    def area(self, way: Arithmetic, a: Any) -> Any:
        one = way.number(1)
        return (_x_log_x(way, one + a) + _x_log_x(way, one - a)) / 2

    def certified(self, v: Number) -> Number:
        """Written with e^x, a tanh can be proved equal to an answer."""
        value: Number = 2 / (1 + exp(-2 * v)) - 1
        return value


class Logistic(Tanh):
    units = Coding.BINARY
    curve = "1/(1 + e^(-{gain}·{u}))"
    integral = "{a}·ln({a}) + (1 - {a})·ln(1 - {a})"
    typed_integral = "{a}*ln({a}) + (1 - {a})*ln(1 - {a})"

    def area(self, way: Arithmetic, a: Any) -> Any:
        return _x_log_x(way, a) + _x_log_x(way, way.number(1) - a)


class Arctan(Sigmoid):
    curve = "2/π·arctan((π·{gain}·{u})/2)"
    integral = "(-4·ln(cos((π·{a})/2)))/π^2"
    typed_integral = "(-4/pi^2)*ln(cos(pi*{a}/2))"

    def odd(self, way: Arithmetic, v: Any) -> Any:
        return way.function("atan", _half_pi(way) * v) / _half_pi(way)

    def inverse(self, way: Arithmetic, g: Any) -> Any:
        return way.function("tan", _half_pi(way) * g) / _half_pi(way)

    def slope(self, way: Arithmetic, v: Any) -> Any:
        scaled = _half_pi(way) * v
        return 1 / (1 + scaled * scaled)

    def area(self, way: Arithmetic, a: Any) -> Any:
        return -way.function("log", way.function("cos", _half_pi(way) * a)) / _half_pi(way) ** 2


def _x_log_x(way: Arithmetic, x: Any) -> Any:
    if isinstance(x, arb) and not x > 0:  # A saturated unit; on (0, 1), |x·ln x| < √x.
        return arb(0, x.abs_upper().sqrt())
    return x * way.function("log", x)


def _half_pi(way: Arithmetic) -> Any:
    return 2 * way.function("atan", way.number(1))


SIGMOIDS = {"tanh": Tanh(), "logistic": Logistic(), "arctan": Arctan()}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Continuous(Network):
    """Potentials u with du/dt = −u + W·a + b, and activations a = f(u).

    `hopfield` is the discrete net with the same weights and biases: the limit of high gain.
    """

    kind: ClassVar[str] = "continuous"
    convention_keys: ClassVar[tuple[str, ...]] = ()

    hopfield: Hopfield
    gain: Fraction
    activation: str

    @property
    def weights(self) -> Matrix:
        return self.hopfield.weights

    @property
    def biases(self) -> Row:
        return self.hopfield.biases

    @property
    def size(self) -> int:
        return self.hopfield.size

    @property
    def units(self) -> Coding:
        return self.hopfield.units

    @property
    def sigmoid(self) -> Sigmoid:
        return SIGMOIDS[self.activation]

    @cached_property
    def centred(self) -> tuple[tuple[Row, ...], Row]:
        """A and c, with which dv/dt = −v + A·g(v) + c for v = span·λu and the odd sigmoid g."""
        rows = zip(self.weights, self.biases, strict=True)
        offsets = tuple(self.steepness * (self.sigmoid.centre * sum(row) + b) for row, b in rows)
        return tuple(self.weights.scaled(self.sigmoid.span * self.steepness)), offsets

    @property
    def steepness(self) -> Fraction:
        """The factor span·λ that turns a potential u into the sigmoid's argument v."""
        return self.sigmoid.span * self.gain

    def output(self, way: Arithmetic, potential: Any) -> Any:
        """Return the activation f(u)."""
        odd = self.sigmoid.odd(way, way.number(self.steepness) * potential)
        return way.number(self.sigmoid.centre) + way.number(self.sigmoid.span) * odd

    def potential(self, way: Arithmetic, activation: Any) -> Any:
        """Return the potential f⁻¹(a)."""
        odd = (activation - way.number(self.sigmoid.centre)) / way.number(self.sigmoid.span)
        return self.sigmoid.inverse(way, odd) / way.number(self.steepness)

    def lyapunov(self, way: Arithmetic, *activations: Any) -> Any:
        """Return E = −½·aᵀWa − b·a + Σ ∫₀^aᵢ f⁻¹, for an activation (or an array) per unit."""
        energy = way.number(0)
        for own, row, bias in zip(activations, self.weights, self.biases, strict=True):
            terms = (way.number(w / 2) * a for w, a in zip(row, activations, strict=True) if w)
            area = self.sigmoid.area(way, own) / way.number(self.gain)
            energy = energy + area - own * sum(terms, way.number(bias))
        return energy

    def energy(self, *activations: Number) -> Number:
        """Return the Lyapunov function's value."""
        if all(isinstance(value, Fraction) and not value for value in activations):
            return Fraction(0)
        return Real(self.lyapunov, *activations, closed=self.size <= _MOST_UNITS_IN_CLOSED_FORM)

    def area(self, activation: Fraction) -> Number:
        """Return the integral of f⁻¹ from 0 to an activation."""
        return Real(self.sigmoid.area, activation) / self.gain if activation else Fraction(0)

    def require_reachable(self, activations: Point) -> None:
        if not all(self.units.low < value < 1 for value in activations):
            raise InputError(
                f"state: {self.activation} units lie strictly between {self.units.low} and 1. "
                "Give activations in that range."
            )

    def curve(self, potential: object, gain: object = None) -> Text:
        """Return the formula of f at a potential, by default with the gain as a number."""
        return math(self.sigmoid.curve, gain=gain or self.gain, u=potential)

    def basics(self) -> list[Text]:
        law = say(
            "The potentials follow $du/dt = -u + W·a + b$, and the activations are "
            "$a = f(u) = {curve}$, with the gain $λ = {gain}$."
        )
        return [law.filled(curve=self.curve(math("u"), math("λ")), gain=decimal(self.gain))]

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        about = say_count(
            "Continuous Hopfield net of {n} unit, with $a = {curve}$.",
            "Continuous Hopfield net of {n} units, with $a = {curve}$.",
            self.size,
            curve=self.curve(math("u"), decimal(self.gain)),
        )
        return [Paragraph(about), *self.hopfield.blocks()[1:]]


def unit_columns(units: Sequence[int]) -> list[Text]:
    """Return the headings of the activations, and then those of the potentials."""
    return [math(template, i=unit + 1) for template in ("a_{i}", "u_{i}") for unit in units]


KEYS = ("weights", "biases", "gain", "activation")


def build(keys: Mapping[str, object]) -> Continuous:
    if "weights" not in keys:
        raise InputError("weights: they are missing. Give a matrix, such as [[0, 1], [1, 0]].")
    activation = read_key(keys, "activation", read_choice, SIGMOIDS) or "tanh"
    biases = read_key(keys, "biases", read_numbers)
    discrete = hopfield.build(
        {"units": SIGMOIDS[activation].units, "weights": keys["weights"], "biases": biases or ()}
    )
    with located("weights"):
        numeric(discrete.weights)
    return Continuous(
        hopfield=discrete,
        gain=read_key(keys, "gain", read_positive) or Fraction(1),
        activation=activation,
        decimal=True,
    )


def keys_of(network: Continuous) -> dict[str, object]:
    return {key: getattr(network, key) for key in KEYS}


def read_positive(raw: object) -> Fraction:
    if (number := read_rational(raw)) <= 0:
        raise InputError(f"it is {shortened(raw)}, but must be above 0.")
    return number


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
