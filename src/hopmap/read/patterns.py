"""Patterns as people keep them: states, rows of numbers and pictures, with their names.

- Each row is a pattern, a column is one, and each of several matrices is a picture.
- With a `shape`, rows of its width are grouped into pictures, and a stream is cut into them.
  If only the columns have its size, they are the patterns.
- A picture on one line has a slash between its rows, as in ``##/#.``.
- Words before a row or above a picture are its label. A column that is no unit is refused.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from hopmap.errors import InputError, located
from hopmap.exact.states import Coding, State
from hopmap.read.grammar import is_number
from hopmap.read.headings import (
    counts_up,
    is_marks,
    is_word,
    refuse_sums,
    states_size,
    unit_columns,
)
from hopmap.read.matrices import Arrays
from hopmap.read.pictures import (
    Bitmap,
    Shape,
    is_drawn,
    is_pbm,
    own_titles,
    pieces_of,
    read_pictures,
)
from hopmap.read.plain import shortened
from hopmap.read.states import as_mark, implied_coding, read_state, read_states
from hopmap.read.tables import CellRow, Panel, read_each, read_items, read_panels


class Patterns(NamedTuple):
    """States, their rows and columns if they are pictures, and their labels, which may be empty."""

    states: list[State]
    shape: Shape | None
    labels: list[str]


class NamedText(str):
    """The text of a file, with the file's name as its `label`."""

    label: str

    def __new__(cls, text: str, label: str = "") -> Self:
        named = super().__new__(cls, text)
        named.label = label
        return named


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
    if isinstance(raw, Arrays) and len({array.size for array in raw.values()}) > 1:
        raise InputError(f"its arrays {', '.join(raw)} differ in size. Save the patterns alone.")
    if isinstance(raw, Mapping):
        named = read_labelled_patterns(list(raw.values()), coding, shape)
        if len(named.states) != len(raw):
            raise InputError('a name has several patterns. Give each one, as in T = "+-+".')
        return named._replace(labels=list(map(str, raw)))
    read = _from_text if isinstance(raw, str) else _from_list
    if not (found := _named(read(raw, coding, shape), raw)):  # type: ignore[arg-type]
        raise InputError(
            'there are none. Write them like ["011", "101"], draw them with # and ., or give '
            '{ file = "letters.txt" }.'
        )
    sides = {(len(rows), len(rows[0])) for rows, _ in found if len(rows) > 1}
    if len(sides | ({shape} if shape else set())) > 1:
        sizes = " and ".join(f"{r} by {c}" for r, c in sorted(sides | {shape or min(sides)}))
        raise InputError(f"the pictures' shapes differ: {sizes}. Make them all the same.")
    shape = shape or next(iter(sides), None)
    size = shape[0] * shape[1] if shape else len(found[0].rows[0])
    states = read_each("pattern", found, lambda x: read_state(x.marks(), coding, size))
    return Patterns(states, shape, [picture.label for picture in found])


def read_probe(
    raw: object, coding: Coding, size: int, extra: str = "", shape: Shape | None = None
) -> State:
    r"""Read a state, or anything that holds one pattern.

    >>> read_probe("a,b,c\n1,0,1", Coding.BINARY, 3)
    '101'
    """
    try:
        return read_state(raw, coding, size, extra, shape)
    except InputError:
        if isinstance(raw, str) and shape and raw.count("/") == shape[0] - 1 > 0:
            raw = raw.replace("/", "\n")
        elif not isinstance(raw, NamedText | Mapping) and "\n" not in str(raw).strip():
            raise
    states = read_labelled_patterns(raw, coding, shape).states
    if len(states) > 1:
        raise InputError(f"it holds {len(states)} patterns. Give one.")
    return read_state(states[0], coding, size)


