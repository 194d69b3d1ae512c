"""The colours, outlines and pens that every figure shares. All stay distinct in greyscale."""

from dataclasses import dataclass
from typing import Literal

INK = "#1f2933"
SLATE = "#4a5561"
GREY = "#66707a"
PALE_GREY = "#aeb5bd"
GRID = "#e3e6ea"
MIST = "#f3f4f6"
WHITE = "#ffffff"
BLUE = "#14508c"
MID_BLUE = "#9cc3ea"
PALE_BLUE = "#e6f0fa"
ORANGE = "#b35400"
MID_ORANGE = "#ffdcae"
PALE_ORANGE = "#fff5e6"
GREEN = "#1b6e45"
PALE_GREEN = "#bfe6cf"
NAVY = "#0b2545"
AMBER = "#e8912d"
PLUM = "#9a2f72"
TEAL = "#1f8a82"

SHADES = (NAVY, AMBER, PLUM, PALE_GREEN, TEAL, WHITE)
"""Fills that differ in lightness, and most from their neighbours."""

Dash = Literal["solid", "dashed", "dotted"]
Outline = Literal["rounded", "octagon", "circle", "box"]


@dataclass(frozen=True)
class Pen:
    colour: str = INK
    width: float = 1.2
    dash: Dash = "solid"

    @property
    def pattern(self) -> tuple[float, ...]:
        """The lengths of a dash and of the gap after it."""
        length = max(self.width, 1.4)
        return {"solid": (), "dashed": (3 * length, 1.6 * length), "dotted": (1.4, 3.2)}[self.dash]


@dataclass(frozen=True)
class Look:
    """How a node is drawn. The name is its class in SVG and its style in TikZ."""

    name: str
    shape: Outline
    fill: str
    pen: Pen
    double: bool = False


TRANSIENT = Look("transient", "rounded", WHITE, Pen(GREY, 1))
WANTED = Look("wanted", "rounded", MID_BLUE, Pen(BLUE, 1.3), double=True)
NEGATIVE = Look("negative", "rounded", PALE_BLUE, Pen(BLUE, 2.6))
SPURIOUS = Look("spurious", "octagon", MID_ORANGE, Pen(ORANGE, 2.4))
TIED = Look("tied", "octagon", PALE_ORANGE, Pen(ORANGE, 1.6, "dashed"))
CYCLING = Look("cycling", "box", MIST, Pen(INK, 2.2))
LOST = Look("lost", "rounded", WHITE, Pen(BLUE, 1.6, "dashed"))
START = Look("start", "rounded", PALE_GREEN, Pen(GREEN, 2.6, "dotted"))
UNIT = Look("unit", "circle", MIST, Pen(INK, 1.4))
HIDDEN = Look("hidden", "circle", WHITE, Pen(INK, 1.4, "dashed"))
