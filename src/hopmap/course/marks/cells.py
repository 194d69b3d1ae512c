"""From a cell to the answer that a student typed, undoing what spreadsheets do to it."""

import re
from fractions import Fraction

from hopmap.asks.kinds import Count, Number
from hopmap.asks.question import Evaluation
from hopmap.errors import HopmapError, InputError
from hopmap.exact.real import Real
from hopmap.exact.states import Coding, State
from hopmap.marking.attempts import Answer, Attempt
from hopmap.read.spreadsheets import Cell

# 2026-01-03, 3. 1. 2026, 1/3/26, 3-Jan, Jan-03 and 03.I, with or without a time.
_DATE = re.compile(
    r"((19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(19|20)\d\d|\d\d?/\d\d?/\d\d"
    r"|\d\d?[-./ ]+(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|[ivx]{1,4})\.?([-./ ]\d+)?"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[-. ]+\d+)([ T]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
_CALL = re.compile(r"[^\W\d_]+ ?(\([^()]*[,; ][^()]*\))")
_MOST_SIDES = 4
_DIGITS_KEPT = 15
_DAY_NUMBER = re.compile(r"[45]\d{4}")


def typed_answer(cell: Cell, truth: Evaluation) -> Answer:
    """Return the answer in a cell that is not blank; raise `InputError` if that is lost."""
    if cell.doubt:
        raise InputError(cell.doubt)
    answer = _as_typed(cell, truth)
    if cell.lost_tags and _has_inequalities(truth) and not is_right(answer):
        raise InputError(
            "Moodle's download may have dropped what follows a '<'. Read this answer in Moodle."
        )
    return answer


def _has_inequalities(truth: Evaluation) -> bool:
    return bool(re.search("[<>≤≥]", str(truth.kind.plain(truth.value, truth.style()))))


def is_right(answer: Answer) -> bool:
    return answer.fits(Attempt.of(answer.truth))


def _as_typed(cell: Cell, truth: Evaluation) -> Answer:
    if cell.type == "date" or is_date(cell.text):
        raise InputError(
            f"'{cell.text}' is a date: a spreadsheet may have made it from an answer such as 1/3."
        )
    if isinstance(truth.kind, Number):
        if cell.type == "unknown" and re.fullmatch(r"\([\d.,]+\)", cell.text):
            raise InputError(
                f"'{cell.text}' may be a spreadsheet's way to write a negative number."
            )
        return Answer(truth, _padded(cell.text, truth) if cell.type == "number" else cell.text)
    if cell.formula and not isinstance(truth.kind, Count):  # +1-1+1 is a sum to a spreadsheet.
        return Answer(truth, cell.formula)
    if cell.type == "number" and len(cell.text) > _DIGITS_KEPT:
        raise InputError(f"'{cell.text}' was stored as a number, which keeps 15 digits only.")
    answer = Answer(truth, cell.text)
    return _with_zeros(answer) if cell.type != "text" and not is_readable(answer) else answer


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def is_readable(answer: Answer) -> bool:
    try:
        answer.read(answer.truth.kind)
    except HopmapError:
        return False
    return True


def _padded(number: str, truth: Evaluation) -> str:
    """A spreadsheet stores 0.50 as 0.5."""
    whole, _, part = number.partition(".")
    return f"{whole}.{part.ljust(truth.question.decimals or 0, '0')}".rstrip(".")


def _with_zeros(answer: Answer) -> Answer:
    """A spreadsheet stores the binary state 011 as 11."""
    truth, digits = answer.truth, re.fullmatch(r"([01]+)([.,]0+)?", str(answer.raw))
    is_binary = getattr(truth.network, "units", None) is Coding.BINARY
    # Where the true set is empty, 0 may as well mean "none".
    if digits and is_binary and len(digits[1]) <= _DIGITS_KEPT and truth.value != []:
        for length in range(len(digits[1]), truth.context.network.size + 1):
            if is_readable(state := Answer(truth, digits[1].zfill(length))):
                return state
    return answer


def excuse(answer: Answer) -> str:
    """Return how a wrong answer may have been meant rightly, if it may."""
    truth, text = answer.truth, str(answer.raw)
    read = answer.read(truth.kind)
    if _is_near_miss(answer):
        return "within rounding of the value"
    if isinstance(truth.kind, Number):
        if truth.kind.is_probability and is_right(Answer(truth, f"{text}%")):
            return "right as a percentage"
        if _DAY_NUMBER.fullmatch(text.partition(".")[0]):
            return "a spreadsheet may have made it from a date, and that from an answer such as 1/3"
    if isinstance(read, frozenset) and isinstance(truth.value, State) and truth.value in read:
        return "it may be the run that ends in the right state"
    if any(is_right(Answer(truth, part)) for part in _parts(text)):
        return "the right value is part of it"
    return ""


def _parts(text: str) -> list[str]:
    """Return the sides of a calculation such as ``sgn(4; -4) = (1; -1)``, and their arguments."""
    sides = [side.strip() for side in text.split("=")]
    if not 1 < len(sides) <= _MOST_SIDES:
        return []
    return [*sides, *(found[1] for side in sides if (found := _CALL.fullmatch(side)))]


def has_exponential(answer: Answer) -> bool:
    """Return whether an answer is a formula in e, which loses brackets and powers when typed."""
    return isinstance(getattr(answer.read(answer.truth.kind), "value", None), Real)


def _is_near_miss(answer: Answer) -> bool:
    """Return whether a wrong answer is as near to the value as rounding would have left it.

    So are 0.5 in a CSV file that was once 0.50, and a formula of rounded numbers.
    """
    decimals = answer.truth.question.decimals or 0
    return decimals > 0 and answer.fits(
        Attempt.of(answer.truth), tolerance=Fraction(5, 10 * 10**decimals)
    )
