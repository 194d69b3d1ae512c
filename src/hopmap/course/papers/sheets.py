"""From a problem to its sheet, or to its worked solutions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from os import PathLike
from pathlib import Path

from hopmap.asks.blanks import blank_of
from hopmap.asks.question import Evaluation, Problem, ProblemSet, evaluate, written
from hopmap.course.papers.answer_forms import answer_form, common_precision, common_rounding, hint
from hopmap.course.papers.boxes import printed
from hopmap.course.papers.contents import Item, Paper, Section, Words
from hopmap.course.papers.drawings import Drawings
from hopmap.course.papers.givens import Givens, givens, own_rules, pictures, rule_sentences
from hopmap.course.papers.proofreading import drawn_answers, notices
from hopmap.course.papers.typesetting import typeset
from hopmap.course.papers.wording import (
    hidden_arguments,
    on_paper,
    own_paragraphs,
    question_paragraphs,
    terms_of,
)
from hopmap.errors import InputError, located
from hopmap.exact.states import State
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
from hopmap.text.formula import answer, decimal
from hopmap.text.layout import natural_width
from hopmap.text.message import MOST_LISTED, listed, say, say_as, say_count, together
from hopmap.text.printers import plain
from hopmap.text.style import Style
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
