"""What goes round a drawing: the energy axis, the title, the legend and the notes."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf

from hopmap.figures.fonts import flattened
from hopmap.figures.geometry import (
    LEADING,
    SLIDE,
    Bar,
    Box,
    Drawing,
    Edge,
    Label,
    Line,
    Shape,
    fitting,
    pieces_of,
    straight,
)
from hopmap.figures.options import Options
from hopmap.figures.style import GREY, GRID, MIST, SLATE, Look, Pen
from hopmap.figures.wording import Brief, Words
from hopmap.text.values import Text

Sample = Look | Pen | Bar | str
"""What a legend shows before a meaning."""

_SLIDE_MARGIN = 24 + 12j
_HEADLINE, _FOOTER = 30, 18.2
_LARGEST_ZOOM = 2.2
_LEAST_WIDTH = 560
_NOTE_SIZE = 11
_TICK_SIZE, _LARGEST_TICK = 13, 16


@dataclass(frozen=True)
class Captioned:
    """A drawing and what goes under it. `summary` is for those who cannot see it."""

    words: Words
    drawing: Drawing
    legend: Mapping[Text, Sample]
    notes: Sequence[object]
    summary: Sequence[object] = ()

    def description(self, options: Options) -> str:
        title = options.title and f"{options.title.rstrip('.')}."
        return flattened(Line(self.words(title, *self.summary, options.caption, *self.notes)).text)

    def framed(self, options: Options) -> Drawing:
        """Add the user's title and caption, the legend and the notes."""
        if options.slide:
            return self._on_a_slide(options)
        drawing, bounds = self.drawing, self.drawing.bounds
        least = _LEAST_WIDTH if options.footer else _LEAST_WIDTH / 2
        zoom = zoom_for(bounds)
        left, width = bounds.top_left.real, max(zoom * least, bounds.size.real)
        heading = _paragraph(options.title, Line("", 16 * zoom, bold=True), width)
        if heading.labels:
            above = bounds.top_left.imag - 12 - heading.bounds.bottom_right.imag
            drawing += heading.moved(complex(left, above))
        below = _stacked(
            _legend(self._meanings, width, 11.5 * zoom),
            _paragraph(options.caption, Line("", 12.5 * zoom), width),
            _paragraph(self.words(*self.notes), Line("", _NOTE_SIZE * zoom, GREY), width),
        )
        return drawing + below.moved(complex(left, bounds.bottom_right.imag + 14))

    @property
    def _meanings(self) -> dict[str, Sample]:
        return {self.words(meaning): sample for meaning, sample in self.legend.items()}

    def _on_a_slide(self, options: Options) -> Drawing:
        """Return a 16:9 page, which the drawing fills between a headline and a footer."""
        room, bounds = SLIDE - 2 * _SLIDE_MARGIN, self.drawing.bounds
        above, below = (_height(part) + 9 for part in self._ends_of_slide(options, 1))
        pixel = 1 / min(_LARGEST_ZOOM, fitting(bounds.size, room - 1j * (above + below)))
        page = Box(bounds.centre + 0.5j * pixel * (below - above), pixel * SLIDE)
        heading, footer = self._ends_of_slide(options, pixel)
        corner = page.top_left + pixel * _SLIDE_MARGIN
        footer = footer.moved(corner + 1j * (pixel * room.imag - _height(footer)))
        return replace(self.drawing + heading.moved(corner) + footer, slide=page)

    def _ends_of_slide(self, options: Options, pixel: float) -> tuple[Drawing, Drawing]:
        """Return the headline and the footer, for a page on which a pixel is so many points."""
        width, size = pixel * (SLIDE - 2 * _SLIDE_MARGIN).real, pixel * _FOOTER
        heading = _paragraph(options.title, Line("", pixel * _HEADLINE, bold=True), width)
        caption = _paragraph(options.caption, Line("", 1.15 * size), width)
        legend = _legend(self._meanings, width, size)
        phrases = (x for note in self.notes if isinstance(note, Brief) for x in note.phrases)
        line = Line("", size, SLATE)
        for phrase in dict.fromkeys(self.words(x).removesuffix(".") for x in phrases):
            longer = replace(line, text=f"{line.text}  ·  {phrase}" if line.text else phrase)
            line = longer if longer.width < width else line
        footer = Drawing(labels=(Label(width, (line,), "end"),) if line.text else ())
        if legend.labels and legend.bounds.size.real + 2 * size + line.width < width:
            legend, footer = legend + footer, Drawing()
        return _stacked(heading), _stacked(caption, legend, footer, gap=5 * pixel)

    def finished(self, options: Options) -> tuple[Drawing, str]:
        """Return what a `Diagram` is made of."""
        return self.framed(options), self.description(options)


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


