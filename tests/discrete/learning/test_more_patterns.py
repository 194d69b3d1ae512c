"""The covariance rule, the states that can be added, and a capacity of any multiple."""

from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopmap

PATTERNS = st.lists(st.tuples(*[st.integers(0, 1)] * 4), min_size=2, max_size=3)


@given(PATTERNS, st.sampled_from([None, 0, Fraction(1, 10), Fraction(1, 10**12)]))
def test_the_covariance_rule_is_its_formula(patterns, activity):
    rho = Fraction(sum(map(sum, patterns)), 4 * len(patterns)) if activity is None else activity
    keys = {"rule": "covariance", "activity": activity, "scale": "1/N"}
    weights = hopmap.Hopfield(units="binary", patterns=patterns, **keys).weights
    for i, j in product(range(4), repeat=2):
        total = sum(Fraction(x[i] - rho) * (x[j] - rho) for x in patterns)
        assert weights[i][j] == (0 if i == j else total / 4)


@given(PATTERNS, st.sampled_from(["hebb", "storkey"]), st.sampled_from(["keep", "on"]))
def test_a_state_is_addable_if_the_larger_network_keeps_every_pattern(patterns, rule, tie):
    keys = {"units": "binary", "rule": rule, "tie": tie}
    larger = (
        hopmap.Hopfield(patterns=[*patterns, x], **keys)
        for x in product((0, 1), repeat=4)
        if x not in patterns
    )
    expected = [x.patterns[-1] for x in larger if set(x.patterns) <= set(hopmap.stable_states(x))]
    assert hopmap.addable(hopmap.Hopfield(patterns=patterns, **keys)) == expected


@pytest.mark.parametrize(
    ("estimate", "value"), [("0.14N", 14), ("0,18·n", 18), ("N/4", 25), ("N", 100), ("3/20 N", 15)]
)
def test_any_multiple_of_the_units_is_a_capacity(estimate, value):
    assert hopmap.capacity(estimate=estimate, size=100) == value


def test_only_the_delta_rule_has_passes():
    with pytest.raises(hopmap.InputError, match="only the delta rule"):
        hopmap.weights(hopmap.Hopfield(units="binary", patterns=["10"]), passes=1)
