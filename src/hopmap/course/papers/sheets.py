"""From a problem to its sheet, or to its worked solutions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

from hopmap.asks.ask import Quantity, Trait
from hopmap.asks.blanks import blank_of
from hopmap.asks.compounds import Outcomes
from hopmap.asks.question import Evaluation, Problem, ProblemSet, evaluate, written
from hopmap.course.papers.contents import Item, Paper, Section, Words, printed
from hopmap.course.papers.givens import Givens, givens, own_rules, pictures, rule_sentences
from hopmap.course.papers.typesetting import typeset
from hopmap.course.papers.wording import (
    ASYNCHRONOUS,
    SEQUENTIAL,
    SYNCHRONOUS,
    answer_form,
    any_of,
    before_temperature,
    common_precision,
    common_rounding,
    hidden_arguments,
    hint,
    named_questions,
    on_paper,
    own_paragraphs,
    question_paragraphs,
    terms_of,
)
from hopmap.discrete.network import Hopfield
from hopmap.errors import HopmapError, InputError, located
from hopmap.exact.states import State
from hopmap.figures import graphviz
from hopmap.figures.figure import Figure
from hopmap.figures.options import VIEWS
from hopmap.figures.views import draw
from hopmap.marking.attempts import Answer
from hopmap.marking.verdicts import Judge, Verdict
from hopmap.networks.network import Network
from hopmap.progress import progress
from hopmap.read.numbers import plain_number
from hopmap.storage import write_files
from hopmap.text.document import (
    Block,
    Equations,
    General,
    Lines,
    Paragraph,
    Table,
    stated_once,
    styled_blocks,
    texts_of,
)
from hopmap.text.formula import answer, decimal
from hopmap.text.layout import natural_width
from hopmap.text.message import MOST_LISTED, listed, say, say_as, say_count, together
from hopmap.text.printers import plain
from hopmap.text.style import Locale, Style
from hopmap.text.tree import Node, holds_answer, is_tall
from hopmap.text.values import Text, styled

_ROOM_BESIDE_A_FIGURE = 54


@dataclass(frozen=True, repr=False)
class Sheet(Paper):
    """A paper that can be saved. `notices` are for the lecturer, and are not printed."""

    notices: Sequence[str]
    inputs: Sequence[Path]

    def render(self, format: str = "pdf", template: str | PathLike[str] | None = None) -> bytes:
        """Return the file: pdf, tex, md, html, or xml for Moodle. The same bytes each time."""
        return typeset(self, format, None if template is None else Path(template))()

    def save(
        self,
        path: str | PathLike[str],
        template: str | PathLike[str] | None = None,
        *,
        force: bool = False,
    ) -> None:
        """Write the sheet in the format that the suffix names. `force` replaces an edited file."""
        inputs = [*self.inputs, *([] if template is None else [Path(template)])]
        write_files({Path(path): self.render(Path(path).suffix, template)}, inputs, force=force)

    def __repr__(self) -> str:
        return f"<Sheet of {len(self.questions)} questions; save it with .save('name.pdf')>"


def answered(problem: Problem, *, explain: bool = False) -> list[Evaluation]:
    """Return the value of each question."""
    if not problem.questions:
        raise InputError('there are no questions. Add a [[question]], such as ask = "weights".')
    truths = []
    with progress("Answering", len(problem.questions)) as advance:
        for question in problem.questions:
            with located(f"question {question.id}"):
                truth = evaluate(problem.network, question, explain=explain, locale=problem.locale)
            truths.append(truth)
            advance(1)
    return truths


def make_sheet(source: Problem | ProblemSet, *, solutions: bool = False) -> Sheet:
    """Return the students' sheet for a file's problems or, with `solutions`, the worked one."""
    sections, told = [], list[str]()
    for problem in source.problems:
        section, own = make_section(problem, solutions=solutions)
        sections.append(section)
        told += own
    paper = vars(assembled(source, sections, solutions))
    return Sheet(**paper, notices=list(dict.fromkeys(told)), inputs=source.inputs)


def assembled(source: Problem | ProblemSet, sections: Sequence[Section], solutions: bool) -> Paper:
    """Return the sections under the heading of their file."""
    style = source.problems[0].network.style(locale=source.locale)
    lines = filter(None, map(str.strip, source.instructions.splitlines()))
    return Paper(
        title=Words.of(source.title or say("Problem sheet"), style),
        solutions=solutions,
        sections=sections,
        style=style,
        course=Words.of(source.course, style),
        instructions=[Words.of(line, style) for line in lines],
        variant=Words.of(source.variant, style),
        subtitle=Words.of(say("Worked solutions") if solutions else None, style),
    )


def make_section(
    problem: Problem, *, solutions: bool = False, view: str = "map"
) -> tuple[Section, list[str]]:
    """Return a problem's part of a sheet, and the notices for its lecturer.

    The solutions of a file with one small network end with its transitions, in this `view`.
    """
    network, style = problem.network, problem.network.style(locale=problem.locale)
    with (
        located(f"problem {problem.id}") if not problem.questions and problem.id else nullcontext()
    ):
        truths = list(map(on_paper, answered(problem, explain=solutions)))
    computed = [truth for truth in truths if not truth.question.is_essay] or truths
    stated, drawings = givens(network, computed, style), Drawings(problem.locale)
    section = _section(problem, truths, stated, style)
    items = map(drawings.shown_with, section.questions, truths)
    section = replace(section, questions=list(items))
    views = {question.figure for question in problem.questions}
    if stated.shows_weights and "network" not in views:
        section = replace(section, wiring=drawings.if_small(network, "network"))
    if solutions:
        section = replace(section, questions=list(_solved(section, style)))
        if not (problem.id or any(views)):
            is_asked = not stated.shows_weights and stated.network.recipe
            wiring = drawings.if_small(network, "network") if is_asked else []
            section = replace(section, figures=[*wiring, *drawings.closing_map(truths, view)])
    told = [*notices(computed, stated, for_students=not solutions), *drawings.notices]
    if solutions:
        return section, told
    return section.unsolved(), [*told, *drawn_answers(truths)]


def _section(
    problem: Problem, truths: Sequence[Evaluation], stated: Givens, style: Style
) -> Section:
    items, rules = [], _paragraphs(rule_sentences(stated.network, truths), style)
    defined = list(rules)
    shows_points = bool(problem.id) or any(question.points != 1 for question in problem.questions)
    for index, truth in enumerate(truths):
        question, blank = truth.question, blank_of(truth)
        with located(f"question {question.id}"):
            text = styled_blocks(_question(truth, truths[:index]), style)
        terms = Words.of(terms_of(stated.posed(truth)), style)
        item = Item(
            id=question.id,
            label=f"{problem.letter(question)})" if problem.id else question.id,
            points=Words.of(_points(question.points) if shows_points else None, style),
            text=text,
            terms=Words.of(None, style) if any(terms in x for x in defined) else terms,
            conventions=Words.of(own_rules(stated.posed(truth), problem.network), style),
            form=Words.of(answer_form(truth, style), style),
            hint=Words.of(hint(truth, blank, style), style),
            boxes=[] if question.blank and question.is_essay else printed(blank, style),
            is_open_ended=question.is_essay and not (question.blank or truth.arguments),
        )
        items.append(item)
        defined.append(terms)
    with located(f"problem {problem.id}: text"):
        opening = map(Paragraph, own_paragraphs(problem.text, truths[0]))
    network = styled_blocks([*opening, *_run_on(stated.blocks)], style)
    total = sum((question.points for question in problem.questions), Fraction(0))
    heading = together(say("Problem {id}.", id=problem.id), problem.title) if problem.id else None
    return Section(
        id=problem.id,
        title=Words.of(problem.title, style),
        heading=Words.of(heading, style),
        variant=problem.variant,
        points=Words.of(_points(total) if shows_points else None, style),
        network=network,
        is_narrow=all(natural_width(block) <= _ROOM_BESIDE_A_FIGURE for block in network),
        wiring=(),
        rules=rules,
        precision=Words.of(common_precision(truths, style), style),
        rounding=Words.of(common_rounding(truths), style),
        questions=items,
        figures=(),
        truths=truths,
    )


def _run_on(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield blocks with neighbouring paragraphs as one."""
    for are_paragraphs, group in groupby(blocks, lambda block: isinstance(block, Paragraph)):
        run = list(group)
        yield from [Paragraph(together(*texts_of(run)))] if are_paragraphs else run


