"""Problems as a site holds them: the text of a file, with nothing that only a lecturer may see."""

from dataclasses import replace
from pathlib import Path

from hopmap.asks.question import Problem, ProblemSet
from hopmap.course.problems import load, loads, problem_text
from hopmap.errors import InputError


def published(problem: Problem) -> str:
    """Essays are left out too, since nobody would mark them."""
    questions = (replace(x, answer=None, note="") for x in problem.questions if not x.is_essay)
    bare = replace(problem, source="", note="", questions=tuple(questions))
    return problem_text(ProblemSet(problems=(bare,), locale=bare.locale) if bare.id else bare)


def read_published(text: str) -> Problem:
    (problem,) = loads(text).problems
    return problem


def refuse_exam(folder: Path) -> None:
    if any(folder.glob("variant-[0-9]*.toml")):
        raise InputError(
            f"{folder}: this is an exam's folder, and a site shows every solution. "
            "Keep the problems for practice, and the site, in other folders."
        )


def problems_to_publish(path: Path, encoding: str | None) -> list[Problem]:
    """Return the problems of a file that have a question which hopmap can mark."""
    refuse_exam(path if path.is_dir() else path.resolve().parent)
    source = load(path, encoding=encoding)
    if source.variant:
        raise InputError(f"{path}: this is a variant of an exam, and a site shows every solution.")
    problems = [x for x in source.problems if not all(each.is_essay for each in x.questions)]
    if not problems:
        raise InputError(
            f'{path}: it has no question to practise. Add a [[question]], such as ask = "weights".'
        )
    return [replace(problem, inputs=source.inputs) for problem in problems]
