"""Keys and their named values, in any letter case, and a file's language and notation."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from hopmap.errors import InputError, located, unknown
from hopmap.read.plain import shortened
from hopmap.text.style import LETTERS, SOURCE_LANGUAGE, Locale, Notation, languages

_STATE_FORMS = ("compact", "tuple", "dots")
_LONGEST_SYMBOL = 8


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
        name = key if key in names else read_choice(key, names, "key")
        if name in table:
            raise InputError(f"the key '{name}' is given twice. Keep one.")
        if value is not None:
            table[name] = value
    return table


def read_language(raw: object) -> str:
    return read_choice(raw, languages(), "language")


def read_locale(language: object | None, notation: object | None) -> Locale:
    with located("language"):
        chosen = SOURCE_LANGUAGE if language is None else read_language(language)
    with located("notation"):
        return Locale(chosen, Notation() if notation is None else _read_notation(notation))


def _read_notation(raw: object) -> Notation:
    keys = read_keys(raw, (*LETTERS, "states"))
    with located("states"):
        states: Any = read_choice(keys.pop("states", _STATE_FORMS[0]), _STATE_FORMS)
    symbols = {key: str(symbol).strip() for key, symbol in keys.items()}
    owners: dict[str, str] = {}
    for key, symbol in symbols.items():
        if not symbol.isalpha() or len(symbol) > _LONGEST_SYMBOL:
            raise InputError(
                f"{key}: '{shortened(symbol)}' is not a symbol. Give a letter, like ξ."
            )
        if owners.setdefault(symbol, key) != key:
            raise InputError(
                f"{owners[symbol]} and {key} would both be {symbol}. Give each its own symbol."
            )
    return Notation(symbols, states)
