from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopmap.errors import LimitError
from hopmap.kernels import chains, endings, flow, moves
from hopmap.kernels.chains import Chain
from hopmap.kernels.digraph import Digraph
from hopmap.kernels.endings import all_endings, reached_endings
from hopmap.kernels.integer import IntegerNet, decode, encode
from hopmap.kernels.moves import free_units, proven_end, restricted, synchronous_successors
from tests import chain_oracle as slow
from tests.strategies import TIES, UPDATES, nets


@st.composite
def any_nets(draw, most=4):
    """Every update mode; a sequential order may repeat units."""
    net = draw(nets(most=most, updates=UPDATES))
    if net.order:
        repeats = draw(st.lists(st.sampled_from(net.order), max_size=3))
        return replace(net, order=tuple(draw(st.permutations([*net.order, *repeats]))))
    return net


def whole(net):
    return all_endings(slow.integer_net(net)[0], slow.blocks_of(net))


def random_net(size, seed, *, tie="keep", low=-1, spread=3, symmetric=True, scale=1):
    rng = np.random.default_rng(seed)
    weights = rng.integers(-spread, spread + 1, (size, size))
    if symmetric:
        weights = np.triu(weights, 1) + np.triu(weights, 1).T
    kind = np.int64 if scale == 1 else object
    offsets = rng.integers(-1, 2, size)
    return IntegerNet(weights.astype(kind) * scale, offsets.astype(kind) * scale, low, tie)


@settings(max_examples=120)
@given(any_nets())
def test_attractors_and_basins_equal_the_oracle(net):
    found, states, reach = whole(net), net.states(), slow.reachable(net)
    expected = slow.attractors(net)
    assert [[states[code] for code in end] for end in found.attractors] == expected
    ends = [{k for k, end in enumerate(expected) if end[0] in reach[s]} for s in states]
    for k in range(len(expected)):
        can, must = found.basin(k)
        assert can.tolist() == [k in end for end in ends]
        assert must.tolist() == [end == {k} for end in ends]


@settings(max_examples=100)
@given(any_nets())
def test_absorption_sums_to_one_and_obeys_its_equation(net):
    found, states = whole(net), net.states()
    shares = [found.shares(code) for code in range(len(states))]
    assert all(sum(row) == 1 for row in shares)
    for k, end in enumerate(list(found.attractors)[:4]):
        numerators, denominator = found.chances(k)
        chances = [Fraction(int(numerator), denominator) for numerator in numerators]
        assert chances == [row[k] for row in shares]
        assert found.shares()[k] == sum(chances) / len(states)
        value, inside = dict(zip(states, chances, strict=True)), {states[code] for code in end}
        assert slow.obeys_one_step_equation(net, value, inside.__contains__)


@settings(max_examples=80)
@given(any_nets())
def test_expected_steps_obey_their_equation(net):
    found = whole(net)
    steps = {state: found.expected_steps(code) for code, state in enumerate(net.states())}
    assert slow.obeys_one_step_equation(net, steps, lambda state: 0, per_step=1)


@settings(max_examples=150)
@given(any_nets(most=6), st.integers(0, 63))
def test_exploring_from_one_start_agrees_with_the_whole_space(net, code):
    code %= 2**net.size
    start = decode(np.array([code]), net.size, -1)
    part, signs = reached_endings(slow.integer_net(net)[0], slow.blocks_of(net), start)
    found, codes = whole(net), encode(signs)
    pairs = zip(part.attractors, part.shares(0), strict=True)
    expected = zip(found.attractors, found.shares(code), strict=True)
    assert sorted((sorted(codes[end]), p) for end, p in pairs) == [(e, p) for e, p in expected if p]
    assert part.expected_steps(0) == found.expected_steps(code)


@settings(max_examples=150)
@given(nets(most=6), st.data())
def test_bounds_claim_only_what_every_run_does(net, data):
    signs = st.lists(st.sampled_from((-1, 1, 1, -1, 0)), min_size=net.size, max_size=net.size)
    scaled, start = slow.integer_net(net)[0], np.array(data.draw(signs), np.int8)
    found, reached = reached_endings(scaled, None, start[None])
    free = free_units(scaled, start)
    assert (reached[:, ~free] == start[~free]).all()
    end = proven_end(scaled, start, free)
    if end is not None:
        assert [reached[nodes].tolist() for nodes in found.attractors] == [[end.tolist()]]
    if free.any():
        _, inner = reached_endings(restricted(scaled, start, free), None, start[free][None])
        assert sorted(inner.tolist()) == sorted(reached[:, free].tolist())


