"""Whatever wrote it, input is read as it was meant or refused."""

from contextlib import suppress
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

import hopmap
from hopmap.errors import InputError
from hopmap.exact.states import Coding
from hopmap.read.matrices import read_matrix, read_vector
from hopmap.read.numbers import read_rational
from hopmap.read.patterns import read_patterns
from hopmap.read.states import read_state


def joined(table, between, below):
    return below.join(between.join(f"{entry:g}" for entry in row) for row in table)


def latex(table, name="pmatrix", columns=""):
    return rf"\begin{{{name}}}{columns}" + joined(table, " & ", r" \\ ") + rf"\end{{{name}}}"


def headed(table, between, corner="p", column="x"):
    """As pandas writes a table with an index."""
    header = between.join(["", *(f"{column}{j}" for j in range(len(table.T)))])
    rows = joined(table, between, "\n").splitlines()
    return "\n".join([header, *(f"{corner}{i}{between}{row}" for i, row in enumerate(rows))])


def ordinary_writings(a):
    yield from (str(a), repr(a), str(a.tolist()), f"Out[3]: {a!r}", f"np.array({a.T.tolist()}).T")
    yield from (headed(a, "  "), headed(a, ";").replace(".", ","), headed(a, ",", "", ""))
    yield r"\begin{tabular}{lrr}" + headed(a, " & ").replace("\n", r" \\ ") + r"\end{tabular}"
    yield from ("((" + joined(a.T, ", ", "), (") + "))^T", f"[\t[{joined(a, ',', '], [')}]\n]")
    yield from (str(sympy.Matrix(a)), latex(a), latex(a.T) + "^T")
    yield latex(a, "array", "{@{}*{3}{r}@{}}").replace("\\\\", r"\\ \hline")
    yield from (f"W = [{joined(a, ' ', '; ')}];", f"[{joined(a.T, ',', ';')}].'")
    yield from (joined(a, " ", "; "), "{{" + joined(a, ", ", "}, {") + "}}")
    yield "(" + joined(a, ", ", "),\n(") + ")"
    yield "###\n# Chapter 1\n###\n" + joined(a, " ", " \r\n").replace("-", "−")


def doubtful_writings(a):
    yield from (joined(a, " ", "\n"), f"transpose([{joined(a.T, ' ', '; ')}])")
    yield from (
        f"{joined([range(len(a.T))], ',', '')}\n" + joined(a, ",", "\n"),
        str(dict(enumerate(a.T.tolist()))),
    )
    yield from ("{{" + joined(a.T, ", ", "}, {") + "}} // Transpose", f"-np.array({(-a).tolist()})")
    yield "- (" + joined(a, ", ", ")\n- (") + ")"
    yield f"W = [{joined(a.T, ' ', '; ')}];\nW = W';"
    yield joined(a, " ", "\n").replace("-", "− ")


@st.composite
def tables(draw):
    values = draw(st.sampled_from([(0, 1), (-1, 1), (0, 1, 2, 3), (0.0, 0.5, -1.5, 2.0)]))
    width = draw(st.integers(3, 4))
    row = st.lists(st.sampled_from(values), min_size=width, max_size=width)
    return np.array(draw(st.lists(row, min_size=2, max_size=4)))


@given(tables())
def test_a_table_is_read_back_equal_or_refused(a):
    weights = [list(map(Fraction, row)) for row in a.tolist()]
    readers = [(weights_of if len(a) == len(a.T) else bam_weights_of, weights)]
    if set(a.flat) <= {0, 1} or set(a.flat) <= {-1, 1}:
        patterns = [Coding.BINARY.state(row > 0) for row in a]
        readers.append((patterns_of, patterns))
    for read, truth in readers:
        for text in [*ordinary_writings(a), *doubtful_writings(a)]:
            with suppress(InputError):
                assert read(text) == truth, text


@given(
    st.lists(st.lists(st.text("# ", min_size=3, max_size=3), min_size=3, max_size=3), min_size=1),
    st.sampled_from(["\n\n", "\n\n\n", "\nA\n", "\n\nO\n"]),
    st.sampled_from([str, str.rstrip]),
)
def test_pictures_on_spaces_are_read_back_equal_or_refused(pictures, gap, saved):
    pixels = ["".join(rows) for rows in pictures]
    assume(all(marks.count("#") > 1 for marks in pixels))
    text = gap.join("\n".join(map(saved, rows)) for rows in pictures) + "\n"
    with suppress(InputError):
        states, _ = read_patterns(text, Coding.BINARY, (3, 3))
        assert states == [marks.replace("#", "1").replace(" ", "0") for marks in pixels]


def test_ordinary_writings_are_not_refused():
    a = np.array([[1, -1, -1], [1, 1, -1], [-1, 1, 1]])
    for text in ordinary_writings(a):
        assert read_matrix(text) == a.tolist(), text
        assert read_patterns(text, Coding.BINARY)[0] == ["100", "110", "011"], text


