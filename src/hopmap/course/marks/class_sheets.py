"""A class's answers, from a spreadsheet or a course system's export."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hopmap.asks.question import Problem, ProblemSet, Question
from hopmap.course.marks.columns import FOOTER, REMARKS, Columns, find_columns, means
from hopmap.course.marks.grades import points_text
from hopmap.course.marks.responses import NO_RESPONSE, TICK_THE_TEXT, Bank, parts_of
from hopmap.course.marks.spreadsheets import (
    Cell,
    CellNote,
    Place,
    Worksheet,
    read_grids,
    workbook_bytes,
)
from hopmap.course.marks.submissions import Submission, last_attempts, told_apart
from hopmap.course.papers.moodle import CODE
from hopmap.errors import InputError, located, unknown
from hopmap.read.plain import shortened
from hopmap.text.style import listed

_MOST_TITLE_ROWS = 30
_SHUFFLED_CHOICES = re.compile(r"\{[^{}]*\}|:[^:;]*;[^:]*$")
_BROKEN_NUMBER = re.compile(r"(?<![\d.])\d+\n[-+]?\d")
_VARIANT = re.compile(r"(?:v[a-z]*[-_ .]*)?0*(\d{1,9})(?:[.,]0*|\.toml)?", re.IGNORECASE)

Variants = Mapping[str, Problem | ProblemSet]
"""An exam's problems by variant. A problem that is no variant has the name ``""``."""


@dataclass(frozen=True)
class ClassSheet:
    """`columns` has the number of each question's column, where hopmap chose it in an export."""

    papers: Sequence[Submission]
    notices: Sequence[str]
    columns: Mapping[str, int]


@dataclass(frozen=True)
class _Table:
    """A sheet's header, and the rows under it that are not empty, by their places."""

    header: list[str]
    columns: Columns
    rows: dict[str, list[Cell]]


def answer_template(variants: Variants) -> bytes:
    """Return a workbook with a row for each variant, and the questions in the paper's order."""
    questions = next(iter(variants.values())).questions
    header = ["student", "variant", *(question.id for question in questions)]
    rows = [["", name, *[""] * len(questions)] for name in variants]
    notes = {}
    for column, question in enumerate(questions, len(header) - len(questions)):
        most = points_text(question.points)
        topic = shortened(question.text) if question.is_essay else question.ask
        wanted = "your points" if question.is_essay else "the answer, or your points"
        advice = (
            ""
            if question.is_essay
            else "\nIn a grid, end a row with ; and type 0 for an empty box."
        )
        text = f"{topic}\nType {wanted}: 0 pt to {most} pt.{advice}"
        notes[Place("answers", 0, column)] = CellNote(text)
    return workbook_bytes({"answers": [header, *rows]}, notes)


def variant_name(text: str) -> str:
    """Return ``1`` for 01 or variant-01, and any other name as it is."""
    return match[1] if (match := _VARIANT.fullmatch(text)) else text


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
    papers: list[Submission] = []
    notices: list[str] = []
    guessed: dict[str, int] = {}
    with located(path):
        grids = {name: grid for name, grid in read_grids(path, encoding).items() if grid}
        tables = {
            name: _find_table(grid, questions, chosen, f"sheet {name}, " if len(grids) > 1 else "")
            for name, grid in grids.items()
        }
        for name, table in tables.items():
            if table and bank and _has_codes(table, bank):
                drawn = list(_drawn_papers(table, bank))
                papers += [paper for paper in drawn if paper.drawn]
                notices += _undrawn(drawn, questions)
            elif table and table.columns.answers:
                # The order of the columns is checked on the first sheet of an export.
                answers = table.columns.answers if table.columns.system and not papers else {}
                own = {id: index + 1 for id, index in answers.items() if id not in chosen}
                papers += _papers(table, list(own.values()))
                guessed |= own
                notices += _remarks(table, questions)
            else:
                notices.append(f"The sheet {name} has no header with questions, and is left out.")
        if not papers:
            raise _nothing_found([table.columns for table in tables.values() if table], questions)
    essays = {each.id: Cell(doubt="it has no column.") for each in questions if each.is_essay}
    papers = [replace(x, cells={**essays, **x.cells}) for x in last_attempts(papers, notices)]
    return ClassSheet(told_apart(papers, notices), list(dict.fromkeys(notices)), guessed)


