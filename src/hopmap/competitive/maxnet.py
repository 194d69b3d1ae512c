"""MAXNET: units that inhibit each other until one is left. The values that its asks return."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, ClassVar

from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.networks.build import read_key
from hopmap.networks.conventions import Conventions
from hopmap.networks.network import Network
from hopmap.read.matrices import read_numbers
from hopmap.read.numbers import read_rational
from hopmap.text.document import Block, Equations, Paragraph
from hopmap.text.formula import linear, math, product
from hopmap.text.message import say, say_as
from hopmap.text.style import Style
from hopmap.text.values import Text

if TYPE_CHECKING:
    import sympy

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

    def capped(self, values: Iterable[Fraction]) -> Scores:
        return tuple(values if self.cap is None else (min(value, self.cap) for value in values))

    def safe_range(self, size: int) -> "EpsilonRange":
        """Return the ε for which the largest of `size` inputs ≥ 0 wins, whatever they are."""
        if size > 1 and self.conventions.clip:
            return EpsilonRange(Fraction(1, size - 1))
        return EpsilonRange(None if size <= 2 else Fraction(0))

    def outcome(self, leaders: Sequence[int]) -> "Winner | Tied":
        """Return the winner or the tie of these units, which count from 0."""
        if len(leaders) > 1:
            return Tied(unit + 1 for unit in leaders)
        winner = Winner(leaders[0] + 1)
        winner.name = self.names[leaders[0]] if self.names else ""
        return winner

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
        step = say("A step updates all units at once: {rule}.", rule=self.step_formula)
        if self.cap is None:
            return [step]
        return [step, say("A start above {cap} counts as {cap}.", cap=self.cap)]

    def rule(self, key: str) -> Text | None:
        return None if key == "clip" else super().rule(key)  # The step's formula shows it.

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        about = say("A MAXNET with $ε = {epsilon}$.", epsilon=self.epsilon)
        blocks: list[Block] = [Paragraph(about if self.epsilon else say_as("network", "A MAXNET."))]
        if self.inputs:
            blocks.append(Equations([math("a(0) = {inputs}", inputs=self.inputs)]))
        return blocks


_OWN_KEYS = ("epsilon", "inputs", "cap")
KEYS = (*_OWN_KEYS, *Maxnet.convention_keys)


def build(keys: Mapping[str, object]) -> Maxnet:
    return Maxnet(
        epsilon=read_key(keys, "epsilon", read_rational),
        inputs=read_key(keys, "inputs", read_numbers) or (),
        cap=read_key(keys, "cap", read_rational),
        conventions=Conventions().stating(keys),
        decimal="/" not in str(keys.get("epsilon")),
    )


def keys_of(network: Maxnet) -> dict[str, object]:
    return {key: value for key in _OWN_KEYS if (value := getattr(network, key))}


class Winner(int):
    """A unit's number, from 1. `warning` says why the iteration would not find it, if so."""

    name = ""
    warning = ""

    def __repr__(self) -> str:
        return f"{self} ({self.warning})" if self.warning else str(self)

    def __str__(self) -> str:
        return str(int(self))


class Tied(frozenset[int]):
    """The numbers, from 1, of the units that share the largest activation."""

    warning = ""

    def __repr__(self) -> str:
        return f"tie ({', '.join(map(str, sorted(self)))})"


@dataclass(frozen=True, repr=False)
class EpsilonRange:
    """0 < ε ≤ `most`. With None every ε > 0 is in it, and with 0 none is."""

    most: Fraction | None

    def __contains__(self, epsilon: Fraction) -> bool:
        return epsilon > 0 and (self.most is None or epsilon <= self.most)

    def formula(self) -> Text:
        if self.most is None:
            return math("ε > 0")
        return math("0 < ε ≤ {most}", most=self.most) if self.most else say_as("empty set", "none")

    def __repr__(self) -> str:
        return str(self.formula())


@dataclass(frozen=True, repr=False)
class Growth:
    """An activation after k steps without clipping: lead·growth^k + mean·decay^k."""

    lead: Fraction
    growth: Fraction
    mean: Fraction
    decay: Fraction

    def at(self, step: int) -> Fraction:
        return self.lead * self.growth**step + self.mean * self.decay**step

    def formula(self) -> Text:
        terms = []
        for factor, base in ((self.lead, self.growth), (self.mean, self.decay)):
            power, sign = math("{base}^k", base=base), (factor > 0) - (factor < 0)
            terms.append((sign, power if abs(factor) == 1 else product(abs(factor), power)))
        return linear(terms)

    def sympy(self) -> "sympy.Expr":
        """Return the formula in the symbol k."""
        import sympy

        k = sympy.Symbol("k")
        return self.lead * sympy.S(self.growth) ** k + self.mean * sympy.S(self.decay) ** k

    _sympy_ = sympy

    def __repr__(self) -> str:
        return str(self.formula())
