"""From a cell back to the answer that was given, whatever a spreadsheet did to it."""

import re
from dataclasses import replace
from fractions import Fraction

from hopmap.asks.kinds import Count, NumberKind
from hopmap.asks.question import Evaluation, Problem, ProblemSet, Question, evaluate
from hopmap.course.marks.spreadsheets import Cell
from hopmap.course.papers.wording import DEFAULT_DECIMALS, has_inequalities
from hopmap.errors import InputError
from hopmap.exact.states import Coding, State
from hopmap.marking.attempts import Answer, Attempt

# 2026-01-03, 3. 1. 2026, 1/3/26, 3-Jan, Jan-03 and 03.I, with or without a time.
_DATE = re.compile(
    r"((19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(19|20)\d\d|\d\d?/\d\d?/\d\d"
    r"|\d\d?[-./ ]+(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|[ivx]{1,4})\.?([-./ ]\d+)?"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[-. ]+\d+)([ T]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
_CALL = re.compile(r"[^\W\d_]+ ?(\([^()]*[,; ][^()]*\))")
_MOST_SIDES, _DIGITS_KEPT = 4, 15
_DAY_NUMBER = re.compile(r"[45]\d{4}")


def graded_truth(problem: Problem, question: Question) -> Evaluation:
    """Return a question's value, under the decimals that a sheet demands."""
    if question.decimals is None:
        question = replace(question, decimals=DEFAULT_DECIMALS)
    return evaluate(problem.network, question)


def truth_in(source: Problem | ProblemSet, id: str) -> Evaluation | None:
    """Return the value of a question, unless there is no such question or it is an essay."""
    for problem in source.problems:
        for question in problem.questions:
            if question.id == id and not question.is_essay:
                return graded_truth(problem, question)
    return None


def typed_answer(cell: Cell, truth: Evaluation) -> Answer:
    """Return the answer in a cell that is not blank; raise `InputError` if that is lost."""
    if cell.doubt:
        raise InputError(cell.doubt)
    answer = _as_typed(cell, truth)
    if cell.lost_tags and has_inequalities(truth) and not answer.is_right:
        raise InputError(
            "Moodle's download may have dropped what follows a '<'. Read this answer in Moodle."
        )
    return answer


def _as_typed(cell: Cell, truth: Evaluation) -> Answer:
    if cell.type == "date" or is_date(cell.text):
        raise InputError(
            f"'{cell.text}' is a date: a spreadsheet may have made it from an answer such as 1/3."
        )
    if isinstance(truth.kind, NumberKind):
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
    return _with_zeros(answer) if cell.type != "text" and not answer.is_readable else answer


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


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
            state = Answer(truth, digits[1].zfill(length))
            if state.is_readable:
                return state
    return answer


def excuse(answer: Answer) -> str:
    """Return how a wrong answer may have been meant rightly, if it may."""
    truth, text = answer.truth, str(answer.raw)
    # 0.5 in a CSV file may once have been 0.50, and a formula may be made of rounded numbers.
    decimals = truth.question.decimals or 0
    if decimals > 0 and answer.fits(Attempt.of(truth), tolerance=Fraction(1, 2 * 10**decimals)):
        return "within rounding of the value"
    if isinstance(truth.kind, NumberKind):
        if truth.kind.is_probability and Answer(truth, f"{text}%").is_right:
            return "right as a percentage"
        if _DAY_NUMBER.fullmatch(text.partition(".")[0]):
            return "a spreadsheet may have made it from a date, and that from an answer such as 1/3"
    is_run = isinstance(answer.value, frozenset) and isinstance(truth.value, State)
    if is_run and truth.value in answer.value:
        return "it may be the run that ends in the right state"
    if any(Answer(truth, part).is_right for part in _parts(text)):
        return "the right value is part of it"
    return ""


def _parts(text: str) -> list[str]:
    """Return the sides of a calculation such as ``sgn(4; -4) = (1; -1)``, and their arguments."""
    sides = [side.strip() for side in text.split("=")]
    if not 1 < len(sides) <= _MOST_SIDES:
        return []
    return [*sides, *(found[1] for side in sides if (found := _CALL.fullmatch(side)))]
