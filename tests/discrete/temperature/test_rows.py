"""`transition` at several temperatures, as one table."""

from fractions import Fraction

import pytest

import hopmap
from hopmap.asks.blanks import blank_of
from hopmap.asks.question import evaluate, read_question
from hopmap.marking.attempts import Answer
from hopmap.marking.carrying import Response, judged
from hopmap.marking.verdicts import Judge, judge

NET = hopmap.Hopfield(
    units="binary", weights={"w12": -0.8, "w13": 0.3, "w23": 0.5}, thresholds=[-0.2, -0.1, 0.7]
)
COLD = "011: 2/3, 010: 1/3"
MILD = "001: 0.028, 010: 0.230, 011: 0.665, 111: 0.077"
HOT = "001: 0.118, 010: 0.183, 011: 0.557, 111: 0.142"


def asked(**keys):
    raw = {"ask": "transition", "state": "011", "temperature": [0, 0.25, 1], **keys}
    return evaluate(NET, read_question(raw, NET))


def rows(cold=COLD, mild=MILD, hot=HOT):
    return f"T = 0: {cold}; T = 0.25: {mild}; T = 1: {hot}"


def marks(*paper):
    responses = []
    for truth, raw in paper:
        own, answer = Judge(truth), Answer(truth, raw)
        responses.append(Response(own, answer, own.compare(answer)))
    return judged(responses)


@pytest.mark.parametrize("temperature", [[0, 0.25, 1], "0 1/4 1", "0; 0,25; 1", "0,0.25,1"])
def test_each_row_is_that_of_its_temperature(temperature):
    table = hopmap.transition(NET, "011", temperature=temperature)
    assert list(table) == [0, Fraction(1, 4), 1]
    assert all(row == hopmap.transition(NET, "011", temperature=t) for t, row in table.items())


@pytest.mark.parametrize("temperature", [[], [0, "T"], [1, 1], [0, -1]])
def test_a_faulty_list_is_refused(temperature):
    with pytest.raises(hopmap.InputError, match="temperature"):
        asked(temperature=temperature)


@pytest.mark.parametrize(
    "answer",
    [
        rows(),
        f"T=1 {{{HOT}}}\nT=0 {{{COLD}}}\nT=0,25 {{{MILD}}}",
        f"{COLD}\n{MILD}\n{HOT}",
        {"0": COLD, "T = 0.25": MILD, "1": [0, 0.118, 0.183, 0.557, 0, 0, 0, 0.142]},
    ],
)
def test_the_table_is_read_as_people_write_it(answer):
    assert judge(asked(), answer).verdict == "rounded"


@pytest.mark.parametrize("keys", [{}, {"to": "010"}])
def test_what_is_printed_or_filled_in_reads_back(keys):
    truth = asked(**keys)
    blank, style = blank_of(truth), truth.style()
    filled = blank.answer([box.kind.show(box.value, style) for box in blank.boxes])
    for answer in (
        truth.kind.show(truth.value, style),
        truth.kind.plain(truth.value, style),
        filled,
    ):
        assert judge(truth, answer).verdict.is_right
    assert len(blank.rows) == 3


def test_a_clamp_holds_in_every_row():
    truth = asked(clamp="0**")
    assert truth.value[0] == {"010": Fraction(1, 2), "011": Fraction(1, 2)}
    assert blank_of(truth).columns[1:] == ["000", "001", "010", "011"]


def test_a_row_that_is_left_out_costs_its_entries():
    assert judge(asked(), f"T = 0.25: {MILD}; T = 1: {HOT}").share == Fraction(8, 10)


@pytest.mark.parametrize(
    ("cause", "answer"),
    [
        ("chance-shared", rows(cold="010: 1")),
        (
            "stay-omitted",
            rows("010: 1/3", MILD.replace(" 011: 0.665,", ""), HOT.replace(" 011: 0.557,", "")),
        ),
        ("temperature-ignored", rows(mild=HOT)),
        (
            "exponent-sign",
            rows(
                COLD,
                "001: .306, 010: .103, 011: .335, 111: .256",
                "001: .215, 010: .150, 011: .443, 111: .191",
            ),
        ),
    ],
)
def test_a_mistake_is_named_in_the_rows_that_have_it(cause, answer):
    assert cause in judge(asked(), answer).causes


def test_a_mistake_costs_its_first_entry_and_less_in_the_others():
    (result,) = marks((asked(), rows(mild=HOT)))
    assert (result.share, result.repeated) == (Fraction(6, 10), Fraction(3, 10))


def test_an_own_firing_probability_is_carried_into_its_row():
    firing = asked(ask="firing", unit=1, temperature=1)
    hot = "001: 0.118, 010: 0.183, 011: 0.599, 111: 0.1"
    assert marks((firing, "0.3"), (asked(), rows(hot=hot)))[1].verdict == "carried"
