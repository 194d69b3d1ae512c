"""An RBM against its block Hopfield net, and contrastive divergence against plain floats."""

import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from flint import ctx
from hypothesis import given, settings
from hypothesis import strategies as st

import hopmap
from hopmap.asks.question import evaluate, read_question
from hopmap.discrete.rbm.equilibrium import LayeredLaw
from hopmap.discrete.temperature.markov_chain import MarkovChain
from hopmap.exact.arithmetic import Balls
from hopmap.kernels.markov import Kernel
from hopmap.marking.attempts import Answer
from hopmap.marking.carrying import Response, judged
from hopmap.marking.verdicts import Judge, judge
from tests.benchmarks.networks import all_states

KEYS = {
    "units": "binary",
    "weights": [[0.8, -0.6], [-0.4, 0.9], [0.5, 0.3]],
    "visible_biases": [0.1, -0.2, -0.6],
    "hidden_biases": [-0.5, 0.2],
}
RBM = hopmap.RBM(**KEYS)
W, A, B = (np.array(KEYS[key]) for key in ("weights", "visible_biases", "hidden_biases"))


@st.composite
def machines(draw):
    def halves(count):
        return [Fraction(draw(st.integers(-4, 4)), 2) for _ in range(count)]

    visible, hidden = draw(st.integers(1, 3)), draw(st.integers(1, 3))
    machine = hopmap.RBM(
        units=draw(st.sampled_from(["binary", "bipolar"])),
        weights=[halves(hidden) for _ in range(visible)],
        visible_biases=halves(visible),
        hidden_biases=halves(hidden),
        firing=draw(st.sampled_from(["glauber", "logistic"])),
    )
    v, h = (draw(st.sampled_from(machine.units.every_state(n))) for n in (visible, hidden))
    return machine, v, h, draw(st.sampled_from([1, Fraction(1, 2), 3]))


def floats(value):
    return np.array(value, float)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(machines())
def test_an_rbm_equals_its_block_hopfield_net(drawn):
    rbm, v, h, t = drawn
    net, split = rbm.hopfield, len(v)
    assert hopmap.energy(rbm, v=v, h=h) == hopmap.energy(net, v + h)
    assert hopmap.field(rbm, h=h) + hopmap.field(rbm, v=v) == list(hopmap.field(net, v + h))
    own = hopmap.firing(rbm, h=h, temperature=t) + hopmap.firing(rbm, v=v, temperature=t)
    assert own == [hopmap.firing(net, v + h, i + 1, t) for i in range(rbm.size)]
    assert hopmap.partition(rbm, t) == hopmap.partition(net, t)
    assert hopmap.mean_energy(rbm, t) == hopmap.mean_energy(net, t)
    assert float(hopmap.entropy(rbm, t)) == pytest.approx(float(hopmap.entropy(net, t)))
    for keys, state in (({"v": v}, v), ({"h": h}, "*" * split + h), ({"v": v, "h": h}, v + h)):
        chance = hopmap.stationary(net, state, temperature=t)
        assert hopmap.stationary(rbm, **keys, temperature=t) == chance
    factors = [np.exp(-float(rbm.energy(v, x) / t)) for x in rbm.units.every_state(len(h))]
    free = hopmap.free_energy(rbm, v=v, temperature=t)
    assert float(free) == pytest.approx(-float(t) * np.log(sum(factors)))
    keys = {"data": [v, rbm.units.negative(v), v], "temperature": t}
    assert float(hopmap.divergence(rbm, **keys)) == pytest.approx(
        float(hopmap.divergence(net, **keys))
    )
    whole = floats(hopmap.learning_step(net, **keys))
    assert floats(hopmap.learning_step(rbm, **keys)) == pytest.approx(whole[:split, split:])
    biases = [
        x
        for of in ("visible", "hidden")
        for x in hopmap.learning_step(rbm, **keys, of=f"{of}_biases")
    ]
    assert floats(biases) == pytest.approx(floats(hopmap.learning_step(net, **keys, of="biases")))


