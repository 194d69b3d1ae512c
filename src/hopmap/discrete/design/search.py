"""The search for a network with the wanted stable states, or for the proof that there is none.

Stability is a system of inequalities. Hidden bits, and which unit leaves an unwanted state, are
choices. They are made only as the current network calls for them, and undone when the system
becomes contradictory; a choice that the contradiction does not use is not tried again. Now and
then the search starts afresh, to deal first with the states that have caused most trouble.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, product
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat

from hopmap.discrete.design.family import (
    ONE,
    Assignment,
    Condition,
    Family,
    Misfit,
    freed,
    in_integers,
    satisfies,
    stability,
    template_of,
    unknowns,
)
from hopmap.discrete.design.solver import Refutation, Solver, decide, smallest, widest
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.integers import IntArray
from hopmap.exact.states import Coding, State, distance
from hopmap.kernels.integer import IntegerNet
from hopmap.kernels.stable import stable_states
from hopmap.limits import PYTHON_STEP, afford, counted_work

_MOST_INTRUDERS = 200
_MOST_SHORTENED = 150  # Inequalities in a case, and cases in a proof.
_MANY_CONDITIONS = 150
_FIRST_PATIENCE = 10  # Contradictions before the first fresh start.
_TERM_COST = 30 * PYTHON_STEP  # Of one weight in one pattern, or in one case of the search.
_GAVE_UP = (
    "Gave up: a network may or may not exist. Allow spurious states, add a hidden unit, "
    "or leave out patterns."
)

Fault = Misfit | Condition | State
"""A parameter that does not fit, a condition that is broken, or an unwanted state that is kept."""


@dataclass(frozen=True)
class Goal:
    """Make `patterns` stable by choosing the unknowns of `network`, and each ``?`` in them.

    The `unstable` states, or with `only` all others, must not be stable. There a ``?`` stands for
    both values. A state that is too short gets a ``?`` for each hidden unit at its end.
    """

    network: Hopfield
    patterns: Sequence[State]
    only: bool = False
    unstable: Sequence[State] = ()

    def __post_init__(self) -> None:
        if not self.patterns:
            raise InputError("there are no patterns. Name the states that must be stable.")
        _afford_design(len(self.patterns), self.network.size)
        for key, states in (("patterns", self.patterns), ("unstable", self.unstable)):
            padded = (State(state.ljust(self.network.size, "?")) for state in states)
            object.__setattr__(self, key, tuple(dict.fromkeys(padded)))

    @cached_property
    def family(self) -> Family:
        return Family(self.network)

    @property
    def has_hidden_bits(self) -> bool:
        return not all(pattern.is_complete for pattern in self.patterns)

    def require_whole_patterns(self) -> None:
        if self.has_hidden_bits:
            raise InputError("the inequalities depend on the hidden bits. Give whole patterns.")

    @cached_property
    def required(self) -> list[Condition]:
        """The conditions that hold whatever is chosen."""
        return stability(*(pattern for pattern in self.patterns if pattern.is_complete))

    @cached_property
    def unwanted(self) -> list[State]:
        """The `unstable` states, with each choice of their hidden bits."""
        return [each for state in self.unstable for each in _completions(state, self.network.units)]

    def strictly(self) -> "Goal":
        """Return this goal, with no field allowed to be 0."""
        conventions = replace(self.network.conventions, strict=True)
        return replace(self, network=replace(self.network, conventions=conventions))

    def intruders(self, net: IntegerNet, stored: Sequence[State]) -> list[State]:
        """Return unwanted states that no field of `net` opposes, the most stable first."""
        rows = _rows(self.unwanted, net.size)
        if self.only:
            found = np.where(stable_states(net), 1, net.low).astype(np.int8)
            for row in _rows(stored, net.size):
                found = found[(found != row).any(axis=1)]
            rows = np.concatenate((rows, found))
        margins = _holds(net, rows).min(axis=1)
        order = np.argsort(-margins, kind="stable")[:_MOST_INTRUDERS]
        return self.network.units.states(rows[order[margins[order] >= 0]] > 0)

    def fault_in(self, answer: Hopfield) -> Fault | None:
        """Return the first thing that keeps a network of numbers from meeting the goal."""
        if isinstance(point := self.family.point_of(answer), Misfit):
            return point
        net, stored = self.family.at(point), []

        def broken(state: State) -> list[int]:
            return [unit for unit, hold in enumerate(_holds(net, state.values)) if hold <= 0]

        for pattern in self.patterns:
            state = min(_completions(pattern, answer.units), key=lambda each: len(broken(each)))
            if units := broken(state):
                return Condition(state, units[0])
            stored.append(state)
        return next(iter(self.intruders(net, stored)), None)


def goal_of(
    network: Hopfield,
    patterns: Sequence[State] | None = None,
    only: bool = False,
    unstable: Sequence[State] | None = None,
    hidden: int | None = None,
) -> Goal:
    """Return what an ask demands. A network with no unknowns gives only its size and coding."""
    wanted = network.patterns if patterns is None else patterns
    return Goal(template_of(network, hidden), wanted, only, unstable or ())


def _afford_design(patterns: int, units: int) -> None:
    remedy = "A learning rule such as projection stores larger patterns."
    afford("Designing a network", _TERM_COST * patterns * units**2, remedy)


def _completions(pattern: State, units: Coding) -> list[State]:
    """Return `pattern` with each choice of its hidden bits, in binary order."""
    # Each pattern tries each choice, so even four patterns make 16 cases for every bit.
    afford("Finding hidden bits", 10 * 16 ** pattern.count("?"), "Use at most 8, or give them.")
    choices = product(*(units.marks if mark == "?" else mark for mark in pattern))
    return [State("".join(marks)) for marks in choices]


def _rows(states: Sequence[State], size: int) -> IntArray:
    return State("".join(states)).values.astype(np.int8).reshape(-1, size)


def _holds(net: IntegerNet, states: IntArray) -> IntArray:
    """Return each unit's field, signed so that it is positive where it supports the unit.

    It is doubled, so that a tie that goes one way can count as 1 that way.
    """
    tied = {"on": 1, "off": -1}.get(net.tie, 0)
    return np.asarray(np.where(states > 0, 1, -1) * (2 * net.fields(states) + tied))


class Contradiction(NamedTuple):
    """Conditions that, each times its positive multiplier, add up to something false."""

    multipliers: dict[Condition, int]


class Choice(NamedTuple):
    """One of the `options` must hold.

    If `state` has hidden bits, each option makes it stable with one choice of them. Otherwise
    `state` must not be stable, and each option has one of its units opposed by its field.
    """

    state: State
    options: Sequence[Sequence[Condition]]

    def matters(self, option: int, proof: "Proof") -> bool:
        """Return whether a proof rests on that option."""
        used = (condition for part in contradictions(proof) for condition in part.multipliers)
        if self.state.is_complete:
            return self.options[option][0] in used
        # The choice also makes the pattern's other completions unwanted.
        completions = {each[0].state for each in self.options}
        return any(condition.state in completions for condition in used)


class Split(NamedTuple):
    """A proof for each option of a choice, in order, with that option assumed."""

    choice: Choice
    cases: tuple["Proof", ...]


Proof = Contradiction | Split


def contradictions(proof: Proof) -> Iterator[Contradiction]:
    pending = [proof]
    while pending:
        if isinstance(part := pending.pop(), Split):
            pending += reversed(part.cases)
        else:
            yield part


class Solution(NamedTuple):
    """A `point` that meets the goal; `stored` are the patterns with their hidden bits.

    With a `bound`, no values up to that size give a larger margin, for the same hidden bits and
    the same unit leaving each unwanted state.
    """

    point: Assignment
    stored: tuple[State, ...]
    bound: int | None = None


def is_storable(network: Hopfield) -> bool:
    """Return whether any symmetric weights and thresholds hold a network's patterns strictly."""
    _afford_design(len(network.patterns), network.size)
    return isinstance(attempt(Goal(freed(network), network.patterns).strictly()), Solution)


