"""A blank as it is printed: grey cells are given, and white ones are the student's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

from hopmap.asks.blanks import Blank, Box
from hopmap.text import printers
from hopmap.text.layout import width
from hopmap.text.style import Style
from hopmap.text.tree import Node, in_a_cell
from hopmap.text.values import styled

# All lengths are in millimetres.
_ROOM, _HALF_ROOM = 162, 72
_DIGIT, _PADDING, _ROW = 1.9, 4, 7.5
_WIDTHS = {"number": 13, "unit": 9, "state": 24, "line": 34, "tick": 10, "choice": 24}
_LONE_NUMBER = 32
_MOST_LINES_UNBROKEN = 16


@dataclass(frozen=True)
class Cell:
    """Printed `text`, or with None a place to write in. Either may have a square to tick."""

    text: Node | None = None
    has_tick: bool = False

    @property
    def is_grey(self) -> bool:
        return self.text is not None and not self.has_tick


@dataclass(frozen=True)
class Boxes:
    """Rows of cells in columns of these `widths`. Only the choices of a question have no frame."""

    rows: Sequence[Sequence[Cell]]
    widths: Sequence[float]
    is_framed: bool = True

    @property
    def is_narrow(self) -> bool:
        """Whether it fits into half of a page's width."""
        return sum(self.widths) <= _HALF_ROOM


def printed(blank: Blank, style: Style) -> list[Boxes]:
    """Return the blank, in several parts if it is too wide for the page."""
    blank = blank.handwritten or blank
    if blank.is_line:
        lines, starts = [[Cell()]] * blank.lines, range(0, blank.lines, _MOST_LINES_UNBROKEN)
        return [Boxes(lines[k : k + _MOST_LINES_UNBROKEN], [_ROOM]) for k in starts]
    match blank.rows:
        case [[Box("choice", choices=choices)]]:
            cells = [Cell(styled(label, style), has_tick=True) for _, label in choices]
            return [Boxes([cells], [_WIDTHS["choice"]] * len(cells), is_framed=False)]
        case [[Box("number")]] if not blank.columns:
            return [Boxes([[Cell()]], [_LONE_NUMBER])]
    entries = [blank.columns, *blank.rows] if blank.columns else blank.rows
    rows = [[_cell(entry, style) for entry in row] for row in entries]
    sizes = (map(_width, *pair) for pair in zip(entries, rows, strict=True))
    return list(_parts(rows, list(map(max, zip(*sizes, strict=True)))))


def _cell(entry: object, style: Style) -> Cell:
    if isinstance(entry, Box):
        return Cell(has_tick=entry.holds == "tick")
    return Cell(in_a_cell(styled(entry, style)))


def _width(entry: object, cell: Cell) -> float:
    if isinstance(entry, Box):
        return _WIDTHS[entry.holds]
    return _DIGIT * width(cell.text or "") + _PADDING


def _parts(rows: Sequence[Sequence[Cell]], widths: Sequence[float]) -> Iterator[Boxes]:
    """Yield equal parts, each with the row's labels. A wide one fills the line."""
    labels = 0
    while labels < len(widths) - 1 and all(row[labels].is_grey for row in rows):
        labels += 1
    room, count = max(_ROOM - sum(widths[:labels]), _HALF_ROOM), len(widths) - labels
    across = ceil(count / ceil(sum(widths[labels:]) / room))
    for first in range(labels, len(widths), across):
        own = widths[first : first + across]
        stretch = room / sum(own) if sum(own) > _HALF_ROOM + _PADDING else 1
        yield Boxes(
            [[*row[:labels], *row[first : first + across]] for row in rows],
            [*widths[:labels], *(each * stretch for each in own)],
        )


def _is_written_in(row: Sequence[Cell]) -> bool:
    return any(cell.text is None for cell in row)


def typst_boxes(boxes: Boxes) -> str:
    def cell(each: Cell) -> str:
        text = printers.typst(each.text or "")
        if each.has_tick:
            text = f"#box(width: 4mm, height: 4mm, stroke: 0.8pt, baseline: 0.8mm) {text}"
        return f"grid.cell(fill: luma(238))[{text}]" if each.is_grey else f"[{text}]"

    columns = "".join(f"{each:.1f}mm, " for each in boxes.widths)
    heights = "".join(f"{_ROW}mm, " if _is_written_in(row) else "auto, " for row in boxes.rows)
    cells = ", ".join(cell(each) for row in boxes.rows for each in row)
    start = "#block(breakable: false, spacing: 2mm, "
    if not boxes.is_framed:
        return f"{start}grid(columns: ({columns}), inset: (y: 1mm), {cells}))"
    return (
        f"{start}stroke: 0.8pt, inset: 0.4pt, grid(columns: ({columns}), rows: ({heights}), "
        f"align: center + horizon, inset: (y: 1.5mm), stroke: 0.4pt + luma(110), {cells}))"
    )


def latex_boxes(boxes: Boxes) -> str:
    def cell(each: Cell, size: float) -> str:
        text = printers.latex(each.text or "")
        if each.has_tick:
            text = rf"\raisebox{{-0.8mm}}{{\framebox(11,11){{}}}} {text}"
        shade = r"\cellcolor[gray]{0.93}" if each.is_grey else ""
        return rf"{shade}\makebox[{size - 0.2:.1f}mm][{'c' if boxes.is_framed else 'l'}]{{{text}}}"

    bar, rule = ("|", r"\hline") if boxes.is_framed else ("", "")
    lines = [rf"{{\tabcolsep=0pt\begin{{tabular}}{{{bar}{f'c{bar}' * len(boxes.widths)}}}{rule}"]
    for row in boxes.rows:
        strut = rf"\rule[-2.6mm]{{0pt}}{{{_ROW}mm}}" if _is_written_in(row) else ""
        lines.append(" & ".join(map(cell, row, boxes.widths)) + rf"{strut}\\{rule}")
    return "\n".join([*lines, r"\end{tabular}}\par"])


def html_boxes(boxes: Boxes) -> str:
    def cell(each: Cell, size: float) -> str:
        tag, tick = "th" if each.is_grey else "td", "☐ " if each.has_tick else ""
        return f'<{tag} style="width:{size:.0f}mm">{tick}{printers.html(each.text or "")}</{tag}>'

    rows = "\n".join(f"<tr>{''.join(map(cell, row, boxes.widths))}</tr>" for row in boxes.rows)
    kind = "boxes" if boxes.is_framed else "choices"
    return f'<div class="scrolls"><table class="{kind}">\n{rows}\n</table></div>'


def markdown_boxes(boxes: Boxes) -> str:
    """Markdown cannot size a cell, so a place to write in is a rule."""

    def cell(each: Cell, size: float) -> str:
        text = printers.markdown(each.text or "")
        if each.has_tick:
            return f"☐ {text}".strip()
        return text if each.is_grey else r"\_" * int(size / 3)

    rows = [list(map(cell, row, boxes.widths)) for row in boxes.rows]
    if len(boxes.widths) == 1 or not boxes.is_framed:
        return "\n\n".join(" ".join(row) for row in rows)
    if _is_written_in(boxes.rows[0]):
        rows.insert(0, [""] * len(boxes.widths))
    rows.insert(1, [":-:"] * len(boxes.widths))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