def coding_of_patterns(raw: object) -> Coding | None:
    """Return the coding that the values of a text or an array imply. Drawings imply none."""
    if isinstance(raw, list):
        codings = set(map(coding_of_patterns, raw))
        return next((x for x in (Coding.BIPOLAR, Coding.BINARY) if x in codings), None)
    if not isinstance(raw, str):
        arrays = raw.values() if isinstance(raw, Mapping) else [raw]
        return Coding.BIPOLAR if any((np.asarray(x) < 0).any() for x in arrays) else Coding.BINARY
    if is_pbm(raw) or is_drawn(raw):
        return Coding.BINARY if is_pbm(raw) else None
    rows = (row for panel in read_panels(raw) for row in panel.lines)
    return implied_coding({x for row in rows for x in _values(row) if is_marks(x)})


def _from_list(raw: object, coding: Coding, shape: Shape | None) -> list[Bitmap]:
    if isinstance(raw, np.ndarray) and raw.ndim == 3 and raw.shape[:2] == shape != raw.shape[1:]:
        raw = np.moveaxis(raw, 2, 0)  # MATLAB keeps pictures as pages, P(:, :, k).
    items = read_items(raw)
    if all(not isinstance(item, list | tuple) and len(as_mark(str(item))) < 2 for item in items):
        return _grouped([[Bitmap([x]) for x in read_states(items, coding)]], shape)
    lists = read_each("pattern", items, lambda item: _named(_from_item(item, coding, shape), item))
    found = [picture for pictures in lists for picture in pictures]
    are_rows = all(len(picture.rows) == 1 for picture in found)
    return _grouped([found], shape) if are_rows and isinstance(raw, np.ndarray) else found


def _named(found: list[Bitmap], raw: object) -> list[Bitmap]:
    """A file's only picture takes the file's name, unless it has its own."""
    if isinstance(raw, NamedText) and len(found) == 1 and found[0].rows[1:] and not found[0].label:
        return [found[0]._replace(label=raw.label)]
    return found


def _from_item(item: object, coding: Coding, shape: Shape | None) -> list[Bitmap]:
    rows = [item] if isinstance(item, str) else read_items(item)
    if not rows:
        raise InputError("it is empty. Give one value for each unit.")
    text = "\n".join(rows) if all(isinstance(row, str) for row in rows) else ""
    if pictures := read_pictures(text, shape):
        return pictures
    if isinstance(item, str) and "\n" in text.strip():
        return [_picture(panel, coding) for panel in read_panels(text)]
    if all(isinstance(row, list | tuple) or len(as_mark(str(row))) > 1 for row in rows):
        states: list[str] = [read_state(row, coding) for row in rows]
        return [Bitmap(states if max(map(len, states)) > 1 else ["".join(states)])]
    return [Bitmap([read_state(item, coding)])]


def _from_text(text: str, coding: Coding, shape: Shape | None) -> list[Bitmap]:
    if pictures := read_pictures(text, shape):
        return pictures
    panels = _without_summary(read_panels(text))
    if panels[0].is_member:
        return [_picture(panel, coding) for panel in panels]
    blocks = _blocks(panels[0], coding)
    if panels[0].runs_on and not shape and {len(as_mark(x)) for x in panels[0].cells} == {1}:
        raise InputError(
            "a comma ends each line, so this may be one pattern or one to a line. Give "
            "shape = [rows, columns] for a picture, or put each pattern in its own brackets."
        )
    if blocks and all(len(rows[0]) == 1 for block in blocks for rows, _ in block):
        blocks = [[Bitmap(["".join(rows[0] for rows, _ in x)], x[0].label) for x in blocks]]
    return _grouped(blocks, shape)


def _without_summary(panels: list[Panel]) -> list[Panel]:
    """Drop a closing ``patterns = [a, b]``, which lists all those before it by name."""
    *before, last = panels
    if before:
        return before if last.cells == [panel.label for panel in before] else panels
    lines = last.lines
    is_listed = len(lines) > 2 and lines[-1].cells == [line.label for line in lines[:-1]]
    return [replace(last, lines=lines[:-1])] if is_listed else panels


def _picture(panel: Panel, coding: Coding) -> Bitmap:
    rows = [row.rows[0] for block in _blocks(panel, coding) for row in block]
    if not rows:
        raise InputError("it is empty. Give one value for each unit.")
    return Bitmap(rows, panel.label)