def _paragraphs(sentences: Iterable[Text], style: Style) -> list[Words]:
    """A sentence with a tall formula would tear the lines around it apart, so it stands alone."""
    paragraphs: list[Node] = []
    for has_tall_formula, group in groupby((styled(x, style) for x in sentences), is_tall):
        trees = list(group)
        paragraphs += trees if has_tall_formula else [styled(together(*trees), style)]
    return [Words.of(paragraph, style) for paragraph in paragraphs]


def _points(points: Fraction) -> Text:
    if points.denominator == 1:
        return say_count("{n} point", "{n} points", int(points))
    return say_as("a number with decimals", "{points} points", points=decimal(points))


def _question(truth: Evaluation, earlier: Sequence[Evaluation]) -> Iterator[Block]:
    yield from map(Paragraph, question_paragraphs(truth, earlier))
    secret = [truth.arguments[name] for name in hidden_arguments(truth, earlier)]
    states = [x for x in truth.arguments.values() if isinstance(x, State) and x not in secret]
    if states and (shape := getattr(truth.network, "shape", None)):
        yield pictures(states if len(states) > 1 else [say("state")], states, shape)


def _solved(section: Section, style: Style) -> Iterator[Item]:
    """Yield the questions with their solutions, in which nothing is stated a second time."""
    told = " ".join([*map(plain, texts_of(section.network)), *section.rules])
    stated: list[General] = []
    tables: dict[tuple[str, ...], str] = {}
    for item, truth in zip(section.questions, section.truths, strict=True):
        told += f" {item.terms}"
        known = f"{told} {item.conventions}"
        own = truth.style(locale=style.locale)
        steps = (block for block in styled_blocks(truth.working, own) if not _repeats(block, known))
        fresh = (_once(block, item.id, tables) for block in stated_once(steps, stated))
        working = styled_blocks(fresh, own)
        told = " ".join([told, *map(plain, texts_of(working))])
        remark = Words.of(truth.remark, own)
        is_new = remark not in " ".join([told, *map(plain, texts_of(item.text))])
        is_unanswered = truth.question.is_essay and not truth.question.answer
        yield replace(
            item,
            working=working,
            answer=styled_blocks(_answer(truth, own), own),
            marks_answer=is_unanswered or any(map(holds_answer, texts_of(working))),
            note=Words.of(together(remark.tree if is_new else None, truth.question.note), own),
        )


