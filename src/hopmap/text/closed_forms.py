"""The closed form of a number such as 1/(1 + e^−0.8), as a formula."""

from dataclasses import replace
from fractions import Fraction

from hopmap.exact.arithmetic import Call, Expressions, OutOfReachError, Product, Sum
from hopmap.exact.real import Number, Real
from hopmap.text.printers import plain
from hopmap.text.style import Style
from hopmap.text.tree import Fenced, Name, Node, Numeral, Ratio, Row, power, row
from hopmap.text.values import Deferred, Text, Value, signed_sum, styled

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
    above = [_factor(x, count, style) for x, count in product.factors if count > 0]
    below = [_factor(x, -count, style) for x, count in product.factors if count < 0]
    if product.power:
        exponent = styled(product.power, style)
        above.insert(0, _EULER if product.power == 1 else power(_EULER, None, exponent))
    if size.numerator != 1 or not above:
        above.insert(0, styled(size.numerator, style))
    if size.denominator != 1:
        below.insert(0, styled(size.denominator, style))
    return Ratio(row(above), row(below)) if below else row(above)


def _factor(base: Sum | Call, count: int, style: Style) -> Node:
    node = _sum(base, style) if isinstance(base, Sum) else _call(base, style)
    return node if count == 1 else power(node, None, Numeral(str(count)))


def _call(call: Call, style: Style) -> Node:
    if call.argument is None:
        return Name(call.name)
    argument = _sum(call.argument, style)
    if call.name == "exp":
        return power(_EULER, None, argument)
    return Row((Name(_NAMES.get(call.name, call.name), is_function=True), Fenced(argument)))
