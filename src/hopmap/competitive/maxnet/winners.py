"""Who wins a MAXNET's competition, and whether the iteration finds out. Nothing here iterates.

Without clipping, a unit that starts at d above the mean m of M units is, after k steps,
(1 + ε)^k·d + (1 − (M − 1)ε)^k·m. With clipping, the others shrink in proportion to the leader at
every step, so a leader that outlives the first step from activations ≥ 0 outlives them all.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.text.naming import some_of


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


def named(network: Maxnet, units: Iterable[int]) -> str:
    labels = [network.unit_label(unit) for unit in units]
    return f"unit{'s' * (len(labels) > 1)} " * (not network.names) + some_of(labels)


@dataclass(frozen=True)
class Contest:
    network: Maxnet
    start: Scores

    @cached_property
    def leaders(self) -> list[int]:
        largest = max(self.start)
        return [unit for unit, value in enumerate(self.start) if value == largest]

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

    def leader(self) -> Winner | Tie:
        found = outcome(self.network, self.leaders)
        if isinstance(found, Tie):
            found.warning = "A step keeps equal activations equal, so no iteration breaks this tie."
        elif reason := self._failure():
            found.warning = f"Warning: the iteration would not find this winner. {reason}"
        elif self.network.conventions.clip and max(self.start) <= 0:
            found.warning = "Warning: no activation starts above 0; clipping would wipe out all."
        return found

    def _failure(self) -> str:
        if (epsilon := self.network.epsilon) is None:
            return ""
        if not self.network.conventions.clip:
            return self._failure_without_clipping() if len(self.start) > 1 else ""
        largest, total = max(self.start), sum(self.start)
        after = [max(value - epsilon * (total - value), Fraction(0)) for value in self.start]
        if any(after):
            # Only from a negative start can the others have gained on the leader.
            wiped = max(after) <= epsilon * (sum(after) - max(after))
            return "Clipping wipes out every activation in step 2." * wiped
        if largest <= 0:
            return "No activation starts above 0, and clipping wipes out all in step 1."
        limit = self.network.style().number(largest / (total - largest))
        return f"Clipping wipes out every activation in step 1; this start needs ε < {limit}."

    def _failure_without_clipping(self) -> str:
        if self.swings:
            # At the bound itself the swing keeps its proportion, and may be too small to matter.
            is_steady = -self.decay == 1 + self.network.inhibition
            if (
                is_steady
                and self.second - self.mean <= -abs(self.mean)
                and max(self.start) - self.mean > abs(self.mean)
            ):
                return ""
            return "Without clipping and with ε ≥ 2/(M - 2), the mean swings in sign for ever."
        if self.second > self.mean:
            above = [unit for unit, value in enumerate(self.start) if value > self.mean]
            return (
                f"Without clipping, {named(self.network, above)} start above the mean, "
                "and each of them tends to +∞."
            )
        if self.second == self.mean and max(self.mean * self.decay, self.mean * self.decay**2) > 0:
            return "Without clipping, the runner-up starts at the mean and keeps being positive."
        return ""
