"""Marks: the answer key, partial marks, carried errors, and what goes to review."""

import csv
import json
import math
import random
import re
from concurrent.futures import wait
from contextlib import closing
from dataclasses import replace
from datetime import date
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from openpyxl import Workbook

import hopmap
from hopmap.asks.question import Problem, evaluate, read_question
from hopmap.course.marks import grading
from hopmap.course.problems import problem_text
from hopmap.marking.verdicts import Search
from hopmap.networks.build import build
from hopmap.text.values import as_text
from tests.asks.samples import evaluations
from tests.course.classes import (
    mean_share,
    mistaken,
    shown,
    simulated_marks,
    with_copies,
    with_guesses,
    with_one_slip,
    with_thresholds_added,
    with_trivial_weights,
    write_class,
)
from tests.marking.planted import NETWORKS, PLANTED, SYNCHRONOUS, WARM

SAMPLE, STUDENTS = 10, 3


def problem_of(name, *questions):
    network = build(NETWORKS[name])
    posed = (
        read_question({"ask": ask, **k}, network, i) for i, (ask, k) in enumerate(questions, 1)
    )
    return Problem(network=network, questions=tuple(posed))


def write_csv(rows):
    with Path("class.csv").open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows(rows)
    return "class.csv"


def write_xlsx(rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save("class.xlsx")
    return "class.xlsx"


def marks_of(problem, answers, write=write_csv, **options):
    header = ["student", *(question.id for question in problem.questions)]
    return hopmap.grade(problem, write([header, ["s01", *answers]]), **options).marks


def verdicts(name, *rows):
    """Each row is an ask, its keys and the student's answer."""
    problem = problem_of(name, *(row[:2] for row in rows))
    return " ".join(mark.verdict for mark in marks_of(problem, [row[2] for row in rows]))


def test_the_answer_key_scores_full_marks_in_every_ask():
    by_network = {}
    for truth in evaluations():
        if (truth.network.kind, truth.ask.name) != ("continuous", "trajectory"):  # Numerical.
            by_network.setdefault(truth.network, []).append(truth)
    for network, truths in by_network.items():
        posed = (replace(t.question, id=str(i)) for i, t in enumerate(truths, 1))
        problem = Problem(network=network, questions=tuple(posed))
        marks = marks_of(problem, [shown(truth, truth.value, None) for truth in truths])
        assert [(m.question, m.answer) for m in marks if m.points != 1 or m.review] == []


def test_any_mixture_of_mistakes_is_marked_in_every_ask():
    rng, by_network, seen = random.Random(3), {}, set()
    for truth in evaluations():
        by_network.setdefault(truth.network, []).append(truth)
    for network, truths in by_network.items():
        truths = [t for t in truths if t.ask.gives or t.ask.computed_from]
        truths = sorted(
            rng.sample(truths, min(len(truths), SAMPLE)), key=lambda t: len(t.ask.computed_from)
        )
        posed = tuple(replace(t.question, id=str(i)) for i, t in enumerate(truths, 1))
        searches = list(map(Search, truths))
        rows = [[f"s{i}", *(mistaken(rng, search) for search in searches)] for i in range(STUDENTS)]
        if posed:
            answers = write_csv([["student", *(question.id for question in posed)], *rows])
            marks = hopmap.grade(Problem(network=network, questions=posed), answers).marks
            assert all(0 <= (mark.points or 0) <= 1 for mark in marks)
            assert all(mark.points < 1 for mark in marks if mark.verdict == "wrong")
            seen |= {mark.verdict for mark in marks}
    assert seen >= {"carried", "wrong"}


def test_several_processes_give_the_marks_of_one(monkeypatch):
    problems, rows = {}, [["student", "variant", "1"]]
    for truth in {truth.network: truth for truth in evaluations()}.values():
        name, question = str(len(rows)), replace(truth.question, id="1")
        problems[name] = Problem(network=truth.network, questions=(question,))
        rows.append([f"s{name}", name, "1"])
    alone = grading.grade_class(problems, Path(write_csv(rows)), {})
    monkeypatch.setattr(grading, "_FEWEST_BYTES_TO_SHARE", 0)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    with closing(grading.workers_for(Path("class.csv"))) as workers:
        assert wait(workers.starting).done
        assert grading.grade_class(problems, Path("class.csv"), {}, workers=workers) == alone
    assert len(alone.marks) == len(problems) > 4


@pytest.mark.parametrize("network", sorted(NETWORKS.keys() - {"smooth"}))
def test_each_planted_cause_is_named_in_a_class(network):
    rows = [row for row in PLANTED if row[1] == network]
    problem = problem_of(network, *(row[2:4] for row in rows))
    papers = [[f"s{i}", *[""] * i, row[4]] for i, row in enumerate(rows)]
    grades = hopmap.grade(problem, write_csv([["student", *range(1, len(rows) + 1)], *papers]))
    counted = {row[0] for row in grades.summary()[1].rows}
    for i, row in enumerate(rows):
        assert set(row[0].split()) <= set(grades.students[f"s{i}"][i].causes) & counted


S = {"state": "+-+"}
OWN_WEIGHTS = ("weights", {}, "0 -1 -3; -1 0 -1; -3 -1 0")
LOW_ENERGY = ("energy", {"state": "101"}, "-3")
COLD_FIELDS = ("field", {"state": "011"}, "0 0.7 0.9")
ONE_SIDED = ("weights", {}, "0 -1 3; -1 0 -1; 1 -1 0")
WITH_DIAGONAL = ("weights", {}, "1 -1 1; -1 1 -1; 1 -1 1")
KEY, PROBE = {"x": "+-+"}, {"state": "+++-"}
ONE_SCORE_WEIGHT = ("weights", {}, "0.5 0.5 0.5 -0.5; 0.5 -0.5 -0.5 0.5")
# It lacks those from 110.
OWN_ARROWS = (
    "arrows",
    {},
    "000 -> {100, 010}; 001 -> {101, 011, 000}; 011 -> 010; 101 -> {111, 100}",
)


@pytest.mark.parametrize(
    ("network", "earlier", "later"),
    [
        ("one", OWN_WEIGHTS, ("field", S, "-2 -2 -2")),
        ("one", OWN_WEIGHTS, ("energy", S, "1")),
        ("one", OWN_WEIGHTS, ("stable", S, "no")),
        ("one", OWN_WEIGHTS, ("stable_states", {}, "++- +-- -++ --+")),
        ("bam", ("weights", {}, "2 0; 0 2; 0 -5"), ("field", {"x": "+++"}, "2 -3")),
        ("bam", ("field", {"x": "+-+"}, "-7 -4"), ("step", {"x": "+-+"}, "--")),
        ("bam", ("step", {"x": "+-+"}, "-+"), ("recall", {"x": "+-+"}, "-+- -+")),
        ("tenths", ("thresholds", {}, "-0.1 -0.2 1.7"), ("energy", {"state": "001"}, "1.7")),
        ("tenths", COLD_FIELDS, ("step", {"state": "011", **SYNCHRONOUS}, "011")),
        ("tenths", COLD_FIELDS, ("stable", {"state": "011"}, "yes")),
        ("tenths", COLD_FIELDS, ("energy_change", {"state": "011", "unit": 3}, "0.9")),
        ("tenths", COLD_FIELDS, ("firing", {"state": "011", "unit": 3, "temperature": 1}, "0.711")),
        ("one", ("field", S, "2 -2 9"), ("energy", S, "-6.5")),
        (
            "one",
            ("field", S, "2 -2 -7"),
            ("trajectory", {**S, **SYNCHRONOUS, "steps": 2}, "+--, +-+"),
        ),
        ("one", ("step", {"state": "+++", **SYNCHRONOUS}, "++-"), ("energy", S, "1")),
        ("one", ("step", {**S, **SYNCHRONOUS}, "-+-"), ("recall", {**S, **SYNCHRONOUS}, "-+-")),
        ("one", ("energy", S, "-10"), ("energy_change", {**S, "unit": 1}, "11")),
        ("one", ("stable_states", {}, "+-+ -+- ++-"), ("stable_count", {}, "3")),
        ("one", ("stable_states", {}, "+-+ -+- ++-"), ("spurious", {}, "-+- ++-")),
        (
            "tenths",
            ("firing", {"state": "011", "unit": 3, "temperature": "0.25"}, "0.10"),
            ("transition", WARM, "0.30"),
        ),
        (
            "pair",
            ("partition", {"temperature": 1}, "10"),
            ("stationary", {"state": "++", "temperature": 1}, "0.272"),
        ),
        ("hamming", ("scores", {"state": "+++-"}, "3 7"), ("winner", {"state": "+++-"}, "2")),
        (
            "maxnet",
            ("activations", {"steps": 1}, "0 0.08 0.32 2"),
            ("activations", {"steps": 2}, "0 0 0 1.92"),
        ),
        ("tenths", LOW_ENERGY, ("ground_states", {}, "101")),
        ("tenths", LOW_ENERGY, ("stable_states", {}, "010 101")),
        ("tenths", LOW_ENERGY, ("partition", {"temperature": 1}, "26.73")),
        ("tenths", LOW_ENERGY, ("stationary", {"state": "1**", "temperature": 1}, "0.861")),
        ("tenths", LOW_ENERGY, ("mean_energy", {"temperature": 1}, "-2.25")),
        ("tenths", LOW_ENERGY, ("entropy", {"temperature": 1}, "1.04")),
        ("tenths", LOW_ENERGY, ("barrier", {"state": "101", "to": "111"}, "3")),
        ("bam", ("field", {"x": "+-+"}, "-7 -4"), ("recall", {"x": "+-+"}, "--+ --")),
        (
            "unknown",
            ("inequalities", {"patterns": "10"}, "t1 > 0; w12 < t2"),
            ("design", {"patterns": "10"}, "w12 = 0, t1 = 1, t2 = 1"),
        ),
        ("tenths", ("energy", {"state": "111"}, "-0.4"), ("energy", {"state": "110"}, "0.7")),
        ("tenths", ("transition", WARM, "0.69"), ("transition", {**WARM, "to": "111"}, "0.50")),
        ("one", ONE_SIDED, ("energy", S, "-5")),
        ("one", ONE_SIDED, ("field", S, "2 -2 4")),
        ("one", WITH_DIAGONAL, ("energy_change", {**S, "unit": 1}, "6")),
        ("tenths", COLD_FIELDS, ("field", {"state": "011", "unit": 3}, "0.9")),
        ("tenths", COLD_FIELDS, ("recall", {"state": "011", **SYNCHRONOUS}, "011")),
        ("tenths", COLD_FIELDS, ("recall", {"state": "011"}, "011")),
        ("tenths", COLD_FIELDS, ("stable_states", {}, "010 011 100 111")),
        ("tenths", COLD_FIELDS, ("stable_count", {}, "4")),
        ("tenths", LOW_ENERGY, ("energies", {}, "0 0.7 -0.2 0 -0.1 -3 0.2 0")),
        ("tenths", ("energies", {}, "0 0.7 -0.2 0 -0.1 -3 0.2 0"), LOW_ENERGY),
        ("tenths", OWN_ARROWS, ("stable_states", {}, "010 100 110 111")),
        ("bam", ("field", {**KEY, "unit": 1}, "-7"), ("step", KEY, "--")),
        ("bam", ("field", KEY, "-7 -4"), ("trajectory", KEY, "(+-+ --) -> (--+ --)")),
        ("bam", ("step", KEY, "-+"), ("trajectory", KEY, "(+-+ -+) -> (-+- -+)")),
        ("hamming", ONE_SCORE_WEIGHT, ("scores", PROBE, "4 1")),
        ("hamming", ONE_SCORE_WEIGHT, ("activations", {**PROBE, "steps": 1}, "3.8 0.2")),
        ("hamming", ("biases", {}, "4 4"), ("scores", PROBE, "5 3")),
        ("hamming", ("distances", PROBE, "1 0"), ("winner", PROBE, "2")),
        (
            "hamming",
            ("activations", {**PROBE, "steps": 1}, "2.8 0.7"),
            ("iterations", PROBE, "3 1; 2.8 0.7; 2.66 0.14; 2.632 0"),
        ),
    ],
)
def test_an_error_is_carried_only_for_the_student_who_made_it(network, earlier, later):
    assert verdicts(network, earlier, later) == "wrong carried"
    assert verdicts(network, (*earlier[:2], ""), later) == "blank wrong"


@pytest.mark.parametrize("later", [{"passes": 2}, {}])
def test_the_delta_rule_goes_on_from_own_weights_after_a_pass(later):
    # w13 should be 2. Pass 2 takes 1 from w12 and w23, and pass 3 corrects nothing.
    first, second = "0 1 3; 1 0 1; 3 1 0", ("weights", later, "0 0 3; 0 0 0; 3 0 0")
    assert verdicts("delta", ("weights", {"passes": 1}, first), second) == "wrong carried"
    assert verdicts("delta", ("weights", {"passes": 1}, ""), second) == "blank wrong"
    assert verdicts("delta", ("weights", {"passes": 1}, "0 1; 1 0"), second).endswith(" wrong")


def test_own_weights_fields_and_state_carry_in_a_chain():
    assert (
        verdicts(
            "one",
            OWN_WEIGHTS,
            ("field", {"state": "+++"}, "-4 -2 9"),
            ("step", {"state": "+++", **SYNCHRONOUS}, "--+"),
            ("field", S, "-2 0 4"),
        )
        == "wrong wrong carried carried"
    )


def test_a_question_about_the_same_start_does_not_go_by_a_wrong_end():
    idle = ("step", {"state": "011", "unit": 1}, "111")
    firing = ("firing", {"state": "011", "unit": 3, "temperature": 1}, "0.55")  # Right for 111.
    assert verdicts("tenths", idle, firing) == "wrong wrong"


def test_a_new_mistake_on_own_weights_is_named_and_then_carried():
    problem = problem_of("one", OWN_WEIGHTS[:2], ("energy", {"state": "+++"}), ("energy", S))
    _, first, second = marks_of(problem, ["0 -1 -30.5; -1 0 -1; -30.5 -1 0", "65", "57"])
    assert (first.verdict, first.causes) == ("wrong", ("energy-no-half",))
    assert (second.verdict, second.causes) == ("carried", ("energy-no-half",))


def test_empty_weights_earn_nothing_later():
    assert (
        verdicts("one", ("weights", {}, "0 0 0; 0 0 0; 0 0 0"), ("energy", S, "0")) == "wrong wrong"
    )


def test_empty_fields_earn_nothing_later():
    fields, state = ("field", {"state": "011"}, "0 0 0"), {"state": "011", "unit": 3}
    firing = ("firing", {**state, "temperature": 1}, "0.5")
    assert verdicts("tenths", fields, firing, ("step", state, "011")) == "wrong wrong wrong"


@pytest.mark.parametrize(
    ("own", "ask", "text", "answer", "verdict"),
    [
        ("101", "stable", "", "no", "wrong"),
        ("101", "stable", "Is 010 stable after 1 step?", "no", "wrong"),
        ("101", "stable", "Is it stable?", "no", "carried"),
        ("101", "stable", "Is 010, from question 1, stable?", "no", "carried"),
        ("101", "energy", "", "0.2", "carried"),
        ("000", "energy", "", "0", "wrong"),
        ("000", "energy", "And its energy?", "0", "wrong"),
        ("000", "field", "", "0.1 0.2 -0.7", "wrong"),
        ("110", "field", "", "-0.4 -0.3 0.2", "carried"),
    ],
)
def test_a_filler_follows_from_a_state_only_if_the_sheet_refers_to_it(
    own, ask, text, answer, verdict
):
    run = ("recall", {"state": "011", "order": [1, 2, 3]}, own)
    later = (ask, {"state": "010", "text": text}, answer)
    assert verdicts("tenths", run, later) == f"wrong {verdict}"


def test_a_mistake_that_cost_nothing_is_not_carried():
    free = ("energy", {"state": "111", "points": 0}, "-0.4")
    assert verdicts("tenths", free, ("energy", {"state": "110"}, "0.7")) == "wrong wrong"


def test_two_guesses_do_not_carry_a_mistake_that_is_avoided_elsewhere():
    guesses = [
        ("step", {"state": "010", "unit": 3}, "011"),
        ("step", {"state": "100", "unit": 3}, "101"),
    ]
    assert verdicts("tenths", *guesses) == "wrong carried"
    right = ("field", {"state": "100"}, "0.1 -0.3 -0.3"), ("energy", {"state": "011"}, "0")
    assert verdicts("tenths", *guesses, *right) == "wrong wrong correct correct"


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (("weights", {}, "1 0 0; 0 1 0; 0 0 1"), ("energy", S, "-1.5")),
        (("weights", {}, "0 7 7; 7 0 7; 7 7 0"), ("energy", S, "7")),
        (("field", S, "1 -1 1"), ("energy", S, "-1.5")),
        (("field", S, "7 7 7"), ("energy", S, "-3.5")),
    ],
)
def test_nothing_follows_from_a_filler(earlier, later):
    marks = marks_of(problem_of("one", earlier[:2], later[:2]), [earlier[2], later[2]])
    assert (marks[1].verdict, marks[1].points, marks[1].review) == ("wrong", 0, "")


