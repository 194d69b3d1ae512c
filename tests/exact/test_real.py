"""Certified numbers survive pickling, and their closed forms read back as themselves."""

import copy
import operator
import pickle
import subprocess
import sys
from fractions import Fraction
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hopmap.errors import LimitError
from hopmap.exact.arithmetic import PRIME
from hopmap.exact.real import applied, exp, simplest
from hopmap.read.numbers import read_written
from hopmap.text.values import closed_form

RATIONALS = st.fractions(Fraction(1, 6), 3, max_denominator=6)
OPERATIONS = st.sampled_from((operator.add, operator.mul, operator.truediv))
POSITIVE = st.recursive(
    RATIONALS | RATIONALS.map(exp) | RATIONALS.map(lambda power: exp(-power)),
    lambda inner: st.builds(operator.call, OPERATIONS, inner, inner),
    max_leaves=5,
)
NUMBERS = st.builds(operator.sub, POSITIVE, POSITIVE)


@given(NUMBERS)
def test_a_closed_form_reads_back_as_the_number(value):
    assert read_written(str(closed_form(value))).value == value


def test_like_terms_are_collected():
    e = exp(1)
    assert str(closed_form((e + e) / (2 + e + e))) == "e/(1 + e)"
    assert str(closed_form(1 / (1 + e) / 3 + 1 / (3 + 3 * e) - 1)) == "-1 + 2/(3(1 + e))"
    assert closed_form(sum(exp(k) for k in range(60))) is None


def test_a_closed_form_is_printed_without_sympy():
    program = (
        "import sys; from hopmap.exact.real import exp; "
        "from hopmap.text.values import closed_form; "
        "str(closed_form(1 / (1 + exp(2)))); sys.exit('sympy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@given(NUMBERS)
def test_a_pickled_number_is_exactly_itself(value):
    assert pickle.loads(pickle.dumps(abs(value) ** 2)) == value * value
    assert copy.deepcopy(value) == value


def test_a_sum_deeper_than_the_stack_is_pickled():
    long = sum(exp(Fraction(k % 7, 3)) for k in range(1500))
    assert pickle.loads(pickle.dumps(long)) - long == 0


def test_a_deep_formula_is_evaluated_from_its_known_parts():
    sums = list(accumulate(exp(Fraction(1, 3)) for _ in range(3000)))
    for count in (1500, 3000, 10):
        assert sums[count - 1] == count * exp(Fraction(1, 3))


@given(POSITIVE)
def test_a_logarithm_equals_itself_and_no_other(value):
    logarithm = applied("log", value)
    assert pickle.loads(pickle.dumps(logarithm)) == logarithm == applied("log", value)
    assert logarithm <= applied("log", value) != applied("atan", value)
    assert logarithm != applied("log", value + Fraction(1, 10**100))


def test_an_identity_of_logarithms_is_undecided_and_never_false():
    with pytest.raises(LimitError):
        assert applied("log", 4) == 2 * applied("log", 2)


@given(NUMBERS)
def test_equal_numbers_hash_alike(value):
    one = 1 / (1 + exp(1)) + 1 / (1 + exp(-1))
    assert len({value, value * one, pickle.loads(pickle.dumps(value))}) == 1
    assert {one / 3**40, one - 1, exp(-(10**6))} == {Fraction(1, 3**40), 0, 1 / exp(10**6)}


@pytest.mark.parametrize("gap", [exp(-300), exp(-(10**6)), Fraction(1, PRIME**2)])
def test_numbers_too_near_for_the_first_balls_are_ordered(gap):
    chance = 1 / (1 + exp(-(10**7)))
    assert chance - gap < chance < 1
    assert chance - gap != chance


def test_a_speck_beside_terms_that_cancel_is_not_written_out():
    speck = exp(1) - exp(1) + exp(-(10**12))
    assert simplest(speck) is speck
