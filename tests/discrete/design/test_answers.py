import pickle
from fractions import Fraction

import pytest
import sympy
import z3
from hypothesis import given, settings
from hypothesis import strategies as st

import hopmap
from hopmap.discrete.design.answers import SYSTEM
from hopmap.discrete.design.family import Family
from hopmap.discrete.design.search import Goal
from hopmap.marking.verdicts import judge
from hopmap.text.style import Locale
from tests.design_oracle import meets, solvable, states_of

FREE = hopmap.Hopfield(units="binary", size=3)
SHARED = hopmap.Hopfield(
    units="binary", weights={"w12": "a", "w13": "2*a", "w23": -0.5}, thresholds=["t", 0.1, "t"]
)
ONE_SYMBOL = hopmap.Hopfield(units="binary", weights={"w12": "a"}, thresholds=[1, -1])
PAIR = ["010", "111"]


def verdict(network, ask, answer, **keys):
    result = hopmap.check(network, ask, answer=answer, **keys)
    return f"{result.verdict}: {' '.join(map(str, result.notes))}"


def test_the_system_comes_as_text_latex_and_sympy():
    system = hopmap.inequalities(FREE, ["101"])
    w12, w13, w23, t1, t2, t3 = sympy.symbols("w12 w13 w23 t1 t2 t3")
    assert system == ["w13 > t1", "w12 + w23 < t2", "w13 > t3"]
    assert system.latex()[1] == "w_{12} + w_{23} < t_{2}"
    assert system.sympy() == [w13 > t1, w12 + w23 < t2, w13 > t3]


def test_the_general_solution_is_the_textbook_one():
    assert hopmap.general_solution(FREE, PAIR) == [
        "w13 > 0",
        "w12 and w23 free",
        "w12 < t1 < w12 + w13",
        "t2 < min(0, w12 + w23)",
        "w23 < t3 < w13 + w23",
    ]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("w13>t1,w12+w23<t2,w13>t3", "correct"),
        ("θ₁ < W31; 0,5 w_{12} + 0,5 w_{2,3} − t2/2 < 0 and w13 - theta3 > 0", "correct"),
        ("w13 > max(t1, t3)\nw12 + w23 < t2\n2 w13 ≥ t1 + t3", "correct"),
        ("w12, w13 and w23 are free; t1 < w13; t2 > w12 + w23; t3 < w13", "correct"),
        ("w13 > t1; w12 + w23 < t2", "wrong: The inequality w₁₃ - θ₃ > 0 is missing"),
        (
            "w13 >= t1; w12 + w23 < t2; w13 > t3",
            "wrong: The inequality w₁₃ - θ₁ > 0 must be strict",
        ),
        ("w13 > t1; w12 + w23 > t2; w13 > t3", "wrong: “w12 + w23 > t2” does not follow"),
        ("impossible", "wrong"),
        ("w14 > t1", "unreadable: unknown name 'w14'"),
        ("w13 + t1", "unreadable"),
        ("w13*w12 > t1", "unreadable"),
        ("", "unreadable"),
    ],
)
def test_systems_are_compared_by_their_solutions(answer, expected):
    assert verdict(FREE, "inequalities", answer, patterns=["101"]).startswith(expected)


def test_a_mistake_does_not_hide_in_a_contradictory_system():
    keys = {"patterns": ["010", "011"]}
    assert verdict(FREE, "inequalities", "w23 < t3 < w23", **keys).startswith("correct")
    assert verdict(FREE, "inequalities", "w12 < 0 < w12", **keys).startswith("unreadable")
    assert verdict(FREE, "inequalities", "w23 < t3", **keys).startswith("wrong")


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.booleans()), max_size=9))
def test_equivalence_agrees_with_z3(sums):
    values = {name: z3.Real(name) for name in FREE.symbols}
    w12, w13, w23, t1, t2, t3 = (values[name] for name in Family(FREE).names)
    true = [t1 - w12, -t2, t3 - w23, w12 + w13 - t1, w12 + w23 - t2, w13 + w23 - t3]
    claims = [true[i] + true[j] > 0 if strict else true[i] >= 0 for i, j, strict in sums]
    claims += [row > 0 for row in true[len(sums) // 3 :]]
    same = not solvable(z3.And(claims) != z3.And([row > 0 for row in true]))
    found = verdict(FREE, "inequalities", list(map(str, claims)), patterns=PAIR)
    assert found.startswith("correct" if same else "wrong")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({"weights": {"w12": 0.5, "w13": 0.4, "w23": 0.1}, "thresholds": [0.7, -0.2, 0.4]}, "corr"),
        ("weights = { w13 = 2 }, thresholds = [1, -1, 1]", "correct"),
        ("w13=0,5, θ1=0,25, θ2=-1, θ3=1/4", "correct"),
        ("W = [0 0 2; 0 0 0; 2 0 0]; biases = (-1, 1, -1)", "correct"),
        (
            "w13 = 2, t1 = 3, t2 = -1, t3 = 1",
            "wrong: In the state 111, unit 1 needs w₁₂ + w₁₃ - θ₁ > 0, but its field is -1.",
        ),
        (
            "w13 = 2, t1 = 1, t3 = 1",
            "wrong: In the state 010, unit 2 needs -θ₂ > 0, but its field is 0. A tie",
        ),
        (
            "weights = 0 0 2; 0 0 0; 3 0 0, thresholds = 1 -1 1",
            "wrong: The value of w₃₁ must be w₁₃ = 2, not 3",
        ),
        (
            "weights = 1 0 2; 0 0 0; 2 0 0, thresholds = 1 -1 1",
            "wrong: The value of w₁₁ must be 0, not 1",
        ),
        (False, "wrong: Such a network exists"),
        ("weights = 0 1; 1 0", "unreadable"),
        ("w13 = 2, w31 = 3", "unreadable"),
        ("w14 = 2", "unreadable"),
        ("weights = 0 a a; a 0 a; a a 0", "unreadable"),
        ("1 2 3", "unreadable"),
    ],
)
def test_any_valid_design_is_right_and_a_fault_is_named(answer, expected):
    assert verdict(FREE, "design", answer, patterns=PAIR, strict=True).startswith(expected)