def _find_table(
    grid: Worksheet, questions: Sequence[Question], chosen: Mapping[str, str], prefix: str
) -> _Table | None:
    """Its header is the first row that heads students and answers or, failing that, students."""
    texts, without_answers = [[cell.text for cell in row] for row in grid], None
    for index, header in enumerate(texts[:_MOST_TITLE_ROWS]):
        if columns := find_columns(texts[index:], questions, chosen):
            rows = {
                f"{prefix}row {i + 1}": grid[i] + [Cell()] * (len(header) - len(grid[i]))
                for i in range(index + 1, len(grid))
                if any(texts[i]) and texts[i] != header
            }
            if columns.answers:
                return _Table(header, columns, rows)
            without_answers = without_answers or _Table(header, columns, rows)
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


def _paper(
    place: str, row: Sequence[Cell], columns: Columns, cells: Mapping[str, Cell]
) -> Submission | None:
    """Return a row's paper, unless it is nobody's."""
    account = next(filter(None, (row[index].text for index in columns.accounts)), "")
    name = " ".join(filter(None, (row[index].text for index in columns.names)))
    student = (name or account) if columns.system == "Canvas" else (account or name)
    is_empty = not (re.search(r"\w", student) or any(cell.text for cell in cells.values()))
    if is_empty or means(student or row[0].text, FOOTER):
        return None
    return Submission(
        student=" ".join(student.split()),
        variant=None if columns.variant is None else row[columns.variant].text,
        cells=cells,
        place=place,
        account=account.casefold() if columns.system else "",
        times=[row[index].text for index in columns.times],
        is_export=bool(columns.system),
    )


def _papers(table: _Table, guessed: Sequence[int]) -> Iterator[Submission]:
    _require_same_questions(table)
    columns, overflow = table.columns, _overflow_column(table)
    unsure = [*guessed, *(index + 1 for index in columns.unused)] if guessed else []
    for place, row in table.rows.items():
        cells = {id: _answer(row[index], columns) for id, index in columns.answers.items()}
        if paper := _paper(place, row, columns, cells):
            yield replace(
                paper,
                fault=_shift(row, table, overflow),
                unsure={number: _answer(row[number - 1], columns) for number in unsure},
            )


def _has_codes(table: _Table, bank: Bank) -> bool:
    """Refuse a download that needs codes and has none."""
    columns, rows = table.columns, table.rows.values()
    if not (columns.responses and rows):
        return False
    if any(CODE.search(row[index].text) for row in rows for index in columns.wordings.values()):
        return True
    if any(bank.needs_codes([row[index].text for index in columns.responses]) for row in rows):
        raise InputError(TICK_THE_TEXT)
    if bank.has_variants and columns.variant is None and not columns.wordings:
        raise InputError(f"{TICK_THE_TEXT} If each had one whole variant, add a 'variant' column.")
    return False


def _drawn_papers(table: _Table, bank: Bank) -> Iterator[Submission]:
    for place, row in table.rows.items():
        drawn, cells = {}, {}
        with located(place):
            for response, wording in table.columns.wordings.items():
                for id, variant, cell in bank.answers(row[wording].text, row[response]):
                    if id in drawn:
                        raise InputError(
                            "the student drew one problem twice. Draw one question from each "
                            "category."
                        )
                    drawn[id], cells[id] = variant, cell
        if paper := _paper(place, row, table.columns, cells):
            yield replace(paper, variant=next(iter(drawn.values()), None), drawn=drawn)


