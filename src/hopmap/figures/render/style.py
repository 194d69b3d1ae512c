"""The colours, the kinds of pen and outline, and the one font that every figure shares.

All stay distinct in greyscale. The font is taken from Matplotlib's wheel, so no machine differs.
"""

import io
import json
import re
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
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


FAMILY = "DejaVu Sans"
SCRIPT = re.compile("([_^])\u2060\\((.*?)\\)\u2060")
"""An index or an exponent. Unseen marks tell it from what users write."""
SCRIPT_SIZE = 0.75
_EM = 2048


def script(mark: str, text: str) -> str:
    """Return text to be lowered, for the `mark` ``_``, or raised, for ``^``."""
    return f"{mark}\u2060({flattened(text)})\u2060"


def flattened(text: str) -> str:
    """Return a line as plain text, in which an exponent is written ``^(x)``."""
    return text.replace("\u2060", "")


@cache
def font_folder() -> Path:
    """Find the fonts without paying for importing matplotlib."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin, "matplotlib is a dependency"
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"


def _font_file(bold: bool) -> Path:
    return font_folder() / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")


@cache
def _advances(bold: bool) -> dict[str, float]:
    """Read the font's widths from a table, so that a graph is built without the font itself."""
    table = json.loads(Path(__file__).with_name("widths.json").read_bytes())
    by_width = table["bold" if bold else "normal"]
    return {mark: int(width) / _EM for width, marks in by_width.items() for mark in marks}


def text_width(text: str, size: float, bold: bool = False) -> float:
    """Return the width in points. A character that the font lacks counts as a full square."""
    advances = _advances(bold)
    level, small = SCRIPT.sub("", text), "".join(inner for _, inner in SCRIPT.findall(text))
    full, scripted = (sum(advances.get(mark, 1.0) for mark in part) for part in (level, small))
    return size * (full + SCRIPT_SIZE * scripted)


def has_glyphs(text: str) -> bool:
    return all(character.isspace() or character in _advances(False) for character in text)


def font_subset(text: str, bold: bool) -> bytes:
    """Return a TrueType font of a few kilobytes that holds just the characters of `text`.

    It is built from their outlines: importing ``fontTools.subset`` takes longer than a whole map.
    """
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.recordingPen import DecomposingRecordingPen
    from fontTools.pens.ttGlyphPen import TTGlyphPen
    from fontTools.ttLib import TTFont

    with TTFont(_font_file(bold), lazy=True) as font:
        known, shapes, glyphs = font.getBestCmap(), font.getGlyphSet(), {}
        names = {code: known[code] for code in sorted(map(ord, set(text))) if code in known}
        for name in (".notdef", *names.values()):
            outline, pen = DecomposingRecordingPen(shapes), TTGlyphPen(None)
            shapes[name].draw(outline)
            outline.replay(pen)
            glyphs[name] = pen.glyph()
        ascent, descent = font["hhea"].ascent, font["hhea"].descent
        subset = FontBuilder(_EM)
        head = font["head"]
        subset.updateHead(created=head.created, modified=head.modified, macStyle=head.macStyle)
        subset.setupGlyphOrder(list(glyphs))
        subset.setupCharacterMap(names)
        subset.setupGlyf(glyphs)
        subset.setupHorizontalMetrics({name: font["hmtx"][name] for name in glyphs})
        subset.setupHorizontalHeader(ascent=ascent, descent=descent)
        notice = font["name"].getDebugName(0)
        subset.setupNameTable({"copyright": notice, "familyName": FAMILY}, mac=False)
        subset.font["OS/2"] = font["OS/2"]
        subset.setupPost(keepGlyphNames=False)
    subset.font.recalcTimestamp = False
    subset.save(stream := io.BytesIO())
    return stream.getvalue()
