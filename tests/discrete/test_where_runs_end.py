from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopmap
from hopmap.asks.question import Question, evaluate
from hopmap.discrete.dynamics import basins
from hopmap.discrete.dynamics.basins import members
from hopmap.discrete.minima.barriers import barrier_tree
from hopmap.errors import InputError, LimitError
from tests import chain_oracle as slow
from tests.strategies import UPDATES, nets

any_nets = nets(updates=UPDATES)


def built(net, **keys):
    return hopmap.Hopfield(**net.keys(), **keys)


def texts(net, states):
    return frozenset(map(net.text, states))


def a_state(net, data):
    return data.draw(st.sampled_from(net.states()))


def memory(size, count, seed=1, **keys):
    patterns = np.random.default_rng(seed).choice((-1, 1), (count, size))
    return hopmap.Hopfield(units="bipolar", patterns=patterns, **keys)


def flipped(state, count):
    return state[:count].translate(str.maketrans("+-", "-+")) + state[count:]


@settings(max_examples=80)
@given(any_nets, st.data())
def test_attractors_basins_and_recall_equal_the_oracle(net, data):
    network, start = built(net), a_state(net, data)
    ends, reach = slow.attractors(net), slow.reachable(net)
    assert hopmap.attractors(network) == [texts(net, end) for end in ends]
    reached = [texts(net, end) for end in ends if end[0] in reach[start]]
    found = hopmap.recall(network, state=net.text(start))
    assert [members(end) for end in (found if len(reached) > 1 else [found])] == reached
    can = [state for state in reach if ends[0][-1] in reach[state]]
    must = [state for state in can if not any(end[0] in reach[state] for end in ends[1:])]
    to = net.text(ends[0][-1])
    assert hopmap.basin(network, to=to) == list(map(net.text, can))
    assert hopmap.basin(network, to=to, sure=True) == list(map(net.text, must))


@given(any_nets)
def test_absorption_and_expected_steps_obey_their_equations(net):
    network, end = built(net), slow.attractors(net)[-1]
    to, states = net.text(end[0]), net.states()
    chances = {s: hopmap.absorption(network, state=net.text(s), to=to) for s in states}
    steps = {s: hopmap.expected_steps(network, state=net.text(s)) for s in states}
    assert slow.obeys_one_step_equation(net, chances, end.__contains__)
    assert slow.obeys_one_step_equation(net, steps, lambda state: 0, per_step=1)
    assert hopmap.absorption(network, to=to) == sum(chances.values()) / len(states)
    assert sum(hopmap.absorption(network).values()) == 1


@settings(max_examples=80)
@given(any_nets, st.data())
def test_missing_entries_obey_the_one_step_equation(net, data):
    network = built(net)
    marks = st.sampled_from(network.units.marks + "?")
    probe = "".join(data.draw(st.lists(marks, min_size=net.size, max_size=net.size)))
    mean = {}
    for state, chance in hopmap.transition(network, state=probe).items():
        for end, share in hopmap.absorption(network, state=state).items():
            mean[end] = mean.get(end, 0) + chance * share
    assert hopmap.absorption(network, state=probe) == mean


@pytest.mark.parametrize("update", UPDATES)
@pytest.mark.parametrize(("units", "start"), [("binary", "1?"), ("bipolar", "+?")])
def test_a_missing_entry_stays_through_a_tie_only_under_keep(update, units, start):
    network = hopmap.Hopfield(units=units, weights=[[1, 0], [0, 0]], update=update)
    off, on = network.units.marks
    assert hopmap.recall(network, state=start) == start
    assert hopmap.recall(network, state=start, tie="off") == on + off
    assert hopmap.recall(network, state=start, tie="coin") == {on + off, on + on}


@given(any_nets, st.data())
def test_the_recall_curve_is_the_mean_over_noisy_copies(net, data):
    network, to = built(net), data.draw(st.sampled_from(net.stable_states() or net.states()))
    copies = [[] for _ in range(net.size + 1)]
    for state in net.states():
        chance = hopmap.absorption(network, state=net.text(state), to=net.text(to))
        copies[sum(map(int.__ne__, state, to))].append(chance * net.is_stable(to))
    curve = {flips: sum(chances) / len(chances) for flips, chances in enumerate(copies)}
    certain = [k for k in curve if all(curve[fewer] == 1 for fewer in range(k + 1))]
    assert hopmap.recall_curve(network, to=net.text(to)) == curve
    for enumerable in (True, False):
        with patch.object(basins, "can_enumerate", return_value=enumerable):
            assert hopmap.radius(network, to=net.text(to)) == max(certain, default=None)
            found = {k: hopmap.recall_curve(network, to=net.text(to), flips=k) for k in curve}
            assert found == curve


