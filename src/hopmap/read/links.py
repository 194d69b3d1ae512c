"""Matrices that are kept as something else: named pairs, lists of links, QUBOs and distances."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations, dropwhile, filterfalse, takewhile
from math import floor, isqrt
from typing import Any, NamedTuple

import numpy as np

from hopmap.errors import InputError, located
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter
from hopmap.limits import UNITS
from hopmap.read.grammar import has_digit, is_number, labelled, unwrapped
from hopmap.read.matrices import (
    Cells,
    header_and_body,
    looks_like_weights,
    read_matrix,
    require_same_order,
    without_size,
)
from hopmap.read.numbers import plain_number, read_parameter, read_rational, read_whole
from hopmap.read.plain import has_any, plain_text, shortened
from hopmap.read.tables import counts_up, read_items, read_panels, stem
from hopmap.read.words import AND, says, usual_letter

_PAIR = re.compile(r"([^\W\d_]+)_?(?:([1-9])([1-9])|([1-9]\d{0,5})[_,]([1-9]\d{0,5}))")
_PAIR_WITH_COMMA = re.compile(r"(?<=[^\W\d])\(?(\d{1,6}), ?(\d{1,6})\)?(?= *[=:])")
_ENDS = ({"i", "j"}, {"u", "v"}, {"from", "to"}, {"source", "target"}, {"row", "col"})
_WEIGHT_HEADINGS = {"w", "wij", "w_ij", "weight", "weights", "váha", "вага"}
_OBJECTIVE_HEADINGS = {"q", "qij", "q_ij", "qubo", "objective", "cost"}
_HEADINGS = _WEIGHT_HEADINGS | _OBJECTIVE_HEADINGS
_HEADING_AS_COMMENT = re.compile(r"\A\s*[#%] *(?=\w+[ \t,;]+\w+[ \t,;]+\w+\s*[\r\n])")
_GAP, _NUMBER, _NAME = r'[ \t,;|"]', r"[-+−]?[\d.][-+\d./eE]*+", r"[^\W\d]\w*+"
_SHORT_LINE = re.compile(  # Of three numbers, of a few headings, or of two names and a number.
    rf"(?m)^{_GAP}*+(?:(?:{_NUMBER}{_GAP}*+){{3,4}}|(?:{_NAME}{_GAP}*+){{3,6}}"
    rf"|(?:{_NAME}{_GAP}++){{2}}{_NUMBER}(?:,\d+)?{_GAP}*)$"
)
_SAMPLE, _LONGEST_LINK = 5000, 300


def read_weights(raw: object, least_size: int) -> Matrix:
    """Read a square matrix, a table of pairs or a list of links."""
    if (entries := named_pairs(raw)) is not None:
        return _symmetric(entries, least_size)
    if links := read_links(raw):
        if links.is_objective:
            raise InputError("this is a QUBO, an objective to minimise. Give it as 'objective'.")
        if links.names:
            raise InputError("these links join nodes by name. Here, number the units from 1.")
        return links.weights(least_size)
    return read_matrix(raw)


def _symmetric(entries: Iterable[tuple[tuple[int, int], object]], least_size: int) -> Matrix:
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


# Pairs by name.


def read_pair(name: object) -> tuple[int, int]:
    """Return the units of ``w12`` or ``w1_12``, counted from 0, the lower first."""
    return min(units := _row_and_column(name)), max(units)


def _row_and_column(name: object) -> tuple[int, int]:
    if not (units := _units_named(str(name))):
        raise InputError(f"'{name}' does not name two units. Write w12, or w1_12 past unit 9.")
    return units[0], units[1]


def _units_named(name: str) -> list[int]:
    found = _PAIR.fullmatch(plain_text(name).strip())
    if not found or usual_letter(found[1]).lower() != "w":
        return []
    return [int(unit) - 1 for unit in found.groups()[1:] if unit]


def named_pairs(raw: object) -> list[tuple[tuple[int, int], object]] | None:
    """Return the entries of a table, or of ``w12 = w13 = 0,5; w23 = 1``, if it is one."""
    if isinstance(raw, Mapping):
        return [(_row_and_column(name), value) for name, value in raw.items()]
    if not isinstance(raw, str) or not has_any(raw, "=:≈＝："):
        return None
    text = _PAIR_WITH_COMMA.sub(r"\1_\2", plain_text(raw).replace("≈", "="))
    if not _units_named(text.replace(":", "=").partition("=")[0].lstrip("{( \t\r\n")):
        return None
    entries: list[tuple[tuple[int, int], object]] = []
    shared = ""
    for name, value in reversed(labelled(unwrapped(text))):
        rest, _, word = value.rpartition(" ")
        is_joined = entries and rest[-1:] not in "+-*" and says(word, AND)
        shared = (rest.rstrip(", ") if is_joined else value) or shared
        entries.append((_row_and_column(name), shared.removesuffix(".")))
    return entries[::-1]


# Lists of links, and QUBOs.


class Links(NamedTuple):
    """Values by the two units that they join, counted from 0."""

    entries: list[tuple[tuple[int, int], str]]
    is_objective: bool
    size: int
    names: tuple[str, ...] = ()

    def weights(self, least_size: int = 0) -> Matrix:
        return _symmetric(self.entries, max(self.size, least_size))

    def objective(self) -> str:
        terms = (
            f"({value})*x{i + 1}" + ("" if i == j else f"*x{j + 1}")
            for (i, j), value in self.entries
        )
        return " + ".join(terms) or "0"


def read_links(raw: object, names: Sequence[str] = ()) -> Links | None:
    """Return the lines ``i j value`` of a QUBO file or a list of links, if `raw` is one.

    Named nodes are the units in the order of `names`, or else of the alphabet.
    """
    if not isinstance(raw, str):
        return None
    if "qubo" in raw and (qubo := _qbsolv(raw)):
        return qubo
    # Neither a large matrix nor a formula need be cut into cells to see that it is none.
    is_wide = len(raw[-_SAMPLE:].strip().splitlines()) * _LONGEST_LINK < len(raw[-_SAMPLE:])
    if is_wide or not _SHORT_LINE.search(raw[:_SAMPLE].replace("\r", "\n")):
        return None
    panel = read_panels(_HEADING_AS_COMMENT.sub("", raw))[0]
    if panel.is_enclosed or not (table := _headed_links(panel.rows) or _bare_links(panel.rows)):
        return None
    heading, body = table
    if heading not in _HEADINGS:
        other = "a matrix, " if len(body) == 3 else ""
        raise InputError(
            f"this may be {other}a list of links with their weights, or a QUBO to minimise. Put "
            "the line 'i j w' above weights, 'i j q' above a QUBO, or a matrix in brackets."
        )
    is_objective = heading in _OBJECTIVE_HEADINGS
    if not any(is_number(cell) for row in body for cell in row[:2]):
        return _named_links(body, is_objective, names)
    return _links([row for row in body if any(map(is_number, row))], is_objective)  # No notes.


def _qbsolv(text: str) -> Links | None:
    """Its line ``p qubo`` ends in three counts, and a line that begins with c is a comment."""
    lines = [line for line in text.splitlines() if line.split()[:1] != ["c"]]
    program = next((line for line in lines if line.split()[:2] == ["p", "qubo"]), "")
    if len(counts := program.split()[3:]) != 3:
        return None
    size, *stated = map(read_whole, counts)
    rows = read_panels("\n".join(line for line in lines if line != program))[0].rows
    if len(rows) != sum(stated):
        raise InputError(f"its line 'p qubo' states {sum(stated)} entries, but it has {len(rows)}.")
    return _links(rows, is_objective=True, size=size)


def _headed_links(rows: Cells) -> tuple[str, Cells] | None:
    """Under headings such as ``from to weight``, in any order, return the third and the links."""
    titles = takewhile(lambda row: not any(map(is_number, row)), rows)
    for start, header in enumerate(titles, 1):
        names = [name.lower() for name in header[:3]]
        if len(set(names)) < 3 or not (ends := next(filter(set(names).issuperset, _ENDS), None)):
            continue
        order = sorted(range(3), key=lambda column: names[column] not in ends)
        body = rows[start:]
        # A matrix may have units u, v, w, and a title may say "from i to j".
        is_longer = len(header) > 3 and ("u" in ends or names[order[2]] not in _HEADINGS)
        if is_longer or looks_like_weights(body) or {row[0] for row in body} <= set(header):
            return None
        widths = range(3, len(header) + 1)
        links = [[row[j] for j in order] if len(row) in widths else row for row in body]
        return names[order[2]], without_size(links)
    return None


def _bare_links(rows: Cells) -> tuple[str, Cells] | None:
    """Return the heading of the third column and the rows, if they look like links."""
    body = list(dropwhile(lambda row: not any(map(is_number, row)), rows))
    are_named = all(list(map(bool, map(is_number, row))) == [False, False, True] for row in body)
    if are_named:
        header = rows[-len(body) - 1] if len(body) < len(rows) else []
    else:
        header, body = header_and_body(rows)
    body = without_size(body)
    if set(map(len, body)) != {3} or looks_like_weights(body):
        return None
    heading = header[2].lower() if len(header) == 3 else ""
    units = [plain_number(cell) for row in body for cell in row[:2]]
    ends = [int(x.value) for x in units if x and x.value >= 0 and x.value.denominator == 1]
    if len(ends) < len(units):
        return (heading, body) if are_named and len(rows) > 1 else None
    pairs = list(zip(ends[::2], ends[1::2], strict=True))
    is_matrix = len(body) > 3 and looks_like_weights(body[1:])
    is_links = heading in _HEADINGS or (_may_be_links(pairs) and not is_matrix)
    return (heading, body) if is_links else None


def _may_be_links(pairs: list[tuple[int, int]]) -> bool:
    """Three rows are rather a matrix, unless their pairs are in order or leave out no unit."""
    if len(pairs) != 3:
        return len(set(pairs)) == len(pairs) > 3
    units = sorted({unit for pair in pairs for unit in pair})
    is_upper, has_loops = all(i <= j for i, j in pairs), any(i == j for i, j in pairs)
    is_ordered = is_upper and not has_loops and pairs == sorted(pairs)
    is_complete = counts_up(list(map(str, units))) and (is_upper or not has_loops)
    return len(set(map(frozenset, pairs))) == 3 and (is_ordered or is_complete)


def _links(rows: Cells, is_objective: bool, size: int = 0) -> Links:
    """Units count from 0 if there is a unit 0, and in qbsolv's files, which state their `size`."""
    _require_links(rows, lambda row: len(row) == 3)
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


