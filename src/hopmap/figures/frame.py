"""What goes round a drawing: the energy axis, the title, the legend and the notes."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf

from hopmap.figures.geometry import LEADING, Box, Drawing, Edge, Label, Line, Shape, straight
from hopmap.figures.options import Options
from hopmap.figures.style import GREY, GRID, MIST, Look, Pen
from hopmap.figures.wording import Words
from hopmap.text.values import Text

_LEAST_WIDTH = 560
_TICK_SIZE, _LARGEST_TICK = 13, 16
_SWATCH = 26 + 17j


@dataclass(frozen=True)
class Captioned:
    """A drawing and what goes under it. `summary` is for those who cannot see it."""

    words: Words
    drawing: Drawing
    legend: Mapping[Text, Look | Pen]
    notes: Sequence[object]
    summary: Sequence[object] = ()

    def description(self, options: Options) -> str:
        title = options.title and f"{options.title.rstrip('.')}."
        return Line(self.words(title, *self.summary, options.caption, *self.notes)).text

    def framed(self, options: Options) -> Drawing:
        """Add the user's title and caption, the legend and the notes."""
        drawing, bounds = self.drawing, self.drawing.bounds
        least = _LEAST_WIDTH if options.footer else _LEAST_WIDTH / 2
        zoom = zoom_for(bounds)
        left, width = bounds.top_left.real, max(zoom * least, bounds.size.real)
        heading = _paragraph(options.title, Line("", 16 * zoom, bold=True), width)
        if heading.labels:
            above = bounds.top_left.imag - 12 - heading.bounds.bottom_right.imag
            drawing += heading.moved(complex(left, above))
        legend = {self.words(meaning): sample for meaning, sample in self.legend.items()}
        y = bounds.bottom_right.imag + 14
        for block in (
            _legend(legend, width, 11.5 * zoom),
            _paragraph(options.caption, Line("", 12.5 * zoom), width),
            _paragraph(self.words(*self.notes), Line("", 11 * zoom, GREY), width),
        ):
            if block.labels:
                drawing += block.moved(complex(left, y - block.bounds.top_left.imag))
                y += block.bounds.size.imag + 7
        return drawing

    def finished(self, options: Options) -> tuple[Drawing, str]:
        """Return what a `Diagram` is made of."""
        return self.framed(options), self.description(options)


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


def _legend(entries: Mapping[str, Look | Pen], width: float, text_size: float) -> Drawing:
    legend, at = Drawing(), 0j
    for number, (meaning, sample) in enumerate(entries.items(), 1):
        line = Line(meaning, text_size)
        needs = _SWATCH.real + 7 + line.width
        if at.real and at.real + needs > width:
            at = (at.imag + _SWATCH.imag + 7) * 1j
        if isinstance(sample, Pen):
            legend += Drawing(rules=(Edge(straight(at, at + _SWATCH.real), sample),))
        else:
            size = _SWATCH.imag * (1 + 1j) if sample.shape == "circle" else _SWATCH
            legend += Drawing((Shape(f"key{number}", Box(at + _SWATCH.real / 2, size), sample),))
        legend += Drawing(labels=(Label(at + _SWATCH.real + 7, (line,), "start"),))
        at += needs + 22
    return legend


def axis(
    ticks: Sequence[tuple[str, Collection[float]]], title: str, beside: Box, downward: bool
) -> Drawing:
    """Return an axis left of `beside`. A tick has one y, for a rule, or two, for a band."""
    x, right = beside.top_left.real - 22, beside.bottom_right.real + 10
    top, bottom = beside.top_left.imag - 22, beside.bottom_right.imag + 4
    rules, names, size = [], {}, min(_TICK_SIZE * zoom_for(beside), _LARGEST_TICK)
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