def test_the_kernel_takes_two_layers_in_turn():
    chain, dynamics = MarkovChain(RBM.hopfield), RBM.dynamics("v")
    kernel = Kernel.of(RBM.hopfield.integers, dynamics.blocks)
    matrix = kernel.matrix(chain.exact_chances(Fraction(1), Balls(64)))
    row = dynamics.step(hopmap.State("10100"), Fraction(1))
    assert floats(matrix[0b10100]) == pytest.approx(floats(list(row.values())))


@pytest.mark.parametrize("units", ["binary", "bipolar"])
@pytest.mark.parametrize(
    ("shape", "spread"), [((61, 5), 0.3), ((6, 90), 9), ((50, 7), 50), ((40, 4), 900)]
)
def test_the_float_sum_encloses_the_precise_one(units, shape, spread):
    rng = np.random.default_rng(1)
    weights, a, b = (rng.normal(0, spread, size).round(3) for size in (shape, *shape))
    rbm = hopmap.RBM(units=units, weights=weights, visible_biases=a, hidden_biases=b)
    value = hopmap.log_partition(rbm, 0.7)
    with ctx.workprec(256):
        assert value.ball(64).contains(value.ball(256))
    assert value.ball(64).rel_accuracy_bits() > 36
    states = rbm.units.every_state(min(shape))
    law = LayeredLaw(rbm, Fraction(7, 10))
    whole = sum(law.layer_weight(law.side, x) for x in states).ball(256)
    with ctx.workprec(256):
        assert whole.log().overlaps(value.ball(256))


@pytest.mark.parametrize("units", ["binary", "bipolar"])
@pytest.mark.parametrize("firing", ["glauber", "logistic"])
@pytest.mark.parametrize("shape", [(3, 2), (2, 3), (18, 3), (4, 17)], ids=str)
def test_mean_energy_and_entropy_equal_the_sums_over_all_states(units, firing, shape):
    rng = np.random.default_rng(5)
    weights, a, b = (rng.normal(0, 0.5, size).round(1) for size in (shape, *shape))
    rbm = hopmap.RBM(units=units, weights=weights, visible_biases=a, hidden_biases=b, firing=firing)
    v, h = (np.maximum(all_states(size), rbm.units.low) for size in shape)
    energies = -(v @ weights @ h.T + (v @ a)[:, None] + h @ b)
    chances = np.exp(-energies / (1.4 if (units, firing) == ("bipolar", "logistic") else 0.7))
    chances /= chances.sum()
    mean, entropy = (chances * energies).sum(), -(chances * np.log2(chances)).sum()
    assert float(hopmap.mean_energy(rbm, 0.7)) == pytest.approx(mean)
    assert float(hopmap.entropy(rbm, 0.7, bits=True)) == pytest.approx(entropy)
    assert f"{mean:.4f}" in str(hopmap.explain(rbm, "mean_energy", temperature=0.7))


def test_ln_z_of_784_by_20():
    """Where each hidden unit has its own visible ones, Z is a product."""
    weights = np.zeros((784, 20))
    weights[np.arange(784), np.arange(784) % 20] = (
        np.random.default_rng(2).normal(size=784).round(2)
    )
    exact = np.logaddexp(np.logaddexp(0, weights).sum(axis=0) - 784 * np.log(2), 0).sum()
    value = hopmap.log_partition(hopmap.RBM(units="binary", weights=weights))
    assert value.digits(6) == f"{exact + 784 * np.log(2):.6f}"


def test_a_tiny_probability_of_a_large_machine_does_not_print_as_0():
    machine = hopmap.RBM(units="binary", weights=np.zeros((784, 5)))
    assert repr(hopmap.stationary(machine, v="0" * 784)) == f"≈{2.0**-784:.4e}"


def on(fields):
    return 1 / (1 + np.exp(-fields))


def outcomes(chances):
    for state in map(np.array, product((0, 1), repeat=len(chances))):
        yield state, np.where(state, chances, 1 - chances).prod()