def _once(block: Block, id: str, tables: dict[tuple[str, ...], str]) -> Block:
    """Return a block or, for a table that an earlier question has, where to find that."""
    if not isinstance(block, Table):
        return block
    first = tables.setdefault(tuple(map(plain, texts_of([block]))), id)
    if first == id or any(map(holds_answer, texts_of([block]))):
        return block
    return Paragraph(say("See the table of question {id}.", id=first))


def _repeats(block: Block, known: str) -> bool:
    if not isinstance(block, General):
        return False
    passages = (" ".join(map(plain, texts_of([each]))) for each in block.blocks)
    return all(passage.strip().casefold() in known.casefold() for passage in passages)


def _answer(truth: Evaluation, style: Style) -> Iterator[Block]:
    if truth.question.is_essay:
        paragraphs = re.split(r"\n\s*\n", written(truth.question.answer or ""))
        yield from (Paragraph(" ".join(each.split())) for each in paragraphs if each.strip())
        return
    if isinstance(truth.value, bool):
        word = say_as("answer", "yes") if truth.value else say_as("answer", "no")
        yield Paragraph(answer(word))
        return
    for block in truth.kind.blocks(truth.value, style):
        match block:
            case Lines([first, *others]) | Equations([first, *others]) if len(others) < 2:
                yield Paragraph(together(answer(first), *others))
            case Table([_], rows) if 0 < len(rows) <= MOST_LISTED:
                yield Paragraph(answer(listed(entry for (entry,) in rows)))
            case Table(columns, rows, keys=keys):
                shown = min(keys, len(columns) - 1)
                yield replace(block, rows=[[*x[:shown], *map(answer, x[shown:])] for x in rows])
            case _:
                yield block