def _grouped(blocks: list[list[Bitmap]], shape: Shape | None) -> list[Bitmap]:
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
        if len(blocks) > 1 and len(heights) == 1 and min(heights) % height and heights != {1}:
            return [Bitmap([row.rows[0] for row in x]) for x in blocks]  # Not of this shape.
        starts = range(0, len(rows), height)
        return [Bitmap(rows[i : i + height], found[i].label) for i in starts]
    if len(rows) == size and len(set(map(len, rows))) == 1 and len(rows[0]) % size:
        return [Bitmap(["".join(column)]) for column in zip(*rows, strict=True)]
    is_wrapped = len(set(map(len, rows[:-1]))) == 1 and len(rows[-1]) < len(rows[0]) != size
    rows = ["".join(rows)] if is_wrapped else rows
    if all(len(row) % size == 0 for row in rows) and (is_wrapped or len(rows[0]) > size):
        return [Bitmap([marks]) for row in rows for marks in pieces_of(row, size)]
    return found


# The rows of a table.


def _values(row: CellRow) -> list[str]:
    """Return a row's values and words, also where a label has a separator of its own."""
    values = list(map(as_mark, row.cells))
    if all(map(is_marks, set(values))):
        return values
    lists = [list(map(as_mark, cell.replace(",", " ").split())) or [""] for cell in row.cells]
    if sum(len(parts) > 1 for parts in lists) > 1 and all(map(is_number, row.cells)):
        joined = map("".join, lists)  # Several states, as in 1,-1,1 -1,1,1.
        return [marks.replace("1", "+") if "-" in marks else marks for marks in joined]
    if sorted(len(x) > 1 for x in lists if all(map(is_marks, x))) == [False, True]:
        return ["".join(x) if all(map(is_marks, x)) else " ".join(x) for x in lists]  # 1 0 1 | 1
    has_decimals = len(list(filter(is_number, row.cells))) > 1
    found: list[str] = []
    for value, parts in zip(values, lists, strict=True):
        found += [value] if has_decimals and not is_word(value) else parts
    return found


def _blocks(panel: Panel, coding: Coding) -> list[list[Bitmap]]:
    """Return the rows of values with their labels, in the groups that other lines part."""
    lines = panel.lines if panel.is_enclosed else unit_columns(_without_size(panel.lines))
    values = list(map(_values, lines))
    marks = ["".join(filter(is_marks, row)) for row in values]
    usual = next((n for n, _ in Counter(map(len, reversed(marks))).most_common() if n), 0)
    refuse_mixed_notations(lines)
    alone = [line.cells[0] for line in lines if len(line.cells) == 1 and len(line.cells[0]) < 3]
    digits = alone if usual > 2 and len(alone) > 1 and counts_up(alone) else []  # As titles.
    rows: list[list[Bitmap]] = []
    title, has_labels = panel.label if panel.is_vector else "", False
    for position, (line, row, own) in enumerate(zip(lines, values, marks, strict=True), 1):
        is_wordy = 2 * len(own) <= max(usual, 2) and any(map(is_word, row))
        is_digit = len(row) == 1 and line.cells[0] in digits
        if not row or is_digit or (is_wordy and not panel.is_enclosed):
            title = " ".join([line.label, *line.cells]).strip() or title
            rows.append([])
            continue
        with located(f"line {line.number}" if line.number else f"pattern {position}"):
            label, states = _labelled_states(row, usual, coding)
            refuse_sums(label := label or line.label)
        rows.append([Bitmap([state], label or title) for state in states])
        title, has_labels = "", has_labels or bool(label)
    blocks = [[x for row in block for x in row] for filled, block in groupby(rows, bool) if filled]
    titles = own_titles([*(block[0].label for block in blocks), "" if has_labels else title])
    return [[x[0]._replace(label=name), *x[1:]] for x, name in zip(blocks, titles, strict=True)]


def _without_size(lines: list[CellRow]) -> list[CellRow]:
    """Drop a first line such as ``2 9``, which states the numbers of patterns and of units."""
    filled = [line for line in lines if line.cells]
    if filled and states_size([x.cells for x in filled], len("".join(_values(filled[-1])))):
        return [line for line in lines if line is not filled[0]]
    return lines


