"""Fields, energies and single steps: against the oracle, and against the laws."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import hopmap
from hopmap.discrete.dynamics.basins import broken_assumptions, rising_step
from hopmap.discrete.dynamics.updates import Dynamics
from hopmap.exact.real import exp, total
from tests.chain_oracle import reachable
from tests.strategies import UPDATES, nets

SMALL = (1, Fraction(1, 10))
FIRINGS = st.sampled_from(("glauber", "logistic", "metropolis"))
TEMPERATURES = st.sampled_from((Fraction(1, 1000), Fraction(1, 4), 3))


def built(net, **keys):
    return hopmap.Hopfield(**net.keys(), **keys)


def edges(network, temperature=0):
    graph = hopmap.transition_graph(network, temperature)
    return {(source, target): p for source, target, p in graph.edges(data="probability")}


@given(nets(updates=UPDATES))
def test_fields_energies_and_rows_equal_the_oracle(net):
    network = built(net)
    for state in net.states():
        text = net.text(state)
        assert hopmap.field(network, text) == [net.field(state, i) for i in range(net.size)]
        assert hopmap.energy(network, text) == net.energy(state)
        assert hopmap.stable(network, text) == net.is_stable(state)
        row = {net.text(target): chance for target, chance in net.row(state).items()}
        assert hopmap.transition(network, text) == row


@given(nets(most=3, updates=UPDATES, scales=SMALL), FIRINGS, TEMPERATURES, st.data())
def test_warm_rows_equal_the_oracle_and_sum_to_one(net, firing, temperature, data):
    def chance_on(state, unit):
        doubled = net.units == "bipolar" and firing != "logistic"
        gap = Fraction(net.field(state, unit)) * (2 if doubled else 1) / temperature
        if firing != "metropolis":
            return 1 / (1 + exp(-gap))
        return 1 - exp(min(-gap, 0)) if state[unit] == 1 else exp(min(gap, 0))

    state, network = data.draw(st.sampled_from(net.states())), built(net, firing=firing)
    row = hopmap.transition(network, net.text(state), temperature=temperature)
    assert total(row.values()) == 1
    assert row == {net.text(target): p for target, p in net.row(state, chance_on).items()}
    to = data.draw(st.sampled_from(net.states()))
    assert (
        hopmap.transition(network, net.text(state), net.text(to), temperature) == row[net.text(to)]
    )


@settings(max_examples=100)
@given(nets(most=6, symmetric=True, updates=("random", "sequential")), st.data())
def test_energy_never_rises_and_falls_wherever_a_field_opposes_its_unit(net, data):
    network = built(net)
    dynamics, energy = Dynamics.of(network), {net.text(s): net.energy(s) for s in net.states()}
    for state in data.draw(st.lists(st.sampled_from(net.states()), min_size=1, max_size=6)):
        source = hopmap.State(net.text(state))
        fields = [net.field(state, unit) for unit in range(net.size)]
        is_opposed = any(h and (h > 0) != (s == 1) for h, s in zip(fields, state, strict=True))
        changes = [energy[target] - energy[source] for target in dynamics.step(source)]
        assert max(changes) <= 0
        assert min(changes) < 0 or not is_opposed
        for unit, field in enumerate(fields):
            for target in dynamics.update(source, (unit,)).keys() - {source}:
                change = hopmap.energy_change(network, source, unit + 1)
                assert change == energy[target] - energy[source] == -abs(field) * (1 - net.low)


@pytest.mark.parametrize("tie", ["keep", "on", "off"])
@pytest.mark.parametrize("units", ["binary", "bipolar"])
@pytest.mark.parametrize("size", [12, 30, 80])
def test_a_sequential_run_of_a_large_net_descends_to_a_stable_state(size, units, tie):
    dice = np.random.default_rng(size)
    upper, thresholds = np.triu(dice.integers(-3, 4, (size, size)), 1), dice.integers(-2, 3, size)
    weights, order = upper + upper.T, dice.permutation(size) + 1
    network = hopmap.Hopfield(
        units=units, weights=weights, thresholds=thresholds, tie=tie, order=order.tolist()
    )
    start = network.units.state(dice.integers(0, 2, size))
    steps = size * int(hopmap.expected_steps(network, start))
    run = [start, *hopmap.trajectory(network, start, steps)]
    doubled = [2 * thresholds @ s.values - s.values @ weights @ s.values for s in run]
    assert all(after <= before for before, after in pairwise(doubled))
    assert doubled[-1] < doubled[0]
    assert run[-1] == hopmap.recall(network, start)
    assert hopmap.stable(network, run[-1])


@given(nets(updates=UPDATES), st.data())
def test_the_transitions_from_a_start_are_those_that_runs_can_take(net, data):
    dynamics, start = Dynamics.of(built(net)), data.draw(st.sampled_from(net.states()))
    found = list(dynamics.transitions([hopmap.State(net.text(start))]))
    assert {x.source for x in found if x.turn == 0} == set(map(net.text, reachable(net)[start]))
    totals = Counter()
    for each in found:
        totals[each.source, each.turn] += each.chance
    assert set(totals.values()) == {1}


@given(nets(updates=("random", "synchronous")))
def test_a_rising_step_is_found_if_there_is_one(net):
    network = built(net)
    energy = {net.text(state): net.energy(state) for state in net.states()}
    rising = {(source, to) for source, to in edges(network) if energy[to] > energy[source]}
    assert rising_step(network) in (rising or {None})
    assert broken_assumptions(network) or not rising


@given(nets(most=3, symmetric=True, scales=SMALL), FIRINGS, TEMPERATURES)
def test_detailed_balance(net, firing, temperature):
    network = built(net, firing=firing)
    law = temperature * (2 if firing == "logistic" and net.units == "bipolar" else 1)
    weight = {net.text(state): exp(-net.energy(state) / law) for state in net.states()}
    moves = edges(network, temperature)
    for (source, target), chance in moves.items():
        assert weight[source] * chance == weight[target] * moves[target, source]


@given(nets(updates=UPDATES))
def test_recoding_preserves_the_map(net):
    binary = replace(net, units="binary")
    thresholds = [2 * t - sum(row) for t, row in zip(net.thresholds, net.weights, strict=True)]
    bipolar = replace(net, units="bipolar", thresholds=thresholds)
    marks = str.maketrans("01", "-+")
    recoded = {
        tuple(s.translate(marks) for s in edge): p for edge, p in edges(built(binary)).items()
    }
    assert edges(built(bipolar)) == recoded


@given(nets(updates=UPDATES), st.data())
def test_renumbering_preserves_the_map(net, data):
    old = data.draw(st.permutations(range(net.size)))
    renumbered = replace(
        net,
        weights=[[net.weights[i][j] for j in old] for i in old],
        thresholds=[net.thresholds[i] for i in old],
        order=tuple(old.index(unit) for unit in net.order),
    )
    moved = {
        tuple("".join(state[i] for i in old) for state in edge): chance
        for edge, chance in edges(built(net)).items()
    }
    assert edges(built(renumbered)) == moved


@given(nets(updates=("sequential",), ties=("keep", "on", "off")), st.data())
def test_a_trajectory_changes_one_unit_at_a_time_and_ends_in_the_step(net, data):
    network, start = built(net), net.text(data.draw(st.sampled_from(net.states())))
    run = hopmap.trajectory(network, start)
    assert run[-1] == hopmap.step(network, start)
    for unit, (before, after) in zip(net.order, pairwise([start, *run]), strict=True):
        assert hopmap.step(network, before, unit + 1) == after


@pytest.fixture
def first():
    return hopmap.example("three-units-three-temperatures").network


def test_the_exact_tie_of_the_first_example(first):
    assert hopmap.field(first, "011", 1) == 0
    assert hopmap.transition(first, "011") == {"010": Fraction(1, 3), "011": Fraction(2, 3)}
    for temperature in ("1/1000", 0.25, 1):
        assert hopmap.transition(first, "011", "111", temperature) == Fraction(1, 6)


def test_digits_at_a_tiny_temperature(first):
    chance = hopmap.transition(first, "011", "010", "1/1000")
    assert chance < Fraction(1, 3)
    assert chance.digits(90) == "0." + "3" * 86 + "2872"


def test_formulas_in_the_temperature(first):
    formula = hopmap.transition(first, "011", "010", "T")
    warm = hopmap.transition(first, "011", "010", 0.25).sympy()
    assert formula.subs(sympy.Symbol("T"), sympy.Rational(1, 4)) == warm


@pytest.mark.parametrize(("form", "energy"), [("standard", 2), ("no-half", -1), ("goodness", -2)])
def test_energy_forms_with_every_linear_term(form, energy):
    vectors = {"thresholds": [8, 0], "biases": [0, 1], "inputs": [2, 0]}
    network = hopmap.Hopfield(units="binary", weights={"w12": 3}, energy_form=form, **vectors)
    assert hopmap.energy(network, "11") == energy


def test_a_missing_entry_stays_through_a_tie():
    network = hopmap.Hopfield(units="bipolar", weights={"w12": 1, "w13": -1})
    assert hopmap.step(network, "?++", 1) == "?++"
    assert hopmap.step(network, "?++", 1, tie="off") == "-++"
    assert hopmap.step(network, "?+?", 1) == "++?"
    assert hopmap.step(network, "?++", 1, tie="coin") == {"-++": 0.5, "+++": 0.5}


def test_one_state_of_a_thousand_units():
    patterns = np.random.default_rng(1).choice([-1, 1], (5, 1000))
    network, probe = hopmap.Hopfield(units="bipolar", patterns=patterns), patterns[0].copy()
    probe[:100] *= -1
    for update in ("sequential", "synchronous"):
        assert hopmap.step(network, probe, update=update) == network.patterns[0]
    assert hopmap.transition(network, probe, probe) == Fraction(9, 10)
    assert hopmap.transition(network, probe, probe, temperature=50).digits(3) == "0.900"
    assert hopmap.energy(network, probe) == -(((patterns @ probe) ** 2).sum() - 5000) / 2
