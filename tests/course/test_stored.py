"""Files that an earlier hopmap wrote still open, and keep the lecturer's marks.

Never change the files in a folder of tests/data/stored. When a format grows, add a folder.
"""

import json
import shutil
from pathlib import Path

import pytest

import hopmap

STORED = Path(__file__).parents[1] / "data" / "stored"


@pytest.fixture
def format_1(run):
    shutil.copytree(STORED / "1", ".", dirs_exist_ok=True)


@pytest.fixture
def format_2(run):
    shutil.copytree(STORED / "2", ".", dirs_exist_ok=True)


def test_a_problem_and_its_variants_keep_their_answers(run, format_1):
    result = run("check quiz.toml exam/variant-01.toml exam/variant-02.toml --format json")
    verdicts = [record["verdict"] for record in json.loads(result.stdout) if record["verdict"]]
    assert verdicts == ["rounded", *["correct", "correct", "correct", "rounded", "correct"] * 2]


@pytest.mark.parametrize("marks", ["marks.xlsx", "marks.csv"])
def test_marks_keep_an_old_override_a_new_one_and_a_comment(run, format_1, marks):
    result = run(f"grade exam exam/answers.xlsx -o {marks} --format json")
    records = json.loads(result.stdout)
    assert [record["points"] for record in records] == [4, 1, 1, 1, 1, 2.57, 0, 0.5, 0.25, 0.5]
    assert "1 mark that hopmap gave has changed" in result.stderr  # Zeros once earned points.
    assert [record["id"] for record in records if record["overridden"]] == ["2", "3"]
    assert "Half of it is on the paper." in Path("marks-feedback/007.txt").read_text("utf-8")


def test_feedback_without_a_checksum_is_kept_aside_and_written_anew(run, format_1):
    old = "Quiz, variant 02, 007, variant 2\n==============\n\nTotal: 4 of 8.\n\nSee me.\n"
    Path("marks-feedback").mkdir()
    Path("marks-feedback/007.txt").write_text(old)
    for _ in range(2):
        assert run("grade exam exam/answers.xlsx -o marks.csv").exit_code == 0
    assert Path("marks-earlier/007.txt").read_text() == old
    assert Path("marks-feedback/007.txt").read_text("utf-8").startswith("Stored quiz, 007, variant")


@pytest.mark.parametrize("name", ["exam.toml", "exam/variant-01.toml", "exam/variant-02.toml"])
def test_a_file_of_several_problems_opens_whole(format_2, name):
    exam = hopmap.load(name)
    assert (exam.course, exam.instructions) == ("Neural networks", "You have 30 minutes.")
    assert (exam["1"].text, exam["2"].title) == ("Work by hand.", "Two pairs")
    assert [(x.id, x.points) for x in exam.questions] == [
        ("1a", 2),
        ("1b", 4),
        ("2a", 3),
        ("Ea", 6),
    ]
    _, drawn, _, essay = exam.questions
    assert (drawn.figure, drawn.blank, essay.arguments) == ("map", True, {"lines": 5})
    assert essay.answer == "A run can climb out of a local minimum."
    assert [each.verdict for each in hopmap.check(exam)] == [*["correct"] * 3, None]


def test_the_marks_of_a_whole_exam_keep_an_essays_points_and_an_override(run, format_2):
    records = json.loads(run("grade exam exam/answers.xlsx -o marks.xlsx --format json").stdout)
    assert [record["points"] for record in records] == [2, 4, 3, 4.5, 1, 4, 0, None]
    assert "Say why it cools." in Path("marks-feedback/Ann.txt").read_text("utf-8")