@given(nets(), st.data())
def test_barriers_equal_the_oracle_in_each_energy_form(net, data):
    start, end = a_state(net, data), a_state(net, data)
    doubled = replace(net, weights=[[2 * weight for weight in row] for row in net.weights])
    for form, model in (("standard", net), ("goodness", net), ("no-half", doubled)):
        found = hopmap.barrier(built(net, energy_form=form), net.text(start), net.text(end))
        assert found == slow.pass_height(model, start, end) - model.energy(start)


def test_the_tree_of_minima_holds_their_energies_and_barriers():
    network = memory(10, 3, scale="1/N")
    tree = barrier_tree(network, hopmap.stable_states(network))
    assert len(tree.parts) > 1
    for one, other in pairwise(tree.parts):
        climb = hopmap.barrier(network, state=one.state, to=other.state)
        assert hopmap.energy(network, state=one.state) + climb == tree.energy


@settings(max_examples=25)
@given(nets(most=3, updates=UPDATES), st.data())
def test_every_ask_shows_its_working_and_reads_its_own_value(net, data):
    network = built(net)
    state, to = net.text(a_state(net, data)), net.text(a_state(net, data))
    one, both = {"state": state}, {"state": state, "to": to}
    for ask, arguments in [
        *[("recall", one), ("expected_steps", one), ("attractors", {}), ("barrier", both)],
        *[("absorption", some) for some in ({}, one, both, {"to": to})],
        *[(ask, {"to": to}) for ask in ("basin", "recall_curve", "radius")],
    ]:
        question = Question(ask=ask, arguments=arguments)
        found = evaluate(network, question, explain=True)
        assert found.working and found.value == evaluate(network, question).value
        for write in (found.kind.show, found.kind.plain):
            answer = found.kind.read(write(found.value, found.style()), found.context)
            assert found.kind.compare(answer, found.value, found.context).match == "correct"


@pytest.mark.parametrize("answer", [[1, 1, 0, 0], "1, 1, 0, 0", "0: 1, 1: 1", {"0": 1, "1": 1}])
def test_a_recall_curve_is_read_as_a_list_or_a_table(answer):
    network = memory(3, 1)
    found = evaluate(network, Question(ask="recall_curve", arguments={"to": network.patterns[0]}))
    read = found.kind.read(answer, found.context)
    assert found.kind.compare(read, found.value, found.context).match == "correct"


@pytest.mark.parametrize("update", UPDATES)
def test_a_thousand_units_recall_a_pattern_without_enumeration(update):
    network = memory(1000, 10, update=update)
    pattern = network.patterns[0]
    assert hopmap.recall(network, state=flipped(pattern, 100)) == pattern
    assert hopmap.recall(network, state="?" * 100 + pattern[100:]) == pattern


def test_waiting_for_eight_units_among_many_is_the_coupon_collectors_problem():
    network = memory(200, 3)
    mean = hopmap.expected_steps(network, state=flipped(network.patterns[0], 8))
    assert mean == sum(Fraction(200, left) for left in range(1, 9))


def test_a_barrier_in_a_large_net_needs_no_enumeration():
    network = memory(60, 1)
    pattern = network.patterns[0]
    assert hopmap.barrier(network, state=flipped(pattern, 20), to=pattern) == 0
    assert hopmap.barrier(network, state=pattern, to=flipped(pattern, 2)) == 2 * 2 * 58


def test_runs_that_cannot_all_be_followed_are_refused_with_a_way_out():
    network = memory(300, 1)
    with pytest.raises(LimitError, match="sequential"):
        hopmap.recall(network, state=flipped(network.patterns[0], 150))


@pytest.mark.parametrize(
    ("ask", "arguments"),
    [
        *[(ask, {}) for ask in ("attractors", "absorption")],
        *[(ask, {"state": "+++"}) for ask in ("recall", "expected_steps")],
        *[(ask, {"to": "+++"}) for ask in ("basin", "recall_curve", "radius")],
    ],
)
def test_an_order_that_omits_a_unit_is_refused(ask, arguments):
    with pytest.raises(InputError, match="leaves out unit 2"):
        getattr(hopmap, ask)(memory(3, 1), order=[1, 3, 1], **arguments)


@given(any_nets, st.data())
def test_a_tiny_network_ends_as_it_does_in_the_kernels(net, data):
    network, state = built(net), net.text(a_state(net, data))

    def values():
        runs = (ask(network, state=state) for ask in (hopmap.recall, hopmap.expected_steps))
        return [hopmap.attractors(network), *runs]

    tiny = values()
    with patch.object(basins, "TINY", 0):
        assert values() == tiny
