"""Marks as files, and what the lecturer has changed in them since they were written.

Points may be changed wherever they stand. Each answer's row also holds the points as they were
written (`kept` if it is filled in, or else `automatic`), which is how a change shows.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from hopmap.course.marks.cells import is_date
from hopmap.course.marks.class_sheets import student_key
from hopmap.course.marks.marks import PENDING, Grades, Mark, points_number, points_text
from hopmap.errors import InputError, located
from hopmap.read.numbers import plain_number, shortened
from hopmap.read.spreadsheets import Grid, Value, csv_text, read_grids, workbook_bytes
from hopmap.text.document import Table
from hopmap.text.style import counted, listed

_COLUMNS = (
    *("student", "id", "answer", "right answer", "verdict", "points", "out of", "comment"),
    *("review", "causes", "notes", "automatic", "kept"),
)
_GRID_COLUMNS = ("student", "variant", "total", "out of", "undecided")
_LISTS = ("review", "marked")
_SHEETS = ("marks", *_LISTS, "summary")
_GONE = "this answer is no longer in the class; the row is kept for your points and comment"
_LONGEST_COMPARED = 30_000  # A cell holds little more.
_CHANGED = "changed since you gave"
_SHARE = "A carried answer gets {} of its points. --carried changes that."
_NUMBERED = re.compile(r" \(\d+\)$")

Row = dict[str, str]
Key = tuple[str, str]
Sheets = Mapping[str, Grid]


@dataclass(frozen=True)
class _Edit:
    """What the lecturer has put in for one answer, and the row in which it was found.

    With a `doubt`, it was put in for another answer, and does not count.
    """

    points: Fraction | None
    row: Row
    doubt: str = ""


def marks_path(output: Path) -> Path:
    """Return the file of marks for an output that is a file or a folder."""
    if output.is_dir() or not output.suffix:
        return output / "marks.xlsx"
    if output.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{output}: marks are written as .xlsx or .csv. Use one of those.")
    return output


def _beside(path: Path, name: str) -> Path:
    return path if name == "marks" else path.with_name(f"{path.stem}-{name}{path.suffix}")


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _part(path: Path, name: str) -> str:
    return f"sheet {name}" if _is_workbook(path) else _beside(path, name).name


def kept_share(earlier: Sheets) -> Fraction:
    """Return the share for carried answers with which the `earlier` marks were made."""
    pattern = re.escape(_SHARE).replace(r"\{\}", r"(\d{1,99}(?:/[1-9]\d{0,99})?)")
    lines = (row[0].text for row in earlier.get("summary", []) if row)
    return next(
        (Fraction(x[1]) for line in lines if (x := re.fullmatch(pattern, line))), Fraction(1)
    )


def share_notices(share: Fraction) -> list[str]:
    """Return the notice that `kept_share` finds in the summary."""
    return [_SHARE.format(share)] * (share != 1)


def updated_files(
    grades: Grades, path: Path, earlier: Sheets
) -> tuple[Grades, dict[Path, bytes | str]]:
    """Return the grades with the overrides in the `earlier` marks, and the files for `path`."""
    edits, marks = _read_edits(path, grades, earlier), []
    notices: list[str] = []
    for mark in grades.marks:
        if (edit := edits.pop(_key(mark.student, mark.id), None)) and edit.doubt:
            mark = replace(mark, automatic=None, review=edit.doubt, comment=edit.row["comment"])
            notices.append(f"{mark.student}, question {mark.id}: {edit.doubt}.")
        elif edit:
            mark = replace(mark, override=edit.points, comment=edit.row["comment"])
            notices += _cautions(mark, edit)
        marks.append(mark)
    if count := sum(mark.override is not None for mark in marks):
        notices.append(f"Kept {counted(count, 'override')} from {path}.")
    if edits:
        students = listed(dict.fromkeys(edit.row["student"] for edit in edits.values()))
        notices.append(
            f"Your changes to {counted(len(edits), 'answer')} of {students} do not count: those "
            "are no longer in the class. The review list keeps them."
        )
    grades = replace(grades, marks=marks, notices=[*grades.notices, *notices])
    sheets = _sheets(grades, list(edits.values()))
    if _is_workbook(path):
        return grades, {path: workbook_bytes(sheets)}
    return grades, {_beside(path, name): csv_text(rows) for name, rows in sheets.items()}


def _cautions(mark: Mark, edit: _Edit) -> Iterator[str]:
    place = f"{mark.student}, question {mark.id}"
    if mark.override is None:
        return
    if not 0 <= mark.override <= mark.most:
        given, most = points_text(mark.override), points_text(mark.most)
        yield f"{place}: your points stand, but {given} is not within 0 to {most}."
    if not edit.row["verdict"]:
        yield f"{place}: its row was deleted, so the points in the marks count as yours."
    elif edit.row["verdict"] != mark.verdict:
        yield f"{place}: your points stand, but {edit.row['verdict']} is now {mark.verdict}."


def _changes(grades: Grades, rows: Mapping[Key, Row], grid: Sequence[Row]) -> dict[Key, str]:
    """Return, for each answer that may not be the one in the earlier marks, what that one was."""
    variants = {student_key(row["student"]): row.get("variant") for row in grid}
    names = [*variants, *map(student_key, grades.students)]
    shared = {_NUMBERED.sub("", name) for name in names if _NUMBERED.search(name)}
    changes: dict[Key, str] = {}
    for student, marks in grades.students.items():
        name, variant = student_key(student), marks[0].variant
        pairs = {key: m for m in marks if (key := _key(student, m.id)) in rows}
        if changed := [key for key, mark in pairs.items() if _differs(rows[key], mark)]:
            if _NUMBERED.sub("", name) in shared:
                changes |= dict.fromkeys(pairs, "what may be a namesake's paper")
            changes |= {key: f"the answer '{shortened(rows[key]['answer'])}'" for key in changed}
        if (old := variants.get(name)) is not None and _gist(old) != _gist(variant):
            changes |= dict.fromkeys(pairs, f"variant '{shortened(old)}'")
    return changes


def _differs(row: Row, mark: Mark) -> bool:
    """A spreadsheet that opens the marks as CSV turns 1/3 into a date."""
    old = row["answer"]
    if old == mark.answer or not row["verdict"]:
        return False
    return _gist(old) != _gist(mark.answer) and not (
        is_date(old) and row["verdict"] == mark.verdict
    )


def _gist(answer: str) -> str:
    """Return what is left of an answer once a spreadsheet has been at it."""
    text = "".join(filter(str.isprintable, re.sub(r"[\s']", "", answer[:_LONGEST_COMPARED])))
    text = text.replace(",", ".").casefold()
    return re.sub(r"\.0*(?!\d)|(\.\d*[1-9])0+(?!\d)|^0+(?=\d)", r"\1", text)


def _doubted(edit: _Edit, change: str | None) -> _Edit:
    """Return the edit as a matter for review if it was made to another answer, until decided."""
    points, comment, review = edit.points, edit.row["comment"], edit.row["review"]
    if points is None and review.startswith(_CHANGED):
        return replace(edit, doubt=review)
    if not change or (points is None and not comment):
        return edit
    given = [points_text(points)] * (points is not None) + [f"'{comment}'"] * bool(comment)
    doubt = f"{_CHANGED} {listed(given)} for {change}; decide again"
    return _Edit(None, edit.row | {"comment": ""}, doubt)


def _cell(points: Fraction | None, instead: str = "") -> Value:
    return instead if points is None else points_number(points)


def _numbers(table: Table) -> list[list[Value]]:
    def value(index: int, text: str) -> Value:
        is_number = index >= table.keys and table.columns[index] != "questions"
        return Decimal(text) if is_number and text not in ("", PENDING) else text

    return [[*table.columns], *([value(*pair) for pair in enumerate(row)] for row in table.rows)]


def _sheets(grades: Grades, lost: Sequence[_Edit]) -> dict[str, list[list[Value]]]:
    lists: dict[str, list[list[Value]]] = {name: [[*_COLUMNS]] for name in _LISTS}
    for mark in grades.marks:
        lists["review" if mark.review else "marked"].append(
            [
                *(mark.student, mark.id, mark.answer, mark.value, mark.verdict.value),
                *(_cell(mark.points, PENDING), _cell(mark.most), mark.comment, mark.review),
                *(" ".join(mark.causes), "; ".join(mark.notes)),
                *(_cell(mark.automatic, PENDING), _cell(mark.override)),
            ]
        )
    for edit in lost:
        points = {"points": _cell(edit.points, PENDING), "kept": _cell(edit.points)}
        row = {**edit.row, **points, "automatic": PENDING, "review": edit.doubt or _GONE}
        lists["review"].append([row[column] for column in _COLUMNS])
    summary = [row for table in grades.summary() for row in (*_numbers(table), [])]
    summary += [[text] for text in (*grades.notices, *dict.fromkeys(grades.statements.values()))]
    sheets = {"marks": _numbers(grades.table()), **lists, "summary": summary}
    return {
        name: [[None if value == "" else value for value in row] for row in rows]
        for name, rows in sheets.items()
    }


def _key(student: str, id: str) -> Key:
    return student_key(student), student_key(id)


def _read_edits(path: Path, grades: Grades, grids: Sheets) -> dict[Key, _Edit]:
    if not grids:
        return {}
    with located(path):
        if lacking := [name for name in _LISTS if name not in grids]:
            raise InputError(
                f"it exists, and without {_part(path, lacking[0])} your changes to it cannot be "
                "told apart. Remove it, or choose another name for the output."
            )
        found = []
        for name in _LISTS:
            with located(_part(path, name)):
                found += _rows(grids[name], _COLUMNS, _COLUMNS)
        rows = {_key(row["student"], row["id"]): row for row in found}
        if len(rows) < len(found):
            raise InputError("two rows are about the same answer. Remove one.")
        known = {*_GRID_COLUMNS, *grades.questions, *(row["id"] for row in found)}
        grid = _rows(grids.get("marks", []), ["student"], known)
        students = {*(student for student, _ in rows), *map(student_key, grades.students)}
        if added := [row["student"] for row in grid if student_key(row["student"]) not in students]:
            raise _would_lose(f"row {added[0] or 'without a student'}")
        in_grid = {_key(row["student"], id): text for row in grid for id, text in row.items()}
        for mark in grades.marks:
            if (key := _key(mark.student, mark.id)) in in_grid and key not in rows:
                rows[key] = _stand_in(mark)
        edits = {key: _edit(row, in_grid.get(key)) for key, row in rows.items()}
    changes = _changes(grades, rows, grid)
    edits = {key: _doubted(edit, changes.get(key)) for key, edit in edits.items()}
    return {k: e for k, e in edits.items() if e.points is not None or e.row["comment"] or e.doubt}


def _stand_in(mark: Mark) -> Row:
    """Return a row for one that was deleted, so that other points in the marks are still kept."""
    points = dict.fromkeys(("points", "automatic"), points_text(mark.automatic))
    return dict.fromkeys(_COLUMNS, "") | {"student": mark.student, "id": mark.id} | points


def read_sheets(path: Path, encoding: str | None) -> Sheets:
    """Return the marks that `path` holds from an earlier run. A summary alone is none."""
    paths = {name: _beside(path, name) for name in _SHEETS[: 1 if _is_workbook(path) else None]}
    grids: dict[str, Grid] = {}
    for name, file in paths.items():
        if file.is_file() and file.stat().st_size:
            with located(file):
                found = read_grids(file, None if _has_bom(file) else encoding)
                grids |= {sheet or name: grid for sheet, grid in found.items()}
                if foreign := [sheet for sheet in found if sheet not in ("", *_SHEETS)]:
                    raise _would_lose(f"sheet {foreign[0]}")
    return grids if _is_workbook(path) or grids.keys() - {"summary"} else {}


def _has_bom(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(3) == BOM_UTF8


def _would_lose(part: str) -> InputError:
    return InputError(
        f"writing the marks anew would lose its {part}. Move that to a file of its own, or "
        "choose another name for the output."
    )


def _rows(grid: Grid, needed: Collection[str], known: Collection[str]) -> list[Row]:
    texts = [[cell.text for cell in row] for row in grid if any(cell.text for cell in row)]
    if not texts:
        return []
    header, *body = texts
    header = [heading.lower() if heading.lower() in needed else heading for heading in header]
    if missing := [column for column in needed if column not in header]:
        raise InputError(
            f"its first row has no column '{missing[0]}'. Restore the header there, or choose "
            "another name for the output."
        )
    allowed = set(map(student_key, known))
    for index, column in enumerate(zip_longest(*texts, fillvalue=""), 1):
        if any(column) and not (column[0] and student_key(column[0]) in allowed):
            raise _would_lose(f"column {column[0] or index}")
    return [dict(zip_longest(header, row[: len(header)], fillvalue="")) for row in body]


def _edit(row: Row, in_grid: str | None) -> _Edit:
    with located(f"{row['student']}, question {row['id']}"):
        kept = _read_points(row["kept"])
        written = _read_points(row["automatic"]) if kept is None else kept
        found = [row["points"]] if in_grid is None else [row["points"], in_grid]
        changed = set(map(_read_points, found)) - {written}
        if len(changed) > 1:
            raise InputError(
                f"the points are {found[1] or 'empty'} in the marks, but {found[0] or 'empty'} "
                "in the answer's row. Make them agree."
            )
    return _Edit(changed.pop() if changed else kept, row)


@lru_cache(maxsize=1024)
def _read_points(text: str) -> Fraction | None:
    if text in ("", PENDING):
        return None
    if "%" in text or not (number := plain_number(text)):
        raise InputError(f"'{shortened(text)}' is not a number of points. Write one like 0.5.")
    return Fraction(number.value)
