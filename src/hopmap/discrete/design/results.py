"""What the asks about design return. As text an unknown is ``t1``; for people it is θ₁."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import count, groupby, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from hopmap.discrete.design.family import (
    ONE,
    Condition,
    Family,
    Form,
    combine,
    is_weak,
    negated,
    parameter_of,
    substituted,
    weak_if,
)
from hopmap.discrete.design.regions import (
    Eliminated,
    Interval,
    Range,
    eliminate,
    stable_by_interval,
)
from hopmap.discrete.design.search import (
    Contradiction,
    Goal,
    Proof,
    Solution,
    attempt,
    contradictions,
    find_design,
    shortest_proof,
)
from hopmap.discrete.network import LARGEST_PRINTED_MATRIX, Hopfield
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import for_users, natural_order
from hopmap.exact.states import State
from hopmap.text import values
from hopmap.text.document import Block, Lines, Paragraph, Table, matrix_table, styled_blocks
from hopmap.text.formats import Displayed, Document
from hopmap.text.formula import answer, between, linear, math, strong
from hopmap.text.latex import latex_math
from hopmap.text.message import joined, listed, say, say_count, together
from hopmap.text.style import Locale, Notation, Style
from hopmap.text.values import Deferred, Text, as_text, styled

if TYPE_CHECKING:
    import sympy

_MOST_UNITS_SIDE_BY_SIDE, _MOST_PROOF_ROWS = 6, 600
_IN_ASCII = str.maketrans({"≥": ">=", "≤": "<="})
_AS_TYPED = Locale(notation=Notation({"threshold": "t"}))

Writer = Callable[[Form], object]


@cache
def symbol(name: str) -> Text:
    return Deferred(partial(values.unknown, name))


@cache
def term_order(name: str) -> tuple[bool, bool, list[tuple[str, int]]]:
    """A sort key for the terms of a field: the weights, the thresholds, the constant."""
    return name == ONE, name[:1] != "w", natural_order(name)


def form_formula(form: Form) -> Text:
    names = sorted(form, key=term_order)
    return linear((form[name], None if name == ONE else symbol(name)) for name in names)


def in_files(style: Style) -> Style:
    """Return `style` in English and without the course's notation, as answers are read back."""
    return replace(style, locale=Locale(asks_for_comma=style.comma))


def unit_name(network: Hopfield, unit: int) -> object:
    return network.names[unit] if network.names else unit + 1


def _relation(sign: int, may_equal: bool) -> str:
    greater, less = "≥≤" if may_equal else "><"
    return greater if sign > 0 else less


def _marked(formulas: Sequence[Text], as_answer: bool) -> Sequence[Text]:
    return list(map(answer, formulas)) if as_answer else formulas


class Inequality(NamedTuple):
    """``left > right`` if `sign` is 1, and ``left < right`` if it is −1; or ≥ and ≤."""

    left: Form
    sign: int
    right: Form
    is_weak: bool = False

    @staticmethod
    def stating(condition: Condition, family: Family) -> "Inequality":
        """Return a condition with the net input on the left, and the threshold on the right."""
        (state, unit, _), sign = condition, condition.sign
        net_input = family.net_input(state, unit)
        return Inequality(net_input, sign, family.thresholds[unit], sign == family.tie_sign)

    @staticmethod
    def positive(form: Form) -> "Inequality":
        """Return ``form > 0`` with no minus sign on an unknown, and an unknown on the left."""
        left = {name: x for name, x in form.items() if x > 0 and name != ONE}
        if not left:
            lesser = negated({name: x for name, x in form.items() if name != ONE})
            return Inequality(lesser, -1, {ONE: form.get(ONE, 0)}, is_weak(form))
        return Inequality(left, 1, combine([(1, left), (-1, form)]), is_weak(form))

    @property
    def form(self) -> Form:
        return weak_if(self.is_weak, combine([(self.sign, self.left), (-self.sign, self.right)]))

    @property
    def relation(self) -> str:
        return _relation(self.sign, self.is_weak)

    def against_zero(self) -> "Inequality":
        """Return this with 0 on the right, so that a condition has the field on the left."""
        return Inequality(combine([(1, self.left), (-1, self.right)]), self.sign, {}, self.is_weak)

    def formula(self, write: Writer = form_formula) -> Text:
        return between(self.relation, map(write, (self.left, self.right)))


class LaidOut(Displayed):
    """A value that is shown in a line, or laid out in full."""

    style: Style

    def formula(self) -> Text:
        raise NotImplementedError

    def laid_out(self, as_answer: bool = False) -> list[Block]:
        """Return the blocks, still to be styled."""
        raise NotImplementedError

    def blocks(self) -> Sequence[Block]:
        return styled_blocks(self.laid_out(), self.style)


