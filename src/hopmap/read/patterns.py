"""Patterns as people keep them: states, rows of numbers and pictures."""

import re
from collections import Counter
from functools import lru_cache
from itertools import groupby
from typing import Any

from hopmap.errors import InputError, located
from hopmap.exact.states import Coding, State
from hopmap.read.cells import counts_up, refuse_bracketed, refuse_bullets, refuse_sums
from hopmap.read.lists import read_items
from hopmap.read.markup import COMMENT, WRAPPER, stripped
from hopmap.read.numbers import plain_number, shortened
from hopmap.read.pictures import Picture, Shape, ink_of, is_pbm, read_drawn, read_pbm
from hopmap.read.plain import bracketed_matrices, plain_text
from hopmap.read.states import read_state, read_states

__all__ = ["Shape", "read_patterns"]

_MARKS = re.compile(r"[01]+|[-+]+|[○●]+")
_LABEL = re.compile(r"(?<![ \t,;])[ \t,;]+((?:[^\W\d]+ )?[^\s,;=:]+ ?[=:])")
_MATRIX = re.compile(r"\[([^\[\];\n]*+[;\n][^\[\]]*+)\](\^T|ᵀ|\.?'|\)?\.T)?")
_NESTED = re.compile(r"\[\s*+((?:[\s,;]*+\[[^\[\];]*+\])++)[\s,;]*\]")
_VALUES = re.compile(r"\((?=[^()]*[\s,;])([-+\d.\s,;\[\]]++)\)")
_CHANGE = re.compile(
    r"(?<![\w.])[\w.]++[(\[]\(? *[\[{]|[-+*] ?[(\[]+[-+\d]|\} *// *\w+|\{\"?\d+\"?: ?[\[{]|<td"
)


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
            elif all(isinstance(row, list | tuple) or len(_cell(str(row))) > 1 for row in rows):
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
    text = _one_to_a_line(_as_in_matlab(text))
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


def _as_in_matlab(text: str) -> str:
    """Write the matrices of LaTeX, NumPy and Mathematica as ``[1 0; 0 1]``."""
    text = "\n".join(stripped(text).lines) if r"\begin{tabular}" in text else text
    text = re.sub(r"Out ?\[\d+\]|,?\s{0,40}dtype=[\w.]+", "", bracketed_matrices(plain_text(text)))
    text = re.sub(rf"\b{WRAPPER}\((?=\s*\[)", "", text)
    if change := _CHANGE.search(re.sub(r"[#%].*|// *\w+Form", "", text)):
        raise InputError(
            f"cannot tell what '{shortened(change[0])}' does. Give the patterns alone."
        )
    text = re.sub(COMMENT, "", text, flags=re.MULTILINE)
    refuse_bullets(text.splitlines())
    text = re.sub(r"(?<![^\s,;(\[])([-+]) (?=1)", r"\1", text)
    for _depth in ("row", "picture", "set"):
        text = _VALUES.sub(r"[\1]", text)
    if re.search(r"\{\s*\{", text):
        text = text.replace("{", "[").replace("}", "]")
    return _NESTED.sub(lambda m: re.sub(r"\][ ,;]*\[", ";", " ".join(m[1].split())), text)


def _one_to_a_line(text: str) -> str:
    """Part the patterns that share a line, and the rows of a matrix."""
    are_several = len(_MATRIX.findall(text)) > 1 or bool(re.search(r"\[\s*\[", text))

    def laid_out(matrix: re.Match[str]) -> str:
        rows = [row for line in re.split("[;\n]", matrix[1]) if (row := _cells(line))]
        if matrix[2] and len(set(map(len, rows))) == 1:
            rows = [list(column) for column in zip(*rows, strict=True)]
        # Each of several matrices is a picture, and a column is one pattern.
        is_one = are_several or all(len("".join(row)) == 1 for row in rows)
        lines = (" ".join("-1" if cell == "-" else cell for cell in row) for row in rows)
        return "[" + (" " if is_one else "\n").join(lines) + "]"

    text = _MATRIX.sub(laid_out, text)
    text = re.sub(r"(?<=[^)\]][)\]])(\^T|ᵀ)", "", text)
    text = re.sub(r"(?<=[)\]])'?[ ,;]*(and )?(?=[(\[])", "\n", text)
    text = re.sub(r"([01] +[-+]?[01]|[01],[-+]?[01],[-+]?[01]) *;(?= *[-+\d])", "\\1\n", text)
    return "\n".join(
        _LABEL.sub(r"\n\1", line) if len(re.findall("[=:]", line)) > 1 else line
        for line in text.splitlines()
    )


@lru_cache(maxsize=256)
def _cell(item: str) -> str:
    """Return one unit's value as one character; anything else stays as it is."""
    text = item.strip()
    number = None if _MARKS.fullmatch(text) else plain_number(text)
    value = {"true": 1, "false": 0}.get(text.lower(), number.value if number else None)
    return {1: "1", 0: "0", -1: "-", None: text}.get(value, text)


