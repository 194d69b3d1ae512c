"""States in any notation."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from hopmap.errors import InputError, located
from hopmap.exact.states import Coding, State
from hopmap.read.lists import read_choice, read_items
from hopmap.read.numbers import plain_number, shortened
from hopmap.read.pictures import ink_of, is_pbm, read_drawn, read_pbm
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


def _drawn(text: str) -> str | None:
    """Return the units of a picture: on one line like ``#./.#``, or drawn like a pattern."""
    text = text.strip("\r\n")
    if "?" in text:  # Every pixel of such a picture is drawn.
        text = "/".join(text.split())
    if re.search("[#Xx█■]", text) and re.fullmatch(r"[#█■./? ]+|(?=.*[./])[Xx./? ]+", text):
        return re.sub("[#Xx█■]", "●", re.sub("[/ ]", "", text)).replace(".", "○")
    if is_pbm(text):
        pictures = read_pbm(text)
    elif "\n" in text and (ink := ink_of(text)):
        pictures = read_drawn(text, ink, None)
    else:
        return None
    bits = ["".join(picture.rows) for picture in pictures]
    return bits[0].replace("1", "●").replace("0", "○") if len(bits) == 1 else "!"


def _characters(raw: object) -> str:
    """Return one character for each unit, from a compact text or from a list."""
    if isinstance(raw, str | int):
        if not str(raw).strip("01"):
            return str(raw)
        if (drawn := _drawn(str(raw))) is not None:
            return drawn
        text = re.sub(r"(\^?[Tt]|')$", "", plain_text(str(raw)).strip())
        text = re.sub(r"(?<=\d)\.0*(?!\d)", "", text)
        if "1" in text and "0" not in text and re.search(r"[-+](?! ?1)", text):
            return "!"  # A sign by itself may be a unit, or belong to what follows.
        text = re.sub(r"([-+]) ?1", r"\1", text)
        return re.sub(r"[\s,;|()\[\]{}'\"]", "", text)
    rows = [read_items(row) if isinstance(row, list | tuple) else [row] for row in read_items(raw)]
    entries = [(item, _entry(item)) for row in rows for item in row]
    # A text may hold several units, as a picture's row does; a number is one unit.
    return "".join(
        text if isinstance(item, str) or len(text) == 1 else "!" for item, text in entries
    )


def implied_coding(raw: object) -> Coding | None:
    """Return the coding that a text's marks imply: + or − bipolar, 0 or 1 binary."""
    text = plain_text(str(raw))
    if re.search("[-+]", text):
        return Coding.BIPOLAR
    return Coding.BINARY if re.search("[01]", text) else None


def read_state(raw: object, coding: Coding, size: int | None = None, extra: str = "") -> State:
    """Read a state in any notation. `extra` allows ``?`` (missing) or ``*`` (both values).

    With ``0`` in `extra`, a 0 is a missing entry too, and not a unit that is off.

    >>> [read_state(raw, Coding.BIPOLAR) for raw in ("011", "(-1, 1, 1)", "○●●", [-1, 1, 1])]
    ['-++', '-++', '-++', '-++']
    """
    text = _characters(raw)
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
