"""The short cuts for tiny networks give what the ways for large ones give."""

from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hopmap.kernels import boltzmann, digraph, integer, moves
from hopmap.kernels.digraph import Digraph, Groups
from hopmap.kernels.integer import IntegerNet


@st.composite
def tiny_nets(draw):
    size = draw(st.integers(1, integer.TINY))
    entries = st.lists(st.integers(-2, 2), min_size=size, max_size=size)
    rows = np.array([draw(entries) for _ in range(size + 1)], np.int64)
    if (scale := draw(st.sampled_from([1, 1000, 10**12, 10**30]))) > 10**12:
        rows = rows.astype(object)
    low, tie = draw(st.sampled_from([0, -1])), draw(st.sampled_from(["keep", "on", "off"]))
    return IntegerNet(rows[:-1] * scale, rows[-1] * scale, low, tie)


def tables(net):
    arrays = integer.all_doubled_energies(net), moves.synchronous_successors(net)
    return [(x.tolist(), x.dtype) for x in arrays], list(boltzmann.energy_levels(net).items())


@given(tiny_nets())
def test_energies_successors_and_levels(net):
    short = tables(net)
    with (
        patch.object(integer, "TINY", 0),
        patch.object(moves, "TINY", 0),
        patch.object(boltzmann, "TINY", 0),
    ):
        assert tables(net) == short


@given(st.lists(st.tuples(st.integers(0, 31), st.integers(0, 31)), min_size=1, max_size=70))
def test_components(edges):
    graph, nodes = Digraph.from_edges(32, *np.array(edges, np.int32).T), np.arange(32)
    numbers = graph.components()
    assert set(numbers.tolist()) == set(range(numbers.max() + 1))
    with patch.object(digraph, "_FEW_NODES", 0):
        assert list(Groups(nodes, graph.components())) == list(Groups(nodes, numbers))


def test_a_ring_is_one_component():
    nodes = np.arange(32, dtype=np.int32)
    assert not Digraph.from_edges(32, nodes, np.roll(nodes, 1)).components().any()