def _cells(line: str) -> list[str]:
    values = re.split("[=:]", re.sub(f"^```.*|{COMMENT}", "", line))[-1].rstrip(" \t;")
    if re.search(r"[,;\t]", values):
        refuse_bracketed(re.split(r"[,;\t]", values))
    if re.search(r"\d[,;\t] *[,;\t]+ *[-+\d]|^[^\W\d]\w*[,;\t]{2}[-+\d]", values):
        raise InputError(f"'{shortened(line)}' has an empty cell. Give every unit a value.")
    separators = r"\s;|()\[\]{}\"'" + ("" if re.search(r"\d[;\t]|\d,0 ", values) else ",")
    return [_cell(cell) for cell in re.findall(f"[^{separators}]+", values) if cell.strip(",")]


def _blocks(text: str, coding: Coding) -> list[list[str]]:
    """Return the rows of states, grouped by empty lines, without titles, headings and labels."""
    text = re.sub(r"(?m)^(?=.*\|)(?=.*---)[-|: ]*\n", "", plain_text(text))
    if re.search(r"(?m)^[,; \t]*-[-,; \t]*$", text) and re.search(r"-1|\b0", text):
        raise InputError("a row of dashes stands among numbers. Remove it, or write it as numbers.")
    lines = [_cells(line) for line in text.splitlines()]
    header = next((cells for cells in lines if len(cells) > 2 and _is_header(cells)), [])
    if lines[1:] and lines[0] == ["0", "1"] and lines[1] and _is_word(lines[1][0]):
        header = lines[0]
    lines = [[] if cells is header else cells for cells in lines]
    data = [cells for cells in lines if any(map(_MARKS.fullmatch, cells))]
    while header and data and all(re.fullmatch(r"[^\W\d]\w*", cells[-1]) for cells in data):
        for cells in data:  # A last column of names or notes.
            cells.pop()
    if len(named := [cells for cells in data if len(cells) > 2]) > 1 and _are_numbered(named):
        for cells in named:
            del cells[1]
    index, units = [cells[0] for cells in data if len(cells) > 1], _count_units(header)
    if index and counts_up(index) and ("2" in index or len(data[0]) == (units or len(header)) + 1):
        lines = [cells[1:] for cells in lines]
    marks = [[cell for cell in cells if _MARKS.fullmatch(cell)] for cells in lines]
    lengths = Counter(len("".join(cells)) for cells in reversed(marks) if cells)
    usual = lengths.most_common(1)[0][0] if lengths else 0
    if units and 0 < usual < units:
        raise InputError(f"the column '{header[-1]}' is empty. Fill it in, or remove its heading.")
    if units and usual > units:
        raise InputError(f"{units} columns are headed as units, not {usual}. Remove the others.")
    whole = (cells for cells in marks if len("".join(cells)) == usual)
    if {"0", "-"} <= {cell for cells in whole for cell in cells}:
        raise InputError("this mixes 0 and -1. Use one of them for off.")
    rows: list[list[State]] = []
    is_assigned = [re.match(r" *[^\s=]+ *=", line) for line in text.splitlines()]
    for number, (cells, kept) in enumerate(zip(lines, marks, strict=True), 1):
        is_prose = any(map(_is_word, set(cells))) and not is_assigned[number - 1]
        if not cells or (is_prose and 2 * len("".join(kept)) <= usual):
            rows.append([])
            continue
        with located(f"line {number}"):
            refuse_sums(cells[0])
            labels = cells[: len(cells) - len(kept)]
            if len("".join(kept)) < usual:  # Some of the words stand where values should.
                labels = labels[: max(len(cells) - usual, 0)]
            if cells[len(labels) :] != kept or (labels and not is_prose):
                odd = next(cell for cell in reversed(cells) if not _MARKS.fullmatch(cell))
                raise InputError(
                    f"'{shortened(odd)}' is not a unit's value. Use 0 and 1, or -1 and 1."
                )
            is_one = len(row := "".join(kept)) == len(kept) == usual and row.isascii()
            rows.append([coding.recoded(row)] if is_one else read_states(kept, coding))
    return [[s for row in block for s in row] for filled, block in groupby(rows, bool) if filled]


def _count_units(header: list[str]) -> int:
    """Headings such as u1, u2, u3 say how many units there are, and in which order."""
    if counts_up(header[1:]) and header[3:] and not counts_up(header):
        return len(header) - 1
    found = [m for cell in header if (m := re.fullmatch(r"([^\W\d]+)(\d{1,9})", cell))]
    if len(found) < 3 or len({match[1] for match in found}) > 1:
        return 0
    if found != sorted(found, key=lambda match: int(match[2])):
        named = shortened(", ".join(match[0] for match in found))
        raise InputError(f"the columns are headed {named}. Put them in the order of the units.")
    return len(found)


def _are_numbered(rows: list[list[str]]) -> bool:
    """Whether they begin like Digit 0, Digit 1, ..., where the number is no unit."""
    names = {row[0] for row in rows}
    return len(names) == 1 and _is_word(*names) and counts_up([row[1] for row in rows])


def _is_word(cell: str) -> bool:
    """Whether it has letters, other than those that are mistyped for 0 and 1."""
    return bool(re.search(r"[^\W\d]", cell)) and not re.fullmatch(r"(?=.*\d)[01OoIl]{3,}", cell)


def _is_header(cells: list[str]) -> bool:
    is_numbered = counts_up(cells) or (len(cells) > 3 and counts_up(cells[1:]))
    return is_numbered or not any(map(_MARKS.fullmatch, cells))
