"""Grading a class from Python."""

from collections.abc import Mapping
from pathlib import Path

from hopmap.course.grading import grade_class, load_variants
from hopmap.course.marks import Grades
from hopmap.course.marks_files import marks_path, updated_files
from hopmap.errors import InputError, located
from hopmap.notation.numbers import read_rational
from hopmap.questions.question import Problem
from hopmap.storage import write_files


def grade(
    source: str | Path | Problem,
    answers: str | Path,
    output: str | Path | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    carried: object = 1,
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
    """
    with located("carried"):
        if not 0 <= (share := read_rational(carried)) <= 1:
            raise InputError(f"{carried} is not a share. Use a number from 0 to 1.")
    path = None if output is None else marks_path(Path(output))
    if path and path.resolve() == Path(answers).resolve():
        raise InputError(f"{path}: this is an input. Choose another name for the output.")
    problems = load_variants(source if isinstance(source, Problem) else Path(source), encoding)
    chosen = {str(key): heading for key, heading in (columns or {}).items()}
    grades = grade_class(problems, Path(answers), chosen, share, encoding)
    if path:
        grades, files = updated_files(grades, path, encoding)
        write_files(files, [Path(answers), *(p for each in problems.values() for p in each.inputs)])
    return grades
