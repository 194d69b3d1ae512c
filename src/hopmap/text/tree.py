"""A formula or a sentence as a tree, ready to print: translated, with its digits chosen.

Nothing here is ever simplified. `formula` and `message` build these trees, and `plain`, `latex`,
`typst`, `html` and `markdown` write them out.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, starmap
from typing import Literal, TypeAlias, Union

RELATIONS = frozenset("=≈≠<>≤≥→←↔⇒⇔∈∝")
ADDITIONS = frozenset("+-±")
SEPARATORS = frozenset(",;:")
LARGE_SIGNS = {"Σ": "∑", "Π": "∏", "∫": "∫"}
TYPESET_SIGNS = LARGE_SIGNS | {"-": "−", "·": "⋅"}


@dataclass(frozen=True, slots=True)
class Numeral:
    """Digits without a sign, times ten to the `exponent` if there is one."""

    digits: str
    exponent: int | None = None
    is_rounded: bool = False


@dataclass(frozen=True, slots=True)
class Name:
    """A variable, or a function such as ln."""

    text: str
    is_function: bool = False


@dataclass(frozen=True, slots=True)
class Sign:
    """An operator, a relation or a separator: one character."""

    text: str


@dataclass(frozen=True, slots=True)
class Bits:
    """A state in one piece: 011, -++ or ○●●."""

    text: str


@dataclass(frozen=True, slots=True)
class Phrase:
    items: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Fenced:
    """Something in brackets. One that `is_state` never breaks across lines."""

    body: "Node"
    opening: str = "("
    closing: str = ")"
    is_state: bool = False


@dataclass(frozen=True, slots=True)
class Ratio:
    top: "Node"
    bottom: "Node"


@dataclass(frozen=True, slots=True)
class Script:
    base: "Node"
    below: "Node | None" = None
    above: "Node | None" = None


@dataclass(frozen=True, slots=True)
class Grid:
    """A matrix or, with `is_cases`, values beside their conditions."""

    rows: tuple[tuple["Node", ...], ...]
    is_cases: bool = False

    @property
    def entries(self) -> Iterator[Iterator["Node"]]:
        """The rows as they are typeset, with simple fractions on one line."""
        return (map(in_a_cell, entries) for entries in self.rows)


@dataclass(frozen=True, slots=True)
class Prose:
    """Words, with formulas among them."""

    parts: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Marked:
    """What the eye should find: the answer, or a word that matters."""

    body: "Node"
    role: Literal["answer", "strong"]


Node: TypeAlias = Union[  # noqa: UP007
    str, Numeral, Name, Sign, Bits, Phrase, Fenced, Ratio, Script, Grid, Prose, Marked
]
"""A plain string is words as they stand, never markup."""

PLUS, MINUS, TIMES, SLASH, COMMA = Sign("+"), Sign("-"), Sign("·"), Sign("/"), Sign(",")
EULER, HALF = Name("e", is_function=True), Ratio(Numeral("1"), Numeral("2"))
GAP = "\u2003\u2003"
_LEAVES = (str, Sign, Numeral, Name, Bits)


def walk(node: Node) -> list[Node]:
    """Return a node and all that are inside it, the outer ones first."""
    found = [node]
    for part in found:  # The list grows as it is read.
        if isinstance(part, _LEAVES):
            continue
        match part:
            case Phrase(items) | Prose(items):
                found += items
            case Fenced(body) | Marked(body):
                found.append(body)
            case Ratio(top, bottom):
                found += top, bottom
            case Script(base, below, above):
                found += filter(None, (base, below, above))
            case Grid(rows):
                found += chain(*rows)
    return found


def has_digits(node: Node) -> bool:
    """Return whether a number or a state stands on a node's line, and not only in its indices."""
    match node:
        case Script(body) | Fenced(body) | Marked(body):
            return has_digits(body)
        case Phrase(items) | Prose(items):
            return any(map(has_digits, items))
        case str():
            return any(map(str.isdecimal, node))
    return not isinstance(node, Name | Sign)


def is_rounded(node: Node) -> bool:
    return any(isinstance(part, Numeral) and part.is_rounded for part in walk(node))


def is_words(node: Node) -> bool:
    """Return whether a node is set as running text, and not as mathematics."""
    return is_words(node.body) if isinstance(node, Marked) else isinstance(node, str | Prose)


def is_number(node: Node) -> bool:
    """Return whether a node is one number, such as -1/3 or ≈0.25."""
    match node:
        case Marked(body) | Phrase((Sign("-" | "+" | "≈" | "≥"), body)):
            return is_number(body)
        case Ratio(Numeral(), Numeral()) | Numeral():
            return True
    return False


def is_fraction(node: Node) -> bool:
    """Return whether a node is a fraction, or one of two numbers with a sign before it."""
    if isinstance(node, Phrase) and node.items:
        return isinstance(node.items[-1], Ratio) and is_number(node)
    return isinstance(node, Ratio)


def is_sum(node: Node) -> bool:
    return isinstance(node, Phrase) and (PLUS in node.items[1:] or MINUS in node.items[1:])


def is_state(node: Node) -> bool:
    return isinstance(node, Bits) or (isinstance(node, Fenced) and node.is_state)


def holds_answer(node: Node) -> bool:
    return any(isinstance(part, Marked) and part.role == "answer" for part in walk(node))


