"""The keys `language` and `notation` of a problem file, and names in a course's notation."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from hopmap.errors import InputError, located
from hopmap.read.lists import read_choice, read_keys
from hopmap.read.numbers import shortened
from hopmap.read.plain import plain_text
from hopmap.text.style import LETTERS, SOURCE_LANGUAGE, Locale, Notation, languages

_STATE_FORMS = ("compact", "tuple", "dots")
_LONGEST_SYMBOL = 8
_THRESHOLD_LETTERS = ("θ", "ϑ", "Θ", "theta", "T")
_notation: ContextVar[Notation | None] = ContextVar("notation", default=None)


@contextmanager
def using(notation: Notation) -> Iterator[None]:
    """Read the course's own symbols, as well as the usual ones, in all that is read inside."""
    token = _notation.set(notation)
    try:
        yield
    finally:
        _notation.reset(token)


def usual_letter(letter: str) -> str:
    """Return the letter that hopmap has for one of the course's own, or else `letter`."""
    own = notation.symbols if (notation := _notation.get()) else {}
    return next((LETTERS[key] for key, symbol in own.items() if symbol == letter), letter)


def symbol_named(name: str, symbols: Collection[str]) -> str:
    """Return the one of `symbols` that `name` spells another way, or else `name`.

    >>> [symbol_named(name, ["t1", "w12"]) for name in ("ϑ₁", "theta_1", "W_{21}", "a")]
    ['t1', 't1', 'w12', 'a']
    """
    if name in symbols or not symbols:
        return name
    if not (found := re.fullmatch(r"([^\W\d_]+)_?(\d[\d_]*)?", plain_text(name).strip())):
        return name
    letter, index = usual_letter(found[1]), found[2] or ""
    spellings = [letter + index]
    if index and letter in _THRESHOLD_LETTERS:
        spellings.append(f"t{index}")
    units = index.split("_") if "_" in index else list(index)
    if letter in ("w", "W") and len(units) == 2:
        spellings += [f"w{i}{gap}{j}" for i, j in (units, units[::-1]) for gap in ("", "_")]
    return next((spelling for spelling in spellings if spelling in symbols), name)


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
