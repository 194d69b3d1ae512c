"""A drawing as SVG, with real text and its own copy of the glyphs that it uses."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from html import escape

from hopmap.figures.fonts import FAMILY, font_subset
from hopmap.figures.formats.numerals import numeral, pair
from hopmap.figures.geometry import DOUBLE_GAP, LEADING, Box, Drawing, Edge, Label, Line, Node
from hopmap.figures.style import WHITE, Pen

MARGIN = 12 + 12j


def to_svg(drawing: Drawing, *, embed_font: bool = True) -> str:
    """Nodes are groups with ``data-node``; edges have ``data-from`` and ``data-to``."""
    bounds = drawing.bounds
    page = Box(bounds.centre, bounds.size + 2 * MARGIN)
    width, height = numeral(page.size.real), numeral(page.size.imag)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="{pair(page.top_left, " ")} {width} {height}" xml:space="preserve" '
        f'font-family="{FAMILY}, Verdana, sans-serif" text-rendering="geometricPrecision">',
        *(font_faces(drawing.lines) if embed_font else ()),
        _rectangle(page, 0, f'fill="{WHITE}"'),
        *map(_edge, drawing.rules + drawing.edges),
        *map(_node, drawing.nodes),
        *map(_label, drawing.all_labels),
        "</svg>\n",
    ]
    return "\n".join(parts)


def font_faces(lines: Sequence[Line]) -> Iterator[str]:
    """Yield the style elements that embed the glyphs of `lines`."""
    for bold, weight in ((False, "normal"), (True, "bold")):
        if text := "".join(line.text for line in lines if line.bold == bold):
            data = b64encode(font_subset(text, bold)).decode()
            yield (
                f'<style>@font-face{{font-family:"{FAMILY}";font-weight:{weight};'
                f"src:url(data:font/ttf;base64,{data})}}</style>"
            )


def _stroke(pen: Pen) -> str:
    dashes = f' stroke-dasharray="{" ".join(map(numeral, pen.pattern))}"' if pen.pattern else ""
    return f'stroke="{pen.colour}" stroke-width="{numeral(pen.width)}"{dashes}'


def _rectangle(box: Box, radius: float, paint: str) -> str:
    x, y = numeral(box.top_left.real), numeral(box.top_left.imag)
    size = f'width="{numeral(box.size.real)}" height="{numeral(box.size.imag)}"'
    rounding = f' rx="{numeral(radius)}"' if radius > 0 else ""
    return f'<rect x="{x}" y="{y}" {size}{rounding} {paint}/>'


def _polygon(points: list[complex], paint: str) -> str:
    return f'<polygon points="{" ".join(map(pair, points))}" {paint}/>'


def _octagon(box: Box, cut: float) -> list[complex]:
    x, y = box.size.real / 2, box.size.imag / 2
    half = [complex(cut - x, -y), complex(x - cut, -y), complex(x, cut - y), complex(x, y - cut)]
    return [box.centre + side * corner for side in (1, -1) for corner in half]


def _node(node: Node) -> str:
    look, box = node.look, node.box
    stroke = _stroke(look.pen)
    paint = f'fill="{look.fill}" {stroke}'
    if look.shape == "octagon":
        shape = _polygon(_octagon(box, node.corner), paint)
    elif look.double:
        inner = Box(box.centre, box.size - 2 * DOUBLE_GAP * (1 + 1j))
        shape = _rectangle(box, node.corner, f'fill="{WHITE}" {stroke}')
        shape += _rectangle(inner, node.corner - DOUBLE_GAP, paint)
    else:
        shape = _rectangle(box, node.corner, paint)
    text = _label(Label(box.centre, node.text))
    return f'<g class="{look.name}" data-node="{node.key}">{shape}{text}</g>'


def _edge(edge: Edge) -> str:
    bases, heads = [], ""
    for head, tip, base in edge.arrowheads():
        bases.append(base)
        if head != "none":
            wing, colour = 0.36j * (tip - base), edge.pen.colour
            fill = colour if head == "filled" else WHITE
            paint = f'fill="{fill}" stroke="{colour}" stroke-linejoin="round"'
            heads += _polygon([tip, base + wing, base - wing], paint)
    controls = "L" if edge.is_straight else f"C{pair(edge.curve[1])} {pair(edge.curve[2])} "
    path = f"M{pair(bases[0])} {controls}{pair(bases[1])}"
    ends = f' data-from="{edge.ends[0]}" data-to="{edge.ends[1]}"' if edge.ends else ""
    return f'<g{ends}><path d="{path}" fill="none" {_stroke(edge.pen)}/>{heads}</g>'


def _label(label: Label) -> str:
    parts = [_rectangle(label.box, 3, f'fill="{WHITE}"')] if label.backed else []
    top = label.box.top_left.imag
    for line in label.text:
        baseline = top + (LEADING / 2 + 0.36) * line.size
        weight = ' font-weight="bold"' if line.bold else ""
        parts.append(
            f'<text x="{numeral(label.at.real)}" y="{numeral(baseline)}" '
            f'text-anchor="{label.align}" font-size="{numeral(line.size)}"{weight} '
            f'fill="{line.colour}">{escape(line.text, quote=False)}</text>'
        )
        top += LEADING * line.size
    return "".join(parts)
