"""What the asks about design return. As text an unknown is ``t1``; for people it is θ₁."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import count, cycle, groupby, zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

from hopmap.discrete.design.elimination import Eliminated, Range
from hopmap.discrete.design.family import Condition, Family, Values, state_of
from hopmap.discrete.design.forms import ONE, Form, combine, is_weak, negated, parameter_of, weak_if
from hopmap.discrete.design.intervals import Interval
from hopmap.discrete.design.proofs import Choice, Contradiction, Escape, Proof, contradictions
from hopmap.discrete.network import LARGEST_PRINTED_MATRIX, VECTORS, Hopfield
from hopmap.exact.polynomial import Polynomial, for_users, natural_order
from hopmap.exact.states import State
from hopmap.text import printers
from hopmap.text.document import Block, Lines, Paragraph, Table, matrix_table, styled_blocks
from hopmap.text.formats import Displayed, Document
from hopmap.text.formula import answer, between, linear, math, strong
from hopmap.text.message import joined, listed, say, say_count, together
from hopmap.text.style import Locale, Notation, Style
from hopmap.text.values import Text, as_text, styled

if TYPE_CHECKING:
    import sympy

_MOST_UNITS_SIDE_BY_SIDE = 6
_IN_ASCII = str.maketrans({"≥": ">=", "≤": "<="})
_AS_TYPED = Locale(notation=Notation({"threshold": "t"}))


def symbol(name: str) -> Polynomial:
    return Polynomial.symbol(name)


def form_formula(form: Form) -> Text:
    """Return a form in the order of a field: the weights, the thresholds, the constant."""
    names = sorted(form, key=lambda name: (name == ONE, name[:1] != "w", natural_order(name)))
    return linear((form[name], None if name == ONE else symbol(name)) for name in names)


def _form_text(form: Form, style: Style) -> str:
    return style.number(parameter_of(form))


def unit_name(network: Hopfield, unit: int) -> object:
    return network.names[unit] if network.names else unit + 1


def _relation(sign: int, may_equal: bool) -> str:
    greater, less = "≥≤" if may_equal else "><"
    return greater if sign > 0 else less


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

    def formula(self) -> Text:
        return between(self.relation, map(form_formula, (self.left, self.right)))

    def text(self, style: Style) -> str:
        return f"{_form_text(self.left, style)} {self.relation} {_form_text(self.right, style)}"


class Inequalities(list[str], Displayed):
    """Inequalities: a list of their texts, which also gives them as SymPy and LaTeX."""

    def __init__(self, rows: Iterable[Inequality], style: Style) -> None:
        self.rows, self.style = tuple(rows), style
        super().__init__(self.texts(style))

    def texts(self, style: Style) -> list[str]:
        return [row.text(style) for row in self.rows]

    def formulas(self) -> list[Text]:
        return [row.against_zero().formula() for row in self.rows]

    def formula(self) -> Text:
        return together(*self.formulas(), gap="; ")

    def sympy(self) -> list["sympy.Rel"]:
        """Return the inequalities as SymPy relations."""
        import sympy

        def side(form: Form) -> object:
            return for_users(parameter_of(form))

        return [
            sympy.Rel(
                side(row.left), side(row.right), row.relation.translate(_IN_ASCII), evaluate=False
            )
            for row in self.rows
        ]

    def latex(self) -> list[str]:
        """Return the inequalities for LaTeX's math mode."""
        style = replace(self.style, locale=_AS_TYPED)
        return [printers.latex_math(styled(row.formula(), style)) for row in self.rows]

    def laid_out(self, as_answer: bool = False) -> list[Block]:
        """Return the inequalities on several lines, still to be styled."""
        return [Lines(_marked(self.formulas(), as_answer))]

    def blocks(self) -> Sequence[Block]:
        return styled_blocks(self.laid_out(), self.style)


def _marked(formulas: Sequence[Text], as_answer: bool) -> Sequence[Text]:
    return list(map(answer, formulas)) if as_answer else formulas


