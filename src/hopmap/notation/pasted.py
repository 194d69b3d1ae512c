"""Matrices and vectors as people paste them."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from hopmap.errors import InputError, located
from hopmap.notation.lists import read_items
from hopmap.notation.matrix import Matrix
from hopmap.notation.numbers import read_parameter
from hopmap.notation.polynomial import Parameter

Entry = TypeVar("Entry")


def read_rows(raw: object, read_entry: Callable[[Any], Entry]) -> list[list[Entry]]:
    """Read a rectangular table of entries."""
    rows = [read_items(row) for row in read_items(raw)]
    if not rows or not rows[0]:
        raise InputError("the matrix is empty. Write it like [[0, 1], [1, 0]].")
    table = []
    for number, row in enumerate(rows, 1):
        with located(f"row {number}"):
            if len(row) != len(rows[0]):
                raise InputError(
                    f"it has {len(row)} entries, but row 1 has {len(rows[0])}. "
                    "Give every row the same length."
                )
            table.append([read_entry(entry) for entry in row])
    return table


def read_matrix(raw: object) -> Matrix:
    if isinstance(raw, Matrix):
        return raw
    if isinstance(raw, np.ndarray) and raw.dtype.kind in "iu" and raw.ndim == 2 and raw.size:
        return Matrix(raw)
    return Matrix.of(read_rows(raw, read_parameter))


def read_vector(raw: object, size: int | None = None) -> tuple[Parameter, ...]:
    items = read_items(raw, size)
    if size is not None and len(items) != size:
        raise InputError(f"it has {len(items)} entries, but {size} are needed. Give one per unit.")
    return tuple(map(read_parameter, items))
