"""Proofs that no network exists, which plain arithmetic can check."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hopmap.discrete.design.family import Condition, Family, Values, stability
from hopmap.discrete.design.forms import ONE, unknowns
from hopmap.discrete.design.goal import Pattern
from hopmap.discrete.design.program import Refutation, decide

_MOST_SHORTENED = 150  # Inequalities in a case, and cases in a proof.


@dataclass(frozen=True)
class Contradiction:
    """Conditions that, each times its positive multiplier, add up to 0 > c with c ≥ 0."""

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
    outcome = decide([family.form(condition) for condition in assumed])
    return named(outcome, assumed) if isinstance(outcome, Refutation) else None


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
        if not unknowns([form := family.form(condition)]) and form.get(ONE, 0) <= 0:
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
