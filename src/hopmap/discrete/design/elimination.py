"""The general solution of a system, by Fourier–Motzkin elimination without redundant rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from hopmap.discrete.design.family import Family
from hopmap.discrete.design.forms import (
    ONE,
    Form,
    combine,
    distinct,
    is_weak,
    negated,
    unknowns,
    weak_if,
)
from hopmap.discrete.design.program import Program, constant_size
from hopmap.exact.polynomial import natural_order
from hopmap.limits import afford

_MOST_BOUNDS = 6  # On one weight; more cannot be read as an interval.
_FEW_CANDIDATES = 30


@dataclass(frozen=True)
class Range:
    """`name` lies above all of `lower` and below all of `upper`; with neither it is free.

    It may equal an end that is `Weak`.
    """

    name: str
    lower: tuple[Form, ...]
    upper: tuple[Form, ...]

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
    in_weights = set(unknowns(form for row in family.weights for form in row))
    weights = [name for name in family.names if name in in_weights]
    rows = _essential([], system)
    thresholds: list[Range] = []
    for name in reversed(family.names):
        if name not in in_weights:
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
        return tuple(
            weak_if(is_weak(row), combine([(Fraction(-1, row[name]), row), (1, {name: 1})]))
            for row in bounding
        )

    return Range(name, ends(1), ends(-1))


def _without(bounds: Range, rows: Sequence[Form]) -> list[Form]:
    """Return the conditions on the other unknowns under which `bounds` is not empty."""
    gaps = [
        weak_if(is_weak(top) and is_weak(bottom), combine([(1, top), (-1, bottom)]))
        for top in bounds.upper
        for bottom in bounds.lower
    ]
    return _essential([row for row in rows if bounds.name not in row], gaps)


def _essential(known: Sequence[Form], candidates: Sequence[Form]) -> list[Form]:
    """Return `known`, which are essential, and the candidates that the rest do not imply."""
    rows = [*known, *candidates]
    remedy = "The inequalities themselves and one network can still be given."
    afford("The general solution", 900 * len(rows) ** 3, remedy)
    program = cache(lambda: Program(unknowns(rows), constant_size(rows)))
    kept = list(known)

    def follows(form: Form, others: Sequence[Form]) -> bool:
        if not unknowns([form]):  # The system has a solution, so this is true.
            return True
        return _able_to_cancel([negated(form), *others]) and program().implies(others, form)

    # Among many candidates, a first pass keeps the programs small. Among few it only adds to them.
    are_few = len(candidates) <= _FEW_CANDIDATES
    for form in sorted(distinct(candidates), key=len):
        if are_few or not follows(form, kept):
            kept.append(form)
    for index in reversed(range(len(known), len(kept))):
        if follows(kept[index], kept[:index] + kept[index + 1 :]):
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
