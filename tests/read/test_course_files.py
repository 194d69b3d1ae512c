"""Weights and patterns in the files that courses have."""

from fractions import Fraction

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy.io import savemat

import hopmap
from hopmap.cli.ask import command
from hopmap.cli.sources import problem_from
from hopmap.errors import InputError
from hopmap.exact.states import Coding
from hopmap.networks.build import build
from hopmap.read.distances import read_distances
from hopmap.read.files import read_data_file
from hopmap.read.links import read_links, read_weights
from hopmap.read.matrices import read_vector
from hopmap.read.patterns import read_labelled_patterns, read_patterns
from hopmap.read.states import read_state


@pytest.mark.parametrize(
    ("text", "shape", "expected"),
    [
        ("id,p,q,r\n0,1,1,0\n1,0,1,1", None, (["110", "011"], None, ["0", "1"])),
        ("id,hot,wet\n7,1,0\n9,0,1", None, (["10", "01"], None, ["7", "9"])),
        ("u = [[1, 0], [1, 1]]\nv = [[0, 1], [0, 0]]", None, (["1011", "0100"], (2, 2), [*"uv"])),
        ("X\nX.\n.X", None, (["1001"], (2, 2), ["X"])),
        ("O\nOO\nO.\n\nI\nO.\nO.", None, (["1110", "1010"], (2, 2), [*"OI"])),
        ("X\nX\nXXX\n\nXXX\n X\n X", None, (["100100111", "111010010"], (3, 3), ["", ""])),
        ("##\n  \n #\n\n  \n##\n#", (3, 2), (["110001", "001110"], (3, 2), ["", ""])),
        ("##\n\n #\n\n#\n#\n#", (3, 2), (["110001", "101010"], (3, 2), ["", ""])),
        ("1 0 0 1 1 1 0 0", (2, 2), (["1001", "1100"], (2, 2), ["", ""])),
        ("2 3\n1 0 1\n0 1 1", None, (["101", "011"], None, ["", ""])),
        ("2\n101\n011", None, (["101", "011"], None, ["", ""])),
        ("1\n0\n0\n1\n1\n1\n0\n0", (2, 2), (["1001", "1100"], (2, 2), ["", ""])),
        ([1, 0, 0, 1, 1, 1, 0, 0], (2, 2), (["1001", "1100"], (2, 2), ["", ""])),
        ("A\n1 0\n0 1\nB\n1 1\n0 0", (2, 2), (["1001", "1100"], (2, 2), [*"AB"])),
        ("P = [1 -1 1; ...\n -1 ...\n 1 1];", None, (["101", "011"], None, ["", ""])),
        ("1,-1,1 -1,1,1", None, (["101", "011"], None, ["", ""])),
        ("1,0,1 0,1,1", None, (["101", "011"], None, ["", ""])),
        ("int p[2][2] = {{1, 0}, /* b */ {0, 1}};", None, (["10", "01"], None, ["", ""])),
        ("int[] a = {1, 0};\nint[] b = new int[] {0, 1};", None, (["10", "01"], None, [*"ab"])),
        ('A = ["##", ".#"]\nB = [\n "#.",\n "#."]', None, (["1101", "1010"], (2, 2), [*"AB"])),
        ("a = [1, 0]\nb = [0, 1]\nX = np.array([a, b])", None, (["10", "01"], None, [*"ab"])),
        ("a = [1 0; 1 1]\nb = [0 1; 0 0]\nP = {a, b}", None, (["1011", "0100"], (2, 2), [*"ab"])),
        ("1 1 0\n0 1 0\n0 0 1\n1 0 1", (2, 2), (["1001", "1100", "0011"], (2, 2), [""] * 3)),
        ("⬛⬛\n⬜⬛", None, (["1101"], (2, 2), [""])),
        ("vzor,hot,wet\n0,1,0\n1,0,0", None, (["10", "00"], None, ["0", "1"])),
        ("hot,wet,row_id\n1,0,0\n0,0,1", None, (["10", "00"], None, ["0", "1"])),
        ("label,p,q\n7,1,0\n3,0,1", None, (["10", "01"], None, ["7", "3"])),
        ("1,0,1,cat\n0,1,1,dog", None, (["101", "011"], None, ["cat", "dog"])),
        ("1) 101\n2) 011", None, (["101", "011"], None, ["1)", "2)"])),
        ("0\n110\n010\n1\n100\n111", (2, 3), (["110010", "100111"], (2, 3), ["0", "1"])),
        ("1 0 0 1 1\n1 0 0", (2, 2), (["1001", "1100"], (2, 2), ["", ""])),
        ("[1, 0,\n 0, 1]", (2, 2), (["1001"], (2, 2), [""])),
        ("[1,\n 0,\n 1]", None, (["101"], None, [""])),
        ([np.array([[1], [0], [0], [1]])], (2, 2), (["1001"], (2, 2), [""])),
        (
            np.dstack([np.eye(2, 3), np.ones((2, 3))]),
            (2, 3),
            (["100010", "1" * 6], (2, 3), ["", ""]),
        ),
        ("#,a,b\n0,1,0\n1,0,1", None, (["10", "01"], None, ["0", "1"])),
        ("# n a b c\n0 1 0 0\n1 0 1 1", None, (["100", "011"], None, ["0", "1"])),
        ("Unnamed: 0,a,b\n0,1,0\n1,0,1", None, (["10", "01"], None, ["0", "1"])),
        ("# pattern set one\n0 1 0\n1 0 1", None, (["010", "101"], None, ["", ""])),
        ("O\nXX\nX.\nX\nX.\n.X", None, (["1110", "1001"], (2, 2), [*"OX"])),
        ("X\n\nX.\n.X", None, (["1001"], (2, 2), ["X"])),
        ("##\n#.\nF\n\n#.\n##\n12", None, (["1110", "1011"], (2, 2), ["F", "12"])),
        ("2\t(count of images)\nOO\n O", None, (["1101"], (2, 2), ["2\t(count of images)"])),
        ("111\n 1\n\n1\n111", None, (["111010", "100111"], (2, 3), ["", ""])),
        ("X\nX X\nXXX\n   ", (3, 3), (["101111000"], (3, 3), ["X"])),
        ("T\n\n**\nO\n *\n**", (2, 2), (["0011", "0111"], (2, 2), [*"TO"])),
        ("\n##\n\n\n #\n##\n #", (3, 2), (["001100", "011101"], (3, 2), ["", ""])),
        ("1\n0\n0\n1\n\n1\n1\n0\n0", (2, 2), (["1001", "1100"], (2, 2), ["", ""])),
        (np.array([[1, 0, 0, 1, 1, 1, 0, 0]]), (2, 2), (["1001", "1100"], (2, 2), ["", ""])),
        ("P = ...\n[1 0; ... first\n 0 1; ...\n];", None, (["10", "01"], None, ["", ""])),
        ("Table 1: patterns\n0 1\n1 0", None, (["01", "10"], None, ["Table 1 patterns", ""])),
    ],
)
def test_patterns_keep_their_shape_and_labels(text, shape, expected):
    assert read_labelled_patterns(text, Coding.BINARY, shape) == expected


