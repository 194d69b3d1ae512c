"""A sheet as Moodle XML.

Moodle compares typed text letter by letter, so no answer here is typed text that Moodle marks: a
number goes in a numerical box, a state is picked from a list, and anything else is an essay.
"""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from html import escape
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hopmap.asks.compounds import Attractor, ListOf, MatrixKind, SetOf, TableOf
from hopmap.asks.distributions import Outcomes
from hopmap.asks.question import Evaluation
from hopmap.asks.scalars import STATE, Boolean, Count, Number, StateKind
from hopmap.course.papers.answer_forms import chance_may_decide, is_formula, precision, single_kind
from hopmap.course.papers.sheets import Item, Sheet
from hopmap.course.papers.wording import decimals_of, named_questions, terms_text
from hopmap.exact.digits import decimal_places
from hopmap.exact.real import Real, fixed, rounded
from hopmap.exact.states import State
from hopmap.text.document import Block, Paragraph
from hopmap.text.formats import render
from hopmap.text.style import Style

_MOST_UNITS_LISTED, _MOST_BOXES = 5, 100
_MOST_TICKS = 10
"""Moodle accepts only some fractions of the mark: 1/k is among them up to this k."""
_GUARD_DIGITS = 9
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Response:
    """How Moodle takes an answer.

    `answers` have their percentage, their text and perhaps a tolerance. A cloze question has its
    `boxes` as HTML instead.
    """

    type: str
    advice: str = ""
    answers: Sequence[tuple[str, ...]] = ()
    settings: Sequence[tuple[str, str]] = ()
    boxes: str = ""


_ESSAY = Response(
    "essay",
    settings=[("responseformat", "plain"), ("responsefieldlines", "5"), ("attachments", "0")],
)


def moodle_xml(sheet: Sheet) -> bytes:
    """Return a question bank: a category, and each question with the network that it is about."""
    quiz = Element("quiz")
    category = SubElement(quiz, "question", type="category")
    _text(category, "category", f"$course$/{sheet.title.replace('/', '//')}")
    pictures = {f"network-{k}.png": f.render("png") for k, f in enumerate(sheet.wiring, 1)}
    for item, truth in zip(sheet.questions, sheet.truths, strict=True):
        quiz.append(_question(sheet, item, truth, pictures))
    indent(quiz)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(quiz, "unicode")}\n'.encode()


def moodle_notices(sheet: Sheet) -> Iterator[str]:
    """Say which questions need something of the lecturer after the import."""
    types = {truth.question.id: response_to(truth, sheet.style).type for truth in sheet.truths}
    advice = {
        "essay": "Moodle cannot mark {}: students get an essay box. 'hopmap grade' marks "
        "the downloaded responses.",
        "cloze": "Moodle gives a mark for each box of {}. Set the points in the quiz.",
    }
    for type, sentence in advice.items():
        if ids := [id for id, found in types.items() if found == type]:
            yield sentence.format(named_questions(ids))


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    SubElement(element, "text").text = _NOT_IN_XML.sub(" ", text)
    return element


def _html(*blocks: Block) -> str:
    # Moodle would take braces in the text for a box of a cloze question.
    html = render([block for block in blocks if block != Paragraph("")], "html")
    html = html.replace("<table>", '<table class="table table-sm w-auto">')
    return html.replace("{", "&#123;").replace("}", "&#125;")


def _question(sheet: Sheet, item: Item, truth: Evaluation, pictures: dict[str, bytes]) -> Element:
    response = response_to(truth, sheet.style)
    question = Element("question", type=response.type)
    _text(question, "name", escape(f"{sheet.title}: {item.id}"))
    images = "".join(
        f'<p><img src="@@PLUGINFILE@@/{name}" alt="The network" style="max-width:24em"></p>'
        for name in pictures
    )
    form = item.form if response is _ESSAY else response.advice
    advice = f"{terms_text(truth, sheet.style)} {form}".strip()
    asked = [*item.text, Paragraph(item.conventions), Paragraph(advice)]
    html = _html(*sheet.network) + images + _html(Paragraph(sheet.conventions), *asked)
    text = _text(question, "questiontext", html + response.boxes, format="html")
    for name, content in pictures.items():
        file = SubElement(text, "file", name=name, path="/", encoding="base64")
        file.text = b64encode(content).decode()
    _text(question, "generalfeedback", _html(*item.working, *item.answer).strip(), format="html")
    for tag, value in [("defaultgrade", _decimal(truth.question.points, 7)), *response.settings]:
        SubElement(question, tag).text = value
    for fraction, answer, *tolerances in response.answers:
        element = _text(question, "answer", answer, fraction=fraction, format="plain_text")
        _text(element, "feedback", "", format="html")
        for tolerance in tolerances:
            SubElement(element, "tolerance").text = tolerance
    if response is _ESSAY:
        key = truth.kind.blocks(truth.value, truth.style(comma=sheet.style.comma))
        _text(question, "graderinfo", _html(*key), format="html")
    return question


