"""The mark for one answer, and the sums of marks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Any

from hopmap.exact.real import fixed
from hopmap.marking.verdicts import Verdict
from hopmap.text.document import Table
from hopmap.text.printers import plain
from hopmap.text.tree import Node

PENDING = "?"
"""What stands for points that a person must still decide."""

_MOST_DECIMALS = 4


@lru_cache(maxsize=1024)
def points_number(points: Fraction) -> Decimal:
    return Decimal(fixed(points, _MOST_DECIMALS).rstrip("0").rstrip(".") or 0)


def points_text(points: Fraction | None) -> str:
    return PENDING if points is None else str(points_number(points))


@dataclass(frozen=True, kw_only=True)
class Mark:
    """The verdict and the points for one answer.

    Attributes
    ----------
    automatic, override
        The points from hopmap, which gives none where it cannot decide, and from the lecturer.
    most
        The points for a right answer.
    problem
        The id of its problem, if the file has several.
    question, conventions, value, feedback_notes
        For the student, in the problem's language. The conventions are this question's own.
    notes, review
        For the lecturer: what hopmap found, and why a person should look at it, if one should.
    """

    student: str
    id: str
    verdict: Verdict
    most: Fraction
    automatic: Fraction | None = None
    override: Fraction | None = None
    problem: str = ""
    variant: str = ""
    question: Node = ""
    conventions: Node = ""
    answer: str = ""
    value: Node | Table = ""
    causes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    feedback_notes: tuple[Node, ...] = ()
    review: str = ""
    comment: str = ""
    is_essay: bool = False

    @property
    def value_text(self) -> str:
        """The right answer on one line."""
        if isinstance(self.value, Table):
            rows = (list(map(plain, row)) for row in self.value.rows)
            return "; ".join(f"{key}: {' '.join(rest)}" for key, *rest in rows)
        return plain(self.value)

    @property
    def points(self) -> Fraction | None:
        return self.automatic if self.override is None else self.override

    @property
    def awaits_review(self) -> bool:
        """Points settle a review. Where hopmap has given some, a comment confirms them."""
        is_confirmed = self.comment and self.automatic is not None
        return bool(self.review) and self.override is None and not is_confirmed

    def record(self) -> dict[str, Any]:
        """Return the entry for ``--format json``."""
        number = None if self.points is None else points_number(self.points)
        return {
            "student": self.student,
            "id": self.id,
            "verdict": self.verdict,
            "points": None if number is None else float(number) if number % 1 else int(number),
            "causes": self.causes,
            "notes": self.notes,
            "review": self.review if self.awaits_review else "",
            "overridden": self.override is not None,
        }


def grouped(marks: Sequence[Mark], key: str) -> dict[str, list[Mark]]:
    groups = defaultdict(list)
    for mark in marks:
        groups[getattr(mark, key)].append(mark)
    return dict(groups)


def variant_of(marks: Sequence[Mark]) -> str:
    """Return a paper's variant or, where Moodle drew one for each problem, the list of them."""
    # Moodle draws an essay apart from the rest of its problem.
    worked = [mark for mark in marks if not mark.is_essay] or marks
    drawn = list({mark.problem: mark.variant for mark in worked}.values())
    return drawn[0] if len(set(drawn)) == 1 else ", ".join(drawn)


def total(marks: Sequence[Mark]) -> Fraction:
    return _sum([mark.points for mark in marks if mark.points])


def possible(marks: Sequence[Mark]) -> Fraction:
    return _sum([mark.most for mark in marks])


def _sum(points: Sequence[Fraction]) -> Fraction:
    """Adding fractions one by one is slow."""
    scale = lcm(*(each.denominator for each in points))
    return Fraction(sum(each.numerator * scale // each.denominator for each in points), scale)


def undecided(marks: Sequence[Mark]) -> list[Mark]:
    """Return the marks that make a total provisional."""
    return [mark for mark in marks if mark.points is None or mark.awaits_review]
