"""Which column of a class sheet holds what: in a plain sheet, or a course system's export.

The catalogues hold the translations of the words that head columns.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from hopmap.asks.question import Question
from hopmap.errors import InputError, unknown
from hopmap.read.plain import shortened
from hopmap.text.message import Message, say_as, words_for

STUDENT = say_as("answer words", "student|students|student id|student number|student no|id number")
LOGIN = say_as("answer words", "username|login")
EMAIL = say_as("answer words", "email address|e-mail address|email|e-mail")
ENROLMENT = say_as("answer words", "matriculation number")
FULL_NAME = say_as("answer words", "student name|full name|name|your name|name and surname")
FIRST_NAME = say_as("answer words", "first name|given name")
SURNAME = say_as("answer words", "surname|last name")
VARIANT = say_as("answer words", "variant|version")
TIMESTAMP = say_as("answer words", "timestamp")
ATTEMPT = say_as("answer words", "attempt")
STARTED = say_as("answer words", "started|started on")
COMPLETED = say_as("answer words", "completed|submitted")
SCORE = say_as("answer words", "score|total score")
RESPONSE = say_as("answer words", "response")
QUESTION = say_as("answer words", "q|question|answer|task|problem")
REMARKS = say_as("answer words", "note|notes|comment|comments|remark|remarks")
FOOTER = say_as("answer words", "total|average|overall average")

# German sheets are read too, though there is no German catalogue.
_GERMAN = {
    EMAIL: "e mail adresse",
    ENROLMENT: "matrikelnummer",
    FIRST_NAME: "vorname",
    SURNAME: "nachname",
    VARIANT: "variante",
    TIMESTAMP: "zeitstempel",
    STARTED: "begonnen|begonnen am",
    COMPLETED: "beendet|abgeschlossen",
    SCORE: "punktzahl",
    RESPONSE: "antwort",
    QUESTION: "frage",
}
_ENGLISH = (
    *(STUDENT, LOGIN, EMAIL, ENROLMENT, FULL_NAME, FIRST_NAME, SURNAME, VARIANT, TIMESTAMP),
    *(ATTEMPT, STARTED, COMPLETED, SCORE, RESPONSE, QUESTION, REMARKS, FOOTER),
)
_ACCOUNTS = (STUDENT, LOGIN, EMAIL, ENROLMENT)
_NAMES = (FULL_NAME, FIRST_NAME, SURNAME)
_TIMES = (ATTEMPT, STARTED, COMPLETED, TIMESTAMP)
_CANVAS_IDS = ("id", "sis id")
_CANVAS_ITEM = re.compile(r"\d+:( |$)")
_FORMS_EXTRA = re.compile(r".*\[(score|feedback)\]", re.IGNORECASE)
_FIRST_WORD = re.compile(r"([^\W\d_]+)[ ._]*(.+)")
_NUMBERED = re.compile(r"\d+[a-z]?([.:)]( .*)?)?", re.IGNORECASE)


@lru_cache(maxsize=1024)
def bare(text: str) -> str:
    """Return a heading without its letter case, accents and punctuation."""
    letters = (x for x in unicodedata.normalize("NFKD", text) if not unicodedata.combining(x))
    return " ".join(re.findall(r"[^\W_]+", "".join(letters).casefold()))


def means(text: str, meaning: Message) -> bool:
    """Return whether `text` is a word for `meaning`, in any language and however it is typed.

    >>> means("E-Mail", EMAIL), means("PRIJMENI", SURNAME), means("Варіант", VARIANT)
    (True, True, True)
    """
    words = bare(text)
    # Opening the catalogues takes time, which a plain English sheet need not pay.
    if not re.fullmatch(r"\D{2,}", words) or any(words in _english(each) for each in _ENGLISH):
        return words in _english(meaning)
    return words in _translated(meaning)


@cache
def _english(meaning: Message) -> list[str]:
    """Return the English words for a meaning, the most telling first."""
    return list(map(bare, meaning.template.split("|")))


@cache
def _translated(meaning: Message) -> set[str]:
    return set(map(bare, [*words_for(meaning), *_GERMAN.get(meaning, "").split("|")]))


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
    variant = given.pop("variant", next(iter(_named(header, VARIANT)), None))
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
    asked = _labels(header, QUESTION).items()
    columns = {label: index for index, label in asked if index not in responses}
    return {index: columns[label] for index, label in responses.items() if label in columns}


def _named(header: Sequence[str], *meanings: Message) -> list[int]:
    """Return the columns with these meanings, the most telling first."""
    found = []
    for meaning in meanings:
        own = {bare(x): i for i, x in reversed(list(enumerate(header))) if means(x, meaning)}
        found += [own.pop(word) for word in _english(meaning) if word in own]
        found += sorted(own.values())
    return found


def _labels(header: Sequence[str], meaning: Message) -> dict[int, str]:
    """Return what follows the word, in headings such as ``Response 1a``."""
    parts = {index: heading.split(" ", 1) for index, heading in enumerate(header)}
    return {i: x[1] for i, x in parts.items() if len(x) == 2 and means(x[0], meaning)}


def _answer_columns(header: Sequence[str]) -> tuple[str, dict[int, str]]:
    """Return the system that wrote this header, and the label of each column for answers."""
    filled = {index: heading for index, heading in enumerate(header) if heading}
    responses = _labels(header, RESPONSE)
    if any(re.search(r"\d|^\w$", label) for label in responses.values()):
        if all(re.fullmatch("[0-9]{1,4}", label) for label in responses.values()):
            responses = dict(sorted(responses.items(), key=lambda pair: int(pair[1])))
        return "Moodle", responses
    items = {i: text[x.end() :] for i, text in filled.items() if (x := _CANVAS_ITEM.match(text))}
    if items and {"sis id", "n correct", "section id"} & set(map(bare, header)):
        return "Canvas", items
    if _named(header, TIMESTAMP):
        own = _named(header, TIMESTAMP, SCORE)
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
    return found[2] if found and means(found[1], QUESTION) else label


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
