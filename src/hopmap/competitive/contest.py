"""The competition of a MAXNET from one start: its steps, and who wins.

Without clipping, a unit that starts at d above the mean m of M units is, after k steps,
(1 + ε)^k·d + (1 − (M − 1)ε)^k·m. With clipping, the others shrink in proportion to the leader at
every step, so a leader that outlives the first step from activations ≥ 0 outlives them all.
So the winner is known without iterating.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from heapq import nlargest
from math import lcm
from typing import NamedTuple

from hopmap.competitive.maxnet import Growth, Maxnet, Scores
from hopmap.exact.states import State
from hopmap.limits import LISTED, MOST_OPERATIONS, PYTHON_STEP, STEPS, afford, counted_work

_JOB, _REMEDY = "Iterating a MAXNET", "Ask for fewer steps, or for the 'winner', which needs none."
_MOST_BITS = 200_000


class Decision(NamedTuple):
    """The first step with at most one positive activation, and whether there is one."""

    step: int
    has_survivor: bool


class Activations(NamedTuple):
    """The activations after some steps: (growth·n − cut)/denominator for a start n, or 0.

    A step maps every unit by the same rising function, so three integers hold any number of
    units, and a unit that has been clipped stays below 0 in this form.
    """

    starts: list[int]
    denominator: int
    growth: int = 1
    cut: int = 0
    is_clipped: bool = False

    @staticmethod
    def of(values: Scores) -> "Activations":
        common = lcm(*(value.denominator for value in values))
        return Activations([int(value * common) for value in values], common)

    def numerator(self, start: int) -> int:
        value = self.growth * start - self.cut
        return max(value, 0) if self.is_clipped else value

    @property
    def fraction_cost(self) -> int:
        """Reducing a fraction takes time that is quadratic in its length."""
        return PYTHON_STEP + self.denominator.bit_length() ** 2 // 200

    def values(self) -> Scores:
        distinct = set(self.starts)
        afford(_JOB, len(distinct) * self.fraction_cost, _REMEDY)
        values = {start: Fraction(self.numerator(start), self.denominator) for start in distinct}
        return tuple(values[start] for start in self.starts)


@dataclass(frozen=True)
class Contest:
    """A network with its activations at step 0."""

    network: Maxnet
    start: Scores

    def _run(self) -> Iterator[Activations]:
        """Yield the start and the activations after each step, until no step can change them."""
        now, clip = Activations.of(self.start), self.network.conventions.clip
        yield now
        if self.network.cap is not None and min(self.start) < 0:  # Only then is the cap reached.
            yield (now := Activations.of(self.first_step))
        top, bottom = self.network.inhibition.as_integer_ratio()
        active, total = sorted(now.starts, reverse=True), sum(now.starts)
        with counted_work(_JOB, _REMEDY) as spend:
            while len(active) > 1 or clip != now.is_clipped:
                others = now.growth * total - len(active) * now.cut
                cut, growth = (bottom + top) * now.cut + top * others, now.growth * (bottom + top)
                now = Activations(now.starts, now.denominator * bottom, growth, cut, clip)
                bits = max(growth, abs(cut)).bit_length()
                spend(MOST_OPERATIONS if bits > _MOST_BITS else PYTHON_STEP + bits)
                while clip and active and not now.numerator(active[-1]):
                    total -= active.pop()
                yield now

    def until(self, last: int) -> Iterator[tuple[int, Activations]]:
        """Yield the steps from 0 to `last` with their numbers, as far as they can differ."""
        return zip(range(last + 1), self._run(), strict=False)

    def after(self, steps: int) -> Scores:
        ((_, last),) = deque(self.until(steps), maxlen=1)
        return last.values()

    def rows(self, steps: int) -> list[Scores]:
        """Return the activations of every step from 0 to `steps`."""
        STEPS.enforce(steps, _JOB, _REMEDY)
        LISTED.enforce(steps * len(self.start), _JOB, _REMEDY)
        rows = []
        with counted_work(_JOB, _REMEDY) as spend:
            for _, now in self.until(steps):
                spend(20 * len(self.start) * now.fraction_cost)  # With printing them.
                rows.append(now.values())
        return rows + rows[-1:] * (steps + 1 - len(rows))

    @cached_property
    def decision(self) -> Decision | None:
        """None if two or more activations are positive at every step."""
        first, *second = nlargest(2, range(len(self.start)), key=self.start.__getitem__)
        for step, now in enumerate(self._run()):
            if not second or now.numerator(now.starts[second[0]]) <= 0:
                return Decision(step, now.numerator(now.starts[first]) > 0)
            # The runner-up can be wiped out in the first two steps. After that its fate is known.
            if step == 2 and not self._runner_up_falls():
                break
        return None

    @cached_property
    def leaders(self) -> list[int]:
        # Negative starts can lift several units to the cap, and so into a tie.
        cap = self.network.cap
        values = self.first_step if cap and cap in self.first_step else self.start
        largest = max(values)
        return [unit for unit, value in enumerate(values) if value == largest]

    @cached_property
    def mean(self) -> Fraction:
        return sum(self.start, Fraction(0)) / len(self.start)

    @property
    def swings(self) -> bool:
        """Whether, without clipping, the mean changes sign at each step and is never outgrown."""
        return bool(self.mean) and -self._decay >= 1 + self.network.inhibition

    def growths(self) -> list[Growth]:
        growth = 1 + self.network.inhibition
        return [Growth(value - self.mean, growth, self.mean, self._decay) for value in self.start]

    @property
    def finds_winner(self) -> bool:
        """Whether the iteration leaves the one leader positive, and no other unit."""
        epsilon = self.network.epsilon or 0
        if self.network.conventions.clip:
            # Only from a negative start can the others gain on the leader in the first step.
            largest = max(self.first_step)
            return largest > epsilon * (sum(self.first_step) - largest)
        if not epsilon or len(self.start) == 1:
            return True
        mean, decay = self.mean, self._decay
        first_lead, second_lead = max(self.start) - mean, self.runner_up - mean
        if self.swings:
            # At the bound itself the swing keeps its proportion, and may be too small to matter.
            return -decay == 1 + epsilon and second_lead <= -abs(mean) and first_lead > abs(mean)
        return second_lead < 0 or (second_lead == 0 and max(mean * decay, mean * decay**2) <= 0)

    def _runner_up_falls(self) -> bool:
        """Return whether a runner-up that is positive in steps 0 to 2 ever stops being so."""
        if self.network.conventions.clip:
            return len(self.leaders) == 1
        if self.swings:
            return -self._decay > 1 + self.network.inhibition
        return self.runner_up < self.mean

    @cached_property
    def runner_up(self) -> Fraction:
        """The second largest start."""
        return nlargest(2, self.start)[1]

    @property
    def _decay(self) -> Fraction:
        """What a step without clipping multiplies the mean by."""
        return 1 - (len(self.start) - 1) * self.network.inhibition

    @cached_property
    def first_step(self) -> Scores:
        """The activations after one step with clipping, in which an ε that is not given is 0."""
        epsilon, total = self.network.epsilon or 0, sum(self.start)
        return self.network.capped(max(x - epsilon * (total - x), Fraction(0)) for x in self.start)


_recent_contest = lru_cache(maxsize=2)(Contest)  # A value, its remark and its working share one.


def contest_of(network: Maxnet, state: State | None = None, start: Scores | None = None) -> Contest:
    return _recent_contest(network, network.start_of(state, start))
