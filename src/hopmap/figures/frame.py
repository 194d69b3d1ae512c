"""What stands round a figure: its title, legend, caption and notes, and an axis of energy."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from hopmap.figures.options import Options
from hopmap.figures.render.drawing import (
    DOUBLE_GAP,
    LEADING,
    SLIDE,
    Bar,
    Drawing,
    Edge,
    NodeShape,
    Rectangle,
    TextLine,
    fitting,
    pieces_of,
    straight,
)
from hopmap.figures.render.layout import thinned
from hopmap.figures.render.style import GREY, GRID, MIST, SLATE, Look, Pen, flattened, text_width
from hopmap.figures.wording import Brief, FigureWords
from hopmap.text.values import Text

Sample = Look | Pen | Bar | str
"""What a legend shows before a meaning."""

_SLIDE_MARGIN = 24 + 12j
_SLIDE_ROOM = SLIDE - 2 * _SLIDE_MARGIN
_HEADLINE, _FOOTER = 30, 18.2
_BETWEEN_PHRASES = "  ·  "
_LARGEST_ZOOM = 2.2
_LEAST_WIDTH = 560
_NOTE_SIZE = 11
_TICK_SIZE, _LARGEST_TICK = 13, 16


@dataclass(frozen=True)
class Frame:
    """The `notes` and the `legend` of a figure. The `summary` is for those who cannot see it."""

    words: FigureWords
    options: Options
    notes: Sequence[object]
    summary: Sequence[object] = ()
    legend: Mapping[Text, Sample] = field(default_factory=dict)

    @property
    def description(self) -> str:
        options = self.options
        title = options.title and f"{options.title.rstrip('.')}."
        return flattened(self.words.one_line(title, *self.summary, options.caption, *self.notes))

    def around(self, drawing: Drawing) -> Drawing:
        """Add the user's title and caption, the legend and the notes."""
        options, bounds = self.options, drawing.bounds
        if options.slide:
            return self._on_a_slide(drawing)
        least = _LEAST_WIDTH if options.footer else _LEAST_WIDTH / 2
        zoom = zoom_for(bounds)
        left, width = bounds.top_left.real, max(zoom * least, bounds.size.real)
        heading = _paragraph(options.title, TextLine("", 16 * zoom, bold=True), width)
        if heading.labels:
            above = bounds.top_left.imag - 12 - heading.bounds.bottom_right.imag
            drawing += heading.moved(complex(left, above))
        below = _stacked(
            self._legend(width, 11.5 * zoom),
            _paragraph(options.caption, TextLine("", 12.5 * zoom), width),
            _paragraph(self.words(*self.notes), TextLine("", _NOTE_SIZE * zoom, GREY), width),
        )
        return drawing + below.moved(complex(left, bounds.bottom_right.imag + 14))

    def _on_a_slide(self, drawing: Drawing) -> Drawing:
        """Return a 16:9 page, which the drawing fills between a headline and a footer."""
        bounds = drawing.bounds
        above, below = map(_height, self._ends_of_slide(1))
        room = _SLIDE_ROOM - 1j * (above + below + 18)
        pixel = 1 / min(_LARGEST_ZOOM, fitting(bounds.size, room))
        page = Rectangle(bounds.centre + 0.5j * pixel * (below - above), pixel * SLIDE)
        heading, footer = self._ends_of_slide(pixel)
        corner = page.top_left + pixel * _SLIDE_MARGIN
        footer = footer.moved(corner + 1j * (pixel * _SLIDE_ROOM.imag - _height(footer)))
        return replace(drawing + heading.moved(corner) + footer, slide=page)

    @property
    def _footer_line(self) -> str:
        """The phrases that one line holds. The file's description has every convention."""
        every = (x for note in self.notes if isinstance(note, Brief) for x in note.phrases)
        shown: list[str] = []
        for phrase in dict.fromkeys(self.words(x).removesuffix(".") for x in every):
            if text_width(_BETWEEN_PHRASES.join([*shown, phrase]), _FOOTER) < _SLIDE_ROOM.real:
                shown.append(phrase)
        return _BETWEEN_PHRASES.join(shown)

    def _ends_of_slide(self, pixel: float) -> tuple[Drawing, Drawing]:
        """Return the headline and the footer, for a page on which a pixel is so many points."""
        width, size, gap = pixel * _SLIDE_ROOM.real, pixel * _FOOTER, pixel * 5
        heading = _paragraph(self.options.title, TextLine("", pixel * _HEADLINE, bold=True), width)
        stressed = (note for note in self.notes if isinstance(note, Brief) and note.in_full)
        footer = _stacked(
            _paragraph(self.options.caption, TextLine("", 1.15 * size), width),
            _paragraph(self.words(*stressed), TextLine("", size), width),
            self._legend(width, size),
            gap=gap,
        )
        # The line shares the row above if it can.
        if (line := TextLine(self._footer_line, size, SLATE)).text:
            label, last = line.at(width, "end"), footer.labels[-1:]
            if last and last[0].box.bottom_right.real + 2 * size + line.width < width:
                footer += Drawing(labels=(label.moved(1j * last[0].at.imag),))
            else:
                footer = _stacked(footer, Drawing(labels=(label,)), gap=gap)
        return _stacked(heading), footer

    def _legend(self, width: float, size: float) -> Drawing:
        legend, at, swatch = Drawing(), 0j, size * (2.1 + 1.3j)
        for number, (meaning, sample) in enumerate(self.legend.items(), 1):
            line, indent = TextLine(self.words(meaning), size), swatch.real + 0.5 * size
            if isinstance(sample, str):
                line, indent = TextLine(f"{sample} {line.text}", size), 0
            if at.real and at.real + indent + line.width > width:
                at = (at.imag + 1.25 * swatch.imag) * 1j
            legend += _swatch(sample, Rectangle(at + swatch.real / 2, swatch), f"key{number}")
            legend += Drawing(labels=(line.at(at + indent, "start"),))
            at += indent + line.width + 1.5 * size
        return legend


