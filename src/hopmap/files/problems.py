"""Problem files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hopmap.errors import InputError, located
from hopmap.files.toml_text import parse_toml
from hopmap.models.network import Network
from hopmap.networks.build import build
from hopmap.notation.lists import plain_name, read_keys
from hopmap.questions.question import Problem, Question, read_question
from hopmap.storage import read_text

_TEXT_KEYS = ("title", "source", "note")


def load(
    path: str | Path, *, encoding: str | None = None, overrides: Mapping[str, Any] | None = None
) -> Problem:
    """Read a problem file. `overrides` replace keys of its ``[network]``."""
    path = Path(path)
    with located(path):
        tables = read_keys(
            parse_toml(read_text(path, encoding)), (*_TEXT_KEYS, "network", "question")
        )
        if not isinstance(tables.get("network"), Mapping):
            raise InputError("it needs one [network] table, with units and weights or patterns.")
        with located("[network]"):
            network, inputs = network_from(
                _overridden(tables["network"], overrides or {}), path.parent, encoding
            )
        return Problem(
            network=network,
            questions=_read_questions(tables.get("question", []), network),
            inputs=(path, *inputs),
            **{key: str(tables.get(key, "")) for key in _TEXT_KEYS},
        )


def _overridden(keys: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    replaced = set(overrides)
    if "order" in overrides:
        replaced.add("update")
    if "rule" in overrides and "weights" not in overrides:
        replaced.add("weights")
    return {key: value for key, value in keys.items() if plain_name(key) not in replaced} | {
        **overrides
    }


def network_from(
    keys: Mapping[str, Any], folder: Path, encoding: str | None = None
) -> tuple[Network, list[Path]]:
    """Return the network for `keys`, and the files that its ``{ file = ... }`` values name."""
    resolved, paths = dict(keys), []
    for key, value in keys.items():
        if isinstance(value, Mapping) and list(map(plain_name, value)) == ["file"]:
            value = folder / str(*value.values())
        if isinstance(value, Path):
            paths.append(value)
            with located(key), located(value):
                resolved[key] = read_text(value, encoding)
    return build(resolved), paths


def _read_questions(raw: object, network: Network) -> tuple[Question, ...]:
    tables = [raw] if isinstance(raw, Mapping) else raw
    if not isinstance(tables, list) or not all(isinstance(table, Mapping) for table in tables):
        raise InputError("question: begin each question with a line [[question]].")
    questions: dict[str, Question] = {}
    for position, table in enumerate(tables, 1):
        with located(f"question {table.get('id', position)}"):
            question = read_question(table, network, position)
            if questions.setdefault(question.id, question) is not question:
                raise InputError("two questions have this id. Give each its own.")
    return tuple(questions.values())
