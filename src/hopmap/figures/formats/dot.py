"""A drawing as DOT with every position pinned, which ``dot -Tsvg`` draws as it stands."""

from html import escape

from hopmap.figures.fonts import FAMILY
from hopmap.figures.formats.numerals import numeral, pair
from hopmap.figures.geometry import DOUBLE_GAP, Box, Drawing, Edge, Label, Node, Text
from hopmap.figures.style import WHITE, Pen

_SHAPES = {"rounded": "box", "box": "box", "octagon": "octagon", "circle": "ellipse"}
_HEADS = {"none": "none", "filled": "normal", "open": "empty"}


def to_dot(drawing: Drawing) -> str:
    import graphviz

    graph = graphviz.Digraph(
        graph_attr={"layout": "nop2", "outputorder": "edgesfirst", "pad": "0.2", "margin": "0"},
        node_attr={"fixedsize": "shape", "fontname": FAMILY, "margin": "0", "shape": "none"},
        edge_attr={"dir": "both", "fontname": FAMILY},
    )
    # Graphviz paints edges in the order of their nodes, and rules belong underneath.
    for number, rule in enumerate(drawing.rules, 1):
        ends = f"rule{number}a", f"rule{number}b"
        for end, point in zip(ends, (rule.curve[0], rule.curve[3]), strict=True):
            graph.node(end, "", **_place(Box(point, 1 + 1j)))
        graph.edge(*ends, **_edge(rule))
    for node in drawing.nodes:
        graph.node(node.key, _text(node.text), **_node(node))
    for edge in drawing.edges:
        assert edge.ends, "an edge without ends is a rule"
        graph.edge(*edge.ends, **_edge(edge))
    for number, label in enumerate(drawing.labels, 1):
        graph.node(f"text{number}", **_label(label))
    return str(graph.source)


def _point(point: complex) -> str:
    return pair(point.conjugate())


def _place(box: Box) -> dict[str, str]:
    inches = box.size / 72
    return {
        "pos": _point(box.centre),
        "width": f"{inches.real:.3f}",
        "height": f"{inches.imag:.3f}",
    }


def _pen(pen: Pen, *styles: str) -> dict[str, str]:
    style = ",".join([pen.dash, *styles])
    return {"color": pen.colour, "penwidth": numeral(pen.width), "style": style}


def _node(node: Node) -> dict[str, str]:
    look = node.look
    # Graphviz draws a second outline outside the size given.
    box = Box(node.box.centre, node.box.size - look.double * 2 * DOUBLE_GAP * (1 + 1j))
    is_pill = look.shape == "circle" and box.size.real != box.size.imag
    shape = "rounded" if is_pill else look.shape
    return {
        **_place(box),
        **_pen(look.pen, "filled", *["rounded"] * (shape == "rounded")),
        "shape": _SHAPES[shape],
        "fillcolor": look.fill,
        "peripheries": str(1 + look.double),
    }


def _label(label: Label) -> dict[str, str]:
    if label.align == "middle":
        return {"label": _text(label.text, label.backed), **_place(label.box)}
    # Only a plain label keeps to one side of its node, whatever width the font gives it.
    (line,), side = label.text, 1 if label.align == "start" else -1
    size = complex(1.25 * label.box.size.real, label.box.size.imag)
    words = line.text.replace("\\", "\\\\").replace("&", "&amp;")
    return {
        "label": words + (r"\l" if side > 0 else r"\r"),
        "fontname": FAMILY + " Bold" * line.bold,
        "fontsize": numeral(line.size),
        "fontcolor": line.colour,
        **_place(Box(label.at + side * size.real / 2, size)),
    }


def _edge(edge: Edge) -> dict[str, str]:
    (tail, start, first), (head, end, last) = edge.arrowheads()
    tips = [f"s,{_point(start)}"] * (tail != "none") + [f"e,{_point(end)}"] * (head != "none")
    attributes = {
        **_pen(edge.pen),
        "pos": " ".join([*tips, *map(_point, (first, edge.curve[1], edge.curve[2], last))]),
        "arrowtail": _HEADS[tail],
        "arrowhead": _HEADS[head],
        "arrowsize": f"{edge.head_length / 11:.2f}",
    }
    if label := edge.label:
        attributes |= {"label": _text(label.text, backed=True), "lp": _point(label.at)}
    return attributes


def _text(text: Text, backed: bool = False) -> str:
    rows = ""
    for line in text:
        # Even in HTML-like labels Graphviz expands \N, \G and their kin.
        words = escape(line.text, quote=False).replace("\\", "\\\\") or " "
        words = f"<b>{words}</b>" if line.bold else words
        font = f'<font point-size="{numeral(line.size)}" color="{line.colour}">{words}</font>'
        rows += f"<tr><td>{font}</td></tr>"
    ground = f' bgcolor="{WHITE}"' if backed else ""
    table = f'<table border="0" cellpadding="0" cellspacing="0"{ground}>{rows}</table>'
    return f"<{table}>" if rows else ""
