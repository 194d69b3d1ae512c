"""A sheet as Moodle XML.

Moodle compares typed text letter by letter, so no answer here is typed text that Moodle marks: a
number goes in a numerical box, a state is picked from a list, and anything else is an essay.
"""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from html import escape
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hopmap.asks.blanks import chance_may_decide
from hopmap.asks.compounds import Attractor, ListOf, MatrixKind, SetOf, TableOf
from hopmap.asks.distributions import Outcomes
from hopmap.asks.question import Evaluation
from hopmap.asks.scalars import STATE, Boolean, Count, Number, StateKind
from hopmap.course.papers.answer_forms import is_formula, precision, single_kind
from hopmap.course.papers.contents import Item, Paper, Section
from hopmap.course.papers.wording import decimals_of, named_questions, terms_of
from hopmap.exact.digits import decimal_places
from hopmap.exact.real import Real, fixed, rounded
from hopmap.exact.states import State
from hopmap.text.document import Block, Paragraph, styled_blocks
from hopmap.text.message import say, say_as, together
from hopmap.text.printers import latex_math
from hopmap.text.style import Style
from hopmap.text.tree import Marked, Node, Prose, is_words
from hopmap.text.values import Text, as_text
from hopmap.text.web import html_blocks

_MOST_UNITS_LISTED, _MOST_BOXES = 5, 100
_MOST_TICKS = 10
"""Moodle accepts only some fractions of the mark: 1/k is among them up to this k."""
_GUARD_DIGITS = 9
_NONE = say_as("empty set", "none")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Response:
    """How Moodle takes an answer.

    `answers` have their percentage, their text and perhaps a tolerance. A cloze question has
    named rows of `boxes` instead.
    """

    type: str
    advice: Text | None = None
    answers: Sequence[tuple[Any, ...]] = ()
    settings: Sequence[tuple[str, str]] = ()
    boxes: Sequence[tuple[object, Sequence[str]]] = ()


_ESSAY = Response(
    "essay",
    settings=[("responseformat", "plain"), ("responsefieldlines", "5"), ("attachments", "0")],
)


def moodle_xml(paper: Paper) -> bytes:
    """Return a question bank: a category, and each question with the network that it is about."""
    quiz = Element("quiz")
    category = SubElement(quiz, "question", type="category")
    _text(category, "category", f"$course$/{paper.title.replace('/', '//')}")
    for section in paper.sections:
        pictures = {
            f"network-{number}.png": (figure.description, figure.render("png"))
            for number, figure in enumerate(section.wiring, 1)
        }
        for item, truth in zip(section.questions, section.truths, strict=True):
            quiz.append(_question(paper, section, item, truth, pictures))
    indent(quiz)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(quiz, "unicode")}\n'.encode()


def moodle_notices(paper: Paper) -> Iterator[str]:
    """Say which questions need something of the lecturer after the import."""
    types = {truth.question.id: response_to(truth).type for truth in paper.truths}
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


def _with_tex(node: Node) -> str:
    """Return HTML with its formulas for MathJax, since Moodle's filter removes MathML."""
    match node:
        case str():  # MathJax finds no delimiter that spans two elements.
            return re.sub(r"[\\$]", r"<span>\g<0></span>", escape(node))
        case Prose(parts):
            return "".join(map(_with_tex, parts))
        case Marked(body) if is_words(body):
            return f"<strong>{_with_tex(body)}</strong>"
    return escape(rf"\(\displaystyle {latex_math(node)}\)")


def _html(blocks: Iterable[Block], style: Style) -> str:
    shown = (block for block in styled_blocks(blocks, style) if block != Paragraph(""))
    html = html_blocks(shown, _with_tex).replace("<table>", '<table class="table table-sm w-auto">')
    # Moodle would take braces in the text for a box of a cloze question.
    return html.replace("{", "&#123;").replace("}", "&#125;")


