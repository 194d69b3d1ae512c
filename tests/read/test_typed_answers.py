"""Answers as students type them."""

from fractions import Fraction

import pytest

import hopmap
from hopmap.discrete.bam.network import stored_pair
from hopmap.errors import InputError
from hopmap.exact.states import Coding
from hopmap.read import answers
from hopmap.read.words import using
from hopmap.text.style import Notation

THIRD = Fraction(1, 3)


def number(raw):
    return answers.read_number(raw, symbols=["t1", "w12", "k"]).value


def state(raw):
    return answers.read_answered_state(raw, Coding.BINARY, 3)


def table(raw):
    return answers.read_table(raw, state, number, lambda _: None, start="101")


def matrix(raw):
    return answers.read_answered_matrix(raw, number, (3, 3))


def numbers(raw):
    return answers.read_list(raw, number, of_numbers=True)


@pytest.mark.parametrize(
    ("read", "meant", "texts"),
    [
        (number, Fraction("0.00425"), ["4.25*10**-3", "4.25 e-3", "4,25 E -3", "4,25.10^-3"]),
        (number, Fraction("0.00425"), ["4.25·10⁻³", "приблизно 0,00425", "４．２５ｅ－３"]),
        (lambda text: str(number(text)), "t1 - 2*w12", ["θ₁ − 2w₁₂", r"\vartheta_1 - 2 w_{21}"]),
        (answers.read_count, 1024, ["1,024", "1 024 stavů", "1.024", "2^10", "1024 states"]),
        (answers.read_unit_number, 2, ["2. neuron", "vzor 2", "y₂", "druhý", "the 2nd unit"]),
        (
            answers.read_unit_number,
            2,
            ["2-й нейрон", "образ №2", "vzor číslo 2", "ξ²", "druhý pár"],
        ),
        (answers.read_yes_or_no, False, ["ні", "nie je stabilný", "Ne, není stabilní"]),
        (
            state,
            "110",
            ["（1，1，－1）", "＋＋－", "(1; 1; −1)", "●●○", "sgn(2; 1; -3) = (1; 1; -1)"],
        ),
        (number, Fraction("0.00425"), ["4,25е-3", "4,25х10^-3", "P: 0.00425", "„0,00425“"]),
        (lambda text: answers.read_number(text).decimals, 5, ["4.25*(10**-3)", "10^-3*4.25"]),
        (state, "110", ["s1 = 1, s2 = 1, s3 = -1"]),
        (numbers, [1, -2], ["h1: 1, h2: -2", "1/2*(2, -4)", "h = (3; -6)/3"]),
        (table, {"001": THIRD, "100": THIRD}, ["P(001) = P(100) = 1/3 = 0.33"]),
        (numbers, [1, -2], ["ξ1 = 1; ξ2 = -2", "h = W·s = (1; -2)", "1 та -2"]),
        (lambda text: answers.read_set(text, state), {"001", "111"}, ["001 i 111", "001 і 111"]),
        (
            lambda text: answers.read_set(text, state),
            {"001", "111"},
            ["001, 111 (E = -0,3)", "stavy 001 a 111", "stable states: 001 (E=1), 111 (E=2)"],
        ),
        (
            matrix,
            [[0, 2, 0], [2, 0, 0], [0, 0, 0]],
            ["w12=2; w13=0", "w₂₁ = w₁₂ = 2", "w(1,2)=2", "w12: 2", "ｗ１２≈２"],
        ),
        (
            table,
            {"001": THIRD, "101": 2 * THIRD},
            [
                "101→001: 1/3; 101 -> 101: 2/3",
                "P(001|101) = 1/3, P(101 → 101) = 2/3",
                "001: 1/3; zůstane: 2/3",
                "101 ⟶ 001: 1/3; 101-->101: 2/3",
                "001 (1/3), 101 (2/3)",
                "001 → 1/3; 101→101 2/3",
                "→001: 1/3; →101: 2/3",
            ],
        ),
    ],
)
def test_what_has_one_meaning_is_read(read, meant, texts):
    assert [read(text) for text in texts] == [meant] * len(texts)


@pytest.mark.parametrize(
    ("read", "texts"),
    [
        (number, ["sgn(4) = 1", "1/(1+e-0.8)", "2 e-0.8", "1,09.5", "1.25ᵏ", "2 3"]),
        (
            number,
            ["4.25 e - 3", "4.25*10-3", "4.2*10^-3 (0.4%)", "0.5 = 0.1", "0.9, but about 0.1"],
        ),
        (state, ["s1 = 1, s3 = 1, s2 = -1"]),
        (numbers, ["sgn(4;-4) = (1;-1)"]),
        (
            table,
            [
                "111→001: 1/3",
                "111→001 1/3; 111→101 2/3",
                "001 - 1/3; 101 - 2/3",
                "001: 1/3; 001: 1/3",
            ],
        ),
        (matrix, ["w14 = 1", "w12 = 1; w12 = 2"]),
        (answers.read_unit_number, ["1 or 2", "1.5", "-1", "not 2", "neuron"]),
    ],
)
def test_what_has_two_or_none_is_refused(read, texts):
    for text in texts:
        with pytest.raises(InputError):
            read(text)


def test_three_digits_after_a_comma_keep_both_readings():
    written = answers.read_number("1,099")
    assert (written.value, written.also.value) == (Fraction("1.099"), 1099)
    assert answers.read_number("0,099").also is None


def test_a_dash_or_not_knowing_is_a_blank():
    assert all(
        map(
            answers.is_blank, [None, " ", "–", "?", "I don’t know", "Nevím.", "nevím :(", "не знаю"]
        )
    )
    assert not any(map(answers.is_blank, [0, "0", "---", "no", "none"]))


def test_arrows_in_a_key_are_a_move_or_a_cycle():
    def ends(raw):
        return answers.read_table(
            raw, lambda key: answers.read_set(key, state), number, lambda _: None
        )

    for text in ("110 ↔ 001: 1", "110 <-> 001: 1", "110 → 001 → 110: 1"):
        assert ends(text) == {frozenset(["110", "001"]): 1}
    with pytest.raises(InputError, match="a move or a cycle"):
        ends("110 → 001: 1")


def test_words_may_name_a_stored_pair():
    bam = hopmap.BAM(units="binary", pairs=[["10", "1"], ["01", "0"]])
    named = [stored_pair(text, bam) for text in ("první pár", "pair 2", "pair 3", "2", "10 1")]
    assert named == [*bam.pairs, None, None, None]
    assert hopmap.basin(bam, to="první pár") == hopmap.basin(bam, to=["10", "1"])


def test_a_course_has_its_own_symbols():
    with using(Notation({"threshold": "β", "weight": "J"})):
        assert str(number("β₁ - J₁₂")) == "t1 - w12"
        assert matrix("J12 = 2")[1][0] == 2
    with pytest.raises(InputError):
        number("β₁")
