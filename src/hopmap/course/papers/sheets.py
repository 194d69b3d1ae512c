"""From a problem to its sheet or its worked solutions, and what its lecturer should hear."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

from hopmap.asks.ask import Quantity, Trait
from hopmap.asks.blanks import blank_of
from hopmap.asks.question import Evaluation, Problem, ProblemSet, Question, evaluate
from hopmap.course.papers.contents import Item, Paper, Section, Words, printed
from hopmap.course.papers.givens import Givens, givens, own_rules, pictures, rule_sentences
from hopmap.course.papers.own_text import (
    contradictions,
    filled_text,
    paragraphs_of,
    size_of,
    states_in,
)
from hopmap.course.papers.typesetting import typeset
from hopmap.course.papers.wording import (
    answer_form,
    common_precision,
    common_rounding,
    hidden_arguments,
    hint,
    named_questions,
    on_paper,
    question_paragraphs,
    terms_of,
)
from hopmap.discrete.network import Hopfield
from hopmap.errors import HopmapError, InputError, located
from hopmap.exact.states import State
from hopmap.figures.draw import draw
from hopmap.figures.figure import Figure
from hopmap.figures.options import VIEWS
from hopmap.figures.render import graphviz
from hopmap.marking.attempts import Answer
from hopmap.marking.verdicts import Judge, Verdict
from hopmap.networks.conventions import COLD_SIGN_RULE, SIGN_RULE
from hopmap.networks.network import Network
from hopmap.progress import progress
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
from hopmap.text.formula import decimal
from hopmap.text.message import prose, say, say_as, say_count, together
from hopmap.text.plain import plain
from hopmap.text.style import Locale, Style
from hopmap.text.tree import Node, Prose, holds_answer, interleaved, is_tall
from hopmap.text.values import Text, as_text, styled

_LARGEST_DRAWN = {"network": 6, "map": 4, "cube": 4}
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
# A blank map still has each state at the height of its energy.
_SHOWN_BY_BLANK_VIEW = {"map": {Quantity.ENERGY, Quantity.LEVELS, Quantity.GROUND_STATES}}


class Sheet(Paper):
    """A paper that can be saved."""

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


def make_sheet(source: Problem | ProblemSet, *, solutions: bool = False) -> Sheet:
    """Return the students' sheet for a file's problems or, with `solutions`, the worked one."""
    writers = [SectionWriter(problem, solutions=solutions) for problem in source.problems]
    sheet = assembled(source, [writer.section() for writer in writers], solutions)
    notices = (notice for writer in writers for notice in writer.notices())
    return replace(sheet, notices=list(dict.fromkeys(notices)))


def assembled(source: Problem | ProblemSet, sections: Sequence[Section], solutions: bool) -> Sheet:
    """Return the sections under the heading of their file."""
    style = source.problems[0].network.style(locale=source.locale)
    lines = filter(None, map(str.strip, source.instructions.splitlines()))
    return Sheet(
        title=Words.of(source.title or say("Problem sheet"), style),
        solutions=solutions,
        sections=sections,
        style=style,
        course=Words.of(source.course, style),
        instructions=[Words.of(line, style) for line in lines],
        variant=Words.of(source.variant, style),
        subtitle=Words.of(say("Worked solutions") if solutions else None, style),
        inputs=source.inputs,
    )


def answered(problem: Problem, *, explain: bool = False) -> list[Evaluation]:
    """Return the value of each question."""
    if not problem.questions:
        with located(f"problem {problem.id}") if problem.id else nullcontext():
            raise InputError('there are no questions. Add a [[question]], such as ask = "weights".')
    truths = []
    with progress("Answering", len(problem.questions)) as advance:
        for question in problem.questions:
            with located(f"question {question.id}"):
                truth = evaluate(problem.network, question, explain=explain, locale=problem.locale)
            truths.append(truth)
            advance(1)
    return truths


class SectionWriter:
    """Writes one problem's part of a sheet.

    The solutions of a file with one small network end with figures. In an `exam` that is one cube,
    since a map has to search for its layout.
    """

    def __init__(self, problem: Problem, *, solutions: bool, exam: bool = False) -> None:
        self._problem, self._solutions, self._exam = problem, solutions, exam
        self._style = problem.network.style(locale=problem.locale)
        self._truths = list(map(on_paper, answered(problem, explain=solutions)))
        self._computed = [x for x in self._truths if not x.question.is_essay] or self._truths
        self._givens = givens(problem.network, self._computed, self._style)
        self._views = {question.figure for question in problem.questions}
        self._shows_points = bool(problem.id) or any(x.points != 1 for x in problem.questions)
        self._missing_figures: list[str] = []

    def section(self) -> Section:
        problem, truths, stated = self._problem, self._truths, self._givens
        rules = self._paragraphs(rule_sentences(stated.network, truths))
        items: list[Item] = []
        for truth in truths:
            items.append(self._item(truth, items, rules))
        with located(f"problem {problem.id}: text"):
            opening = [Paragraph(filled_text(x, truths[0])) for x in paragraphs_of(problem.text)]
        network = styled_blocks([*opening, *_run_on(stated.blocks)], self._style)
        if self._solutions:
            items = list(map(_Solver(network, rules, problem.locale).solved, items))
        heading = together(say("Problem {id}.", id=problem.id), problem.title)
        has_wiring = stated.shows_weights and "network" not in self._views
        section = Section(
            id=problem.id,
            title=self._words(problem.title),
            heading=self._words(heading if problem.id else None),
            variant=problem.variant,
            points=self._points(sum((x.points for x in problem.questions), Fraction(0))),
            network=network,
            wiring=self._if_small(problem.network, "network") if has_wiring else [],
            rules=rules,
            precision=self._words(common_precision(truths, self._style)),
            rounding=self._words(common_rounding(truths)),
            questions=items,
            figures=list(self._closing_figures()) if self._solutions else [],
        )
        return section if self._solutions else section.unsolved()

    def _words(self, text: object) -> Words:
        return Words.of(text, self._style)

    def _points(self, points: Fraction) -> Words:
        if not self._shows_points:
            return Words()
        if points.denominator == 1:
            return self._words(say_count("{n} point", "{n} points", int(points)))
        said = say_as("a number with decimals", "{points} points", points=decimal(points))
        return self._words(said)

    def _paragraphs(self, sentences: Iterable[Text]) -> list[Words]:
        """A sentence with a tall formula would tear its neighbours apart, so it stands alone."""
        paragraphs: list[object] = []
        for are_tall, group in groupby((styled(x, self._style) for x in sentences), is_tall):
            trees = list(group)
            paragraphs += trees if are_tall else [together(*trees)]
        return list(map(self._words, paragraphs))

    def _item(self, truth: Evaluation, earlier: Sequence[Item], rules: Sequence[Words]) -> Item:
        problem, question, style = self._problem, truth.question, self._style
        blank, posed = blank_of(truth), self._givens.posed(truth)
        with located(f"question {question.id}"):
            text = styled_blocks(_question(truth, [item.truth for item in earlier]), style)
        terms = self._words(terms_of(posed))
        is_defined = any(terms in x for x in (*rules, *(item.terms for item in earlier)))
        figures = self._own_figure(truth, blank=False)
        return Item(
            truth=truth,
            label=_label(question, problem),
            points=self._points(question.points),
            text=text,
            terms=Words() if is_defined else terms,
            conventions=self._words(own_rules(posed, problem.network)),
            form=self._words(answer_form(truth, style)),
            hint=self._words(hint(truth, blank, style)),
            boxes=[] if question.blank and question.is_essay else printed(blank, style),
            figures=figures,
            exercises=self._own_figure(truth, blank=True) if question.blank else figures,
        )

    def _own_figure(self, truth: Evaluation, blank: bool) -> list[Figure]:
        """Return what a question shows, at its temperature and under its conventions."""
        question = truth.question
        if not question.figure:
            return []
        problem = Problem(network=truth.network, questions=(question,), locale=self._problem.locale)
        options: dict[str, Any] = {"blank": True} if blank else {}
        if {"temperature", "temperatures"} & set(VIEWS[question.figure].options):
            options["temperature"] = truth.arguments.get("temperature")
        with located(f"question {question.id}: figure"):
            return [draw(problem, question.figure, footer=False, **options)]

    def _closing_figures(self) -> Iterator[Figure]:
        """Yield weights that were asked for, and the moves of the first question on dynamics."""
        if self._problem.id or any(self._views):
            return
        if self._givens.network.recipe and not (self._givens.shows_weights or self._exam):
            yield from self._if_small(self._problem.network, "network")
        for truth in self._truths:
            temperature = truth.temperatures[0]
            is_dynamic = {"tie", "firing"} & set(truth.convention_keys)
            rests_on_weights = Trait.WITHOUT_WEIGHTS not in truth.ask.traits
            if is_dynamic and rests_on_weights and isinstance(temperature, Fraction):
                is_crowded = temperature > 0 and size_of(truth.network) > 3
                view = "cube" if self._exam or is_crowded else "map"
                yield from self._if_small(truth.network, view, temperature=temperature)
                return

    def _if_small(self, network: Network, view: str, **options: Any) -> list[Figure]:
        # A MAXNET may leave its size to the questions, which a figure would then contradict.
        count = size_of(network) or getattr(network, "competitors", None) or len(network.names)
        is_small = 0 < count <= _LARGEST_DRAWN[view]
        if network.kind not in VIEWS[view].kinds or network.symbols or not is_small:
            return []
        problem = Problem(network=network, locale=self._problem.locale)
        try:
            figure = draw(problem, view, footer=False, **options)
            graphviz.require()
        except graphviz.NoGraphvizError as error:
            self._missing_figures.append(f"The sheet has no figures. {error}")
            return []
        except HopmapError:  # The view does not suit this network.
            return []
        return [figure]

    def notices(self) -> Iterator[str]:
        """Yield what the lecturer should hear of the section that has been written."""
        yield from wrong_answers(self._computed)
        for truth in self._computed:
            yield from contradictions(truth)
        if not self._solutions:
            yield from _printed_answers(self._computed)
            yield from _given_answers(self._computed, self._givens)
            yield from _drawn_answers(self._truths)
        yield from self._missing_figures


def _label(question: Question, problem: Problem) -> str:
    if not problem.id:
        return question.id
    return f"{problem.letter(question)})" if len(problem.questions) > 1 else ""


def _run_on(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield blocks with neighbouring paragraphs as one."""
    for are_paragraphs, group in groupby(blocks, lambda block: isinstance(block, Paragraph)):
        run = list(group)
        yield from [Paragraph(together(*texts_of(run)))] if are_paragraphs else run


