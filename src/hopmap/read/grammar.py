"""The one grammar of input: how a text is laid out, and the formulas in its cells.

Which of space, comma and semicolon parts the cells depends on the whole table, so a layout leaves
runs of figures whole, and `split` cuts them. That also keeps a million entries quick.
"""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from hopmap.errors import InputError

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

_GRAMMAR = r"""
layout: (_text | LABEL | group | CLOSE)*
group: OPEN (_text | LABEL | group)* CLOSE
_text: FIGURES | WORD

OPEN: /[(\[{]/
CLOSE: /[)\]}]/
LABEL.4: (NUMBERED | /[^\W\d][\w^'.]{0,40}+/ ARGUMENT?) / *[=:](?![=><]) */
NUMBERED: /[^\W\d]{2,20} (\d{1,6}|[A-Z])/
ARGUMENT: /[(\[][^()\[\]\n]{0,80}+[)\]][\w^']{0,2}/
WORD.3: /[^\W\d]\w*+/
FIGURES.3: /(?:[-+.,; 0-9]++(?:(?<=\d)\w++)?|[^\w()\[\]{}]|\d\w*+)++/

?sum: term | sum "+" term -> add | sum "-" term -> subtract
// A product without a sign cannot follow "/": people mean either thing by 1/3(1+x).
?term: signed{product} | term "*" signed{product} -> multiply | term "/" signed{power} -> divide
?signed{x}: x | "-" x -> negate | "+" x
?product: power | product raised{factor} -> multiply
?power: raised{number} | raised{factor}
?raised{x}: x | x ("^" | "**") signed{power} -> power
number: NUMBER
?factor: NAME -> name | bracket | FUNCTION bracket -> call
?bracket: "(" sum ")" | "[" sum "]" | "{" sum "}"

NUMBER: /([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?( *%)?/
FUNCTION.2: /(exp|ln|log|sqrt|cosh?|sinh|atanh|tanh|sigmoid|sigma|σ)(?= *[(\[{])/i
NAME: /[^\W\d_]+(_?[0-9]{1,12}(_[0-9]{1,12})?)?/
%ignore /\s+/
"""
_ONE_GROUP = re.compile(r"[(\[{][^()\[\]{}]*[)\]}]")
_LONGEST_CACHED = 2000


class Group(str):
    """A pair of brackets with all that is in them."""

    __slots__ = ()

    @property
    def inside(self) -> str:
        return self[1:-1].strip()


class Label(str):
    """A name with its sign, such as ``x1 =`` or ``Pattern 2:``."""

    __slots__ = ()

    @property
    def name(self) -> str:
        return self.rstrip("=: ")


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, start=["layout", "sum"], parser="lalr")


def parse(text: str, start: str) -> "Tree[Token]":
    """Return the tree of a ``layout`` or of a ``sum``."""
    from lark import UnexpectedInput, UnexpectedToken

    try:
        return _parser().parse(text, start)
    except UnexpectedInput as error:
        if start == "layout":
            raise InputError("a bracket is never closed. Give the whole of it.") from None
        at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        raise InputError(
            "it ends too early." if at_end else f"see character {error.column}."
        ) from None


def pieces(text: str) -> tuple[str, ...]:
    """Return the outermost groups and labels, and the plain text between them.

    >>> [type(piece).__name__ for piece in pieces("W = 2*[0 (1)]'")]
    ['Label', 'str', 'Group', 'str']
    """
    # Building the parser takes longer than checking a whole problem, so plain text does without.
    if not any(mark in text for mark in "([{"):
        if ("=" not in text and ":" not in text) or not re.search(r"[^\W\d]", text):
            return (text,)
    elif _ONE_GROUP.fullmatch(text):
        return (Group(text),)
    return _remembered(text) if len(text) <= _LONGEST_CACHED else _pieces(text)


def _pieces(text: str) -> tuple[str, ...]:
    found, end = [], 0
    for node in parse(text, "layout").children:
        if not isinstance(node, str):
            start, stop = node.children[0].start_pos, node.children[-1].end_pos  # type: ignore[union-attr]
            found += [text[end:start], Group(text[start:stop])]
        elif node.type == "LABEL":
            start, stop = node.start_pos, node.end_pos
            found += [text[end:start], Label(node)]
        else:
            continue
        end = stop or 0
    return tuple(filter(None, [*found, text[end:]]))


_remembered = lru_cache(maxsize=4096)(_pieces)


def split(text: str, separator: str) -> list[str]:
    """Cut `text` wherever the pattern `separator` stands outside brackets and labels.

    >>> split("(0, 1), h(1, 2) = 3", ", ")
    ['(0, 1)', 'h(1, 2) = 3']
    """
    parts, unfinished = [], []
    for piece in pieces(text):
        is_whole = isinstance(piece, Group | Label)
        first, *rest = [piece] if is_whole else re.split(separator, piece)
        unfinished.append(first)
        if rest:
            parts += ["".join(unfinished), *rest[:-1]]
            unfinished = rest[-1:]
    return [*parts, "".join(unfinished)]


def labelled(text: str) -> list[tuple[str, str]]:
    """Return each label's name with the text up to the next. What comes first has no name.

    >>> labelled("w12 = w13 = 0,5; t1: (1, 2)")
    [('w12', ''), ('w13', '0,5'), ('t1', '(1, 2)')]
    """
    phrases: list[tuple[str, list[str]]] = [("", [])]
    for piece in pieces(text):
        if isinstance(piece, Label):
            phrases.append((piece.name, []))
        else:
            phrases[-1][1].append(piece)
    joined = [(name, "".join(parts).rstrip(",; \t\n").strip()) for name, parts in phrases]
    return joined if joined[0][1] or len(joined) == 1 else joined[1:]


def unwrapped(text: str) -> str:
    """Return `text` without one pair of brackets around the whole of it."""
    text = text.strip()
    if text[:1] in "([{" and isinstance(whole := pieces(text)[0], Group) and whole == text:
        return whole.inside
    return text
