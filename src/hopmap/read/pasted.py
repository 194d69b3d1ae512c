"""Matrices and vectors from lists, arrays, or text as people paste it."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from hopmap.errors import InputError, located
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter
from hopmap.read import cells
from hopmap.read.lists import read_items
from hopmap.read.markup import stripped
from hopmap.read.numbers import read_parameter, read_rational
from hopmap.text.style import counted

Entry = TypeVar("Entry")

_SHORT_DECIMAL = re.compile(r"-?\d{1,40}(?:\.\d{0,40})?(?:[eE][-+]?\d{1,3})?", re.ASCII)
_TABLE = re.compile(r"\A[^\n\[({]*\n[^\[({]+\Z|\\begin\{tabular")
_SAVED_FLOAT = re.compile(r"(?<![\d.])\d\.\d{18}e[-+]\d{2,3}(?!\d)", re.ASCII)


def _as_typed(text: str) -> str:
    """NumPy's savetxt writes the float 0.1 as 1.000000000000000056e-01, and it means 0.1."""

    def shortest(saved: re.Match[str]) -> str:
        number = float(saved[0])
        return repr(number) if f"{number:.18e}" == saved[0] else saved[0]

    return _SAVED_FLOAT.sub(shortest, text) if "e" in text else text


def _text_rows(text: str, is_square: bool = False) -> list[list[Any]]:
    pasted = stripped(_as_typed(text))
    rows = cells.split_cells(pasted.lines)
    if not pasted.is_enclosed and len(pasted.lines) > 1:
        cells.refuse_bullets(pasted.lines)
        rows = cells.without_headings(rows, is_square)
    if (factor := read_rational(pasted.factor)) != 1:
        rows = [[read_parameter(cell) * factor for cell in row] for row in rows]  # type: ignore[misc]
    if pasted.is_transposed and len(set(map(len, rows))) == 1:
        return [list(column) for column in zip(*rows, strict=True)]
    return rows


def read_rows(
    raw: object, read_entry: Callable[[Any], Entry], is_square: bool = False
) -> list[list[Entry]]:
    r"""Read a rectangular table of entries.

    >>> read_rows(r"W = \frac{1}{2} \begin{pmatrix} 0 & 3 \\ 3 & 0 \end{pmatrix}", str)
    [['0', '3/2'], ['3/2', '0']]
    """
    if isinstance(raw, str):
        rows = _text_rows(raw, is_square)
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
        cells.require_same_order([*map(str, raw.columns)], [*map(str, raw.index)])
    return np.asarray(raw) if hasattr(raw, "to_numpy") or isinstance(raw, np.ndarray) else raw


def read_matrix(raw: object, is_square: bool = True) -> Matrix:
    if isinstance(raw, Matrix):
        return raw
    raw = as_array(raw)
    if isinstance(raw, np.ndarray) and raw.ndim == 2 and raw.size:
        if raw.dtype.kind in "iu":
            return Matrix(np.asarray(raw))
        if raw.dtype.kind == "f" and np.isfinite(raw).all():
            distinct, places = np.unique(np.asarray(raw), return_inverse=True)
            row = read_matrix([distinct])
            return Matrix(row.numerators[0][places.reshape(raw.shape)], row.denominator)
    # A large matrix holds plain decimals, or repeats a few other entries.
    read_known = lru_cache(maxsize=None, typed=True)(read_parameter)

    def read_entry(entry: Any) -> int | Decimal | Parameter:
        if type(entry) is int:
            return entry
        if type(entry) in (str, float, Decimal) and _SHORT_DECIMAL.fullmatch(text := str(entry)):
            return Decimal(text)
        return read_known(entry) if entry.__hash__ else read_parameter(entry)

    rows = read_rows(raw, read_entry, is_square)
    if not is_square and isinstance(raw, str) and _TABLE.search(raw):
        for edge in (rows[0], [row[0] for row in rows]):
            if len(edge) > 2 and cells.counts_up([str(cell).removesuffix(".0") for cell in edge]):
                raise InputError(
                    f"{edge[0]}, {edge[1]}, {edge[2]} may be headings. Remove them or, if they "
                    "are weights, put the matrix in brackets."
                )
    return Matrix.of(rows)


def _on_one_line(text: str) -> str:
    """Join a vector that NumPy has wrapped, or a column with decimal commas."""
    if wrapped := re.fullmatch(r"([^\[\]#%]*)(\[[^\[\];#%]*\]\)?\s*)", text):
        return wrapped[1] + " ".join(wrapped[2].replace("...\n", "").split())
    column = re.fullmatch(r"([^\W\d][^,;\t\n]*\n)?((?:[-−]?\d++(?:,\d++)?\s*+)+)", text.strip())
    index = re.findall(r"(?m)^\d+(?=,)", text)
    if column and len(column[2].splitlines()) > 1 and (column[1] or not cells.counts_up(index)):
        return " ".join(column[2].split()).replace(",", ".")
    return text


def read_vector(raw: object, size: int | None = None) -> tuple[Parameter, ...]:
    """Read a row or a column of parameters."""
    raw = _on_one_line(raw) if isinstance(raw, str) else raw
    if isinstance(raw, str) and re.search(r"[\n=\\]|[-(*]\[|\] ?[*/]|[\])]['^ᵀ]", raw.strip()):
        raw = _text_rows(raw)
    items = read_items(_as_typed(raw) if isinstance(raw, str) else raw, size)
    if items and all(isinstance(row, list | tuple) for row in items):
        if len(items) > 1 and any(len(row) > 1 for row in items):
            raise InputError("this is a matrix. Give one row or one column of numbers.")
        items = [item for row in items for item in row]
    if size is not None and len(items) != size:
        raise InputError(f"it has {len(items)} entries, but {size} are needed. Give one per unit.")
    return tuple(map(read_parameter, items))
