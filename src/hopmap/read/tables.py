"""Any pasted text as labelled cells: its panels, their rows, and the rows' cells.

- Text is either in brackets or bare. Only bare text can have headings.
- Before brackets may stand a name, a factor and a call such as ``array``; after them, a
  transposition and a factor. Lines of words are notes. Anything else is refused.
- A line end or a semicolon ends a row, and several lists are the rows of one panel.
- One separator parts all the cells of a panel: the strongest that most of its rows have.
"""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import islice, repeat
from typing import Any, NamedTuple, TypeGuard, TypeVar

import numpy as np

from hopmap.errors import InputError, located
from hopmap.read.grammar import (
    Framed,
    Group,
    Line,
    has_digit,
    has_letter,
    has_word,
    is_number,
    labelled,
    lines_of,
    split,
    unwrapped,
)
from hopmap.read.numbers import read_parameter, read_rational
from hopmap.read.plain import UNCLEAR, has_any, plain_table, plain_text, respelled, shortened

Item = TypeVar("Item")

_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 50, 2000
_SEPARATORS = (r"[;\n]", r",\s", r"\s", ",")
_CALLS = ("", "array", "asarray", "mat", "tensor", "DataFrame")

_PROSE = re.compile(r"(?i)(?!true|false)\b[^\W\d]{2,}+(?![\w.(])")
_SCALING = re.compile(r"\b(scale factor|times|multiplied|divided)\b[ a-z]*[\d./]|^[*/^] *[\w./]+$")
_CHANGED_NAME = re.compile(r"[-\d./* ]+[A-Za-z]\w*|\w+(\^[Tt]|'|\^\(?-1\)?|\.T| ?[-+*/] ?\w\d*)")
_TWO_NUMBERS = re.compile(r"\d\.?[ \t,;|]+[-+]?\.?\d")
_SPACED_NUMBERS = re.compile(r"[\d.)] +[-+]?[\d.]|^(?=.*\d,\d).*, ")
_ROW_IN_A_CELL = re.compile(r"(^|;) *[-+\d.,/]+( +[-+\d.]|,[-+]?\d+,)")

_has_name = re.compile(r"(?<![\d.])[^\W\d_]").search  # The e in 1e-3 is none.
_has_thousands = re.compile(r"[1-9]\d{0,2}[.,]\d{3}").fullmatch
_is_comma_number = re.compile(r"\s*[-+]?\d+(,\d+)?\s*").fullmatch
_is_bracketed = re.compile(r"\((\d+[.,]?\d*|[.,]\d+)\)").fullmatch


class CellRow(NamedTuple):
    """`number` is the row's line in a bare text, where an empty line has no cells."""

    cells: list[str]
    label: str = ""
    number: int = 0


@dataclass(frozen=True)
class Panel:
    """One table or matrix.

    `is_member` says that it is one in a list of matrices. If it `runs_on`, a comma ends each line:
    Python and C then see one list, and MATLAB sees rows.
    """

    lines: list[CellRow]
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


def read_items(raw: object, count: int | None = None, also: str = "") -> list[Any]:
    """Return the items of a list, or of its text split at the strongest separator.

    `count`, if known, tells the decimal comma in ``0,5`` from a separator. What the pattern
    `also` matches parts the items as a space does.

    >>> read_items("(1,-1,1)"), read_items("0,5 1,5"), read_items("{(0, 1), (1, 1)}")
    (['1', '-1', '1'], ['0,5', '1,5'], ['(0, 1)', '(1, 1)'])
    """
    if hasattr(raw, "to_numpy"):
        raw = raw.to_numpy()  # A DataFrame would give the names of its columns.
    if isinstance(raw, np.ndarray) and raw.dtype in (np.float16, np.float32):
        raw = raw.astype(str)  # As Python floats they would gain digits.
    if hasattr(raw, "tolist"):
        raw = raw.tolist()
    if not isinstance(raw, str):
        return list(raw) if isinstance(raw, Iterable) and not isinstance(raw, Mapping) else [raw]
    text = unwrapped(re.sub(also, " ", plain_text(raw)) if also else plain_text(raw))
    for separator in _SEPARATORS if count != 1 else _SEPARATORS[:2]:
        items = [item for part in split(text, separator) if (item := part.strip(" \t\r\n,'\""))]
        if len(items) > 1:
            return items
    return [text.strip(";'\"")] if text else []


def read_each(noun: str, items: Iterable[Any], read: Callable[[Any], Item]) -> list[Item]:
    """Read every item. An error says which it was, as in "row 2"."""
    found = []
    for number, item in enumerate(items, 1):
        with located(f"{noun} {number}"):
            found.append(read(item))
    return found


