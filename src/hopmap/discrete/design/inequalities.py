"""Inequalities as the asks return them. As text an unknown is ``t1``; for people it is θ₁."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from hopmap.discrete.design.family import ONE, Condition, Family, Form
from hopmap.discrete.design.regions import Eliminated, Interval, Range, stable_by_interval
from hopmap.discrete.design.search import Goal
from hopmap.discrete.network import Hopfield
from hopmap.exact.polynomial import for_users, natural_order
from hopmap.exact.states import State
from hopmap.text import values
from hopmap.text.document import Block, Lines, Paragraph, Table, styled_blocks
from hopmap.text.formats import Displayed
from hopmap.text.formula import answer, between, linear, math
from hopmap.text.message import joined, listed, say, together
from hopmap.text.style import Locale, Notation, Style
from hopmap.text.values import Deferred, Text, as_text, styled

if TYPE_CHECKING:
    import sympy

_MOST_UNITS_SIDE_BY_SIDE = 6
_SIGNS = {(1, False): ">", (1, True): "≥", (-1, False): "<", (-1, True): "≤"}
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


class Inequality(NamedTuple):
    """``left > right`` if `sign` is 1, and ``left < right`` if it is −1; or ≥ and ≤."""

    left: Form
    sign: int
    right: Form
    is_weak: bool

    @staticmethod
    def stating(condition: Condition, family: Family) -> "Inequality":
        """Return a condition with the net input on the left, and the threshold on the right."""
        (state, unit, _), sign = condition, condition.sign
        net_input = family.net_input(state, unit)
        return Inequality(net_input, sign, family.thresholds[unit], sign == family.tie_sign)

    @staticmethod
    def of(form: Form) -> "Inequality":
        """Return ``form > 0``."""
        return Inequality(form, 1, Form(), form.is_weak)

    @staticmethod
    def without_minus(form: Form) -> "Inequality":
        """Return ``form > 0`` with no minus sign on an unknown, and an unknown on the left."""
        if left := Form({name: x for name, x in form.variable_part.items() if x > 0}):
            return Inequality(left, 1, left - form, form.is_weak)
        return Inequality(form.variable_part * -1, -1, form - form.variable_part, form.is_weak)

    @property
    def form(self) -> Form:
        return Form.total([(self.sign, self.left), (-self.sign, self.right)]).weak_if(self.is_weak)

    @property
    def relation(self) -> str:
        return _SIGNS[self.sign, self.is_weak]

    def against_zero(self) -> "Inequality":
        """Return this with 0 on the right, so that a condition has the field on the left."""
        return self._replace(left=self.left - self.right, right=Form())

    def formula(self, write: Writer = form_formula) -> Text:
        return between(self.relation, map(write, (self.left, self.right)))


class LaidOut(Displayed):
    """A value that is shown in a line by its `formula`, or laid out in full."""

    style: Style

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
        lines = self.lines(lambda form: style.number(form.parameter))
        return [as_text(line, style) for line in lines]

    def formulas(self) -> list[Text]:
        return self.lines(form_formula)

    def formula(self) -> Text:
        return together(*self.formulas(), gap="; ")

    def sympy(self) -> list["sympy.Rel"]:
        """Return the inequalities as SymPy relations."""
        import sympy

        def relation(row: Inequality) -> sympy.Rel:
            left, right = (for_users(side.parameter) for side in (row.left, row.right))
            return sympy.Rel(left, right, row.relation.translate(_IN_ASCII), evaluate=False)

        return list(map(relation, self.rows))

    def latex(self) -> list[str]:
        """Return the inequalities for LaTeX's math mode."""
        from hopmap.text.latex import latex_math

        style = replace(self.style, locale=_AS_TYPED)
        return [latex_math(styled(row.formula(), style)) for row in self.rows]


class Stability(Inequalities):
    """One inequality for each unit of each pattern of a `goal`."""

    def __init__(self, goal: Goal) -> None:
        goal.require_whole_patterns()
        self.goal = goal
        rows = (Inequality.stating(condition, goal.family) for condition in goal.required)
        super().__init__(rows, goal.network.style())

    def formulas(self) -> list[Text]:
        return [row.against_zero().formula() for row in self.rows]

    def laid_out(self, as_answer: bool = False) -> list[Block]:
        network, cells = self.goal.network, [answer(x) if as_answer else x for x in self.formulas()]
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
            Inequality(each.unknown, sign, end, end.is_weak)
            for each in self.ranges
            for sign, ends in ((1, each.lower), (-1, each.upper))
            for end in ends
        )
        super().__init__([*map(Inequality.without_minus, self.conditions), *bounds], style)

    def lines(self, write: Writer) -> list[Text]:
        lines = [Inequality.without_minus(form).formula(write) for form in self.conditions]
        for is_free, ranges in groupby(self.ranges, key=lambda each: each.is_free):
            if is_free:
                names = listed(write(each.unknown) for each in ranges)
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
        for may_equal, like in groupby(sorted(ends, key=_reading_order), lambda x: x.is_weak):
            first, *others = map(write, like)
            end = math(template, ends=between(",", [first, *others])) if others else first
            yield _End(end, may_equal)

    sides = extremes("max({ends})", bounds.lower), extremes("min({ends})", bounds.upper)
    for lower, upper in zip_longest(*sides):
        yield _enclosed(write(bounds.unknown), lower, upper)


def _reading_order(end: Form) -> tuple[bool, int, str]:
    text = Style().number(end.parameter)
    return end.is_weak, len(text), text


class _End(NamedTuple):
    value: object
    may_equal: bool


def _enclosed(
    name: object, lower: _End | None, upper: _End | None, ascending: bool = False
) -> Text:
    """Return ``0 < a ≤ 1``, ``a ≤ 1``, and ``a > 0`` or, if `ascending`, ``0 < a``."""
    if lower and not (upper or ascending):
        return between(_SIGNS[1, lower.may_equal], [name, lower.value])
    formula = math("{name}", name=name)
    if upper:
        formula = between(_SIGNS[-1, upper.may_equal], [name, upper.value])
    return between(_SIGNS[-1, lower.may_equal], [lower.value, formula]) if lower else formula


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
        rows = list(zip(self._places(), map(answer, cells) if as_answer else cells, strict=True))
        return [Table([say("interval"), say("stable states")], rows, keys=2)]
