"""Legibility, judged from the geometry by code that shares nothing with the layout's."""

import re
from dataclasses import replace

import pytest

from hopmap import draw, energy
from hopmap.figures.frame import Frame
from hopmap.figures.options import Options
from hopmap.figures.render.drawing import (
    Drawing,
    Edge,
    Label,
    NodeShape,
    Rectangle,
    TextLine,
    straight,
)
from hopmap.figures.render.layout import room_for, routed
from hopmap.figures.render.style import TRANSIENT, Pen
from hopmap.figures.wording import FigureWords
from hopmap.networks.build import build
from hopmap.text.formula import math
from hopmap.text.style import Style
from tests.figures.legibility import NAMES, flaws, hiding, random_network

UPDATES = ("random", "sequential", "synchronous")
LABELS = ({}, {"temperature": "0.5"}, {"temperature": 2, "digits": 12}, {"true_scale": True})
MAPS = [(1, 1), (2, 0), (2, 1), (2, 2), (2, 5), *((3, s) for s in range(8)), (4, 1), (4, 4)]


def node(key, centre):
    return NodeShape(key, Rectangle(centre, 60 + 30j), TRANSIENT, (TextLine(key),))


def places(figure):
    return {n.key: n.box for n in figure.drawing.nodes if n.key.startswith("s")}


def test_the_judge_sees_each_kind_of_flaw():
    edge = Edge(straight(-100, 100), Pen(), ends=("x", "y"), text=(TextLine("1/3"),), along=0.1)
    crammed = replace(node("b", 300), text=(TextLine("much too long a text"),))
    drawing = Drawing((node("a", 0), crammed), (edge,), (Label(-80 + 10j, (TextLine("near"),)),))
    assert flaws(drawing) == [
        "1/3 overlaps near",
        "('x', 'y') crosses a",
        "the text of b does not fit",
    ]


def test_nodes_in_a_cramped_row_move_apart_and_edges_go_round_them():
    nodes, text = [node(key, 20 * i) for i, key in enumerate("abcd")], (TextLine("a long label"),)
    links = dict.fromkeys([("a", "b"), ("a", "c"), ("a", "d"), ("d", "a")], room_for(text))
    plan = routed(nodes, links)
    edges = [plan.edge(pair, Pen(), ("none", "filled"), text) for pair in links]
    assert flaws(Drawing(tuple(plan.nodes.values()), tuple(edges))) == []
    assert plan.nodes["b"].box.centre.real > 60


@pytest.mark.parametrize(("size", "seed"), MAPS)
def test_maps_are_legible(size, seed):
    network = random_network(size, seed, update=UPDATES[seed % 3])
    assert flaws(draw(network, "map", **LABELS[seed // 2 % 4]).drawing) == []


@pytest.mark.parametrize(("seed", "temperature"), [(0, 1), (2, 0)])
def test_maps_of_five_units_are_legible(seed, temperature):
    drawing = draw(random_network(5, seed), temperature=temperature).drawing
    assert flaws(drawing) == []
    assert hiding(drawing) == []


def test_a_label_with_no_clear_spot_goes_into_a_note():
    figure = draw(random_network(5, 47), temperature=1)
    unlabelled = [edge.ends for edge in figure.drawing.edges if not edge.text]
    assert (bool(unlabelled), hiding(figure.drawing), flaws(figure.drawing)) == (True, [], [])
    bits = str.maketrans("○●", "01")
    noted = re.findall(r"([01]{5}) → ([01]{5}): 0\.", figure.description.translate(bits))
    assert {(a[1:], b[1:]) for a, b in unlabelled} <= set(noted)


def test_lines_go_round_the_labels_of_a_dense_map():
    drawing = draw(random_network(3, 1, update="synchronous"), temperature=1).drawing
    assert (len(drawing.edges), hiding(drawing), flaws(drawing)) == (28, [], [])


def test_a_long_name_is_broken_and_does_not_widen_every_unit():
    names = ["a", "b", "the unit that listens to the left ear"]
    drawing = draw(random_network(3, 3), "network", names=names).drawing
    assert " ".join(line.text for line in drawing.nodes[2].text) == names[2]
    assert (drawing.nodes[0].box.size.real < 170, flaws(drawing)) == (True, [])


def test_a_map_with_every_energy_equal_is_legible():
    network = build({"units": "binary", "weights": [[0] * 4] * 4, "tie": "coin"})
    assert flaws(draw(network).drawing) == []


def test_closed_forms_are_legible():
    assert flaws(draw(random_network(3, 3), temperature="0.3", labels="exact").drawing) == []


@pytest.mark.parametrize("seed", range(8))
def test_the_other_views_are_legible(seed):
    size = 2 + seed % 3
    network = random_network(size, seed, update=UPDATES[seed % 2])
    named = random_network(size + 3, seed, names=NAMES[: size + 3])
    figures = [
        draw(network, "cube", temperature=seed % 2, names=NAMES[:size]),
        draw(named, "network"),
        draw(random_network(7, seed, update="sequential"), "reach", state="0110?01"),
        draw(random_network(8, 4 * seed + seed % 2, tie="keep"), "barriers"),
    ]
    assert [flaws(figure.drawing) for figure in figures] == [[]] * 4


@pytest.mark.parametrize(("size", "update"), [(3, "random"), (4, "sequential")])
def test_nodes_stand_in_the_same_places_at_every_temperature(size, update):
    network = random_network(size, 5, update=update)
    assert places(draw(network)) == places(draw(network, temperature="0.25"))


@pytest.mark.parametrize(("size", "least"), [(3, 12), (4, 9)])
def test_a_slide_shows_the_smallest_text_large_enough(size, least):
    for seed in range(4):
        drawing = draw(random_network(size, seed)).drawing
        zoom = min(1280 / drawing.bounds.size.real, 720 / drawing.bounds.size.imag)
        assert zoom * min(line.size for line in drawing.lines) > least


@pytest.mark.parametrize(("size", "seed", "least"), [(4, 11, 12), (5, 7, 11.8)])
def test_a_map_of_distinct_energies_has_large_text(size, seed, least):
    assert draw(random_network(size, seed)).drawing.smallest_text > least


def test_rows_of_several_energies_keep_their_order_and_the_nodes_give_them():
    network = random_network(4, 3, units="binary")
    nodes = sorted(draw(network).drawing.nodes[:16], key=lambda n: energy(network, n.key[1:]))
    heights = [n.box.centre.imag for n in nodes]
    assert heights == sorted(heights, reverse=True)
    assert len(set(heights)) < 13
    for n in nodes:
        assert n.text[1].text == str(energy(network, n.key[1:])).replace("-", "−")


def test_notes_break_in_no_formula():
    notes = ["A" + " long" * 17, math("a + b - c = 2·d - e")]
    frame = Frame(FigureWords(Style()), Options(), notes)
    assert frame.around(Drawing((node("a", 0),))).labels[1].text[0].text == "a + b − c = 2·d − e"


def test_maps_side_by_side_share_their_places_even_when_heat_adds_jumps():
    figure = draw(random_network(2, 3, update="synchronous"), "map", temperature=[0, 1])
    warm = [edge for edge in figure.drawing.edges if edge.ends[0].endswith("_at2")]
    assert len(warm) > len(figure.drawing.edges) / 2
    boxes = places(figure)
    shifts = [boxes[f"{key}_at2"].centre - boxes[key].centre for key in boxes if "_" not in key]
    assert shifts == pytest.approx([abs(shifts[0])] * 4)
