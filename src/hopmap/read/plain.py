"""The one normaliser: what word processors, LaTeX and programs write, back to plain text.

It is a few tables of respellings, each for one writer. What a text means is for the grammar, and
for the rules that follow it.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from fractions import Fraction

from hopmap.errors import InputError

Respellings = Iterable[tuple[str, str | Callable[[re.Match[str]], str]]]


def respelled(text: str, respellings: Respellings) -> str:
    for pattern, replacement in respellings:
        text = re.sub(pattern, replacement, text)
    return text


def refuse_any(text: str, reasons: Iterable[tuple[str, str]]) -> None:
    """Refuse `text` for the first pattern that it holds. A reason may quote it as ``{}``."""
    for pattern, reason in reasons:
        if found := re.search(pattern, text):
            raise InputError(reason.format(shortened(found[0])))


def shortened(raw: object) -> str:
    """Return a user's input, cut to a length that fits in a message."""
    text = " ".join(respelled(str(raw)[:400], [(r"Decimal\('(.*?)'\)", r"\1")]).split())
    return text if len(text) <= 60 else f"{text[:57]}..."


def has_any(text: str, marks: Iterable[str]) -> bool:
    return any(map(text.__contains__, marks))


# Word processors.

_FRACTIONS = {x: unicodedata.normalize("NFKC", x).replace("⁄", "/") for x in "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
_RAISED, _LOWERED = "⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹ᵏⁿᵗ", "₀₁₂₃₄₅₆₇₈₉"
_CHARACTERS = str.maketrans(
    {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}  # Full-width forms.
    | dict.fromkeys("−–—‐‑‒﹣ー", "-")
    | dict.fromkeys("⟶➔➝➞➡↦⇨⟹", "→")
    | dict.fromkeys("·×⋅∙∗", "*")
    | dict.fromkeys("\u00a0\u2009\u202f\u3000", " ")
    | dict(zip("÷⁄、。⟨⟩【】′’⩽⩾", "//,.()[]''≤≥", strict=True))
    | dict(zip(_RAISED + _LOWERED, "+-0123456789knt0123456789", strict=True))
    | {"\u200b": "", "\ufeff": "", "ᵀ": "^T"}
    | _FRACTIONS
)
_VULGAR = f"[{''.join(_FRACTIONS)}]"
_WHOLE = r"(?<![\w.^/])([0-9]{1,9})"
_TYPOGRAPHY: Respellings = (
    (rf"{_WHOLE}({_VULGAR})", lambda m: str(int(m[1]) + Fraction(_FRACTIONS[m[2]]))),
    (rf"(?<=[\w/^)]){_VULGAR}|{_VULGAR}(?=[\w^])", r"(\g<0>)"),
    (f"[{_RAISED}]+", lambda m: f"^({m[0]})" if set(m[0][1:]) & set("⁺⁻ᵏⁿᵗ") else f"^{m[0]}"),
    (f"(?<![A-Za-z])[A-Za-z](?=x[{_LOWERED}])", r"\g<0>*"),  # A factor, as in ax₁x₂.
    (f"(?<=[{_LOWERED}]),(?=[{_LOWERED}])", "_"),
    (r"(?<=\d) ?х ?(?=10)", "*"),  # On a Cyrillic keyboard, which has its own x and e.
    (r"(?<=\d)[еЕ](?=[-+−]?\d)|\bе(?=\^)", "e"),
)
_SPACED_EXPONENT: Respellings = ((r"(?<=\d) *([eE]) *(?=-\d++(?![.\w]))", r"\1"),)


# LaTeX.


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
    rows = [row.split() for row in body.split("\\\\") if row.strip()]
    corner = body.lstrip()[:2]
    if name.startswith("tabular") or (name == "array" and (corner[:1] == "&" or corner.isalpha())):
        return "".join("\n" + " ".join(row).replace("&", "\t") for row in rows) + "\n"
    return "[" + "; ".join("".join(row).replace("&", "\t") for row in rows) + "]"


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
_GROUP = r"\s*(\d|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,99}\}){0,99}\}){0,200}\})"
_FRACTION = rf"([/^] *|[\w)])?\\frac{_GROUP}{_GROUP}(?=( *[\w(^%]| *\\frac)?)"
_ENVIRONMENT = (
    r"(?s)\n?\\begin\{(\w*matrix\*?|array|tabular\w?\*?)\}"
    r"(?:(?<!matrix\})(?:\[\w\]|\{\\\w+\})?(?:\{(?:[^{}]|\{[^{}]*\})*\})?)?"  # Its alignment.
    r"((?:(?!\\begin).)*?)\\end\{\1\}"
)
_LATEX: Respellings = (
    (r"(?<=\d)(\\[,;:])+(?=[-+]?\d)", " "),
    (r"(?<=\d)\{,\}(?=\d)", "."),
    (rf"\\left{_BRACKET}\s*(?=\\begin)|(\\end\{{\w+\}})\s*\\right{_BRACKET}", r"\1"),
    (r"\\(h?phantom|tag|label)\{[^{}]*\}|\\(left|right)\s*\.|(?<!\\)\\[,;!:\[\]]|\$", ""),
    (r"(?<!\\)\\ |\\(begin|end)\{(equation|align|center|table)\*?\}", " "),
    (r"\\(?:math\w+|text\w*|boldsymbol|bm|num|vec)\s*\{([^{}]*)\}", r"\1"),
    (r"\{([-,])\}|(?<!\\)\\([{}]|sqrt(?!\[))| ?\\(%)", r"\1\2\3"),
    (r"\\(\\|[a-z]+)(?:(?<=\\)\[[^]]*\])?", lambda m: _COMMANDS.get(m[1], f"\\{m[1]}")),
    (rf"{_WHOLE}\\frac(?:\{{(\d{{1,9}})\}}\{{(\d{{1,9}})\}}|(\d)(\d))", _improper),
    *[(_FRACTION, _quotient)] * 4,  # Fractions within fractions, from the outside in.
    (_ENVIRONMENT, _as_rows),
)
_SCRIPTS: Respellings = (
    (r"\^\{ *T *\}", "^T"),
    (r"\^\{([^{}]*)\}", r"^(\1)"),
    (r"_\{(\d+), ?(\d+)\}", r"\1_\2"),
    (r"_\{(\d+)\}", r"\1"),
)


def plain_text(text: str) -> str:
    r"""Return `text` in ASCII arithmetic, with LaTeX's matrices as MATLAB writes them.

    >>> plain_text("（−1½）"), plain_text(r"\tfrac12"), plain_text(r"$\frac{1}{1+e^{2}}$")
    ('(-3/2)', '1/2', '((1)/(1+e^(2)))')
    >>> plain_text(r"x = \begin{pmatrix} 1 & -1 \\ 1 & 1 \end{pmatrix}")
    'x = [1\t-1; 1\t1]'
    """
    text = text.removeprefix("[1] ")  # R's mark before what it prints.
    if not text.isascii():
        text = respelled(text, _TYPOGRAPHY).translate(_CHARACTERS)
    if has_any(text, ("\\", "$", "{,}")):
        text = respelled(text, _LATEX)
    if "{" in text:
        text = respelled(text, _SCRIPTS)
    if " " in text and has_any(text, (" e", " E", "e ", "E ")):
        text = respelled(text, _SPACED_EXPONENT)
    return text


# Programs, and what they print.

UNCLEAR = (
    "cannot tell what '{}' does to the matrix. "
    "Paste the matrix alone, as it is in the end, or with a plain number as its factor."
)
_COMMENT = (
    r"(?m)[#%/](?:(?<=/)\*(?s:.{0,2000}?)\*/"
    r"|(?<!\S.)(?:(?<=#)(?![A-Z/0]+[!?]|N/A)|(?<=%)|(?<=/)/).*$)"
)
_MISLEADING = (
    (r"\d·(?!10[\^⁻²³])\d+", "'{}' may be a product. Write decimals with a full stop."),
    (r"\A%%MatrixMarket", "this format is not read. Put the line 'i j w' in place of its head."),
    (r"vartype=SPIN", "this is a model of spins. Give its energy as a formula, or as a QUBO."),
    (r"\} *// *(?!\w+Form)\w+|\] *// *\d+", UNCLEAR),  # It only looks like a comment.
)
_FLAT = (
    (
        r"\b\w+(\[\w*\]){2}(\[\w*\]\s*=?\s*\{|\s*=?)\s*\{(?!\s*\{)",
        "'{}' is written flat. Put each row in its own braces.",
    ),
)
_DECLARATIONS: Respellings = (
    (r"\bnew \w* ?(\[[\w, ]*\])+\s*(?=\{)", ""),
    (
        r"(?m)^ *(?=[^={\n]*[\[<])[A-Za-z][\w:<>\[\], ]{0,80}[\w>\]] +(\w+)(\[\w*\])*\s*+=?\s*+\{",
        r"\1 = {",
    ),
)
_PRINTOUTS: Respellings = (
    ("   +", "  "),
    # Fences, rules, and the lines that a program prints around its matrix.
    (r"(?m)^ *(```|sep=).*$|^ *[=─]{3}[=─ ]*$|^Out ?\[\d+\].*?[:=]", ""),
    (r"(?m)^ *\[\d+ rows x \d+ columns\] *$|^ *\d+[*x]\d+ .*$", ""),
    (r"(?:,\s{0,40})?dtype ?[=:] ?[\w.'\"]+|, ?(?:np\.)?(?:float|int)\d*(?=\))", ""),
    (r"np\.\w+\(([-+\d.e]+)\)|(?<![\w)])\*\*([^*|]+)\*\*", r"\1\2"),
    (r"Fraction\((-?\d+), *(\d+)\)", r"\1/\2"),
    (r'\A("?)Unnamed: 0', r"\1"),  # pandas' heading of its row numbers.
    (r"\[,(\d+)\]|\[(\d+),\]", r"unit\1\2"),  # R's headings.
    (r"[⎡⎢⎣⎤⎥⎦⎛⎜⎝⎞⎟⎠]", " "),
)
_CONTINUATIONS: Respellings = (
    (r"(?<=[\d,;=\[\]])[ \t]{0,40}\.\.\.[^\n\d.,;\]]*\n", " "),  # MATLAB's, and a remark.
    (r"(?<=,) ?\\\n", " "),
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
_ARE_HEADINGS = re.compile(r"[,;\t]|\b([a-z]\d* [a-z]\d*|from to|source target)\b", re.IGNORECASE)
_FIGURES = str.maketrans("", "", "0123456789+-.eE,;/[] \t\n")


def without_comments(text: str) -> str:
    """Drop remarks after #, % or //, and between /* and */. A spreadsheet's #DIV/0! is none."""
    return respelled(text, [(_COMMENT, "")]) if has_any(text, "#%/") else text


def _with_headings(lines: list[str]) -> list[str]:
    """Bring out the headings that savetxt writes as a comment: a name for each column."""
    if len(lines) < 2 or not lines[0].startswith(("#", "%")):
        return lines
    comment = lines[0][1:].strip(" ")
    mark = next((mark for mark in ";\t," if mark in comment), None)
    names = comment.split(mark)
    fit = len(names) == len(lines[1].split(mark)) and all(
        map(str.isidentifier, filter(None, names))
    )
    return [comment, *lines[1:]] if fit and _ARE_HEADINGS.search(comment) else lines


def plain_table(text: str) -> str:
    """Return a pasted table as `plain_text`, without comments and what a program printed around."""
    if has_any(text, "·/%#"):
        refuse_any(text, _MISLEADING)
    text = without_comments("\n".join(_with_headings(plain_text(text).splitlines())))
    if not (text.translate(_FIGURES) or has_any(text, ("..", "[,"))):
        return text  # No markup, as in most files of a million entries.
    if "{" in text:  # C, Java and their kin, which end a float in f.
        refuse_any(text, _FLAT)
        suffixes = [(r"(?<=[\d.])[fF]\b", "")] if "float" in text else []
        text = respelled(text, [*suffixes, *_DECLARATIONS])
    if "|" in text:  # Markdown's rules. Without bars, a line such as +---+ may be a pattern.
        text = respelled(text, [(r"(?m)^(?=.*---)[-+:| ]*$\n?", "")])
    if "[" in text and has_any(text, ("...", "\\")):
        text = respelled(text, _CONTINUATIONS)
    text = respelled(text, _PRINTOUTS)
    refuse_any(text, _INCOMPLETE)
    return text
