"""The keys `language` and `notation` of a problem file."""

from typing import Any

from hopmap.errors import InputError, located
from hopmap.read.lists import read_choice, read_keys
from hopmap.read.numbers import shortened
from hopmap.text.languages import LETTERS, SOURCE_LANGUAGE, Locale, Notation, languages

_STATE_FORMS = ("compact", "tuple", "dots")
_LONGEST_SYMBOL = 8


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
    for key, symbol in symbols.items():
        if not symbol.isalpha() or len(symbol) > _LONGEST_SYMBOL:
            raise InputError(
                f"{key}: '{shortened(symbol)}' is not a symbol. Give a letter, like ξ."
            )
    owners: dict[str, str] = {}
    for key, symbol in symbols.items():
        if owners.setdefault(symbol, key) != key:
            raise InputError(
                f"{owners[symbol]} and {key} would both be {symbol}. Give each its own symbol."
            )
    return Notation(symbols, states)
