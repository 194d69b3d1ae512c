"""The marker's key: each question's answers in the paper's columns, with a row for each variant."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from hopmap.asks.blanks import Blank, Box, blank_of
from hopmap.asks.compounds import MatrixKind, SetOf
from hopmap.asks.question import Evaluation
from hopmap.course.papers.contents import Item, Paper, Section, Words
from hopmap.course.papers.wording import decimals_of
from hopmap.text.document import Block, Paragraph, Table, styled_blocks, texts_of
from hopmap.text.formula import strong
from hopmap.text.layout import width
from hopmap.text.message import say, say_as, together
from hopmap.text.style import Style
from hopmap.text.tree import Node
from hopmap.text.values import styled

_ROOM_FOR_ANSWERS = 66
"""The digits that answers side by side may take."""
_ANY_SOLUTION = say("Any values that meet all the conditions are right, for example:")

Rows = list[list[Node]]


def marker_key(papers: Mapping[str, Paper], title: Words) -> Paper:
    """Return the key to an exam's solutions, which are given by the variants' names."""
    first = next(iter(papers.values()))
    sections = [
        _section(dict(zip(papers, alike, strict=True)), first.style)
        for alike in zip(*(paper.sections for paper in papers.values()), strict=True)
    ]
    nothing, subtitle = Words.of(None, first.style), Words.of(say("Marker's key"), first.style)
    return Paper(title, True, sections, first.style, first.course, (), nothing, subtitle)


def _section(variants: Mapping[str, Section], style: Style) -> Section:
    """Questions with short answers share a table, which stands under the last of them."""
    first = next(iter(variants.values()))
    items: list[Item] = []
    waiting: list[tuple[list[Node], list[Rows]]] = []

    def close() -> None:
        if waiting:
            table = _table(list(variants), waiting)
            band = len(table.rows) // len(variants)
            items[-1] = replace(items[-1], working=styled_blocks([table], style), band=band)
            waiting.clear()

    for index, item in enumerate(first.questions):
        posed = {name: section.questions[index] for name, section in variants.items()}
        own = replace(item, text=styled_blocks(_text(posed), style), working=(), figures=())
        terms = Words.of(_ANY_SOLUTION if blank_of(first.truths[index]).is_example else None, style)
        own = replace(own, terms=terms, note="", marks_answer=True)
        if first.truths[index].question.is_essay:
            close()
            items.append(replace(own, working=item.answer))
            continue
        columns = _columns(item, [each.truths[index] for each in variants.values()], style)
        if not _fit_together([*waiting, columns]):
            close()
        waiting.append(columns)
        items.append(own)
    close()
    return replace(first, network=(), wiring=(), rules=(), questions=items, figures=())


def _text(posed: Mapping[str, Item]) -> Iterator[Block]:
    name, item = next(iter(posed.items()))
    text = together(*texts_of(block for block in item.text if isinstance(block, Paragraph)))
    if any(other.text != item.text for other in posed.values()):
        text = say("In variant {name}: {question}", name=name, question=text)
    yield Paragraph(text)


def _columns(
    item: Item, truths: Sequence[Evaluation], style: Style
) -> tuple[list[Node], list[Rows]]:
    """Return the headings for one question, and each variant's rows under them."""
    blanks = [blank.handwritten or blank for blank in map(blank_of, truths)]
    # A marker needs 1/3 where that is exact, whatever its neighbours are.
    styles = [replace(x.style(max(decimals_of(x), 1), style.locale), warm=False) for x in truths]
    shapes = ((len(x.rows), [styled(each, style) for each in x.columns]) for x in blanks)
    (height, headings), *others = (shape for shape, _ in groupby(shapes))
    if isinstance(truths[0].kind, MatrixKind) and not headings and height > 1 and not others:
        headings = [styled(say("row {row}", row=k), style) for k in range(1, height + 1)]
        lines = zip((truth.value for truth in truths), styles, strict=True)
        return headings, [[[styled(tuple(row), own) for row in matrix]] for matrix, own in lines]
    are_states = all(box.holds == "unit" for box in blanks[0].boxes)
    if others or not headings or are_states or isinstance(truths[0].kind, SetOf):
        cells = map(styled, map(_whole_answer, truths), styles)
        return [item.label], [[[cell]] for cell in cells]
    in_use = max(map(_rows_in_use, blanks))
    tables = [_filled(*each, in_use) for each in zip(blanks, styles, strict=True)]
    if len(blanks[0].rows) == 1 and not isinstance(blanks[0].rows[0][0], Box):  # Only a label.
        return headings[1:], [[row[1:] for row in rows] for rows in tables]
    return headings, tables


def _whole_answer(truth: Evaluation) -> object:
    if isinstance(truth.value, bool):
        return say_as("answer", "yes") if truth.value else say_as("answer", "no")
    return truth.kind.formula(truth.value)


def _filled(blank: Blank, style: Style, height: int) -> Rows:
    def cell(entry: object) -> object:
        if not isinstance(entry, Box):
            return entry
        if entry.holds == "tick":
            return "×" if entry.value else ""
        return "" if entry.value is None else entry.kind.formula(entry.value)

    return [[styled(cell(entry), style) for entry in row] for row in blank.rows[:height]]


def _rows_in_use(blank: Blank) -> int:
    """The paper has more rows than a run needs, so as not to tell its length."""
    filled = (
        number
        for number, row in enumerate(blank.rows, 1)
        if any(isinstance(entry, Box) and entry.value is not None for entry in row)
    )
    return max(filled, default=len(blank.rows))


def _fit_together(questions: Sequence[tuple[list[Node], list[Rows]]]) -> bool:
    if any(len(headings) > 1 for headings, _ in questions):
        return False
    widths = (max(width(rows[0][0]) for rows in tables) + 3 for _, tables in questions)
    return sum(widths) <= _ROOM_FOR_ANSWERS


def _table(names: Sequence[str], questions: Sequence[tuple[list[Node], list[Rows]]]) -> Table:
    rows: list[list[object]] = []
    for name, *tables in zip(names, *(tables for _, tables in questions), strict=True):
        for number, parts in enumerate(zip(*tables, strict=True)):
            rows.append(["" if number else strong(name), *(x for part in parts for x in part)])
    headings = [heading for own, _ in questions for heading in own]
    return Table([say("Variant"), *headings], rows, keys=1 if len(rows) == len(names) else 2)
