"""Boltzmann learning: the divergence, the exact step and training."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopmap
from hopmap.asks.question import evaluate, read_question
from hopmap.discrete.temperature.report import training_report
from hopmap.exact.matrix import Matrix
from hopmap.exact.real import rounded
from hopmap.marking.attempts import Answer
from hopmap.marking.carrying import Response, judged
from hopmap.marking.verdicts import Judge, judge

XOR = hopmap.example("xor-one-hidden")
PAIR = hopmap.Hopfield(units="binary", weights={"w12": 1}, biases=[-0.5, 0.2])
NUDGE = Fraction(1, 10**6)


@st.composite
def machines(draw):
    size, half = draw(st.integers(2, 4)), st.integers(-4, 4).map(lambda x: Fraction(x, 2))
    net = hopmap.Hopfield(
        units=draw(st.sampled_from(["binary", "bipolar"])),
        weights={f"w{i + 1}{j + 1}": draw(half) for i, j in combinations(range(size), 2)},
        biases=[draw(half) for _ in range(size)],
        hidden=sorted(draw(st.sets(st.integers(1, size), max_size=size - 1))) or None,
    )
    visible = st.sampled_from(net.units.every_state(size - len(net.hidden)))
    return net, draw(st.lists(visible, min_size=1, max_size=4))


def nudged(net, units, amount):
    rows, biases = list(map(list, net.weights)), list(net.biases)
    if len(units) == 1:
        biases[units[0]] += amount
    else:
        rows[units[0]][units[1]] += amount
        rows[units[1]][units[0]] += amount
    return replace(net, weights=Matrix.of(rows), biases=tuple(biases))


@settings(max_examples=15, deadline=None, derandomize=True)
@given(machines())
def test_the_exact_step_is_minus_the_gradient_of_the_divergence(drawn):
    net, data = drawn
    weights, biases = (hopmap.learning_step(net, data, of=of) for of in ("weights", "biases"))
    steps = {(i, j): weights[i][j] for i, j in combinations(range(net.size), 2)}
    for units, step in (steps | {(i,): x for i, x in enumerate(biases)}).items():
        above, below = (hopmap.divergence(nudged(net, units, x), data) for x in (NUDGE, -NUDGE))
        assert abs((above - below) / (2 * NUDGE) + step) < NUDGE**2 * 10


def test_the_divergence_is_exactly_0_where_the_machine_fits():
    mirrored = hopmap.Hopfield(units="bipolar", weights={"w12": 1}, hidden=[2])
    assert hopmap.divergence(mirrored, {"+": 0.5, "-": 0.5}) == 0
    assert hopmap.learning_step(mirrored, "+ -") == [[0, 0], [0, 0]]


def test_a_machine_without_the_boltzmann_law_is_refused():
    with pytest.raises(hopmap.InputError, match="Boltzmann law"):
        hopmap.learning_step(PAIR, ["01"], update="synchronous")


def trained(net, **keys):
    return training_report(net, keys, net.style(), XOR.questions)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(machines(), st.sampled_from([0, 1, 3, 20]))
def test_an_epoch_is_the_exact_step_rounded(drawn, decimals):
    net, data = drawn
    keys = {"data": data, "rate": 0.5, "temperature": 2}
    after = trained(net, **keys, epochs=1, decimals=decimals).network
    steps = [*hopmap.learning_step(net, **keys), hopmap.learning_step(net, **keys, of="biases")]
    for old, step, new in zip(
        [*net.weights, net.biases], steps, [*after.weights, after.biases], strict=True
    ):
        assert list(new) == [rounded(x + y, decimals) for x, y in zip(old, step, strict=True)]


def test_training_refuses_a_clamp():
    held = hopmap.Hopfield(units="binary", weights={"w12": 1}, clamp="1*")
    with pytest.raises(hopmap.InputError, match="cannot hold units"):
        trained(held, data=["10"])


def test_a_tie_in_rounding_is_settled_exactly():
    zero = hopmap.Hopfield(units="binary", weights={"w12": 0})
    after = trained(zero, data=["00", "11"], rate=0.1, epochs=1, decimals=2).network
    assert after.weights[0][1] == Fraction(3, 100)


def test_xor_needs_its_hidden_unit():
    falling = list(map(float, trained(XOR.network, epochs=500).divergences.values()))
    assert falling == sorted(falling, reverse=True)
    assert falling[-1] < 0.15
    alone = hopmap.Hopfield(units="bipolar", weights={"w12": 0.5, "w23": 0.3})
    report = trained(alone, epochs=500)
    assert float(report.divergences[max(report.divergences)]) == pytest.approx(np.log(2))
    assert "every step rounds to 0" in str(report)


def test_an_rbm_learns_only_its_own_weights():
    rbm = hopmap.RBM(units="binary", weights=[[0.5, -0.5, 0.1]], rows="hidden")
    step = hopmap.learning_step(rbm, ["101"], rate=0.1)
    after = trained(rbm, data=["101"], epochs=1).network
    assert after.weights == [
        [rounded(x + y, 6) for x, y in zip(rbm.weights[0], step[0], strict=True)]
    ]


def asked(ask, **keys):
    return evaluate(PAIR, read_question({"ask": ask, **keys}, PAIR))


@pytest.mark.parametrize(
    ("cause", "factor"), [("phases-swapped", -1), ("rate-ignored", 10), ("sum-not-mean", 2)]
)
def test_mistakes_in_a_step_are_named(cause, factor):
    truth = asked("learning_step", data=["00", "11"], rate=0.1)
    entry = f"{factor * truth.value[0][1]:.5f}"
    assert cause in judge(truth, f"0 {entry}; {entry} 0").causes


def test_an_own_z_is_carried_into_the_divergence_and_the_step():
    paper = [
        (asked("partition", temperature=1), "5"),
        (asked("divergence", data=["11"]), f"{np.log(5) - 0.7:.4f}"),
        (asked("learning_step", data=["11"]), f"w12 = {1 - np.exp(0.7) / 5:.4f}"),
    ]
    pairs = [(Judge(truth), Answer(truth, raw)) for truth, raw in paper]
    results = judged([Response(j, x, j.compare(x)) for j, x in pairs])
    assert [result.verdict for result in results[1:]] == ["carried", "carried"]


@pytest.mark.parametrize(
    ("ask", "keys", "value"),
    [
        (
            "divergence",
            {"data": ["00", "11"]},
            f"{(np.log(0.5 / 0.2) + np.log(0.5 / 0.4)) / 2:.4f}",
        ),
        ("learning_step", {"data": ["11"]}, "w12 = 0.600"),
        ("learning_step", {"data": ["11"], "of": "biases"}, "0.3 0.5"),
        ("stationary", {"state": "1*", "temperature": 1}, "0.700"),
        ("stationary", {"given": "*1", "temperature": 1}, "01: 0.2, 11: 0.8"),
    ],
)
def test_own_probabilities_are_carried(ask, keys, value):
    own = {"00": "0.2", "01": "0.1", "10": "0.3", "11": "0.4"}
    paper = [(asked("stationary", state=x, temperature=1), p) for x, p in own.items()]
    pairs = [
        (Judge(truth), Answer(truth, raw)) for truth, raw in [*paper, (asked(ask, **keys), value)]
    ]
    assert judged([Response(j, x, j.compare(x)) for j, x in pairs])[-1].verdict == "carried"
