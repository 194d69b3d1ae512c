"""Which lines and columns of a bare table are not its data.

- Lines of words above and below the numbers are titles and notes. The last above is the header,
  if it is as wide as the table.
- A short first line that states the numbers of rows and columns is no row.
- A first column of words holds labels, and so does a last one under a header.
- Numbers are headings only if they count up from 0 or 1, and something else says so too: a blank
  corner, a heading of their own, or that just the rest looks like weights.
- Among patterns, a column that its heading sets apart from the others is no unit. Columns that
  are headed pattern1, pattern2, ... are the patterns.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import filterfalse, zip_longest

from hopmap.errors import InputError
from hopmap.read.grammar import has_digit, has_letter, has_word, is_number
from hopmap.read.plain import shortened
from hopmap.read.states import as_mark
from hopmap.read.tables import CellRow, require_note
from hopmap.read.words import CLASS, INDEX, SUM, THRESHOLD, UNIT, says

Cells = list[list[str]]
Column = tuple[str, ...]

_OUTPUTS = ("y", "out", "output", "result", "type", "kind", "group", "digit", "letter")
_UNITS = ("unit", "neuron", "node", "pixel", "bit")
_is_missing = re.compile(r"(?i)nan?|-?inf|null|#\S+").fullmatch


def counts_up(cells: Sequence[str]) -> bool:
    """Return whether the cells are 0, 1, 2, ... or 1, 2, 3, ..., as a program numbers rows."""
    return any(all(cell == str(i) for i, cell in enumerate(cells, first)) for first in (0, 1))


def stem(heading: str) -> str:
    """Return what the headings of a series share: x for x1 and x3, nothing for A and C."""
    is_letter = len(heading) == 1 and heading.isalpha()
    return "" if is_letter else "".join(filterfalse(str.isdecimal, heading))


def is_series(headings: Sequence[str]) -> bool:
    return len(headings) > 1 and len(set(map(stem, headings))) == 1


def refuse_sums(label: str) -> None:
    if has_word(label) and says(label, SUM):
        raise InputError(f"'{label}' looks like a row of sums. Remove it, or rename it.")


# Around a matrix.


def require_same_order(columns: Sequence[str], rows: Sequence[str]) -> None:
    across, down = ([label.casefold() for label in labels] for labels in (columns, rows))
    if across != down and sorted(across) == sorted(down):
        raise InputError(
            f"the columns are headed {', '.join(columns)}, but the rows {', '.join(rows)}. "
            "Put both in the same order."
        )


def looks_like_weights(square: Cells) -> bool:
    """Whether it is symmetric or has a zero diagonal, as what is left of other data rarely is."""
    if any(len(row) != len(square) for row in square):
        return False
    diagonal = "".join(row[i] for i, row in enumerate(square))
    return not diagonal.strip("+-.,0e") or _is_symmetric(square)


def _is_symmetric(square: Cells) -> bool:
    return square == [list(column) for column in zip_longest(*square)]


def header_and_body(rows: Cells) -> tuple[list[str], Cells]:
    """Return the line above the numbers, and the rows from the first with numbers to the last."""
    data = [i for i, row in enumerate(rows) if any(map(is_number, row))]
    if not data:
        return [], rows
    above = rows[data[0] - 1] if data[0] else []
    if above and all(_is_wording(rows[i][-1], above) for i in data):
        are_labels = all(is_number(rows[i][0]) for i in data)  # Otherwise they are notes.
        rows = [[row[-1], *row[:-1]] if are_labels else row[:-1] or row for row in rows]
    width = Counter(len(rows[i]) for i in reversed(data)).most_common(1)[0][0]
    # Only the ends are looked at, since a table may have a million cells.
    first = next((i for i in data if not _is_prose(rows[i], width)), data[0])
    last = next((i for i in reversed(data) if not _is_prose(rows[i], width)), data[-1])
    # Rows of symbols alone belong to the matrix if they make it square and symmetric.
    has_corner = first and (not rows[0][0] or has_word(rows[0][0][:2]))
    if last - first + 1 < len(rows) and not has_corner and _is_symmetric(rows):
        if first and width > 2:
            raise InputError(
                f"'{' '.join(rows[0])}' may be headings or unknown weights. Leave the corner "
                "blank, or put the matrix in brackets."
            )
        first, last = 0, width - 1
    top, bottom = rows[data[0]][0], rows[data[-1]][0]
    if _is_threshold(bottom) and not _is_threshold(top) and bottom not in above:
        raise _thresholds_beside(f"the row '{bottom}' holds")
    for i in (*range(first), *range(last + 1, len(rows))):
        require_note(" ".join(rows[i]), is_below=i > last)
    refuse_sums(rows[last][0])
    titles = [row for row in rows[:first] if any(map(str.isalnum, "".join(row)))]
    return titles[-1] if titles else [], rows[first : last + 1]


def _is_wording(last: str, header: Sequence[str]) -> bool:
    """Whether a row's last cell is words, or names one of the columns before its own."""
    is_words = len(last) > 1 and last.replace(" ", "").isidentifier()
    return is_words or (last in header[:-1] and bool(has_word(header[-1][:2])))


