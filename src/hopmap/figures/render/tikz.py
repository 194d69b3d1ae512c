"""A drawing as TikZ to edit by hand: styles at the top, named nodes, edges that follow them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from hopmap.figures.render import style
from hopmap.figures.render.drawing import (
    BAR_HEIGHT,
    DOUBLE_GAP,
    Drawing,
    Edge,
    Label,
    NodeShape,
    Stack,
    TextLine,
    coordinates,
    numeral,
    straight,
)
from hopmap.figures.render.style import INK, SCRIPT, Pen
from hopmap.text.latex import latex_text

_COLOUR_NAMES = {
    value: "hop" + name.title().replace("_", "")
    for name, value in vars(style).items()
    if name.isupper() and isinstance(value, str) and value.startswith("#")
}
_MARKS = {
    "●": r"\unitOn{}",
    "○": r"\unitOff{}",
    "↺": r"$\circlearrowleft$",
    "▼": r"$\blacktriangledown$",
    "▽": r"$\triangledown$",
    "▲": r"$\blacktriangle$",
    "△": r"$\vartriangle$",
    "▶": r"$\blacktriangleright$",
    "▷": r"$\vartriangleright$",
    "◀": r"$\blacktriangleleft$",
    "◁": r"$\vartriangleleft$",
}
_TIPS = {"none": "", "filled": "full", "open": "hollow"}
_CYRILLIC = "[\u0400-\u04ff]+"
_ANCHORS = {"middle": "center", "start": "west", "end": "east"}

_DOCUMENT = r"""% Compiles alone. In Beamer, load standalone and the packages below, then:
%   \includestandalone[width=\linewidth,height=0.8\textheight,keepaspectratio]{this-file}
\documentclass[border=8pt]{standalone}
\usepackage{amssymb,iftex,tikz}
\iftutex
  \usepackage{fontspec}
  \IfFontExistsTF{DejaVu Sans}{\setsansfont{DejaVu Sans}}{}
\else
  \usepackage[ENCODINGS]{fontenc}
  \usepackage{lmodern}