def read_names(raw: object) -> tuple[str, ...]:
    return tuple(map(str, read_items(raw)))


def read_panels(text: str) -> list[Panel]:
    """Return the tables in what MATLAB, NumPy, pandas, R, LaTeX, Markdown or a CSV file holds.

    >>> [(row.label, row.cells) for row in read_panels("x = (1, 0), y = [1; 3]/2")[0].lines]
    [('x', ['1', '0']), ('y', ['1/2', '3/2'])]
    """
    lines = lines_of(plain_table(text))
    numeric = list(filter(has_digit, lines))
    if len(numeric) > 1 and all(line.lstrip(" ").startswith("- ") for line in numeric):
        raise InputError("'- ' begins every row. Remove it, or join the minus sign to its number.")
    if any(map(lists_in, lines)) and not any(map(_is_bare_row, numeric)):
        return _gathered(_framed(lines))
    if numeric[1:] and numeric[0].rstrip().endswith("*"):  # MATLAB prints a common factor so.
        start = lines.index(numeric[0]) + 1
        factor = read_rational(numeric[0].rstrip("* \t").rpartition("=")[2])
        name = " ".join(lines[:start]).rpartition("=")[0].strip()
        return [_scaled(Panel(bare_rows(lines[start:]), name), factor)]
    return [Panel(bare_rows(lines), is_enclosed=False)]


def unclear(part: str) -> InputError:
    return InputError(UNCLEAR.format(shortened(part)))


def require_note(line: str, is_below: bool) -> None:
    """Refuse a line beside the data that is more than a title or a remark."""
    name, is_assigned, _ = line.partition("=")
    is_figures = has_digit(line) and not has_letter(line)
    if is_figures or _SCALING.search(line.strip()) or (is_assigned and is_below):
        raise unclear(line)
    if is_assigned:
        require_plain_name(name)


def require_plain_name(name: str) -> None:
    """In ``3W = [...]`` or ``W' = [...]``, the numbers are not those of W."""
    if _CHANGED_NAME.fullmatch(name.strip()):
        raise unclear(name)


# Text in brackets.


def _is_list(piece: str) -> TypeGuard[Framed]:
    """Whether these are brackets around data, and not around a remark or a part of a formula."""
    if not isinstance(piece, Framed):
        return False
    inside = piece.group.inside
    is_remark = _PROSE.match(inside)
    if piece.group[0] != "(" or inside.lstrip("( \t\n").startswith(("[", "{")):
        return not is_remark or has_any(inside, ",;0123456789")
    if has_any(inside, ",;\t\n"):
        return not is_remark
    is_formula = has_any(inside, (" + ", " - ", " * ", " / "))
    return " " in inside and not is_formula and not _PROSE.search(inside)


def lists_in(line: Line) -> list[Framed]:
    return list(filter(_is_list, line.pieces))


def is_changed_list(text: str) -> bool:
    """Return whether the text is one list with a factor or a transposition."""
    lists = lists_in(lines_of(text)[0])
    return lists == [text.rstrip(";")] and text.rstrip(";") != lists[0].call + lists[0].group


def _is_bare_row(line: Line) -> bool:
    return not lists_in(line) and not has_word(line) and bool(_TWO_NUMBERS.search(line))


def _framed(lines: Sequence[Line], is_inner: bool = False, wraps: bool = False) -> list[Panel]:
    """Return the panels of the lists in `lines`, named and changed by what is around them."""
    is_alone = sum(len(lists_in(line)) for line in lines) == 1
    panels: list[Panel] = []
    head = note = ""  # What stands before the next list: on its line, and above.
    for line in lines:
        for piece in line.pieces:
            if not _is_list(piece):
                head += piece
                continue
            label = _label(head.strip(" \t,;"), note, is_alone)
            # A dictionary from numbers may hold rows or columns.
            is_numbered = is_inner and label and not has_letter(label)
            if is_numbered or ((piece.factor or piece.scaling) and not (is_alone or label)):
                raise unclear(head + piece)
            panels += [replace(x, label=x.label or label) for x in _changed(piece, wraps)]
            head = note = ""
        if (rest := head.strip(" \t,;.")).endswith(("=", ":")):
            continue
        if rest and (is_inner or lists_in(line)):
            raise unclear(rest)
        require_note(rest, is_below=bool(panels))
        head, note = "", rest or note
    require_note(head, is_below=True)
    return panels


