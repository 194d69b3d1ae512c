"""What the screens ask of Python, and what a site publishes. None of this needs a browser."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

import hopmap
from hopmap.asks.question import evaluate
from hopmap.course.problems import loads
from hopmap.errors import HopmapError, InputError
from hopmap.marking.verdicts import OPEN_CONVENTIONS
from hopmap.site import runtimes
from hopmap.site.answers import typed_blank
from hopmap.site.browser import reply
from hopmap.site.build import bundled_course, problems_to_publish
from hopmap.site.check import CHOICES
from hopmap.site.practise import published, read_published

EXERCISES = [exercise for _, exercises in bundled_course() for exercise in exercises]
SECRETS = """
title = "Week 1"
source = "SECRET book"
note = "SECRET remark"
[[problem]]
text = "Two units <b>quarrel</b>."
note = "SECRET remark"
network = { units = "binary", weights = { w12 = -1 } }
question = [
    { ask = "energy", state = "11", answer = "1 SECRET", note = "SECRET hint" },
    { ask = "essay", text = "Why?", answer = "SECRET model" },
]
[[problem]]
question = [{ ask = "essay", text = "And why not?" }]
"""
FORMS = [
    {"kind": "hopfield", "units": "binary", "weights": "0 1; 1 0", "thresholds": "1 0"},
    {"kind": "hopfield", "units": "bipolar", "patterns": "+-+-\n++--"},
    {"kind": "hopfield", "units": "binary", "weights": "0 a; a 0"},
    {"kind": "bam", "units": "bipolar", "pairs": "+-+ -> ++\n--+ -> -+"},
    {"kind": "hamming", "units": "bipolar", "patterns": "+-+-\n++--"},
    {"kind": "maxnet", "inputs": "0.3 0.5 0.9", "epsilon": "0.2"},
    {"kind": "rbm", "units": "binary", "weights": "1 -1; 2 0; 0 1", "hidden_biases": "1 0"},
    {"file": 'network = { kind = "continuous", weights = "0 1; 1 0", gain = 2 }'},
]


def call(name, language="en", **arguments):
    return json.loads(reply(json.dumps([name, language, arguments])))


def right_boxes(truth):
    def text(box):
        if box.value is None or (box.holds == "tick" and not box.value):
            return ""
        if box.holds == "unit":
            return {"+": "1", "-": "-1"}.get(box.value, box.value)
        return str(box.kind.plain(box.value, truth.style(6)))

    return list(map(text, typed_blank(truth).boxes))


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda each: str(each.title))
def test_each_exercise_gets_new_numbers_and_accepts_the_right_answers(exercise):
    original = published(exercise.problem)
    texts = [call("practise.vary", text=original, seed=seed)["value"]["text"] for seed in (1, 2, 3)]
    assert len({*texts}) > 1
    problem = read_published(texts[0])
    answers = [right_boxes(evaluate(problem.network, each)) for each in problem.questions]
    verdicts = call("practise.mark", "cs", text=texts[0], answers=answers)["value"]
    assert {each["verdict"] for each in verdicts} <= {"correct", "rounded"}
    for index in range(len(answers)):
        assert call("practise.working", text=texts[0], index=index)["value"][-1]["html"]


@pytest.mark.parametrize("network", FORMS, ids=lambda keys: " ".join(keys))
def test_every_offered_ask_and_convention_gets_a_value_or_a_message(network):
    form = {"network": network, "conventions": {}, "ask": "", "arguments": {}, "boxes": []}
    about = call("check.describe", form=form)["value"]
    for ask in (name for _, group in about["asks"] for name, _ in group):
        assert "arguments" in call("check.pose", form=form | {"ask": ask})["value"]
    for menu in about["conventions"]:
        for value, _ in menu["choices"]:
            chosen = form | {"conventions": {menu["key"]: value}}
            assert "table" in call("check.picture", form=chosen)["value"]
    assert loads(call("check.file_text", form=form)["value"]).network


def test_each_convention_that_a_verdict_may_depend_on_has_its_buttons():
    for key, values in OPEN_CONVENTIONS.items():
        assert {*values} < CHOICES[key].keys()


def test_a_convention_that_does_not_suit_the_network_can_still_be_changed():
    conventions = {"order": "3 1 2", "tie": "never", "update": "sequential"}
    form = {"network": FORMS[0], "conventions": conventions, "ask": ""}
    about = call("check.describe", form=form)["value"]
    assert [key for key, _ in about["faults"]] == ["order", "tie"]
    assert "order" in [menu["key"] for menu in about["conventions"]]


def test_answers_notes_sources_and_essays_are_not_published(tmp_path):
    (path := tmp_path / "week.toml").write_text(SECRETS)
    (problem,) = problems_to_publish(path, None)
    posed = json.dumps(call("practise.pose", text=published(problem))["value"])
    assert "SECRET" not in posed
    assert "Why" not in posed
    assert "&lt;b&gt;quarrel" in posed


def test_an_exam_is_refused_as_a_file_as_a_folder_and_as_the_output(run, tmp_path):
    hopmap.exam(hopmap.example("three-unit-one-pattern"), variants=1, seed=1).save("exam", "md")
    for words in ("exam -o site", "exam/variant-01.toml -o site", "-o exam"):
        result = run(f"site {words}")
        assert result.exit_code == 2
        assert "exam's folder" in result.stderr
    assert not (tmp_path / "site").exists()


def test_a_file_without_questions_is_refused(tmp_path):
    (path := tmp_path / "net.toml").write_text(
        'network = { units = "binary", weights = "0 1; 1 0" }'
    )
    with pytest.raises(InputError, match="no question"):
        problems_to_publish(path, None)


def test_a_missing_npm_is_named(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    result = run("site three-unit-one-pattern -o site")
    assert result.exit_code == 2
    assert "needs npm" in result.stderr


def test_a_download_with_another_checksum_is_neither_used_nor_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(runtimes, "_run", lambda _, folder, job: (folder / "x.tgz").write_text(job))
    with pytest.raises(HopmapError, match="wrong checksum"):
        runtimes.VIZ.files()
    assert not list(tmp_path.iterdir())


def test_a_problem_that_is_left_out_of_a_new_build_is_taken_down(run, tmp_path, monkeypatch):
    monkeypatch.setattr("hopmap.site.build.runtime_files", dict)
    for example in ("three-unit-one-pattern", "bam-two-pairs"):
        assert run(f"site {example} -o site").exit_code == 0
    (path,) = (tmp_path / "site" / "problems").glob("*.json")
    assert 'kind = "bam"' in json.loads(path.read_text("utf-8"))["en"]["text"]


def test_new_numbers_come_without_a_chart_where_none_can_be_drawn(monkeypatch):
    problem = EXERCISES[0].problem
    charted = tuple(replace(question, figure="landscape") for question in problem.questions)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, "hopmap.figures.chart", raising=False)
    posed = call("practise.vary", text=published(replace(problem, questions=charted)), seed=1)
    assert len(posed["value"]["questions"]) == len(charted)
    assert "landscape" not in posed["value"]["text"]


def test_the_menu_finds_each_subject_by_its_folder():
    form = {"network": FORMS[1], "conventions": {}, "ask": ""}
    titles = [title for title, _ in call("check.describe", form=form)["value"]["asks"]]
    assert len(titles) == 7


def test_flint_is_not_imported_before_the_browser_is_adapted():
    script = "import sys, hopmap.site.browser; assert 'flint' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def menu(**network):
    form = {"network": network, "conventions": {}, "ask": "", "arguments": {}, "boxes": []}
    groups = call("check.describe", form=form)["value"]["asks"]
    return {name: label for _, group in groups for name, label in group}


def test_the_menu_offers_only_what_suits_the_network():
    given = menu(units="binary", weights="0 1; 1 0")
    assert "energy" in given
    assert not {"spurious", "overlaps", "solutions", "stable_intervals"} & given.keys()
    assert {"spurious", "overlaps"} <= menu(units="binary", patterns="101").keys()
    unknown = menu(units="binary", weights="0 a; a 0")
    assert "stable_intervals" in unknown and "stable_states" not in unknown


def test_the_menu_shows_no_sample_values():
    labels = menu(units="binary", weights="0 1; 1 0")
    assert labels["partition"] == "Let T = …. Compute the partition function Z."
    assert not [label for label in labels.values() if "11" in label or "= 5" in label]


def test_the_menu_of_a_bam_starts_from_the_layer_that_will_be_typed():
    labels = menu(**FORMS[3])
    assert [ask for ask in ("field", "step", "recall") if "x = …" not in labels[ask]] == []
