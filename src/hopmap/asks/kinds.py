"""What a kind of value knows: how to read, compare and print one."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from hopmap.text.document import Block, Lines
from hopmap.text.style import Style
from hopmap.text.values import Text, as_text


@dataclass(frozen=True)
class Context:
    """What an answer is read and compared in: the network and the question's own terms.

    With `is_brief` only the match is wanted, so a comparison may stop at the first wrong entry.
    With `truncates` a decimal matches if it is the value cut off, not rounded.
    """

    network: Any
    arguments: Mapping[str, Any] = field(default_factory=dict)
    decimals: int | None = None
    tolerance: Fraction | None = None
    is_brief: bool = False
    truncates: bool = False

    @cached_property
    def brief(self) -> "Context":
        return replace(self, is_brief=True)

    @cached_property
    def truncating(self) -> "Context":
        return replace(self, truncates=True)


@dataclass(frozen=True)
class Comparison:
    """How an answer stands to the truth.

    Of a wrong one, `share` is the part that is right, and `cause` names the mistake if the answer
    itself shows it. `entries` says, for each entry that counts towards that share, whether it is
    right. `detail` is a sentence for the student.
    """

    match: Literal["correct", "rounded", "wrong"]
    detail: Text | str = ""
    share: Fraction = Fraction(0)
    cause: str = ""
    entries: Mapping[Hashable, bool] = field(default_factory=dict)

    @property
    def is_right(self) -> bool:
        return self.match != "wrong"


CORRECT, ROUNDED, WRONG = Comparison("correct"), Comparison("rounded"), Comparison("wrong")
MANY = 10**6


class Kind(ABC):
    """A kind of value. `read` and `compare` raise `InputError` for an unreadable answer."""

    @abstractmethod
    def read(self, raw: object, context: Context) -> Any:
        """Return the answer in `raw`: typed text, or a value from TOML or Python."""

    def compare(self, answer: Any, truth: Any, context: Context) -> Comparison:
        return CORRECT if answer == truth else WRONG

    def solves(self, answer: Any, system: Any, context: Context) -> bool:
        """Return whether `answer` solves a student's own inequalities, as their kind read them."""
        return False

    def choices(self, answer: Any, context: Context) -> int:
        """Return roughly how many answers look like this one: a guess hits one of that many."""
        return MANY

    def formula(self, value: Any) -> object:
        """Return the value as people read it within a line: anything that `styled` takes."""
        return value

    def show(self, value: Any, style: Style) -> str:
        """Return `formula` as plain text, in a form that `read` accepts."""
        return as_text(self.formula(value), style)

    def plain(self, value: Any, style: Style) -> Any:
        """Return the value for JSON or TOML, in a form that `read` accepts."""
        return self.show(value, style)

    def blocks(self, value: Any, style: Style) -> list[Block]:
        """Return the value as `ask` prints it. Whoever prints the blocks styles them."""
        return [Lines([self.formula(value)])]
