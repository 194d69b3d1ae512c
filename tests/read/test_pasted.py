from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from hopmap.errors import HopmapError, InputError
from hopmap.exact.polynomial import Polynomial
from hopmap.read.matrices import read_matrix, read_vector

HALF = Fraction(1, 2)
MATRIX = [[0, HALF, -3], [4, 0, 7], [-3, -1, 0]]

LAYOUTS = {
    "typed": "0 1/2 -3; 4 0 7; -3 -1 0",
    "typed with commas": "0,0.5,-3;4,0,7;-3,-1,0",
    "typed with decimal commas": "0 0,5 −3; 4 0 7; −3 −1 0",
    "tuples": "((0, .5, -3), (4, 0, 7), (-3, -1, 0))",
    "matlab": "W = [0 0.5 -3; ...\n 4 0 7; % second\n -3 -1 0];",
    "matlab transposed": "W = [0 4 -3; .5 0 -1; -3 7 0]'",
    "matlab output": "W =\n\n   1.0e+01 *\n\n  0  0.05  -0.3\n  0.4  0  0.7\n -0.3  -0.1  0\n",
    "matlab divided": "W = [0 1 -6; 8 0 14; -6 -2 0] / 2;",
    "numpy print": "[[ 0.   0.5\n  -3. ]\n [ 4.   0.   7. ]\n [-3.  -1.   0. ]]",
    "numpy repr": "array([[0., 0.5, -3.],\n [4., 0., 7.],\n [-3., -1., 0.]], dtype=float32)",
    "numpy source": "W = 0.5 * np.array([[0, 1, -6], [8, 0, 14], [-6, -2, 0]])",
    "savetxt": "# W\n0e+00 5.0e-01 -3.0e+00\n4.0e+00 0e+00 7.0e+00\n-3.0e+00 -1.0e+00 0e+00",
    "pandas": "   0    1  2\n0  0  0.5 -3\n1  4  0.0  7\n2 -3 -1.0  0\n\n[3 rows x 3 columns]",
    "pandas named": "   a    b  c\na  0  0.5 -3\nb  4  0.0  7\nc -3 -1.0  0",
    "pandas csv": ",0,1,2\n0,0,0.5,-3\n1,4,0,7\n2,-3,-1,0\n",
    "pandas csv without index": "0,1,2\n0,0.5,-3\n4,0,7\n-3,-1,0\n",
    "r": "     [,1] [,2] [,3]\n[1,]  0  0.5  -3\n[2,]  4  0  7\n[3,]  -3  -1  0",
    "julia": "3×3 Matrix{Float64}:\n  0.0  0.5 -3.0\n  4.0  0.0  7.0\n -3.0 -1.0  0.0",
    "mathematica": "w = {{0, 1/2, -3}, {4, 0, 7}, {-3, -1, 0}} // MatrixForm",
    "sympy": "Matrix([[0, 1/2, -3], [4, 0, 7], [-3, -1, 0]])",
    "latex": r"$$\mathbf{W} = \begin{bmatrix}0&\frac12&-3\\4&0&7\\-3&-1&0\end{bmatrix}$$",
    "latex array": r"\tfrac{1}{2}\left(\begin{array}{rrr} 0 & 1 & -6 \\ 8 & 0 & 14 \\[2pt]"
    "\n"
    r"- 6 & -2 & 0 \end{array}\right)",
    "latex tabular": r"\begin{tabular}{c|ccc} & 1 & 2 & 3 \\ \hline 1 & 0 & 0{,}5 & $-3$ \\"
    r" 2 & 4 & 0 & 7 \\ 3 & -3 & -1 & 0 \end{tabular}",
    "markdown": "| | x1 | x2 | x3 |\n|--|--:|---|---|\n| **x1** | 0 | ½ | -3 |\n"
    "| x2 | 4 | 0 | 7 |\n| x3 | -3 | -1 | 0 |",
    "european": "Váhy (W) 2026;;;\r\n;;;\r\nunit;1;2;3\r\n1;0;0,5;-3\r\n2;4;0;7\r\n3;-3;-1;0\r\n",
    "quoted commas": 'Weights [raw]\n0,"0,5",-3\n\n4,0,7\n-3,-1,0\nChecked by hand\n',
    "tabs": "\tUnit A\tUnit B\tUnit C\nUnit A\t0\t0,5\t-3\nUnit B\t4\t0\t7\nUnit C\t-3\t-1\t0",
    "headed columns": "x,y,z\n0,0.5,-3\n4,0,7\n-3,-1,0",
    "labels last": "x1,x2,x3,unit\n0,0.5,-3,x1\n4,0,7,x2\n-3,-1,0,x3",
    "notes": "unit,x,y,z,note\nx,0,0.5,-3,ok\ny,4,0,7,ok\nz,-3,-1,0,to do",
    "headed rows": "x,0,0.5,-3\ny,4,0,7\nz,-3,-1,0",
    "rows in brackets": "Weights:\n[0, 0.5, -3]\n[4, 0, 7]\n[-3, -1, 0]",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_matrix(layout):
    assert read_matrix(LAYOUTS[layout]) == MATRIX


@pytest.mark.parametrize("make", [np.array, np.float32, sympy.Matrix])
def test_a_float_means_its_shortest_decimal(make):
    assert read_matrix(make([[0, 0.1], [0.1, 0]]))[0][1] == Fraction(1, 10)


@pytest.mark.parametrize("text", ["0 1 2\n1 0 3\n2 3 0", "0,1,2\n1,0,3\n2,3,0"])
def test_numbers_that_look_like_headings_stay(text):
    assert read_matrix(text) == [[0, 1, 2], [1, 0, 3], [2, 3, 0]]


@pytest.mark.parametrize("text", ["0 a; a 0", "[0, a; a, 0]", "0,a\na,0", "[[0, a],\n [a, 0]]"])
def test_symbols_are_not_headings(text):
    assert read_matrix(text)[1][0] == Polynomial.symbol("a")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[0, ..., 1],\n [1, ..., 0]]", "left out"),
        ("Columns 1 through 2\n0 1\n1 0", "several parts"),
        ("0 1 2\n1 0\n2 3 0", "row 2: it has 2 columns"),
        ("0;;1\n1;0;2\n1;2;0", "column 2 is empty"),
        (",a,b\nb,0,1\na,2,0", "same order"),
        ("[[0, 1], [1, 0]] + np.eye(2)", "cannot tell"),
        (r"\frac{1}{N}\begin{pmatrix}0&1\\1&0\end{pmatrix}", "cannot tell"),
        ("0,(1)\n(1),0", "spreadsheet's way to write -1"),
        (",one,two\none,0,(1)\ntwo,(1),0", "spreadsheet's way to write -1"),
        ("unit,a,b\na,0,\nb,1,", "column 'b' is empty"),
        ("0 nan\nnan 0", "missing value"),
        ("[0 1; 1 0", "never closed"),
    ],
)
def test_what_cannot_be_read_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_matrix(text)


