"""The answers in Moodle's download of responses, by the code in each question's text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import count, islice
from typing import NamedTuple
from unicodedata import normalize

from hopmap.asks.blanks import MISSING, Blank, Box
from hopmap.asks.kinds import STATE
from hopmap.asks.question import Problem, ProblemSet, Question, evaluate
from hopmap.course.marks.spreadsheets import Cell
from hopmap.course.papers.moodle import CODE, code_of, form_of, moodle_questions
from hopmap.errors import InputError
from hopmap.networks.build import vary
from hopmap.text.style import Locale, Style, languages
from hopmap.text.values import as_text

TICK_THE_TEXT = (
    "it does not say which question each student drew. In Moodle's Responses report, tick "
    "'question text' under 'Show the', press 'Show report', and download it again."
)
NO_RESPONSE = "-"
_PART = re.compile(r"(?:^|; ?)[^\W\d_]+ ?([0-9]{1,4}) ?: ?")
_CUT = Cell("...", doubt="Moodle's download has dropped what follows a '<'. Read it in Moodle.")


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