def test_what_follows_from_a_far_miss_goes_to_review():
    _, mark = marks_of(problem_of("one", ("field", S), ("energy", S)), ["5 7 30", "-14"])
    assert (mark.verdict, mark.points) == ("wrong", 0)
    assert "follows from the answer to 1" in mark.review


def test_what_follows_from_a_slip_that_looks_like_a_filler_goes_to_review():
    problem = problem_of("one", ("weights", {}), ("energy", S))
    _, mark = marks_of(problem, ["0 -1 -1; -1 0 -1; -1 -1 0", "-1"])
    assert (mark.points, "follows from the answer to 1" in mark.review) == (0, True)


@pytest.mark.parametrize("typed", ["1 bod", "1 b.", "1,0 bodu", "1 bodov", "1 бал", "1 point"])
def test_points_may_be_written_in_words_unless_that_could_be_a_count(typed):
    assert verdicts("one", ("energy", S, typed), ("stable_states", {}, typed)) == "marked marked"
    assert verdicts("one", ("stable_count", {}, typed)) != "marked"


def test_what_follows_from_too_many_fields_goes_to_review():
    problem = problem_of("tenths", COLD_FIELDS[:2], ("step", {"state": "011", "unit": 3}))
    first, second = marks_of(problem, ["0 0.7 -0.2 5", "111"])
    assert (first.verdict, second.verdict) == ("unreadable", "wrong")
    problem = problem_of("tenths", COLD_FIELDS[:2], ("stable_count", {}))
    assert "follows from the answer to 1" in marks_of(problem, ["0 0.7 0.9 5", "4"])[1].review


