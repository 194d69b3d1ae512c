"""Matrices that are kept as something else: named pairs, lists of links and QUBOs."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hopmap.errors import InputError, located
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter
from hopmap.limits import UNITS
from hopmap.read.grammar import labelled, unwrapped
from hopmap.read.headings import (
    counts_up,
    header_and_body,
    looks_like_weights,
    without_size,
)
from hopmap.read.locales import usual_letter
from hopmap.read.numbers import plain_number, read_parameter, read_whole, shortened
from hopmap.read.pasted import read_matrix
from hopmap.read.plain import plain_text
from hopmap.read.tables import read_panels
from hopmap.read.words import AND, says

_PAIR = re.compile(r"(?i)w_?(?:([1-9])([1-9])|([1-9]\d{0,5})[_,]([1-9]\d{0,5}))")
_PAIR_WITH_COMMA = re.compile(r"(?<=[^\W\d])\(?(\d{1,6}), ?(\d{1,6})\)?(?= *[=:])")
_ENDS = ({"i", "j"}, {"u", "v"}, {"from", "to"}, {"source", "target"}, {"row", "col"})
_WEIGHT_HEADINGS = {"w", "wij", "w_ij", "weight", "weights", "váha", "вага"}
_OBJECTIVE_HEADINGS = {"q", "qij", "q_ij", "qubo", "objective", "cost"}
_HEADING_AS_COMMENT = re.compile(r"\A\s*[#%] *(?=\w+[ \t,;]+\w+[ \t,;]+\w+\s*\n)")
_PROGRAM_LINE = re.compile(r"(?m)^ *p +qubo +\S+ +(\d{1,9}) +(\d{1,9}) +(\d{1,9}) *\r?$")
_THREE_NUMBERS = re.compile(r'(?m)^(?:[ \t,;|"]*+[-+−]?[\d.][-+\d./eE]*+){3,4}[ \t,;|"\r]*$')


class Links(NamedTuple):
    """Values by the two units that they join, counted from 0."""

    entries: list[tuple[tuple[int, int], str]]
    is_objective: bool
    size: int

    def objective(self) -> str:
        terms = (
            f"({value})*x{i + 1}" + ("" if i == j else f"*x{j + 1}")
            for (i, j), value in self.entries
        )
        return " + ".join(terms) or "0"


def _pair_named(name: str) -> re.Match[str] | None:
    text = plain_text(name).strip()
    return _PAIR.fullmatch(re.sub(r"^[^\W\d_]+", lambda letter: usual_letter(letter[0]), text))


def read_pair(name: object) -> tuple[int, int]:
    """Return the units of ``w12`` or ``w1_12``, counted from 0, the lower first."""
    return min(units := _row_and_column(name)), max(units)


def _row_and_column(name: object) -> tuple[int, int]:
    if not (match := _pair_named(str(name))):
        raise InputError(f"'{name}' does not name two units. Write w12, or w1_12 past unit 9.")
    first, second = (int(unit) - 1 for unit in match.groups() if unit)
    return first, second


def named_pairs(raw: object) -> list[tuple[tuple[int, int], object]] | None:
    """Return the entries of a table, or of ``w12 = w13 = 0,5; w23 = 1``, if it is one."""
    if isinstance(raw, Mapping):
        return [(_row_and_column(name), value) for name, value in raw.items()]
    if not isinstance(raw, str) or not any(sign in raw for sign in "=:≈＝："):
        return None
    text = _PAIR_WITH_COMMA.sub(r"\1_\2", plain_text(raw).replace("≈", "="))
    if not (first := re.match(r"[\s{(]*(\w+)\s*[=:]", text)) or not _pair_named(first[1]):
        return None
    entries: list[tuple[tuple[int, int], object]] = []
    shared = ""
    for name, value in reversed(labelled(unwrapped(text))):
        rest, _, word = value.rpartition(" ")
        is_joined = entries and rest[-1:] not in "+-*" and says(word, AND)
        shared = (rest.rstrip(", ") if is_joined else value) or shared
        entries.append((_row_and_column(name), shared.removesuffix(".")))
    return entries[::-1]


def read_links(raw: object) -> Links | None:
    """Return the lines ``i j value`` of a QUBO file or a list of links, if `raw` is one."""
    if not isinstance(raw, str) or not _THREE_NUMBERS.search(raw[:5000]):
        return None
    if program := _PROGRAM_LINE.search(raw):
        rows = read_panels(re.sub(r"(?m)^ *[cp]( .*|\r)?$", "", raw))[0].rows
        if len(rows) != (stated := int(program[2]) + int(program[3])):
            raise InputError(f"its line 'p qubo' states {stated} entries, but it has {len(rows)}.")
        return _links(rows, is_objective=True, size=int(program[1]))
    if (table := _three_columns(raw)) is None:
        return None
    heading, body = table
    if heading not in _WEIGHT_HEADINGS | _OBJECTIVE_HEADINGS:
        other = "a matrix, " if len(body) == 3 else ""
        raise InputError(
            f"this may be {other}a list of links with their weights, or a QUBO to minimise. Put "
            "the line 'i j w' above weights, 'i j q' above a QUBO, or a matrix in brackets."
        )
    return _links(body, heading in _OBJECTIVE_HEADINGS)


def _three_columns(text: str) -> tuple[str, list[list[str]]] | None:
    """Return the heading of the values, and rows of two units and a value, if they may be links."""
    panel = read_panels(_HEADING_AS_COMMENT.sub("", text))[0]
    header, body = header_and_body(panel.rows)
    body = without_size(body)
    if panel.is_enclosed or set(map(len, body)) != {3} or looks_like_weights(body):
        return None
    names = [name.lower() for name in header] if len(header) == 3 else ["", "", ""]
    if set(names[1:]) in _ENDS and set(names[:2]) not in _ENDS:  # The value comes first.
        names, *body = ([*row[1:], row[0]] for row in (names, *body))
    is_named = set(names[:2]) in _ENDS or names[2] in _WEIGHT_HEADINGS | _OBJECTIVE_HEADINGS
    units = [plain_number(cell) for row in body for cell in row[:2]]
    ends = [int(x.value) for x in units if x and x.value >= 0 and x.value.denominator == 1]
    if len(ends) < len(units) and set(names[:2]) not in _ENDS:
        return None
    pairs = list(zip(ends[::2], ends[1::2], strict=False))
    is_matrix = len(body) > 3 and looks_like_weights(body[1:])
    return (names[2], body) if is_named or (_may_be_links(pairs) and not is_matrix) else None


def _may_be_links(pairs: list[tuple[int, int]]) -> bool:
    """Three rows are rather a matrix, unless their pairs are in order or leave out no unit."""
    if len(pairs) != 3:
        return len(set(pairs)) == len(pairs) > 3
    units = sorted({unit for pair in pairs for unit in pair})
    is_upper, has_loops = all(i <= j for i, j in pairs), any(i == j for i, j in pairs)
    is_ordered = is_upper and not has_loops and pairs == sorted(pairs)
    is_complete = counts_up(list(map(str, units))) and (is_upper or not has_loops)
    return len(set(map(frozenset, pairs))) == 3 and (is_ordered or is_complete)


def _links(rows: list[list[str]], is_objective: bool, size: int = 0) -> Links:
    """Units count from 0 if there is a unit 0, and in qbsolv's files, which state their `size`."""
    if odd := next((row for row in rows if len(row) != 3), None):
        raise InputError(f"'{shortened(' '.join(odd))}' is no link. Give two units and a value.")
    read = [(read_whole(i), read_whole(j), value) for i, j, value in rows]
    first = 0 if size or any(0 in link[:2] for link in read) else 1
    entries = [((i - first, j - first), value) for i, j, value in read]
    needed = max((max(pair) + 1 for pair, _ in entries), default=0)
    if 0 < size < needed:
        raise InputError(
            f"its line 'p qubo' states {size} variables, from 0, but it uses {needed - 1}. "
            "Count them from 0."
        )
    return Links(entries, is_objective, size or needed)


