"""A Matplotlib figure in the shared style, with the shared title, caption and notes."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import ceil
from typing import Any, ClassVar, Self

import matplotlib as mpl
import matplotlib.style
import matplotlib.text
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Canvas
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, Transform
from numpy.typing import ArrayLike

from hopmap.figures.figure import Picture
from hopmap.figures.frame import Frame
from hopmap.figures.options import Options
from hopmap.figures.render import tikz
from hopmap.figures.render.drawing import (
    MARGIN,
    Drawing,
    NodeShape,
    Rectangle,
    TextLine,
    coordinates,
    numeral,
)
from hopmap.figures.render.graphviz import INCH
from hopmap.figures.render.style import BLUE, FAMILY, GREEN, GREY, GRID, INK, ORANGE, WHITE
from hopmap.figures.wording import FigureWords, Scale
from hopmap.networks.network import Network
from hopmap.text.message import say, together
from hopmap.text.values import Text

TEXT_SIZE = 11.5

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
_PATH = re.compile(r'<path d="[^"]*"')
_SPARE_DIGITS = re.compile(r"(?<=\.\d\d)\d+")
"""No screen shows a thousandth of a point, and such digits are a third of the file."""
_SPARE = 0.025
_MOST_MARKERS = 26
_PLOT, _WIDE_PLOT = 440 + 270j, 500 + 290j


@dataclass(frozen=True)
class Stroke:
    """How a curve is told from the others: by its dashes and its width, and only then colour."""

    colour: str
    dashes: tuple[float, ...] = ()
    marker: str = ""
    width: float = 1.8
    hollow: bool = False


STROKES = (
    Stroke(BLUE, (), "o"),
    Stroke(ORANGE, (4, 1.6), "s", hollow=True),
    Stroke(GREEN, (1, 1.4), "^"),
    Stroke(INK, (5, 1.4, 1, 1.4), "D", hollow=True),
    Stroke(ORANGE, (), "v", 3.4),
    Stroke(BLUE, (2.4, 1), "o", 3.4, hollow=True),
    Stroke(INK, (1, 1), "s", 3.4),
    Stroke(GREEN, (4, 1, 1, 1, 1, 1), "^", hollow=True),
)
THE_REST = Stroke(GREY, width=0.9)
RULE = Stroke(GREY, (1.4, 3), width=1)


class Plot:
    """One pair of axes, and the entries of its legend."""

    def __init__(self, axes: Axes, words: FigureWords) -> None:
        self.axes, self._words = axes, words
        self.entries: list[tuple[Artist, str]] = []
        self.legend_title: Text | None = None
        self.is_legend_above = False

    def curve(
        self, label: object, xs: Sequence[float], ys: ArrayLike, stroke: Stroke, **keys: Any
    ) -> None:
        """Draw a line. Markers look like data, so they are only for a line of a few points."""
        if len(xs) > _MOST_MARKERS and "markevery" not in keys:
            stroke = replace(stroke, marker="")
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
            self.name(line, label)

    def name(self, sample: Artist, label: object) -> None:
        """Add an entry to the legend."""
        lines = self._words(label).split("\n")
        self.entries.append((sample, "\n".join(TextLine(line).text for line in lines)))

    def dot(self, label: object, x: float, y: float, stroke: Stroke, size: float) -> None:
        self.curve(label, [x], [y], stroke, linestyle="", markersize=size, zorder=4)

    def rule(self, label: object, x: float, stroke: Stroke = RULE) -> None:
        """Draw an upright line."""
        self.curve(label, [x, x], self.axes.get_ylim(), stroke, zorder=1.5)

    def place_legend(self) -> None:
        """Put the legend beside or above the axes, where it covers nothing."""
        if self.entries:
            lines, labels = zip(*self.entries, strict=True)
            # Matplotlib would leave out a label that starts with an underscore.
            legend = self.axes.legend(
                lines,
                ["label"] * len(lines),
                title=self._words.one_line(self.legend_title) or None,
                loc="lower right" if self.is_legend_above else "upper left",
                bbox_to_anchor=(1, 1.02) if self.is_legend_above else (1.02, 1),
                ncols=2 if self.is_legend_above else 1,
                alignment="left",
                frameon=False,
                borderaxespad=0,
                handlelength=3,
                labelspacing=0.65,
            )
            for text, label in zip(legend.get_texts(), labels, strict=True):
                text.set_text(label)


@contextmanager
def house_style() -> Iterator[None]:
    """Set the user's own Matplotlib settings aside, and put them back afterwards.

    A view that makes a `Chart` runs under this.
    """
    with mpl.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        # The SVG holds text, so its viewer finds a font for a script that ours lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        yield


class Chart(Picture):
    """A view drawn by Matplotlib. Its `canvas` is the ``matplotlib.figure.Figure``.

    A view adds its plots, and returns the chart `finished`.
    """

    formats: ClassVar[tuple[str, ...]] = ("svg", "pdf", "png", "tex")

    def __init__(self, network: Network, options: Options) -> None:
        self.words, self._options = FigureWords.of(network, options), options
        self.plot_size = _WIDE_PLOT if options.slide else _PLOT
        self.plots: list[Plot] = []
        self.summary: list[Text] = []
        self._floor = 0.0
        # One point is one pixel, and the saved page is cut to whatever is drawn.
        self.canvas = Canvas((1, 1), INCH)
        FigureCanvasSVG(self.canvas)

    def axes(self, size: complex) -> Axes:
        """Add bare axes of `size` points, under any that there are."""
        self._floor -= size.imag
        bottom, self._floor = self._floor, self._floor - 58
        return self.canvas.add_axes((0, bottom / INCH, size.real / INCH, size.imag / INCH))

    def plot(self, x: Scale, y: Scale, size: complex = 0) -> Plot:
        axes = self.axes(size or self.plot_size)
        axes.set_yscale("log" if y.logarithmic else "linear")
        for axis, scale in ((axes.xaxis, x), (axes.yaxis, y)):
            axis.set_ticks(list(scale.ticks), list(map(self.words.one_line, scale.ticks.values())))
        axes.set(xlim=_limits(x), ylim=_limits(y))
        axes.minorticks_off()
        axes.grid(axis="y")
        axes.set_xlabel(self.words.one_line(x.title), fontsize=12.5)
        axes.set_title(self.words.one_line(y.title), loc="left", fontsize=12.5, pad=9)
        self.summary.append(say("A chart. Across: {x}. Upward: {y}.", x=x.title, y=y.title))
        self.plots.append(Plot(axes, self.words))
        return self.plots[-1]

    def finished(self, *notes: object) -> Self:
        """Put the legends, the user's title and caption and the `notes` around the plots."""
        for plot in self.plots:
            plot.place_legend()
        left, bottom, right, top = self.canvas.get_tightbbox().extents * INCH
        taken = Rectangle.around([complex(left, -bottom), complex(right, -top)])
        if labels := [label for plot in self.plots for _, label in plot.entries]:
            self.summary.append(say("Legend: {entries}.", entries=together(*labels, gap="; ")))
        frame = Frame(self.words, self._options, notes, self.summary)
        framed = frame.around(Drawing((NodeShape("", taken),)))
        self.description, self.slide = frame.description, framed.slide
        for label in framed.labels:
            (line,) = label.text
            self.canvas.text(
                label.at.real / INCH,
                -label.at.imag / INCH - 0.36 * line.size / INCH,
                line.text,
                fontsize=line.size,
                color=line.colour,
                weight="bold" if line.bold else "normal",
                ha="right" if label.align == "end" else "left",
            )
        return self

    @property
    def texts(self) -> list[matplotlib.text.Text]:
        """Every piece of text that shows."""
        found = self.canvas.findobj(matplotlib.text.Text)
        return [text for text in found if text.get_visible() and text.get_text()]

    def tikz(self) -> str:
        with house_style():
            return tikz.picture(_TikzRenderer(self.canvas).commands)

    def _painted(self) -> tuple[str, Sequence[TextLine]]:
        page: Bbox | str = "tight"
        if self.slide:
            left, right = self.slide.top_left / INCH, self.slide.bottom_right / INCH
            page = Bbox.from_extents(left.real, -right.imag, right.real, -left.imag)
        with house_style():
            self.canvas.savefig(
                stream := io.StringIO(),
                format="svg",
                bbox_inches=page,
                pad_inches=MARGIN.real / INCH,
                metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")),
            )
        lines = [TextLine(t.get_text(), bold=t.get_fontweight() == "bold") for t in self.texts]
        return _PATH.sub(lambda path: _SPARE_DIGITS.sub("", path[0]), stream.getvalue()), lines