def expected_end(v, k):
    """Follow every chain."""
    if not k:
        return np.outer(v, on(v @ W + B))
    return sum(
        p * q * expected_end(after, k - 1)
        for h, p in outcomes(on(v @ W + B))
        for after, q in outcomes(on(W @ h + A))
    )


@pytest.mark.parametrize("k", [1, 2])
def test_the_expected_step_is_the_mean_over_all_chains(k):
    starts = np.array([[1, 0, 1], [0, 1, 1], [1, 0, 1]])
    mean = np.mean([expected_end(v, 0) - expected_end(v, k) for v in starts], axis=0)
    assert floats(hopmap.learning_step(RBM, data=starts, k=k, rate=0.5)) == pytest.approx(mean / 2)


@pytest.mark.parametrize("terms", ["mean", "sample", "sample-mean"])
@pytest.mark.parametrize("is_rounded", [False, True])
def test_one_chain_for_each_example(terms, is_rounded):
    numbers = np.random.default_rng(3).random(24).round(3)
    source, steps = iter(numbers), []

    def drawn(chances):
        return chances >= 0.5 if is_rounded else np.array([next(source) < p for p in chances])

    for first in np.array([[1, 0, 1], [0, 1, 0]]):
        last, start = first, drawn(on(first @ W + B))
        end = start
        for _ in range(2):
            last = drawn(on(W @ end + A))
            end = drawn(on(last @ W + B))
        before = on(first @ W + B) if terms == "mean" else start
        after = end if terms == "sample" else on(last @ W + B)
        steps.append(np.outer(first, before) - np.outer(last, after) * 1.0)
    keys = {"sampling": "round"} if is_rounded else {"numbers": numbers}
    step = hopmap.learning_step(RBM, data=["101", "010"], k=2, hidden_terms=terms, **keys)
    assert floats(step) == pytest.approx(np.mean(steps, axis=0))


def test_rounding_turns_an_even_chance_on():
    rbm = hopmap.RBM(units="binary", weights=[[0]], sampling="round", hidden_terms="sample")
    assert hopmap.learning_step(rbm, data=["0"], k=1) == [[-1]]


def test_contrastive_divergence_nears_the_exact_step():
    exact = floats(hopmap.learning_step(RBM, data=["101"]))
    steps = (floats(hopmap.learning_step(RBM, data=["101"], k=k)) for k in (1, 2, 5, 20))
    gaps = [np.abs(step - exact).sum() for step in steps]
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[-1] < 1e-12
    report = str(hopmap.analyze(hopmap.example("rbm-three-by-two")))
    assert f"{gaps[0]:.6f}" in report


def test_the_step_has_the_shape_of_the_weights():
    turned = hopmap.RBM(**KEYS | {"weights": W.T, "rows": "hidden"})
    steps = [hopmap.learning_step(x, data=["101"], k=1, seed=4) for x in (RBM, turned)]
    assert floats(steps[1]) == pytest.approx(floats(steps[0]).T)
    assert floats(pickle.loads(pickle.dumps(steps[0]))) == pytest.approx(floats(steps[0]))


@pytest.mark.parametrize(("rows", "mean"), [("visible", "⟨vᵢhⱼ⟩"), ("hidden", "⟨hᵢvⱼ⟩")])
def test_the_rule_indexes_the_weights_as_the_matrix_does(rows, mean):
    machine = hopmap.RBM(units="bipolar", weights=[[1, 2], [3, -1]], rows=rows)
    assert f"Δwᵢⱼ = η({mean}⁺" in str(hopmap.learn(machine, "boltzmann", data=["+-"], epochs=1))


