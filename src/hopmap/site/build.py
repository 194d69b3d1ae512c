"""Publishing a site: its problems, its words, its files, and a server to try it on."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import ClassVar, NamedTuple

from hopmap import __version__
from hopmap.asks.question import Problem, read_question
from hopmap.course.problems import example_path, load
from hopmap.errors import InputError, located
from hopmap.site import answers, check, explore, memory, practise
from hopmap.site.runtimes import runtime_files
from hopmap.text.html import stylesheet
from hopmap.text.message import say, say_as
from hopmap.text.style import SOURCE_LANGUAGE, Locale, Style, languages
from hopmap.text.values import Text, as_text

PROBLEMS = "problems"
"""The folder of the published problems."""

_WEB = Path(__file__).with_name("web")
_WEB_SUFFIXES = (".css", ".html", ".js", ".svg")
_ONE_FILE_PAGE = Path(__file__).parents[1] / "figures" / "page"
_SCREENS = (answers, check, explore, memory, practise)
_FRAME = {
    "practise": say_as("tab", "Practise"),
    "check": say_as("tab", "Check"),
    "memory": say_as("tab", "Memory"),
    "explore": say_as("tab", "Explore"),
    "language": say("Language"),
    "own name": say_as("the name of your own language, in place of this one", "English"),
    "starting": say("hopmap is starting. You can type meanwhile."),
    "working": say("Working…"),
    "cancel": say_as("button", "Cancel"),
    "cancelled": say("The job was cancelled."),
    "not loaded": say("Part of this site did not load. Check your connection, and try again."),
    "failed": say("hopmap failed at this job. What you typed is kept."),
}


def site_files(problems: Sequence[Problem]) -> dict[str, bytes]:
    """Return each file by its path. With no `problems`, the site has the bundled course."""
    shared = [x for x in _ONE_FILE_PAGE.iterdir() if x.stem != "page"]
    paths = sorted(x for x in (*shared, *_WEB.iterdir()) if x.suffix in _WEB_SUFFIXES)
    files = {path.name: path.read_bytes() for path in paths}
    files["blocks.css"] = stylesheet().encode()
    files |= _practice_files(problems)
    files |= {f"runtime/{name}": content for name, content in runtime_files().items()}
    # A browser renews its offline copy when this script changes.
    listing = {"version": sha256(b"".join(files.values())).hexdigest(), "files": list(files)}
    files["offline.js"] = b"self.site = %b;\n%b" % (_json(listing), files["offline.js"])
    return files


def _practice_files(problems: Sequence[Problem]) -> dict[str, bytes]:
    """Each problem is posed here with its own numbers, so that it shows before Python starts."""
    files, outline = {}, []
    for title, members in _own_course(problems) if problems else bundled_course():
        exercises = []
        for exercise in members:
            text = practise.published(exercise.problem)
            with located(next(iter(exercise.problem.inputs), exercise.title)):
                posed = {language: practise.pose(language, text) for language in languages()}
            # Named by its content, so that answers on a device outlive other changes to the site.
            name = f"{PROBLEMS}/{sha256(text.encode()).hexdigest()[:16]}.json"
            files[name] = _json(posed)
            exercises.append({"title": _translated(exercise.title), "file": name})
        outline.append({"title": _translated(title), "exercises": exercises})
    chosen = (each.locale.language for each in problems if each.locale.language != SOURCE_LANGUAGE)
    site = {
        "version": __version__,
        "language": next(chosen, None),
        "words": _words(),
        "topics": outline,
    }
    return files | {"site.json": _json(site)}


def _words() -> dict[str, dict[str, str]]:
    """Return what the page shows before Python starts, such as ``check.title``, by language."""
    messages: dict[str, object] = dict(_FRAME)
    for screen in _SCREENS:
        name = screen.__name__.rpartition(".")[2]
        messages |= {f"{name}.{key}": message for key, message in screen.WORDS.items()}
    texts = {key: _translated(message) for key, message in messages.items()}
    return {language: {key: x[language] for key, x in texts.items()} for language in languages()}


def _translated(text: object) -> dict[str, str]:
    return {language: as_text(text, Style(locale=Locale(language))) for language in languages()}


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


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


class Exercise(NamedTuple):
    title: Text | str
    problem: Problem


_Course = list[tuple[Text | str, list[Exercise]]]
"""The title of each topic, with its exercises."""


def _own_course(problems: Sequence[Problem]) -> _Course:
    titles = (x.title or say("Problem {number}", number=n) for n, x in enumerate(problems, 1))
    return [(x, [Exercise(x, each)]) for x, each in zip(titles, problems, strict=True)]


def bundled_course() -> _Course:
    """Return a course through the chapter."""
    fields = [
        _on(
            "yegnanarayana-three-unit",
            say("Three units"),
            {"ask": "field", "state": "101"},
            {"ask": "step", "state": "101", "update": "synchronous"},
            {"ask": "energies"},
            {"ask": "stable_states"},
        ),
        _on(
            "three-unit-transition-tree",
            say("One unit at a time"),
            {"ask": "field", "state": "110"},
            {"ask": "energy_change", "state": "110", "unit": 3},
            {"ask": "transition", "state": "110"},
            {"ask": "ground_states"},
        ),
        _on(
            "objective-one-of-three",
            say("From an energy to a network"),
            {"ask": "weights"},
            {"ask": "thresholds"},
            {"ask": "ground_states"},
        ),
    ]
    storing = [
        _on(
            "three-unit-one-pattern",
            say("One pattern"),
            {"ask": "weights"},
            {"ask": "energy", "state": "-++"},
            {"ask": "stable_states"},
        ),
        _on(
            "five-unit-order-dependent",
            say("Two patterns"),
            {"ask": "weights"},
            {"ask": "field", "state": "11111"},
            {"ask": "recall", "state": "11111", "order": [1, 2, 3, 4, 5]},
            {"ask": "stable", "state": "01101"},
        ),
        _on(
            "design-inequalities-101",
            say("Weights from inequalities"),
            {"ask": "inequalities", "patterns": ["101"]},
            {"ask": "storable", "patterns": ["101", "011"]},
        ),
    ]
    boltzmann = [
        _on(
            "three-units-three-temperatures",
            say("A step at a temperature"),
            {"ask": "field", "state": "011"},
            {"ask": "firing", "state": "011", "unit": 1, "temperature": 1},
            {"ask": "transition", "state": "011", "to": "010", "temperature": 1},
        ),
        _on(
            "sampled-run",
            say("The long run"),
            {"ask": "energy", "state": "110"},
            {"ask": "partition", "temperature": 2},
            {"ask": "stationary", "state": "110", "temperature": 2},
        ),
    ]
    others = [
        _on(
            "bam-two-pairs",
            say("Two layers"),
            {"ask": "weights"},
            {"ask": "field", "x": "+-+-++"},
            {"ask": "step", "x": "+-+-++"},
        ),
        _on(
            "hamming-hagan-fruit",
            say("The nearest pattern"),
            {"ask": "scores", "state": "---"},
            {"ask": "activations", "state": "---", "steps": 1},
            {"ask": "winner", "state": "---"},
        ),
    ]
    return [
        (say("Fields and energy"), fields),
        (say("Storing patterns"), storing),
        (say("Boltzmann machines"), boltzmann),
        (say("BAM and Hamming nets"), others),
    ]


def _on(example: str, title: Text, *asked: dict[str, object]) -> Exercise:
    """Return questions about the network of a worked example."""
    network = load(example_path(example)).network
    questions = (
        read_question({"id": id, **x}, network) for id, x in zip("abcdef", asked, strict=False)
    )
    return Exercise(title, Problem(network=network, questions=tuple(questions)))


class _Handler(SimpleHTTPRequestHandler):
    # Windows may have other types in its registry, and browsers insist on these.
    extensions_map: ClassVar = {".js": "text/javascript", ".wasm": "application/wasm"}  # type: ignore[misc]

    def handle(self) -> None:
        with suppress(ConnectionError):  # A tab was closed during a download.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Keep the terminal quiet."""


def local_server(folder: Path, port: int = 0) -> ThreadingHTTPServer:
    """Return a server that is ready to serve. Port 0 is any that is free."""
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        raise InputError(
            f"port {port} cannot be used ({error.strerror}). Choose another with --port."
        ) from None
