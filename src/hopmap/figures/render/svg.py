"""SVG with real text and its own copy of the glyphs that it uses, and PDF and PNG made from it."""

import re
import zlib
from base64 import b64encode
from collections.abc import Iterator, Sequence
from html import escape

from hopmap.figures.render import graphviz
from hopmap.figures.render.drawing import (
    SLIDE,
    Drawing,
    Label,
    Rectangle,
    TextLine,
    coordinates,
    numeral,
)
from hopmap.figures.render.style import (
    FAMILY,
    SCRIPT,
    SCRIPT_SIZE,
    WHITE,
    Pen,
    flattened,
    font_folder,
    font_subset,
    has_glyphs,
)

PIXELS_PER_INCH = 144

SLIDE_POINTS = 0.75 * SLIDE
"""The page of a slide, as PowerPoint has it."""

_PAGE = (
    b"#set document(description: sys.inputs.description)\n"
    b"#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg))"
)
_PNG_HEADER = 33
_THEME = (
    f'<style>.hopmap text{{font-family:"{FAMILY}",Verdana,sans-serif;'
    "text-rendering:geometricPrecision}.hopmap .bold text{font-weight:bold}"
    # Graphviz's dots stand too far apart to read as a line.
    '.hopmap [stroke-dasharray="1,5"]{stroke-dasharray:1.5,3}</style>'
)
# Graphviz names every part in a comment, and in a title that a browser shows as a tooltip.
_NAMES = re.compile(r"<!--.*?-->\n|<title>.*?</title>\n", re.DOTALL)


def of_graph(drawing: Drawing) -> str:
    """Return Graphviz's picture. A node's id is its key, and an edge's is ``key_key``."""
    return _NAMES.sub("", graphviz.run(graphviz.pinned(drawing), "nop2", "svg").decode())


def of_cells(drawing: Drawing) -> str:
    """Return a table or pixel grids: boxes, discs and text, which need no Graphviz."""
    page = drawing.page
    width, height = numeral(page.size.real), numeral(page.size.imag)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="{coordinates(page.top_left, " ")} {width} {height}">',
        _rectangle(page, WHITE, Pen(WHITE, 0), 0),
    ]
    for cell in drawing.nodes:
        radius = cell.box.size.imag / 2 if cell.look.shape == "circle" else 0
        parts.append(_rectangle(cell.box, cell.look.fill, cell.look.pen, radius))
        parts += _text(Label(cell.box.centre, cell.text))
    parts += [text for label in drawing.labels for text in _text(label)]
    return "\n".join([*parts, "</svg>\n"])


def _rectangle(box: Rectangle, fill: str, pen: Pen, radius: float) -> str:
    return (
        f'<rect x="{numeral(box.top_left.real)}" y="{numeral(box.top_left.imag)}" '
        f'width="{numeral(box.size.real)}" height="{numeral(box.size.imag)}" rx="{radius:g}" '
        f'fill="{fill}" stroke="{pen.colour}" stroke-width="{numeral(pen.width)}"/>'
    )


def _text(label: Label) -> Iterator[str]:
    for at, line in label.placed_lines:
        yield (
            f'<text x="{numeral(at.real)}" y="{numeral(at.imag)}" text-anchor="{label.align}" '
            f'font-size="{numeral(line.size)}" font-weight="{"bold" if line.bold else "normal"}" '
            f'fill="{line.colour}">{escape(line.text, quote=False)}</text>'
        )


def finished(
    svg: str, description: str, embedded: Sequence[TextLine] = (), is_slide: bool = False
) -> str:
    """Return an SVG element with our font, its description, and the glyphs of some lines."""
    root, _, body = svg.partition("<svg ")[2].partition(">")
    if is_slide:
        size = f'width="{SLIDE_POINTS.real:g}pt" height="{SLIDE_POINTS.imag:g}pt"'
        root = re.sub(r'width="[^"]*" height="[^"]*"', size, root)
    return "".join(
        [
            f'<svg class="hopmap" role="img" xml:space="preserve" {root}>\n',
            f"<desc>{escape(flattened(TextLine(description).text), quote=False)}</desc>{_THEME}",
            *_font_faces(embedded),
            re.sub("(?<=>)[^<]*\u2060[^<]*", _with_scripts, body),
        ]
    )


def _with_scripts(text: re.Match[str]) -> str:
    """Raise and lower by shifts, since Firefox has no ``baseline-shift``."""
    first, *rest = SCRIPT.split(text[0])
    for mark, inner, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        drop = 0.25 if mark == "_" else -0.5
        first += f'<tspan dy="{drop}em" font-size="{SCRIPT_SIZE:.0%}">{inner}</tspan>'
        if after:
            first += f'<tspan dy="{-drop * SCRIPT_SIZE}em">{after}</tspan>'
    return first


def _font_faces(lines: Sequence[TextLine]) -> Iterator[str]:
    """Yield the style elements that embed the glyphs of `lines`."""
    for bold, weight in ((False, "normal"), (True, "bold")):
        if text := "".join(line.text for line in lines if line.bold == bold):
            data = b64encode(font_subset(text, bold)).decode()
            yield (
                f'<style>@font-face{{font-family:"{FAMILY}";font-weight:{weight};'
                f"src:url(data:font/ttf;base64,{data})}}</style>"
            )


def printed(svg: str, format: str, description: str) -> bytes:
    """Return a PDF or a PNG through Typst, which takes our font and gives the same bytes."""
    import typst

    # The machine's own fonts are opened only for a script that ours lacks, such as Chinese.
    fonts = typst.Fonts(not has_glyphs(svg), False, [str(font_folder())])
    page = typst.compile(
        _PAGE,
        font_paths=fonts,
        sys_inputs={"svg": svg, "description": description},
        format="pdf" if format == "pdf" else "png",
        ppi=PIXELS_PER_INCH,
        timestamp=0,
    )
    assert isinstance(page, bytes), "one image makes one page"
    if format == "pdf":
        return page
    chunk = b"iTXtDescription\0\0\0\0\0" + description.encode()
    framed = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    return page[:_PNG_HEADER] + framed + page[_PNG_HEADER:]
