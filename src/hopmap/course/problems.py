"""Problem files: one ``[network]`` with its questions, or several ``[[problem]]`` tables."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice, product
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from hopmap.asks.catalogue import ESSAY
from hopmap.asks.question import Problem, ProblemSet, Question, read_question
from hopmap.errors import InputError, located
from hopmap.figures.catalogue import VIEWS
from hopmap.networks.build import build
from hopmap.networks.network import Network
from hopmap.read.files import read_data_file
from hopmap.read.lists import plain_name, read_choice, read_keys
from hopmap.read.locales import read_locale
from hopmap.read.toml_text import parse_toml, with_decimal_points
from hopmap.storage import read_text

FILE_TEXTS = ("title", "course", "instructions", "variant", "source", "note")
PROBLEM_TEXTS = ("id", "title", "text", "variant", "source", "note")
_SOURCES = {"weights", "objective", "puzzle", "rule"}
"""The keys that each say where the weights come from."""


def load(
    path: str | Path, *, encoding: str | None = None, overrides: Mapping[str, Any] | None = None
) -> Problem | ProblemSet:
    """Read a problem file. `overrides` replace keys of its networks.

    Either form has `problems` and `questions`. Only a single problem has a `network`.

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
    return _Reader(Path(path), encoding, overrides or {}).file()


def load_one(
    path: Path, id: str, encoding: str | None, overrides: Mapping[str, Any]
) -> Problem | ProblemSet:
    """Read a file, and choose the problem `id`. Only that one takes the `overrides`."""
    whole = _Reader(path, encoding, overrides, only=id).file()
    with located(path):
        if isinstance(whole, Problem):
            raise InputError(f"it has only one problem. Leave out ':{id}'.")
        return replace(whole[id], inputs=whole.inputs)


def loads(text: str) -> Problem | ProblemSet:
    """Read the text of a problem file."""
    return _Reader(None, None, {}).text(text)


@dataclass(frozen=True)
class _Reader:
    path: Path | None
    encoding: str | None
    overrides: Mapping[str, Any]
    only: str | None = None
    is_included: bool = False

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path()

    def file(self) -> Problem | ProblemSet:
        assert self.path
        with located(self.path):
            return self.text(read_text(self.path, self.encoding))

    def text(self, text: str) -> Problem | ProblemSet:
        if doubt := with_decimal_points(text):
            mended, advice = doubt
            try:
                self._whole(mended)
            except InputError:
                pass
            else:  # It makes sense with decimal commas, so only its author can say what it means.
                raise InputError(advice)
        return self._whole(text)

    def _whole(self, text: str) -> Problem | ProblemSet:
        known = (*FILE_TEXTS, "language", "notation", "network", "question", "problem")
        tables = read_keys(parse_toml(text), known)
        head: dict[str, Any] = {key: _text(tables.get(key, "")) for key in FILE_TEXTS}
        head["locale"] = read_locale(tables.get("language"), tables.get("notation"))
        own = [self.path] if self.path else []
        if "problem" not in tables:
            problem = self._problem(tables, "")
            return replace(problem, inputs=(*own, *problem.inputs), **head)
        if self.is_included:
            raise InputError("it has several problems. Name a file with one [network].")
        for key, header in (("network", "[problem.network]"), ("question", "[[problem.question]]")):
            if key in tables:
                raise InputError(f"in a file with [[problem]], each {key} begins with {header}.")
        problems = self._problems(tables["problem"])
        inputs = dict.fromkeys([*own, *(path for each in problems for path in each.inputs)])
        return ProblemSet(problems=problems, inputs=tuple(inputs), **head)

    def _problems(self, raw: object) -> tuple[Problem, ...]:
        problems: list[Problem] = []
        for position, table in enumerate(_tables(raw, "problem"), 1):
            with located(f"problem {table.get('id', position)}"):
                keys = read_keys(table, (*PROBLEM_TEXTS, "file", "network", "question"))
                id = str(keys.get("id", "")).strip() or str(position)
                reader = self if self.only in (None, id) else replace(self, overrides={})
                problem = (
                    reader._included(keys, id) if "file" in keys else reader._problem(keys, id)
                )
                if any(id == other.id for other in problems):
                    raise InputError("two problems have this id. Give each its own.")
                texts: dict[str, Any] = {k: _text(keys[k]) for k in PROBLEM_TEXTS if k in keys}
                texts["id"] = id
                problems.append(replace(problem, **texts))
        if not problems:
            raise InputError("there are no problems. Begin each with a line [[problem]].")
        _refuse_shared_ids([question for each in problems for question in each.questions])
        return tuple(problems)

    def _included(self, keys: Mapping[str, Any], id: str) -> Problem:
        """Return the problem in another file. Questions beside `file` replace its own."""
        if "network" in keys:
            raise InputError("it has both a file and a network. Keep one.")
        problem = replace(self, path=self.folder / str(keys["file"]), is_included=True).file()
        assert isinstance(problem, Problem)
        if "question" in keys:
            return self._with_questions(problem, keys["question"], id)
        questions = (replace(each, id=id + _lettered(each.id)) for each in problem.questions)
        return replace(problem, questions=tuple(questions), variant="")

    def _problem(self, tables: Mapping[str, Any], id: str) -> Problem:
        questions = tables.get("question", [])
        if "network" not in tables and _are_essays(questions):
            return self._with_questions(Problem(network=Network()), questions, id)
        header = "[problem.network]" if id else "[network]"
        if not isinstance(tables.get("network"), Mapping):
            raise InputError(f"it needs one {header} table, with units and weights or patterns.")
        with located(header):
            keys = _overridden(tables["network"], self.overrides)
            network, inputs = network_from(keys, self.folder, self.encoding)
        return self._with_questions(Problem(network=network, inputs=tuple(inputs)), questions, id)

    def _with_questions(self, problem: Problem, raw: object, id: str) -> Problem:
        inputs = list(problem.inputs)
        resolved = partial(_resolved, folder=self.folder, encoding=self.encoding, paths=inputs)
        questions = tuple(_read_questions(raw, problem.network, resolved, id))
        _refuse_shared_ids(questions)
        return replace(problem, questions=questions, inputs=tuple(inputs))


