"""Kinds of value made of inequalities: systems, and tables by interval."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise, product
from typing import Any, NamedTuple

from hopmap.asks.compounds import STATES
from hopmap.asks.kinds import CORRECT, Comparison, Context, Kind
from hopmap.discrete.design.forms import ONE, Form, combine, identity, unknowns, value
from hopmap.discrete.design.intervals import ByInterval, Interval
from hopmap.discrete.design.results import Impossible, Inequality, System
from hopmap.discrete.design.unknowns import form_of, template_of
from hopmap.errors import InputError, located, unknown
from hopmap.exact.states import State
from hopmap.limits import Limit
from hopmap.read.lists import read_items, unwrapped
from hopmap.read.numbers import read_parameter, shortened
from hopmap.read.plain import plain_text
from hopmap.text.document import Block
from hopmap.text.style import Style

EXTREME_TERMS = Limit("Reading min or max", 100, "terms", "Write separate inequalities.")

IMPOSSIBLE = "impossible"
_DENIALS = (IMPOSSIBLE, "none", "no", "false", "no solution", "not possible", "∅", "nelze", "ne")

_RELATIONS = str.maketrans({"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "$": "", "\\": ""})
# A comma separates unless it is inside brackets, or inside a number such as 0,5.
_SEPARATOR = re.compile(r"(?:[;\n∧&]|\band\b|(?<!\d),|,(?!\d))(?![^()]{0,2000}\))")
_NAME = re.compile(r"(?<![^\W\d])[^\W\d_]+(?:_?\d+(?:_\d+)?)?")
_MEMBER = re.compile(r"(\w+)(?:\s*∈|\s+in)\s*\((.*)\)")
_FREE = re.compile(r"\b(?:free|arbitrary|any)\b|(?:∈|\bin)\s*[Rℝ]$", re.IGNORECASE)


def denies(raw: object) -> bool:
    """Return whether an answer says that there is no solution."""
    return isinstance(raw, Impossible) or (
        isinstance(raw, str | bool) and str(raw).strip(" .!").lower() in _DENIALS
    )


def symbol_named(name: str, symbols: Sequence[str]) -> str | None:
    """Return the symbol that `name` means: ``W_21`` is w12, and ``θ1`` is t1."""
    plain = re.sub(r"(?<=\D)_", "", name.lower())
    spellings = (
        *(name, plain, re.sub("^(θ|theta)", "t", plain)),
        *(
            re.sub(r"^w(\d)_?(\d)$", pair, plain)
            for pair in (r"w\1\2", r"w\2\1", r"w\1_\2", r"w\2_\1")
        ),
        re.sub(r"^w(\d+)_(\d+)$", r"w\2_\1", plain),
    )
    return next((spelling for spelling in spellings if spelling in symbols), None)


def respelled(text: str, symbols: Sequence[str]) -> str:
    """Return `text` with each name that means one of `symbols` spelled as that is."""
    return _NAME.sub(lambda match: symbol_named(match[0], symbols) or match[0], text)


class Claim(NamedTuple):
    """An inequality of an answer: `form` > 0, or ≥ 0."""

    form: Form
    is_strict: bool
    text: str


def _statements(text: str) -> list[str]:
    text = re.sub(r"_\{(\d+)(,?)(\d*)\}", lambda m: m[1] + "_" * len(m[2]) + m[3], text)
    text = re.sub(r"(min|max)\s*\\?\{([^{}]*)\}", r"\1(\2)", text)
    text = re.sub(r"([^\W\d]\d+),", r"\1, ", plain_text(text).translate(_RELATIONS))
    return [part for piece in _SEPARATOR.split(text) if (part := piece.strip(" \t\r'\"."))]


def _without_free(statements: Sequence[str]) -> list[str]:
    """Drop ``w12, w13 and w23 free``, which claims nothing, and was split into three."""
    kept: list[str] = []
    for statement in statements:
        if _FREE.search(statement) and not re.search("[<>=]", statement):
            while kept and _NAME.fullmatch(kept[-1]):
                kept.pop()
        else:
            kept.append(statement)
    return kept


def _side(text: str, function: str, symbols: Sequence[str]) -> list[Form]:
    """Read an expression, or each argument of ``min`` or ``max``, whichever `function` is."""
    call = re.fullmatch(rf"\s*{function}\s*\((.*)\)\s*", text, re.IGNORECASE)
    parts = _statements(call[1]) if call else [text]
    EXTREME_TERMS.enforce(len(parts))
    forms = [form_of(read_parameter(respelled(part, symbols))) for part in parts]
    if strangers := [name for name in unknowns(forms) if name not in symbols]:
        raise unknown("name", strangers[0], symbols[:30])
    return forms


def read_claims(statement: str, symbols: Sequence[str]) -> Iterator[Claim]:
    """Read an inequality, a chain such as ``w12 < t1 < min(0, w13)``, or ``t1 ∈ (0, w12)``."""
    parts = re.split(r"([<>]=?|=)", statement)
    if (member := _MEMBER.fullmatch(statement)) and len(ends := _statements(member[2])) == 2:
        parts = [ends[0], "<", member[1], "<", ends[1]]
    if len({relation[0] for relation in parts[1::2]}) != 1:
        raise InputError(
            f"'{shortened(statement)}' is not an inequality. Write each like w12 + w13 > t1, "
            "with a semicolon between them."
        )
    for relation, sides in zip(parts[1::2], pairwise(parts[::2]), strict=True):
        greater, lesser = sides[:: -1 if relation[0] == "<" else 1]
        for top, bottom in product(_side(greater, "min", symbols), _side(lesser, "max", symbols)):
            for sign in (1, -1) if relation == "=" else (1,):
                form = combine([(sign, top), (-sign, bottom)])
                yield Claim(form, "=" not in relation, statement)


class SystemKind(Kind):
    """Strict inequalities. Any system with the same solutions is right."""

    def read(self, raw: object, context: Context) -> list[Claim]:
        if denies(raw):
            return [Claim({}, True, IMPOSSIBLE)]
        symbols = template_of(context.network).symbols
        texts = [unwrapped(raw)] if isinstance(raw, str) else map(str, read_items(raw))
        if not (statements := _without_free(_statements("; ".join(texts)))):
            raise InputError("it has no inequality. Write each like w12 + w13 > t1.")
        return [claim for each in statements for claim in read_claims(each, symbols)]

    def compare(self, answer: list[Claim], truth: Any, context: Context) -> Comparison:
        style = context.network.style()
        rows = truth.rows if isinstance(truth, System) else [Inequality({}, 1, {})]
        true = {identity(row.form): row for row in rows}
        strict = {identity(claim.form): claim.form for claim in answer if claim.is_strict}
        extra = [claim for claim in answer if identity(claim.form) not in true]
        missing = [row for key, row in true.items() if key not in strict]
        if not (extra or missing):
            return CORRECT
        from hopmap.discrete.design.program import follows_from

        from_truth = follows_from([row.form for row in true.values()], [c.form for c in extra])
        from_answer = follows_from(list(strict.values()), [row.form for row in missing])
        share = Fraction(len(true) - len(missing), len(true) + max(len(extra) - len(missing), 0))
        for claim in extra:
            if (claim.form or claim.is_strict) and not from_truth(claim.form):
                fault = f"'{shortened(claim.text)}' does not follow"
                return Comparison(
                    "wrong", "solutions exist" if denies(claim.text) else fault, share
                )
        written = {identity(claim.form) for claim in answer}
        for row in missing:
            if not from_answer(row.form):
                fault = "must be strict" if identity(row.form) in written else "is missing"
                detail = f"{row.text(style)} {fault}" if isinstance(truth, System) else ""
                return Comparison("wrong", detail, share)
        if from_truth({}) and (strays := [claim for claim in extra if unknowns([claim.form])]):
            # All contradictory systems are equivalent, so equivalence says nothing of mistakes.
            raise InputError(
                f"like the true system it has no solution, but '{shortened(strays[0].text)}' is "
                "not one of the conditions. A person should judge it."
            )
        return CORRECT

    def show(self, value: System | Impossible, style: Style) -> str:
        return "; ".join(value.lines(style)) if isinstance(value, System) else IMPOSSIBLE

    def plain(self, value: System | Impossible, style: Style) -> list[str] | str:
        return list(map(str, value.lines(style))) if isinstance(value, System) else IMPOSSIBLE

    def blocks(self, value: System | Impossible, style: Style) -> list[Block]:
        return list(value.blocks(style) if isinstance(value, System) else value.blocks())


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
            where = key.text(name, Style()) if isinstance(key, Interval) else str(key)
            with located(shortened(where)):
                statements = [] if _FREE.search(where) else _statements(where) or [""]
                claims = [claim for each in statements for claim in read_claims(each, symbols)]
                pieces.append((claims, STATES.read(states, context)))
        return pieces

    def compare(self, answer: list[Piece], truth: ByInterval, context: Context) -> Comparison:
        (name,) = context.network.symbols
        forms = (claim.form for claims, _ in answer for claim in claims)
        roots = {Fraction(-form.get(ONE, 0), form[name]) for form in forms if name in form}
        ends = sorted(roots | {each.lower for each in truth if each.lower is not None}) or [
            Fraction(0)
        ]
        samples = [ends[0] - 1, *ends, *((a + b) / 2 for a, b in pairwise(ends)), ends[-1] + 1]
        faults: dict[Interval, str] = {}
        for x in sorted(samples):
            interval = next(each for each in truth if x in each)
            here = (states for claims, states in answer if _all_hold(claims, {name: x, ONE: 1}))
            part = STATES.compare(frozenset().union(*here), truth[interval], context)
            if not part.is_right:
                at = context.network.style().number(x)
                faults.setdefault(interval, f"at {name} = {at}, {part.detail}")
        share = 1 - Fraction(len(faults), len(truth))
        return Comparison("wrong", next(iter(faults.values())), share) if faults else CORRECT

    def show(self, value: ByInterval, style: Style) -> str:
        rows = (f"{k.text(value.name, style)}: {STATES.show(v, style)}" for k, v in value.items())
        return "; ".join(rows)

    def plain(self, value: ByInterval, style: Style) -> dict[str, list[State]]:
        return {str(key.text(value.name, style)): states for key, states in value.items()}

    def blocks(self, value: ByInterval, style: Style) -> list[Block]:
        return list(value.blocks(style))


def _all_hold(claims: Sequence[Claim], point: Form) -> bool:
    heights = ((value(claim.form, point), claim.is_strict) for claim in claims)
    return all(height > 0 or (height == 0 and not is_strict) for height, is_strict in heights)


SYSTEM, INTERVALS = SystemKind(), IntervalsKind()
