"""The search for a network with the wanted stable states, or for the proof that there is none.

Stability is a system of inequalities. Hidden bits, and which unit leaves an unwanted state, are
choices. They are made only as the current network calls for them, and undone when the system
becomes contradictory; a choice that the contradiction does not use is not tried again. Now and
then the search starts afresh, to deal first with the states that have caused most trouble.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain

import numpy as np

from hopmap.discrete.design.family import Family, Values
from hopmap.discrete.design.forms import Point
from hopmap.discrete.design.goal import Goal, Pattern, complete, completions, holds
from hopmap.discrete.design.program import Program, Refutation, constant_size
from hopmap.discrete.design.proofs import Choice, Completion, Escape, Proof, Split, named
from hopmap.limits import Limit
from hopmap.progress import progress

SEARCH_WORK = Limit(
    "Searching for a design",
    2_000_000,
    "steps (cases × units²)",
    "Gave up: a network may or may not exist. Allow spurious states, add a hidden unit, "
    "or leave out patterns.",
)
_FIRST_PATIENCE = 10  # Contradictions before the first fresh start.


@dataclass(frozen=True)
class Solution:
    """A point that meets the goal, and the patterns with their hidden bits."""

    point: Point
    stored: tuple[Values, ...]


@dataclass
class _Branch:
    choice: Choice
    untried: list[int]
    refuted: dict[int, Proof] = field(default_factory=dict)

    @property
    def current(self) -> int:
        return self.untried[0]


def search(goal: Goal) -> Solution | Proof:
    """Return a solution, or a proof that there is none; raise `LimitError` if neither is found."""
    return _Search(goal).run()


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
        with progress("Searching for a design") as advance:
            for _ in range(SEARCH_WORK.most // self.goal.family.size**2):
                advance(1)
                assumed = self.required + [c for b in self.path for c in b.choice.option(b.current)]
                outcome = self.program.decide([self.form(condition) for condition in assumed])
                if not isinstance(outcome, Refutation):
                    if not self.branch(outcome):
                        return Solution(outcome, tuple(self.stored().values()))
                elif proof := self.retreat(named(outcome, assumed)):
                    return proof
                elif (failures := failures + 1) > patience:
                    self.path, failures, patience = [], 0, patience * 3 // 2 + 1
        raise SEARCH_WORK.error()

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
