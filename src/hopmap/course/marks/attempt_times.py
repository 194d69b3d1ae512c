"""Which of a student's attempts is the latest, by times in whatever form a system wrote them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache

from hopmap.course.marks.headings import bare
from hopmap.text.message import say_as, words_for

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

Moment = tuple[int | Fraction, ...]


def date_orders(texts: Iterable[str]) -> list[str]:
    """Return the orders of day, month and year that suit a class's times.

    >>> date_orders(["1/2/2026 9:00"]), date_orders(["1/2/2026 9:00", "13/1/2026 9:00"])
    (['dmy', 'mdy'], ['dmy'])
    """
    distinct = set(texts)
    counts = {order: sum(bool(_moment(text, order)) for text in distinct) for order in _ORDERS}
    return [order for order in _ORDERS if counts[order] == max(counts.values())]


def latest(attempts: Sequence[Sequence[str]], orders: Sequence[str]) -> list[int]:
    """Return which `attempts` may be the latest. Each has its number and times, as texts."""
    found: set[int] = set()
    for order in orders:
        left = list(range(len(attempts)))
        for texts in zip(*attempts, strict=False):
            moments = {index: _moment(texts[index], order) for index in left}
            left = _last(moments)
        found |= set(left)
    return sorted(found)


def _last(moments: Mapping[int, Moment]) -> list[int]:
    if not all(moments.values()):
        return list(moments)
    return [index for index, moment in moments.items() if moment == max(moments.values())]


def _moment(text: str, order: str) -> Moment:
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
    return max((_month_numbers().get(word, 0) for word in bare(date).split()), default=0)


@cache
def _month_numbers() -> dict[str, int]:
    return {bare(word): n for n, month in enumerate(_MONTHS, 1) for word in words_for(month)}