def _is_prose(row: Sequence[str], width: int) -> bool:
    if len(row) == 1 < width:
        return not is_number(row[0])
    words = [cell for cell in row if has_word(cell) and not _is_missing(cell)]
    return len(words) > (1 if len(row) == width else 0)


def states_size(rows: Cells, width: int) -> bool:
    """Whether the first line, such as ``3`` or ``3 4``, counts the other rows and their `width`."""
    first, count = rows[0], str(len(rows) - 1)
    is_row = len(first) == len(rows[-1]) and len("".join(first)) >= width
    return first in ([count], [count, str(width)]) and width > 1 and not is_row


def without_headings(header: list[str], body: Cells, is_square: bool) -> Cells:
    """Drop the headings of rows and columns. A matrix that `is_square` tells them by its shape."""
    width = len(body[-1])
    if len(header) == width + 1 and {row[0] for row in body} == set(header[1:]):
        raise InputError(f"the column '{header[-1]}' is empty. Write 0 for no weight.")
    if not (body[0][0] and body[0][0] in header) and _is_numbered_header(body[0], body[1:]):
        return [row[1:] for row in body[1:]]
    if is_square and len(body) > 2 and counts_up(body[0]) and looks_like_weights(body[1:]):
        return body[1:]
    body = body[1:] if states_size(body, width) else body
    header = header if len(header) in (width - 1, width) else []
    if len(body) < width and (heading := next(filter(_is_threshold, header), "")):
        raise _thresholds_beside(f"the column '{heading}' holds")
    if not _has_labels(header, body, is_square):
        return body
    require_same_order(header[len(header) - width + 1 :], [row[0] for row in body])
    return [row[1:] for row in body]


def _is_numbered_header(first: list[str], rest: Cells) -> bool:
    """Whether `first` is a corner and then 1, 2, 3, ..., above rows that have labels."""
    if not rest:
        return False
    width, labels = len(rest[-1]), [row[0] for row in rest]
    if not counts_up(labels) and any(map(is_number, labels)):
        return False
    if len(first) != width:
        return len(first) == width - 1 and counts_up(first)
    is_like_labels = stem(first[0]) == stem(labels[-1]) and not is_number(labels[-1])
    is_unknown = is_like_labels or first[0] == rest[-1][-1]  # As on a diagonal of x.
    is_title = len(rest) == width - 1 and not is_number(first[0]) and not is_unknown
    return counts_up(first[1:]) and (not first[0] or is_title)


