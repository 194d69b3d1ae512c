"""Patterns as people keep them: states, rows of numbers and pictures."""

import re
from collections import Counter
from itertools import groupby
from typing import Any

from hopmap.errors import InputError, located
from hopmap.notation.cells import counts_up, refuse_bracketed, refuse_sums
from hopmap.notation.lists import read_items
from hopmap.notation.markup import COMMENT
from hopmap.notation.numbers import plain_number, shortened
from hopmap.notation.pictures import Picture, Shape, ink_of, is_pbm, read_drawn, read_pbm
from hopmap.notation.plain import bracketed_matrices, plain_text
from hopmap.notation.states import Coding, State, read_state, read_states

__all__ = ["Shape", "read_patterns"]

_MARKS = re.compile(r"[01]+|[-+]+|[○●]+")
_LABEL = re.compile(r"[ \t,;]+((?:[^\W\d]+ )?[^\s,;=:]+ ?[=:])")
_MATRIX = re.compile(r"\[([^\[\];\n]*[;\n][^\[\]]*)\](\^T|ᵀ|')?")


def read_patterns(
    raw: object, coding: Coding, shape: Shape | None = None
) -> tuple[list[State], Shape | None]:
    """Return the patterns, and their rows and columns if they are pictures.

    >>> read_patterns("##\\n#.\\n\\n.#\\n.#", Coding.BINARY)
    (['1110', '0101'], (2, 2))
    """
    found = (
        _from_text(raw, coding, shape) if isinstance(raw, str) else _from_list(raw, coding, shape)
    )
    if not found:
        raise InputError('there are none. Write them like ["011", "101"].')
    sides = {(len(picture), len(picture[0])) for picture in found if len(picture) > 1}
    if len(sides | ({shape} if shape else set())) > 1:
        named = " and ".join(f"{r} by {c}" for r, c in sorted(sides | {shape or min(sides)}))
        raise InputError(f"the pictures' shapes differ: {named}. Make them all the same.")
    shape = shape or next(iter(sides), None)
    patterns: list[State] = []
    size = shape[0] * shape[1] if shape else len(found[0][0])
    for number, picture in enumerate(found, 1):
        with located(f"pattern {number}"):
            patterns.append(read_state("".join(picture), coding, size))
    return patterns, shape


def _from_list(raw: object, coding: Coding, shape: Shape | None) -> list[Picture]:
    items: list[Any] = read_items(raw)
    if all(not isinstance(item, list | tuple) and len(str(item)) < 3 for item in items):
        return [[state] for state in read_states(items, coding)]
    found: list[Picture] = []
    for number, item in enumerate(items, 1):
        with located(f"pattern {number}"):
            rows = [item] if isinstance(item, str) else read_items(item)
            if not rows:
                raise InputError("it is empty. Give one value for each unit.")
            text = "\n".join(rows) if all(isinstance(row, str) for row in rows) else ""
            if is_pbm(text) or ink_of(text):
                found += _from_text(text, coding, shape)
            elif "\n" in text.strip() and isinstance(item, str):
                found.append([row for block in _blocks(text, coding) for row in block])
            elif all(isinstance(row, list | tuple) or len(_cell(row)) > 1 for row in rows):
                found.append([read_state(row, coding) for row in rows])
            else:
                found.append([read_state(item, coding)])
    return found


def _from_text(text: str, coding: Coding, shape: Shape | None) -> list[Picture]:
    text = "\n".join(text.splitlines())
    if is_pbm(text):
        return read_pbm(text)
    if ink := ink_of(text):
        return read_drawn(text, ink, shape)
    text = _one_to_a_line(bracketed_matrices(plain_text(text)))
    if "\n" not in text.strip() and not re.search("[=:]", text):
        return [[state] for state in read_states(text, coding)]
    blocks = _blocks(text, coding)
    rows = [row for block in blocks for row in block]
    if shape and rows and len(rows[0]) == shape[1]:
        return [rows[start : start + shape[0]] for start in range(0, len(rows), shape[0])]
    if (
        not shape
        and len(blocks) > 1
        and {len(block) for block in blocks} == {len(blocks[0])} != {1}
    ):
        height, width = len(blocks[0]), len(rows[0])
        raise InputError(
            f"these may be {len(blocks)} pictures or {len(rows)} patterns, one to a row. Give "
            f"shape = [{height}, {width}] for pictures, or remove the empty lines."
        )
    return [[row] for row in rows]


def _one_to_a_line(text: str) -> str:
    """Part named patterns that share a line, and the rows of a matrix as MATLAB writes it."""
    matrices = [] if re.search(r"\[\s*\[", text) else _MATRIX.findall(text)

    def laid_out(matrix: re.Match[str]) -> str:
        rows = [row for line in re.split("[;\n]", matrix[1]) if (row := _cells(line))]
        if matrix[2] and len(set(map(len, rows))) == 1:
            rows = [list(column) for column in zip(*rows, strict=True)]
        # Each of several matrices is a picture, and a column is one pattern.
        is_one = len(matrices) > 1 or all(len("".join(row)) == 1 for row in rows)
        return "[" + (" " if is_one else "\n").join(map(" ".join, rows)) + "]"

    text = _MATRIX.sub(laid_out, text) if matrices else text
    text = re.sub(r"(?<=[^)\]][)\]])(\^T|ᵀ)", "", text)
    text = re.sub(r"^[^=:\n]*[=:](?=[^=:\n]*[)\]][ ,;]*[(\[][^=:\n]*$)", "", text)  # A set's name.
    return "\n".join(
        _LABEL.sub(r"\n\1", line) if len(re.findall("[=:]", line)) > 1 else line
        for line in text.splitlines()
    )


