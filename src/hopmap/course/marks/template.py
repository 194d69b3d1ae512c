"""The sheet into which a lecturer types a pile of scripts, as answers or as points."""

import re
from collections.abc import Mapping
from fractions import Fraction

from hopmap.asks.question import Problem, ProblemSet
from hopmap.course.marks.marks import points_text
from hopmap.read.numbers import shortened
from hopmap.read.spreadsheets import Note, Place, workbook_bytes

# No answer ends so. "3 points" could be a count of fixed points, and "2p" a formula.
_POINTS = re.compile(r"([0-9]{0,9}[.,]?[0-9]{1,9})\s*(pts?\.?)?", re.IGNORECASE)


def answer_template(variants: Mapping[str, Problem | ProblemSet]) -> bytes:
    """Return a workbook with a row for each variant, and the questions in the paper's order."""
    questions = next(iter(variants.values())).questions
    header = ["student", "variant", *(question.id for question in questions)]
    rows = [["", name, *[""] * len(questions)] for name in variants]
    notes = {}
    for column, question in enumerate(questions, len(header) - len(questions)):
        most = points_text(question.points)
        topic = shortened(question.text) if question.is_essay else question.ask
        wanted = "your points" if question.is_essay else "the answer, or your points"
        notes[Place("answers", 0, column)] = Note(f"{topic}\nType {wanted}: 0 pt to {most} pt.")
    return workbook_bytes({"answers": [header, *rows]}, notes)


def entered_points(text: str, is_essay: bool) -> Fraction | None:
    """Return the points that stand in place of an answer. No number is an essay, so needs no unit.

    >>> entered_points("1,5 pt", False), entered_points("2", False), entered_points("2", True)
    (Fraction(3, 2), None, Fraction(2, 1))
    """
    found = _POINTS.fullmatch(text)
    return Fraction(found[1].replace(",", ".")) if found and (found[2] or is_essay) else None
