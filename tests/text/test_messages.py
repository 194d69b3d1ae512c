"""Every template in the source compiles, and all that students read goes through a catalogue."""

import ast
import gettext
import re
from pathlib import Path

import pytest

import hopmap
from hopmap.text import message
from hopmap.text.document import texts_of
from hopmap.text.formula import compiled
from hopmap.text.tree import walk

SOURCES = sorted(Path(hopmap.__file__).parent.rglob("*.py"))
EVERY_ASK = sorted((Path(__file__).parents[1] / "data" / "every_ask").glob("*.toml"))
FUNCTIONS = {"det", "diag", "tr"}
TEMPLATE_PLACES = {"math": [0], "say": [0], "say_as": [1], "say_count": [0, 1]}


def templates():
    """Yield the name of the function, and the template, of each call that has a literal one."""
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            name = isinstance(node, ast.Call) and getattr(node.func, "id", "")
            for place in TEMPLATE_PLACES.get(name, ()):
                parts = ast.walk(node.args[place])
                literals = (x.value for x in parts if isinstance(x, ast.Constant))
                yield from ((name, text) for text in literals if isinstance(text, str))


def test_every_formula_in_the_source_compiles():
    found = list(templates())
    assert len(found) > 500
    for name, template in found:
        assert name == "math" or template.count("$") % 2 == 0, template
        for formula in [template] if name == "math" else template.split("$")[1::2]:
            compiled(formula)


class Greek(gettext.NullTranslations):
    """A language in which every letter of a message is α."""

    def gettext(self, text):
        return re.sub(r"(\$.*?\$|\{\w+\})|[a-zA-Z]", lambda found: found[1] or "α", text)

    def pgettext(self, context, text):
        return text if context == "answer words" else self.gettext(text)

    def ngettext(self, singular, plural, count):
        return self.gettext(plural)


def english_words(blocks, texts=()):
    strings = (x for text in (*texts_of(blocks), *texts) for x in walk(text) if isinstance(x, str))
    return {word for string in strings for word in re.findall("[a-zA-Z]{2,}", string)}


@pytest.mark.parametrize("path", EVERY_ASK, ids=lambda path: path.stem)
def test_no_word_escapes_translation(path, monkeypatch):
    monkeypatch.setattr(message, "translations", lambda _: Greek())
    problem = hopmap.load(path)
    (section,) = hopmap.sheet(problem, solutions=True).sections
    found = english_words(section.network, [x.tree for x in (*section.rules, section.precision)])
    for item in section.questions:
        texts = [x.tree for x in (item.points, item.terms, item.conventions, item.form, item.note)]
        found |= english_words([*item.text, *item.working, *item.answer], texts)
    assert found <= {*problem.network.names, *FUNCTIONS}
    if problem.network.kind != "none":
        settings = re.findall(
            "[a-zA-Z]+", problem.network.settings(*problem.network.convention_keys)
        )
        assert english_words(hopmap.analyze(problem.network).blocks()) <= {
            *problem.network.names,
            *settings,
            *FUNCTIONS,
        }
