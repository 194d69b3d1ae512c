"""What the graph views say is true."""

import re
from fractions import Fraction
from itertools import combinations, groupby

import pytest

import hopmap
from hopmap import draw
from hopmap.errors import InputError, LimitError
from hopmap.figures.draw import best_view
from hopmap.figures.options import read_options
from hopmap.figures.render.style import script
from hopmap.figures.state_graph import RUN, TIE
from hopmap.figures.states import node_key
from hopmap.networks.build import build
from tests.figures.legibility import flaws, random_network

WEIGHTS = {"w12": -0.5, "w13": 0.4, "w23": 0.5}
BOOK = build({"units": "binary", "weights": WEIGHTS, "thresholds": [-0.1, -0.2, 0.7]})
BAM = build({"kind": "bam", "units": "bipolar", "pairs": [["+-", "++"], ["--", "-+"]]})
TEN = build({"units": "bipolar", "patterns": ["++-+----++", "-+----++-+", "---+------"]})


def arrows(figure):
    """Each arrow, as (from, to), with the lines of its label."""
    return {
        ends: [line.text for line in edge.text]
        for edge in figure.drawing.edges
        for ends, head in zip((edge.ends[::-1], edge.ends), edge.heads, strict=True)
        if head != "none"
    }


def nodes(figure):
    return {node.key: node for node in figure.drawing.nodes}


def words(figure):
    return " ".join(line.text for line in figure.drawing.lines)


def test_the_cold_map_invents_no_transition_at_a_tie():
    figure = draw(BOOK)
    assert {ends: text for ends, text in arrows(figure).items() if "s011" in ends} == {
        ("s001", "s011"): ["1/3"],
        ("s011", "s010"): ["1/3"],
    }
    assert [set(e.ends) for e in figure.drawing.edges if e.pen == TIE] == [{"s011", "s111"}]
    assert nodes(figure)["s011"].text[1].text == "↺ 2/3"
    looks = {key: node.look.name for key, node in nodes(figure).items()}
    assert [looks[key] for key in ("s010", "s100", "s111", "s011")] == [
        *("wanted", "spurious", "tied", "transient")
    ]
    assert "A field of 0 leaves the unit as it is." in words(figure)


def test_the_warm_map_gives_both_ways_on_one_line():
    figure = draw(BOOK, temperature="0.25")
    assert arrows(figure)["s011", "s010"] == ["△0.10", "▼0.23"]
    assert arrows(figure)["s011", "s111"] == ["↔0.17"]
    assert nodes(figure)["s011"].text[1].text == "↺ 0.58"
    assert "T = 0.25" in words(figure)
    assert f"1/(1 + e{script('^', '−hᵢ/T')})" in words(figure)


