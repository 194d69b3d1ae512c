"""MAXNET: units that inhibit each other until one is left."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from hopmap.errors import InputError
from hopmap.networks.network import Network
from hopmap.text.document import Block, Paragraph
from hopmap.text.style import Style

Scores = tuple[Fraction, ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Maxnet(Network):
    """One step is a_i ← max(0, a_i − ε·Σ_{j≠i} a_j). It has as many units as its start has.

    `inputs` is the start where a question gives none. Only iterating needs `epsilon`.
    """

    kind: ClassVar[str] = "maxnet"
    convention_keys: ClassVar[tuple[str, ...]] = ("clip",)

    epsilon: Fraction | None
    inputs: Scores = ()

    def __post_init__(self) -> None:
        if self.epsilon is not None and self.epsilon <= 0:
            raise InputError(
                f"epsilon: it is {self.style().number(self.epsilon)}, but must be above 0. "
                "Give the strength of the inhibition: the weight between two units is -ε."
            )

    @property
    def inhibition(self) -> Fraction:
        """ε, for the asks that cannot do without it."""
        if self.epsilon is None:
            raise InputError("the iteration needs epsilon. Give the network one, such as 0.2.")
        return self.epsilon

    @property
    def competitors(self) -> int | None:
        """The number of units that compete, if the network fixes it."""
        return len(self.inputs) or None

    @property
    def step_formula(self) -> str:
        change = "aᵢ - ε·(sum of the others)"
        return f"aᵢ ← max(0, {change})" if self.conventions.clip else f"aᵢ ← {change}"

    def unit_label(self, unit: int) -> str:
        return self.names[unit] if self.names else str(unit + 1)

    def basics(self) -> list[str]:
        return [f"all units at once, {self.step_formula}"]

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        style = style or self.style()
        inputs = f" Inputs: ({style.join(map(style.number, self.inputs))})." * bool(self.inputs)
        epsilon = f" with ε = {style.number(self.epsilon)}" if self.epsilon else ""
        return [Paragraph(f"MAXNET{epsilon}.{inputs}")]
