"""Reading answers and giving verdicts."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopmap
from hopmap.asks.catalogue import every_ask
from hopmap.exact.real import fixed
from hopmap.marking.attempts import Answer
from hopmap.marking.verdicts import Judge, judge
from hopmap.text.style import Locale
from tests.asks.samples import evaluations
from tests.marking.planted import TIE_UNSTATED, WARM, truth_of

THIRD = ("tenths", "transition", {"state": "011", "to": "010"})
FIELDS = ("tenths", "field", {"state": "011"})
STATE = ("one", "step", {"state": "+-+", "unit": 1})
SET = ("tenths", "stable_states", {})
RUN = ("tenths", "trajectory", {"state": "011", "update": "sequential"})
PIECES = [
    *"0101+-?*()[]{},;:. \n/^%=<>|&'\"\\$eTak²½٣\x00−→",
    *("exp(", "ln(", "1e999", "9^9^9", "e^e^e^", "1e-4000", "0.5", "1/0", "0^-1", "w12", "t1"),
    *("and", "tie", "none", "nan", "min(", "\\frac{", "weights=", "9" * 30, "x" * 3000),
]


def verdict(question, answer, **keys):
    network, ask, arguments = question
    return judge(truth_of(network, ask, arguments | keys), answer).verdict


@pytest.mark.parametrize(
    ("question", "expected", "answers"),
    [
        (THIRD, "correct", ["1/3", "⅓", "2/6", "P = 1/3 ≈ 0.3", r"$\frac{1}{3}$", "1/3 (0.33)"]),
        (THIRD, "rounded", ["0,33", "33 %", ".3", "0.33.", "1 - 0.67 = 0.33", "0·33", "3.3e-1"]),
        (THIRD, "rounded", ["0.33333333333333337", "0.33 (33%)"]),
        (THIRD, "rounded", ["P = 0,333 (33,3 %)", "0.33 (1/3)", "cca 0,33", "about 33 %"]),
        (THIRD, "unreadable", ["1 -2/3", "1/6 (2)", "0.33 (0.67)"]),
        (THIRD, "unreadable", ["P <= 1/3", "1/3 = 0.5", "P = 0 or P = 1/3", "-E = 3", "1·5"]),
        (("tenths", "stable", {"state": "011"}), "correct", ["není", "No, it isn't stable"]),
        (("tenths", "stable", {"state": "011"}), "unreadable", ["ne, je stabilní", "ne, nebo ano"]),
        (STATE, "correct", ["#.#", "#/./#"]),
        (SET, "correct", ["1. 010 2. 100 3. 111", "010, 100 und 111", "### #.. .#."]),
        (STATE, "unreadable", ["s3 s2 s1 = 101"]),
        (FIELDS, "unreadable", ["h(2) = 0, h(1) = 0.7, h(3) = -0.2"]),
        (SET, "unreadable", ["[0 1 0; 1 0 0; 1 1 1]'"]),
        (("tenths", "stable", {"state": "111"}), "unreadable", ["Yes, not stable", "yes (or no)"]),
        (THIRD, "wrong", ["0.30", "0.34", "0", "33", "33/100"]),
        (THIRD, "unreadable", ["", "a third", "0.(3)", "x = 1, y = 1/3", "1/0", "0.3 0.4"]),
        (("tenths", "transition", WARM), "correct", ["1/(3*(1+e^-0.8))", "σ(0,2/T)/3"]),
        (FIELDS, "correct", ["(0; 0,7; −0,2)", "0,0.7, -0.2", "h = (0, 0.7, -0.2)^T"]),
        (FIELDS, "correct", ["h1 = 0, h2 = 0.7, h3 = -0.2", "0\n0.7\n-0.2", "0, 0.7 and -0.2"]),
        (FIELDS, "unreadable", ["0 0.7", "h2 = 0.7, h1 = 0, h3 = -0.2"]),
        (STATE, "correct", ["(1,-1,1)", "101", "s' = <1, −1, 1>", "+-+.", "●○●"]),
        (STATE, "unreadable", ["+-", "(1, 0, -1)", "stable"]),
        (("one", "weights", {}), "correct", ["0 -1 1; -1 0 -1; 1 -1 0", "0;-1;1;-1;0;-1;1;-1;0"]),
        (("one", "weights", {}), "unreadable", ["-1.5", "-1 1 -1", "0 -1 1; -1 0 -1"]),
        (SET, "correct", ["{010, 111, 100}", "S = {010,100, 111}", "010, 100 a 111."]),
        (SET, "correct", ["(0,1,0)(1,0,0)(1,1,1)", "[0 1 0; 1 0 0; 1 1 1]"]),
        (SET, "wrong", ["none", "{}", "010"]),
        (RUN, "correct", ["011, 011, 010", "011 -> 011 -> 011 -> 010"]),
        (("tenths", "stable", {"state": "111"}), "correct", ["yes", "Ano.", "it is stable"]),
        (("tenths", "stable", {"state": "011"}), "correct", ["ne", "unstable", "No, unit 3 flips"]),
        (
            ("tenths", "stable", {"state": "011"}),
            "correct",
            ["Ne, není", "no (h3 < 0)", "nestabilni"],
        ),
        (("tenths", "stable", {"state": "011"}), "unreadable", ["no, yes", "no idea"]),
        (("tenths", "stable_count", {}), "correct", ["3", "3 states", "n = 3"]),
        (("tenths", "transition", {"state": "011"}), "rounded", ["P(010) = 33 %, P(011) = 2/3"]),
        (
            ("pair", "recall", {"state": "+-", "update": "synchronous"}),
            "correct",
            ["cycle +- ↔ -+"],
        ),
        (("pair", "recall", {"state": "+-", "update": "synchronous"}), "unreadable", ["cycle"]),
    ],
)
def test_answers_as_students_type_them(question, expected, answers):
    assert {answer: verdict(question, answer) for answer in answers} == dict.fromkeys(
        answers, expected
    )


def test_the_unknown_a_is_no_word():
    network = hopmap.Hopfield(units="binary", weights="0 a; 1 0", thresholds=[1, 0])
    assert hopmap.check(network, "field", state="11", answer="(-1 + a , 1)").verdict == "correct"
    assert hopmap.check(network, "field", state="11", answer="( a - 1, 1)").verdict == "correct"


def test_rounding_does_not_reward_a_guess():
    assert verdict(THIRD, "0.3", decimals=2) == "wrong"
    assert verdict(FIELDS, "0 0.7 -0.2", decimals=2) == "correct"
    assert verdict(THIRD, "0.4", tolerance="1/15") == "rounded"
    assert verdict(THIRD, "0.401", tolerance="1/15") == "wrong"
    small = hopmap.Hopfield(units="binary", weights="0 0.04; 0.04 0")
    assert hopmap.check(small, "field", state="11", unit=1, answer="0.0").verdict == "wrong"
    assert hopmap.check(small, "energy", state="11", answer="0.0").verdict == "rounded"


@given(st.fractions(-5, 5, max_denominator=400), st.integers(1, 3), st.integers(-2, 2))
def test_a_decimal_passes_if_and_only_if_it_is_within_half_its_last_place(value, places, slip):
    network = hopmap.Hopfield(units="binary", weights=[[0]], thresholds=[value])
    text = fixed(value + Fraction(slip, 10**places), places)
    result = hopmap.check(network, "energy", state="1", answer=text)
    assert result.passes == (abs(Fraction(text) - value) <= Fraction(1, 2 * 10**places))


def test_an_unstated_convention_is_named_both_ways():
    network = hopmap.Hopfield(**TIE_UNSTATED)
    other, own = (
        hopmap.check(network, "step", state="011", unit=1, answer=s) for s in ("111", "011")
    )
    assert (other.verdict, other.causes) == ("depends", ("tie-rule",))
    assert other.notes == ("It is right under tie = on, which the problem does not state.",)
    assert own.notes == ("It relies on tie = keep, which the problem does not state.",)


def test_two_unstated_conventions_combine():
    network = hopmap.Hopfield(units="bipolar", patterns=["+-"])
    result = hopmap.check(network, "weights", answer="1/2 -1/2; -1/2 1/2")
    assert (result.verdict, result.causes) == ("depends", ("diagonal", "scale"))


def test_an_answer_for_the_fractions_behind_rounded_decimals_depends():
    truth = truth_of("pair", "field", {"state": "++", "unit": 1})
    weights = hopmap.Hopfield(units="bipolar", weights="0 1/3; 1/3 0")
    network = replace(truth.network, unrounded=weights)
    assert judge(replace(truth, network=network), "1/3").verdict == "depends"
    assert judge(truth, "1/3").verdict == "wrong"


def test_a_large_search_is_not_repeated_for_a_right_answer():
    network = hopmap.Hopfield(units="bipolar", patterns=["+-" * 11], scale=1, diagonal="zero")
    (note,) = hopmap.check(network, "stable_count", answer=2).notes
    assert note.startswith("It may rely on tie = keep")


def test_the_samples_cover_every_ask():
    assert {truth.ask.name for truth in evaluations()} == {ask.name for ask in every_ask()}


@pytest.mark.parametrize("comma", [False, True])
def test_what_is_printed_reads_back_as_right(comma):
    for truth in evaluations():
        if (truth.network.kind, truth.ask.name) != ("continuous", "trajectory"):  # Numerical.
            for printed in (truth.kind.show, truth.kind.plain):
                text = printed(truth.value, truth.style(locale=Locale(asks_for_comma=comma)))
                assert Answer(truth, text).compare(truth.value).is_right, truth.question.label


def test_no_text_crashes_a_verdict():
    rng, verdicts = random.Random(1), set()
    for truth in evaluations():
        judge, right = Judge(truth), truth.kind.show(truth.value, truth.style())
        for _ in range(6):
            noise, cut = (
                "".join(rng.choices(PIECES, k=rng.randint(1, 4))),
                rng.randint(0, len(right)),
            )
            text = rng.choice([noise, right[:cut] + noise + right[cut + 1 :]])
            verdicts.add(judge.compare(Answer(truth, text)).verdict)
    assert verdicts >= {"unreadable", "wrong"}


def test_no_text_is_run(tmp_path):
    code = f"__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch()"
    assert {judge(truth, code).verdict for truth in evaluations()[::4]} == {"unreadable"}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("temperature", "verdict"), [("0.72", "rounded"), ("0.8", "wrong")])
def test_an_entry_of_a_table_may_lack_its_final_zero(temperature, verdict):
    """The unit is on with the probability 0.1996, or else 0.2227."""
    net = hopmap.Hopfield(units="binary", weights=[[0]], thresholds=[1])
    keys = {"state": "1", "temperature": temperature, "decimals": 2}
    assert hopmap.check(net, "transition", answer="0: 0,8; 1: 0,2", **keys).verdict == verdict


def test_a_design_may_be_typed_in_the_order_of_its_boxes():
    net = hopmap.Hopfield(units="binary", size=3, patterns=["110", "001"])
    assert hopmap.check(net, "design", answer="1 -1 -1 0 0 -1").verdict == "correct"
    assert hopmap.check(net, "design", answer="-1 1 -1 0 0 -1").verdict == "wrong"
