"""Problem files, read and written: one ``[network]`` with questions, or several ``[[problem]]``."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import count, islice, product
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from hopmap.asks.catalogue import ESSAY
from hopmap.asks.question import Problem, ProblemSet, Question, read_question
from hopmap.errors import InputError, located
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Polynomial
from hopmap.networks.build import build, keys_of
from hopmap.networks.network import Network
from hopmap.networks.rounding import recovers_fractions
from hopmap.read.files import read_data_file
from hopmap.read.keys import plain_name, read_choice, read_keys, read_locale
from hopmap.read.toml import parse_toml, with_decimal_points
from hopmap.storage import read_text
from hopmap.text.style import ENGLISH, Locale, Style

FILE_TEXTS = ("title", "course", "instructions", "variant", "source", "note")
PROBLEM_TEXTS = ("id", "title", "text", "variant", "source", "note")
_SOURCES = {"weights", "objective", "puzzle", "rule"}
"""The keys that each say where the weights come from."""
_LEARNED_FROM = {"patterns", "store", "add", "pairs", "scale", "diagonal"}
_BARE_NUMBER = re.compile(r"-?\d{1,18}(\.\d+)?")
_PACKAGE = Path(__file__).parents[1]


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


def example_paths() -> dict[str, Path]:
    # A wheel carries the problems of worked_examples/ inside the package.
    folder = _PACKAGE / "examples"
    folder = folder if folder.is_dir() else _PACKAGE.parents[1] / "worked_examples"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def example_path(name: str) -> Path:
    paths = example_paths()
    return paths[read_choice(name.removesuffix(".toml"), paths, "example")]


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
                read = reader._included if "file" in keys else reader._problem
                problem = read(keys, id)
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
    if "rule" in map(plain_name, keys) and replaced & _LEARNED_FROM:
        replaced.add("weights")  # They only repeat what the rule made before.
    if overrides.keys() & _SOURCES:
        replaced |= _SOURCES | {"start", "step", "passes", "seed", "activity"}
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
                from hopmap.figures.options import VIEWS

                with located("figure"):
                    read_choice(question.figure, VIEWS, "view")
                    if network.kind == "none":
                        raise InputError("there is no network to draw. Give the problem one.")
        yield replace(question, id=full(question.id))


def _refuse_shared_ids(questions: Sequence[Question]) -> None:
    for id, times in Counter(question.id for question in questions).items():
        if times > 1:
            raise InputError(f"question {id}: two questions have this id. Give each its own.")


def problem_text(source: Problem | ProblemSet) -> str:
    """Return a problem file. Its weights are a full matrix, and its numbers stay exact."""
    sections = [_table("", _texts(source, FILE_TEXTS) | _locale_keys(source.locale), Style())]
    prefix = "problem." if isinstance(source, ProblemSet) else ""
    for problem in source.problems:
        style = problem.network.style()
        if prefix:
            sections.append(_table("[[problem]]\n", _texts(problem, PROBLEM_TEXTS), style))
        if problem.network.kind != "none":
            keys = _network_keys(problem.network)
            sections.append(f"[{prefix}network]\n{_network_table(keys, style)}")
        for question in problem.questions:
            keys = _question_keys(question) | {"id": problem.letter(question)}
            sections.append(_table(f"[[{prefix}question]]\n", keys, style))
    return "\n".join(filter(None, sections))


def _texts(source: Problem | ProblemSet, keys: Sequence[str]) -> dict[str, Any]:
    return {key: getattr(source, key) or None for key in keys}


def _locale_keys(locale: Locale) -> dict[str, Any]:
    notation = dict(locale.notation.symbols)
    if locale.notation.states != ENGLISH.notation.states:
        notation["states"] = locale.notation.states
    language = None if locale.language == ENGLISH.language else locale.language
    return {"language": language, "notation": notation or None}


def _network_table(keys: Mapping[str, Any], style: Style) -> str:
    """Write decimals as fractions where they would be read back as rounded ones."""
    text = _table("", keys, style)
    if style.decimal and recovers_fractions(parse_toml(text)):
        text = _table("", keys, replace(style, decimal=False))
    return text


def _network_keys(network: Network) -> dict[str, Any]:
    # Not at the top: reading a file loads only its own kind of network.
    from hopmap.discrete.bam.network import Bam
    from hopmap.discrete.network import Hopfield
    from hopmap.discrete.objectives.network import ObjectiveNet

    conventions = network.conventions
    idle = () if network.recipe else ("scale", "diagonal")
    stated = [key for key in network.convention_keys if key in conventions.stated.difference(idle)]
    keys = keys_of(network)
    if isinstance(network, Hopfield | Bam):
        keys["weights"] = network.weights
    if isinstance(network, ObjectiveNet) and network.puzzle is None:
        keys |= dict.fromkeys(("weights", "thresholds", "constant"))
        keys |= {"objective": network.written, "size": network.size}
    return keys | {key: conventions.written(key) for key in stated}


def _question_keys(question: Question) -> dict[str, Any]:
    return {
        "id": question.id,
        "ask": question.ask,
        **question.arguments,
        **question.conventions,
        "text": question.text or None,
        "note": question.note or None,
        "points": None if question.points == 1 else question.points,
        "decimals": question.decimals,
        "tolerance": question.tolerance,
        "figure": question.figure or None,
        "blank": question.blank or None,
        "answer": question.answer,
    }


def _table(header: str, keys: Mapping[str, Any], style: Style) -> str:
    lines = (f"{key} = {_value(x, style)}\n" for key, x in keys.items() if x is not None)
    return header + "".join(lines)


def _value(value: object, style: Style) -> str:
    if isinstance(value, Fraction | Polynomial):
        text = style.number(value)
        return text if _BARE_NUMBER.fullmatch(text) else _value(text, style)
    if isinstance(value, Matrix):
        return "[\n" + "".join(f"    {_value(row, style)},\n" for row in value) + "]"
    if isinstance(value, Mapping):
        pairs = (f"{_value(str(key), style)} = {_value(v, style)}" for key, v in value.items())
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_value(item, style) for item in value)}]"
    if isinstance(value, Decimal):
        return str(value)
    # JSON's strings, integers and truth values are TOML's too, but for one control character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
