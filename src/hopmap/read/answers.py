"""Answers as students type them: one function for each shape of value."""

import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import dropwhile
from typing import Any, TypeVar

from hopmap.errors import InputError, located
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.states import Coding, State
from hopmap.read.cells import split_cells
from hopmap.read.lists import NO_WORDS, YES_WORDS, read_boolean, read_items, unwrapped
from hopmap.read.markup import stripped
from hopmap.read.numbers import Written, read_written, shortened
from hopmap.read.pasted import read_rows
from hopmap.read.states import read_state
from hopmap.read.typed import listings, result_of, unlabelled

Item = TypeVar("Item")
Key = TypeVar("Key")

_EMPTY = ("", "∅", "none", "nothing", "empty", "žádný", "žádné", "žádná", "no", "ø")
_STABLE = re.compile(
    r"(?:(?:it )?is |je )?(not |isn't |un|in|ne|nen[ií] )?stab(?:le|il(?:n[ií])?)\.?$",
    re.IGNORECASE,
)
_REASON = re.compile(r"(?<=[^\W\d]{2})(?:[,.;:] | [-–] | \()(?:\w+\W+\w.*|nen[ií]\.?|je\.?)")
# In T only through exponents, two formulas that agree at one rational T agree at all; the
# others catch a formula that is not of that form.
TRIAL_TEMPERATURES = (Fraction(97, 89), Fraction(31, 73), Fraction(211, 53))


def is_blank(raw: object) -> bool:
    """Return whether a cell holds no attempt at an answer."""
    return raw is None or not str(raw).strip()


def read_number(raw: object, temperature: Any = None, symbols: Sequence[str] = ()) -> Written:
    """Read a number, or a formula in T or in `symbols`. One in T gives its trial values."""
    if not isinstance(raw, str):
        return read_written(raw)
    text = result_of(raw)
    if temperature is not None and not isinstance(temperature, Fraction):
        trials = [read_written(text, {"T": trial}) for trial in TRIAL_TEMPERATURES]
        return trials[0] if "T" not in text else Written(tuple(x.value for x in trials))
    written = read_written(unwrapped(text), {"T": temperature} if temperature else None)
    value = written.value
    if isinstance(value, Polynomial) and not value.symbols <= set(symbols):
        raise InputError(f"'{shortened(raw)}' is not a number. Write one like 0.25 or 1/3.")
    return written


def read_count(raw: object) -> Fraction:
    if isinstance(raw, str):
        raw = re.sub(r"(?<=\d) (stable )?(states?|pairs?)$", "", raw.strip())
        raw = re.sub(r"\D", "", raw) if re.fullmatch(r"\d{1,3}([,\s]\d{3})+", raw) else raw
    if not isinstance(count := read_number(raw).value, Fraction):
        raise InputError(f"'{shortened(raw)}' is not a count. Write a whole number.")
    return count


def read_yes_or_no(raw: object) -> bool:
    if not isinstance(raw, str):
        return read_boolean(raw)
    if match := _STABLE.fullmatch(raw.strip()):
        return not match[1]
    # "No, unit 3 flips" is an answer with its reason.
    answer = read_boolean(head := _REASON.sub("", raw, count=1))
    reason = raw[len(head) :].strip(",.;:!-–() ").lower()
    stated = _STABLE.search(reason[-40:])
    is_denied = stated and bool(stated[1]) == answer
    if is_denied or reason.rpartition(" ")[2] in (NO_WORDS if answer else YES_WORDS):
        raise InputError(f"'{shortened(raw)}' says both yes and no. Give one of them.")
    return answer


def read_answered_state(raw: object, coding: Coding, size: int) -> State:
    return read_state(unlabelled(raw) if isinstance(raw, str) else raw, coding, size, extra="?")


def read_answered_matrix(raw: object, read_item: Callable[[object], Item]) -> list[list[Item]]:
    return read_rows(raw, read_item)


def read_list(
    raw: object,
    read_item: Callable[[object], Item],
    symbols: Sequence[str] = (),
    of_numbers: bool = False,
) -> list[Item]:
    """Read a list of values; ``(1, -1, 1)`` where states are wanted is a list of one."""
    if of_numbers and isinstance(raw, str) and "\\begin" in raw:
        raw = [entry for row in read_rows(raw, str) for entry in row]  # With its factor.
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
    if isinstance(raw, str) and unwrapped(unlabelled(raw)).lower() in _EMPTY:
        return frozenset()
    return frozenset(read_list(raw, read_item, symbols))


def read_table(
    raw: object,
    read_key: Callable[[object], Key],
    read_item: Callable[[object], Item],
    implied_keys: Callable[[int], Sequence[object] | None],
) -> dict[Key, Item]:
    """Read ``011: 2/3, 010: 1/3``, or a plain list for whose length there are `implied_keys`."""
    table = {}
    for key, entry in _pairs(raw, implied_keys):
        with located(shortened(key)):
            if (read := read_key(key)) in table:
                raise InputError("it is given twice.")
            table[read] = read_item(entry)
    return table


def _pairs(
    raw: object, implied_keys: Callable[[int], Sequence[object] | None]
) -> list[tuple[Any, Any]]:
    if isinstance(raw, Mapping):
        return list(raw.items())
    text = raw
    if isinstance(raw, str) and (rows := _pasted_pairs(raw)):
        return rows
    if isinstance(raw, str):
        text = re.sub(r"\b[Pp]\(([^()]*)\)", r"\1", re.sub(r"[ \t]+", " ", raw))
        text = re.sub(r" ?[:=] ?", ":", text)
    items = read_items(text)
    if items and all(isinstance(item, str) and ":" in item for item in items):
        return [(key, entry) for key, _, entry in (item.partition(":") for item in items)]
    if keys := implied_keys(len(items)):
        return list(zip(keys, items, strict=True))
    raise InputError(f"'{shortened(raw)}' is not a table. Write it like 011: 2/3, 010: 1/3.")


def _pasted_pairs(text: str) -> list[tuple[str, str]]:
    """Return the rows of a table from LaTeX, Markdown or CSV, with the value in its last column."""
    text = re.sub(r"(?m)^(?=.*\|)[-:| ]+$", "", text)
    if re.search("[:=]", text) or not re.search(r"\n|\\begin", text.strip()):
        return []
    lines = stripped(re.sub(r"(?<=\d)\s%", "%", text)).lines
    rows = list(dropwhile(lambda row: re.match(r"\W?[^\W\d]", row[0]), split_cells(lines)))
    return [(" ".join(row[:-1]), row[-1]) for row in rows] if all(row[1:] for row in rows) else []
