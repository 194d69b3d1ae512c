r"""Formulas, written as templates with holes for values.

>>> from fractions import Fraction
>>> print(math("P = 1/(1 + e^(-{h}/{t}))", h=Fraction(-1, 5), t=decimal(Fraction(1, 4))))
P = 1/(1 + e^(-(-1/5)/0.25))
>>> print(chain(math("h_{i}", i=1), added([product(-2, 1), product(3, 1)]), 1))
h₁ = (-2)·1 + 3·1 = 1

In a template ``2a/3b`` is a fraction, which reaches to the next sign on each side. ``^`` and ``_``
raise and lower. Round brackets around the operands of these three only group.
``·`` is the one multiplication sign, ``⊤`` transposes, ``¦x¦`` is an
absolute value, ``"on"`` is a word, and a comma is the language's list separator. Each letter is
a variable, but for e and `FUNCTIONS`. Those of `style.LETTERS` become the course's own
symbols, unless a backslash comes first, as in ``\h``. A value that is negative or a sum gets
brackets where it needs them. Templates are hopmap's own text: what users wrote goes into holes.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, Literal, TypeAlias

from hopmap.text import tree
from hopmap.text.plain import plain
from hopmap.text.style import Style
from hopmap.text.tree import Fenced, Marked, Name, Node, Numeral, Phrase, Prose, Ratio, Sign
from hopmap.text.values import Deferred, Text, Value, grid, separator, signed_sum, styled

FUNCTIONS = "min|max|ln|log|sgn|artanh|arctan|tanh|tan|cos|lim|erf"
_TOKEN = re.compile(rf'\{{\w+\}}|"[^"]*"|\d+(?:\.\d+)?|{FUNCTIONS}|\\.|\S')
_UPRIGHT = {"e", *FUNCTIONS.split("|")}
_BRACKETS = {"(": ")", "[": "]", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉", "¦": "¦", r"\{": r"\}"}

Holes: TypeAlias = Mapping[str, object]
Maker: TypeAlias = Callable[[Holes, Style], Node]


@dataclass(frozen=True)
class Formula(Text):
    template: str
    holes: Holes = field(hash=False)

    def styled(self, style: Style) -> Node:
        return compiled(self.template)(self.holes, style)


def math(template: str, /, **holes: object) -> Text:
    """Return a formula. The module's docstring explains the templates."""
    return Formula(template, holes)


@cache
def compiled(template: str) -> Maker:
    """Return the function that makes a template's tree. A faulty template raises ValueError."""
    tokens = _TOKEN.findall(template)[::-1]
    try:
        return _sequence(tokens, closing=None, in_index=False)
    except IndexError:
        raise ValueError(f"the template {template!r} ends too soon") from None


def _sequence(tokens: list[str], closing: str | None, in_index: bool) -> Maker:
    makers, has_commas = [], False
    while (tokens[-1] != closing) if closing else tokens:
        is_group = tokens[-1] == "("
        has_commas |= tokens[-1] == ","
        factors = _factors(tokens, closing, in_index)
        if tokens[-1:] != ["/"]:
            makers += factors
            continue
        tokens.pop()
        are_groups = is_group, tokens[-1] == "("
        makers.append(_fraction(factors, _factors(tokens, closing, in_index), are_groups))
    if closing:
        tokens.pop()
    make = _in_a_row(makers)
    if in_index or not has_commas:
        return make
    return lambda holes, style: _parted(make(holes, style), style)


def _parted(node: Node, style: Style) -> Node:
    """Return a row with the language's list separator in place of its commas."""
    if not (style.comma and isinstance(node, Phrase)):
        return node
    mark = separator(node.items, style)
    return Phrase(tuple(mark if item == tree.COMMA else item for item in node.items))


def _in_a_row(makers: Sequence[Maker]) -> Maker:
    return lambda holes, style: tree.row(make(holes, style) for make in makers)


def _factors(tokens: list[str], closing: str | None, in_index: bool) -> list[Maker]:
    """Take one sign, or all that stands side by side up to the next sign."""
    is_sign, makers = _is_sign(tokens[-1]), [_scripted(tokens, in_index)]
    while tokens and not (is_sign or tokens[-1] == closing or _is_sign(tokens[-1])):
        makers.append(_scripted(tokens, in_index))
    return makers


def _is_sign(token: str) -> bool:
    is_operand = token.isalnum() or len(token) > 1 or token in _BRACKETS or token in "∞∂"
    return token in "ΣΠ" or not is_operand


def _fraction(top: list[Maker], bottom: list[Maker], are_groups: tuple[bool, bool]) -> Maker:
    sides = list(zip(map(_in_a_row, (top, bottom)), are_groups, strict=True))
    return lambda holes, style: Ratio(
        *(_ungrouped(make(holes, style), is_group) for make, is_group in sides)
    )


def _ungrouped(node: Node, is_group: bool) -> Node:
    return node.body if is_group and isinstance(node, Fenced) and not node.is_state else node


def _scripted(tokens: list[str], in_index: bool) -> Maker:
    base, scripts = _atom(tokens, in_index), {}
    while tokens[-1:] in (["_"], ["^"]):
        mark, is_group = tokens.pop(), tokens[-1] == "("
        scripts[mark] = _atom(tokens, in_index=mark == "_"), is_group

    def make(holes: Holes, style: Style) -> Node:
        made = {k: _ungrouped(f(holes, style), is_group) for k, (f, is_group) in scripts.items()}
        return tree.power(base(holes, style), made.get("_"), made.get("^"))

    return make if scripts else base