def attempt(goal: Goal) -> Solution | Proof:
    """Return any solution, or any proof that there is none; raise `LimitError` if neither."""
    if goal.only:
        afford(
            "Ruling out every spurious state",
            3 * PYTHON_STEP * 2**goal.network.size,
            "Use at most 24 units, or name the states that must not be stable.",
        )
    return _plain_contradiction(goal.family, goal.required) or _Search(goal).run()


def find_design(goal: Goal, widest_margin: bool = False) -> Solution | Proof:
    """Return a solution in small numbers or with the largest margin, or a short proof."""
    if widest_margin and goal.family.tie_sign:  # A margin above 0 leaves no tie.
        strict = goal.strictly()
        if isinstance(found := attempt(strict), Solution):
            return _polished(strict, found, widest_margin)
        widest_margin = False
    if isinstance(found := attempt(goal), Solution):
        return _polished(goal, found, widest_margin)
    return shortest_proof(found, goal.family, goal.required)


def _polished(goal: Goal, found: Solution, widest_margin: bool) -> Solution:
    """Choose a good point, and rule out each state that it lets in, until it lets in none."""
    family, centre = goal.family, found.point
    system = [family.form(condition) for condition in stability(*found.stored)]
    solver, first = Solver(system, family.names), family.at(found.point)
    while True:
        bound, chosen = widest(system) if widest_margin else (None, smallest(system, centre))
        point = {**dict.fromkeys(family.names, 0), **chosen}
        if not (intruders := goal.intruders(family.at(point), found.stored)):
            assert satisfies(point, system)
            return Solution(point, found.stored, bound)
        # Leaving each as the first solution does keeps the system solvable.
        exits = _holds(first, _rows(intruders, family.size)).argmin(axis=1)
        for state, unit in zip(intruders, exits.tolist(), strict=True):
            system.append(family.form(Condition(state, unit, supports=False)))
        outcome = solver.decide(system)
        assert not isinstance(outcome, Refutation)
        centre = outcome


