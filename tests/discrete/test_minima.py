from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopmap
from hopmap.discrete.minima import classification
from hopmap.discrete.minima.classification import classify
from hopmap.discrete.minima.report import minima_section
from hopmap.text.formats import Document
from tests.oracle import Net
from tests.strategies import TIES, nets

THREE = ["++++++++", "++++----", "++--++--"]


def section(network):
    return " ".join(repr(Document(minima_section(network), network.style())).split())


def fewest_terms(patterns, state):
    """Try every choice of signs, even numbers of patterns included."""
    choices = product((0, 1, -1), repeat=len(patterns))
    fits = (signs for signs in choices if (np.sign(signs @ patterns) == state).all())
    return min((np.count_nonzero(signs) for signs in fits), default=0)


@given(nets(most=5))
def test_the_asks_equal_the_oracle(net):
    network = hopmap.Hopfield(**net.keys())
    stable, lowest = net.stable_states(), min(map(net.energy, net.states()))
    assert hopmap.stable_states(network) == list(map(net.text, stable))
    assert hopmap.stable_count(network) == len(stable)
    assert hopmap.ground_states(network) == [
        net.text(state) for state in net.states() if net.energy(state) == lowest
    ]
    for minimum, state in zip(hopmap.spurious(network), stable, strict=True):
        assert minimum.energy == net.energy(state)
        assert minimum.kind == ("global" if minimum.energy == lowest else "local")
        assert minimum.is_strict == all(replace(net, tie=tie).is_stable(state) for tie in TIES)
        assert minimum.tied_units == tuple(
            unit + 1 for unit in range(net.size) if net.field(state, unit) == 0
        )


@given(nets(least=2), st.data())
def test_every_pattern_is_either_stored_or_named_with_the_units_that_break_it(net, data):
    patterns = data.draw(st.lists(st.sampled_from(net.states()), min_size=1, max_size=3))
    network = hopmap.Hopfield(**net.keys(), patterns=list(map(net.text, patterns)))
    assert hopmap.spurious(network) == [
        net.text(state) for state in net.stable_states() if state not in patterns
    ]
    assert {broken.number: broken.fields for broken in hopmap.unstable_patterns(network)} == {
        number: {
            unit + 1: net.field(pattern, unit)
            for unit in range(net.size)
            if net.chance_on(pattern, unit) != (pattern[unit] == 1)
        }
        for number, pattern in enumerate(patterns, 1)
        if not net.is_stable(pattern)
    }


@pytest.mark.parametrize("units", ["binary", "bipolar"])
@pytest.mark.parametrize("count", [1, 2, 4, 5])
def test_a_state_is_made_of_the_fewest_patterns_that_give_it(units, count):
    size, rng = 6, np.random.default_rng(count)
    patterns, net = rng.choice([-1, 1], (count, size)), Net([[0] * size] * size, [0] * size, units)
    network = hopmap.Hopfield(**net.keys(), patterns=list(map(net.text, patterns)))
    for minimum in hopmap.minima(network):
        state = np.where(minimum.values > 0, 1, -1)
        assert len(minimum.signs) == fewest_terms(patterns, state)
        assert (minimum.kind == "stored") == (minimum in network.patterns)
        assert (minimum.kind == "other") == (not minimum.signs)
        if minimum.signs:
            total = sum(sign * patterns[number - 1] for number, sign in minimum.signs.items())
            assert (np.sign(total) == state).all()


def test_descriptions_name_the_patterns_and_their_signs():
    network = hopmap.Hopfield(units="bipolar", patterns=THREE)
    described = {minimum: minimum.description for minimum in hopmap.minima(network)}
    assert described["++++----"] == "pattern 2"
    assert described["--++--++"] == "negative of pattern 3"
    assert described["++++--++"] == "mixture sgn(p1 + p2 - p3)"
    assert described["++------"] == "mixture sgn(-p1 + p2 + p3)"


def test_classifying_some_states_still_finds_the_global_minimum_elsewhere():
    network = hopmap.example("three-units-three-temperatures").network
    (minimum,) = classify(network, [hopmap.State("100")])
    assert (minimum.kind, minimum.energy) == ("local", Fraction(-1, 10))


def test_the_report_says_how_far_mixtures_were_tried(monkeypatch):
    monkeypatch.setattr(classification, "_MOST_MIXTURES", 0)
    assert "no mixture of up to 1 pattern" in section(
        hopmap.Hopfield(units="bipolar", patterns=THREE)
    )


def test_the_report_shows_a_state_held_by_the_tie_rule_in_tenths():
    text = section(hopmap.example("three-units-three-temperatures").network)
    assert "010 -0.2 global minimum strict" in text
    assert "111 0 local minimum tie rule at unit 1" in text


def test_the_report_summarises_many_states():
    text = section(hopmap.example("queens-6").network)
    assert "global minimum 4 4 -6 -6" in text
    assert text.count("minimum") == 2 + 8


def test_past_the_limit_the_report_still_names_unstable_patterns():
    weights = np.zeros((64, 64), int)
    weights[0, 1] = weights[1, 0] = -3
    text = section(hopmap.Hopfield(units="bipolar", weights=weights, patterns=["+" * 64]))
    assert "Left out: the search for all stable states" in text
    assert "Pattern 1 is not stable. Units that can change: 1 and 2 (h₁ = -3, h₂ = -3)." in text


@pytest.mark.parametrize(
    ("ask", "line"),
    [
        ("stable_states", "011 0 0.7 -0.2 3"),
        ("stable_count", "The number of stable states is 3."),
        ("spurious", "111 local minimum tie rule at unit 1"),
        ("ground_states", "The least energy is -0.2. Ground states: 010."),
    ],
)
def test_the_command_shows_the_working(run, ask, line):
    result = run(f"ask three-units-three-temperatures {ask} --explain")
    assert line in " ".join(result.stdout.split())


def test_minima_takes_a_problem_and_conventions_but_only_a_hopfield_net():
    problem = hopmap.example("three-units-three-temperatures")
    assert hopmap.minima(problem, tie="off") == ["010", "100"]
    with pytest.raises(hopmap.InputError, match="needs a Hopfield net"):
        hopmap.minima(hopmap.example("bam-two-pairs"))