def _atom(tokens: list[str], in_index: bool) -> Maker:
    token = tokens.pop()
    if token in _BRACKETS:
        body = _sequence(tokens, _BRACKETS[token], in_index)
        opening, closing = (mark[-1].replace("¦", "|") for mark in (token, _BRACKETS[token]))
        return lambda holes, style: _fenced(body(holes, style), opening, closing)
    if token[0] == "{":
        return lambda holes, style: styled(holes[token[1:-1]], style)
    if token[0].isdecimal():
        return lambda _, style: Numeral(token.replace(".", ",") if style.comma else token)
    if token.isalpha() and token not in (*_UPRIGHT, "Σ", "Π"):
        return lambda _, style: Name(style.locale.notation.symbol(token))
    fixed = _fixed_atom(token)
    return lambda _, __: fixed


def _fenced(body: Node, opening: str, closing: str) -> Node:
    """A state that is a tuple brings its own brackets: E(1, -1)."""
    has_brackets = opening == "(" and isinstance(body, Fenced) and body.is_state
    return body if has_brackets else Fenced(body, opening, closing)


def _fixed_atom(token: str) -> Node:
    if token[0] == '"':
        return Prose((token[1:-1],))
    if token == "½":
        return tree.HALF
    if token[0] == "\\" or token in "∞∂":
        return Name(token[-1])
    return Name(token, is_function=True) if token in _UPRIGHT else Sign(token)


def probability(value: object) -> Text:
    """A probability as an answer gives it: a fraction at T = 0, and decimals at T > 0."""
    return Value(value, "probability")


def brief(value: object) -> Text:
    """A probability for a table's cell, where a long fraction becomes ``≈0.1234``."""
    return Value(value, "brief")


def carried(value: object) -> Text:
    """A probability or an irrational number, with enough digits to calculate on."""
    return Value(value, "carried")


def decimal(value: object) -> Text:
    """A number as a decimal if that is exact, as temperatures are written."""
    return Value(value, "decimal")


def fraction(value: object) -> Text:
    """A rational number as a fraction, even if the network's numbers are decimals."""
    return Value(value, "fraction")


def rounded(value: object, digits: int) -> Text:
    return Value(value, digits=digits)


def scientifically(value: object, digits: int) -> Text:
    """A number such as 1.2345e-7, with so many `digits` after the point."""
    return Value(value, "scientific", digits)


def in_style(value: object, **changes: Any) -> Text:
    """Something under other settings of `Style`, such as ``warm=True``."""
    return Deferred(partial(_restyled, value, changes))


def _restyled(value: object, changes: Mapping[str, Any], style: Style) -> Node:
    return styled(value, replace(style, **changes))


def indices(*units: int) -> Text:
    """Unit numbers for an index: 12 in w₁₂, and 1,12 in w₁,₁₂."""
    numerals = [Numeral(str(unit)) for unit in units]
    parts = tree.interleaved(numerals, tree.COMMA) if max(units) > 9 else numerals
    return Deferred(partial(styled, Phrase(tuple(parts))))


def between(sign: str, items: Iterable[object]) -> Text:
    """Items with a sign between them, such as the states of a run with ``→``."""
    return Deferred(partial(_between, sign, list(items)))


def _between(sign: str, items: Sequence[object], style: Style) -> Node:
    trees = [styled(item, style) for item in items]
    mark = separator(trees, style) if sign == "," else Sign(sign)
    return tree.row(tree.interleaved(trees, mark))


def side_by_side(*formulas: object) -> Text:
    """Short formulas on one line, with a wide gap between them."""
    return Deferred(partial(_side_by_side, formulas))


def _side_by_side(formulas: Sequence[object], style: Style) -> Node:
    return Phrase(tuple(tree.interleaved((styled(x, style) for x in formulas), tree.GAP)))


def added(terms: Iterable[object]) -> Text:
    """``2 + (-1) + 3``, or 0 if there are no terms."""
    return between("+", list(terms) or [0])


def product(*factors: object) -> Text:
    """``(-0.5)·1·1``."""
    return between("·", factors)


def linear(terms: Iterable[tuple[Any, object | None]]) -> Text:
    """``-0.8x + y + 2``, from rational factors with what each multiplies, or None."""
    return Deferred(partial(signed_sum, list(terms)))


def matrix(rows: Iterable[Iterable[object]]) -> Text:
    return Deferred(partial(grid, list(map(list, rows))))


def cases(*rows: tuple[object, object]) -> Text:
    """Values under one brace, each with its condition."""
    return Deferred(partial(grid, rows, is_cases=True))


def answer(value: object) -> Text:
    """The answer, where the eye finds it: boxed or shaded on paper."""
    return Deferred(partial(_marked, value, "answer"))


def strong(value: object) -> Text:
    return Deferred(partial(_marked, value, "strong"))


def _marked(value: object, role: Literal["answer", "strong"], style: Style) -> Node:
    return Marked(styled(value, style), role)


def chain(*sides: object | None) -> Text:
    """``name = formula ≈ numbers ≈ result``, without the sides that are None or repeat."""
    return Deferred(partial(_chain, sides))


def _chain(sides: Sequence[object | None], style: Style) -> Node:
    trees = {plain(node): node for node in (styled(x, style) for x in sides if x is not None)}
    items: list[Node] = []
    for node in trees.values():
        if items:
            items.append(Sign("≈" if any(map(tree.is_rounded, (items[-1], node))) else "="))
        items.append(node)
    return Phrase(tuple(items))
