"""Exact values as trees. How many digits a number gets is decided here, and only here."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, Literal, get_args

import numpy as np

from hopmap.exact.arithmetic import Call, Expressions, OutOfReachError, Product, Sum
from hopmap.exact.integers import decimal_places, whole
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.real import Number, Real, fixed, scientific
from hopmap.exact.states import State
from hopmap.limits import DIGITS
from hopmap.text.plain import plain
from hopmap.text.style import DEFAULT_STYLE, OTHER_DIGITS, PROBABILITY_DIGITS, Style
from hopmap.text.tree import (
    COMMA,
    EULER,
    MINUS,
    PLUS,
    Bits,
    Fenced,
    Grid,
    Name,
    Node,
    Numeral,
    Phrase,
    Ratio,
    Script,
    Sign,
    has_digits,
    interleaved,
    power,
    row,
)

LONGEST_STATE = 40
"""The most units of a state that is set in one piece. A longer one has to break."""

_LONGEST_TUPLE, _LONGEST_CLOSED_FORM = 16, 300
_LONGEST_TABLE_DENOMINATOR = 9999
_SMALL, _TINY = 0.01, 0.001
_INDEXED = re.compile(r"([^\W\d_]+)_?(\d+(?:_\d+)?)")
_NODES = frozenset(get_args(Node))
_PARAMETER_LETTERS = {"t": "θ"}
_FUNCTION_NAMES = {"log": "ln", "atan": "arctan", "atanh": "artanh"}

Role = Literal["number", "decimal", "fraction", "probability", "brief", "carried", "scientific"]


class Text(ABC):
    """Words or mathematics whose language, symbols and digits are chosen when it is printed."""

    @abstractmethod
    def styled(self, style: Style) -> Node: ...

    def __str__(self) -> str:
        return as_text(self)

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)


@dataclass(frozen=True)
class Deferred(Text):
    """Whatever `make` returns for the style. With a `partial` for that, results can be pickled."""

    make: Callable[[Style], object]

    def styled(self, style: Style) -> Node:
        return _made(self.make, style)


@lru_cache(maxsize=32)  # A remark is told twice in a row: to the lecturer and to the student.
def _made(make: Callable[[Style], object], style: Style) -> Node:
    return styled(make(style), style)


@dataclass(frozen=True)
class Value(Text):
    """A number in a role, which decides its digits. See `formula.probability` and its kin."""

    value: Any
    role: Role = "number"
    digits: int | None = None

    def styled(self, style: Style) -> Node:
        value = Fraction(self.value) if isinstance(self.value, int) else self.value
        if not isinstance(value, Fraction | Real):
            return styled(value, style)
        if self.digits is not None and self.role == "scientific":
            return _numeral(scientific(value, self.digits), style.comma, is_rounded=True)
        if self.digits is not None:
            return _rounded(value, self.digits, style)
        if self.role == "carried":
            return _carried(value, style)
        if self.role in ("probability", "brief"):
            return _probability(value, style, is_brief=self.role == "brief")
        if isinstance(value, Real):
            return _rounded(value, style.places(OTHER_DIGITS), style)
        is_decimal = self.role == "decimal" or (self.role == "number" and style.decimal)
        return _rational(value, style, is_decimal)


def as_text(value: object, style: Style | None = None) -> str:
    """Return anything that `styled` takes as one line for the terminal."""
    return plain(styled(value, style or DEFAULT_STYLE))


def styled(value: object, style: Style) -> Node:
    """Return the tree of a `Text`, a number, a state, a matrix, or a collection of these.

    A string stays as it is. Any other object may offer ``formula()``.
    """
    if type(value) in _NODES:
        return value  # type: ignore[return-value]
    match value:
        case State():
            return _state(value, style)
        case str():
            return value
        case Text():
            return value.styled(style)
        case int() | np.integer():
            return _numeral(whole(int(value)), style.comma)
        case Fraction():
            return _rational(value, style, style.decimal)
        case Real():
            return Value(value).styled(style)
        case Polynomial():
            return _polynomial(value, style)
        case Matrix():
            return grid(value, style)
        case _ if hasattr(value, "formula"):
            return styled(value.formula(), style)
        case _ if hasattr(value, "free_symbols"):
            return _from_sympy(value, style)
        case Mapping():
            pairs = ((styled(k, style), Sign(":"), styled(v, style)) for k, v in value.items())
            return Fenced(separated(map(Phrase, pairs), style), "{", "}")
        case frozenset() | set():
            return Fenced(separated((styled(x, style) for x in sorted(value)), style), "{", "}")
        case list() | tuple() | np.ndarray():
            return Fenced(separated((styled(x, style) for x in value), style))
    raise TypeError(f"a {type(value).__name__} cannot be shown")


def grid(rows: Iterable[Iterable[object]], style: Style, is_cases: bool = False) -> Grid:
    return Grid(tuple(tuple(styled(x, style) for x in entries) for entries in rows), is_cases)


def separator(items: Iterable[Node], style: Style) -> Sign:
    """Return what parts a list: a semicolon, if a comma might be taken for a decimal one."""
    return Sign(";") if style.comma and any(map(has_digits, items)) else COMMA


def separated(items: Iterable[Node], style: Style) -> Phrase:
    parts = list(items)
    return Phrase(tuple(interleaved(parts, separator(parts, style))))


@lru_cache(maxsize=4096)
def _numeral(text: str, comma: bool, is_rounded: bool = False) -> Node:
    """Return the tree of ``-1.25e-7``."""
    digits, _, exponent = text.removeprefix("-").partition("e")
    digits = digits.replace(".", ",") if comma else digits
    numeral = Numeral(digits, int(exponent) if exponent else None, is_rounded)
    return Phrase((MINUS, numeral)) if text[0] == "-" else numeral


def _rational(value: Fraction, style: Style, is_decimal: bool) -> Node:
    if value.denominator == 1:
        return _numeral(whole(value.numerator), style.comma)
    if is_decimal and (places := decimal_places(value)):
        return _numeral(fixed(value, places), style.comma)
    ratio = Ratio(Numeral(whole(abs(value.numerator))), Numeral(whole(value.denominator)))
    return Phrase((MINUS, ratio)) if value < 0 else ratio


def _rounded(value: Fraction | Real, digits: int, style: Style) -> Node:
    is_exact = isinstance(value, Fraction) and (value * 10**digits).denominator == 1
    return _numeral(fixed(value, digits), style.comma, is_rounded=not is_exact)


def _probability(value: Fraction | Real, style: Style, is_brief: bool) -> Node:
    if isinstance(value, Real) or (style.warm and value % 1):
        return _rounded(value, style.places(PROBABILITY_DIGITS), style)
    if is_brief and value.denominator > _LONGEST_TABLE_DENOMINATOR:
        return Phrase((Sign("≈"), _rounded(value, style.places(OTHER_DIGITS), style)))
    return _rational(value, style, is_decimal=False)


def _carried(value: Fraction | Real, style: Style) -> Node:
    digits = min(max(OTHER_DIGITS, (style.digits or 0) + 2), DIGITS.most - 2)
    if _is_below(value, _TINY):
        return _numeral(scientific(value, digits - 1), style.comma, is_rounded=True)
    if _is_below(value, _SMALL):
        digits += 2
    if isinstance(value, Fraction) and value.denominator <= _LONGEST_TABLE_DENOMINATOR:
        return _rational(value, style, is_decimal=False)
    return _rounded(value, digits, style)


def _is_below(value: Fraction | Real, bound: float) -> bool:
    """Whether an irrational number is so small, and known well enough to show its figures."""
    if not isinstance(value, Real):
        return False
    return bool(0 < abs(ball := value.ball(64)) < bound and ball.rel_accuracy_bits() > 20)


def _state(state: State, style: Style) -> Node:
    if style.clamp and len(state) == style.clamp.count("*"):
        marks = iter(state)
        state = State("".join(next(marks) if held == "*" else held for held in style.clamp))
    if len(state) > LONGEST_STATE:
        return str(state)
    match style.locale.notation.states:
        case "dots":
            return Bits(state.translate(str.maketrans("01-+", "○●○●")))
        case "tuple":
            values = {"0": 0, "1": 1, "+": 1, "-": -1}
            entries = (styled(values[x], style) if x in values else Bits(x) for x in state)
            return Fenced(separated(entries, style), is_state=len(state) <= _LONGEST_TUPLE)
    return Bits(str(state))


def unknown(name: str, style: Style) -> Node:
    """Return ``t1`` as θ₁, ``w1_12`` as w₁,₁₂ and ``a`` as a, in the course's symbols."""
    if not (indexed := _INDEXED.fullmatch(name)):
        return Name(style.locale.notation.symbol(name) if name == "T" else name)
    letter, index = indexed.groups()
    letter = style.locale.notation.symbol(_PARAMETER_LETTERS.get(letter, letter))
    return Script(Name(letter), Phrase(tuple(interleaved(map(Numeral, index.split("_")), COMMA))))