def symmetric_matrix(entries: Iterable[tuple[tuple[int, int], object]], least_size: int) -> Matrix:
    pairs: dict[tuple[int, int], Parameter] = {}
    for units, entry in entries:
        i, j = sorted(units)
        with located(f"w{i + 1}{j + 1}" if j < 9 else f"w{i + 1}_{j + 1}"):
            weight = read_parameter(entry)
            if pairs.setdefault((i, j), weight) != weight:
                raise InputError(
                    "this pair has another weight already, and pairs are symmetric. Keep one, or "
                    "write asymmetric weights as a matrix."
                )
    if not (size := max([least_size, *(j + 1 for _, j in pairs)])):
        raise InputError("the table is empty. Add a pair such as w12 = 0.5, or give 'size'.")
    UNITS.enforce(size)
    rows: list[list[int | Parameter]] = [[0] * size for _ in range(size)]
    for (i, j), weight in pairs.items():
        rows[i][j] = rows[j][i] = weight
    return Matrix.of(rows)


def read_weights(raw: object, least_size: int) -> Matrix:
    """Read a square matrix, a table of pairs or a list of links."""
    if (entries := named_pairs(raw)) is not None:
        return symmetric_matrix(entries, least_size)
    if links := read_links(raw):
        if links.is_objective:
            raise InputError("this is a QUBO, an objective to minimise. Give it as 'objective'.")
        return symmetric_matrix(links.entries, least_size)
    return read_matrix(raw)
