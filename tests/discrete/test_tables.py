"""Whole tables as one question: energies, levels, arrows, and the energies along a run."""

from collections import Counter
from fractions import Fraction
from itertools import cycle, islice
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopmap
from hopmap.asks.blanks import blank_of
from hopmap.marking.attempts import Answer
from hopmap.marking.carrying import Response, judged
from hopmap.marking.verdicts import Judge
from tests.marking.planted import truth_of
from tests.strategies import UPDATES, nets

NET = hopmap.example("three-units-three-temperatures").network
PAIR = hopmap.Hopfield(units="bipolar", weights={"w12": 1}, tie="keep")
ENERGIES = "0 0.7 -0.2 0 -0.1 0.2 0.2 0"
SLIPPED = "0 0.7 -0.2 -0.3 -0.1 0.2 0.2 0"


def marks(*answers):
    """Return one student's judgements. Each answer follows its ask and arguments."""
    paper = []
    for ask, keys, text in answers:
        truth = truth_of("tenths", ask, keys)
        judge, answer = Judge(truth), Answer(truth, text)
        paper.append(Response(judge, answer, judge.compare(answer)))
    return judged(paper)


@given(nets(), st.sampled_from(["standard", "no-half", "goodness"]))
def test_energies_and_levels_are_those_of_the_single_states(net, form):
    network = hopmap.Hopfield(**net.keys(), energy_form=form, constant="1/3")
    expected = {text: hopmap.energy(network, text) for text in map(net.text, net.states())}
    assert list(hopmap.energies(network).items()) == list(expected.items())
    levels = hopmap.levels(network)
    assert levels == Counter(expected.values())
    assert list(levels) == sorted(levels, reverse=form == "goodness")


@given(nets())
def test_each_rank_has_the_states_of_its_level(net):
    network, levels = hopmap.Hopfield(**net.keys()), sorted({*map(net.energy, net.states())})
    for rank, level in enumerate(levels, 1):
        expected = [net.text(state) for state in net.states() if net.energy(state) == level]
        assert hopmap.ground_states(network, rank) == expected
    with pytest.raises(hopmap.InputError, match=f"has {len(levels)} level"):
        hopmap.ground_states(network, len(levels) + 1)


@pytest.mark.parametrize("units", ["binary", "bipolar"])
def test_a_rank_is_found_past_the_size_that_is_tabulated(units):
    rng = Random(1)
    weights = {f"w{i}_{j}": rng.randint(-3, 3) for i in range(1, 16) for j in range(i + 1, 16)}
    network = hopmap.Hopfield(units=units, weights=weights, biases=[rng.randint(-2, 2)] * 15)
    table = hopmap.energies(network)
    third = sorted(set(table.values()))[2]
    assert hopmap.ground_states(network, 3) == [x for x in table if table[x] == third]


@given(nets(updates=UPDATES))
def test_the_arrows_are_the_moves_between_two_states(net):
    moves = [(at, to) for at in net.states() for to in sorted(net.row(at)) if to != at]
    expected = [tuple(map(net.text, move)) for move in moves]
    network = hopmap.Hopfield(**net.keys())
    assert hopmap.arrows(network) == expected
    typed = ", ".join(f"{at} -> {to}" for at, to in expected) or "none"
    assert hopmap.check(network, "arrows", answer=typed).verdict == "correct"


@given(nets(ties=("keep", "on", "off"), updates=("sequential",)), st.integers(0, 6))
def test_run_energies_follow_each_update(net, steps):
    state, expected = (start := net.states()[-1]), []
    for unit in islice(cycle(net.order), steps):
        (state,) = (to for to, p in net.update_unit(state, unit, net.chance_on).items() if p)
        expected.append(net.energy(state))
    assert hopmap.run_energies(hopmap.Hopfield(**net.keys()), net.text(start), steps) == expected


def test_run_energies_that_a_coin_decides_are_refused():
    network = hopmap.Hopfield(units="binary", weights={"w12": 1}, biases=[0, -0.5], tie="coin")
    with pytest.raises(hopmap.InputError, match="a coin decides"):
        hopmap.run_energies(network, "00", update="sequential")


@pytest.mark.parametrize(
    "answer",
    [
        "-+ -> --, -+ -> ++, +- -> --, +- -> ++",
        "-+->--; -+->++; +-->--; +-->++",
        "-+ → --, ++\n+- → --, ++\n++ → ++",
        "{-+, +-} => {--, ++}",
        "(-1, 1) → (-1, -1), (-1, 1) → (1, 1), (1, -1) → (-1, -1) and (1, -1) → (1, 1).",
        "01 --> 00 -> 00; 01 -> 11; 10 -> 00; 10 -> 11; 11 -> stays",
        ["-+ -> --", ["-+", "++"], "+- -> {--, ++}"],
        {"-+": ["--", "++"], "+-": "--, ++", "++": []},
    ],
)
def test_arrows_are_read_as_people_write_them(answer):
    assert hopmap.check(PAIR, "arrows", answer=answer).verdict == "correct"


