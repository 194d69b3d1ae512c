"""Reading inequalities and assignments."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import Any, NamedTuple

from hopmap.discrete.design.forms import Form, combine, form_of, unknowns
from hopmap.errors import InputError, unknown
from hopmap.read.grammar import unwrapped
from hopmap.read.numbers import read_parameter, shortened
from hopmap.read.plain import plain_text

_RELATIONS = str.maketrans({"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "$": "", "\\": ""})
_SEPARATOR = re.compile(r"(?:[;\n∧&]|\band\b|(?<!\d),|,(?!\d))(?![^()]{0,2000}\))")
_NAME = re.compile(r"(?<![^\W\d])[^\W\d_]+(?:_?\d+(?:_\d+)?)?")
_MEMBER = re.compile(r"(\w+)(?:\s*∈|\s+in)\s*\((.*)\)")
_FREE = re.compile(r"\b(?:free|arbitrary|any)\b|(?:∈|\bin)\s*[Rℝ]$", re.IGNORECASE)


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


_ENDS = " \t\r\n,;"


def read_assignments(raw: object) -> list[tuple[str, Any]]:
    """Return the pairs of a table, or of a text such as ``w12 = w13 = 1, t1 = -0,5``."""
    if isinstance(raw, Mapping):
        return [(str(name), entry) for name, entry in raw.items()]
    text = unwrapped(plain_text(str(raw)))
    before, *parts = re.split(r"""["']?(?<!\w)([^\W\d]\w*)["']?\s*[=:]""", text)
    if before.strip() or not parts:
        raise InputError(f"cannot read '{shortened(raw)}'. Write it like w12 = 1, t1 = -0.5.")
    pairs: list[tuple[str, Any]] = []
    for name, entry in reversed(list(zip(parts[::2], parts[1::2], strict=True))):
        # In "w12 = w13 = 0" the first name has the value of the next.
        is_chained = pairs and not entry.strip()
        value = (
            pairs[0][1]
            if is_chained
            else entry.strip(_ENDS).removesuffix("and").rstrip(_ENDS + ".")
        )
        pairs.insert(0, (name, value))
    return pairs