def test_biases_of_one_are_a_filler():
    assert verdicts("hamming", ("biases", {}, "1 1"), ("scores", PROBE, "2 0")) == "wrong wrong"


def test_one_number_for_every_energy_is_a_filler():
    energies = [("energy", {"state": state}, "-5") for state in ("001", "101", "110")]
    assert verdicts("tenths", *energies, ("ground_states", {}, "001 101 110")).endswith("wrong")


def test_a_mistake_made_again_earns_half_in_questions_and_in_entries():
    units = [("field", {"state": "011", "unit": unit}) for unit in (1, 2, 3)]
    added = ["-0.2", "0.3", "1.2"]
    separate = marks_of(problem_of("tenths", *units), added)
    assert [mark.points for mark in separate] == [0, Fraction(1, 2), Fraction(1, 2)]
    table = problem_of("tenths", ("field", {"state": "011", "points": 3}))
    assert marks_of(table, [" ".join(added)])[0].points == 1
    assert marks_of(table, [" ".join(added)], repeated=0)[0].points == 0


def test_each_row_of_an_iteration_is_marked_from_the_row_before():
    problem = problem_of("maxnet", ("iterations", {"steps": 2, "points": 6}))
    slip = "0 0.08 0.32 0.66; 0 0 0.172 0.58"  # 0.66 for 0.56; five entries count.
    assert marks_of(problem, [slip])[0].points == Fraction("4.8")
    assert marks_of(problem, [slip], carried=0)[0].points == Fraction("2.4")
    assert marks_of(problem, ["0.2 0.4 0.6 0.8; 0 0 0 0; 0 0 0 0"])[0].points == 0


