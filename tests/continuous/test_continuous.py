"""Continuous nets against floats, SymPy, and cases that can be solved by hand."""

import pickle
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import hopmap
from hopmap.continuous import enclosures, equilibria
from hopmap.continuous.equilibria import Undecided

OUTPUTS = {
    "tanh": np.tanh,
    "logistic": lambda v: (1 + np.tanh(v / 2)) / 2,
    "arctan": lambda v: 2 / np.pi * np.arctan(np.pi * v / 2),
}
PAIR = [[0, 1], [1, 0]]
few = settings(max_examples=15)


@st.composite
def nets(draw, symmetric=False, most=3):
    size, entry = draw(st.integers(1, most)), st.integers(-3, 3)
    weights = np.array([[draw(entry) for _ in range(size)] for _ in range(size)])
    return hopmap.Continuous(
        weights=np.triu(weights) + np.triu(weights, 1).T if symmetric else weights,
        biases=[Fraction(draw(entry), 2) for _ in range(size)],
        gain=draw(st.sampled_from(("0.37", "1.13", "4.7"))),
        activation=draw(st.sampled_from(sorted(OUTPUTS))),
    )


def output(net, u):
    return OUTPUTS[net.activation](float(net.gain) * u)


def slope(net, u):
    return output(net, u) @ np.array(net.weights, float).T + np.array(net.biases, float) - u


def jacobian(net, u):
    gains = (output(net, u + 1e-6) - output(net, u - 1e-6)) / 2e-6
    return np.array(net.weights, float) * gains[..., None, :] - np.eye(net.size)


@given(nets())
def test_equilibria_are_those_that_newton_finds(net):
    found = hopmap.equilibria(net)
    assert not found.undecided
    points = np.array([each.potentials for each in found], float)
    assert np.abs(slope(net, points)).max() < 1e-12
    assert np.allclose(np.array([each.activations for each in found], float), output(net, points))
    for each, rates in zip(found, np.linalg.eigvals(jacobian(net, points)).real, strict=True):
        expected = "stable" if max(rates) < 0 else "saddle" if min(rates) < 0 else "unstable"
        assert each.stability == expected
    guesses = np.array([*product((-6, -1.1, -0.2, 0.01, 0.3, 1.2, 6), repeat=net.size)])
    for _ in range(25):
        guesses -= np.linalg.solve(jacobian(net, guesses), slope(net, guesses)[..., None])[..., 0]
    for root in guesses[np.abs(slope(net, guesses)).max(axis=1) < 1e-11]:
        assert (np.abs(points - root).max(axis=1) < 1e-7).sum() == 1
    # The degree of the map is fixed, so equilibria come and go in pairs of opposite index.
    assert np.sign(np.linalg.det(-jacobian(net, points))).sum() == 1


def test_digits_are_certified_and_zeros_exact():
    low, middle, high = hopmap.equilibria(hopmap.Continuous(weights=PAIR, gain=2))
    a = sympy.Symbol("a")
    true = sympy.nsolve(a - sympy.tanh(2 * a), a, 1, prec=130)
    assert abs(sympy.Rational(high.activations[0].digits(100)) - true) < sympy.S(10) ** -100 / 2
    assert middle.activations == (0, 0) and middle.stability == "saddle"
    assert float(low.activations[1]) == -float(true)
    mirrored = hopmap.Continuous(weights={"w12": -2, "w13": 0.1, "w23": 0.1})
    assert [each.activations[2] for each in hopmap.equilibria(mirrored)] == [0, 0, 0]


def test_a_zero_stays_exact_among_saturated_units_that_only_look_alike():
    weights = [[0, -1, 0, 0], [-1, 0, 0, 0], [1, 1, 0, 0], [0, 0, 0, 2]]
    net = hopmap.Continuous(weights=weights, biases=[0, 0, 0, -1], gain=1000)
    assert [each.potentials[2] for each in hopmap.equilibria(net)] == [0] * 9


def test_four_units_have_up_to_81_equilibria():
    net = hopmap.Continuous(weights=np.eye(4, dtype=int), gain=1000)
    assert (hopmap.equilibrium_count(net), hopmap.stable_count(net)) == (81, 16)


@pytest.mark.parametrize("activation", ["tanh", "arctan"])
def test_a_critical_gain_is_undecided_and_never_marked(activation):
    def count(gain):
        net = hopmap.Continuous(weights=PAIR, gain=gain, activation=activation)
        return hopmap.equilibrium_count(net)

    assert [count(g) for g in ("0.999999", 1, "1.000001")] == [1, Undecided(0), 3]
    critical = hopmap.Continuous(weights=PAIR, activation=activation)
    (region,) = hopmap.equilibria(critical).undecided
    assert all(-1e-6 < low <= 0 <= high < 1e-6 for low, high in region.activations)
    for ask, answer in (("equilibrium_count", 1), ("stable_count", 0), ("equilibria", [[0, 0]])):
        assert hopmap.check(critical, ask, answer=answer).verdict == "unreadable"
    assert hopmap.check(critical, "stable_count", answer="undecided").verdict == "correct"


