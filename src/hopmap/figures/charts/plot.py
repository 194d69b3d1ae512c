"""Curves on one pair of axes, told apart without colour, and their legend."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from hopmap.figures.geometry import Line
from hopmap.figures.style import BLUE, GREEN, GREY, INK, ORANGE, WHITE

_MOST_MARKERS = 26


@dataclass(frozen=True)
class Stroke:
    """How a curve is told from the others: by its dashes and its marker, and only then colour."""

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
    Stroke(ORANGE, (), "v"),
    Stroke(BLUE, (4, 1.6), "o", hollow=True),
    Stroke(INK, (1, 1.4), "s"),
    Stroke(GREEN, (5, 1.4, 1, 1.4), "^", hollow=True),
)
THE_REST = Stroke(GREY, width=0.9)
RULE = Stroke(GREY, (1.4, 3), width=1)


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