def _limits(scale: Scale) -> tuple[float, float]:
    low, high = scale.ends
    high = high if high > low else low + 1  # A landscape may have a single level.
    spare = 0 if scale.logarithmic else _SPARE * (high - low)
    return low - spare, high + spare


class Raster(Chart):
    """A chart that holds an image, which TikZ cannot."""

    formats = ("svg", "pdf", "png")


_ANCHORS = {"left": ("base west", 0.0), "center": ("base", 0.5), "right": ("base east", 1.0)}


class _TikzRenderer(RendererBase):
    """The `commands` that draw a canvas. Matplotlib's PGF backend needs TeX to measure text."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self.commands: list[str] = []
        for artist in (*canvas.axes, *canvas.texts):
            artist.draw(self)

    def flipy(self) -> bool:
        return False

    def draw_path(
        self,
        gc: GraphicsContextBase,
        path: Path,
        transform: Transform,
        rgbFace: Any = None,  # noqa: N803 - Matplotlib names it.
    ) -> None:
        if not (outline := " ".join(_segments(path, transform))):
            return
        commands = []
        if rgbFace is not None:
            opacity = rgbFace[3] if len(rgbFace) > 3 else 1
            commands.append(rf"\fill[fill={_colour(rgbFace)}, opacity={opacity:g}] {outline};")
        if gc.get_hatch():
            commands.append(_hatched(gc, outline, path.get_extents(transform).bounds))
        if gc.get_linewidth() and gc.get_rgb()[3]:
            commands.append(rf"\draw[{_pen(gc)}] {outline};")
        if box := gc.get_clip_rectangle():
            clip = rf"\clip {_point(*box.min)} rectangle {_point(*box.max)};"
            commands = [rf"\begin{{scope}}{clip}", *commands, r"\end{scope}"]
        self.commands += commands

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: matplotlib.text.Text | None = None,
    ) -> None:
        """TeX's font has other widths, so a text is held at the end by which it is aligned."""
        side = mtext.get_horizontalalignment() if mtext and not angle else "left"
        anchor, share = _ANCHORS[side]
        x += share * self.get_text_width_height_descent(s, prop, False)[0]
        line = TextLine(s, size=prop.get_size_in_points(), bold=prop.get_weight() == "bold")
        options = f"anchor={anchor}, rotate={angle:g}, text={_colour(gc.get_rgb())}"
        self.commands.append(tikz.free_text(line, complex(x, -y), options))


