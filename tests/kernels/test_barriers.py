from itertools import combinations
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from hopmap.kernels import barriers
from tests import chain_oracle as slow
from tests.strategies import nets


def leaves(valley):
    return [leaf for part in valley.parts for leaf in leaves(part)] or [valley.code]


def joins(valley):
    for one, other in combinations(valley.parts, 2):
        yield from ((a, b, valley.height) for a in leaves(one) for b in leaves(other))
    for part in valley.parts:
        assert part.height < valley.height or not part.parts
        yield from joins(part)


@given(nets(least=2, most=5), st.data())
def test_the_tree_joins_any_two_states_at_their_lowest_pass(net, data):
    (scaled, scale), states = slow.integer_net(net), net.states()
    codes = sorted(data.draw(st.sets(st.integers(0, len(states) - 1), min_size=1, max_size=4)))
    tree = barriers.barrier_tree(scaled, codes)
    assert sorted(leaves(tree)) == codes
    for a, b, height in joins(tree):
        assert height == 2 * scale * slow.pass_height(net, states[a], states[b])


@given(nets(most=7), st.integers(0, 127), st.integers(0, 127))
def test_flooding_from_both_ends_finds_the_pass_of_the_tree(net, start, end):
    scaled, start, end = slow.integer_net(net)[0], start % 2**net.size, end % 2**net.size
    expected = barriers.pass_height(scaled, start, end)
    with patch.object(barriers, "MOST_TREE_UNITS", 0):
        assert barriers.pass_height(scaled, start, end) == expected
