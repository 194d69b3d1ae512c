"""A BAM against a slow and obvious model of its passes."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopmap
from hopmap.asks.question import Problem, Question, evaluate
from hopmap.course.problems import problem_text
from hopmap.kernels import stable
from hopmap.text.document import texts_of
from hopmap.text.formats import render
from hopmap.text.tree import Marked, walk
from tests.strategies import SCALES, TIES

CERTAIN_TIES = ("keep", "on", "off")


@st.composite
def bams(draw, ties=TIES):
    rows, columns, scale = (draw(s) for s in (*[st.integers(1, 3)] * 2, st.sampled_from(SCALES)))
    return hopmap.BAM(
        units=draw(st.sampled_from(("binary", "bipolar"))),
        weights=[[scale * draw(st.integers(-2, 2)) for _ in range(columns)] for _ in range(rows)],
        tie=draw(st.sampled_from(ties)),
    )


def keys(net, layer):
    return ["".join(key) for key in product(net.units.marks, repeat=len(net.layer(layer)))]


def layers(pair):
    return dict(zip("xy", pair, strict=True))


def values(state):
    return [{"1": 1, "+": 1, "-": -1}.get(mark, 0) for mark in state]


def fields(net, pair, layer):
    rows = net.weights if layer == "x" else zip(*net.weights, strict=True)
    source = values(pair[layer == "x"])
    return [sum(w * s for w, s in zip(row, source, strict=True)) for row in rows]


def passes(net, pair, layer):
    """Every pair that one pass into `layer` can give; they are equally likely."""
    off, on = net.units.marks
    options = [
        on if h > 0 else off if h < 0 else tied[net.conventions.tie]
        for h, now in zip(fields(net, pair, layer), pair[layer == "y"], strict=True)
        for tied in [{"keep": now, "on": on, "off": off, "coin": off + on}]
    ]
    states = map("".join, product(*options))
    return [(state, pair[1]) if layer == "x" else (pair[0], state) for state in states]


def started(net, key, layer):
    rows, columns = net.weights.shape
    return ((key, "?" * columns), "yx") if layer == "x" else (("?" * rows, key), "xy")


def recalled(net, key, layer):
    pair, order = started(net, key, layer)
    for turn in order * 30:
        (pair,) = passes(net, pair, turn)
    return pair


@given(bams(), st.sampled_from("xy"), st.data())
def test_fields_steps_and_trajectories(net, layer, data):
    key = data.draw(st.sampled_from(keys(net, layer)))
    pair, (first, second) = started(net, key, layer)
    assert hopmap.field(net, **{layer: key}) == fields(net, pair, first)
    assert hopmap.field(net, unit=1, **{layer: key}) == fields(net, pair, first)[0]
    there = passes(net, pair, first)
    states = [after[first == "y"] for after in there]
    spread = dict.fromkeys(states, Fraction(1, len(states)))
    assert hopmap.step(net, **{layer: key}) == (states[0] if len(states) == 1 else spread)
    runs = {
        (middle, last): Fraction(1, len(there) * len(back))
        for middle in there
        for back in [passes(net, middle, second)]
        for last in back
    }
    assert hopmap.trajectory(net, **{layer: key}) == (runs if len(runs) > 1 else list(*runs))


@given(bams(CERTAIN_TIES), st.sampled_from("xy"))
def test_recall_and_basins(net, layer):
    ends = {key: recalled(net, key, layer) for key in keys(net, layer)}
    assert {key: hopmap.recall(net, **{layer: key}) for key in ends} == ends
    shares = {end: Fraction(count, len(ends)) for end, count in Counter(ends.values()).items()}
    assert hopmap.absorption(net, layer=layer) == shares
    for end in shares:
        assert hopmap.basin(net, to=end, layer=layer) == [key for key in ends if ends[key] == end]


@given(bams(("coin",)))
def test_a_uniform_key_is_the_mean_of_the_keys(net):
    mean = Counter()
    for key in keys(net, "x"):
        for end, chance in hopmap.absorption(net, x=key).items():
            mean[end] += chance / len(keys(net, "x"))
    assert hopmap.absorption(net) == dict(mean)
    assert sum(mean.values()) == 1


@given(bams())
def test_stable_pairs_are_those_that_no_pass_changes(net):
    every = list(product(keys(net, "x"), keys(net, "y")))
    stable = [pair for pair in every if all(passes(net, pair, turn) == [pair] for turn in "xy")]
    assert hopmap.stable_states(net) == hopmap.spurious(net) == stable
    assert hopmap.stable_count(net) == len(stable)
    assert hopmap.stable(net, **layers(every[-1])) == (every[-1] in stable)


@pytest.mark.parametrize("tie", TIES)
@pytest.mark.parametrize("units", ["binary", "bipolar"])
def test_the_search_by_the_narrow_layer_agrees_with_the_general_one(units, tie):
    for seed, shape in enumerate([(13, 4), (5, 12), (9, 9)]):
        weights = np.random.default_rng(seed).integers(-1, 2, shape)
        net = hopmap.BAM(units=units, weights=weights, tie=tie)
        joined = [pair.joined for pair in hopmap.stable_states(net)]
        assert joined == hopmap.stable_states(net.hopfield)


def test_stable_pairs_of_pictures_and_labels():
    pictures = np.random.default_rng(0).choice([-1, 1], (3, 400))
    labels = ["++++----+", "++--++--+", "+-+-+-+-+"]
    net = hopmap.BAM(units="bipolar", pairs=list(zip(pictures, labels, strict=True)))
    assert set(net.pairs) < set(hopmap.stable_states(net))


@given(bams(), st.data())
def test_no_pass_raises_the_energy(net, data):
    pair = tuple(data.draw(st.sampled_from(keys(net, layer))) for layer in "xy")
    energy = hopmap.energy(net, **layers(pair))
    assert energy == net.hopfield.energy(hopmap.State("".join(pair)))
    assert hopmap.energy(net, **layers(pair), energy_form="half") == energy / 2
    assert all(
        hopmap.energy(net, **layers(to)) <= energy for t in "xy" for to in passes(net, pair, t)
    )


@settings(max_examples=25)
@given(bams(), st.sampled_from("xy"), st.data())
def test_every_ask_shows_its_working(net, layer, data):
    x, y = (data.draw(st.sampled_from(keys(net, each))) for each in "xy")
    key, both = {layer: x if layer == "x" else y}, {"x": x, "y": y}
    for ask, arguments in [
        *[(ask, key) for ask in ("field", "step", "trajectory", "recall", "absorption")],
        *[(ask, both) for ask in ("energy", "stable", "recall")],
        *[(ask, {"to": [x, y], "layer": layer}) for ask in ("basin", "absorption")],
        *[(ask, {}) for ask in ("stable_states", "stable_count", "spurious", "absorption")],
    ]:
        found = evaluate(net, Question(ask=ask, arguments=arguments), explain=True)
        parts = (part for text in texts_of(found.working) for part in walk(text))
        is_marked = any(isinstance(part, Marked) and part.role == "answer" for part in parts)
        assert is_marked or net.conventions.tie == "coin"
        assert "None" not in f"{found.wording} {render(found.working)}"


def test_energy_falls_along_a_recall():
    net = hopmap.example("bam-lost-pair").network
    energies = [
        hopmap.energy(net, **layers(pair)) for pair in hopmap.trajectory(net, x="+-+-+", steps=5)
    ]
    assert all(a >= b for a, b in pairwise(energies)) and energies[0] > energies[-1]


def test_a_tie_invents_no_value():
    net = hopmap.BAM(units="bipolar", weights=[[1, 0], [1, 0]])
    assert hopmap.recall(net, x="++") == ("++", "+?")
    assert hopmap.check(net, "step", x="++", answer="++").verdict == "depends"


def test_rules_and_multiplicity():
    pairs = [["10", "011"], ["11", "110"]]
    hebb = hopmap.BAM(units="binary", pairs=pairs, multiplicity=[2, "1/2"])
    assert hebb.weights.scaled(2) == [[-3, 5, 3], [5, -3, -5]]
    assert hopmap.BAM(units="binary", pairs=pairs, rule="raw").weights == [[1, 2, 1], [1, 1, 0]]


def test_spurious_pairs_are_classified():
    found = hopmap.spurious(hopmap.BAM(units="bipolar", pairs="++-- ++; +-+- +-"))
    assert {pair: pair.description for pair in found if pair.hold == "strict"} == {
        ("--++", "--"): "negative of pair 1",
        ("-+-+", "-+"): "negative of pair 2",
    }


@pytest.mark.parametrize(
    "pairs",
    [
        "+-+ ++; --+ -+",
        "(+-+, ++), (--+, -+)",
        "+-+ -> ++\n--+ -> -+\n\n",
        "x = (1, -1, 1), y = (1, 1); x = (-1, -1, 1), y = (-1, 1)",
        "[[[1,-1,1],[1,1]], [[-1,-1,1],[-1,1]]]",
        "101,11\r\n001,01\r\n",
        "+-+\t++\n--+\t-+",
        "+-+;++\n--+;-+",
        "1 -1 1 | 1 1\n-1 -1 1 | -1 1",
        [{"x": "+-+", "y": "++"}, {"x": "--+", "y": "-+"}],
    ],
)
def test_pairs_as_people_type_them(pairs):
    assert hopmap.BAM(units="bipolar", pairs=pairs).pairs == (("+-+", "++"), ("--+", "-+"))


@pytest.mark.parametrize(
    "pairs", ["+-+ ++", "(+-+, ++)", ["+-+", "++"], "1 -1 1 -> 1 1", "x,y\n+-+,++", [["+-+", "++"]]]
)
def test_a_single_pair(pairs):
    assert hopmap.BAM(units="bipolar", pairs=pairs).pairs == (("+-+", "++"),)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "no weights"),
        ({"pairs": "+-+ ++; -- -+"}, "pair 2: x"),
        ({"pairs": "+-+ ++ +; --+ -+"}, "pair 1"),
        ({"pairs": "+-+ ++ --"}, "not a pair"),
        ({"pairs": "+- ++", "multiplicity": [1, 2]}, "multiplicity"),
        ({"pairs": "+-+ ++", "weights": [[1, 1, 1], [1, 1, 1]]}, "need 3 by 2"),
        ({"pairs": "+ +", "rule": "hebb", "weights": [[2]]}, "the rule gives other weights"),
        ({"weights": [["a"]]}, "Give numbers"),
        ({"weights": [[1]], "energy_form": "goodness"}, "standard or half"),
    ],
)
def test_bad_keys(keys, message):
    with pytest.raises(hopmap.InputError, match=message):
        hopmap.BAM(units="bipolar", **keys)


def test_limits_and_foreign_asks():
    net = hopmap.BAM(units="bipolar", pairs=[["+-" * 20, "+-"]])
    with pytest.raises(hopmap.LimitError, match="recall"):
        hopmap.absorption(net)
    assert hopmap.basin(net, to=net.pairs[0], layer="y") == ["+-"]
    with pytest.raises(hopmap.InputError, match=r"Use one of: .*unstable_pairs"):
        hopmap.partition(net, temperature=1)


@pytest.mark.parametrize(
    "name",
    ["bam-multiple-training", "hamming-hagan-fruit", "maxnet-four", "continuous-flip-flop"],
)
def test_a_written_network_reads_back(name, tmp_path):
    net = hopmap.example(name).network
    (path := tmp_path / "copy.toml").write_text(problem_text(Problem(network=net)), "utf-8")
    copy = hopmap.load(path).network
    assert (repr(copy), copy.conventions) == (repr(net), net.conventions)


def random_pairs(rows, columns, count):
    dice = Random(1)
    return [["".join(dice.choices("+-", k=k)) for k in (rows, columns)] for _ in range(count)]


def test_a_report_on_wide_layers_keeps_to_the_strict_pairs():
    net = hopmap.BAM(units="bipolar", pairs=random_pairs(140, 108, 3))
    report, count = (
        " ".join(repr(hopmap.analyze(net)).split()),
        hopmap.stable_count(net, tie="coin"),
    )
    assert "only the strict pairs" in report and f"{count} stable pairs. Stored: 3." in report


def test_a_report_keeps_to_the_strict_pairs_when_ties_pass_a_limit(monkeypatch):
    net = hopmap.BAM(units="bipolar", pairs=[["++++", "++++"]])
    assert "38 stable pairs" in repr(hopmap.analyze(net))
    monkeypatch.setattr(stable, "LISTED", replace(stable.LISTED, most=10))
    assert "2 stable pairs. Stored: 1." in repr(hopmap.analyze(net))


@pytest.mark.parametrize("tie", ["keep", "on", "off", "coin"])
def test_each_search_stands_in_for_the_other(monkeypatch, tie):
    net = hopmap.BAM(units="binary", pairs=random_pairs(8, 6, 2), tie=tie)
    expected = hopmap.stable_states(net.hopfield)

    def refusing(*_):
        raise hopmap.LimitError("too long")
        yield

    for search, quick in (("narrow_batches", 18), ("stable_batches", 0)):
        with monkeypatch.context() as patch:
            patch.setattr(stable, search, refusing)
            patch.setattr("hopmap.discrete.bam.passes.QUICK_LAYER", quick)
            assert [pair.joined for pair in hopmap.stable_states(net)] == expected


def test_analyze_writes_the_stable_pairs_and_the_basins_of_each_layer(run, tmp_path):
    assert run("analyze", "--pairs", "++- +", "-o", "out").exit_code == 0
    rows = {
        path.stem: len(path.read_text("utf-8").splitlines()) for path in tmp_path.glob("out/*.csv")
    }
    assert rows == {"stable-pairs": 3, "basins-x": 3, "basins-y": 3}
