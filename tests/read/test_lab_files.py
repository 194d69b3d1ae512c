"""Files that look like one thing and mean another."""

import pytest
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csr_matrix

import hopmap
from hopmap.discrete.bam.network import read_pair
from hopmap.errors import InputError
from hopmap.exact.states import Coding
from hopmap.read.distances import read_distances
from hopmap.read.files import read_data_file
from hopmap.read.links import read_qubo, read_weights
from hopmap.read.matrices import read_matrix
from hopmap.read.patterns import read_labelled_patterns, read_selection
from hopmap.read.states import implied_coding


def pairs_of(text):
    return [tuple(pair) for pair in hopmap.BAM(units="binary", pairs=text).pairs]


def patterns_of(text, shape=None):
    return read_labelled_patterns(text, Coding.BINARY, shape)


def weights_of(text):
    return read_weights(text, 0)


@pytest.mark.parametrize(
    "text",
    [
        "# 2 pairs, 3-bit keys\n101 110 # cat\n000 011",
        "x1 = (1, 0, 1), y1 = (1, 1, 0)\nx2 = (0, 0, 0), y2 = (0, 1, 1)",
        "A1 = [1 0 1]; B1 = [1 1 0];\nA2 = [0 0 0]; B2 = [0 1 1];",
        "x: 101\ny: 110\nx: 000\ny: 011",
        "1 0 1\t1 1 0\n0 0 0\t0 1 1",
        "| x | y |\n|---|---|\n| +-+ | ++- |\n| --- | -++ |",
        "+-+ ++-\n--- .##",
        "Lab 1\nid,x1,x2,x3,y1,y2,y3,note\n1,1,0,1,1,1,0,seen\n2,0,0,0,0,1,1",
    ],
)
def test_pairs_are_read_as_labs_keep_them(text):
    assert pairs_of(text) == [("101", "110"), ("000", "011")]


def test_the_names_of_the_layers_part_them():
    assert read_pair("x = 1 -1,y = 1", Coding.BIPOLAR) == ("+-", "+")


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (pairs_of, "y,x\n11,101\n01,001", "Put x first"),
        (pairs_of, "x2,x1,y1\n1,0,1", "not headed x1, x2"),
        (pairs_of, "x1,x2,y1,y2\n1,0,1,\n0,0,1,", "does not fit"),
        (pairs_of, "x1,x2,y1\n-,-,-\n1,-1,1", "row of dashes"),
        (pairs_of, "x1 = 10, y2 = 11\nx2 = 00, y1 = 01", "not side by side"),
        (pairs_of, "+-+ ++\nX.X XX", "pair 2"),
        (patterns_of, "###\n0#0\n0#0", "not a pixel"),
        (patterns_of, "1__\n1__\n111", "not a unit's value"),
        (patterns_of, "111\n010\n---\n100\n111", "row of dashes"),
        (patterns_of, "1 1 0 | 1\n0 1 1 | 0", "has 1 unit"),
        (lambda text: patterns_of(text, (2, 2)), "11\n01\n11\n\n10\n11\n00", "3 by 2"),
        (weights_of, "1-2 0.5\n2-3 1", "may be links"),
        (weights_of, "p edge 3 2\ne 1 2\ne 2 3", "DIMACS"),
        (weights_of, "Source,Target,Type,Weight\n1,2,Directed,0.5\n2,3,Directed,1", "directed"),
        (weights_of, "1 5 0.5\n1 2 1\n2 3 -1", "list of links"),
        (weights_of, "%%MatrixMarket matrix coordinate\n3 3 2\n2 1 4\n3 2 -1", "i j w"),
        (weights_of, '0,0.5,"1,200"\n0.5,0,1\n"1,200",1,0', "thousands"),
        (weights_of, "from;to;weight\n1;2;0,5\n2;3;1.200", "thousands"),
        (read_distances, "0;205;1.300\n205;0;1.410\n1.300;1.410;0", "thousands"),
        (read_qubo, "# vartype=SPIN\n0 0 1\n0 1 -1\n1 1 2\n1 2 3", "spins"),
        (read_qubo, "i j w\n1 2 1\n2 3 -1", "headed as weights"),
        (lambda text: read_matrix(text, False), "up,NaN,2\ndown,3,4", "missing value"),
    ],
)
def test_a_second_reading_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("x 1 2\n1 x 3\n2 3 x", "[x 1 2; 1 x 3; 2 3 x]"),
        ("2\nup,0,3\ndown,3,0", "[0 3; 3 0]"),
        ("100 141.421\n141.421 100", "[100 141.421; 141.421 100]"),
        ("100;141,421\n141,421;100", "[100 141.421; 141.421 100]"),
        ('0,"1,125"\n"1,125",0', "[0 9/8; 9/8 0]"),
    ],
)
def test_a_table_is_the_matrix_that_it_shows(text, meant):
    assert weights_of(text) == weights_of(meant)


@pytest.mark.parametrize(
    ("text", "shape", "labels"),
    [
        ("name,pattern\nA,1101\nB,1011", None, ["A", "B"]),
        ("pattern1,pattern2\n1,1\n1,0\n0,1\n1,1", None, ["pattern1", "pattern2"]),
        ("1 1\n0 1\nA\n1 0\n1 1\nB", (2, 2), ["A", "B"]),
    ],
)
def test_patterns_keep_their_own_labels(text, shape, labels):
    assert patterns_of(text, shape) == (["1101", "1011"], shape, labels)


def test_a_range_of_digits_chooses_them_by_name():
    assert read_selection("1-3", [*"0123"]) == read_selection("1 2 3", [*"0123"]) == [1, 2, 3]
    assert read_selection("1-3", [*"73ab"]) == [0, 1, 2]


@pytest.mark.parametrize("text", ["101 -> 11", "# 3-bit keys\n101 11", "|x|y|\n|---|---|\n|10|1|"])
def test_a_hyphen_that_is_no_unit_does_not_make_pairs_bipolar(text):
    assert implied_coding(text) is Coding.BINARY


def test_no_frame_of_a_picture_is_dropped(tmp_path):
    black, white = (Image.new("L", (2, 2), shade) for shade in (0, 255))
    black.save(path := tmp_path / "two.tif", save_all=True, append_images=[white])
    with pytest.raises(InputError, match="several pictures"):
        read_data_file(path)


def test_a_sparse_matrix_is_read_from_matlab(tmp_path):
    savemat(path := tmp_path / "w.mat", {"W": csr_matrix([[0, 2.0], [2, 0]])})
    assert weights_of(read_data_file(path)) == weights_of("0 2; 2 0")
