"""The page's map at each temperature, all on one sheet so that no state moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from hopmap.errors import LimitError
from hopmap.figures.formats.svg import to_svg
from hopmap.figures.geometry import Drawing, Edge, straight
from hopmap.figures.graphs.dynamics import Dynamics
from hopmap.figures.graphs.state_map import frames
from hopmap.figures.options import Options
from hopmap.figures.style import GREY, WHITE, Pen
from hopmap.figures.wording import typeset
from hopmap.models.firing import ZERO

_JUMPS = "Above T = 0 the arrows would be a hairball, so they are still those of"


@dataclass(frozen=True)
class Picture:
    """A map, and apart from it the notes that stood under it, which the page sets as text."""

    svg: str
    notes: str


def maps(dynamics: Dynamics, options: Options) -> list[Picture]:
    options = replace(options, title=None, caption=None, state=None)
    try:
        parts = list(map(_apart, frames(dynamics.network, options)))
    except LimitError:
        drawing, notes = _apart(frames(dynamics.network, replace(options, temperature=(ZERO,)))[0])
        firing = typeset(dynamics.net.statement("firing")).rpartition("; ")[2]
        warm = f"{_JUMPS} {notes.removesuffix('.')}; {firing}"
        parts = [(drawing, warm if t else notes) for t in options.temperature]
    sheet = _sheet([drawing for drawing, _ in parts])
    return [Picture(to_svg(sheet + drawing, embed_font=False), notes) for drawing, notes in parts]


def _apart(drawing: Drawing) -> tuple[Drawing, str]:
    notes = [*takewhile(lambda label: label.text[0].colour == GREY, reversed(drawing.labels))]
    words = " ".join(label.text[0].text for label in reversed(notes))
    return replace(drawing, labels=drawing.labels[: -len(notes)]), words


def _sheet(drawings: Sequence[Drawing]) -> Drawing:
    """Return an unseen diagonal that gives every drawing the same bounds."""
    bounds = sum(drawings, Drawing()).bounds
    return Drawing(rules=(Edge(straight(bounds.top_left, bounds.bottom_right), Pen(WHITE, 0)),))
