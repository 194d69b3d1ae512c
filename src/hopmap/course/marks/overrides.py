"""What the lecturer has changed in the marks of an earlier run, and how it is kept.

Points may be changed wherever they stand. Each answer's row also holds the points as they were
written (`kept` if it is filled in, or else `automatic`), which is how a change shows.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from hopmap.course.marks.cells import is_date
from hopmap.course.marks.grades import (
    PENDING,
    Grades,
    Mark,
    points_number,
    points_text,
    variant_of,
)
from hopmap.course.marks.spreadsheets import (
    Notes,
    Worksheet,
    read_grids,
    read_notes,
)
from hopmap.course.marks.submissions import student_key
from hopmap.errors import InputError, located
from hopmap.read.numbers import plain_number
from hopmap.read.plain import shortened
from hopmap.storage import read_bytes, was_written
from hopmap.text.style import counted, listed

COLUMNS = (
    *("student", "id", "answer", "right answer", "verdict", "points", "out of", "comment"),
    *("review", "causes", "notes", "automatic", "kept"),
)
LISTS = ("review", "marked")
_GRID_COLUMNS = ("student", "variant", "total", "out of", "undecided", "status")
_SHEETS = ("marks", *LISTS, "summary")
_LONGEST_COMPARED = 30_000  # A cell holds little more.
_CHANGED = "changed since you gave"
_NUMBERED = re.compile(r" \(\d+\)$")
_Record = dict[str, str]
_Key = tuple[str, str]


@dataclass(frozen=True)
class EarlierMarks:
    """The sheets of an earlier run. With `force`, what cannot be kept of them may be lost."""

    path: Path
    force: bool
    sheets: Mapping[str, Worksheet] = field(default_factory=dict)
    notes: Notes = field(default_factory=dict)

    def give_up(self, part: str) -> None:
        if not self.force:
            raise InputError(
                f"writing the marks anew would lose its {part}. Move that to a file of its own, "
                "choose another name for the output, or give it up with --force."
            )


@dataclass(frozen=True)
class Edit:
    """What the lecturer has put in for one answer, and the row in which it was found.

    With a `doubt`, it was put in for another answer, and does not count.
    """

    points: Fraction | None
    row: _Record
    doubt: str = ""


def beside(path: Path, name: str) -> Path:
    return path if name == "marks" else path.with_name(f"{path.stem}-{name}{path.suffix}")


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def _part(path: Path, name: str) -> str:
    return f"sheet {name}" if is_workbook(path) else beside(path, name).name


def read_earlier(path: Path, encoding: str | None, force: bool) -> EarlierMarks:
    """Return the marks that `path` holds from an earlier run. A summary alone is none."""
    none = EarlierMarks(path, force)
    try:
        sheets = _read_sheets(path, encoding)
    except InputError:
        if force and not was_written(path):
            return none
        raise
    if not sheets:
        return none
    with located(path):
        if lacking := [name for name in LISTS if name not in sheets]:
            if force:
                return none
            raise InputError(
                f"it exists, and without {_part(path, lacking[0])} your changes to it cannot be "
                "told apart. Replace it with --force, or choose another name for the output."
            )
        if foreign := [name for name in sheets if name not in _SHEETS]:
            none.give_up(f"sheet {foreign[0]}")
        return EarlierMarks(path, force, sheets, read_notes(path) if is_workbook(path) else {})


def _read_sheets(path: Path, encoding: str | None) -> dict[str, Worksheet]:
    grids: dict[str, Worksheet] = {}
    for name in ["marks"] if is_workbook(path) else _SHEETS:
        if (file := beside(path, name)).is_file() and file.stat().st_size:
            with located(file):
                is_ours = read_bytes(file).startswith(BOM_UTF8)
                found = read_grids(file, None if is_ours else encoding)
                grids |= {sheet or name: grid for sheet, grid in found.items()}
    return grids if is_workbook(path) or grids.keys() - {"summary"} else {}


def with_overrides(grades: Grades, earlier: EarlierMarks) -> tuple[Grades, list[Edit]]:
    """Return the grades with the lecturer's changes, and the changes that belong to no answer."""
    if not earlier.sheets:
        return grades, []
    edits, marks = _read_edits(earlier, grades), []
    notices = list(_remarked(grades, edits))
    edits = {k: e for k, e in edits.items() if e.points is not None or e.row["comment"] or e.doubt}
    for mark in grades.marks:
        if (edit := edits.pop(_key(mark.student, mark.id), None)) and edit.doubt:
            mark = replace(mark, automatic=None, review=edit.doubt, comment=edit.row["comment"])
            notices.append(f"{mark.student}, question {mark.id}: {edit.doubt}.")
        elif edit:
            mark = replace(mark, override=edit.points, comment=edit.row["comment"])
            notices += _cautions(mark, edit)
        marks.append(mark)
    if count := sum(mark.override is not None for mark in marks):
        notices.append(f"Kept {counted(count, 'override')} from {earlier.path}.")
    if edits:
        students = listed(dict.fromkeys(edit.row["student"] for edit in edits.values()))
        notices.append(
            f"Your changes to {counted(len(edits), 'answer')} of {students} do not count: those "
            "are no longer in the class. The review list keeps them."
        )
    return replace(grades, marks=marks, notices=[*grades.notices, *notices]), list(edits.values())