class Inequalities(list[str], LaidOut):
    """Inequalities: a list of their texts, which also gives them as SymPy and LaTeX."""

    def __init__(self, rows: Iterable[Inequality], style: Style) -> None:
        self.rows, self.style = tuple(rows), style
        super().__init__(self.texts(style))

    def lines(self, write: Writer) -> list[Text]:
        """Return the lines of the list, with `write` for each form in them."""
        return [row.formula(write) for row in self.rows]

    def texts(self, style: Style) -> list[str]:
        style = in_files(style)
        lines = self.lines(lambda form: style.number(parameter_of(form)))
        return [as_text(line, style) for line in lines]

    def formulas(self) -> list[Text]:
        return self.lines(form_formula)

    def formula(self) -> Text:
        return together(*self.formulas(), gap="; ")

    def sympy(self) -> list["sympy.Rel"]:
        """Return the inequalities as SymPy relations."""
        import sympy

        def relation(row: Inequality) -> sympy.Rel:
            left, right = (for_users(parameter_of(side)) for side in (row.left, row.right))
            return sympy.Rel(left, right, row.relation.translate(_IN_ASCII), evaluate=False)

        return list(map(relation, self.rows))

    def latex(self) -> list[str]:
        """Return the inequalities for LaTeX's math mode."""
        style = replace(self.style, locale=_AS_TYPED)
        return [latex_math(styled(row.formula(), style)) for row in self.rows]


class Stability(Inequalities):
    """One inequality for each unit of each pattern of a `goal`."""

    def __init__(self, goal: Goal) -> None:
        if goal.has_hidden_bits:
            raise InputError("the inequalities depend on the hidden bits. Give whole patterns.")
        self.goal = goal
        rows = (Inequality.stating(condition, goal.family) for condition in goal.required)
        super().__init__(rows, goal.network.style())

    def formulas(self) -> list[Text]:
        return [row.against_zero().formula() for row in self.rows]

    def laid_out(self, as_answer: bool = False) -> list[Block]:
        network, cells = self.goal.network, _marked(self.formulas(), as_answer)
        if network.size <= _MOST_UNITS_SIDE_BY_SIDE:
            return [Table(*self.by_pattern(cells))]
        rows = [
            [condition.state, unit_name(network, condition.unit), cell]
            for condition, cell in zip(self.goal.required, cells, strict=True)
        ]
        return [Table([say("pattern"), say("unit"), say("inequality")], rows, keys=2)]

    def by_pattern(self, cells: Sequence[object]) -> tuple[list[object], list[list[object]]]:
        """Return the headings and rows of a table with one of the `cells` for each inequality."""
        network, size = self.goal.network, self.goal.network.size
        units = [say("unit {unit}", unit=unit_name(network, unit)) for unit in range(size)]
        rows = [
            [pattern, *cells[k * size : (k + 1) * size]]
            for k, pattern in enumerate(self.goal.patterns)
        ]
        return [say("pattern"), *units], rows


class GeneralSolution(Inequalities):
    """Every solution, once: meet `conditions`, then choose a value in each of `ranges` in turn."""

    def __init__(self, solution: Eliminated, style: Style) -> None:
        self.conditions, self.ranges = solution
        bounds = (
            Inequality({each.name: 1}, sign, end, is_weak(end))
            for each in self.ranges
            for sign, ends in ((1, each.lower), (-1, each.upper))
            for end in ends
        )
        super().__init__([*map(Inequality.positive, self.conditions), *bounds], style)

    def lines(self, write: Writer) -> list[Text]:
        lines = [Inequality.positive(form).formula(write) for form in self.conditions]
        for is_free, ranges in groupby(self.ranges, key=lambda each: each.is_free):
            if is_free:
                names = listed(write({each.name: 1}) for each in ranges)
                lines.append(say("{unknowns} free", unknowns=names))
            else:
                lines += [line for each in ranges for line in _range_lines(each, write)]
        return lines

    def laid_out(self, as_answer: bool = False) -> list[Block]:
        def shown(lines: Sequence[Text]) -> Block:
            if not as_answer:
                return Lines(lines)
            return Table([say("step"), say("condition")], list(enumerate(map(answer, lines), 1)))

        lines, count = self.formulas(), len(self.conditions)
        if not count:
            return [Paragraph(say("Choose in this order; no interval is empty:")), shown(lines)]
        return [
            Paragraph(say("The weights must meet these conditions, none of them redundant:")),
            shown(lines[:count]),
            Paragraph(say("For any such weights, no interval here is empty:")),
            shown(lines[count:]),
        ]


