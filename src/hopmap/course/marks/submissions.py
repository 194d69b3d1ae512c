"""One paper for each student: the last of several attempts, and namesakes told apart."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, lru_cache

from hopmap.course.marks.columns import bare
from hopmap.course.marks.spreadsheets import (
    Cell,
)
from hopmap.text.message import Message, say_as, words_for
from hopmap.text.style import counted, listed

_MONTHS = (
    say_as("answer words", "january|jan"),
    say_as("answer words", "february|feb"),
    say_as("answer words", "march|mar"),
    say_as("answer words", "april|apr"),
    say_as("answer words", "may"),
    say_as("answer words", "june|jun"),
    say_as("answer words", "july|jul"),
    say_as("answer words", "august|aug"),
    say_as("answer words", "september|sep|sept"),
    say_as("answer words", "october|oct"),
    say_as("answer words", "november|nov"),
    say_as("answer words", "december|dec"),
)
_CLOCK = re.compile(r"(?<![\d.])(\d\d?)[:.](\d\d)(?:[:.](\d\d))?(?:\.\d+)?(?!\d)")
_ORDERS = ("ymd", "dmy", "mdy")
_AFTERNOON = say_as("answer words", "pm")
_MORNING = say_as("answer words", "am")

_Moment = tuple[int | Fraction, ...]


@dataclass(frozen=True)
class Submission:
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


def last_attempts(papers: Sequence[Submission], notices: list[str]) -> list[Submission]:
    by_account: dict[str, list[Submission]] = defaultdict(list)
    for paper in papers:
        by_account[paper.account or paper.place].append(paper)
    if len(by_account) == len(papers):
        return list(papers)
    kept, orders = [], _date_orders(time for paper in papers for time in paper.times)
    for attempts in by_account.values():
        if len(attempts) == 1:
            kept += attempts
            continue
        answered = [p for p in attempts if any(cell.text for cell in p.cells.values())] or attempts
        *rivals, last = (answered[i] for i in _latest([p.times for p in answered], orders))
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


def _date_orders(texts: Iterable[str]) -> list[str]:
    """Return the orders of day, month and year that suit a class's times.

    >>> _date_orders(["1/2/2026 9:00"]), _date_orders(["1/2/2026 9:00", "13/1/2026 9:00"])
    (['dmy', 'mdy'], ['dmy'])
    """
    distinct = set(texts)
    counts = {order: sum(bool(_moment(text, order)) for text in distinct) for order in _ORDERS}
    return [order for order in _ORDERS if counts[order] == max(counts.values())]


def _latest(attempts: Sequence[Sequence[str]], orders: Sequence[str]) -> list[int]:
    """Return which `attempts` may be the latest. Each has its number and times, as texts."""
    found: set[int] = set()
    for order in orders:
        left = list(range(len(attempts)))
        for texts in zip(*attempts, strict=False):
            moments = {index: _moment(texts[index], order) for index in left}
            if all(moments.values()):
                left = [index for index in left if moments[index] == max(moments.values())]
        found |= set(left)
    return sorted(found)


def _moment(text: str, order: str) -> _Moment:
    """Return an attempt's number, or year to second, or nothing if it cannot be read so."""
    if re.fullmatch(r"[0-9]{1,13}|[0-9]{5}[.,][0-9]{1,20}", text):  # Or a spreadsheet's day number.
        return (Fraction(text.replace(",", ".")),)
    date, time = text, (0, 0, 0)
    if clocks := [x for x in _CLOCK.finditer(text) if re.search(r"\d\D+\d", text[: x.start()])]:
        date, time = text[: clocks[0].start()], _time(clocks[0], text[clocks[0].end() :])
    numbers = [int(digits) for digits in re.findall("[0-9]{1,9}", date)]
    if len(numbers) == 2 and (month := _month(date)):
        day, year = sorted(numbers)
    elif len(numbers) == 3 and not (order == "mdy" and "." in date):
        year, month, day = (numbers[order.index(part)] for part in "ymd")
    else:
        return ()
    is_date = 1 <= month <= 12 and 1 <= day <= 31 and (year > 31 or order != "ymd")
    return (year % 100, month, day, *time) if is_date else ()


def _time(clock: re.Match[str], after: str) -> tuple[int, int, int]:
    hour, minute, second = (int(part or 0) for part in clock.groups())
    half = next(iter(after.casefold().replace(".", "").split()), "")
    if half and half in words_for(_AFTERNOON):
        hour = hour % 12 + 12
    elif half and half in words_for(_MORNING):
        hour %= 12
    return hour, minute, second


def _month(date: str) -> int:
    words = set(bare(date).split())
    return max(n if words & _spellings(month) else 0 for n, month in enumerate(_MONTHS, 1))


@cache
def _spellings(month: Message) -> set[str]:
    return set(map(bare, words_for(month)))


@lru_cache(maxsize=2**14)  # Marks that are read back ask for each name in each row.
def student_key(student: str) -> str:
    """Return what is left of a name once a spreadsheet has been at it."""
    name = unicodedata.normalize("NFC", student).casefold()
    return re.sub(r"^(\d+)[.,]0$", r"\1", name).lstrip("0")


def told_apart(papers: Sequence[Submission], notices: list[str]) -> list[Submission]:
    """Two rows with one name may be two people, so both are marked."""
    places: dict[str, str] = {}
    result = []
    for paper in papers:
        student = first = paper.student or paper.place
        if not paper.student:
            notices.append(f"No student is named in {paper.place}; it is marked under that name.")
        count = 1
        while student_key(student) in places:
            count += 1
            student = f"{first} ({count})"
        if count > 1:
            notices.append(
                f"Duplicate student: {first} is in {places[student_key(first)]} and in "
                f"{paper.place}. Both are marked, the latter as {student}."
            )
        places[student_key(student)] = paper.place
        result.append(replace(paper, student=student))
    return result
