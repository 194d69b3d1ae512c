"""Any pasted text as a tree of labelled cells: panels, their lines, and the lines' cells.

- Text is either in brackets or bare. Only bare text can have headings.
- Before brackets may stand a name, a factor and a call such as ``array``; after them, a
  transposition and a factor. Lines of words are notes. Anything else is refused.
- A line end or a semicolon ends a row, and several lists are the rows of one panel.
- One separator parts all the cells of a panel: the strongest that most of its lines have.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from hopmap.errors import InputError
from hopmap.read.grammar import Group, labelled, pieces, split
from hopmap.read.numbers import read_parameter, read_rational, shortened
from hopmap.read.plain import plain_table

WORD = re.compile(r"[^\W\d]{2}")

_SAMPLE_LINES = 50
_DEEPEST = 8
_CALL = r"(?:\w{1,9}\.)?(?:(?:as)?array|\w{0,16}[Mm]atrix|mat|tensor|DataFrame)"
_FACTOR = r"\(?([-+]?(?:10\^\(?-?\d+\)?|[\d.,/]*\d\.?(?:e[-+]?\d+)?))\)?"
_BEFORE = re.compile(rf"(?:{_FACTOR} *\*?|(-))?\s*(?:{_CALL} *)?")
_AFTER = re.compile(rf" *(\.?'|\.T|\^T)? *(?:\.?([*/]) *{_FACTOR})?")
_NAME = re.compile(r"[^\W\d]\w*( \w+)? ")
_PROSE = re.compile(r"(?i)(?!true|false)\b[^\W\d]{2,}+(?![\w.(])")
_SCALING = re.compile(r"\b(scale factor|times|multiplied|divided)\b[ a-z]*[\d./]+")
_CHANGED_NAME = re.compile(r"[-\d./* ]+[A-Za-z]\w*|\w+(\^[Tt]|'|\^\(?-1\)?|\.T| ?[-+*/] ?\w\d*)")


class Line(NamedTuple):
    """A row of cells. `number` is its line in a bare text, where an empty line has no cells."""

    cells: list[str]
    label: str = ""
    number: int = 0


@dataclass(frozen=True)
class Panel:
    """One table or matrix.

    `is_member` says that it is one in a list of matrices. If it `runs_on`, a comma ends each line:
    Python and C then see one list, and MATLAB sees rows.
    """

    lines: list[Line]
    label: str = ""
    is_enclosed: bool = True
    is_member: bool = False
    runs_on: bool = False

    @property
    def rows(self) -> list[list[str]]:
        return [line.cells for line in self.lines if line.cells]

    @property
    def cells(self) -> list[str]:
        return [cell for line in self.lines for cell in line.cells]

    @property
    def is_vector(self) -> bool:
        return len(self.rows) < 2 or len(self.rows) == len(self.cells)


def read_panels(text: str) -> list[Panel]:
    """Return the tables in what MATLAB, NumPy, pandas, R, LaTeX, Markdown or a CSV file holds.

    >>> [(line.label, line.cells) for line in read_panels("x = (1, 0), y = [1; 3]/2")[0].lines]
    [('x', ['1', '0']), ('y', ['1/2', '3/2'])]
    """
    if "//" in text and (operation := re.search(r"\} *// *(?!\w+Form)\w+|\] *// *\d+", text)):
        raise unclear(operation[0])  # It only looks like a comment.
    text = plain_table(text)
    rows = [line for line in text.splitlines() if re.search(r"\d", line)]
    if len(rows) > 1 and all(re.match(r" *- ", row) for row in rows):
        raise InputError("'- ' begins every row. Remove it, or join the minus sign to its number.")
    glues, lists = _lists_in(text)
    outside = "\0".join(glues).splitlines()
    if lists and not any(_is_bare_row(line) for line in outside):
        return _gathered(_framed(glues, lists, depth=0))
    if scaled := re.search(rf"(?m)^(?:\w+ *=)? *{_FACTOR} *\* *$", text[:400]):  # As MATLAB prints.
        return [_scaled(Panel(bare_lines(text[scaled.end() :])), read_rational(scaled[1]))]
    return [Panel(bare_lines(text), is_enclosed=False)]


def unclear(part: str) -> InputError:
    return InputError(
        f"cannot tell what '{shortened(part)}' does to the matrix. "
        "Paste the matrix alone, as it is in the end, or with a plain number as its factor."
    )


def require_note(line: str, is_below: bool) -> None:
    """Refuse a line beside the data that is more than a title or a remark."""
    name, is_assigned, _ = line.partition("=")
    is_figures = re.search(r"\d", line) and not re.search(r"[^\W\d]", line)
    is_operation = _SCALING.search(line) or re.fullmatch(r" *[*/^] *[\w./]+ *", line)
    if is_figures or is_operation or (is_assigned and is_below):
        raise unclear(line)
    if is_assigned:
        require_plain_name(name)


def require_plain_name(name: str) -> None:
    """In ``3W = [...]`` or ``W' = [...]``, the numbers are not those of W."""
    if _CHANGED_NAME.fullmatch(name.strip()):
        raise unclear(name)


