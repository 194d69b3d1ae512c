"""What a design must achieve, and proofs that none does, which plain arithmetic can check."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from flint import fmpz_mat

from hopmap.discrete.design.family import Condition, Family, Values, stability
from hopmap.discrete.design.forms import ONE, Form, Point, is_met, unknowns, whole
from hopmap.discrete.design.program import Refutation, decide
from hopmap.exact.integers import IntArray
from hopmap.kernels.integer import IntegerNet
from hopmap.kernels.stable import stable_states
from hopmap.limits import afford

Pattern = tuple[int | None, ...]
"""A wanted state. None is a hidden bit, which may be chosen."""

_MOST_INTRUDERS = 200
_MOST_SHORTENED = 150  # Inequalities in a case, and cases in a proof.
_MANY_CONDITIONS = 150


def complete(pattern: Pattern) -> Values | None:
    """Return `pattern` as a state, unless it has hidden bits."""
    state = tuple(bit for bit in pattern if bit is not None)
    return state if len(state) == len(pattern) else None


def completions(pattern: Pattern, low: int) -> tuple[Values, ...]:
    """Return `pattern` with each choice of its hidden bits, in binary order."""
    # Each pattern tries each choice, so even four patterns make 16 cases for every bit.
    afford("Finding hidden bits", 10 * 16 ** pattern.count(None), "Use at most 8, or give them.")
    return tuple(product(*((low, 1) if bit is None else (bit,) for bit in pattern)))


@dataclass(frozen=True)
class Goal:
    """`patterns` strictly stable; `unstable`, or with `only` all other states, strictly not."""

    family: Family
    patterns: tuple[Pattern, ...]
    only: bool = False
    unstable: tuple[Values, ...] = ()

    def required(self) -> list[Condition]:
        """Return the conditions that hold whatever is chosen."""
        return stability(*(state for p in self.patterns if (state := complete(p))))

    def intruders(self, point: Point, stored: Sequence[Values]) -> list[Values]:
        """Return unwanted states that no field opposes at `point`, the most stable first."""
        if not (self.only or self.unstable):
            return []
        net = self.family.at(point)
        states = np.array(self.unstable, dtype=np.int8).reshape(-1, net.size)
        if self.only:
            found = np.where(stable_states(net), 1, net.low).astype(np.int8)
            for state in stored:
                found = found[(found != state).any(axis=1)]
            states = np.concatenate((states, found))
        margins = holds(net, states).min(axis=1)
        order = np.argsort(-margins, kind="stable")[:_MOST_INTRUDERS]
        return [tuple(state) for state in states[order[margins[order] >= 0]].tolist()]


def holds(net: IntegerNet, states: IntArray) -> IntArray:
    """Return each unit's field, signed so that it is positive where it supports the unit.

    It is doubled, so that a tie that goes one way can count as 1 that way.
    """
    tied = {"on": 1, "off": -1}.get(net.tie, 0)
    return np.asarray(np.where(states > 0, 1, -1) * (2 * net.fields(states) + tied))


@dataclass(frozen=True)
class Contradiction:
    """Conditions that, each times its positive multiplier, add up to something false."""

    multipliers: dict[Condition, int]


@dataclass(frozen=True)
class Escape:
    """`state` must not be stable, so one of its units is opposed by its field."""

    state: Values

    def option(self, unit: int) -> list[Condition]:
        return [Condition(self.state, unit, supports=False)]

    def matters(self, option: int, proof: "Proof") -> bool:
        return self.option(option)[0] in conditions(proof)


@dataclass(frozen=True)
class Completion:
    """`pattern` must be stable with some hidden bits, so one of `states` is stable."""

    pattern: Pattern
    states: tuple[Values, ...]

    def option(self, index: int) -> list[Condition]:
        return stability(self.states[index])

    def matters(self, option: int, proof: "Proof") -> bool:
        # The choice also makes the pattern's other completions unwanted.
        return any(condition.state in self.states for condition in conditions(proof))


Choice = Escape | Completion


@dataclass(frozen=True)
class Split:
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


def conditions(proof: Proof) -> Iterator[Condition]:
    return (condition for part in contradictions(proof) for condition in part.multipliers)


def named(refutation: Refutation, assumed: Sequence[Condition]) -> Contradiction:
    return Contradiction({assumed[row]: factor for row, factor in refutation.multipliers.items()})


def refute(family: Family, assumed: Sequence[Condition]) -> Contradiction | None:
    system = [family.form(condition) for condition in assumed]
    if _are_independent(system):
        return None
    outcome = decide(system)
    return named(outcome, assumed) if isinstance(outcome, Refutation) else None


def _are_independent(system: Sequence[Form]) -> bool:
    """Forms that no sum cancels take any values, and a rank is far cheaper than a program."""
    names = unknowns(system)
    rows = [whole(form.get(name, 0) for name in names) for form in system]
    return 0 < len(rows) <= len(names) and fmpz_mat(rows).rank() == len(rows)


def plain_contradiction(family: Family, required: Sequence[Condition]) -> Contradiction | None:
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


def shortened(proof: Proof, family: Family, assumed: Sequence[Condition]) -> Proof:
    """Return a proof with as few inequalities as a local search finds, unless it is huge."""
    if len(assumed) > _MOST_SHORTENED or len(list(contradictions(proof))) > _MOST_SHORTENED:
        return proof
    if isinstance(proof, Contradiction):
        return _fewest(proof, family, assumed)
    cases = []
    for index, case in enumerate(proof.cases):
        cases.append(shortened(case, family, [*assumed, *proof.choice.option(index)]))
        if not proof.choice.matters(index, cases[-1]):
            return cases[-1]
    return Split(proof.choice, tuple(cases))


def _fewest(best: Contradiction, family: Family, assumed: Sequence[Condition]) -> Contradiction:
    """Look for a condition that is false by itself, then among one unit's, then all but one."""
    for condition in best.multipliers:
        if not unknowns([form := family.form(condition)]) and not is_met(form, {ONE: 1}):
            return Contradiction({condition: 1})
    subsets = [[c for c in assumed if c.unit == unit] for unit in range(family.size)]
    subsets += [[c for c in assumed if c != left_out] for left_out in best.multipliers]
    for subset in subsets if len(best.multipliers) > 2 else ():
        other = refute(family, subset)
        if other and _length(other) < _length(best):
            return _fewest(other, family, assumed)
    return best


def _length(proof: Contradiction) -> tuple[int, int, int]:
    units = {condition.unit for condition in proof.multipliers}
    return len(proof.multipliers), sum(proof.multipliers.values()), len(units)