def _named_links(rows: Cells, is_objective: bool, names: Sequence[str]) -> Links:
    _require_links(rows, lambda row: len(row) == 3 and all(row) and has_digit(row[2]))
    nodes = sorted({x for row in rows for x in row[:2]}, key=lambda x: (stem(x) or x, len(x), x))
    spellings: dict[str, str] = {}
    for node in nodes:
        letters = "".join(filter(str.isalnum, unicodedata.normalize("NFC", node))).casefold()
        if (other := spellings.setdefault(letters, node)) != node:
            raise InputError(f"'{other}' and '{node}' may be one node. Spell them alike, or apart.")
        if names and node not in names:
            raise InputError(f"the node '{shortened(node)}' is not in 'names'. Add it there.")
    units = {name: unit for unit, name in enumerate(names or nodes)}
    entries = [((units[i], units[j]), value) for i, j, value in rows]
    return Links(entries, is_objective, len(units), tuple(units))


def _require_links(rows: Cells, is_link: Callable[[list[str]], object]) -> None:
    if odd := next(filterfalse(is_link, rows), None):
        raise InputError(f"'{shortened(' '.join(odd))}' is no link. Give two units and a value.")


# Distances between cities.


def read_distances(raw: object) -> Matrix:
    r"""Read a square or triangular table, with or without the number of cities above it, or TSPLIB.

    >>> read_distances("3\n0\n2 0\n9 3 0")[0]
    (Fraction(0, 1), Fraction(2, 1), Fraction(9, 1))
    """
    if isinstance(raw, str) and "DIMENSION" in raw:
        return _read_tsplib(raw)
    if isinstance(raw, str):
        raw = re.sub(r"(?<![^\s,;])[-–—](?![^\s,;])", "0", raw)  # A dash on the diagonal.
        rows = _without_cities(read_panels(raw)[0].rows)
    else:
        rows = list(map(read_items, raw)) if isinstance(raw, list | tuple) else []
    is_counted = len(rows) > 2 and rows[0] in ([str(len(rows) - 1)], [str(len(rows))])
    if is_counted and (found := _triangle(rows[1:])) and [str(len(found))] == rows[0]:
        return found
    if found := _triangle(rows):
        return found
    distances = read_matrix(raw)
    entries = distances.numerators != 0
    if len(entries) > 2 and np.triu(entries).any() != np.tril(entries).any():
        raise InputError(
            "one half is all 0, so this may be a triangle, or roads that are free one way. "
            "Leave those zeros out, or fill in both halves."
        )
    return distances


