"""Cells from CSV and XLSX files, and back."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal, NamedTuple
from zipfile import ZipFile

from hopmap.errors import InputError, LimitError
from hopmap.limits import afford
from hopmap.storage import read_bytes, read_text
from hopmap.text.formats import spreadsheet_text

_CELL_OPERATIONS, _BYTE_OPERATIONS = 30_000, 300
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 20, 20_000
_ENCLOSED = re.compile(r'"[^"]*"|\([^()\n]*\)|\{[^{}\n]*\}|\[[^\[\]\n]*\]|[\'\\\x00]')
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LAST_LINE = "\x04"
_NARROWEST, _WIDEST = 8, 60
_NO_DATE = datetime(1980, 1, 1)

CellValue = str | Decimal | None
"""What is written to a cell: text, a number or nothing. An empty text stays text when typed in."""


class Cell(NamedTuple):
    """A cell's text, and what the file says that it is. A CSV file does not say.

    `doubt` says why the text cannot be trusted. If it `lost_tags`, whatever looked like an HTML
    tag is gone from it.
    """

    text: str = ""
    type: Literal["unknown", "text", "number", "date"] = "text"
    formula: str = ""
    doubt: str = ""
    lost_tags: bool = False


Worksheet = list[list[Cell]]


class Place(NamedTuple):
    """Where a cell is. Rows and columns count from 0."""

    sheet: str
    row: int
    column: int

    def __str__(self) -> str:
        return f"sheet {self.sheet}, row {self.row + 1}, column {self.column + 1}"


@dataclass(frozen=True)
class CellNote:
    """What a cell has beside its value. A `suffix` is shown after a number, which still sums."""

    comment: str = ""
    author: str = ""
    link: str = ""
    suffix: str = ""


Notes = Mapping[Place, CellNote]


def read_grids(path: Path, encoding: str | None = None) -> dict[str, Worksheet]:
    """Return the sheets of a workbook by name, or the one of a CSV file, which has no name."""
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{suffix} files cannot be read. Save it as .xlsx or .csv.")
    if suffix in (".xlsx", ".xlsm"):
        return _workbook_grids(read_bytes(path))
    return {"": _csv_grid(read_text(path, encoding))}


def _afford(operations: int) -> None:
    afford("Reading a spreadsheet", operations, "Split the class into several files.")


def _csv_grid(text: str) -> Worksheet:
    from clevercsv import Detector

    text = re.sub(r"\Asep=.(?=[\r\n])", "", text)  # A hint for Excel, and no row.
    # Answers are full of commas and semicolons, but those in quotes or brackets separate nothing.
    lines = filter(str.strip, _ENCLOSED.sub("x", text[:_SAMPLE_CHARACTERS]).splitlines())
    sample = "\n".join(list(lines)[:_SAMPLE_LINES])
    dialect = Detector().detect(sample, delimiters=list(",;\t|"))
    if not (dialect and dialect.delimiter):
        raise InputError("it has no columns. Save it as .xlsx, or as CSV with a header row.")
    reader = csv.reader(
        io.StringIO(f"{text}\n{_LAST_LINE}", newline=""),
        delimiter=dialect.delimiter,
        skipinitialspace=True,
    )
    grid: Worksheet = []
    count, line, width = 0, 1, 0
    try:
        for row in reader:
            _afford((count := count + len(row) + 1) * _CELL_OPERATIONS)
            # An open quote would swallow the students below it without a trace.
            if any(_spans_rows(row, i, dialect.delimiter, width) for i in range(len(row))):
                raise csv.Error
            grid.append([_text_cell(cell, "unknown") for cell in row])
            line, width = reader.line_num + 1, max(width, len(row))
    except csv.Error:
        raise InputError(f'line {line}: a quotation mark (") is not closed. Close it.') from None
    return grid[:-1]


def _spans_rows(row: Sequence[str], column: int, delimiter: str, width: int) -> bool:
    """Return whether a cell holds the start of other rows, unlike a typed matrix or table."""
    cell = row[column]
    if "\n" not in cell and "\r" not in cell:
        return False
    if cell.endswith(_LAST_LINE):
        return True
    lines = [line.split(delimiter) for line in cell.splitlines() if line.strip()]
    if len(lines) < 2 or width < 2 or all(len(line) == 1 for line in lines[1:]):
        return False
    first, *middle, last = lines
    if len({(len(line), any(map(str.isalpha, line[0]))) for line in lines}) == 1 and first[0]:
        return False
    if len(row) < width and len(last) >= width:
        return True
    # The quote that ends the cell stands where one would open, or the rows around it are whole.
    is_whole = len(first) == width - column and all(len(line) == width for line in middle)
    return not last[-1].strip() or (is_whole and len(last) + len(row) - column - 1 == width)


def _text_cell(text: str, type: Literal["unknown", "text"]) -> Cell:
    text = text.strip(" \t\r\n\u00a0\u200b\ufeff")
    if quoted := re.fullmatch(r"""'([^']*)'?|="(.*)\"""", text):  # How spreadsheets mark text.
        return Cell((quoted[1] or quoted[2] or "").strip())
    return Cell(text, type)


