"""One printer of trees for each format: the terminal, LaTeX, Typst and HTML with MathML.

Each has a function for running text, which finds the formulas in it, and one for mathematics.
Plain strings are escaped, so that users' text stays text.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape
from itertools import cycle

from hopmap.text.tree import (
    ADDITIONS,
    EULER,
    HALF,
    MINUS,
    RELATIONS,
    SEPARATORS,
    TIMES,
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
    in_a_cell,
    is_fraction,
    is_tall,
    is_words,
    slashed,
)

_BELOW = dict(
    zip("0123456789+-=,aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌,ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
)
_ABOVE = dict(zip("0123456789+-⊤kn*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀᵏⁿ*", strict=True))
_CYRILLIC = re.compile("[\u0400-\u04ff]+(?: [\u0400-\u04ff]+)*")
_LONG_WORD = re.compile(r"(\S{24})(?=\S{8})")
_SIGNED_STATE = re.compile("([-+?*]{2,32})")
INK, WASH = "#17457a", "#e9f0f8"
"""The colours of an answer, and of the ground behind it."""
_LARGE_SIGNS = {"Σ": "∑", "Π": "∏", "∫": "∫"}
_TYPESET_SIGNS = _LARGE_SIGNS | {"-": "−", "·": "⋅"}


def _signs(items: Sequence[Node]) -> Iterator[tuple[Node, bool]]:
    """Yield each item, and whether it is a sign with no operand before it."""
    for before, item in zip([None, *items], items, strict=False):
        yield item, isinstance(item, Sign) and (before is None or isinstance(before, Sign))


def _times_ten(numeral: Numeral) -> Node:
    size = Numeral(str(abs(numeral.exponent or 0)))
    exponent = Phrase((MINUS, size)) if (numeral.exponent or 0) < 0 else size
    return Phrase((Numeral(numeral.digits), TIMES, Script(Numeral("10"), above=exponent)))


def _entries(rows: Sequence[Sequence[Node]]) -> Iterator[Iterator[Node]]:
    return (map(in_a_cell, entries) for entries in rows)


def _spaced(items: Sequence[Node]) -> Iterator[Node]:
    """Yield a row's items, with a space between words and what no sign parts from them."""
    for before, item in zip([None, *items], items, strict=False):
        pair = before, item
        if before and any(is_words(x) for x in pair if x) and not any(map(_binds, pair)):
            yield "\u00a0"
        yield item


def _binds(node: Node | None) -> bool:
    return isinstance(node, Sign | Fenced)


def plain(node: Node, is_tight: bool = False) -> str:
    """Return Unicode text on one line. Indices and exponents are `is_tight`: they have no gaps."""
    match node:
        case str():
            return node
        case Sign() | Name() | Bits():
            return node.text
        case Numeral():
            return node.digits if node.exponent is None else f"{node.digits}e{node.exponent}"
        case Phrase((Sign("-"), Numeral() as size)):
            return f"-{plain(size)}"
        case Prose(parts):
            return "".join(map(plain, parts))
        case Marked(body):
            return plain(body, is_tight)
        case Fenced(body, opening, closing):
            return opening + plain(body, is_tight) + closing
        case Ratio():
            return plain(slashed(node), is_tight)
        case Script(base, below, above):
            exponent = _plain_script(above, "^", {} if base == EULER else _ABOVE)
            return plain(base) + _plain_script(below, "_", _BELOW) + exponent
        case Grid(rows, is_cases):
            lines = "; ".join(" ".join(map(plain, entries)) for entries in rows)
            return lines if is_cases else f"[{lines}]"
        case Phrase(items):
            return _plain_row(items, is_tight)


def _plain_script(node: Node | None, mark: str, letters: dict[str, str]) -> str:
    if node is None:
        return ""
    text = plain(node, is_tight=True)
    if all(letter in letters for letter in text):
        return "".join(map(letters.__getitem__, text))
    return mark + (text if text.isalnum() or isinstance(node, Fenced) else f"({text})")


