"""The marker's key: each question's answers in the paper's columns, with a row for each variant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from hopmap.asks.ask import Quantity
from hopmap.asks.blanks import Blank, Box, blank_of
from hopmap.asks.compounds import MatrixKind
from hopmap.asks.kinds import Boolean, Count, NumberKind
from hopmap.asks.question import Evaluation
from hopmap.course.papers.contents import NO, YES, Item, Paper, Section, Words
from hopmap.course.papers.wording import decimals_of
from hopmap.text.document import Block, Equations, Paragraph, Table, texts_of
from hopmap.text.layout import A4_ROOM, PADDING, natural_width, width
from hopmap.text.message import say, say_as, together
from hopmap.text.style import Style
from hopmap.text.tree import Grid, Marked, Node
from hopmap.text.values import styled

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
    """Questions whose answers fit on one line share a table, under the last of them."""
    items: list[Item] = []
    shared: list[_Columns] = []
    for alike in zip(*(section.questions for section in sections), strict=True):
        item, truths = _key_item(names[0], alike, style), [each.truth for each in alike]
        if blocks := _without_columns(names, item, truths, style):
            items.append(replace(item, working=blocks))
            shared = []
            continue
        columns = _columns(item.label or item.id, truths, style)
        if not _fits(_table(names, [columns], style)):  # Its two halves would be pages apart.
            columns = _columns(item.label or item.id, truths, _with_short_states(style))
        if shared and _can_share([*shared, columns], names, style):
            items[-1] = replace(items[-1], working=(), band=0)
            shared.append(columns)
        else:
            shared = [columns]
        table = _table(names, shared, style)
        items.append(replace(item, working=[table], band=len(table.rows) // len(names)))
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


def _without_columns(
    names: Sequence[str], item: Item, truths: Sequence[Evaluation], style: Style
) -> Sequence[Block]:
    """Return a model essay, an answer that every variant has, or matrices under their variants."""
    if item.truth.question.is_essay:
        return item.answer or [Paragraph("")]
    if not isinstance(item.truth.kind, MatrixKind | Boolean | NumberKind | Count):
        return []
    answers = [styled(_whole_answer(truth), _own_style(truth, style)) for truth in truths]
    if not all(isinstance(answer, Grid) for answer in answers):
        if len(set(answers)) == 1 < len(answers):
            return [Paragraph(styled(say("In every variant: {answer}", answer=answers[0]), style))]
        return []
    heads = [Marked(name, "strong") for name in names]
    across = int(A4_ROOM / (max(map(width, answers)) + PADDING))
    if across < 2:  # A table's cell could not go on over several pages.
        pairs = zip(heads, answers, strict=True)
        return [block for head, x in pairs for block in (Paragraph(head), Equations([x]))]
    lines = (slice(first, first + across) for first in range(0, len(names), across))
    return [Table(heads[line], [answers[line]], keys=0) for line in lines]


def _own_style(truth: Evaluation, style: Style) -> Style:
    """A marker needs 1/3 where that is exact, whatever its neighbours are."""
    return replace(truth.style(max(decimals_of(truth), 1), style.locale), warm=False)


def _columns(label: str, truths: Sequence[Evaluation], style: Style) -> _Columns:
    """Return the paper's columns, or one for the whole answer if those would not help."""
    blanks = [blank.handwritten or blank for blank in map(blank_of, truths)]
    styles = [_own_style(truth, style) for truth in truths]
    shapes = {(len(x.rows), tuple(styled(each, style) for each in x.columns)) for x in blanks}
    (height, headings), *other_shapes = shapes
    if other_shapes or not headings or {x.holds for x in blanks[0].boxes} in ({"unit"}, {"tick"}):
        cells = map(styled, map(_whole_answer, truths), styles)
        return _Columns([label], [[[cell]] for cell in cells])
    in_use = max(map(_rows_in_use, blanks))
    tables = [_filled(*each, in_use) for each in zip(blanks, styles, strict=True)]
    is_only_a_label = height == 1 and not isinstance(blanks[0].rows[0][0], Box)
    columns = range(1 if is_only_a_label else 0, len(headings))
    used = [k for k in columns if any(row[k] != "" for row in chain(*tables))] or columns
    variants = [[[row[k] for k in used] for row in rows] for rows in tables]
    if truths[0].ask.gives is not Quantity.TRANSITION:
        return _Columns([headings[k] for k in used], variants)
    # Transitions say little without their start. The paper's corner, "to", would head its T.
    starts = (styled(truth.arguments["state"], style) for truth in truths)
    variants = [[[start, *x] for x in rows] for start, rows in zip(starts, variants, strict=True)]
    heads = [headings[k] if k else "" for k in used]
    return _Columns([styled(say_as("a state", "from"), style), *heads], variants, keys=1)


def _with_short_states(style: Style) -> Style:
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


def _fits(table: Table) -> bool:
    return natural_width(table) <= A4_ROOM


def _can_share(questions: Sequence[_Columns], names: Sequence[str], style: Style) -> bool:
    """Only a single column is headed by its question's letter."""
    if any(len(rows) > 1 for each in questions for rows in each.variants):
        return False
    wide = [each for each in questions if len(each.headings) > 1]
    return len(wide) <= 1 and _fits(_table(names, questions, style))


def _table(names: Sequence[str], questions: Sequence[_Columns], style: Style) -> Table:
    rows: list[list[Node]] = []
    for name, *tables in zip(names, *(each.variants for each in questions), strict=True):
        for number, parts in enumerate(zip(*tables, strict=True)):
            # A page may begin in the middle of a variant.
            rows.append([name if number else Marked(name, "strong"), *chain(*parts)])
    headings = [heading for each in questions for heading in each.headings]
    keys = questions[0].keys + (1 if len(rows) == len(names) else 2)
    return Table([styled(say("Variant"), style), *headings], rows, keys=keys)
