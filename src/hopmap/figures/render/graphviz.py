"""Runs Graphviz, and writes DOT: to be laid out, pinned as it is to be drawn, or to be edited.

Where Graphviz runs another way, as in a browser, only `run` is replaced. DOT's y grows upward,
and its sizes are in inches.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from textwrap import fill

from hopmap.errors import HopmapError
from hopmap.figures.render.drawing import (
    DOUBLE_GAP,
    Drawing,
    Edge,
    Ends,
    Label,
    NodeShape,
    Rectangle,
    Stack,
    coordinates,
    numeral,
)
from hopmap.figures.render.style import FAMILY, WHITE, Pen, flattened, text_width

Attributes = dict[str, object]
NamedRows = Sequence[tuple[str, Sequence[str]]]
"""The name of each row of a graph, and the keys in it."""

INCH = 72
_SHAPES = {"rounded": "box", "box": "box", "octagon": "octagon", "circle": "ellipse"}
_HEADS = {"none": "none", "filled": "normal", "open": "empty"}
_BLANK: Attributes = {"label": "", "shape": "box", "fixedsize": "true"}
_END_GAP = 5 + 5j
"""What a node gains while lines are routed, so that they stop short of it."""
_LEAST_ROW_GAP = 8


class NoGraphvizError(HopmapError):
    """The pygraphviz wheel does not load, as in a slim Linux container."""


def run(source: str, engine: str, format: str) -> bytes:
    """Return the DOT `source`, laid out by an `engine` such as ``dot``, in a `format`."""
    try:
        import pygraphviz
    except ImportError as error:
        raise NoGraphvizError(
            f"Graphviz does not load ({error}), so graphs can be saved only as .dot or .gv. "
            "Install pygraphviz with pip and, on Debian or Ubuntu, run: "
            "apt install libglib2.0-0 libx11-6 libxext6 libxrender1 libexpat1"
        ) from None
    with _silenced():
        return bytes(pygraphviz.AGraph(string=source).draw(format=format, prog=engine))


def require() -> None:
    """Raise `NoGraphvizError` unless Graphviz runs."""
    run("graph {}", "dot", "plain")


def is_available() -> bool:
    try:
        require()
    except NoGraphvizError:
        return False
    return True


@contextmanager
def _silenced() -> Iterator[None]:
    """The wheel's Fontconfig complains of the machine's font settings, which we do not use."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


def _statement(subject: str, attributes: Mapping[str, object]) -> str:
    """Quote every value, so that none is read as DOT or as an HTML-like label."""
    values = (str(value).replace('"', r"\"") for value in attributes.values())
    pairs = (f'{key}="{value}"' for key, value in zip(attributes, values, strict=True))
    return f"{subject} [{' '.join(pairs)}]"


def _graph(graph: Attributes, node: Attributes, edge: Attributes, statements: Iterable[str]) -> str:
    defaults = [_statement("graph", graph), _statement("node", node), _statement("edge", edge)]
    return "\n\t".join(["digraph {", *defaults, *statements]) + "\n}\n"


def _literal(text: str) -> str:
    r"""Graphviz would expand ``\N`` and ``&lt;``."""
    return text.replace("\\", "\\\\").replace("&", "&amp;")


def _point(point: complex) -> str:
    return coordinates(point.conjugate())


def _size(size: complex) -> Attributes:
    return {"width": f"{size.real / INCH:.3f}", "height": f"{size.imag / INCH:.3f}"}


def _place(box: Rectangle) -> Attributes:
    return {"pos": _point(box.centre), **_size(box.size)}


def _rows(rows: Sequence[Sequence[str]], ticks: Sequence[Attributes]) -> Iterator[str]:
    """Keep each row on one level, and the rows in order, by a chain of nodes beside them."""
    for number, (keys, tick) in enumerate(zip(rows, ticks, strict=True)):
        yield f"{{rank=same; {_statement(f'row{number}', tick)}; {'; '.join(keys)}}}"
    for above, below in pairwise(range(len(rows))):
        yield f"row{above} -> row{below} [style=invis]"


def in_rows(
    sizes: Mapping[str, complex],
    rows: Sequence[Sequence[str]],
    links: Mapping[Ends, Attributes],
    gaps: complex,
    shape: Attributes,
) -> str:
    """Return boxes in rows for ``dot`` to arrange. They hold no text, so no font matters."""
    spacing: Attributes = {"nodesep": gaps.real / INCH, "ranksep": gaps.imag / INCH}
    # What ``dot`` adds to rows that are to be closer than it allows comes out of the nodes' gain.
    gain = _END_GAP - 1j * max(0, _LEAST_ROW_GAP - gaps.imag)
    statements = [
        *(_statement(key, _size(size + gain)) for key, size in sizes.items()),
        *(_statement(f"{a} -> {b}", attributes) for (a, b), attributes in links.items()),
        *_rows(rows, [_size(1 + 1j)] * len(rows)),
    ]
    return _graph(spacing | shape, _BLANK, {"dir": "none"}, statements)


def to_route(shapes: Iterable[NodeShape], links: Iterable[Ends]) -> str:
    """Return nodes that stand still, for ``nop`` to lead lines round them."""
    statements = []
    for shape in shapes:
        place = _place(Rectangle(shape.box.centre, shape.box.size + _END_GAP))
        outline = "ellipse" if _is_disc(shape) else "box"
        statements.append(_statement(shape.key, place | {"shape": outline}))
    statements += [f"{a} -> {b}" for a, b in links]
    routing: Attributes = {"splines": "true", "notranslate": "true", "esep": "+5", "sep": "+6"}
    return _graph(routing, _BLANK, {"dir": "none"}, statements)