class Stability(Inequalities):
    """One inequality for each unit of each pattern."""

    def __init__(self, network: Hopfield, family: Family, conditions: Sequence[Condition]) -> None:
        self.network, self.conditions = network, conditions
        super().__init__((Inequality.stating(c, family) for c in conditions), network.style())

    def laid_out(self, as_answer: bool = False) -> list[Block]:
        network, cells = self.network, _marked(self.formulas(), as_answer)
        size, patterns = network.size, [state_of(c.state, network.units) for c in self.conditions]
        names = [unit_name(network, unit) for unit in range(size)]
        if size > _MOST_UNITS_SIDE_BY_SIDE:
            rows = list(zip(patterns, cycle(names), cells, strict=False))
            return [Table([say("pattern"), say("unit"), say("inequality")], rows, keys=2)]
        return [
            Table(
                [say("pattern"), *(say("unit {unit}", unit=name) for name in names)],
                [[patterns[k], *cells[k : k + size]] for k in range(0, len(cells), size)],
            )
        ]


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

    def _lines(self) -> Iterator[Inequality | Range | list[str]]:
        """Yield each condition and each range, but free unknowns that follow each other as one."""
        yield from map(Inequality.positive, self.conditions)
        for is_free, group in groupby(self.ranges, key=lambda each: each.is_free):
            ranges = list(group)
            if is_free:
                yield [each.name for each in ranges]
            else:
                yield from (part for each in ranges for part in _with_like_ends(each))

    def texts(self, style: Style) -> list[str]:
        return [
            f"{listed(line)} free"
            if isinstance(line, list)
            else line.text(style)
            if isinstance(line, Inequality)
            else as_text(_range_formula(line, partial(_form_text, style=style)), style)
            for line in self._lines()
        ]

    def formulas(self) -> list[Text]:
        return list(map(_line_formula, self._lines()))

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


def _with_like_ends(bounds: Range) -> Iterator[Range]:
    """Yield ranges that each have one relation on a side: strict ends apart from weak ones."""
    sides = (
        [tuple(like) for _, like in groupby(sorted(ends, key=is_weak), key=is_weak)]
        for ends in (bounds.lower, bounds.upper)
    )
    return (Range(bounds.name, *ends) for ends in zip_longest(*sides, fillvalue=()))


def _line_formula(line: Inequality | Range | list[str]) -> Text:
    if isinstance(line, list):
        return say("{unknowns} free", unknowns=listed(map(symbol, line)))
    return line.formula() if isinstance(line, Inequality) else _range_formula(line, form_formula)


def _range_formula(bounds: Range, write: Callable[[Form], object]) -> Text:
    def extreme(template: str, ends: Sequence[Form]) -> list[object]:
        ordered = sorted(ends, key=lambda end: (len(text := _form_text(end, Style())), text))
        written = list(map(write, ordered))
        return [math(template, ends=between(",", written))] if len(ends) > 1 else written

    name = write({bounds.name: 1})
    lower, upper = extreme("max({ends})", bounds.lower), extreme("min({ends})", bounds.upper)
    is_weak_below, is_weak_above = (any(map(is_weak, x)) for x in (bounds.lower, bounds.upper))
    if not upper:
        return between(_relation(1, is_weak_below), [name, *lower])
    below = between(_relation(-1, is_weak_above), [name, *upper])
    return between(_relation(-1, is_weak_below), [*lower, below])


class ByInterval(dict[Interval, list[State]], Displayed):
    """The stable states on each interval of the unknown `name`, from left to right."""

    def __init__(self, name: str, table: dict[Interval, list[State]], style: Style) -> None:
        self.name, self.style = name, style
        super().__init__(table)

    def laid_out(self, as_answer: bool = False) -> list[Block]:
        cells = _marked(
            [joined(states) if states else say("none") for states in self.values()], as_answer
        )
        where = (interval_formula(interval, symbol(self.name)) for interval in self)
        rows = list(zip(where, cells, strict=True))
        return [Table([say("interval"), say("stable states")], rows, keys=2)]

    def blocks(self) -> Sequence[Block]:
        return styled_blocks(self.laid_out(), self.style)