@given(st.data(), st.booleans())
def test_a_design_is_marked_as_the_oracle_marks_it(data, only):
    family = Family(FREE)
    values = {name: data.draw(st.integers(-2, 2)) for name in family.names}
    stable = [s for s in PAIR if meets(Goal(FREE, [s]), values, [s])]
    patterns = stable or [data.draw(states_of(FREE))]
    is_valid = meets(Goal(FREE, patterns, only), values, patterns)
    found = verdict(FREE, "design", values, patterns=patterns, only=only, strict=True)
    assert found.startswith("correct" if is_valid else "wrong")


def test_a_partly_known_network_constrains_the_design():
    design = hopmap.design(SHARED, ["111"], unstable=["000"])
    assert design["weights"][1][2] == Fraction(-1, 2)
    assert design["weights"][0][2] == 2 * design["weights"][0][1]
    assert hopmap.stable(design.network, "111") and not hopmap.stable(design.network, "000")
    assert verdict(SHARED, "design", "a = 1, t = 0", patterns=["111"]).startswith("correct")
    answer = {"weights": {"w12": 1, "w13": 1}, "thresholds": [0, 0.1, 0]}
    assert "w₁₃ must be 2a = 2, not 1" in verdict(SHARED, "design", answer, patterns=["111"])
    assert hopmap.storable(FREE, ["010"]) and not hopmap.storable(SHARED, ["010"])


def test_an_answer_may_choose_its_own_hidden_bits():
    network = hopmap.Hopfield(units="binary", size=4, hidden=[4])
    parity = ["000", "011", "101", "110"]
    other = hopmap.design(network, ["0001", "0110", "1010", "1100"])
    assert other.network.patterns != hopmap.design(network, parity).network.patterns
    assert verdict(network, "design", other, patterns=parity).startswith("correct")


def test_intervals_are_compared_point_by_point():
    network = hopmap.Hopfield(units="binary", weights={"w12": "a"}, thresholds=[1, -1], tie="keep")
    right = "a < 1: {01}; a = 1: {01, 11}; a > 1: {11}"
    assert verdict(network, "stable_intervals", right).startswith("correct")
    by_state = {"a <= 1": ["01"], "a ≥ 1": ["11"]}
    assert verdict(network, "stable_intervals", by_state).startswith("correct")
    assert "at a = 1. Missing: 01" in verdict(network, "stable_intervals", "a<1: 01; a>=1: 11")
    assert verdict(ONE_SYMBOL, "stable_intervals", "a<1: 01; a>=1: 11").startswith("depends")


@pytest.mark.parametrize("comma", [False, True])
@pytest.mark.parametrize(
    ("network", "ask", "keys"),
    [
        *(
            (network, ask, {"patterns": patterns})
            for ask in ("inequalities", "general_solution", "design")
            for network, patterns in [
                (FREE, PAIR),
                (FREE, ["010", "011"]),
                (SHARED, ["111", "000"]),
            ]
        ),
        (hopmap.Hopfield(units="bipolar", size=10), "inequalities", {"patterns": ["+-" * 5]}),
        (hopmap.Hopfield(units="bipolar", size=10), "design", {"patterns": ["+-" * 5, "+" * 10]}),
        (
            hopmap.Hopfield(units="binary", weights="0 a; a 0", biases=[0.5, -1]),
            "stable_intervals",
            {},
        ),
    ],
)
def test_a_printed_value_reads_back_as_correct(network, ask, keys, comma):
    truth = hopmap.check(network, ask, **keys).truth
    style = truth.style(locale=Locale(asks_for_comma=comma))
    for printed in (
        truth.value,
        truth.kind.show(truth.value, style),
        truth.kind.plain(truth.value, style),
    ):
        assert verdict(network, ask, printed, **keys).startswith("correct")


def test_the_working_shows_the_numbers_or_the_proof():
    assert "w₁₂ + w₁₃ - θ₁ > 0" in repr(hopmap.explain(FREE, "design", patterns=PAIR))
    assert "No. The states 010 and 011 differ" in repr(
        hopmap.explain(FREE, "storable", patterns=["010", "011"])
    )
    assert "a - 1  a + 1  a ≥ 1" in repr(hopmap.explain(ONE_SYMBOL, "stable_intervals"))


