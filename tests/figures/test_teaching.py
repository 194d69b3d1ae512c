"""What the teaching views show is true, judged by slow code that shares nothing with them."""

import random
import re
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from matplotlib.patches import Polygon

import hopmap
from hopmap import draw
from hopmap.errors import InputError
from hopmap.figures.state_graph import GENTLE, STEEPEST
from hopmap.networks.build import build
from tests.figures.legibility import flaws, hiding, random_network
from tests.figures.test_curves import curves, overlaps
from tests.figures.test_wording import THREE, words

TRAP = hopmap.example("annealing-beats-quench").network


def states_of(network):
    return ["".join(bits) for bits in product("01", repeat=network.size)]


def neighbours(state):
    return [state[:i] + "10"[int(state[i])] + state[i + 1 :] for i in range(len(state))]


def least_pass(energies, start, end):
    """Flood the states level by level, until the water joins the two."""
    for level in sorted(set(energies.values())):
        wet = [start] if energies[start] <= level else []
        for state in wet:
            wet += [x for x in neighbours(state) if energies[x] <= level and x not in wet]
        if end in wet:
            return level
    raise AssertionError("all states are joined")


@pytest.mark.parametrize("seed", [0, 4, 8, 12, 16, 20])
def test_the_landscape_has_the_true_depths_passes_and_widths(seed):
    network = random_network(6, seed, units="binary", tie="keep")
    energies = {state: hopmap.energy(network, state) for state in states_of(network)}
    chart = draw(network, "landscape")
    (axes,) = chart.canvas.axes
    valleys = [line.get_xydata() for line in axes.lines if line.get_gid()]
    states = [text.get_text() for text in axes.texts if text.get_text() in energies]
    shares = hopmap.absorption(network)
    assert [valley[:, 1].min() for valley in valleys] == [float(energies[x]) for x in states]
    total = sum(shares[state] for state in states)
    widths = [np.ptp(valley[:, 0]) for valley in valleys]
    assert widths == pytest.approx([float(shares[state] / total) for state in states])
    for a, b in combinations(range(len(states)), 2):
        highest = max(valley[-1, 1] for valley in valleys[a:b])
        assert highest == pytest.approx(float(least_pass(energies, states[a], states[b])))
    assert overlaps(chart) == []


def test_a_point_is_in_the_region_just_if_the_patterns_are_stable_there():
    def network(w12, w23):
        weights = {"w12": w12, "w13": 5, "w23": w23}
        return hopmap.Hopfield(units="binary", weights=weights, thresholds=[-1, -3, 6])

    chart = draw(network(-2, 3), "region", state="010, 111", axes="w12, w23")
    (axes,) = chart.canvas.axes
    region, *spurious = (x.get_path() for x in axes.patches if isinstance(x, Polygon))
    dice, seen = random.Random(1), set()
    for _ in range(150):
        point = [round(dice.uniform(*ends), 4) for ends in (axes.get_xlim(), axes.get_ylim())]
        stable = set(hopmap.stable_states(network(*point)))
        truth = stable >= {"010", "111"}, stable > {"010", "111"}
        assert (
            region.contains_point(point),
            any(x.contains_point(point) for x in spurious),
        ) == truth
        seen.add(truth)
    assert len(seen) == 3
    assert "also stable: 100" in words(chart)
    assert overlaps(chart) == []


def test_an_empty_region_is_refused():
    with pytest.raises(InputError, match="region is empty"):
        draw(hopmap.Hopfield(units="binary", size=2), "region", state="00, 01")


def test_the_run_is_that_of_the_ask_sample():
    schedule = "3:10 1:10 0:5"
    annealed, quenched = curves(draw(TRAP, "run", schedule=schedule, seed=4)).values()
    states = ["0011", *hopmap.sample(TRAP, "0011", schedule=schedule, seed=4)]
    assert annealed[:, 1].tolist() == [float(hopmap.energy(TRAP, state)) for state in states]
    assert set(quenched[:, 1]) == {1}


def test_the_table_gives_one_states_transitions():
    cells = [n.text[0].text for n in draw(THREE, "table", state="011").drawing.nodes]
    assert cells[::3] == ["1/3", "0", "0", "2/3"]
    assert cells[1::3] == ["0.23", "0.17", "0.02", "0.58"]


def test_a_likelier_step_has_a_wider_line():
    strands = draw(THREE, temperature=0.5).drawing.strands
    rows = {
        s: hopmap.transition(THREE.network, s, temperature=0.5) for s in states_of(THREE.network)
    }
    pairs = sorted((float(rows[x.ends[0][1:]][x.ends[1][1:]]), x.pen.width) for x in strands)
    widths = [width for _, width in pairs]
    assert (len(widths), widths) == (24, sorted(widths))
    assert widths[-1] > 2 * widths[0]


def test_the_steepest_steps_stand_out_and_each_state_shows_where_runs_end():
    drawing = draw(TRAP).drawing
    energies = {state: hopmap.energy(TRAP, state) for state in states_of(TRAP)}
    best = {state: min(neighbours(state), key=energies.get) for state in energies}
    steepest = {(f"s{a}", f"s{b}") for a, b in best.items() if energies[b] < energies[a]}
    assert {edge.ends for edge in drawing.edges if edge.pen == STEEPEST} == steepest
    assert {edge.pen for edge in drawing.edges} == {STEEPEST, GENTLE}
    bars = {node.key[1:]: node.bar for node in drawing.nodes if node.bar}
    ends = {bars[state][0][1]: state for state in hopmap.stable_states(TRAP)}
    for state in energies:
        shown = {ends[shade]: share for share, shade in bars[state]}
        truth = hopmap.recall(TRAP, state)
        truth = {truth: 1} if isinstance(truth, str) else truth
        assert shown == {end: float(chance) for end, chance in truth.items() if chance}


