"""Which column of a class sheet holds what: in a plain sheet, or a course system's export."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hopmap.asks.question import Question
from hopmap.errors import InputError, unknown
from hopmap.read.numbers import shortened

_ACCOUNTS = (
    *("student", "students", "student id", "student number", "student no", "id number"),
    *("username", "login", "uco", "email address", "e mail address", "email", "e mail"),
    *("e mailova adresa", "e mail adresse", "osobni cislo", "matrikelnummer"),
)
_NAMES = (
    *("student name", "full name", "name", "first name", "given name", "krestni jmeno", "jmeno"),
    *("vorname", "surname", "last name", "prijmeni", "nachname", "your name", "name and surname"),
    *("jmeno a prijmeni", "prijmeni a jmeno"),
)
_IDS = ("id", "sis id")
_VARIANTS = ("variant", "varianta", "variante", "version", "verze")
_TIMESTAMPS = ("timestamp", "casova znacka", "zeitstempel")
_SCORES = ("score", "total score", "skore", "punktzahl")
_MOODLE_ANSWER = re.compile(r"(response|odpoved|antwort) [0-9]{1,4}")
_CANVAS_ANSWER = re.compile(r"\d+: .*")
_FORMS_EXTRA = re.compile(r".*\[(score|feedback)\]", re.IGNORECASE)
_QUESTION_WORD = r"(?:(?:q|question|answer|task|problem|otázka|úloha)[ ._]*)?"


def _words(text: str) -> str:
    """Return a heading without its letter case, accents and punctuation."""
    letters = (x for x in unicodedata.normalize("NFKD", text) if not unicodedata.combining(x))
    return " ".join(re.findall(r"[^\W_]+", "".join(letters).casefold()))


@dataclass(frozen=True)
class Columns:
    """Positions in a row.

    Attributes
    ----------
    system
        The course system that wrote the file, if any.
    accounts, names
        The first account that is filled in identifies a student; failing that, the names do.
    in_order
        The questions that got their column by position alone.
    """

    system: str
    accounts: Sequence[int]
    names: Sequence[int]
    variant: int | None
    attempt: int | None
    answers: Mapping[str, int]
    in_order: Sequence[str]
    unused: Sequence[int]


def find_columns(
    header: Sequence[str], questions: Sequence[Question], chosen: Mapping[str, str]
) -> Columns | None:
    """Return the columns under `header`, or None if it is no header. `chosen` are the user's."""
    header = [" ".join(heading.split()) for heading in header]
    plain = list(map(_words, header))

    def named(names: Sequence[str]) -> list[int]:
        return [plain.index(name) for name in names if name in plain]

    system, candidates = _answer_columns(header, plain)
    student = _headed(header, chosen["student"])[:1] if "student" in chosen else []
    if not (student or system or named((*_ACCOUNTS, *_NAMES, *_IDS))) or sum(map(bool, header)) < 2:
        return None
    given = {key: _chosen_column(header, key, heading) for key, heading in chosen.items()}
    names = [] if student else named(_NAMES)
    accounts = student or named(_ACCOUNTS) + named(_IDS) * (system == "Canvas" or not names)
    variant = given.pop("variant", next(iter(named(_VARIANTS)), None))
    given.pop("student", None)
    taken = {*accounts, *named((*_ACCOUNTS, *_NAMES, *_IDS)), variant, *given.values()}
    free = [index for index in candidates if index not in taken]
    for question in questions:
        if question.id not in given and (found := _column_of(question, header, free, system)):
            given[question.id] = found[0]
            free.remove(found[0])
    rest = [question.id for question in questions if question.id not in given]
    in_order = dict(zip(rest, _by_position(system, free, given, len(rest)), strict=False))
    attempt = next(iter(named(["attempt"])), None)
    unused = [index for index in free if index not in in_order.values()]
    return Columns(
        system, accounts, names, variant, attempt, given | in_order, list(in_order), unused
    )


def _by_position(system: str, free: list[int], given: Mapping[str, int], wanted: int) -> list[int]:
    """Return the columns of an export that go to the `wanted` other questions, in order."""
    if not system or len(free) == wanted:
        return free * bool(system)
    if given:
        later = [index for index in free if index > max(given.values())]
        return later * (len(later) == wanted)
    # A form may also ask for a group or a consent, so its spare columns could be any of them.
    return free * (system != "Google Forms" or len(free) < wanted)


def _answer_columns(header: Sequence[str], plain: Sequence[str]) -> tuple[str, list[int]]:
    """Return the system that wrote this header, and the columns that may hold answers."""
    filled = [index for index, heading in enumerate(header) if heading]
    if moodle := [i for i in filled if _MOODLE_ANSWER.fullmatch(plain[i])]:
        return "Moodle", sorted(moodle, key=lambda i: int(plain[i].split()[1]))
    canvas = [i for i in filled if _CANVAS_ANSWER.fullmatch(header[i])]
    if canvas and {"sis id", "n correct", "section id"} & set(plain):
        return "Canvas", canvas
    if set(_TIMESTAMPS) & set(plain):
        others = [i for i in filled if plain[i] not in (*_TIMESTAMPS, *_SCORES)]
        return "Google Forms", [i for i in others if not _FORMS_EXTRA.fullmatch(header[i])]
    return "", filled


def _column_of(
    question: Question, header: Sequence[str], free: Sequence[int], system: str
) -> list[int]:
    """Return the column headed by a question's id or its text, if there is one."""
    start = r"\d+: " * (system == "Canvas") + _QUESTION_WORD
    bare = re.sub(rf"^{_QUESTION_WORD}(?=\d)", "", question.id, flags=re.IGNORECASE)
    spaced = " ?".join(map(re.escape, bare))
    patterns = [re.escape(question.id), rf"{start}0*{spaced}([.,]0+|[.:)])?"]
    patterns += [start + re.escape(" ".join(question.text.split()))] * bool(question.text)
    patterns += [rf"{start}{spaced}( ?[.:)] ?(?!\d)|[.:)] | [-–(\[]).*"]
    for pattern in patterns:
        found = [i for i in free if re.fullmatch(pattern, header[i], re.IGNORECASE)]
        if len(found) > 1:
            raise InputError(
                f"columns {found[0] + 1} and {found[1] + 1} are both headed as question "
                f"{question.id}. Rename one, or choose with --column."
            )
        if found:
            return found
    return []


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
