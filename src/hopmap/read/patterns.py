"""Patterns as people keep them: states, rows of numbers and pictures.

- Each row is a pattern, a column is one, and each of several matrices is a picture.
- With a `shape`, rows of its width are grouped into pictures, and a stream is cut into them.
  If only the columns have its size, they are the patterns.
- A picture on one line has a slash between its rows, as in ``##/#.``.
- Words before a row or above a picture are its label. A column that is no unit is refused.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from hopmap.errors import InputError, located
from hopmap.exact.states import Coding, State
from hopmap.read.headings import counts_up, is_number, is_series, refuse_sums, stem
from hopmap.read.labels import NamedText
from hopmap.read.lists import read_items
from hopmap.read.numbers import plain_number, shortened
from hopmap.read.pictures import Picture, Shape, is_drawn, is_pbm, read_pictures
from hopmap.read.states import implied_coding, read_state, read_states
from hopmap.read.tables import Line, Panel, read_panels
from hopmap.read.words import CLASS, INDEX, UNIT, says

_MARKS = re.compile(r"[01]+|[-+]+|[○●]+")
_OUTPUTS = ("y", "out", "output", "result")
_UNITS = ("unit", "neuron", "node", "pixel", "bit")


class Patterns(NamedTuple):
    """States, their rows and columns if they are pictures, and their labels, which may be empty."""

    states: list[State]
    shape: Shape | None
    labels: list[str]


def read_patterns(
    raw: object, coding: Coding, shape: Shape | None = None
) -> tuple[list[State], Shape | None]:
    """Return the patterns, and their rows and columns if they are pictures."""
    return read_labelled_patterns(raw, coding, shape)[:2]


def read_labelled_patterns(raw: object, coding: Coding, shape: Shape | None = None) -> Patterns:
    r"""Read patterns from a text, a list, an array, or a table by name.

    >>> read_labelled_patterns("A\n##\n#.\n\nB\n.#\n.#", Coding.BINARY)
    Patterns(states=['1110', '0101'], shape=(2, 2), labels=['A', 'B'])
    """
    if isinstance(raw, Mapping):
        named = read_labelled_patterns(list(raw.values()), coding, shape)
        if len(named.states) != len(raw):
            raise InputError('a name has several patterns. Give each one, as in T = "+-+".')
        return named._replace(labels=list(map(str, raw)))
    read = _from_text if isinstance(raw, str) else _from_list
    if not (found := read(raw, coding, shape)):  # type: ignore[arg-type]
        raise InputError('there are none. Write them like ["011", "101"].')
    sides = {(len(rows), len(rows[0])) for rows, _ in found if len(rows) > 1}
    if len(sides | ({shape} if shape else set())) > 1:
        sizes = " and ".join(f"{r} by {c}" for r, c in sorted(sides | {shape or min(sides)}))
        raise InputError(f"the pictures' shapes differ: {sizes}. Make them all the same.")
    shape = shape or next(iter(sides), None)
    size = shape[0] * shape[1] if shape else len(found[0].rows[0])
    states = []
    for number, (rows, _) in enumerate(found, 1):
        with located(f"pattern {number}"):
            if len(set(map(len, rows))) > 1:
                raise InputError("its rows differ in length. Give every row the same length.")
            states.append(read_state("".join(rows), coding, size))
    return Patterns(states, shape, [picture.label for picture in found])


def coding_of_patterns(raw: object) -> Coding | None:
    """Return the coding that the values of a text or an array imply. Drawings imply none."""
    if not isinstance(raw, str):
        return Coding.BIPOLAR if (np.asarray(raw) < 0).any() else Coding.BINARY
    if is_pbm(raw) or is_drawn(raw):
        return Coding.BINARY if is_pbm(raw) else None
    lines = (line for panel in read_panels(raw) for line in panel.lines)
    return implied_coding({x for line in lines for x in _values(line) if _MARKS.fullmatch(x)})


def _from_list(raw: object, coding: Coding, shape: Shape | None) -> list[Picture]:
    if isinstance(raw, np.ndarray) and raw.ndim == 3 and raw.shape[:2] == shape != raw.shape[1:]:
        raw = np.moveaxis(raw, 2, 0)  # MATLAB keeps pictures as pages, P(:, :, k).
    items: list[Any] = read_items(raw)
    if all(not isinstance(item, list | tuple) and len(_value(str(item))) < 2 for item in items):
        return _grouped([[Picture([x]) for x in read_states(items, coding)]], shape)
    found: list[Picture] = []
    for number, item in enumerate(items, 1):
        with located(f"pattern {number}"):
            found += _from_item(item, coding, shape)
    return found


def _from_item(item: object, coding: Coding, shape: Shape | None) -> list[Picture]:
    if isinstance(item, NamedText):
        return _from_text(item, coding, shape)
    rows = [item] if isinstance(item, str) else read_items(item)
    if not rows:
        raise InputError("it is empty. Give one value for each unit.")
    text = "\n".join(rows) if all(isinstance(row, str) for row in rows) else ""
    if pictures := read_pictures(text, shape):
        return pictures
    if isinstance(item, str) and "\n" in text.strip():
        return [_picture(panel, coding) for panel in read_panels(text)]
    if all(isinstance(row, list | tuple) or len(_value(str(row))) > 1 for row in rows):
        states: list[str] = [read_state(row, coding) for row in rows]
        return [Picture(states if max(map(len, states)) > 1 else ["".join(states)])]
    return [Picture([read_state(item, coding)])]


def _from_text(text: str, coding: Coding, shape: Shape | None) -> list[Picture]:
    if pictures := read_pictures(text, shape):
        if isinstance(text, NamedText):
            return [picture._replace(label=text.label) for picture in pictures]
        return pictures
    panels = _without_summary(read_panels(text))
    if panels[0].is_member:
        return [_picture(panel, coding) for panel in panels]
    blocks = _blocks(panels[0], coding)
    if panels[0].runs_on and not shape and {len(_value(x)) for x in panels[0].cells} == {1}:
        raise InputError(
            "a comma ends each line, so this may be one pattern or one to a line. Give "
            "shape = [rows, columns] for a picture, or put each pattern in its own brackets."
        )
    if len(blocks) == 1 and all(len(rows[0]) == 1 for rows, _ in blocks[0]):
        blocks = [[Picture(["".join(rows[0] for rows, _ in blocks[0])], blocks[0][0].label)]]
    return _grouped(blocks, shape)


def _without_summary(panels: list[Panel]) -> list[Panel]:
    """Drop a closing ``patterns = [a, b]``, which lists all those before it by name."""
    *before, last = panels
    if before:
        return before if last.cells == [panel.label for panel in before] else panels
    lines = last.lines
    is_listed = len(lines) > 2 and lines[-1].cells == [line.label for line in lines[:-1]]
    return [replace(last, lines=lines[:-1])] if is_listed else panels


def _picture(panel: Panel, coding: Coding) -> Picture:
    rows = [row.rows[0] for block in _blocks(panel, coding) for row in block]
    if not rows:
        raise InputError("it is empty. Give one value for each unit.")
    return Picture(rows, panel.label)


def _grouped(blocks: list[list[Picture]], shape: Shape | None) -> list[Picture]:
    """Return the patterns that blocks of single rows make."""
    found = [row for block in blocks for row in block]
    rows, heights = [row.rows[0] for row in found], {len(block) for block in blocks}
    if not shape and len(blocks) > 1 and len(heights) == 1 and heights != {1}:
        raise InputError(
            f"these may be {len(blocks)} pictures or {len(rows)} patterns, one to a row. Give "
            f"shape = [{len(blocks[0])}, {len(rows[0])}] for pictures, or remove the empty lines."
        )
    if not shape or not rows:
        return found
    (height, width), size = shape, shape[0] * shape[1]
    if len(rows[0]) == width:
        starts = range(0, len(rows), height)
        return [Picture(rows[i : i + height], found[i].label) for i in starts]
    if len(rows) == size and len(set(map(len, rows))) == 1 and len(rows[0]) % size:
        return [Picture(["".join(column)]) for column in zip(*rows, strict=True)]
    is_wrapped = len(set(map(len, rows[:-1]))) == 1 and len(rows[-1]) < len(rows[0]) != size
    rows = ["".join(rows)] if is_wrapped else rows
    if all(len(row) % size == 0 for row in rows) and (is_wrapped or len(rows[0]) > size):
        return [Picture([row[i : i + size]]) for row in rows for i in range(0, len(row), size)]
    return found


@lru_cache(maxsize=256)
def _value(cell: str) -> str:
    """Return one unit's value as one character; anything else stays as it is."""
    text = cell.strip()
    number = None if _MARKS.fullmatch(text) else plain_number(text)
    value = {"true": 1, "false": 0}.get(text.lower(), number.value if number else None)
    return {1: "1", 0: "0", -1: "-", None: text}.get(value, text)


