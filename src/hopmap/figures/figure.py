"""What `draw` returns, and how it becomes a file in each format."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from textwrap import wrap
from typing import ClassVar

from hopmap.errors import InputError
from hopmap.figures.frame import Frame
from hopmap.figures.render import graphviz, svg, tikz
from hopmap.figures.render.drawing import Drawing, Rectangle, TextLine
from hopmap.storage import write_files
from hopmap.text.style import listed


class Figure(ABC):
    """A picture that can be rendered in each of its `formats`, and shows itself in Jupyter.

    Its `description` says in words what it shows, for those who cannot see it.
    """

    formats: ClassVar[tuple[str, ...]]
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

    def svg(self, *, embed_font: bool = True) -> str:
        """Return the ``svg`` element. A document that brings its own font need not embed it."""
        return self.render("svg").decode()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Figure) or type(other) is not type(self):
            return NotImplemented
        format = "dot" if "dot" in self.formats else self.formats[0]
        return self.render(format) == other.render(format)

    def __hash__(self) -> int:
        return hash(self.description)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}; save it with .save('name.{self.formats[0]}')>"


class Picture(Figure):
    """A still figure. PDF and PNG are printed from its SVG. A `slide` is the page to show."""

    slide: Rectangle | None

    @abstractmethod
    def _painted(self) -> tuple[str, Sequence[TextLine]]:
        """Return the painter's own SVG, and the text in it."""

    @abstractmethod
    def tikz(self) -> str:
        """Return just the ``tikzpicture``, for a document that loads ``tikz`` and ``amssymb``."""

    def svg(self, *, embed_font: bool = True) -> str:
        image, lines = self._painted()
        embedded = lines if embed_font else ()
        return svg.finished(image, self.description, embedded, bool(self.slide))

    def _render(self, format: str) -> bytes:
        if format == "svg":
            return self.svg().encode()
        if format == "tex":
            return (self._comment("%") + tikz.standalone(self.tikz())).encode()
        return svg.printed(self.svg(embed_font=False), format, self.description)

    def _comment(self, mark: str) -> str:
        """Return what a slide leaves unsaid, for the top of a source file."""
        lines = wrap(self.description, 96) if self.slide else []
        return "".join(f"{mark} {line}\n" for line in lines)

    def _repr_svg_(self) -> str:
        return self.svg()


class Diagram(Picture):
    """A figure of shapes and lines. Its `drawing` holds the position and size of everything."""

    formats: ClassVar[tuple[str, ...]] = ("svg", "pdf", "png", "dot", "tex")

    def __init__(self, body: Drawing, frame: Frame) -> None:
        self.drawing, self.description = frame.around(body), frame.description
        self.slide = self.drawing.slide

    def _painted(self) -> tuple[str, Sequence[TextLine]]:
        return svg.of_graph(self.drawing), self.drawing.lines

    def tikz(self) -> str:
        return tikz.of_drawing(self.drawing)

    def _render(self, format: str) -> bytes:
        if format == "dot":
            return (self._comment("//") + graphviz.pinned(self.drawing)).encode()
        return super()._render(format)


class Graph(Diagram):
    """A diagram that Graphviz also laid out, so that it can be saved without positions."""

    formats = (*Diagram.formats, "gv")

    def __init__(self, body: Drawing, frame: Frame, rows: graphviz.NamedRows = ()) -> None:
        super().__init__(body, frame)
        self.rows = rows

    def tikz(self) -> str:
        graphviz.require()
        return super().tikz()

    def _render(self, format: str) -> bytes:
        if format == "gv" or (format == "dot" and not graphviz.is_available()):
            return graphviz.editable(self.drawing, self.rows, self.description).encode()
        return super()._render(format)


class CellFigure(Diagram):
    """Pixel grids or a table."""

    def _painted(self) -> tuple[str, Sequence[TextLine]]:
        return svg.of_cells(self.drawing), self.drawing.lines
