"""Exact values as trees. How many digits a number gets is decided here, and only here."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal, get_args

import numpy as np

from hopmap.exact.arithmetic import Call, Expressions, OutOfReachError, Product, Sum
from hopmap.exact.integers import decimal_places, whole
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.real import Number, Real, fixed, scientific
from hopmap.exact.states import State
from hopmap.limits import DIGITS
from hopmap.text.printers import plain
from hopmap.text.style import Style
from hopmap.text.tree import (
    MINUS,
    PLUS,
    Bits,
    Fenced,
    Grid,
    Name,
    Node,
    Numeral,
    Ratio,
    Row,
    Script,
    Sign,
    interleaved,
    power,
    row,
)

LONGEST_STATE = 40
"""The most units of a state that is set in one piece. A longer one has to break."""

_LONGEST_TUPLE = 16
_PROBABILITY_DIGITS, _OTHER_DIGITS = 2, 4
_LONGEST_TABLE_DENOMINATOR = 9999
_SMALL, _TINY = 0.01, 0.001
_INDEXED = re.compile(r"([^\W\d_]+)_?(\d+(?:_\d+)?)")
_NODES = frozenset(get_args(Node))
_PARAMETER_LETTERS = {"t": "θ"}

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
    """Whatever `make` returns for the style."""

    make: Callable[[Style], object]

    def styled(self, style: Style) -> Node:
        return styled(self.make(style), style)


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
            return _numeral(scientific(value, self.digits), style, is_rounded=True)
        if self.digits is not None:
            return _rounded(value, self.digits, style)
        if self.role == "carried":
            return _carried(value, style)
        if self.role in ("probability", "brief"):
            return _probability(value, style, is_brief=self.role == "brief")
        if isinstance(value, Real):
            return _rounded(value, _digits(style, _OTHER_DIGITS), style)
        is_decimal = self.role == "decimal" or (self.role == "number" and style.decimal)
        return _rational(value, style, is_decimal)


def as_text(value: object, style: Style | None = None) -> str:
    """Return anything that `styled` takes as one line for the terminal."""
    return plain(styled(value, style or Style()))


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
            return _numeral(whole(int(value)), style)
        case Fraction():
            return _rational(value, style, style.decimal)
        case Real():
            return Value(value).styled(style)
        case Polynomial():
            return _polynomial(value, style)
        case Matrix():
            return Grid(tuple(tuple(styled(x, style) for x in entries) for entries in value))
        case _ if hasattr(value, "formula"):
            return styled(value.formula(), style)
        case _ if hasattr(value, "free_symbols"):
            return _from_sympy(value, style)
        case Mapping():
            pairs = ((styled(k, style), Sign(":"), styled(v, style)) for k, v in value.items())
            return Fenced(separated(map(Row, pairs), style), "{", "}")
        case frozenset() | set():
            return Fenced(separated((styled(x, style) for x in sorted(value)), style), "{", "}")
        case list() | tuple() | np.ndarray():
            return Fenced(separated((styled(x, style) for x in value), style))
    raise TypeError(f"a {type(value).__name__} cannot be shown")


def separator(style: Style) -> Sign:
    return Sign(";" if style.comma else ",")


def separated(items: Iterable[Node], style: Style) -> Row:
    return Row(tuple(interleaved(items, separator(style))))


def _digits(style: Style, default: int) -> int:
    return default if style.digits is None else style.digits


def _numeral(text: str, style: Style, is_rounded: bool = False) -> Node:
    """Return the tree of ``-1.25e-7``."""
    digits, _, exponent = text.removeprefix("-").partition("e")
    digits = digits.replace(".", ",") if "." in digits and style.comma else digits
    numeral = Numeral(digits, int(exponent) if exponent else None, is_rounded)
    return Row((MINUS, numeral)) if text[0] == "-" else numeral


def _rational(value: Fraction, style: Style, is_decimal: bool) -> Node:
    if value.denominator == 1:
        return _numeral(whole(value.numerator), style)
    if is_decimal and (places := decimal_places(value)):
        return _numeral(fixed(value, places), style)
    ratio = Ratio(Numeral(whole(abs(value.numerator))), Numeral(whole(value.denominator)))
    return Row((MINUS, ratio)) if value < 0 else ratio


def _rounded(value: Fraction | Real, digits: int, style: Style) -> Node:
    is_exact = isinstance(value, Fraction) and (value * 10**digits).denominator == 1
    return _numeral(fixed(value, digits), style, is_rounded=not is_exact)


def _probability(value: Fraction | Real, style: Style, is_brief: bool) -> Node:
    if isinstance(value, Real) or (style.warm and value % 1):
        return _rounded(value, _digits(style, _PROBABILITY_DIGITS), style)
    if is_brief and value.denominator > _LONGEST_TABLE_DENOMINATOR:
        return Row((Sign("≈"), _rounded(value, _digits(style, _OTHER_DIGITS), style)))
    return _rational(value, style, is_decimal=False)


def _carried(value: Fraction | Real, style: Style) -> Node:
    digits = min(max(_OTHER_DIGITS, (style.digits or 0) + 2), DIGITS.most - 2)
    if _is_below(value, _TINY):
        return _numeral(scientific(value, digits - 1), style, is_rounded=True)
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
    return Script(Name(letter), Row(tuple(interleaved(map(Numeral, index.split("_")), Sign(",")))))


def signed_sum(terms: Iterable[tuple[Any, Node | None]], style: Style) -> Node:
    """Return ``-0.8x + y + 2`` for rational factors, each with what it multiplies, if anything."""
    items: list[Node] = []
    for factor, rest in terms:
        if not factor:
            continue
        if items or factor < 0:
            items.append(MINUS if factor < 0 else PLUS)
        size = styled(abs(factor), style)
        items += [size] if rest is None else [rest] if abs(factor) == 1 else [size, rest]
    return row(items) if items else Numeral("0")


def _polynomial(value: Polynomial, style: Style) -> Node:
    def product(monomial: tuple[str, ...]) -> Node | None:
        factors = [
            unknown(name, style) if k == 1 else power(unknown(name, style), None, Numeral(str(k)))
            for name, k in Counter(monomial).items()
        ]
        return row(factors) if factors else None

    return signed_sum(((k, product(monomial)) for monomial, k in value.sorted_terms()), style)


def _from_sympy(formula: Any, style: Style) -> Node:
    """Return the tree of one of our own SymPy formulas, with its terms in SymPy's order."""
    if formula.is_Rational:
        return styled(Fraction(formula.p, formula.q), style)
    if formula.is_Symbol:
        return unknown(formula.name, style)
    if formula.is_Add:
        terms = sorted(
            formula.as_ordered_terms(), key=lambda term: not (term.is_Rational and term > 0)
        )
        terms = formula.as_ordered_terms() if formula.is_polynomial() else terms
        signs = ((-1, -term) if term.could_extract_minus_sign() else (1, term) for term in terms)
        return signed_sum(((sign, _from_sympy(term, style)) for sign, term in signs), style)
    name = type(formula).__name__
    if name in ("exp", "Exp1"):
        exponent = (
            _from_sympy(formula.args[0], replace(style, decimal=False)) if formula.args else None
        )
        return power(Name("e", True), None, exponent) if exponent else Name("e", True)
    if formula.is_Mul or (formula.is_Pow and formula.exp.is_negative):
        return _sympy_product(formula, style)
    if formula.is_Pow:
        return power(_from_sympy(formula.base, style), None, _from_sympy(formula.exp, style))
    if not formula.args:
        return Name({"Pi": "π", "Infinity": "∞"}.get(name, str(formula)))
    function = Name(
        {"log": "ln", "atan": "arctan", "atanh": "artanh"}.get(name, name.lower()), True
    )
    return Row((function, Fenced(separated((_from_sympy(x, style) for x in formula.args), style))))


