"""The iteration of a MAXNET, in exact arithmetic."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from math import lcm

from hopmap.competitive.maxnet.network import Maxnet, Scores
from hopmap.competitive.maxnet.winner import Contest
from hopmap.limits import LISTED, MOST_OPERATIONS, PYTHON_STEP, STEPS, afford, counted_work

_JOB, _REMEDY = "Iterating a MAXNET", "Ask for fewer steps, or for the 'winner', which needs none."
_MOST_BITS = 200_000


@dataclass(frozen=True)
class Activations:
    """The activations after some steps: (growth·n − cut)/denominator for a start n, or 0.

    A step maps every unit by the same rising function, so three integers hold any number of
    units, and a unit that has been clipped stays below 0 in this form.
    """

    starts: Sequence[int]
    growth: int
    cut: int
    denominator: int
    is_clipped: bool

    @staticmethod
    def of(values: Scores) -> "Activations":
        common = lcm(*(value.denominator for value in values))
        return Activations([int(value * common) for value in values], 1, 0, common, False)

    def numerator(self, start: int) -> int:
        value = self.growth * start - self.cut
        return max(value, 0) if self.is_clipped else value

    def values(self) -> Scores:
        distinct = set(self.starts)
        afford(_JOB, len(distinct) * _fraction_cost(self.denominator), _REMEDY)
        values = {start: Fraction(self.numerator(start), self.denominator) for start in distinct}
        return tuple(values[start] for start in self.starts)


def _fraction_cost(denominator: int) -> int:
    """Reducing a fraction takes time that is quadratic in its length."""
    return PYTHON_STEP + denominator.bit_length() ** 2 // 200


def steps_from(network: Maxnet, start: Scores) -> Iterator[Activations]:
    """Yield the start and the activations after each step, until no step can change them."""
    if network.cap is not None and min(start) < 0:  # Only then can a step reach the cap.
        yield Activations.of(start)
        start = Contest(network, start).first_step
    now, clip = Activations.of(start), network.conventions.clip
    yield now
    top, bottom = network.inhibition.as_integer_ratio()
    active, total = sorted(now.starts, reverse=True), sum(now.starts)
    with counted_work(_JOB, _REMEDY) as spend:
        while len(active) > 1 or clip != now.is_clipped:
            others = now.growth * total - len(active) * now.cut
            cut, growth = (bottom + top) * now.cut + top * others, now.growth * (bottom + top)
            now = Activations(now.starts, growth, cut, now.denominator * bottom, clip)
            bits = max(growth, abs(cut)).bit_length()
            spend(MOST_OPERATIONS if bits > _MOST_BITS else PYTHON_STEP + bits)
            while clip and active and not now.numerator(active[-1]):
                total -= active.pop()
            yield now


def after(network: Maxnet, start: Scores, steps: int) -> Scores:
    for step, now in enumerate(steps_from(network, start)):  # noqa: B007
        if step == steps:
            break
    return now.values()


def rows_of(network: Maxnet, start: Scores, steps: int) -> list[Scores]:
    """Return the activations of every step from 0 to `steps`."""
    STEPS.enforce(steps, _JOB, _REMEDY)
    LISTED.enforce(steps * len(start), _JOB, _REMEDY)
    rows = []
    with counted_work(_JOB, _REMEDY) as spend:
        for now in islice(steps_from(network, start), steps + 1):
            spend(20 * len(start) * _fraction_cost(now.denominator))  # With printing them.
            rows.append(now.values())
    return rows + rows[-1:] * (steps + 1 - len(rows))


@dataclass(frozen=True)
class Decision:
    """The first step with at most one positive activation, and whether there is one."""

    step: int
    has_survivor: bool


@lru_cache(maxsize=2)
def decision(network: Maxnet, start: Scores) -> Decision | None:
    contest = Contest(network, start)
    leader = max(range(len(start)), key=start.__getitem__)
    for step, now in enumerate(steps_from(network, start)):
        if len(start) == 1 or now.numerator(now.starts[contest.runner_up]) <= 0:
            return Decision(step, now.numerator(now.starts[leader]) > 0)
        # The runner-up can be wiped out in the first two steps. After that its fate is known.
        if step == 2 and not contest.runner_up_falls:
            break
    return None