def _plain_row(items: Sequence[Node], is_tight: bool) -> str:
    if any(map(is_fraction, items)):
        items = _on_one_line(items)
    if is_tight:
        return "".join(plain(item, is_tight) for item in items)
    text, wants_gap = "", False
    for item, is_leading in _signs(items):
        piece, stands_apart = plain(item), _stands_apart(item)
        if isinstance(item, Sign):
            is_spaced = (
                piece in RELATIONS or piece in "|×" or (piece in ADDITIONS and not is_leading)
            )
            if piece in SEPARATORS:
                piece += " "
            elif text and is_spaced:
                piece = f" {piece} "
        elif (wants_gap or stands_apart) and not isinstance(item, Fenced):
            is_bound = not text or text[-1].isspace() or text[-1] in "-·/("
            piece = piece if is_bound else f" {piece}"
        text, wants_gap = text + piece, stands_apart
    return text.replace("  ", " ")


def _on_one_line(items: Sequence[Node]) -> Sequence[Node]:
    """Return a row's items with slashes, and with ½ as one character where it is a factor."""
    followed = zip(items, [*items[1:], None], strict=True)
    flat = slashed(
        Phrase(tuple(Name("½") if x == HALF and _is_factor(y) else x for x, y in followed))
    )
    assert isinstance(flat, Phrase)
    return flat.items


def _is_factor(node: Node | None) -> bool:
    return node == TIMES or not (node is None or isinstance(node, Sign))


def _stands_apart(node: Node) -> bool:
    """Return whether a node would run into its neighbour: a word, a function or a sum."""
    match node:
        case Script(base):
            return _stands_apart(base)
        case Name(text):
            return len(text) > 1
        case Sign(text):
            return text in _LARGE_SIGNS
    return is_words(node)


def latex(node: Node) -> str:
    r"""Return running text, for a document that defines ``\boxed`` and ``\cyr``."""
    match node:
        case str():
            pieces = _LONG_WORD.sub("\\1\0", node.replace("\0", "")).split("\0")
            text = r"\allowbreak{}".join(latex_text(x).replace("\n", " ") for x in pieces)
            return with_cyr(text)
        case Prose(parts):
            return "".join(map(latex, parts))
        case Marked(body, role) if is_words(body):
            return rf"\{'fbox' if role == 'answer' else 'textbf'}{{{latex(body)}}}"
    formula = latex_math(node)
    if is_tall(node):
        formula = rf"\displaystyle {formula}"
    return f"${with_cyr(formula)}$"


def with_cyr(text: str) -> str:
    """Return LaTeX in which Cyrillic words ask for their own font, as pdfLaTeX needs."""
    return _CYRILLIC.sub(r"{\\cyr \g<0>}", text)


def markdown(node: Node) -> str:
    """Return running text, with its formulas as LaTeX between dollars."""
    match node:
        case str():
            return _markdown_text(node)
        case Prose(parts):
            return "".join(map(markdown, parts))
        case Marked(body) if is_words(body):
            return f"**{markdown(body)}**"
        case Bits() | Numeral(exponent=None) | Phrase((Sign("-"), Numeral(exponent=None))):
            return _markdown_text(plain(node))
    return f"${latex_math(node)}$"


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
            return latex_math(_times_ten(node))
        case Name(text, is_function=True):
            upright = rf"\mathrm{{{text}}}"
            return upright if len(text) == 1 else rf"\mathop{{{upright}}}\nolimits"
        case Name(text):
            return _latex_symbol(text) if len(text) == 1 else rf"\textit{{{latex_text(text)}}}"
        case Sign(text):
            return _latex_symbol(_LARGE_SIGNS.get(text, text))
        case Bits(text):
            return "".join(x if x.isdecimal() else f"{{{_latex_symbol(x)}}}" for x in text)
        case Phrase((Sign("-"), Numeral() as number)):
            return f"-{latex_math(number)}"
        case Phrase(items):
            return " ".join(map(latex_math, _spaced(items)))
        case Fenced(body, opening, closing):
            left, right = (
                "|" if mark == "|" else _latex_symbol(mark) for mark in (opening, closing)
            )
            if is_tall(body) or opening == "|":
                left, right = rf"\left{left}", rf"\right{right}"
            return f"{{{left}{latex_math(body)}{right}}}".replace("|", r"\vert ")
        case Ratio(top, bottom):
            return rf"\frac{{{latex_math(top)}}}{{{latex_math(bottom)}}}"
        case Script(base, below, above):
            scripts = zip("_^", (below, above), strict=True)
            return latex_math(base) + "".join(f"{k}{{{latex_math(x)}}}" for k, x in scripts if x)
        case Grid(rows, is_cases):
            lines = r" \\ ".join(" & ".join(map(latex_math, each)) for each in _entries(rows))
            if is_cases:
                return rf"\left\{{\begin{{array}}{{ll}} {lines} \end{{array}}\right."
            columns = "r" * len(rows[0])
            return rf"\left(\begin{{array}}{{{columns}}} {lines} \end{{array}}\right)"
        case Marked(body, role):
            command = "boxed" if role == "answer" else "mathbf"
            return rf"\{command}{{{latex_math(body)}}}"