@pytest.mark.parametrize(
    ("ask", "keys", "message"),
    [
        ("field", {}, "one layer"),
        ("firing", {"v": "101", "unit": 3}, "no unit 3"),
        ("partition", {"temperature": 0}, "above 0"),
        ("learning_step", {"data": ["10"]}, "data"),
        ("learning_step", {"data": {"101": 0.5}}, "add up to 1"),
        ("learning_step", {"data": ["101"], "seed": 1}, "Give k"),
        ("learning_step", {"data": ["101"], "k": 1, "numbers": [0.5]}, "5 numbers"),
        ("firing", {"v": "101", "firing": "metropolis"}, "glauber"),
    ],
)
def test_faulty_questions_are_refused(ask, keys, message):
    with pytest.raises(hopmap.InputError, match=message):
        getattr(hopmap, ask)(RBM, **keys)


CD = {"data": ["101"], "k": 1, "numbers": [0.4, 0.7, 0.9, 0.2, 0.3], "hidden_terms": "mean"}


def asked(ask, **keys):
    return evaluate(RBM, read_question({"ask": ask, **keys}, RBM))


def test_another_course_s_convention_depends_unless_it_is_stated():
    keys = {"data": ["101"], "k": 1, "numbers": [0.4, 0.7, 0.9, 0.2, 0.3]}
    mixed = "1 0; -0.401 -0.802; 0.599 -0.802"
    assert judge(asked("learning_step", **keys), mixed).verdict == "depends"
    stated = judge(asked("learning_step", **keys, hidden_terms="mean"), mixed)
    assert (stated.verdict, stated.causes) == ("wrong", ("hidden-terms",))


@pytest.mark.parametrize(
    ("cause", "truth", "answer"),
    [
        ("exponent-sign", asked("firing", v="101"), "0.310 0.525"),
        ("threshold-ignored", asked("field", v="101"), "1.3 -0.3"),
        ("energy-sign", asked("free_energy", v="101"), "1.3155"),
        ("threshold-ignored", asked("partition"), "53.8403"),
        ("transposed", asked("learning_step", **CD), "0.690 -0.401 0.289; 0.475 -0.802 -0.327"),
        ("log-base", asked("log_partition"), "1.4983"),
    ],
)
def test_mistakes_are_named(cause, truth, answer):
    assert cause in judge(truth, answer).causes


@pytest.mark.parametrize(
    "paper",
    [
        [(asked("field", v="101"), "0.7 -0.1"), (asked("firing", v="101"), "0.668 0.475")],
        [(asked("partition"), "30"), (asked("stationary", v="101"), "0.1242")],
        [(asked("partition"), "30"), (asked("log_partition"), "3.4012")],
        [(asked("field", v="101"), "0.7 -0.1"), (asked("energy", v="101", h="10"), "-0.2")],
        [(asked("energy", v="101", h="10"), "-1"), (asked("stationary", v="101", h="10"), "0.086")],
        [(asked("free_energy", v="101"), "-1"), (asked("stationary", v="101"), "0.086")],
        [(asked("free_energy", v="101"), "-1"), (asked("divergence", data=["101"]), "2.450")],
        # Rightly rounded, but the logarithm of 0.12 is not that of 0.1183 to two places.
        [(asked("stationary", v="101"), "0.12"), (asked("divergence", data=["101"]), "2.12")],
        [
            (asked("field", v="101"), "0.7 -0.1"),
            (asked("learning_step", **CD), "0.668 0.475; -0.401 -0.802; 0.267 -0.327"),
        ],
        [  # Now the first hidden unit stays off, and the chain reaches 011 all the same.
            (asked("firing", v="101"), "0.39 0.475"),
            (asked("learning_step", **CD), "0.39 0.475; -0.401 -0.802; -0.011 -0.327"),
        ],
        [(asked("partition"), "30"), (asked("mean_energy"), "-0.0931")],
        [(asked("partition"), "30"), (asked("entropy", bits=True), "4.7789")],
    ],
)
def test_errors_are_carried(paper):
    pairs = [(Judge(truth), Answer(truth, raw)) for truth, raw in paper]
    assert judged([Response(j, x, j.compare(x)) for j, x in pairs])[1].verdict == "carried"