STEPS = ["0.1 1.1 0.8 0.3", "0 0.86 0.5 0", "0 0.76 0.328 0", "0 0.6944 0.176 0"]
STEPS += ["0 0.6592 0.03712 0", "0 0.651776 0 0"]


@pytest.mark.parametrize(
    ("rows", "points"),
    [
        (STEPS[:3], 4),
        (STEPS[1:3], 4),
        ([f"{step} {row}" for step, row in enumerate(STEPS[:3])], 4),
        (STEPS[:-1], 8),
        (STEPS[:1], 0),
        ([*STEPS, "0 0 0 0", "0 0 0 0"], 9),
        ([*STEPS[1:], "0 0 0 0"], 9),
        ([*STEPS, STEPS[-1]], "8.1"),
        ([*STEPS[:3], "0 0.6944 0.076 0", "0 0.6792 0 0"], 7),  # A slip ends it sooner,
        (
            [*STEPS[:4], "0 0.6592 0.2 0", "0 0.6192 0.06816 0", "0 0.605568 0 0"],
            "8.18",
        ),  # or later.
    ],
)
def test_an_iteration_of_another_length_earns_what_its_entries_do(rows, points):
    network = build({"kind": "maxnet", "epsilon": "0.2", "inputs": STEPS[0]})
    question = read_question({"ask": "iterations", "points": 9}, network, 1)
    (mark,) = marks_of(Problem(network=network, questions=(question,)), ["; ".join(rows)])
    assert mark.points == Fraction(points)


