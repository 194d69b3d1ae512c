"""Which column of a class sheet holds what: in a plain sheet, or a course system's export."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hopmap.asks.question import Question
from hopmap.course.marks import headings
from hopmap.course.marks.headings import bare, means
from hopmap.errors import InputError, unknown
from hopmap.read.numbers import shortened
from hopmap.text.message import Message

_ACCOUNTS = (headings.STUDENT, headings.LOGIN, headings.EMAIL, headings.ENROLMENT)
_NAMES = (headings.FULL_NAME, headings.FIRST_NAME, headings.SURNAME)
_TIMES = (headings.ATTEMPT, headings.STARTED, headings.COMPLETED, headings.TIMESTAMP)
_CANVAS_IDS = ("id", "sis id")
_CANVAS_ITEM = re.compile(r"\d+:( |$)")
_FORMS_EXTRA = re.compile(r".*\[(score|feedback)\]", re.IGNORECASE)
_FIRST_WORD = re.compile(r"([^\W\d_]+)[ ._]*(.+)")
_NUMBERED = re.compile(r"\d+[a-z]?([.:)]( .*)?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Columns:
    """Positions in a row.

    Attributes
    ----------
    system
        The course system that wrote the file, if any.
    accounts, names
        The first account that is filled in identifies a student; failing that, the names do.
    times
        What orders a student's attempts, the most telling first.
    in_order
        The questions that got their column by position alone.
    responses, wordings
        Where Moodle says what each student answered and, for each of those, what was asked.
    """

    system: str
    accounts: Sequence[int]
    names: Sequence[int]
    variant: int | None
    times: Sequence[int]
    answers: Mapping[str, int]
    in_order: Sequence[str]
    unused: Sequence[int]
    responses: Sequence[int]
    wordings: Mapping[int, int]


def find_columns(
    rows: Sequence[Sequence[str]], questions: Sequence[Question], chosen: Mapping[str, str]
) -> Columns | None:
    """Return the columns under the first row, or None if it is no header.

    `chosen` are the user's.
    """
    header = [" ".join(heading.split()) for heading in rows[0]]
    if sum(map(bool, header)) < 2:
        return None
    system, labels = _answer_columns(header)
    student = _headed(header, chosen["student"])[:1] if "student" in chosen else []
    accounts, names = _named(header, *_ACCOUNTS), _named(header, *_NAMES)
    ids = [i for name in _CANVAS_IDS for i, heading in enumerate(header) if bare(heading) == name]
    if not (student or system or accounts or names or ids):
        return None
    given = {key: _chosen_column(header, key, heading) for key, heading in chosen.items()}
    variant = given.pop("variant", next(iter(_named(header, headings.VARIANT)), None))
    given.pop("student", None)
    taken = {*student, *accounts, *names, *ids, variant, *given.values()}
    free = {index: label for index, label in labels.items() if index not in taken}
    if system == "Canvas" and len(free) > len(questions) - len(given):
        free = {index: label for index, label in free.items() if not _is_text_item(rows, index)}
    if system != "Moodle" or _has_own_numbers(labels, questions):
        given |= _by_heading([q for q in questions if q.id not in given], free)
    rest = [question.id for question in questions if question.id not in given]
    spare = [index for index in free if index not in given.values()]
    if given.keys() - chosen.keys():  # Beside headings that name questions, a number names one too.
        spare = [index for index in spare if not _NUMBERED.fullmatch(_after_word(free[index]))]
    in_order = dict(zip(rest, _by_position(system, spare, given, len(rest)), strict=False))
    answers = given | in_order
    if system == "Canvas" or not names:
        accounts += ids
    return Columns(
        system=system,
        accounts=student or accounts,
        names=[] if student else names,
        variant=variant,
        times=_named(header, *_TIMES),
        answers=answers,
        in_order=list(in_order),
        unused=[index for index in free if index not in answers.values()],
        responses=list(labels) if system == "Moodle" else [],
        wordings=_wordings(header, labels) if system == "Moodle" else {},
    )


def _wordings(header: Sequence[str], responses: Mapping[int, str]) -> dict[int, int]:
    """Pair ``Response 2`` with ``Question 2``."""
    asked = _labels(header, headings.QUESTION).items()
    columns = {label: index for index, label in asked if index not in responses}
    return {index: columns[label] for index, label in responses.items() if label in columns}


def _named(header: Sequence[str], *meanings: Message) -> list[int]:
    """Return the columns with these meanings, the most telling first."""
    found = []
    for meaning in meanings:
        own = {bare(x): i for i, x in reversed(list(enumerate(header))) if means(x, meaning)}
        found += [own.pop(word) for word in headings.english(meaning) if word in own]
        found += sorted(own.values())
    return found


def _labels(header: Sequence[str], meaning: Message) -> dict[int, str]:
    """Return what follows the word, in headings such as ``Response 1a``."""
    parts = {index: heading.split(" ", 1) for index, heading in enumerate(header)}
    return {i: x[1] for i, x in parts.items() if len(x) == 2 and means(x[0], meaning)}


def _answer_columns(header: Sequence[str]) -> tuple[str, dict[int, str]]:
    """Return the system that wrote this header, and the label of each column for answers."""
    filled = {index: heading for index, heading in enumerate(header) if heading}
    responses = _labels(header, headings.RESPONSE)
    if any(re.search(r"\d|^\w$", label) for label in responses.values()):
        if all(re.fullmatch("[0-9]{1,4}", label) for label in responses.values()):
            responses = dict(sorted(responses.items(), key=lambda pair: int(pair[1])))
        return "Moodle", responses
    items = {i: text[x.end() :] for i, text in filled.items() if (x := _CANVAS_ITEM.match(text))}
    if items and {"sis id", "n correct", "section id"} & set(map(bare, header)):
        return "Canvas", items
    if _named(header, headings.TIMESTAMP):
        own = _named(header, headings.TIMESTAMP, headings.SCORE)
        asked = {i: x for i, x in filled.items() if i not in own and not _FORMS_EXTRA.fullmatch(x)}
        return "Google Forms", asked
    return "", filled


def _is_text_item(rows: Sequence[Sequence[str]], index: int) -> bool:
    """Canvas gives text between the questions a column too. The next heading is its points."""
    points = "".join(rows[0][index + 1 : index + 2])
    return not points.strip("0.,") and not any("".join(row[index : index + 1]) for row in rows[1:])


def _has_own_numbers(labels: Mapping[int, str], questions: Sequence[Question]) -> bool:
    """Moodle counts 1, 2, 3 unless it is given numbers, so its 2 need not be the question 2."""
    ids = {question.id for question in questions}
    return set(labels.values()) <= ids or not all(map(str.isdigit, labels.values()))


def _by_position(system: str, free: list[int], given: Mapping[str, int], wanted: int) -> list[int]:
    """Return the columns of an export that go to the `wanted` other questions, in order."""
    if not system:
        return []
    if len(free) == wanted:
        return free
    if given:
        later = [index for index in free if index > max(given.values())]
        return later if len(later) == wanted else []
    # A form may also ask for a group or a consent, so its spare columns could be any of them.
    return [] if system == "Google Forms" and len(free) > wanted else free


def _after_word(label: str) -> str:
    """Return ``1a`` for ``Question 1a`` or ``Q1a``."""
    found = _FIRST_WORD.fullmatch(label)
    return found[2] if found and means(found[1], headings.QUESTION) else label


def _by_heading(questions: Sequence[Question], labels: Mapping[int, str]) -> dict[str, int]:
    """Return the columns that are headed by a question's id or its text."""
    columns: dict[str, int] = {}
    for question in questions:
        free = {index: label for index, label in labels.items() if index not in columns.values()}
        for pattern in _heading_patterns(question):
            fits = re.compile(pattern, re.IGNORECASE).fullmatch
            found = [i for i, label in free.items() if fits(label) or fits(_after_word(label))]
            exact = [index for index in found if free[index].casefold() == question.id.casefold()]
            if len(found := exact or found) > 1:
                raise InputError(
                    f"columns {found[0] + 1} and {found[1] + 1} are both headed as question "
                    f"{question.id}. Rename one, or choose with --column."
                )
            if found:
                columns[question.id] = found[0]
                break
    return columns


