"""TOML, with messages that show the corrected line for the commonest slips."""

import re
import tomllib
from decimal import Decimal
from typing import Any

from hopmap.errors import InputError
from hopmap.read.plain import Respellings, has_any, respelled, shortened

_TYPOGRAPHY = str.maketrans("“”„‘’−–\u00a0", '"""\'\'-- ')
_STRING_OR_COMMENT = r'"(?:[^"\\]|\\.)*"' + r"|'[^']*'|#.*"
_BARE_VALUE = rf"{_STRING_OR_COMMENT}|[\w-]+\s*=|(?P<bare>[^\s,\[\]{{}}\"'#][^,\[\]{{}}#]*)"
_COMMA_NUMBER = r"[-+]?\d+(?:,\d+)?"
_DECIMAL_COMMAS: Respellings = (
    (
        rf"\[\s*{_COMMA_NUMBER}(?:[,;]\s+{_COMMA_NUMBER})+\s*\]",
        lambda found: respelled(found[0], [(r"(?<=\d),(?=\d)", "."), (";", ",")]),
    ),
)
_NUMERIC_LINE = re.compile(r"\s*(\[|(weights|thresholds|biases|inputs|start)\s*=)", re.IGNORECASE)


def parse_toml(text: str) -> dict[str, Any]:
    """Return the tables in `text`. Decimals keep the digits that were written."""
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(_advice(text, str(error))) from None


def _fault(text: str) -> str:
    try:
        tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        return str(error)
    return ""


def _line_of(fault: str) -> int:
    place = re.search(r"at line (\d+)", fault)
    return int(place[1]) if place else 0


def _advice(text: str, fault: str) -> str:
    lines = text.split("\n")
    number = _line_of(fault) or len(text.rstrip().split("\n"))
    line = lines[number - 1].rstrip()
    mended = _mended(line) if len(line) < 1000 else line
    rest = _fault("\n".join([*lines[: number - 1], mended, *lines[number:]]))
    if mended != line and (not rest or _line_of(rest) > number):
        unseen = " (it holds a no-break space)" if "\u00a0" in line else ""
        return f"line {number} is not valid TOML{unseen}. Write it as:\n    {mended.strip()}"
    reason = fault.partition(" (at ")[0].partition(";")[0]
    remedy = "Put text, states and fractions in quotes, and close every bracket."
    if has_any(reason, ("overwrite", "twice")):
        remedy = "Give each key once, and begin each question with [[question]]."
    elif line.startswith("```"):
        remedy = "Remove the lines of ``` around the text."
    elif "\r" in line:
        remedy = "Its lines end in CR alone. Save it with Unix or Windows line ends."
    return f"line {number} is not valid TOML ({reason}): {shortened(line)}\n{remedy}"


def _mended(line: str) -> str:
    slips: Respellings = (
        (r"^(\s*\w+)\s*:", r"\1 ="),
        (r'"([^"]*\\[^"\\nu][^"]*)"', r"'\1'"),  # Backslashes, as in LaTeX and Windows.
        (r"(=\s*[-+]?\d+),(\d+)(?=\s*(?:$|#|\}|,\s*\w+\s*=))", r"\1.\2"),
        (r"^(\s*\w+\s*=\s*)([^\s\"'\[{][^#]*)", lambda found: found[1] + _quoted(found[2])),
        (r"^(\s*\w+\s*=\s*)(\[[^\"'#,]*\d[\s;]+[-\d][^\"'#,]*\]);?$", r'\1"\2"'),  # MATLAB.
        *_DECIMAL_COMMAS,
        (_BARE_VALUE, lambda found: _quoted(found["bare"]) if found["bare"] else found[0]),
    )
    return respelled(line.translate(_TYPOGRAPHY), slips)


def _quoted(value: str) -> str:
    bare = value.rstrip()
    for candidate in (bare, bare.lower(), respelled(bare, [(r"^([-+]?)\.", r"\g<1>0.")])):
        if not _fault(f"x = {candidate}"):
            return candidate + value[len(bare) :]
    return f'"{bare}"{value[len(bare) :]}'


def with_decimal_points(text: str) -> tuple[str, str] | None:
    """If lists such as ``[0,5, 1]`` may hold decimal commas, return mended text and advice."""
    lines = text.split("\n")
    mended = [respelled(x, _DECIMAL_COMMAS) if _NUMERIC_LINE.match(x) else x for x in lines]
    changed = [number for number, line in enumerate(lines) if line != mended[number]]
    if not changed:
        return None
    return "\n".join(mended), (
        f"line {changed[0] + 1}: in TOML a comma always separates numbers. Put a space after each "
        f"comma that does so, or write decimals with a point:\n    {mended[changed[0]].strip()}"
    )