def test_feedback_does_not_call_a_partly_right_answer_wrong():
    problem = problem_of("maxnet", ("iterations", {"steps": 2, "points": 6}))
    sheet = write_csv([["student", "1"], ["s", "0 0.08 0.32 0.66; 0 0 0.172 0.58"]])
    assert "partly right: 4.8 of 6" in repr(hopmap.grade(problem, sheet).feedback("s"))


def test_a_wrong_table_by_temperature_after_a_wrong_firing_probability_is_marked():
    firing = ("firing", {"state": "011", "unit": 1, "temperature": 1})
    problem = problem_of("tenths", firing, ("transition", {"state": "011", "temperature": [0, 1]}))
    table = "T = 0: 011: 0.41, 010: 0.59; T = 1: 011: 0.37, 010: 0.21, 001: 0.13, 111: 0.29"
    assert [mark.verdict for mark in marks_of(problem, ["0.31", table])] == ["wrong", "wrong"]


def test_own_energies_carry_into_the_states_that_a_clamp_leaves():
    problem = problem_of("tenths", ("energies", {}), ("stable_states", {"clamp": "1**"}))
    energies = [str(x) for x in hopmap.energies(problem.network).values()]
    marks = marks_of(problem, [" ".join([*energies[:-1], "5"]), "100"])
    assert (marks[0].verdict, marks[1].points) == ("wrong", 1)


def test_a_state_with_gaps_is_not_carried_into_a_question_about_a_whole_one():
    run = ("trajectory", {"state": "000", "order": [1, 2, 3]})
    problem = problem_of("tenths", run, ("barrier", {"state": "100", "to": "010"}))
    assert [mark.points for mark in marks_of(problem, ["100 100 ???", "7"])][1] == 0


def test_a_vector_in_place_of_a_winner_goes_to_review():
    (mark,) = marks_of(problem_of("maxnet", ("winner", {})), ["(0, 0, 0, 1)"])
    assert mark.verdict == "unreadable"


