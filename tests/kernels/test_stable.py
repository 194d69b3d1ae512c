from math import comb
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings

from hopmap.errors import LimitError
from hopmap.kernels import stable
from hopmap.kernels.stable import stable_count, stable_states
from tests.chain_oracle import integer_net
from tests.kernels.dense import all_states, build, hebb, queens, random_net
from tests.strategies import TIES, nets


def by_enumeration(net):
    states = all_states(net)
    return (states[~net.unstable(states).any(axis=1)] > 0).tolist()


@settings(max_examples=150)
@given(nets(most=5))
def test_the_table_and_the_search_equal_the_oracle(net):
    expected = [[value == 1 for value in state] for state in net.stable_states()]
    integers, _ = integer_net(net)
    assert stable_states(integers).tolist() == expected
    with patch.object(stable, "FEW_UNITS", 0):
        assert stable_states(integers).tolist() == expected
        assert stable_count(integers) == len(expected)


@pytest.mark.parametrize("largest", [1, 2**7, 2**15, 2**23, 2**31, 2**53, 2**56, 2**63, 10**400])
@pytest.mark.parametrize("seed", range(4))
def test_near_ties_are_decided_exactly(largest, seed):
    low = -(seed // 2)
    net = random_net(11, seed, largest, noise=1, low=low, tie=TIES[seed], symmetric=seed != 1)
    assert stable_states(net).tolist() == by_enumeration(net)


@pytest.mark.parametrize("tie", TIES)
@pytest.mark.parametrize("count", [2, 3, 4])
def test_merging_twins_loses_no_state(tie, count):
    net = hebb(np.random.default_rng(count).choice([-1, 1], (count, 13)), tie)
    assert stable_states(net).tolist() == by_enumeration(net)


def test_small_blocks_and_the_estimate_change_nothing(monkeypatch):
    monkeypatch.setattr(stable, "_BLOCK_ENTRIES", 0)
    monkeypatch.setattr(stable, "_QUICK_STEPS", 0)
    net = random_net(14, 3, 1)
    assert stable_states(net).tolist() == by_enumeration(net)


def test_a_picture_with_three_patterns_has_them_their_negatives_and_eight_mixtures():
    patterns = np.random.default_rng(0).choice([-1, 1], (3, 400))
    signs = all_states(hebb(np.ones((1, 3), int)))
    expected = np.vstack((patterns, -patterns, signs @ patterns)) > 0
    assert stable_states(hebb(patterns)).tolist() == sorted(expected.tolist())


def test_stable_boards_are_the_placements_to_which_no_queen_can_be_added():
    boards = stable_states(queens(8))
    assert len(boards) == 10_188
    assert np.count_nonzero(boards.sum(axis=1) == 8) == 92


def test_mutual_inhibition_holds_every_balanced_state():
    assert stable_count(build(np.eye(18, dtype=int) - 1, [0] * 18)) == comb(18, 9)


def test_astronomically_many_stable_states_are_refused():
    with pytest.raises(LimitError, match="still work"):
        stable_count(build(np.zeros((64, 64), int), [0] * 64))


def test_too_long_a_list_is_refused_with_a_remedy():
    with pytest.raises(LimitError, match="stable_count"):
        stable_states(build(np.zeros((23, 23), int), [0] * 23))


def test_a_hopeless_search_is_refused():
    with pytest.raises(LimitError, match="Searching for stable states"):
        stable_states(random_net(90, 1, 10, noise=9))