def _has_labels(header: list[str], body: Cells, is_square: bool) -> bool:
    column, width = [row[0] for row in body], len(body[-1])
    is_one_too_wide = 2 < width == len(body) + 1
    if not any(map(is_number, column)):
        return bool(header) or is_one_too_wide
    if not counts_up(column):
        return False
    if header and not header[0]:
        return True
    if 0 < len(header) < width:  # As pandas prints it, unless the line is a title.
        return is_one_too_wide if is_square else len(body) > 2 or is_series(header)
    if not (is_square and is_one_too_wide):
        return False
    has_labels = bool(header) or looks_like_weights([row[1:] for row in body])
    if has_labels and looks_like_weights([row[:-1] for row in body]):
        raise _thresholds_beside("the first column may number the rows, or the last may hold")
    return has_labels


def _is_threshold(heading: str) -> bool:
    return not is_number(heading) and says(heading.rstrip("_i0123456789"), THRESHOLD)


def _thresholds_beside(finding: str) -> InputError:
    return InputError(f"{finding} thresholds. Give the weights alone, and 'thresholds' apart.")


# Around patterns.


@lru_cache(maxsize=256)
def is_marks(cell: str) -> bool:
    """Whether it is the value of a unit, or of several in one notation."""
    marks = as_mark(cell)
    return bool(marks) and not all(marks.strip(notation) for notation in ("01", "-+", "○●"))


def is_word(cell: str) -> bool:
    """Whether it has letters, other than those that are mistyped for 0 and 1."""
    is_mistyped = len(cell) > 2 and has_digit(cell) and not cell.strip("01OoIl_")
    return bool(has_letter(cell)) and not is_mistyped


def unit_columns(lines: list[CellRow]) -> list[CellRow]:
    """Return a bare table without its header, and with its other columns moved into labels."""
    numeric = [i for i, line in enumerate(lines) if any(map(is_marks, line.cells))]
    if not numeric:
        return lines
    width = Counter(len(lines[i].cells) for i in reversed(numeric)).most_common(1)[0][0]
    data = [i for i in numeric if len(lines[i].cells) == width]
    above = [i for i in range(data[0]) if lines[i].cells]
    if len(data) > 1 and _is_numbered(lines[data[0]].cells, width):
        above.append(data.pop(0))
    header = lines[above[-1]].cells if above else []
    is_words = any(map(is_word, header)) and not any(map(is_marks, header))
    if not (is_words or _is_numbered(header, width)):
        header = []
    columns = list(zip(*(lines[i].cells for i in data), strict=True))
    are_patterns = is_series(header) and "pattern" in header[0].lower() and data == numeric
    if are_patterns and len(header) == width < len(data):
        return [CellRow(list(x), name) for x, name in zip(columns, header, strict=True)]
    others = _other_columns(header, columns)
    result = list(lines)
    if len(header) > 1:
        result[above[-1]] = CellRow([])
    for i in data if others else ():
        cells, label, number = lines[i]
        units = [cell for j, cell in enumerate(cells) if j not in others]
        result[i] = CellRow(units, label or cells[min(others)], number)
    return result


def _is_numbered(cells: list[str], width: int) -> bool:
    """Whether these are headings 0, 1, 2, ..., which a 2 or a blank corner tells from values."""
    numbers = cells if cells and is_number(cells[0]) else cells[1:]
    is_cornered = len(cells) < width or not cells[0]
    return len(numbers) > 1 and counts_up(numbers) and ("2" in numbers or is_cornered)


