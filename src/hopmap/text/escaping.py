"""Plain text made safe for each format, so that users' text stays text."""

import re
import unicodedata

_LATEX_TEXT = {
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    # Braces stop "--" from becoming a dash, and "[" or "*" from joining a line break.
    "-": "{-}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "ʼ": "’",
    "\u2003": r"\quad{}",
    "\u00a0": "~",
}
_LATEX_MATHS = {
    "−": "-",
    "·": r"\cdot",
    "×": r"\times",
    "±": r"\pm",
    "≈": r"\approx",
    "≠": r"\neq",
    "≤": r"\leq",
    "≥": r"\geq",
    "→": r"\rightarrow",
    "←": r"\leftarrow",
    "↔": r"\leftrightarrow",
    "⇒": r"\Rightarrow",
    "∞": r"\infty",
    "∈": r"\in",
    "∅": r"\emptyset",
    "∫": r"\int",
    "√": r"\surd",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    "●": r"\bullet",
    "○": r"\circ",
    "½": r"\frac{1}{2}",
    "⅓": r"\frac{1}{3}",
    "⅔": r"\frac{2}{3}",
    "⊤": r"\top",
    "⇔": r"\Leftrightarrow",
    "∏": r"\prod",
    "…": r"\dots",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "∂": r"\partial",
    "∑": r"\sum",
    "∝": r"\propto",
    "∧": r"\wedge",
    "∨": r"\vee",
    "∉": r"\notin",
    "≡": r"\equiv",
    "⋅": r"\cdot",
    "′": "{}'",
    "ϵ": r"\epsilon",
    "ϑ": r"\vartheta",
    "ϕ": r"\phi",
    "↑": r"\uparrow",
    "↓": r"\downarrow",
    "∪": r"\cup",
    "‖": r"\Vert",
    "Λ": r"\Lambda",
    "λ": r"\lambda",
    "ε": r"\varepsilon",
    **{
        letter: "\\" + unicodedata.name(letter).split()[-1].lower()
        for letter in "αβγδζηθικμνξπρστυφχψω"
    },
    **{letter: "\\" + unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΦΨΩ"},
}
_LATEX = str.maketrans(
    _LATEX_TEXT | {mark: rf"\ensuremath{{{name}}}" for mark, name in _LATEX_MATHS.items()}
)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f\u2009\u202f]")
_SCRIPTS = {"_": "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₘₙₚₜ₊₋", "^": "⁰¹²³⁴⁵⁶⁷⁸⁹ᵀⁿᵏ⁺⁻"}


def latex_text(text: str) -> str:
    r"""Return `text` for a LaTeX document that loads ``fontenc`` with T1, or ``fontspec``.

    >>> print(latex_text("w₁₂ ≥ 50%"))
    w\ensuremath{_{12}} \ensuremath{\geq} 50\%
    """
    text = _CONTROLS.sub(" ", unicodedata.normalize("NFC", text)).translate(_LATEX)
    for mark, letters in _SCRIPTS.items():
        runs = re.split(f"([{letters}]+)", text)
        runs[1::2] = [
            rf"\ensuremath{{{mark}{{{unicodedata.normalize('NFKC', run).replace('−', '-')}}}}}"
            for run in runs[1::2]
        ]
        text = "".join(runs)
    return text


def latex_symbol(character: str) -> str:
    """Return one character for math mode."""
    if character in _LATEX_MATHS:
        return _LATEX_MATHS[character] + " "
    if character in "{}%":
        return "\\" + character
    if character.isascii() and character not in "#$&_^~\\":
        return r"\mid " if character == "|" else character
    return rf"\textrm{{{latex_text(character)}}}"


def typst_string(text: str) -> str:
    """Return a Typst string literal."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", _CONTROLS.sub(" ", text)).replace("\n", " ") + '"'


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<|$~&]|^[#>]|^[-+](?= )", r"\\\g<0>", " ".join(text.splitlines()))


def spreadsheet_text(text: str) -> str:
    """Return a CSV cell that no spreadsheet runs. Signs and digits alone call nothing."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula and not re.fullmatch(r"[-+?\d.,/e ]+", text) else text
