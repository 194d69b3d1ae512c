"""What `draw` returns, and the frame round it: the title, the legend, the notes and the axis."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf
from os import PathLike
from pathlib import Path
from textwrap import wrap
from typing import ClassVar

from hopmap.errors import InputError
from hopmap.figures.options import Options
from hopmap.figures.render import graphviz, svg, tikz
from hopmap.figures.render.drawing import (
    DOUBLE_GAP,
    LEADING,
    SLIDE,
    Bar,
    Drawing,
    Edge,
    Label,
    NodeShape,
    Rectangle,
    TextLine,
    fitting,
    pieces_of,
    straight,
)
from hopmap.figures.render.style import GREY, GRID, MIST, SLATE, Look, Pen, flattened
from hopmap.figures.wording import Brief, FigureWords
from hopmap.storage import write_files
from hopmap.text.style import listed
from hopmap.text.values import Text


class Figure(ABC):
    """A picture that can be rendered in each of its `formats`, and shows itself in Jupyter.

    Its `description` says in words what it shows, for those who cannot see it.
    """

    formats: ClassVar[tuple[str, ...]] = ("svg", "pdf", "png")
    description: str

    @abstractmethod
    def _render(self, format: str) -> bytes:
        """Return the file in one of `formats`: the same bytes each time."""

    def render(self, format: str = "svg") -> bytes:
        """Return the content of a file with the suffix `format`."""
        suffix = format.lower().removeprefix(".")
        if suffix in self.formats:
            return self._render(suffix)
        cause = f"this view cannot be saved as '.{suffix}'" if suffix else "it has no suffix"
        remedy = f"Use {listed((f'.{known}' for known in self.formats), 'or')}."
        if suffix == "html":
            remedy += " The view 'page' makes a web page."
        raise InputError(f"{cause}. {remedy}")

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write the format that the suffix names. `force` replaces a file that was edited."""
        write_files({Path(path): self.render(Path(path).suffix)}, force=force)

    def _repr_svg_(self) -> str | None:
        return self.render("svg").decode() if "svg" in self.formats else None

    def __repr__(self) -> str:
        return f"<{type(self).__name__}; save it with .save('name.{self.formats[0]}')>"


@dataclass(frozen=True, repr=False)
class Diagram(Figure):
    """A figure that Graphviz renders. Its `drawing` holds the position and size of everything."""

    formats: ClassVar[tuple[str, ...]] = ("svg", "pdf", "png", "dot", "tex")
    drawing: Drawing
    description: str = ""

    def svg(self, *, embed_font: bool = True) -> str:
        lines = self.drawing.lines if embed_font else ()
        return svg.finished(self._painted(), self.description, lines, bool(self.drawing.slide))

    def tikz(self) -> str:
        """Return just the ``tikzpicture``, for a document that loads ``tikz`` and ``amssymb``."""
        return tikz.tikz_picture(self.drawing)

    def _painted(self) -> str:
        return svg.of_graph(self.drawing)

    def _render(self, format: str) -> bytes:
        match format:
            case "svg":
                return self.svg().encode()
            case "dot":
                return (self._comment("//") + graphviz.pinned(self.drawing)).encode()
            case "tex":
                return (self._comment("%") + tikz.standalone(self.tikz())).encode()
        return svg.printed(self.svg(embed_font=False), format, self.description)

    def _comment(self, mark: str) -> str:
        """Return what a slide leaves unsaid, for the top of a source file."""
        lines = wrap(self.description, 96) if self.drawing.slide else []
        return "".join(f"{mark} {line}\n" for line in lines)


@dataclass(frozen=True, repr=False)
class Graph(Diagram):
    """A diagram that Graphviz also laid out. Each of its `rows` is a name and the keys in it."""

    formats: ClassVar[tuple[str, ...]] = (*Diagram.formats, "gv")
    rows: Sequence[tuple[str, Sequence[str]]] = ()

    def tikz(self) -> str:
        graphviz.require()
        return super().tikz()

    def _render(self, format: str) -> bytes:
        if format == "gv" or (format == "dot" and not graphviz.is_available()):
            return graphviz.editable(self.drawing, self.rows, self.description).encode()
        return super()._render(format)


