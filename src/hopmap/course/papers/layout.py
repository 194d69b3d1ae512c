"""Text and tables made to fit a page, as Typst and as LaTeX."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from hopmap.text.document import Block, Heading, Lines, Paragraph, Table
from hopmap.text.escaping import latex_text, typst_string
from hopmap.text.formats import flattened, numeric_columns
from hopmap.text.formulas import Formula

LINE = 84
"""The characters of a table that fit across a page."""
_PADDING, _WIDEST_COLUMN, _LONGEST_WORD = 2, 40, 30
_MOST_UNBROKEN_ROWS = 20
_HYPHEN = re.compile(r"(?<![^\W\d_])-|(?<!\de)-(?![^\W\d_]{2})")
_WIDE = re.compile("[-+=<>○●A-Z→×]")
_POWER = re.compile(r"\^(?:\(((?:[^()]|\([^()]*\))*)\)|(\d+|k\b))")


def fitted(table: Table) -> list[Table]:
    """Return tables that each fit the page: other columns go below, with the keys repeated."""
    return table.paged([min(n, _WIDEST_COLUMN) + _PADDING for n in _lengths(table)], LINE)


def _length(cell: str) -> int:
    """Return a cell's width in digits. Signs, dots and capitals are half as wide again."""
    return len(cell) + (len(_WIDE.findall(cell)) + 1) // 2


def _lengths(table: Table) -> list[int]:
    return [max(map(_length, column)) for column in zip(table.columns, *table.rows, strict=True)]


def _shares(table: Table) -> list[float | None]:
    """Return the part of the page for each column that has to wrap, and None for the others."""
    lengths = _lengths(table)
    if sum(lengths) + _PADDING * len(lengths) <= LINE:
        return [None] * len(lengths)
    long = [length for length in lengths if length > _WIDEST_COLUMN // 2]
    room = max(LINE - (sum(lengths) - sum(long)) - _PADDING * len(lengths), _PADDING * len(long))
    weight = sum(min(length, LINE) for length in long)
    return [room * min(n, LINE) / weight / LINE if n in long else None for n in lengths]


def with_minus_signs(text: str) -> str:
    return _HYPHEN.sub("−", text)


def _typeset(text: str, plain: Callable[[str], str], raised: str) -> str:
    """Return `text` with true minus signs, and its exponents put into the format `raised`."""
    parts = _POWER.split(with_minus_signs(text))
    pieces = [plain(parts[0])]
    for bracketed, bare, rest in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        pieces += [raised % plain(bracketed or bare or ""), plain(rest)]
    return "".join(pieces)


def typst_text(text: str) -> str:
    """Return Typst markup that prints `text`."""
    return _typeset(text, lambda part: f"#{typst_string(part)};" * bool(part), "#super[%s];")


def typst_blocks(blocks: Sequence[Block]) -> str:
    return "\n\n".join(line for block in flattened(blocks) for line in _typst(block))


def _typst(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"=== {typst_text(text)}"
        case Paragraph(text):
            yield typst_text(text)
        case Lines(lines):
            yield " \\\n".join(map(typst_text, lines))
        case Table():
            yield from map(_typst_table, fitted(block))


@lru_cache(maxsize=4096)
def _typst_cell(text: str) -> str:
    """A bare string compiles faster than markup, and long tables repeat a few."""
    return f"[{typst_text(text)}]" if "^" in text else _typeset(text, typst_string, "")


def _typst_table(table: Table) -> str:
    def cells(row: Sequence[str]) -> str:
        return "".join(f"{_typst_cell(cell)}, " for cell in row)

    widths = "".join(f"{share:.1%}, " if share else "auto, " for share in _shares(table))
    sides = "".join("right, " if numeric else "left, " for numeric in numeric_columns(table))
    return "\n".join(
        [
            f"#block(breakable: {str(len(table.rows) > _MOST_UNBROKEN_ROWS).lower()})[",
            *[f"#block(sticky: true, below: 0.5em, emph[{typst_text(table.title)}])"]
            * bool(table.title),
            f"#table(columns: ({widths}), align: ({sides}),",
            f"table.header({cells(table.columns)}),",
            *map(cells, table.rows),
            "table.hline())",
            f"{typst_text(table.caption)}]",
        ]
    )


def _latex_plain(text: str) -> str:
    words = re.split(rf"(\S{{{_LONGEST_WORD}}})(?=\S)", text)
    escaped = "".join(latex_text(w) + r"\allowbreak{}" * (i % 2) for i, w in enumerate(words))
    return re.sub("[\u0400-\u04ff]+(?: [\u0400-\u04ff]+)*", r"{\\cyr \g<0>}", escaped)


def latex_prose(text: str) -> str:
    r"""Return LaTeX that prints `text`, in a document that defines ``\cyr``."""
    if isinstance(text, Formula):
        return f"${text.latex()}$"
    return _typeset(" ".join(text.split()), _latex_plain, r"\textsuperscript{%s}")


def latex_blocks(blocks: Sequence[Block]) -> str:
    return "\n\n".join(part for block in flattened(blocks) for part in _latex(block))


def _latex(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield rf"\subsubsection*{{{latex_prose(text)}}}"
        case Paragraph(text):
            yield latex_prose(text)
        case Lines(lines):
            yield " \\\\\n".join(latex_prose(line) for line in lines if line.strip())
        case Table():
            yield from map(_latex_table, fitted(block))


def _latex_table(table: Table) -> str:
    columns = "".join(
        rf">{{\raggedright\arraybackslash}}p{{{share:.2f}\linewidth}}" if share else "lr"[numeric]
        for share, numeric in zip(_shares(table), numeric_columns(table), strict=True)
    )
    header, *rows = (" & ".join(map(latex_prose, r)) + r" \\" for r in (table.columns, *table.rows))
    is_long = len(rows) > _MOST_UNBROKEN_ROWS
    name = "longtable" if is_long else "tabular"
    return "\n".join(
        [
            *[rf"\emph{{{latex_prose(table.title)}}}\par\nopagebreak"] * bool(table.title),
            rf"\smallskip{{\small\begin{{{name}}}{'[l]' * is_long}{{{columns}}}",
            rf"\toprule {header} \midrule" + r"\endhead" * is_long,
            *rows,
            rf"\bottomrule\end{{{name}}}}}\smallskip",
            *["", latex_prose(table.caption)] * bool(table.caption),
        ]
    )
