"""How the stable states of a network change with its one unknown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, pairwise
from math import lcm

import numpy as np

from hopmap.discrete.design.family import Family, Values
from hopmap.discrete.design.forms import ONE, whole
from hopmap.discrete.design.unknowns import family_of, state_of
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.integers import IntArray, integer_type, magnitude, widened
from hopmap.exact.states import State
from hopmap.kernels.codes import decode
from hopmap.kernels.integer import Tie, can_flip
from hopmap.limits import Limit
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.formats import Displayed
from hopmap.text.formulas import Formula
from hopmap.text.style import Style, subscript
from hopmap.text.working import Working

INTERVAL_UNITS = Limit(
    "Stable states by interval", 16, "units", "Give the symbol a value and ask for stable_states."
)
INTERVAL_STATES = Limit(
    "Stable states by interval",
    200_000,
    "listed states",
    "Give the symbol a value and ask for stable_states.",
)
_MOST_STATES_SHOWN = 32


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

    def text(self, name: str, style: Style) -> str:
        if self.lower is None and self.upper is None:
            return f"any {name}"
        if self.lower == self.upper:
            return Formula(f"{name} = {style.number(self.lower)}")
        left = f"{style.number(self.lower)} {'<≤'[self.has_lower]} " * (self.lower is not None)
        right = f" {'<≤'[self.has_upper]} {style.number(self.upper)}" * (self.upper is not None)
        return Formula(left + name + right)


class ByInterval(dict[Interval, list[State]], Displayed):
    """The stable states on each interval of the unknown `name`, from left to right."""

    def __init__(self, name: str, table: dict[Interval, list[State]], style: Style) -> None:
        self.name, self.style = name, style
        super().__init__(table)

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        rows = [
            [interval.text(self.name, style or self.style), ", ".join(states) or "none"]
            for interval, states in self.items()
        ]
        return [Table(["interval", "stable states"], rows, keys=2)]


def stable_intervals(network: Hopfield, *, working: Working | None = None) -> ByInterval:
    """Return the longest intervals of the one unknown on which the stable states stay the same."""
    if len(network.symbols) != 1:
        raise InputError(
            f"this needs exactly one unknown, but the network has {len(network.symbols)}. "
            'Write one symbol, such as "a", among the weights or thresholds.'
        )
    table = _by_interval(family_of(network), network.conventions.tie)
    states = {key: [state_of(values, network.units) for values in table[key]] for key in table}
    result = ByInterval(network.symbols[0], states, network.style())
    if working:
        _explain(network, result, working)
    return result


def _by_interval(family: Family, tie: Tie) -> dict[Interval, list[Values]]:
    """Each field is linear in the unknown, so each state is stable on one interval.

    Its ends are put on a scale of integers: 2k for the root k/`denominator`, 2k ± 1 for just
    beside it.
    """
    INTERVAL_UNITS.enforce(family.size)
    states = decode(np.arange(2**family.size), family.size, family.low)
    on = states > 0
    slopes, constants = _fields(family, states)
    denominator = lcm(*np.unique(slopes[slopes != 0]).tolist())
    far = 2 * denominator * magnitude(constants) + 4
    slopes, constants = (
        part.astype(integer_type(2 * far + denominator + magnitude(slopes)))
        for part in (slopes, constants)
    )
    roots = -2 * constants * (denominator // np.where(slopes == 0, 1, slopes))
    beside = can_flip(np.zeros(on.shape, int), on, tie).astype(np.int8)
    rising = (slopes > 0) == on
    first = np.where((slopes != 0) & rising, roots + beside, -far).max(axis=1)
    last = np.where((slopes != 0) & ~rising, roots - beside, far).min(axis=1)
    ever = (first <= last) & ~((slopes == 0) & can_flip(constants, on, tie)).any(axis=1)
    states, first, last = states[ever], first[ever], last[ever]
    cuts = sorted({-far, far + 1, *first.tolist(), *(last + 1).tolist()})
    table, listed = {}, 0
    for start, stop in pairwise(cuts):
        members = states[(first <= start) & (start <= last)]
        INTERVAL_STATES.enforce(listed := listed + len(members))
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


def _explain(network: Hopfield, result: ByInterval, working: Working) -> None:
    """Add the fields of each state, and the interval on which it is stable."""
    rule = f"Each field is linear in {result.name}, so each state is stable on one interval at most"
    working.add(Paragraph(f"{rule}; {network.field_formula}."))
    if 2**network.size > _MOST_STATES_SHOWN:
        return
    style, rows = working.style, []
    for state in network.units.every_state(network.size):
        where = "never"
        if parts := [interval for interval, states in result.items() if state in states]:
            joined = replace(parts[0], upper=parts[-1].upper, has_upper=parts[-1].has_upper)
            where = joined.text(result.name, style)
        rows.append([state, *(Formula(style.number(h)) for h in network.fields(state)), where])
    fields = [f"h{subscript(unit + 1)}" for unit in range(network.size)]
    working.add(Table(["state", *fields, "stable for"], rows))
