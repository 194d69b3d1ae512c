"""Every catalogue is whole and current. `tests.generated.catalogues` adds what is new."""

import re

import polib
import pytest

from hopmap.text.formula import compiled
from hopmap.text.style import CATALOGUES, languages
from tests.generated.catalogues import key, messages, plural_forms


@pytest.fixture(scope="module")
def wanted():
    return set(messages())


@pytest.fixture(scope="module", params=languages()[1:])
def catalogue(request):
    return polib.pofile(CATALOGUES / f"{request.param}.po")


def holes(text):
    return set(re.findall(r"\{(\w+)\}", text))


def formulas(text):
    """The templates between dollars, without the words in them."""
    return {re.sub(r'"[^"]*"', '""', each) for each in re.findall(r"\$([^$]+)\$", text)}


def test_no_message_is_missing_or_stale(catalogue, wanted):
    assert {key(entry) for entry in catalogue} == wanted
    assert [entry.msgid for entry in catalogue if not entry.translated()] == []


def test_a_translation_keeps_the_holes_and_formulas_and_has_every_plural(catalogue):
    for entry in catalogue.translated_entries():
        source, texts = entry.msgid_plural or entry.msgid, [*entry.msgstr_plural.values()]
        assert len(texts) == (plural_forms(catalogue) if entry.msgid_plural else 0), source
        for text in texts or [entry.msgstr]:
            assert holes(text) == holes(source), text
            assert formulas(text) == formulas(source), text
            assert all(map(compiled, re.findall(r"\$([^$]+)\$", text)))