def test_a_centre_has_undecided_stability():
    net = hopmap.Continuous(weights=[[1, -2], [2, 1]])
    assert [each.stability for each in hopmap.equilibria(net)] == ["undecided"]
    assert (hopmap.equilibrium_count(net), hopmap.stable_count(net)) == (1, Undecided(0))


def test_work_that_runs_out_leaves_every_equilibrium_covered(monkeypatch):
    weights = [[2, Fraction(1, 7)], [0, 3]]
    monkeypatch.setattr(enclosures, "_MOST_NARROWINGS", 30)
    partial = hopmap.equilibria(hopmap.Continuous(weights=weights))
    monkeypatch.undo()
    halved = hopmap.Continuous(weights=np.array(weights) * 2, gain="1/2")
    monkeypatch.setattr("hopmap.continuous.equilibria._solved", enclosures.solve)
    assert partial.undecided
    for each in hopmap.equilibria(halved):
        point = np.array(each.activations, float)
        boxes = [np.array(region.activations, float).T for region in partial.undecided]
        assert any(np.allclose(point, np.array(e.activations, float)) for e in partial) or any(
            (low <= point).all() and (point <= high).all() for low, high in boxes
        )


@few
@given(nets(symmetric=True), st.data())
def test_the_lyapunov_function_does_not_increase_along_a_trajectory(net, data):
    start = [Fraction(data.draw(st.integers(-20, 20)), 10) for _ in range(net.size)]
    motion = hopmap.trajectory(net, start=start, time=4, steps=400)
    assert np.diff(motion.energies).max() < 1e-9
    middles = (motion.potentials[1:] + motion.potentials[:-1]) / 2
    assert np.allclose(np.diff(motion.potentials, axis=0) * 100, slope(net, middles), atol=0.2)


@pytest.mark.parametrize("activation", OUTPUTS)
def test_the_gradient_of_the_lyapunov_function_is_minus_the_motion(activation):
    net = hopmap.Continuous(weights="1 -2; -2 0", biases="0.5 -1", gain=1.4, activation=activation)
    u = np.array([0.3, -0.8])
    point = dict(zip(sympy.symbols("a1 a2"), output(net, u), strict=True))
    formula = sympy.S(hopmap.lyapunov(net))
    assert np.allclose([float(formula.diff(a).subs(point)) for a in point], -slope(net, u))
    energy = hopmap.energy(net, state=output(net, u))
    assert float(energy) == pytest.approx(float(formula.subs(point)))
    printed = repr(hopmap.lyapunov(net))
    verdicts = {printed: "correct", f"E = {printed} + 7": "correct", f"{printed} + a1": "wrong"}
    assert {x: hopmap.check(net, "lyapunov", answer=x).verdict for x in verdicts} == verdicts


@given(nets(), st.integers(0, 4), st.data())
def test_discrete_steps(net, steps, data):
    state = [Fraction(data.draw(st.integers(-2, 2)), 2) for _ in range(net.size)]
    weights, biases, a = (np.array(x, float) for x in (net.weights, net.biases, state))
    one = np.array(hopmap.step(net, state, unit=1), float)
    assert np.allclose(one, [output(net, weights @ a + biases)[0], *a[1:]])
    for _ in range(steps):
        a = output(net, weights @ a + biases)
    assert np.allclose(np.array(hopmap.step(net, state, steps=steps), float), a, atol=1e-8)


def test_steps_are_exact_where_they_can_be():
    net = hopmap.Continuous(weights={"w12": -1, "w13": 1, "w23": 1}, activation="arctan")
    assert hopmap.step(net, [1, -1, 0], steps=5)[2] == 0
    logistic = hopmap.Continuous(weights=PAIR, activation="logistic", gain=2)
    answer = ["1/2", "1/(1+exp(-0.8))"]
    assert hopmap.check(logistic, "step", state=[0.4, 0], answer=answer).verdict == "correct"


