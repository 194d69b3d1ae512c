"""The one normaliser: what word processors, LaTeX and programs write, back to plain text.

It only respells. What a text means is for the grammar, and for the rules that follow it.
"""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from hopmap.errors import InputError

COMMENT = re.compile(
    r"(?m)[#%/](?:(?<=/)\*(?s:.{0,2000}?)\*/"
    r"|(?<!\S.)(?:(?<=#)(?![A-Z/0]+[!?]|N/A)|(?<=%)|(?<=/)/).*$)"
)
"""A remark to the end of its line, or between /* and */. A spreadsheet's #DIV/0! is none."""

_FRACTIONS = {x: unicodedata.normalize("NFKC", x).replace("⁄", "/") for x in "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
_RAISED, _LOWERED = "⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹ᵏⁿᵗ", "₀₁₂₃₄₅₆₇₈₉"
_CHARACTERS = str.maketrans(
    {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}  # Full-width forms.
    | dict.fromkeys("−–—‐‑‒﹣ー", "-")
    | dict.fromkeys("⟶➔➝➞➡↦⇨⟹", "→")
    | dict.fromkeys("·×⋅∙∗", "*")
    | dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
    | dict(zip("÷⁄、。⟨⟩【】′⩽⩾", "//,.()[]'≤≥", strict=True))
    | dict(zip(_RAISED + _LOWERED, "+-0123456789knt0123456789", strict=True))
    | {"\u200b": "", "\ufeff": "", "ᵀ": "^T"}
    | _FRACTIONS
)
_VULGAR = f"[{''.join(_FRACTIONS)}]"
_WHOLE = r"(?<![\w.^/])([0-9]{1,9})"
_MIXED = re.compile(rf"{_WHOLE}({_VULGAR})")
_TYPOGRAPHY = (
    (rf"(?<=[\w/^)]){_VULGAR}|{_VULGAR}(?=[\w^])", r"(\g<0>)"),
    (f"[{_RAISED}]+", lambda m: f"^({m[0]})" if set(m[0][1:]) & set("⁺⁻ᵏⁿᵗ") else f"^{m[0]}"),
    (f"(?<![A-Za-z])[A-Za-z](?=x[{_LOWERED}])", r"\g<0>*"),  # A factor, as in ax₁x₂.
    (f"(?<=[{_LOWERED}]),(?=[{_LOWERED}])", "_"),
)
_SPACED_EXPONENT = re.compile(r"(?<=\d) *([eE]) *(?=-\d++(?![.\w]))")

_COMMANDS = {
    "cdot": "*",
    "times": "*",
    "to": "→",
    "rightarrow": "→",
    "approx": "≈",
    "quad": " ",
    "emptyset": "∅",
    "varnothing": "∅",
    "le": "≤",
    "leq": "≤",
    "ge": "≥",
    "geq": "≥",
    "theta": "θ",
    "vartheta": "ϑ",
    "xi": "ξ",
    "top": "T",
    "intercal": "T",
    "qquad": " ",
    **dict.fromkeys(("left", "right", "displaystyle", "nonumber", "centering"), ""),
    **dict.fromkeys(("hline", "toprule", "midrule", "bottomrule"), ""),
    **dict.fromkeys(("dfrac", "tfrac", "sfrac", "nicefrac"), r"\frac"),
    **dict.fromkeys(("newline", "cr"), r"\\"),
    **{name: name for name in ("exp", "ln", "log", "cosh", "sinh", "tanh", "sigma")},
}
_BRACKET = r"\s*\\?[][(){}.|]"
_LATEX = (
    (r"(?<=\d)(\\[,;:])+(?=[-+]?\d)", " "),
    (r"(?<=\d)\{,\}(?=\d)", "."),
    (rf"\\left{_BRACKET}\s*(?=\\begin)|(\\end\{{\w+\}})\s*\\right{_BRACKET}", r"\1"),
    (r"\\(h?phantom|tag|label)\{[^{}]*\}|\\(left|right)\s*\.|(?<!\\)\\[,;!:\[\]]|\$", ""),
    (r"(?<!\\)\\ |\\(begin|end)\{(equation|align|center|table)\*?\}", " "),
    (r"\\(?:math\w+|text\w*|boldsymbol|bm|num|vec)\s*\{([^{}]*)\}", r"\1"),
    (r"\{([-,])\}|(?<!\\)\\([{}]|sqrt(?!\[))| ?\\(%)", r"\1\2\3"),
)
_SCRIPTS = (
    (r"\^\{ *T *\}", "^T"),
    (r"\^\{([^{}]*)\}", r"^(\1)"),
    (r"_\{(\d+), ?(\d+)\}", r"\1_\2"),
    (r"_\{(\d+)\}", r"\1"),
)
_LATEX_MIXED = re.compile(rf"{_WHOLE}\\frac(?:\{{(\d{{1,9}})\}}\{{(\d{{1,9}})\}}|(\d)(\d))")
_GROUP = r"\s*(\d|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,99}\}){0,99}\}){0,200}\})"
_FRACTION = re.compile(rf"([/^] *|[\w)])?\\frac{_GROUP}{_GROUP}(?=( *[\w(^%]| *\\frac)?)")
_DEEPEST = 4
_ALIGNMENT = r"(?:(?<!matrix\})(?:\[\w\]|\{\\\w+\})?(?:\{(?:[^{}]|\{[^{}]*\})*\})?)?"
_ENVIRONMENT = re.compile(
    rf"(?s)\n?\\begin\{{(\w*matrix\*?|array|tabular\w?\*?)\}}{_ALIGNMENT}"
    r"((?:(?!\\begin).)*?)\\end\{\1\}"
)

_INCOMPLETE = (
    (
        r"\.\.\.|[…⋮⋯⋱]|\\[cvdl]?dots|(?<!\S)\.\.(?!\S)",
        "entries are left out ('...'). Print the whole matrix; in NumPy, with W.tolist().",
    ),
    (
        r"Columns? \d+ (through|and|to) \d+|  \\\n",
        "the columns are printed in several parts. Print each row on one line.",
    ),
)
_PRINTOUTS = (
    # Fences, rules, and the lines that a program prints around its matrix.
    (r"(?m)^ *(```|sep=).*$|^ *[=─]{3}[=─ ]*$|^Out ?\[\d+\].*?[:=]", ""),
    (r"(?m)^ *\[\d+ rows x \d+ columns\] *$|^ *\d+[*x]\d+ .*$", ""),
    (r"(?:,\s{0,40})?dtype ?[=:] ?[\w.'\"]+|, ?(?:np\.)?(?:float|int)\d*(?=\))", ""),
    (r"(?<=[-+\d,;\[]) {0,40}\.\.\. *\n(?=\s*[-+\d])", " "),  # MATLAB continues a line.
    (r"np\.\w+\(([-+\d.e]+)\)|(?<![\w)])\*\*([^*|]+)\*\*", r"\1\2"),
    (r"Fraction\((-?\d+), *(\d+)\)", r"\1/\2"),
    (r"\[,(\d+)\]|\[(\d+),\]", r"unit\1\2"),  # R's headings.
    (r"[⎡⎢⎣⎤⎥⎦⎛⎜⎝⎞⎟⎠]", " "),
)
_DECLARATION = re.compile(
    r"(?m)^ *(?P<type>[A-Za-z][\w:<>\[\], ]{0,80}[\w>\]]) +(?P<name>\w+)(?P<sides>(?:\[\w*\])*)"
    r"\s*+=?\s*+(?=(?P<braces>(?:\{\s*+)+))"
)
_FIGURES = str.maketrans("", "", "0123456789+-.eE,;/[] \t\n")


def _rewritten(text: str, rules: Iterable[tuple[str, Any]]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def plain_text(text: str) -> str:
    r"""Return `text` in ASCII arithmetic, with LaTeX's matrices as MATLAB writes them.

    >>> plain_text("（−1½）"), plain_text(r"\tfrac12"), plain_text(r"$\frac{1}{1+e^{2}}$")
    ('(-3/2)', '1/2', '((1)/(1+e^(2)))')
    >>> plain_text(r"x = \begin{pmatrix} 1 & -1 \\ 1 & 1 \end{pmatrix}")
    'x = [1\t-1; 1\t1]'
    """
    text = text.removeprefix("[1] ")  # R's mark before what it prints.
    if not text.isascii():
        text = _MIXED.sub(lambda m: str(int(m[1]) + Fraction(_FRACTIONS[m[2]])), text)
        text = _rewritten(text, _TYPOGRAPHY).translate(_CHARACTERS)
    if "\\" in text or "$" in text or "{,}" in text:
        text = _rewritten(text, _LATEX)
        text = re.sub(r"\\(\\|[a-z]+)", lambda m: _COMMANDS.get(m[1], m[0]), text)
        text = _LATEX_MIXED.sub(_improper, text)
        for _ in range(_DEEPEST):
            text = _FRACTION.sub(_quotient, text)
        text = _ENVIRONMENT.sub(_as_rows, text)
    if "{" in text:
        text = _rewritten(text, _SCRIPTS)
    if any(mark in text for mark in (" e", " E", "e ", "E ")):
        text = _SPACED_EXPONENT.sub(r"\1", text)
    return text


def _improper(mixed: re.Match[str]) -> str:
    whole, top, bottom = (int(part) for part in mixed.groups() if part)
    return rf"\frac{{{whole * bottom + top}}}{{{bottom}}}" if top < bottom else mixed[0]


def _quotient(found: re.Match[str]) -> str:
    before, after = found[1] or "", found[4]
    top, bottom = (part[1:-1].strip() or part for part in found.group(2, 3))
    is_bare = re.fullmatch(r"-?[\w.,]+/[\d.,]+", bare := f"{top}/{bottom}")
    return bare if is_bare and not (before or after) else f"{before}(({top})/({bottom}))"


def _as_rows(environment: re.Match[str]) -> str:
    """Return a matrix in brackets, and a table, which may have headings, as lines."""
    name, body = environment.groups()
    rows = [row for row in re.split(r"\\\\(?:\[[^]]*\])?", body) if row.strip()]
    if name.startswith("tabular") or (name == "array" and re.match(r"\s*(&|[^\W\d]{2})", body)):
        return "".join("\n" + " ".join(row.split()).replace("&", "\t") for row in rows) + "\n"
    return "[" + "; ".join("".join(row.split()).replace("&", "\t") for row in rows) + "]"


def _without_declarations(text: str) -> str:
    """Return the initialisers of C, Java and their kin as ``name = {...}``."""

    def named(found: re.Match[str]) -> str:
        if found["sides"].count("[") > found["braces"].count("{"):
            raise InputError(f"'{found['name']}' is written flat. Put each row in its own braces.")
        is_type = re.search(r"\[|<", found["type"] + found["sides"])
        return f"{found['name']} = " if is_type else found[0]

    if re.search(r"\bfloat\b", text):
        text = re.sub(r"(?<=[\d.])[fF]\b", "", text)
    return _DECLARATION.sub(named, re.sub(r"\bnew \w* ?(\[[\w, ]*\])+\s*(?=\{)", "", text))


def plain_table(text: str) -> str:
    """Return a pasted table as `plain_text`, without comments and what a program printed around."""
    if "·" in text and (dotted := re.search(r"\d·(?!10[\^⁻²³])\d+", text)):
        raise InputError(f"'{dotted[0]}' may be a product. Write decimals with a full stop.")
    text = "\n".join(plain_text(text).splitlines())
    if any(mark in text for mark in ("#", "%", "//", "/*")):
        text = COMMENT.sub("", text)
    if not (text.translate(_FIGURES) or any(mark in text for mark in ("..", "[,"))):
        return text  # No markup, as in most files of a million entries.
    if "{" in text:
        text = _without_declarations(text)
    if "|" in text:  # Without bars, a line such as +---+ may be a pattern.
        text = re.sub(r"(?m)^(?=.*---)[-+:| ]*$\n?", "", text)
    text = _rewritten(re.sub("   +", "  ", text), _PRINTOUTS)
    for pattern, message in _INCOMPLETE:
        if re.search(pattern, text):
            raise InputError(message)
    return text
