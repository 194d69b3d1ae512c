"""Papers as a Moodle question bank, with a category for each problem and for each essay.

A bank and its downloads agree on the questions, their codes and their boxes. Moodle compares typed
text letter by letter, so whatever can be picked from a list is.
"""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from hashlib import sha256
from html import escape
from itertools import zip_longest
from math import lcm
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hopmap.asks.blanks import MISSING, Blank, Box, blank_of, chance_may_decide, single
from hopmap.asks.catalogue import find_ask
from hopmap.asks.compounds import AttractorKind, ListOf, OutcomesOf, SetOf, is_zero
from hopmap.asks.estimates import Estimate
from hopmap.asks.kinds import STATE, Count, StateKind
from hopmap.asks.question import Evaluation, Question
from hopmap.course.papers.contents import NO, YES, Item, Paper, Section, points_of
from hopmap.course.papers.wording import decimals_of, has_inequalities, named_questions
from hopmap.exact.integers import decimal_places
from hopmap.exact.real import Real, fixed, rounded
from hopmap.exact.states import Coding, State
from hopmap.figures.figure import Figure
from hopmap.networks.build import keys_of
from hopmap.networks.network import Network
from hopmap.text.document import Block, Paragraph, opened
from hopmap.text.formula import strong
from hopmap.text.html import html_blocks
from hopmap.text.latex import latex_math
from hopmap.text.message import say, say_as, together
from hopmap.text.style import Style, listed
from hopmap.text.tree import Marked, Node, Prose, is_words
from hopmap.text.values import Text, as_text, styled

CODE = re.compile(r"\[hopmap\s([0-9a-f]{8})\]")
_MOST_UNITS_LISTED = 5
_NONE = "none", say_as("empty set", "none")
_TICK = ("", NO), ("x", YES)
_MOST_WEIGHT = 10_000
"""Moodle keeps the sum of the boxes' weights in five digits."""
_WIDEST_NUMBER, _WIDTH_OF_A_LINE = 14, 50
_GUARD_DIGITS = 9
_TABLE = '<table class="table table-sm w-auto">'
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def moodle_questions(questions: Sequence[Question]) -> list[list[Question]]:
    """Group a problem's questions as Moodle gets them: each essay alone, and the rest as one."""
    worked = [question for question in questions if not question.is_essay]
    return [*([worked] if worked else []), *([each] for each in questions if each.is_essay)]


def code_of(network: Network, questions: Sequence[Question]) -> str:
    """Return the code of a Moodle question, whose first part is about `network`.

    It tells a student nothing. Points, texts and conventions may change after the exam, and so
    do not count.
    """
    asked = [
        (each.id, each.ask, find_ask(each.ask, network).read_arguments(each.arguments, network))
        for each in questions
    ]
    given = {} if network.kind == "none" else keys_of(network)
    return f"[hopmap {sha256(_spelt([given, asked]).encode()).hexdigest()[:8]}]"


def _spelt(value: object) -> str:
    if isinstance(value, Mapping):
        return _spelt(sorted(map(_spelt, value.items())))
    if isinstance(value, set | frozenset):
        return _spelt(sorted(map(_spelt, value)))
    if isinstance(value, Iterable) and not isinstance(value, str):
        return f"({' '.join(map(_spelt, value))})"
    return str(value)


def form_of(truth: Evaluation) -> Blank:
    """Return the blank in which each box is one of Moodle's: a number, a line or a choice.

    A ``tick`` is here a whole row of `choices`, and its value has those that are right.
    """
    blank = blank_of(truth)
    if picked := _picked(truth, blank):
        return picked
    rows = [[_listed(x, truth) if isinstance(x, Box) else x for x in row] for row in blank.rows]
    return replace(blank, rows=rows)


def _states(truth: Evaluation, size: int) -> list[tuple[str, object]]:
    """Return every state that an answer could name, or none if they are too many to list."""
    network: Any = truth.network
    if size > _MOST_UNITS_LISTED or any(MISSING in str(x) for x in truth.arguments.values()):
        return []
    return [(state, state) for state in network.units.every_state(size)]


