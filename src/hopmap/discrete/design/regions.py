"""All the values of the unknowns under which states are stable.

For given patterns that is the general solution, by Fourier–Motzkin elimination without redundant
rows. With a single unknown it is an interval for each state.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import chain, pairwise, product
from math import lcm
from typing import NamedTuple

import numpy as np

from hopmap.discrete.design.family import ONE, Family, Form, in_integers, unknowns
from hopmap.discrete.design.solver import Solver
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.integers import IntArray, integer_type, magnitude, widened
from hopmap.exact.polynomial import natural_order
from hopmap.exact.states import State
from hopmap.kernels.integer import can_flip, decode
from hopmap.limits import LISTED, PYTHON_STEP, afford

_MOST_BOUNDS = 6  # On one weight; more cannot be read as an interval.


class Range(NamedTuple):
    """`name` lies above all of `lower` and below all of `upper`; with neither it is free.

    It may equal an end that is weak.
    """

    name: str
    lower: tuple[Form, ...]
    upper: tuple[Form, ...]

    @property
    def unknown(self) -> Form:
        return Form({self.name: 1})

    @property
    def is_free(self) -> bool:
        return not (self.lower or self.upper)


class Eliminated(NamedTuple):
    """Every solution, once: meet `conditions`, then choose a value in each range in turn.

    A range depends only on what comes before it and is never empty. `conditions` is empty unless
    the ranges of the weights would be unreadable; it then stands in their place.
    """

    conditions: Sequence[Form]
    ranges: Sequence[Range]


def eliminate(family: Family, system: Sequence[Form]) -> Eliminated:
    """Return the general solution of `system`, which must have one."""
    weights, rows = family.weight_names, _essential([], system)
    thresholds: list[Range] = []
    for name in reversed(family.names[len(weights) :]):
        thresholds.insert(0, _range(name, rows))
        rows = _without(thresholds[0], rows)
    ranges = _weight_ranges(weights, rows)
    if ranges is None:
        free = [Range(name, (), ()) for name in weights if name not in unknowns(rows)]
        return Eliminated(rows, [*free, *thresholds])
    return Eliminated([], [*sorted(ranges, key=_dependence), *thresholds])


def _weight_ranges(names: Sequence[str], rows: list[Form]) -> list[Range] | None:
    """Eliminate the weight with the fewest bounds first; give up if it has too many."""
    ranges: list[Range] = []
    left = list(reversed(names))
    while left:
        last = min((_range(name, rows) for name in left), key=_growth)
        if len(last.lower) + len(last.upper) > _MOST_BOUNDS:
            return None
        ranges.insert(0, last)
        left.remove(last.name)
        rows = _without(last, rows)
    return ranges


def _growth(bounds: Range) -> tuple[int, int]:
    lower, upper = len(bounds.lower), len(bounds.upper)
    return lower + upper > _MOST_BOUNDS, lower * upper


def _dependence(bounds: Range) -> tuple[int, list[tuple[str, int]]]:
    """Order the ranges between numbers first, then the free unknowns, then the rest as they are."""
    ends = bounds.lower + bounds.upper
    return (2, []) if unknowns(ends) else (bounds.is_free, natural_order(bounds.name))


def _range(name: str, rows: Sequence[Form]) -> Range:
    def ends(sign: int) -> tuple[Form, ...]:
        bounding = (row for row in rows if sign * row.get(name, 0) > 0)
        return tuple((unknown - x * Fraction(1, x[name])).weak_if(x.is_weak) for x in bounding)

    unknown = Form({name: 1})
    return Range(name, ends(1), ends(-1))


def _without(bounds: Range, rows: Sequence[Form]) -> list[Form]:
    """Return the conditions on the other unknowns under which `bounds` is not empty."""
    pairs = product(bounds.upper, bounds.lower)
    gaps = [(top - bottom).weak_if(top.is_weak and bottom.is_weak) for top, bottom in pairs]
    return _essential([row for row in rows if bounds.name not in row], gaps)


def _essential(known: Sequence[Form], candidates: Sequence[Form]) -> list[Form]:
    """Return `known`, which are essential, and the candidates that the rest do not imply."""
    rows = [*known, *candidates]
    remedy = "The inequalities themselves and one network can still be given."
    afford("The general solution", 900 * len(rows) ** 3, remedy)
    solver = cache(lambda: Solver(rows))  # The signs often spare it, and with it loading HiGHS.
    # The system has a solution, so a form with no unknown is true.
    distinct = {form.identity: form.primitive for form in candidates if form.variable_part}
    kept = [*known, *sorted(distinct.values(), key=len)]
    for index in reversed(range(len(known), len(kept))):
        form, others = kept[index], kept[:index] + kept[index + 1 :]
        if _able_to_cancel([form * -1, *others]) and solver().implies(others, form):
            del kept[index]
    return kept


def _able_to_cancel(system: Sequence[Form]) -> bool:
    """Return whether signs allow the first form to cancel in a sum with some of the others.

    A form is of no use there if it has an unknown that no useful form has with the other sign.
    """
    signs = [{(name, x > 0) for name, x in form.items() if name != ONE} for form in system]
    useful = signs
    while True:
        opposites = {(name, not is_positive) for each in useful for name, is_positive in each}
        if not signs[0] <= opposites:
            return False
        if len(fewer := [each for each in useful if each <= opposites]) == len(useful):
            return True
        useful = fewer


@dataclass(frozen=True)
class Interval:
    """The numbers from `lower` to `upper`; None is no end. A single number has both ends."""

    lower: Fraction | None
    upper: Fraction | None
    has_lower: bool = False
    has_upper: bool = False

    def __contains__(self, x: Fraction) -> bool:
        above = self.lower is None or self.lower < x or (self.has_lower and self.lower == x)
        below = self.upper is None or x < self.upper or (self.has_upper and x == self.upper)
        return above and below


def stable_by_interval(network: Hopfield) -> dict[Interval, list[State]]:
    """Return the longest intervals on which the stable states stay the same, from the left.

    Each field is linear in the unknown, so each state is stable on one interval. Its ends are put
    on a scale of integers: 2k for the root k/`denominator`, 2k ± 1 for just beside it.
    """
    if len(network.symbols) != 1:
        raise InputError(
            f"this needs exactly one unknown, but the network has {len(network.symbols)}. "
            'Write one symbol, such as "a", among the weights or thresholds.'
        )
    family, tie = Family(network), network.conventions.tie
    job, remedy = "Stable states by interval", "Give the unknown a value and ask for stable_states."
    afford(job, 10 * PYTHON_STEP * family.size * 2**family.size, remedy)
    states = decode(np.arange(2**family.size, dtype=np.int64), family.size, network.units.low)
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
        listed += len(members)
        LISTED.enforce(listed, job, remedy)
        table[_interval(start, stop - 1, far, denominator)] = network.units.states(members > 0)
    return table


def _fields(family: Family, states: IntArray) -> tuple[IntArray, IntArray]:
    """Return the slope and the constant of every field, scaled alike to integers."""
    (name,) = family.names
    forms = list(chain(*family.weights, family.thresholds))
    entries = in_integers(form[key] for key in (name, ONE) for form in forms)
    parts = widened(np.array(entries, dtype=object), family.size + 1).reshape(2, -1, family.size)
    slopes, constants = (states @ part[:-1].T - part[-1] for part in parts)
    return slopes, constants


def _interval(first: int, last: int, far: int, denominator: int) -> Interval:
    lower = Fraction(first // 2, denominator) if first > -far else None
    upper = Fraction((last + 1) // 2, denominator) if last < far else None
    return Interval(
        lower, upper, lower is not None and first % 2 == 0, upper is not None and last % 2 == 0
    )
