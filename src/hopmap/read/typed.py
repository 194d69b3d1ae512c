"""What students type around an answer: a name before it, a full stop after it, words between."""

import re
from collections.abc import Collection
from fractions import Fraction

from hopmap.errors import InputError
from hopmap.read.grammar import Group, pieces, split
from hopmap.read.numbers import plain_number, shortened
from hopmap.read.plain import plain_text
from hopmap.read.words import ABOUT, AND, COUNTED, CYCLE, says
from hopmap.text.message import Message

ONE_WAY = r"(?<=[\s\d)])-->|->|=>|[→⇒]"
ARROW = f"<->|<=>|↔|{ONE_WAY}"

_FRACTION = re.compile(r"[-+]?\d+ ?/ ?\d+")
_NUMBER = r"[-+]?[\d.,/]{0,40}\d ?%?"
_WITH_REMARK = re.compile(rf"(?<![^=≈ ])({_NUMBER}) \([=≈~]? ?({_NUMBER})\)$")
_WITH_ENERGY = re.compile(rf"(?<=[-+01○●)\]}}]) ?\(E ?[=≈] ?{_NUMBER}\)")
_ROUNDING = Fraction(1, 20)
_INDEXED = re.compile(r"[^\W\d]\(?(\d{1,6})\)?(?= ?=|(?: ?[^\W\d]\d+){1,9} ?=)")
_LIST_NUMBER = re.compile(r"(?<!\S)[1-9]\d?[.)] (?=[-+01]{3,}(?![.,]?\d|\. ))")
_TRANSPOSED = re.compile(r"(?<=[)\]])(\^?T|')$")
_SIGN_TAKEN = re.compile(r"(?i)\b(sgn|sign|signum|step) ?[(\[]")
_TWO_READINGS = (
    (r"[-+]?[\d.,/]+( +[-+][\d.,/]+)+", "gives several values. Give one number"),
    (rf"{_NUMBER} \([=≈~]? ?{_NUMBER}\)", "gives several values. Give one number"),
    (r".*[.,]\d*\(\d+\)", "may be a recurring decimal. Write a fraction"),
    (
        r".*(?<![\d.,])\d+e(\+\d(?!\d)|-\d.*(?<![^\W\d])e(?!\w)).*",
        "has an e that may be 2.718... or a power of ten. Write 2*e + 1, or 2E+1",
    ),
    (
        r".*((?<![\w.])e-\d|\d e-\d+[.,]\d).*",
        "may be a power of e or a difference. Write e^-1, or e - 1",
    ),
)


def _bare(text: str) -> str:
    text = plain_text(re.sub(r"(?<![\d.])0·(?=\d+$)", "0.", text.strip())).strip(' \t\r\n"')
    has_stop = text.endswith((".", ";")) and not re.search(r"\.\.$|#|[Xx]\.+[Xx/]", text)
    return text[:-1] if has_stop else text


def _marked(text: str, meaning: Message, mark: str, symbols: Collection[str] = ()) -> str:
    """Return `text` with `mark` in place of each word for `meaning` that is not a symbol."""
    return re.sub(
        r"(?<![^\s,;])[^\W\d_]+\.?(?=\s|:)",
        lambda word: mark if word[0] not in symbols and says(word[0], meaning) else word[0],
        text,
    )


def refuse_signs(text: str) -> None:
    """Where numbers are asked, ``sgn(4) = 1`` holds two answers."""
    if _SIGN_TAKEN.search(text):
        raise InputError(
            f"'{shortened(text)}' gives values and their signs. Give the one that is asked."
        )


