"""Every format holds the users' text as typed, and the same bytes each run."""

import os
import re
import shutil
import subprocess
import sys
from base64 import b64decode
from io import BytesIO
from xml.etree import ElementTree

import pytest
from fontTools.ttLib import TTFont

from hopmap import Hopfield, draw
from hopmap.errors import InputError
from hopmap.figures.render.graphviz import NoGraphvizError
from hopmap.figures.render.style import font_folder, text_width
from tests.figures.legibility import NAMES, random_network

FORMATS = ("svg", "pdf", "png", "dot", "tex", "gv")
DECK = r"""\documentclass{beamer}
\usepackage[T2A,T1]{fontenc}
\usepackage{standalone,tikz}
\begin{document}
\begin{frame}\includestandalone[width=\linewidth]{named}\end{frame}
\begin{frame}\includestandalone[height=\textheight]{warm}\end{frame}
\end{document}
"""


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


@pytest.fixture(scope="module")
def named():
    return draw(random_network(7, 1, names=NAMES), "network", title=" ".join(NAMES) + " &lt;")


@pytest.fixture(scope="module")
def warm():
    return draw(random_network(3, 2, units="bipolar"), temperature=1, state="+-+")


def svg_texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")]


def pdf_text(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True).stdout.decode()


def test_svg_holds_every_line_and_the_glyphs_for_it(named):
    svg = named.render("svg")
    assert sorted(svg_texts(svg)) == sorted(line.text for line in named.drawing.lines)
    assert set(NAMES) <= set(svg_texts(svg))
    regular = TTFont(BytesIO(b64decode(re.search(rb"base64,([^)]+)", svg)[1])))
    assert set(map(ord, "".join(NAMES))) <= regular.getBestCmap().keys()


def test_a_control_character_does_not_break_the_svg():
    figure = draw(random_network(2, 1), "network", title="a\x00b\x1bc", names=["p\nq", "r"])
    assert {"a b c", "p q"} <= set(svg_texts(figure.render("svg")))


@pytest.mark.parametrize("name", ["named", "warm"])
def test_graphviz_draws_the_dot_file_as_it_stands(name, request, capfd):
    pygraphviz = pytest.importorskip("pygraphviz", exc_type=ImportError)
    figure = request.getfixturevalue(name)
    source = figure.render("dot").decode()
    svg = pygraphviz.AGraph(string=source).draw(format="svg", prog="dot")
    assert sorted(svg_texts(svg)) == sorted(line.text for line in figure.drawing.lines)
    assert not re.search("^(Error|Warning)", capfd.readouterr().err)
    plain = pygraphviz.AGraph(string=source).draw(format="plain", prog="dot").decode()
    places = {
        key: 72 * complex(float(x), -float(y))
        for key, x, y in re.findall(r"^node (\S+) (\S+) (\S+)", plain, re.MULTILINE)
    }
    shifts = [places[node.key] - node.box.centre for node in figure.drawing.nodes]
    assert max(abs(shift - shifts[0]) for shift in shifts) < 0.5


@needs("pdftotext")
def test_pdf_holds_the_text(named, tmp_path):
    named.save(tmp_path / "named.PDF")
    assert set(NAMES) <= set(pdf_text(tmp_path / "named.PDF").split())


@needs("pdflatex", "kpsewhich", "pdftotext")
def test_tikz_compiles_alone_and_in_beamer(named, warm, tmp_path):
    for package in ("standalone.cls", "beamer.cls", "tikz.sty", "lmodern.sty", "t2aenc.def"):
        if subprocess.run(["kpsewhich", package], capture_output=True).returncode:
            pytest.skip(f"this LaTeX has no {package}")
    named.save(tmp_path / "named.tex")
    warm.save(tmp_path / "warm.tex")
    (tmp_path / "deck.tex").write_text(DECK)
    for name in ("named", "deck"):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert result.returncode == 0, result.stdout.decode(errors="replace")[-800:]
    assert set(NAMES[:4]) | {NAMES[-1]} <= set(pdf_text(tmp_path / "named.pdf").split())


