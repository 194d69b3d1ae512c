"""The page's map at each temperature, all on one sheet so that no state moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hopmap.figures.frame import framed
from hopmap.figures.geometry import Drawing, Edge, straight
from hopmap.figures.graphs.state_map import frames
from hopmap.figures.options import Options
from hopmap.figures.style import WHITE, Pen
from hopmap.figures.svg import to_svg
from hopmap.networks.network import Network


@dataclass(frozen=True)
class Picture:
    """A map, and apart from it its notes, which the page sets as text."""

    svg: str
    notes: str


def maps(network: Network, options: Options) -> list[Picture]:
    parts = frames(network, replace(options, state=None))
    drawings = [framed(part.drawing, part.legend, (), Options()) for part in parts]
    sheet = _sheet(drawings)
    return [
        Picture(to_svg(sheet + drawing, embed_font=False), " ".join(part.notes))
        for drawing, part in zip(drawings, parts, strict=True)
    ]


def _sheet(drawings: Sequence[Drawing]) -> Drawing:
    """Return an unseen diagonal that gives every drawing the same bounds."""
    bounds = sum(drawings, Drawing()).bounds
    return Drawing(rules=(Edge(straight(bounds.top_left, bounds.bottom_right), Pen(WHITE, 0)),))
