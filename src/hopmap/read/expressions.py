"""Typed arithmetic, such as ``1/(1+e^-0,8)`` or ``2a - 1``, evaluated without running it."""

import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from hopmap.errors import InputError
from hopmap.exact.polynomial import Polynomial, terms_of
from hopmap.exact.real import Real, applied, exp
from hopmap.limits import TYPED
from hopmap.read.grammar import parse
from hopmap.read.plain import plain_text

if TYPE_CHECKING:
    from lark import Token, Tree

_MOST_BITS = 20_000
_LARGEST_EXPONENT = 10**7
_HIGHEST_DEGREE = 8


def _tree(text: str) -> "Tree[Token]":
    TYPED.enforce(len(text))
    return parse(re.sub(r"(?<=\S)[xX](?= *10 *\^)", "*", plain_text(text)), "sum")


def is_multiplied_out(text: str, is_variable: Callable[[str], object]) -> bool:
    """Return whether no sum with a variable is raised to a power, or multiplied by a variable.

    >>> [is_multiplied_out(x, "xy".count) for x in ("A*(x + y) - x*y", "(x - 1)^2", "x(1 - y)")]
    [True, False, False]
    """
    variables, sums = set[int](), set[int]()  # Subtrees with a variable, and with a sum of one.
    tree = _tree(text)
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


def _require(holds: bool, reason: str) -> None:
    if not holds:
        raise InputError(reason)


def _is_moderate(value: Any) -> bool:
    if isinstance(value, Real):
        ball = value.ball(256)
        return bool(ball.is_finite() and (ball == 0 or abs(ball.abs_upper().log()) < 2**25))
    factors = terms_of(value).values()
    return all(max(abs(x.numerator), x.denominator).bit_length() <= _MOST_BITS for x in factors)


def _binary(operation: Callable[[Any, Any], Any]) -> Callable[[Any, list[Any]], Any]:
    def combine(_: Any, operands: list[Any]) -> Any:
        kinds = set(map(type, operands))
        _require(not {Real, Polynomial} <= kinds, "it mixes unknown names with e^x")
        return operation(*operands)

    return combine


def _quotient(top: Any, bottom: Any) -> Any:
    _require(not isinstance(bottom, Polynomial), f"it divides by the unknown {bottom}")
    if bottom == 0:
        raise ZeroDivisionError
    return top / bottom


def _known(value: Any) -> Any:
    if isinstance(value, Polynomial):
        raise InputError(f"'{value}' has no value here")
    return value


def _exponential(power: Any) -> Any:
    _require(abs(_known(power)) <= _LARGEST_EXPONENT, "an exponent is too large")
    return exp(power)


def _positive(function: str, argument: Any) -> Any:
    _require(not isinstance(argument, Polynomial) and argument > 0, "it needs a positive number")
    return applied(function, argument)


_E = exp(1)
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "exp": _exponential,
    **dict.fromkeys(("ln", "log"), partial(_positive, "log")),
    "sqrt": partial(_positive, "sqrt"),
    "cos": lambda x: applied("cos", _known(x)),
    "cosh": lambda x: (_exponential(x) + _exponential(-x)) / 2,
    "sinh": lambda x: (_exponential(x) - _exponential(-x)) / 2,
    "atanh": lambda x: applied("atanh", _known(x)),
    "tanh": lambda x: 2 / (1 + _exponential(-2 * x)) - 1,
    **dict.fromkeys(("sigmoid", "sigma", "σ"), lambda x: 1 / (1 + _exponential(-x))),
}


class Evaluator:
    """One method for each rule of the grammar. `numeral` gives the value of a number's text."""

    def __init__(self, values: Mapping[str, Fraction], numeral: Callable[[str], Fraction]) -> None:
        self._values, self._numeral = values, numeral

    def value_of(self, text: str) -> Any:
        tree = _tree(text)
        found: dict[int, Any] = {}
        for node in tree.iter_subtrees():  # Leaves first, and without recursion.
            operands = [x if isinstance(x, str) else found.pop(id(x)) for x in node.children]
            found[id(node)] = value = getattr(self, node.data)(operands)
            _require(_is_moderate(value), "a number in it is too large or too small")
        return found[id(tree)]

    add = _binary(operator.add)
    subtract = _binary(operator.sub)
    multiply = _binary(operator.mul)
    divide = _binary(_quotient)

    def negate(self, operands: list[Any]) -> Any:
        return -operands[0]

    def number(self, tokens: list[str]) -> Fraction:
        return self._numeral(tokens[0])

    def name(self, tokens: list[str]) -> Any:
        name = str(tokens[0])
        return _E if name == "e" else self._values.get(name, Polynomial.symbol(name))

    def call(self, operands: list[Any]) -> Any:
        return _FUNCTIONS[operands[0].lower()](operands[1])

    def power(self, operands: list[Any]) -> Any:
        base, power = operands
        if base is _E:
            return _exponential(power)
        if not isinstance(power, Fraction) or power.denominator > 1:
            return _exponential(self.multiply([power, _positive("log", base)]))
        if isinstance(base, Polynomial):
            _require(0 <= power * base.degree <= _HIGHEST_DEGREE, f"the power {power} is too far")
            return reduce(operator.mul, [base] * int(power), Fraction(1))
        bits = (
            1 if isinstance(base, Real) else (abs(base.numerator) * base.denominator).bit_length()
        )
        _require(abs(power) * bits <= 2 * _MOST_BITS, "a power is too large")
        return base ** int(power) if power >= 0 else _quotient(Fraction(1), base ** -int(power))
