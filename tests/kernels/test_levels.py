from collections import Counter
from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st

from hopmap.errors import LimitError
from hopmap.kernels import boltzmann, landscape
from hopmap.kernels.boltzmann import boltzmann_sum, energy_levels
from hopmap.kernels.landscape import ground_states
from tests.chain_oracle import integer_net
from tests.kernels.dense import all_states, build, queens, random_net
from tests.strategies import nets

EDGES = [1, 2**3, 2**11, 2**27, 2**53, 2**57, 2**63, 10**400]


@pytest.fixture
def no_shortcut(monkeypatch):
    for module in (boltzmann, landscape):
        monkeypatch.setattr(module, "FEW_UNITS", 2)


@given(nets(least=3, most=5), st.dictionaries(st.integers(0, 2), st.booleans()))
def test_levels_equal_the_oracle(net, clamped):
    integers, scale = integer_net(net)
    states = [s for s in net.states() if all((s[i] == 1) == on for i, on in clamped.items())]
    expected = sorted(Counter(2 * scale * net.energy(state) for state in states).items())
    assert list(energy_levels(integers, clamped).items()) == expected
    with patch.object(boltzmann, "FEW_UNITS", 2):
        assert list(energy_levels(integers, clamped).items()) == expected


@given(nets(least=3, most=5))
def test_ground_states_equal_the_oracle(net):
    lowest = min(map(net.energy, net.states()))
    expected = [[v == 1 for v in state] for state in net.states() if net.energy(state) == lowest]
    integers, _ = integer_net(net)
    assert ground_states(integers).tolist() == expected
    with patch.object(landscape, "FEW_UNITS", 2):
        assert ground_states(integers).tolist() == expected


@pytest.mark.parametrize("largest", EDGES)
@pytest.mark.parametrize("low", [0, -1])
def test_levels_and_ground_states_at_the_edges_of_integer_types(no_shortcut, largest, low):
    net = random_net(11, 1, largest, noise=1, low=low, symmetric=False)
    states = all_states(net)
    energies = net.doubled_energies(states)
    assert energy_levels(net) == Counter(energies.tolist())
    assert ground_states(net).tolist() == (states[energies == energies.min()] > 0).tolist()


@pytest.mark.parametrize("largest", [3, 10**9, 10**17, 10**400])
@pytest.mark.parametrize("coldness", [Fraction(1, 10**6), Fraction(1, 3), 40, 10**6])
@pytest.mark.parametrize("bits", [64, 256])
def test_boltzmann_sums_are_enclosed_tightly(no_shortcut, monkeypatch, largest, coldness, bits):
    monkeypatch.setattr(boltzmann, "ROWS", 3)
    net = random_net(8, 1, largest, noise=largest, low=-(bits == 64), symmetric=False)
    rate, states = Fraction(coldness, largest), all_states(net)
    energies = net.doubled_energies(states[states[:, 2] == 1]).tolist()
    for moment in (0, 1):
        with ctx.workprec(2000):
            terms = (
                e**moment * (arb(-e * rate.numerator) / rate.denominator).exp() for e in energies
            )
            truth = sum(terms)
        with ctx.workprec(bits):
            ball = boltzmann_sum(net, rate, {2: True}, moment)
        assert ball.contains(truth)
        assert ball.rel_accuracy_bits() > bits - 45


def test_the_ground_states_of_seven_queens_are_its_forty_solutions():
    assert ground_states(queens(7)).sum(axis=1).tolist() == [7] * 40


def test_limits_are_refused():
    with pytest.raises(LimitError, match="32 free units"):
        energy_levels(random_net(33, 0, 1))
    with pytest.raises(LimitError, match="the limit"):
        ground_states(build(np.zeros((24, 24), int), [0] * 24))
