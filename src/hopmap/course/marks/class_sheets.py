"""A class's answers, from a spreadsheet or a course system's export."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hopmap.asks.question import Question
from hopmap.course.marks.attempt_times import date_orders, latest
from hopmap.course.marks.columns import Columns, find_columns
from hopmap.course.marks.headings import FOOTER, REMARKS, means
from hopmap.course.marks.moodle import NO_RESPONSE, TICK_THE_TEXT, Bank, parts_of
from hopmap.course.papers.moodle import CODE
from hopmap.errors import InputError, located, unknown
from hopmap.read.numbers import shortened
from hopmap.read.spreadsheets import Cell, Grid, read_grids
from hopmap.text.style import counted, listed

_MOST_TITLE_ROWS = 30
_SHUFFLED_CHOICES = re.compile(r"\{[^{}]*\}|:[^:;]*;[^:]*$")
_BROKEN_NUMBER = re.compile(r"(?<![\d.])\d+\n[-+]?\d")


@dataclass(frozen=True)
class Paper:
    """One student's answers by question id. `fault` says why the row cannot be trusted.

    A course system gives each student an `account`, and may list several attempts under it, with
    their `times`. Its headings are no proof, so `unsure` has the cells, by the number of their
    column, that could answer another question. `drawn` has the variant of each question, where
    Moodle chose them.
    """

    student: str
    variant: str | None
    cells: Mapping[str, Cell]
    place: str
    account: str = ""
    times: Sequence[str] = ()
    fault: str = ""
    unsure: Mapping[int, Cell] = field(default_factory=dict)
    is_export: bool = False
    drawn: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ClassSheet:
    """`columns` has the number of each question's column, where hopmap chose it in an export."""

    papers: Sequence[Paper]
    notices: Sequence[str]
    columns: Mapping[str, int]


def read_class(
    path: Path,
    questions: Sequence[Question],
    chosen: Mapping[str, str],
    encoding: str | None = None,
    bank: Bank | None = None,
) -> ClassSheet:
    """Read each sheet that has a header. `chosen` maps ids, student and variant to headings.

    Responses to the questions of the `bank` are known by their codes, wherever they stand.
    """
    keys = ["student", "variant", *(question.id for question in questions)]
    if strangers := [key for key in chosen if key not in keys]:
        raise unknown("question", strangers[0], keys)
    papers: list[Paper] = []
    notices: list[str] = []
    guessed: dict[str, int] = {}
    with located(path):
        grids = {name: grid for name, grid in read_grids(path, encoding).items() if grid}
        headers = {name: _find_header(grid, questions, chosen) for name, grid in grids.items()}
        for name, found in headers.items():
            prefix = f"sheet {name}, " if len(grids) > 1 else ""
            if found and bank and _has_codes(grids[name], *found, bank):
                drawn = list(_drawn_papers(grids[name], *found, prefix, bank))
                papers += [paper for paper in drawn if paper.drawn]
                notices += _undrawn(drawn, questions)
            elif found and found[1].answers:
                own = _guessed(found[1], chosen) if not papers else {}
                papers += _papers(grids[name], *found, prefix, list(own.values()))
                guessed |= own
                notices += _remarks(grids[name][found[0]], found[1], questions)
            else:
                notices.append(f"The sheet {name} has no header with questions, and is left out.")
        if not papers:
            raise _nothing_found([found[1] for found in headers.values() if found], questions)
    essays = {each.id: Cell(doubt="it has no column.") for each in questions if each.is_essay}
    papers = [replace(x, cells={**essays, **x.cells}) for x in _last_attempts(papers, notices)]
    return ClassSheet(_told_apart(papers, notices), list(dict.fromkeys(notices)), guessed)


def _guessed(columns: Columns, chosen: Mapping[str, str]) -> dict[str, int]:
    if not columns.system:
        return {}
    return {id: index + 1 for id, index in columns.answers.items() if id not in chosen}


def _find_header(
    grid: Grid, questions: Sequence[Question], chosen: Mapping[str, str]
) -> tuple[int, Columns] | None:
    """Return the first row that heads students and answers or, failing that, students."""
    without_answers = None
    texts = [[cell.text for cell in row] for row in grid]
    for index in range(min(len(grid), _MOST_TITLE_ROWS)):
        if columns := find_columns(texts[index:], questions, chosen):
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


def _rows(grid: Grid, header_index: int, prefix: str) -> dict[str, list[Cell]]:
    """Return the rows under the header that are not empty, by their places."""
    header = [cell.text for cell in grid[header_index]]
    return {
        f"{prefix}row {number}": row + [Cell()] * (len(header) - len(row))
        for number, row in enumerate(grid[header_index + 1 :], header_index + 2)
        if [cell.text for cell in row] != header and any(cell.text for cell in row)
    }