@pytest.mark.parametrize("seed", range(8))
def test_arrows_and_heights_agree_with_the_transition_graph(seed):
    network = random_network(3, seed, update=("random", "synchronous")[seed // 4])
    figure, graph = draw(network), hopmap.transition_graph(network)
    drawn, placed = arrows(figure), nodes(figure)
    assert drawn.keys() == {(node_key(a), node_key(b)) for a, b in graph.edges if a != b}
    for a, b, chance in graph.edges(data="probability"):
        if a != b and chance != 1:
            assert str(chance) in [
                text.lstrip("↔▼▲△▶◀") for text in drawn[node_key(a), node_key(b)]
            ]
    for (a, low), (b, high) in combinations(sorted(graph.nodes("energy"), key=lambda x: x[1]), 2):
        if low < high:
            assert placed[node_key(a)].box.centre.imag > placed[node_key(b)].box.centre.imag


@pytest.mark.parametrize(
    ("network", "temperature"),
    [
        (random_network(4, 3, update="synchronous"), 1),
        (
            build(
                {"units": "binary", "weights": {"w45": 1}, "update": "synchronous", "tie": "coin"}
            ),
            0,
        ),
    ],
)
def test_of_too_many_jumps_the_likeliest_and_the_run_are_drawn(network, temperature):
    states = network.units.every_state(network.size)
    figure = draw(network, temperature=temperature, run=[states[0], states[-1]])
    drawn, run = arrows(figure).keys(), (node_key(states[0]), node_key(states[-1]))
    assert run in drawn
    assert len(drawn) <= len(states) + 1
    for state in states:
        row = hopmap.transition(network, state=state, temperature=temperature)
        away = {node_key(target): chance for target, chance in row.items() if target != state}
        assert max(away[b] for a, b in drawn if a == node_key(state)) == max(away.values())
    assert "likeliest move" in words(figure)
    assert flaws(figure.drawing) == []


@pytest.mark.parametrize(("firing", "lines"), [("glauber", 1), ("metropolis", 2)])
def test_five_warm_units_leave_out_the_way_down_only_if_it_is_the_rest(firing, lines):
    network = random_network(5, 3, units="binary", firing=firing)
    figure = draw(network, temperature=5)
    for (a, b), text in arrows(figure).items():
        if hopmap.energy(network, state=a[1:]) < hopmap.energy(network, state=b[1:]):
            up = hopmap.transition(network, state=a[1:], to=b[1:], temperature=5)
            if text:
                assert (text[0], len(text)) == (f"△{up:.2f}", lines)
            else:
                assert f"{a[1:]} → {b[1:]}: {up:.2f}" in figure.description
    assert ("the step down has 1/5 minus that" in words(figure)) == (lines == 1)


@pytest.mark.parametrize(
    "keys", [{}, {"firing": "metropolis", "energy_form": "goodness", "diagonal": "keep"}]
)
def test_a_table_gives_the_probability_of_every_arrow_of_a_dense_map(keys):
    network = build({"units": "bipolar", "patterns": ["++--", "+-+-", "++++"], **keys})
    figure = draw(network, "cube", temperature=3)
    cells = [label.text[0].text for label in figure.drawing.labels if label.align == "end"]
    table = {
        Fraction(a.replace("−", "-")): b for a, b in zip(cells[2::2], cells[3::2], strict=True)
    }
    assert len(arrows(figure)) == 64
    for (a, b), text in arrows(figure).items():
        change = hopmap.energy(network, state=b[1:]) - hopmap.energy(network, state=a[1:])
        chance = hopmap.transition(network, state=a[1:], to=b[1:], temperature=3)
        assert (text, table[change]) == ([], f"{float(chance):.4f}")


def test_there_is_no_table_where_the_change_of_energy_does_not_decide_the_probability():
    weights = [[0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 1, 0]]
    figure = draw(build({"units": "bipolar", "weights": weights}), "cube", temperature=1)
    assert all(arrows(figure).values())


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({}, "chosen uniformly at random."),
        ({"update": "sequential"}, "unit 1 first."),
        ({"order": [2, 1, 3]}, "in the order 2, 1, 3."),
        ({"tie": "on"}, "A field of 0 turns the unit on."),
        ({"energy_form": "goodness"}, "The goodness is G = ½"),
    ],
)
def test_conventions_are_sentences_and_never_settings(options, sentence):
    text = words(draw(BOOK, "cube", **options))
    assert sentence in text
    assert not re.search(r"[a-z]{3} = ", text)
    assert sentence not in words(draw(BOOK, "cube", footer=False, **options))


def test_sequential_arrows_carry_the_number_of_the_unit_that_flips():
    drawn = arrows(draw(BOOK, update="sequential"))
    assert len(drawn) == 11
    assert all(
        [str(i) for i in (1, 2, 3) if a[i] != b[i]] == text for (a, b), text in drawn.items()
    )


def test_a_synchronous_cycle_is_marked():
    figure = draw(build({"units": "bipolar", "weights": {"w12": 1}, "update": "synchronous"}))
    assert [key for key, node in nodes(figure).items() if node.look.name == "cycling"][:2] == [
        *("s01", "s10")
    ]


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({"run": "001, 000, 100"}, [("s001", "s000"), ("s000", "s100")]),
        ({"state": "001", "update": "sequential"}, [("s001", "s101"), ("s101", "s111")]),
        ({"run": [0, 0, 1], "order": [3, 2, 1], "steps": 1}, [("s001", "s000")]),
    ],
)
def test_a_run_is_highlighted(options, steps):
    edges = draw(BOOK, "cube", **options).drawing.edges
    assert {edge.ends for edge in edges if edge.pen == RUN} == set(steps)


def test_a_random_run_ends_in_a_stable_state_that_the_seed_picks():
    runs = [words(draw(BOOK, "cube", state="001", seed=seed)) for seed in range(8)]
    ends = {run.split("The run: ")[1].split(".")[0][-3:] for run in runs}
    assert {"010"} < ends <= {"010", "100", "111"}
    assert "Chance decides the run (seed 7)" in runs[7]


@pytest.mark.parametrize("firing", ["glauber", "metropolis"])
@pytest.mark.parametrize("update", ["random", "sequential", "synchronous"])
def test_a_seed_gives_the_run_that_the_ask_sample_gives(update, firing):
    keys = {"temperature": "0.5", "seed": 4, "update": update, "firing": firing}
    states = hopmap.sample(BOOK, state="001", steps=5, **keys)
    run = [state for state, _ in groupby(["001", *states])]
    figure = draw(BOOK, "cube", run="001", steps=len(states), **keys)
    assert len(run) > 2
    assert f"The run: {' → '.join(run)}." in words(figure)


