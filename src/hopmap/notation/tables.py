"""The mappings that asks return."""

from collections.abc import Sequence
from typing import Any, TypeVar

from hopmap.notation.document import Block, Displayed, Table
from hopmap.notation.style import Style

Key = TypeVar("Key")


def outcome_text(outcome: object) -> str:
    """Return a state as it is, a set of states in braces, and a run with arrows."""
    if isinstance(outcome, frozenset):
        return "{" + ", ".join(map(outcome_text, sorted(outcome))) + "}"
    return " → ".join(outcome) if isinstance(outcome, tuple) else str(outcome)


class Distribution(dict[Key, Any], Displayed):
    """Probabilities by outcome, in order. An outcome that is not listed has probability 0."""

    def __missing__(self, key: Key) -> int:
        return 0

    def blocks(self) -> Sequence[Block]:
        rows = [[outcome_text(key), Style().brief(value)] for key, value in self.items()]
        return [Table(["outcome", "probability"], rows)]


class Outcomes(Distribution[Key]):
    """The value of a step, a run or a recall that chance decides: every possible outcome."""