def signed_sum(terms: Iterable[tuple[Any, object | None]], style: Style) -> Node:
    """Return ``-0.8x + y + 2`` for rational factors, each with what it multiplies, if anything."""
    items: list[Node] = []
    for factor, rest in terms:
        if not factor:
            continue
        if items or factor < 0:
            items.append(MINUS if factor < 0 else PLUS)
        if rest is None or abs(factor) != 1:
            items.append(styled(abs(factor), style))
        if rest is not None:
            items.append(styled(rest, style))
    return row(items) if items else Numeral("0")


def _polynomial(value: Polynomial, style: Style) -> Node:
    def product(monomial: tuple[str, ...]) -> Node | None:
        factors = [_to_the(unknown(name, style), k) for name, k in Counter(monomial).items()]
        return row(factors) if factors else None

    return signed_sum(((k, product(monomial)) for monomial, k in value.sorted_terms()), style)


def _to_the(base: Node, count: int) -> Node:
    return base if count == 1 else power(base, None, Numeral(str(count)))


def _quotient(size: Fraction, above: list[Node], below: list[Node]) -> Node:
    """Return ``3xy/2z``, from a positive rational and the factors on each side of the line."""
    if size.numerator != 1 or not above:
        above = [Numeral(whole(size.numerator)), *above]
    if size.denominator != 1:
        below = [Numeral(whole(size.denominator)), *below]
    return Ratio(row(above), row(below)) if below else row(above)


