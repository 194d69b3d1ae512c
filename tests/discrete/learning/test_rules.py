from fractions import Fraction
from itertools import product
from statistics import fmean, pstdev

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import hopmap
from hopmap.discrete.learning.rules import UnstorableError, gaussian_weights
from hopmap.networks.build import build, keys_of
from tests.oracle import Net

RULES = ("hebb", "raw", "projection", "storkey", "delta", "kinzel")
UNITS, DIAGONALS = st.sampled_from(("binary", "bipolar")), st.sampled_from(("zero", "keep"))


def pattern_sets(most=6):
    signs = st.sampled_from((-1, 1))
    return st.integers(2, 6).flatmap(
        lambda n: st.lists(st.lists(signs, min_size=n, max_size=n), min_size=1, max_size=most)
    )


def square(size, entry, diagonal="keep"):
    return [
        [entry(i, j) if i != j or diagonal == "keep" else 0 for j in range(size)]
        for i in range(size)
    ]


def learned(patterns, **keys):
    return hopmap.Hopfield(**{"units": "bipolar", "patterns": patterns, **keys})


@given(pattern_sets(), UNITS, DIAGONALS, st.sampled_from(("1", "1/N", "1/P", "0.3")))
def test_hebb_and_raw_sum_the_products(patterns, units, diagonal, scale):
    n, keys = len(patterns[0]), {"units": units, "diagonal": diagonal, "scale": scale}
    factor = Fraction(scale.replace("N", str(n)).replace("P", str(len(patterns))))
    hebb = square(n, lambda i, j: factor * sum(x[i] * x[j] for x in patterns), diagonal)
    raw = square(n, lambda i, j: factor * sum(x[i] == x[j] == 1 for x in patterns), diagonal)
    assert learned(patterns, **keys).weights == hebb
    assert learned(patterns, rule="raw", **keys).weights == raw


@given(pattern_sets(most=8))
def test_projection_is_the_orthogonal_projector_onto_the_patterns(patterns):
    weights = sympy.Matrix(list(learned(patterns, rule="projection", diagonal="keep").weights))
    columns = sympy.Matrix(patterns).T
    assert weights * columns == columns
    assert weights == weights.T == weights * weights
    assert weights.trace() == columns.rank()
    assert hopmap.unstable_patterns(learned(patterns, rule="projection")) == []


def test_projection_of_more_units_than_one_block_of_columns():
    patterns = [[1 if pow(k + 2, i, 131) % 2 else -1 for i in range(120)] for k in range(5)]
    net = learned(patterns, rule="projection", diagonal="keep")
    assert [hopmap.field(net, state=x) for x in patterns] == patterns


def storkey_step(w, x, diagonal):
    def h(i, j):
        return sum(w[i][k] * x[k] for k in range(len(x)) if k not in (i, j))

    def entry(i, j):
        return w[i][j] + Fraction(x[i] * x[j] - x[i] * h(j, i) - h(i, j) * x[j], len(x))

    return square(len(x), entry, diagonal)


@given(pattern_sets(), DIAGONALS)
def test_storkey_follows_the_formula_pattern_by_pattern(patterns, diagonal):
    weights = square(len(patterns[0]), lambda i, j: 0)
    for x in patterns:
        weights = storkey_step(weights, x, diagonal)
    assert learned(patterns, rule="storkey", diagonal=diagonal).weights == weights


def slow_delta(net, states, step):
    wrong = True
    while wrong:
        wrong = False
        for s in states:
            targets = [1 if value == 1 else -1 for value in s]
            for i in [i for i in range(net.size) if net.field(s, i) * targets[i] <= 0]:
                wrong = True
                net.thresholds[i] -= step * targets[i]
                for j in set(range(net.size)) - {i}:
                    net.weights[i][j] += step * targets[i] * s[j]
                    net.weights[j][i] = net.weights[i][j]