def _without_cities(rows: Cells) -> Cells:
    """Return a triangle without the names of its cities, and the blank cells before its rows."""
    names = [[cell for cell in row if cell[:1].isalpha()] for row in rows]
    if rows and len(names[0]) > 1:
        down = [name for row in names[1:] for name in row]
        require_same_order(names[0][-len(down) :], down)
    numbers = (list(dropwhile(lambda cell: not is_number(cell), row)) for row in rows)
    return [row for row in numbers if row]


def _triangle(rows: list[list[Any]]) -> Matrix | None:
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
    return _symmetric(zip(places, cells, strict=True), size)


def _rounded_distances(cells: list[str], size: int) -> Matrix:
    """TSPLIB defines the distance of two points in the plane as the nearest whole number."""
    UNITS.enforce(size)
    if len(cells) != 3 * size or not counts_up(cells[::3]):
        raise InputError(f"{size} cities need as many lines, in order, of a number, x and y.")
    xs, ys = (list(map(read_rational, cells[axis::3])) for axis in (1, 2))
    squares = {
        (i, j): (xs[i] - xs[j]) ** 2 + (ys[i] - ys[j]) ** 2 for i, j in combinations(range(size), 2)
    }
    rounded = ((pair, (isqrt(floor(4 * square)) + 1) // 2) for pair, square in squares.items())
    return _symmetric(rounded, size)


def _read_tsplib(text: str) -> Matrix:
    words = text.replace(":", " ").split()

    def after(key: str) -> list[str]:
        return words[words.index(key) + 1 :] if key in words else []

    size = read_whole("".join(after("DIMENSION")[:1]), 1)
    points = list(takewhile(is_number, after("NODE_COORD_SECTION")))
    if points and after("EDGE_WEIGHT_TYPE")[:1] == ["EUC_2D"]:
        return _rounded_distances(points, size)
    cells = list(takewhile(is_number, after("EDGE_WEIGHT_SECTION")))
    match "".join(after("EDGE_WEIGHT_FORMAT")[:1]).split("_"):
        case ["LOWER" | "UPPER" as half, *diagonal, "ROW" | "COL" as order] if cells:
            return _filled(cells, size, (half == "LOWER") == (order == "ROW"), bool(diagonal))
        case ["FULL", "MATRIX"] if cells:
            if len(cells) != size**2:
                raise InputError(
                    f"it has {len(cells)} distances, but {size} cities need {size**2}."
                )
            return read_matrix([cells[i : i + size] for i in range(0, len(cells), size)])
    raise InputError("this TSPLIB file has no distances. Give one of type EXPLICIT or EUC_2D.")