@pytest.mark.parametrize("options", [{"run": "101"}, {"state": "101", "seed": 1}])
def test_reach_highlights_a_run_on_request(options):
    assert [edge.pen for edge in draw(BOOK, "reach", **options).drawing.edges].count(RUN) == 1


def test_a_blank_map_gives_no_answer_away():
    figure = draw(BOOK, blank=True)
    assert not arrows(figure)
    assert {node.look.name for node in figure.drawing.nodes} == {"transient"}
    assert len({edge.pen for edge in figure.drawing.edges}) == 1
    assert "1/3" not in words(figure)
    assert nodes(figure)["s100"].box == nodes(draw(BOOK))["s100"].box


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"labels": "decimal", "digits": 3, "decimal_comma": True}, ["0,333", "E = −0,2"]),
        ({"temperature": "0.25", "labels": "exact"}, ["↔1/6", f"(1 + e{script('^', '−4/5')})"]),
        ({"digits": 3}, ["0.333", "to 3 decimals"]),
        ({"temperature": 1, "run": "001", "steps": 200}, [" → … → "]),
        ({"title": "Week 3", "caption": "From the notes"}, ["Week 3", "From the notes"]),
        ({"energy_form": "goodness"}, ["G = 0.2"]),
        ({"blank": True}, ["E = ___", "p=___"]),
    ],
)
def test_options_change_the_words(options, expected):
    text = words(draw(BOOK, "cube", **options))
    assert [part for part in expected if part not in text] == []


def test_a_bam_moves_one_layer_at_a_time():
    drawn = arrows(draw(BAM))
    assert drawn["s1000", "s1011"] == ["y"]
    assert all(
        a[1:3] == b[1:3] if text == ["y"] else a[3:] == b[3:] for (a, b), text in drawn.items()
    )


def test_a_larger_bam_is_mapped_from_its_smaller_layer():
    bam = build({"kind": "bam", "units": "bipolar", "pairs": [["+-+-+", "+-"], ["++--+", "++"]]})
    figure = draw(bam, "map")
    assert arrows(figure)["sxxxxx10", "s1010110"] == ["x"]
    assert flaws(figure.drawing) == []


def test_reach_holds_just_the_states_that_can_follow():
    figure = draw(BOOK, "reach", state="101")
    assert arrows(figure).keys() == {("s101", "s100"), ("s101", "s111")}
    assert arrows(draw(BOOK, "reach", state="101", update="sequential")) == {
        ("s101", "s111"): ["2"]
    }


def test_the_barrier_tree_has_each_minimum_with_its_share():
    figure, shares = draw(TEN, "barriers", labels="exact"), hopmap.absorption(TEN)
    under = {
        label.at.real: label.text[0].text
        for label in figure.drawing.labels[::-1]
        if "/" in label.text[0].text and label.align == "middle"
    }
    drawn = {
        state: Fraction(under[nodes(figure)[node_key(state)].box.centre.real]) for state in shares
    }
    assert drawn == dict(shares)
    ticks = {label.text[0].text for label in figure.drawing.labels if label.align == "end"}
    assert ticks == {"−19", "−27", "−29", "−35", "−37", "state", "ends here"}


def test_a_tree_of_many_minima_says_what_it_leaves_out():
    text = words(draw(build({"units": "binary", "weights": [[0] * 6] * 6})))
    assert "64 stable states" in text
    assert "Runs end elsewhere with probability 68.8 %" in text


def test_a_tree_of_many_minima_keeps_a_global_one_with_a_small_basin():
    # Any two of the first seven units are stable. The last six are deeper, but only together.
    def weight(i, j):
        return 0 if i == j else 100 if min(i, j) > 6 else -2 if max(i, j) < 7 else -1000

    weights = [[weight(i, j) for j in range(13)] for i in range(13)]
    network = build({"units": "binary", "weights": weights, "biases": [3] * 7 + [-247] * 6})
    assert list(hopmap.ground_states(network)) == ["0000000111111"]
    assert "s0000000111111" in nodes(draw(network, "barriers"))


def test_the_tree_explains_stable_states_that_are_no_minima():
    notes = ("theorem does not apply (self-connections)", "on a crossbar has no barrier")
    assert [note in words(draw(TEN, "barriers")) for note in notes] == [False, False]
    text = words(draw(hopmap.example("eight-unit-fourteen-attractors")))
    assert [note in text for note in notes] == [True, True]


@pytest.mark.parametrize(("within", "in_rows"), [("w12", True), ("w13", False)])
def test_hidden_units_get_a_row_unless_a_wire_would_jump_along_one(within, in_rows):
    weights = {"w14": 1, "w25": -2, "w34": 1, within: 1}
    network = build({"units": "binary", "weights": weights, "biases": [1] * 5, "hidden": [4, 5]})
    figure = draw(network, "network")
    y = [nodes(figure)[f"s{unit}"].box.centre.imag for unit in range(1, 6)]
    assert (y[0] == y[1] == y[2] > y[3] == y[4]) == in_rows
    assert flaws(figure.drawing) == []