def _undrawn(papers: Sequence[Submission], questions: Sequence[Question]) -> Iterator[str]:
    if absent := {x.student for x in papers} - {x.student for x in papers if x.drawn}:
        yield f"No attempt, and so no marks: {listed(sorted(absent))}."
    asked = [paper.drawn for paper in papers if paper.drawn]
    worked = (question.id for question in questions if not question.is_essay)
    if missing := [id for id in worked if any(id not in drawn for drawn in asked)]:
        yield f"Not every student was asked {listed(missing)}. Their totals leave that out."


def _require_same_questions(table: _Table) -> None:
    """Moodle can draw each question from another variant, and does not say from which."""
    seen: dict[tuple[int, str], tuple[str, str]] = {}
    header, columns = table.header, table.columns
    for place, row in table.rows.items():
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


def _overflow_column(table: _Table) -> int | None:
    """Return the column after the answers, unless numbers belong in it."""
    header, columns, rows = table.header, table.columns, table.rows.values()
    index = max(columns.answers.values()) + 1
    if columns.system or index >= len(header) or (header[index] and index not in columns.unused):
        return None
    numbers = sum(_has_no_words(row[index].text) for row in rows)
    is_for_words = not header[index] or 2 * numbers <= len(rows) or means(header[index], REMARKS)
    return index if is_for_words else None


def _has_no_words(text: str) -> bool:
    return bool(text) and not re.search(r"[^\W\d_]{2}", text)


def _shift(row: Sequence[Cell], table: _Table, overflow: int | None) -> str:
    """Return why a separator inside an answer may have shifted a row of a CSV file."""
    if not any(cell.type == "unknown" for cell in row):
        return ""
    if any(cell.text for cell in row[len(table.header) :]):
        return "the row has more cells than the header: put answers with commas in quotes"
    if overflow is None or not _has_no_words(spilled := row[overflow].text):
        return ""
    answers = row[min(table.columns.answers.values()) : overflow + 1]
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
    return cell._replace(text="" if cell.text == NO_RESPONSE else cell.text, lost_tags=True)


def _from_boxes(cell: Cell, boxes: Sequence[str]) -> Cell:
    empty = [number for number, box in enumerate(boxes, 1) if not box.strip()]
    if len(empty) == len(boxes):
        return Cell()
    doubt = f"box {empty[0]} of {len(boxes)} is empty." if empty else ""
    return cell._replace(text="; ".join(boxes), doubt=doubt)


def _remarks(table: _Table, questions: Sequence[Question]) -> Iterator[str]:
    columns, headings = table.columns, [f"'{shortened(text)}'" for text in table.header]
    if columns.in_order:
        pairs = ", ".join(f"{id} = {headings[columns.answers[id]]}" for id in columns.in_order)
        yield f"The {columns.system} columns are taken in order: {pairs}. --column changes that."
    if missing := [q.id for q in questions if q.id not in columns.answers and not q.is_essay]:
        noun = "questions" if len(missing) > 1 else "question"
        yield (
            f"Missing column for {noun} {listed(missing)}: not marked, "
            "and left out of the totals. Name the column with --column ID=HEADING."
        )
    if columns.unused:
        yield f"Columns that belong to no question: {listed(headings[i] for i in columns.unused)}."


def by_variant(sheet: ClassSheet, problems: Variants) -> dict[str, list[Submission]]:
    """Return the papers of each variant that they name, known or not."""
    only, groups = next(iter(problems)) if len(problems) == 1 else None, defaultdict(list)
    for paper in sheet.papers:
        if paper.variant is None and only is None:
            raise InputError(
                "it has no 'variant' column. Add one, or name it with --column variant=HEADING."
            )
        groups[variant_name(paper.variant or "") or only or ""].append(paper)
    if only == "" and len(groups.keys() - {""}) > 1:
        raise InputError(
            "it names several variants, but there is one problem. Give the exam's folder."
        )
    return {"": list(sheet.papers)} if only == "" else groups
