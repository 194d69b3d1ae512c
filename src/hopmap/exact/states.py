"""States, and the two codings of a unit's value."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import starmap

import numpy as np

from hopmap.exact.integers import BoolArray, IntArray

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

    def __le__(self, other: str) -> bool:
        return not self > other

    def __ge__(self, other: str) -> bool:
        return not self < other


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
    # starmap hands on zip's one tuple, where map would build one for each call.
    return list(starmap(State, zip(lines.tobytes().decode().splitlines())))  # noqa: RUF058