def _other_columns(header: list[str], columns: list[Column]) -> set[int]:
    """Return the columns of labels, notes and row numbers, and refuse any other that is no unit."""
    first, width = columns[0], len(columns)
    wordy = {j for j, x in enumerate(columns) if all(map(is_word, x)) and not any(map(is_marks, x))}
    if len(header) == width - 1 > 1:  # As pandas prints it, unless the line is a title.
        if 0 in wordy or (counts_up(first) and ("2" in first or is_series(header))):
            header = ["", *header]
        elif counts_up(first) and len(first) > 1:
            raise InputError(
                f"'{shortened(' '.join(header))}' may be a title, or headings beside row numbers. "
                "Remove it, and any row numbers."
            )
    series = _series(header)
    if len(header) == width > 1:
        rest = set(range(width)) - wordy - set(series)
        _refuse_units_in_rows(header[0], first)
        return wordy | {j for j in sorted(rest) if _is_aside(j, header, columns[j], bool(series))}
    if len(header) > width and len(series) > width - len(wordy):
        raise InputError(f"the column '{header[-1]}' is empty. Fill it in, or remove its heading.")
    if len(series) > 2 and width > len(header) and not wordy:
        raise InputError(
            f"{len(series)} columns are headed as units, not {width}. Remove the others."
        )
    if width > 1 and _numbers_the_rows(first):
        return {0}
    return wordy & {width - 1} if width > 2 and len(set(columns[-1])) > 1 else set()


def _numbers_the_rows(column: Column) -> bool:
    """Whether it runs 0, 1, 2 or 1), 2) or Digit 0, Digit 1: as no unit's values could."""
    nouns, _, numbers = zip(*(cell.rstrip(".)").rpartition(" ") for cell in column), strict=True)
    is_named = len(column) > 1 and nouns[0].isalpha()
    return len(set(nouns)) == 1 and counts_up(numbers) and (is_named or "2" in numbers)


def _refuse_units_in_rows(heading: str, column: Column) -> None:
    if heading.lower() in _UNITS and counts_up(column):
        raise InputError(
            f"the rows are headed '{heading}', so the patterns may be the columns. "
            "Put one pattern in each row."
        )


def _is_aside(j: int, header: list[str], column: Column, has_series: bool) -> bool:
    """Whether the heading of column `j` shows it to hold row numbers or classes."""
    heading = header[j]
    words = "".join(x if x.isalnum() else " " for x in heading).split() or [""]
    is_output = j == len(header) - 1 and heading.lower() in _OUTPUTS and not is_series(header)
    is_class = is_output or any(says(word, CLASS) for word in words)
    is_unit = says(heading, UNIT) and not all(is_marks(x) and len(x) > 1 for x in column)
    is_index = (is_unit or says(words[-1], INDEX)) and len(set(column)) == len(column)
    counts_rows = j == 0 and counts_up(column)
    if (
        is_index or (counts_rows and ("2" in column or not heading or has_series))
    ) and not is_class:
        return True
    if counts_rows and len(column) > 1 and not (is_series(header) or has_digit(heading)):
        raise InputError(
            f"the column '{heading}' may be a unit, or number the rows. Head it 'id' if it numbers "
            "them, or else remove the headings."
        )
    if (is_class or has_series) and all(map(is_marks, column)):
        raise InputError(
            f"the column '{heading}' may be a unit or a label, as the others are headed as "
            "units. Remove the column, or the headings."
        )
    return is_class or has_series


def _series(header: list[str]) -> list[int]:
    """Return the columns whose headings are alike, such as u1, u2, u3 or a, b, c, if most are."""
    letters = {ord(cell) for cell in header if len(cell) == 1 and cell.isalpha()}
    strays = {chr(code) for code in letters if not {code - 1, code + 1} & letters}
    stems = {j: stem(cell) for j, cell in enumerate(header) if cell and cell not in strays}
    common, count = Counter(stems.values()).most_common(1)[0] if stems else ("", 0)
    is_pair = common and count == sum(map(bool, map(has_digit, header)))  # As in x1, x2, t.
    if count < max(2 if is_pair else 3, len(header) - 2):
        return []
    columns = [j for j in stems if stems[j] == common]
    numbers = [[int(x) for x in re.findall(r"\d{1,9}", header[j])] for j in columns]
    if all(numbers) and numbers != sorted(numbers):
        named = shortened(", ".join(header[j] for j in columns))
        raise InputError(f"the columns are headed {named}. Put them in the order of the units.")
    return columns
