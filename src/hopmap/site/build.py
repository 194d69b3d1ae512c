"""The files of a site."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from hopmap import __version__
from hopmap.asks.question import Problem
from hopmap.errors import located
from hopmap.site.course import bundled_course, own_course
from hopmap.site.packs import runtime_files
from hopmap.site.publishing import published
from hopmap.site.screens.practise import pose
from hopmap.site.words import translated, words
from hopmap.text.formats import stylesheet
from hopmap.text.style import SOURCE_LANGUAGE, languages

PROBLEMS = "problems"
"""The folder of the published problems."""

_WEB = Path(__file__).with_name("web")
_WEB_SUFFIXES = (".css", ".html", ".js", ".svg")
_ONE_FILE_PAGE = Path(__file__).parents[1] / "figures" / "page"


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
    for topic in own_course(problems) if problems else bundled_course():
        exercises = []
        for exercise in topic.exercises:
            text = published(exercise.problem)
            with located(next(iter(exercise.problem.inputs), exercise.title)):
                posed = {language: pose(language, text) for language in languages()}
            # Named by its content, so that answers on a device outlive other changes to the site.
            name = f"{PROBLEMS}/{sha256(text.encode()).hexdigest()[:16]}.json"
            files[name] = _json(posed)
            exercises.append({"title": translated(exercise.title), "file": name})
        outline.append({"title": translated(topic.title), "exercises": exercises})
    chosen = (each.locale.language for each in problems if each.locale.language != SOURCE_LANGUAGE)
    site = {
        "version": __version__,
        "language": next(chosen, None),
        "words": words(),
        "topics": outline,
    }
    return files | {"site.json": _json(site)}


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