def test_the_tables_of_a_hamming_net_count_its_scores_and_all_ties_as_one_entry():
    keys = {"kind": "hamming", "units": "bipolar", "patterns": ["+--+", "++--", "----"]}
    network = build(keys | {"epsilon": "0.25"})
    asks = {"ask": "iterations", "state": "+-++", "points": 4}, {"ask": "regions", "points": 4}
    posed = tuple(read_question(raw, network, number) for number, raw in enumerate(asks, 1))
    marks = marks_of(
        Problem(network=network, questions=posed), ["3 1 1; 2 0 0", "1: 2, 2: 2, 3: 2"]
    )
    assert [mark.points for mark in marks] == [3, 3]


def test_each_state_of_a_run_is_marked_from_the_state_before():
    problem = problem_of(
        "tenths", ("trajectory", {"state": "000", "order": [1, 2, 3], "points": 3})
    )
    (mark,) = marks_of(problem, ["101 111 111"])  # The true run stays in 100.
    assert (mark.verdict, mark.points) == ("wrong", 2)


def test_simulated_students_get_what_their_work_deserves():
    papers = simulated_marks(Path(), quizzes=6, seed=2)
    for student in (with_copies, with_guesses):
        assert mean_share(papers[student]) < Fraction(1, 5), student.__name__
    assert all(mark.points == 1 for paper in papers[with_one_slip] for mark in paper[1:])
    assert all(m.verdict != "carried" for paper in papers[with_trivial_weights] for m in paper)
    assert all(paper[0].points < 1 for paper in papers[with_one_slip])
    assert mean_share(papers[with_thresholds_added]) < mean_share(papers[with_one_slip]) - 0.1


def test_partial_marks_and_the_share_for_carried_answers():
    problem = problem_of(
        "one",
        ("stable_states", {"points": 3}),
        ("weights", {"points": 9}),
        ("field", S),
        ("energy", {**S, "points": 2}),
    )
    marks = marks_of(problem, ["+-+ +++", OWN_WEIGHTS[2], "-2 -2 40", "1"], carried="0.5")
    assert [mark.points for mark in marks] == [1, 6, Fraction(1, 2), 1]


@pytest.mark.parametrize(
    ("ask", "keys", "answer", "points"),
    [
        ("weights", {}, "0 0 0; 0 0 0; 0 0 0", "0"),
        ("field", {"state": "011"}, "0 0 0", "0"),
        ("transition", {"state": "011"}, "000: 0, 001: 0, 100: 0, 010: 1/3", "0.5"),
        ("trajectory", {"state": "110", "steps": 4, "order": [1, 2, 3]}, "110 010 010 010", "0.75"),
    ],
)
def test_partial_marks_are_for_work(ask, keys, answer, points):
    (mark,) = marks_of(problem_of("tenths", (ask, keys)), [answer])
    assert mark.points == Fraction(points)


@pytest.mark.parametrize(
    ("ask", "keys", "answer", "reason"),
    [
        ("transition", WARM, "23", "right as a percentage"),
        ("transition", WARM, "1/3*1+e^-0.8", "lost a bracket or a ^"),
        ("transition", {"state": "011", "to": "010"}, "46025", "from a date"),
        ("recall", {"state": "011", "order": [1, 2, 3]}, "011 -> 010", "the run that ends"),
        ("trajectory", {"state": "110", "steps": 2, "order": [1, 2, 3]}, "110 010", "every change"),
        ("transition", WARM, "24", ""),
    ],
)
def test_a_wrong_answer_that_may_be_meant_rightly_goes_to_review(ask, keys, answer, reason):
    (mark,) = marks_of(problem_of("tenths", (ask, keys)), [answer])
    assert mark.verdict == "wrong" and reason in mark.review and bool(mark.review) == bool(reason)


def test_a_long_state_that_lost_digits_as_a_number_is_unreadable():
    network = hopmap.Hopfield(units="binary", patterns=["1" * 20])
    question = read_question({"ask": "step", "state": "1" * 20, "unit": 1}, network)
    (mark,) = marks_of(
        Problem(network=network, questions=(question,)), [1.11111111111111e19], write_xlsx
    )
    assert mark.verdict == "unreadable"


def test_feedback_words_a_question_as_the_sheet_does():
    (mark,) = marks_of(problem_of("one", ("energy", {**S, "text": "Energie {state}?"})), ["1"])
    assert as_text(mark.question) == "Energie +-+?"


def test_feedback_has_the_sheets_sentence_and_says_yes_or_no():
    run = ("recall", {"state": "011", "order": [1, 2, 3]})
    problem = problem_of("tenths", run, ("stable", {"state": "010", "text": "Stable?"}))
    marks = marks_of(problem, ["", "no"])
    questions = hopmap.sheet(problem).questions
    sheet = [" ".join(as_text(block.text) for block in question.text) for question in questions]
    assert [as_text(mark.question) for mark in marks] == sheet
    assert marks[1].value == "yes"


