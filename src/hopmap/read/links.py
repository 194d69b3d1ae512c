"""Weights that are given link by link: named pairs, lists of links and QUBOs."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import dropwhile, filterfalse, takewhile
from typing import NamedTuple

from hopmap.errors import InputError, located
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter, Polynomial, terms_of
from hopmap.limits import UNITS
from hopmap.read.grammar import has_digit, is_number, labelled, unwrapped
from hopmap.read.headings import Cells, counts_up, header_and_body, looks_like_weights, stem
from hopmap.read.matrices import read_matrix
from hopmap.read.numbers import has_decimals, read_parameter, read_whole
from hopmap.read.plain import has_any, plain_text, refuse_any, shortened
from hopmap.read.tables import read_panels
from hopmap.read.words import AND, says, usual_letter
from hopmap.text.style import Style

_PAIR = re.compile(r"([^\W\d_]+)_?(?:([1-9])([1-9])|([1-9]\d{0,5})[_,]([1-9]\d{0,5}))")
_PAIR_WITH_COMMA = re.compile(r"(?<=[^\W\d])\(?(\d{1,6}), ?(\d{1,6})\)?(?= *[=:])")
_UNIT = re.compile(r"[xX]_?\{?[\d₁-₉]")
_ENDS = ({"i", "j"}, {"from", "to"}, {"source", "target"}, {"row", "col"})
_WEIGHT_HEADINGS = {"w", "wij", "w_ij", "weight", "weights", "váha", "vaha", "вага"}
_OBJECTIVE_HEADINGS = {"q", "qij", "q_ij", "qubo", "objective", "cost"}
_HEADINGS = _WEIGHT_HEADINGS | _OBJECTIVE_HEADINGS
_PROGRAM_LINE = re.compile(r"(?im)^ *p +qubo +(?:\w+ +)?(\d{1,9}) +(\d{1,9}) +(\d{1,9}) *$")
_GAP, _NUMBER, _NAME = r'[ \t,;|"]', r"[-+−]?[\d.][-+\d./eE]*+", r"[^\W\d]\w*+"
_SHORT_LINE = re.compile(  # Of three numbers, of a few headings, or of two names and a number.
    rf"(?m)^{_GAP}*+(?:(?:{_NUMBER}{_GAP}*+){{3,4}}|(?:{_NAME}{_GAP}*+){{3,6}}"
    rf"|(?:{_NAME}{_GAP}++){{2}}{_NUMBER}(?:,\d+)?{_GAP}*)$"
)
_OTHER_LINKS = (
    (
        r"\A\s*\d+-\d+[ \t,;]+[-\d.,/]+\s*\n\d+-\d",
        "'{}' may be links. Write 'i j w' and then 1 2 0.5.",
    ),
    (r"(?m)^p (edge|col|sp) \d", "DIMACS graphs are not read. Write 'i j w' and then 1 2 0.5."),
    (r'(?i)[,;\t]"?directed\b', "these links are directed. Write asymmetric weights as a matrix."),
)
_SAMPLE, _LONGEST_LINK = 5000, 300


def read_weights(raw: object, least_size: int) -> Matrix:
    """Read a square matrix, a table of pairs or a list of links."""
    if (entries := named_pairs(raw)) is not None:
        return symmetric(entries, least_size)
    if links := read_links(raw):
        if links.is_objective:
            raise InputError("this is a QUBO, an objective to minimise. Give it as 'objective'.")
        if links.names:
            raise InputError("these links join nodes by name. Here, number the units from 1.")
        return links.weights(least_size)
    return read_matrix(raw)


def symmetric(entries: Iterable[tuple[tuple[int, int], object]], least_size: int) -> Matrix:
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
    """Return the row and the column of ``w12`` or ``w1_12``, counted from 0."""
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
        return [(read_pair(name), value) for name, value in raw.items()]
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
        entries.append((read_pair(name), shared.removesuffix(".")))
    return entries[::-1]


# Lists of links, and QUBOs.


class Qubo(str):
    """A QUBO as a formula, with its `polynomial`: the text may be too long to be parsed."""

    polynomial: Parameter


class Links(NamedTuple):
    """Values by the two units that they join, counted from 0."""

    entries: list[tuple[tuple[int, int], str]]
    is_objective: bool
    size: int
    names: tuple[str, ...] = ()

    def weights(self, least_size: int = 0) -> Matrix:
        return symmetric(self.entries, max(self.size, least_size))

    def objective(self) -> Qubo:
        products = [
            ((f"x{i + 1}",) if i == j else (f"x{min(i, j) + 1}", f"x{max(i, j) + 1}"), value)
            for (i, j), value in self.entries
        ]
        qubo = Qubo(" + ".join("*".join([f"({value})", *units]) for units, value in products) or 0)
        qubo.polynomial = Polynomial.of(
            ((*unknowns, *units), factor)
            for units, value in products
            for unknowns, factor in terms_of(read_parameter(value)).items()
        )
        return qubo


def read_links(raw: object, names: Sequence[str] = (), meaning: str = "") -> Links | None:
    """Return the lines ``i j value`` of a QUBO file or a list of links, if `raw` is one.

    Named nodes are the units in the order of `names`, or else of the alphabet. A `meaning`,
    "weight" or "objective", stands in for a heading that does not say which the values are.
    """
    if not isinstance(raw, str):
        return None
    if has_any(raw, ("qubo", "QUBO")) and (qubo := _qbsolv(raw)):
        return qubo
    refuse_any(raw[:_SAMPLE], _OTHER_LINKS)
    # Neither a large matrix nor a formula need be cut into cells to see that it is none.
    is_wide = len(raw[-_SAMPLE:].strip().splitlines()) * _LONGEST_LINK < len(raw[-_SAMPLE:])
    if is_wide or not _SHORT_LINE.search(raw[:_SAMPLE].replace("\r", "\n")):
        return None
    panel = read_panels(raw)[0]
    if panel.is_enclosed or not (table := _headed_links(panel.rows) or _bare_links(panel.rows)):
        return None
    heading, body = table
    size, body = _stated_size(body)
    is_triangle = len(body) == 3 and {body[1][0], *body[2][:2]} == {"0"}  # As Q is often written.
    if heading not in _HEADINGS and (is_triangle or not meaning):
        other = "a matrix, " if len(body) == 3 else ""
        raise InputError(
            f"this may be {other}a list of links with their weights, or a QUBO to minimise. Put "
            "the line 'i j w' above weights, 'i j q' above a QUBO, or a matrix in brackets."
        )
    is_objective = (heading if heading in _HEADINGS else meaning) in _OBJECTIVE_HEADINGS
    return _links(body, is_objective, names, size)


def read_qubo(raw: object, names: Sequence[str] = ()) -> Links | None:
    """Return the terms of an objective that is links, a table by pair, or the matrix Q of xᵀQx."""
    if isinstance(raw, Mapping) and raw and all(isinstance(pair, tuple) for pair in raw):
        return _links([[*map(str, pair), str(value)] for pair, value in raw.items()], True, names)
    if links := read_links(raw, names, "objective"):
        if not links.is_objective:
            raise InputError("these links are headed as weights. Give them as 'weights'.")
        return links
    is_table = isinstance(raw, str) and has_any(raw.strip(), "[;\n") and not _UNIT.search(raw)
    if not (is_table or isinstance(raw, list | tuple) or getattr(raw, "ndim", 0) == 2):
        return None
    matrix = read_matrix(raw)
    rows = matrix.mapped(Style(decimal=has_decimals(raw)).number)
    if is_table and len(rows[0]) == 3 and "[" not in str(raw) and not looks_like_weights(rows):
        raise InputError(
            "this may be a matrix or a list of links. Put a matrix in brackets, or the line "
            "'i j q' above links."
        )
    if len(rows) != len(rows[0]):
        raise InputError("a QUBO's matrix is square. Give a row and a column for each variable.")
    entries = [((i, j), x) for i, row in enumerate(rows) for j, x in enumerate(row) if x != "0"]
    return Links(entries, is_objective=True, size=len(matrix))


def _qbsolv(text: str) -> Links | None:
    """Its line ``p qubo`` ends in three counts, and a line that begins with c is a comment."""
    lines = (line for line in text.expandtabs(1).splitlines() if line.lstrip()[:1].lower() != "c")
    if not (program := _PROGRAM_LINE.search(text := "\n".join(lines))):
        return None
    size, *stated = map(int, program.groups())
    rows = read_panels(text.replace(program[0], ""))[0].rows
    if len(rows) != sum(stated):
        raise InputError(f"its line 'p qubo' states {sum(stated)} entries, but it has {len(rows)}.")
    links = _numbered_links(rows, is_objective=True, size=size, is_from_zero=True)
    if links.size > size:
        raise InputError(
            f"its line 'p qubo' states {size} variables, from 0, but it uses {links.size - 1}. "
            "Count them from 0."
        )
    return links


def _headed_links(rows: Cells) -> tuple[str, Cells] | None:
    """Under headings such as ``from`` and ``to``, return that of the values, and the links."""
    titles = takewhile(lambda row: not any(map(is_number, row)), rows)
    for start, header in enumerate(titles, 1):
        names, body = [name.lower() for name in header], rows[start:]
        ends = next(filter(set(names).issuperset, _ENDS), set())
        others = [name for name in names if name and name not in ends]
        values = [name for name in others if name in _HEADINGS] or others
        # A title may say "from i to j", and a matrix may have units i, j, k.
        if not ends or len(values) != 1 or {row[0] for row in body} <= set(header):
            continue
        columns = [*sorted(map(names.index, ends)), names.index(values[0])]
        widths = range(max(columns) + 1, len(header) + 1)
        links = [[row[j] for j in columns] if len(row) in widths else row for row in body]
        is_matrix = looks_like_weights(body) and not _may_be_links(links)
        return None if is_matrix else (values[0], links)
    return None


def _bare_links(rows: Cells) -> tuple[str, Cells] | None:
    """Return the heading of the third column and the rows, if they look like links."""
    body = list(dropwhile(lambda row: not any(map(is_number, row)), rows))
    are_named = all(list(map(bool, map(is_number, row))) == [False, False, True] for row in body)
    if are_named:
        header = rows[-len(body) - 1] if len(body) < len(rows) else []
    else:
        header, body = header_and_body(rows)
    links = _stated_size(body)[1]
    if set(map(len, links)) != {3} or looks_like_weights(links):
        return None
    heading = header[2].lower() if len(header) == 3 else ""
    if are_named:
        return (heading, body) if len(rows) > 1 else None
    is_matrix = len(links) > 3 and looks_like_weights(links[1:])
    is_said = (heading in _HEADINGS or links != body) and _ends(links)
    return (heading, body) if is_said or (_may_be_links(links) and not is_matrix) else None


def _stated_size(rows: Cells) -> tuple[int, Cells]:
    """A first line such as ``5 7`` gives the numbers of units and of links; ``7``, of links."""
    if not rows or len(rows[0]) > 2 or rows[0][-1] != str(len(rows) - 1):
        return 0, rows
    size = read_whole(rows[0][0]) if rows[0][1:] else 0
    is_too_small = size and any(max(pair) > size for pair in _ends(rows[1:]))
    return (0, rows) if is_too_small else (size, rows[1:])


def _ends(rows: Cells) -> list[tuple[int, int]]:
    """Return the two units that each row begins with, or nothing if one does not."""
    try:
        return [(read_whole(i), read_whole(j)) for i, j, *_ in rows]
    except (InputError, ValueError):
        return []


def _may_be_links(rows: Cells) -> bool:
    """Three rows are rather a matrix, unless each pair rises or the pairs leave out no unit."""
    if len(pairs := _ends(rows)) != 3:
        return len(set(pairs)) == len(pairs) > 3
    units = sorted({unit for pair in pairs for unit in pair})
    is_upper, has_loops = all(i <= j for i, j in pairs), any(i == j for i, j in pairs)
    is_complete = counts_up(list(map(str, units))) and (is_upper or not has_loops)
    return len(set(map(frozenset, pairs))) == 3 and (is_complete or (is_upper and not has_loops))


def _links(rows: Cells, is_objective: bool, names: Sequence[str], size: int = 0) -> Links:
    if not any(is_number(cell) for row in rows for cell in row[:2]):
        return _named_links(rows, is_objective, names)
    return _numbered_links([row for row in rows if any(map(is_number, row))], is_objective, size)


def _numbered_links(
    rows: Cells, is_objective: bool, size: int, is_from_zero: bool = False
) -> Links:
    """Units count from 0 if there is a unit 0."""
    _require_links(rows, lambda row: len(row) == 3)
    read = [(read_whole(i), read_whole(j), value) for i, j, value in rows]
    first = 0 if is_from_zero or any(0 in link[:2] for link in read) else 1
    entries = [((i - first, j - first), value) for i, j, value in read]
    return Links(entries, is_objective, max([size, *(max(pair) + 1 for pair, _ in entries)]))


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