def _picked(truth: Evaluation, blank: Blank) -> Blank | None:
    """Return one list for a state or a set of them. Unit by unit, a guess would earn half."""
    kind, value = truth.kind, truth.value
    outcomes = list(value) if isinstance(kind, OutcomesOf) else [value]
    one = kind.item if isinstance(kind, OutcomesOf) else kind
    item = STATE if isinstance(one, AttractorKind) else getattr(one, "item", one)
    if isinstance(one, ListOf) or not isinstance(item, StateKind):
        return None
    choices = _states(truth, item.size(truth.context))
    groups = [[each] if isinstance(each, State) else each for each in outcomes]
    right = {state for group in groups for state in group}
    has_cycle_among_others = 1 < len(groups) < len(right)
    if not choices or not right <= dict(choices).keys() or has_cycle_among_others:
        return None
    if isinstance(one, SetOf):
        return single("tick", kind, right or {_NONE[0]}, [*choices, _NONE])
    if blank.is_line or chance_may_decide(truth):
        return single("tick", kind, right, choices)
    return single("choice", item, value, choices)


def _listed(box: Box, truth: Evaluation) -> Box:
    network: Any = truth.network
    if box.holds == "tick":
        return Box("choice", box.kind, "x" if box.value else "", _TICK)
    if box.holds == "unit":
        labels = ("0", "1") if network.units is Coding.BINARY else ("-1", "+1")
        choices = [*zip(network.units.marks, labels, strict=True), (MISSING, MISSING)]
        return replace(box, holds="choice", choices=choices)
    if box.holds == "state":
        states = _states(truth, len(box.value))
        return replace(box, holds="choice" if box.value in dict(states) else "line", choices=states)
    return box


def moodle_bank(papers: Mapping[str, Paper], title: str) -> bytes:
    """Return one bank for the papers of all variants. A problem that they share is in it once."""
    categories: dict[str, dict[str, Element]] = {}
    for variant, paper in papers.items():
        for section, asked in _groups(paper):
            label = as_text(_label(section, asked), paper.style)
            code = code_of(asked[0].truth.network, [item.truth.question for item in asked])
            if code not in (category := categories.setdefault(label, {})):
                name = ", ".join(filter(None, (title, label, variant)))
                category[code] = _question(name, code, paper, section, asked)
    quiz = Element("quiz")
    for label, questions in categories.items():
        # A slash parts the names, and two stand for one.
        names = (escape(name, False).strip(" /").replace("/", "//") for name in (title, label))
        path = "/".join(["$course$", *filter(None, names)])
        _text(SubElement(quiz, "question", type="category"), "category", path)
        quiz.extend(questions.values())
    indent(quiz)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(quiz, "unicode")}\n'.encode()


def moodle_notices(paper: Paper) -> Iterator[str]:
    """Say what the lecturer has to do after the import."""
    marks = (
        f"{_label(section, asked)} ({_decimal(points_of(asked), 4)})"
        for section, asked in _groups(paper)
    )
    yield f"In the quiz, draw one question from each category, with these marks: {listed(marks)}."
    worked = (item for item in paper.questions if not item.truth.question.is_essay)
    if ids := [item.id for item in worked if not _is_markable(form_of(item.truth))]:
        yield (
            f"Moodle accepts only one way to answer {named_questions(ids)}. "
            "'hopmap grade' marks the downloaded responses fairly."
        )


def _groups(paper: Paper) -> Iterator[tuple[Section, list[Item]]]:
    """Yield the parts of each Moodle question."""
    for section in paper.sections:
        by_id = {item.id: item for item in section.questions}
        for questions in moodle_questions([truth.question for truth in section.truths]):
            yield section, [by_id[question.id] for question in questions]


def _label(section: Section, asked: Sequence[Item]) -> Text:
    if asked[0].truth.question.is_essay:
        return say("Essay {id}", id=asked[0].id)
    return say("Problem {id}", id=section.id or "1")