def _paper(
    place: str, row: Sequence[Cell], columns: Columns, cells: Mapping[str, Cell]
) -> Paper | None:
    """Return a row's paper, unless it is nobody's."""
    account = next(filter(None, (row[index].text for index in columns.accounts)), "")
    name = " ".join(filter(None, (row[index].text for index in columns.names)))
    student = (name or account) if columns.system == "Canvas" else (account or name)
    is_empty = not (re.search(r"\w", student) or any(cell.text for cell in cells.values()))
    if is_empty or means(student or row[0].text, FOOTER):
        return None
    return Paper(
        student=" ".join(student.split()),
        variant=None if columns.variant is None else row[columns.variant].text,
        cells=cells,
        place=place,
        account=account.casefold() if columns.system else "",
        times=[row[index].text for index in columns.times],
        is_export=bool(columns.system),
    )


def _papers(
    grid: Grid, header_index: int, columns: Columns, prefix: str, guessed: Sequence[int]
) -> Iterator[Paper]:
    header, rows = [cell.text for cell in grid[header_index]], _rows(grid, header_index, prefix)
    _require_same_questions(rows, header, columns)
    unsure = [*guessed, *(index + 1 for index in columns.unused)] if guessed else []
    overflow = _overflow_column(list(rows.values()), header, columns)
    for place, row in rows.items():
        cells = {id: _answer(row[index], columns) for id, index in columns.answers.items()}
        if paper := _paper(place, row, columns, cells):
            yield replace(
                paper,
                fault=_shift(row, header, columns, overflow),
                unsure={number: _answer(row[number - 1], columns) for number in unsure},
            )


def _asked(row: Sequence[Cell], columns: Columns) -> list[tuple[str, Cell]]:
    return [(row[text].text, row[response]) for response, text in columns.wordings.items()]


def _has_codes(grid: Grid, header_index: int, columns: Columns, bank: Bank) -> bool:
    """Refuse a download that needs codes and has none."""
    rows = _rows(grid, header_index, "").values() if columns.responses else ()
    if any(CODE.search(text) for row in rows for text, _ in _asked(row, columns)):
        return True
    if any(bank.needs_codes([row[index].text for index in columns.responses]) for row in rows):
        raise InputError(TICK_THE_TEXT)
    if rows and bank.has_variants and columns.variant is None and not columns.wordings:
        raise InputError(f"{TICK_THE_TEXT} If each had one whole variant, add a 'variant' column.")
    return False


def _drawn_papers(
    grid: Grid, header_index: int, columns: Columns, prefix: str, bank: Bank
) -> Iterator[Paper]:
    for place, row in _rows(grid, header_index, prefix).items():
        with located(place):
            found = [each for pair in _asked(row, columns) for each in bank.answers(*pair)]
            drawn = {id: variant for id, variant, _ in found}
            if len(drawn) < len(found):
                raise InputError(
                    "the student drew one problem twice. Draw one question from each category."
                )
        if paper := _paper(place, row, columns, {id: cell for id, _, cell in found}):
            yield replace(paper, variant=next(iter(drawn.values()), None), drawn=drawn)


def _undrawn(papers: Sequence[Paper], questions: Sequence[Question]) -> Iterator[str]:
    if absent := {x.student for x in papers} - {x.student for x in papers if x.drawn}:
        yield f"No attempt, and so no marks: {listed(sorted(absent))}."
    asked = [paper.drawn for paper in papers if paper.drawn]
    worked = (question.id for question in questions if not question.is_essay)
    if missing := [id for id in worked if any(id not in drawn for drawn in asked)]:
        yield f"Not every student was asked {listed(missing)}. Their totals leave that out."


def _require_same_questions(
    rows: Mapping[str, Sequence[Cell]], header: Sequence[str], columns: Columns
) -> None:
    """Moodle can draw each question from another variant, and does not say from which."""
    seen: dict[tuple[int, str], tuple[str, str]] = {}
    for place, row in rows.items():
        variant = "" if columns.variant is None else row[columns.variant].text
        for index in columns.wordings.values():
            if text := _SHUFFLED_CHOICES.sub("", row[index].text).strip("- "):
                first_place, first = seen.setdefault((index, variant), (place, text))
                if text != first:
                    raise InputError(
                        f"'{header[index]}' differs between {first_place} and {place}, so these "
                        "students had different variants. Give each student one whole variant, "
                        "and add a 'variant' column. If only the wording differs, delete the "
                        "questions' texts."
                    )


