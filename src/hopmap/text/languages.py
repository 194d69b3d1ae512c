"""The languages, and what else a course chooses about how things are written."""

import gettext
import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

CATALOGUES = Path(__file__).with_name("catalogues")
SOURCE_LANGUAGE = "en"

LETTERS = {
    "state": "s",
    "field": "h",
    "threshold": "θ",
    "weight": "w",
    "matrix": "W",
    "bias": "b",
    "input": "I",
    "energy": "E",
    "temperature": "T",
}
"""The quantities whose symbol a course may choose, each with the letter that templates use."""


@cache
def languages() -> tuple[str, ...]:
    """Return English, and each language that has a catalogue."""
    return (SOURCE_LANGUAGE, *sorted(path.stem for path in CATALOGUES.glob("*.po")))


@cache
def translations(language: str) -> gettext.NullTranslations:
    if language == SOURCE_LANGUAGE:
        return gettext.NullTranslations()
    return gettext.GNUTranslations(io.BytesIO(compiled_catalogue(language)))


def compiled_catalogue(language: str) -> bytes:
    import polib

    return bytes(polib.pofile(CATALOGUES / f"{language}.po").to_binary())


@dataclass(frozen=True)
class Notation:
    """A course's own `symbols`, by the names in `LETTERS`, and how it writes states."""

    symbols: Mapping[str, str] = field(default_factory=dict, hash=False)
    states: Literal["compact", "tuple", "dots"] = "compact"

    def symbol(self, letter: str) -> str:
        """Return what the course writes for one of the templates' letters."""
        return next((own for key, own in self.symbols.items() if LETTERS[key] == letter), letter)


@dataclass(frozen=True)
class Locale:
    """The language and notation of a document. `asks_for_comma` is ``--decimal-comma``."""

    language: str = SOURCE_LANGUAGE
    notation: Notation = Notation()
    asks_for_comma: bool = False

    @property
    def comma(self) -> bool:
        """Whether numbers have a decimal comma, and lists therefore semicolons."""
        return self.asks_for_comma or _decimal_mark(self.language) == ","

    @property
    def thousands(self) -> str:
        """What stands between groups of three digits in a count."""
        return "\u00a0" if self.comma else ","


@cache
def _decimal_mark(language: str) -> str:
    return translations(language).pgettext("decimal mark", ".")


ENGLISH = Locale()