def _question(truth: Evaluation, earlier: Sequence[Evaluation]) -> Iterator[Block]:
    yield from map(Paragraph, question_paragraphs(truth, earlier))
    secret = [truth.arguments[name] for name in hidden_arguments(truth, earlier)]
    states = [x for x in truth.arguments.values() if isinstance(x, State) and x not in secret]
    if states and (shape := getattr(truth.network, "shape", None)):
        yield pictures(states if len(states) > 1 else [say("state")], states, shape)


class _Solver:
    """Adds their solutions to a section's questions, in turn. Nothing is stated a second time."""

    def __init__(self, network: Sequence[Block], rules: Sequence[Words], locale: Locale) -> None:
        self._locale = locale
        self._told = " ".join([_said(network), *rules])
        sign_rules = [as_text(rule, Style(locale=locale)) for rule in (SIGN_RULE, COLD_SIGN_RULE)]
        if any(rule in self._told for rule in sign_rules):
            self._told = " ".join([self._told, *sign_rules])
        self._stated: list[General] = []
        self._formulas: list[Block] = []
        self._tables: list[tuple[Table, str]] = []

    def solved(self, item: Item) -> Item:
        truth, style = item.truth, item.truth.style(locale=self._locale)
        self._told += f" {item.terms}"
        told = f"{self._told} {item.conventions}".casefold()
        steps = [step for block in truth.working for step in self._new_part(block, told)]
        working = [self._once(block, style) for block in stated_once(steps, self._stated)]
        self._told += " " + _said(x for x in working if isinstance(x, Paragraph | Lines))
        self._formulas += [x for x in working if isinstance(x, Equations)]
        self._tables += [(x, item.id) for x in working if isinstance(x, Table)]
        remark = Words.of(truth.remark, style)
        is_new = remark not in f"{self._told} {_said(item.text)}"
        is_unanswered = truth.question.is_essay and not truth.question.answer
        return replace(
            item,
            working=working,
            style=style,
            marks_answer=is_unanswered or any(map(holds_answer, texts_of(working))),
            note=Words.of(together(remark.tree if is_new else None, truth.question.note), style),
        )

    def _new_part(self, block: Block, told: str) -> Iterator[Block]:
        """Yield a step of a working, but for the general statements in it that have been made."""

        def is_known(part: Block) -> bool:
            if isinstance(part, Table):
                return bool(self._shown_in(part))
            return part in self._formulas or _said([part]).strip().casefold() in told

        match block:
            case General([Paragraph(text)]):
                if fresh := [x for x in _sentences(text) if not is_known(Paragraph(x))]:
                    yield General([Paragraph(prose(interleaved(fresh, " ")))])
            case General(parts) if all(map(is_known, parts)):
                pass
            case _:
                yield block

    def _once(self, block: Block, style: Style) -> Block:
        """Return a block or, for a table that an earlier question has, where to find that."""
        id = self._shown_in(block) if isinstance(block, Table) else None
        if not id or any(map(holds_answer, texts_of([block]))):
            return block
        return Paragraph(styled(say("See the table of question {id}.", id=id), style))

    def _shown_in(self, table: Table) -> str | None:
        """Return the first question that has this table, whatever is marked in it there."""
        for earlier, id in self._tables:
            pairs = zip(texts_of([earlier]), texts_of([table]), strict=False)
            is_as_long = len(earlier.rows) == len(table.rows)
            if is_as_long and all(a == b or plain(a) == plain(b) for a, b in pairs):
                return id
        return None