def _label(head: str, note: str, is_alone: bool) -> str:
    """Return a list's name: the first in ``W = X'X = [...]``, or else the note above it."""
    if not head:
        if "=" in note:
            raise unclear(note)  # In "N = 3" above the brackets, 3 may or may not be a factor.
        return "" if is_alone else note
    if head.endswith(("=", ":")):
        name = head.replace(":", "=").partition("=")[0].removeprefix("and ").strip()
        return name.strip("'\"") if name.startswith(("'", '"')) else name
    if is_alone or len(head.split()) > 2 or not head.replace(" ", "").isidentifier():
        raise unclear(head)
    return head


def _changed(piece: Framed, wraps: bool) -> list[Panel]:
    """Return what a list holds, transposed and multiplied as its frame says."""
    call = piece.call.strip().rpartition(".")[2]
    if call not in _CALLS and not call.lower().endswith("matrix"):
        raise unclear(piece.call)
    factor = piece.factor.strip().rstrip("*")
    multiple = Fraction(-1) if factor == "-" else read_rational(factor or 1)
    if piece.scaling:
        multiple *= read_rational("1" + piece.scaling.lstrip(" ."))
    panels = _inside(piece.group, wraps)
    return [_scaled(_transposed(x) if piece.transposed else x, multiple) for x in panels]


def _inside(group: Group, wraps: bool) -> list[Panel]:
    """Return what a list holds. If it `wraps`, it is a row of a matrix, and may take many lines."""
    lists = [piece for line in group.lines for piece in lists_in(line)]
    if not lists:
        return [_flat(group.inside, wraps)]
    before, _, after = group.inside.partition(lists[0].group)
    # Round brackets after a number or a sign are part of a cell, as in [0, 2*(1 - 1/3)].
    is_in_cell = (before.startswith(("-", "+")) or has_digit(before)) and "=" not in before
    if is_in_cell and all(inner.group[0] == "(" for inner in lists):
        return [_flat(group.inside, wraps)]
    if group[0] == "(" and len(lists) == 1:  # As in array([...]).
        return _framed(group.lines, is_inner=True, wraps=wraps)
    panels = _framed(group.lines, is_inner=True, wraps=True)
    is_side_by_side = group[0] == lists[0].group[0] == after.lstrip(" ,")[:1] == "["
    if is_side_by_side and ";" in lists[0] and panels[0].is_vector:
        raise InputError("these may be rows, or columns side by side. Write rows: [0 1; 2 0].")
    return _gathered(panels, is_list=True)


def _flat(text: str, wraps: bool) -> Panel:
    """Return the rows of a list without inner lists."""
    if wraps and "\t" not in text:
        text = " ".join(text.split())
    rows = [row for row in split(text, "[;\n]") if row.strip()]
    # In a row of a matrix, [0,5; 1] has a decimal comma, unless it may be a picture.
    are_bits = not text.strip("01+-,; \t") and not has_any(text, ("00", "01", "10", "11"))
    if wraps and len(rows) > 1 and all(map(_is_comma_number, rows)) and not are_bits:
        return Panel([CellRow([row.strip()]) for row in rows])
    panel = Panel([CellRow(cells) for cells in _cells(rows, is_enclosed=True)])
    runs_on = not panel.is_vector and all(row.rstrip().endswith(",") for row in rows[:-1])
    return replace(panel, runs_on=runs_on)


def _gathered(panels: list[Panel], is_list: bool = False) -> list[Panel]:
    """Vectors together are the rows of one panel, and matrices together stay apart."""
    if len(panels) == 1 and not is_list:
        return panels
    if all(panel.is_vector for panel in panels):
        return [Panel([CellRow(panel.cells, panel.label) for panel in panels])]
    return [replace(panel, is_member=True) for panel in panels]


def _transposed(panel: Panel) -> Panel:
    if len(set(map(len, panel.rows))) > 1:
        raise InputError("its rows differ in length. Give every row the same length.")
    return replace(panel, lines=[CellRow(list(cells)) for cells in zip(*panel.rows, strict=True)])


def _scaled(panel: Panel, factor: Fraction) -> Panel:
    if factor == 1:
        return panel
    times = cache(lambda cell: cell and str(read_parameter(cell) * factor))
    lines = [line._replace(cells=list(map(times, line.cells))) for line in panel.lines]
    return replace(panel, lines=lines)


# Bare text, and the cells of a row.


