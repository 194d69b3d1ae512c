"""Grading a class from Python."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from hopmap.asks.question import Problem
from hopmap.course.marks.feedback_files import feedback_files, remove_stale_feedback
from hopmap.course.marks.grading import grade_class, load_variants
from hopmap.course.marks.marks import Grades
from hopmap.course.marks.marks_files import (
    kept_share,
    marks_path,
    read_sheets,
    share_notices,
    updated_files,
)
from hopmap.errors import InputError, located
from hopmap.read.numbers import read_rational
from hopmap.storage import write_files
from hopmap.text.style import listed


def grade(
    source: str | Path | Problem,
    answers: str | Path,
    output: str | Path | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    carried: object = None,
    decimal_comma: bool = False,
    encoding: str | None = None,
) -> Grades:
    """Mark a class's answers to a problem, or to the variants in an exam's folder.

    Parameters
    ----------
    answers
        A CSV or XLSX file: a plain sheet, or an export from Moodle, Canvas or Google Forms.
    output
        Where to write marks and feedback. Points that were changed there by hand are kept.
    columns
        The heading of the column for a question's id, for ``student`` or for ``variant``.
    carried
        The share of the points, from 0 to 1, for an answer that carries an earlier error.
        By default the one that `output` was made with, or else 1.
    decimal_comma
        Write 0,25 in the feedback.
    """
    path = None if output is None else marks_path(Path(output))
    if path and path.resolve() == Path(answers).resolve():
        raise InputError(f"{path}: this is an input. Choose another name for the output.")
    earlier = read_sheets(path, encoding) if path else {}
    with located("carried"):
        share = kept_share(earlier) if carried is None else read_rational(carried)
        if not 0 <= share <= 1:
            raise InputError(f"{carried} is not a share. Use a number from 0 to 1.")
    problems = load_variants(source if isinstance(source, Problem) else Path(source), encoding)
    chosen = {str(key): heading for key, heading in (columns or {}).items()}
    grades = grade_class(problems, Path(answers), chosen, share, encoding, decimal_comma)
    if not path:
        return grades
    grades = replace(grades, notices=[*grades.notices, *share_notices(share)])
    grades, files = updated_files(grades, path, earlier)
    feedback = feedback_files(grades, path)
    inputs = [Path(answers), *(file for each in problems.values() for file in each.inputs)]
    write_files({**files, **feedback}, inputs, merged=files)
    if removed := remove_stale_feedback(path, set(feedback.values())):
        notice = f"Removed the feedback of students who are not in the class: {listed(removed)}."
        grades = replace(grades, notices=[*grades.notices, notice])
    return grades
