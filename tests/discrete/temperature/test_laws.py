"""Equilibrium and schedules against the oracle, and the laws that they obey."""

from dataclasses import replace
from fractions import Fraction
from math import log2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopmap
from hopmap.exact.arithmetic import Balls, Nearly
from hopmap.exact.real import Real, midpoint, total
from tests import warm_oracle
from tests.benchmarks import thermal
from tests.strategies import UPDATES, nets

FIRINGS = st.sampled_from(("glauber", "logistic", "metropolis"))
WARM = st.sampled_from((Fraction(1), Fraction(2, 3), Fraction(5)))
MILD = (1, Fraction(1, 10), Fraction(10**20 + 1, 3 * 10**20))
SCHEDULES = st.lists(st.tuples(WARM | st.just(0), st.integers(0, 30)), min_size=1, max_size=3)


@st.composite
def machines(draw, **options):
    """Any update, and orders that repeat or omit units."""
    net = draw(nets(**{"most": 3, "updates": UPDATES, "scales": MILD} | options))
    if net.order and draw(st.booleans()):
        order = draw(st.lists(st.integers(0, net.size - 1), min_size=1, max_size=4))
        net = replace(net, order=tuple(order))
    return net


def built(net, firing="glauber"):
    return hopmap.Hopfield(**net.keys(), firing=firing)


def assert_encloses(value, truth):
    """Both the enclosure from floats and the next one hold the truth, and are tight."""
    if not isinstance(value, Real):
        assert abs(value - truth) < 1e-30
        return
    for bits, width in ((64, 1e-9), (256, 1e-50)):
        ball = value.ball(bits)
        assert ball.rad() < width
        assert abs(midpoint(ball) - truth) <= midpoint(ball.rad()) + Fraction(1, 10**35)


@given(machines(), FIRINGS, SCHEDULES, st.data())
def test_a_schedule_equals_the_oracle(net, firing, schedule, data):
    states = st.sampled_from([net.text(state) for state in net.states()])
    start, to = data.draw(st.none() | states), data.draw(states)
    truth = warm_oracle.after(net, firing, schedule, start)
    table = hopmap.annealing(built(net, firing), schedule, start)
    assert list(table) == [state for state, chance in truth.items() if chance]
    for state, chance in table.items():
        assert_encloses(chance, truth[state])
    assert_encloses(hopmap.annealing(built(net, firing), schedule, start, to), truth[to])
    assert total(table.values()) == 1


@given(machines(least=3, most=5), FIRINGS, WARM | st.just(0), st.integers(0, 4), st.data())
def test_steps_that_reach_part_of_the_space_equal_single_steps(net, firing, heat, steps, data):
    marks = ("01" if net.units == "binary" else "-+") + "?" * (firing != "metropolis")
    start = data.draw(st.text(marks, min_size=net.size, max_size=net.size))
    network, truth = built(net, firing), {start: 1.0}
    for _ in range(steps if net.update == "random" else min(steps, 2)):
        before, truth = truth, {}
        for source, mass in before.items():
            for to, chance in hopmap.transition(network, source, temperature=heat).items():
                truth[to] = truth.get(to, 0) + mass * float(chance)
    steps = steps if net.update == "random" else min(steps, 2)
    row = hopmap.transition(network, start, temperature=heat, steps=steps)
    assert {state: float(p) for state, p in row.items()} == pytest.approx(truth, rel=1e-12)
    assert heat or all(type(p) is Fraction for p in row.values())
    to = net.text(data.draw(st.sampled_from(net.states())))
    chance = hopmap.transition(network, start, to, heat, steps)
    assert float(chance) == pytest.approx(truth.get(to, 0), rel=1e-12)