def _workbook_grids(content: bytes) -> dict[str, Worksheet]:
    typed = _workbook_values(content, computed=False)
    cells = (value for rows in typed.values() for row in rows for value in row)
    computed = _workbook_values(content, computed=True) if any(map(_is_formula, cells)) else typed
    return {
        name: [list(map(_cell, *rows)) for rows in zip(typed[name], computed[name], strict=True)]
        for name in typed
    }


def _workbook_values(content: bytes, computed: bool) -> dict[str, list[tuple[Any, ...]]]:
    from openpyxl import load_workbook

    sheets: dict[str, list[tuple[Any, ...]]] = {}
    count = 0
    try:
        parts = ZipFile(io.BytesIO(content)).infolist()
        _afford(sum(part.file_size for part in parts) * _BYTE_OPERATIONS)
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions.
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=computed)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some programs state a wrong size.
                rows = sheets[sheet.title] = []
                for row in sheet.iter_rows(values_only=True):
                    _afford((count := count + len(row) + 1) * _CELL_OPERATIONS)
                    rows.append(row)
    except LimitError:
        raise
    except Exception:  # A damaged file can fail anywhere in zipfile, the XML parser or openpyxl.
        raise InputError(
            "this is not a readable workbook. Save it again as .xlsx, without a password."
        ) from None
    return sheets


def read_notes(path: Path) -> Notes:
    """Return the comments and links in a workbook that `read_grids` has read."""
    from openpyxl import load_workbook

    content = io.BytesIO(read_bytes(path))
    # Both need a file of relations, and opening the whole workbook is slow.
    if not any("worksheets/_rels" in name for name in ZipFile(content).namelist()):
        return {}
    with warnings.catch_warnings(action="ignore"):
        sheets = load_workbook(content).worksheets
    return {
        Place(sheet.title, cell.row - 1, cell.column - 1): CellNote(
            comment=cell.comment.text if cell.comment else "",
            author=(cell.comment and cell.comment.author) or "",
            link=(cell.hyperlink and cell.hyperlink.target) or "",
        )
        for sheet in sheets
        for row in sheet.iter_rows()
        for cell in row
        if cell.comment or cell.hyperlink
    }


def _is_formula(value: object) -> bool:
    return isinstance(value, str) and value.startswith("=")


def _cell(typed: Any, value: Any) -> Cell:
    formula = typed[1:] if _is_formula(typed) and typed != value else ""
    if value is None:
        return Cell(f"={formula}" if formula else "", formula=formula)
    if isinstance(value, date | time | timedelta):
        return Cell(str(value).removesuffix(" 00:00:00"), "date")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Cell(f"{Decimal(str(value)).normalize():f}", "number", formula)
    cell = _text_cell(str(value), "text")
    return Cell(cell.text, formula=formula) if formula else cell


def csv_text(rows: Iterable[Sequence[CellValue]]) -> str:
    """Return CSV in which no cell is a formula. Its BOM tells spreadsheets that it is UTF-8."""
    stream = io.StringIO()
    cells = (
        [spreadsheet_text("" if value is None else str(value)) for value in row] for row in rows
    )
    csv.writer(stream, lineterminator="\n").writerows(cells)
    return f"\ufeff{stream.getvalue()}"


def workbook_bytes(
    sheets: Mapping[str, Sequence[Sequence[CellValue]]], notes: Notes | None = None
) -> bytes:
    """Return an XLSX file whose first rows are headers. A string is always a text cell."""
    from xlsxwriter import Workbook

    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True}) as book:
        book.set_properties({"created": _NO_DATE})  # The same content gives the same bytes.
        text, heading = (book.add_format({"num_format": "@", "bold": on}) for on in (False, True))
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 1)
            own = {(at.row, at.column): x for at, x in (notes or {}).items() if at.sheet == name}
            formats = {at: _add_note(book, sheet, at, note) for at, note in own.items()}
            for j, column in enumerate(zip_longest(*rows)):
                width = min(max(_NARROWEST, *(len(str(x)) + 2 for x in set(column))), _WIDEST)
                is_text = set(map(type, column)) == {str}
                if suffixes := [len(x.suffix) for at, x in own.items() if at[1] == j]:
                    width += max(suffixes)
                sheet.set_column(j, j, width, text if is_text else None)
                for i, value in enumerate(column):
                    if isinstance(value, Decimal):
                        sheet.write_number(i, j, value, formats.get((i, j)))
                    elif value:
                        sheet.write_string(
                            i, j, _NOT_IN_XML.sub(" ", value), text if i else heading
                        )
                    elif value == "":
                        sheet.write_blank(i, j, None, text)
    return stream.getvalue()


def _add_note(book: Any, sheet: Any, at: tuple[int, int], note: CellNote) -> Any:
    """Attach a note to a cell, and return the format that its number needs."""
    if note.comment:
        sheet.write_comment(*at, note.comment, {"author": note.author})
    if note.link:
        is_address = re.match("(https?|ftps?|mailto|file):", note.link)
        sheet.write_url(*at, note.link if is_address else f"external:{note.link}")
    return book.add_format({"num_format": f'General"{note.suffix}"'}) if note.suffix else None