\fi
\begin{document}
"""
_SETUP = r"""\begin{tikzpicture}[x=1pt, y=-1pt]
  \usepgflibrary{arrows.meta,shapes.misc}
  \def\unitOn{\scalebox{1.7}{\raisebox{-0.08em}{$\bullet$}}}
  \def\unitOff{\scalebox{1.7}{\raisebox{-0.08em}{$\circ$}}}
  \def\textSize#1{\fontsize{\dimexpr#1pt*\ifdefined\Umathchar 10\else 11\fi/10\relax}%
    {\dimexpr#1pt*12/10\relax}\selectfont}% Latin Modern is smaller than DejaVu Sans.
  \def\cyr{\ifdefined\Umathchar\else\fontencoding{T2A}\fontfamily{cmss}\selectfont\fi}"""
_KEYS = (
    "  size/.style args={#1 by #2}{minimum width=#1pt, minimum height=#2pt, outer sep=2pt},",
    "  full/.tip={Triangle[length=6pt 2.2, width=4.3pt 1.6]}, hollow/.tip={full[open]},",
)


def standalone(picture: str) -> str:
    """Return a LaTeX document of one picture."""
    preamble = _DOCUMENT.replace("ENCODINGS", "T2A,T1" if re.search(_CYRILLIC, picture) else "T1")
    return f"{preamble}{picture}\\end{{document}}\n"


def of_drawing(drawing: Drawing) -> str:
    """Return just the ``tikzpicture``, for a document that loads ``tikz`` and ``amssymb``."""
    # A label is a node on its edge's path. Drawing those last keeps other edges off them.
    used_pens = dict.fromkeys(edge.pen for edge in (*drawing.strands, *drawing.rules))
    pens = {pen: f"pen {number}" for number, pen in enumerate(used_pens, 1)}
    body = ["% Axis and legend lines", *(_path(rule, pens[rule.pen]) for rule in drawing.rules)]
    body += ["% Nodes: move one, and its edges follow", *map(_node, _shapes(drawing)), "% Edges"]
    labels = []
    for number, edge in enumerate(drawing.edges, 1):
        body += _edge(edge, pens, f"e{number}")
        if edge.text:
            labels.append(_edge_label(edge, f"e{number}"))
    body += ["% Labels", *labels, *map(_label, drawing.labels)]
    if page := drawing.slide:
        corners = coordinates(page.top_left), coordinates(page.bottom_right)
        body.insert(0, r"\useasboundingbox ({}) rectangle ({});".format(*corners))
    return picture([*_colours(drawing, pens), *_styles(drawing, pens), *body])


def _colour(value: str) -> str:
    """Return a colour's name. The shades of a heat map go by their digits."""
    return _COLOUR_NAMES.get(value) or f"hop{value[1:]}"


def _colours(drawing: Drawing, pens: Iterable[Pen]) -> Iterator[str]:
    looks = [shape.look for shape in _shapes(drawing)]
    coloured: list[Pen | TextLine] = [*pens, *(look.pen for look in looks), *drawing.lines]
    for value in sorted({INK, *(x.colour for x in coloured), *(look.fill for look in looks)}):
        yield rf"\definecolor{{{_colour(value)}}}{{HTML}}{{{value[1:].upper()}}}"


def picture(commands: Sequence[str]) -> str:
    """Return a ``tikzpicture`` whose unit is the point, with y downward."""
    return "\n  ".join([_SETUP, *commands]) + "\n\\end{tikzpicture}\n"


def free_text(line: TextLine, at: complex, options: str) -> str:
    """Return a node that needs none of a drawing's styles."""
    font = rf"inner sep=0pt, font=\sffamily\textSize{{{numeral(line.size)}}}"
    return rf"\node[{font}, {options}] at ({coordinates(at)}) {{{_line(line, line.size)}}};"


def _shapes(drawing: Drawing) -> list[NodeShape]:
    return [shape for node in drawing.nodes for shape in (node, *node.pieces)]


def _edge_label(edge: Edge, name: str) -> str:
    shift = f", shift={{({coordinates(edge.shift)})}}" if edge.shift else ""
    return rf"\node[on edge, {_font(edge.text[0])}{shift}] at ({name}) {{{_text(edge.text)}}};"


def _edge(edge: Edge, pens: dict[Pen, str], label_name: str) -> list[str]:
    """Two lines side by side keep their own ends, and the label follows a path between them."""
    if not edge.back:
        return [_path(edge, pens[edge.pen], label_name)]
    lines = [_path(replace(way, ends=None), pens[way.pen]) for way in edge.strands]
    if edge.text:
        lines.append(_path(replace(edge, heads=("none", "none")), "draw=none", label_name))
    return lines


def _styles(drawing: Drawing, pens: dict[Pen, str]) -> list[str]:
    styles = {
        "every node": "inner sep=0pt, align=center, text=hopInk",
        "pt": r"font=\sffamily\textSize{#1}",
        "on edge": "fill=white, inner sep=1.5pt",
        **{name: _pen(pen) for pen, name in pens.items()},
    }
    for node in _shapes(drawing):
        styles.setdefault(node.look.name, _look(node))
    entries = [f"  {name}/.style={{{options}}}," for name, options in styles.items()]
    return [r"\tikzset{", *_KEYS, *entries, "}"]


def _look(node: NodeShape) -> str:
    look = node.look
    shape = {
        "rounded": "rounded corners=6pt",
        "box": "rectangle",
        "circle": "rounded rectangle",
        "octagon": "chamfered rectangle, chamfered rectangle sep=4pt",
    }[look.shape]
    options = f"{shape}, fill={_colour(look.fill)}, {_pen(look.pen)}"
    if look.double:
        options += f", double, double distance={numeral(DOUBLE_GAP - look.pen.width)}pt"
    return options


def _pen(pen: Pen) -> str:
    options = f"draw={_colour(pen.colour)}, line width={numeral(pen.width)}pt"
    if pen.pattern:
        options += ", dash pattern=on {}pt off {}pt".format(*map(numeral, pen.pattern))
    return options


def _node(node: NodeShape) -> str:
    options = [node.look.name, f"size={coordinates(node.box.size, ' by ')}"]
    options += [_font(line) for line in node.text[:1]]
    text = _text(node.text)
    if node.bar:
        text = rf"\raisebox{{{numeral(1.3 * BAR_HEIGHT)}pt}}{{\shortstack{{{text}}}}}"
    if not text and node.look.shape == "octagon":
        text = r"\phantom{\rule{9pt}{4pt}}"  # TikZ cuts no corner deeper than the text is large.
    place = f"({node.key}) at ({coordinates(node.box.centre)})"
    return rf"\node[{', '.join(options)}] {place} {{{text}}};"


def _path(edge: Edge, pen: str, label_name: str = "") -> str:
    points = list(map(coordinates, edge.curve))
    if edge.ends:
        points[0], points[-1] = edge.ends
    ways = [
        f".. controls ({points[k - 2]}) and ({points[k - 1]}) .. ({points[k]})"
        for k in range(3, len(points), 3)
    ]
    if points[1:-1] == list(map(coordinates, straight(edge.curve[0], edge.curve[-1])[1:-1])):
        ways = [f"-- ({points[-1]})"]
    if edge.text:
        segment, share = divmod(edge.along * len(ways), 1)
        ways[int(segment)] += f" coordinate[pos={share:.2f}] ({label_name})"
    tips = "-".join(_TIPS[head] for head in edge.heads)
    options = pen if tips == "-" else f"{pen}, {tips}"
    return rf"\draw[{options}] ({points[0]}) {' '.join(ways)};"


def _label(label: Label) -> str:
    options = [f"anchor={_ANCHORS[label.align]}", _font(label.text[0])]
    if label.backed:
        options.append("on edge")
    return rf"\node[{', '.join(options)}] at ({coordinates(label.at)}) {{{_text(label.text)}}};"


def _font(line: TextLine) -> str:
    return f"pt={numeral(line.size)}"


def _text(text: Stack) -> str:
    return r"\\".join(_line(line, text[0].size) for line in text)


def _escaped(text: str) -> str:
    pieces = re.split(f"([{''.join(_MARKS)}])", text)
    return "".join(_MARKS.get(piece) or latex_text(piece) for piece in pieces)


def _line(line: TextLine, usual_size: float) -> str:
    first, *rest = SCRIPT.split(line.text)
    words = _escaped(first)
    for mark, inner, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        command = r"\textsubscript" if mark == "_" else r"\textsuperscript"
        words += f"{command}{{{_escaped(inner)}}}{_escaped(after)}"
    words = words or r"\strut"
    words = re.sub(_CYRILLIC, r"{\\cyr \g<0>}", words)
    if line.bold:
        words = rf"\textbf{{{words}}}"
    if line.colour != INK:
        words = rf"\textcolor{{{_colour(line.colour)}}}{{{words}}}"
    if line.size != usual_size:
        words = rf"{{\textSize{{{numeral(line.size)}}}{words}}}"
    return words
