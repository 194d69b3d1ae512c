"""What word processors and LaTeX make of arithmetic, back to plain text."""

import re
from fractions import Fraction

_FRACTIONS = {"½": "1/2", "⅓": "1/3", "⅔": "2/3", "¼": "1/4", "¾": "3/4", "⅙": "1/6", "⅛": "1/8"}
_RAISED = "⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_CHARACTERS = str.maketrans(
    dict.fromkeys("−–—‐‑‒﹣－", "-")
    | dict.fromkeys("·×⋅∙", "*")
    | dict.fromkeys("\u00a0\u2009\u202f", " ")
    | dict(zip("₀₁₂₃₄₅₆₇₈₉", "0123456789", strict=True))
    | dict(zip("０１２３４５６７８９", "0123456789", strict=True))
    | {"÷": "/", "⁄": "/", "\u200b": "", "\ufeff": ""}
    | dict(zip(_RAISED, "+-0123456789", strict=True))
    | _FRACTIONS
)
_VULGAR = f"[{''.join(_FRACTIONS)}]"
_WHOLE = r"(?<![\w.^/])([0-9]{1,9})"
_MIXED = re.compile(rf"{_WHOLE}({_VULGAR})")
_IN_FORMULA = re.compile(rf"(?<=[\w/^)]){_VULGAR}|{_VULGAR}(?=[\w^])")
_LATEX_MIXED = re.compile(rf"{_WHOLE}\\frac(?:\{{(\d{{1,9}})\}}\{{(\d{{1,9}})\}}|(\d)(\d))")

_BRACKET = r"\s*\\?[][(){}.|]"
_LATEX = (
    (r"(?<=\d)(\\[,;:])+(?=[-+]?\d)", " "),
    (r"(?<=\d)\{,\}(?=\d)", "."),
    (rf"\\left{_BRACKET}\s*(?=\\begin)|(\\end\{{\w+\}})\s*\\right{_BRACKET}", r"\1"),
    (r"\\(h?phantom|tag|label)\{[^{}]*\}|\\(left|right)\s*\.|(?<!\\)\\[,;!:\[\]]|\$", ""),
    (r"\\(left|right|displaystyle|nonumber|hline|toprule|midrule|bottomrule)(?![a-z])", ""),
    (r"\\q?quad(?![a-z])|(?<!\\)\\ ", " "),
    (r"\\(?:math\w+|text\w*|boldsymbol|bm|num|vec)\s*\{([^{}]*)\}", r"\1"),
    (r"\{([-,])\}|(?<!\\)\\([{}]|exp|ln|log|sqrt(?!\[)|cosh|sinh|tanh|sigma)| ?\\(%)", r"\1\2\3"),
    (r"\^(\{ *(T|\\top|\\intercal) *\}|\\top|\\intercal)", "^T"),
    (r"\\(cdot|times)(?![a-z])", "*"),
    (r"\\(to|rightarrow)(?![a-z])", "→"),
    (r"\\approx", "≈"),
    (r"\\(emptyset|varnothing)", "∅"),
    (r"\\([dts]|nice)frac", r"\\frac"),
)
_GROUP = r"\s*(\d|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,99}\}){0,99}\}){0,200}\})"
_FRACTION = re.compile(rf"([/^] *|[\w)])?\\frac{_GROUP}{_GROUP}(?=( *[\w(^%]| *\\frac)?)")
_DEEPEST = 4

OPTIONS = r"(?:(?<!matrix\})(?:\[\w\]|\{\\\w+\})?(?:\{(?:[^{}]|\{[^{}]*\})*\})?)?"
"""What may follow an environment's name: its position, and how its columns are aligned."""

_MATRIX = re.compile(
    rf"(?s)\\begin\{{(\w*matrix\*?|array)\}}{OPTIONS}((?:(?!\\begin).)*?)\\end\{{\1\}}"
)


def plain_text(text: str) -> str:
    r"""Return `text` in ASCII arithmetic. A LaTeX environment stays as it is.

    >>> plain_text("−1½"), plain_text(r"\tfrac12"), plain_text(r"$\frac{1}{1+e^{2}}$")
    ('-3/2', '1/2', '((1)/(1+e^{2}))')
    """
    text = text.removeprefix("[1] ")  # R's mark before what it prints.
    if not text.isascii():
        text = _MIXED.sub(lambda m: str(int(m[1]) + Fraction(_FRACTIONS[m[2]])), text)
        text = re.sub(f"[{_RAISED}]+", r"^\g<0>", _IN_FORMULA.sub(r"(\g<0>)", text))
        text = text.translate(_CHARACTERS)
    if "\\" in text or "$" in text or "{,}" in text or "^{T}" in text:
        for pattern, replacement in _LATEX:
            text = re.sub(pattern, replacement, text)
        text = _LATEX_MIXED.sub(_improper, text)
        for _ in range(_DEEPEST):
            text = _FRACTION.sub(_quotient, text)
    return text


def _improper(mixed: re.Match[str]) -> str:
    whole, top, bottom = (int(part) for part in mixed.groups() if part)
    return rf"\frac{{{whole * bottom + top}}}{{{bottom}}}" if top < bottom else mixed[0]


def _quotient(found: re.Match[str]) -> str:
    before, after = found[1] or "", found[4]
    top, bottom = (part[1:-1].strip() or part for part in found.group(2, 3))
    is_bare = re.fullmatch(r"-?[\w.,]+/[\d.,]+", bare := f"{top}/{bottom}")
    return bare if is_bare and not (before or after) else f"{before}(({top})/({bottom}))"


def bracketed_matrices(text: str) -> str:
    r"""Return `text` with LaTeX's matrices as MATLAB writes them.

    >>> bracketed_matrices(r"x = \begin{pmatrix} 1 & -1 \\ 1 & 1 \end{pmatrix}")
    'x = [1 -1; 1 1]'
    """

    def bracketed(matrix: re.Match[str]) -> str:
        rows = ("".join(row.split()).replace("&", " ") for row in matrix[2].split("\\\\"))
        return f"[{'; '.join(filter(None, rows))}]"

    return _MATRIX.sub(bracketed, text)
