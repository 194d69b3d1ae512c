"""Legibility, judged from the geometry by code that shares nothing with the layout's."""

from dataclasses import replace
from itertools import pairwise

import pytest
from hopmap.figures.layout.columns import choose_columns

from hopmap import draw
from hopmap.figures.figure import Diagram
from hopmap.figures.frame import framed
from hopmap.figures.geometry import Box, Drawing, Edge, Label, Line, Shape, straight
from hopmap.figures.graphs.state_map import frames
from hopmap.figures.layout import fit, room_for
from hopmap.figures.options import read_options
from hopmap.figures.style import TRANSIENT, Pen
from hopmap.networks.build import build
from tests.figures.legibility import NAMES, flaws, hiding, random_network

UPDATES = ("random", "sequential", "synchronous")
LABELS = ({}, {"temperature": "0.5"}, {"temperature": 2, "digits": 12}, {"true_scale": True})
MAPS = [(1, 1), (2, 0), (2, 1), (2, 2), (2, 5), *((3, s) for s in range(8)), (4, 1), (4, 4)]


def node(key, centre):
    return Shape(key, Box(centre, 60 + 30j), TRANSIENT, (Line(key),))


def places(figure):
    return {n.key: n.box for n in figure.drawing.nodes if n.key.startswith("s")}


def test_the_judge_sees_each_kind_of_flaw():
    edge = Edge(straight(-100, 100), Pen(), ends=("x", "y"), text=(Line("1/3"),), along=0.1)
    crammed = replace(node("b", 300), text=(Line("much too long a text"),))
    drawing = Drawing((node("a", 0), crammed), (edge,), (Label(-80 + 10j, (Line("near"),)),))
    assert flaws(drawing) == [
        "1/3 overlaps near",
        "('x', 'y') crosses a",
        "the text of b does not fit",
    ]


def test_nodes_in_a_cramped_row_move_apart_and_edges_go_round_them():
    nodes, text = [node(key, 20 * i) for i, key in enumerate("abcd")], (Line("a long label"),)
    links = dict.fromkeys([("a", "b"), ("a", "c"), ("a", "d"), ("d", "a")], room_for(text))
    plan = fit(nodes, links)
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
    assert len(hiding(drawing)) <= 2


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


def test_no_arrangement_leaves_nodes_jammed_in_a_full_row():
    heights, pairs = [0] * 12 + [150] * 4, [(a, b) for a in range(12) for b in range(12, 16)]
    for xs in choose_columns(heights, pairs, 90 + 30j, 0):
        assert min(right - left for left, right in pairwise(sorted(xs[:12]))) > 90


def test_notes_break_between_clauses_where_that_takes_no_more_lines():
    notes = ["A" + " long" * 12 + " clause; and the short clause that follows it."]
    drawing = framed(Drawing((node("a", 0),)), {}, notes, read_options({}))
    assert drawing.labels[1].text[0].text == "and the short clause that follows it."


def test_frames_share_their_places_even_when_heat_adds_jumps():
    network = random_network(2, 3, update="synchronous")
    cold, warm = frames(network, read_options({"temperature": [0, 1]}))
    assert len(cold.drawing.edges) < len(warm.drawing.edges)
    assert places(Diagram(cold.drawing)) == places(Diagram(warm.drawing))