def response_to(truth: Evaluation, style: Style) -> Response:
    """Return the kind of Moodle question that can mark this one."""
    kind, value = single_kind(truth), truth.value
    numbers = f"Give decimals, not fractions: exact, or {precision(truth, style)}."
    if isinstance(kind, Boolean):
        answers = [(str(100 * (value == x)), str(x).lower()) for x in (True, False)]
        return Response("truefalse", "True stands for yes.", answers)
    if is_formula(truth):
        return _ESSAY
    if type(kind) is Count:
        return Response("numerical", "Give a whole number.", [("100", str(value), "0")])
    if isinstance(kind, Number):
        return Response("numerical", numbers, [("100", *_interval(value, truth))])
    if rows := _number_rows(truth):
        cells = [[_number_box(x, truth) for x in row] for _, row in rows]
        return _cloze(numbers, [name for name, _ in rows], cells)
    return _state_response(truth)


def _decimal(value: Fraction | Real, places: int) -> str:
    return fixed(rounded(value, places), places).rstrip("0").rstrip(".")


def _interval(value: Any, truth: Evaluation) -> tuple[str, str]:
    """Return a value and a tolerance that admit every rounding that the question allows."""
    decimals = max(decimals_of(truth), 1)
    centre = value if isinstance(value, Real) else Fraction(value)
    exact = None if isinstance(centre, Real) else decimal_places(centre)
    tolerance = truth.question.tolerance or Fraction(0)
    if exact is None or exact > decimals:
        tolerance = max(tolerance, Fraction(1, 2 * 10**decimals))
    places = decimals + _GUARD_DIGITS
    if tolerance:  # Room for our own rounding, and for Moodle's floats.
        tolerance += Fraction(1, 10 ** (places - 1)) + abs(rounded(centre, 0)) / 10**14
    return _decimal(centre, places), _decimal(tolerance, places)


def _number_box(value: Any, truth: Evaluation) -> str:
    return "{{1:NUMERICAL:={}:{}}}".format(*_interval(value, truth))


def _number_rows(truth: Evaluation) -> list[tuple[str, Sequence[Any]]]:
    """Return a value as named rows of numbers, if their number gives nothing away."""
    kind, value = truth.kind, truth.value
    rows: list[tuple[str, Sequence[Any]]] = []
    if isinstance(kind, MatrixKind):
        rows = [(f"row {number}", row) for number, row in enumerate(value, 1)]
    elif isinstance(kind, ListOf) and isinstance(kind.item, Number | Count):
        rows = [(f"unit {number}", [entry]) for number, entry in enumerate(value, 1)]
    elif isinstance(kind, TableOf) and kind.key is STATE:
        rows = [(state, [value.get(state, 0)]) for state in _listed_states(truth, STATE)]
    return rows if sum(len(row) for _, row in rows) <= _MOST_BOXES else []


def _cloze(advice: str, names: Sequence[str], cells: Sequence[Sequence[str]]) -> Response:
    rows = (
        f"<tr><th>{escape(name)}</th>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>"
        for name, row in zip(names, cells, strict=True)
    )
    return Response("cloze", advice, boxes=f"<table>{''.join(rows)}</table>")


def _listed_states(truth: Evaluation, kind: StateKind) -> list[State]:
    """Return every state that an answer could name, or none if they are too many to list."""
    network: Any = truth.network
    size = kind.size(truth.context)
    has_gaps = any("?" in str(value) for value in truth.arguments.values())
    return [] if size > _MOST_UNITS_LISTED or has_gaps else network.units.every_state(size)


def _state_response(truth: Evaluation) -> Response:
    kind, value = single_kind(truth), truth.value
    item = STATE if isinstance(kind, Attractor) else getattr(kind, "item", kind)
    if not isinstance(item, StateKind) or not (states := _listed_states(truth, item)):
        return _ESSAY
    if isinstance(kind, ListOf):
        if chance_may_decide(truth):
            return _ESSAY
        cells = [[_list_box(states, state)] for state in value]
        return _cloze("", [f"update {number}" for number in range(1, len(cells) + 1)], cells)
    if isinstance(kind, StateKind) and not chance_may_decide(truth):
        return _choice("Pick the state.", states, {value}, single=True)
    if isinstance(kind, SetOf):
        return _choice("Tick each of them.", [*states, "none"], set(value) or {"none"})
    outcomes = value if isinstance(value, Outcomes) else [value]
    ends = {s for end in outcomes for s in (end if isinstance(end, frozenset) else [end])}
    return _choice("Tick every state that is possible, and each state of a cycle.", states, ends)


def _list_box(states: Sequence[State], right: State) -> str:
    return "{1:MULTICHOICE:" + "~".join("=" * (state == right) + state for state in states) + "}"


def _choice(advice: str, options: Sequence[str], right: set[str], single: bool = False) -> Response:
    if len(right) > _MOST_TICKS or not right <= set(options):
        return _ESSAY
    share = _decimal(Fraction(100, len(right)), 5)
    wrong = "0" if single else f"-{share}"
    settings = [("single", str(single).lower()), ("shuffleanswers", "0")]
    answers = [(share if option in right else wrong, option) for option in options]
    return Response("multichoice", advice, answers, [*settings, ("answernumbering", "none")])
