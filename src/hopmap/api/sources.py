"""What a job may be given for its problem, in Python or on the command line, and its opening."""

from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import TypeAlias

from hopmap.asks.question import Problem, ProblemSet, network_of
from hopmap.course.problems import example_paths, load, load_one
from hopmap.errors import InputError
from hopmap.networks.network import Network
from hopmap.text.style import listed

FileName: TypeAlias = str | PathLike[str]
ProblemLike: TypeAlias = Problem | ProblemSet | FileName
"""A name is a file's, a bundled example's, or that of one problem, as in ``exam.toml:2``."""
Source: TypeAlias = Network | ProblemLike | None


def is_file(name: FileName) -> bool:
    try:
        return Path(name).is_file()
    except (OSError, ValueError):
        return False


def problem_path(name: FileName) -> Path:
    """Return the file of that name or, if there is none, the bundled example."""
    return Path(name) if is_file(name) else example_paths().get(fspath(name), Path(name))


def names_a_problem(name: FileName) -> bool:
    """Return whether `name` is meant as a problem, where it might also be patterns."""
    readings = fspath(name), fspath(name).rpartition(":")[0]
    return any(each.lower().endswith(".toml") or each in example_paths() for each in readings)


def opened(
    source: ProblemLike, encoding: str | None = None, overrides: Mapping[str, object] | None = None
) -> Problem | ProblemSet:
    """Return problems as they are, or those of a file, whose keys `overrides` replace."""
    if isinstance(source, Problem | ProblemSet):
        return source
    if not isinstance(source, str | PathLike):
        raise InputError("this needs questions. Give a problem file, or what hopmap.load returns.")
    name, _, id = fspath(source).rpartition(":")
    if not is_file(source) and is_file(problem_path(name)):
        return load_one(problem_path(name), id, encoding, overrides or {})
    return load(problem_path(source), encoding=encoding, overrides=overrides)


def one_problem(
    source: Source, encoding: str | None = None, overrides: Mapping[str, object] | None = None
) -> Problem:
    """Return the only problem of `source`. A network is a problem with no questions."""
    if not isinstance(source, Problem | str | PathLike):
        return Problem(network=network_of(source))
    found = opened(source, encoding, overrides)
    if isinstance(found, ProblemSet):
        choices = listed((f"{source}:{problem.id}" for problem in found.problems), "or")
        raise InputError(f"{source}: it has several problems. Choose one: {choices}.")
    return found