def test_loops_give_the_chance_of_staying_and_nodes_their_energies():
    drawing = draw(THREE, loops=True, energies=True).drawing
    loops = {x.ends[0]: x.text[0].text for x in drawing.edges if x.ends[0] == x.ends[1]}
    for state in states_of(THREE.network):
        chance = hopmap.transition(THREE.network, state)[state]
        assert Fraction(loops.get(f"s{state}", 0)) == chance
    assert [line.text for line in drawing.nodes[2].text] == ["010", "E = −0.2"]
    assert (flaws(drawing), hiding(drawing)) == ([], [])


def test_a_clamped_map_has_the_states_of_the_free_units_in_full():
    figure = draw(TRAP, clamp="*1**", update="sequential", state="0100")
    shown = {node.text[0].text for node in figure.drawing.nodes if node.text}
    assert shown == {state for state in states_of(TRAP) if state[1] == "1"}
    assert {edge.text[0].text for edge in figure.drawing.edges} == {"1", "3", "4"}
    with pytest.raises(InputError, match="cannot hold units"):
        draw(TRAP, "recall", clamp="*1**")


def test_a_recall_can_stand_alone_and_a_bam_passes_from_layer_to_layer():
    text = words(draw(hopmap.example("bam-two-pairs").network, recall_only=True, state="+-+-+-"))
    assert ("x → y" in text, "Stored" in text, "Spurious" in text) == (True, False, False)


def test_the_map_of_a_large_bam_has_no_row_of_gaps():
    drawing = draw(hopmap.example("bam-rao-binary"), "map").drawing
    assert all(line.text.strip("?") for node in drawing.nodes for line in node.text)


def test_a_large_hamming_net_lists_its_weights_beside_the_scores():
    patterns = hopmap.example("letters-tlx").network.patterns
    figure = draw(hopmap.Hamming(units="bipolar", patterns=patterns), "network")
    assert (flaws(figure.drawing), len(figure.drawing.nodes) < 16) == ([], True)
    assert "w = ½·p₃" in words(figure)


@pytest.mark.parametrize(
    "keys", [{"weights": [[1], [-2]]}, {"weights": [[1, -2]], "rows": "hidden"}]
)
def test_an_rbm_is_two_rows(keys):
    network = build({"kind": "rbm", "units": "binary", "hidden_biases": [3], **keys})
    figure = draw(network)
    wires = {edge.ends: edge.text[0].text for edge in figure.drawing.edges}
    assert wires == {("v1", "h1"): "+1", ("v2", "h1"): "−2"}
    assert "b₁ = 3" in words(figure)


def test_without_a_seed_the_run_is_the_first_in_which_annealing_beats_the_quench():
    def ends(chart):
        return [points[-1, 1] for points in curves(chart).values()]

    keys = {"schedule": "1.5:8 0:12", "slide": True}
    chart = draw(TRAP, "run", **keys)
    seed = int(re.search(r"Seed (\d+) is the first", words(chart))[1])
    *earlier, chosen = (ends(draw(TRAP, "run", seed=k, **keys)) for k in range(seed + 1))
    assert ends(chart) == chosen
    assert chosen[0] < chosen[1]
    assert {slow < fast for slow, fast in earlier} == {False}


def test_a_slide_of_a_region_gives_every_fixed_value():
    network = hopmap.Hopfield(units="binary", patterns=["11000", "00111"])
    chart = draw(network, "region", slide=True)
    assert len(set(re.findall(r"[wθ][₁-₅]+ [=≈] ", words(chart)))) == 13
    assert overlaps(chart) == []


@pytest.mark.parametrize(
    ("tie", "legend"),
    [
        ("on", {"a ≥ 0 (11, unit 1)", "b ≥ 0 (11, unit 2)"}),
        ("off", {"a > 0 (11, unit 1)", "b > 0 (11, unit 2)", "also stable: 00"}),
    ],
)
def test_a_region_has_weak_sides_where_the_tie_goes_the_patterns_way(tie, legend):
    network = hopmap.Hopfield(units="binary", weights=[[0, "a"], ["b", 0]], tie=tie, strict=False)
    chart = draw(network, "region", state="11")
    labels = [label for _, label in chart.plots[0].entries]
    # With no threshold, every field of 00 is 0.
    assert set(labels) == {"stable: 11", *legend}
    assert f"A field of 0 turns the unit {tie}." in words(chart)


def test_a_region_that_only_ties_allow_is_a_line():
    # Unit 1 needs a ≥ 0 in 110, and -a ≥ 0 in 101.
    weights = [[0, "a", "-a"], [0, 1, 0], [0, 0, 1]]
    keys = {"units": "binary", "weights": weights, "thresholds": [0, "b", "b"], "tie": "on"}
    network = hopmap.Hopfield(**keys)
    (axes,) = draw(network, "region", state="110, 101", strict=False).canvas.axes
    assert {tuple(corner) for corner in axes.patches[0].get_xy()} == {(0, 0), (0, 1)}
    with pytest.raises(InputError, match="region is empty"):
        draw(network, "region", state="110, 101")


def test_a_table_with_no_question_starts_where_the_fields_pull_every_way():
    text = words(draw(THREE.network, "table"))
    assert "one step from 011" in text