def _point(x: float, y: float) -> str:
    return f"({coordinates(complex(x, -y))})"


def _segments(path: Path, transform: Transform) -> Iterator[str]:
    for numbers, code in path.iter_segments(transform, simplify=False):
        *controls, end = map(_point, numbers[::2], numbers[1::2])
        if code == Path.MOVETO:
            yield end
        elif code == Path.CLOSEPOLY:
            yield "-- cycle"
        else:
            yield f".. controls {' and '.join(controls)} .. {end}" if controls else f"-- {end}"


def _colour(shares: Any) -> str:
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*(round(255 * x) for x in shares[:3]))


def _pen(gc: GraphicsContextBase) -> str:
    options = f"draw={_colour(gc.get_rgb())}, line width={numeral(gc.get_linewidth())}pt"
    dashes: Any = gc.get_dashes()[1]
    if dashes is not None:
        runs = np.asarray(dashes, float).tolist()
        lengths = (f"{'off' if k % 2 else 'on'} {numeral(x)}pt" for k, x in enumerate(runs))
        options += f", dash pattern={' '.join(lengths)}"
    return options


def _hatched(gc: GraphicsContextBase, outline: str, bounds: tuple[float, ...]) -> str:
    """Return the hatching of an area, as tiles of one inch."""
    left, bottom, width, height = bounds
    tile = _segments(gc.get_hatch_path(), Affine2D().scale(INCH).translate(left, bottom))
    pen = f"draw={_colour(gc.get_hatch_color())}, line width={gc.get_hatch_linewidth():g}pt"
    across, up = (max(ceil(length / INCH) - 1, 0) for length in (width, height))
    return (
        rf"\begin{{scope}}\clip {outline}; \foreach \i in {{0,...,{across}}} "
        rf"\foreach \j in {{0,...,{up}}} \draw[{pen}, xshift=\i*{INCH}pt, yshift=\j*{INCH}pt] "
        rf"{' '.join(tile)};\end{{scope}}"
    )