def test_a_state_with_no_arrow_is_unreadable():
    assert hopmap.check(PAIR, "arrows", answer="-+, ++").verdict == "unreadable"


def test_the_blank_of_the_arrows_has_a_box_for_every_state():
    blank = blank_of(hopmap.check(PAIR, "arrows").truth)
    answer = blank.answer(["-", "--, ++", "{++; --}", "stays"])
    assert hopmap.check(PAIR, "arrows", answer=answer).verdict == "correct"


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("-1/3: 2, 1/3: 2", "correct"),
        ("0.33: 2; -0.33: 2", "rounded"),
        ("0.33: 1; 1/3: 2; -1/3: 2", "wrong"),
        ("-1/3: 2", "wrong"),
    ],
)
def test_a_level_may_be_rounded(answer, verdict):
    network = hopmap.Hopfield(units="bipolar", weights={"w12": "1/3"})
    assert hopmap.check(network, "levels", answer=answer).verdict == verdict


@pytest.mark.parametrize("answer", ["0.2, 0, 0", "0.7, 0.2, 0, 0"])
def test_run_energies_may_begin_with_the_start(answer):
    result = hopmap.check(NET, "run_energies", state="001", update="sequential", answer=answer)
    assert result.verdict == "correct"


@pytest.mark.parametrize(
    ("cause", "ask", "keys", "answer"),
    [
        ("energy-sign", "energies", {}, "0 -0.7 0.2 0 0.1 -0.2 -0.2 0"),
        ("energy-no-half", "energies", {}, "0 0.7 -0.2 -0.5 -0.1 -0.2 0.7 -0.4"),
        ("threshold-ignored", "energies", {}, "0 0 0 -0.5 0 -0.4 0.5 -0.4"),
        ("energy-sign", "levels", {}, "0.2: 1, 0.1: 1, 0: 3, -0.2: 2, -0.7: 1"),
        ("energy-sign", "run_energies", {"state": "001", "update": "sequential"}, "-0.2 0 0"),
    ],
)
def test_a_mistake_in_a_table_is_named(cause, ask, keys, answer):
    assert cause in marks((ask, keys, answer))[0].causes


def test_mistakes_in_the_arrows_are_named():
    true = hopmap.arrows(NET)
    for cause, arrows in {
        "energy-sign": [(to, at) for at, to in true],
        "tie-rule": [*true, ("011", "111")],
        "synchronous": hopmap.arrows(NET, update="synchronous"),
    }.items():
        assert cause in marks(("arrows", {}, arrows))[0].causes


def test_a_table_earns_what_its_entries_would():
    assert marks(("energies", {}, SLIPPED))[0].share == Fraction(5, 6)


@pytest.mark.parametrize(
    ("ask", "keys", "answer"),
    [
        ("ground_states", {}, "011"),
        ("ground_states", {"rank": 2}, "010"),
        ("levels", {}, "-0.3: 1, -0.2: 1, -0.1: 1, 0: 2, 0.2: 2, 0.7: 1"),
        ("partition", {"temperature": 1}, "7.810"),
        ("stationary", {"temperature": 1, "state": "011"}, "0.173"),
        ("run_energies", {"state": "001", "order": [2, 1, 3]}, "-0.3, -0.3, -0.2"),
        (
            "arrows",
            {},
            "000 -> 010, 100; 001 -> 000, 011, 101; 010 -> 011; 101 -> 100, 111; "
            "110 -> 010, 100, 111; 111 -> 011",
        ),
    ],
)
def test_own_energies_are_carried(ask, keys, answer):
    assert marks(("energies", {}, SLIPPED), (ask, keys, answer))[1].verdict == "carried"
    assert marks(("energies", {}, ENERGIES), (ask, keys, answer))[1].verdict == "wrong"


def test_an_own_run_is_carried_into_its_energies():
    keys = {"state": "001", "update": "sequential"}
    paper = ("trajectory", keys, "101, 111, 110"), ("run_energies", keys, "0.2, 0, 0.2")
    assert marks(*paper)[1].verdict == "carried"


@pytest.mark.parametrize(
    ("network", "count"),
    [
        (hopmap.Hopfield(units="binary", size=10), 45),
        (hopmap.Hopfield(units="binary", weights="0 1 0; 1 0 2; 0 2 0"), 3),
        (hopmap.Hopfield(units="binary", weights="0 1 0; 2 0 2; 0 2 0"), 6),
        (hopmap.Hopfield(units="bipolar", patterns=["++-"], diagonal="keep"), 6),
        (hopmap.BAM(units="bipolar", pairs=[["++-", "+-+"]]), 9),
        (hopmap.Maxnet(epsilon=0.1, inputs=[1, 2, 3, 4]), 6),
        (hopmap.Continuous(weights="0 1; 1 0"), 1),
    ],
    ids=lambda value: getattr(value, "kind", ""),
)
def test_connections(network, count):
    assert hopmap.connections(network) == count
