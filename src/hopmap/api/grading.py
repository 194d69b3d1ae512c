"""Grading a class from Python."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from pathlib import Path

from hopmap.api.sources import FileName, ProblemLike, problem_path
from hopmap.course.marks.answer_key import Shares
from hopmap.course.marks.class_sheets import Variants
from hopmap.course.marks.grades import Grades
from hopmap.course.marks.grading import grade_class, load_variants, workers_for
from hopmap.course.marks.mark_book import kept_share, marks_path, write_marks
from hopmap.course.marks.overrides import EarlierMarks, read_earlier
from hopmap.errors import InputError, located
from hopmap.kernels.parallel import no_garbage_collection
from hopmap.read.numbers import read_rational

Share = float | Fraction | Decimal | str


def grade(
    source: ProblemLike,
    answers: FileName,
    output: FileName | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    carried: Share | None = None,
    repeated: Share | None = None,
    language: str | None = None,
    decimal_comma: bool = False,
    force: bool = False,
    encoding: str | None = None,
) -> Grades:
    r"""Mark a class's answers to a problem file, or to the variants in an exam's folder.

    Parameters
    ----------
    answers
        A CSV or XLSX file: a plain sheet, or an export from Moodle, Canvas or Google Forms.
    output
        Where to write marks and feedback. Points that were changed there by hand are kept.
    columns
        The heading of the column for a question's id, for ``student`` or for ``variant``.
    carried, repeated
        The share of the points, from 0 to 1, for an answer that follows from an earlier error,
        and for one that makes a mistake again. By default as in `output`, or else 1 and ½.
    language, decimal_comma
        Of the feedback. By default the problem decides.
    force
        Replace files that hopmap did not write, or that have been edited since.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     answers = pathlib.Path(folder, "answers.csv")
    ...     _ = answers.write_text("student;1\ns01;see paper")
    ...     grades = hopmap.grade(hopmap.example("queens-4"), answers)
    >>> [(mark.student, mark.id) for mark in grades.review]
    [('s01', '1')]
    """
    if isinstance(source, str | PathLike):  # An exam's folder may have the name of its example.
        source = Path(source) if Path(source).is_dir() else problem_path(source)
    sheet, earlier = Path(answers), None
    if output is not None:
        if (path := marks_path(Path(output))).resolve() == sheet.resolve():
            raise InputError(f"{path}: this is an input. Choose another name for the output.")
        earlier = read_earlier(path, encoding, force)
    given = {"carried": carried, "repeated": repeated}
    shares = {name: _share(name, raw, earlier) for name, raw in given.items()}
    with no_garbage_collection(), closing(workers_for(sheet)) as workers:
        variants = load_variants(source, encoding)
        problems = {
            name: each.written_in(language, decimal_comma) for name, each in variants.items()
        }
        chosen = {str(key): heading for key, heading in (columns or {}).items()}
        locale = next(iter(problems.values())).locale
        grades = grade_class(problems, sheet, chosen, Shares(**shares), encoding, workers)
        grades = replace(grades, locale=locale, title=_title(problems))
        if earlier is None:
            return grades
        inputs = [sheet, *(file for problem in problems.values() for file in problem.inputs)]
        return write_marks(grades, earlier, shares, inputs, workers)


def _title(problems: Variants) -> str:
    """The title of a variant ends in its name, after a comma."""
    name, problem = next(iter(problems.items()))
    exam, comma, ending = problem.title.rpartition(", ")
    return exam if name and comma and name in ending else problem.title


def _share(name: str, raw: Share | None, earlier: EarlierMarks | None) -> Fraction:
    with located(name):
        share = kept_share(name, earlier) if raw is None else read_rational(raw)
        if not 0 <= share <= 1:
            raise InputError(f"{raw} is not a share. Use a number from 0 to 1.")
    return share
