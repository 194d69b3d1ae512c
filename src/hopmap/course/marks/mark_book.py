"""The marks as files: a workbook or CSV files, and a folder of feedback.

The lecturer may change points wherever they stand. Each answer's row also holds the points as they
were written (`kept` if it is filled in, or else `automatic`), which is how a change shows.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from hopmap.course.marks.cells import is_date
from hopmap.course.marks.class_sheets import student_key
from hopmap.course.marks.grades import (
    PENDING,
    Feedback,
    Grades,
    Mark,
    points_number,
    points_text,
    variant_of,
)
from hopmap.course.marks.spreadsheets import (
    CellNote,
    CellValue,
    Notes,
    Place,
    Worksheet,
    csv_text,
    read_grids,
    read_notes,
    workbook_bytes,
)
from hopmap.errors import InputError, located
from hopmap.kernels.parallel import Workers
from hopmap.progress import progress
from hopmap.read.numbers import plain_number
from hopmap.read.plain import shortened
from hopmap.storage import is_unchanged, read_bytes, read_text, was_written, write_files
from hopmap.text.document import Table
from hopmap.text.formats import render
from hopmap.text.style import counted, listed

_GONE = "this answer is no longer in the class; the row is kept for your points and comment"
_SHARES = {
    "carried": (Fraction(1), "A carried answer gets {} of its points. --carried changes that."),
    "repeated": (
        Fraction(1, 2),
        "A repeated mistake gets {} of its points. --repeated changes that.",
    ),
}
"""The default of each share, and the line of the summary that keeps another."""

_LONGEST_FILE_NAME = 60
_HEAD = re.compile(r"(.+)\n=+\n\nTotal: \S+ of \d")
_COLUMNS = (
    *("student", "id", "answer", "right answer", "verdict", "points", "out of", "comment"),
    *("review", "causes", "notes", "automatic", "kept"),
)
_LISTS = ("review", "marked")
_GRID_COLUMNS = ("student", "variant", "total", "out of", "undecided", "status")
_SHEETS = ("marks", *_LISTS, "summary")
_LONGEST_COMPARED = 30_000  # A cell holds little more.
_CHANGED = "changed since you gave"
_NUMBERED = re.compile(r" \(\d+\)$")

_Sheets = Mapping[str, Sequence[Sequence[CellValue]]]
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
class _Edit:
    """What the lecturer has put in for one answer, and the row in which it was found.

    With a `doubt`, it was put in for another answer, and does not count.
    """

    points: Fraction | None
    row: _Record
    doubt: str = ""


def _beside(path: Path, name: str) -> Path:
    return path if name == "marks" else path.with_name(f"{path.stem}-{name}{path.suffix}")


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def marks_path(output: Path) -> Path:
    """Return the file of marks for an output that is a file or a folder."""
    if output.is_dir() or not output.suffix:
        return output / "marks.xlsx"
    if output.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"{output}: marks are written as .xlsx or .csv. Use one of those.")
    return output


def kept_share(name: str, earlier: EarlierMarks | None) -> Fraction:
    """Return the share with which the `earlier` marks were made, or else its default."""
    default, line = _SHARES[name]
    pattern = re.escape(line).replace(r"\{\}", r"(\d{1,99}(?:/[1-9]\d{0,99})?)")
    for row in earlier.sheets.get("summary", []) if earlier else []:
        if row and (found := re.fullmatch(pattern, row[0].text)):
            return Fraction(found[1])
    return default


def write_marks(
    grades: Grades,
    earlier: EarlierMarks,
    shares: Mapping[str, Fraction],
    inputs: Iterable[Path],
    workers: Workers,
) -> Grades:
    """Write marks and feedback in place of the `earlier` ones. Return the grades as written."""
    path = earlier.path
    for name, (default, line) in _SHARES.items():
        if shares[name] != default:
            grades = _with_notice(grades, line.format(shares[name]))
    grades, lost = _with_overrides(grades, earlier)
    sheets = _sheets(grades, lost, _is_workbook(path))
    files: dict[Path, bytes | str] = {}
    if _is_workbook(path):
        notes = _notes(sheets, earlier)
        aside = workers.offer(workbook_bytes, sheets, notes)
        files |= _feedback_files(grades, path)
        files[path] = aside.result() if aside else workbook_bytes(sheets, notes)
    else:
        files |= _feedback_files(grades, path)
        files |= {_beside(path, name): csv_text(rows) for name, rows in sheets.items()}
    unproven, attic = _unproven(earlier), path.with_name(f"{path.stem}-earlier")
    files |= {attic / file.name: read_bytes(file) for file in unproven}
    merged = {*unproven, *(_beside(path, name) for name in ("marks", *_LISTS))}
    write_files(files, inputs, force=earlier.force, merged=merged if earlier.sheets else ())
    if unproven:
        notice = f"The earlier feedback or summary may hold your changes, and is kept in {attic}."
        grades = _with_notice(grades, notice)
    if removed := _remove_stale(path, files, set(unproven)):
        notice = f"Removed the feedback of students who are not in the class: {listed(removed)}."
        grades = _with_notice(grades, notice)
    return grades


def _with_notice(grades: Grades, notice: str) -> Grades:
    return replace(grades, notices=[*grades.notices, notice])


def _unproven(earlier: EarlierMarks) -> list[Path]:
    """Return the files that go with the `earlier` marks and have no checksum, as in 0.1.0."""
    if not earlier.sheets:
        return []
    found, summary = _unproven_feedback(earlier.path), _beside(earlier.path, "summary")
    if not _is_workbook(summary) and summary.is_file() and not was_written(summary):
        found.append(summary)
    return found


def _cell(points: Fraction | None, instead: str = "") -> CellValue:
    return instead if points is None else points_number(points)


def _numbers(table: Table) -> list[list[CellValue]]:
    def value(index: int, text: str) -> CellValue:
        is_number = index >= table.keys and table.columns[index] not in ("questions", "status")
        return Decimal(text) if is_number and text not in ("", PENDING) else text

    return [[*table.columns], *([value(*pair) for pair in enumerate(row)] for row in table.rows)]


def _sheets(
    grades: Grades, lost: Sequence[_Edit], has_notes: bool
) -> dict[str, list[list[CellValue]]]:
    """Where cells can have no notes, a column says which totals are provisional."""
    lists: dict[str, list[list[CellValue]]] = {name: [[*_COLUMNS]] for name in _LISTS}
    models = {(mark.variant, mark.id): mark for mark in grades.marks if mark.value}
    values = {question: mark.value_text for question, mark in models.items()}
    for mark in grades.marks:
        value = values[mark.variant, mark.id] if mark.value else ""
        lists["review" if mark.review else "marked"].append(
            [
                *(mark.student, mark.id, mark.answer, value, mark.verdict.value),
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
    if grades.provisional:
        summary.append([grades.provisional_notice()])
    conventions = filter(None, render(grades.conventions()).splitlines())
    summary += [[text] for text in (*grades.notices, *conventions)]
    sheets = {"marks": _numbers(grades.table(status=not has_notes)), **lists, "summary": summary}
    return {
        name: [[None if value == "" else value for value in row] for row in rows]
        for name, rows in sheets.items()
    }


def _notes(sheets: _Sheets, earlier: EarlierMarks) -> dict[Place, CellNote]:
    """Return the lecturer's notes where their cells now stand, and those of provisional totals."""
    notes: dict[Place, CellNote] = {}
    if earlier.notes:
        texts = {
            name: [[x.text for x in row] for row in grid] for name, grid in earlier.sheets.items()
        }
        before = dict(_meanings(texts))
        now = {meaning: place for place, meaning in _meanings(sheets)}
        for place, note in earlier.notes.items():
            if place not in before and place.sheet in sheets:  # It stands beside the table.
                notes.setdefault(place, note)
            elif before.get(place) in now:
                notes[now[before[place]]] = note
            else:
                with located(earlier.path):
                    earlier.give_up(f"note in {place}")
    header, *rows = sheets["marks"]
    for number, row in enumerate(rows, 1):
        if row[-1]:
            place = Place("marks", number, len(header) - 3)
            notes[place] = replace(notes.get(place, CellNote()), suffix=" (provisional)")
    return notes