def typst(node: Node) -> str:
    """Return markup for running text."""
    match node:
        case str():
            return _typst_words(node)
        case Prose(parts):
            return "".join(map(typst, parts))
        case _ if is_digits(node):
            return _typst_digits(node)
        case Marked(body, "strong") if is_digits(body):
            return _typst_digits(body, 'weight: "bold", ')
        case Marked(body, "strong"):
            return f"#strong[{typst(body)}];"
        case Marked(body):
            return f"{_TYPST_ANSWER}[{typst_inked(typst(body))}];"
    formula = typst_math(node)
    if is_tall(node):  # Without its full bounds, a tall formula would run into the next line.
        edges = 'top-edge: "bounds", bottom-edge: "bounds"'
        return f"#box(text({edges})[$display({formula})$]);"
    return f"#box(${formula}$);" if isinstance(node, Phrase | Fenced | Bits) else f"${formula}$"


@lru_cache(maxsize=4096)
def _typst_words(text: str) -> str:
    """A long word may break, and a state that a lecturer typed may not."""
    pieces = _SIGNED_STATE.split(_LONG_WORD.sub("\\1\u200b", text))
    forms = cycle(("#{};", "#box({});"))
    return "".join(
        form.format(typst_string(x)) for form, x in zip(forms, pieces, strict=False) if x
    )


def is_digits(node: Node) -> bool:
    """Return whether a node is a number, a state of 0s and 1s, or a list of these."""
    match node:
        case Numeral():
            return node.exponent is None
        case Bits():
            return node.text.isdecimal()
        case Phrase(items):
            return all(x.text in "-,;/" if isinstance(x, Sign) else is_digits(x) for x in items)
    return False


def _typst_digits(node: Node, settings: str = "") -> str:
    """Typst sets text in half the time of a formula, so digits are text in the formulas' face."""
    text = plain(node).replace("-", "−").replace(" ", "\u00a0")
    return f'#text(font: "New Computer Modern", {settings}"{text}");'


_TYPST_ANSWER = (
    f'#box(fill: rgb("{WASH}"), stroke: 0.7pt + rgb("{INK}"), '
    "outset: (y: 1.2mm), inset: (x: 1.5mm))"
)


def typst_inked(markup: str) -> str:
    return f'#text(fill: rgb("{INK}"))[{markup}];'


def typst_math(node: Node) -> str:
    match node:
        case str() | Prose():
            return f'#text(font: "Libertinus Serif")[{typst(node)}];'
        case Numeral(digits, None):
            return digits.replace(",", r' class("normal", \,) ')
        case Numeral():
            return typst_math(_times_ten(node))
        case Name(text, is_function=True):
            return f"upright({text})" if len(text) == 1 else f"op({typst_string(text)})"
        case Name(text):
            return text if len(text) == 1 and text.isalpha() else f"italic({typst_string(text)})"
        case Sign(text):
            return _typst_sign(text)
        case Bits(text):
            if text.isdecimal():
                return typst_string(text)
            marks = (f'class("normal", {_typst_sign(mark)})' for mark in text)
            return " #h(0.06em) ".join(marks)
        case Phrase(items):
            return " ".join(map(typst_math, items))
        case Fenced(body, opening, closing):
            return f"lr({_typst_sign(opening)} {typst_math(body)} {_typst_sign(closing)})"
        case Ratio(top, bottom):
            return f"frac({typst_math(top)}, {typst_math(bottom)})"
        case Script(base, below, above):
            scripts = zip("bt", (below, above), strict=True)
            attached = "".join(f", {key}: {typst_math(x)}" for key, x in scripts if x)
            return f"attach({typst_math(base)}{attached})"
        case Grid(rows, is_cases=True):
            return f"cases({', '.join(' & quad '.join(map(typst_math, each)) for each in rows)})"
        case Grid(rows):
            lines = " ; ".join(" , ".join(map(typst_math, each)) for each in _entries(rows))
            return f"mat(align: #right, column-gap: #0.9em, row-gap: #0.35em, {lines})"
        case Marked(body, "strong"):
            return f"bold({typst_math(body)})"
        case Marked():
            return typst(node)