@few
@given(nets(symmetric=True))
def test_at_high_gain_an_equilibrium_lies_by_each_strictly_stable_state(net):
    steep = hopmap.Continuous(
        weights=net.weights, biases=net.biases, activation=net.activation, gain=1000
    )
    stable = [e.activations for e in hopmap.equilibria(steep) if e.stability == "stable"]
    states = hopmap.stable_states(net.hopfield, tie="coin")
    assert hopmap.high_gain_states(net) == states
    for state in states:
        assert np.abs(np.array(stable, float) - state.values).max(axis=1).min() < 0.01


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("(0, 0), (0.57, 0.57), (-0.57, -0.57)", "rounded"),
        ("(0,573; 0,573); (0; 0); (-0,573; -0,573)", "rounded"),
        ([[0.57, 0.57], [-0.57, -0.57]], "wrong"),
        ([[0.57, 0.57], [0.57, 0.57], [0, 0]], "wrong"),
        ([[0.58, 0.58], [-0.58, -0.58], [0, 0]], "wrong"),
        ("(0, 0)", "wrong"),
        ("three", "unreadable"),
    ],
)
def test_answers_that_list_equilibria(answer, verdict):
    net = hopmap.example("continuous-gain-1-4")
    assert hopmap.check(net, "equilibria", answer=answer).verdict == verdict


def test_potentials_in_place_of_activations_are_recognised():
    net = hopmap.Continuous(weights=[[0, 2], [2, 0]])
    checked = hopmap.check(net, "equilibria", answer="(0, 0), (1.92, 1.92), (-1.92, -1.92)")
    assert checked.verdict == "wrong"
    assert "These are the potentials" in repr(checked)


def test_a_trajectory_is_labelled_numerical_and_gives_no_verdict(run):
    result = run("ask continuous-gain-1-4 trajectory --state '0.1 0.2' --answer 0.57")
    assert "(numerical)" in result.stdout and "unreadable" in result.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("equilibria --weights w15=1 --gain 2", "limit is 4 units"),
        ("equilibria --weights w12=1 --gain 1e40", "high_gain_states"),
        ("equilibria --weights w12=1 --gain 0", "must be above 0"),
        ("equilibria --weights w12=a --gain 1", "Give numbers"),
        ("lyapunov --weights '0 1; 2 0' --gain 1", "not symmetric"),
        ("energy --weights w12=1 --gain 1 --state '1 0'", "strictly between -1 and 1"),
        ("trajectory --weights w12=1 --gain 1", "either 'state'"),
        ("trajectory --weights w12=1 --gain 1 --start '1 0' --time 0", "must be above 0"),
        ("trajectory --weights w12=1 --gain 1 --start '1e400 0'", "limit"),
        ("step --weights w12=1 --gain 1 --state '1 0' --steps 1000000", "fewer steps"),
    ],
)
def test_bad_questions(run, words, message):
    result = run(f"ask {words}")
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize("activation", OUTPUTS)
def test_values_are_pickled_with_all_their_digits(activation):
    net = hopmap.Continuous(weights=PAIR, biases=[0.1, 0], gain=5, activation=activation)
    values = [hopmap.equilibria(net), hopmap.step(net, [0.5, 0.5]), hopmap.lyapunov(net)]
    values += [hopmap.energy(net, [0.5, 0.5]), hopmap.trajectory(net, [0.5, 0.5])]
    copies = pickle.loads(pickle.dumps(values))
    assert repr(copies) == repr(values)
    assert copies == values
    assert copies[0][-1].activations[0].digits(150) == values[0][-1].activations[0].digits(150)


@pytest.mark.parametrize("gain", [1.4, 20])
def test_both_integrators_follow_the_same_trajectory(gain, monkeypatch):
    net = hopmap.Continuous(weights=[[0, 1, -2], [-1, 0, 1], [2, 1, 0]], gain=gain)

    def potentials():
        return hopmap.trajectory(net, start=[0.3, -0.2, 0.1], time=5, steps=10).potentials

    own = potentials()
    monkeypatch.setattr("hopmap.continuous.motion._CLASSROOM_UNITS", 0)
    assert abs(own - potentials()).max() < 1e-7


def test_equilibria_compare_and_hash_though_they_share_coordinates():
    def found(gain):
        enclosed = hopmap.equilibria(hopmap.Continuous(weights=[[2, 0], [0, 3]], gain=gain))
        equilibria._solved.cache_clear()
        return enclosed

    first, again = found(1), found(1)
    assert first == again != found(2)
    assert len({*first, *again}) == 9
    assert [again.index(each) for each in first] == list(range(9))
    one, other = (hopmap.equilibria(hopmap.Continuous(weights=x)) for x in (PAIR, [[1]]))
    assert len(one) == len(other) == 0 and one != other


def test_the_report_follows_the_stable_equilibria_as_the_gain_rises():
    report = " ".join(str(hopmap.analyze(hopmap.example("continuous-gain-1-4"))).split())
    assert "(0.5729, 0.5729) ++ stable" in report
    assert "(0.9971, 0.9971) ++ stable" in report
