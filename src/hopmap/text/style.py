"""How a document writes its numbers, and the exact text of a value in a file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hopmap.exact.integers import decimal_places, whole
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.real import Number, Real, fixed
from hopmap.text.languages import ENGLISH, Locale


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

    def number(self, value: Any) -> str:
        """Return a rational or a formula exactly, and an irrational number rounded."""
        if isinstance(value, Real):
            return self.rounded(value, 4)
        if isinstance(value, Polynomial):
            return value.typed(self.number)
        if not isinstance(value, int | Fraction):
            return _formula_text(value) if hasattr(value, "free_symbols") else str(value)
        if value.denominator == 1:
            return whole(value.numerator)
        if self.decimal and (places := decimal_places(Fraction(value))):
            return self._point(fixed(Fraction(value), places))
        return f"{whole(value.numerator)}/{whole(value.denominator)}"

    def probability(self, value: Any) -> str:
        """Return a fraction at T = 0, and decimals at T > 0 unless it is exactly 0 or 1."""
        if isinstance(value, Real) or (self.warm and isinstance(value, Fraction) and value % 1):
            return self.rounded(value, 2)
        return Style().number(value)

    def rounded(self, value: Number, default_digits: int) -> str:
        return self._point(fixed(value, default_digits if self.digits is None else self.digits))

    def _point(self, text: str) -> str:
        return text.replace(".", ",") if self.comma else text


def _formula_text(formula: Any) -> str:
    if "E" in map(str, formula.free_symbols):
        return str(formula)
    return re.sub(r"\bE\b", "exp(1)", str(formula))  # E is SymPy's name for e.
