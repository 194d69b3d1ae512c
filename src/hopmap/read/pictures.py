"""Pictures that are drawn with characters, or saved as plain PBM."""

import re
from collections import Counter
from itertools import groupby, pairwise
from typing import NamedTuple

from hopmap.errors import InputError
from hopmap.read.grammar import has_letter
from hopmap.read.plain import plain_text

Shape = tuple[int, int]


class Bitmap(NamedTuple):
    """Rows of 0 and 1, or of any marks of a state."""

    rows: list[str]
    label: str = ""

    def marks(self) -> str:
        if len(set(map(len, self.rows))) > 1:
            raise InputError("its rows differ in length. Give every row the same length.")
        return "".join(self.rows)


_WIDEST_GAP = 3
_INKS = "#*X@█■▓⬛O"
_PAPERS = " ._-·□░⬜O"
_VALUES = re.compile(r"(?i)\b[01](\.0*)?[ ,;\t]+[-+]?[01]\b|(?<![a-z] )\b[01]{3,}\b|\+[-+]{2}|-\+")
_QUOTED_ROW = re.compile(rf"""(?i)(["'])([{re.escape(_INKS + _PAPERS)}]{{2,}})\1(,\s*(?=\1))?""")
_VARIABLE = re.compile(r"""(\w+)(?:\[\w*\])*["']? *[=:][\s"'\[{(]*$""")


def read_pictures(text: str, shape: Shape | None = None) -> list[Bitmap] | None:
    """Return the pictures in a text, or None if it is not drawn.

    >>> read_pictures("#./.#"), read_pictures('T = ["##", ".#"]')
    ([Bitmap(rows=['10', '01'], label='')], [Bitmap(rows=['11', '01'], label='T')])
    """
    if is_pbm(text):
        return _read_pbm(text)
    text = _in_lines(text)
    return _read_drawn(text, ink, shape) if (ink := _ink_of(text)) else None


def is_drawn(text: str) -> bool:
    return bool(_ink_of(_in_lines(text)))


def _in_lines(text: str) -> str:
    """Give each row its line, where slashes part the rows or a program has them in quotes."""
    if "11" in text and not text.strip("1. \r\n"):  # As numbers, each row would have as many.
        counts = {line.count("1") for line in text.splitlines()} - {0}
        return text.replace("1", "#") if len(counts) > 1 else text
    if "/" in text and not text.rstrip("\r\n").strip("#Xx█■./ ;"):
        return "\n\n".join(text.replace(";", " ").split()).replace("/", "\n")
    if len(quoted := _QUOTED_ROW.findall(text)) > 1 and _ink_of("\n".join(x[1] for x in quoted)):
        return _QUOTED_ROW.sub(lambda row: f"\n{row[2]}" if row[3] else f"\n{row[2]}\n", text)
    return text


def _uncommented(text: str) -> str:
    return "\n".join(line.partition("#")[0] for line in text.splitlines())


def is_pbm(text: str) -> bool:
    """Return whether it begins as PBM does, and not as patterns that are named P1 and P2."""
    return bool(re.match(r"(?ims)\s*P1\s+[#\d](?!.*^ *P2\s)", text))


def _read_pbm(text: str) -> list[Bitmap]:
    pictures = []
    for image in _uncommented(text).upper().split("P1")[1:]:
        found = re.fullmatch(r"\s*(\d{1,6})\s+(\d{1,6})\s([01\s]*)", image)
        pixels = "".join(found[3].split()) if found else ""
        if not (found and 0 < len(pixels) == int(found[1]) * int(found[2])):
            raise InputError(
                "a PBM picture needs P1, its width and height, and a 0 or 1 per pixel."
            )
        pictures.append(Bitmap(pieces_of(pixels, int(found[1]))))
    return pictures


def pieces_of(marks: str, length: int) -> list[str]:
    return [marks[start : start + length] for start in range(0, len(marks), length)]