def _is_bare_row(line: str) -> bool:
    has_numbers = re.search(r"\d\.?[ \t,;|]+[-+]?\.?\d", line)
    return bool(has_numbers) and "\0" not in line and not WORD.search(line)


def _is_list(piece: str) -> bool:
    """Whether these are brackets around data, and not around a remark or a part of a formula."""
    if not isinstance(piece, Group):
        return False
    inside = piece.inside
    if piece[0] != "(" or re.match(r"[(\s]*[\[{]", inside):
        return bool(re.search(r"[,;\d]", inside)) or not _PROSE.match(inside)
    if re.search(r"[,;\t\n]", inside):
        return not _PROSE.match(inside)
    is_formula = re.search(r" [-+*/] ", inside) and re.search(r"[^\W\d]", inside)
    return " " in inside and not is_formula and not _PROSE.search(inside)


def _lists_in(text: str) -> tuple[list[str], list[Group]]:
    """Return the texts before, between and after the outermost lists, and those lists."""
    glues: list[list[str]] = [[]]
    lists = []
    for piece in pieces(text):
        if _is_list(piece):
            lists.append(Group(piece))
            glues.append([])
        else:
            glues[-1].append(piece)
    return ["".join(glue) for glue in glues], lists


def _framed(glues: list[str], lists: list[Group], depth: int, wraps: bool = False) -> list[Panel]:
    """Return the panels of `lists`, changed as the `glues` around them say."""
    panels, before = [], glues[0]
    for position, (group, after) in enumerate(zip(lists, glues[1:], strict=True)):
        label, factor = _head(before, is_first=not position, is_alone=len(lists) == 1)
        if depth and label and not re.search(r"[^\W\d]", label):
            raise unclear(before)  # A dictionary from numbers holds rows or columns.
        tail = _AFTER.match(after)
        assert tail is not None
        if tail[2]:
            factor *= read_rational(f"1{tail[2]}({tail[3]})")
        if factor != 1 and len(lists) > 1 and not label:
            raise unclear(before + group + tail[0])
        for panel in _inside(group, depth, wraps):
            panel = _scaled(_transposed(panel) if tail[1] else panel, factor)
            panels.append(replace(panel, label=panel.label or label))
        before = after[tail.end() :]
    rest, *below = before.split("\n")
    if rest.strip(" \t,;.") or (depth and "".join(below).strip(" \t,;")):
        raise unclear(before)
    for line in below:
        require_note(line, is_below=True)
    return panels


def _head(before: str, is_first: bool, is_alone: bool) -> tuple[str, Fraction]:
    """Return the name and the factor in the text before a list."""
    *above, line = re.sub(r"(?<=[=:*])\s*\n", " ", before).split("\n")
    if above and not is_first and (rest := above.pop(0)).strip(" \t,;."):
        raise unclear(rest)
    notes = [note.strip() for note in above if note.strip(" \t,;")]
    for note in notes:
        require_note(note, is_below=not is_first)
    line = line.lstrip(" \t,;")
    if notes and not line and "=" in notes[-1]:
        raise unclear(notes[-1])  # In "N = 3" above the brackets, 3 may or may not be a factor.
    *names, head = re.split("[=:]", line)
    label = names[0].removeprefix("and ").strip() if names else ""
    label = label.strip("'\"") if label[:1] in "'\"" else label
    if found := _BEFORE.fullmatch(head.strip()):
        factor = read_rational(found[1] or f"{found[2] or ''}1")
        return label or ("" if is_alone else "".join(notes[-1:])), factor
    if not names and not is_alone and _NAME.fullmatch(head):
        return head.strip(), Fraction(1)
    raise unclear(head)


def _inside(group: Group, depth: int, wraps: bool) -> list[Panel]:
    """Return what a list holds. If it `wraps`, it is a row of a matrix, and may take many lines."""
    if depth > _DEEPEST:
        raise InputError("the brackets are nested too deeply. Give a list of rows.")
    glues, lists = _lists_in(group.inside)
    # Round brackets after a number or a sign are part of a cell, as in [0, 2*(1 - 1/3)].
    is_in_cell = re.search(r"^\s*[-+]|\d", glues[0]) and all(inner[0] == "(" for inner in lists)
    if not lists or (is_in_cell and "=" not in glues[0]):
        text = " ".join(group.inside.split()) if wraps and "\t" not in group else group.inside
        rows = [row for row in split(text, "[;\n]") if row.strip()]
        is_decimal = all(re.fullmatch(r"\s*[-+]?\d+(,\d+)?\s*", row) for row in rows)
        if wraps and rows[1:] and is_decimal and re.search(r"[2-9]|\d\d", text):  # No picture.
            return [Panel([Line([row.strip()]) for row in rows])]
        panel = Panel([Line(cells) for cells in _cells(rows, is_enclosed=True)])
        runs_on = not panel.is_vector and all(row.rstrip().endswith(",") for row in rows[:-1])
        return [replace(panel, runs_on=runs_on)]
    if group[0] == "(" and len(lists) == 1:  # As in array([...]).
        return _framed(glues, lists, depth + 1, wraps)
    panels = _framed(glues, lists, depth + 1, wraps=True)
    is_side_by_side = group[0] == lists[0][0] == "[" and lists[1:] and not glues[1].strip(" ,")
    if is_side_by_side and ";" in lists[0] and panels[0].is_vector:
        raise InputError("these may be rows, or columns side by side. Write rows: [0 1; 2 0].")
    return _gathered(panels, is_list=True)


