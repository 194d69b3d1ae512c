"""Named mistakes. Each planted answer is a stated value, or comes from the oracle."""

import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import hopmap
from hopmap.asks.question import evaluate
from hopmap.marking import verdicts
from hopmap.marking.attempts import Answer
from hopmap.marking.mistakes import MISTAKES
from hopmap.marking.verdicts import Judge, Search
from tests.asks.samples import evaluations
from tests.course.classes import exam_text, guess
from tests.marking.planted import PLANTED, TIE_UNSTATED, truth_of
from tests.strategies import nets


def check(network, ask, answer, **keys):
    truth = truth_of(network, ask, keys)
    return Judge(truth).verdict(Answer(truth, answer))


@pytest.mark.parametrize(("causes", "network", "ask", "keys", "answer"), PLANTED)
def test_a_planted_mistake_is_named(causes, network, ask, keys, answer):
    result = check(network, ask, answer, **keys)
    assert result.verdict == "wrong"
    assert set(causes.split()) <= set(result.causes)
    assert not any(re.search(r"\{[a-z]|\$", note) for note in result.notes)
    told = " ".join(str(note.for_student) for note in result.remarks)
    assert not re.search(r"\b(tie|update|firing|scale|clip|score|energy_form) =", told)
    assert not any(cause in told for cause in result.causes if "-" in cause and "self" not in cause)


def test_every_cause_is_planted_and_documented():
    page = (Path(__file__).parents[2] / "docs" / "verdicts.md").read_text(encoding="utf-8")
    first_cells = re.findall(r"^\| (`.*?) \|", page.partition("## Causes")[2], re.MULTILINE)
    documented = set(re.findall(r"`([a-z-]+)`", " ".join(first_cells)))
    planted = {cause for row in PLANTED for cause in row[0].split()}
    assert {mistake.cause for mistake in MISTAKES} <= planted == documented


@given(nets(least=2), st.data())
def test_the_oracles_fields_with_negated_thresholds_are_named(net, data):
    assume(any(net.thresholds))
    state = data.draw(st.sampled_from(net.states()))
    mistaken = replace(net, thresholds=[-t for t in net.thresholds])
    answer = [mistaken.field(state, unit) for unit in range(len(state))]
    network = hopmap.Hopfield(units=net.units, weights=net.weights, thresholds=net.thresholds)
    assert "threshold-sign" in hopmap.check(network, "field", state=state, answer=answer).causes


def test_every_mistake_can_be_tried_in_every_ask_and_is_found_again():
    tried = 0
    for truth in evaluations()[::3]:
        judge = Judge(truth)
        for mistake in judge.search.mistakes:
            for attempt in judge.search.wrong((mistake,))[:1]:
                text = truth.ask.kind_of(attempt.value).show(attempt.value, truth.style(8))
                result = judge.verdict(Answer(truth, text))
                if result.verdict != "wrong" or isinstance(truth.value, bool):
                    continue
                if re.fullmatch(r"\(0(, 0)*\)", text):  # A row of zeros shows no work.
                    assert not result.explanations, truth.question.label
                else:
                    assert mistake.cause in result.causes, (truth.question.label, text)
                    tried += 1
    assert tried > 150


def test_a_row_of_zeros_gets_no_cause():
    network = hopmap.Hopfield(units="binary", weights="0 1; 1 0", thresholds=[1, 2])
    assert hopmap.check(network, "field", state="00", answer="0 0").causes == ()


def test_no_cause_is_said_plainly():
    result = check("hebb", "energy", "123.4", state="+++++")
    assert (result.causes, result.notes) == ((), ("No known mistake gives this answer.",))


def test_a_yes_or_no_gets_a_reason_but_no_cause():
    result = check("tenths", "stable", "yes", state="011")
    assert not result.causes
    assert result.notes[0] == "Unit 3 has the field -0.2, so it turns off."


def test_a_small_state_gets_a_hedged_cause_and_a_long_decimal_a_firm_one():
    small = check("tenths", "step", "111", state="011", unit=1)
    long = check("tenths", "firing", "0.6900", state="011", unit=3, temperature=0.25)
    assert small.notes[1].startswith("perhaps tie-rule")
    assert long.notes[0].startswith("exponent-sign")


