"""The problem that a command is given: a file, a bundled example, or options alone."""

import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from hopmap.asks.question import Problem, ProblemSet
from hopmap.cli.options import CONVENTION_OPTIONS, NETWORK_OPTIONS, given
from hopmap.course.problems import example_paths, load, load_one, network_from
from hopmap.errors import InputError, located
from hopmap.exact.states import Coding
from hopmap.networks.build import KINDS
from hopmap.networks.conventions import refuse_idle_order
from hopmap.read.files import read_data_file
from hopmap.read.patterns import coding_of_patterns
from hopmap.read.states import implied_coding
from hopmap.text.style import listed

_FILE_KEYS = (
    *("weights", "thresholds", "biases", "inputs", "objective", "distances"),
    *("patterns", "add", "pairs"),
)


def in_file(file: str | None) -> AbstractContextManager[None]:
    """Put the problem file, if there is one, in front of any error."""
    return located(file) if file else nullcontext()


def problem_path(name: str) -> Path:
    """Return the file of that name or, if there is none, the bundled example."""
    path = Path(name)
    return path if is_file(name) else example_paths().get(name, path)


def is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except (OSError, ValueError):
        return False


def problems_from(
    file: str, options: Mapping[str, Any], encoding: str | None
) -> Problem | ProblemSet:
    """Return what is in `file`, with `options` in force. ``exam.toml:2`` is one of its problems."""
    name, _, id = file.rpartition(":")
    if not is_file(file) and is_file(str(problem_path(name))):
        return load_one(problem_path(name), id, encoding, _network_keys(options))
    return load(problem_path(file), encoding=encoding, overrides=_network_keys(options))


def _network_keys(options: Mapping[str, Any]) -> dict[str, Any]:
    keys = given(options, NETWORK_OPTIONS | CONVENTION_OPTIONS)
    refuse_idle_order(keys)
    return keys | {key: _paths(keys[key]) for key in _FILE_KEYS if key in keys}


def _paths(text: str) -> str | Path | list[Path]:
    """Return the file that an option names, or the files on its lines, or else its text."""
    if "\n" in text and all(map(is_file, text.split("\n"))):
        return list(map(Path, text.split("\n")))
    return Path(text) if names_a_file(text) else text


def names_a_file(text: str) -> bool:
    """Return whether an option's text is a file, or is meant as one. ``X.X/.X.`` is a picture."""
    return is_file(text) or bool(re.fullmatch(r"(?![.Xx/]+$).+\.[A-Za-z]{1,4}", text))


def contents(text: str, encoding: str | None) -> object:
    """Return what the files that `text` names hold, or else the text."""
    return _read(_paths(text), encoding)


def _read(given: object, encoding: str | None) -> object:
    if isinstance(given, list):
        return [_read(path, encoding) for path in given]
    if not isinstance(given, Path):
        return given
    with located(given):
        return read_data_file(given, encoding)


def problem_from(
    file: str | None,
    options: Mapping[str, Any],
    encoding: str | None,
    state: object = None,
    kinds: Sequence[str] = tuple(KINDS),
) -> Problem:
    """Return the problem in `file` with `options` in force, or the network of the options alone.

    Without --units, patterns or else `state` imply them. Without --kind, it is the first of `kinds`
    that suits the options.
    """
    if file is not None:
        if isinstance(found := problems_from(file, options, encoding), ProblemSet):
            choices = listed((f"{file}:{problem.id}" for problem in found.problems), "or")
            raise InputError(f"{file}: it has several problems. Choose one: {choices}.")
        return found
    keys = _network_keys(options)
    kind = keys.get("kind") or _implied_kind(keys, kinds)
    if kind != "maxnet" and not keys.keys() & NETWORK_OPTIONS.keys():
        raise InputError("there is no network. Give a problem file, --weights or --patterns.")
    if kind.lower() not in ("maxnet", "continuous") and "units" not in keys:
        keys["units"] = _implied_units(keys, state, encoding)
    network, inputs = network_from(keys | {"kind": kind}, Path(), encoding)
    return Problem(network=network, inputs=tuple(inputs))


def _implied_units(keys: Mapping[str, Any], state: object, encoding: str | None) -> Coding | None:
    """Return the coding of the first of patterns, pairs and `state` whose marks imply one."""
    for key in ("patterns", "pairs"):
        if (given := keys.get(key)) is not None:
            with located(key):
                raw = _read(given, encoding)
            with located(f"{key}: {given}" if isinstance(given, Path) else key):
                if coding := coding_of_patterns(raw) if key == "patterns" else implied_coding(raw):
                    return coding
    return implied_coding(state) if isinstance(state, str) else None


def _implied_kind(keys: Mapping[str, Any], kinds: Sequence[str]) -> str:
    if "pairs" in keys:
        return "bam"
    if keys.keys() & {"visible_biases", "hidden_biases", "rows"}:
        return "rbm"
    if "gain" in keys or "activation" in keys:
        return "continuous"
    if "epsilon" in keys or kinds[0] == "maxnet":
        return "hamming" if "patterns" in keys else "maxnet"
    return kinds[0]
