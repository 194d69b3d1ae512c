"""The marker's key: each question's answers in the paper's columns, with a row for each variant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from hopmap.asks.ask import Quantity
from hopmap.asks.blanks import Blank, Box, blank_of
from hopmap.asks.compounds import MatrixKind
from hopmap.asks.question import Evaluation
from hopmap.course.papers.contents import NO, YES, Item, Paper, Section, Words
from hopmap.course.papers.wording import decimals_of
from hopmap.exact.states import State
from hopmap.text.document import Paragraph, Table, styled_blocks, texts_of
from hopmap.text.formula import strong
from hopmap.text.layout import width
from hopmap.text.message import say, say_as, together
from hopmap.text.style import Style
from hopmap.text.tree import Node
from hopmap.text.values import styled

_ROOM_FOR_ANSWERS = 66
"""The digits that answers side by side may take."""
_MARKING = together(
    say("A table, a run or a set earns the share of its entries that are right."),
    say("A symmetric pair counts once, and a 0 only if it is wrong."),
    say("What follows from an earlier error earns its points, and a repeated mistake half."),
)
_ANY_SOLUTION = say("Any values that meet all the conditions are right, for example:")


def markers_key(papers: Mapping[str, Paper], title: str) -> Paper:
    """Return each question's answers in the paper's columns, with a row for each variant."""
    first = next(iter(papers.values()))
    alike = zip(*(paper.sections for paper in papers.values()), strict=True)
    return replace(
        first,
        solutions=True,
        title=Words.of(title, first.style),
        subtitle=Words.of(say("Marker's key"), first.style),
        sections=[_key_section(list(papers), sections, first.style) for sections in alike],
        marking=Words.of(_MARKING, first.style),
        variant=Words(),
    )


@dataclass(frozen=True)
class _Columns:
    """One question's part of a table in the key: its headings, and each variant's rows.

    The first `keys` columns say what a variant is asked.
    """

    headings: Sequence[Node]
    variants: Sequence[Sequence[Sequence[Node]]]
    keys: int = 0


def _key_section(names: Sequence[str], sections: Sequence[Section], style: Style) -> Section:
    """Questions with short answers share a table, which stands under the last of them."""
    items: list[Item] = []
    shared: list[_Columns] = []
    for alike in zip(*(section.questions for section in sections), strict=True):
        item = _key_item(names[0], alike, style)
        if item.truth.question.is_essay:
            items.append(replace(item, working=item.answer))
            shared = []
            continue
        truths = [each.truth for each in alike]
        columns = _with_starts(_columns(item.label, truths, style), truths, style)
        if shared and _fit_together([*shared, columns]):
            items[-1] = replace(items[-1], working=(), band=0)
            shared.append(columns)
        else:
            shared = [columns]
        table = _table(names, shared)
        band = len(table.rows) // len(names)
        items.append(replace(item, working=styled_blocks([table], style), band=band))
    return replace(sections[0], network=(), wiring=(), rules=(), questions=items)


def _key_item(name: str, alike: Sequence[Item], style: Style) -> Item:
    """Return a question as the first variant, `name`, has it."""
    item = alike[0]
    paragraphs = (block for block in item.text if isinstance(block, Paragraph))
    text = together(*texts_of(paragraphs), item.conventions.tree)
    if any((other.text, other.conventions) != (item.text, item.conventions) for other in alike):
        text = say("In variant {name}: {question}", name=name, question=text)
    terms = Words.of(_ANY_SOLUTION if blank_of(item.truth).is_example else None, style)
    bare = replace(item, figures=(), conventions=Words(), style=style, marks_answer=True)
    return replace(bare, text=[Paragraph(styled(text, style))], terms=terms)


def _columns(label: str, truths: Sequence[Evaluation], style: Style) -> _Columns:
    blanks = [blank.handwritten or blank for blank in map(blank_of, truths)]
    if any(isinstance(heading, State) for heading in blanks[0].columns):
        style = _with_short_states(style)
    # A marker needs 1/3 where that is exact, whatever its neighbours are.
    styles = [replace(x.style(max(decimals_of(x), 1), style.locale), warm=False) for x in truths]
    shapes = [(len(x.rows), [styled(each, style) for each in x.columns]) for x in blanks]
    (height, headings), are_alike = shapes[0], all(shape == shapes[0] for shape in shapes)
    if isinstance(truths[0].kind, MatrixKind) and are_alike and not headings and height > 1:
        headings = [styled(say("row {row}", row=k), style) for k in range(1, height + 1)]
        pairs = zip(truths, styles, strict=True)
        return _Columns(headings, [[[styled(tuple(r), own) for r in x.value]] for x, own in pairs])
    are_states = all(box.holds == "unit" for box in blanks[0].boxes)
    are_ticks = all(box.holds == "tick" for box in blanks[0].boxes)
    if not (are_alike and headings) or are_states or are_ticks:
        cells = map(styled, map(_whole_answer, truths), styles)
        return _Columns([label], [[[cell]] for cell in cells])
    in_use = max(map(_rows_in_use, blanks))
    tables = [_filled(*each, in_use) for each in zip(blanks, styles, strict=True)]
    is_only_a_label = height == 1 and not isinstance(blanks[0].rows[0][0], Box)
    columns = range(1 if is_only_a_label else 0, len(headings))
    used = [k for k in columns if any(row[k] != "" for row in chain(*tables))] or columns
    variants = [[[row[k] for k in used] for row in rows] for rows in tables]
    return _Columns([headings[k] for k in used], variants)


def _with_starts(columns: _Columns, truths: Sequence[Evaluation], style: Style) -> _Columns:
    """Put each variant's start before its row of transitions, which says little without it."""
    if truths[0].ask.gives is not Quantity.TRANSITION or len(columns.headings) == 1:
        return columns
    style = _with_short_states(style)
    variants = [
        [[styled(truth.arguments["state"], style), *row] for row in rows]
        for truth, rows in zip(truths, columns.variants, strict=True)
    ]
    return _Columns([styled(say_as("a state", "from"), style), *columns.headings], variants, keys=1)


def _with_short_states(style: Style) -> Style:
    """Under tuples, a variant's row would be cut in two, with its halves pages apart."""
    notation = style.locale.notation
    if notation.states != "tuple":
        return style
    return replace(
        style, locale=replace(style.locale, notation=replace(notation, states="compact"))
    )


def _whole_answer(truth: Evaluation) -> object:
    if isinstance(truth.value, bool):
        return YES if truth.value else NO
    return truth.kind.formula(truth.value)


def _filled(blank: Blank, style: Style, height: int) -> list[list[Node]]:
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


def _fit_together(questions: Sequence[_Columns]) -> bool:
    if any(len(each.headings) > 1 for each in questions):
        return False
    widths = (max(width(rows[0][0]) for rows in each.variants) + 3 for each in questions)
    return sum(widths) <= _ROOM_FOR_ANSWERS


def _table(names: Sequence[str], questions: Sequence[_Columns]) -> Table:
    rows: list[list[object]] = []
    for name, *tables in zip(names, *(each.variants for each in questions), strict=True):
        for number, parts in enumerate(zip(*tables, strict=True)):
            # A page may begin in the middle of a variant.
            rows.append([name if number else strong(name), *chain(*parts)])
    headings = [heading for each in questions for heading in each.headings]
    keys = questions[0].keys + (1 if len(rows) == len(names) else 2)
    return Table([say("Variant"), *headings], rows, keys=keys)
