"""Matrices that are kept as something else: named pairs, lists of links, QUBOs and distances."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hopmap.errors import InputError, located
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter
from hopmap.limits import UNITS
from hopmap.read.grammar import labelled, unwrapped
from hopmap.read.headings import header_and_body, is_number, looks_like_weights
from hopmap.read.locales import usual_letter
from hopmap.read.numbers import read_parameter, read_whole, shortened
from hopmap.read.pasted import read_matrix
from hopmap.read.plain import plain_text
from hopmap.read.tables import read_panels
from hopmap.read.words import AND, says

_PAIR = re.compile(r"(?i)w_?(?:([1-9])([1-9])|([1-9]\d{0,5})[_,]([1-9]\d{0,5}))")
_WEIGHT_HEADINGS = ("w", "wij", "w_ij", "weight", "weights")
_OBJECTIVE_HEADINGS = ("q", "qij", "q_ij", "qubo", "objective", "cost")
_PROGRAM_LINE = re.compile(r"(?m)^ *p +qubo +\S+ +(\d{1,9}) +(\d{1,9}) +(\d{1,9}) *\r?$")
_THREE_NUMBERS = re.compile(r"(?m)^ *\d+[ \t,;]+\d+[ \t,;]+[-+−]?[\d.][-+\d.,/eE]*[ \t;\r]*$")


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
    text = plain_text(raw) if isinstance(raw, str) and "=" in raw else ""
    if not (first := re.match(r"[\s{(]*(\w+)\s*=", text)) or not _pair_named(first[1]):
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
        return _links(rows, is_objective=True, first=0, size=int(program[1]))
    panel = read_panels(raw)[0]
    header, body = header_and_body(panel.rows)
    if panel.is_enclosed or not all(len(x) == 3 and (x[0] + x[1]).isdecimal() for x in body):
        return None
    heading = header[-1].lower() if len(header) == 3 else ""
    is_named = heading in _WEIGHT_HEADINGS + _OBJECTIVE_HEADINGS
    are_distinct = len({(i, j) for i, j, _ in body}) == len(body)
    if looks_like_weights(body) or not (is_named or (are_distinct and _may_be_links(body))):
        return None
    if not is_named:
        other = "a matrix, " if len(body) == 3 else ""
        raise InputError(
            f"this may be {other}a list of links with their weights, or a QUBO to minimise. Put "
            "the line 'i j w' above weights, 'i j q' above a QUBO, or a matrix in brackets."
        )
    first = min(1, *(read_whole(unit) for row in body for unit in row[:2]))
    return _links(body, heading in _OBJECTIVE_HEADINGS, first)


def _may_be_links(body: list[list[str]]) -> bool:
    """Three rows are rather a matrix, unless they name three different pairs among few units."""
    if len(body) != 3:
        return len(body) > 3 and not looks_like_weights(body[1:])
    pairs = {frozenset(row[:2]) for row in body}
    is_ordered = body == sorted(body) and all(row[0] < row[1] for row in body)
    units = set().union(*pairs)
    return (
        len(pairs) == 3
        and all(len(pair) == 2 for pair in pairs)
        and (is_ordered or units in ({*"012"}, {*"123"}))
    )


def _links(rows: list[list[str]], is_objective: bool, first: int, size: int = 0) -> Links:
    entries = []
    for row in rows:
        if len(row) != 3:
            raise InputError(
                f"'{shortened(' '.join(row))}' is no link. Give two units and a value."
            )
        entries.append(((read_whole(row[0]) - first, read_whole(row[1]) - first), row[2]))
    return Links(entries, is_objective, max([size, *(max(pair) + 1 for pair, _ in entries)]))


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


def read_distances(raw: object) -> Matrix:
    r"""Read a square or triangular table, with or without the number of cities above it, or TSPLIB.

    >>> read_distances("3\n0\n2 0\n9 3 0")[0]
    (Fraction(0, 1), Fraction(2, 1), Fraction(9, 1))
    """
    if not isinstance(raw, str):
        return read_matrix(raw)
    if re.search(r"(?m)^ *DIMENSION *:", raw):
        return _read_tsplib(raw)
    rows = read_panels(raw)[0].rows
    if not rows or not all(is_number(cell) for row in rows for cell in row):
        return read_matrix(raw)
    if rows[0] in ([str(len(rows) - 1)], [str(len(rows))]) and len(rows) > 2:
        counted = _triangle(rows[1:]) or (
            read_matrix(rows[1:]) if len(rows[1]) == len(rows) - 1 else None
        )
        plain = _triangle(rows)
        if counted and len(counted) == int(rows[0][0]) and not plain:
            return counted
    return _triangle(rows) or read_matrix(raw)


def _triangle(rows: list[list[str]]) -> Matrix | None:
    """Return the matrix whose lower or upper triangle the rows are, with or without its zeros."""
    lengths, rising = list(map(len, rows)), list(range(1, len(rows) + 1))
    if len(rows) < 2 or lengths not in (rising, rising[::-1]):
        return None
    is_lower = lengths == rising
    has_zeros = not any(read_parameter(row[-1 if is_lower else 0]) for row in rows)
    size = len(rows) if has_zeros else len(rows) + 1
    return _filled([cell for row in rows for cell in row], size, is_lower, has_zeros)


def _filled(cells: list[str], size: int, is_lower: bool, has_diagonal: bool) -> Matrix:
    UNITS.enforce(size)
    gap = 0 if has_diagonal else 1
    if len(cells) != (needed := (size - gap) * (size - gap + 1) // 2):
        raise InputError(f"it has {len(cells)} distances, but {size} cities need {needed}.")
    places = [
        (i, j)
        for i in range(size)
        for j in (range(i + 1 - gap) if is_lower else range(i + gap, size))
    ]
    return symmetric_matrix(zip(places, cells, strict=True), size)


def _read_tsplib(text: str) -> Matrix:
    keys = dict(re.findall(r"(?m)^ *([A-Z_]+) *: *(\S+)", text))
    section = re.search(r"EDGE_WEIGHT_SECTION:?([-+\d.e\s]*)", text)
    layout = re.fullmatch(
        r"FULL_MATRIX|(LOWER|UPPER)(_DIAG)?_(ROW|COL)", keys.get("EDGE_WEIGHT_FORMAT", "")
    )
    if not (section and layout):
        raise InputError("this TSPLIB file has no table of distances. Give one of type EXPLICIT.")
    cells, size = section[1].split(), read_whole(keys.get("DIMENSION", ""), 1)
    if layout[1]:
        return _filled(cells, size, (layout[1] == "LOWER") == (layout[3] == "ROW"), bool(layout[2]))
    if len(cells) != size**2:
        raise InputError(f"it has {len(cells)} distances, but {size} cities need {size**2}.")
    return read_matrix([cells[start : start + size] for start in range(0, len(cells), size)])