def pinned(drawing: Drawing) -> str:
    """Return a drawing with every position fixed, which ``dot -Tsvg`` draws as it stands."""
    page = drawing.page
    graph: Attributes = {
        "layout": "nop2",
        "notranslate": "true",
        "viewport": f"{coordinates(page.size)},1,{_point(page.centre)}",
        "outputorder": "edgesfirst",
        "pad": 0,
        "margin": 0,
    }
    node = _BLANK | {"shape": "none", "margin": 0, "labelloc": "t", "fontname": FAMILY}
    return _graph(graph, node, {"dir": "both"}, _pinned_parts(drawing, page.centre))


def _pinned_parts(drawing: Drawing, anywhere: complex) -> Iterator[str]:
    # Graphviz paints edges in the order of their nodes, and rules belong underneath.
    yield _statement("rules", _place(Rectangle(anywhere, 1 + 1j)))
    for rule in drawing.rules:
        yield _statement("rules -> rules", _edge(rule) | _route(rule))
    for shape in drawing.nodes:
        # Graphviz draws a second outline outside the size given.
        inset = 2 * DOUBLE_GAP * (1 + 1j) if shape.look.double else 0
        place = _place(Rectangle(shape.box.centre, shape.box.size - inset))
        yield _statement(shape.key, {"id": shape.key, **place, **_look(shape)})
        yield from _text(f"{shape.key}_text", shape.label)
        for piece in shape.pieces:
            yield _statement(piece.key, _place(piece.box) | _look(piece))
    for edge in drawing.strands:
        assert edge.ends, "an edge without ends is a rule"
        name = {"id": "_".join(edge.ends)}
        yield _statement(" -> ".join(edge.ends), name | _edge(edge) | _route(edge))
    for number, label in enumerate(drawing.all_labels, 1):
        yield from _text(f"label{number}", label)


def _text(key: str, label: Label) -> Iterator[str]:
    """Give each line a node, and hang it from the top, where no font's measures can move it."""
    if label.backed:
        yield _statement(key, _place(label.box) | {"style": "filled", "fillcolor": WHITE})
    side, ending = {"middle": (0, ""), "start": (1, r"\l"), "end": (-1, r"\r")}[label.align]
    for number, (at, line) in enumerate(label.placed_lines, 1):
        width = 1.25 * text_width(flattened(line.text), line.size, line.bold) + 4
        size = complex(width, 2 * line.size)
        attributes = _place(Rectangle(at + side * size.real / 2, size)) | {
            "label": _literal(line.text) + ending,
            "fontsize": numeral(line.size),
            "fontcolor": line.colour,
        }
        if line.bold:
            attributes |= {"fontname": f"{FAMILY} Bold", "class": "bold"}
        yield _statement(f"{key}_{number}", attributes)


def _pen(pen: Pen, *styles: str) -> Attributes:
    style = ",".join([pen.dash, *styles])
    return {"color": pen.colour, "penwidth": numeral(pen.width), "style": style}


def _is_disc(shape: NodeShape) -> bool:
    return shape.look.shape == "circle" and shape.box.size.real == shape.box.size.imag


def _look(shape: NodeShape) -> Attributes:
    look = shape.look
    outline = "rounded" if look.shape == "circle" and not _is_disc(shape) else look.shape
    styles = ("filled", "rounded") if outline == "rounded" else ("filled",)
    return _pen(look.pen, *styles) | {
        "class": look.name,
        "shape": _SHAPES[outline],
        "fillcolor": look.fill,
        "peripheries": 2 if look.double else 1,
    }


def _edge(edge: Edge) -> Attributes:
    tail, head = edge.heads
    return _pen(edge.pen) | {"arrowtail": _HEADS[tail], "arrowhead": _HEADS[head]}


def _route(edge: Edge) -> Attributes:
    ends = zip("se", edge.heads, (edge.curve[0], edge.curve[-1]), strict=True)
    tips = [f"{end},{_point(tip)}" for end, head, tip in ends if head != "none"]
    return {
        "pos": " ".join([*tips, *map(_point, edge.shaft)]),
        "arrowsize": f"{(edge.head_length - edge.pen.width) / 10:.2f}",
    }


def editable(drawing: Drawing, rows: NamedRows, caption: str) -> str:
    """Return the graph in a drawing without positions."""

    def label(text: Stack) -> Attributes:
        return {"label": r"\n".join(_literal(flattened(line.text)) for line in text)}

    joined = {key for edge in drawing.edges for key in edge.ends or ()}
    statements = [
        _statement(shape.key, label(shape.text) | _look(shape))
        for shape in drawing.nodes
        if shape.text or shape.key in joined
    ]
    statements += [
        _statement(" -> ".join(edge.ends or ()), label(edge.text) | _edge(edge))
        for edge in drawing.edges
    ]
    ticks: list[Attributes] = [{"label": _literal(name), "shape": "none"} for name, _ in rows]
    statements += _rows([keys for _, keys in rows], ticks)
    font: Attributes = {"fontname": FAMILY}
    graph = font | {"label": fill(_literal(caption), 90).replace("\n", r"\n")}
    return _graph(graph, font, font | {"dir": "both"}, statements)