@given(nets(most=7, symmetric=True, ties=("keep", "on", "off"), updates=("synchronous",)))
def test_synchronous_cycles_of_symmetric_nets_have_one_or_two_states(net):
    assert {len(end) for end in whole(net).attractors} <= {1, 2}


@pytest.mark.parametrize("tie", TIES)
@pytest.mark.parametrize(("low", "scale"), [(0, 1), (-1, 1), (-1, 10**30)])
def test_the_grid_of_a_larger_net_follows_the_unit_rule(tie, low, scale, monkeypatch):
    monkeypatch.setattr(moves, "CHUNK", 512)
    net = random_net(11, 5, tie=tie, low=low, symmetric=False, scale=scale)
    flips, _ = moves.flips_and_ties(net)
    assert (flips == encode(net.unstable(decode(np.arange(2**11), 11, low)))).all()


@pytest.mark.parametrize("tie", ["keep", "coin"])
def test_forward_and_backward_solutions_agree_on_a_larger_net(tie, monkeypatch):
    monkeypatch.setattr(endings, "_BATCH_STATES", 256)
    monkeypatch.setattr(chains, "_CACHED_NODES", 16)
    found = all_endings(random_net(10, 2, tie=tie), None)
    shares = found.shares()
    assert len(shares) > 1 and sum(shares) == 1
    numerators, denominator = found.chances(1)
    assert Fraction(numerators.sum(), denominator << 10) == shares[1]


@pytest.mark.parametrize("has_offsets", [False, True])
@pytest.mark.parametrize("blocks", [(tuple(range(11)),), tuple(zip(range(11)))])
def test_the_basins_of_a_larger_net_are_those_of_its_runs(blocks, has_offsets, monkeypatch):
    monkeypatch.setattr(flow, "CHUNK", 96)
    net = random_net(11, 3, low=-1, symmetric=False)
    net = replace(net, offsets=net.offsets * has_offsets, tie="keep")
    found = all_endings(net, blocks)
    following = encode(moves.moves(net, blocks, decode(np.arange(2**11), 11, -1)).signs)
    for _ in range(11):
        following = following[following]
    for number, (nodes, share) in enumerate(zip(found.attractors, found.shares(), strict=True)):
        inside = np.isin(following, nodes)
        assert (found.basin(number)[0] == inside).all()
        assert share == Fraction(int(inside.sum()), 2**11)
    assert sum(found.shares()) == 1


def test_the_last_digit_of_huge_weights_decides_a_move():
    huge = 10**40
    weights = np.array([[0, huge + 1, -huge], [0, huge, 0], [0, 0, huge]], object)
    for offset, rises in ((0, True), (-1, False), (-2, False)):
        net = IntegerNet(weights, np.array([offset, 0, 0], object), -1, "keep")
        assert len(reached_endings(net, None, np.array([[-1, 1, 1]]))[1]) == 1 + rises


def test_a_shift_register_has_a_cycle_for_each_necklace():
    ring = IntegerNet(np.roll(np.eye(12, dtype=np.int64), 1, axis=0), np.zeros(12, int), -1, "keep")
    assert len(all_endings(ring, (tuple(range(12)),)).attractors) == 352


@pytest.mark.parametrize(("size", "blocks"), [(22, None), (27, (tuple(range(27)),))])
def test_too_many_units_are_refused(size, blocks):
    with pytest.raises(LimitError, match="from one state"):
        all_endings(random_net(size, 1), blocks)


def test_a_step_with_too_many_coins_is_refused():
    net = random_net(70, 1, tie="coin", spread=0)
    tied = replace(net, offsets=0 * net.offsets)
    with pytest.raises(LimitError, match="another tie rule"):
        reached_endings(tied, (tuple(range(70)),), np.ones((1, 70), np.int8))


def test_a_first_denominator_that_falls_short_is_raised():
    """A run down a ladder of 60 rungs leaves it at each with the probability 6/7."""
    rungs, exits = 60, list(range(61, 67))
    targets = [node for rung in range(rungs) for node in (rung + 1, *exits)]
    ladder = Digraph(np.array([7] * rungs + [0] * 7), np.array(targets))
    foot = sum(Fraction(1, 7**steps) for steps in range(rungs + 1)) / len(ladder)
    assert Chain(ladder, whole=7).shares() == [foot, *[(1 - foot) / 6] * 6]


@pytest.mark.parametrize("tie", ["keep", "on"])
def test_synchronous_successors_without_offsets(tie):
    weights = np.random.default_rng(1).integers(-2, 3, (12, 12), np.int64)
    net = IntegerNet(weights, np.zeros(12, np.int64), -1, tie)
    states = decode(np.arange(2**12), 12, -1)
    expected = encode(np.where(net.unstable(states), -states, states))
    assert (synchronous_successors(net) == expected).all()
