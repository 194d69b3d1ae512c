"""How answers about design are judged, and their boxes: systems, designs, states by interval."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice, pairwise
from typing import Any

from hopmap.asks.blanks import MISSING, MOST_BOXES_ACROSS, Blank, Box, line
from hopmap.asks.catalogue import EssayKind
from hopmap.asks.compounds import MATRIX, STATES
from hopmap.asks.kinds import CORRECT, NUMBER, Boolean, Comparison, Context, Kind
from hopmap.discrete.design.family import ONE, Family, Form, Misfit, satisfies, template_of
from hopmap.discrete.design.inequalities import (
    ByInterval,
    Inequalities,
    Inequality,
    LaidOut,
    Stability,
    form_formula,
    in_files,
    interval_formula,
    symbol,
    term_order,
    unit_name,
)
from hopmap.discrete.design.reading import Claim, read_design, read_system
from hopmap.discrete.design.regions import Interval
from hopmap.discrete.design.results import Designed, Impossible
from hopmap.discrete.design.search import Fault, goal_of
from hopmap.discrete.design.solver import Refutation, Solver, decide
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.read.grammar import unwrapped
from hopmap.read.inequalities import read_cases
from hopmap.read.plain import shortened
from hopmap.read.tables import read_items
from hopmap.read.words import IMPOSSIBLE, NO, NONE, says
from hopmap.text.document import Block
from hopmap.text.formula import chain, math
from hopmap.text.message import say, say_as, together
from hopmap.text.style import Style
from hopmap.text.values import Text, as_text

_IMPOSSIBLE = "impossible"
_MOST_INEQUALITIES, _MOST_UNITS_ACROSS, _LINES = 24, 4, 4
# In words, because Moodle drops a < and what follows it from a download.
_SIGNS = {
    ">": say_as("a field is", "positive"),
    "<": say_as("a field is", "negative"),
    "≥": say_as("a field is", "positive or 0"),
    "≤": say_as("a field is", "negative or 0"),
}


class _LaidOutKind(Kind):
    """A kind whose values lay themselves out."""

    def blocks(self, value: LaidOut | Impossible, style: Style) -> list[Block]:
        return list(value.blocks(style)) if isinstance(value, Designed) else value.laid_out()

    def blank(self, value: Any, context: Context) -> Blank:
        return line(self, value, _LINES)


class _System(_LaidOutKind):
    """Inequalities. Any system with the same solutions is right."""

    def read(self, raw: object, context: Context) -> list[Claim]:
        if _denies(raw):
            return [Claim(Form(), _IMPOSSIBLE)]
        symbols = template_of(context.network).symbols
        texts = [unwrapped(raw)] if isinstance(raw, str) else map(str, read_items(raw))
        if not (claims := read_system("; ".join(texts), symbols)):
            raise InputError("it has no inequality. Write each like w12 + w13 > t1.")
        return claims

    def compare(
        self, answer: list[Claim], truth: Inequalities | Impossible, context: Context
    ) -> Comparison:
        if isinstance(truth, Impossible):
            return _compared(answer, [Inequality.of(Form())])
        return _compared(answer, [row.against_zero() for row in truth.rows])

    def solves(self, answer: list[Claim], system: list[Claim], context: Context) -> bool:
        try:
            return _compared(answer, [Inequality.of(x.form) for x in system]).is_right
        except InputError:
            return False

    def plain(self, value: Inequalities | Impossible, style: Style) -> list[str] | str:
        return value.texts(style) if isinstance(value, Inequalities) else _IMPOSSIBLE

    def blank(self, value: Inequalities | Impossible, context: Context) -> Blank:
        if isinstance(value, Stability) and len(value.rows) <= _MOST_INEQUALITIES:
            return replace(_factor_boxes(value), handwritten=_inequality_boxes(value))
        return super().blank(value, context)


def _compared(answer: Sequence[Claim], rows: Sequence[Inequality]) -> Comparison:
    true = {row.form.identity: row for row in rows}
    written = {claim.form.identity: claim.form for claim in answer}
    extra = [claim for claim in answer if claim.form.identity not in true]
    missing = [row for key, row in true.items() if key not in written]
    if not (extra or missing):
        return CORRECT
    truth, claimed = [row.form for row in true.values()], list(written.values())
    solver = Solver([*truth, *claimed])
    share = Fraction(len(true) - len(missing), len(true) + max(len(extra) - len(missing), 0))
    for claim in extra:
        if not solver.implies(truth, claim.form):
            if claim.text == _IMPOSSIBLE:
                return Comparison("wrong", say("There are solutions."), share)
            detail = say("“{inequality}” does not follow.")
            if claim.form.weak_if(True).identity in true:
                detail = say("“{inequality}” must allow equality.")
            return Comparison("wrong", detail.filled(inequality=shortened(claim.text)), share)
    for row in missing:
        if not solver.implies(claimed, row.form):
            if not row.form:
                return Comparison("wrong", say("There is no solution."), share)
            detail = say("The inequality {inequality} is missing.")
            if row.form.weak_if(True).identity in written:
                detail = say("The inequality {inequality} must be strict.")
            return Comparison("wrong", detail.filled(inequality=row), share)
    strays = [claim for claim in extra if claim.form.variable_part]
    if strays and solver.implies(truth, Form()):
        # All contradictory systems are equivalent, so equivalence says nothing of mistakes.
        raise InputError(
            f"like the true system it has no solution, but '{shortened(strays[0].text)}' is "
            "not one of the conditions. A person should judge it."
        )
    return CORRECT


def _factor_boxes(system: Stability) -> Blank:
    """Return a row for each unit of each pattern: the factors in its field, and its sign."""
    family, conditions = system.goal.family, system.goal.required
    terms = [_terms(family, condition.unit) for condition in conditions]
    widest = max(map(len, terms))
    is_strict = not any(row.is_weak for row in system.rows)
    choices = list(_SIGNS.items())[: 2 if is_strict else None]
    rows = []
    for (state, unit, _), row, names in zip(conditions, system.rows, terms, strict=True):
        field, cells = row.against_zero().left, [state, unit_name(family.network, unit)]
        for name in names:
            factor = "" if name == ONE else math("·{unknown}", unknown=symbol(name))
            label = factor if name == names[-1] else math("{term} +", term=factor)
            cells += [Box("number", NUMBER, field[name]), label]
        padding = [""] * 2 * (widest - len(names))
        rows.append([*cells, *padding, Box("choice", EssayKind(), row.relation, choices)])

    def inequalities(texts: Iterator[str]) -> Iterator[str]:
        for names in terms:
            *factors, sign = islice(texts, len(names) + 1)
            pairs = zip(factors, names, strict=True)
            products = [f"({x})" if name == ONE else f"({x})*{name}" for x, name in pairs if x]
            if products or sign:
                yield f"{' + '.join(products) or 0} {sign or MISSING} 0"

    columns = [say("pattern"), say("unit"), say("field"), *[""] * (2 * widest - 1), say("sign")]
    return Blank(rows, lambda texts: "; ".join(inequalities(iter(texts))), columns)


def _terms(family: Family, unit: int) -> list[str]:
    """Return what the field of a unit may hold in any state."""
    forms = [*family.weights[unit], family.thresholds[unit]]
    return sorted({name for form in forms for name in form} or {ONE}, key=term_order)


def _inequality_boxes(system: Stability) -> Blank:
    columns, rows = system.by_pattern([Box("line", EssayKind(), x) for x in system.formulas()])
    if system.goal.network.size > _MOST_UNITS_ACROSS:
        columns, *rows = map(list, zip(columns, *rows, strict=True))
    return Blank(rows, lambda texts: "; ".join(filter(None, texts)), columns)


def _denies(raw: object) -> bool:
    """Return whether an answer says that there is no solution."""
    if isinstance(raw, str | bool):
        return raw == "∅" or says(str(raw), IMPOSSIBLE, NO, NONE)
    return isinstance(raw, Impossible)


class _Design(_LaidOutKind):
    """Weights and thresholds, or values of the unknowns. An unknown that is left out is 0."""

    def read(self, raw: object, context: Context) -> Hopfield | None:
        if _denies(raw):
            return None
        return read_design(raw, template_of(context.network, context.arguments.get("hidden")))

    def compare(
        self, answer: Hopfield | None, truth: Designed | Impossible, context: Context
    ) -> Comparison:
        if answer is None:
            return Comparison("wrong", say("Such a network exists.")) if truth else CORRECT
        demands = {key: x for key, x in context.arguments.items() if key != "margin"}
        goal = goal_of(replace(context.network, conventions=truth.network.conventions), **demands)
        if (fault := goal.fault_in(answer)) is None:
            return CORRECT
        denial = None if truth else say("No such network exists.")
        return Comparison("wrong", together(denial, _told(fault, answer, goal.family)))

    def solves(self, answer: Hopfield | None, system: list[Claim], context: Context) -> bool:
        forms = [claim.form for claim in system]
        if answer is None:
            return isinstance(decide(forms), Refutation)
        point = Family(template_of(context.network)).point_of(answer)
        return not isinstance(point, Misfit) and satisfies(point, forms)

    def plain(self, value: Designed | Impossible, style: Style) -> dict[str, object] | str:
        if isinstance(value, Impossible):
            return _IMPOSSIBLE
        vectors = {key: list(map(style.number, value[key])) for key in VECTORS if key in value}
        return {"weights": MATRIX.plain(value.network.weights, style), **vectors}

    def blank(self, value: Designed | Impossible, context: Context) -> Blank:
        """Return a box under each unknown, and one to tick if there is no solution."""
        names = Family(template_of(context.network, context.arguments.get("hidden"))).names
        if not 0 < len(names) <= 2 * MOST_BOXES_ACROSS:
            return super().blank(value, context)
        values = value.unknowns if isinstance(value, Designed) else {}
        boxes = [Box("number", NUMBER, values.get(name)) for name in names]

        def joined(texts: Sequence[str]) -> str:
            given = [f"{name} = {text}" for name, text in zip(names, texts, strict=False) if text]
            return _IMPOSSIBLE if texts[-1] else "; ".join(given)

        row = [say("value"), *boxes, Box("tick", Boolean(), not value)]
        columns = [say("unknown"), *map(symbol, names), say("impossible")]
        return Blank([row], joined, columns, is_example=True)


def _told(fault: Fault, answer: Hopfield, family: Family) -> Text:
    if isinstance(fault, State):
        return say("The state {state} must not be stable, but no field opposes it.", state=fault)
    if isinstance(fault, Misfit):
        return say(
            "The value of {parameter} must be {needed}, not {given}.",
            parameter=symbol(fault.name),
            needed=chain(form_formula(fault.form), form_formula(fault.needed)),
            given=form_formula(fault.given),
        )
    field = answer.fields(fault.state)[fault.unit]
    breach = say(
        "In the state {state}, unit {unit} needs {inequality}, but its field is {field}.",
        state=fault.state,
        unit=unit_name(answer, fault.unit),
        inequality=Inequality.stating(fault, family).against_zero(),
        field=field,
    )
    return together(breach, None if field else say("A tie is not enough."))


Piece = tuple[list[Form], frozenset[State]]


class _Intervals(_LaidOutKind):
    """States by interval, written ``a < 0: {01}; a ≥ 0: {01, 11}``. Intervals may overlap."""

    def read(self, raw: object, context: Context) -> list[Piece]:
        if isinstance(raw, Mapping):
            pairs = list(raw.items())
        else:
            text = "; ".join(map(str, raw)) if isinstance(raw, list | tuple) else str(raw)
            pairs = read_cases(text)
        found = []
        (name,) = symbols = context.network.symbols
        for key, states in pairs:
            where = str(interval_formula(key, name) if isinstance(key, Interval) else key)
            with located(shortened(where)):
                if not where.strip():
                    raise InputError("an interval is missing. Write each like a < 0: {01, 11}.")
                system = [claim.form for claim in read_system(where, symbols)]
                found.append((system, STATES.read(states, context)))
        return found

    def compare(self, answer: list[Piece], truth: ByInterval, context: Context) -> Comparison:
        name = truth.name
        forms = (form for system, _ in answer for form in system)
        roots = {Fraction(-form[ONE], form[name]) for form in forms if name in form}
        roots |= {each.lower for each in truth if each.lower is not None}
        ends = sorted(roots) or [Fraction(0)]
        samples = [ends[0] - 1, *ends, *((a + b) / 2 for a, b in pairwise(ends)), ends[-1] + 1]
        faults: dict[Interval, Text] = {}
        for x in sorted(samples):
            interval = next(each for each in truth if x in each)
            here = (states for system, states in answer if satisfies({name: x, ONE: 1}, system))
            part = STATES.compare(frozenset().union(*here), truth[interval], context)
            if not part.is_right:
                place = say("It is wrong at ${unknown} = {x}$.", unknown=symbol(name), x=x)
                faults.setdefault(interval, together(place, part.detail))
        share = 1 - Fraction(len(faults), len(truth))
        return Comparison("wrong", next(iter(faults.values())), share) if faults else CORRECT

    def plain(self, value: ByInterval, style: Style) -> dict[str, list[State]]:
        return {
            as_text(interval_formula(key, value.name, ascending=True), in_files(style)): states
            for key, states in value.items()
        }


SYSTEM, DESIGN, INTERVALS = _System(), _Design(), _Intervals()
