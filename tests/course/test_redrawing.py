"""Variants with new patterns and weights take the same work, and are dealt fairly."""

from itertools import pairwise, product
from math import prod

from hypothesis import given
from hypothesis import strategies as st

import hopmap
from hopmap.asks.question import Problem, read_question
from hopmap.course.variants.exams import dealt
from hopmap.course.variants.variants import VariantSearch, pool_of
from hopmap.networks.build import build

GIVEN = hopmap.Hopfield(
    units="binary", weights={"w12": -0.5, "w13": 0.4, "w23": 0.5}, thresholds=[-0.1, -0.2, 0.7]
)


def variants(network, *questions, count=30, resample=None):
    posed = tuple(read_question(raw, network, i) for i, raw in enumerate(questions, 1))
    return VariantSearch(Problem(network=network, questions=posed), seed=1).find(count, resample)


def census(network):
    """The stable states, the ties and the largest weight, from the public asks."""
    states = map("".join, product(network.units.marks, repeat=network.size))
    ties = sum(hopmap.field(network, state).count(0) for state in states)
    largest = max(abs(weight) for row in network.weights for weight in row)
    return hopmap.stable_count(network), ties, largest


def test_given_weights_are_drawn_anew_with_as_many_stable_states_and_ties():
    found = variants(GIVEN, {"ask": "stable_states"})
    renamed = variants(GIVEN, {"ask": "stable_states"}, resample=False)
    stable, ties, largest = census(GIVEN)
    assert len({each.problem.network for each in found}) == 30
    assert len({each.answers[0] for each in found}) >= 6
    assert not any(each.is_redrawn for each in renamed)
    for network in (each.problem.network for each in found):
        assert census(network)[:2] == (stable, ties) and census(network)[2] <= largest
        assert all((10 * x).denominator == 1 for x in network.thresholds)


def test_no_variant_gets_a_learning_step_of_zeros():
    machine = build(
        {"kind": "rbm", "units": "binary", "weights": [[1, -0.5], [0.5, 1], [-1, 0.5]]}
        | {"visible_biases": [0, 0.5, -0.5], "hidden_biases": [-0.5, 0.2]}
    )
    found = variants(
        machine, {"ask": "learning_step", "data": ["101"], "k": 1, "sampling": "round"}
    )
    zeros = {sum(x == 0 for row in each.truths[0].value for x in row) for each in found}
    assert len(found) == 30 and len(zeros) == 1 and zeros != {6}


def test_a_maxnet_starts_from_no_larger_numbers():
    network = build({"kind": "maxnet", "epsilon": 0.2, "inputs": [0.3, 0.5, 0.7, 0.9]})
    found = variants(network, {"ask": "iterations"})
    assert len(found) == 30 and all(max(x.problem.network.inputs) < 1 for x in found)


def test_neighbours_have_other_answers_where_there_are_enough():
    network = hopmap.Hopfield(units="bipolar", rule="delta", patterns=["++-+", "+-++"])
    asks = enumerate(({"ask": "weights"}, {"ask": "thresholds"}), 1)
    posed = tuple(read_question(raw, network, number) for number, raw in asks)
    found = pool_of(Problem(network=network, questions=posed), 30, 5, None).found
    assert not any(set(a.answers) & set(b.answers) for a, b in pairwise(found))


def test_the_inequalities_exercise_gets_other_patterns_that_can_be_stored():
    unknown = hopmap.Hopfield(units="binary", size=3, patterns=["010", "111"])
    found = variants(unknown, {"ask": "inequalities"}, {"ask": "design"})
    assert len({frozenset(each.problem.network.patterns) for each in found}) >= 9
    assert all(each.truths[1].value for each in found)


def test_the_delta_rule_takes_as_many_passes_in_every_variant():
    def showings(network):
        return [
            len(x.rows) for x in hopmap.explain(network, "weights").blocks() if hasattr(x, "rows")
        ]

    learned = hopmap.Hopfield(units="binary", rule="delta", patterns=["0110", "1011"])
    found = variants(learned, {"ask": "weights"}, resample=True)
    assert len(found) == 30 and sum(each.is_redrawn for each in found) > 15
    assert all(showings(each.problem.network) == showings(learned) for each in found)


def test_a_question_that_goes_on_from_an_earlier_one_still_does():
    keys = {"update": "synchronous"}
    after = hopmap.step(GIVEN, "001", **keys)
    questions = {"ask": "step", "state": "001", **keys}, {"ask": "energy", "state": after}
    found = variants(GIVEN, *questions, count=10, resample=True)
    assert any(each.is_redrawn for each in found)
    assert all(each.truths[0].value == each.truths[1].arguments["state"] for each in found)


@given(st.lists(st.integers(1, 7), min_size=1, max_size=4), st.integers(1, 40))
def test_neighbours_share_no_variant_and_all_are_used(counts, papers):
    hands = dealt(counts, papers)
    assert len(hands) == papers
    for problem, count in enumerate(counts):
        own = [hand[problem] for hand in hands]
        assert set(own) == set(range(min(count, papers)))
        assert count == 1 or all(one != other for one, other in pairwise(own))
    if min(counts) > 2 and 2 * papers <= prod(counts):
        assert len(set(hands)) == papers


def test_no_variant_has_more_or_fewer_zeros_to_guess():
    for resample in (False, True):
        asked = {"ask": "energy", "state": "110"}, {"ask": "energies"}
        found = variants(GIVEN, *asked, count=20, resample=resample)
        zeros = [*hopmap.energies(GIVEN).values()].count(0)
        assert len(found) > 4
        for energy, table in (each.truths for each in found):
            assert energy.value != 0 and [*table.value.values()].count(0) == zeros


def test_a_recall_that_ends_in_a_stored_pair_does_so_in_every_variant():
    memory = hopmap.BAM(units="bipolar", pairs="+-++- ++-; --+-+ +-+")
    found = variants(memory, {"ask": "recall", "x": "+-+++"}, count=12, resample=True)
    assert all(each.truths[0].value in each.problem.network.pairs for each in found)


def test_an_rbm_gets_other_numbers_that_are_no_larger():
    weights = [[0.7, -1.1, 0.2], [0, 0.6, 0.9]]
    machine = hopmap.RBM(units="binary", weights=weights, rows="hidden", hidden_biases=[-0.5, 0.2])
    found = variants(machine, {"ask": "energy", "v": "110", "h": "11"}, count=12)
    assert len({each.truths[0].value for each in found} - {0}) >= 9
    for network in (each.problem.network for each in found):
        sizes = sorted(abs(weight) for row in network.weights for weight in row)
        assert sizes[0] == 0 < sizes[1] and 10 * sizes[-1] <= 11 and not any(network.visible_biases)


def test_data_for_visible_units_is_drawn_anew_with_the_network():
    machine = hopmap.Hopfield(
        units="binary", weights=GIVEN.weights, biases=[0.3, 0.1, 0.5], hidden=[3]
    )
    found = variants(machine, {"ask": "divergence", "data": ["10", "01", "10"]}, count=8)
    assert all(state.endswith("*") for each in found for state in each.truths[0].arguments["data"])
    assert len({each.answers[0] for each in found}) >= 6


def test_as_many_units_of_a_maxnet_drop_out_in_every_variant():
    network = build({"kind": "maxnet", "epsilon": 0.2, "inputs": [0.3, 0.5, 0.7, 0.9]})
    found = variants(network, {"ask": "activations", "steps": 2})
    assert len(found) == 30 and {list(each.truths[0].value).count(0) for each in found} == {2}
