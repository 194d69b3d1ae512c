"""What a design comes to: a network, or the proof that there is none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import count

from hopmap.discrete.design import search
from hopmap.discrete.design.family import ONE, Condition, Form, substituted
from hopmap.discrete.design.inequalities import (
    GeneralSolution,
    Inequality,
    LaidOut,
    form_formula,
    symbol,
    unit_name,
)
from hopmap.discrete.design.regions import eliminate
from hopmap.discrete.design.search import Contradiction, Goal, Proof, Solution
from hopmap.discrete.network import LARGEST_PRINTED_MATRIX
from hopmap.exact.matrix import Matrix
from hopmap.text.document import Block, Paragraph, Table, matrix_table, styled_blocks
from hopmap.text.formats import Document
from hopmap.text.formula import between, strong
from hopmap.text.message import joined, say, say_count, together
from hopmap.text.style import Style
from hopmap.text.values import Text

_MOST_PROOF_ROWS = 600


class Designed(dict[str, Matrix | list[Fraction]], LaidOut):
    """The `weights` and `thresholds` of `network`, whose `patterns` include any hidden bits.

    `unknowns` holds the chosen values. `bound` is their limit, if the margin was maximised.
    """

    def __init__(self, goal: Goal, found: Solution) -> None:
        point, template = found.point, goal.network
        self.unknowns = {name: Fraction(point[name], point[ONE]) for name in goal.family.names}
        labels = template.labels if found.stored == template.patterns else ()
        network = substituted(template, self.unknowns)
        self.network = replace(network, patterns=found.stored, labels=labels)
        self.bound, self.style = found.bound, network.style()
        super().__init__(weights=network.weights, thresholds=list(network.thresholds))
        for key, vector in (("biases", network.biases), ("inputs", network.inputs)):
            if any(vector):
                self[key] = list(vector)

    @property
    def margin(self) -> Fraction:
        """The least size of a field in a pattern."""
        fields = (h for pattern in self.network.patterns for h in self.network.fields(pattern))
        return Fraction(min(map(abs, fields)))

    def formula(self) -> Text:
        return joined(between("=", [symbol(name), x]) for name, x in self.unknowns.items())

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        """Return the network with all its parameters, however large it is."""
        network, style = self.network, style or self.style
        blocks = list(network.blocks(style))
        if network.size > LARGEST_PRINTED_MATRIX:
            blocks.append(matrix_table(network.weights, say("Weights")))
            if network.terms:
                rows = list(zip(count(1), *(term.values for term in network.terms)))
                blocks.append(Table([say("unit"), *(term.letter for term in network.terms)], rows))
        return styled_blocks(blocks, style)


class Impossible(Document):
    """No network meets the `goal`. It counts as false, and prints as its `proof`."""

    def __init__(self, goal: Goal, proof: Proof) -> None:
        self.network, self.family, self.proof = goal.network, goal.family, proof
        super().__init__(self.laid_out(), goal.network.style())

    def __bool__(self) -> bool:
        return False

    def formula(self) -> Text:
        return say("impossible")

    def laid_out(self, verdict: Text | None = None) -> list[Block]:
        """Return the `verdict` and then the proof, still to be styled."""
        verdict = verdict or say("Impossible.")
        size = sum(len(part.multipliers) for part in search.contradictions(self.proof))
        if size <= _MOST_PROOF_ROWS:
            return list(self._told(self.proof, verdict, ()))
        too_long = say_count(
            "The proof adds up {n} inequality, which is too long to print.",
            "The proof adds up {n} inequalities, which is too long to print.",
            size,
        )
        return [Paragraph(together(verdict, too_long))]

    def _told(self, proof: Proof, opening: Text, case: tuple[int, ...]) -> Iterator[Block]:
        """Yield a proof in sentences and sums that a student can follow."""
        if isinstance(proof, Contradiction):
            yield from self._contradiction(proof.multipliers, opening)
            return
        state, firsts = proof.choice.state, [option[0] for option in proof.choice.options]
        if state.is_complete:
            need = say("The state {state} must not be stable, so one of its units must flip.")
            assumptions = list(map(self._reason, firsts))
        else:
            need = say("The pattern {state} must be stable with some hidden bits.")
            assumptions = [say("It is stored as {state}.", state=x.state) for x in firsts]
        yield Paragraph(together(opening, need.filled(state=state)))
        for number, (assumption, part) in enumerate(zip(assumptions, proof.cases, strict=True), 1):
            label = say("Case {number}.", number=".".join(map(str, (*case, number))))
            yield from self._told(part, together(strong(label), assumption), (*case, number))

    def _reason(self, condition: Condition) -> Text:
        sentence = {
            (True, 1): say("Unit {unit} stays on in {state}."),
            (True, -1): say("Unit {unit} stays off in {state}."),
            (False, 1): say("Unit {unit} turns on in {state}."),
            (False, -1): say("Unit {unit} turns off in {state}."),
        }[condition.supports, condition.sign]
        return sentence.filled(unit=unit_name(self.network, condition.unit), state=condition.state)

    def _contradiction(self, factors: Mapping[Condition, int], opening: Text) -> Iterator[Block]:
        forms = {condition: self.family.form(condition) for condition in factors}
        total = Form.total((times, forms[condition]) for condition, times in factors.items())
        assert total.keys() <= {ONE} and total[ONE] <= 0
        first, *others = factors
        needed = Inequality.stating(first, self.family).against_zero()
        if not others:
            falsehood = say("That needs {inequality}, which is false.", inequality=needed)
            yield Paragraph(together(opening, self._reason(first), falsehood))
            return
        if self._are_neighbours(first, others):
            reason = say(
                "The states {first} and {second} differ only in unit {unit}, so they give it the "
                "same field $h_{i} = {field}$. That field cannot be both negative and positive.",
                first=first.state,
                second=others[0].state,
                unit=unit_name(self.network, first.unit),
                i=first.unit + 1,
                field=form_formula(needed.left),
            )
            yield Paragraph(together(opening, reason))
            return
        rows = [[self._reason(condition), Inequality.of(x)] for condition, x in forms.items()]
        columns = [say("condition"), say("inequality")]
        claim = say("These inequalities add up to {total}, which is false.")
        if max(factors.values()) > 1:
            claim = say(
                "These inequalities, each times its factor, add up to {total}, which is false."
            )
            columns.append(say("factor"))
            rows = [[*row, y] for row, y in zip(rows, factors.values(), strict=True)]
        false = Inequality.of(total.weak_if(all(form.is_weak for form in forms.values())))
        yield Paragraph(together(opening, claim.filled(total=false)))
        yield Table(columns, rows, keys=2)

    def _are_neighbours(self, first: Condition, others: Sequence[Condition]) -> bool:
        """Return whether a proof is about two patterns that are one bit apart."""
        state, unit, supports = first
        if self.family.tie_sign or self.family.weights[unit][unit] or not supports:
            return False
        return others == [Condition(self.network.units.flipped(state, unit), unit)]


def design_for(goal: Goal, widest_margin: bool = False) -> Designed | Impossible:
    found = search.find_design(goal, widest_margin)
    return Designed(goal, found) if isinstance(found, Solution) else Impossible(goal, found)


def general_solution_for(goal: Goal) -> GeneralSolution | Impossible:
    """Return every way to make the patterns stable, whatever other states do."""
    goal = Goal(goal.network, goal.patterns)
    goal.require_whole_patterns()
    if not isinstance(found := search.attempt(goal), Solution):
        return Impossible(goal, search.shortest_proof(found, goal.family, goal.required))
    system = list(map(goal.family.form, goal.required))
    return GeneralSolution(eliminate(goal.family, system), goal.network.style())
