"""Proofs of impossibility, in words and sums that a student can follow."""

from collections.abc import Iterator
from dataclasses import dataclass

from hopmap.discrete.design.family import Condition, Family, Values
from hopmap.discrete.design.forms import ONE, combine
from hopmap.discrete.design.proofs import Contradiction, Escape, Proof, Split, contradictions
from hopmap.discrete.design.results import Inequality
from hopmap.discrete.design.unknowns import state_of
from hopmap.discrete.network import Hopfield
from hopmap.text.document import Block, Paragraph, Table
from hopmap.text.style import Style

_MOST_ROWS_SHOWN = 600


def explained(proof: Proof, network: Hopfield, family: Family, style: Style) -> list[Block]:
    sizes = [len(part.multipliers) for part in contradictions(proof)]
    if sum(sizes) <= _MOST_ROWS_SHOWN:
        return list(_Explainer(network, family, style).blocks(proof, "Case "))
    cases = f" in {len(sizes):,} cases" * (len(sizes) > 1)
    return [
        Paragraph(
            f"The proof, in exact arithmetic, adds up {sum(sizes):,} inequalities{cases}, "
            "which is too many to print."
        )
    ]


@dataclass(frozen=True)
class _Explainer:
    network: Hopfield
    family: Family
    style: Style

    def text(self, state: Values) -> str:
        return state_of(state, self.network.units)

    def blocks(self, proof: Proof, prefix: str) -> Iterator[Block]:
        if isinstance(proof, Contradiction):
            yield from self.sum(proof)
            return
        opening, assumptions = self.alternatives(proof)
        yield Paragraph(opening)
        for number, (assumption, case) in enumerate(zip(assumptions, proof.cases, strict=True), 1):
            yield Paragraph(f"{prefix}{number}: {assumption}.")
            yield from self.blocks(case, f"{prefix}{number}.")

    def alternatives(self, split: Split) -> tuple[str, list[str]]:
        choice = split.choice
        if isinstance(choice, Escape):
            state, units = self.text(choice.state), range(self.family.size)
            return (
                f"{state} must not be stable, so some unit's field must oppose it. "
                "Each case fails.",
                [self.reason(choice.option(unit)[0]) for unit in units],
            )
        marks = zip(choice.pattern, self.text(choice.states[0]), strict=True)
        pattern = "".join("?" if bit is None else mark for bit, mark in marks)
        return (
            f"{pattern} must be stable with some hidden bits. Each case fails.",
            [f"it is stored as {self.text(state)}" for state in choice.states],
        )

    def reason(self, condition: Condition) -> str:
        verb = "stays" if condition.supports else "turns"
        value = "on" if condition.sign > 0 else "off"
        unit = self.network.unit_label(condition.unit)
        return f"unit {unit} {verb} {value} in {self.text(condition.state)}"

    def sum(self, proof: Contradiction) -> Iterator[Block]:
        terms, rows = [], []
        for condition, multiplier in proof.multipliers.items():
            left, sign, right = Inequality.stating(condition, self.family)
            row = Inequality(left, 1, right) if sign > 0 else Inequality(right, 1, left)
            terms.append((multiplier, row))
            rows.append(
                [self.style.number(multiplier), row.text(self.style), self.reason(condition)]
            )
        greater = combine((multiplier, row.left) for multiplier, row in terms)
        lesser = combine((multiplier, row.right) for multiplier, row in terms)
        excess = combine([(1, lesser), (-1, greater)])
        assert excess.keys() <= {ONE} and excess.get(ONE, 0) >= 0
        total, false = (
            Inequality(a, 1, b).text(self.style) for a, b in ((greater, lesser), ({}, excess))
        )
        yield Table(["times", "inequality", "because"], rows)
        sums = ", that is ".join(dict.fromkeys((total, false)))
        yield Paragraph(
            f"The sum is {sums}, which is false." if len(rows) > 1 else f"But {total} is false."
        )
        if not excess and (remark := self.one_bit_apart(list(proof.multipliers))):
            yield Paragraph(remark)

    def one_bit_apart(self, conditions: list[Condition]) -> str:
        if len(conditions) != 2 or not all(condition.supports for condition in conditions):
            return ""
        (first, unit, _), (second, other, _) = conditions
        differing = [i for i, (a, b) in enumerate(zip(first, second, strict=True)) if a != b]
        if differing != [unit] or other != unit or self.family.weights[unit][unit]:
            return ""
        return (
            f"{self.text(first)} and {self.text(second)} differ only in unit "
            f"{self.network.unit_label(unit)}, which has the same field in both. Only a tie could "
            "hold both: a field of exactly 0, under tie = keep."
        )
