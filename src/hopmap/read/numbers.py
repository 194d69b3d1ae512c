"""Numbers from text, TOML, Python, NumPy and SymPy: always exact."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from math import inf
from numbers import Rational
from typing import Any

import numpy as np

from hopmap.errors import HopmapError, InputError
from hopmap.exact.polynomial import Parameter, Polynomial
from hopmap.read.plain import plain_text

_MOST_DIGITS = 4000
_DECIMAL = re.compile(
    r"([-+]?) *(?=[.,]?\d)(\d*)(?:[.,](\d*))?(?:[eE]([-+]?\d{1,9}))? *(%?)", re.ASCII
)
_FRACTION = re.compile(r"([-+]?\d{1,4000})/(0*[1-9]\d{0,3999})", re.ASCII)
_POWER_OF_TEN = re.compile(
    r"(?: ?[*xX] *|(?:(?<=,\d)|(?<=,\d\d)|(?<=,\d\d\d))\.)10 *(?:\^|\*\*) *\(?([-+]?\d+)\)?$"
)
_NO_SYMBOL = re.compile(
    r"(?i)\b(nan?|inf|none|null|true|false|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b"
    r"|[a-z]{3}\("
)
_HAS_DECIMALS = re.compile(r"\.\d*[1-9]|(?<![\d,])\d+,\d+(?![\d,])")


@dataclass(frozen=True)
class Written:
    """A number with the precision that its writer claims.

    `decimals` is None for an integer, a fraction or a formula, which claim to be exact.
    `also` is what else the same spelling can mean, as 1099 for ``1,099``.
    """

    value: Any
    decimals: int | None = None
    significant: int = 0
    also: "Written | None" = field(default=None, repr=False, compare=False)


def shortened(raw: object) -> str:
    """Return a user's input, cut to a length that fits in a message."""
    text = " ".join(re.sub(r"Decimal\('(.*?)'\)", r"\1", str(raw)[:400]).split())
    return text if len(text) <= 60 else f"{text[:57]}..."


def plain_number(text: str) -> Written | None:
    """Read an integer, a fraction, a decimal or a percentage; None for anything else."""
    text = _POWER_OF_TEN.sub(r"e\1", plain_text(text.strip()[: 3 * _MOST_DIGITS]).strip())
    if match := _FRACTION.fullmatch(text):
        return Written(Fraction(int(match[1]), int(match[2])))
    if not (match := _DECIMAL.fullmatch(text)):
        return None
    sign, whole, part, exponent, percent = match.groups("")
    decimals = len(part) - int(exponent or 0) + 2 * bool(percent)
    if max(len(whole + part), abs(decimals)) > _MOST_DIGITS:
        raise InputError(f"{shortened(text)}: the limit is {_MOST_DIGITS:,} digits. Write fewer.")
    value = int(sign + whole + part) / Fraction(10) ** decimals
    claims_exact = not (part or exponent or percent)
    return Written(value, None if claims_exact else decimals, len((whole + part).lstrip("0")))


def read_written(raw: object, values: Mapping[str, Fraction] | None = None) -> Written:
    """Read a number or a formula, in which `values` gives names their values.

    >>> read_written("33 %")
    Written(value=Fraction(33, 100), decimals=2, significant=2)
    """
    if isinstance(raw, Written):
        return raw
    if isinstance(raw, bool | np.bool_):
        raise InputError(f"{str(raw).lower()} is not a number. Write 1 or 0.")
    if isinstance(raw, Fraction | Polynomial):
        return Written(raw)
    if isinstance(raw, Rational):
        return Written(Fraction(int(raw.numerator), int(raw.denominator)))
    if isinstance(raw, float | Decimal | np.floating) and (raw != raw or raw in (inf, -inf)):
        raise InputError(f"{raw} is not a finite number. Write a number such as 0.25 or 1/3.")
    if hasattr(raw, "_sympy_"):
        return Written(raw)
    if not isinstance(raw, str | float | Decimal | np.floating) and not hasattr(raw, "is_Atom"):
        raise InputError(f"'{shortened(raw)}' is not a number. Write one such as 0.25 or 1/3.")
    if (written := plain_number(str(raw))) is not None:
        return written
    return Written(evaluate(str(raw), values))


def evaluate(text: str, values: Mapping[str, Fraction] | None = None) -> Any:
    """Return a Fraction, a `Real`, or a `Polynomial` in the names that `values` lacks.

    >>> evaluate("2(a - 1/2)"), evaluate("1/(1+e^(-0,8/T))", {"T": Fraction(1)})
    (2*a - 1, ≈0.6899744811)
    """
    from hopmap.read.expressions import Evaluator

    try:
        return Evaluator(values or {}, _numeral).value_of(text)
    except (HopmapError, ZeroDivisionError) as error:
        reason = str(error) if isinstance(error, HopmapError) else "it divides by zero"
        raise InputError(
            f"cannot read '{shortened(text)}' as a number or formula: {reason.rstrip('.')}. "
            "Write it like 0.25, 1/3 or 1/(3*(1+exp(-0.8)))."
        ) from None


def _numeral(text: str) -> Fraction:
    if (written := plain_number(text)) is None:
        raise InputError("an exponent is too large")
    return Fraction(written.value)


def read_rational(raw: object) -> Fraction:
    """Read an exact number. A float means its shortest decimal.

    >>> read_rational(0.1), read_rational("−1/3")
    (Fraction(1, 10), Fraction(-1, 3))
    """
    if isinstance(value := read_written(raw).value, Fraction):
        return value
    raise InputError(f"'{shortened(raw)}' is not a rational number. Write one like 0.25 or 1/3.")


def read_parameter(raw: object) -> Parameter:
    """Read a weight or a threshold: a rational number, or a linear expression in symbols."""
    value = read_written(raw).value
    if isinstance(value, Fraction):
        return value
    if isinstance(value, Polynomial) and value.degree == 1 and "T" not in value.symbols:
        if _NO_SYMBOL.search(str(raw)):
            raise InputError(
                f"'{shortened(raw)}' looks like a missing value, a date or code. Write the number."
            )
        if "O" in value.symbols:
            raise InputError("this is the letter O. Write the digit 0, or another name.")
        return value
    raise InputError(
        f"'{shortened(raw)}' is not a rational number or a multiple of a symbol. "
        "Write one like 0.25, 1/3 or 2*a; the names e and T are reserved."
    )


def read_whole(raw: object, least: int = 0) -> int:
    value = read_written(raw).value
    if not isinstance(value, Fraction) or value.denominator != 1 or value < least:
        raise InputError(f"'{shortened(raw)}' must be a whole number, at least {least}.")
    return value.numerator


def has_decimals(raw: object) -> bool:
    """Return whether the user wrote decimals anywhere in `raw`, and so expects them back."""
    if isinstance(raw, np.ndarray):
        return raw.dtype.kind == "f" and bool((raw % 1).any())
    if isinstance(raw, Mapping):
        return any(map(has_decimals, raw.values()))
    if isinstance(raw, list | tuple):
        return any(has_decimals(item) for item in raw if type(item) is not int)
    return isinstance(raw, str | float | Decimal) and bool(_HAS_DECIMALS.search(str(raw)))