def _is_markable(form: Blank) -> bool:
    return not form.is_example and all(box.holds != "line" for box in form.boxes)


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


def _without_braces(html: str) -> str:
    """Moodle would take them for a box."""
    return html.replace("{", "&#123;").replace("}", "&#125;")


def _html(blocks: Iterable[Block], style: Style) -> str:
    shown = (block for block in opened(blocks, style) if block != Paragraph(""))
    return _without_braces(html_blocks(shown, _with_tex).replace("<table>", _TABLE))


def _question(
    name: str, code: str, paper: Paper, section: Section, asked: Sequence[Item]
) -> Element:
    style, first = paper.style, asked[0].truth.question
    question = Element("question", type="essay" if first.is_essay else "cloze")
    _text(question, "name", escape(name))
    files: dict[str, bytes] = {}
    # The code comes first, since a download may lose all that follows a < in the text.
    html = [f"<p><small>{code}</small></p>", *_statement(section, asked, files, style)]
    text = _text(question, "questiontext", "\n".join(filter(None, html)), format="html")
    for file, content in files.items():
        element = SubElement(text, "file", name=file, path="/", encoding="base64")
        element.text = b64encode(content).decode()
    solution: list[Block] = []
    for item in asked if paper.solutions else ():
        solution += [_heading(item), *item.working, *(() if item.marks_answer else item.answer)]
    _text(question, "generalfeedback", _html(solution, style), format="html")
    if first.is_essay:
        SubElement(question, "defaultgrade").text = _decimal(points_of(asked), 7)
        SubElement(question, "responseformat").text = "plain"
        SubElement(question, "responsefieldlines").text = "10"
        model = Paragraph(str(first.answer or ""))
        _text(question, "graderinfo", _html([model], style), format="html")
    return question


def _statement(
    section: Section, asked: Sequence[Item], files: dict[str, bytes], style: Style
) -> Iterator[str]:
    """Yield the HTML that students see, and add its pictures to `files`."""
    if section.id:
        yield _html([Paragraph(strong(section.heading.tree))], style)
    yield _html(section.network, style)
    yield _images(section.wiring, files)
    yield _html((Paragraph(rule.tree) for rule in section.rules), style)
    forms = [form_of(item.truth) for item in asked if not item.truth.question.is_essay]
    yield _html([Paragraph(together(*_how_to_type(forms, section)))], style)
    weights = iter(_weights(forms, [item.truth.question.points for item in asked]))
    for item, form in zip_longest(asked, forms):
        notes = Paragraph(together(item.terms.tree, item.conventions.tree))
        yield _html([_heading(item), *item.text, notes], style)
        yield _images(item.exercises, files)
        if form:
            yield _html([Paragraph(together(*_advice(form, item)))], style)
            yield _boxes(form, item.truth, weights, style)


def _heading(item: Item) -> Block:
    return Paragraph(together(item.label and strong(item.label), item.points.tree))


def _images(figures: Sequence[Figure], files: dict[str, bytes]) -> str:
    """Return the HTML for figures, and add their pictures to `files`."""
    html = []
    for figure in figures:
        files[name := f"figure-{len(files) + 1}.png"] = figure.render("png")
        source, alt = f"@@PLUGINFILE@@/{name}", _without_braces(escape(figure.description))
        html.append(f'<p><img src="{source}" alt="{alt}" style="max-width:24em"></p>')
    return "".join(html)


def _how_to_type(forms: Sequence[Blank], section: Section) -> Iterator[Text | Node]:
    counts = [sum(box.holds == "number" for box in form.boxes) for form in forms]
    if any(counts):
        yield section.rounding.tree
        yield say(
            "Type numbers like {example}, with a point and a hyphen. Moodle may misread a decimal "
            "comma, a fraction or a pasted minus sign.",
            example="-0.25",
        )
    if max(counts, default=0) > 1:
        yield say("Among the boxes for one answer, a number that is left out counts as 0.")


