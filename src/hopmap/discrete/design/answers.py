"""Answers about design: systems of inequalities, designs, and states by interval.

Each kind comes with the way that people write it, and with its boxes.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

from hopmap.asks.blanks import MISSING, MOST_BOXES_ACROSS, Blank, Box, line
from hopmap.asks.catalogue import EssayKind
from hopmap.asks.compounds import MATRIX, STATES
from hopmap.asks.kinds import CORRECT, NUMBER, Boolean, Comparison, Context, Kind
from hopmap.discrete.design.family import (
    ONE,
    Condition,
    Family,
    Form,
    Misfit,
    Weak,
    combine,
    filled,
    form_of,
    identity,
    negated,
    satisfies,
    substituted,
    template_of,
    unknowns,
    weak_if,
)
from hopmap.discrete.design.program import Refutation, decide, follows_from
from hopmap.discrete.design.regions import Interval
from hopmap.discrete.design.results import (
    ByInterval,
    Designed,
    Impossible,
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
from hopmap.discrete.design.search import goal_of
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.errors import InputError, located, unknown
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter, Polynomial
from hopmap.exact.states import State
from hopmap.read.grammar import Group, labelled, pieces, split, unwrapped
from hopmap.read.keys import plain_name
from hopmap.read.links import read_pair
from hopmap.read.matrices import read_matrix, read_vector
from hopmap.read.numbers import evaluate, has_decimals, read_rational
from hopmap.read.plain import plain_text, shortened
from hopmap.read.tables import read_items
from hopmap.read.words import FREE, IMPOSSIBLE, NO, NONE, says, symbol_named
from hopmap.text.document import Block
from hopmap.text.formula import chain, math
from hopmap.text.message import say, say_as, together
from hopmap.text.style import Style
from hopmap.text.values import Text, as_text

_IMPOSSIBLE = "impossible"
# A comma parts two statements unless it is inside a number such as 0,5.
_SEPARATOR = r"[;\n∧&]|(?<!\d),|,(?!\d)"
_BOTH = say_as("answer words", "and")  # Unlike in a list, "or" will not do.
_RELATION = r"([<>!]=|=[<>]|[<>=≤≥≠])"
_DIRECTIONS = str.maketrans("≤≥", "<>", "=")
_VECTOR_LETTERS = {"thresholds": "t", "biases": "b"}
_ALIASES = {"w": "weights", "b": "biases"} | dict.fromkeys(("t", "θ", "ϑ", "theta"), "thresholds")
_MOST_INEQUALITIES, _MOST_UNITS_ACROSS = 24, 4
# In words, because Moodle drops a < and what follows it from a download.
_SIGNS = {
    ">": say_as("a field is", "positive"),
    "<": say_as("a field is", "negative"),
    "≥": say_as("a field is", "positive or 0"),
    "≤": say_as("a field is", "negative or 0"),
}


class Claim(NamedTuple):
    """An inequality of an answer: `form` > 0, or ≥ 0 if that is `Weak`."""

    form: Form
    text: str


class _LaidOutKind(Kind):
    """A kind whose values lay themselves out."""

    def formula(self, value: LaidOut | Impossible) -> Text:
        return value.formula()

    def blocks(self, value: LaidOut | Impossible, style: Style) -> list[Block]:
        return list(value.blocks(style)) if isinstance(value, Designed) else value.laid_out()


class _System(_LaidOutKind):
    """Inequalities. Any system with the same solutions is right."""

    def read(self, raw: object, context: Context) -> list[Claim]:
        if _denies(raw):
            return [Claim({}, _IMPOSSIBLE)]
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

    def plain(self, value: Inequalities | Impossible, style: Style) -> list[str] | str:
        return value.texts(style) if isinstance(value, Inequalities) else _IMPOSSIBLE

    def blank(self, value: Inequalities | Impossible, context: Context) -> Blank:
        if isinstance(value, Stability) and len(value.rows) <= _MOST_INEQUALITIES:
            return replace(_factor_boxes(value), handwritten=_inequality_boxes(value))
        return line(self, value, 4)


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
            if claim.text == _IMPOSSIBLE:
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
            cells += [Box("number", NUMBER, field.get(name, 0)), label]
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


def read_system(text: str, symbols: Sequence[str]) -> list[Claim]:
    """Read inequalities. What only says that some unknowns are free claims nothing.

    >>> [claim.form for claim in read_system("a, b free; θ₁ < min(a, 1)", ["a", "b", "t1"])]
    [{'a': 1, 't1': -1}, {'': 1, 't1': -1}]
    """
    statements: list[str] = []
    for statement in _statements(text, symbols):
        if not _declares_free(statement):
            statements.append(statement)
            continue
        while statements and statements[-1].isidentifier():  # The start of "w12, w13 free".
            statements.pop()
    return [claim for each in statements for claim in _claims(each, symbols)]


def _statements(text: str, symbols: Sequence[str] = ()) -> list[str]:
    def as_separator(word: re.Match[str]) -> str:
        is_and = word[0] not in symbols and says(word[0], _BOTH)  # The Czech "a" may be an unknown.
        return ";" if is_and else word[0]

    text = re.sub(r"(?<= )[^\W\d]+(?= )", as_separator, plain_text(text).replace("\\", ""))
    text = re.sub(r"([^\W\d][\d_]+),", r"\1, ", text)  # The comma in "t1,0 < t2" is no decimal one.
    return [part for piece in split(text, _SEPARATOR) if (part := piece.strip(" \t\r'\"."))]


def _declares_free(statement: str) -> bool:
    words = statement.replace("∈", " in ").split()
    is_real = words[-2:] in (["in", "R"], ["in", "ℝ"])
    return is_real or (not re.search(_RELATION, statement) and any(says(x, FREE) for x in words))


def _claims(statement: str, symbols: Sequence[str]) -> Iterator[Claim]:
    """Read an inequality, a chain such as ``w12 < t1 < min(0, w13)``, or ``t1 ∈ (0, w12)``."""
    parts = re.split(_RELATION, statement)
    member = re.fullmatch(r"(\w+)(?:\s*∈|\s+in)\s*\((.*)\)", statement)
    if member and len(ends := _statements(member[2], symbols)) == 2:
        parts = [ends[0], "<", member[1], "<", ends[1]]
    directions = {sign.translate(_DIRECTIONS) or "=" for sign in parts[1::2]}
    if directions not in ({"<"}, {">"}, {"="}):
        raise InputError(
            f"'{shortened(statement)}' is not an inequality. Write each like w12 + w13 > t1, "
            "with a semicolon between them."
        )
    for sign, sides in zip(parts[1::2], pairwise(parts[::2]), strict=True):
        greater, lesser = reversed(sides) if directions == {"<"} else sides
        for top, bottom in product(_side(greater, "min", symbols), _side(lesser, "max", symbols)):
            difference = combine([(1, top), (-1, bottom)])
            yield Claim(weak_if(sign not in ("<", ">"), difference), statement)
            if sign == "=":
                yield Claim(Weak(negated(difference)), statement)


def _side(text: str, function: str, symbols: Sequence[str]) -> list[Form]:
    """Read an expression, or each argument of ``min`` or ``max``, whichever `function` is."""
    match pieces(text.strip()):
        case name, Group() as arguments if name.strip().lower() == function:
            return [form_of(_linear(x, symbols)) for x in _statements(arguments.inside, symbols)]
    return [form_of(_linear(text, symbols))]


def _linear(text: str, symbols: Sequence[str]) -> Parameter:
    """Read an expression of degree 1 at most in `symbols`, however they are spelled."""
    expression = evaluate(text)
    if isinstance(expression, Fraction):
        return expression
    if not isinstance(expression, Polynomial) or expression.degree > 1:
        raise InputError(f"'{shortened(text)}' is not linear. Write it like 2*w12 - t1.")
    names = {name: _known(name, symbols) for name in sorted(expression.symbols)}
    return expression.substitute({old: Polynomial.symbol(new) for old, new in names.items()})


def _known(name: str, symbols: Sequence[str], noun: str = "name") -> str:
    if (symbol := symbol_named(name, symbols)) not in symbols:
        raise unknown(noun, name, symbols[:30])
    return symbol


class _Design(_LaidOutKind):
    """Weights and thresholds, or values of the unknowns. An unknown that is left out is 0."""

    def read(self, raw: object, context: Context) -> Hopfield | None:
        if _denies(raw):
            return None
        return _read_design(raw, template_of(context.network, context.arguments.get("hidden")))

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
            return line(self, value, 4)
        values = value.unknowns if isinstance(value, Designed) else {}
        boxes = [Box("number", NUMBER, values.get(name)) for name in names]

        def joined(texts: Sequence[str]) -> str:
            given = [f"{name} = {text}" for name, text in zip(names, texts, strict=False) if text]
            return _IMPOSSIBLE if texts[-1] else "; ".join(given)

        row = [say("value"), *boxes, Box("tick", Boolean(), not value)]
        columns = [say("unknown"), *map(symbol, names), say("impossible")]
        return Blank([row], joined, columns, is_example=True)


def _told(fault: Misfit | Condition | State, answer: Hopfield, family: Family) -> Text:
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


def _read_design(raw: object, template: Hopfield) -> Hopfield:
    """Return `template` with the numbers of an answer. An unknown that is left out is 0."""
    if isinstance(raw, Hopfield):
        raw = {key: getattr(raw, key) for key in ("weights", *VECTORS)}
    if isinstance(raw, str) and not any(map(str.isalpha, raw)):
        names = Family(template).names  # In the order of the boxes on the paper.
        if len(numbers := read_items(raw)) == len(names):
            raw = dict(zip(names, numbers, strict=True))
    values: dict[str, Fraction] = {}
    others = []
    for name, entry in _entries(raw):
        if (symbol := symbol_named(name, template.symbols)) not in template.symbols:
            others.append((name, entry))
            continue
        with located(name):
            number = read_rational(entry)
            if values.setdefault(symbol, number) != number:
                raise InputError(f"{symbol} is given two different values. Keep one.")
    network = substituted(template, dict.fromkeys(template.symbols, Fraction(0)) | values)
    for name, entry in others:
        with located(name):
            network = _with_entry(network, plain_name(name), entry)
    if network.symbols:
        raise InputError(f"'{network.symbols[0]}' is not a number. Give numbers only.")
    return network


def _entries(raw: object) -> Iterator[tuple[str, Any]]:
    """Yield the assignments. In ``weights = { w12 = 1 }`` the inner ones speak for themselves."""
    for name, entry in _assignments(raw):
        is_table = isinstance(entry, str) and entry[:1] == "{" and labelled(unwrapped(entry))[0][0]
        if is_table or isinstance(entry, Mapping):
            yield from _assignments(entry)
        else:
            yield name, entry


def _with_entry(network: Hopfield, name: str, raw: object) -> Hopfield:
    """Return `network` with its weights, a vector, or one entry of either replaced."""
    name, size = _ALIASES.get(name, name), network.size
    if name == "weights":
        if (weights := read_matrix(raw)).shape != (size, size):
            raise InputError(f"the matrix must be {size} by {size}.")
        return replace(network, weights=weights)
    if name in VECTORS:
        vector: dict[str, Any] = {name: read_vector(raw, size)}
        return replace(network, **vector)
    for key, letter in _VECTOR_LETTERS.items():
        names = [f"{letter}{unit + 1}" for unit in range(size)]
        if (symbol := symbol_named(name, names)) in names:
            entries = list(getattr(network, key))
            entries[names.index(symbol)] = read_rational(raw)
            return _with_entry(network, key, entries)
    if not re.match(r"w_?\d", name):
        raise unknown("name", name, ("weights", "thresholds", "w12", "t1"))
    i, j = read_pair(name)
    if j >= size:
        raise InputError(f"there is no unit {j + 1}. Use units 1 to {size}.")
    rows = [list(row) for row in network.weights]
    rows[i][j] = rows[j][i] = read_rational(raw)
    return replace(network, weights=Matrix.of(rows))


def _assignments(raw: object, symbols: Sequence[str] = ()) -> list[tuple[str, Any]]:
    """Return the pairs of a table, or of a text such as ``w12 = w13 = 1, t1 = -0,5``."""
    if isinstance(raw, Mapping):
        return [(str(name), entry) for name, entry in raw.items()]
    pairs: list[tuple[str, Any]] = []
    text = unwrapped(plain_text(str(raw))).replace('"', "").replace("'", "")
    for name, entry in reversed(labelled(text)):
        if not name:
            raise InputError(f"cannot read '{shortened(raw)}'. Write it like w12 = 1, t1 = -0.5.")
        rest, _, last = entry.rpartition(" ")
        if rest and last not in symbols and says(last, _BOTH):
            entry = rest
        # In "w12 = w13 = 0" the first name has the value of the next.
        pairs.insert(0, (name, pairs[0][1] if pairs and not entry else entry.rstrip(",;. ")))
    return pairs


def with_fixed(network: Hopfield, assignments: str) -> Hopfield:
    """Return `network` with each ``name=value`` put in; a value may name other unknowns."""
    values: dict[str, Parameter] = {}
    for name, raw in _assignments(assignments, network.symbols):
        if (symbol := _known(name, network.symbols, "symbol")) in values:
            raise InputError(f"{symbol} is fixed twice. Keep one.")
        with located(name):
            entry = filled(_linear(raw, network.symbols), values)
            if isinstance(entry, Polynomial) and symbol in entry.symbols:
                raise InputError("it is given in terms of itself. Write a number or other names.")
        values = {key: filled(old, {symbol: entry}) for key, old in values.items()}
        values[symbol] = entry
    decimal = network.decimal or has_decimals(assignments)
    return replace(substituted(network, values), decimal=decimal)


Piece = tuple[list[Form], frozenset[State]]


class _Intervals(_LaidOutKind):
    """States by interval, written ``a < 0: {01}; a ≥ 0: {01, 11}``. Intervals may overlap."""

    def read(self, raw: object, context: Context) -> list[Piece]:
        if isinstance(raw, Mapping):
            pairs = list(raw.items())
        else:
            text = "; ".join(map(str, raw)) if isinstance(raw, list | tuple) else str(raw)
            rows = re.split(r"[;\n](?=[^;\n]*:)|(?<=\}),", unwrapped(text))
            pairs = [row.partition(":")[::2] for row in rows]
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
        roots = {Fraction(-form.get(ONE, 0), form[name]) for form in forms if name in form}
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

    def blank(self, value: ByInterval, context: Context) -> Blank:
        return line(self, value, 4)


SYSTEM, DESIGN, INTERVALS = _System(), _Design(), _Intervals()