def _labelled_states(row: list[str], usual: int, coding: Coding) -> tuple[str, list[State]]:
    kept = list(filter(is_marks, row))
    words = row[: len(row) - len(kept)]
    if len(marks := "".join(kept)) < usual:  # Some of the words stand where values should.
        words = words[: max(len(row) - usual, 0)]
    is_label = not words or (words[-1] and any(map(is_word, words)))
    if row[len(words) :] != kept or not is_label:
        if not (odd := next(cell for cell in reversed(row) if not is_marks(cell))):
            raise InputError("it has an empty cell. Give every unit a value.")
        raise InputError(f"'{shortened(odd)}' is not a unit's value. Use 0 and 1, or -1 and 1.")
    is_one = len(marks) == len(kept) and marks.isascii()
    return " ".join(words), [coding.recoded(marks)] if is_one else read_states(kept, coding)


def refuse_mixed_notations(lines: list[CellRow]) -> None:
    cells = {x for line in lines if not any(map(is_word, set(line.cells[1:]))) for x in line.cells}
    numbers = {as_mark(cell) for cell in cells if is_number(cell)}
    if {"0", "-"} <= numbers:
        raise InputError("this mixes 0 and -1. Use one of them for off.")
    has_bits = numbers & {"0", "-"} or any(x[2:] and is_marks(x) for x in numbers)
    if has_bits and any(cell and not cell.strip("-") for cell in cells):
        raise InputError("a row of dashes stands among numbers. Remove it, or write it as numbers.")


# Patterns by name.


def as_names(labels: Sequence[str]) -> tuple[str, ...]:
    """Return the labels of a file as names, or none. One that repeats names nothing.

    >>> as_names(["Pattern T", "dog", "dog", "# 7:"])
    ('T', '', '', '7')
    """
    names = [re.sub(r"(?i)^(pattern\b\s*|arr_\d+$)", "", label.strip(" #%:=")) for label in labels]
    counts = Counter(names)
    unique = tuple(name if counts[name] == 1 else "" for name in names)
    return unique if any(unique) else ()


def read_labels(raw: object, count: int) -> tuple[str, ...]:
    labels = tuple(map(str, raw if isinstance(raw, list | tuple) else read_items(raw)))
    if len(labels) != count:
        raise InputError(f"found {len(labels)} for {count} patterns. Give one for each.")
    if repeated := [label for label, times in Counter(labels).items() if label and times > 1]:
        raise InputError(f"two patterns are named '{shortened(repeated[0])}'. Give each its own.")
    return labels


def read_selection(raw: object, labels: Sequence[str]) -> list[int]:
    """Return the patterns, from 0, that names, numbers from 1 or ranges choose. A name comes first.

    >>> read_selection("L 3-4", ["T", "L", "", ""])
    [1, 2, 3]
    """
    text = raw.replace(",", ", ") if isinstance(raw, str) else raw
    chosen: list[int] = []
    for item in map(str, [raw] if isinstance(raw, str) and raw in labels else read_items(text)):
        span = re.fullmatch(r"(\d{1,9})(?:(?:-|\.\.)(\d{1,9}))?", item)
        numbers = range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0)
        if item and item in labels:
            chosen.append(labels.index(item))
        elif numbers and all(str(number) in labels for number in numbers):  # As digits are named.
            chosen += (labels.index(str(number)) for number in numbers)
        elif numbers and 1 <= numbers[0] <= numbers[-1] <= len(labels):
            chosen += (number - 1 for number in numbers)
        else:
            raise InputError(
                f"there is no pattern '{shortened(item)}'. Use 1 to {len(labels)}"
                f"{names_on_offer(labels)}."
            )
    if not chosen:
        raise InputError("it is empty. Name the patterns to keep, as in 1-3.")
    return list(dict.fromkeys(chosen))


def names_on_offer(labels: Sequence[str]) -> str:
    names = ", ".join(filter(None, labels))
    return f", or a pattern's name: {shortened(names)}" if names else ""