def _advice(form: Blank, item: Item) -> Iterator[Text | Node]:
    holds, truth = {box.holds for box in form.boxes}, item.truth
    if "tick" in holds:
        yield say("Tick every state that belongs to the answer.")
    else:
        yield item.hint.tree
    if "line" in holds and has_inequalities(truth):
        yield say("Put a space after each {sign}.", sign="<")
    if not _is_markable(form):
        yield say("This answer is marked after the quiz, whatever Moodle shows at first.")


def _weights(forms: Sequence[Blank], points: Sequence[Fraction]) -> list[int]:
    """Share each question's points among its boxes. Those that need no work get none."""
    shares: list[Fraction] = []
    for form, most in zip(forms, points, strict=False):
        idle = [is_zero(box.value) or box.value in (None, "", []) for box in form.boxes]
        if all(idle):
            idle = [False] * len(idle)
        shares += [Fraction(0) if each else most / idle.count(False) for each in idle]
    if not any(shares):
        return [1] * len(shares)
    scale = min(lcm(*(share.denominator for share in shares)), _MOST_WEIGHT / sum(shares))
    return [round(share * scale) for share in shares]


def _boxes(form: Blank, truth: Evaluation, weights: Iterator[int], style: Style) -> str:
    # Moodle makes a box as wide as its longest answer, which would show where the zeros are.
    typed = (_key(box, truth, style)[0] for box in form.boxes if box.holds in ("number", "line"))
    width = max([_WIDTH_OF_A_LINE if form.is_line else 0, *map(len, typed)])

    def cell(content: object) -> str:
        if isinstance(content, Box):
            return f"{{{next(weights)}:{_box(content, truth, width, style)}}}"
        return _without_braces(_with_tex(styled(content, style)))

    rows = [("th", form.columns), *(("td", row) for row in form.rows)]
    lines = ("".join(f"<{tag}>{cell(x)}</{tag}>" for x in row) for tag, row in rows if row)
    table = _TABLE + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"
    return f'<div style="overflow-x:auto">{table}</div>'


def _key(box: Box, truth: Evaluation, style: Style) -> tuple[str, str]:
    """Return the text that is right in a box, and how far off a number may be."""
    if box.holds == "number":
        value = box.value.share if isinstance(box.value, Estimate) else box.value
        return _interval(value or 0, truth, is_count=isinstance(box.kind, Count))
    if isinstance(box.value, str):
        return box.value, ""
    own = truth.style(decimals_of(truth), style.locale) if box.holds == "line" else Style()
    return "" if box.value is None else box.kind.show(box.value, own), ""


def _box(box: Box, truth: Evaluation, width: int, style: Style) -> str:
    """Return a box in Moodle's syntax: its type, and its answers with = before the right ones."""
    if box.holds in ("tick", "choice"):
        right = box.value if box.holds == "tick" else [_key(box, truth, style)[0]]
        labels = ((own, _literal(as_text(label, style))) for own, label in box.choices)
        options = "~".join(f"={label}" if own in right else label for own, label in labels)
        return f"{'MULTIRESPONSE_H' if box.holds == 'tick' else 'MULTICHOICE'}:{options}"
    key, tolerance = _key(box, truth, style)
    if box.holds == "number":
        kind, right, width = "NUMERICAL", f"{key}:{tolerance}", min(width, _WIDEST_NUMBER)
    else:
        kind, right = "SHORTANSWER", _literal(key.replace("*", r"\*") or "-")
    return f"{kind}:={right}~{'9' * width}" if len(key) < width else f"{kind}:={right}"


def _literal(text: str) -> str:
    """Moodle decodes entities after it has parsed a box."""
    return re.sub(r"""[~{}#\\&<>"'=%\n]""", lambda sign: f"&#{ord(sign[0])};", text)


def _decimal(value: Fraction | Real, places: int) -> str:
    return fixed(rounded(value, places), places).rstrip("0").rstrip(".")


def _interval(value: Any, truth: Evaluation, is_count: bool) -> tuple[str, str]:
    """Return a value and a tolerance that admit every rounding that the question allows."""
    if is_count:
        return str(value), "0"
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