def _meanings(sheets: _Sheets) -> Iterator[tuple[Place, tuple[str, ...]]]:
    """Yield what each cell is about. Rows move, also from one list to the other."""
    for name in ("marks", *_LISTS):
        texts = [["" if x is None else str(x) for x in row] for row in sheets.get(name, [])]
        rows = [(number, row) for number, row in enumerate(texts) if any(row)]
        header = [student_key(heading) for heading in rows[0][1]] if rows else []
        for number, row in rows:
            cells = dict(zip(header, map(student_key, row), strict=False))
            about = (cells.get("student", ""), cells.get("id", "") if name in _LISTS else "")
            for column, heading in enumerate(header):
                if heading:
                    owner = (name,) if number == rows[0][0] else about
                    yield Place(name, number, column), (*owner, heading)


def _part(path: Path, name: str) -> str:
    return f"sheet {name}" if _is_workbook(path) else _beside(path, name).name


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
        if lacking := [name for name in _LISTS if name not in sheets]:
            if force:
                return none
            raise InputError(
                f"it exists, and without {_part(path, lacking[0])} your changes to it cannot be "
                "told apart. Replace it with --force, or choose another name for the output."
            )
        if foreign := [name for name in sheets if name not in _SHEETS]:
            none.give_up(f"sheet {foreign[0]}")
        return EarlierMarks(path, force, sheets, read_notes(path) if _is_workbook(path) else {})