_LARGEST_DRAWN = {"network": 6, "map": 4, "cube": 4}


class Drawings:
    """Draws one problem's figures. `notices` say why some are missing."""

    def __init__(self, locale: Locale) -> None:
        self._locale = locale
        self.notices: set[str] = set()

    def shown_with(self, item: Item, truth: Evaluation) -> Item:
        """Return a question with its own figure, at its temperature and under its conventions."""
        question = truth.question
        if not question.figure:
            return item
        problem = Problem(network=truth.network, questions=(question,), locale=self._locale)
        options: dict[str, Any] = {"footer": False}
        if {"temperature", "temperatures"} & set(VIEWS[question.figure].options):
            options["temperature"] = truth.arguments.get("temperature")
        with located(f"question {question.id}: figure"):
            full = draw(problem, question.figure, **options)
            empty = (
                draw(problem, question.figure, blank=True, **options) if question.blank else full
            )
        return replace(item, figures=[full], exercises=[empty])

    def if_small(self, network: Network, view: str, **options: Any) -> list[Figure]:
        is_small = getattr(network, "size", 0) <= _LARGEST_DRAWN[view]
        if network.kind not in VIEWS[view].kinds or network.symbols or not is_small:
            return []
        try:
            figure = draw(
                Problem(network=network, locale=self._locale), view, footer=False, **options
            )
            graphviz.require()
        except graphviz.NoGraphvizError as error:
            self.notices.add(f"The sheet has no figures. {error}")
            return []
        except HopmapError:  # The view does not suit this network.
            return []
        return [figure]

    def closing_map(self, truths: Sequence[Evaluation], view: str) -> list[Figure]:
        """Return the transitions that the first question on the dynamics is about, if any is."""
        for truth in truths:
            temperature = truth.temperatures[0]
            is_dynamic = {"tie", "firing"} & set(truth.convention_keys)
            rests_on_weights = Trait.WITHOUT_WEIGHTS not in truth.ask.traits
            if is_dynamic and rests_on_weights and isinstance(temperature, Fraction):
                return self.if_small(truth.network, view, temperature=temperature)
        return []


_NUMBER = r"(\d{1,9}(?:[.,/]\d{1,9})?)(?![.,]?\d|[\w/·*^])"
_UPDATES = {"synchronous": SYNCHRONOUS, "one_by_one": ASYNCHRONOUS, "sequential": SEQUENTIAL}
_MINIMA = {Quantity.STABLE_STATES, Quantity.STABLE_COUNT, Quantity.GROUND_STATES, Quantity.SPURIOUS}
_MOVES = {Quantity.ARROWS, Quantity.TRANSITION, Quantity.END, Quantity.BASIN, Quantity.ATTRACTORS}
_STATE_MAP = {*_MINIMA, *_MOVES, Quantity.STABILITY, Quantity.ENERGY, Quantity.LEVELS}
_SHOWN_BY_VIEW = {
    "map": _STATE_MAP,
    "cube": _STATE_MAP,
    "reach": {*_MOVES, Quantity.ENERGY},
    "barriers": {*_MINIMA, Quantity.BARRIER},
    "landscape": {*_MINIMA, Quantity.BARRIER},
    "network": {Quantity.WEIGHTS, Quantity.THRESHOLDS},
    "matrix": {Quantity.WEIGHTS, Quantity.TRANSITION},
    "table": {Quantity.TRANSITION},
    "patterns": {Quantity.SPURIOUS},
    "maxnet": {Quantity.ACTIVATIONS, Quantity.ITERATIONS, Quantity.STEPS_TO_WINNER},
}


def notices(truths: Sequence[Evaluation], stated: Givens, for_students: bool) -> Iterator[str]:
    yield from wrong_answers(truths)
    yield from _contradictions(truths)
    if not for_students:
        return
    yield from _printed_answers(truths)
    ids = [x.question.id for x in truths if x.ask.gives in stated.exposed or _is_solved(x, stated)]
    if ids:
        yield f"The answer to {named_questions(ids)} stands on the sheet, as the file gives it."


