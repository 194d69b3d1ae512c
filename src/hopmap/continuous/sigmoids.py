"""The activations of a continuous net. Each formula serves balls, SymPy and floats alike."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb

from hopmap.exact.arithmetic import Arithmetic
from hopmap.exact.real import Number, Real, exp
from hopmap.exact.states import Coding

Formula = Callable[[Arithmetic, Any], Any]


@dataclass(frozen=True)
class Floats(Arithmetic):
    """Floats and arrays of them, for results that are labelled numerical."""

    def number(self, value: Fraction | int) -> float:
        return float(value)

    def exp(self, power: Fraction) -> Any:
        return np.exp(float(power))

    def function(self, name: str, argument: Any) -> Any:
        return getattr(np, name)(argument)


@dataclass(frozen=True, kw_only=True)
class Sigmoid:
    """The activation f(u) = centre + span·g(span·λu), where g is odd and rises from −1 to 1.

    Attributes
    ----------
    odd, inverse, slope
        g, its inverse, and its derivative, which falls as |v| grows.
    area
        λ times the integral of f⁻¹ from 0 to an activation. `area_text` is the same in words.
    units
        The discrete units that it tends to as the gain grows.
    """

    text: str
    odd: Formula
    inverse: Formula
    slope: Formula
    area: Formula
    area_text: str
    units: Coding = Coding.BIPOLAR

    @property
    def span(self) -> Fraction:
        return Fraction(1 - self.units.low, 2)

    @property
    def centre(self) -> Fraction:
        return 1 - self.span

    def certified(self, argument: Number) -> Number:
        """Return g of a number. Written with e^x, a tanh can be proved equal to an answer."""
        if isinstance(argument, Fraction) and not argument:
            return argument
        if self.odd is _tanh:
            value: Number = 2 / (1 + exp(-2 * argument)) - 1
            return value
        return Real(self.odd, argument)


def _tanh(way: Arithmetic, v: Any) -> Any:
    return way.function("tanh", v)


def _atanh(way: Arithmetic, g: Any) -> Any:
    return way.function("atanh", g)


def _tanh_slope(way: Arithmetic, v: Any) -> Any:
    return 1 - _tanh(way, v) ** 2


def _x_log_x(way: Arithmetic, x: Any) -> Any:
    if isinstance(x, arb) and not x > 0:  # A saturated unit; on (0, 1), |x·ln x| < √x.
        return arb(0, x.abs_upper().sqrt())
    return x * way.function("log", x)


def _half_pi(way: Arithmetic) -> Any:
    return 2 * way.function("atan", way.number(1))


SIGMOIDS = {
    "tanh": Sigmoid(
        text="tanh(λu)",
        odd=_tanh,
        inverse=_atanh,
        slope=_tanh_slope,
        area=lambda way, a: (_x_log_x(way, 1 + a) + _x_log_x(way, 1 - a)) / 2,
        area_text="((1 + {a})*ln(1 + {a}) + (1 - {a})*ln(1 - {a}))/2",
    ),
    "logistic": Sigmoid(
        text="1/(1+e^(-λu))",
        odd=_tanh,
        inverse=_atanh,
        slope=_tanh_slope,
        area=lambda way, a: _x_log_x(way, a) + _x_log_x(way, 1 - a),
        area_text="{a}*ln({a}) + (1 - {a})*ln(1 - {a})",
        units=Coding.BINARY,
    ),
    "arctan": Sigmoid(
        text="(2/π)·atan(λπu/2)",
        odd=lambda way, v: way.function("atan", _half_pi(way) * v) / _half_pi(way),
        inverse=lambda way, g: way.function("tan", _half_pi(way) * g) / _half_pi(way),
        slope=lambda way, v: 1 / (1 + (scaled := _half_pi(way) * v) * scaled),
        area=lambda way, a: (
            -way.function("log", way.function("cos", _half_pi(way) * a)) / _half_pi(way) ** 2
        ),
        area_text="(-4/pi^2)*ln(cos(pi*{a}/2))",
    ),
}
