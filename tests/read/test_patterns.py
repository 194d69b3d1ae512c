import numpy as np
import pytest

from hopmap.errors import InputError
from hopmap.exact.states import Coding
from hopmap.read.patterns import read_patterns
from hopmap.read.states import read_state

PATTERNS = ["110100", "001011"]

ROWS = {
    "list": ["110100", "--+-++"],
    "unquoted": [110100, [0, 0, 1, 0, 1, 1]],
    "array": np.array([[1.0, 1, -1, 1, -1, -1], [-1, -1, 1, -1, 1, 1]]),
    "one line": "110100, 001011",
    "lines": "++-+--\r\n\r\n--+-++\r\n",
    "csv": "Stored patterns, set 1\nx1,x2,x3,x4,x5,x6\n1,1,-1,1,-1,-1\n-1,-1,1,-1,1,1\n",
    "labelled": "name;a;b;c;d;e;f\nfirst;1;1;0;1;0;0\nsecond;0;0;1,0;0;1;1\n",
    "noted": "```\ra,b,c,d,e,f,note\r1,1,0,1,0,0,first\r0,0,1,0,1,1,second # later\r```",
    "assigned": "x1 = [1 1 −1 1 −1 −1];\nx2 = [−1 −1 1 −1 1 1];",
    "pandas": ",0,1,2,3,4,5\n0,1,1,0,1,0,0\n1,0,0,1,0,1,1\n",
    "numpy": "array([[ 1,  1, -1,\n   1, -1, -1],\n  [-1, -1,  1,\n  -1,  1,  1]])",
}
PICTURES = {
    "dots": "##.\n#..\n\n..#\n.##\n",
    "short rows": "2 3 2\n\n**\n*\n\n..*\n.**\n",
    "labels": "2\nA\n##\n#\nX\n  #\n ##\n",
    "crosses and rings": "xxo\nxoo\n\noox\noxx",
    "spaced": "  # # .\n  # . .\n\n  . . #\n  . # #",
    "pbm": "P1\n# drawn\n3 2\n1 1 0\n100\nP1 3 2 001011",
    "strings": ["##.\n#..", "001\n011"],
    "nested": [["##.", "#.."], [[0, 0, 1], [0, 1, 1]]],
    "array": np.array([[[1, 1, 0], [1, 0, 0]], [[0, 0, 1], [0, 1, 1]]]),
}


@pytest.mark.parametrize("layout", ROWS)
def test_rows(layout):
    assert read_patterns(ROWS[layout], Coding.BINARY) == (PATTERNS, None)


@pytest.mark.parametrize("layout", PICTURES)
@pytest.mark.parametrize("shape", [None, (2, 3)])
def test_pictures(layout, shape):
    assert read_patterns(PICTURES[layout], Coding.BINARY, shape) == (PATTERNS, (2, 3))


@pytest.mark.parametrize("raw", [["00", "01"], "00 01", "00\n01", [[0, 0], [0, 1]]])
def test_leading_zeros_do_not_make_numbers(raw):
    assert read_patterns(raw, Coding.BINARY)[0] == ["00", "01"]


@pytest.mark.parametrize(
    "text",
    [
        "x1=(1,1,-1), x2=(1,-1,1)",
        "x1=1,1,-1; x2=1,-1,1",
        "A: ++-, B: +-+",
        "pattern 1 = ++-, pattern 2 = +-+",
        "s(1)=[1 1 -1] s(2)=[1 -1 1]",
        "p1 = [1; 1; -1], p2 = [1; -1; 1]",
        "p1 = [1 1 -1]'\np2 = [1 -1 1]'",
        "p1 1 1 -1\np2 1 -1 1",
        r"\xi^1=(1,1,-1)^T,\ \xi^2=(1,-1,1)^{\top}",
        r"\{(1,1,-1), (1,-1,1)\}",
        "X = {(1,1,-1), (1,-1,1)}",
        "[1; 1; -1] [1; -1; 1]",
        "[1 1 -1; 1 -1 1]",
        "T = [1 1 -1; 1 -1 1];",
        "T = [1 1; 1 -1; -1 1]'",
        "[1, 1\n 1, -1\n -1, 1]'",
        r"X = \begin{pmatrix} 1 & 1 & -1 \\ 1 & -1 & 1 \end{pmatrix}",
        r"\begin{bmatrix}1\\1\\-1\end{bmatrix}, \begin{bmatrix}1\\-1\\1\end{bmatrix}",
    ],
)
def test_patterns_as_books_and_matlab_write_them(text):
    assert read_patterns(text, Coding.BIPOLAR)[0] == ["++-", "+-+"]


def test_each_of_several_matrices_is_one_pattern():
    assert read_patterns("A = [1 1 0; 1 0 0]\nB = [0 0 1; 0 1 1]", Coding.BINARY)[0] == PATTERNS


def test_shape_joins_rows_into_pictures():
    text = "1,1,0\n1,0,0\n\n0,0,1\n0,1,1"
    assert read_patterns(text, Coding.BINARY, (2, 3))[0] == PATTERNS
    with pytest.raises(InputError, match=r"2 pictures or 4 patterns.*shape = \[2, 3\]"):
        read_patterns(text, Coding.BINARY)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (["011", "01"], "pattern 2: '01' has 2 units"),
        ("1,0,1\n1,2,1\n0,0,1", "line 2: '2' is not"),
        ("1,(1),1\n1,1,(1)", "spreadsheet's way"),
        ("#DIV/0!,1,0\n1,0,1\n0,0,1", "#DIV/0!"),
        ("a,b\n-,-\n1,-1", "row of dashes"),
        ("1,,1\n1,0,1", "empty cell"),
        ("u1,u2,u3\n1,0,\n0,1,", "column 'u3' is empty"),
        ("u3,u2,u1\n1,0,0\n0,1,1", "order of the units"),
        ("A,1,0,0\nB,0,0,1\nTotal,1,0,1", "row of sums"),
        ("1,0,1\n1,0,-1", "mixes 0 and -1"),
        ("##.\n#..\n\n..#", "1, 2 rows"),
        ("##..\n#.+.\n....", r"line 2: '\+' is not a pixel"),
        ("P1 2 2 101", "per pixel"),
        ([], "there are none"),
    ],
)
def test_faults_are_named(raw, cause):
    with pytest.raises(InputError, match=cause):
        read_patterns(raw, Coding.BINARY)


@pytest.mark.parametrize("text", ["**-", "****", "*1*", "-*"])
def test_a_star_in_a_state_is_never_ink(text):
    assert read_state(text, Coding.BIPOLAR, extra="*") == text.replace("1", "+")
    with pytest.raises(InputError):
        read_state(text, Coding.BIPOLAR)