def interval_formula(interval: Interval, unknown: object, ascending: bool = False) -> Text:
    """Return ``a > 1`` or, if `ascending`, ``1 < a``."""
    lower, upper = interval.lower, interval.upper
    if lower is None and upper is None:
        return say("any {unknown}", unknown=unknown)
    if lower == upper:
        return between("=", [unknown, lower])
    if upper is None and not ascending:
        return between(_relation(1, interval.has_lower), [unknown, lower])
    below = between(
        _relation(-1, interval.has_upper), [unknown] if upper is None else [unknown, upper]
    )
    return below if lower is None else between(_relation(-1, interval.has_lower), [lower, below])


class Designed(dict[str, Any], Displayed):
    """The `weights` and `thresholds` of `network`, whose `patterns` include any hidden bits.

    `unknowns` holds the chosen values. `bound` is their limit, if the margin was maximised.
    """

    def __init__(self, network: Hopfield, unknowns: dict[str, Fraction], bound: int | None) -> None:
        self.network, self.unknowns, self.bound = network, unknowns, bound
        keys = (key for key in VECTORS if key == "thresholds" or any(getattr(network, key)))
        super().__init__(weights=network.weights, **{k: list(getattr(network, k)) for k in keys})

    @property
    def margin(self) -> Fraction:
        """The least size of a field in a pattern."""
        fields = (h for pattern in self.network.patterns for h in self.network.fields(pattern))
        return Fraction(min(map(abs, fields)))

    def formula(self) -> Text:
        return joined(between("=", [symbol(name), x]) for name, x in self.unknowns.items())

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        """Return the network with all its parameters, however large it is."""
        network, style = self.network, style or self.network.style()
        blocks = list(network.blocks(style))
        if network.size > LARGEST_PRINTED_MATRIX:
            blocks.append(matrix_table(network.weights, say("Weights")))
            if network.terms:
                rows = list(zip(count(1), *(term.values for term in network.terms)))
                blocks.append(Table([say("unit"), *(term.letter for term in network.terms)], rows))
        return styled_blocks(blocks, style)


class Impossible(Document):
    """No network exists. It counts as false, and prints as its `proof`."""

    def __init__(self, proof: Proof, network: Hopfield, family: Family) -> None:
        self.proof, self.network, self.family = proof, network, family
        super().__init__(self.laid_out(), network.style())

    def __bool__(self) -> bool:
        return False

    def formula(self) -> Text:
        return say("impossible")

    def laid_out(self, verdict: Text | None = None) -> list[Block]:
        """Return the `verdict` and then the proof, still to be styled."""
        first, *rest = told_proof(self.proof, self.network, self.family)
        assert isinstance(first, Paragraph)
        return [Paragraph(together(verdict or say("Impossible."), first.text)), *rest]


_MOST_PROOF_ROWS = 600


def told_proof(proof: Proof, network: Hopfield, family: Family) -> list[Block]:
    size = sum(len(part.multipliers) for part in contradictions(proof))
    if size <= _MOST_PROOF_ROWS:
        return list(_Prover(network, family).blocks(proof, ()))
    too_long = say_count(
        "The proof adds up {n} inequality, which is too long to print.",
        "The proof adds up {n} inequalities, which is too long to print.",
        size,
    )
    return [Paragraph(too_long)]