def test_feedback_with_decimal_commas_leaves_ids_and_answers_alone():
    field = ("field", {"state": "011", "id": "1.1", "points": "1.5"})
    energy = ("energy_change", {"state": "011", "unit": 3})
    problem = problem_of("tenths", field, energy, ("stable_states", {}))
    answers = write_csv([["student", "1.1", 2, 3], ["s01", "0 0.7 0.9", "0.9", "010 111"]])
    feedback = hopmap.grade(problem, answers, decimal_comma=True).feedback("s01").render()
    for text in ("0,75 of 1,5", "(0; 0,7; -0,2)", "(0,1; -0,3; -0,3)", "answer to 1.1", ": 0.9"):
        assert text in feedback


def test_a_whole_capacity_goes_to_review_with_advice_for_the_lecturer_alone():
    problem = problem_of("one", ("capacity", {"estimate": "0.138N", "size": 100}))
    (mark,) = marks_of(problem, ["14"])
    assert "tolerance = 1" in mark.review and "tolerance" not in str(mark.feedback_notes)


@pytest.mark.parametrize("cell", [0.2, "0,2"])
def test_too_few_decimals_are_named_in_any_cell(cell):
    (mark,) = marks_of(problem_of("tenths", ("transition", WARM)), [cell], write_xlsx)
    assert (mark.notes[0], mark.review) == ("Give at least 2 decimals.", "")


def test_feedback_states_a_questions_own_conventions_and_keeps_rows_apart():
    problem = problem_of("one", ("weights", {}), ("step", {**S, "order": [3, 1, 2]}))
    answers = write_csv([["student", 1, 2], ["s01", "0 1 1\n1 0 1\n1 1 0", "+++"]])
    feedback = hopmap.grade(problem, answers).feedback("s01").render()
    assert "0 1 1; 1 0 1; 1 1 0" in feedback
    assert "3, 1, 2" in feedback and "random" not in feedback


def test_nothing_doubtful_is_a_silent_zero():
    network = hopmap.Hopfield(units="binary", weights="0 0; 0 0", thresholds="0 0.01")
    firing = {"ask": "firing", "state": "00", "unit": 2, "temperature": 1}
    questions = [{"ask": "step", "state": "00", "unit": 1}, *[firing] * 4]
    posed = tuple(read_question(keys, network, i) for i, keys in enumerate(questions, 1))
    marks = marks_of(
        Problem(network=network, questions=posed), ["10", "half", "1/2/2026", "", "0.5"]
    )
    assert [(mark.verdict, mark.points, bool(mark.review)) for mark in marks] == [
        ("depends", None, True),
        ("unreadable", None, True),
        ("unreadable", None, True),
        ("blank", 0, False),
        ("wrong", 0, True),
    ]


@pytest.mark.parametrize(
    ("network", "ask", "keys", "cell", "verdict"),
    [
        ("tenths", "step", {"state": "011", "unit": 1}, 11, "correct"),
        ("tenths", "step", {"state": "011", "unit": 1}, "11", "unreadable"),
        ("tenths", "recall", {"state": "010"}, 10, "correct"),
        ("one", "step", {**S, "unit": 1}, 1, "unreadable"),
        ("one", "step", {**S, "unit": 1}, "=+1-1+1", "correct"),
        ("tenths", "transition", {**WARM, "temperature": "0.5"}, 0.2, "rounded"),  # 0.1996
        ("tenths", "transition", WARM, 0.2, "wrong"),
        ("tenths", "transition", {"state": "011", "to": "010"}, 1 / 3, "rounded"),
        ("tenths", "transition", {"state": "011", "to": "010"}, "=1/3", "correct"),
        ("tenths", "transition", {"state": "011", "to": "010"}, "=SUM(A1:A2)", "unreadable"),
        ("tenths", "transition", {"state": "011", "to": "010"}, date(2026, 1, 3), "unreadable"),
        ("tenths", "stable", {"state": "111"}, True, "correct"),
        ("tenths", "energy", {"state": "011"}, 0, "correct"),
    ],
)
def test_what_a_spreadsheet_made_of_an_answer(network, ask, keys, cell, verdict):
    (mark,) = marks_of(problem_of(network, (ask, keys)), [cell], write_xlsx)
    assert mark.verdict == verdict


def test_a_dash_goes_to_review_where_it_may_mean_the_empty_set():
    network = hopmap.Hopfield(units="binary", patterns=["10"], thresholds=[-0.5, 0.5])
    posed = (read_question({"ask": x, "id": x}, network) for x in ("stable_states", "spurious"))
    marks = marks_of(Problem(network=network, questions=tuple(posed)), ["-", "-"])
    assert [mark.verdict for mark in marks] == ["blank", "unreadable"]


def test_feedback_names_the_temperature_of_each_row():
    problem = problem_of("tenths", ("transition", {**WARM, "temperature": [0, "0.25"]}))
    grades = hopmap.grade(problem, write_csv([["student", 1], ["s01", ""]]))
    assert re.search(r"right answer: T = 0: ?1/3; T = 0.25: ?0.2300", str(grades.feedback("s01")))
    assert "Commonest" not in repr(grades) and "s01" in repr(grades)