def _remarked(grades: Grades, edits: Mapping[_Key, Edit]) -> Iterator[str]:
    """Say so if the same answers now get other points, since the class may have seen the old."""
    changed = []
    for mark in grades.marks:
        edit = edits.get(_key(mark.student, mark.id))
        if edit and edit.points is None and not edit.doubt and not _differs(edit.row, mark):
            old = plain_number(edit.row["automatic"])
            if old and (
                mark.automatic is None or old.value != Fraction(points_number(mark.automatic))
            ):
                changed.append(mark)
    if changed:
        ids = listed(dict.fromkeys(mark.id for mark in changed))
        verb = "have" if len(changed) > 1 else "has"
        yield f"{counted(len(changed), 'mark')} that hopmap gave {verb} changed, under {ids}."


def _cautions(mark: Mark, edit: Edit) -> Iterator[str]:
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


def _changes(
    grades: Grades, rows: Mapping[_Key, _Record], grid: Sequence[_Record]
) -> dict[_Key, str]:
    """Return, for each answer that may not be the one in the earlier marks, what that one was."""
    variants = {student_key(row["student"]): row.get("variant") for row in grid}
    names = [*variants, *map(student_key, grades.students)]
    shared = {_NUMBERED.sub("", name) for name in names if _NUMBERED.search(name)}
    changes: dict[_Key, str] = {}
    for student, marks in grades.students.items():
        name, variant = student_key(student), variant_of(marks)
        pairs = {key: m for m in marks if (key := _key(student, m.id)) in rows}
        for key, mark in pairs.items():
            if _is_reweighted(rows[key], mark):
                changes[key] = f"a question worth {shortened(rows[key]['out of'])}"
        if changed := [key for key, mark in pairs.items() if _differs(rows[key], mark)]:
            if _NUMBERED.sub("", name) in shared:
                changes |= dict.fromkeys(pairs, "what may be a namesake's paper")
            changes |= {key: f"the answer '{shortened(rows[key]['answer'])}'" for key in changed}
        if (old := variants.get(name)) is not None and _gist(old) != _gist(variant):
            changes |= dict.fromkeys(pairs, f"variant '{shortened(old)}'")
    return changes


def _is_reweighted(row: _Record, mark: Mark) -> bool:
    most = plain_number(row["out of"])
    return most is not None and most.value != Fraction(points_number(mark.most))


def _differs(row: _Record, mark: Mark) -> bool:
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


def _doubted(edit: Edit, change: str | None) -> Edit:
    """Return the edit as a matter for review if it was made to another answer, until decided."""
    points, comment, review = edit.points, edit.row["comment"], edit.row["review"]
    if points is None and review.startswith(_CHANGED):
        return replace(edit, doubt=review)
    if not change or (points is None and not comment):
        return edit
    given = [] if points is None else [points_text(points)]
    if comment:
        given.append(f"'{comment}'")
    doubt = f"{_CHANGED} {listed(given)} for {change}; decide again"
    return Edit(None, edit.row | {"comment": ""}, doubt)


def _key(student: str, id: str) -> _Key:
    return student_key(student), student_key(id)


def _read_edits(earlier: EarlierMarks, grades: Grades) -> dict[_Key, Edit]:
    path, grids = earlier.path, earlier.sheets
    with located(path):
        found = []
        for name in LISTS:
            with located(_part(path, name)):
                found += _rows(grids[name], COLUMNS, COLUMNS, earlier)
        rows = {_key(row["student"], row["id"]): row for row in found}
        if len(rows) < len(found):
            raise InputError("two rows are about the same answer. Remove one.")
        known = {*_GRID_COLUMNS, *grades.questions, *(row["id"] for row in found)}
        known |= set(grades.subtotals.values())
        grid = _rows(grids.get("marks", []), ["student"], known, earlier)
        students = {*(student for student, _ in rows), *map(student_key, grades.students)}
        if added := [row["student"] for row in grid if student_key(row["student"]) not in students]:
            earlier.give_up(f"row {added[0] or 'without a student'}")
        in_grid = {_key(row["student"], id): text for row in grid for id, text in row.items()}
        for mark in grades.marks:
            if (key := _key(mark.student, mark.id)) in in_grid and key not in rows:
                rows[key] = _stand_in(mark)
        edits = {key: _edit(row, in_grid.get(key)) for key, row in rows.items()}
    changes = _changes(grades, rows, grid)
    return {key: _doubted(edit, changes.get(key)) for key, edit in edits.items()}


def _stand_in(mark: Mark) -> _Record:
    """Return a row for one that was deleted, so that other points in the marks are still kept."""
    points = dict.fromkeys(("points", "automatic"), points_text(mark.automatic))
    return dict.fromkeys(COLUMNS, "") | {"student": mark.student, "id": mark.id} | points


def _rows(
    grid: Worksheet, needed: Collection[str], known: Collection[str], earlier: EarlierMarks
) -> list[_Record]:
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
            earlier.give_up(f"column {column[0] or index}")
    return [dict(zip_longest(header, row[: len(header)], fillvalue="")) for row in body]


def _edit(row: _Record, in_grid: str | None) -> Edit:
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
    return Edit(changed.pop() if changed else kept, row)


@lru_cache(maxsize=1024)
def _read_points(text: str) -> Fraction | None:
    if text in ("", PENDING):
        return None
    if "%" in text or not (number := plain_number(text)):
        raise InputError(f"'{shortened(text)}' is not a number of points. Write one like 0.5.")
    return Fraction(number.value)