@pytest.mark.parametrize(
    ("text", "shape", "cause"),
    [
        ("p,q,r,kind\n1,0,1,1\n0,1,1,0", None, "'kind' may be a unit or a label"),
        ("hot,wet,class\n1,0,1\n1,1,0", None, "'class' may be a unit or a label"),
        ("Stored patterns\n0 1 1\n1 0 1", None, "a title, or headings"),
        ("name,u1,u2,u3\nT,1,0,\nL,0,1,", None, "'u3' is empty"),
        ("hot,wet,output\n1,0,1\n1,1,0", None, "'output' may be a unit or a label"),
        ("hot,wet,class_id\n1,0,0\n1,1,1", None, "'class_id' may be a unit or a label"),
        ("unit,A,B\n1,1,0\n2,0,1\n3,1,1", None, "the patterns may be the columns"),
        ("np.array([1, 0,\n 0, 1])", None, "one pattern or one to a line"),
        ("int p[2][2] = {1, 0, 0, 1};", None, "written flat"),
        ("row,hot,wet\n0,1,0\n1,0,1", None, "'row' may be a unit, or number the rows"),
        ("x1,x2,t\n1,0,0\n1,1,1", None, "'t' may be a unit or a label"),
        ("# a b c class\n1 0 1 0\n1 1 1 1", None, "'class' may be a unit or a label"),
        ("##\n#\n\n\n##\n\n", (2, 2), "first row or its last"),
        ("\n##\n##\n\n", (3, 2), "first row or its last"),
        ("1 0 ...\n0 1 ...\n1 1", None, "left out"),
        ("X\nXX\nXXX", None, "a label or a row"),
        ("1 0 0 1 1 1", (2, 2), "6 units, but 4"),
    ],
)
def test_patterns_with_two_readings_are_refused(text, shape, cause):
    with pytest.raises(InputError, match=cause):
        read_patterns(text, Coding.BINARY, shape)