def test_a_data_frame_is_read_by_rows():
    frame = pd.DataFrame([[1, 0], [1, 1]], ["b", "a"], ["a", "b"])
    assert patterns_of(frame) == ["10", "11"]
    with pytest.raises(InputError, match="same order"):
        weights_of(frame)


def patterns_of(text):
    return read_patterns(text, Coding.BINARY)[0]


def weights_of(text):
    return hopmap.Hopfield(units="binary", weights=text).weights


def bam_weights_of(text):
    return hopmap.BAM(units="binary", weights=text).weights


def pairs_of(text):
    return [tuple(pair) for pair in hopmap.BAM(units="binary", pairs=text).pairs]


@pytest.mark.parametrize(
    ("read", "meant", "texts"),
    [
        (read_rational, 2, ["1/½", "20·10⁻¹", r"4\frac{1}{2}-2.5", r"0.5\frac{8}{2}"]),
        (read_vector, (0.5, 1.5), ["t\n0,5\n1,5", "[1] 0.5 1.5", "[0.5\n 1.5]", "[1 3]/2"]),
        (read_vector, (0.5, 1.5), [r"(0{,}5,1{,}5)", r"(0.5\;1.5)"]),
        (weights_of, [[0, 1, 0], [1, 0, 2], [0, 2, 0]], ["w₁₂ = 1 and w_{23} = 2"]),
        (
            bam_weights_of,
            [[1, 2], [0, 0], [3, 0]],
            [r"\begin{tabular}{r}&a&b\\x1&1&2\\x2&0&0\\x3&3&0\end{tabular}"],
        ),
        (patterns_of, ["101", "011"], ["X = 1 0 1; 0 1 1", "1,0,1 \n0,1,1;", "1 − 1 1\n− 1 1 1"]),
        (
            patterns_of,
            ["101", "011"],
            ["Digit 0,1,0,1\nDigit 1,0,1,1", "id,x1,x2,x3\n0,1,0,1\n1,0,1,1"],
        ),
        (patterns_of, ["10", "01", "11", "00"], ["(1,0), (0,1),\n(1,1), (0,0)"]),
        (patterns_of, ["1001"], ["[[[1, 0], [0, 1]]]", "Digits 0, 1\n#\n #"]),
        (patterns_of, ["1001", "1100"], ["#.\n.#\n--\n##\n..", "(1 0; 0 1), (1 1; 0 0)"]),
        (patterns_of, ["111000"], ["X X X\n- - -"]),
        (pairs_of, [("110", "10")], ["++- --> +-", "１１０ ⟶ １０", "x1,x2,x3,y1,y2\n1,1,0,1,0"]),
    ],
)
def test_what_has_one_meaning_is_read(read, meant, texts):
    assert [read(text) for text in texts] == [meant] * len(texts)


@pytest.mark.parametrize(
    ("read", "cause", "texts"),
    [
        (read_rational, "cannot read", [r"\sqrt[3]{8}", r"\frac{1}{2}\%", "x" + "1" * 5000]),
        (weights_of, "does to the", ["inv([0 1; 2 0])", "[[0, 1], -[1, 0]]", "W' = [0 1; 2 0]"]),
        (weights_of, "does to the", ["N = 2\n[0 1; 1 0]", "W = 1/N\n[0 1; 1 0]", "3W =\n0 1\n1 0"]),
        (weights_of, "does to the", ["0 1\n1 0\n/2", "0 1\n1 0\nW = W/2", "A = [1];\nW = A/2"]),
        (weights_of, "side by side", ["[[0; 1], [2; 0]]"]),
        (weights_of, "list of links", ["1 2 0.5\n1 3 0.4\n2 3 0.5"]),
        (weights_of, "a date or code", ["0,1-Feb\n1-Feb,0", "0 TRUE\nTRUE 0", "0 eye(2)\n1 0"]),
        (weights_of, "full stop", ["0 0·5\n0·5 0"]),
        (patterns_of, "cannot tell", ["x1 = 101\nx2 = -x1"]),
        (patterns_of, "not a unit's value", ["3 2\n1 0 1\n0 1 1", "101\n1O1\n111"]),
        (patterns_of, "headed as units", ["x1,x2,x3,class\n1,0,1,0\n0,1,1,1"]),
        (patterns_of, "mixes 0 and -1", ["0,1\n-1,-1\n-1,1"]),
        (patterns_of, "side by side", ["#.# .#.\n### ..."]),
        (patterns_of, "not a pixel", ["X\t\tX\n\tX\t"]),
        (pairs_of, "not a pair", ["(10,01), (11,00)\n(00,01), (11,11)"]),
        (pairs_of, "one pair or two", ["(1,0), (0,1)"]),
        (pairs_of, "must be a list", [{"x": ["10", "11"], "y": ["01", "00"]}]),
        (lambda text: read_state(text, Coding.BIPOLAR), "as a state", ["-(1, 1)", "1--1"]),
    ],
)
def test_what_may_mean_something_else_is_refused(read, cause, texts):
    for text in texts:
        with pytest.raises(InputError, match=cause):
            read(text)
