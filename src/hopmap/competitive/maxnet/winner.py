"""Who wins a MAXNET's competition, and whether the iteration finds out. Nothing here iterates.

Without clipping, a unit that starts at d above the mean m of M units is, after k steps,
(1 + ε)^k·d + (1 − (M − 1)ε)^k·m. With clipping, the others shrink in proportion to the leader at
every step, so a leader that outlives the first step from activations ≥ 0 outlives them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.text.formula import linear, math, product
from hopmap.text.message import say_as
from hopmap.text.values import Text

if TYPE_CHECKING:
    import sympy


class Winner(int):
    """A unit's number, from 1. `warning` says why the iteration would not find it, if so."""

    name = ""
    warning = ""

    def __repr__(self) -> str:
        return f"{self} ({self.warning})" if self.warning else str(self)

    def __str__(self) -> str:
        return str(int(self))


class Tie(frozenset[int]):
    """The numbers, from 1, of the units that share the largest activation."""

    warning = ""

    def __repr__(self) -> str:
        return f"tie ({', '.join(map(str, sorted(self)))})"


def outcome(network: Maxnet, units: Sequence[int]) -> Winner | Tie:
    """Return the winner or the tie of these leaders, which count from 0."""
    if len(units) > 1:
        return Tie(unit + 1 for unit in units)
    winner = Winner(units[0] + 1)
    winner.name = network.names[units[0]] if network.names else ""
    return winner


class Failure(Enum):
    """Why the iteration would not find the unit with the largest start."""

    NOTHING_POSITIVE = auto()
    WIPED_OUT_IN_STEP_1 = auto()
    WIPED_OUT_IN_STEP_2 = auto()
    MEAN_SWINGS = auto()
    SEVERAL_GROW = auto()
    RUNNER_UP_AT_MEAN = auto()


@dataclass(frozen=True)
class Contest:
    """A network with its activations at step 0."""

    network: Maxnet
    start: Scores

    @cached_property
    def leaders(self) -> list[int]:
        values, cap = self.start, self.network.cap
        # Negative starts can lift several units to the cap, and so into a tie.
        if cap is not None and self.network.epsilon and cap in self.first_step:
            values = self.first_step
        largest = max(values)
        return [unit for unit, value in enumerate(values) if value == largest]

    @cached_property
    def runner_up(self) -> int:
        """A unit with the second largest start, which in a tie is the largest too."""
        return sorted(range(len(self.start)), key=self.start.__getitem__)[-2]

    @property
    def second(self) -> Fraction:
        return self.start[self.runner_up]

    @cached_property
    def mean(self) -> Fraction:
        return sum(self.start, Fraction(0)) / len(self.start)

    @property
    def decay(self) -> Fraction:
        """What a step without clipping multiplies the mean by."""
        return 1 - (len(self.start) - 1) * self.network.inhibition

    @property
    def swings(self) -> bool:
        """Whether, without clipping, the mean changes sign at each step and is never outgrown."""
        return bool(self.mean) and -self.decay >= 1 + self.network.inhibition

    @property
    def runner_up_falls(self) -> bool:
        """Whether a runner-up that is positive in steps 0 to 2 ever stops being so."""
        if self.network.conventions.clip:
            return len(self.leaders) == 1
        if self.swings:
            return -self.decay > 1 + self.network.inhibition
        return self.second < self.mean

    @property
    def above_mean(self) -> list[int]:
        return [unit for unit, value in enumerate(self.start) if value > self.mean]

    @cached_property
    def first_step(self) -> Scores:
        """The activations after one step with clipping."""
        epsilon, total = self.network.inhibition, sum(self.start)
        return self.network.capped(
            [max(x - epsilon * (total - x), Fraction(0)) for x in self.start]
        )

    @property
    def failure(self) -> Failure | None:
        if not self.network.conventions.clip:
            return self._failure_without_clipping()
        if self.network.epsilon is not None and any(after := self.first_step):
            # Only from a negative start can the others have gained on the leader.
            if max(after) <= self.network.inhibition * (sum(after) - max(after)):
                return Failure.WIPED_OUT_IN_STEP_2
            return None
        if max(self.start) <= 0:
            return Failure.NOTHING_POSITIVE
        return None if self.network.epsilon is None else Failure.WIPED_OUT_IN_STEP_1

    def _failure_without_clipping(self) -> Failure | None:
        if self.network.epsilon is None or len(self.start) == 1:
            return None
        if self.swings:
            # At the bound itself the swing keeps its proportion, and may be too small to matter.
            is_steady = -self.decay == 1 + self.network.inhibition
            is_clear = (
                self.second - self.mean
                <= -abs(self.mean)
                < abs(self.mean)
                < max(self.start) - self.mean
            )
            return None if is_steady and is_clear else Failure.MEAN_SWINGS
        if self.second > self.mean:
            return Failure.SEVERAL_GROW
        if self.second == self.mean and max(self.mean * self.decay, self.mean * self.decay**2) > 0:
            return Failure.RUNNER_UP_AT_MEAN
        return None

    def growths(self) -> list["Growth"]:
        growth = 1 + self.network.inhibition
        return [Growth(value - self.mean, growth, self.mean, self.decay) for value in self.start]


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
        terms = ((self.lead, self.growth), (self.mean, self.decay))
        powers = ((factor, math("{base}^k", base=base)) for factor, base in terms)
        return linear(
            (1 if x > 0 else -1, y if abs(x) == 1 else product(abs(x), y)) for x, y in powers if x
        )

    def sympy(self) -> "sympy.Expr":
        """Return the formula in the symbol k."""
        import sympy

        k = sympy.Symbol("k")
        return self.lead * sympy.S(self.growth) ** k + self.mean * sympy.S(self.decay) ** k

    _sympy_ = sympy

    def __repr__(self) -> str:
        return str(self.formula())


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


def safe_range(network: Maxnet, size: int) -> EpsilonRange:
    """Return the ε for which the largest of `size` inputs ≥ 0 wins, whatever they are."""
    if size > 1 and network.conventions.clip:
        return EpsilonRange(Fraction(1, size - 1))
    return EpsilonRange(None if size <= 2 else Fraction(0))
