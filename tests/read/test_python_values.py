from fractions import Fraction

import numpy as np
import pytest

import hopmap
from hopmap.errors import InputError
from hopmap.exact.real import Real, exp
from hopmap.read.numbers import read_written

NET = hopmap.example("three-units-three-temperatures").network


@pytest.mark.parametrize("state", ["-+-", (0, 1, 0), "○●○", (np.False_, np.True_, np.False_)])
def test_a_table_takes_a_state_in_any_notation(state):
    assert hopmap.transition(NET, "011")[state] == Fraction(1, 3)


def test_a_table_gives_0_only_for_a_state_of_the_network():
    row = hopmap.transition(NET, "011")
    assert row["111"] == 0
    with pytest.raises(InputError, match="4 units"):
        row["0110"]


def test_a_number_in_a_list_is_one_unit():
    with pytest.raises(InputError, match="cannot read"):
        hopmap.energy(NET, [0, 11])


def test_a_certified_number_takes_a_float_as_its_shortest_decimal():
    chance = hopmap.transition(NET, "011", "010", 0.25)
    assert 0.2299 < chance < 0.23
    assert chance / chance * np.int64(3) / 10 == 0.3


def test_float_and_repr_of_a_costly_number_take_the_first_precision():
    tried = []
    long_sum = Real(lambda way: tried.append(way.bits) or way.exp(Fraction(1)), costly=True)
    assert float(long_sum / exp(1)) == pytest.approx(1)
    assert repr(long_sum * 10**9) == "≈2.718282e9"
    assert tried == [64]


@pytest.mark.parametrize("formula", ["log(e)", "cos(0)", "atanh(0) + 1"])
def test_functions_that_closed_forms_hold_are_read(formula):
    assert read_written(formula).value.digits(6) == "1.000000"


@pytest.mark.parametrize("formula", ["1e9999999999 x", "cos(a)", "atanh(1)"])
def test_a_formula_without_a_value_is_bad_input(formula):
    with pytest.raises(InputError, match="cannot read"):
        read_written(formula)
