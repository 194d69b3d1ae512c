"""Lists as people type them: ``(1,-1,1)``, ``0,5; 1,5``, ``{010, 111}``."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from hopmap.errors import InputError, unknown
from hopmap.read.grammar import split, unwrapped
from hopmap.read.numbers import shortened
from hopmap.read.plain import plain_text
from hopmap.read.words import NO, YES, says

_SEPARATORS = (r"[;\n]", r",\s", r"\s", ",")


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
    text = unwrapped(plain_text(raw))
    for separator in _SEPARATORS if count != 1 else _SEPARATORS[:2]:
        items = [item for part in split(text, separator) if (item := part.strip(" \t\r\n,'\""))]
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
    return _plain_name(str(raw))


@lru_cache(maxsize=1024)
def _plain_name(text: str) -> str:
    return re.sub(r"[-\s]+", "_", text.strip().lower())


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
    known = {"1": True, "y": True, "t": True, "0": False, "n": False, "f": False, "false": False}
    if text in known:
        return known[text]
    if not says(text, YES, NO):
        raise InputError(f"'{shortened(raw)}' must be true or false (or yes or no).")
    return says(text, YES)
