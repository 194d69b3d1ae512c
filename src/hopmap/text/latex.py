"""LaTeX: running text, formulas, blocks and boxes. Plain strings are escaped."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from hopmap.text.document import Block, Equations, Heading, Lines, Paragraph
from hopmap.text.layout import (
    A4_ROOM,
    CONTROLS,
    HANDWRITING,
    LONG_WORD,
    BoxCell,
    Boxes,
    FittedTable,
    column_sides,
    fitted,
    is_written_in,
    on_a4,
    on_pages,
    sides_of,
    unmarked,
)
from hopmap.text.tree import (
    LARGE_SIGNS,
    Bits,
    Fenced,
    Grid,
    Marked,
    Name,
    Node,
    Numeral,
    Phrase,
    Prose,
    Ratio,
    Script,
    Sign,
    is_tall,
    is_words,
    spaced,
    times_ten,
)

_ARTICLE_ROOM = 68
"""The digits across a page of the article class."""
_CYRILLIC = re.compile("[\u0400-\u04ff]+(?: [\u0400-\u04ff]+)*")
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
_SCRIPTS = {"_": "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₘₙₚₜ₊₋", "^": "⁰¹²³⁴⁵⁶⁷⁸⁹ᵀⁿᵏ⁺⁻"}
LATEX_COMMANDS = {
    r"\boxed": r"\providecommand\boxed[1]{\fbox{$\displaystyle#1$}}",
    r"\answercell": r"\providecommand\answercell{\bfseries\boldmath}",
}
"""What `latex_blocks` uses, each with a definition that needs no package."""
# The places of the letters in the T2A fonts, where they differ from Windows-1251.
_T2A = dict(
    zip("ҐґЄєЇїІіЁёЎў", (128, 160, 153, 185, 136, 168, 73, 105, 156, 188, 146, 178), strict=True)
)
_CYRILLIC_FONTS = r"""\def\cyr{}\ifx\Umathchar\undefined % pdfLaTeX: Cyrillic without a preamble.
\DeclareFontFamily{U}{cyr}{}\DeclareFontShape{U}{cyr}{m}{n}{<->larm1000}{}
\DeclareFontShape{U}{cyr}{b}{n}{<->labx1000}{}\DeclareFontShape{U}{cyr}{bx}{n}{<->labx1000}{}
\def\cyr{\fontencoding{U}\fontfamily{cyr}\upshape}
\def\letter#1=#2;{\expandafter\def\csname u8:\detokenize{#1}\endcsname{\symbol{#2}}}
"""


def latex_text(text: str) -> str:
    r"""Return `text` for a LaTeX document that loads ``fontenc`` with T1, or ``fontspec``.

    >>> print(latex_text("w₁₂ ≥ 50%"))
    w\ensuremath{_{12}} \ensuremath{\geq} 50\%
    """
    text = CONTROLS.sub(" ", unicodedata.normalize("NFC", text)).translate(_LATEX)
    for mark, letters in _SCRIPTS.items():
        runs = re.split(f"([{letters}]+)", text)
        runs[1::2] = [
            rf"\ensuremath{{{mark}{{{unicodedata.normalize('NFKC', run).replace('−', '-')}}}}}"
            for run in runs[1::2]
        ]
        text = "".join(runs)
    return text


def _with_cyr(text: str) -> str:
    """Return LaTeX in which Cyrillic words ask for their own font, as pdfLaTeX needs."""
    return _CYRILLIC.sub(r"{\\cyr \g<0>}", text)


def latex(node: Node) -> str:
    r"""Return running text, for a document that defines ``\boxed`` and ``\cyr``."""
    match node:
        case str():
            pieces = LONG_WORD.sub("\\1\0", node.replace("\0", "")).split("\0")
            text = r"\allowbreak{}".join(latex_text(x).replace("\n", " ") for x in pieces)
            return _with_cyr(text)
        case Prose(parts):
            return "".join(map(latex, parts))
        case Marked(body, role) if is_words(body):
            return rf"\{'fbox' if role == 'answer' else 'textbf'}{{{latex(body)}}}"
    formula = latex_math(node)
    if is_tall(node):
        formula = rf"\displaystyle {formula}"
    return f"${_with_cyr(formula)}$"


def latex_math(node: Node) -> str:
    r"""Return a formula that LaTeX, MathJax and KaTeX all set. Only ``\boxed`` needs amsmath."""
    match node:
        case str():
            return rf"\textrm{{{latex_text(node)}}}"
        case Prose(parts):
            return " ".join(map(latex_math, parts))
        case Numeral(digits, None):
            return digits.replace(",", "{,}")
        case Numeral():
            return latex_math(times_ten(node))
        case Name(text, is_function=True):
            upright = rf"\mathrm{{{text}}}"
            return upright if len(text) == 1 else rf"\mathop{{{upright}}}\nolimits"
        case Name(text):
            return _symbol(text) if len(text) == 1 else rf"\textit{{{latex_text(text)}}}"
        case Sign(text):
            return _symbol(LARGE_SIGNS.get(text, text))
        case Bits(text):
            return "".join(x if x.isdecimal() else f"{{{_symbol(x)}}}" for x in text)
        case Phrase((Sign("-"), Numeral() as number)):
            return f"-{latex_math(number)}"
        case Phrase(items):
            return " ".join(map(latex_math, spaced(items)))
        case Fenced(body, opening, closing):
            left, right = ("|" if mark == "|" else _symbol(mark) for mark in (opening, closing))
            if is_tall(body) or opening == "|":
                left, right = rf"\left{left}", rf"\right{right}"
            return f"{{{left}{latex_math(body)}{right}}}".replace("|", r"\vert ")
        case Ratio(top, bottom):
            return rf"\frac{{{latex_math(top)}}}{{{latex_math(bottom)}}}"
        case Script(base, below, above):
            scripts = zip("_^", (below, above), strict=True)
            return latex_math(base) + "".join(f"{k}{{{latex_math(x)}}}" for k, x in scripts if x)
        case Grid(rows, is_cases):
            lines = r" \\ ".join(" & ".join(map(latex_math, each)) for each in node.entries)
            if is_cases:
                return rf"\left\{{\begin{{array}}{{ll}} {lines} \end{{array}}\right."
            columns = "r" * len(rows[0])
            return rf"\left(\begin{{array}}{{{columns}}} {lines} \end{{array}}\right)"
        case Marked(body, role):
            command = "boxed" if role == "answer" else "mathbf"
            return rf"\{command}{{{latex_math(body)}}}"


def _symbol(character: str) -> str:
    """Return one character for math mode."""
    if character in _LATEX_MATHS:
        return _LATEX_MATHS[character] + " "
    if character in "{}%":
        return "\\" + character
    if character.isascii() and character not in "#$&_^~\\":
        return r"\mid " if character == "|" else character
    return rf"\textrm{{{latex_text(character)}}}"


def latex_fragment(blocks: Iterable[Block]) -> str:
    """Return LaTeX for a document that loads ``fontenc`` with T1, and nothing else."""
    body = "\n\n".join(_block(x, _ARTICLE_ROOM) for x in fitted(blocks, _ARTICLE_ROOM))
    opening = [definition for name, definition in LATEX_COMMANDS.items() if name in body]
    if letters := sorted(set(re.findall(f"[А-я{''.join(_T2A)}]", body))):
        places = (rf"\letter {x}={_T2A.get(x) or x.encode('cp1251')[0]};" for x in letters)
        opening.append(_CYRILLIC_FONTS + "".join(places) + r"\fi")
    start = r"\begingroup\raggedright\parskip=0.5ex\lineskiplimit=2pt\lineskip=3pt"
    return "\n".join([start, *opening, body, r"\par\endgroup", ""])


def latex_blocks(blocks: Iterable[Block]) -> str:
    """Return LaTeX for an A4 document that has the `LATEX_COMMANDS`."""
    return "\n\n".join(_block(block, A4_ROOM) for block in on_a4(blocks))


def _block(block: Block, room: float) -> str:
    match block:
        case Heading(text):
            return rf"\subsection*{{{latex(text)}}}"
        case Paragraph(text):
            return latex(text)
        case Lines(lines):
            return "\n".join(rf"\noindent {latex(line)}\par" for line in lines)
        case Equations(lines):
            return "\n".join(map(_equations, on_pages(lines, lines)))
    assert isinstance(block, FittedTable)
    return "\n".join(_table(block, room))


def _equations(lines: Sequence[Node]) -> str:
    def displayed(side: Node) -> str:
        return rf"\displaystyle {{}}{_with_cyr(latex_math(side))}"

    if len(lines) == 1:
        return rf"\[ {_with_cyr(latex_math(lines[0]))} \]"
    rows = (" & ".join(map(displayed, sides_of(line))).replace("{}", "", 1) for line in lines)
    end = r" \\[2.2ex]" if any(map(is_tall, lines)) else r" \\[0.4ex]"
    return "\\[ \\begin{array}{@{}r@{}l@{}}\n" + f"{end}\n".join(rows) + "\n\\end{array} \\]"


def _cell(cell: Node, share: float | None) -> str:
    body, is_answer = unmarked(cell)
    text = latex(body)
    if is_tall(body) and not is_words(body):
        text += r"\rule[-3ex]{0pt}{7ex}"
    if share:
        text = rf"\parbox[t]{{{share:.2f}\linewidth}}{{\raggedright\strut {text}\strut}}"
    return rf"\answercell {text}" if is_answer else text


def _table(table: FittedTable, room: float) -> Iterator[str]:
    widths = table.shares

    def line(row: Sequence[Node]) -> str:
        return " & ".join(map(_cell, row, widths)) + r" \\"

    if table.title:
        yield rf"\medskip\noindent\textbf{{{latex(table.title)}}}\par\nopagebreak"
    sides = "".join(side[0] for side in column_sides(table))
    size = r"\scriptsize" if sum(table.widths) > room + 1 else ""
    pages = on_pages(table.rows, chain(*table.rows))
    if any(widths):  # Nobody knows how many lines a cell wraps to.
        pages = [page[k : k + 6] for page in pages for k in range(0, len(page), 6)]
    for rows in pages:
        yield rf"\smallskip\noindent{{{size}\begin{{tabular}}{{{sides}}}"
        yield from (r"\hline", line(table.columns), r"\hline", *map(line, rows))
        yield r"\hline\end{tabular}}\par\smallskip"
    if table.caption:
        yield rf"\noindent {latex(table.caption)}"


def latex_boxes(boxes: Boxes) -> str:
    def cell(each: BoxCell, size: float) -> str:
        text = latex(each.text or "")
        if each.has_tick:
            text = rf"\raisebox{{-0.8mm}}{{\framebox(11,11){{}}}} {text}"
        shade = r"\cellcolor[gray]{0.93}" if each.is_grey else ""
        return rf"{shade}\makebox[{size - 0.2:.1f}mm][{'c' if boxes.is_framed else 'l'}]{{{text}}}"

    bar, rule = ("|", r"\hline") if boxes.is_framed else ("", "")
    lines = [rf"{{\tabcolsep=0pt\begin{{tabular}}{{{bar}{f'c{bar}' * len(boxes.widths)}}}{rule}"]
    for row in boxes.rows:
        strut = rf"\rule[-2.6mm]{{0pt}}{{{HANDWRITING}mm}}" if is_written_in(row) else ""
        lines.append(" & ".join(map(cell, row, boxes.widths)) + rf"{strut}\\{rule}")
    return "\n".join([*lines, r"\end{tabular}}\par"])
