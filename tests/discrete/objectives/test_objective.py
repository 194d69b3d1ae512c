from fractions import Fraction
from itertools import combinations, permutations, product
from math import comb, factorial

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import hopmap
from hopmap.discrete.objectives.network import as_written
from tests.strategies import nets

UNITS = st.sampled_from(("binary", "bipolar"))
FOUR = [[0, 1, 4, 2], [1, 0, 2, 5], [4, 2, 0, 3], [2, 5, 3, 0]]
FIVE = [[0, 1, 4, 2, 7], [1, 0, 2, 5, 3], [4, 2, 0, 3, 6], [2, 5, 3, 0, 4], [7, 3, 6, 4, 0]]


def states(units, size):
    return product((0 if units == "binary" else -1, 1), repeat=size)


@given(st.lists(st.tuples(st.fractions(-9, 9, max_denominator=6), *[st.integers(0, 2)] * 4)), UNITS)
def test_the_energy_equals_the_objective_in_every_state(terms, units):
    text = " + ".join(f"({c})*x{i + 1}^{p}*x{j + 1}^{q}" for c, i, p, j, q in terms) or "0"
    net = hopmap.Hopfield(units=units, objective=text, size=3)
    assert net.is_classical
    for s in states(units, 3):
        assert hopmap.energy(net, s) == sum(c * s[i] ** p * s[j] ** q for c, i, p, j, q in terms)


@given(nets(most=3), st.sampled_from(("standard", "no-half", "goodness")))
def test_any_networks_polynomial_is_its_reported_energy(net, form):
    network = hopmap.Hopfield(**net.keys(), energy_form=form)
    polynomial = hopmap.objective(network)
    back = hopmap.Hopfield(units=net.units, objective=polynomial, size=net.size)
    for state in map(net.text, net.states()):
        assert hopmap.energy(back, state) == hopmap.energy(network, state)
    assert hopmap.check(network, "objective", answer=str(polynomial)).verdict == "correct"


def test_a_letter_is_an_unknown_factor():
    net, a = hopmap.Hopfield(units="binary", objective="E = A(x₁ + X_2 - 1)²"), sympy.Symbol("A")
    assert hopmap.thresholds(net) == [-a, -a] and hopmap.energy(net, "11") == a
    assert "E = 2Ax₁x₂ - Ax₁ - Ax₂ + A" in repr(hopmap.explain(net, "weights"))
    assert hopmap.check(net, "objective", answer="A*(1 - x1 - x2 + 2x1x2)").verdict == "correct"


@pytest.mark.parametrize(
    ("objective", "answer", "verdict"),
    [
        ("(x1 + x2 - 1)^2", "(x1 + x2 - 1)^2", "wrong"),
        ("(x1 + x2 - 1)^2", "E = (1 - x₂ - x₁)²", "wrong"),
        ("(x1 + x2 - 1)^2", "(x1 + x2 - 1)(x1 + x2 - 1)", "wrong"),
        ("(x1 + x2 - 1)^2", "E = 2x₁x₂ - x₁ - x₂ + 1", "correct"),
        ("(x1 + x2 - 1)^2", "x1^2 + x2^2 + 2x1x2 - 2(x1 + x2) + 1", "correct"),
        ("2*(x1 + x2) - x1*x2", "2(x1+x2) - x1 x2", "wrong"),
        ("2*x1 - x1*x2", "2*x1 - x1*x2", "correct"),
    ],
)
def test_a_formula_that_is_not_multiplied_out_is_not_the_answer(objective, answer, verdict):
    net = hopmap.Hopfield(units="binary", objective=objective)
    assert hopmap.check(net, "objective", answer=answer).verdict == verdict


def test_a_polynomial_from_given_weights_may_keep_its_brackets():
    net = hopmap.Hopfield(units="binary", weights={"w12": 2}, thresholds=[1, 0])
    assert hopmap.check(net, "objective", answer="x1*(1 - 2*x2)").verdict == "correct"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("E = A*(x1 + 2*X_2 - 1)^2", "A(x₁ + 2x₂ - 1)²"),
        ("x1*2 - (x2 - x1)*x3", "x₁·2 - (x₂ - x₁)x₃"),
        ("-(x1 + x2)/3", "-(x₁ + x₂)/3"),
    ],
)
def test_an_objective_is_set_as_it_was_written(written, shown):
    assert str(as_written(written)) == shown


def test_a_wrong_polynomial_is_told_its_first_wrong_factor():
    net = hopmap.Hopfield(units="bipolar", objective="x1x2 - 3x2")
    assert "The factor of x₂ should be -3." in hopmap.check(net, "objective", answer="x1x2").notes
    assert hopmap.check(net, "objective", answer="x1*x3").verdict == "unreadable"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"objective": "x1 + 2*x1^2*x2*x3"}, r"the term 2\*x1\*x2\*x3 is cubic"),
        ({"objective": "s1*s2"}, "'s1' is not a unit"),
        ({"objective": "x0*x1"}, "'x0' is not a unit"),
        ({"objective": "A*B*x1"}, "multiplies unknowns"),
        ({"objective": "x1 + c"}, "only in the constant"),
        ({"objective": "3"}, "names no unit"),
        ({"objective": "x1*x3", "size": 2}, "size: it is 2"),
        ({"objective": "x1", "thresholds": [1]}, "thresholds: the objective sets"),
        ({"objective": "x99999999"}, "at most 1,024 units"),
        ({"puzzle": "queens"}, "is not a puzzle"),
        ({"puzzle": "-2 of 5"}, "is not a puzzle"),
        ({"puzzle": "6 of 5"}, "cannot be on"),
        ({"puzzle": "99999 rooks"}, "at most 1,024 units"),
        ({"puzzle": "4 rooks", "penalty": 2}, "only for"),
        ({"puzzle": "TSP"}, "distances: they are missing"),
        ({"distances": [[0, 1], [1, 0]]}, "at least 3 cities"),
        ({"distances": [[0, 1, -1], [1, 0, 1], [1, 1, 0]]}, "from 0 up"),
    ],
)
def test_bad_objectives_and_puzzles_say_what_is_wrong(keys, message):
    with pytest.raises(hopmap.HopmapError, match=message):
        hopmap.Hopfield(units="binary", **keys)


