"""Answers as students type them: one function for each shape of value.

A name may stand before an answer, a full stop after it, and words such as "and" between its
items. One spelling with two readings is refused.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import dropwhile, takewhile
from math import log10
from typing import Any, TypeVar

from hopmap.errors import InputError, located
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.states import Coding, State
from hopmap.limits import UNITS
from hopmap.read import words
from hopmap.read.grammar import ARROW, ONE_WAY, has_letter, labelled, split, unwrapped
from hopmap.read.links import named_pairs
from hopmap.read.matrices import read_rows, vector_cells
from hopmap.read.numbers import Written, plain_number, read_whole, read_written
from hopmap.read.plain import has_any, plain_table, plain_text, refuse_any, respelled, shortened
from hopmap.read.states import read_state
from hopmap.read.tables import bare_rows, is_changed_list, read_each, read_items
from hopmap.read.words import marked, read_boolean, says, symbol_named

Item = TypeVar("Item")
Key = TypeVar("Key")

# In T only through exponents, two formulas that agree at one rational T agree at all; the
# others catch a formula that is not of that form.
TRIAL_TEMPERATURES = (Fraction(97, 89), Fraction(31, 73), Fraction(211, 53))

_ROUNDING = Fraction(1, 20)
_NUMBER = r"[-+]?[\d.,/]{0,40}\d ?%?"
_SIGNS_TAKEN = (
    (
        r"(?i)\b(sgn|sign|signum|step) ?[(\[].*",
        "'{}' gives values and their signs. Give the one that is asked.",
    ),
)
_SEVERAL = "'{}' gives several values. Give one number."
_NO_VALUE = (
    (
        r"(?s)^(.*([<>!]=|[≤≥≠])|(-\d*|\d+) ?\*?E ?=).*",
        "'{}' does not plainly give a value. Give one number.",
    ),
    *_SIGNS_TAKEN,
)
_TWO_READINGS = (
    (rf"^([-+]?[\d.,/]+( +[-+][\d.,/]+)+|.*[\d%] \([=≈~]? ?{_NUMBER}\))$", _SEVERAL),
    (r"^[-+]?[\d.,]+ ?\* ?10-\d+$", "'{}' may have lost its exponent. Write it like 2*10^-3."),
    (r"^.*[.,]\d*\(\d+\)$", "'{}' may be a recurring decimal. Write a fraction."),
    (
        r"^.*((?<![\d.,])\d+e(\+\d(?!\d)|-\d.*(?<![^\W\d])e(?!\w)).*"
        r"|[.,]\d+(?!e[-+]\d) ?e ?[-+] ?\d+$)",
        "'{}' has an e that may be 2.718... or a power of ten. Write 2*e + 1, or 2E+1.",
    ),
    (
        r"^.*((?<![\w.])e-\d|\d e-\d+[.,]\d).*",
        "'{}' may be a power of e or a difference. Write e^-1, or e - 1.",
    ),
)
_WITH_REMARK = rf"(?<![^=≈ ])({_NUMBER}) \([=≈~]? ?({_NUMBER})\)$"
_WITH_ENERGY = rf"(?<=[-+01○●)\]}}]) ?\(E ?[=≈] ?{_NUMBER}\)"
_THOUSANDS = re.compile(r"([-+]?[1-9]\d{0,2}([ ,.'])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)?")
_NAME_AND_COLON = r"(?<![\w.])([^\W\d]\w*) ?:(?!=)"
_DECIMAL = re.compile(r"\d+[.,]\d+")
_INDEXED = re.compile(r"[^\W\d]\(?(\d{1,6})\)?(?= ?=|(?: ?[^\W\d]\d+){1,9} ?=)")
_LIST_NUMBER = re.compile(r"(?<!\S)[1-9]\d?[.)] (?=[-+01]{3,}(?![.,]?\d|\. ))")
_BETWEEN_ITEMS = rf"{ARROW}|[&|]|(?<=\s)>(?=\s)|(?<=[)\]}}])(?=[(\[{{])"
_REASON = re.compile(r"(?<=[^\W\d]{2})(?:[,.;:] | [-–] | \()")
_KEY_AND_VALUE = re.compile(r"((?:[-+01]{2,}→)?[-+01]{2,}) ?[ →(](-?\d[\d.,/]*%?)\)?")


def is_blank(raw: object) -> bool:
    """Return whether a cell holds no attempt: nothing, a dash, "?" or "I don't know"."""
    text = "" if raw is None else plain_text(str(raw)[:200]).strip()
    return text in ("", "-", "?") or (text[0].isalpha() and says(text.rstrip("?:("), words.UNKNOWN))


def _bare(text: str) -> str:
    """Return an answer as plain text, without quotes and the full stop after it."""
    if "·" in text:
        text = respelled(text.strip(), [(r"(?<![\d.])0·(?=\d+$)", "0.")])
        refuse_any(text, [(r"^-?\d+·\d+$", "'{}' may be a decimal or a product. Give one number.")])
    text = plain_text(text.strip()).strip(' \t\r\n"«»„“”').removeprefix("'")
    if ":" in text:
        text = respelled(text, [(_NAME_AND_COLON, r"\1 =")])
    is_drawn = "#" in text or text.endswith("..") or not text.split("=")[-1].strip("Xx./ \n")
    return text[:-1] if text.endswith((".", ";")) and not is_drawn else text


def parted(text: str, symbols: Collection[str] = ()) -> str:
    """Return `text` with a semicolon for each word such as "and".

    The word ``a`` is Czech for "and", unless it is one of the network's `symbols`.
    """
    return marked(text, words.AND, ";", symbols)


# One value.


def read_number(raw: object, temperature: Any = None, symbols: Sequence[str] = ()) -> Written:
    """Read a number, or a formula in T or in `symbols`. One in T gives its trial values."""
    if not isinstance(raw, str):
        return read_written(raw)
    text = unwrapped(_result(raw, symbols))
    written, whole = plain_number(text), _in_thousands(text)
    if written or whole:
        return replace(written, also=whole) if written and whole else read_written(written or whole)
    text = respelled(text, [(r"[^\W\d]+[\d_]*", lambda x: symbol_named(x[0], (*symbols, "T")))])
    if temperature is not None and not isinstance(temperature, Fraction):
        trials = [read_written(text, {"T": trial}) for trial in TRIAL_TEMPERATURES]
        return trials[0] if "T" not in text else Written(tuple(x.value for x in trials))
    written = _with_precision(read_written(text, {"T": temperature} if temperature else None), text)
    value = written.value
    if isinstance(value, Polynomial) and not value.symbols <= set(symbols):
        raise InputError(f"'{shortened(raw)}' is not a number. Write one like 0.25 or 1/3.")
    return written


def _with_precision(written: Written, formula: str) -> Written:
    """A decimal times a power of ten claims its digits, however the power is written.

    >>> read_number("2.5*(10**-3)").decimals, read_number("2.5/1000").decimals
    (4, 4)
    """
    decimals = _DECIMAL.findall(formula)
    if len(decimals) != 1 or not has_any(formula.replace(decimals[0], ""), ("10^", "10**", "100")):
        return written
    digits = read_written(decimals[0])
    if not (isinstance(written.value, Fraction) and written.value and digits.value):
        return written
    ratio = abs(written.value / digits.value)
    power = round(log10(ratio.numerator) - log10(ratio.denominator))
    if ratio != Fraction(10) ** power:
        return written
    return Written(written.value, (digits.decimals or 0) - power, digits.significant)


def _result(typed: str, symbols: Collection[str] = ()) -> str:
    """Return the number that a chain such as ``P = 0.69/3 = 0.23`` ends in.

    >>> [_result(text) for text in ("E = -3.", "≈ 0.23", "p = 1/6 ≈ 0.17", "0.33 (33%)")]
    ['-3', '0.23', '1/6', '0.33']
    """
    if not typed.lstrip("-").strip("0123456789.,/") and typed[-1:].isdecimal():
        return typed  # As most are.
    text = _bare(typed)
    refuse_any(text, _NO_VALUE)
    chain = respelled(text, [(_WITH_REMARK, lambda x: x[1] if _are_same(x[1], x[2]) else x[0])])
    chain = marked(chain, words.ABOUT, "=", symbols).translate(str.maketrans("≈≐~", "==="))
    *before, last = map(str.strip, chain.split("="))
    values = before if text.lstrip("-")[:1].isdecimal() else before[1:]
    # In "a = 1, b = 2" a further name follows a value.
    parts = [parted(part, (*symbols, "a", "i")).replace(",", ";").split(";") for part in values]
    if _is_range(last) or any(has_letter(x.lstrip()[:1]) for part in parts for x in part[1:]):
        raise InputError(_SEVERAL.format(shortened(text)))
    refuse_any(last[:200], _TWO_READINGS)
    earlier = "".join(before[-1:]).replace(" /", "/").replace("/ ", "/")
    if not (plain_number(earlier) and has_any(earlier, "/.,") and has_any(last, ".,%")):
        return last
    if plain_number(last) and not _are_same(earlier, last):
        raise InputError(f"in '{shortened(text)}' the two values differ. Give one number.")
    return earlier if "/" in earlier else last  # A fraction stays exact beside its decimal.


def _is_range(text: str) -> bool:
    """Nobody writes -1 as ``13-14``."""
    low, _, high = map(str.strip, text[:20].partition("-"))
    return low.isdecimal() and high.isdecimal() and int(high) == int(low) + 1


def _are_same(*texts: str) -> bool:
    first, second = map(plain_number, texts)
    return bool(first and second and abs(first.value - second.value) <= _ROUNDING)


def _in_thousands(text: str) -> Written | None:
    """Read a number with marks between its thousands.

    >>> [str(_in_thousands(text).value) for text in ("1,099.5", "2 983,5", "1.099")]
    ['2199/2', '5967/2', '1099']
    """
    found = _THOUSANDS.fullmatch(text)
    return plain_number(found[1].replace(found[2], "") + (found[3] or "")) if found else None


def read_count(raw: object) -> Fraction:
    """Read a whole number, which a noun such as "states" may follow."""
    if isinstance(raw, str):
        noun = raw[max(map(raw.rfind, "0123456789")) + 1 :]
        raw = raw.removesuffix(noun) if noun[:1] == " " and says(noun, words.COUNTED) else raw
    written = read_number(raw)
    if written.also and ("," in str(raw) or written.value.denominator > 1):
        written = written.also
    if not isinstance(written.value, Fraction):
        raise InputError(f"'{shortened(raw)}' is not a count. Write a whole number.")
    return written.value


def read_unit_number(raw: object) -> int:
    """Read the number of a unit, a pattern or a pair, as it is written: from 1.

    >>> [read_unit_number(text) for text in ("1. neuron", "vzor 2", "y₃", "the fourth unit", "#5")]
    [1, 2, 3, 4, 5]
    """
    endings = r"(?<=\d)-[^\W\d]{1,3}\b|(?<=[^\W\d])\^"  # As in 2-й and x^2.
    text = respelled(_unlabelled(str(raw)), [(endings, " ")])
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


# States, vectors, sets and matrices.


def _unlabelled(text: str) -> str:
    """Return a state, a vector or a set without its name, its transposition and its energy.

    >>> _unlabelled("h = W·s = (0, 0.7)^T."), _unlabelled("s' = <1, -1>")
    ('(0, 0.7)', '(1, -1)')
    """
    text = _bare(text)
    if has_any(text, "=≈"):
        text = _without_names(respelled(text, [(_WITH_ENERGY, "")]))
    if noun := re.match(r"([^\W\d]{2,}(?: [^\W\d]{2,})?)\b[\s:]*(?=\S)", text):
        text = text[noun.end() :] if says(noun[1], words.CYCLE, words.COUNTED) else text
    upright = text.removesuffix("'").removesuffix("T").removesuffix("^")
    if upright != text and upright.endswith((")", "]")) and not text.endswith("^"):
        if re.search(r"\d\s+[-+]?\d+ *[;\n]|1, ?-?1 *[;\n]|\]\]", text):
            raise InputError(
                f"'{shortened(text)}' is a transposed matrix. Write one state to a row."
            )
        text = upright
    return f"({text[1:-1]})" if text.startswith("<") and text.endswith(">") else text


def _without_names(text: str) -> str:
    indices = [int(index) for index in _INDEXED.findall(text)]
    if indices != sorted(indices):
        raise InputError(
            f"'{shortened(text)}' is not in the order of the units. Give unit 1 first."
        )
    *names, value = text.split("=")
    # Each side before the last is a name, unless it is a value that a further name follows.
    are_names = all(has_letter(name.lstrip()[:1]) for name in names) and not any(
        len(split(name.strip(), r"[,;\s]+(?=[^\W\d])")) > 1 for name in names[1:]
    )
    return value.strip() if are_names and value.strip() and value[0] != ">" else text


def read_answered_state(raw: object, coding: Coding, size: int, has_zeros: bool = False) -> State:
    text = _unlabelled(raw) if isinstance(raw, str) else raw
    if isinstance(text, str) and "=" in text and len(_INDEXED.findall(text)) == size:
        text = [value for _, value in labelled(text)]  # Unit by unit, as in s1 = 1, s2 = -1.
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
        refuse_any(raw, _SIGNS_TAKEN)
        if "\\begin" in raw:
            raw = vector_cells(raw)  # With its factor.
        elif has_any(raw, "([") and is_changed_list(text := _unlabelled(raw)):
            raw = vector_cells(text)
    reasons = []
    for items in _listings(raw, symbols):
        try:
            return read_each("entry", items, read_item)
        except InputError as error:
            reasons.append(str(error))  # The error would keep every caller's frame alive.
    raise InputError(reasons[0])


def _listings(raw: object, symbols: Collection[str]) -> Iterator[list[Any]]:
    """Yield the ways to take `raw` as a list, the likeliest first.

    >>> list(_listings("010,100 and 111", ()))
    [['010,100', '111'], ['010', '100', '111'], ['010,100 and 111']]
    """
    if isinstance(raw, str):
        text = _unlabelled(raw)
        if _LIST_NUMBER.match(text):
            text = _LIST_NUMBER.sub(";", text)
        text = respelled(parted(text, symbols), [(_BETWEEN_ITEMS, ";")])
        yield read_items(text)
        # Where separators are mixed, commas outside the inner brackets separate too.
        yield read_items(";".join(split(unwrapped(text), ",")))
    else:
        yield read_items(raw)
    yield [raw]


def read_set(
    raw: object, read_item: Callable[[object], Item], symbols: Sequence[str] = ()
) -> frozenset[Item]:
    text = unwrapped(_unlabelled(raw)) if isinstance(raw, str) else None
    if text is not None and (text.lower() in ("", "∅", "ø") or says(text, words.NONE)):
        return frozenset()
    return frozenset(read_list(raw, read_item, symbols))


# Tables.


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
    name = key.partition("(")[0]
    if name.isalpha() and len(name) < 3 and key.endswith(")"):
        key = unwrapped(key.removeprefix(name))
    parts = key.split("|")[::-1] if key.count("|") == 1 else re.split(ONE_WAY, key.lstrip("→"))
    return [part.strip() for part in parts]


def with_plain_arrows(text: str) -> str:
    """Return `text` with each arrow as → or ↔, and no spaces beside it."""
    arrows = rf"[ \t]?(?:{ARROW})[ \t]?"
    return respelled(text, [(arrows, lambda arrow: "↔" if has_any(arrow[0], "<↔") else "→")])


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
        text = with_plain_arrows(respelled(parted(text), [(r"[ \t]+", " ")]))
        text = text.replace("=", ":").replace(" :", ":").replace(": ", ":")
    items = read_items(text)
    parts = [_KEY_AND_VALUE.fullmatch(str(item)) for item in items]
    if parts and all(parts):
        return [(found[1], found[2]) for found in parts if found]
    if items and all(isinstance(item, str) and ":" in item for item in items):
        return [pair for item in items for pair in _chained(item.split(":"))]
    if keys := implied_keys(len(items)):
        return list(zip(keys, items, strict=True))
    raise InputError(f"'{shortened(raw)}' is not a table. Write it like 011: 2/3, 010: 1/3.")


def _chained(links: list[str]) -> list[tuple[str, str]]:
    """In ``P(01) = P(10) = 1/2 = 0.5``, all that are written like the first are keys."""
    first, *others = (link.translate(str.maketrans("1+-", "000")) for link in links[:-1])
    count = 1 + len(list(takewhile(first.__eq__, others)))
    return [(key, "=".join(links[count:])) for key in links[:count]]


def _pasted_pairs(text: str) -> list[tuple[str, str]]:
    """Return the rows of a table from LaTeX, Markdown or CSV, with the value in its last column."""
    text = plain_table(respelled(text, [(r"(?m)^(?=.*\|)[-:| ]+$", ""), (r"(?<=\d)\s%", "%")]))
    if has_any(text, ":="):
        return []
    table = [row.cells for row in bare_rows(text.split("\n")) if row.cells]
    rows = list(dropwhile(lambda row: has_letter(row[0][:2]) and not row[0][0].isdecimal(), table))
    return [(" ".join(row[:-1]), row[-1]) for row in rows] if all(row[1:] for row in rows) else []
