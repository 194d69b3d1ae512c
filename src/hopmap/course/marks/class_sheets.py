"""A class's answers, from a spreadsheet or a course system's export."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hopmap.asks.question import Question
from hopmap.course.marks.columns import Columns, find_columns
from hopmap.errors import InputError, located, unknown
from hopmap.read.numbers import shortened
from hopmap.read.spreadsheets import Cell, Grid, read_grids
from hopmap.text.style import counted, listed

_MOST_TITLE_ROWS = 30
_FOOTERS = ("total", "average", "overall average", "celkem", "průměr")


@dataclass(frozen=True)
class Paper:
    """One student's answers by question id. `fault` says why the row cannot be trusted.

    A course system gives each student an `account`, and may list several attempts under it.
    """

    student: str
    variant: str | None
    cells: Mapping[str, Cell]
    place: str
    account: str = ""
    attempt: int = 0
    fault: str = ""


@dataclass(frozen=True)
class ClassSheet:
    papers: Sequence[Paper]
    notices: Sequence[str]


def read_class(
    path: Path,
    questions: Sequence[Question],
    chosen: Mapping[str, str],
    encoding: str | None = None,
) -> ClassSheet:
    """Read each sheet that has a header. `chosen` maps ids, student and variant to headings."""
    keys = ["student", "variant", *(question.id for question in questions)]
    if strangers := [key for key in chosen if key not in keys]:
        raise unknown("question", strangers[0], keys)
    papers: list[Paper] = []
    notices: list[str] = []
    with located(path):
        grids = {name: grid for name, grid in read_grids(path, encoding).items() if grid}
        headers = {name: _find_header(grid, questions, chosen) for name, grid in grids.items()}
        for name, found in headers.items():
            if found and found[1].answers:
                prefix = f"sheet {name}, " * (len(grids) > 1)
                papers += _papers(grids[name], *found, prefix)
                notices += _remarks(grids[name][found[0]], found[1], questions)
            else:
                notices.append(f"The sheet {name} has no header with questions, and is left out.")
        if not papers:
            raise _nothing_found([found[1] for found in headers.values() if found], questions)
    papers = _last_attempts(papers, notices)
    return ClassSheet(_told_apart(papers, notices), list(dict.fromkeys(notices)))


def _find_header(
    grid: Grid, questions: Sequence[Question], chosen: Mapping[str, str]
) -> tuple[int, Columns] | None:
    """Return the first row that heads students and answers or, failing that, students."""
    without_answers = None
    for index, row in enumerate(grid[:_MOST_TITLE_ROWS]):
        if columns := find_columns([cell.text for cell in row], questions, chosen):
            if columns.answers:
                return index, columns
            without_answers = without_answers or (index, columns)
    return without_answers


def _nothing_found(headers: Sequence[Columns], questions: Sequence[Question]) -> InputError:
    if not headers:
        return InputError(
            "no row is a header with a 'student' column. Add one, or name the column with "
            "--column student=HEADING."
        )
    if any(columns.answers for columns in headers):
        return InputError("there are no students under the header. Fill in a row for each.")
    ids = shortened(", ".join(question.id for question in questions))
    return InputError(
        f"no column is headed by a question's id ({ids}). Rename the columns, or map them with "
        f"--column {questions[0].id}=HEADING."
    )


def _papers(grid: Grid, header_index: int, columns: Columns, prefix: str) -> Iterator[Paper]:
    header = grid[header_index]
    for number, row in enumerate(grid[header_index + 1 :], header_index + 2):
        is_csv = any(cell.type == "unknown" for cell in row)
        has_surplus = is_csv and any(cell.text for cell in row[len(header) :])
        row = row + [Cell()] * (len(header) - len(row))
        cells = {id: _answer(row[index], columns) for id, index in columns.answers.items()}
        account = next(filter(None, (row[index].text for index in columns.accounts)), "")
        name = " ".join(filter(None, (row[index].text for index in columns.names)))
        is_header = [cell.text for cell in row] == [cell.text for cell in header]
        student = (name or account) if columns.system == "Canvas" else (account or name)
        is_empty = not (re.search(r"\w", student) or any(cell.text for cell in cells.values()))
        if is_header or is_empty or (student or row[0].text).casefold().rstrip(":") in _FOOTERS:
            continue
        attempt = "" if columns.attempt is None else row[columns.attempt].text
        yield Paper(
            student=" ".join(student.split()),
            variant=None if columns.variant is None else row[columns.variant].text,
            cells=cells,
            place=f"{prefix}row {number}",
            account=account.casefold() * bool(columns.system),
            attempt=int(attempt) if re.fullmatch(r"[0-9]{1,9}", attempt) else 0,
            fault="the row has more cells than the header: put answers with commas in quotes"
            * has_surplus,
        )


def _answer(cell: Cell, columns: Columns) -> Cell:
    if columns.system != "Moodle":
        return cell
    # Moodle writes a dash for no answer, and numbers the boxes of an embedded answer.
    text = re.sub(r"^-$|\b(?:part|část|teil) \d+: ?", "", cell.text, flags=re.IGNORECASE)
    return replace(cell, text=text if text.strip("; ") else "")


def _remarks(
    header: Sequence[Cell], columns: Columns, questions: Sequence[Question]
) -> Iterator[str]:
    def heading(index: int) -> str:
        return f"'{shortened(header[index].text)}'"

    if columns.in_order:
        pairs = ", ".join(f"{id} = {heading(columns.answers[id])}" for id in columns.in_order)
        yield f"The {columns.system} columns are taken in order: {pairs}. --column changes that."
    if missing := [question.id for question in questions if question.id not in columns.answers]:
        yield (
            f"Missing column for question{'s' * (len(missing) > 1)} {listed(missing)}: not marked, "
            "and left out of the totals. Name the column with --column ID=HEADING."
        )
    if columns.unused:
        yield f"Columns that belong to no question: {listed(map(heading, columns.unused))}."


def _last_attempts(papers: Sequence[Paper], notices: list[str]) -> list[Paper]:
    by_account: dict[str, list[Paper]] = defaultdict(list)
    for paper in papers:
        by_account[paper.account or paper.place].append(paper)
    kept = []
    for attempts in by_account.values():
        answered = [p for p in attempts if any(cell.text for cell in p.cells.values())]
        kept.append(last := sorted(answered or attempts, key=lambda paper: paper.attempt)[-1])
        if len(attempts) > 1:
            which = "attempt" if len(answered) == len(attempts) else "attempt with answers"
            notices.append(
                f"Duplicate student: {last.student} has {counted(len(attempts), 'attempt')}; "
                f"the last {which} counts ({last.place})."
            )
    return kept


def student_key(student: str) -> str:
    """Return what is left of a name once a spreadsheet has been at it."""
    name = unicodedata.normalize("NFC", student).casefold()
    return re.sub(r"^(\d+)[.,]0$", r"\1", name).lstrip("0")


def _told_apart(papers: Sequence[Paper], notices: list[str]) -> list[Paper]:
    """Two rows with one name may be two people, so both are marked."""
    places: dict[str, str] = {}
    result = []
    for paper in papers:
        student = first = paper.student or paper.place
        if not paper.student:
            notices.append(f"No student is named in {paper.place}; it is marked under that name.")
        count = 1
        while student_key(student) in places:
            student = f"{first} ({(count := count + 1)})"
        if count > 1:
            notices.append(
                f"Duplicate student: {first} is in {places[student_key(first)]} and in "
                f"{paper.place}. Both are marked, the latter as {student}."
            )
        places[student_key(student)] = paper.place
        result.append(replace(paper, student=student))
    return result