@pytest.mark.parametrize(
    "probe", ["XX.\n.X.\n", "##\n #", "XX./.X.", "**.\n.*.", "P1\n3\t2\n110010"]
)
def test_a_probe_is_drawn_like_a_pattern(probe):
    assert read_state(probe, Coding.BINARY) == ("1101" if " " in probe else "110010")


@pytest.mark.parametrize(
    "text",
    [
        "i j w\n1 2 2\n2 3 -1",
        "from;to;weight\n0;1;2\n1;0;2\n2;1;-1",
        "i,j,w\r1,2,2\r2,3,-1",
        "i,j,w,note\n1,2,2,new\n2,3,-1,old\nChecked by hand",
        "w₁₂ = 2; w_{23} = −1",
        "w(1,2) = 2, w2,3: -1",
        "# i j w\n1.0 2.0 2.0\n2.0 3.0 -1.0",
        '"from","to","weight"\n"1","2","2"\n"1","3","0"\n"2","3","-1"',
        "| w | i | j |\n|---|---|---|\n| 2 | 1 | 2 |\n| -1 | 2 | 3 |",
        ",source,target,weight\n0,1,2,2\n1,1,3,0\n2,2,3,-1",
        "Source,Target,Type,Weight\n1,2,Undirected,2\n2,3,Undirected,-1",
        "i j w\n3 2\n1 2 2\n2 3 -1",
        "3\n0 2 0\n2 0 -1\n0 -1 0",
        "3 3\n0 2 0\n2 0 -1\n0 -1 0",
        "static float W[N][N] = {{0, 2.0f, 0}, {2.f, 0, -1f}, {0, -1, 0}};",
        "double[][] w = new double[][] {\n{0, 2, 0},\n{2, 0, -1},\n{0, -1, 0}};",
        "np.array([[0, 2, 0], [2, 0, -1], [0, -1, 0]], dtype='int')",
        "Table 1: weights\n0 2 0\n2 0 -1\n0 -1 0",
        "unit,u1,u2,u3\nu1,0,2,0\nu2,2,0,-1\nu3,0,-1,0",
        "i j w\n0 2 0\n2 0 -1\n0 -1 0",
    ],
)
def test_links_pairs_and_tables_give_the_same_weights(text):
    assert read_weights(text, 0) == [[0, 2, 0], [2, 0, -1], [0, -1, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 5\n1 3 1\n1 4 2\n2 4 1", "list of links with their weights, or a QUBO"),
        ("0 0 -1\n1 1 -2\n0 1 3", "a matrix, a list of links"),
        ("p qubo 0 2 2 0\n1 1 -1\n2 2 2", "states 2 variables, from 0"),
        ("3 3\n1 2 5\n1 3 1\n2 3 2", "a matrix, a list of links"),
        ("i,j,w\n1,2,\n1,3,1\n2,3,2", "'1 2' is no link"),
        ("from,to,w\nA,B,1\nTotal,,1", "is no link"),
        ("from,to,w\nBrno,Zlin,1\nbrno,Cheb,2", "may be one node"),
        ("A B 5\nA C 1", "list of links with their weights, or a QUBO"),
        ("i j w\n1 2 5\n2 1 4", "another weight already"),
        ("w1,w2,bias\n0,3,1\n1,0,2", "'bias' holds thresholds"),
        ("bias,w1,w2\n0,0,1\n1,1,0", "'bias' holds thresholds"),
        (",A,B\nA,0,1\nB,1,0\ntheta,0.5,0.2", "'theta' holds thresholds"),
        ("0 1\n1 0\nbias 0.5 0.2", "'bias' holds thresholds"),
        ("p,q,r\n0,1,0.5\n1,0,0.2", "may number the rows, or the last may hold thresholds"),
        ("b,a,unit\n1,0,a\n0,1,b", "same order"),
        ("x,a,b\na,0,1\nb,1,0", "headings or unknown weights"),
        ("p qubo 0 2 2 1\n0 0 -1\n1 1 2", "states 3 entries, but it has 2"),
    ],
)
def test_weights_with_two_readings_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_weights(text, 0)


