"""The one font of every figure, taken from matplotlib's wheel so that no machine differs."""

import io
import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

FAMILY = "DejaVu Sans"
_EM = 2048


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
    return size * sum(advances.get(character, 1.0) for character in text)


def has_glyphs(text: str) -> bool:
    return all(character.isspace() or character in _advances(False) for character in text)


def font_subset(text: str, bold: bool) -> bytes:
    """Return a TrueType font of a few kilobytes that holds just the characters of `text`."""
    from fontTools import subset

    options = subset.Options(hinting=False, name_IDs=[0, 1, 2])
    options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH", "kern"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=text)
    with subset.load_font(_font_file(bold), options, dontLoadGlyphNames=True) as font:
        subsetter.subset(font)
        font.save(stream := io.BytesIO())
    return stream.getvalue()
