"""Inequalities as people write them: chains, intervals, ``min`` and ``max``, and "w12 is free"."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise, product
from typing import NamedTuple

from hopmap.errors import InputError
from hopmap.read.grammar import Group, pieces, split, unwrapped
from hopmap.read.plain import plain_text, shortened
from hopmap.read.words import FREE, marked, says
from hopmap.text.message import say_as

BOTH = say_as("answer words", "and")  # Unlike in a list, "or" will not do.

# A comma parts two statements unless it is inside a number such as 0,5.
_SEPARATOR = r"[;\n∧&]|(?<!\d),|,(?!\d)"
_SIGN = r"([<>!]=|=[<>]|[<>=≤≥≠])"
_DIRECTIONS = str.maketrans("≤≥", "<>", "=")


class Relation(NamedTuple):
    """``greater > lesser``, or ≥ if it `may_equal`. The whole `statement` may say more."""

    greater: str
    lesser: str
    may_equal: bool
    statement: str


def read_relations(text: str, symbols: Collection[str] = ()) -> list[Relation]:
    """Return all that a text claims. What only says that some unknowns are free claims nothing.

    >>> [relation[:3] for relation in read_relations("b, c free; 0 ≤ t < min(b, 1)")]
    [('t', '0', True), ('b', 't', False), ('1', 't', False)]
    """
    statements: list[str] = []
    for statement in _statements(text, symbols):
        if not _declares_free(statement):
            statements.append(statement)
            continue
        while statements and statements[-1].isidentifier():  # The start of "w12, w13 free".
            statements.pop()
    return [relation for each in statements for relation in _relations(each, symbols)]


def read_cases(text: str) -> list[tuple[str, str]]:
    """Return each condition with what holds under it, from ``a < 0: {01}; a ≥ 0: {01, 11}``."""
    rows = re.split(r"[;\n](?=[^;\n]*:)|(?<=\}),", unwrapped(text))
    return [row.partition(":")[::2] for row in rows]


def _statements(text: str, symbols: Collection[str]) -> list[str]:
    text = marked(plain_text(text).replace("\\", ""), BOTH, ";", symbols)
    text = re.sub(r"([^\W\d][\d_]+),", r"\1, ", text)  # The comma in "t1,0 < t2" is no decimal one.
    return [part for piece in split(text, _SEPARATOR) if (part := piece.strip(" \t\r'\"."))]


def _declares_free(statement: str) -> bool:
    words = statement.replace("∈", " in ").split()
    is_real = words[-2:] in (["in", "R"], ["in", "ℝ"])
    return is_real or (not re.search(_SIGN, statement) and any(says(x, FREE) for x in words))


def _relations(statement: str, symbols: Collection[str]) -> Iterator[Relation]:
    parts = _as_chain(statement, symbols) or [x.strip() for x in re.split(_SIGN, statement)]
    directions = {sign.translate(_DIRECTIONS) or "=" for sign in parts[1::2]}
    if directions not in ({"<"}, {">"}, {"="}):
        raise InputError(
            f"'{shortened(statement)}' is not an inequality. Write each like w12 + w13 > t1, "
            "with a semicolon between them."
        )
    for sign, sides in zip(parts[1::2], pairwise(parts[::2]), strict=True):
        greater, lesser = reversed(sides) if directions == {"<"} else sides
        for top, bottom in product(_side(greater, "min", symbols), _side(lesser, "max", symbols)):
            if top not in ("∞", "+∞") and bottom != "-∞":
                yield Relation(top, bottom, sign not in ("<", ">"), statement)
            if sign == "=":
                yield Relation(bottom, top, True, statement)


def _as_chain(statement: str, symbols: Collection[str]) -> list[str] | None:
    """Return the parts of ``0 < t ≤ 1``, if the statement is one like ``t ∈ (0, 1]``."""
    if not (member := re.fullmatch(r"(\w+)(?:\s*∈|\s+in)\s*([(\[])(.*)([)\]])", statement)):
        return None
    name, opening, inside, closing = member.groups()
    if len(ends := _statements(inside, symbols)) != 2:
        return None
    return [ends[0], "<" if opening == "(" else "≤", name, "<" if closing == ")" else "≤", ends[1]]


def _side(text: str, function: str, symbols: Collection[str]) -> list[str]:
    """Return an expression, or each argument of ``min`` or ``max``, whichever `function` is."""
    match pieces(text):
        case name, Group() as arguments if name.strip().lower() == function:
            return _statements(arguments.inside, symbols)
    return [text]
