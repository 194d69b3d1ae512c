"""The search for a network with the wanted stable states, or for the proof that there is none.

Stability is a system of inequalities. Hidden bits, and which unit leaves an unwanted state, are
choices. They are made only as the current network calls for them, and undone when the system
becomes contradictory; a choice that the contradiction does not use is not tried again. Now and
then the search starts afresh, to deal first with the states that have caused most trouble.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import chain

import numpy as np

from hopmap.discrete.design.family import Condition, Family, Values, free_family, stability
from hopmap.discrete.design.forms import ONE, Point, satisfies
from hopmap.discrete.design.program import (
    Program,
    Refutation,
    constant_size,
    room,
    smallest,
    widest,
)
from hopmap.discrete.design.proofs import (
    Choice,
    Completion,
    Escape,
    Goal,
    Pattern,
    Proof,
    Split,
    complete,
    completions,
    holds,
    named,
    plain_contradiction,
    shortened,
)
from hopmap.limits import PYTHON_STEP, afford, counted_work

_FIRST_PATIENCE = 10  # Contradictions before the first fresh start.
_TERM_COST = 30 * PYTHON_STEP  # Of one weight in one pattern, or in one case of the search.
_GAVE_UP = (
    "Gave up: a network may or may not exist. Allow spurious states, add a hidden unit, "
    "or leave out patterns."
)


@dataclass(frozen=True)
class Solution:
    """A point that meets the goal, and the patterns with their hidden bits."""

    point: Point
    stored: tuple[Values, ...]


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
    afford_design(len(patterns), len(patterns[0]))
    return isinstance(attempt(Goal(free_family(len(patterns[0]), low), tuple(patterns))), Solution)


def afford_design(patterns: int, units: int) -> None:
    afford(
        "Designing a network",
        _TERM_COST * patterns * units**2,
        "A learning rule such as projection stores larger patterns.",
    )


def attempt(goal: Goal) -> Solution | Proof:
    """Return any solution, or any proof that there is none; raise `LimitError` if neither."""
    if goal.only:
        afford(
            "Ruling out every spurious state",
            3 * PYTHON_STEP * 2**goal.family.size,
            "Use at most 24 units, or name the states that must not be stable.",
        )
    return plain_contradiction(goal.family, goal.required()) or _Search(goal).run()


def design(goal: Goal, *, widest_margin: bool = False) -> Design | Proof:
    """Return a network in small numbers or with the largest margin, or a short proof."""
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


@dataclass
class _Branch:
    choice: Choice
    untried: list[int]
    refuted: dict[int, Proof] = field(default_factory=dict)

    @property
    def current(self) -> int:
        return self.untried[0]


class _Search:
    def __init__(self, goal: Goal) -> None:
        family = goal.family
        self.goal, self.required, self.form = goal, goal.required(), cache(family.form)
        self.program = Program(
            family.names, constant_size(chain(family.thresholds, *family.weights))
        )
        self.path: list[_Branch] = []
        self.trouble: Counter[Pattern] = Counter()

    def run(self) -> Solution | Proof:
        failures, patience = 0, _FIRST_PATIENCE
        with counted_work("Searching for a design", _GAVE_UP) as spend:
            while True:
                spend(_TERM_COST * self.goal.family.size**2)
                assumed = self.required + [c for b in self.path for c in b.choice.option(b.current)]
                outcome = self.program.decide([self.form(condition) for condition in assumed])
                if not isinstance(outcome, Refutation):
                    if not self.branch(outcome):
                        return Solution(outcome, tuple(self.stored().values()))
                elif proof := self.retreat(named(outcome, assumed)):
                    return proof
                elif (failures := failures + 1) > patience:
                    self.path, failures, patience = [], 0, patience * 3 // 2 + 1

    def retreat(self, proof: Proof) -> Proof | None:
        """Move on to the next open case; with none left, return the whole proof."""
        while self.path:
            branch = self.path[-1]
            choice = branch.choice
            if choice.matters(branch.current, proof):
                self.trouble[
                    choice.pattern if isinstance(choice, Completion) else choice.state
                ] += 1
                branch.refuted[branch.untried.pop(0)] = proof
                if branch.untried:
                    return None
                proof = Split(choice, tuple(case for _, case in sorted(branch.refuted.items())))
            self.path.pop()
        return proof

    def stored(self) -> dict[Pattern, Values]:
        """Return the state that stands for each pattern, as far as the hidden bits are chosen."""
        chosen = {
            branch.choice.pattern: branch.choice.states[branch.current]
            for branch in self.path
            if isinstance(branch.choice, Completion)
        }
        return {p: state for p in self.goal.patterns if (state := complete(p) or chosen.get(p))}

    def branch(self, point: Point) -> bool:
        """Make the next choice; return False if `point` already meets the goal."""
        stored = self.stored()
        states = list(stored.values())
        if pending := [pattern for pattern in self.goal.patterns if pattern not in stored]:
            pattern = max(pending, key=self.trouble.__getitem__)
            self.path.append(_hidden_bits(self.goal.family, pattern, states))
        elif intruders := self.goal.intruders(point, states):
            state = max(intruders, key=self.trouble.__getitem__)
            self.path.append(_way_out(self.goal.family, point, state, states))
        else:
            return False
        return True


def _hidden_bits(family: Family, pattern: Pattern, stored: Sequence[Values]) -> _Branch:
    """Try first the bits that keep the pattern farthest from the others."""
    states = completions(pattern, family.low)
    spread = [sorted(_distance(state, other) for other in stored) for state in states]
    order = sorted(range(len(states)), key=spread.__getitem__, reverse=True)
    return _Branch(Completion(pattern, states), order)


def _way_out(family: Family, point: Point, state: Values, stored: Sequence[Values]) -> _Branch:
    """Try first the units that lead toward the nearest pattern, the least firmly held first."""
    nearest = min(stored, key=lambda other: _distance(state, other), default=state)
    firmness = holds(family.at(point), np.array(state)).tolist()
    order = sorted(range(family.size), key=lambda i: (state[i] == nearest[i], firmness[i]))
    return _Branch(Escape(state), order)


def _distance(state: Values, other: Values) -> int:
    return sum(a != b for a, b in zip(state, other, strict=True))
