"""How the stable states of a network change with its one unknown."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, pairwise
from math import lcm

import numpy as np

from hopmap.discrete.design.family import Family, Values
from hopmap.discrete.design.forms import ONE, whole
from hopmap.exact.integers import IntArray, integer_type, magnitude, widened
from hopmap.kernels.integer import Tie, can_flip, decode
from hopmap.limits import LISTED, PYTHON_STEP, afford


@dataclass(frozen=True)
class Interval:
    """The numbers from `lower` to `upper`; None is no end. A single number has both ends."""

    lower: Fraction | None
    upper: Fraction | None
    has_lower: bool = False
    has_upper: bool = False

    def __contains__(self, x: Fraction) -> bool:
        above = self.lower is None or self.lower < x or (self.has_lower and self.lower == x)
        return above and (
            self.upper is None or x < self.upper or (self.has_upper and x == self.upper)
        )


def stable_by_interval(family: Family, tie: Tie) -> dict[Interval, list[Values]]:
    """Return the longest intervals on which the stable states stay the same, from the left.

    Each field is linear in the unknown, so each state is stable on one interval. Its ends are put
    on a scale of integers: 2k for the root k/`denominator`, 2k ± 1 for just beside it.
    """
    job, remedy = "Stable states by interval", "Give the unknown a value and ask for stable_states."
    afford(job, 10 * PYTHON_STEP * family.size * 2**family.size, remedy)
    states = decode(np.arange(2**family.size, dtype=np.int64), family.size, family.low)
    on = states > 0
    slopes, constants = _fields(family, states)
    denominator = lcm(*np.unique(slopes[slopes != 0]).tolist())
    far = 2 * denominator * magnitude(constants) + 4
    slopes, constants = (
        part.astype(integer_type(2 * far + denominator + magnitude(slopes)))
        for part in (slopes, constants)
    )
    roots = -2 * constants * (denominator // np.where(slopes == 0, 1, slopes))
    beside = can_flip(np.zeros(on.shape, np.int8), on, tie).astype(np.int8)
    rising = (slopes > 0) == on
    first = np.where((slopes != 0) & rising, roots + beside, -far).max(axis=1)
    last = np.where((slopes != 0) & ~rising, roots - beside, far).min(axis=1)
    ever = (first <= last) & ~((slopes == 0) & can_flip(constants, on, tie)).any(axis=1)
    states, first, last = states[ever], first[ever], last[ever]
    cuts = sorted({-far, far + 1, *first.tolist(), *(last + 1).tolist()})
    table, listed = {}, 0
    for start, stop in pairwise(cuts):
        members = states[(first <= start) & (start <= last)]
        LISTED.enforce(listed := listed + len(members), job, remedy)
        table[_interval(start, stop - 1, far, denominator)] = list(map(tuple, members.tolist()))
    return table


def _fields(family: Family, states: IntArray) -> tuple[IntArray, IntArray]:
    """Return the slope and the constant of every field, scaled alike to integers."""
    (name,) = family.names
    forms = list(chain(*family.weights, family.thresholds))
    entries = whole(form.get(key, 0) for key in (name, ONE) for form in forms)
    parts = widened(np.array(entries, dtype=object), family.size + 1).reshape(2, -1, family.size)
    slopes, constants = (states @ part[:-1].T - part[-1] for part in parts)
    return slopes, constants


def _interval(first: int, last: int, far: int, denominator: int) -> Interval:
    lower = Fraction(first // 2, denominator) if first > -far else None
    upper = Fraction((last + 1) // 2, denominator) if last < far else None
    return Interval(
        lower, upper, lower is not None and first % 2 == 0, upper is not None and last % 2 == 0
    )