def _said(blocks: Iterable[Block]) -> str:
    return " ".join(map(plain, texts_of(blocks)))


def _sentences(text: Node) -> list[Node]:
    sentences: list[list[Node]] = [[]]
    for part in text.parts if isinstance(text, Prose) else [text]:
        first, *others = re.split(r"(?<=\.) ", part) if isinstance(part, str) else [part]
        sentences[-1].append(first)
        sentences += ([other] for other in others)
    return list(map(prose, sentences))


def wrong_answers(truths: Sequence[Evaluation]) -> Iterator[str]:
    for truth in truths:
        if (answer := truth.question.answer) is None or truth.question.is_essay:
            continue
        if Judge(truth).compare(Answer(truth, answer)).verdict is Verdict.WRONG:
            yield (
                f"Question {truth.question.id}: the file's answer is not the true value, which "
                "is used in its place. 'hopmap check' says why."
            )


def _given_answers(truths: Sequence[Evaluation], stated: Givens) -> Iterator[str]:
    ids = [x.question.id for x in truths if x.ask.gives in stated.exposed or _is_solved(x, stated)]
    if ids:
        yield f"The answer to {named_questions(ids)} stands on the sheet, as the file gives it."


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


def _drawn_answers(truths: Sequence[Evaluation]) -> Iterator[str]:
    """Yield a notice for each figure from which students may read an answer."""
    for question in (truth.question for truth in truths):
        views = _SHOWN_BY_BLANK_VIEW if question.blank else _SHOWN_BY_VIEW
        shown = views.get(question.figure or "", set())
        if ids := [truth.question.id for truth in truths if truth.ask.gives in shown]:
            yield (
                f"The figure of question {question.id} may show the answer to "
                f"{named_questions(ids)}. Look at it before you print."
            )


def _printed_answers(truths: Sequence[Evaluation]) -> Iterator[str]:
    """Yield a notice for each answer that holds a state which only other questions print."""
    printed = {}
    for index, truth in enumerate(truths):
        shown = truth.arguments.keys() - hidden_arguments(truth, truths[:index]).keys()
        printed[truth.question.id] = states_in([truth.arguments[name] for name in shown])
    for truth in (x for x in truths if x.ask.gives is not Quantity.ARROWS):  # They name all states.
        answer = states_in(truth.value)
        secret = answer - printed[truth.question.id]
        if ids := [id for id, states in printed.items() if states & secret]:
            is_all = answer <= set[State]().union(*(printed[id] for id in ids))
            yield (
                f"{'The whole' if is_all else 'A part of the'} answer to question "
                f"{truth.question.id} is printed in {named_questions(ids)}."
            )
