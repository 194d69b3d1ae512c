"""What `draw` returns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from textwrap import wrap
from typing import ClassVar

from hopmap.errors import InputError
from hopmap.figures import dot, graphviz, svg, tikz
from hopmap.figures.geometry import Drawing
from hopmap.storage import write_files
from hopmap.text.style import listed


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
                return (self._comment("//") + dot.pinned(self.drawing)).encode()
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
            return dot.editable(self.drawing, self.rows, self.description).encode()
        return super()._render(format)


class Cells(Diagram):
    """Pixel grids or a table."""

    def _painted(self) -> str:
        return svg.of_cells(self.drawing)
