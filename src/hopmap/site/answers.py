"""Answers, verdicts and workings as the Practise and Check screens show them.

All texts are HTML, in which whatever users wrote is escaped.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from hopmap.asks.blanks import Blank, Box, blank_of
from hopmap.asks.question import Evaluation, evaluate
from hopmap.errors import HopmapError
from hopmap.exact.real import Real
from hopmap.figures.figure import Figure
from hopmap.marking.carrying import COSTS_LESS
from hopmap.marking.verdicts import Judgement, Verdict
from hopmap.read.numbers import plain_number, read_written
from hopmap.text.document import Block, Equations, Paragraph, opened, styled_blocks, texts_of
from hopmap.text.formula import answer, fraction, math, rounded
from hopmap.text.html import html, html_blocks
from hopmap.text.message import MOST_LISTED, listed, say, say_as
from hopmap.text.style import Locale, Style
from hopmap.text.tree import holds_answer
from hopmap.text.values import Text, as_text, closed_form, styled

Json = dict[str, Any]

WORDS = {
    "check": say_as("button", "Check"),
    "answer": say("Your answer"),
    "first step": say("Show the first step"),
    "next step": say("Show the next step"),
}


_VERDICTS = {
    Verdict.CORRECT: say_as("verdict", "Right"),
    Verdict.ROUNDED: say_as("verdict", "Right"),
    Verdict.CARRIED: say_as("verdict", "Carried"),
    Verdict.DEPENDS: say_as("verdict", "It depends on your course"),
    Verdict.WRONG: say_as("verdict", "Not yet"),
    Verdict.UNREADABLE: say_as("verdict", "This cannot be read, so it is not marked"),
    Verdict.BLANK: say_as("verdict", "Fill in your answer first"),
}


def text_html(text: object, style: Style) -> str:
    return html(styled(text, style))


def blocks_html(blocks: Iterable[Block], style: Style) -> str:
    return html_blocks(opened(blocks, style))


def figures_html(figures: Iterable[Figure]) -> str:
    """Embedding a font needs fontTools, which the browser lacks."""
    return "".join(f'<div class="figure">{x.svg(embed_font=False)}</div>' for x in figures)


def reading(language: str, text: str) -> str:
    """Return how a typed formula is understood. A plain number or half a formula gets nothing."""
    try:
        value = None if plain_number(text) else read_written(text).value
    except HopmapError:
        return ""
    if isinstance(value, Fraction):
        shown = fraction(value)
    elif isinstance(value, Real):
        shown = math("{exact} ≈ {near}", exact=closed_form(value) or "", near=rounded(value, 3))
    else:
        return ""
    return text_html(say("Read as {value}", value=shown), Style(locale=Locale(language)))


def typed_blank(truth: Evaluation) -> Blank:
    """A formula can be typed here, as it is written on paper."""
    blank = blank_of(truth)
    return blank.handwritten or blank


def typed_answer(truth: Evaluation, texts: Sequence[str]) -> str:
    """Texts from a link or from an earlier visit may be for other boxes, and then say nothing."""
    blank = typed_blank(truth)
    return blank.answer(texts) if len(texts) == len(blank.boxes) else ""


def typing_hints(truth: Evaluation) -> list[Text]:
    """A keyboard has neither indices nor Greek letters."""
    unknowns = truth.network.symbols
    if unknowns and any(box.holds == "line" for box in typed_blank(truth).boxes):
        return [say("Type the unknowns as {names}.", names=listed(unknowns, MOST_LISTED))]
    return []


def _wrong_boxes(truth: Evaluation, texts: Sequence[str]) -> list[int]:
    """Return the places of the numbers that are wrong, where each has one right value."""
    blank, context = typed_blank(truth), truth.context

    def is_wrong(box: Box, text: str) -> bool:
        if blank.is_example or box.holds != "number" or box.value is None:
            return False
        try:
            number = box.kind.read(text.strip() or "0", context)
            return not box.kind.compare(number, box.value, context).is_right
        except HopmapError:
            return True

    return [i for i, pair in enumerate(zip(blank.boxes, texts, strict=True)) if is_wrong(*pair)]


def shown_blank(truth: Evaluation, style: Style) -> Json:
    """Return the boxes for an answer, without the values that belong in them."""
    blank = typed_blank(truth)

    def cell(content: object, row: int, column: int) -> Json | str:
        if not isinstance(content, Box):
            return text_html(content, style)
        heads = [x for x in blank.rows[row] if not isinstance(x, Box)][:1]
        heads += blank.columns[column : column + 1]
        numbers = [row + 1, column + 1] if len(blank.rows) > 1 else [column + 1]
        return {
            "holds": content.holds,
            "name": ", ".join(as_text(x, style) for x in heads or numbers),
            "choices": [(x, text_html(label, style)) for x, label in _choices(content, truth)],
        }

    return {
        "columns": [text_html(head, style) for head in blank.columns],
        "rows": [[cell(x, i, j) for j, x in enumerate(row)] for i, row in enumerate(blank.rows)],
    }


def _choices(box: Box, truth: Evaluation) -> Sequence[tuple[str, object]]:
    if box.holds != "unit":
        return box.choices
    is_binary = truth.context.network.units == "binary"
    return [("1", "1"), ("0", "0")] if is_binary else [("1", "+1"), ("-1", "−1")]


def shown_verdict(
    judgement: Judgement, truth: Evaluation, texts: Sequence[str], locale: Locale
) -> Json:
    verdict, style = judgement.verdict, truth.style(locale=locale)
    # Why an answer cannot be read is an error message, which has no wording for students.
    is_error = verdict is Verdict.UNREADABLE
    notes = (x.for_lecturer if is_error else x.for_student for x in judgement.remarks)
    return {
        "verdict": verdict,
        "title": as_text(_VERDICTS[verdict], style),
        "notes": [text_html(note, style) for note in notes if note and note != COSTS_LESS],
        "wrong": _wrong_boxes(truth, texts) if verdict is Verdict.WRONG else [],
    }


def shown_steps(truth: Evaluation, locale: Locale) -> list[Json]:
    """Return the working in the steps that are shown at a press each. The last has the answer."""
    style = truth.style(locale=locale)
    blocks = opened(evaluate(truth.network, truth.question, explain=True, locale=locale).working)
    if not any(map(holds_answer, texts_of(blocks))):
        blocks += styled_blocks([Paragraph(answer(truth.kind.formula(truth.value)))], style)
    steps = list(_steps(blocks))
    count = say("Step {step} of {steps}", steps=len(steps))
    return [
        {
            "html": html_blocks(step),
            "count": as_text(count.filled(step=number), style),
            "tells": any(map(holds_answer, texts_of(step))),
        }
        for number, step in enumerate(steps, 1)
    ]


def _steps(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """A sentence goes with the line or the table that follows it."""
    step: list[Block] = []
    for block in blocks:
        parts = [Equations([x]) for x in block.lines] if isinstance(block, Equations) else [block]
        for part in parts:
            step.append(part)
            if not isinstance(part, Paragraph):
                yield step
                step = []
    if step:
        yield step
