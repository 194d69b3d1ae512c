"""States, and the two codings of a unit's value."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

import numpy as np

from hopmap.errors import InputError, located
from hopmap.exact.integers import BoolArray, IntArray
from hopmap.read.lists import read_choice, read_items
from hopmap.read.numbers import plain_number, shortened
from hopmap.read.plain import bracketed_matrices, plain_text

_VALUES = np.zeros(128, np.int64)
_VALUES[[ord("1"), ord("+"), ord("-")]] = 1, 1, -1
_BITS = str.maketrans("-+", "01")


class State(str):
    """A state as hopmap prints it, unit 1 first: ``011``, ``-++``, or ``-+?`` with a gap.

    It is a string, so it equals its own text, but it sorts in binary order.
    """

    __slots__ = ()

    @property
    def values(self) -> IntArray:
        """The units' values, with 0 for a missing one."""
        return _VALUES[np.frombuffer(self.encode(), np.uint8)]

    @property
    def spins(self) -> IntArray:
        """In either coding, 1 for on, −1 for off and 0 for a missing entry."""
        return Coding.BIPOLAR.recoded(self).values.astype(np.int8)

    @property
    def code(self) -> int:
        """The state as a binary number, with unit 1 as the highest bit."""
        return int(self.translate(_BITS), 2)

    @property
    def is_complete(self) -> bool:
        return "?" not in self

    def is_on(self, unit: int) -> bool:
        """Return whether `unit`, counted from 0, is on."""
        return self[unit] in "1+"

    def __lt__(self, other: str) -> bool:
        return self.translate(_BITS) < other.translate(_BITS)

    def __gt__(self, other: str) -> bool:
        return self.translate(_BITS) > other.translate(_BITS)


class Coding(StrEnum):
    """The values that a unit takes. Units count from 0 in these methods."""

    BINARY = "binary"
    BIPOLAR = "bipolar"

    @property
    def low(self) -> int:
        return 0 if self is Coding.BINARY else -1

    @property
    def marks(self) -> str:
        """The characters for off and on."""
        return "01" if self is Coding.BINARY else "-+"

    @property
    def described(self) -> str:
        return "binary (0/1)" if self is Coding.BINARY else "bipolar (-1/+1)"

    def state(self, on: Iterable[object]) -> State:
        marks = self.marks
        return State("".join(marks[bool(bit)] for bit in on))

    def states(self, on: BoolArray) -> list[State]:
        """Return a state for each row."""
        off_mark, on_mark = np.frombuffer(self.marks.encode(), np.int8)
        return _states(on.astype(np.int8) * (on_mark - off_mark) + off_mark)

    def signed_states(self, signs: IntArray) -> list[State]:
        """Return a state for each row of signs: 1 for on, −1 for off and 0 for missing."""
        return _states(np.frombuffer(f"?{self.marks[::-1]}".encode(), np.int8)[signs])

    def of_code(self, code: int, size: int) -> State:
        return State(f"{code:0{size}b}".translate(str.maketrans("01", self.marks)))

    def every_state(self, size: int) -> list[State]:
        return [self.of_code(code, size) for code in range(2**size)]

    def recoded(self, state: str) -> State:
        """Return a state of either coding in this one."""
        return State(state.translate(str.maketrans("01-+", self.marks * 2)))

    def with_unit(self, state: State, unit: int, on: bool) -> State:
        return State(state[:unit] + self.marks[on] + state[unit + 1 :])

    def flipped(self, state: State, unit: int) -> State:
        return self.with_unit(state, unit, not state.is_on(unit))

    def negative(self, state: State) -> State:
        return State(state.translate(str.maketrans(self.marks, self.marks[::-1])))


def distance(one: str, other: str) -> int:
    """Return the number of units in which two states differ."""
    return sum(map(str.__ne__, one, other))


def _states(characters: IntArray) -> list[State]:
    lines = np.column_stack((characters, np.full(len(characters), ord("\n"), np.int8)))
    return list(map(State, lines.tobytes().decode().splitlines()))


def read_coding(raw: object) -> Coding:
    return Coding(read_choice(raw, map(str, Coding)))


def _entry(item: object) -> str:
    if isinstance(item, bool | np.bool_):
        return "○●"[bool(item)]
    text = str(item).strip("'\" ")
    written = None if text.isdigit() else plain_number(text)
    return {1: "1", 0: "0", -1: "-"}.get(written.value, f"<{text}>") if written else text


def _characters(raw: object) -> str:
    """Return one character for each unit, from a compact text or from a list."""
    if isinstance(raw, str | int):
        text = bracketed_matrices(plain_text(str(raw))).strip()
        if "#" in text and not text.strip("#./ \r\n"):  # A picture, row by row.
            text = text.translate(str.maketrans("#./", "●○ "))
        text = re.sub(r"\^?[Tᵀ']$", "", text, flags=re.IGNORECASE)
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

    >>> [read_state(raw, Coding.BIPOLAR) for raw in ("011", "(-1, 1, 1)", "○●●", [-1, 1, 1])]
    ['-++', '-++', '-++', '-++']
    """
    text = _characters(raw)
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