def _overflow_column(
    rows: Sequence[Sequence[Cell]], header: Sequence[str], columns: Columns
) -> int | None:
    """Return the column after the answers, unless numbers belong in it."""
    index = max(columns.answers.values()) + 1
    if columns.system or index >= len(header) or (header[index] and index not in columns.unused):
        return None
    numbers = sum(_has_no_words(row[index].text) for row in rows)
    is_for_words = not header[index] or 2 * numbers <= len(rows) or means(header[index], REMARKS)
    return index if is_for_words else None


def _has_no_words(text: str) -> bool:
    return bool(text) and not re.search(r"[^\W\d_]{2}", text)


def _shift(
    row: Sequence[Cell], header: Sequence[str], columns: Columns, overflow: int | None
) -> str:
    """Return why a separator inside an answer may have shifted a row of a CSV file."""
    if not any(cell.type == "unknown" for cell in row):
        return ""
    if any(cell.text for cell in row[len(header) :]):
        return "the row has more cells than the header: put answers with commas in quotes"
    if overflow is None or not _has_no_words(spilled := row[overflow].text):
        return ""
    answers = row[min(columns.answers.values()) : overflow + 1]
    if not _BROKEN_NUMBER.search("\n".join(cell.text for cell in answers)):
        return ""
    return (
        f"'{shortened(spilled)}' stands after the answers, and may be part of them: put answers "
        "with commas in quotes"
    )


def _answer(cell: Cell, columns: Columns) -> Cell:
    """Return an answer without what its course system has added."""
    if columns.system == "Canvas" and "\\," in cell.text:  # Commas part the boxes, or are escaped.
        boxes = re.split(r"(?<!\\),", cell.text)
        return _from_boxes(cell, [box.replace("\\,", ",") for box in boxes])
    if columns.system != "Moodle":
        return cell
    parts = parts_of(cell.text)
    if parts and [number for number, _ in parts] == list(range(1, len(parts) + 1)):
        return _from_boxes(cell, [text for _, text in parts])
    return replace(cell, text="" if cell.text == NO_RESPONSE else cell.text, lost_tags=True)


def _from_boxes(cell: Cell, boxes: Sequence[str]) -> Cell:
    empty = [number for number, box in enumerate(boxes, 1) if not box.strip()]
    if len(empty) == len(boxes):
        return Cell()
    doubt = f"box {empty[0]} of {len(boxes)} is empty." if empty else ""
    return replace(cell, text="; ".join(boxes), doubt=doubt)


def _remarks(
    header: Sequence[Cell], columns: Columns, questions: Sequence[Question]
) -> Iterator[str]:
    def heading(index: int) -> str:
        return f"'{shortened(header[index].text)}'"

    if columns.in_order:
        pairs = ", ".join(f"{id} = {heading(columns.answers[id])}" for id in columns.in_order)
        yield f"The {columns.system} columns are taken in order: {pairs}. --column changes that."
    if missing := [q.id for q in questions if q.id not in columns.answers and not q.is_essay]:
        noun = "questions" if len(missing) > 1 else "question"
        yield (
            f"Missing column for {noun} {listed(missing)}: not marked, "
            "and left out of the totals. Name the column with --column ID=HEADING."
        )
    if columns.unused:
        yield f"Columns that belong to no question: {listed(map(heading, columns.unused))}."


def _last_attempts(papers: Sequence[Paper], notices: list[str]) -> list[Paper]:
    by_account: dict[str, list[Paper]] = defaultdict(list)
    for paper in papers:
        by_account[paper.account or paper.place].append(paper)
    if len(by_account) == len(papers):
        return list(papers)
    kept, orders = [], date_orders(time for paper in papers for time in paper.times)
    for attempts in by_account.values():
        if len(attempts) == 1:
            kept += attempts
            continue
        answered = [p for p in attempts if any(cell.text for cell in p.cells.values())] or attempts
        *rivals, last = (answered[i] for i in latest([p.times for p in answered], orders))
        count = counted(len(attempts), "attempt")
        if any(
            (rival.cells, rival.variant, rival.drawn) != (last.cells, last.variant, last.drawn)
            for rival in rivals
        ):
            places = listed(paper.place for paper in (*rivals, last))
            fault = f"the times do not tell which of {places} is the latest: keep one of them"
            last = replace(last, fault=fault)
        else:
            which = "attempt" if len(answered) == len(attempts) else "attempt with answers"
            notices.append(
                f"Duplicate student: {last.student} has {count}; the last {which} counts "
                f"({last.place})."
            )
        kept.append(last)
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
