from fractions import Fraction

import mpmath
import pytest
from flint import fmpz
from hypothesis import given
from hypothesis import strategies as st

from hopmap.errors import HopmapError, InputError
from hopmap.exact.arithmetic import PRIME
from hopmap.exact.real import Real, exp, fixed
from hopmap.exact.states import Coding
from hopmap.read.numbers import read_rational, read_written
from hopmap.read.states import read_state
from hopmap.text.style import Locale, Style

FRACTIONS = st.fractions(-50, 50, max_denominator=1000)


def logistic(x):
    return 1 / (1 + exp(-Fraction(x)))


@pytest.mark.parametrize(
    ("text", "value", "decimals"),
    [
        ("0.50", Fraction(1, 2), 2),
        ("−0,2", Fraction(-1, 5), 1),
        ("33 %", Fraction(33, 100), 2),
        ("2E-12", Fraction(2, 10**12), 12),
        ("1.5 × 10^-3", Fraction(3, 2000), 4),
        ("7", 7, None),
        ("2/6", Fraction(1, 3), None),
        ("-2^2 + 3(1 + 1)/4", Fraction(-5, 2), None),
        ("1/(1+e^-0,8)", logistic("0.8"), None),
        ("e^{0.8}/(1 + exp(4/5))", logistic("0.8"), None),
        ("(1 + tanh(0.4))/2", logistic("0.8"), None),
    ],
)
def test_numbers_as_people_type_them(text, value, decimals):
    written = read_written(text)
    assert (written.value, written.decimals) == (value, decimals)


@pytest.mark.parametrize(
    "text",
    [
        *("9**9**9", "1e999999999", "exp(exp(exp(99)))", "1/0", "1/(e - exp(1))", "ln(-1)", ""),
        *("__import__('os')", "1/3(1+2)", "(" * 3000 + "1", "(a+b+c)^999", "2 3"),
    ],
)
def test_what_is_huge_ambiguous_or_code_is_refused(text):
    with pytest.raises(HopmapError):
        read_written(text)


@given(FRACTIONS, st.booleans(), st.booleans())
def test_a_printed_rational_reads_back(value, decimal, comma):
    assert (
        read_rational(Style(decimal=decimal, locale=Locale(asks_for_comma=comma)).number(value))
        == value
    )


@given(FRACTIONS, st.integers(0, 40))
def test_digits_agree_with_mpmath(power, decimals):
    with mpmath.workdps(120):
        true = 1 / (1 + mpmath.exp(-mpmath.mpf(power.numerator) / power.denominator))
        nearest = int(mpmath.floor(true * 10**decimals + 0.5))
    assert Fraction(fixed(logistic(power), decimals)) == Fraction(nearest, 10**decimals)


def test_halves_round_away_from_zero_only_when_they_are_halves():
    one, tiny = logistic(3) + logistic(-3), exp(-(10**6))
    values = (one / 8, -one / 8, one / 8 - tiny, -tiny)
    assert [fixed(value, 2) for value in values] == ["0.13", "-0.13", "0.12", "0.00"]


def test_equality_without_a_closed_form():
    def opaque(power):
        return Real(lambda way: 1 / (1 + way.exp(-Fraction(power))), closed=False)

    assert opaque("1/3") + opaque("-1/3") == 1
    assert opaque(400) != 1
    assert fmpz(PRIME).is_prime()
    assert fmpz(PRIME // 2).is_prime()


def test_a_huge_value_gets_an_exponent():
    assert fixed(exp(10**6), 3) == "3.033e434294"


@pytest.mark.parametrize(
    "raw", ["011", "-++", "○●●", "(-1, 1, 1)", "[−1 +1 +1]ᵀ", "-1.0;1.0;1.0", [0, 1, 1], "0 1 1"]
)
def test_states_are_read_alike(raw):
    assert read_state(raw, Coding.BINARY, 3) == "011"


@pytest.mark.parametrize("raw", ["021", "0.5 1 1", [2, 1, 1], "01", "0-+", "0?1"])
def test_what_is_not_a_state_is_refused(raw):
    with pytest.raises(InputError):
        read_state(raw, Coding.BINARY, 3)