def test_named_nodes_are_units_in_the_order_of_their_names():
    text = "Roads\nfrom,to,weight\nZlin,Brno,2\nBrno,Cheb,-1"
    assert read_links(text).names == ("Brno", "Cheb", "Zlin")
    assert read_links(text, ["Zlin", "Brno", "Cheb"]).weights() == [
        [0, 2, 0],
        [2, 0, -1],
        [0, -1, 0],
    ]
    with pytest.raises(InputError, match="'Cheb' is not in 'names'"):
        read_links(text, ["Zlin", "Brno"])


@pytest.mark.parametrize("formula", ["x1 x2 -3", "x1 x2 (1 - x3)"])
def test_a_formula_is_no_list_of_links(formula):
    assert read_links(formula) is None


def test_named_thresholds_must_be_in_order():
    assert read_vector("t1 = 3, t2 = -1") == (3, -1)
    with pytest.raises(InputError, match="order of the units"):
        read_vector("t2 = 3, t1 = -1")


@pytest.mark.parametrize(
    "matrix",
    [[[-1, 2.5], [0, 3]], np.array([[-1, 1], [1.5, 3]]), "-1,2.5\n0,3", "Q = [-1 0; 2.5 3]"],
)
def test_a_matrix_that_is_given_as_the_objective_is_that_of_a_qubo(matrix):
    net = hopmap.Hopfield(objective=matrix)
    assert hopmap.energies(net) == {"00": 0, "01": 3, "10": -1, "11": 4.5}


def test_three_bare_columns_of_an_objective_are_no_matrix_by_default():
    with pytest.raises(hopmap.InputError, match="a matrix or a list of links"):
        hopmap.Hopfield(objective="4 4 5\n1 1 2\n1 2 -1")


def test_a_qubo_may_be_longer_than_a_typed_formula():
    rows = [(i, j, (i * j) % 7 - 3) for i in range(80) for j in range(i, 80)]
    text = "\n".join(["p qubo 0 80 80 3160", *(f"{i} {j} {value}.5" for i, j, value in rows)])
    total = sum(Fraction(f"{value}.5") for *_, value in rows)
    assert hopmap.energy(hopmap.Hopfield(objective=text), "1" * 80) == total


@pytest.mark.parametrize("head", ["c a test\np qubo 0 3 2 1", "C---\nP QUBO 3 2 1", "i j q"])
@pytest.mark.parametrize("key", ["weights", "objective"])
def test_a_qubo_is_an_objective_to_minimise(head, key):
    network = build({key: f"{head}\n0 0 -3\n2 2 -1\n0 2 5"})
    assert [hopmap.energy(network, state) for state in ("100", "011", "101")] == [-3, -1, 1]


@pytest.mark.parametrize("head", ["", "2 3\n"])
def test_links_that_are_given_as_the_objective_are_a_qubo(head, tmp_path):
    (path := tmp_path / "q.txt").write_text(f"{head}1 1 -3\n2 2 -1\n1 2 5")
    assert hopmap.energy(problem_from(None, {"objective": str(path)}).network, "11") == 1
    with pytest.raises(InputError, match="may be a matrix"):
        build({"objective": "1 2 3\n0 1 -4\n0 0 2"})


def test_headed_links_that_happen_to_be_symmetric_are_links():
    assert read_weights("from,to,weight\n0,1,2\n1,2,3\n2,3,1", 0)[2] == (0, 3, 0, 1)


TSPLIB = "NAME: t\nDIMENSION: 3\nEDGE_WEIGHT_FORMAT: {}\nEDGE_WEIGHT_SECTION\n{}\nEOF"


