"""Lists as people type them: ``(1,-1,1)``, ``0,5; 1,5``, ``{010, 111}``."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from hopmap.errors import InputError, unknown
from hopmap.read.numbers import shortened
from hopmap.read.plain import bracketed_matrices, plain_text

_OPENING, _CLOSING = "([{", ")]}"
_SEPARATORS = (r"[;\n]", r",\s", r"\s", ",")

YES_WORDS = ("true", "yes", "ano", "ja", "oui", "si", "sí", "tak", "да", "pravda")
NO_WORDS = ("false", "no", "ne", "není", "nein", "non", "nie", "нет", "nepravda")
_TRUE, _FALSE = (*YES_WORDS, "y", "t", "1"), (*NO_WORDS, "n", "f", "0")


def _outside_brackets(text: str) -> str:
    """Return `text` with all that is inside brackets masked."""
    depth, masked = 0, []
    for character in text:
        depth -= character in _CLOSING
        masked.append("_" if depth > 0 else character)
        depth += character in _OPENING
    return "".join(masked)


def unwrapped(text: str) -> str:
    """Return `text` without one pair of brackets around the whole of it."""
    text = text.strip()
    return text[1:-1].strip() if re.fullmatch(r"[(\[{]_*[)\]}]", _outside_brackets(text)) else text


def read_items(raw: object, count: int | None = None) -> list[Any]:
    """Return the items of a list, or of its text split at the strongest separator.

    `count`, if known, tells the decimal comma in ``0,5`` from a separator.

    >>> read_items("(1,-1,1)"), read_items("0,5 1,5"), read_items("{(0, 1), (1, 1)}")
    (['1', '-1', '1'], ['0,5', '1,5'], ['(0, 1)', '(1, 1)'])
    """
    if hasattr(raw, "to_numpy"):
        raw = raw.to_numpy()  # A DataFrame would give the names of its columns.
    if isinstance(raw, np.ndarray) and raw.dtype in (np.float16, np.float32):
        raw = raw.astype(str)  # As Python floats they would gain digits.
    if hasattr(raw, "tolist"):
        raw = raw.tolist()
    if not isinstance(raw, str):
        return list(raw) if isinstance(raw, Iterable) and not isinstance(raw, Mapping) else [raw]
    text = unwrapped(bracketed_matrices(plain_text(raw)))
    masked = _outside_brackets(text)
    for separator in _SEPARATORS if count != 1 else _SEPARATORS[:2]:
        cuts = [match.start() for match in re.finditer(separator, masked)]
        pieces = (text[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(text)], strict=True))
        items = [item for piece in pieces if (item := piece.strip(" \t\r\n,'\""))]
        if len(items) > 1:
            return items
    return [text.strip(";'\"")] if text else []


def read_choice(raw: object, choices: Iterable[str], what: str = "value") -> str:
    """Return the one of `choices` that `raw` names, in any letter case."""
    known = {plain_name(choice): choice for choice in choices}
    if plain_name(raw) not in known:
        raise unknown(what, shortened(raw), known.values())
    return known[plain_name(raw)]


def plain_name(raw: object) -> str:
    """Return a key or a name without its letter case, and with ``_`` for spaces and hyphens."""
    return re.sub(r"[-\s]+", "_", str(raw).strip().lower())


def read_keys(raw: object, known: Iterable[str]) -> dict[str, Any]:
    """Return a table whose keys are all in `known`, without those that are None."""
    if not isinstance(raw, Mapping):
        raise InputError(f"'{shortened(raw)}' must be a table of keys and values.")
    names, table = list(known), {}
    for key, value in raw.items():
        if (name := read_choice(key, names, "key")) in table:
            raise InputError(f"the key '{name}' is given twice. Keep one.")
        if value is not None:
            table[name] = value
    return table


def read_boolean(raw: object) -> bool:
    text = str(raw).strip(" .!").lower()
    if text not in _TRUE + _FALSE:
        raise InputError(f"'{shortened(raw)}' must be true or false (or yes or no).")
    return text in _TRUE