def _range_lines(bounds: Range, write: Writer) -> Iterator[Text]:
    """Yield ``max(...) < name < min(...)``, with strict ends apart from weak ones."""

    def extremes(template: str, ends: Sequence[Form]) -> Iterator[_End]:
        for may_equal, like in groupby(sorted(ends, key=_reading_order), key=is_weak):
            first, *others = map(write, like)
            end = math(template, ends=between(",", [first, *others])) if others else first
            yield _End(end, may_equal)

    sides = extremes("max({ends})", bounds.lower), extremes("min({ends})", bounds.upper)
    for lower, upper in zip_longest(*sides):
        yield _enclosed(write({bounds.name: 1}), lower, upper)


def _reading_order(end: Form) -> tuple[bool, int, str]:
    text = Style().number(parameter_of(end))
    return is_weak(end), len(text), text


class _End(NamedTuple):
    value: object
    may_equal: bool


def _enclosed(
    name: object, lower: _End | None, upper: _End | None, ascending: bool = False
) -> Text:
    """Return ``0 < a ≤ 1``, ``a ≤ 1``, and ``a > 0`` or, if `ascending`, ``0 < a``."""
    if lower and not (upper or ascending):
        return between(_relation(1, lower.may_equal), [name, lower.value])
    formula = math("{name}", name=name)
    if upper:
        formula = between(_relation(-1, upper.may_equal), [name, upper.value])
    return between(_relation(-1, lower.may_equal), [lower.value, formula]) if lower else formula


def interval_formula(interval: Interval, unknown: object, ascending: bool = False) -> Text:
    lower = None if interval.lower is None else _End(interval.lower, interval.has_lower)
    upper = None if interval.upper is None else _End(interval.upper, interval.has_upper)
    if not (lower or upper):
        return say("any {unknown}", unknown=unknown)
    if interval.lower == interval.upper:
        return between("=", [unknown, interval.lower])
    return _enclosed(unknown, lower, upper, ascending)


class ByInterval(dict[Interval, list[State]], LaidOut):
    """The stable states on each interval of the one unknown `name`, from left to right."""

    def __init__(self, network: Hopfield) -> None:
        super().__init__(stable_by_interval(network))
        self.name, self.style = network.symbols[0], network.style()

    def _places(self) -> list[Text]:
        return [interval_formula(interval, symbol(self.name)) for interval in self]

    def formula(self) -> Text:
        rows = zip(self._places(), map(frozenset, self.values()), strict=True)
        return together(*(together(*row, gap=": ") for row in rows), gap="; ")

    def laid_out(self, as_answer: bool = False) -> list[Block]:
        cells = [joined(states) if states else say("none") for states in self.values()]
        rows = list(zip(self._places(), _marked(cells, as_answer), strict=True))
        return [Table([say("interval"), say("stable states")], rows, keys=2)]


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
        size = sum(len(part.multipliers) for part in contradictions(self.proof))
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
        total = combine((times, forms[condition]) for condition, times in factors.items())
        assert total.keys() <= {ONE} and total.get(ONE, 0) <= 0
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
        rows = [
            [self._reason(c), Inequality(form, 1, {}, is_weak(form))] for c, form in forms.items()
        ]
        columns = [say("condition"), say("inequality")]
        claim = say("These inequalities add up to {total}, which is false.")
        if max(factors.values()) > 1:
            claim = say(
                "These inequalities, each times its factor, add up to {total}, which is false."
            )
            columns.append(say("factor"))
            rows = [[*row, y] for row, y in zip(rows, factors.values(), strict=True)]
        false = Inequality(total, 1, {}, all(map(is_weak, forms.values())))
        yield Paragraph(together(opening, claim.filled(total=false)))
        yield Table(columns, rows, keys=2)

    def _are_neighbours(self, first: Condition, others: Sequence[Condition]) -> bool:
        """Return whether a proof is about two patterns that are one bit apart."""
        state, unit, supports = first
        if self.family.tie_sign or self.family.weights[unit][unit] or not supports:
            return False
        return others == [Condition(self.network.units.flipped(state, unit), unit)]


def design_for(goal: Goal, widest_margin: bool = False) -> Designed | Impossible:
    found = find_design(goal, widest_margin)
    return Designed(goal, found) if isinstance(found, Solution) else Impossible(goal, found)


def general_solution_for(goal: Goal) -> GeneralSolution | Impossible:
    """Return every way to make the patterns stable, whatever other states do."""
    goal = Goal(goal.network, goal.patterns)
    system = [row.form for row in Stability(goal).rows]
    if not isinstance(found := attempt(goal), Solution):
        return Impossible(goal, shortest_proof(found, goal.family, goal.required))
    return GeneralSolution(eliminate(goal.family, system), goal.network.style())
