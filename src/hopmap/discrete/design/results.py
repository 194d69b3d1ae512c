"""What the asks about design return."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from hopmap.discrete.design.family import Condition, Family
from hopmap.discrete.design.forms import ONE, Form, combine, negated
from hopmap.discrete.design.unknowns import parameter_of
from hopmap.discrete.network import LARGEST_PRINTED_MATRIX, VECTORS, Hopfield
from hopmap.exact.polynomial import for_users
from hopmap.text.document import Block, Lines, Paragraph, Table
from hopmap.text.formats import Displayed, Document
from hopmap.text.formulas import Formula
from hopmap.text.style import Style, listed

if TYPE_CHECKING:
    import sympy


def form_text(form: Form, style: Style) -> str:
    return style.number(parameter_of(form))


class Inequality(NamedTuple):
    """``left > right`` if `sign` is 1, and ``left < right`` if it is −1."""

    left: Form
    sign: int
    right: Form

    @staticmethod
    def stating(condition: Condition, family: Family) -> "Inequality":
        """Return a condition as textbooks write it: the net input against the threshold."""
        state, unit, _ = condition
        return Inequality(family.net_input(state, unit), condition.sign, family.thresholds[unit])

    @staticmethod
    def positive(form: Form) -> "Inequality":
        """Return ``form > 0`` with no minus sign on an unknown, and an unknown on the left."""
        left = {name: x for name, x in form.items() if x > 0 and name != ONE}
        if not left:
            lesser = negated({name: x for name, x in form.items() if name != ONE})
            return Inequality(lesser, -1, {ONE: form.get(ONE, 0)})
        return Inequality(left, 1, combine([(1, left), (-1, form)]))

    @property
    def form(self) -> Form:
        return combine([(self.sign, self.left), (-self.sign, self.right)])

    def text(self, style: Style) -> Formula:
        relation = ">" if self.sign > 0 else "<"
        return Formula(f"{form_text(self.left, style)} {relation} {form_text(self.right, style)}")

    def sympy(self) -> "sympy.Rel":
        import sympy

        sides = (for_users(parameter_of(side)) for side in (self.left, self.right))
        return sympy.Rel(*sides, ">" if self.sign > 0 else "<", evaluate=False)


class System(list[str], Displayed):
    """Strict inequalities: a list of their texts, which also gives them as SymPy and LaTeX."""

    def __init__(self, rows: Iterable[Inequality], style: Style) -> None:
        self.rows, self.style = tuple(rows), style
        super().__init__(self.lines(style))

    def lines(self, style: Style) -> list[str]:
        return [row.text(style) for row in self.rows]

    def sympy(self) -> list["sympy.Rel"]:
        """Return the inequalities as SymPy relations."""
        return [row.sympy() for row in self.rows]

    def latex(self) -> list[str]:
        """Return the inequalities for LaTeX's math mode."""
        return [row.text(self.style).latex() for row in self.rows]

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        return [Lines(self.lines(style or self.style))]


class Stability(System):
    """One inequality for each unit of each pattern."""

    def __init__(self, network: Hopfield, family: Family, conditions: Sequence[Condition]) -> None:
        self.network, self.conditions = network, conditions
        super().__init__((Inequality.stating(c, family) for c in conditions), network.style())

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        lines, tables = iter(self.lines(style or self.style)), []
        for values, group in groupby(self.conditions, key=lambda condition: condition.state):
            rows = [
                [self.network.unit_label(c.unit), "on" if c.sign > 0 else "off", next(lines)]
                for c in group
            ]
            pattern = self.network.units.state(value > 0 for value in values)
            tables.append(Table(["unit", "stays", "if"], rows, title=f"Pattern {pattern}"))
        return tables


@dataclass(frozen=True)
class Range:
    """`name` lies above all of `lower` and below all of `upper`; with neither it is free."""

    name: str
    lower: tuple[Form, ...]
    upper: tuple[Form, ...]

    @property
    def is_free(self) -> bool:
        return not (self.lower or self.upper)

    def inequalities(self) -> list[Inequality]:
        sides = ((1, self.lower), (-1, self.upper))
        return [Inequality({self.name: 1}, sign, end) for sign, ends in sides for end in ends]

    def text(self, style: Style) -> Formula:
        def extreme(function: str, ends: Sequence[Form]) -> str:
            texts = sorted((form_text(end, style) for end in ends), key=lambda x: (len(x), x))
            return f"{function}({style.join(texts)})" if len(texts) > 1 else "".join(texts)

        lower, upper = extreme("max", self.lower), extreme("min", self.upper)
        if not upper:
            return Formula(f"{self.name} > {lower}")
        return Formula(" < ".join(filter(None, (lower, self.name, upper))))


class GeneralSolution(System):
    """Every solution, once: meet `conditions`, then choose a value in each range in turn.

    A range depends only on what comes before it and is never empty. `conditions` is empty unless
    the ranges of the weights would be unreadable; it then stands in their place.
    """

    def __init__(self, conditions: Sequence[Form], ranges: Sequence[Range], style: Style) -> None:
        self.conditions, self.ranges = conditions, ranges
        bounds = (row for each in ranges for row in each.inequalities())
        super().__init__([*map(Inequality.positive, conditions), *bounds], style)

    def lines(self, style: Style) -> list[str]:
        lines: list[str] = [Inequality.positive(form).text(style) for form in self.conditions]
        for is_free, group in groupby(self.ranges, key=lambda each: each.is_free):
            if is_free:
                lines.append(Formula(f"{listed(each.name for each in group)} free"))
            else:
                lines += [each.text(style) for each in group]
        return lines

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        lines, count = self.lines(style or self.style), len(self.conditions)
        if not count:
            return [Paragraph("Choose in this order; no interval is ever empty:"), Lines(lines)]
        return [
            Paragraph(
                "An interval for each weight in turn would be unreadable, so these are the "
                "conditions on the weights, none of them redundant:"
            ),
            Lines(lines[:count]),
            Paragraph("For any such weights, no interval here is empty:"),
            Lines(lines[count:]),
        ]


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

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        network, style = self.network, style or self.network.style()
        if network.size <= LARGEST_PRINTED_MATRIX:
            return network.blocks(style)
        vectors = [f"{k}: {style.join(map(style.number, self[k]))}" for k in VECTORS if k in self]
        return [*network.blocks(style), network.weights.table(style, "Weights"), Lines(vectors)]


class Impossible(Document):
    """No network exists. It counts as false, and prints as the proof."""

    def __bool__(self) -> bool:
        return False
