"""A Matplotlib figure in the shared style, with the shared title, caption and notes."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.text import Text
from numpy.typing import ArrayLike

from hopmap.figures.charts.scales import Scale
from hopmap.figures.figure import Figure
from hopmap.figures.fonts import FAMILY
from hopmap.figures.formats import pages
from hopmap.figures.formats.svg import MARGIN, font_faces
from hopmap.figures.geometry import Box, Drawing, Line, Node
from hopmap.figures.layout.frame import framed
from hopmap.figures.options import Options
from hopmap.figures.style import BLUE, GREEN, GREY, GRID, INK, ORANGE, TRANSIENT, WHITE

INCH = 72
TEXT_SIZE = 11.5
PLOT = 440 + 270j

Dashes = tuple[float, ...]


@dataclass(frozen=True)
class Stroke:
    """How a curve is told from the others: by its dashes and its marker, and only then colour."""

    colour: str
    dashes: Dashes = ()
    marker: str = ""
    width: float = 1.8
    hollow: bool = False


STROKES = (
    Stroke(BLUE, (), "o"),
    Stroke(ORANGE, (4, 1.6), "s", hollow=True),
    Stroke(GREEN, (1, 1.4), "^"),
    Stroke(INK, (5, 1.4, 1, 1.4), "D", hollow=True),
    Stroke(ORANGE, (), "v"),
    Stroke(BLUE, (4, 1.6), "o", hollow=True),
    Stroke(INK, (1, 1.4), "s"),
    Stroke(GREEN, (5, 1.4, 1, 1.4), "^", hollow=True),
)
THE_REST = Stroke(GREY, width=0.9)
RULE = Stroke(GREY, (1.4, 3), width=1)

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
_MOST_MARKERS = 26
_SPARE = 0.025


@contextmanager
def _house_style() -> Iterator[None]:
    """Set the user's own Matplotlib settings aside, and put them back afterwards."""
    with mpl.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        # The SVG holds text, so its viewer finds a font for a script that ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield


class Plot:
    """One pair of axes, and the entries of its legend."""

    def __init__(self, axes: Axes) -> None:
        self.axes = axes
        self.entries: list[tuple[Line2D, str]] = []
        self.legend_title = ""

    def curve(
        self, label: str, xs: Sequence[float], ys: ArrayLike, stroke: Stroke, **keys: Any
    ) -> None:
        """Draw a line. On a long one the markers are staggered, so equal curves all show."""
        if len(xs) > _MOST_MARKERS:
            pitch, turn = 0.14, len(self.entries) * 3 % len(STROKES)
            keys.setdefault("markevery", (pitch * (turn + 1) / len(STROKES), pitch))
        style: dict[str, Any] = {
            "color": stroke.colour,
            "linewidth": stroke.width,
            "linestyle": (0, stroke.dashes) if stroke.dashes else "solid",
            "marker": stroke.marker,
            "markersize": 6.5 if stroke.hollow else 5.5,
            "markerfacecolor": WHITE if stroke.hollow else stroke.colour,
            "markeredgewidth": 1.2,
            "zorder": 2.5 if stroke.marker and not stroke.hollow else 2,
        }
        (line,) = self.axes.plot(xs, ys, **style | keys)
        if label:
            self.entries.append((line, label))

    def rule(self, label: str, x: float, stroke: Stroke = RULE) -> None:
        """Draw an upright line."""
        self.curve(label, [x, x], self.axes.get_ylim(), stroke, zorder=1.5)

    def place_legend(self) -> None:
        """Put the legend beside the axes, where it covers nothing."""
        if self.entries:
            lines, labels = zip(*self.entries, strict=True)
            # Matplotlib would leave out a label that starts with an underscore.
            legend = self.axes.legend(
                lines,
                ["label"] * len(lines),
                title=self.legend_title or None,
                loc="upper left",
                bbox_to_anchor=(1.02, 1),
                alignment="left",
                frameon=False,
                borderaxespad=0,
                handlelength=3,
                labelspacing=0.65,
            )
            for text, label in zip(legend.get_texts(), labels, strict=True):
                text.set_text("\n".join(Line(part).text for part in label.split("\n")))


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
        frame = framed(Drawing((Node("", taken, TRANSIENT),)), options, {}, notes)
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
            return pages.from_svg(svg, format)
        lines = [Line(t.get_text(), bold=t.get_fontweight() == "bold") for t in self.texts]
        return svg.replace("<defs>", "".join(["<defs>", *font_faces(lines)]), 1).encode()
