"""A problem sheet or its worked solutions: what is on it, in no format yet."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

from hopmap.asks.question import Evaluation, Problem, evaluate
from hopmap.course.papers.answer_forms import answer_form
from hopmap.course.papers.givens import givens, pictures
from hopmap.course.papers.proofreading import contradictions, printed_answers
from hopmap.course.papers.statements import common_statement, own_statement
from hopmap.course.papers.wording import (
    hidden_arguments,
    named_questions,
    on_paper,
    question_text,
    terms_text,
)
from hopmap.discrete.objectives.objective import ObjectiveNet
from hopmap.errors import HopmapError, InputError, located
from hopmap.exact.polynomial import Polynomial
from hopmap.exact.states import State
from hopmap.figures.figure import Diagram
from hopmap.figures.views import draw
from hopmap.marking.search import Answer
from hopmap.marking.verdicts import Judge, Verdict
from hopmap.networks.network import Network
from hopmap.progress import progress
from hopmap.storage import write_files
from hopmap.text.document import Block, Lines, Paragraph, Table, styled_blocks
from hopmap.text.formats import flattened
from hopmap.text.style import Style

_LARGEST_DRAWN = {"network": 6, "map": 4, "cube": 4}
_MOST_MAPS = {"map": 3, "cube": 1}


@dataclass(frozen=True)
class Item:
    """A question as a template sees it. On a student's sheet `working` and `answer` are empty.

    `terms` are definitions that no earlier question gave. `conventions` hold for this one alone.
    """

    id: str
    points: str
    text: Sequence[Block]
    terms: str
    conventions: str
    form: str
    working: Sequence[Block] = ()
    answer: Sequence[Block] = ()
    note: str = ""


@dataclass(frozen=True, repr=False)
class Sheet:
    """`wiring` goes with the network, and `figures` close the solutions.

    `notices` are for the lecturer, and are not printed.
    """

    title: str
    solutions: bool
    network: Sequence[Block]
    wiring: Sequence[Diagram]
    conventions: str
    questions: Sequence[Item]
    figures: Sequence[Diagram]
    notices: Sequence[str]
    truths: Sequence[Evaluation]
    style: Style
    inputs: Sequence[Path]

    def render(self, format: str = "pdf", template: str | PathLike[str] | None = None) -> bytes:
        """Return the file: pdf, tex, md, html, or xml for Moodle. The same bytes each time."""
        from hopmap.course.papers.typesetting import typeset

        return typeset(self, format, None if template is None else Path(template))()

    def save(self, path: str | PathLike[str], template: str | PathLike[str] | None = None) -> None:
        """Write the sheet in the format that the suffix names."""
        inputs = [*self.inputs, *([] if template is None else [Path(template)])]
        write_files({Path(path): self.render(Path(path).suffix, template)}, inputs)

    def __repr__(self) -> str:
        return f"<Sheet of {len(self.questions)} questions; save it with .save('name.pdf')>"


def answered(problem: Problem, *, explain: bool = False, comma: bool = False) -> list[Evaluation]:
    """Return the value of each question."""
    if not problem.questions:
        raise InputError('there are no questions. Add a [[question]], such as ask = "weights".')
    truths = []
    with progress("Answering", len(problem.questions)) as advance:
        for question in problem.questions:
            with located(f"question {question.id}"):
                truths.append(evaluate(problem.network, question, explain=explain, comma=comma))
            advance(1)
    return truths


def make_sheet(
    problem: Problem,
    *,
    solutions: bool = False,
    decimal_comma: bool = False,
    view: str = "map",
    truths: Sequence[Evaluation] = (),
) -> Sheet:
    """Return the students' sheet for a problem or, with `solutions`, the worked one.

    Solutions end with the transitions of a small network, drawn in this `view`. `truths` are the
    problem's, if they are known already.
    """
    network, style = problem.network, problem.network.style(comma=decimal_comma)
    truths = truths or answered(problem, explain=solutions, comma=decimal_comma)
    truths = list(map(on_paper, truths))
    stated = givens(network, {truth.ask.name for truth in truths}, style)
    items, defined = [], set()
    shows_points = any(question.points != 1 for question in problem.questions)
    for index, truth in enumerate(truths):
        with located(f"question {truth.question.id}"):
            item = _item(truth, truths[:index], network, style, shows_points)
        item = _solved(item, truth, style) if solutions else item
        items.append(replace(item, terms="") if item.terms in defined else item)
        defined.add(item.terms)
    exposed = [truth.question.id for truth in truths if truth.ask.name in stated.exposed]
    notices = [*wrong_answers(truths), *contradictions(truths)]
    notices += [] if solutions else printed_answers(truths)
    if exposed and not solutions:
        notices.append(
            f"The answer to {named_questions(exposed)} stands on the sheet, as the file gives it."
        )
    wiring = [(network, "network", 0)]
    at_the_end = wiring * (not stated.shows_weights) + _wanted_maps(truths, view)
    if not stated.shows_weights and isinstance(network, ObjectiveNet) and network.constant:
        network = replace(network, constant=Polynomial.symbol("c"))  # Its value is asked for.
    return Sheet(
        title=problem.title or "Problem sheet",
        solutions=solutions,
        network=stated.blocks,
        wiring=_figures(wiring * stated.shows_weights, style),
        conventions=common_statement(network, truths, style),
        questions=items,
        figures=_figures(at_the_end, style) if solutions else (),
        notices=notices,
        truths=truths,
        style=style,
        inputs=problem.inputs,
    )


def _item(
    truth: Evaluation,
    earlier: Sequence[Evaluation],
    network: Network,
    style: Style,
    shows_points: bool,
) -> Item:
    points = truth.question.points
    shown = f"{replace(style, decimal=True).number(points)} point{'s' * (points != 1)}"
    text: list[Block] = [Paragraph(paragraph) for paragraph in question_text(truth, style, earlier)]
    secret = [truth.arguments[name] for name in hidden_arguments(truth, earlier)]
    states = {
        key: x for key, x in truth.arguments.items() if isinstance(x, State) and x not in secret
    }
    if states and (shape := getattr(network, "shape", None)):
        text.append(pictures(states, shape))
    return Item(
        id=truth.question.id,
        points=shown * shows_points,
        text=text,
        terms=terms_text(truth, style),
        conventions=own_statement(truth, network, style),
        form=answer_form(truth, style),
    )


def _solved(item: Item, truth: Evaluation, style: Style) -> Item:
    own = truth.style(comma=style.comma)
    answer = list(
        map(_as_in_a_book, flattened(styled_blocks(truth.kind.blocks(truth.value, own), own)))
    )
    if isinstance(truth.value, bool):
        answer = [Lines(["yes" if truth.value else "no"])]
    remark = str(truth.remark or "")
    remark = "" if remark in item.terms else style.localised(remark)
    note = " ".join(filter(None, [remark, truth.question.note]))
    return replace(item, working=truth.working, answer=answer, note=note)


def _as_in_a_book(block: Block) -> Block:
    """Write a closed form as the working does: ``2·e^(-1/2)`` for ``2*exp(-1/2)``."""

    def rewritten(text: str) -> str:
        if "exp(" not in text:
            return text
        return (
            text.replace("exp(1)", "e").replace("exp(", "e^(").replace("**", "^").replace("*", "·")
        )

    if isinstance(block, Table):
        return replace(block, rows=[list(map(rewritten, row)) for row in block.rows])
    return Lines(list(map(rewritten, block.lines))) if isinstance(block, Lines) else block


def wrong_answers(truths: Sequence[Evaluation]) -> Iterator[str]:
    for truth in truths:
        if (answer := truth.question.answer) is not None:
            verdict = Judge(truth).compare(Answer(truth, answer)).verdict
            if verdict is Verdict.WRONG:
                yield (
                    f"Question {truth.question.id}: the file's answer is not the true value, which "
                    "is used in its place. 'hopmap check' says why."
                )


def _wanted_maps(truths: Sequence[Evaluation], view: str) -> list[tuple[Network, str, Any]]:
    """Return a state map for each temperature and set of conventions that questions are about."""
    maps = {}
    for truth in truths:
        temperature = truth.arguments.get("temperature", Fraction(0))
        is_dynamic = {"tie", "firing"} & set(
            truth.convention_keys
        ) and "size" not in truth.arguments
        if is_dynamic and isinstance(temperature, Fraction):
            key = temperature, replace(truth.network.conventions, stated=frozenset())
            maps[key] = truth.network, view, temperature
    return list(maps.values())[: _MOST_MAPS[view]]


def _figures(wanted: Sequence[tuple[Network, str, Any]], style: Style) -> list[Diagram]:
    figures = []
    for network, view, temperature in wanted:
        if getattr(network, "size", 0) <= _LARGEST_DRAWN[view] and not network.symbols:
            with suppress(HopmapError):  # The view does not suit this network.
                figure = draw(network, view, temperature=temperature, decimal_comma=style.comma)
                assert isinstance(figure, Diagram)
                figures.append(figure)
    return figures