class CellFigure(Diagram):
    """Pixel grids or a table."""

    def _painted(self) -> str:
        return svg.of_cells(self.drawing)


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

    words: FigureWords
    drawing: Drawing
    legend: Mapping[Text, Sample]
    notes: Sequence[object]
    summary: Sequence[object] = ()

    def description(self, options: Options) -> str:
        title = options.title and f"{options.title.rstrip('.')}."
        return flattened(self.words.one_line(title, *self.summary, options.caption, *self.notes))

    def framed(self, options: Options) -> Drawing:
        """Add the user's title and caption, the legend and the notes."""
        if options.slide:
            return self._on_a_slide(options)
        drawing, bounds = self.drawing, self.drawing.bounds
        least = _LEAST_WIDTH if options.footer else _LEAST_WIDTH / 2
        zoom = zoom_for(bounds)
        left, width = bounds.top_left.real, max(zoom * least, bounds.size.real)
        heading = _paragraph(options.title, TextLine("", 16 * zoom, bold=True), width)
        if heading.labels:
            above = bounds.top_left.imag - 12 - heading.bounds.bottom_right.imag
            drawing += heading.moved(complex(left, above))
        below = _stacked(
            _legend(self._meanings, width, 11.5 * zoom),
            _paragraph(options.caption, TextLine("", 12.5 * zoom), width),
            _paragraph(self.words(*self.notes), TextLine("", _NOTE_SIZE * zoom, GREY), width),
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
        page = Rectangle(bounds.centre + 0.5j * pixel * (below - above), pixel * SLIDE)
        heading, footer = self._ends_of_slide(options, pixel)
        corner = page.top_left + pixel * _SLIDE_MARGIN
        footer = footer.moved(corner + 1j * (pixel * room.imag - _height(footer)))
        return replace(self.drawing + heading.moved(corner) + footer, slide=page)

    def _ends_of_slide(self, options: Options, pixel: float) -> tuple[Drawing, Drawing]:
        """Return the headline and the footer, for a page on which a pixel is so many points."""
        width, size = pixel * (SLIDE - 2 * _SLIDE_MARGIN).real, pixel * _FOOTER
        heading = _paragraph(options.title, TextLine("", pixel * _HEADLINE, bold=True), width)
        caption = _paragraph(options.caption, TextLine("", 1.15 * size), width)
        legend = _legend(self._meanings, width, size)
        briefs = [note for note in self.notes if isinstance(note, Brief)]
        stressed = self.words(*(note for note in briefs if note.in_full))
        above_footer = _paragraph(stressed, TextLine("", size), width)
        phrases = (phrase for note in briefs for phrase in note.phrases)
        line = TextLine("", size, SLATE)
        for phrase in dict.fromkeys(self.words(x).removesuffix(".") for x in phrases):
            longer = replace(line, text=f"{line.text}  ·  {phrase}" if line.text else phrase)
            line = longer if longer.width < width else line
        footer = Drawing(labels=(Label(width, (line,), "end"),) if line.text else ())
        if legend.labels and legend.bounds.size.real + 2 * size + line.width < width:
            legend, footer = legend + footer, Drawing()
        return _stacked(heading), _stacked(caption, above_footer, legend, footer, gap=5 * pixel)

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


def zoom_for(bounds: Rectangle) -> float:
    """Return how much larger to set the words around a wide figure, which is shown smaller."""
    return round(min(1.5, max(1, bounds.size.real / 850, bounds.size.imag / 500)), 1)


def _paragraph(text: str | None, font: TextLine, width: float) -> Drawing:
    pitch = LEADING * font.size + 2
    lines = [line for part in (text or "").splitlines() for line in _wrap(part, font, width)]
    return Drawing(
        labels=tuple(Label(row * pitch * 1j, (line,), "start") for row, line in enumerate(lines))
    )


def _wrap(text: str, font: TextLine, width: float) -> list[TextLine]:
    """Break between sentences or, if that takes more lines, between any words."""
    sentences = [
        piece
        for each in re.split("(?<=[.;]) ", text)
        for piece in ([each] if replace(font, text=each).width <= width else each.split(" "))
    ]
    return min(([*_filled(parts, font, width)] for parts in (sentences, text.split(" "))), key=len)


def _filled(parts: Sequence[str], font: TextLine, width: float) -> Iterator[TextLine]:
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
        line, indent = TextLine(meaning, text_size), swatch.real + 0.5 * text_size
        if isinstance(sample, str):
            line, indent = TextLine(f"{sample} {meaning}", text_size), 0
        if at.real and at.real + indent + line.width > width:
            at = (at.imag + 1.25 * swatch.imag) * 1j
        key, box = f"key{number}", Rectangle(at + swatch.real / 2, swatch)
        if isinstance(sample, Pen):
            legend += Drawing(rules=(Edge(straight(at, at + swatch.real), sample),))
        elif isinstance(sample, Look):
            size = swatch.imag * (1 + 1j) if sample.shape == "circle" else swatch
            if sample.double:  # The gap between its outlines does not shrink with the text.
                size = complex(size.real, max(size.imag, 3.5 * DOUBLE_GAP))
            legend += Drawing((NodeShape(key, Rectangle(box.centre, size), sample),))
        elif isinstance(sample, tuple):
            flat = Rectangle(box.centre, complex(swatch.real, swatch.imag / 2))
            legend += Drawing(tuple(pieces_of(sample, flat, key)))
        legend += Drawing(labels=(Label(at + indent, (line,), "start"),))
        at += indent + line.width + 1.5 * text_size
    return legend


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
        names[y] = Label(complex(x - 8, y), (TextLine(name, size),), "end")
    start, end = (top, bottom) if downward else (bottom, top)
    rules.append(Edge(straight(x + start * 1j, x + end * 1j), Pen(GREY, 1), ("none", "filled")))
    # At true scale two levels may be too close to name both.
    labels = [names[y] for y, below in pairwise([*sorted(names), inf]) if below - y > 1.25 * size]
    labels.append(Label(complex(x - 30, top - size), (TextLine(title, size),), "start"))
    return Drawing(labels=tuple(labels), rules=tuple(rules))