@needs("pdflatex", "kpsewhich", "pdftotext")
def test_pictures_compile_inside_an_article(warm, tmp_path):
    for package in ("tikz.sty", "lmodern.sty"):
        if subprocess.run(["kpsewhich", package], capture_output=True).returncode:
            pytest.skip(f"this LaTeX has no {package}")
    figures = warm, draw(random_network(4, 3), slide=True), draw(random_network(2, 3), loops=True)
    figures += (draw(random_network(3, 3), "matrix"),)
    pictures = "".join(rf"\resizebox{{12cm}}{{!}}{{{figure.tikz()}}}\par" for figure in figures)
    (tmp_path / "a.tex").write_text(
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,amssymb,tikz}"
        rf"\begin{{document}}{pictures}\end{{document}}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "a"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stdout.decode(errors="replace")[-800:]
    assert "steepest step" in pdf_text(tmp_path / "a.pdf")


def test_an_exponent_is_raised(warm):
    raised = ElementTree.fromstring(warm.render("svg")).findall(".//{*}tspan[@dy='-0.5em']")
    assert [span.text for span in raised] == ["−2hᵢ/T"]
    assert "e^(−2hᵢ/T)" in warm.description


def test_another_process_writes_the_same_bytes(tmp_path):
    arguments = ["draw", "--patterns", "++-", "-T", "1", "--state", "+-+"]
    arguments += [word for format in FORMATS for word in ("-o", f"map.{format}")]
    script = "import hopmap.cli.main as m; m.main()"
    environment = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    subprocess.run(
        [sys.executable, "-c", script, *arguments], cwd=tmp_path, env=environment, check=True
    )
    network = Hopfield(units="bipolar", patterns=["++-"])
    figure = draw(network, temperature=1, state="+-+")
    for format in FORMATS:
        assert (tmp_path / f"map.{format}").read_bytes() == figure.render(format), format


def test_a_figure_shows_itself_in_jupyter_and_refuses_an_unknown_suffix(warm, tmp_path):
    assert warm._repr_svg_().startswith("<svg")
    with pytest.raises(InputError, match=r"Use \.svg, \.pdf, \.png, \.dot, \.tex or \.gv"):
        warm.save(tmp_path / "map.jpg")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["named", "warm"])
def test_dot_without_positions_holds_the_graph(name, request):
    pygraphviz = pytest.importorskip("pygraphviz", exc_type=ImportError)
    figure = request.getfixturevalue(name)
    source = figure.render("gv").decode()
    graph = pygraphviz.AGraph(string=source)
    assert "pos=" not in source
    assert {edge.ends for edge in figure.drawing.edges} <= set(graph.edges())
    in_nodes = {line.text for node in figure.drawing.nodes for line in node.text}
    assert in_nodes <= set(svg_texts(graph.draw(format="svg", prog="dot")))


@pytest.mark.parametrize("view", ["map", "cube", "network"])
def test_without_graphviz_dot_is_written_and_one_line_says_what_to_install(view, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    figure = draw(network := random_network(3, 3), view)
    assert figure.render("dot") == figure.render("gv")
    assert figure.render("dot").count(b"arrowhead") == len(figure.drawing.edges) > 0
    for format in ("svg", "pdf", "tex"):
        with pytest.raises(NoGraphvizError, match=r"^[^\n]*apt install[^\n]*$"):
            figure.render(format)
    assert draw(network, "matrix").render("svg").startswith(b"<svg")


def test_a_graph_is_built_with_no_heavy_library():
    script = (
        "import sys, hopmap\n"
        "sys.modules.update(dict.fromkeys(['matplotlib', 'typst', 'fontTools', 'pygraphviz']))\n"
        "hopmap.draw(hopmap.example('three-units-three-temperatures')).render('dot')"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(("bold", "file"), [(False, "DejaVuSans"), (True, "DejaVuSans-Bold")])
def test_the_table_of_widths_is_the_fonts(bold, file):
    with TTFont(font_folder() / f"{file}.ttf") as font:
        widths = {chr(code): font["hmtx"][name][0] for code, name in font.getBestCmap().items()}
        em = font["head"].unitsPerEm
    assert {mark: text_width(mark, em, bold) for mark in widths} == widths
