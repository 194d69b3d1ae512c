"""Sheets and exams from Python."""

from hopmap.api.sources import ProblemLike, opened
from hopmap.course.papers.sheets import Sheet, make_sheet
from hopmap.course.variants.exams import Exam, make_exam
from hopmap.errors import located
from hopmap.read.numbers import read_whole


def sheet(
    source: ProblemLike,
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
    return make_sheet(opened(source).written_in(language, decimal_comma), solutions=solutions)


def exam(
    source: ProblemLike,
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
    problem = opened(source).written_in(language, decimal_comma)
    return make_exam(problem, count, seed, resample=resample)