@dataclass
class _Branch:
    """A choice on the search's path. The first of its `untried` options is being tried."""

    choice: Choice
    untried: list[int]
    refuted: dict[int, Proof] = field(default_factory=dict)

    @property
    def assumed(self) -> Sequence[Condition]:
        return self.choice.options[self.untried[0]]


class _Search:
    def __init__(self, goal: Goal) -> None:
        self.goal, family = goal, goal.family
        self.solver = Solver([*chain(family.thresholds, *family.weights)], family.names)
        self.path: list[_Branch] = []
        self.trouble: Counter[State] = Counter()

    def run(self) -> Solution | Proof:
        failures, patience = 0, _FIRST_PATIENCE
        with counted_work("Searching for a design", _GAVE_UP) as spend:
            while True:
                spend(_TERM_COST * self.goal.network.size**2)
                assumed = [*chain(self.goal.required, *(branch.assumed for branch in self.path))]
                outcome = self.solver.decide(list(map(self.goal.family.form, assumed)))
                if not isinstance(outcome, Refutation):
                    if not (branch := self.next_branch(outcome)):
                        return Solution(outcome, tuple(self.stored().values()))
                    self.path.append(branch)
                elif proof := self.retreat(_named(outcome, assumed)):
                    return proof
                else:
                    failures += 1
                    if failures > patience:
                        self.path, failures, patience = [], 0, patience * 3 // 2 + 1

    def retreat(self, proof: Proof) -> Proof | None:
        """Move on to the next open case; with none left, return the whole proof."""
        while self.path:
            branch = self.path[-1]
            choice = branch.choice
            if choice.matters(branch.untried[0], proof):
                self.trouble[choice.state] += 1
                branch.refuted[branch.untried.pop(0)] = proof
                if branch.untried:
                    return None
                proof = Split(choice, tuple(case for _, case in sorted(branch.refuted.items())))
            self.path.pop()
        return proof

    def stored(self) -> dict[State, State]:
        """Return the state that stands for each pattern, as far as the hidden bits are chosen."""
        chosen = {branch.choice.state: branch.assumed[0].state for branch in self.path}
        return {x: chosen.get(x, x) for x in self.goal.patterns if x.is_complete or x in chosen}

    def next_branch(self, point: Assignment) -> _Branch | None:
        """Return the next choice to make, unless `point` already meets the goal."""
        goal, stored = self.goal, self.stored()
        states = list(stored.values())
        if pending := [pattern for pattern in goal.patterns if pattern not in stored]:
            pattern = max(pending, key=self.trouble.__getitem__)
            return _hidden_bits(pattern, goal.network.units, states)
        net = goal.family.at(point)
        if intruders := goal.intruders(net, states):
            return _way_out(max(intruders, key=self.trouble.__getitem__), net, states)
        return None