def _heading_patterns(question: Question) -> list[str]:
    short = _after_word(question.id)
    spaced = " ?".join(map(re.escape, short if short[:1].isdigit() else question.id))
    patterns = [rf"{re.escape(question.id)}|0*{spaced}([.,]0+|[.:)])?"]
    if question.text:
        patterns.append(re.escape(" ".join(question.text.split())))
    return [*patterns, rf"{spaced}( ?[.:)] ?(?!\d)|[.:)] | [-–(\[]).*"]


def _headed(header: Sequence[str], heading: str) -> list[int]:
    """Return the columns with this heading or, if there is none, whose heading holds it."""
    wanted, texts = " ".join(heading.split()).casefold(), [text.casefold() for text in header]
    if number := re.fullmatch(r"#(\d{1,5})", wanted):
        return [index for index in range(len(header)) if index + 1 == int(number[1])]
    exact = [index for index, text in enumerate(texts) if text == wanted]
    return exact or [index for index, text in enumerate(texts) if wanted in text]


def _chosen_column(header: Sequence[str], key: str, heading: str) -> int:
    if not (found := _headed(header, heading)):
        raise unknown("column", heading, map(shortened, filter(None, header)))
    if len(found) > 1:
        raise InputError(
            f"'{heading}' fits {len(found)} columns. Give more of the heading, or the column's "
            f"number, as in --column '{key}=#{found[0] + 1}'."
        )
    return found[0]