def _values(line: Line) -> list[str]:
    """Return a line's values and words, also where a label has a separator of its own."""
    values = list(map(_value, line.cells))
    if all(map(_MARKS.fullmatch, set(values))):
        return values
    lists = [[_value(part) for part in re.split(r"[\s,]+", cell)] for cell in line.cells]
    if sum(len(parts) > 1 for parts in lists) > 1 and all(map(is_number, line.cells)):
        joined = map("".join, lists)  # Several states, as in 1,-1,1 -1,1,1.
        return [marks.replace("1", "+") if "-" in marks else marks for marks in joined]
    has_decimals = sum(map(is_number, line.cells)) > 1
    cells = zip(values, lists, strict=True)
    return [
        x
        for value, parts in cells
        for x in ([value] if has_decimals and not _is_word(value) else parts)
    ]


def _is_word(cell: str) -> bool:
    """Whether it has letters, other than those that are mistyped for 0 and 1."""
    return bool(re.search(r"[^\W\d]", cell)) and not re.fullmatch(r"(?=.*\d)[01OoIl]{3,}", cell)


def _blocks(panel: Panel, coding: Coding) -> list[list[Picture]]:
    """Return the rows of values with their labels, in the groups that other lines part."""
    lines = panel.lines if panel.is_enclosed else _unit_columns(panel.lines)
    values = list(map(_values, lines))
    widths = Counter(sum(len(x) for x in row if _MARKS.fullmatch(x)) for row in reversed(values))
    usual = next((width for width, _ in widths.most_common() if width), 0)
    _refuse_mixed_notations(lines)
    alone = [line.cells[0] for line in lines if len(line.cells) == 1 and len(line.cells[0]) < 3]
    titles = alone if usual > 2 and len(alone) > 1 and counts_up(alone) else []  # Digits 0, 1, ...
    rows: list[list[Picture]] = []
    title = panel.label if panel.is_vector else ""
    for position, (line, row) in enumerate(zip(lines, values, strict=True), 1):
        marks = "".join(filter(_MARKS.fullmatch, row))
        is_title = (
            2 * len(marks) <= max(usual, 2) and any(map(_is_word, row)) and not panel.is_enclosed
        )
        if not row or is_title or (len(row) == 1 and line.cells[0] in titles):
            title = " ".join([line.label, *line.cells]).strip() or title
            rows.append([])
            continue
        with located(f"line {line.number}" if line.number else f"pattern {position}"):
            label, states = _labelled_states(row, usual, coding)
            refuse_sums(label := label or line.label)
        rows.append([Picture([state], label or title) for state in states])
        title = ""
    return [[x for row in block for x in row] for filled, block in groupby(rows, bool) if filled]