def zoom_for(bounds: Box) -> float:
    """Return how much larger to set the words around a wide figure, which is shown smaller."""
    return round(min(1.5, max(1, bounds.size.real / 850, bounds.size.imag / 500)), 1)


def _paragraph(text: str | None, font: Line, width: float) -> Drawing:
    pitch = LEADING * font.size + 2
    lines = [line for part in (text or "").splitlines() for line in _wrap(part, font, width)]
    return Drawing(
        labels=tuple(Label(row * pitch * 1j, (line,), "start") for row, line in enumerate(lines))
    )


def _wrap(text: str, font: Line, width: float) -> list[Line]:
    """Break between sentences or, if that takes more lines, between any words."""
    sentences = [
        piece
        for each in re.split("(?<=[.;]) ", text)
        for piece in ([each] if replace(font, text=each).width <= width else each.split(" "))
    ]
    return min(([*_filled(parts, font, width)] for parts in (sentences, text.split(" "))), key=len)


def _filled(parts: Sequence[str], font: Line, width: float) -> Iterator[Line]:
    line = replace(font, text=parts[0])
    for part in parts[1:]:
        if (longer := replace(font, text=f"{line.text} {part}")).width > width:
            yield line
            longer = replace(font, text=part)
        line = longer
    yield line


def _legend(entries: Mapping[str, Sample], width: float, text_size: float) -> Drawing:
    legend, at, swatch = Drawing(), 0j, text_size * (2.1 + 1.3j)
    for number, (meaning, sample) in enumerate(entries.items(), 1):
        line, indent = Line(meaning, text_size), swatch.real + 0.5 * text_size
        if isinstance(sample, str):
            line, indent = Line(f"{sample} {meaning}", text_size), 0
        if at.real and at.real + indent + line.width > width:
            at = (at.imag + 1.25 * swatch.imag) * 1j
        key, box = f"key{number}", Box(at + swatch.real / 2, swatch)
        if isinstance(sample, Pen):
            legend += Drawing(rules=(Edge(straight(at, at + swatch.real), sample),))
        elif isinstance(sample, Look):
            size = swatch.imag * (1 + 1j) if sample.shape == "circle" else swatch
            legend += Drawing((Shape(key, Box(box.centre, size), sample),))
        elif isinstance(sample, tuple):
            flat = Box(box.centre, complex(swatch.real, swatch.imag / 2))
            legend += Drawing(tuple(pieces_of(sample, flat, key)))
        legend += Drawing(labels=(Label(at + indent, (line,), "start"),))
        at += indent + line.width + 1.5 * text_size
    return legend


def axis(
    ticks: Sequence[tuple[str, Collection[float]]],
    title: str,
    beside: Box,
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
        names[y] = Label(complex(x - 8, y), (Line(name, size),), "end")
    start, end = (top, bottom) if downward else (bottom, top)
    rules.append(Edge(straight(x + start * 1j, x + end * 1j), Pen(GREY, 1), ("none", "filled")))
    # At true scale two levels may be too close to name both.
    labels = [names[y] for y, below in pairwise([*sorted(names), inf]) if below - y > 1.25 * size]
    labels.append(Label(complex(x - 30, top - size), (Line(title, size),), "start"))
    return Drawing(labels=tuple(labels), rules=tuple(rules))
