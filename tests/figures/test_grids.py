"""Pixel grids and heat maps."""

import random
from dataclasses import replace

import pytest

import hopmap
from hopmap.figures.render.drawing import Rectangle
from hopmap.figures.render.style import INK
from hopmap.figures.views.patterns import MARK, columns_for
from tests.figures.legibility import NAMES, flaws, random_network

THREE = hopmap.example("three-units-three-temperatures")
LETTERS = hopmap.example("letters-tlx")


def words(figure):
    return " ".join(line.text for line in figure.drawing.lines)


def pixels(figure, tile):
    """Read a state back from where its dark cells lie."""
    cells = [node for node in figure.drawing.nodes if node.key.startswith(f"{tile}u")]
    cells.sort(key=lambda node: (node.box.centre.imag, node.box.centre.real))
    marks = ("?" if cell.text else "-+"[cell.look.fill == INK] for cell in cells)
    widths = (round(cell.box.size.real / cell.box.size.imag) for cell in cells)
    return "".join(mark * width for mark, width in zip(marks, widths, strict=True))


def marked(figure, tile):
    keys = (node.key.partition("m") for node in figure.drawing.nodes if node.look is MARK)
    return {int(unit) for owner, _, unit in keys if owner == tile}


def cells(figure):
    return {node.key: node.text[0].text for node in figure.drawing.nodes}


def test_a_picture_is_drawn_as_patterns_with_the_recall_of_its_question():
    figure, patterns = hopmap.draw(LETTERS), LETTERS.network.patterns
    assert [pixels(figure, f"g1t{k}") for k in (1, 2, 3)] == list(patterns)
    assert pixels(figure, "g2t1") == "++-++--+--+-+--??+----+-+"
    assert pixels(figure, "g2t6") == patterns[0]
    assert marked(figure, "g2t2") == {3}
    assert {pixels(figure, f"g3t{k}") for k in range(1, 12)} == set(hopmap.spurious(LETTERS))
    assert "A field of 0 leaves" in words(figure)


def test_the_units_that_break_a_pattern_are_marked():
    net = hopmap.Hopfield(units="binary", weights={"w12": -1, "w23": 1}, patterns=["111"])
    figure = hopmap.draw(net, "patterns")
    assert marked(figure, "g1t1") == {1}
    assert "not stable" in words(figure)


def test_a_large_network_says_that_its_search_is_partial():
    dice = random.Random(1)
    patterns = ["".join(dice.choices("+-", k=900)) for _ in range(3)]
    figure = hopmap.draw(net := hopmap.Hopfield(units="bipolar", patterns=patterns))
    assert pixels(figure, "g1t2") == patterns[1]
    assert all(hopmap.stable(net, state=pixels(figure, f"g2t{k}")) for k in range(1, 12))
    assert "there may be more" in words(figure)


def test_hamming_scores_and_bam_pairs():
    assert "score 4 winner pattern 2 score 2" in words(
        hopmap.draw(hopmap.example("hamming-hagan-fruit"), "patterns")
    )
    bam = hopmap.BAM(units="bipolar", pairs=[["+-+", "++"]])
    figure = hopmap.draw(bam, "patterns", state="+-+??")
    assert (pixels(figure, "g2t2"), pixels(figure, "g3t1")) == ("+-+++", "-+---")
    assert "negative −p₁" in words(figure)


def test_units_fold_into_rows():
    assert [columns_for(size) for size in (4, 9, 12, 16, 35, 37, 100)] == [4, 3, 12, 4, 7, 7, 10]


def test_a_row_holds_the_weights_into_its_unit():
    net = hopmap.Hopfield(units="binary", weights=[[0, 0.5], [-2, 0]], thresholds=[0.25, 1])
    figure = hopmap.draw(net, "matrix", decimal_comma=True)
    assert cells(figure) == {"r1c1": "0", "r1c2": "0,5", "r2c1": "−2", "r2c2": "0"}
    assert "threshold θ 0,25 1" in words(figure)


@pytest.mark.parametrize(
    ("options", "row"),
    [
        ({"temperature": 0}, ["", "", "1/3", "2/3", "", "", "", ""]),
        ({"temperature": 0.25}, ["", "0.02", "0.23", "0.58", "", "", "", "0.17"]),
        ({"temperature": 0, "update": "synchronous"}, ["", "", "1", "", "", "", "", ""]),
    ],
)
def test_a_temperature_gives_the_transitions(options, row):
    found = cells(hopmap.draw(THREE, "matrix", **options))
    assert [found[f"r4c{column}"] for column in range(1, 9)] == row


def test_a_large_matrix_is_an_image_of_the_weights():
    net = hopmap.Hopfield(units="bipolar", patterns=["+--" * 14, "++-" * 14])
    (picture,) = hopmap.draw(net, "matrix").canvas.axes[0].images
    assert picture.get_array().tolist() == [list(row) for row in net.weights]


def test_zero_is_white_where_no_weight_is_positive():
    (picture,) = hopmap.draw(hopmap.example("queens-6"), "matrix").canvas.axes[0].images
    assert (picture.get_clim(), picture.to_rgba(0)) == ((-2, 0), (1, 1, 1, 1))


@pytest.mark.parametrize(
    ("source", "view", "options", "message"),
    [
        (LETTERS, "matrix", {"temperature": 1}, "view 'stationary'"),
        (hopmap.example("continuous-gain-1-4"), "matrix", {"temperature": 0}, "no transition"),
        (THREE.network, "patterns", {"steps": 3}, "steps: it is for a recall"),
        (hopmap.example("hamming-hagan-fruit"), "patterns", {"seed": 3}, "seed: it is for a"),
    ],
)
def test_errors_say_what_to_do(source, view, options, message):
    with pytest.raises(hopmap.HopmapError, match=message):
        hopmap.draw(source, view, **options)


def grid_flaws(figure):
    """Cells touch, and marks lie on them: neither is a flaw."""
    nodes = [
        replace(node, box=Rectangle(node.box.centre, node.box.size - 0.01 - 0.01j))
        for node in figure.drawing.nodes
        if node.look is not MARK
    ]
    return flaws(replace(figure.drawing, nodes=tuple(nodes)))


@pytest.mark.parametrize("seed", range(8))
def test_nothing_overlaps(seed):
    size = 2 + seed % 3
    net = random_network(size, seed)
    for options in ({}, {"temperature": 0}, {"temperature": 1, "digits": 4}):
        assert not grid_flaws(hopmap.draw(net, "matrix", names=NAMES[-size:], **options))
    larger = random_network(5 + seed, seed)
    assert not grid_flaws(hopmap.draw(larger, "patterns", state="1" * larger.size, title="A " * 90))