def _labelled_states(row: list[str], usual: int, coding: Coding) -> tuple[str, list[State]]:
    kept = list(filter(_MARKS.fullmatch, row))
    words = row[: len(row) - len(kept)]
    if len(marks := "".join(kept)) < usual:  # Some of the words stand where values should.
        words = words[: max(len(row) - usual, 0)]
    if row[len(words) :] != kept or (words and not any(map(_is_word, words))):
        odd = next(cell for cell in reversed(row) if not _MARKS.fullmatch(cell))
        if not odd:
            raise InputError("it has an empty cell. Give every unit a value.")
        raise InputError(f"'{shortened(odd)}' is not a unit's value. Use 0 and 1, or -1 and 1.")
    if words and not words[-1]:
        raise InputError("it has an empty cell. Give every unit a value.")
    is_one = len(marks) == len(kept) and marks.isascii()
    return " ".join(words), [coding.recoded(marks)] if is_one else read_states(kept, coding)


def _refuse_mixed_notations(lines: list[Line]) -> None:
    cells = {x for line in lines if not any(map(_is_word, set(line.cells[1:]))) for x in line.cells}
    numbers = {_value(cell) for cell in cells if is_number(cell)}
    if {"0", "-"} <= numbers:
        raise InputError("this mixes 0 and -1. Use one of them for off.")
    if numbers & {"0", "-"} and any(cell and not cell.strip("-") for cell in cells):
        raise InputError("a row of dashes stands among numbers. Remove it, or write it as numbers.")


def _unit_columns(lines: list[Line]) -> list[Line]:
    """Return a bare table without its header, and with its other columns moved into labels."""
    numeric = [i for i, x in enumerate(lines) if any(_MARKS.fullmatch(_value(c)) for c in x.cells)]
    if not numeric:
        return lines
    width = Counter(len(lines[i].cells) for i in reversed(numeric)).most_common(1)[0][0]
    data = [i for i in numeric if len(lines[i].cells) == width]
    above = [i for i in range(data[0]) if lines[i].cells]
    if len(data) > 1 and _is_numbered(lines[data[0]].cells, width):
        above.append(data.pop(0))
    header = lines[above[-1]].cells if above else []
    has_values = any(_MARKS.fullmatch(_value(x)) for x in header) or not any(map(_is_word, header))
    if has_values and not _is_numbered(header, width):
        header = []
    columns = list(zip(*(lines[i].cells for i in data), strict=True))
    others = _other_columns(header, columns)
    result = list(lines)
    if header and len(header) > 1:
        result[above[-1]] = Line([])
    for i in data if others else ():
        cells = lines[i].cells
        units = [cell for j, cell in enumerate(cells) if j not in others]
        result[i] = Line(units, lines[i].label or cells[min(others)], lines[i].number)
    return result


