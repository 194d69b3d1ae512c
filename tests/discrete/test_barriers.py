from itertools import combinations
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

import hopmap
from hopmap.discrete.minima import barriers
from hopmap.exact.states import State
from tests import chain_oracle as slow
from tests.strategies import nets


def leaves(valley):
    return [leaf for part in valley.parts for leaf in leaves(part)] or [valley.state.code]


def joins(valley):
    for one, other in combinations(valley.parts, 2):
        yield from ((a, b, valley.energy) for a in leaves(one) for b in leaves(other))
    for part in valley.parts:
        assert part.energy < valley.energy or not part.parts
        yield from joins(part)


@given(nets(least=2, most=5), st.data())
def test_the_tree_joins_any_two_states_at_their_lowest_pass(net, data):
    states = net.states()
    codes = sorted(data.draw(st.sets(st.integers(0, len(states) - 1), min_size=1, max_size=4)))
    tree = barriers.barrier_tree(
        hopmap.Hopfield(**net.keys()), [State(net.text(states[code])) for code in codes]
    )
    assert sorted(leaves(tree)) == codes
    for a, b, height in joins(tree):
        assert height == slow.pass_height(net, states[a], states[b])


@given(nets(most=7), st.integers(0, 127), st.integers(0, 127))
def test_flooding_from_both_ends_finds_the_pass_of_the_tree(net, start, end):
    start, end = (State(net.text(net.states()[code % 2**net.size])) for code in (start, end))
    expected = barriers.pass_energy(hopmap.Hopfield(**net.keys()), start, end)
    with patch.object(barriers, "_MOST_TREE_UNITS", 0):
        assert barriers.pass_energy(hopmap.Hopfield(**net.keys()), start, end) == expected