@pytest.mark.parametrize(
    ("network", "ask", "keys", "answer", "note"),
    [
        ("tenths", "stable_states", {}, "010 111", "100 is missing. The fields (0.1, -0.3, -0.3)"),
        (
            "tenths",
            "ground_states",
            {},
            "000",
            "000 does not belong. Its energy is 0, not -0.2",
        ),
        ("tenths", "basin", {"to": "010"}, "010 111", "111 does not belong. Where it ends: 111"),
        ("tenths", "attractors", {}, "011", "{011} does not belong. 011 can move to 010"),
        ("one", "spurious", {}, "none", "-+- is missing. The negative of a stored pattern"),
        ("one", "spurious", {}, "+-+ -+-", "+-+ does not belong. It is stored on purpose"),
        (
            "bam",
            "stable_states",
            {},
            "+++ ++",
            "(+++, ++) does not belong. Unit x3 has the field -2",
        ),
        (
            "one",
            "weights",
            {},
            "0 -1 1; -1 0 5; 1 -1 0",
            "The entry for row 2, column 3 should be -1",
        ),
        (
            "tenths",
            "transition",
            {"state": "011"},
            "011: 2/3, 010: 1/4",
            "The entry for 010 should be 1/3",
        ),
    ],
)
def test_a_wrong_entry_is_pointed_to(network, ask, keys, answer, note):
    assert any(line.startswith(note) for line in check(network, ask, answer, **keys).notes)


def test_each_faulty_item_of_a_set_is_named_once():
    notes = check("tenths", "stable_states", "000 001 011 101 110 111").notes
    assert [" ".join(notes).count(state) for state in ("100", "000", "101", "110")] == [1] * 4
    assert "Also wrongly included: 101 and 110." in notes


def test_a_held_unit_is_no_reason_for_instability():
    network = hopmap.Hopfield(
        units="binary", weights="0 2 -1; 2 0 1; -1 1 0", thresholds=[5, 0.5, 2], clamp="1**"
    )
    assert hopmap.check(network, "stable_states", answer="100").notes[:2] == (
        "110 is missing. The fields (1.5, -2) change no unit.",
        "100 does not belong. Unit 2 has the field 1.5, so it turns on.",
    )
    for ask in ("stable_states", "attractors", "ground_states"):
        (note, *_) = hopmap.check(network, ask, answer="110, 010").notes
        assert "does not belong. These units are held" in note


def test_guesses_rarely_get_a_cause(tmp_path):
    rng, results = random.Random(5), []
    for size in (3, 5):
        (tmp_path / "exam.toml").write_text(exam_text(rng, size))
        problem = hopmap.load(tmp_path / "exam.toml")
        for question in problem.questions:
            judge = Judge(truth := evaluate(problem.network, question))
            results += [judge.verdict(Answer(truth, guess(rng, truth))) for _ in range(10)]
    wrong = [result for result in results if result.verdict == "wrong"]
    named = [result for result in wrong if result.explanations]
    firm = [result for result in named if not any("perhaps" in note for note in result.notes)]
    assert len(wrong) > 300
    assert len(named) < 0.2 * len(wrong)
    assert len(firm) < 0.02 * len(wrong)


def test_a_search_that_is_cut_short_says_so_and_still_decides_depends(monkeypatch):
    monkeypatch.setattr(verdicts, "OPERATIONS", 0)
    assert "too large" in check("hebb", "energy", "12.5", state="+++++").notes[-1]
    network = hopmap.Hopfield(**TIE_UNSTATED)
    assert hopmap.check(network, "step", state="011", unit=1, answer="111").verdict == "depends"


def test_harmless_lists_the_mistakes_that_a_question_cannot_show():
    assert "threshold-sign" in Search(truth_of("tenths", "energy", {"state": "000"})).harmless()
    assert Search(truth_of("tenths", "energy", {"state": "110"})).harmless() == []


def test_a_design_does_not_depend_on_how_weights_are_learned():
    assert Search(truth_of("one", "storable", {})).harmless() == []


def test_the_likeliest_cause_comes_first():
    result = check("tenths", "energy", "-0.4", state="111")
    assert result.causes == ("energy-no-half", "threshold-ignored")


def test_a_missing_entry_that_would_be_set_is_the_reason_for_instability():
    result = check("one", "stable", "yes", state="+?+")
    assert result.notes[0] == "Unit 2 has the field -2, so it turns off."
