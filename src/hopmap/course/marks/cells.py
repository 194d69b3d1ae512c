"""From a cell back to the answer that was given, whatever a spreadsheet or Moodle did to it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import count, islice
from typing import NamedTuple
from unicodedata import normalize

from hopmap.asks.blanks import MISSING, Blank, Box
from hopmap.asks.kinds import STATE, Count, NumberKind
from hopmap.asks.question import Evaluation, Problem, ProblemSet, Question, evaluate
from hopmap.course.marks.spreadsheets import Cell
from hopmap.course.papers.moodle import CODE, code_of, form_of, has_inequalities, moodle_questions
from hopmap.course.papers.wording import DEFAULT_DECIMALS
from hopmap.errors import InputError
from hopmap.exact.states import Coding, State
from hopmap.marking.attempts import Answer, Attempt
from hopmap.networks.build import vary
from hopmap.text.style import Locale, Style, languages
from hopmap.text.values import as_text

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

TICK_THE_TEXT = (
    "it does not say which question each student drew. In Moodle's Responses report, tick "
    "'question text' under 'Show the', press 'Show report', and download it again."
)
NO_RESPONSE = "-"
_PART = re.compile(r"(?:^|; ?)[^\W\d_]+ ?([0-9]{1,4}) ?: ?")
_CUT = Cell("...", doubt="Moodle's download has dropped what follows a '<'. Read it in Moodle.")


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


def parts_of(response: str) -> list[tuple[int, str]]:
    """Return the numbered boxes of a response, which Moodle labels in the student's language.

    >>> parts_of("část 1: 0,5; část 2: ; část 3: 01; 11")
    [(1, '0,5'), (2, ''), (3, '01; 11')]
    """
    before, *pieces = _PART.split(normalize("NFC", response).replace("\u00a0", " "))
    return [] if before else list(zip(map(int, pieces[::2]), pieces[1::2], strict=True))


class _Posed(NamedTuple):
    """A question of the bank."""

    variant: str
    problem: Problem
    questions: Sequence[Question]


class Bank:
    """The questions that were exported for these variants, by their codes."""

    def __init__(self, variants: Mapping[str, Problem | ProblemSet]) -> None:
        self._variants, self.has_variants = variants, len(variants) > 1
        self._forms = cache(self._find_forms)

    @cached_property
    def _posed(self) -> dict[str, _Posed]:
        posed: dict[str, _Posed] = {}
        for name, source in self._variants.items():
            for problem in source.problems:
                for questions in moodle_questions(problem.questions):
                    code = code_of(vary(problem.network, questions[0].conventions), questions)
                    posed.setdefault(code, _Posed(name, problem, questions))
        return posed

    def _find_forms(self, code: str) -> list[Blank]:
        _, problem, questions = self._posed[code]
        return [form_of(evaluate(problem.network, question)) for question in questions]

    def needs_codes(self, responses: Sequence[str]) -> bool:
        """Return whether a student's responses have the boxes of this bank, and of no other quiz.

        Others, such as those from hopmap 0.1.0, have a column for each question, with boxes of
        one sort.
        """
        source = next(iter(self._variants.values()))
        may_be_other = isinstance(source, Problem) and len(responses) >= len(source.questions)
        counts = {len(parts_of(response)) for response in responses} - {0}
        if not counts or (may_be_other and len(source.questions) > 1):
            return False
        for code in (code for code, x in self._posed.items() if not x.questions[0].is_essay):
            holds = [box.holds for form in self._forms(code) for box in form.boxes]
            if len(holds) in counts and (len(set(holds)) > 1 or not may_be_other):
                return True
        return False

    def answers(self, wording: str, response: Cell) -> Iterator[tuple[str, str, Cell]]:
        """Yield the id, variant and answer of each question in a response, if it has a code."""
        if not (found := CODE.search(wording)):
            return
        if (code := f"[hopmap {found[1]}]") not in self._posed:
            raise InputError(
                f"the question {code} is from another exam, or its network or arguments have "
                "changed since. Give the files that were exported, or delete its columns."
            )
        variant, _, questions = self._posed[code]
        if response.text in ("", NO_RESPONSE):
            cells = [Cell()] * len(questions)
        elif questions[0].is_essay:
            cells = [response]
        else:
            cells = list(_cells(response.text, self._forms(code)))
        for question, cell in zip(questions, cells, strict=True):
            yield question.id, variant, cell


def _cells(response: str, forms: Sequence[Blank]) -> Iterator[Cell]:
    parts, size = parts_of(response), sum(len(form.boxes) for form in forms)
    numbers = [number for number, _ in parts]
    if not parts or numbers != sorted(set(numbers)) or numbers[-1] > size:
        doubt = f"the response does not have this problem's {size} boxes. Read it in Moodle."
        yield from [Cell(response, doubt=doubt)] * len(forms)
        return
    # A box is whole only if the next one follows it.
    whole = {n: text for n, text in parts if n == size or n + 1 in numbers}
    places = count(1)
    for form in forms:
        own = list(islice(places, len(form.boxes)))
        yield _cell(form, [whole[n].strip() for n in own]) if whole.keys() >= set(own) else _CUT


def _cell(form: Blank, texts: Sequence[str]) -> Cell:
    boxes = form.boxes
    meant = [_meant(box, text) for box, text in zip(boxes, texts, strict=True)]
    if not any(meant):
        return Cell()
    filled = [text or _gap(box) for box, text in zip(boxes, meant, strict=True)]
    answer = form.answer(filled)
    if len(boxes) > 1 and all(box.holds == "number" for box in boxes):
        answer = answer.replace(MISSING, "0")  # As the question says.
    return Cell(answer, lost_tags=any(box.holds == "line" for box in boxes))


def _gap(box: Box) -> str:
    """A state that is left out of a run keeps its place, as one with no unit set."""
    return MISSING * len(box.value) if box.kind == STATE and isinstance(box.value, str) else ""


def _meant(box: Box, text: str) -> str:
    """Return what a label that was picked stands for, in whichever language it was exported."""
    if box.holds == "choice":
        return next((own for own, label in box.choices if text in _spellings(label)), text)
    return text


@cache
def _spellings(label: object) -> set[str]:
    return {as_text(label, Style(locale=Locale(language))) for language in languages()}
