import numpy as np
import pytest
from hypothesis import given

from hopmap.kernels.integer import (
    IntegerNet,
    all_doubled_energies,
    all_fields,
    all_sums,
    decode,
    encode,
)
from tests.chain_oracle import integer_net
from tests.strategies import nets


@given(nets())
def test_fields_and_energies_of_all_states_equal_the_oracle(net):
    scaled, scale = integer_net(net)
    states = net.states()
    assert decode(np.arange(len(states)), net.size, net.low).tolist() == list(map(list, states))
    assert all_doubled_energies(scaled).tolist() == [2 * scale * net.energy(s) for s in states]
    for unit in range(net.size):
        assert all_fields(scaled, unit).tolist() == [scale * net.field(s, unit) for s in states]


@pytest.mark.parametrize("bits", [40, 46, 47, 48, 50, 53, 56])
def test_the_fields_of_a_large_batch_are_exact_where_floats_would_round(bits):
    dice, size = np.random.default_rng(bits), 64
    weights = dice.integers(2 ** (bits - 1), 2**bits, (size, size)) | 1
    states = dice.integers(0, 2, (2100, size))
    fields = IntegerNet(weights, np.zeros(size, np.int64), 0, "keep").fields(states)
    assert fields[:20].tolist() == (states[:20].astype(object) @ weights.T.astype(object)).tolist()


@pytest.mark.parametrize("size", [1, 63, 64, 200])
def test_codes_survive_a_round_trip_at_any_size(size):
    codes = [0, 1, 2**size - 1, 2 ** (size - 1)]
    assert encode(decode(np.array(codes, object), size, -1)).tolist() == codes
    assert [int(encode(decode(code, size, 0))) for code in codes] == codes


@pytest.mark.parametrize("edge", [2**6, 2**7, 2**14, 2**15, 2**30, 2**31, 2**62, 2**63])
def test_sums_do_not_overflow_at_the_edge_of_a_type(edge):
    for weight in (edge - 1, edge):
        assert all_sums([weight], 0, -1).tolist() == [-weight, weight]
        assert all_sums([-weight], -1, 0).tolist() == [-1, -weight - 1]