def _sympy_product(formula: Any, style: Style) -> Node:
    coefficient, rest = formula.as_coeff_Mul()
    factors = rest.as_ordered_factors()
    below = [1 / x for x in factors if x.is_Pow and x.exp.is_negative]
    above = [_from_sympy(x, style) for x in factors if not (x.is_Pow and x.exp.is_negative)]
    if not below and (style.decimal or formula.is_polynomial()):
        return signed_sum(
            [
                (
                    Fraction(coefficient.p, coefficient.q),
                    row(above) if len(above) > 1 else _factor(above[0]),
                )
            ],
            style,
        )
    top = above if above and abs(coefficient.p) == 1 else [Numeral(str(abs(coefficient.p))), *above]
    bottom = [_from_sympy(x, style) for x in below]
    if coefficient.q != 1:
        bottom.insert(0, Numeral(str(coefficient.q)))
    size = Ratio(row(top), row(bottom)) if bottom else row(top)
    return row([MINUS, size]) if coefficient < 0 else size


def _factor(node: Node) -> Node:
    return Fenced(node) if isinstance(node, Row) and {PLUS, MINUS} & set(node.items) else node


LONGEST = 300
"""The most characters of a closed form that is still worth reading."""

_EULER = Name("e", is_function=True)
_NAMES = {"log": "ln", "atan": "arctan", "atanh": "artanh"}


def closed_form(value: Number, longest: int = LONGEST) -> Text | None:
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
    if len(plain(_sum(expression, Style()))) > longest:
        return None
    return Deferred(lambda style: _sum(expression, replace(style, decimal=False)))


def _sum(value: Sum, style: Style) -> Node:
    terms = ((1 if c > 0 else -1, _term(product, abs(c), style)) for product, c in value.terms)
    return signed_sum(terms, style)


def _term(product: Product, size: Fraction, style: Style) -> Node:
    above = [_raised(x, count, style) for x, count in product.factors if count > 0]
    below = [_raised(x, -count, style) for x, count in product.factors if count < 0]
    if product.power:
        exponent = styled(product.power, style)
        above.insert(0, _EULER if product.power == 1 else power(_EULER, None, exponent))
    if size.numerator != 1 or not above:
        above.insert(0, styled(size.numerator, style))
    if size.denominator != 1:
        below.insert(0, styled(size.denominator, style))
    return Ratio(row(above), row(below)) if below else row(above)


def _raised(base: Sum | Call, count: int, style: Style) -> Node:
    node = _sum(base, style) if isinstance(base, Sum) else _call(base, style)
    return node if count == 1 else power(node, None, Numeral(str(count)))


def _call(call: Call, style: Style) -> Node:
    if call.argument is None:
        return Name(call.name)
    argument = _sum(call.argument, style)
    if call.name == "exp":
        return power(_EULER, None, argument)
    return Row((Name(_NAMES.get(call.name, call.name), is_function=True), Fenced(argument)))
