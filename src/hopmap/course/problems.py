"""Problem files."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from hopmap.asks.question import Problem, Question, read_question
from hopmap.errors import InputError, located
from hopmap.networks.build import build
from hopmap.networks.network import Network
from hopmap.read.files import read_data_file
from hopmap.read.lists import plain_name, read_keys
from hopmap.read.locales import read_locale
from hopmap.read.toml_text import parse_toml, with_decimal_points
from hopmap.storage import read_text

_TEXT_KEYS = ("title", "source", "note")
_SOURCES = {"weights", "objective", "puzzle", "rule"}
"""The keys that each say where the weights come from."""


def load(
    path: str | Path, *, encoding: str | None = None, overrides: Mapping[str, Any] | None = None
) -> Problem:
    """Read a problem file. `overrides` replace keys of its ``[network]``.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "net.toml")
    ...     _ = path.write_text('network = { units = "binary", weights = "0 -1; -1 0" }')
    ...     problem = hopmap.load(path)
    >>> hopmap.energy(problem.network, "11")
    Fraction(1, 1)
    """
    path = Path(path)
    with located(path):
        text = read_text(path, encoding)
        if doubt := with_decimal_points(text):
            mended, advice = doubt
            try:
                _problem(mended, path, encoding, overrides or {})
            except InputError:
                pass
            else:  # It makes sense with decimal commas, so only its author can say what it means.
                raise InputError(advice)
        return _problem(text, path, encoding, overrides or {})


def _problem(text: str, path: Path, encoding: str | None, overrides: Mapping[str, Any]) -> Problem:
    tables = read_keys(
        parse_toml(text), (*_TEXT_KEYS, "language", "notation", "network", "question")
    )
    if not isinstance(tables.get("network"), Mapping):
        raise InputError("it needs one [network] table, with units and weights or patterns.")
    with located("[network]"):
        keys = _overridden(tables["network"], overrides)
        network, inputs = network_from(keys, path.parent, encoding)
    resolved = partial(_resolved, folder=path.parent, encoding=encoding, paths=inputs)
    return Problem(
        network=network,
        questions=_read_questions(tables.get("question", []), network, resolved),
        locale=read_locale(tables.get("language"), tables.get("notation")),
        inputs=(path, *inputs),
        **{key: str(tables.get(key, "")) for key in _TEXT_KEYS},
    )


def _overridden(keys: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    replaced = set(overrides)
    if "order" in overrides:
        replaced.add("update")
    if "rule" in map(plain_name, keys) and replaced & {"patterns", "pairs", "scale", "diagonal"}:
        replaced.add("weights")  # They only repeat what the rule made before.
    if overrides.keys() & _SOURCES:
        replaced |= _SOURCES | {"start", "step", "seed"}
    if "weights" in overrides:
        replaced |= {"scale", "diagonal"}
    kept = {key: value for key, value in keys.items() if plain_name(key) not in replaced}
    return kept | dict(overrides)


def network_from(
    keys: Mapping[str, Any], folder: Path, encoding: str | None = None
) -> tuple[Network, list[Path]]:
    """Return the network for `keys`, and the files that its ``{ file = ... }`` values name."""
    paths: list[Path] = []
    resolved = partial(_resolved, folder=folder, encoding=encoding, paths=paths)
    contents = {}
    for key, value in keys.items():
        with located(key):
            contents[key] = list(map(resolved, value)) if type(value) is list else resolved(value)
    try:
        network = build(contents)
    except InputError as error:
        for key, value in keys.items():
            if contents[key] is not value and isinstance(contents[key], str):
                name = value if isinstance(value, Path) else str(*value.values())
                error.args = (str(error).replace(f"{plain_name(key)}: ", f"{key}: {name}: ", 1),)
        raise
    network.refuse_idle_conventions(keys)
    return network, paths


def _resolved(value: object, folder: Path, encoding: str | None, paths: list[Path]) -> object:
    """Return the contents of the file that `value` names, if any, and add it to `paths`."""
    if isinstance(value, Mapping) and list(map(plain_name, value)) == ["file"]:
        value = folder / str(*value.values())
    if not isinstance(value, Path):
        return value
    paths.append(value)
    with located(value):
        return read_data_file(value, encoding)


def _read_questions(
    raw: object, network: Network, resolved: Callable[[object], object]
) -> tuple[Question, ...]:
    tables = [raw] if isinstance(raw, Mapping) else raw
    if not isinstance(tables, list) or not all(isinstance(table, Mapping) for table in tables):
        raise InputError("question: begin each question with a line [[question]].")
    questions: dict[str, Question] = {}
    for position, table in enumerate(tables, 1):
        with located(f"question {table.get('id', position)}"):
            question = read_question({k: resolved(v) for k, v in table.items()}, network, position)
            if questions.setdefault(question.id, question) is not question:
                raise InputError("two questions have this id. Give each its own.")
    return tuple(questions.values())