def result_of(text: str, symbols: Collection[str] = ()) -> str:
    """Return the number that a chain such as ``P = 0.69/3 = 0.23`` ends in.

    >>> [result_of(text) for text in ("E = -3.", "≈ 0.23", "p = 1/6 ≈ 0.17", "0.33 (33%)")]
    ['-3', '0.23', '1/6', '0.33']
    """
    typed, text = text.strip(), _bare(text)
    refuse_signs(text)
    if re.search(r"[<>!]=|[≤≥≠]|^(-\d*|\d+) ?\*?E ?=", text) or re.fullmatch(
        r"-?[1-9]\d*·\d+", typed
    ):
        raise InputError(f"'{shortened(typed)}' does not plainly give a value. Give one number.")
    chain = _marked(_WITH_REMARK.sub(_without_remark, text), ABOUT, "≈", symbols)
    *before, last = map(str.strip, re.split("[=≈≐~]", chain))
    others = (_marked(part, AND, ";", (*symbols, "a", "i")) for part in before[1:])
    if _is_range(last) or any(re.search(r"[,;] *[^\W\d]", part) for part in others):
        raise InputError(f"'{shortened(text)}' gives several values. Give one number.")
    for pattern, doubt in _TWO_READINGS:
        if re.fullmatch(pattern, last[:200]):
            raise InputError(f"'{shortened(text)}' {doubt}.")
    # A fraction with its decimal after it is still an exact answer.
    if before and _FRACTION.fullmatch(before[-1]) and re.search(r"[.,%]", last):
        if plain_number(last) and not _are_same(before[-1].replace(" ", ""), last):
            raise InputError(f"in '{shortened(text)}' the two values differ. Give one number.")
        return before[-1]
    return last


def ungrouped(text: str) -> str | None:
    """Return a number without the marks between its thousands, if it can have such marks.

    >>> [ungrouped(text) for text in ("1,099.63", "2 983,96", "1.099,6", "1,099", "0,099")]
    ['1099.63', '2983,96', '1099,6', '1099', None]
    """
    found = re.fullmatch(r"([-+]?[1-9]\d{0,2}([ ,.'])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)?", text)
    return found[1].replace(found[2], "") + (found[3] or "") if found else None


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


def unlabelled(text: str) -> str:
    """Return a state, a vector or a set without its name, its transposition and its energy.

    >>> unlabelled("h = W·s = (0, 0.7)^T."), unlabelled("s' = <1, -1>")
    ('(0, 0.7)', '(1, -1)')
    """
    text = _WITH_ENERGY.sub("", _bare(text))
    indices = [int(index) for index in _INDEXED.findall(text)]
    if indices != sorted(indices):
        raise InputError(
            f"'{shortened(text)}' is not in the order of the units. Give unit 1 first."
        )
    *names, value = text.split("=")
    # Each side before the last is a name, unless it is a value that a further name follows.
    are_names = all(re.match(r" *[^\W\d]", name) for name in names) and not any(
        len(split(name.strip(), r"[,;\s]+(?=[^\W\d])")) > 1 for name in names[1:]
    )
    if names and are_names and value.strip() and value[0] != ">":
        text = value.strip()
    noun = re.match(r"([^\W\d]{2,}(?: [^\W\d]{2,})?)\b[\s:]*(?=\S)", text)
    if noun and says(noun[1], CYCLE, COUNTED):
        text = text[noun.end() :]
    if _TRANSPOSED.search(text) and re.search(r"\d\s+[-+]?\d+ *[;\n]|1, ?-?1 *[;\n]|\]\]", text):
        raise InputError(f"'{shortened(text)}' is a transposed matrix. Write one state to a row.")
    text = _TRANSPOSED.sub("", text)
    return f"({text[1:-1]})" if text.startswith("<") and text.endswith(">") else text


def parted(text: str, symbols: Collection[str] = ()) -> str:
    """Return `text` with a semicolon for each word such as "and"."""
    return _marked(text, AND, ";", symbols)


def listings(text: str, symbols: Collection[str] = ()) -> list[str]:
    """Return the ways to take `text` as a list, the likeliest first.

    The word ``a`` is Czech for "and", unless it is one of the network's `symbols`.

    >>> listings("010,100 and 111")
    ['010,100 ; 111', '010;100 ; 111']
    """
    text = unlabelled(text)
    if _LIST_NUMBER.match(text):
        text = _LIST_NUMBER.sub(";", text)
    marked = re.sub(
        rf"{ARROW}|[&|]|(?<=\s)>(?=\s)|(?<=[)\]}}])(?=[(\[{{])", ";", parted(text, symbols)
    )
    # Where separators are mixed, commas outside the inner brackets separate too.
    whole = pieces(marked)[0]
    inside = whole.inside if isinstance(whole, Group) and whole == marked else marked
    return list(dict.fromkeys([marked, ";".join(split(inside, ","))]))
