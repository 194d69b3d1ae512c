"""Numbers and formulas from text, TOML, Python, NumPy and SymPy: always exact, and never run."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from math import inf
from numbers import Rational
from typing import TYPE_CHECKING, Any

import numpy as np

from hopmap.errors import HopmapError, InputError
from hopmap.exact.polynomial import Parameter, Polynomial, terms_of
from hopmap.exact.real import Real, applied, exp
from hopmap.limits import TYPED
from hopmap.read.grammar import parse
from hopmap.read.plain import plain_text, respelled, shortened

if TYPE_CHECKING:
    from lark import Token, Tree

_MOST_DIGITS = 4000
_MOST_BITS = 20_000
_LARGEST_EXPONENT = 10**7
_HIGHEST_DEGREE = 8

_NUMBER = re.compile(
    r"([-+]?\d{1,4000})/(0*[1-9]\d{0,3999})"  # A fraction, or
    r"|([-+]?) *(?=[.,]?\d)(\d*)(?:[.,](\d*))?(?:[eE]([-+]?\d{1,9}))? *(%?)",  # a decimal.
    re.ASCII,
)
_POWER_OF_TEN = (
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


def plain_number(text: str) -> Written | None:
    """Read an integer, a fraction, a decimal or a percentage; None for anything else."""
    text = plain_text(text.strip()[: 3 * _MOST_DIGITS]).strip()
    found = _NUMBER.fullmatch(text) or _NUMBER.fullmatch(respelled(text, [(_POWER_OF_TEN, r"e\1")]))
    if not found:
        return None
    top, bottom, sign, whole, part, exponent, percent = found.groups("")
    if top:
        return Written(Fraction(int(top), int(bottom)))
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
    if isinstance(raw, np.ndarray) and not raw.ndim:
        return read_written(raw[()], values)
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


# Formulas.


def evaluate(text: str, values: Mapping[str, Fraction] | None = None) -> Any:
    """Return a Fraction, a `Real`, or a `Polynomial` in the names that `values` lacks.

    >>> evaluate("2(a - 1/2)"), evaluate("1/(1+e^(-0,8/T))", {"T": Fraction(1)})
    (2*a - 1, ≈0.6899744811)
    """
    known = {**(values or {}), "e": _E}
    found: dict[int, Any] = {}
    try:
        tree = _formula(text)
        for node in tree.iter_subtrees():  # Leaves first, and without recursion.
            operands = [str(x) if isinstance(x, str) else found.pop(id(x)) for x in node.children]
            if node.data == "name":
                value = known.get(operands[0], Polynomial.symbol(operands[0]))
            else:
                value = _operated(node.data, *operands)
            _require(_is_moderate(value), "a number in it is too large or too small")
            found[id(node)] = value
    except (HopmapError, ZeroDivisionError) as error:
        reason = str(error) if isinstance(error, HopmapError) else "it divides by zero"
        raise InputError(
            f"cannot read '{shortened(text)}' as a number or formula: {reason.rstrip('.')}. "
            "Write it like 0.25, 1/3 or 1/(3*(1+exp(-0.8)))."
        ) from None
    return found[id(tree)]


def is_multiplied_out(text: str, is_variable: Callable[[str], object]) -> bool:
    """Return whether no sum with a variable is raised to a power, or multiplied by a variable.

    >>> [is_multiplied_out(x, "xy".count) for x in ("A*(x + y) - x*y", "(x - 1)^2", "x(1 - y)")]
    [True, False, False]
    """
    variables, sums = set[int](), set[int]()  # Subtrees with a variable, and with a sum of one.
    tree = _formula(text)
    for node in tree.iter_subtrees():
        parts = list(map(id, node.children))
        if variables.intersection(parts) or (
            node.data == "name" and is_variable(str(node.children[0]))
        ):
            variables.add(id(node))
            if node.data in ("add", "subtract") or sums.intersection(parts):
                sums.add(id(node))
        is_product = node.data == "multiply" and variables.issuperset(parts)
        if (is_product or node.data == "power") and sums.intersection(parts):
            return False
    return True


def _formula(text: str) -> "Tree[Token]":
    TYPED.enforce(len(text))
    return parse(respelled(plain_text(text), [(r"(?<=\S)[xX](?= *10 *\^)", "*")]))


def _require(holds: bool, reason: str) -> None:
    if not holds:
        raise InputError(reason)


def _is_moderate(value: Any) -> bool:
    if isinstance(value, Real):
        ball = value.ball(256)
        return bool(ball.is_finite() and (ball == 0 or abs(ball.abs_upper().log()) < 2**25))
    factors = terms_of(value).values()
    return all(max(abs(x.numerator), x.denominator).bit_length() <= _MOST_BITS for x in factors)


def _operated(rule: str, *operands: Any) -> Any:
    _require(not {Real, Polynomial} <= set(map(type, operands)), "it mixes unknown names with e^x")
    return _OPERATIONS[rule](*operands)


def _numeral(text: str) -> Fraction:
    if (written := plain_number(text)) is None:
        raise InputError("an exponent is too large")
    return Fraction(written.value)


def _quotient(top: Any, bottom: Any) -> Any:
    _require(not isinstance(bottom, Polynomial), f"it divides by the unknown {bottom}")
    if bottom == 0:
        raise ZeroDivisionError
    return top / bottom


def _power(base: Any, power: Any) -> Any:
    if base is _E:
        return _call("exp", power)
    if not isinstance(power, Fraction) or power.denominator > 1:
        return _call("exp", _operated("multiply", power, _call("log", base)))
    if isinstance(base, Polynomial):
        _require(0 <= power * base.degree <= _HIGHEST_DEGREE, f"the power {power} is too far")
        return reduce(operator.mul, [base] * int(power), Fraction(1))
    size = 1 if isinstance(base, Real) else abs(base.numerator) * base.denominator
    _require(abs(power) * size.bit_length() <= 2 * _MOST_BITS, "a power is too large")
    return base ** int(power) if power >= 0 else _quotient(Fraction(1), base ** -int(power))


def _call(name: str, x: Any) -> Any:
    if isinstance(x, Polynomial):
        raise InputError(f"'{x}' has no value here")
    match name.lower():
        case "exp":
            _require(abs(x) <= _LARGEST_EXPONENT, "an exponent is too large")
            return exp(x)
        case "ln" | "log" | "sqrt" as function:
            _require(x > 0, "it needs a positive number")
            return applied("sqrt" if function == "sqrt" else "log", x)
        case "cos" | "atanh" as function:
            return applied(function, x)
        case "cosh":
            return (_call("exp", x) + _call("exp", -x)) / 2
        case "sinh":
            return (_call("exp", x) - _call("exp", -x)) / 2
        case "tanh":
            return 2 / (1 + _call("exp", -2 * x)) - 1
    return 1 / (1 + _call("exp", -x))  # The sigmoid, by any of its names.


_E = exp(1)
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "negate": operator.neg,
    "divide": _quotient,
    "power": _power,
    "call": _call,
    "number": _numeral,
}
"""What each rule of the grammar computes."""
