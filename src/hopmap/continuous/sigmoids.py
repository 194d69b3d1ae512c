"""The activations of a continuous net. Each method serves balls, SymPy and floats alike."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np
from flint import arb

from hopmap.exact.arithmetic import Arithmetic
from hopmap.exact.real import Number, Real, exp
from hopmap.exact.states import Coding


@dataclass(frozen=True)
class Floats(Arithmetic):
    """Floats and arrays of them, for results that are labelled numerical."""

    def number(self, value: Fraction | int) -> float:
        return float(value)

    def exp(self, power: Fraction) -> Any:
        return np.exp(float(power))

    def function(self, name: str, argument: Any) -> Any:
        return getattr(np, name)(argument)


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
        return (_x_log_x(way, 1 + a) + _x_log_x(way, 1 - a)) / 2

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
        return _x_log_x(way, a) + _x_log_x(way, 1 - a)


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
