"""From lines of text to a table of cells, without its title and headings."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from hopmap.errors import InputError

Cells = list[list[str]]

_NUMBER = re.compile(r"[-+]? ?[.,]?\d[-+\d.,/eE]*")
_WORD = re.compile(r"[^\W\d]{2}")
_SAMPLE_LINES = 50
_THREE_LINKS = (["1-2", "1-3", "2-3"], ["0-1", "0-2", "1-2"], ["1-2", "2-3", "3-1"])


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def split_cells(lines: Sequence[str]) -> Cells:
    """Split at the strongest separator that the lines with numbers use, and drop what is empty."""
    lines = [line for line in lines if line.strip(' \t,;|"')]
    numeric = [line.strip().rstrip(";") for line in lines if re.search(r"\d", line)]
    sample = (numeric or lines)[:_SAMPLE_LINES]

    def is_common(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line)) for line in sample) > len(sample)

    if is_common(";") and (len(lines) == 1 or is_common(r"(^|;) *[-+\d.,/]+ +[-+\d.]")):
        return split_cells([row for line in lines for row in line.split(";")])
    strong = next((mark for mark in "|;\t" if is_common(re.escape(mark))), None)
    if strong is None and is_common(",") and not is_common(r"[\d.] +[-+]?[\d.]|^(?=.*\d,\d).*, "):
        strong = ","
    if strong:
        rows = list(csv.reader(lines, delimiter=strong, skipinitialspace=True))
    else:
        rows = [re.sub(r"(?<!\S)([-+]) (?=\d)", r"\1", line).split() for line in lines]
    rows = [[cell.strip(" \t,;'\"") for cell in row] for row in rows]
    refuse_bracketed(cell for row in rows if any(map(_is_number, row)) for cell in row)
    for row in rows:
        while row and not row[-1]:
            row.pop()
    rows = [row for row in rows if row]
    while rows and not any(row[0] for row in rows):
        rows = [row[1:] for row in rows]
    return rows


def refuse_bracketed(cells: Iterable[str]) -> None:
    for cell in cells:
        if "(" in cell and re.fullmatch(r"\([\d.,]+\)", cell):
            raise InputError(
                f"'{cell}' may be a spreadsheet's way to write -{cell[1:-1]}. "
                "Write it without the brackets, with a minus sign if it is negative."
            )


def refuse_bullets(lines: Iterable[str]) -> None:
    rows = [line for line in lines if re.search(r"\d", line)]
    if len(rows) > 1 and all(re.match(r" *- ", row) for row in rows):
        raise InputError("'- ' begins every row. Remove it, or join the minus sign to its number.")


def refuse_sums(label: str) -> None:
    if label.lower() in ("total", "sum", "summe", "suma", "celkem"):
        raise InputError(f"'{label}' looks like a row of sums. Remove it, or rename it.")


def counts_up(cells: Sequence[str]) -> bool:
    """Return whether the cells are 0, 1, 2, ... or 1, 2, 3, ..., as a program numbers rows."""
    return any(list(cells) == [str(first + i) for i in range(len(cells))] for first in (0, 1))


def without_headings(rows: Cells, is_square: bool) -> Cells:
    """Drop a title, notes, and the headings of rows and columns.

    Only in a matrix that must be square can a spare row or column 1, 2, ... be told from data.
    """
    numeric = [i for i, row in enumerate(rows) if any(map(_is_number, row))]
    if not numeric:
        return rows
    if numeric[0] and all(re.fullmatch(r"[^\W\d][\w ]+", rows[i][-1]) for i in numeric):
        # Under a header, a last column of words holds notes, or labels if the first does not.
        are_labels = all(_is_number(rows[i][0]) for i in numeric)
        rows = [[*row[-1:] * are_labels, *row[:-1]] for row in rows]
    width = Counter(len(rows[i]) for i in reversed(numeric)).most_common(1)[0][0]
    data = [i for i in numeric if not _is_prose(rows[i], width)] or numeric
    above, body = rows[: data[0]], rows[data[0] : data[-1] + 1]
    first, rest = body[0], body[1:]
    refuse_sums(body[-1][0])
    if width == 3 and sorted("-".join(row[:2]) for row in body) in _THREE_LINKS:
        raise InputError("this looks like a list of links. Write a matrix, or w12 = 0.5, w13 = 1.")
    header = above[-1] if above and len(above[-1]) in (width - 1, width) else None
    if above and len(above[-1]) == width + 1 and {r[0] for r in body} == set(above[-1][1:]):
        raise InputError(f"the column '{above[-1][-1]}' is empty. Write 0 for no weight.")
    corner = len(first) == width - 1 or (len(first) == width and not _is_number(first[0]))
    labels = [row[0] for row in rest]
    numbered = corner and counts_up(first[len(first) - width + 1 :]) and _are_labels(labels)
    is_titled = len(rest) == width - 1 and not _are_alike(first[0], body[-1][0])
    if rest and numbered and (len(first) < width or not first[0] or is_titled):
        return [row[1:] for row in rest]
    if is_square and len(rest) == width > 1 and counts_up(first) and _looks_like_weights(rest):
        return rest
    labels = [row[0] for row in body]
    unnamed_corner = header is not None and (len(header) == width - 1 or not header[0])
    named = header is not None and not any(map(_is_number, labels))
    one_too_wide = 2 < width == len(body) + 1 and (
        not counts_up(labels)
        or (is_square and (header is not None or _looks_like_weights([r[1:] for r in body])))
    )
    if _are_labels(labels) and (unnamed_corner or named or one_too_wide):
        require_same_order(header[len(header) - width + 1 :] if header else labels, labels)
        return [row[1:] for row in body]
    # Rows of symbols alone belong to the matrix if they make it square and symmetric.
    whole = [row for row in rows if len(row) == width]
    return whole if len(body) < len(whole) == width and whole == _transposed(whole) else body


def _transposed(rows: Cells) -> Cells:
    return [list(column) for column in zip(*rows, strict=True)]


def _looks_like_weights(square: Cells) -> bool:
    """Whether it is symmetric or has a zero diagonal, as what is left of other data rarely is."""
    diagonal = (cell for i, row in enumerate(square) for cell in row[i : i + 1])
    is_square = all(len(row) == len(square) for row in square)
    return is_square and (square == _transposed(square) or not "".join(diagonal).strip("+-.,0e"))


def _is_prose(row: Sequence[str], width: int) -> bool:
    words = sum(bool(_WORD.search(cell)) for cell in row if cell.strip("+-.0123456789"))
    return words > (len(row) == width) or (len(row) == 1 < width and not _is_number(row[0]))


def _are_labels(cells: Sequence[str]) -> bool:
    return counts_up(cells) or not any(map(_is_number, cells))


def _are_alike(one: str, other: str) -> bool:
    """Whether both could label rows, as x1 and x3 or A and C do."""
    stems = {re.sub(r"\d+|^[A-Z]$", "", label) for label in (one, other)}
    return len(stems) == 1 and not _is_number(other)


def require_same_order(columns: Sequence[str], rows: Sequence[str]) -> None:
    across, down = ([label.casefold() for label in labels] for labels in (columns, rows))
    if across != down and sorted(across) == sorted(down):
        raise InputError(
            f"the columns are headed {', '.join(columns)}, but the rows {', '.join(rows)}. "
            "Put both in the same order."
        )
