"""Patterns drawn with characters, or saved as plain PBM. A picture is its rows of 0 and 1."""

import re
from collections import Counter
from itertools import groupby, pairwise

from hopmap.errors import InputError
from hopmap.read.plain import plain_text

Shape = tuple[int, int]
Picture = list[str]

_INKS = "#*X@█■▓O"
_PAPERS = " ._-·□░O"
_VALUES = re.compile(r"(?i)\b[01](\.0*)?[ ,;\t]+[-+]?[01]\b|(?<![a-z] )\b[01]{3,}\b|\+[-+]{2}|-\+")


def is_pbm(text: str) -> bool:
    return bool(re.match(r"(?is)\s*P1\s+[#\d](?!.*^ *P2\s)", text, re.MULTILINE))


def read_pbm(text: str) -> list[Picture]:
    pictures = []
    for image in re.split("P1", re.sub("#.*", "", text), flags=re.IGNORECASE)[1:]:
        match = re.fullmatch(r"\s*([1-9]\d{0,5})\s+(\d{1,6})\s([01\s]*)", image)
        pixels = "".join(match[3].split()) if match else ""
        if not match or len(pixels) != int(match[1]) * int(match[2]):
            raise InputError(
                "a PBM picture needs P1, its width and height, and a 0 or 1 per pixel."
            )
        pictures.append(re.findall(f".{{{match[1]}}}", pixels))
    return pictures


def ink_of(text: str) -> str | None:
    """Return the character that marks an active unit, if the text holds drawn pictures."""
    lines = [line.rstrip() for line in text.upper().splitlines()]
    rows = {line for line in lines if line and not line.strip(_INKS + _PAPERS + "\t")}
    is_tall = any(a != b and {a, b} <= rows for a, b in pairwise(lines))
    if not is_tall and _VALUES.search(re.sub("#.*", "", plain_text(text))):
        return None  # The ink is only in comments and rules.
    counts = Counter("".join(line for line in lines if line in rows))
    inks = [ink for ink in _INKS if counts[ink] > 1]
    # O is ink beside dots, and paper beside any other ink.
    return max(inks, key=lambda ink: (ink != "O", counts[ink]), default=None)


def read_drawn(text: str, ink: str, shape: Shape | None) -> list[Picture]:
    """Read pictures parted by empty lines or by labels. Short rows end in inactive units."""
    lines = [line.rstrip() for line in text.upper().splitlines()]
    papers = _PAPERS.replace(ink, "")
    # Beside ink on dots, a row of dashes is a rule between pictures.
    used = set("".join(line for line in lines if ink in line and not line.strip(ink + papers)))
    papers = " " + "".join(used - {ink}) if used - {ink, " "} else papers

    def is_row(line: str) -> bool:
        return bool(line) and not line.strip(ink + papers) and (ink != "#" or line != "O")

    for number, line in enumerate(lines, 1):
        is_mostly_drawn = line.count(ink) + line.count(".") > len(line) / 2 > 1
        if not is_row(line) and (is_mostly_drawn or (ink in line and "\t" in line)):
            odd = line.strip(ink + papers)[0]
            raise InputError(f"line {number}: {odd!r} is not a pixel. Use '{ink}' and '.' alone.")
    blocks = [list(block) for drawn, block in groupby(lines, is_row) if drawn]
    rows = [row for block in blocks for row in block]
    has_paper = any(row.strip(ink + " ") for row in rows)
    indent = min(len(row) - len(row.lstrip()) for row in rows) if has_paper else 0
    rows = [row[indent:] for row in rows]
    if max(map(len, rows)) > 2 and has_paper and not any(r[1::2].strip() for r in rows):
        rows = [row[::2] for row in rows]
    if has_paper and all(" " in row.strip() for row in rows):
        raise InputError("these may be pictures side by side. Put each below the one before.")
    height, width = shape or _stated_shape(lines, len(blocks[0]), max(map(len, rows)))
    heights = {len(block) for block in blocks}
    if max(map(len, rows)) > width or (len(rows) % height if shape else heights != {height}):
        raise InputError(
            f"the pictures have {', '.join(map(str, sorted(heights)))} rows and up to "
            f"{max(map(len, rows))} columns, but each must be {height} by {width}. Draw every "
            "row, with '.' for inactive units, or give shape = [rows, columns]."
        )
    bits = ["".join("01"[mark == ink] for mark in row.ljust(width)) for row in rows]
    return [bits[start : start + height] for start in range(0, len(bits), height)]


def _stated_shape(lines: list[str], height: int, width: int) -> Shape:
    """A first line such as ``5 4 2`` gives the sides, in either order, and then the count."""
    header = re.fullmatch(r"\s*(\d{1,3})\s+(\d{1,3})(\s+\d+)?", next(filter(None, lines)))
    if header and height in (sides := [int(header[1]), int(header[2])]):
        sides.remove(height)
        return height, sides[0]
    return height, width