@pytest.mark.parametrize(
    "raw",
    ["0,5 -1", "(0.5, -1)", "theta\n0,5\n-1\n", "t = [.5 -1]'", [[0.5], [-1]], "t1;t2\n0,5;-1"],
)
def test_vectors_are_rows_or_columns(raw):
    assert read_vector(raw) == (HALF, -1)


def test_a_formula_in_a_vector_is_one_entry():
    assert read_vector("2*(1 - 3/4)") == (HALF,)


@given(st.lists(st.sampled_from([*"01-.,;/ \n\t[](){}|&=a*'\"", r"\\", r"\frac"]), max_size=30))
def test_no_text_crashes_the_reader(pieces):
    try:
        assert len(read_matrix("".join(pieces))) > 0
    except HopmapError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("0 1 2; 1 2 1", (2, 3)),
        ("0 1 2 5\n1 0 3 5\n2 3 0 5", (3, 4)),
        ("0 1 2\n1 0 3\n2 3 0\n1 1 1", (4, 3)),
    ],
)
def test_thresholds_beside_the_weights_do_not_turn_weights_into_headings(text, shape):
    assert read_matrix(text).shape == shape


@pytest.mark.parametrize("text", ["0 1 -1\n1 -1 0", "y1 y2 y3\n1 0 2\n2 2 0", "1 2\n0 3\n3 0"])
def test_a_bam_keeps_a_row_or_column_that_happens_to_count_up(text):
    rows = [list(map(int, line.split())) for line in text.splitlines() if "y" not in line]
    assert read_matrix(text, is_square=False) == rows


@pytest.mark.parametrize(
    "text",
    [
        "0 1½; -0.1 0",
        r"\begin{pmatrix} \phantom{-}0 & 1\frac{1}{2} \\ -\nicefrac{1}{10} & \num{0} \end{pmatrix}",
        r"W = 10^{-1} \begin{bmatrix} 0 & -1 \\ 15 & 0 \end{bmatrix}^{\top} \tag{3.1}",
        "W = [0 15; -1 0] ./ 10;",
        "W = [0 15; -1 0]/2/5",
        "W = -(1 / 10) * np.array([[0, -15], [1, 0]])",
        "0.000000000000000000e+00 1.500000000000000000e+00\n-1.000000000000000056e-01 0",
    ],
)
def test_mixed_numbers_factors_and_saved_floats(text):
    assert read_matrix(text) == [[0, Fraction(3, 2)], [Fraction(-1, 10), 0]]
    assert read_matrix(text)[0, 1] == Fraction(3, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("W = [0 1; 1 0];\nW = W/2;", "W = W/2"),
        ("W = [0 1; 1 0];\nW(1,2) = 3", "does to the matrix"),
        ("W = np.array([[1, 1], [1, 1]])\nnp.fill_diagonal(W, 0)", "fill_diagonal"),
        (r"W^T = \begin{pmatrix} 0 & 1 \\ 2 & 0 \end{pmatrix}", r"W\^T"),
        ("3W = [0 1; 1 0]", "3W"),
        ("O 1; 1 O", "letter O"),
        (",a,b,Total\na,0,1,1\nb,1,0,1\nTotal,1,1,2", "row of sums"),
    ],
)
def test_what_would_change_the_matrix_is_never_dropped(text, cause):
    with pytest.raises(InputError, match=cause):
        read_matrix(text)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=4, max_size=4))
def test_floats_are_read_alike_from_an_array_a_list_and_text(numbers):
    rows = [numbers[:2], numbers[2:]]
    exact = [[Fraction(repr(number)) for number in row] for row in rows]
    text = "\n".join(" ".join(map(repr, row)) for row in rows)
    assert read_matrix(np.array(rows)) == read_matrix(rows) == read_matrix(text) == exact


def test_nested_rows_may_have_decimal_commas_throughout():
    assert read_matrix("[[0,5; -0,5]; [-0,5; -0,5]]") == [[HALF, -HALF], [-HALF, -HALF]]
