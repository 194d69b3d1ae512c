"""Answers as students type them: one function for each shape of value."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import dropwhile
from typing import Any, TypeVar

from hopmap.errors import InputError, located
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.states import Coding, State
from hopmap.limits import UNITS
from hopmap.read import words
from hopmap.read.grammar import unwrapped
from hopmap.read.links import named_pairs
from hopmap.read.lists import read_boolean, read_items
from hopmap.read.locales import symbol_named
from hopmap.read.numbers import Written, plain_number, read_whole, read_written, shortened
from hopmap.read.pasted import read_rows, vector_cells
from hopmap.read.plain import plain_table, plain_text
from hopmap.read.states import read_state
from hopmap.read.tables import bare_lines
from hopmap.read.typed import (
    ARROW,
    ONE_WAY,
    listings,
    parted,
    refuse_signs,
    result_of,
    ungrouped,
    unlabelled,
)
from hopmap.read.words import says

Item = TypeVar("Item")
Key = TypeVar("Key")

_REASON = re.compile(r"(?<=[^\W\d]{2})(?:[,.;:] | [-–] | \()")
_KEY_AND_VALUE = re.compile(r"((?:[-+01]{2,}→)?[-+01]{2,}) ?[ →(](-?\d[\d.,/]*%?)\)?")
# In T only through exponents, two formulas that agree at one rational T agree at all; the
# others catch a formula that is not of that form.
TRIAL_TEMPERATURES = (Fraction(97, 89), Fraction(31, 73), Fraction(211, 53))


def is_blank(raw: object) -> bool:
    """Return whether a cell holds no attempt: nothing, a dash, "?" or "I don't know"."""
    text = "" if raw is None else plain_text(str(raw)[:200]).strip()
    return text in ("", "-", "?") or (text[0].isalpha() and says(text, words.UNKNOWN))


def read_number(raw: object, temperature: Any = None, symbols: Sequence[str] = ()) -> Written:
    """Read a number, or a formula in T or in `symbols`. One in T gives its trial values."""
    if not isinstance(raw, str):
        return read_written(raw)
    text = unwrapped(result_of(raw, symbols))
    written, whole = plain_number(text), plain_number(ungrouped(text) or "")
    if written or whole:
        return replace(written, also=whole) if written else read_written(whole)
    text = re.sub(r"[^\W\d]+[\d_]*", lambda name: symbol_named(name[0], (*symbols, "T")), text)
    if temperature is not None and not isinstance(temperature, Fraction):
        trials = [read_written(text, {"T": trial}) for trial in TRIAL_TEMPERATURES]
        return trials[0] if "T" not in text else Written(tuple(x.value for x in trials))
    written = read_written(text, {"T": temperature} if temperature else None)
    value = written.value
    if isinstance(value, Polynomial) and not value.symbols <= set(symbols):
        raise InputError(f"'{shortened(raw)}' is not a number. Write one like 0.25 or 1/3.")
    return written


def read_count(raw: object) -> Fraction:
    if isinstance(raw, str) and (noun := re.search(r"(?<=\d) (\D+)$", raw)):
        raw = raw[: noun.start()] if says(noun[1], words.COUNTED) else raw
    written = read_number(raw)
    is_grouped = written.also and ("," in str(raw) or written.value.denominator > 1)
    if not isinstance(
        count := (written.also if written.also and is_grouped else written).value, Fraction
    ):
        raise InputError(f"'{shortened(raw)}' is not a count. Write a whole number.")
    return count


def read_unit_number(raw: object) -> int:
    """Read the number of a unit, a pattern or a pair, as it is written: from 1.

    >>> [read_unit_number(text) for text in ("1. neuron", "vzor 2", "y₃", "the fourth unit", "#5")]
    [1, 2, 3, 4, 5]
    """
    text = re.sub(r"(?<=\d)-[^\W\d]{1,3}\b|(?<=[^\W\d])\^", " ", unlabelled(str(raw)))  # 2-й, x^2
    tokens = re.findall(r"\d+(?:st|nd|rd|th)?|[^\W\d_][\w']*(?<!\d)|[^\s\w.#№:()]", text)
    nouns = (words.UNIT, words.INDEX, words.COUNTED)
    tokens = [x.rstrip("_") for x in tokens if x.lower() != "the" and not says(x, *nouns)]
    if len(tokens) == 2 and len(tokens[0]) == 1 and tokens[0].isalpha():  # y1
        del tokens[0]
    if len(tokens) == 1 and tokens[0][0].isdecimal():
        return read_whole(tokens[0].rstrip("stndrh"))
    for number, ordinal in enumerate(words.ORDINALS, 1):
        if says(" ".join(tokens), ordinal):
            return number
    raise InputError(f"'{shortened(raw)}' does not name one unit. Give its number.")


def read_yes_or_no(raw: object) -> bool:
    """Read a word for yes or no, which a reason may follow: "No, unit 3 flips"."""
    head, *reason = _REASON.split(str(raw).strip(), maxsplit=1)
    if says(head, words.STABLE, words.UNSTABLE):
        answer = says(head, words.STABLE)
    else:
        answer = read_boolean(head)
    last = re.findall(r"[\w'’]+", "".join(reason))[-4:]
    for ending in (" ".join(last[start:]) for start in range(len(last))):
        if says(ending, words.YES, words.NO, words.STABLE, words.UNSTABLE):
            if says(ending, words.YES, words.STABLE) != answer:
                raise InputError(f"'{shortened(raw)}' says both yes and no. Give one of them.")
            break
    return answer


def read_answered_state(raw: object, coding: Coding, size: int, has_zeros: bool = False) -> State:
    text = unlabelled(raw) if isinstance(raw, str) else raw
    return read_state(text, coding, size, extra="?0" if has_zeros else "?")


def read_answered_matrix(
    raw: object, read_item: Callable[[object], Item], shape: tuple[int, int] | None = None
) -> list[list[Item]]:
    """Read rows, or entries by name. In a square, w12 stands for w21 too. The rest is 0."""
    if (named := named_pairs(raw)) is None:
        return read_rows(raw, read_item)
    if len(entries := dict(named)) < len(named):
        raise InputError("an entry is given twice. Give each once.")
    size = max((max(pair) + 1 for pair in entries), default=0)
    UNITS.enforce(size)
    rows, columns = shape or (size, size)
    if not entries or any(i >= rows or j >= columns for i, j in entries):
        raise InputError(f"it does not name entries of a matrix of {rows} by {columns}.")
    if rows == columns:
        entries = {(j, i): value for (i, j), value in named} | entries
    zero = read_item(0)
    return [
        [read_item(entries[i, j]) if (i, j) in entries else zero for j in range(columns)]
        for i in range(rows)
    ]


def read_list(
    raw: object,
    read_item: Callable[[object], Item],
    symbols: Sequence[str] = (),
    of_numbers: bool = False,
) -> list[Item]:
    """Read a list of values; ``(1, -1, 1)`` where states are wanted is a list of one."""
    if of_numbers and isinstance(raw, str):
        refuse_signs(raw)
        if "\\begin" in raw:
            raw = vector_cells(raw)  # With its factor.
    texts = listings(raw, symbols) if isinstance(raw, str) else [raw]
    errors = []
    for items in (*map(read_items, texts), [raw]):
        try:
            return [_read_entry(read_item, *pair) for pair in enumerate(items, 1)]
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _read_entry(read_item: Callable[[object], Item], number: int, raw: object) -> Item:
    with located(f"entry {number}"):
        return read_item(raw)


def read_set(
    raw: object, read_item: Callable[[object], Item], symbols: Sequence[str] = ()
) -> frozenset[Item]:
    text = unwrapped(unlabelled(raw)) if isinstance(raw, str) else None
    if text is not None and (text.lower() in ("", "∅", "ø") or says(text, words.NONE)):
        return frozenset()
    return frozenset(read_list(raw, read_item, symbols))


def read_table(
    raw: object,
    read_key: Callable[[object], Key],
    read_item: Callable[[object], Item],
    implied_keys: Callable[[int], Sequence[object] | None],
    start: object = None,
) -> dict[Key, Item]:
    """Read ``011: 2/3, 010: 1/3``, or a plain list for whose length there are `implied_keys`.

    A key may be a move, ``101 → 001``. All begin at `start`, the question's state, if it has one.
    """
    table, sources = {}, set() if start is None else {read_key(start)}
    for key, entry in _pairs(raw, implied_keys):
        with located(shortened(key)):
            source, read = _source_and_key(key, read_key, start)
            sources.update(source)
            if len(sources) > 1:
                raise InputError("this move begins at another state.")
            if read in table:
                raise InputError("it is given twice.")
            table[read] = read_item(entry)
    return table


def _source_and_key(
    key: object, read_key: Callable[[object], Key], start: object
) -> tuple[list[Key], Key]:
    """Read a move, or a key with arrows of its own, such as a cycle or a BAM's pair."""
    *source, target = _move(key) if isinstance(key, str) else [key]
    is_stay = start is not None and says(str(target), words.STAY)
    if len(source) > 1 or (source and _is_read(key, read_key)):
        if len(source) == 1 and _is_read(source[0], read_key) and _is_read(target, read_key):
            raise InputError("this may be a move or a cycle. Give only the end, a cycle in braces.")
        return [], read_key(key)
    return list(map(read_key, source)), read_key(start if is_stay else target)


