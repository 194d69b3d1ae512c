"""The rows of a pasted matrix, freed from the markup of whatever printed it."""

import re
from dataclasses import dataclass

from hopmap.errors import InputError
from hopmap.notation.numbers import shortened
from hopmap.notation.plain import plain_text

COMMENT = r"(?:^|(?<=\s))(?:#(?![A-Z/0]+[!?]|N/A)|%|//).*$"
"""A remark to the end of its line; a spreadsheet's #DIV/0! is none."""

_REWRITES = (
    # Comments, rules and the lines that a program prints around its matrix.
    (rf"(?m)^ *(```|sep=).*$|{COMMENT}|^[-+=:| ─]*[-=─]{{3}}[-+=:| ─]*$", ""),
    (r"(?m)^\s*\[\d+ rows x \d+ columns\]\s*$|^\s*\d+[*x]\d+ .*$|,?\s*dtype\s*[=:]\s*[\w.]+", ""),
    (r"np\.\w+\(([-+\d.e]+)\)|\*\*([^*|]+)\*\*", r"\1\2"),
    (r"Fraction\((-?\d+), *(\d+)\)", r"\1/\2"),
    # R's headings, and the brackets that SymPy draws.
    (r"\[,(\d+)\]|\[(\d+),\]", r"unit\1\2"),
    (r"[⎡⎢⎣⎤⎥⎦⎛⎜⎝⎞⎟⎠]", " "),
    # LaTeX.
    (r"\\(begin|end)\{(equation|align|center|table)\*?\}", " "),
    (r"\\(hline|toprule|midrule|bottomrule)", ""),
)
_WITHOUT_NUMBERS = str.maketrans("", "", "0123456789+-.eE,; \t\n")
_ENVIRONMENT = re.compile(
    r"\\begin\{(\w+)\*?\}(?:\[\w\]|\{[^{}]*\})?(.*?)\\end\{\1\*?\}", re.DOTALL
)
_FIRST_BRACKET = re.compile(r"[\[{]|\((?=\s*(\(|[-+]?[\d.]+[\s,;]+[-+\d.]))")
_CALL = r"(?:[A-Za-z][\w.]*\s*\(\s*)?"
_FACTOR = r"\(?([-+]?(?:10\^\{?-?\d+\}?|[\d.,/]+(?:e[-+]?\d+)?))\)?"
_CHANGED_NAME = re.compile(r"[-\d./* ]+[A-Za-z]\w*|\w+(\^T|\^\{?-1\}?|\.T| *[*/] *\d+)")


@dataclass(frozen=True)
class Pasted:
    """Lines of cells, times a factor. Unless `is_enclosed`, headings may be among them."""

    lines: list[str]
    factor: str = "1"
    is_enclosed: bool = False
    is_transposed: bool = False


def stripped(text: str) -> Pasted:
    """Return the rows in MATLAB, NumPy, pandas, R, LaTeX, Mathematica, Markdown or CSV text."""
    text = "\n".join(plain_text(text).splitlines())
    if not (text.translate(_WITHOUT_NUMBERS) or ".." in text or "--" in text):
        return Pasted(text.splitlines())  # No markup, as in most files of a million entries.
    if re.search(r"\.\.\.(?!\n\s*[-+\d])|[…⋮⋯⋱]|\\[cvdl]?dots|(?<!\S)\.\.(?!\S)", text):
        raise InputError(
            "entries are left out ('...'). Print the whole matrix; in NumPy, with W.tolist()."
        )
    if re.search(r"Columns? \d+ (through|and|to) \d+|  \\\n", text):
        raise InputError("the columns are printed in several parts. Print each row on one line.")
    text = text.replace("...\n", " ")
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    if match := _ENVIRONMENT.search(text):
        rows = re.split(r"\\\\(?:\[[^]]*\])?|\\newline|\\cr", match[2])
        lines = [" ".join(row.split()).replace("&", "\t") for row in rows]
        return _framed(text, match.start(), match.end(), lines, "matrix" in match[1])
    if span := _bracketed(text):
        body = text[span[0] : span[1]]
        groups = re.findall(r"[\[{]([^\[\]{}]*)[\]}]", body) or re.findall(r"\(([^()]*)\)", body)
        lines = [" ".join(group.split()) for group in groups]
        return _framed(text, *span, lines if groups[1:] else re.split("[;\n]", groups[0]), True)
    if scaled := re.search(rf"(?m)^\s*{_FACTOR} *\* *$", text):  # MATLAB's common factor.
        return Pasted(text[scaled.end() :].splitlines(), scaled[1])
    return Pasted(re.sub(r"^\s*\w+ *=", "", text).splitlines())


def _bracketed(text: str) -> tuple[int, int] | None:
    """Return the span of the brackets, if they hold the matrix and not just a part of a title."""
    for opening in _FIRST_BRACKET.finditer(text):
        mark = opening[0]
        end = text.rfind({"[": "]", "{": "}", "(": ")"}[mark]) + 1
        first = re.match(r"[\[{(\s]*([^\]})]*)", text[opening.start() :])
        is_title = "\n" in text[:end].partition("]")[2] and not (
            first and re.search(r"\d", first[1])
        )
        if end <= opening.start():
            raise InputError(f"a '{mark}' is never closed. Paste the whole matrix.")
        if not is_title and not re.search(r"\n.*\d[\s,;]+[-+]?\d", text[end:]):
            return opening.start(), end
    return None


def _framed(text: str, start: int, end: int, lines: list[str], is_enclosed: bool) -> Pasted:
    """Read what stands around the brackets: a name, a call, a factor, a transposition."""
    head = re.split("[=:]", text[:start])[-1].strip().rpartition("\n")[2]
    tail = text[end:].strip().partition("\n")[0]
    before = re.fullmatch(rf"(?:{_FACTOR}|(-))?\s*\*?\s*{_CALL}[(\[]?", head)
    after = re.fullmatch(rf"[)\]\s]*('|\.T|\^T)?\s*(?:\.?([*/])\s*{_FACTOR})?[\s;,.)]*", tail)
    on_own_line = re.search(r"\n\s*$", text[:start]) and not head.endswith("*")
    if not after or not (before or on_own_line):
        raise InputError(
            f"cannot tell what '{shortened(tail if not after else head)}' does to the matrix. "
            "Paste the matrix alone, or with a plain number as its factor."
        )
    _refuse_changes(text[:start], text[end:])
    factor = (before[1] or f"{before[2] or ''}1") if before else "1"
    if after[2]:
        factor = f"({factor}){after[2]}({after[3]})"
    return Pasted(lines, factor, is_enclosed, bool(after[1]))


def _refuse_changes(before: str, after: str) -> None:
    """In ``3W = [...]``, or with ``W = W/2`` below them, the brackets do not hold W."""
    name = before.rpartition("=")[0].rpartition("\n")[2].partition("=")[0].strip()
    named = rf"\b{re.escape(name)}\b"
    later = name and re.search(rf"{named} *([(\[].*[)\]])? *[-+*/]?=.*|fill_diagonal.*", after)
    if later or _CHANGED_NAME.fullmatch(name):
        raise InputError(
            f"cannot tell what '{shortened(later[0] if later else name)}' does to the matrix. "
            "Paste the weights as they are in the end."
        )