def _ink_of(text: str) -> str | None:
    """Return the character that marks an active unit, if the text holds drawn pictures."""
    lines = [line.rstrip() for line in text.upper().splitlines()]
    rows = {line for line in lines if line and not line.strip(_INKS + _PAPERS + "\t")}
    is_tall = any(a != b and {a, b} <= rows for a, b in pairwise(lines))
    if not is_tall and _VALUES.search(_uncommented(plain_text(text))):
        return None  # The ink is only in comments and rules.
    counts = Counter("".join(line for line in lines if line in rows))
    inks = [ink for ink in _INKS if counts[ink] > 1]
    # O is ink beside dots, and paper beside any other ink.
    return max(inks, key=lambda ink: (ink != "O", counts[ink]), default=None)


def _read_drawn(text: str, ink: str, shape: Shape | None) -> list[Bitmap]:
    """Read pictures parted by empty lines or by labels. Short rows end in inactive units."""
    lines = text.splitlines()
    kinds = _kinds_of_line([line.upper().rstrip() for line in lines], ink)
    kinds = _without_labels(lines, kinds, ink, shape)
    drawn = [line.upper() for line, is_row in zip(lines, kinds, strict=True) if is_row]
    has_paper = any(row.strip(ink + " ") for row in drawn)
    blocks = _blocks(lines, kinds)
    if shape and not has_paper:
        is_cut = any(len(rows) % shape[0] for rows, _ in blocks) or any(map(str.isspace, lines))
        blocks = (is_cut and _evenly_spaced(lines, kinds, shape)) or blocks
    elif not has_paper and {*map(len, drawn)} in ({len(x)} for x in lines if x.isspace()):
        raise InputError(
            "a line of spaces may be an empty row, or a gap between pictures. Give shape = "
            "[rows, columns], or draw it with '.'."
        )
    rows = _pixels([row.upper() for block in blocks for row in block.rows], has_paper)
    widest, heights = max(map(len, rows)), {len(block.rows) for block in blocks}
    height, width = shape or _stated_shape(lines, len(blocks[0].rows), widest)
    if widest > width or any(x % height if shape else x != height for x in heights):
        raise InputError(
            f"the pictures have {', '.join(map(str, sorted(heights)))} rows and up to "
            f"{widest} columns, but each must be {height} by {width}. Draw every "
            "row, with '.' for inactive units, or give shape = [rows, columns]."
        )
    bits = ["".join("1" if x == ink else "0" for x in row.ljust(width)) for row in rows]
    labels = [block.label for block in blocks for _ in block.rows]
    return [Bitmap(bits[i : i + height], labels[i]) for i in range(0, len(bits), height)]


def _blocks(lines: list[str], kinds: list[bool]) -> list[Bitmap]:
    """Return the runs of rows, with the titles above them, or below them if each has its own."""
    runs, titles = [], [""]
    for is_row, group in groupby(zip(lines, kinds, strict=True), key=lambda pair: pair[1]):
        texts = [line.rstrip() for line, _ in group]
        if is_row:
            runs.append(texts)
            titles.append("")
        else:
            titles[-1] = _title(texts)
    return list(map(Bitmap, runs, own_titles(titles)))


def own_titles(between: list[str]) -> list[str]:
    """Of the titles before, between and after some blocks, return the one of each."""
    are_below = len(between) > 2 and not between[0] and all(between[1:])
    return between[1:] if are_below else between[:-1]


def _title(lines: list[str]) -> str:
    """Return the last line of words or of a small number. In a program, that names a variable."""
    titles = (x for x in reversed(lines) if has_letter(x) or re.fullmatch(r"\d\d?", x.strip()))
    title = next(titles, "").strip(" :")
    named = _VARIABLE.search(title[:200])
    return named[1] if named else title


def _kinds_of_line(lines: list[str], ink: str) -> list[bool]:
    """Return whether each line is a row of a picture."""
    papers = _PAPERS.replace(ink, "")
    # Beside ink on dots, a row of dashes is a rule between pictures.
    used = set("".join(line for line in lines if ink in line and not line.strip(ink + papers)))
    papers = " " + "".join(used - {ink}) if used - {ink, " "} else papers
    kinds = [bool(x) and not x.strip(ink + papers) and (x != "O" or x in used) for x in lines]
    for number, (line, is_row) in enumerate(zip(lines, kinds, strict=True), 1):
        is_mostly_drawn = sum(map(line.count, (ink, ".", "\t"))) > len(line) / 2 > 1
        has_own_paper = ink in line[1:] and len(set(line)) == 2 and not line.isalpha()
        if (is_mostly_drawn or has_own_paper) and not is_row:
            odd = line.strip(ink + papers)[0]
            raise InputError(f"line {number}: {odd!r} is not a pixel. Use '{ink}' and '.' alone.")
    if not any(kinds):
        raise InputError(f"no line is a row of a picture. Use '{ink}' and '.' alone.")
    return kinds