def drawn_answers(truths: Sequence[Evaluation]) -> Iterator[str]:
    """Yield a notice for each figure from which students may read an answer."""
    for question in (truth.question for truth in truths if not truth.question.blank):
        shown = _SHOWN_BY_VIEW.get(question.figure or "", set())
        if ids := [truth.question.id for truth in truths if truth.ask.gives in shown]:
            yield (
                f"The figure of question {question.id} may show the answer to "
                f"{named_questions(ids)}. Look at it before you print."
            )


def wrong_answers(truths: Sequence[Evaluation]) -> Iterator[str]:
    for truth in truths:
        if (answer := truth.question.answer) is None or truth.question.is_essay:
            continue
        if Judge(truth).compare(Answer(truth, answer)).verdict is Verdict.WRONG:
            yield (
                f"Question {truth.question.id}: the file's answer is not the true value, which "
                "is used in its place. 'hopmap check' says why."
            )


def _is_solved(truth: Evaluation, stated: Givens) -> bool:
    """Return whether weights that other questions need make a design's patterns stable."""
    network = stated.network
    if truth.ask.gives is not Quantity.DESIGN or not isinstance(network, Hopfield):
        return False
    if not stated.shows_weights or network.symbols:
        return False
    return all(
        field != 0 and (field > 0) == (value > 0)
        for pattern in truth.arguments.get("patterns") or network.patterns
        for field, value in zip(network.fields(pattern), pattern.values, strict=True)
    )


def _contradictions(truths: Sequence[Evaluation]) -> Iterator[str]:
    """Yield a notice where a lecturer's text names a temperature or an update, and not its own."""
    for truth in (each for each in truths if each.question.text):
        for said, key, value in (*_other_temperature(truth), *_other_update(truth)):
            yield (
                f"Question {truth.question.id}: the text says '{said}', but the answer is worked "
                f"out with {key} = {value}. Change the text, or set '{key}'."
            )


def _other_temperature(truth: Evaluation) -> Iterator[tuple[str, str, str]]:
    if "temperature" not in truth.ask.parameters or "schedule" in truth.arguments:
        return
    if truth.arguments.get("temperature", truth.ask.parameters["temperature"].default) is None:
        return
    found = list(re.finditer(before_temperature() + _NUMBER, truth.question.text))
    numbers = (plain_number(each[1]) for each in found)
    if found and not any(x and x.value in truth.temperatures for x in numbers):
        yield found[0][0], "temperature", ", ".join(str(decimal(x)) for x in truth.temperatures)


def _other_update(truth: Evaluation) -> Iterator[tuple[str, str, str]]:
    true = truth.network.conventions.update
    fitting = {true, "one_by_one"} if true != "synchronous" else {true}
    pattern = "|".join(rf"\b(?P<{name}>{any_of(words)})\b" for name, words in _UPDATES.items())
    found = list(re.finditer(pattern, truth.question.text))
    if found and "update" in truth.convention_keys and not fitting & {x.lastgroup for x in found}:
        yield found[0][0], "update", true


def _printed_answers(truths: Sequence[Evaluation]) -> Iterator[str]:
    """Yield a notice for each answer that holds a state which only other questions print."""
    printed = {}
    for index, truth in enumerate(truths):
        shown = truth.arguments.keys() - hidden_arguments(truth, truths[:index])
        printed[truth.question.id] = _states([truth.arguments[name] for name in shown])
    for truth in truths:
        answer = _states(truth.value)
        secret = answer - printed[truth.question.id]
        if ids := [id for id, states in printed.items() if states & secret]:
            is_all = answer <= set[State]().union(*(printed[id] for id in ids))
            yield (
                f"{'The whole' if is_all else 'A part of the'} answer to question "
                f"{truth.question.id} is printed in {named_questions(ids)}."
            )


def _states(value: object) -> set[State]:
    if isinstance(value, list | tuple | frozenset | Outcomes):
        return {state for item in value for state in _states(item)}
    return {value} if isinstance(value, State) else set()
