"""Matrices and vectors from lists, arrays, or text as people paste it."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from itertools import chain, count
from math import isfinite
from typing import Any, TypeVar

import numpy as np

from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter
from hopmap.read.headings import (
    Cells,
    counts_up,
    header_and_body,
    require_same_order,
    without_headings,
)
from hopmap.read.numbers import read_parameter, read_rational
from hopmap.read.plain import has_any, plain_table
from hopmap.read.tables import (
    Panel,
    is_changed_list,
    read_each,
    read_items,
    read_panels,
    require_plain_name,
    unclear,
)
from hopmap.text.style import counted

Entry = TypeVar("Entry")

_MOST_PLACES = 100
_SHORT_DECIMAL = re.compile(r"-?\d{1,40}(?:[.,]\d{0,40})?(?:[eE][-+]?\d{1,3})?", re.ASCII)
_SAVED_FLOAT = re.compile(r"-?\d{1,40}\.\d{18,60}(?:e[-+]\d{2,3})?", re.ASCII)
_COLUMN_WITH_COMMAS = re.compile(
    r"(?P<name>[^\W\d][^,;\t\n=]*[\n=]\s*)?\(?"
    r"(?P<cells>(?:-?\d++(?:,\d++)?(?: *[;\n]\s*))++-?\d+(?:,\d+)?)\)?"
)


class Arrays(dict[str, np.ndarray]):
    """The arrays of a file that holds several, by name."""


def as_array(raw: Any) -> Any:
    """Return pandas' tables and NumPy's matrices as plain arrays, and all else as it is."""
    if isinstance(raw, Arrays):
        raise InputError(f"it must hold one array, but has: {', '.join(raw)}. Save that one alone.")
    if hasattr(raw, "toarray"):  # SciPy's sparse matrices.
        return raw.toarray()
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
    panel = _panel(raw) if isinstance(raw, str) else None
    rows = _rectangle(_rows_of(panel, is_square) if panel else map(read_items, read_items(raw)))
    matrix = _entries(rows)
    if panel and not is_square and _is_bare_table(panel):
        for edge in (matrix[0], matrix.transposed()[0]):
            if len(edge) > 2 and counts_up(numbers := list(map(str, edge))):
                raise InputError(
                    f"{', '.join(numbers[:3])} may be headings. Remove them or, if they are "
                    "weights, put the matrix in brackets."
                )
    return matrix


def numeric(weights: Matrix) -> Matrix:
    if weights.is_symbolic:
        raise InputError("only a discrete Hopfield net may have unknowns. Give numbers.")
    return weights


def read_rows(raw: object, read_entry: Callable[[Any], Entry]) -> list[list[Entry]]:
    r"""Read a rectangular table of entries.

    >>> read_rows(r"W = \frac{1}{2} \begin{pmatrix} 0 & 3 \\ 3 & 0 \end{pmatrix}", str)
    [['0', '3/2'], ['3/2', '0']]
    """
    rows = _rows_of(_panel(raw)) if isinstance(raw, str) else map(read_items, read_items(raw))
    return read_each("row", _rectangle(rows), lambda row: list(map(read_entry, row)))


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


def read_numbers(raw: object, size: int | None = None) -> tuple[Fraction, ...]:
    """Read a vector without unknowns."""
    if not (numbers := tuple(map(read_rational, read_vector(raw, size)))):
        raise InputError("it is empty. Give one number for each unit.")
    return numbers


def vector_cells(text: str, size: int | None = None) -> list[str]:
    """Return the entries of a row or a column, with its factor applied and without its name."""
    panel = _panel(text)
    plain = plain_table(text).strip()
    if not (is_changed_list(plain) or has_any(plain[1:], "\n=[")):
        return read_items(plain, size)
    # With commas between its cells this would be a matrix, so they are decimal commas.
    if column := _COLUMN_WITH_COMMAS.fullmatch(plain):
        cells = column["cells"].replace(";", " ").split()
        if column["name"] or ";" in plain or not counts_up([x.partition(",")[0] for x in cells]):
            return cells
    rows = _rows_of(panel)
    is_wrapped = panel.is_enclosed and plain.count("[") == 1 and ";" not in plain.rstrip(";")
    if len(rows) > 1 and max(map(len, rows)) > 1 and not is_wrapped:
        raise InputError("this is a matrix. Give one row or one column of numbers.")
    return [cell for row in rows for cell in row]


def _panel(text: str) -> Panel:
    """Return the one table in a text."""
    panel, *others = read_panels(text)
    if others:
        raise unclear(others[0].label or "the second matrix")
    for label in (panel.label, *(row.label for row in panel.lines)):
        require_plain_name(label)
    named = (row.label for row in panel.lines if row.label and row.cells)
    indices = ["".join(filter(str.isdecimal, label)) for label in named]
    if len(indices) > 1 and all(indices) and not counts_up(indices):
        raise InputError("its rows are not named in the order of the units. Give unit 1 first.")
    return panel


def _is_bare_table(panel: Panel) -> bool:
    """Text in brackets or on one line never has headings."""
    return not panel.is_enclosed and len({line.number for line in panel.lines if line.cells}) > 1


def _rows_of(panel: Panel, is_square: bool = False) -> Cells:
    if not _is_bare_table(panel):
        return panel.rows
    return without_headings(*header_and_body(panel.rows), is_square)


def _rectangle(given: Iterable[list[Any]]) -> list[list[Any]]:
    if not (rows := list(given)) or not rows[0]:
        raise InputError("the matrix is empty. Write it like [[0, 1], [1, 0]].")
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"row {number}: it has {counted(len(row), 'column')}, but row 1 has "
                f"{len(rows[0])}. Give every row the same length."
            )
        if set(map(type, row)) == {str} and "" in row:
            column = row.index("") + 1
            raise InputError(f"row {number}: column {column} is empty. Write 0 for no weight.")
    return rows


# Entries, of which there may be a million.


def _entries(rows: list[list[Any]]) -> Matrix:
    """A large matrix mostly repeats its entries, so each is read once."""
    cells = list(chain.from_iterable(rows))
    types = set(map(type, cells))
    # Among other types, equal cells may mean different things: True and 1, or 0.1 and its Fraction.
    if types <= {str, int, float} or types <= {str, int, Decimal, Fraction}:
        firsts: dict[object, int] = {}
        _, places = np.unique(list(map(firsts.setdefault, cells, count())), return_inverse=True)
        with suppress(InputError):  # The slower way below says in which row.
            values = _saved_by_numpy(list(firsts)) or map(_entry, firsts)
            return matrix_of(values, places.reshape(len(rows), -1))
    return Matrix.of(read_rows(rows, _entry))


def _saved_by_numpy(cells: list[Any]) -> list[Decimal] | None:
    """Read at once what `_entry` would, if all the cells are as savetxt writes them by default."""
    if not (isinstance(cells[0], str) and _SAVED_FLOAT.fullmatch(cells[0])):
        return None
    with suppress(ValueError, OverflowError, TypeError):
        numbers = list(map(float, cells))
        printed = " ".join(["%.18e"] * len(cells)) % tuple(numbers)
        if isfinite(sum(numbers)) and printed == " ".join(cells):
            return list(map(Decimal, map(repr, numbers)))
    return None


def _entry(raw: object) -> Decimal | Parameter:
    """Read a parameter; a plain decimal by a shorter way."""
    raw = _as_typed(raw)
    if type(raw) is float and isfinite(raw):
        return Decimal(repr(raw))
    if type(raw) in (str, Decimal) and _SHORT_DECIMAL.fullmatch(text := str(raw)):
        return Decimal(text.replace(",", "."))
    return read_parameter(raw)


def _as_typed(entry: object) -> object:
    """NumPy's savetxt writes the float 0.1 as 1.000000000000000056e-01, and it means 0.1."""
    if isinstance(entry, str) and _SAVED_FLOAT.fullmatch(entry) and is_printed(float(entry), entry):
        return float(entry)
    return entry


def is_printed(number: float | np.floating, text: str) -> bool:
    """Whether `text` is `number`, rounded to so many digits."""
    digits = len(text.lower().partition("e")[0].replace(".", "").lstrip("-0"))
    printed = f"{float(number):.{max(digits - 1, 0)}e}"
    return printed == text or Decimal(printed) == Decimal(text)


def matrix_of(values: Iterable[Decimal | Parameter], places: np.ndarray) -> Matrix:
    """Return the matrix whose entries are the `values` at `places`."""
    distinct: list[Any] = list(values)
    if set(map(type, distinct)) == {Decimal}:  # A power of ten makes them whole.
        with localcontext(prec=MAX_PREC):
            finest = int(sum(distinct, Decimal(0)).as_tuple().exponent)  # That of any term.
            scale = Decimal(10) ** -finest
            if scale <= 10**_MOST_PLACES:
                numerators = np.fromiter(map(int, map(scale.__mul__, distinct)), object)
                return Matrix(numerators[places], int(scale))
    row = Matrix.of([distinct])
    return Matrix(row.numerators[0][places], row.denominator)
