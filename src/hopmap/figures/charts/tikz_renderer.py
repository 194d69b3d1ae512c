"""A chart as TikZ. Matplotlib's own PGF backend would need a TeX installation to measure text."""

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.figure import Figure as Canvas
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Transform

from hopmap.figures import tikz
from hopmap.figures.dot import INCH
from hopmap.figures.geometry import Line, coordinates, numeral

_ANCHORS = {"left": ("base west", 0.0), "center": ("base", 0.5), "right": ("base east", 1.0)}


def tikz_chart(canvas: Canvas) -> str:
    """Return just the ``tikzpicture`` of a canvas on which one pixel is one point."""
    renderer = _Renderer()
    for artist in (*canvas.axes, *canvas.texts):
        artist.draw(renderer)
    return tikz.picture(renderer.commands)


class _Renderer(RendererBase):
    def __init__(self) -> None:
        super().__init__()
        self.commands: list[str] = []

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
        mtext: Text | None = None,
    ) -> None:
        """TeX's font has other widths, so a text is held at the end by which it is aligned."""
        side = mtext.get_horizontalalignment() if mtext and not angle else "left"
        anchor, share = _ANCHORS[side]
        x += share * self.get_text_width_height_descent(s, prop, False)[0]
        line = Line(s, size=prop.get_size_in_points(), bold=prop.get_weight() == "bold")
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
