"""The title above a drawing, and the legend and captions below it."""

import re
from collections.abc import Iterator, Mapping, Sequence

from hopmap.figures.geometry import LEADING, Box, Drawing, Edge, Label, Line, Node, straight
from hopmap.figures.options import Options
from hopmap.figures.style import GREY, INK, Look, Pen

_LEAST_WIDTH = 480
_SWATCH = 26 + 17j


def framed(
    drawing: Drawing, options: Options, legend: Mapping[str, Look | Pen], notes: Sequence[str]
) -> Drawing:
    """Add the user's title and caption, the legend, and paragraphs of `notes`."""
    bounds = drawing.bounds
    left, width = bounds.top_left.real, max(_LEAST_WIDTH, bounds.size.real)
    # A wide figure is shown smaller, so its words are set larger.
    zoom = round(min(1.5, max(1, width / 850)), 1)
    heading = _paragraph(Line(options.title or "", 16 * zoom, INK, bold=True), width)
    if heading.labels:
        above = bounds.top_left.imag - 12 - heading.bounds.bottom_right.imag
        drawing += heading.moved(complex(left, above))
    y = bounds.bottom_right.imag + 16
    for block in (
        _legend(legend, width, 11.5 * zoom),
        _paragraph(Line(options.caption or "", 12.5 * zoom), width),
        _paragraph(Line("\n".join(filter(None, notes)), 11 * zoom, GREY), width),
    ):
        if block.labels:
            drawing += block.moved(complex(left, y - block.bounds.top_left.imag))
            y += block.bounds.size.imag + 8
    return drawing


def _paragraph(text: Line, width: float) -> Drawing:
    pitch = LEADING * text.size + 2
    lines = enumerate(_wrap(text, width))
    return Drawing(labels=tuple(Label(row * pitch * 1j, (line,), "start") for row, line in lines))


def _wrap(text: Line, width: float) -> Iterator[Line]:
    def line(words: Sequence[str]) -> Line:
        return Line(" ".join(words), text.size, text.colour, text.bold)

    for paragraph in text.text.splitlines():
        words: list[str] = []
        # An equation such as "T = 0" stays on one line.
        for word in re.split("(?<!=) (?!=)", paragraph):
            if words and line([*words, word]).width > width:
                yield line(words)
                words = []
            words.append(word)
        yield line(words)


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
            legend += Drawing((Node(f"key{number}", Box(at + _SWATCH.real / 2, size), sample),))
        legend += Drawing(labels=(Label(at + _SWATCH.real + 7, (line,), "start"),))
        at += needs + 22
    return legend