@pytest.mark.parametrize("units", ["binary", "bipolar"])
@pytest.mark.parametrize(
    ("puzzle", "solved", "stable"),
    [("2-of-5", comb(5, 2), 10), ("4 rooks", factorial(4), 24), ("Queens(5)", 10, 58)],
)
def test_the_ground_states_of_a_puzzle_are_its_solutions(units, puzzle, solved, stable):
    net = hopmap.Hopfield(units=units, puzzle=puzzle)
    assert hopmap.solutions(net) == hopmap.ground_states(net)
    assert (len(hopmap.solutions(net)), hopmap.stable_count(net)) == (solved, stable)


def test_queens_are_built_as_in_the_published_example():
    net, published = hopmap.Hopfield(puzzle="6 queens"), hopmap.example("queens-6").network
    assert (net.weights, net.offsets) == (published.weights, published.offsets)


def lengths_and_violations(distances):
    """Of every state, in binary order, straight from the formula."""
    n = len(distances)
    x = (np.arange(2 ** (n * n))[:, None] >> np.arange(n * n)[::-1] & 1).reshape(-1, n, n)
    legs = product(permutations(range(n), 2), range(n))
    lengths = sum(distances[a][b] * x[:, a, p] * x[:, b, (p + 1) % n] for (a, b), p in legs)
    return lengths, sum(((x.sum(axis) - 1) ** 2).sum(axis=1) for axis in (1, 2))


@st.composite
def distance_tables(draw, cities):
    table, symmetric = [[0] * cities for _ in range(cities)], draw(st.booleans())
    for a, b in combinations(range(cities), 2):
        table[a][b] = draw(st.integers(0, 9))
        table[b][a] = table[a][b] if symmetric else draw(st.integers(0, 9))
    return table


@given(distance_tables(3), UNITS, st.integers(0, 511))
def test_the_salesmans_energy_is_length_plus_penalty(distances, units, code):
    net = hopmap.Hopfield(units=units, distances=distances, penalty="5/3")
    length, violations = (int(values[code]) for values in lengths_and_violations(distances))
    assert hopmap.energy(net, f"{code:09b}") == length + Fraction(5, 3) * violations


@settings(max_examples=15)
@given(distance_tables(3) | distance_tables(4))
def test_the_critical_penalty_is_the_largest_ratio_over_all_states(distances):
    lengths, violations = lengths_and_violations(distances)
    least = {int(v): int(lengths[violations == v].min()) for v in np.unique(violations)}
    bound = max(Fraction(least[0] - length, v) for v, length in least.items() if v)
    assert hopmap.critical_penalty(hopmap.Hopfield(distances=distances)) == bound


@pytest.mark.parametrize("distances", [FOUR, FIVE])
def test_the_range_of_the_penalty_is_open_and_sharp(distances):
    bound = hopmap.critical_penalty(hopmap.Hopfield(distances=distances, penalty="A"))
    for penalty, exact in ((bound, False), (bound + Fraction(1, 1000), True)):
        net = hopmap.Hopfield(distances=distances, penalty=penalty)
        ground = set(hopmap.ground_states(net))
        assert (ground <= set(hopmap.solutions(net))) == exact
    assert len(ground) % (2 * len(distances)) == 0


def test_the_report_on_five_cities(run):
    table = "; ".join(" ".join(map(str, row)) for row in FIVE)
    text = " ".join(run("analyze", "--distances", table).stdout.split())
    assert (
        "The penalty is A = 14." in text
        and "Stable states: 120. Valid tours among them: 120." in text
    )
    assert "are exactly the shortest tours, in all rotations and directions" in text
    assert "1 → 2 → 5 → 4 → 3 → 1 15 10" in text and "if and only if the penalty is A > 5." in text


def test_the_critical_penalty_may_be_answered_as_a_range():
    network = hopmap.Hopfield(distances=[[0, 1, 2], [1, 0, 1], [2, 1, 0]])
    for answer, verdict in {"A > 1.5": "correct", "3/2": "correct", "A > 2": "wrong"}.items():
        assert hopmap.check(network, "critical_penalty", answer=answer).verdict == verdict
    for closed in ("A >= 1.5", "A ≥ 1.5"):  # At the bound itself, a state that is no tour ties.
        assert hopmap.check(network, "critical_penalty", answer=closed).verdict == "unreadable"


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        ("--puzzle '2 of 3'", "E = (Σᵢ xᵢ - 2)²"),
        ("--puzzle '2 of 3' --units bipolar", "where x = (s + 1)/2"),
        ("--puzzle '2 rooks'", "a rook in each row"),
        ("--puzzle '4 queens'", "2·(attacking pairs) - (pieces placed)"),
    ],
)
def test_the_working_states_the_puzzle(run, words, printed):
    assert printed in " ".join(run(f"ask weights {words} --explain").stdout.split())