PIECES = [*"<>=≤,;:()[]{}+-*/ \n01?", "w12", "t1", "a", "min", "free", " and ", "weights", "2e"]
STATED = hopmap.Hopfield(units="binary", weights={"w12": "a"}, patterns=["11"], tie="keep")
TRUTHS = [hopmap.check(STATED, ask).truth for ask in ("inequalities", "design", "stable_intervals")]


@settings(max_examples=80)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_no_text_crashes_the_readers(text):
    for truth in TRUTHS:
        assert judge(truth, text).verdict in ("correct", "wrong", "unreadable")


def test_hidden_units_are_added_to_the_question_and_to_its_answer():
    parity = {"patterns": ["000", "011", "101", "110"], "only": True}
    assert not hopmap.storable(FREE, **parity) and hopmap.storable(FREE, hidden=1, **parity)
    found = hopmap.design(FREE, hidden=1, **parity)
    assert verdict(FREE, "design", dict(found), hidden=1, **parity).startswith("correct")
    assert verdict(FREE, "design", "w14 = 1", hidden=1, **parity).startswith("wrong: In the state")


def test_weights_that_play_no_part_are_said_to_play_none(run):
    assert "Only the network's size and coding" in run("ask storable --patterns 010 111").stderr
    assert "size and coding" not in hopmap.check(SHARED, "storable", patterns=PAIR).truth.statement


@pytest.mark.parametrize(
    ("ask", "answer"),
    [
        ("design", "w13 = w31 = 2, t1 = t3 = 1, t2 = -1"),
        ("design", "w₁₃ = 2 and t1 = 1 and t2 = -1 and t3 = 1."),
        ("design", "w13 = 2, b1 = -1, b2 = 1, b3 = -1"),
        (
            "general_solution",
            r"w12, w23 ∈ ℝ; t1 ∈ (w12, w12 + w13); \theta_{2} < \min\{0, w_{12} + w_{23}\}; "
            "t3 in (w23, w13 + w23)",
        ),
    ],
)
def test_answers_as_students_write_them(ask, answer):
    assert verdict(FREE, ask, answer, patterns=PAIR).startswith("correct")


def test_a_design_is_held_against_a_students_own_inequalities():
    truth = hopmap.check(SHARED, "design", patterns=["111"]).truth
    kind, context = truth.kind, truth.context
    own = SYSTEM.read("a < 0; t > 2*a", context)
    assert kind.solves(kind.read("a = -1, t = -1", context), own, context)
    assert not kind.solves(kind.read("a = -1, t = -2", context), own, context)
    assert not kind.solves(None, own, context)
    assert kind.solves(None, SYSTEM.read("a < t < a", context), context)
    assert SYSTEM.solves(SYSTEM.read("a < min(0, t/2)", context), own, context)
    assert not SYSTEM.solves(SYSTEM.read("a < 0", context), own, context)


@pytest.mark.parametrize(
    ("ask", "answer", "patterns", "expected"),
    [
        ("inequalities", "2w₁₃ − 2ϑ₁ > 0 a w₁₂ + w₂₃ − ϑ₂ < 0 a w₁₃ > ϑ3", ["101"], "correct"),
        ("inequalities", "w12, w23 libovolné; w13 > t1; w12 + w23 < t2; w13 > t3", ["101"], "corr"),
        ("inequalities", "w13 > t1 or w12 + w23 < t2 or w13 > t3", ["101"], "unreadable"),
        ("inequalities", "w13 > t1 nebo w12 + w23 < t2 nebo w13 > t3", ["101"], "unreadable"),
        ("inequalities", "w13 ≠ t1", ["101"], "unreadable"),
        ("design", "w₁₃ = 2 a θ₁ = 1 a θ₂ = −1 a θ₃ = 1", PAIR, "correct"),
        ("design", "Nelze.", ["010", "011"], "correct"),
        ("general_solution", "неможливо", ["010", "011"], "correct"),
    ],
)
def test_answers_in_the_courses_languages(ask, answer, patterns, expected):
    assert verdict(FREE, ask, answer, patterns=patterns).startswith(expected)


def test_a_proof_of_impossibility_compares_by_value():
    proof = hopmap.design(FREE, ["010", "011"])
    assert proof == hopmap.design(FREE, ["010", "011"]) == pickle.loads(pickle.dumps(proof))
    assert proof != hopmap.design(FREE, ["110", "111"])


@pytest.mark.parametrize(
    ("ends", "expected"),
    [("(-∞, w13)", "correct"), ("(-∞, w13]", "wrong"), ("(0, w13)", "wrong"), ("(w13)", "unread")],
)
def test_the_brackets_of_an_interval_say_whether_it_has_its_ends(ends, expected):
    answer = f"t1 ∈ {ends}; w12 + w23 < t2; w13 > t3"
    assert verdict(FREE, "inequalities", answer, patterns=["101"], strict=True).startswith(expected)