def _is_read(raw: object, read: Callable[[object], object]) -> bool:
    try:
        read(raw)
    except InputError:
        return False
    return True


def _move(key: str) -> list[str]:
    """Return the states in ``001``, ``P(001)``, ``101 → 001`` or ``P(001|101)``, in order."""
    if named := re.fullmatch(r"[^\W\d_]{1,2}(\(.*\))", key):
        key = unwrapped(named[1])
    parts = key.split("|")[::-1] if key.count("|") == 1 else re.split(ONE_WAY, key.lstrip("→"))
    return [part.strip() for part in parts]


def _pairs(
    raw: object, implied_keys: Callable[[int], Sequence[object] | None]
) -> list[tuple[Any, Any]]:
    if isinstance(raw, Mapping):
        return list(raw.items())
    text = raw
    if isinstance(raw, str):
        text = plain_text(raw).strip()
        if "\n" in text and (rows := _pasted_pairs(text)):
            return rows
        text = re.sub(r"[ \t]+", " ", parted(text))
        text = re.sub(rf" ?(?:{ARROW}) ?", lambda x: "↔" if re.search("[<↔]", x[0]) else "→", text)
        text = re.sub(r" ?[:=] ?", ":", text)
    items = read_items(text)
    parts = [_KEY_AND_VALUE.fullmatch(str(item)) for item in items]
    if parts and all(parts):
        return [(found[1], found[2]) for found in parts if found]
    if items and all(isinstance(item, str) and ":" in item for item in items):
        pairs = (item.partition(":") for item in items)
        return [(key, entry.replace(":", "=")) for key, _, entry in pairs]
    if keys := implied_keys(len(items)):
        return list(zip(keys, items, strict=True))
    raise InputError(f"'{shortened(raw)}' is not a table. Write it like 011: 2/3, 010: 1/3.")


def _pasted_pairs(text: str) -> list[tuple[str, str]]:
    """Return the rows of a table from LaTeX, Markdown or CSV, with the value in its last column."""
    text = plain_table(re.sub(r"(?<=\d)\s%", "%", re.sub(r"(?m)^(?=.*\|)[-:| ]+$", "", text)))
    if re.search("[:=]", text):
        return []
    lines = [line.cells for line in bare_lines(text) if line.cells]
    rows = list(dropwhile(lambda row: re.match(r"\W?[^\W\d]", row[0]), lines))
    return [(" ".join(row[:-1]), row[-1]) for row in rows] if all(row[1:] for row in rows) else []