def _text(raw: object) -> str:
    return "\n".join(map(str, raw)) if isinstance(raw, list) else str(raw)


def _tables(raw: object, name: str) -> list[Mapping[str, Any]]:
    tables = [raw] if isinstance(raw, Mapping) else raw
    if not isinstance(tables, list) or not all(isinstance(table, Mapping) for table in tables):
        what = name.rpartition(".")[2]
        raise InputError(f"{what}: begin each {what} with a line [[{name}]].")
    return tables


def _are_essays(raw: object) -> bool:
    asks = {plain_name(table.get("ask", "")) for table in _tables(raw, "question")}
    return asks == {ESSAY.name}


def _lettered(id: str) -> str:
    """Return a for 1, aa for 27, and any other id as it is: a problem's number goes before it."""
    if not (id.isascii() and id.isdigit() and len(id) <= 3 and int(id)):
        return id
    names = (x for length in count(1) for x in product(ascii_lowercase, repeat=length))
    return "".join(next(islice(names, int(id) - 1, None)))


def _overridden(keys: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    replaced = set(overrides)
    if "order" in overrides:
        replaced.add("update")
    if "rule" in map(plain_name, keys) and replaced & {
        "patterns",
        "store",
        "add",
        "pairs",
        "scale",
        "diagonal",
    }:
        replaced.add("weights")  # They only repeat what the rule made before.
    if overrides.keys() & _SOURCES:
        replaced |= _SOURCES | {"start", "step", "seed", "activity"}
    if "patterns" in overrides:
        replaced |= {"labels", "store"}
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
    raw: object, network: Network, resolved: Callable[[object], object], problem_id: str
) -> Iterator[Question]:
    def full(id: str) -> str:
        return problem_id + _lettered(id) if problem_id else id

    tables = _tables(raw, "problem.question" if problem_id else "question")
    for position, table in enumerate(tables, 1):
        with located(f"question {full(str(table.get('id', position)))}"):
            question = read_question({k: resolved(v) for k, v in table.items()}, network, position)
            if question.figure:
                with located("figure"):
                    read_choice(question.figure, VIEWS, "view")
                    if network.kind == "none":
                        raise InputError("there is no network to draw. Give the problem one.")
        yield replace(question, id=full(question.id))


def _refuse_shared_ids(questions: Sequence[Question]) -> None:
    for id, times in Counter(question.id for question in questions).items():
        if times > 1:
            raise InputError(f"question {id}: two questions have this id. Give each its own.")