def _cell(item: object) -> str:
    """Return one unit's value as one character; anything else stays as it is."""
    text = str(item).strip()
    number = None if _MARKS.fullmatch(text) else plain_number(text)
    value = {"true": 1, "false": 0}.get(text.lower(), number.value if number else None)
    return {1: "1", 0: "0", -1: "-", None: text}.get(value, text)


def _cells(line: str) -> list[str]:
    values = re.split("[=:]", re.sub(f"^```.*|{COMMENT}", "", line))[-1]
    if re.search(r"[,;\t]", values):
        refuse_bracketed(re.split(r"[,;\t]", values))
    if re.search(r"\d[,;\t] *[,;\t]+ *[-+\d]|^[^\W\d]\w*[,;\t]{2}[-+\d]", values):
        raise InputError(f"'{shortened(line)}' has an empty cell. Give every unit a value.")
    separators = r"\s;|()\[\]{}\"'" + ("" if re.search(r"\d[;\t]|\d,0 ", values) else ",")
    return [_cell(cell) for cell in re.findall(f"[^{separators}]+", values) if cell.strip(",")]


def _blocks(text: str, coding: Coding) -> list[list[str]]:
    """Return the rows of states, grouped by empty lines, without titles, headings and labels."""
    text = re.sub(r"(?m)^[-|: ]*\|[-|: ]*---[-|: ]*\n", "", plain_text(text))
    if re.search(r"\[\s*\[", text):  # NumPy breaks long rows.
        text = re.sub(r"\[([^\[\]]*)\],?\s?", lambda row: " ".join(row[1].split()) + "\n", text)
    if re.search(r"(?m)^[-,; \t]*-[-,; \t]*$", text) and re.search(r"-1|\b0", text):
        raise InputError("a row of dashes stands among numbers. Remove it, or write it as numbers.")
    lines = [_cells(line) for line in text.splitlines()]
    header = next((cells for cells in lines if len(cells) > 2 and _is_header(cells)), [])
    lines = [[] if cells is header else cells for cells in lines]
    data = [cells for cells in lines if any(map(_MARKS.fullmatch, cells))]
    while header and data and all(re.fullmatch(r"[^\W\d]\w*", cells[-1]) for cells in data):
        for cells in data:  # A last column of names or notes.
            cells.pop()
    _require_whole_columns(header, data)
    index = [cells[0] for cells in data if len(cells) > 1]
    if index and counts_up(index) and ("2" in index or len(data[0]) == len(header) + 1):
        lines = [cells[1:] for cells in lines]
    marks = [[cell for cell in cells if _MARKS.fullmatch(cell)] for cells in lines]
    lengths = Counter(len("".join(cells)) for cells in reversed(marks) if cells)
    usual = lengths.most_common(1)[0][0] if lengths else 0
    rows: list[list[State]] = []
    for number, (cells, kept) in enumerate(zip(lines, marks, strict=True), 1):
        is_prose = any(re.search(r"[^\W\d]", cell) for cell in cells)
        if not cells or (is_prose and 2 * len("".join(kept)) <= usual):
            rows.append([])
            continue
        with located(f"line {number}"):
            refuse_sums(cells[0])
            labels = cells[: len(cells) - len(kept)]
            if len("".join(kept)) < usual:  # Some of the words stand where values should.
                labels = labels[: max(len(cells) - usual, 0)]
            if cells[len(labels) :] != kept or (labels and not is_prose):
                odd = next(cell for cell in reversed(cells) if cell not in kept)
                raise InputError(
                    f"'{shortened(odd)}' is not a unit's value. Use 0 and 1, or -1 and 1."
                )
            rows.append(read_states(kept, coding))
    return [[s for row in block for s in row] for filled, block in groupby(rows, bool) if filled]


def _require_whole_columns(header: list[str], data: list[list[str]]) -> None:
    """Headings such as u1, u2, u3 say how many units there are, and in which order."""
    found = [m for cell in header if (m := re.fullmatch(r"([^\W\d]+)(\d{1,9})", cell))]
    if len(found) < 3 or len({match[1] for match in found}) > 1:
        return
    if found != sorted(found, key=lambda match: int(match[2])):
        named = shortened(", ".join(match[0] for match in found))
        raise InputError(f"the columns are headed {named}. Put them in the order of the units.")
    if data and all(len("".join(filter(_MARKS.fullmatch, row))) == len(found) - 1 for row in data):
        raise InputError(
            f"the column '{found[-1][0]}' is empty. Fill it in, or remove its heading."
        )


def _is_header(cells: list[str]) -> bool:
    return counts_up(cells) or not any(map(_MARKS.fullmatch, cells))
