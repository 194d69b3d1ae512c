"""TOML text to tables. For the commonest slips, the message shows the corrected line."""

import re
import tomllib
from decimal import Decimal
from typing import Any

from hopmap.errors import InputError
from hopmap.read.numbers import shortened

_TYPOGRAPHY = str.maketrans("“”„‘’−–\u00a0", '"""\'\'-- ')
_STRING_OR_COMMENT = r'"(?:[^"\\]|\\.)*"' + r"|'[^']*'|#.*"
_BARE_VALUE = re.compile(
    rf"{_STRING_OR_COMMENT}|[\w-]+\s*=|(?P<bare>[^\s,\[\]{{}}\"'#][^,\[\]{{}}#]*)"
)
_COMMA_NUMBER = r"[-+]?\d+(?:,\d+)?"
_COMMA_LIST = re.compile(rf"\[\s*{_COMMA_NUMBER}(?:[,;]\s+{_COMMA_NUMBER})+\s*\]")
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


def _advice(text: str, fault: str) -> str:
    lines = text.split("\n")
    place = re.search(r"at line (\d+)", fault)
    number = int(place[1]) if place else len(text.rstrip().split("\n"))
    line = lines[number - 1].rstrip()
    mended = _mended(line) if len(line) < 1000 else line
    rest = _fault("\n".join([*lines[: number - 1], mended, *lines[number:]]))
    later = re.search(r"at line (\d+)", rest)
    if mended != line and (not rest or (later and int(later[1]) > number)):
        unseen = " (it holds a no-break space)" if "\u00a0" in line else ""
        return f"line {number} is not valid TOML{unseen}. Write it as:\n    {mended.strip()}"
    reason = fault.partition(" (at ")[0].partition(";")[0]
    remedy = "Put text, states and fractions in quotes, and close every bracket."
    if re.search("overwrite|twice", reason):
        remedy = "Give each key once, and begin each question with [[question]]."
    elif line.startswith("```"):
        remedy = "Remove the lines of ``` around the text."
    elif "\r" in line:
        remedy = "Its lines end in CR alone. Save it with Unix or Windows line ends."
    return f"line {number} is not valid TOML ({reason}): {shortened(line)}\n{remedy}"


def _mended(line: str) -> str:
    line = re.sub(r"^(\s*\w+)\s*:", r"\1 =", line.translate(_TYPOGRAPHY))
    line = re.sub(r'"([^"]*\\[^"\\nu][^"]*)"', r"'\1'", line)
    line = re.sub(r"(=\s*[-+]?\d+),(\d+)(?=\s*(?:$|#|\}|,\s*\w+\s*=))", r"\1.\2", line)
    if match := re.fullmatch(r"(\s*\w+\s*=\s*)([^\s\"'\[{][^#]*?)(\s*#.*)?", line):
        return f"{match[1]}{_quoted(match[2])}{match[3] or ''}"
    if match := re.fullmatch(r"(\s*\w+\s*=\s*)(\[[^\"'#,]*\d[\s;]+[-\d][^\"'#,]*\]);?", line):
        return f'{match[1]}"{match[2]}"'
    line = _COMMA_LIST.sub(_with_points, line)
    return _BARE_VALUE.sub(lambda m: _quoted(m["bare"]) if m["bare"] else m[0], line)


def _quoted(value: str) -> str:
    bare = value.rstrip()
    for candidate in (bare, bare.lower(), re.sub(r"^([-+]?)\.", r"\g<1>0.", bare)):
        if not _fault(f"x = {candidate}"):
            return candidate + value[len(bare) :]
    return f'"{bare}"{value[len(bare) :]}'


def _with_points(numbers: re.Match[str]) -> str:
    return re.sub(r"(?<=\d),(?=\d)", ".", numbers[0]).replace(";", ",")


def with_decimal_points(text: str) -> tuple[str, str] | None:
    """If lists such as ``[0,5, 1]`` may hold decimal commas, return mended text and advice."""
    lines = text.split("\n")
    mended = [_COMMA_LIST.sub(_with_points, x) if _NUMERIC_LINE.match(x) else x for x in lines]
    changed = [number for number, line in enumerate(lines) if line != mended[number]]
    if not changed:
        return None
    return "\n".join(mended), (
        f"line {changed[0] + 1}: in TOML a comma always separates numbers. Put a space after each "
        f"comma that does so, or write decimals with a point:\n    {mended[changed[0]].strip()}"
    )