def _gathered(panels: list[Panel], is_list: bool = False) -> list[Panel]:
    """Vectors together are the rows of one panel, and matrices together stay apart."""
    if len(panels) == 1 and not is_list:
        return panels
    if all(panel.is_vector for panel in panels):
        return [Panel([Line(panel.cells, panel.label) for panel in panels])]
    return [replace(panel, is_member=True) for panel in panels]


def _transposed(panel: Panel) -> Panel:
    if len(set(map(len, panel.rows))) > 1:
        raise InputError("its rows differ in length. Give every row the same length.")
    return replace(panel, lines=[Line(list(cells)) for cells in zip(*panel.rows, strict=True)])


def _scaled(panel: Panel, factor: Fraction) -> Panel:
    if factor == 1:
        return panel
    times = cache(lambda cell: cell and str(read_parameter(cell) * factor))
    lines = [line._replace(cells=list(map(times, line.cells))) for line in panel.lines]
    return replace(panel, lines=lines)


def bare_lines(text: str) -> list[Line]:
    """Return the lines of a table without brackets. Each label begins a line of its own."""
    phrases = list(_phrases(text))
    texts = [body for _, _, body in phrases if body.strip(' \t,;|"')]
    if _is_common(";", texts) and (
        len(texts) == 1 or _is_common(r"(^|;) *[-+\d.,/]+( +[-+\d.]|,[-+]?\d+,)", texts)
    ):
        phrases = [
            (number, name, row)
            for number, name, body in phrases
            for row in split(body.strip("; "), ";")
        ]
    rows = _cells([body for _, _, body in phrases], is_enclosed=False)
    margin = min((next(i for i, x in enumerate(row) if x) for row in rows if row), default=0)
    return [
        Line(cells[margin:], name, number)
        for (number, name, _), cells in zip(phrases, rows, strict=True)
    ]


def _phrases(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield each line's number, label and text."""
    has_data = False
    for number, line in enumerate(text.split("\n"), 1):
        if "=" not in line and ":" not in line:
            yield number, "", line
        elif numbered := re.match(r" *(\d+) ?:", line):
            yield number, numbered[1], line[numbered.end() :]
        else:
            for name, body in labelled(line):
                if "=" in line and name and re.search(r"(?<![\d.])[^\W\d]", body):
                    require_note(line, is_below=has_data and not re.match(r"[-+]?\d", body))
                yield number, name, body
        has_data = has_data or (not WORD.search(line) and bool(re.search(r"\d", line)))


def _is_common(pattern: str, lines: Sequence[str]) -> bool:
    """Whether most lines have `pattern`. Titles, which have no digits, do not count."""
    filled = [line.strip().rstrip(";") for line in lines[: 4 * _SAMPLE_LINES] if line.strip()]
    sample = ([line for line in filled if re.search(r"\d", line)] or filled)[:_SAMPLE_LINES]
    return 2 * sum(bool(re.search(pattern, line[:2000])) for line in sample) > len(sample)


def _separator(lines: Sequence[str], is_enclosed: bool) -> str | None:
    """Return the mark between cells, or None for spaces. Other commas are decimal commas."""
    for mark in "|;\t":
        if _is_common(re.escape(mark), lines):
            return mark
    if _is_common(r"[\d.)] +[-+]?[\d.]|^(?=.*\d,\d).*, ", lines) or not _is_common(",", lines):
        return None
    # In (0; 0,5; 1,5) the rows would differ in length, so it is a column with decimal commas.
    is_column = {line.count(",") for line in lines} == {0, 1} and ", " not in "".join(lines)
    return None if is_enclosed and is_column else ","


def _cells(lines: Sequence[str], is_enclosed: bool) -> list[list[str]]:
    separator = _separator(lines, is_enclosed)
    rows = []
    for line in lines:
        if separator and '"' in line:
            cells = _quoted_cells(line, separator)
        elif separator:
            cells = split(line, re.escape(separator))
        else:
            joined = (
                re.sub(r"(?<!\S)([-+]) (?=\d)", r"\1", line)
                if "- " in line or "+ " in line
                else line
            )
            cells = split(joined.strip(), r"\s+") if "(" in line or "[" in line else joined.split()
        cells = [cell.strip(" \t,;'\"") for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if "(" in line and not WORD.search(line):
            _refuse_bracketed(cells)
        rows.append(cells)
    return rows


def _quoted_cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise InputError("a quotation mark is never closed. Remove it.") from None


def _refuse_bracketed(cells: Sequence[str]) -> None:
    for cell in cells:
        if re.fullmatch(r"\(\d+([.,]\d+)?\)", cell):
            raise InputError(
                f"'{cell}' may be a spreadsheet's way to write -{cell[1:-1]}. "
                "Write it without the brackets, with a minus sign if it is negative."
            )
