"""The marks as files: a workbook or CSV files, and a folder of feedback."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from pathlib import Path

from hopmap.course.marks.grades import (
    PENDING,
    Feedback,
    Grades,
    points_number,
)
from hopmap.course.marks.overrides import (
    COLUMNS,
    LISTS,
    EarlierMarks,
    Edit,
    beside,
    is_workbook,
    with_overrides,
)
from hopmap.course.marks.spreadsheets import (
    CellNote,
    CellValue,
    Place,
    csv_text,
    workbook_bytes,
)
from hopmap.course.marks.submissions import student_key
from hopmap.errors import InputError, located
from hopmap.kernels.parallel import Workers
from hopmap.progress import progress
from hopmap.storage import is_unchanged, read_bytes, read_text, was_written, write_files
from hopmap.text.document import Table
from hopmap.text.formats import render
from hopmap.text.style import listed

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

_Sheets = Mapping[str, Sequence[Sequence[CellValue]]]
_Pages = Mapping[str, tuple[Path, Path]]
"""Each student's feedback: as plain text, and as a web page."""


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
    grades, lost = with_overrides(grades, earlier)
    sheets = _sheets(grades, lost, is_workbook(path))
    unproven, attic = _unproven(earlier), path.with_name(f"{path.stem}-earlier")
    pages = _feedback_paths(grades, path)
    copies = ((attic / file.name, read_bytes(file)) for file in unproven)
    files = chain(_files(grades, pages, sheets, earlier, workers), copies)
    merged = {*unproven, *(beside(path, name) for name in ("marks", *LISTS))}
    write_files(files, inputs, force=earlier.force, merged=merged if earlier.sheets else ())
    if unproven:
        notice = f"The earlier feedback or summary may hold your changes, and is kept in {attic}."
        grades = _with_notice(grades, notice)
    if removed := _remove_stale(path, {*chain(*pages.values())}, set(unproven)):
        notice = f"Removed the feedback of students who are not in the class: {listed(removed)}."
        grades = _with_notice(grades, notice)
    return grades


def _files(
    grades: Grades, pages: _Pages, sheets: _Sheets, earlier: EarlierMarks, workers: Workers
) -> Iterator[tuple[Path, bytes | str]]:
    """Yield the feedback, and then the marks, whose workbook a worker makes meanwhile."""
    path, feedback = earlier.path, Feedback(grades)
    notes = _notes(sheets, earlier) if is_workbook(path) else {}
    aside = workers.offer(workbook_bytes, sheets, notes) if is_workbook(path) else None
    with progress("Writing feedback", len(pages)) as advance:
        for student, paths in pages.items():
            yield from zip(paths, feedback.files(student), strict=True)
            advance(1)
    if is_workbook(path):
        yield path, aside.result() if aside else workbook_bytes(sheets, notes)
    else:
        yield from ((beside(path, name), csv_text(rows)) for name, rows in sheets.items())


def _with_notice(grades: Grades, notice: str) -> Grades:
    return replace(grades, notices=[*grades.notices, notice])


def _unproven(earlier: EarlierMarks) -> list[Path]:
    """Return the files that go with the `earlier` marks and have no checksum, as in 0.1.0."""
    if not earlier.sheets:
        return []
    found, summary = _unproven_feedback(earlier.path), beside(earlier.path, "summary")
    if not is_workbook(summary) and summary.is_file() and not was_written(summary):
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
    grades: Grades, lost: Sequence[Edit], has_notes: bool
) -> dict[str, list[list[CellValue]]]:
    """Where cells can have no notes, a column says which totals are provisional."""
    lists: dict[str, list[list[CellValue]]] = {name: [[*COLUMNS]] for name in LISTS}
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
        lists["review"].append([row[column] for column in COLUMNS])
    summary = [row for table in grades.summary() for row in (*_numbers(table), [])]
    if grades.provisional:
        summary.append([grades.provisional_notice()])
    conventions = filter(None, render(grades.conventions()).splitlines())
    summary += [[text] for text in (*grades.notices, *conventions)]
    sheets = {"marks": _numbers(grades.table(status=not has_notes)), **lists, "summary": summary}
    return {
        name: [[None if type(x) is str and not x else x for x in row] for row in rows]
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
    for name in ("marks", *LISTS):
        texts = [["" if x is None else str(x) for x in row] for row in sheets.get(name, [])]
        rows = [(number, row) for number, row in enumerate(texts) if any(row)]
        header = [student_key(heading) for heading in rows[0][1]] if rows else []
        for number, row in rows:
            cells = dict(zip(header, map(student_key, row), strict=False))
            about = (cells.get("student", ""), cells.get("id", "") if name in LISTS else "")
            for column, heading in enumerate(header):
                if heading:
                    owner = (name,) if number == rows[0][0] else about
                    yield Place(name, number, column), (*owner, heading)


def _folder(marks: Path) -> Path:
    return marks.with_name(f"{marks.stem}-feedback")


def _stem(student: str) -> str:
    return re.sub(r"[^\w@.+-]+", "_", student)[:_LONGEST_FILE_NAME].strip("._") or "student"


def _feedback_paths(grades: Grades, marks: Path) -> _Pages:
    paths, folder = {}, _folder(marks)
    taken = {"con", "prn", "aux", "nul"}  # Windows keeps these for itself.
    for student in grades.students:
        name = _stem(student)
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        paths[student] = folder / f"{name}.txt", folder / f"{name}.html"
    return paths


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
