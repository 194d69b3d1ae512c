"""The Lyapunov function of a continuous net."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import TYPE_CHECKING

from hopmap.continuous.network import Continuous
from hopmap.errors import InputError
from hopmap.exact.arithmetic import ClosedForms
from hopmap.exact.polynomial import Parameter, Polynomial
from hopmap.exact.real import Number, Real
from hopmap.limits import Limit
from hopmap.text.style import Style, subscript
from hopmap.text.working import MOST_ITEMS, Working

if TYPE_CHECKING:
    import sympy

FORMULA_UNITS = Limit(
    "The Lyapunov function as a formula", 100, "units", "Ask for the 'energy' of one state."
)
DEFINITION = "E = -½·aᵀWa - b·a + Σ (the integral of f⁻¹ from 0 to aᵢ)"

Activations = tuple[Fraction, ...]


@dataclass(frozen=True, repr=False)
class Lyapunov:
    """The function E of the activations a1, a2, ..."""

    network: Continuous

    @property
    def names(self) -> list[str]:
        return [f"a{unit + 1}" for unit in range(self.network.size)]

    def at(self, *activations: Number) -> Number:
        if all(isinstance(value, Fraction) and not value for value in activations):
            return Fraction(0)
        return Real(self.network.lyapunov, *activations, closed=self.network.size <= 4)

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

    def text(self, style: Style) -> str:
        network, polynomial = self.network, self.polynomial
        areas = " + ".join(network.sigmoid.area_text.format(a=name) for name in self.names)
        if network.gain != 1:
            areas = f"({areas})/{style.factor(network.gain)}"
        return f"{style.number(polynomial)} + {areas}" if polynomial else areas

    def sympy(self) -> "sympy.Expr":
        import sympy

        return self.network.lyapunov(ClosedForms(), *map(sympy.Symbol, self.names))

    _sympy_ = sympy

    def __repr__(self) -> str:
        return self.text(self.network.style())


def _require_symmetry(network: Continuous) -> None:
    if not network.weights.is_symmetric:
        raise InputError(
            "the weights are not symmetric, so Hopfield's function may rise along a trajectory "
            "and is no Lyapunov function. Ask for 'equilibria' or a 'trajectory'."
        )


def require_reachable(network: Continuous, state: Activations) -> None:
    if not all(network.units.low < value < 1 for value in state):
        raise InputError(
            f"state: {network.activation} units lie strictly between {network.units.low} and 1. "
            "Give activations in that range."
        )


def lyapunov(network: Continuous, *, working: Working | None = None) -> Lyapunov:
    """Return the function that does not increase along any trajectory."""
    _require_symmetry(network)
    FORMULA_UNITS.enforce(network.size)
    if working:
        _explain(network, working)
        if network.size <= MOST_ITEMS // 2:
            working.equation("-½·aᵀWa - b·a", working.style.number(Lyapunov(network).polynomial))
        working.say("As W is symmetric, ∂E/∂aᵢ = -duᵢ/dt, and so dE/dt = -Σ f′(uᵢ)·(duᵢ/dt)² ≤ 0.")
    return Lyapunov(network)


def curve_text(network: Continuous, style: Style) -> str:
    return f"a = {network.sigmoid.text} and λ = {style.number(network.gain)}"


def _explain(network: Continuous, working: Working) -> None:
    working.say(DEFINITION)
    area = network.sigmoid.area_text.format(a="a").replace("*", "·")
    working.say(f"With {curve_text(network, working.style)}, that integral is ({area})/λ.")


def energy(network: Continuous, state: Activations, *, working: Working | None = None) -> Number:
    """Return the Lyapunov function at these activations."""
    _require_symmetry(network)
    require_reachable(network, state)
    value = Lyapunov(network).at(*state)
    if working:
        _explain(network, working)
        _explain_value(network, state, value, working)
    return value


def _explain_value(
    network: Continuous, state: Activations, value: Number, working: Working
) -> None:
    style, areas = working.style, []

    def summed(name: str, products: Sequence[tuple[Fraction, ...]]) -> str:
        terms = ["·".join(map(style.factor, factors)) for factors in products[: MOST_ITEMS + 1]]
        result = sum(map(prod, products), Fraction(0))
        working.equation(name, " + ".join(terms) * (len(terms) <= MOST_ITEMS), style.number(result))
        return style.factor(result)

    rows = zip(network.weights, state, strict=True)
    products = [(w, a, b) for row, a in rows for w, b in zip(row, state, strict=True) if w]
    bonds = summed("aᵀWa", products)
    linear = summed("b·a", [(b, a) for b, a in zip(network.biases, state, strict=True) if b])
    for unit, own in working.each(enumerate(state, 1)):
        area = Real(network.sigmoid.area, own) / network.gain if own else Fraction(0)
        numbers = network.sigmoid.area_text.format(a=style.factor(own)).replace("*", "·")
        numbers = f"({numbers})/{style.factor(network.gain)}"
        working.equation(f"integral to a{subscript(unit)}", numbers, working.carried(area))
        areas.append(working.term(area))
    numbers = " + ".join([f"-½·{bonds} - {linear}", *areas]) * (len(areas) == network.size)
    working.equation("E", numbers, working.number(value))