@dataclass(frozen=True)
class _Prover:
    """Tells a proof in sentences and sums that a student can follow."""

    network: Hopfield
    family: Family

    def state(self, values: Values) -> State:
        return state_of(values, self.network.units)

    def blocks(self, proof: Proof, case: tuple[int, ...]) -> Iterator[Block]:
        if isinstance(proof, Contradiction):
            yield from self.contradiction(proof)
            return
        opening, assumptions = self.alternatives(proof.choice)
        yield Paragraph(opening)
        for number, (assumption, part) in enumerate(zip(assumptions, proof.cases, strict=True), 1):
            label = say("Case {number}.", number=".".join(map(str, (*case, number))))
            first, *rest = self.blocks(part, (*case, number))
            assert isinstance(first, Paragraph)
            yield from (Paragraph(together(strong(label), assumption, first.text)), *rest)

    def alternatives(self, choice: Choice) -> tuple[Text, list[Text]]:
        if isinstance(choice, Escape):
            opening = say(
                "The state {state} must not be stable, so one of its units must flip.",
                state=self.state(choice.state),
            )
            return opening, [self.reason(*choice.option(i)) for i in range(self.family.size)]
        marks = zip(choice.pattern, self.state(choice.states[0]), strict=True)
        pattern = State("".join("?" if bit is None else mark for bit, mark in marks))
        opening = say("The pattern {state} must be stable with some hidden bits.", state=pattern)
        return opening, [
            say("It is stored as {state}.", state=self.state(x)) for x in choice.states
        ]

    def reason(self, condition: Condition) -> Text:
        sentence = {
            (True, 1): say("Unit {unit} stays on in {state}."),
            (True, -1): say("Unit {unit} stays off in {state}."),
            (False, 1): say("Unit {unit} turns on in {state}."),
            (False, -1): say("Unit {unit} turns off in {state}."),
        }[condition.supports, condition.sign]
        unit = unit_name(self.network, condition.unit)
        return sentence.filled(unit=unit, state=self.state(condition.state))

    def contradiction(self, proof: Contradiction) -> Iterator[Block]:
        forms = {condition: self.family.form(condition) for condition in proof.multipliers}
        total = combine((times, forms[c]) for c, times in proof.multipliers.items())
        assert total.keys() <= {ONE} and total.get(ONE, 0) <= 0
        if neighbours := self.neighbours(list(forms)):
            yield Paragraph(neighbours)
        elif len(forms) == 1:
            (condition,) = forms
            needed = Inequality.stating(condition, self.family).against_zero()
            falsehood = say("That needs {inequality}, which is false.", inequality=needed)
            yield Paragraph(together(self.reason(condition), falsehood))
        else:
            rows = [
                [self.reason(c), Inequality(form, 1, {}, is_weak(form))]
                for c, form in forms.items()
            ]
            columns = [say("condition"), say("inequality")]
            claim = say("These inequalities add up to {total}, which is false.")
            if max(proof.multipliers.values()) > 1:
                claim = say(
                    "These inequalities, each times its factor, add up to {total}, which is false."
                )
                columns.append(say("factor"))
                rows = [[*row, y] for row, y in zip(rows, proof.multipliers.values(), strict=True)]
            yield Paragraph(
                claim.filled(total=Inequality(total, 1, {}, all(map(is_weak, forms.values()))))
            )
            yield Table(columns, rows, keys=2)

    def neighbours(self, conditions: Sequence[Condition]) -> Text | None:
        """Return the proof for two patterns that are one bit apart, if that is what it is."""
        if (
            self.family.tie_sign
            or len(conditions) != 2
            or not all(condition.supports for condition in conditions)
        ):
            return None
        (first, unit, _), (second, other, _) = conditions
        differing = [i for i, (a, b) in enumerate(zip(first, second, strict=True)) if a != b]
        if differing != [unit] or other != unit or self.family.weights[unit][unit]:
            return None
        return say(
            "The states {first} and {second} differ only in unit {unit}, so they give it the same "
            "field $h_{i} = {field}$. That field cannot be both negative and positive.",
            first=self.state(first),
            second=self.state(second),
            unit=unit_name(self.network, unit),
            i=unit + 1,
            field=form_formula(Inequality.stating(conditions[0], self.family).against_zero().left),
        )
