"""Hopfield's net of graded units."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

from hopmap.continuous.sigmoids import SIGMOIDS, Sigmoid
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.arithmetic import Arithmetic
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.real import Number, Real
from hopmap.exact.states import Coding
from hopmap.networks.network import Network
from hopmap.text.document import Block, Paragraph
from hopmap.text.formula import decimal, math
from hopmap.text.message import say, say_count
from hopmap.text.style import Style
from hopmap.text.values import Text

_MOST_UNITS_IN_CLOSED_FORM = 4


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
        centre, span = self.sigmoid.centre, self.sigmoid.span
        rows = zip(self.weights, self.biases, strict=True)
        offsets = tuple(span * self.gain * (centre * sum(row) + bias) for row, bias in rows)
        return tuple(self.weights.scaled(span * span * self.gain)), offsets

    def output(self, way: Arithmetic, potential: Any) -> Any:
        """Return the activation f(u)."""
        centre, span = way.number(self.sigmoid.centre), way.number(self.sigmoid.span)
        return centre + span * self.sigmoid.odd(way, span * way.number(self.gain) * potential)

    def potential(self, way: Arithmetic, activation: Any) -> Any:
        """Return the potential f⁻¹(a)."""
        centre, span = way.number(self.sigmoid.centre), way.number(self.sigmoid.span)
        return (
            self.sigmoid.inverse(way, (activation - centre) / span) / span / way.number(self.gain)
        )

    def lyapunov(self, way: Arithmetic, *activations: Any) -> Any:
        """Return E = −½·aᵀWa − b·a + Σ ∫₀^aᵢ f⁻¹, for an activation (or an array) per unit."""
        energy = way.number(0)
        for own, row, bias in zip(activations, self.weights, self.biases, strict=True):
            pull = sum(way.number(w / 2) * a for w, a in zip(row, activations, strict=True) if w)
            area = self.sigmoid.area(way, own) / way.number(self.gain)
            energy = energy + area - own * (pull + way.number(bias))
        return energy

    def energy(self, *activations: Number) -> Number:
        """Return the Lyapunov function's value."""
        if all(isinstance(value, Fraction) and not value for value in activations):
            return Fraction(0)
        return Real(self.lyapunov, *activations, closed=self.size <= _MOST_UNITS_IN_CLOSED_FORM)

    def area(self, activation: Fraction) -> Number:
        """Return the integral of f⁻¹ from 0 to an activation."""
        return Real(self.sigmoid.area, activation) / self.gain if activation else Fraction(0)

    def require_reachable(self, activations: Sequence[Fraction]) -> None:
        if not all(self.units.low < value < 1 for value in activations):
            raise InputError(
                f"state: {self.activation} units lie strictly between {self.units.low} and 1. "
                "Give activations in that range."
            )

    def curve(self, potential: object, gain: object = None) -> Text:
        """Return the formula of f at a potential, by default with the gain as a number."""
        return math(self.sigmoid.curve, gain=gain or self.gain, u=potential)

    def basics(self) -> list[Text]:
        return [
            say(
                "The potentials follow $du/dt = -u + W·a + b$, and the activations are "
                "$a = f(u) = {curve}$, with the gain $λ = {gain}$.",
                curve=self.curve(math("u"), math("λ")),
                gain=decimal(self.gain),
            )
        ]

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        about = say_count(
            "Continuous Hopfield net of {n} unit, with $a = {curve}$.",
            "Continuous Hopfield net of {n} units, with $a = {curve}$.",
            self.size,
            curve=self.curve(math("u"), decimal(self.gain)),
        )
        return [Paragraph(about), *self.hopfield.blocks()[1:]]
