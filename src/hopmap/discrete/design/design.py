"""From wanted states to a network, or to the proof that there is none."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hopmap.discrete.design.family import Condition, Family, Values, free_family, stability
from hopmap.discrete.design.forms import ONE, satisfies
from hopmap.discrete.design.goal import Goal, holds
from hopmap.discrete.design.program import Program, Refutation, constant_size, widest
from hopmap.discrete.design.proofs import Contradiction, Proof, refute, shortened
from hopmap.discrete.design.search import Solution, search
from hopmap.discrete.design.tidy import room, smallest
from hopmap.limits import Limit

DESIGN_SIZE = Limit(
    "Designing a network",
    2_000_000,
    "terms (patterns × units²)",
    "A learning rule such as projection stores larger patterns.",
)
ONLY_UNITS = Limit(
    "Ruling out every spurious state", 24, "units", "Name the states that must not be stable."
)
MARGIN_UNKNOWNS = Limit(
    "The largest margin, exactly", 1_300, "unknowns", "Ask for small integers instead."
)
_MANY_CONDITIONS = 150


@dataclass(frozen=True)
class Design:
    """Values of the unknowns that meet a goal; `stored` are its patterns with their hidden bits.

    With a `bound`, no values up to that size give a larger margin, for the same hidden bits and
    the same unit leaving each unwanted state.
    """

    values: dict[str, Fraction]
    stored: tuple[Values, ...]
    bound: int | None = None


def storable(patterns: Sequence[Values], low: int) -> bool:
    """Return whether symmetric weights and thresholds can make all `patterns` strictly stable.

    >>> storable([(0, 1, 0), (1, 1, 1)], low=0), storable([(0, 1, 0), (0, 1, 1)], low=0)
    (True, False)
    """
    enforce_size(len(patterns), len(patterns[0]))
    return isinstance(attempt(Goal(free_family(len(patterns[0]), low), tuple(patterns))), Solution)


def enforce_size(patterns: int, units: int) -> None:
    DESIGN_SIZE.enforce(patterns * units**2)


def attempt(goal: Goal) -> Solution | Proof:
    """Return any solution, or any proof that there is none."""
    family = goal.family
    if goal.only:
        ONLY_UNITS.enforce(family.size)
    return _plain_contradiction(family, goal.required()) or search(goal)


def design(goal: Goal, *, widest_margin: bool = False) -> Design | Proof:
    """Return a network in small numbers or with the largest margin, or a short proof."""
    if widest_margin:
        MARGIN_UNKNOWNS.enforce(len(goal.family.names))
    found = attempt(goal)
    if isinstance(found, Solution):
        return _polished(goal, found, widest_margin)
    return shortened(found, goal.family, goal.required())


def _polished(goal: Goal, found: Solution, widest_margin: bool) -> Design:
    """Choose a good point, and rule out each state that it lets in, until it lets in none."""
    family, centre = goal.family, found.point
    system = [family.form(condition) for condition in stability(*found.stored)]
    program = Program(family.names, constant_size(system))
    while True:
        bound = room(system)[0] if widest_margin else None
        chosen = widest(system, bound) if bound else smallest(system, centre)
        point = {**dict.fromkeys(family.names, 0), **chosen}
        if not (intruders := goal.intruders(point, found.stored)):
            assert satisfies(point, system)
            values = {name: Fraction(point[name], point[ONE]) for name in family.names}
            return Design(values, found.stored, bound)
        # Leaving each as the first solution does keeps the system solvable.
        exits = holds(family.at(found.point), np.array(intruders)).argmin(axis=1).tolist()
        for state, unit in zip(intruders, exits, strict=True):
            system.append(family.form(Condition(state, unit, supports=False)))
        outcome = program.decide(system)
        assert not isinstance(outcome, Refutation)
        centre = outcome


def _plain_contradiction(family: Family, required: Sequence[Condition]) -> Contradiction | None:
    """Look where the shortest proofs are, and the cheapest in a large system: at one unit."""
    by_unit = [required[unit :: family.size] for unit in range(family.size)]
    for conditions in by_unit:
        if pair := _opposites(family, conditions):
            return Contradiction(dict.fromkeys(pair, 1))
    proofs = (refute(family, conditions) for conditions in by_unit)
    return next(filter(None, proofs), None) if len(required) > _MANY_CONDITIONS else None


def _opposites(family: Family, conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """Return two conditions that ask the same field to be positive and negative, if any."""
    seen: dict[frozenset[object], Condition] = {}
    for condition in conditions:
        field = frozenset(family.net_input(condition.state, condition.unit).items())
        if seen.setdefault(field, condition).sign != condition.sign:
            return seen[field], condition
    return ()
