"""What `draw` returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import ClassVar

from hopmap.errors import InputError
from hopmap.figures.geometry import Drawing
from hopmap.storage import write_files
from hopmap.text.style import listed


class Figure(ABC):
    """A picture that can be rendered in each of its `formats`, and shows itself in Jupyter."""

    formats: ClassVar[tuple[str, ...]] = ("svg", "pdf", "png")

    @abstractmethod
    def _render(self, format: str) -> bytes:
        """Return the file in one of `formats`: the same bytes each time."""

    def render(self, format: str = "svg") -> bytes:
        """Return the content of a file with the suffix `format`."""
        suffix = format.lower().removeprefix(".")
        if suffix not in self.formats:
            choices = listed((f".{known}" for known in self.formats), "or")
            page = " The view 'page' makes a web page." * (suffix == "html")
            cause = f"this view cannot be saved as '.{suffix}'" if suffix else "it has no suffix"
            raise InputError(f"{cause}. Use {choices}.{page}")
        return self._render(suffix)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the figure in the format that the suffix names."""
        write_files({Path(path): self.render(Path(path).suffix)})

    def _repr_svg_(self) -> str | None:
        return self.render("svg").decode() if "svg" in self.formats else None


@dataclass(frozen=True, repr=False)
class Diagram(Figure):
    """A graph view. Its `drawing` holds the position and size of everything in it."""

    formats: ClassVar[tuple[str, ...]] = ("svg", "pdf", "png", "dot", "tex")
    drawing: Drawing

    def __repr__(self) -> str:
        return f"<Diagram of {len(self.drawing.edges)} edges; save it with .save('name.svg')>"

    def _render(self, format: str) -> bytes:
        from hopmap.figures.formats import dot, pages, svg, tikz

        if format in ("pdf", "png"):
            return pages.from_svg(svg.to_svg(self.drawing, embed_font=False), format)
        writer = {"svg": svg.to_svg, "dot": dot.to_dot, "tex": tikz.to_tikz}[format]
        return writer(self.drawing).encode()
