"""The problem that a command is given: a file, a bundled example, or options alone."""

import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from hopmap.api.sources import is_file, names_a_problem, one_problem, opened
from hopmap.asks.question import Problem, ProblemSet
from hopmap.cli.options import CONVENTION_OPTIONS, NETWORK_OPTIONS, given
from hopmap.course.problems import network_from
from hopmap.errors import InputError, located
from hopmap.exact.states import Coding
from hopmap.networks.build import KINDS, vary
from hopmap.networks.conventions import refuse_idle_order
from hopmap.networks.network import Network
from hopmap.read.files import read_data_file
from hopmap.read.patterns import coding_of_patterns
from hopmap.read.states import implied_coding

_FILE_KEYS = (
    *("weights", "thresholds", "biases", "inputs", "objective", "distances"),
    *("patterns", "add", "pairs"),
)


def in_file(file: str | None) -> AbstractContextManager[None]:
    """Put the problem file, if there is one, in front of any error."""
    return located(file) if file else nullcontext()


def is_problem(word: str) -> bool:
    """Return whether an operand is no patterns. A misspelt example is a problem too."""
    return names_a_problem(word) or bool(re.fullmatch(r"[A-Za-z][-\w]*", word))


def problems_from(file: str, options: Mapping[str, Any]) -> Problem | ProblemSet:
    """Return what is in `file`, with `options` in force."""
    found = opened(file, options.get("encoding"), _network_keys(options))
    return found.written_in(options.get("language"), options.get("decimal_comma", False))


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


def state_from(text: str, network: Network, encoding: str | None) -> object:
    """Return the `contents` of an option for a state. A pattern's name comes before a file's."""
    return text if text in getattr(network, "labels", ()) else contents(text, encoding)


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
    state: object = None,
    kinds: Sequence[str] = tuple(KINDS),
) -> Problem:
    """Return the problem in `file` with `options` in force, or the network of the options alone.

    Without --units, patterns or else `state` imply them. Without --kind, it is the first of `kinds`
    that suits the options.
    """
    keys, encoding = _network_keys(options), options.get("encoding")
    if file is not None:
        problem = one_problem(file, encoding, keys)
    elif "none" in kinds and not keys.keys() & NETWORK_OPTIONS.keys():
        problem = Problem(network=vary(Network(), keys))
    else:
        problem = _from_options(keys, encoding, state, kinds)
    return problem.written_in(options.get("language"), options.get("decimal_comma", False))


def _from_options(
    keys: dict[str, Any], encoding: str | None, state: object, kinds: Sequence[str]
) -> Problem:
    kind = keys.get("kind") or _implied_kind(keys, kinds)
    if kind != "maxnet" and not keys.keys() & NETWORK_OPTIONS.keys():
        raise InputError("there is no network. Give a problem file, --weights or --patterns.")
    if kind.lower() not in ("maxnet", "continuous") and "units" not in keys:
        keys["units"] = _implied_units(keys, state, encoding)
    network, inputs = network_from(keys | {"kind": kind}, Path(), encoding)
    return Problem(network=network, inputs=tuple(inputs))


def _implied_units(keys: Mapping[str, Any], state: object, encoding: str | None) -> Coding | None:
    """Return the coding of the first of patterns, pairs and `state` whose marks imply one."""
    for key, implied_by in (("patterns", coding_of_patterns), ("pairs", implied_coding)):
        if key not in keys:
            continue
        with located(key):
            raw = _read(keys[key], encoding)
        with located(f"{key}: {keys[key]}" if isinstance(keys[key], Path) else key):
            if coding := implied_by(raw):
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