def _hidden_bits(pattern: State, units: Coding, stored: Sequence[State]) -> _Branch:
    """Try first the bits that keep the pattern farthest from the others."""
    states = _completions(pattern, units)
    spread = [sorted(distance(state, other) for other in stored) for state in states]
    order = sorted(range(len(states)), key=spread.__getitem__, reverse=True)
    return _Branch(Choice(pattern, [stability(state) for state in states]), order)


def _way_out(state: State, net: IntegerNet, stored: Sequence[State]) -> _Branch:
    """Try first the units that lead toward the nearest pattern, the least firmly held first."""
    nearest = min(stored, key=lambda other: distance(state, other))
    firmness, units = _holds(net, state.values).tolist(), range(net.size)
    order = sorted(units, key=lambda unit: (state[unit] == nearest[unit], firmness[unit]))
    options = [[Condition(state, unit, supports=False)] for unit in units]
    return _Branch(Choice(state, options), order)


def _named(refutation: Refutation, assumed: Sequence[Condition]) -> Contradiction:
    return Contradiction({assumed[row]: factor for row, factor in refutation.multipliers.items()})


def _refute(family: Family, assumed: Sequence[Condition]) -> Contradiction | None:
    system = [family.form(condition) for condition in assumed]
    # Forms that no sum cancels take any values, and a rank is far cheaper than a program.
    names = unknowns(system)
    rows = [in_integers(form.get(name, 0) for name in names) for form in system]
    if 0 < len(rows) <= len(names) and fmpz_mat(rows).rank() == len(rows):
        return None
    outcome = decide(system)
    return _named(outcome, assumed) if isinstance(outcome, Refutation) else None


def _plain_contradiction(family: Family, required: Sequence[Condition]) -> Contradiction | None:
    """Look where the shortest proofs are, and the cheapest in a large system: at one unit."""
    by_unit = [required[unit :: family.size] for unit in range(family.size)]
    for conditions in by_unit:
        by_field: dict[frozenset[object], Condition] = {}
        for condition in conditions:
            net_input = frozenset(family.net_input(condition.state, condition.unit).items())
            if by_field.setdefault(net_input, condition).sign != condition.sign:
                return Contradiction({by_field[net_input]: 1, condition: 1})
    proofs = (_refute(family, conditions) for conditions in by_unit)
    return next(filter(None, proofs), None) if len(required) > _MANY_CONDITIONS else None


def shortest_proof(proof: Proof, family: Family, assumed: Sequence[Condition]) -> Proof:
    """Return a proof with as few inequalities as a local search finds, unless it is huge."""
    if len(assumed) > _MOST_SHORTENED or len(list(contradictions(proof))) > _MOST_SHORTENED:
        return proof
    if isinstance(proof, Contradiction):
        return _fewest(proof, family, assumed)
    cases = []
    for index, case in enumerate(proof.cases):
        cases.append(shortest_proof(case, family, [*assumed, *proof.choice.options[index]]))
        if not proof.choice.matters(index, cases[-1]):
            return cases[-1]
    return Split(proof.choice, tuple(cases))


def _fewest(best: Contradiction, family: Family, assumed: Sequence[Condition]) -> Contradiction:
    """Look for a condition that is false by itself, then among one unit's, then all but one."""
    for condition in best.multipliers:
        form = family.form(condition)
        if not (form.variable_part or form.is_met({ONE: 1})):
            return Contradiction({condition: 1})
    if len(best.multipliers) <= 2:
        return best
    subsets = [[c for c in assumed if c.unit == unit] for unit in range(family.size)]
    subsets += [[c for c in assumed if c != left_out] for left_out in best.multipliers]
    for subset in subsets:
        other = _refute(family, subset)
        if other and _length(other) < _length(best):
            return _fewest(other, family, assumed)
    return best


def _length(proof: Contradiction) -> tuple[int, int, int]:
    units = {condition.unit for condition in proof.multipliers}
    return len(proof.multipliers), sum(proof.multipliers.values()), len(units)
