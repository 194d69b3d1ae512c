"""The one grammar of input: how a text is laid out, and the formulas in its cells.

A text is lines. A line is labels, plain text and groups in brackets, which hold lines again. Which
of space, comma and semicolon parts the cells depends on the whole table, so the tree leaves runs
of figures whole, and `split` cuts them. That also keeps a million entries quick.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Self

from hopmap.errors import InputError
from hopmap.read.plain import has_any

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

_GRAMMAR = r"""
// Layout. Outside all brackets one may close without having opened, as in "1) ...".
lines: line{_outer} (_BREAK line{_outer})*
inner: line{_piece} (_BREAK line{_piece})* -> lines
line{piece}: piece*
_outer: _piece | CLOSE
_piece: label | framed | FIGURES | WORD | SIGN
label: LABEL
framed: [FACTOR] [CALL] group [TRANSPOSED] [SCALING]
group: OPEN inner CLOSE

_BREAK.3: "\n"
OPEN: /[(\[{]/
CLOSE: /[)\]}]/
SIGN.3: /[=:] */
WORD.3: /[^\W\d]\w*+/
FIGURES.3: /(?:[-+.,; 0-9]++(?:(?<=\d)\w++)?|[^\w()\[\]{}=:\n]|\d\w*+)++/

LABEL.6: (NUMBERED | /[^\W\d][\w^'.]{0,40}+/ ARGUMENT?) / *[=:](?![=><]) */
NUMBERED: /[^\W\d]{2,20} (\d{1,6}|[A-Z])/
ARGUMENT: /[(\[][^()\[\]\n]{0,80}+[)\]][\w^']{0,2}/

// What may stand around a matrix, as in -0.5 * np.array([...]).T / 2.
FACTOR.5: / */ (MULTIPLE /( *\*\s*| *(?=[(\[{]))/ | /- ?/) /(?=([^\W\d][\w.]{0,40}+)?[(\[{])/
CALL.4: /[^\W\d][\w.]{0,40}+((?=[(\[{])| (?=\(\[))/
TRANSPOSED.7: / *(\.?'|\.T|\^T)(?![^\W\d])/
SCALING.7: / *\.?[*\/] */ MULTIPLE /(?!\w)/
MULTIPLE: /[-+]?/ (/10\^(-?\d+|\(-?\d+\))/ | RATIO | /\((?![^,)]*,)[-+]?/ RATIO ")")
RATIO: /[\d.,]{0,40}\d\.?(e[-+]?\d+)?( ?\/ ?[\d.,]{0,40}\d\.?)*/

// Formulas. A product without a sign cannot follow "/": people mean either thing by 1/3(1+x).
?sum: term | sum "+" term -> add | sum "-" term -> subtract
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
_DEEPEST = 200
_LONGEST_CACHED = 2000

ONE_WAY = r"(?<=[\s\d)])-->|->|=>|[→⇒]"
ARROW = f"<->|<=>|↔|{ONE_WAY}"

has_digit = re.compile(r"\d").search
has_letter = re.compile(r"[^\W\d]").search
has_word = re.compile(r"[^\W\d]{2}").search
is_number = re.compile(r"[-+]? ?[.,]?\d[-+\d.,/eE]*").fullmatch


class Tag(str):
    """A name with its sign, such as ``x1 =`` or ``Pattern 2:``."""

    @property
    def name(self) -> str:
        return self.rstrip("=: ")


class Line(str):
    """A line, with all the lines that its brackets take. Its pieces may be `Tag` or `Framed`."""

    pieces: tuple[str, ...]

    @classmethod
    def of(cls, pieces: Iterable[str]) -> Self:
        kept = tuple(pieces)
        line = cls("".join(kept))
        line.pieces = kept
        return line


class Group(str):
    """A pair of brackets with all that is in them."""

    lines: tuple[Line, ...]
    depth: int

    @property
    def inside(self) -> str:
        inside = self[1:-1].strip()
        return self.lines[0] if inside == self.lines[0] else inside  # That one is parsed already.


class Framed(str):
    """A group with what stands around it. Each part is empty if it is not there."""

    factor: str
    call: str
    group: Group
    transposed: str
    scaling: str


class _Builder:
    """One method for each rule of the layout."""

    lines, line = tuple, Line.of

    def label(self, tokens: list[str]) -> Tag:
        return Tag(tokens[0])

    def group(self, parts: tuple[str, tuple[Line, ...], str]) -> Group:
        opening, lines, closing = parts
        group = Group(opening + "\n".join(lines) + closing)
        inner = [x.group.depth for line in lines for x in line.pieces if isinstance(x, Framed)]
        group.lines, group.depth = lines, 1 + max(inner, default=0)
        if group.depth > _DEEPEST:
            raise InputError("the brackets are nested too deeply. Give a list of rows.")
        return group

    def framed(self, parts: tuple[str | None, str | None, Group, str | None, str | None]) -> Framed:
        node = Framed("".join(filter(None, parts)))
        node.factor, node.call, _, node.transposed, node.scaling = (str(x or "") for x in parts)
        node.group = parts[2]
        return node


@cache
def _parser(start: str) -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, start=start, parser="lalr", transformer=_Builder())


def parse(text: str, start: str = "sum") -> "Tree[Token]":
    """Return the tree of a formula."""
    from lark import UnexpectedInput, UnexpectedToken

    try:
        return _parser(start).parse(text)
    except UnexpectedInput as error:
        if start == "lines":
            raise InputError("a bracket is never closed. Give the whole of it.") from None
        at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        reason = "it ends too early." if at_end else f"see character {error.column}."
        raise InputError(reason) from None


def _is_plain(text: str) -> bool:
    return not (has_any(text, "([{") or (has_any(text, "=:") and has_letter(text)))


def lines_of(text: str) -> tuple[Line, ...]:
    """Return the tree of a text.

    >>> [type(piece).__name__ for piece in lines_of("W = 2*[0 (1)]'")[0].pieces]
    ['Tag', 'Framed']
    """
    if isinstance(text, Line):
        return (text,)
    return _remembered(text) if len(text) <= _LONGEST_CACHED else _lines_of(text)


def _lines_of(text: str) -> tuple[Line, ...]:
    # Building the parser takes longer than checking a whole problem, so plain text does without,
    # and so does plain text in one pair of brackets.
    if _is_plain(text):
        return tuple(Line.of([line]) for line in text.split("\n"))
    inside = text[1:-1]
    if text[0] in "([{" and text[-1] in ")]}" and _is_plain(inside) and not has_any(inside, ")]}"):
        group = _Builder().group((text[0], _lines_of(inside), text[-1]))
        return (Line.of([_Builder().framed((None, None, group, None, None))]),)
    return parse(text, "lines")  # type: ignore[return-value]


_remembered = lru_cache(maxsize=4096)(_lines_of)


def _unframed(text: str) -> Iterator[str]:
    for number, line in enumerate(lines_of(text)):
        if number:
            yield "\n"
        for piece in line.pieces:
            if isinstance(piece, Framed):
                yield from (piece.factor, piece.call, piece.group, piece.transposed, piece.scaling)
            else:
                yield piece


def pieces(text: str) -> list[str]:
    """Return the outermost groups and labels, and the plain text between them.

    >>> pieces("W = 2*[0 (1)]'")
    ['W = ', '2*', '[0 (1)]', "'"]
    """
    if _is_plain(text):
        return [text]
    found: list[str] = []
    for is_node, run in groupby(filter(None, _unframed(text)), _is_whole):
        parts = list(run)
        found += parts if is_node else ["".join(parts)]
    return found


def _is_whole(piece: str) -> bool:
    return isinstance(piece, Group | Tag)


def split(text: str, separator: str) -> list[str]:
    """Cut `text` wherever the pattern `separator` stands outside brackets and labels.

    >>> split("(0, 1), h(1, 2) = 3", ", ")
    ['(0, 1)', 'h(1, 2) = 3']
    """
    parts, unfinished = [], []
    for piece in pieces(text):
        first, *rest = [piece] if _is_whole(piece) else re.split(separator, piece)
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
        if isinstance(piece, Tag):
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
