"""Which lines and columns of a bare table are not its data.

- Lines of words above and below the numbers are titles and notes. The last above is the header,
  if it is as wide as the table.
- A short first line that states the numbers of rows and columns is no row.
- A first column of words holds labels, and so does a last one under a header.
- Numbers are headings only if they count up from 0 or 1, and something else says so too: a blank
  corner, a heading of their own, or that just the rest looks like weights.
"""

import re
from collections import Counter
from collections.abc import Sequence

from hopmap.errors import InputError
from hopmap.read.tables import WORD, require_note
from hopmap.read.words import SUM, THRESHOLD, says

Cells = list[list[str]]

_NUMBER = re.compile(r"[-+]? ?[.,]?\d[-+\d.,/eE]*")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def counts_up(cells: Sequence[str]) -> bool:
    """Return whether the cells are 0, 1, 2, ... or 1, 2, 3, ..., as a program numbers rows."""
    return any(all(cell == str(i) for i, cell in enumerate(cells, first)) for first in (0, 1))


def stem(heading: str) -> str:
    """Return what the headings of a series share: x for x1 and x3, nothing for A and C."""
    return re.sub(r"\d+|^[^\W\d]$", "", heading)


def is_series(headings: Sequence[str]) -> bool:
    return len(headings) > 1 and len(set(map(stem, headings))) == 1


def refuse_sums(label: str) -> None:
    if WORD.match(label) and says(label, SUM):
        raise InputError(f"'{label}' looks like a row of sums. Remove it, or rename it.")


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
    return square == [list(column) for column in zip(*square, strict=True)]


def header_and_body(rows: Cells) -> tuple[list[str], Cells]:
    """Return the line above the numbers, and the rows from the first with numbers to the last."""
    numeric = [i for i, row in enumerate(rows) if any(map(is_number, row))]
    if not numeric:
        return [], rows
    above = rows[numeric[0] - 1] if numeric[0] else []
    ends = (rows[i][-1] for i in numeric)
    if above and all(re.fullmatch(r"[^\W\d][\w ]+", x) or _heads(x, above) for x in ends):
        are_labels = all(is_number(rows[i][0]) for i in numeric)  # Otherwise they are notes.
        rows = [[row[-1], *row[:-1]] if are_labels else row[:-1] or row for row in rows]
    width = Counter(len(rows[i]) for i in reversed(numeric)).most_common(1)[0][0]
    first = next((i for i in numeric if not _is_prose(rows[i], width)), numeric[0])
    last = next((i for i in reversed(numeric) if not _is_prose(rows[i], width)), numeric[-1])
    # Rows of symbols alone belong to the matrix if they make it square and symmetric.
    is_square = all(len(row) == len(rows) for row in rows)
    has_corner = first and (not rows[0][0] or WORD.match(rows[0][0]))
    if last - first + 1 < len(rows) and is_square and _is_symmetric(rows) and not has_corner:
        if first and width > 2:
            raise InputError(
                f"'{' '.join(rows[0])}' may be headings or unknown weights. Leave the corner "
                "blank, or put the matrix in brackets."
            )
        first, last = 0, width - 1
    for i in (*range(first), *range(last + 1, len(rows))):
        require_note(" ".join(rows[i]), is_below=i > last)
    refuse_sums(rows[last][0])
    header = next((row for row in reversed(rows[:first]) if re.search(r"\w", "".join(row))), [])
    return header, rows[first : last + 1]


def _heads(label: str, header: Sequence[str]) -> bool:
    """Whether a row's last cell names one of the columns before the one that it is in."""
    return label in header[:-1] and bool(WORD.match(header[-1]))


def _is_prose(row: Sequence[str], width: int) -> bool:
    words = sum(bool(WORD.search(cell)) for cell in row)
    return words > (1 if len(row) == width else 0) or (
        len(row) == 1 < width and not is_number(row[0])
    )


def without_size(body: Cells) -> Cells:
    """Drop a first line such as ``3`` or ``3 3``, which states the size of the rest."""
    if not body or len(body[0]) >= min(len(body[-1]), 3):
        return body
    sides = [str(len(body) - 1), str(len(body[-1]))]
    return body[1:] if sides in (body[0], body[0] * 2) else body


def without_headings(header: list[str], body: Cells, is_square: bool) -> Cells:
    """Drop the headings of rows and columns. A matrix that `is_square` tells them by its shape."""
    body, width = without_size(body), len(body[-1])
    if len(header) == width + 1 and {row[0] for row in body} == set(header[1:]):
        raise InputError(f"the column '{header[-1]}' is empty. Write 0 for no weight.")
    if _is_numbered_header(body[0], body[1:]):
        return [row[1:] for row in body[1:]]
    if is_square and len(body) > 2 and counts_up(body[0]) and looks_like_weights(body[1:]):
        return body[1:]
    header = header if len(header) in (width - 1, width) else []
    if header and len(body) < width and says(header[-1].rstrip("_i0123456789"), THRESHOLD):
        raise _thresholds_beside(f"the column '{header[-1]}' holds")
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
    is_title = len(rest) == width - 1 and not is_number(first[0]) and not is_like_labels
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


def _thresholds_beside(finding: str) -> InputError:
    return InputError(f"{finding} thresholds. Give the weights alone, and 'thresholds' apart.")
