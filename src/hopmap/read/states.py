"""States in any notation."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from hopmap.errors import InputError, located
from hopmap.exact.states import Coding, State
from hopmap.read.lists import read_choice, read_items
from hopmap.read.numbers import plain_number, shortened
from hopmap.read.pictures import Shape, read_pictures
from hopmap.read.plain import plain_text


def read_coding(raw: object) -> Coding:
    return Coding(read_choice(raw, map(str, Coding)))


def _entry(item: object) -> str:
    if isinstance(item, bool | np.bool_):
        return "○●"[bool(item)]
    return _mark(str(item).strip("'\" "))


@lru_cache(maxsize=64)
def _mark(text: str) -> str:
    written = None if text.isdigit() else plain_number(text)
    return {1: "1", 0: "0", -1: "-"}.get(written.value, f"<{text}>") if written else text


def _drawn(text: str, shape: Shape | None) -> list[str] | None:
    """Return the rows of a picture, whose pixels may be missing if they are all drawn."""
    text = text.strip("\r\n")
    if "?" in text:
        text = "/".join(text.split())
    if re.search("[#Xx█■]", text) and re.fullmatch(r"[#█■./? ]+|(?=.*[./])[Xx./? ]+", text):
        return re.sub("[#Xx█■]", "●", text).replace(".", "○").replace(" ", "").split("/")
    # On one line no other mark is ink: * stands for both values there, and o may be a zero.
    is_picture = "\n" in text or text.startswith("P1")
    if not (is_picture and (pictures := read_pictures(text, shape))):
        return None
    rows = [row.replace("1", "●").replace("0", "○") for row in pictures[0].rows]
    return rows if len(pictures) == 1 else ["!"]


def _rows(raw: object, shape: Shape | None) -> list[str]:
    """Return one character for each unit, in the rows that a text or a list has."""
    if isinstance(raw, str | int):
        if not str(raw).strip("01"):
            return [str(raw)]
        if (drawn := _drawn(str(raw), shape)) is not None:
            return drawn
        text = re.sub(r"(\^?[Tt]|')$", "", plain_text(str(raw)).strip())
        text = re.sub(r"(?<=\d)\.0*(?!\d)", "", text)
        if "1" in text and "0" not in text and re.search(r"[-+](?! ?1)", text):
            return ["!"]  # A sign by itself may be a unit, or belong to what follows.
        lines = re.split(r"[\n;\]})]", re.sub(r"([-+]) ?1", r"\1", text))
        return [re.sub(r"[\s,|(\[{'\"]", "", line) for line in lines]
    rows = [read_items(row) if isinstance(row, list | tuple) else [row] for row in read_items(raw)]
    # A text may hold several units, as a picture's row does; a number is one unit.
    return [
        "".join(text if len(text := _entry(x)) == 1 or isinstance(x, str) else "!" for x in row)
        for row in rows
    ]


def _require_shape(rows: list[str], shape: Shape) -> None:
    """Rows of one length make a picture, whose units would be scrambled in another shape."""
    sides = len(rows), len(rows[0])
    if len(set(map(len, rows))) == 1 and sides != shape and 1 not in (*sides, *shape):
        raise InputError(
            f"the picture is {sides[0]} by {sides[1]}, but the patterns are {shape[0]} by "
            f"{shape[1]}. Give it the same rows and columns."
        )


def implied_coding(raw: object) -> Coding | None:
    """Return the coding that a text's marks imply: + or − bipolar, 0 or 1 binary."""
    text = plain_text(str(raw))
    if re.search("[-+]", text):
        return Coding.BIPOLAR
    return Coding.BINARY if re.search("[01]", text) else None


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
            f"'{shortened(raw)}' has {len(text)} units, but {size} are needed. "
            "Give one value for each unit."
        )
    if shape:
        _require_shape(rows, shape)
    return State(text.translate(str.maketrans("01-+○●", coding.marks * 3)))


def read_states(raw: object, coding: Coding, size: int | None = None) -> list[State]:
    """Read a list of states of one length, such as ``{010, 111}``."""
    items: list[Any] = read_items(raw)
    if len(items) > 1 and size != 1 and all(len(_entry(item)) == 1 for item in items):
        items = [items]
    states: list[State] = []
    for number, item in enumerate(items, 1):
        with located(f"state {number}"):
            states.append(read_state(item, coding, len(states[0]) if states else size))
    return states
