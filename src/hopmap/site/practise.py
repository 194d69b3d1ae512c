"""The Practise screen. A problem comes and goes as the text of its file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from hopmap.asks.question import Evaluation, Problem, ProblemSet
from hopmap.course.marks.cells import graded_truth
from hopmap.course.papers.contents import Item
from hopmap.course.papers.sheets import make_sheet
from hopmap.course.papers.wording import on_paper, refers_back
from hopmap.course.problems import loads, problem_text
from hopmap.course.variants.variants import new_numbers
from hopmap.marking.attempts import Answer
from hopmap.marking.carrying import Response, judged
from hopmap.marking.verdicts import Judge, Judgement, Verdict
from hopmap.read.words import using
from hopmap.site.answers import (
    Json,
    blocks_html,
    figures_html,
    shown_blank,
    shown_steps,
    shown_verdict,
    typed_answer,
    typing_hints,
)
from hopmap.text.document import Paragraph
from hopmap.text.message import say
from hopmap.text.style import Style

WORDS = {
    "new numbers": say("New numbers"),
    "topics": say("Your topics, kept on this device"),
    "solution": say("Worked solution"),
    "next": say("Next problem"),
    "solved": say("Solved without seeing an answer"),
}

_KEPT = 8


def published(problem: Problem) -> str:
    """Return a file with nothing that only a lecturer may see, and no essay, which nobody marks."""
    questions = (replace(x, answer=None, note="") for x in problem.questions if not x.is_essay)
    bare = replace(problem, source="", note="", questions=tuple(questions))
    return problem_text(ProblemSet(problems=(bare,), locale=bare.locale) if bare.id else bare)


def read_published(text: str) -> Problem:
    (problem,) = loads(text).problems
    return problem


@lru_cache(_KEPT)
def _problem(text: str) -> Problem:
    """The screen states each convention that matters, so no verdict depends on one."""
    problem = read_published(text)
    network = problem.network
    conventions = replace(network.conventions, stated=frozenset(network.convention_keys))
    return replace(problem, network=replace(network, conventions=conventions))


@lru_cache(_KEPT)
def _judges(text: str) -> list[Judge]:
    problem = _problem(text)
    return [Judge(on_paper(graded_truth(problem, question))) for question in problem.questions]


def pose(language: str, text: str) -> Json:
    """Return a problem as the screen shows it."""
    problem = read_published(text).written_in(language)
    sheet = make_sheet(problem)
    (section,), style = sheet.sections, sheet.style
    rules = [Paragraph(words.tree) for words in (*section.rules, section.rounding) if words]
    pairs = zip(section.questions, section.truths, strict=True)
    return {
        "text": text,
        "title": str(section.title),
        "figure": figures_html(section.wiring),
        "given": blocks_html(section.network, style),
        "rules": blocks_html(rules, style),
        "questions": [_question(item, truth, style) for item, truth in pairs],
    }


def _question(item: Item, truth: Evaluation, style: Style) -> Json:
    asides = [words.tree for words in (item.terms, item.conventions, item.hint) if words]
    return {
        "id": item.label,
        "text": blocks_html(item.text, style) + figures_html(item.figures),
        "terms": blocks_html(map(Paragraph, [*asides, *typing_hints(truth)]), style),
        "blank": shown_blank(truth, style),
    }


def vary(language: str, text: str, seed: int) -> Json:
    """Return a problem with new numbers."""
    problem = new_numbers(read_published(text), seed)
    try:
        return pose(language, published(problem))
    except ModuleNotFoundError as error:
        if error.name != "matplotlib":
            raise
    # The browser cannot draw a chart, and the questions are complete without their figures.
    questions = tuple(replace(each, figure="", blank=False) for each in problem.questions)
    return pose(language, published(replace(problem, questions=questions)))


def mark(language: str, text: str, answers: Sequence[Sequence[str] | None]) -> list[Json | None]:
    """Return the verdict on the boxes of each question that has been checked.

    All are marked anew, since mending an answer changes what is carried from it.
    """
    judges, locale = _judges(text), _problem(text).written_in(language).locale
    with using(locale.notation):
        given = (_response(judges, index, boxes or ()) for index, boxes in enumerate(answers))
        responses = {index: response for index, response in enumerate(given) if response}
        verdicts = dict(zip(responses, judged(list(responses.values())), strict=True))
    blank = Judgement(Verdict.BLANK)
    return [
        shown_verdict(verdicts.get(index, blank), judges[index].truth, boxes, locale)
        if boxes
        else None
        for index, boxes in enumerate(answers)
    ]


def _response(judges: Sequence[Judge], index: int, boxes: Sequence[str]) -> Response | None:
    judge, earlier = judges[index], [each.truth for each in judges[:index]]
    if not (typed := typed_answer(judge.truth, boxes)):
        return None
    answer = Answer(judge.truth, typed)
    first = judge.compare(answer)
    if first.verdict is Verdict.WRONG and not first.causes:
        first = replace(first, remarks=())  # They would tell the right value before a second try.
    return Response(judge, answer, first, refers_back(judge.truth, earlier))


def working(language: str, text: str, index: int) -> list[Json]:
    return shown_steps(_judges(text)[index].truth, _problem(text).written_in(language).locale)
