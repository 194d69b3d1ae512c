"""MAXNET: units that inhibit each other until one is left."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import ClassVar

from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.networks.network import Network
from hopmap.text.document import Block, Equations, Paragraph
from hopmap.text.formula import math
from hopmap.text.message import say, say_as
from hopmap.text.style import Style
from hopmap.text.values import Text

Scores = tuple[Fraction, ...]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Maxnet(Network):
    """One step is a_i ← max(0, a_i − ε·Σ_{j≠i} a_j). It has as many units as its start has.

    `inputs` is the start where a question gives none. Only iterating needs `epsilon`. No
    activation exceeds the `cap`, if there is one.
    """

    kind: ClassVar[str] = "maxnet"
    convention_keys: ClassVar[tuple[str, ...]] = ("clip",)

    epsilon: Fraction | None
    inputs: Scores = ()
    cap: Fraction | None = None

    def __post_init__(self) -> None:
        if self.epsilon is not None and self.epsilon <= 0:
            raise InputError(
                f"epsilon: it is {self.style().number(self.epsilon)}, but must be above 0. "
                "Give the strength of the inhibition: the weight between two units is -ε."
            )
        if self.cap is not None and self.cap <= 0:
            raise InputError("cap: it must be above 0. Give the largest activation of a unit.")
        if self.cap is not None and not self.conventions.clip:
            raise InputError("cap: a capped unit lies between 0 and the cap. Remove clip = false.")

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

    def start_of(self, state: State | None, start: Scores | None) -> Scores:
        """Return the activations at step 0."""
        if not (start or self.inputs):
            raise InputError("give 'start': the activations at step 0, such as [0.3, 0.5, 0.7].")
        return self.capped(start or self.inputs)

    def capped(self, values: Sequence[Fraction]) -> Scores:
        cap = self.cap
        return tuple(values) if cap is None else tuple(min(value, cap) for value in values)

    def unit_label(self, unit: int) -> str:
        return self.names[unit] if self.names else str(unit + 1)

    def limited(self, activation: object) -> object:
        """Return the formula that keeps an activation within its bounds."""
        if self.conventions.clip:
            activation = math("max(0, {x})", x=activation)
        return activation if self.cap is None else math("min({c}, {x})", c=self.cap, x=activation)

    @property
    def step_formula(self) -> Text:
        return math("a_i ← {x}", x=self.limited(math("a_i - ε Σ_(j ≠ i) a_j")))

    def basics(self) -> list[Text]:
        rules: list[Text] = [
            say("A step updates all units at once: {rule}.", rule=self.step_formula)
        ]
        if self.cap is not None:
            rules.append(say("A start above {cap} counts as {cap}.", cap=self.cap))
        return rules

    def rule(self, key: str) -> Text | None:
        return None if key == "clip" else super().rule(key)  # The step's formula shows it.

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        about = say("A MAXNET with $ε = {epsilon}$.", epsilon=self.epsilon)
        blocks: list[Block] = [Paragraph(about if self.epsilon else say_as("network", "A MAXNET."))]
        if self.inputs:
            blocks.append(Equations([math("a(0) = {inputs}", inputs=self.inputs)]))
        return blocks