@pytest.mark.parametrize(
    "text",
    [
        *("0\n5 0\n6 7 0", "3\n0\n5 0\n6 7 0", "0 5 6\n0 7\n0", "5 6\n7", "5\n6 7", "3\n5\n6 7"),
        "3\n0 5 6\n5 0 7\n6 7 0",
        *("A\nB 5\nC 6 7", ",A,B,C\nA,0,5,6\nB,,0,7\nC,,,0", "- 5 6\n5 - 7\n6 7 -", [[5], [6, 7]]),
        "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 4.5 0\n3 0.5 6\nEOF",
        *("from,to,km\nA,B,5\nA,C,6\nB,C,7", "1 2 5\n1 3 6\n2 3 7", "inf 5 6\n5 inf 7\n6 7 inf"),
        TSPLIB.format("FULL_MATRIX", "999 5 6 5 999 7 6 7 999").lower(),
        TSPLIB.format("UPPER_ROW", "5 6 7"),
        TSPLIB.format("LOWER_DIAG_ROW", "0 5 0 6\n7 0"),
        TSPLIB.format("FULL_MATRIX", "0 5 6 5 0 7 6 7 0"),
    ],
)
def test_distances_as_a_triangle_or_tsplib(text):
    assert read_distances(text) == [[0, 5, 6], [5, 0, 7], [6, 7, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 5 6\n0 0 7\n0 0 0", "a triangle, or roads"),
        ("0 5 -\n5 0 7\n- 7 0", "distance to itself may be a dash"),
        ("from,to,km\nA,B,5\nA,C,6", "leave out a pair"),
    ],
)
def test_distances_that_are_left_out_are_not_zeros(text, cause):
    with pytest.raises(InputError, match=cause):
        read_distances(text)


@pytest.mark.parametrize(
    "probe",
    ["XX\n..\nX.", "#?/../#.", [[1, 1], [0, 0], [1, 0]], "[1 1; 0 0; 1 0]", "P1 2 3 110010"],
)
def test_a_probe_must_have_the_shape_of_the_patterns(probe):
    assert read_state(probe, Coding.BINARY, 6, "?", (3, 2))[2:] == "0010"
    with pytest.raises(InputError, match="3"):
        read_state(probe, Coding.BINARY, 6, "?", (2, 3))


def test_an_ask_refuses_a_probe_on_its_side():
    network = hopmap.Hopfield(units="binary", patterns="##/#./..")
    with pytest.raises(InputError, match="2 by 3, but the patterns are 3 by 2"):
        hopmap.energy(network, "###/...")


@pytest.mark.parametrize(
    "text",
    ["1.0e+00,1.0e+00,-1.0e+00,1.0e+00", "a,b,c,d\n1,1,0,1", "x = [1 1; 0 1]; % noisy", "11/01"],
)
def test_a_probe_may_be_any_file_of_one_pattern(text, tmp_path):
    (path := tmp_path / "probe.txt").write_text(text)
    network = hopmap.Hopfield(units="binary", patterns="##/.#")
    assert hopmap.similarity(network, path) == hopmap.similarity(network, "1101")
    path.write_text("1101\n0011")
    with pytest.raises(InputError, match="holds 2 patterns"):
        hopmap.energy(network, path)


def test_the_shape_completes_a_probe_drawn_on_spaces():
    assert read_state("#\n\n##", Coding.BINARY, 9, shape=(3, 3)) == "100000110"


PICTURE = np.array([[1, 1, -1], [-1, 1, -1]])
GREYS = np.uint8(np.where(PICTURE > 0, 0, 255))
WRITERS = {
    "p.npy": lambda path: np.save(path, PICTURE[None]),
    "p.npz": lambda path: np.savez(path, x=PICTURE[None]),
    "p.mat": lambda path: savemat(path, {"x": PICTURE[None]}),
    **dict.fromkeys(("p.png", "p.bmp"), Image.fromarray(GREYS).save),
    "p.jpg": lambda path: Image.fromarray(GREYS).save(path, quality=100),
    "p.pbm": Image.fromarray(GREYS).convert("1").save,
    "deep.png": Image.fromarray(np.uint16(np.where(PICTURE > 0, 9000, 60000))).save,
    "clear.png": Image.fromarray(np.dstack([0 * GREYS, 255 - GREYS])).save,
}