def _is_numbered(cells: list[str], width: int) -> bool:
    """Whether these are headings 0, 1, 2, ..., which a 2 or a blank corner tells from values."""
    numbers = cells if cells and is_number(cells[0]) else cells[1:]
    is_cornered = len(cells) < width or not cells[0]
    return len(numbers) > 1 and counts_up(numbers) and ("2" in numbers or is_cornered)


def _other_columns(header: list[str], columns: list[tuple[str, ...]]) -> set[int]:
    """Return the columns of labels, notes and row numbers, and refuse any other that is no unit."""
    first, width = columns[0], len(columns)
    are_words = [all(_is_word(x) and not _MARKS.fullmatch(_value(x)) for x in c) for c in columns]
    numbered = [re.fullmatch(r"([^\W\d]+) (\d+)", cell) for cell in first]  # Digit 0, Digit 1
    is_named = len(first) > 1 and all(numbered) and len({m[1] for m in numbered if m}) == 1
    is_named = is_named and counts_up([m[2] for m in numbered if m])
    if len(header) == width - 1 > 1:  # As pandas prints it, unless the line is a title.
        if are_words[0] or (counts_up(first) and ("2" in first or is_series(header))):
            header = ["", *header]
        elif counts_up(first) and len(first) > 1:
            raise InputError(
                f"'{shortened(' '.join(header))}' may be a title, or headings beside row numbers. "
                "Remove it, and any row numbers."
            )
    series = _series(header)
    if len(header) != width or width == 1:
        if len(header) > width and len(series) > width - sum(are_words):
            raise InputError(
                f"the column '{header[-1]}' is empty. Fill it in, or remove its heading."
            )
        if series and width > len(header) and not any(are_words):
            raise InputError(
                f"{len(series)} columns are headed as units, not {width}. Remove the others."
            )
        is_listed = "2)" in first or "2." in first
        is_index = counts_up([x.rstrip(".)") for x in first]) and (is_listed or "2" in first)
        if width > 1 and (is_named or is_index):
            return {0}
        return {width - 1} if width > 2 and are_words[-1] and len(set(columns[-1])) > 1 else set()
    return _headed_others(header, columns, series, {j for j in range(width) if are_words[j]})


def _headed_others(
    header: list[str], columns: list[tuple[str, ...]], series: list[int], others: set[int]
) -> set[int]:
    """Return `others` with the columns that their headings show to be row numbers or classes."""
    if header[0].lower() in _UNITS and counts_up(columns[0]):
        raise InputError(
            f"the rows are headed '{header[0]}', so the patterns may be the columns. "
            "Put one pattern in each row."
        )
    for j in sorted(set(range(len(header))) - others - set(series)):
        column, words = columns[j], re.split(r"[\W_]+", header[j])
        is_output = j == len(header) - 1 and header[j].lower() in _OUTPUTS and not is_series(header)
        is_class = is_output or any(says(word, CLASS) for word in words)
        is_index = says(header[j], UNIT) or says(words[-1] or words[0], INDEX)
        is_first = j == 0 and counts_up(column) and ("2" in column or not header[0] or series)
        are_marks = all(_MARKS.fullmatch(_value(cell)) for cell in column)
        is_numbering = is_first or (is_index and len(set(column)) == len(column))
        if (is_numbering and not is_class) or ((is_class or series) and not are_marks):
            others.add(j)
        elif series or is_class:
            raise InputError(
                f"the column '{header[j]}' may be a unit or a label, as the others are headed as "
                "units. Remove the column, or the headings."
            )
    return others


def _series(header: list[str]) -> list[int]:
    """Return the columns whose headings are alike, such as u1, u2, u3 or a, b, c, if most are."""
    stems = Counter(stem(cell) for cell in header if cell)
    common, count = stems.most_common(1)[0] if stems else ("", 0)
    if count < max(3, len(header) - 2):
        return []
    columns = [j for j, cell in enumerate(header) if cell and stem(cell) == common]
    numbers = [[int(x) for x in re.findall(r"\d{1,9}", header[j])] for j in columns]
    if all(numbers) and numbers != sorted(numbers):
        named = shortened(", ".join(header[j] for j in columns))
        raise InputError(f"the columns are headed {named}. Put them in the order of the units.")
    return columns
