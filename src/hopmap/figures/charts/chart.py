"""A Matplotlib figure in the shared style, with the shared title, caption and notes."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Canvas
from matplotlib.text import Text

from hopmap.figures.charts.plot import Plot
from hopmap.figures.charts.scales import Scale
from hopmap.figures.figure import Figure
from hopmap.figures.fonts import FAMILY
from hopmap.figures.frame import framed
from hopmap.figures.geometry import MARGIN, Box, Drawing, Line, Shape
from hopmap.figures.options import Options
from hopmap.figures.style import GREY, GRID, INK, TRANSIENT
from hopmap.figures.svg import font_faces, printed

INCH = 72
TEXT_SIZE = 11.5
PLOT = 440 + 270j

_SETTINGS: dict[Any, Any] = {
    "font.family": [FAMILY, "sans-serif"],
    "font.size": TEXT_SIZE,
    "text.color": INK,
    "text.parse_math": False,
    "text.hinting": "none",
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": GRID,
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    "svg.fonttype": "none",
    "svg.hashsalt": "hopmap",
}
_SPARE = 0.025


@contextmanager
def _house_style() -> Iterator[None]:
    """Set the user's own Matplotlib settings aside, and put them back afterwards."""
    with mpl.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        # The SVG holds text, so its viewer finds a font for a script that ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield


class Chart(Figure):
    """A view drawn by Matplotlib. Its `canvas` is the ``matplotlib.figure.Figure``.

    `paint` adds the plots. The user's title and caption and the `notes` then go around them.
    """

    def __init__(
        self, paint: Callable[["Chart"], None], options: Options, notes: Sequence[str]
    ) -> None:
        self.plots: list[Plot] = []
        with _house_style():
            # One point is one pixel, and the saved page is cut to whatever is drawn.
            self.canvas = Canvas((1, 1), INCH)
            FigureCanvasSVG(self.canvas)
            self._floor = 0.0
            paint(self)
            for plot in self.plots:
                plot.place_legend()
            self._frame(options, notes)

    def __repr__(self) -> str:
        return "<Chart; save it with .save('name.svg')>"

    def axes(self, size: complex) -> Axes:
        """Add bare axes of `size` points, under any that there are."""
        self._floor -= size.imag
        bottom, self._floor = self._floor, self._floor - 58
        return self.canvas.add_axes((0, bottom / INCH, size.real / INCH, size.imag / INCH))

    def plot(self, x: Scale, y: Scale, size: complex = PLOT) -> Plot:
        axes = self.axes(size)
        axes.set_yscale("log" if y.logarithmic else "linear")
        for axis, scale, set_ends in (
            (axes.xaxis, x, axes.set_xlim),
            (axes.yaxis, y, axes.set_ylim),
        ):
            axis.set_ticks(list(scale.ticks), list(scale.ticks.values()))
            low, high = scale.ends
            spare = 0 if scale.logarithmic else _SPARE * (high - low)
            set_ends(low - spare, high + spare)
        axes.minorticks_off()
        axes.grid(axis="y")
        axes.set_xlabel(Line(x.title).text, fontsize=12.5)
        axes.set_title(Line(y.title).text, loc="left", fontsize=12.5, pad=9)
        self.plots.append(plot := Plot(axes))
        return plot

    def _frame(self, options: Options, notes: Sequence[str]) -> None:
        left, bottom, right, top = self.canvas.get_tightbbox().extents * INCH
        taken = Box.around([complex(left, -bottom), complex(right, -top)])
        frame = framed(Drawing((Shape("", taken, TRANSIENT),)), {}, notes, options)
        for label in frame.labels:
            (line,) = label.text
            self.canvas.text(
                label.at.real / INCH,
                -label.at.imag / INCH - 0.36 * line.size / INCH,
                line.text,
                fontsize=line.size,
                color=line.colour,
                weight="bold" if line.bold else "normal",
            )

    @property
    def texts(self) -> list[Text]:
        """Every piece of text that shows."""
        found = self.canvas.findobj(Text)
        return [text for text in found if text.get_visible() and text.get_text()]

    def _render(self, format: str) -> bytes:
        with _house_style():
            self.canvas.savefig(
                stream := io.StringIO(),
                format="svg",
                bbox_inches="tight",
                pad_inches=MARGIN.real / INCH,
                metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")),
            )
        svg = stream.getvalue()
        svg = svg[svg.index("<svg ") :].replace("<svg ", '<svg xml:space="preserve" ', 1)
        if format == "pdf" or format == "png":
            return printed(svg, format)
        lines = [Line(t.get_text(), bold=t.get_fontweight() == "bold") for t in self.texts]
        return svg.replace("<defs>", "".join(["<defs>", *font_faces(lines)]), 1).encode()
