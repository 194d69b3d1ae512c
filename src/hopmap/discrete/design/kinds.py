"""The kinds of value of design: systems of inequalities, designs, and states by interval."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

from hopmap.asks.blanks import Blank, line
from hopmap.asks.compounds import MATRIX, STATES
from hopmap.asks.kinds import CORRECT, Comparison, Context, Kind
from hopmap.discrete.design.blanks import design_blank, system_blank
from hopmap.discrete.design.family import (
    Condition,
    family_of,
    state_of,
    template_of,
)
from hopmap.discrete.design.forms import ONE, Point, Weak, identity, is_met, unknowns
from hopmap.discrete.design.intervals import Interval
from hopmap.discrete.design.program import Refutation, decide, follows_from
from hopmap.discrete.design.reading import Claim, denies, read_design, read_system
from hopmap.discrete.design.results import (
    ByInterval,
    Designed,
    Impossible,
    Inequalities,
    Inequality,
    Stability,
    form_formula,
    interval_formula,
    symbol,
    unit_name,
)
from hopmap.discrete.design.tasks import Misfit, Task, task_of, unknowns_in
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.read.grammar import unwrapped
from hopmap.read.lists import read_items
from hopmap.read.numbers import shortened
from hopmap.text.document import Block
from hopmap.text.formula import chain
from hopmap.text.message import say, together
from hopmap.text.style import Locale, Style
from hopmap.text.values import Text, as_text

IMPOSSIBLE = "impossible"


class SystemKind(Kind):
    """Inequalities. Any system with the same solutions is right."""

    def read(self, raw: object, context: Context) -> list[Claim]:
        if denies(raw):
            return [Claim({}, IMPOSSIBLE)]
        symbols = template_of(context.network).symbols
        texts = [unwrapped(raw)] if isinstance(raw, str) else map(str, read_items(raw))
        if not (claims := read_system("; ".join(texts), symbols)):
            raise InputError("it has no inequality. Write each like w12 + w13 > t1.")
        return claims

    def compare(
        self, answer: list[Claim], truth: Inequalities | Impossible, context: Context
    ) -> Comparison:
        if isinstance(truth, Impossible):
            return _compared(answer, [Inequality({}, 1, {})])
        return _compared(answer, [row.against_zero() for row in truth.rows])

    def solves(self, answer: list[Claim], system: list[Claim], context: Context) -> bool:
        try:
            return _compared(answer, [Inequality.positive(x.form) for x in system]).is_right
        except InputError:
            return False

    def formula(self, value: Inequalities | Impossible) -> Text:
        return value.formula()

    def plain(self, value: Inequalities | Impossible, style: Style) -> list[str] | str:
        return value.texts(style) if isinstance(value, Inequalities) else IMPOSSIBLE

    def blocks(self, value: Inequalities | Impossible, style: Style) -> list[Block]:
        return value.laid_out()

    def blank(self, value: Inequalities | Impossible, context: Context) -> Blank:
        return (system_blank(value) if isinstance(value, Stability) else None) or line(
            self, value, 4
        )


def _compared(answer: Sequence[Claim], rows: Sequence[Inequality]) -> Comparison:
    true = {identity(row.form): row for row in rows}
    written = {identity(claim.form): claim.form for claim in answer}
    extra = [claim for claim in answer if identity(claim.form) not in true]
    missing = [row for key, row in true.items() if key not in written]
    if not (extra or missing):
        return CORRECT
    from_truth = follows_from([row.form for row in true.values()], [c.form for c in extra])
    from_answer = follows_from(list(written.values()), [row.form for row in missing])
    share = Fraction(len(true) - len(missing), len(true) + max(len(extra) - len(missing), 0))
    for claim in extra:
        if not from_truth(claim.form):
            if claim.text == IMPOSSIBLE:
                return Comparison("wrong", say("There are solutions."), share)
            detail = say("“{inequality}” does not follow.")
            if identity(Weak(claim.form)) in true:
                detail = say("“{inequality}” must allow equality.")
            return Comparison("wrong", detail.filled(inequality=shortened(claim.text)), share)
    for row in missing:
        if not from_answer(row.form):
            if not row.form:
                return Comparison("wrong", say("There is no solution."), share)
            detail = say("The inequality {inequality} is missing.")
            if identity(Weak(row.form)) in written:
                detail = say("The inequality {inequality} must be strict.")
            return Comparison("wrong", detail.filled(inequality=row), share)
    if from_truth({}) and (strays := [claim for claim in extra if unknowns([claim.form])]):
        # All contradictory systems are equivalent, so equivalence says nothing of mistakes.
        raise InputError(
            f"like the true system it has no solution, but '{shortened(strays[0].text)}' is "
            "not one of the conditions. A person should judge it."
        )
    return CORRECT


def _all_hold(claims: Sequence[Claim], point: Point) -> bool:
    return all(is_met(claim.form, point) for claim in claims)


class DesignKind(Kind):
    """Weights and thresholds, or values of the unknowns. An unknown that is left out is 0."""

    def read(self, raw: object, context: Context) -> Hopfield | None:
        if denies(raw):
            return None
        return read_design(raw, template_of(context.network, context.arguments.get("hidden")))

    def compare(
        self, answer: Hopfield | None, truth: Designed | Impossible, context: Context
    ) -> Comparison:
        if answer is None:
            return Comparison("wrong", say("Such a network exists.")) if truth else CORRECT
        demands = {key: x for key, x in context.arguments.items() if key != "margin"}
        task = task_of(replace(context.network, conventions=truth.network.conventions), **demands)
        if (fault := task.fault_in(answer)) is None:
            return CORRECT
        denial = None if truth else say("No such network exists.")
        return Comparison("wrong", together(denial, _told(fault, answer, task)))

    def solves(self, answer: Hopfield | None, system: list[Claim], context: Context) -> bool:
        if answer is None:
            return isinstance(decide([claim.form for claim in system]), Refutation)
        point = unknowns_in(family_of(answer), family_of(template_of(context.network)))
        return not isinstance(point, Misfit) and _all_hold(system, point)

    def formula(self, value: Designed | Impossible) -> Text:
        return value.formula()

    def plain(self, value: Designed | Impossible, style: Style) -> dict[str, Any] | str:
        if isinstance(value, Impossible):
            return IMPOSSIBLE
        vectors = {key: list(map(style.number, value[key])) for key in VECTORS if key in value}
        return {"weights": MATRIX.plain(value["weights"], style), **vectors}

    def blocks(self, value: Designed | Impossible, style: Style) -> list[Block]:
        return value.laid_out() if isinstance(value, Impossible) else list(value.blocks(style))

    def blank(self, value: Designed | Impossible, context: Context) -> Blank:
        template = template_of(context.network, context.arguments.get("hidden"))
        return design_blank(value, template) or line(self, value, 4)


def _told(fault: Misfit | Condition | State, answer: Hopfield, task: Task) -> Text:
    if isinstance(fault, State):
        return say("The state {state} must not be stable, but no field opposes it.", state=fault)
    if isinstance(fault, Misfit):
        return say(
            "The value of {parameter} must be {needed}, not {given}.",
            parameter=symbol(fault.name),
            needed=chain(form_formula(fault.form), form_formula(fault.needed)),
            given=form_formula(fault.given),
        )
    state = state_of(fault.state, answer.units)
    field = answer.fields(state)[fault.unit]
    breach = say(
        "In the state {state}, unit {unit} needs {inequality}, but its field is {field}.",
        state=state,
        unit=unit_name(answer, fault.unit),
        inequality=Inequality.stating(fault, task.family).against_zero(),
        field=field,
    )
    return together(breach, None if field else say("A tie is not enough."))


Piece = tuple[list[Claim], frozenset[State]]


class IntervalsKind(Kind):
    """States by interval, written ``a < 0: {01}; a ≥ 0: {01, 11}``. Intervals may overlap."""

    def read(self, raw: object, context: Context) -> list[Piece]:
        if isinstance(raw, Mapping):
            pairs = list(raw.items())
        else:
            text = "; ".join(map(str, raw)) if isinstance(raw, list | tuple) else str(raw)
            rows = re.split(r"[;\n](?=[^;\n]*:)|(?<=\}),", unwrapped(text))
            pairs = [row.partition(":")[::2] for row in rows]
        pieces = []
        (name,) = symbols = context.network.symbols
        for key, states in pairs:
            where = str(interval_formula(key, name) if isinstance(key, Interval) else key)
            with located(shortened(where)):
                if not where.strip():
                    raise InputError("an interval is missing. Write each like a < 0: {01, 11}.")
                pieces.append((read_system(where, symbols), STATES.read(states, context)))
        return pieces

    def compare(self, answer: list[Piece], truth: ByInterval, context: Context) -> Comparison:
        name = truth.name
        forms = (claim.form for claims, _ in answer for claim in claims)
        roots = {Fraction(-form.get(ONE, 0), form[name]) for form in forms if name in form}
        roots |= {each.lower for each in truth if each.lower is not None}
        ends = sorted(roots) or [Fraction(0)]
        samples = [ends[0] - 1, *ends, *((a + b) / 2 for a, b in pairwise(ends)), ends[-1] + 1]
        faults: dict[Interval, Text] = {}
        for x in sorted(samples):
            interval = next(each for each in truth if x in each)
            here = (states for claims, states in answer if _all_hold(claims, {name: x, ONE: 1}))
            part = STATES.compare(frozenset().union(*here), truth[interval], context)
            if not part.is_right:
                place = say("It is wrong at ${unknown} = {x}$.", unknown=symbol(name), x=x)
                faults.setdefault(interval, together(place, part.detail))
        share = 1 - Fraction(len(faults), len(truth))
        return Comparison("wrong", next(iter(faults.values())), share) if faults else CORRECT

    def formula(self, value: ByInterval) -> Text:
        rows = (
            together(interval_formula(key, symbol(value.name)), frozenset(states), gap=": ")
            for key, states in value.items()
        )
        return together(*rows, gap="; ")

    def plain(self, value: ByInterval, style: Style) -> dict[str, list[State]]:
        in_files = replace(style, locale=Locale(asks_for_comma=style.comma))
        return {
            as_text(interval_formula(key, value.name, ascending=True), in_files): states
            for key, states in value.items()
        }

    def blocks(self, value: ByInterval, style: Style) -> list[Block]:
        return value.laid_out()

    def blank(self, value: ByInterval, context: Context) -> Blank:
        return line(self, value, 4)


SYSTEM, DESIGN, INTERVALS = SystemKind(), DesignKind(), IntervalsKind()