@given(pattern_sets(most=3), UNITS, st.sampled_from((1, Fraction(1, 10), 10**20)), st.booleans())
def test_delta_equals_the_slow_rule_or_refuses_what_cannot_be_stored(patterns, units, step, warm):
    n, low = len(patterns[0]), 0 if units == "binary" else -1
    states = [tuple(max(value, low) for value in x) for x in patterns]
    start = [list(row) for row in gaussian_weights(n, 1).scaled(int(warm))]
    thresholds = [Fraction(i, 3) * warm for i in range(n)]
    keys = {"units": units, "step": step, "start": start, "thresholds": thresholds}
    if not hopmap.storable(hopmap.Hopfield(units=units, size=len(states[0])), states):
        with pytest.raises(UnstorableError):
            learned(patterns, rule="delta", **keys)
        return
    net = learned(patterns, rule="delta", **keys)
    slow_delta(Net(start, thresholds, units), states, step)
    assert (net.weights, hopmap.thresholds(net)) == (start, thresholds)


@given(pattern_sets(most=3), st.integers(0, 99))
def test_kinzel_deletes_exactly_the_frustrated_bonds(patterns, seed):
    start = gaussian_weights(len(patterns[0]), seed)

    def entry(i, j):
        return 0 if any(start[i][j] * x[i] * x[j] < 0 for x in patterns) else start[i][j]

    net = learned(patterns, rule="kinzel", seed=seed)
    assert net.weights == square(len(start), entry)
    assert hopmap.unstable_patterns(net) == []


def test_gaussian_weights_are_standard_and_never_change():
    weights = gaussian_weights(120, seed=7)
    draws = [float(w) for i, row in enumerate(weights) for w in row[:i]]
    assert abs(fmean(draws)) < 0.04 and abs(pstdev(draws) - 1) < 0.03
    # Φ⁻¹ of the first draws of Random(7): 0.3238, 0.1508 and 0.6509.
    assert [w * 100 for w in weights[0][:4]] == [0, -46, -103, 39]


@pytest.mark.parametrize(("rule", "size"), [*product(RULES, (4, 14))])
def test_each_rule_explains_itself_and_is_rebuilt_from_its_keys(rule, size):
    patterns = [("++--" * 4)[:size], ("+-+" * 5)[:size]]
    net = learned(patterns, rule=rule, thresholds=[1] * size)
    again = build(keys_of(net) | {"weights": net.weights})
    assert (again.recipe, again.thresholds) == (net.recipe, net.thresholds)
    assert len(hopmap.explain(net, "weights").blocks()) > 2


def test_the_working_shows_formula_numbers_and_result():
    net = learned(["++-", "+-+"], scale="1/N")
    assert "x₁ᵀx₁ + x₂ᵀx₂" in repr(hopmap.explain(net, "weights"))
    wide = learned(["+++---", "+-+-+-", "++--++"], scale="1/N")
    assert "w₁₂ = (1/6)·(1·1 + 1·(-1) + 1·1) = 1/6" in repr(hopmap.explain(wide, "weights"))
    dependent = learned(["++-", "--+"], rule="projection")
    assert "combinations of earlier patterns: 2" in repr(hopmap.explain(dependent, "weights"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rule": "storky"}, "Did you mean 'storkey'"),
        ({"seed": 1}, "seed: only the rules delta and kinzel"),
        ({"rule": "delta", "step": 0}, "step: '0' must be above 0"),
        ({"rule": "delta", "start": [[0, 1], [2, 0]]}, "symmetric"),
        ({"rule": "kinzel", "start": [[0]]}, "start: the patterns have 2 units"),
        ({"rule": "kinzel", "start": "gauss"}, "Did you mean 'gaussian'"),
        ({"rule": "delta", "thresholds": ["a", 0]}, "needs numbers"),
        ({"rule": "hebb", "weights": "w12=1"}, "row 1, column 2 should be -1"),
        ({"seed": 1, "weights": "w12=1"}, "none are learned"),
        ({"rule": "hebb", "patterns": None, "size": 2}, "none to learn"),
    ],
)
def test_bad_recipes_say_what_is_wrong(keys, message):
    with pytest.raises(hopmap.InputError, match=message):
        hopmap.Hopfield(**{"units": "bipolar", "patterns": ["+-"], **keys})


@pytest.mark.parametrize("weights", ["w12=1 w12=2", "w12=1 w21=2"])
def test_a_pair_with_two_weights_is_refused(weights):
    with pytest.raises(hopmap.InputError, match="another weight already"):
        hopmap.Hopfield(units="binary", patterns=["01"], rule="kinzel", start=weights)
