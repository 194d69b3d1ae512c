"""Matrices and vectors from lists, arrays, or text as people paste it."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import lru_cache
from math import isfinite
from typing import Any, TypeVar

import numpy as np

from hopmap.errors import InputError, located
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter
from hopmap.read.headings import counts_up, header_and_body, require_same_order, without_headings
from hopmap.read.lists import read_items
from hopmap.read.numbers import read_parameter
from hopmap.read.plain import plain_table
from hopmap.read.tables import Panel, read_panels, require_plain_name, unclear
from hopmap.text.style import counted

Entry = TypeVar("Entry")

_SHORT_DECIMAL = re.compile(r"-?\d{1,40}(?:\.\d{0,40})?(?:[eE][-+]?\d{1,3})?", re.ASCII)
_COLUMN_WITH_COMMAS = re.compile(
    r"(?P<name>[^\W\d][^,;\t\n=]*[\n=]\s*)?\(?"
    r"(?P<cells>(?:-?\d++(?:,\d++)?(?: *[;\n]\s*))++-?\d+(?:,\d+)?)\)?"
)
_SAVED_FLOAT = re.compile(r"-?\d{1,40}\.\d{18,60}(e[-+]\d{2,3})?", re.ASCII)


def is_printed(number: float | np.floating, text: str) -> bool:
    """Whether `text` is `number`, rounded to so many digits."""
    digits = len(text.lower().partition("e")[0].replace(".", "").lstrip("-0"))
    printed = f"{float(number):.{max(digits - 1, 0)}e}"
    return printed == text or Decimal(printed) == Decimal(text)


def _as_typed(entry: object) -> object:
    """NumPy's savetxt writes the float 0.1 as 1.000000000000000056e-01, and it means 0.1."""
    if isinstance(entry, str) and _SAVED_FLOAT.fullmatch(entry):
        number = float(entry)
        is_default = format(number, ".18e") == entry  # Much the commonest, and quick to tell.
        return number if is_default or is_printed(number, entry) else entry
    return entry


def _panel(text: str) -> Panel:
    """Return the one table in a text."""
    panel, *others = read_panels(text)
    if others:
        raise unclear(others[0].label or "the second matrix")
    for label in (panel.label, *(line.label for line in panel.lines)):
        require_plain_name(label)
    indices = [re.sub(r"\D", "", line.label) for line in panel.lines if line.label and line.cells]
    if len(indices) > 1 and all(indices) and not counts_up(indices):
        raise InputError("its rows are not named in the order of the units. Give unit 1 first.")
    return panel


def _is_bare_table(panel: Panel) -> bool:
    """Text in brackets or on one line never has headings."""
    return not panel.is_enclosed and len({line.number for line in panel.lines if line.cells}) > 1


def _rows_of(panel: Panel, is_square: bool) -> list[list[str]]:
    if not _is_bare_table(panel):
        return panel.rows
    return without_headings(*header_and_body(panel.rows), is_square)


def read_rows(
    raw: object, read_entry: Callable[[Any], Entry], is_square: bool = False
) -> list[list[Entry]]:
    r"""Read a rectangular table of entries.

    >>> read_rows(r"W = \frac{1}{2} \begin{pmatrix} 0 & 3 \\ 3 & 0 \end{pmatrix}", str)
    [['0', '3/2'], ['3/2', '0']]
    """
    rows: list[list[Any]]
    if isinstance(raw, str):
        rows = _rows_of(_panel(raw), is_square)
    else:
        rows = list(map(read_items, read_items(raw)))
    if not rows or not rows[0]:
        raise InputError("the matrix is empty. Write it like [[0, 1], [1, 0]].")
    table = []
    for number, row in enumerate(rows, 1):
        with located(f"row {number}"):
            if len(row) != len(rows[0]):
                raise InputError(
                    f"it has {counted(len(row), 'column')}, but row 1 has {len(rows[0])}. "
                    "Give every row the same length."
                )
            if blank := [i for i, cell in enumerate(row, 1) if isinstance(cell, str) and not cell]:
                raise InputError(f"column {blank[0]} is empty. Write 0 for no weight.")
            table.append(list(map(read_entry, row)))
    return table