def _typst_sign(text: str) -> str:
    text = _TYPESET_SIGNS.get(text, text)
    if text == "/":
        return 'class("normal", slash)'
    return f"\\{text}" if text.isascii() and not text.isalnum() else text


def html(node: Node) -> str:
    """Return running text, with its formulas as MathML."""
    match node:
        case str():
            return escape(node)
        case Prose(parts):
            return "".join(map(html, parts))
        case Marked(body, role):
            return f'<strong class="{role}">{html(body)}</strong>'
    return f'<math displaystyle="true">{mathml(node)}</math>'


def mathml(node: Node) -> str:
    """Return one MathML element."""
    match node:
        case str():
            return f"<mtext>{escape(node).replace(' ', '&#160;')}</mtext>"
        case Prose(parts):
            return f"<mrow>{''.join(map(mathml, parts))}</mrow>"
        case Numeral(digits, None):
            return f"<mn>{digits}</mn>"
        case Numeral():
            return mathml(_times_ten(node))
        case Name(text, is_function):
            upright = ' mathvariant="normal"' if is_function else ""
            return f"<mi{upright}>{escape(text)}</mi>"
        case Sign(text):
            return _mathml_sign(text)
        case Bits(text):
            start = "<mn>" if text.isdecimal() else '<mn class="state">'
            return f"{start}{text.replace('-', '−')}</mn>"
        case Phrase(items):
            return f"<mrow>{''.join(_mathml_items(items))}</mrow>"
        case Fenced(body, opening, closing):
            fence = "<mo>" if is_tall(body) else '<mo stretchy="false">'
            return f"<mrow>{fence}{opening}</mo>{mathml(body)}{fence}{closing}</mo></mrow>"
        case Ratio(top, bottom):
            return f"<mfrac>{mathml(top)}{mathml(bottom)}</mfrac>"
        case Script(base, below, above):
            tag = "msubsup" if below and above else "msub" if below else "msup"
            return f"<{tag}>{''.join(mathml(x) for x in (base, below, above) if x)}</{tag}>"
        case Grid(rows, is_cases):
            cell = f'<mtd style="text-align:{"left" if is_cases else "-webkit-right"}">'
            lines = ("".join(f"{cell}{mathml(x)}</mtd>" for x in each) for each in _entries(rows))
            table = f"<mtable>{''.join(f'<mtr>{line}</mtr>' for line in lines)}</mtable>"
            if is_cases:
                return f"<mrow><mo>{{</mo>{table}</mrow>"
            return f"<mrow><mo>(</mo>{table}<mo>)</mo></mrow>"
        case Marked(body, role):
            return f'<mrow class="{role}">{mathml(body)}</mrow>'


def _mathml_items(items: Sequence[Node]) -> Iterator[str]:
    for item, is_leading in _signs(list(_spaced(items))):
        if is_leading and isinstance(item, Sign) and item.text in ADDITIONS:
            yield _mathml_sign(item.text, ' form="prefix"')
        else:
            yield mathml(item)


def _mathml_sign(text: str, attributes: str = "") -> str:
    if text == "/":
        attributes = ' lspace="0" rspace="0"'
    text = _TYPESET_SIGNS.get(text, text)
    return f"<mo{attributes}>{escape(text)}</mo>"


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


def _latex_symbol(character: str) -> str:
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


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<|$~&]|^[#>]|^[-+](?= )", r"\\\g<0>", " ".join(text.splitlines()))


def spreadsheet_text(text: str) -> str:
    """Return a CSV cell that no spreadsheet runs. Signs and digits alone call nothing."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula and not re.fullmatch(r"[-+?\d.,/e ]+", text) else text