@pytest.mark.parametrize("firing", ["glauber", "logistic", "metropolis"])
@given(machines(), WARM | st.just(0))
def test_the_long_run_equals_the_oracle(firing, net, temperature):
    truth = warm_oracle.long_run(net, firing, temperature)
    table = hopmap.stationary(built(net, firing), temperature=temperature)
    assert list(table) == [state for state, chance in truth.items() if chance > 1e-35]
    for state, chance in table.items():
        assert_encloses(chance, truth[state])


@settings(max_examples=15)
@given(machines(), FIRINGS, WARM | st.just(0))
def test_the_long_run_is_exactly_fixed_by_a_step(net, firing, temperature):
    network = built(net, firing)
    table = hopmap.stationary(network, temperature=temperature)
    rows = {state: hopmap.transition(network, state, temperature=temperature) for state in table}
    for to, chance in table.items():
        assert not total(table[state] * row[to] for state, row in rows.items()) - chance


@given(machines(least=2), FIRINGS, WARM)
def test_marginals_conditionals_and_means_follow_from_the_table(net, firing, temperature):
    network, on = built(net, firing), net.text([1])
    table = {s: float(p) for s, p in hopmap.stationary(network, temperature=temperature).items()}
    first, last = on + "*" * (net.size - 1), "*" * (net.size - 1) + on
    marginal = sum(p for s, p in table.items() if s[0] == on)
    assert float(hopmap.stationary(network, first, None, temperature)) == pytest.approx(marginal)
    if marginal:
        both = sum(p for s, p in table.items() if s[0] == s[-1] == on)
        conditional = hopmap.stationary(network, last, first, temperature)
        assert float(conditional) == pytest.approx(both / marginal)
    for form in ("standard", "no-half", "goodness"):
        mean = sum(p * hopmap.energy(network, s, energy_form=form) for s, p in table.items())
        value = hopmap.mean_energy(network, temperature, energy_form=form)
        assert float(value.ball() if isinstance(value, Real) else value) == pytest.approx(mean)
    entropy = -sum(p * log2(p) for p in table.values())
    assert float(hopmap.entropy(network, temperature, bits=True)) == pytest.approx(entropy)


@given(nets(most=7, symmetric=True))
def test_low_temperature_concentrates_on_the_ground_states(net):
    network = built(net)
    lowest = hopmap.ground_states(network)
    chance = hopmap.stationary(network, lowest[0], temperature="1/1000")
    assert abs(chance - Fraction(1, len(lowest))) < Fraction(1, 10**30)
    assert chance <= Fraction(1, len(lowest))


@settings(max_examples=10)
@given(nets(least=5, most=7, scales=MILD), WARM)
def test_partition_equals_the_sum_over_states(net, temperature):
    truth = sum(warm_oracle.exp(-net.energy(state) / temperature) for state in net.states())
    assert_encloses(hopmap.partition(built(net), temperature) / truth, 1)


@settings(max_examples=20)
@given(machines(scales=(1,)), FIRINGS, st.sampled_from((Fraction(1), Fraction(1, 20))))
def test_leading_terms_enclose_the_value(net, firing, temperature):
    network = built(net, firing)
    tables = (
        hopmap.stationary(network, temperature=temperature),
        hopmap.annealing(network, [[temperature, 3], [0, 1]]),
    )
    for chance in (p for table in tables for p in table.values() if isinstance(p, Real)):
        near = chance.value_in(Nearly())
        assert ((near.rest + near.exact) * Balls(64).exp(near.power)).overlaps(chance.ball(256))


@pytest.mark.parametrize("size", [10, 11])
def test_a_large_space_steps_by_rows_as_the_float_script_does(size):
    weights, thresholds = thermal.lopsided(size, 1)
    step, masses = thermal.float_step(weights, thresholds, 70), np.full(2**size, 2.0**-size)
    for _ in range(5):
        masses = step @ masses
    law = hopmap.annealing(thermal.hopfield(weights, thresholds), [[70, 5]])
    assert [float(chance.ball()) for chance in law.values()] == pytest.approx(masses, rel=1e-9)