def as_array(raw: Any) -> Any:
    """Return pandas' tables and NumPy's matrices as plain arrays, and all else as it is."""
    if hasattr(raw, "columns") and hasattr(raw, "index"):
        require_same_order([*map(str, raw.columns)], [*map(str, raw.index)])
    return np.asarray(raw) if hasattr(raw, "to_numpy") or isinstance(raw, np.ndarray) else raw


def read_matrix(raw: object, is_square: bool = True) -> Matrix:
    if isinstance(raw, Matrix):
        return raw
    raw = as_array(raw)
    if isinstance(raw, np.ndarray) and raw.ndim == 2 and raw.size:
        if raw.dtype.kind in "iu":
            return Matrix(raw)
        if raw.dtype.kind == "f" and np.isfinite(raw).all():
            distinct, places = np.unique(raw, return_inverse=True)
            return matrix_of(map(_entry, read_items(distinct)), places.reshape(raw.shape))
    values = []  # A large matrix mostly repeats its entries, so each is read once.

    @lru_cache(maxsize=None, typed=True)
    def place_of(entry: object) -> int:
        values.append(_entry(entry))
        return len(values) - 1

    def hashable_place_of(entry: Any) -> int:
        return place_of(entry if entry.__hash__ else read_parameter(entry))

    rows = read_rows(raw, place_of if isinstance(raw, str) else hashable_place_of, is_square)
    if not is_square and isinstance(raw, str) and _is_bare_table(_panel(raw)):
        for edge in (rows[0], [row[0] for row in rows]):
            numbers = [str(values[place]).removesuffix(".0") for place in edge]
            if len(edge) > 2 and counts_up(numbers):
                raise InputError(
                    f"{', '.join(numbers[:3])} may be headings. Remove them or, if they are "
                    "weights, put the matrix in brackets."
                )
    return matrix_of(values, np.array(rows, np.int64))


def _entry(raw: object) -> Decimal | Parameter:
    """Read a parameter; plain decimals, of which there may be a million, by a shorter way."""
    raw = _as_typed(raw)
    if type(raw) is float and isfinite(raw):
        return Decimal(repr(raw))
    if type(raw) in (str, Decimal) and _SHORT_DECIMAL.fullmatch(text := str(raw)):
        return Decimal(text)
    return read_parameter(raw)


def matrix_of(values: Iterable[Decimal | Parameter], places: np.ndarray) -> Matrix:
    """Return the matrix whose entries are the `values` at `places`."""
    row = Matrix.of([values])
    return Matrix(row.numerators[0][places], row.denominator)


def vector_cells(text: str, size: int | None = None) -> list[str]:
    """Return the entries of a row or a column, with its factor applied and without its name."""
    panel = _panel(text)
    plain = plain_table(text).strip()
    if not re.search(r"[\n=]|[\])] *[.'^*/]|[-\d*(] *\[", plain):
        return read_items(plain, size)
    # With commas between its cells this would be a matrix, so they are decimal commas.
    if column := _COLUMN_WITH_COMMAS.fullmatch(plain):
        cells = column["cells"].replace(";", " ").split()
        if column["name"] or ";" in plain or not counts_up([x.partition(",")[0] for x in cells]):
            return cells
    rows = _rows_of(panel, is_square=False)
    is_wrapped = panel.is_enclosed and plain.count("[") == 1 and ";" not in plain.rstrip(";")
    if len(rows) > 1 and max(map(len, rows)) > 1 and not is_wrapped:
        raise InputError("this is a matrix. Give one row or one column of numbers.")
    return [cell for row in rows for cell in row]


def read_vector(raw: object, size: int | None = None) -> tuple[Parameter, ...]:
    """Read a row or a column of parameters."""
    items: list[Any] = vector_cells(raw, size) if isinstance(raw, str) else read_items(raw, size)
    if items and all(isinstance(row, list | tuple) for row in items):
        if len(items) > 1 and any(len(row) > 1 for row in items):
            raise InputError("this is a matrix. Give one row or one column of numbers.")
        items = [item for row in items for item in row]
    if size is not None and len(items) != size:
        raise InputError(f"it has {len(items)} entries, but {size} are needed. Give one per unit.")
    return tuple(read_parameter(_as_typed(item)) for item in items)