def _read_sheets(path: Path, encoding: str | None) -> dict[str, Worksheet]:
    grids: dict[str, Worksheet] = {}
    for name in ["marks"] if _is_workbook(path) else _SHEETS:
        if (file := _beside(path, name)).is_file() and file.stat().st_size:
            with located(file):
                is_ours = read_bytes(file).startswith(BOM_UTF8)
                found = read_grids(file, None if is_ours else encoding)
                grids |= {sheet or name: grid for sheet, grid in found.items()}
    return grids if _is_workbook(path) or grids.keys() - {"summary"} else {}


def _with_overrides(grades: Grades, earlier: EarlierMarks) -> tuple[Grades, list[_Edit]]:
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


def _remarked(grades: Grades, edits: Mapping[_Key, _Edit]) -> Iterator[str]:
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


def _doubted(edit: _Edit, change: str | None) -> _Edit:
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
    return _Edit(None, edit.row | {"comment": ""}, doubt)


def _key(student: str, id: str) -> _Key:
    return student_key(student), student_key(id)


def _read_edits(earlier: EarlierMarks, grades: Grades) -> dict[_Key, _Edit]:
    path, grids = earlier.path, earlier.sheets
    with located(path):
        found = []
        for name in _LISTS:
            with located(_part(path, name)):
                found += _rows(grids[name], _COLUMNS, _COLUMNS, earlier)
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
    return dict.fromkeys(_COLUMNS, "") | {"student": mark.student, "id": mark.id} | points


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


def _edit(row: _Record, in_grid: str | None) -> _Edit:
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


def _folder(marks: Path) -> Path:
    return marks.with_name(f"{marks.stem}-feedback")


def _stem(student: str) -> str:
    return re.sub(r"[^\w@.+-]+", "_", student)[:_LONGEST_FILE_NAME].strip("._") or "student"


def _feedback_files(grades: Grades, marks: Path) -> dict[Path, str]:
    files, taken = {}, {"con", "prn", "aux", "nul"}  # Windows keeps these for itself.
    feedback, folder = Feedback(grades), _folder(marks)
    with progress("Writing feedback", len(grades.students)) as advance:
        for student in grades.students:
            name = _stem(student)
            while name.casefold() in taken:
                name += "_"
            taken.add(name.casefold())
            files[folder / f"{name}.txt"], files[folder / f"{name}.html"] = feedback.files(student)
            advance(1)
    return files


def _remove_stale(marks: Path, fresh: Collection[Path], copied: Collection[Path]) -> list[str]:
    """Remove old feedback that is as it was written, or has been `copied`. Return its names."""
    removed, by_name = [], {student_key(path.name): path for path in fresh}
    for path in sorted(_folder(marks).glob("*.*")):
        # On Windows and macOS, a name in other capitals or accents may be the same file.
        twin = by_name.get(student_key(path.name))
        if path in fresh or (twin and path.is_file() and path.samefile(twin)):
            continue
        try:
            if path in copied or is_unchanged(path):
                path.unlink()
                removed.append(path.name)
        except OSError as error:
            raise InputError(
                f"{path}: this old feedback cannot be removed ({error.strerror}). Remove it."
            ) from None
    return removed


def _unproven_feedback(marks: Path) -> list[Path]:
    """Return the files that look like feedback, but have no checksum."""
    texts = sorted(_folder(marks).glob("*.txt"))
    return [path for path in texts if not was_written(path) and _is_feedback(path)]


def _is_feedback(path: Path) -> bool:
    """A copy under another name is the lecturer's own file."""
    try:
        head = _HEAD.match(read_text(path))
    except InputError:
        return False
    parts = head[1].split(", ") if head else []
    # The heading is the title, the student and the variant, and each may hold commas.
    students = (", ".join(parts[start:end]) for start in range(len(parts)) for end in (None, -1))
    return any(_stem(student).rstrip("_") == path.stem.rstrip("_") for student in students)
