"""The rows of a pasted matrix, freed from the markup of whatever printed it."""

import re
from dataclasses import dataclass

from hopmap.errors import InputError
from hopmap.read.numbers import shortened
from hopmap.read.plain import OPTIONS, plain_text

COMMENT = r"(?:^|(?<=\s))(?:#(?![A-Z/0]+[!?]|N/A)|%|//).*$"
"""A remark to the end of its line; a spreadsheet's #DIV/0! is none."""

WRAPPER = r"(?:\w{1,9}\.)?(?:(?:as)?array|\w{0,16}[Mm]atrix|mat|tensor|DataFrame)"
"""The calls that leave a matrix as it is."""

_REFUSALS = (
    (
        r"\.\.\.(?!\n\s*[-+\d])|[…⋮⋯⋱]|\\[cvdl]?dots|(?<!\S)\.\.(?!\S)",
        "entries are left out ('...'). Print the whole matrix; in NumPy, with W.tolist().",
    ),
    (
        r"Columns? \d+ (through|and|to) \d+|  \\\n",
        "the columns are printed in several parts. Print each row on one line.",
    ),
)
_REWRITES = (
    # Comments, rules and the lines that a program prints around its matrix.
    (rf"(?m)^ *(```|sep=).*$|{COMMENT}|^(?=.*[-=─]{{3}})[-+=:| ─]*$|^Out ?\[\d+\].*?[:=]", ""),
    (r"(?m)^ *\[\d+ rows x \d+ columns\] *$|^ *\d+[*x]\d+ .*$|,?\s{0,3}dtype ?[=:] ?[\w.]+", ""),
    (r"np\.\w+\(([-+\d.e]+)\)|\*\*([^*|]+)\*\*", r"\1\2"),
    (r"Fraction\((-?\d+), *(\d+)\)", r"\1/\2"),
    # R's headings, and the brackets that SymPy draws.
    (r"\[,(\d+)\]|\[(\d+),\]", r"unit\1\2"),
    (r"[⎡⎢⎣⎤⎥⎦⎛⎜⎝⎞⎟⎠]", " "),
    # LaTeX.
    (r"\\(begin|end)\{(equation|align|center|table)\*?\}", " "),
)
_WITHOUT_NUMBERS = str.maketrans("", "", "0123456789+-.eE,; \t\n")
_ENVIRONMENT = re.compile(rf"(?s)\\begin\{{(\w+\*?)\}}{OPTIONS}((?:(?!\\begin).)*?)\\end\{{\1\}}")
_FIRST_BRACKET = re.compile(r"[\[{]|\((?=\s*(\(|[-+]?[\d.]+[\s,;]+[-+\d.]))")
_ROW, _TUPLE = re.compile(r"[\[{]([^\[\]{}]*)[\]}]"), re.compile(r"\(([^()]*)\)")
_BETWEEN_ROWS = re.compile(r"[\s,;]*(and )?|[ ,;]*\n ?[^\W\d][\w (),:^]*[=:] *")
_FACTOR = r"\(?([-+]?(?:10\^\{?-?\d+\}?|[\d.,/]+(?:e[-+]?\d+)?))\)?"
_CHANGED_NAME = re.compile(r"[-\d./* ]+[A-Za-z]\w*|\w+(\^[Tt]|[ᵀ']|\^\{?-1\}?|\.T| ?[-+*/] ?\w\d*)")
_OPERATION = re.compile(
    r"(?m)\} *// *(?!\w+Form)\w+|\] *// *\d+|^ *[*/^] *[\w./]+ *$"
    r"|^[^#%\n]{0,40}\b(scale factor|times|multiplied|divided)\b[ a-z]*[\d./]+"
)


@dataclass(frozen=True)
class Pasted:
    """Lines of cells, times a factor. Unless `is_enclosed`, headings may be among them."""

    lines: list[str]
    factor: str = "1"
    is_enclosed: bool = False
    is_transposed: bool = False