def _function(name: str, argument: Node) -> Node:
    if name == "exp":
        return power(EULER, None, argument)
    return Phrase((Name(_FUNCTION_NAMES.get(name, name), is_function=True), Fenced(argument)))


def closed_form(value: Number, longest: int = _LONGEST_CLOSED_FORM) -> Text | None:
    """Return a number's formula, or None if it has none of up to `longest` characters.

    >>> from hopmap.exact.real import exp
    >>> print(closed_form(1 / (1 + exp(Fraction(-14, 5))) / 3))
    1/(3(1 + e^(-14/5)))
    """
    if not isinstance(value, Real):
        return Value(value, "fraction")
    if not value.is_short():
        return None
    try:
        expression = value.value_in(Expressions())
    except OutOfReachError:
        return None
    if len(plain(_sum(expression, DEFAULT_STYLE))) > longest:
        return None
    return Deferred(partial(_in_fractions, expression))


def _in_fractions(value: Sum, style: Style) -> Node:
    return _sum(value, replace(style, decimal=False))


def _sum(value: Sum, style: Style) -> Node:
    terms = ((1 if c > 0 else -1, _term(product, abs(c), style)) for product, c in value.terms)
    return signed_sum(terms, style)


def _term(product: Product, size: Fraction, style: Style) -> Node:
    above = [_to_the(_factor(x, style), count) for x, count in product.factors if count > 0]
    below = [_to_the(_factor(x, style), -count) for x, count in product.factors if count < 0]
    if product.power == 1:
        above.insert(0, EULER)
    elif product.power:
        above.insert(0, _function("exp", styled(product.power, style)))
    return _quotient(size, above, below)


def _factor(base: Sum | Call, style: Style) -> Node:
    if isinstance(base, Sum):
        return _sum(base, style)
    if base.argument is None:
        return Name(base.name)
    return _function(base.name, _sum(base.argument, style))


def _from_sympy(formula: Any, style: Style) -> Node:
    """Return the tree of one of our own SymPy formulas."""
    name = type(formula).__name__
    if formula.is_Rational:
        return styled(Fraction(formula.p, formula.q), style)
    if formula.is_Symbol:
        return unknown(formula.name, style)
    if not formula.args:
        return {"Exp1": EULER, "Pi": Name("π"), "Infinity": Name("∞")}.get(name, Name(str(formula)))
    if formula.is_Add:
        terms = formula.as_ordered_terms()
        if not formula.is_polynomial():  # 1 + e^x
            terms.sort(key=lambda term: not (term.is_Rational and term > 0))
        signs = ((-1, -term) if term.could_extract_minus_sign() else (1, term) for term in terms)
        return signed_sum(((sign, _from_sympy(term, style)) for sign, term in signs), style)
    if formula.is_Mul or _divides(formula):
        return _sympy_product(formula, style)
    if formula.is_Pow:
        return power(_from_sympy(formula.base, style), None, _from_sympy(formula.exp, style))
    inner = replace(style, decimal=False) if name == "exp" else style
    arguments = [_from_sympy(x, inner) for x in formula.args]
    return _function(name.lower(), separated(arguments, style) if arguments[1:] else arguments[0])


def _divides(factor: Any) -> bool:
    return bool(factor.is_Pow and factor.exp.is_negative)


def _sympy_product(formula: Any, style: Style) -> Node:
    coefficient, rest = formula.as_coeff_Mul()
    factor, factors = Fraction(coefficient.p, coefficient.q), rest.as_ordered_factors()
    above = [_from_sympy(x, style) for x in factors if not _divides(x)]
    below = [_from_sympy(1 / x, style) for x in factors if _divides(x)]
    if below or not (style.decimal or formula.is_polynomial()):
        size = _quotient(abs(factor), above, below)
        return row([MINUS, size]) if factor < 0 else size
    return signed_sum([(factor, row(above))], style)