def test_the_network_shows_which_way_an_asymmetric_weight_acts():
    network = build({"units": "binary", "weights": [[0, 2], [-1, 3]], "hidden": [2]})
    figure = draw(network, "network")
    assert arrows(figure) == {("s2", "s1"): ["w₁₂ = 2"], ("s1", "s2"): ["w₂₁ = −1"]}
    assert nodes(figure)["s2"].look.name == "hidden"
    assert "w₂₂ = 3" in words(figure)


@pytest.mark.parametrize(
    ("keys", "lines", "expected"),
    [
        ({"kind": "bam", "units": "binary", "weights": [[1, 0, -2], [3, 4, 5]]}, 5, "layer y"),
        ({"kind": "hamming", "units": "bipolar", "patterns": ["++-", "-+-"]}, 9, "b = 3/2"),
        ({"kind": "maxnet", "epsilon": 0.2, "inputs": [1, 2, 3, 4]}, 6, "−0.2"),
        ({"kind": "continuous", "weights": [[0, 1], [1, 0]], "gain": 2}, 1, "λ = 2"),
        ({"units": "binary", "size": 3}, 3, "θ₃"),
    ],
)
def test_every_kind_has_a_network_view(keys, lines, expected):
    figure = draw(build(keys), "network")
    assert (len(figure.drawing.edges), flaws(figure.drawing)) == (lines, [])
    assert expected in words(figure)


@pytest.mark.parametrize(
    ("network", "options", "view"),
    [
        (BOOK, {}, "map"),
        (BAM, {}, "map"),
        (TEN, {}, "barriers"),
        (TEN, {"state": "+" * 10}, "reach"),
        (TEN, {"run": "+" * 10}, "reach"),
        (random_network(21, 0), {}, "patterns"),
        (random_network(21, 1), {}, "matrix"),
        (build({"units": "binary", "size": 3}), {}, "network"),
    ],
)
def test_the_best_view_suits_the_kind_and_size(network, options, view):
    assert best_view(network, read_options(options)) == view


@pytest.mark.parametrize(
    ("network", "view", "options", "remedy"),
    [
        (TEN, "map", {}, "'barriers'"),
        (TEN, "cube", {}, "'barriers'"),
        (TEN, "reach", {"state": "+--++-+-++"}, "sequential"),
        (random_network(22, 0), "barriers", {}, "'reach'"),
        (random_network(12, 3), "network", {}, "'matrix'"),
        (BOOK, "cube", {"temperature": 1, "digits": 200}, "fewer digits"),
    ],
)
def test_a_hairball_is_refused_with_the_view_to_use(network, view, options, remedy):
    with pytest.raises(LimitError, match=remedy):
        draw(network, view, **options)


@pytest.mark.parametrize(
    ("network", "view", "options", "message"),
    [
        (BOOK, "map", {"language": "xx"}, "language"),
        (BOOK, "mapp", {}, "Did you mean 'map'"),
        (BOOK, "map", {"titel": "x"}, "Did you mean 'title'"),
        (BOOK, "map", {"temperature": -1}, "negative"),
        (BOOK, "cube", {"temperature": [0, 1]}, "shows one"),
        (BOOK, "network", {"blank": True}, "use the view map or cube"),
        (BOOK, "cube", {"run": ["011", "111"]}, "no update leads from 011 to 111"),
        (BOOK, "cube", {"state": "01"}, "state: .* 2 units"),
        (BOOK, "cube", {"names": ["a"]}, "names: found 1"),
        (BOOK, "map", {"seed": 0}, "seed: it is for a run"),
        (BOOK, "cube", {"steps": 3}, "steps: it is for a run"),
        (BOOK, "cube", {"run": "001,000", "steps": 3}, "steps: the run is listed in full"),
        (BOOK, "cube", {"run": "001", "state": "110"}, "Leave one of the two out"),
        (BOOK, "firing", {"labels": "exact"}, "labels: the view 'firing' does not take it"),
        (BAM, "network", {"names": list("abcd")}, "names: the units of a BAM"),
        (BAM, None, {"temperature": 1}, "has none"),
        (BOOK, "reach", {}, "needs a start"),
        (BAM, "cube", {}, "does not show a bam"),
        (BAM, "map", {"temperature": 1}, "has none"),
        (build({"units": "binary", "size": 2}), "map", {}, "unknowns"),
    ],
)
def test_bad_requests_say_what_to_do(network, view, options, message):
    with pytest.raises(InputError, match=message):
        draw(network, view, **options)