def _without_labels(
    lines: list[str], kinds: list[bool], ink: str, shape: Shape | None
) -> list[bool]:
    """Tell the label X from a short row: by the heights, or by dots filling out all other rows."""
    drawn = {i: line.upper().rstrip() for i, line in enumerate(lines) if kinds[i]}
    letters = {i for i, row in drawn.items() if len(row.strip()) == 1 and row.strip().isalpha()}
    others = [row for i, row in drawn.items() if i not in letters]
    are_whole = len(set(map(len, others))) == 1 and bool("".join(others).strip(ink + " "))
    if not are_whole:  # Then only a first row that has no label above it is in doubt.
        letters = {i for i in letters if not i or not (kinds[i - 1] or has_letter(lines[i - 1]))}
    labelled = [i in drawn and i not in letters for i in range(len(lines))]

    def fits(reading: list[bool]) -> bool:
        heights = {len(list(run)) for is_row, run in groupby(reading) if is_row}
        return not any(x % shape[0] for x in heights) if shape else len(heights) == 1

    if not (letters and others and fits(labelled)):
        return kinds
    if not fits(kinds) or are_whole:
        return labelled
    if shape or len(first := drawn[min(letters)]) > 1:
        return kinds
    raise InputError(f"the first '{first}' may be a label or a row. Give shape = [rows, columns].")


def _evenly_spaced(lines: list[str], kinds: list[bool], shape: Shape) -> list[Bitmap]:
    """On spaces, an empty row looks like a gap and a lone X like a label: the spacing must tell."""
    height, width = shape
    drawn = {i for i, is_row in enumerate(kinds) if is_row}
    letters = {i for i in drawn if len(lines[i]) == 1 and lines[i].isalpha()}
    padded = {i for i, line in enumerate(lines) if line.isspace() and len(line) >= width}
    allowed = drawn | {i for i, line in enumerate(lines) if not line.strip()}
    rows = (drawn | padded) - letters or drawn
    readings: dict[range, int] = {}
    for gap in range(_WIDEST_GAP + 1):
        for top in range(min(rows) - height + 1, min(rows) + 1):
            starts = range(top, max(rows) + 1, height + gap)
            covered = {start + i for start in starts for i in range(height)}
            if rows <= covered <= allowed and all(i + 1 in starts for i in letters - covered):
                readings[starts] = gap
    # Pictures are taken to touch only if nothing else fits.
    likely = [starts for starts, gap in readings.items() if gap] or list(readings)
    if len(likely) > 1:
        raise InputError(
            "an empty line may be a picture's first row or its last. Draw it with '.'."
        )
    return [
        Bitmap([line.rstrip() for line in lines[start : start + height]], _title(lines[end:start]))
        for starts in likely
        for end, start in zip([0, *(start + height for start in starts)], starts, strict=False)
    ]


def _pixels(rows: list[str], has_paper: bool) -> list[str]:
    """Return the rows without their indent, and without spaces between their pixels."""
    if not has_paper:
        return rows
    indent = min(len(row) - len(row.lstrip()) for row in rows)
    rows = [row[indent:] for row in rows]
    if max(map(len, rows)) > 2 and not any(row[1::2].strip() for row in rows):
        rows = [row[::2] for row in rows]
    if all(" " in row.strip() for row in rows):
        raise InputError("these may be pictures side by side. Put each below the one before.")
    return rows


def _stated_shape(lines: list[str], height: int, width: int) -> Shape:
    """A first line such as ``5 4 2`` gives the sides, in either order, and then the count."""
    words = next(filter(str.strip, lines)).split()
    if len(words) in (2, 3) and all(x.isdecimal() and len(x) < 4 for x in words):
        first, second = int(words[0]), int(words[1])
        return height, {first: second, second: first}.get(height, width)
    return height, width