def bare_rows(lines: Sequence[str]) -> list[CellRow]:
    """Return the rows of a table without brackets. Each label begins a row of its own."""
    phrases = list(_phrases(lines))
    texts = [text for _, _, text in phrases if text.strip(' \t,;|"')]
    sample = _sample(texts)
    # A semicolon ends rows if it stands on the only line, or between what are rows themselves.
    if _most(";", sample) and (len(texts) == 1 or _most(_ROW_IN_A_CELL, sample)):
        phrases = [
            (number, name, row)
            for number, name, text in phrases
            for row in split(text.strip("; "), ";")
        ]
    rows = _cells([text for _, _, text in phrases], is_enclosed=False)
    margin = min((next(i for i, x in enumerate(row) if x) for row in rows if row), default=0)
    return [
        CellRow(cells[margin:], name, number)
        for (number, name, _), cells in zip(phrases, rows, strict=True)
    ]


def _phrases(lines: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    """Yield each line's number, label and text."""
    has_data = False
    for number, line in enumerate(lines, 1):
        index, colon, rest = line.partition(":")
        if colon and index.strip().isdecimal():
            yield number, index.strip(), rest
        elif colon or "=" in line:
            for name, text in labelled(line):
                if "=" in line and name and _has_name(text):
                    require_note(line, is_below=has_data and not text.lstrip("-+")[:1].isdecimal())
                yield number, name, text
        else:
            yield number, "", line
        has_data = has_data or bool(has_digit(line) and not has_word(line))


def _sample(rows: Iterable[str]) -> list[str]:
    """Return the beginnings of the first rows. Titles, which have no digits, do not count."""
    filled = filter(None, (row.strip()[:_SAMPLE_CHARACTERS] for row in rows))
    first = [row.rstrip(";") for row in islice(filled, 4 * _SAMPLE_ROWS)]
    return (list(filter(has_digit, first)) or first)[:_SAMPLE_ROWS]


def _most(pattern: str | re.Pattern[str], sample: list[str]) -> bool:
    return 2 * sum(bool(re.search(pattern, row)) for row in sample) > len(sample)


def _separator(rows: Sequence[str], is_enclosed: bool) -> str | None:
    """Return the mark between cells, or None for spaces. Other commas are decimal commas."""
    sample = _sample(rows)
    for mark in "|;\t":
        if _most(f"[{mark}]", sample):
            return mark
    if not _most(",", sample) or _most(_SPACED_NUMBERS, sample):
        return None
    # In (0; 0,5; 1,5) the rows would differ in length, so it is a column with decimal commas.
    is_column = {row.count(",") for row in rows} == {0, 1} and ", " not in "".join(rows)
    return None if is_enclosed and is_column else ","


def _cells(rows: Sequence[str], is_enclosed: bool) -> list[list[str]]:
    separator = _separator(rows, is_enclosed)
    table = []
    for row in rows:
        cells = list(map(str.strip, _cut(row, separator), repeat(" \t,;'\"")))
        while cells and not cells[-1]:
            cells.pop()
        odd = next(filter(_is_bracketed, cells), "") if "(" in row else ""
        if odd and (separator or not has_word(row) or any(map(is_number, cells))):  # No title.
            raise InputError(
                f"'{odd}' may be a spreadsheet's way to write -{odd[1:-1]}. "
                "Write it without the brackets, with a minus sign if it is negative."
            )
        table.append(cells)
    if separator and not is_enclosed:  # Where semicolons part cells, points may part thousands.
        _refuse_thousands(table, "." if separator == ";" else ",")
    return table


def _refuse_thousands(table: list[list[str]], mark: str) -> None:
    """Beside 205 or 0.5, and with no other decimal comma, 1,300 is as likely to be 1300."""
    rows = [list(filter(is_number, row[:_SAMPLE_ROWS])) for row in table[:_SAMPLE_ROWS]]
    beside = [cell.lstrip("-+") for row in rows if has_any("".join(row), ".,") for cell in row]
    marked = [cell for cell in beside if mark in cell]
    is_mixed = marked and any(cell[2:] and mark not in cell for cell in beside)
    if is_mixed and all(map(_has_thousands, marked)):
        raise InputError(
            f"'{marked[0]}' may have decimals, or a mark between its thousands. "
            f"Write {marked[0]}0 or {marked[0].replace(mark, '')}."
        )


def _cut(row: str, separator: str | None) -> list[str]:
    if separator and '"' in row:
        try:
            return next(csv.reader([row], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            raise InputError("a quotation mark is never closed. Remove it.") from None
    if separator:
        return split(row, f"[{separator}]") if has_any(row, "([{") else row.split(separator)
    if has_any(row, ("- ", "+ ")):  # A sign by itself belongs to the number after it.
        row = respelled(row, [(r"(?<!\S)([-+]) (?=\d)", r"\1")])
    return split(row.strip(), r"\s+") if has_any(row, "([") else row.split()
