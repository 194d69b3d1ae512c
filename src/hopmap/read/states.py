"""States in any notation."""

import re
from functools import lru_cache

import numpy as np

from hopmap.errors import InputError, located
from hopmap.exact.states import Coding, State
from hopmap.read.grammar import ARROW
from hopmap.read.keys import read_choice
from hopmap.read.numbers import plain_number
from hopmap.read.pictures import Shape, read_pictures
from hopmap.read.plain import has_any, plain_text, shortened, without_comments
from hopmap.read.tables import read_items
from hopmap.text.style import counted

_ROW_ENDS = str.maketrans(";]})", "\n\n\n\n", " \t\r,|([{'\"")
_DOTS = str.maketrans("#Xx█■.", "●●●●●○", " ")
_NO_MARKS = re.compile(rf"<-->|{ARROW}|(?m:^\|:?---[-:|]*$)")  # Arrows, and Markdown's rule.
_ZERO_DECIMALS = re.compile(r"(?<=\d)\.0*(?!\d)")


def read_coding(raw: object) -> Coding:
    return Coding(read_choice(raw, map(str, Coding)))


def implied_coding(raw: object) -> Coding | None:
    """Return the coding that a text's marks imply: + or − bipolar, 0 or 1 binary."""
    text = _NO_MARKS.sub(" ", without_comments(plain_text(str(raw))))
    if has_any(text, "-+"):
        return Coding.BIPOLAR
    return Coding.BINARY if has_any(text, "01") else None


def read_state(
    raw: object,
    coding: Coding,
    size: int | None = None,
    extra: str = "",
    shape: Shape | None = None,
) -> State:
    """Read a state in any notation. `extra` allows ``?`` (missing) or ``*`` (both values).

    With ``0`` in `extra`, a 0 is a missing entry too, and not a unit that is off.
    Rows, if it has them, must have the `shape`.

    >>> [read_state(raw, Coding.BIPOLAR) for raw in ("011", "(-1, 1, 1)", "○●●", [-1, 1, 1])]
    ['-++', '-++', '-++', '-++']
    """
    rows = list(filter(None, _rows(raw, shape)))
    text = "".join(rows)
    if "0" in extra:
        text = text.replace("0", "?")
    if "0" in text and "-" in text and "." not in text:
        raise InputError(
            f"'{shortened(raw)}' mixes 0 and -1. Use one of them for off, "
            "and ? for a missing entry."
        )
    if "?" in text and "?" not in extra:
        raise InputError(f"'{shortened(raw)}' has a missing entry. Give every unit a value here.")
    if not text or set(text) - set("01-+○●" + extra):
        raise InputError(
            f"cannot read '{shortened(raw)}' as a state. Write one like 011, -++ or (-1, 1, 1)."
        )
    if size is not None and len(text) != size:
        raise InputError(
            f"'{shortened(raw)}' has {counted(len(text), 'unit')}, but {size} are needed. "
            "Give one value for each unit."
        )
    if shape:
        _require_shape(rows, shape)
    return State(text.translate(str.maketrans("01-+○●", coding.marks * 3)))


def read_states(raw: object, coding: Coding, size: int | None = None) -> list[State]:
    """Read a list of states of one length, such as ``{010, 111}``."""
    items = read_items(raw)
    if len(items) > 1 and size != 1 and all(len(_entry(item)) == 1 for item in items):
        items = [items]
    states: list[State] = []
    for number, item in enumerate(items, 1):
        with located(f"state {number}"):
            states.append(read_state(item, coding, len(states[0]) if states else size))
    return states


def _rows(raw: object, shape: Shape | None) -> list[str]:
    """Return one character for each unit, in the rows that a text or a list has. ! is no unit."""
    if isinstance(raw, str | int):
        text = str(raw)
        return (_drawn(text, shape) or _typed(text)) if text.strip("01") else [text]
    rows = [read_items(row) if isinstance(row, list | tuple) else [row] for row in read_items(raw)]
    return ["".join(map(_entry, row)) for row in rows]


def _entry(item: object) -> str:
    """A text may hold several units, as a picture's row does. A number is one unit."""
    if isinstance(item, bool | np.bool_):
        return "○●"[bool(item)]
    mark = as_mark(str(item).strip("'\" "))
    is_row = isinstance(item, str) and not ("1" in mark and has_any(mark, "-+"))
    return mark if len(mark) == 1 or is_row else "!!"


@lru_cache(maxsize=256)
def as_mark(cell: str) -> str:
    """Return one unit's value as one character. Anything else stays as it is.

    >>> [as_mark(cell) for cell in ("+1", "-1.0", "0,0", "True", "01", "2")]
    ['1', '-', '0', '1', '01', '2']
    """
    text = cell.strip()
    number = plain_number(text) if text.strip("01") else None
    value = {"true": 1, "false": 0}.get(text.lower(), number.value if number else None)
    return {1: "1", 0: "0", -1: "-", None: text}.get(value, text)


def _typed(text: str) -> list[str]:
    text = plain_text(text).strip().removesuffix("T").removesuffix("t").removesuffix("^")
    text = _ZERO_DECIMALS.sub("", text).replace("- 1", "-1").replace("+ 1", "+1")
    has_lone_sign = any(text.count(sign) > text.count(f"{sign}1") for sign in "-+")
    if has_lone_sign and "1" in text and "0" not in text:
        return ["!"]  # A sign by itself may be a unit, or belong to what follows.
    return text.replace("-1", "-").replace("+1", "+").translate(_ROW_ENDS).split("\n")


def _drawn(text: str, shape: Shape | None) -> list[str] | None:
    """Return the rows of a picture, whose pixels may be missing if they are all drawn."""
    text = "/".join(text.split()) if "?" in text else text.strip("\r\n")
    # On one line no other mark is ink: * stands for both values there, and o may be a zero.
    is_inked = has_any(text, "#█■") and not text.strip("#█■./? ")
    is_crossed = has_any(text, "Xx") and has_any(text, "./") and not text.strip("Xx./? ")
    if is_inked or is_crossed:
        return text.translate(_DOTS).split("/")
    is_picture = "\n" in text or text.startswith("P1")
    if not (is_picture and (pictures := read_pictures(text, shape))):
        return None
    rows = [row.replace("1", "●").replace("0", "○") for row in pictures[0].rows]
    return rows if len(pictures) == 1 else ["!"]


def _require_shape(rows: list[str], shape: Shape) -> None:
    """Rows of one length make a picture, whose units would be scrambled in another shape."""
    sides = len(rows), len(rows[0])
    if len(set(map(len, rows))) == 1 and sides != shape and 1 not in (*sides, *shape):
        raise InputError(
            f"the picture is {sides[0]} by {sides[1]}, but the patterns are {shape[0]} by "
            f"{shape[1]}. Give it the same rows and columns."
        )
