"""The language, notation and digits that a document is written in."""

import gettext
import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from pathlib import Path
from typing import Literal

from hopmap.exact.integers import decimal_places, whole
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.real import Real, fixed

CATALOGUES = Path(__file__).with_name("catalogues")
SOURCE_LANGUAGE = "en"
PROBABILITY_DIGITS, OTHER_DIGITS = 2, 4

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

    @cached_property
    def comma(self) -> bool:
        """Whether numbers have a decimal comma, and lists therefore semicolons."""
        own = translations(self.language).pgettext("decimal mark", ".")
        return self.asks_for_comma or own == ","

    @property
    def thousands(self) -> str:
        """What stands between groups of three digits in a count."""
        return "\u00a0" if self.comma else ","


ENGLISH = Locale()


def counted(count: int, noun: str) -> str:
    """Return ``1 unit`` or ``1,024 states``."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(items: Iterable[object], last: str = "and") -> str:
    """Return ``1, 2 and 3``."""
    *first, final = map(str, items)
    return f"{', '.join(first)} {last} {final}" if first else final


@dataclass(frozen=True)
class Style:
    """How numbers are printed.

    Attributes
    ----------
    decimal
        Write fields, energies and weights as decimals where that is exact: tenths in, tenths out.
    digits
        Decimals of a rounded value. By default probabilities get 2, and other values 4.
    locale
        The language and the course's notation.
    warm
        The probabilities are at T > 0, so rational ones are rounded like their neighbours.
    clamp
        The held units, with ``*`` for each free one. A state of the free units prints in full.
    """

    decimal: bool = False
    digits: int | None = None
    locale: Locale = ENGLISH
    warm: bool = False
    clamp: str = ""

    @property
    def comma(self) -> bool:
        return self.locale.comma

    def number(self, value: object) -> str:
        """Return a number as a file has it: exactly, or rounded if it is irrational."""
        if isinstance(value, Real):
            return self._point(fixed(value, self.places(OTHER_DIGITS)))
        if isinstance(value, Polynomial):
            return value.typed(self.number)
        if not isinstance(value, int | Fraction):
            return _formula_text(value)
        if value.denominator == 1:
            return whole(value.numerator)
        if self.decimal and (places := decimal_places(Fraction(value))):
            return self._point(fixed(Fraction(value), places))
        return f"{whole(value.numerator)}/{whole(value.denominator)}"

    def probability(self, value: object) -> str:
        """Return a probability as a file has it: a fraction, or rounded if it is irrational."""
        return replace(self, decimal=False, digits=self.places(PROBABILITY_DIGITS)).number(value)

    def places(self, default: int) -> int:
        """Return the decimals of a rounded value."""
        return default if self.digits is None else self.digits

    def _point(self, text: str) -> str:
        return text.replace(".", ",") if self.comma else text


DEFAULT_STYLE = Style()


def _formula_text(formula: object) -> str:
    """SymPy writes e as E, which would be read back as an unknown."""
    symbols = getattr(formula, "free_symbols", None)
    if symbols is None or "E" in map(str, symbols):
        return str(formula)
    return re.sub(r"\bE\b", "exp(1)", str(formula))