def _swatch(sample: Sample, box: Rectangle, key: str) -> Drawing:
    width, height = box.size.real, box.size.imag
    match sample:
        case Pen():
            line = straight(box.centre - width / 2, box.centre + width / 2)
            return Drawing(rules=(Edge(line, sample),))
        case Look():
            if sample.shape == "circle":
                width = height
            if sample.double:  # The gap between its outlines does not shrink with the text.
                height = max(height, 3.5 * DOUBLE_GAP)
            return Drawing((NodeShape(key, replace(box, size=complex(width, height)), sample),))
        case tuple():
            return Drawing(pieces_of(sample, replace(box, size=complex(width, height / 2)), key))
    return Drawing()


def _height(block: Drawing) -> float:
    return block.bounds.size.imag if block.labels else 0


def _stacked(*blocks: Drawing, gap: float = 7) -> Drawing:
    """Return blocks one under another, from y = 0."""
    stack, y = Drawing(), 0.0
    for block in blocks:
        if block.labels:
            stack += block.moved(1j * (y - block.bounds.top_left.imag))
            y += _height(block) + gap
    return stack


def zoom_for(bounds: Rectangle) -> float:
    """Return how much larger to set the words around a wide figure, which is shown smaller."""
    return round(min(1.5, max(1, bounds.size.real / 850, bounds.size.imag / 500)), 1)


def _paragraph(text: str | None, font: TextLine, width: float) -> Drawing:
    pitch = LEADING * font.size + 2
    lines = [line for part in (text or "").splitlines() for line in _wrap(part, font, width)]
    return Drawing(labels=tuple(x.at(row * pitch * 1j, "start") for row, x in enumerate(lines)))


def _wrap(text: str, font: TextLine, width: float) -> list[TextLine]:
    """Break between sentences or, if that takes more lines, between any words."""
    sentences = [
        piece
        for each in re.split("(?<=[.;]) ", text)
        for piece in ([each] if replace(font, text=each).width <= width else each.split(" "))
    ]
    return min((_filled(parts, font, width) for parts in (sentences, text.split(" "))), key=len)


def _filled(parts: Iterable[str], font: TextLine, width: float) -> list[TextLine]:
    """Return the `parts` in lines, each of which takes as many as fit."""
    lines: list[str] = []
    for part in parts:
        if lines and replace(font, text=f"{lines[-1]} {part}").width <= width:
            lines[-1] += f" {part}"
        else:
            lines.append(part)
    return [replace(font, text=line) for line in lines]


def axis(
    ticks: Sequence[tuple[str, Collection[float]]],
    title: str,
    beside: Rectangle,
    downward: bool,
    least_size: float = 0,
) -> Drawing:
    """Return an axis left of `beside`. A tick has one y, for a rule, or two, for a band."""
    x, right = beside.top_left.real - 22, beside.bottom_right.real + 10
    top, bottom = beside.top_left.imag - 6, beside.bottom_right.imag + 4
    rules, names, size = [], {}, min(_TICK_SIZE * zoom_for(beside), _LARGEST_TICK)
    # With no ticks to keep narrow, the title need not be smaller than the notes.
    size = max(size, least_size, 0 if ticks else _NOTE_SIZE * zoom_for(beside))
    for name, ys in ticks:
        y, height = (min(ys) + max(ys)) / 2, max(ys) - min(ys)
        pen = Pen(MIST, height + 18) if height else Pen(GRID, 0.8)
        rules.append(Edge(straight(complex(x - 4, y), complex(right, y)), pen))
        names[y] = TextLine(name, size).at(complex(x - 8, y), "end")
    start, end = (top, bottom) if downward else (bottom, top)
    rules.append(Edge(straight(x + start * 1j, x + end * 1j), Pen(GREY, 1), ("none", "filled")))
    # At true scale two levels may be too close to name both.
    labels = [names[y] for y in reversed(thinned(sorted(names, reverse=True), 1.25 * size))]
    labels.append(TextLine(title, size).at(complex(x - 30, top - size), "start"))
    return Drawing(labels=tuple(labels), rules=tuple(rules))
