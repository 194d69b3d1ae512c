"""What students type around an answer: a name before it, a full stop after it, words between."""

import re
from collections.abc import Collection
from fractions import Fraction

from hopmap.errors import InputError
from hopmap.read.numbers import plain_number, shortened
from hopmap.read.plain import plain_text

_FRACTION = re.compile(r"[-+−]?\d+ ?/ ?\d+")
_NUMBER = r"[-+−]?[\d.,/]{0,40}\d ?%?"
_WITH_REMARK = re.compile(rf"(?<![^=≈ ])({_NUMBER}) \([=≈~]? ?({_NUMBER})\)$")
_SEVERAL = re.compile(r"[-+−]?[\d.,/]+(?: +[-+−][\d.,/]+)+")
_ABOUT = re.compile(r"[=≈≐~]|\b(?:about|approx|cca|ca|asi|přibližně)\b\.?", re.IGNORECASE)
_EULER_OR_TEN = re.compile(r"(?<![\d.,])\d+e(\+\d(?!\d)|-\d.*(?<![^\W\d])e(?!\w))")
_ROUNDING = Fraction(1, 20)
_NAME = re.compile(r"[^\W\d][^=]{0,24}=\s*|(?:cycle|cyklus)\b[\s:]*", re.IGNORECASE)
_ARROW_OR_WORD = re.compile(r"<->|<=>|(?<=\s)-->|->|=>|[→↔⇒&|]|(?<=\s)(?:>|and|und|or)(?=\s)")
_INDEXED = re.compile(r"[^\W\d][({]?(\d{1,6})[)}]?(?= ?=|(?: ?[^\W\d]\d+){1,9} ?=)")
_NO_RESULT = re.compile(r"[<>!]=|^(?:-\d*|\d+) ?\*?E ?=|^-?\d+·\d+$")
_LIST_NUMBER = re.compile(r"(?<!\S)[1-9]\d?[.)] (?=[-+01]{3,}(?![.,]?\d|\. ))")
_TRANSPOSED = re.compile(r"(?<=[)\]])(\^?T|ᵀ|')$")


def result_of(text: str) -> str:
    """Return the number that a chain such as ``P = 0.69/3 = 0.23`` ends in.

    >>> [result_of(text) for text in ("E = -3.", "≈ 0.23", "p = 1/6 ≈ 0.17", "0.33 (33%)")]
    ['-3', '0.23', '1/6', '0.33']
    """
    typed, text = text.strip(), _bare(text)
    if _NO_RESULT.search(typed if "*" in text and "·" in typed else text):
        raise InputError(f"'{shortened(typed)}' does not plainly give a value. Give one number.")
    *before, last = map(str.strip, _ABOUT.split(_WITH_REMARK.sub(_without_remark, text)))
    # 3 -3 would pass for a difference, and 2 (3) for a product.
    is_list = _SEVERAL.fullmatch(last) or _WITH_REMARK.fullmatch(last) or _is_range(last)
    if is_list or any(re.search(r"([,;]| or | nebo ) *[^\W\d]", part) for part in before[1:]):
        raise InputError(f"'{shortened(text)}' gives several values. Give one number.")
    if re.search(r"[.,]\d*\(\d+\)$", last):
        raise InputError(f"'{shortened(text)}' may be a recurring decimal. Write a fraction.")
    # A fraction with its decimal after it is still an exact answer.
    if before and _FRACTION.fullmatch(before[-1]) and re.search(r"[.,%]", last):
        if plain_number(last) and not _are_same(before[-1].replace(" ", ""), last):
            raise InputError(f"in '{shortened(text)}' the two values differ. Give one number.")
        return before[-1]
    if _EULER_OR_TEN.search(last):
        raise InputError(
            f"in '{shortened(text)}' e may be 2.718... or a power of ten. Write 2*e + 1, or 2E+1."
        )
    return last


def _is_range(text: str) -> bool:
    """Nobody writes -1 as ``13-14``."""
    ends = re.fullmatch(r"(\d{1,9}) ?- ?(\d{1,9})", text)
    return bool(ends and int(ends[2]) == int(ends[1]) + 1)


def _without_remark(found: re.Match[str]) -> str:
    """Return ``0.33`` for a closing ``0.33 (33 %)``, which gives one number in two ways."""
    return found[1] if _are_same(*found.groups()) else found[0]


def _are_same(*texts: str) -> bool:
    first, second = map(plain_number, texts)
    return bool(first and second and abs(first.value - second.value) <= _ROUNDING)


def _bare(text: str) -> str:
    text = (
        plain_text(re.sub(r"(?<![\d.])0·(?=\d+$)", "0.", text.strip())).strip().strip('"').strip()
    )
    has_stop = text.endswith((".", ";")) and not text.endswith("..") and "#" not in text
    return text[:-1] if has_stop else text


def unlabelled(text: str) -> str:
    """Return a state, a vector or a set without its name and its mark of transposition.

    >>> unlabelled("h = (0, 0.7)^T."), unlabelled("s' = <1, -1>")
    ('(0, 0.7)', '(1, -1)')
    """
    text = _bare(text)
    indices = [int(index) for index in _INDEXED.findall(text)]
    if indices != sorted(indices):
        raise InputError(
            f"'{shortened(text)}' is not in the order of the units. Give unit 1 first."
        )
    if (name := _NAME.match(text)) and (rest := text[name.end() :]) and "=" not in rest:
        text = rest
    if _TRANSPOSED.search(text) and re.search(r"\d +[-+]?\d+ *[;\n]|1, ?-?1 *[;\n]|\]\]", text):
        raise InputError(f"'{shortened(text)}' is a transposed matrix. Write one state to a row.")
    text = _TRANSPOSED.sub("", text)
    return f"({text[1:-1]})" if text.startswith("<") and text.endswith(">") else text


def listings(text: str, symbols: Collection[str] = ()) -> list[str]:
    """Return the ways to take `text` as a list, the likeliest first.

    The word ``a`` is Czech for "and", unless it is one of the network's `symbols`.

    >>> listings("010,100 and 111")
    ['010,100 ; 111', '010;100 ; 111']
    """
    text = unlabelled(text)
    if _LIST_NUMBER.match(text):
        text = _LIST_NUMBER.sub(";", text)
    text = text if symbols else text.replace(" a ", " and ")
    marked = re.sub(r"(?<=[)\]}])(?=[(\[{])", ";", _ARROW_OR_WORD.sub(";", text))
    # Where separators are mixed, commas outside the inner brackets separate too.
    commas = re.sub(r"(?<=.)[(\[{][^()\[\]{}]*[)\]}]|(,)", lambda m: ";" if m[1] else m[0], marked)
    return list(dict.fromkeys([marked, commas]))
