"""Sheets and exams from Python."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

from hopmap.asks.question import Problem, ProblemSet
from hopmap.course.papers.sheets import Sheet, make_sheet
from hopmap.course.problems import load
from hopmap.course.variants.exams import Exam, make_exam
from hopmap.errors import InputError, located
from hopmap.read.numbers import read_whole

Source = Problem | ProblemSet | str | PathLike[str]


def sheet(
    source: Source,
    *,
    solutions: bool = False,
    decimal_comma: bool = False,
    language: str | None = None,
) -> Sheet:
    """Return the sheet for a problem or a file. Write it with ``.save("sheet.pdf")``.

    Examples
    --------
    >>> hopmap.sheet(hopmap.example("three-unit-one-pattern")).render("md")[:2]
    b'# '
    """
    return make_sheet(_problem(source).written_in(language, decimal_comma), solutions=solutions)


def exam(
    source: Source,
    variants: int,
    seed: int,
    *,
    resample: bool | None = None,
    decimal_comma: bool = False,
    language: str | None = None,
) -> Exam:
    """Return equally hard variants of a problem or a file. Write them with ``.save(folder)``.

    Examples
    --------
    >>> list(hopmap.exam(hopmap.example("three-unit-one-pattern"), variants=2, seed=1).variants)
    ['01', '02']
    """
    with located("variants"):
        count = read_whole(variants, least=1)
    with located("seed"):
        seed = read_whole(seed)
    problem = _problem(source).written_in(language, decimal_comma)
    return make_exam(problem, count, seed, resample=resample)


def _problem(source: object) -> Problem | ProblemSet:
    if isinstance(source, str | PathLike):
        return load(Path(source))
    if not isinstance(source, Problem | ProblemSet):
        raise InputError("this needs questions. Give a problem file, or what hopmap.load returns.")
    return source