def stripped(text: str) -> Pasted:
    """Return the rows in MATLAB, NumPy, pandas, R, LaTeX, Mathematica, Markdown or CSV text."""
    if "·" in text and (dotted := re.search(r"\d·(?!10[\^⁻²³])\d+", text)):
        raise InputError(f"'{dotted[0]}' may be a product. Write decimals with a full stop.")
    text = "\n".join(line for line in plain_text(text).splitlines() if line.strip())
    if not (text.translate(_WITHOUT_NUMBERS) or ".." in text or "--" in text):
        return Pasted(text.splitlines())  # No markup, as in most files of a million entries.
    text = re.sub("   +", "  ", text)
    for pattern, message in _REFUSALS:
        if re.search(pattern, text):
            raise InputError(message)
    if operation := _OPERATION.search(text):
        raise _unclear(operation[0])
    text = text.replace("...\n", " ")
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    if match := _ENVIRONMENT.search(text):
        rows = re.split(r"\\\\(?:\[[^]]*\])?|\\newline|\\cr", match[2])
        lines = [" ".join(row.split()).replace("&", "\t") for row in rows]
        return _framed(text, match.start(), match.end(), lines, "matrix" in match[1])
    if span := _bracketed(text):
        return _framed(text, *span, _rows_in(text[span[0] : span[1]]), True)
    if scaled := re.search(rf"(?m)^(?:\w+ *=)? *{_FACTOR} *\* *$", text):  # MATLAB's factor.
        return Pasted(text[scaled.end() :].splitlines(), scaled[1])
    start = match.end() if (match := re.match(r"\s*[^\s=,]+ *=", text)) else 0
    _refuse_changes(text[:start] or "W =", re.sub(r"\A\D*", "", text[start:]))
    return Pasted(text[start:].splitlines())


def _rows_in(body: str) -> list[str]:
    """Return the rows of ``[a b; c d]``, or of rows that each have their own brackets."""
    is_tuples = re.match(r"[\[{]\s*\([^(),;]*[,;]|\(", body)
    parts = (_TUPLE if is_tuples else _ROW).split(body)
    rows, between = parts[1::2], parts[2:-1:2]
    odd = [glue for glue in between if not _BETWEEN_ROWS.fullmatch(glue)]
    odd += filter(None, [parts[0].strip("([{ \t\n"), parts[-1].strip(")]},; \t\n")])
    if odd:
        raise _unclear(odd[0])
    if not between:
        return re.split("[;\n]", rows[0])
    if body.startswith("[") and ";" in rows[0] and not re.search("[;\n]", between[0]):
        raise InputError("these may be rows, or columns side by side. Write rows: [0 1; 2 0].")
    return [" ".join(row.split()) for row in rows]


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
    line = text[:start].rstrip().rpartition("\n")[2]
    head = re.split("[=:]", line)[-1].strip()
    tail = text[end:].strip().partition("\n")[0]
    before = re.fullmatch(rf"(?:{_FACTOR} *\*?|(-))? *(?:{WRAPPER} *\( *)?[(\[]?", head)
    after = re.fullmatch(rf"[)\]\s]*(\.?'|\.T|\^T|ᵀ)?\s*(?:\.?([*/])\s*{_FACTOR})?[\s;,.)]*", tail)
    is_above = head and text[:start].rstrip(" \t").endswith("\n") and head[-1] not in "*(-+/"
    if is_above and before and not text.startswith("\\begin", start):
        raise _unclear(line)  # In "N = 3" above the brackets, 3 is no factor.
    if not after or not (before or (is_above and not re.match(r" *\S+ *=", line))):
        raise _unclear(head if after else tail)
    _refuse_changes(text[:start], text[end:])
    factor = (before[1] or f"{before[2] or ''}1") if before else "1"
    if after[2]:
        factor = f"({factor}){after[2]}({after[3]})"
    return Pasted(lines, factor, is_enclosed, bool(after[1]))


def _refuse_changes(before: str, after: str) -> None:
    """In ``3W = [...]``, or with ``W = W/2`` below them, the numbers are not those of W."""
    name = before.rpartition("=")[0].rpartition("\n")[2].partition("=")[0].strip()
    assigned = rf"\b(?:{re.escape(name)}|W)\b *([(\[].{{0,40}}[)\]])? *[-+*/]?=.*"
    if later := name and re.search(rf"{assigned}|fill_diagonal.*", after):
        raise _unclear(later[0])
    if _CHANGED_NAME.fullmatch(name):
        raise _unclear(name)


def _unclear(part: str) -> InputError:
    return InputError(
        f"cannot tell what '{shortened(part)}' does to the matrix. "
        "Paste the matrix alone, as it is in the end, or with a plain number as its factor."
    )
