"""Blocks in every format: they compile, fit the page and lose nothing."""

import json
import pickle
import re
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
import typst

import hopmap
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.text.document import Equations, General, Heading, Paragraph, Table, matrix_table, opened
from hopmap.text.formats import Document, render
from hopmap.text.formula import added, answer, cases, chain, math, matrix, product
from hopmap.text.html import html_blocks, html_page
from hopmap.text.layout import breakable, fitted
from hopmap.text.message import say
from hopmap.text.plain import plain
from hopmap.text.style import Locale, Notation, Style
from hopmap.text.tree import Prose, walk
from hopmap.text.typst import typst_blocks
from hopmap.text.values import styled

EXAMPLES = sorted((Path(__file__).parents[2] / "worked_examples").glob("*.toml"))
RULE = General([Equations([math("h_i = Σ_j w_(ij) s_j - θ_i")])])
LONG_SUM = chain(math("E"), added(product(Fraction(-k, 7), k) for k in range(40)), answer(-3))
BLOCKS = [
    Heading("Памʼять: ґанок, їжак, Є і ІЇҐ"),
    RULE,
    Paragraph(say("So $P = 1/(1 + e^(-h/T))$, and the state is {x}.", x=answer(State("+--")))),
    RULE,
    Equations(
        [
            math("s_i = {x}", x=cases((1, math('"if" h_i > 0')), (0, "інакше"))),
            chain(math("P({x})", x=State("011")), math("1/3·1/(1 + e^2)"), answer(Fraction(1, 3))),
        ]
    ),
    Equations([chain(math("W"), answer(matrix([[0, Fraction(-1, 2)], [12, 0]])))]),
    Equations([LONG_SUM]),
    Equations([math("W = {w}", w=matrix([[-k / Fraction(4) for k in range(20)]] * 3))]),
    Table(
        ["state", *map(State, map("{:04b}".format, range(16)))], [["E", *map(answer, range(16))]]
    ),
    Table(["state", "why"], [[State("01"), "a long reason " * 12], [State("10"), LONG_SUM]]),
    Paragraph(frozenset(map(State, map("{:06b}".format, range(64))))),
]


def pdflatex_log(folder, fragment):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\begin{document}"
    (folder / "report.tex").write_text(rf"{preamble}{fragment}\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    result = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    log = result.stdout.decode(errors="replace")
    assert result.returncode == 0, log[-1500:]
    return log


def test_latex_needs_only_fontenc_and_fits_the_page(tmp_path):
    assert "Overfull" not in pdflatex_log(tmp_path, render(BLOCKS, "latex"))


def test_every_worked_report_compiles_and_fits(tmp_path):
    problems = (problem for path in EXAMPLES for problem in hopmap.load(path).problems)
    reports = (hopmap.analyze(x).render("latex") for x in problems if x.network.kind != "none")
    assert not re.findall("Overfull.*", pdflatex_log(tmp_path, "\n".join(reports)))


def test_typst_needs_no_definitions():
    assert (
        typst.compile(typst_blocks(opened(BLOCKS)).encode(), ignore_system_fonts=True)[:4]
        == b"%PDF"
    )


def test_html_is_well_formed_and_shades_answers():
    page = ElementTree.fromstring(f"<div>{html_blocks(opened(BLOCKS))}</div>")
    assert len(page.findall(".//td[@class='answer']")) == 16
    assert page.findall(".//mfrac")
    assert "<title>a &lt;b&gt;</title>" in html_page("a <b>", BLOCKS)


@pytest.mark.parametrize(
    ("format", "mark"), [("text", "Σ"), ("csv", "Σ"), ("markdown", r"\sum"), ("html", "∑")]
)
def test_a_general_formula_is_stated_once(format, mark):
    assert render(BLOCKS, format).count(mark) == 1


def test_json_holds_plain_strings():
    assert json.loads(render([RULE], "json")) == [
        {"type": "lines", "lines": ["hᵢ = Σⱼ wᵢⱼsⱼ - θᵢ"]}
    ]


def test_the_terminal_stacks_a_matrix():
    assert render(BLOCKS[5:6]) == "W = [ 0  -1/2]\n    [12     0]\n"


def test_a_long_formula_breaks_between_terms_and_loses_none():
    line = styled(LONG_SUM, Style())
    broken = breakable(line, 30)
    assert isinstance(broken, Prose)
    assert plain(broken).split() == plain(line).split()


@pytest.mark.parametrize("states", ["compact", "tuple", "dots"])
def test_a_state_never_breaks(states):
    state = styled(State("+-" * 7), Style(locale=Locale(notation=Notation(states=states))))
    assert state in walk(breakable(styled(math("s = {x}", x=state), Style()), 10))


def test_a_wide_table_goes_on_below_with_its_keys():
    pages = list(fitted(opened(BLOCKS[8:9]), 60))
    assert len(pages) > 1
    assert {page.columns[0] for page in pages} == {"state"}
    assert [plain(x) for page in pages for x in page.rows[0][1:]] == list(map(str, range(16)))


def test_no_column_goes_on_alone_below_its_table():
    table = Table(list(range(11)), [list(range(11))])
    assert [len(part.columns) for part in table.paged([1] * 11, room=4)] == [4, 4, 3, 3]


def test_reports_and_their_unprinted_texts_can_be_pickled_and_compared():
    blocks = pickle.loads(pickle.dumps(BLOCKS))
    assert render(blocks) == render(BLOCKS)
    report = Document([*blocks, matrix_table(Matrix.of([[0, 1], [1, 0]]))])
    assert pickle.loads(pickle.dumps(report)) == report != Document(blocks)