def is_tall(node: Node) -> bool:
    """Return whether a node needs more than a line's height."""
    parts = walk(node)
    if not {Ratio, Grid}.isdisjoint(map(type, parts)):
        return True
    brackets = (part for part in parts if isinstance(part, Fenced))
    return any(Sign("Σ") in walk(each) for each in brackets)


def in_a_cell(node: Node) -> Node:
    """Return a node with its fractions on one line, if each is just two numbers."""
    match node:
        case Marked(body, role):
            return Marked(in_a_cell(body), role)
        case Prose(parts):
            return Prose(tuple(map(in_a_cell, parts)))
        case Phrase((Sign() as sign, Ratio(Numeral() as top, Numeral() as bottom))):
            return Phrase((sign, top, SLASH, bottom))
        case Phrase() | Ratio() | Fenced():
            ratios = [part for part in walk(node) if isinstance(part, Ratio)]
            return slashed(node) if ratios and all(map(is_number, ratios)) else node
    return node


def interleaved(items: Iterable[Node], between: Node) -> list[Node]:
    return [part for item in items for part in (between, item)][1:]


def _with_neighbours(items: Sequence[Node]) -> Iterator[tuple[Node | None, Node, Node | None]]:
    return zip([None, *items], items, [*items[1:], None], strict=False)


def row(items: Iterable[Node]) -> Node:
    """Return items side by side, with the brackets that a negative number or a sum needs."""
    parts = list(items)
    if len(parts) == 1:
        return parts[0]
    return Phrase(tuple(starmap(_bracketed, _with_neighbours(parts))))


def _bracketed(before: Node | None, item: Node, after: Node | None) -> Node:
    if not isinstance(item, Phrase) or not item.items:
        return item
    is_multiplied = _multiplies(before) or after == TIMES
    if item.items[0] == MINUS and (is_multiplied or before in (PLUS, MINUS)):
        return Fenced(item)
    is_operand = is_multiplied or _multiplies(after) or before == MINUS
    return Fenced(item) if is_operand and is_sum(item) else item


def _multiplies(neighbour: Node | None) -> bool:
    if isinstance(neighbour, Sign):
        return neighbour == TIMES
    return neighbour is not None and not is_words(neighbour)


def power(base: Node, below: Node | None, above: Node | None) -> Script:
    """Return a base with its index and exponent, in which fractions take a slash."""
    if isinstance(base, Script) and not (base.above and above) and not (base.below and below):
        return power(base.base, base.below or below, base.above or above)
    if isinstance(base, Phrase | Ratio | Script):
        base = Fenced(base)
    return Script(base, below, above and slashed(above))


def slashed(node: Node) -> Node:
    """Return a formula with its fractions on one line."""
    match node:
        case Ratio(top, bottom):
            return Phrase((_operand(top, is_top=True), SLASH, _operand(bottom, is_top=False)))
        case Phrase(items):
            return Phrase(tuple(starmap(_slashed_between, _with_neighbours(items))))
        case Fenced(body):
            return replace(node, body=slashed(body))
    return node


def _slashed_between(before: Node | None, item: Node, after: Node | None) -> Node:
    if isinstance(before, Script) and isinstance(before.base, Sign):  # The terms of a Σ.
        before = None
    if is_fraction(item) and (_multiplies(before) or _multiplies(after)):
        return Fenced(slashed(item))
    return slashed(item)


def _is_call(node: Phrase) -> bool:
    """Return whether a row is ln(1 + x) or P(011), and no product such as T(1 + x)."""
    match node.items:
        case (Name(is_function=True), Fenced()) | (Name(), Fenced(is_state=True)):
            return True
        case (Name(), Fenced(body)):
            return not isinstance(body, Phrase | Ratio | Numeral)
    return False


def _operand(node: Node, is_top: bool) -> Node:
    if isinstance(node, Phrase):
        is_product = not any(
            isinstance(part, Ratio) or part in (PLUS, MINUS) for part in node.items
        )
        is_differential = len(node.items) == 2 and node.items[0] in (Name("d"), Name("∂"))
        if _is_call(node) or is_differential or (is_top and is_product):
            return slashed(node)
    return Fenced(slashed(node)) if isinstance(node, Phrase | Ratio) else slashed(node)


def times_ten(numeral: Numeral) -> Node:
    size = Numeral(str(abs(numeral.exponent or 0)))
    exponent = Phrase((MINUS, size)) if (numeral.exponent or 0) < 0 else size
    return Phrase((Numeral(numeral.digits), TIMES, Script(Numeral("10"), above=exponent)))


def with_leading_signs(items: Sequence[Node]) -> Iterator[tuple[Node, bool]]:
    """Yield each item, and whether it is a sign with no operand before it."""
    for before, item in zip([None, *items], items, strict=False):
        yield item, isinstance(item, Sign) and (before is None or isinstance(before, Sign))


def spaced(items: Sequence[Node]) -> Iterator[Node]:
    """Yield a row's items, with a space between words and what no sign parts from them."""
    for before, item in zip([None, *items], items, strict=False):
        pair = before, item
        if before and any(is_words(x) for x in pair if x) and not any(map(_binds, pair)):
            yield "\u00a0"
        yield item


def _binds(node: Node | None) -> bool:
    return isinstance(node, Sign | Fenced)