def _question(
    paper: Paper,
    section: Section,
    item: Item,
    truth: Evaluation,
    pictures: Mapping[str, tuple[str, bytes]],
) -> Element:
    response, style = response_to(truth), paper.style
    question = Element("question", type=response.type)
    _text(question, "name", escape(f"{paper.title}: {item.id}"))
    images = "".join(
        f'<p><img src="@@PLUGINFILE@@/{name}" alt="{_attribute(alt)}" style="max-width:24em"></p>'
        for name, (alt, _) in pictures.items()
    )
    form = [item.form.tree, section.precision.tree] if response is _ESSAY else [response.advice]
    asked = [
        *(Paragraph(rule.tree) for rule in section.rules),
        *item.text,
        Paragraph(item.conventions.tree),
        Paragraph(together(terms_of(truth), *form)),
    ]
    html = _html(section.network, style) + images + _html(asked, style) + _boxes(response, style)
    text = _text(question, "questiontext", html, format="html")
    for name, (_, content) in pictures.items():
        file = SubElement(text, "file", name=name, path="/", encoding="base64")
        file.text = b64encode(content).decode()
    # Each question is seen alone, so its working states all that it uses.
    solution = [*truth.working, *(() if item.marks_answer else item.answer)]
    _text(
        question,
        "generalfeedback",
        _html(solution if paper.solutions else (), style),
        format="html",
    )
    for tag, value in [("defaultgrade", _decimal(truth.question.points, 7)), *response.settings]:
        SubElement(question, tag).text = value
    for fraction, answer, *tolerances in response.answers:
        shown = as_text(answer, style)
        element = _text(question, "answer", shown, fraction=fraction, format="plain_text")
        _text(element, "feedback", "", format="html")
        for tolerance in tolerances:
            SubElement(element, "tolerance").text = tolerance
    if response is _ESSAY:
        own = truth.style(locale=style.locale)
        _text(
            question, "graderinfo", _html(truth.kind.blocks(truth.value, own), own), format="html"
        )
    return question


def _attribute(text: str) -> str:
    return escape(text).replace("{", "&#123;").replace("}", "&#125;")


def _boxes(response: Response, style: Style) -> str:
    rows = "".join(
        f"<tr><th>{escape(as_text(name, style))}</th><td>{'</td><td>'.join(cells)}</td></tr>"
        for name, cells in response.boxes
    )
    return f"<table>{rows}</table>" if rows else ""


def response_to(truth: Evaluation) -> Response:
    """Return the kind of Moodle question that can mark this one."""
    kind, value = single_kind(truth), truth.value
    numbers = together(precision(truth), say("Write decimals, not fractions."))
    if isinstance(kind, Boolean):
        answers = [("100" if value == x else "0", str(x).lower()) for x in (True, False)]
        return Response("truefalse", say("True stands for yes."), answers)
    if is_formula(truth):
        return _ESSAY
    if type(kind) is Count:
        return Response("numerical", say("Give a whole number."), [("100", str(value), "0")])
    if isinstance(kind, Number):
        return Response("numerical", numbers, [("100", *_interval(value, truth))])
    if rows := _number_rows(truth):
        boxes = [(name, [_number_box(x, truth) for x in row]) for name, row in rows]
        return Response("cloze", numbers, boxes=boxes)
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


def _number_rows(truth: Evaluation) -> list[tuple[object, Sequence[Any]]]:
    """Return a value as named rows of numbers, if their number gives nothing away."""
    kind, value = truth.kind, truth.value
    rows: list[tuple[object, Sequence[Any]]] = []
    if isinstance(kind, MatrixKind):
        rows = [(say("row {number}", number=number), row) for number, row in enumerate(value, 1)]
    elif isinstance(kind, ListOf) and isinstance(kind.item, Number | Count):
        rows = [(say("unit {unit}", unit=number), [entry]) for number, entry in enumerate(value, 1)]
    elif isinstance(kind, TableOf) and kind.key is STATE:
        rows = [(state, [value.get(state, 0)]) for state in _listed_states(truth, STATE)]
    return rows if sum(len(row) for _, row in rows) <= _MOST_BOXES else []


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
        boxes = [
            (say("update {number}", number=number), [_list_box(states, state)])
            for number, state in enumerate(value, 1)
        ]
        return Response("cloze", boxes=boxes)
    if isinstance(kind, StateKind) and not chance_may_decide(truth):
        return _choice(say("Pick the state."), states, {value}, single=True)
    if isinstance(kind, SetOf):
        return _choice(say("Tick each of them."), [*states, _NONE], set(value) or {_NONE})
    outcomes = value if isinstance(value, Outcomes) else [value]
    ends = {s for end in outcomes for s in (end if isinstance(end, frozenset) else [end])}
    return _choice(
        say("Tick every state that is possible, and each state of a cycle."), states, ends
    )


def _list_box(states: Sequence[State], right: State) -> str:
    options = (f"={state}" if state == right else state for state in states)
    return "{1:MULTICHOICE:" + "~".join(options) + "}"


def _choice(
    advice: Text, options: Sequence[object], right: Set[object], single: bool = False
) -> Response:
    if len(right) > _MOST_TICKS or not right <= set(options):
        return _ESSAY
    share = _decimal(Fraction(100, len(right)), 5)
    wrong = "0" if single else f"-{share}"
    settings = [("single", str(single).lower()), ("shuffleanswers", "0")]
    answers = [(share if option in right else wrong, option) for option in options]
    return Response("multichoice", advice, answers, [*settings, ("answernumbering", "none")])