@pytest.mark.parametrize("name", WRITERS)
def test_arrays_and_images(name, tmp_path):
    WRITERS[name](path := tmp_path / name)
    assert read_patterns(read_data_file(path), Coding.BINARY) == (["110010"], (2, 3))
    path.write_bytes(path.read_bytes()[:7])
    with pytest.raises(InputError, match="Save it again"):
        read_data_file(path)


def test_an_image_is_named_by_its_file(tmp_path):
    WRITERS["p.png"](path := tmp_path / "T.png")
    assert read_labelled_patterns([read_data_file(path)], Coding.BINARY).labels == ["T"]


def test_the_command_takes_a_file_for_each_pattern(tmp_path):
    (first := tmp_path / "T.txt").write_text("1 1 1\n-1 1 -1")
    (second := tmp_path / "L.txt").write_text("#..\n###")
    words = ["--patterns", str(first), str(second), "--state", "L", "--update", "sequential"]
    assert "pattern L" in CliRunner().invoke(command, ["recall", *words]).output


def test_octave_saves_its_mat_files_as_text(tmp_path):
    (path := tmp_path / "p.mat").write_text("# name: P\n# type: matrix\n 1 0 1\n 0 1 1\n")
    assert read_patterns(read_data_file(path), Coding.BINARY)[0] == ["101", "011"]


def test_an_image_without_contrast_is_refused(tmp_path):
    Image.fromarray(np.uint8(PICTURE > 0)).save(path := tmp_path / "mask.png")
    with pytest.raises(InputError, match="all dark"):
        read_data_file(path)


def test_matlab_keeps_pictures_as_pages(tmp_path):
    savemat(path := tmp_path / "p.mat", {"P": np.dstack([PICTURE, -PICTURE])})
    path.write_bytes(b"MATLAB 5.0 MAT-file, Platform: PCWIN64".ljust(116) + path.read_bytes()[116:])
    assert read_patterns(read_data_file(path), Coding.BINARY) == (["110010", "001101"], (2, 3))


def test_an_archive_holds_patterns_by_name_or_one_matrix(tmp_path):
    np.savez(path := tmp_path / "two.npz", x=PICTURE, y=-PICTURE)
    network = problem_from(None, {"patterns": str(path)}).network
    assert (network.patterns, network.labels) == (("++--+-", "--++-+"), ("x", "y"))
    with pytest.raises(InputError, match="one array, but has: x, y"):
        build({"units": "binary", "weights": read_data_file(path)})


def test_a_pickle_is_never_opened(tmp_path):
    np.save(path := tmp_path / "objects.npy", np.array([{}]))
    with pytest.raises(InputError, match="cannot be opened"):
        read_data_file(path)


@pytest.mark.parametrize(("row", "units"), [("1,-1,1", "bipolar"), ("1,0,1", "binary")])
def test_a_file_implies_its_units(row, units, tmp_path):
    (path := tmp_path / "patterns.csv").write_text(f"# Well-known, 2010\n{row}\n")
    assert problem_from(None, {"patterns": str(path)}).network.units == units


@pytest.mark.parametrize("first, second", [(0, 1), (1, 2), ("a", "b")])
def test_a_qubo_may_be_a_dictionary_by_pair(first, second):
    qubo = {(first, first): -1, (second, second): -2.5, (first, second): 2, (second, first): 1}
    network = hopmap.Hopfield(objective=qubo)
    assert hopmap.energies(network) == {"00": 0, "01": -2.5, "10": -1, "11": -0.5}


@pytest.mark.parametrize(("sides", "shape"), [((2, 3), (2, 3)), ((1, 6), None), ((6, 1), None)])
def test_a_matlab_cell_array_holds_one_pattern_in_each_cell(tmp_path, sides, shape):
    cells = np.empty((1, 2), object)
    cells[0, 0] = np.reshape([1, 1, -1, 1, -1, -1], sides)
    cells[0, 1] = np.reshape([-1, 1, 1, 1, 1, -1], sides)
    savemat(tmp_path / "letters.mat", {"letters": cells})
    network = hopmap.Hopfield(units="bipolar", patterns=tmp_path / "letters.mat")
    assert (network.patterns, network.shape) == (("++-+--", "-++++-"), shape)