def test_a_state_that_became_a_number_in_csv():
    assert verdicts("tenths", ("step", {"state": "011", "unit": 1}, "11")) == "correct"


def test_a_wrong_answer_in_the_file_is_reported_and_not_used():
    problem = problem_of("one", ("energy", {**S, "answer": 3}))
    grades = hopmap.grade(problem, write_csv([["student", "1"], ["s01", "-3"]]))
    assert grades.marks[0].points == 1
    assert "the file's answer, 3, is not right" in grades.notices[0]


def test_an_exam_is_marked_variant_by_variant(run):
    write_class(Path(), students=0, variants=2, seed=1)
    problem = hopmap.load("variant-02.toml")
    key = [shown(t, t.value) for t in (evaluate(problem.network, q) for q in problem.questions)]
    names = ["2", "02", "variant-02", "1", "7", ""]
    rows = [[f"s{i}", name, *key] for i, name in enumerate(names)]
    result = run(
        "grade", ".", write_csv([["student", "variant", *range(1, 21)], *rows]), "--format", "json"
    )
    records = json.loads(result.stdout)
    points = [[record["points"] for record in records[i : i + 20]] for i in range(0, 120, 20)]
    assert records[0].keys() >= {"student", "id", "verdict", "points", "causes"}
    assert points[:3] == [[1] * 20] * 3
    assert points[3].count(1) < 10
    assert points[4:] == [[None] * 20] * 2
    assert "unknown variant '7': s4 (row 6)" in result.stderr
    assert re.findall(r"(s\d) .*20 of 20 answers are right in variant 2", result.stderr) == ["s3"]
    assert all(r["review"] for r in records[60:80] if r["verdict"] == "wrong")
    assert result.exit_code == 0


def test_a_paper_that_fits_another_variant_carries_nothing():
    asked = [("weights", {}), ("field", S), ("energy", S)]
    mine = problem_of("one", *asked)
    theirs = hopmap.Hopfield(units="bipolar", weights=OWN_WEIGHTS[2])
    problems = {"1": mine, "2": replace(mine, network=theirs)}
    rows = [["student", "variant", 1, 2, 3], ["s01", 1, OWN_WEIGHTS[2], "-2 -2 -2", "1"]]
    marks = grading.grade_class(problems, Path(write_csv(rows)), {}).marks
    assert [mark.verdict for mark in marks] == ["wrong"] * 3
    assert all("right in variant 2" in mark.review for mark in marks)


def test_a_poor_paper_is_not_taken_for_another_variant():
    problems = {
        name: problem_of(network, *[("energy", {"state": "111"})] * 6)
        for name, network in (("1", "one"), ("2", "tenths"))
    }
    answers = write_csv([["student", "variant", *"123456"], ["s01", 1, *[0, 0, 0, 9, 9, 9]]])
    assert grading.grade_class(problems, Path(answers), {}).notices == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("grade . class.csv", "no variant-01.toml"),
        ("grade p.toml none.csv", "cannot be read"),
        ("grade p.toml class.csv --column 1", "not ID=HEADING"),
        ("grade p.toml class.csv --column 9=x", "unknown question '9'"),
        ("grade p.toml class.csv --carried 2", "from 0 to 1"),
        ("grade p.toml class.csv -o class.csv", "this is an input"),
        ("grade p.toml class.csv -o marks.pdf", ".xlsx or .csv"),
        ("grade p.toml class.csv", "names several variants"),
    ],
)
def test_bad_input_is_explained(run, words, message):
    Path("p.toml").write_text(problem_text(problem_of("one", ("energy", S))))
    write_csv([["student", "variant", "1"], ["s01", "1", "-3"], ["s02", "2", "-3"]])
    result = run(words)
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize("units", ["binary", "bipolar"])
@pytest.mark.parametrize(
    "own", [[[2, 0, -2], [0, 2, 0], [-2, 0, 2]], [[0, 1, -2], [0, 0, 0], [-2, 0, 0]]]
)
def test_the_long_run_follows_from_the_energies_of_own_weights(units, own):
    """No student solves the chain that a diagonal or a one-sided slip would really give."""
    network = hopmap.Hopfield(
        units=units, patterns=["110", "100"], thresholds=[1, 0, -1], diagonal="zero"
    )
    keys = [{"ask": "weights"}, {"ask": "stationary", "state": "101", "temperature": 3}]
    posed = tuple(read_question(each, network, i) for i, each in enumerate(keys, 1))

    def factor(bits):
        state = np.array([1 if bit else -(units == "bipolar") for bit in bits])
        return math.exp((state @ own @ state / 2 - state @ [1, 0, -1]) / 3)

    chance = factor([1, 0, 1]) / sum(map(factor, product([0, 1], repeat=3)))
    marks = marks_of(Problem(network=network, questions=posed), [str(own), f"{chance:.5f}"])
    assert (marks[0].verdict, marks[1].points) == ("wrong", 1)
