"""The files of marks, and the lecturer's changes to them."""

import json
from pathlib import Path

import pytest
from openpyxl import load_workbook

PROBLEM = """
[network]
units = "bipolar"
weights = "0 1; 1 0"
[[question]]
ask = "energy"
state = "++"
[[question]]
ask = "energy"
state = "+-"
"""
ANSWERS = "student,1,2\n007,-1,one\ns02,5,1\n"


@pytest.fixture
def grade(run):
    Path("p.toml").write_text(PROBLEM)
    Path("a.csv").write_text(ANSWERS)

    def points(output):
        result = run(f"grade p.toml a.csv -o {output} --format json")
        return (
            result.stderr if result.exit_code else [r["points"] for r in json.loads(result.stdout)]
        )

    return points


def edit(sheet, cell, value):
    book = load_workbook("m.xlsx")
    (book[sheet] if sheet in book else book.create_sheet(sheet))[cell] = value
    book.save("m.xlsx")


def test_overrides_survive_every_run_until_they_are_emptied(grade):
    assert grade("m.xlsx") == [1, None, 0, 1]
    edit("review", "F2", 0.5)
    edit("review", "H2", "Write digits.")
    edit("marks", "B3", "0,25")
    edit("marked", "F2", 0)
    assert grade("m.xlsx") == grade("m.xlsx") == [0, 0.5, 0.25, 1]
    assert [cell.value for cell in load_workbook("m.xlsx")["marks"][2]] == [
        "007",
        0,
        0.5,
        0.5,
        2,
        0,
    ]
    assert "Write digits." in Path("m-feedback/007.txt").read_text(encoding="utf-8")
    edit("marks", "B3", None)
    assert grade("m.xlsx") == [0, 0.5, 0, 1]


def test_a_changed_answer_is_marked_anew_and_is_no_override(grade):
    grade("m.xlsx")
    Path("a.csv").write_text(ANSWERS.replace("5", "-1"))
    assert grade("m.xlsx") == [1, None, 1, 1]


def test_an_override_outlasts_a_run_without_its_student(grade):
    grade("m.xlsx")
    edit("marks", "B3", 0.5)
    Path("a.csv").write_text(ANSWERS.replace("s02,5,1\n", ""))
    assert grade("m.xlsx") == [1, None]
    Path("a.csv").write_text(ANSWERS)
    assert grade("m.xlsx") == [1, None, 0.5, 1]


def test_an_override_for_another_answer_is_pointed_out(grade, run):
    grade("m.xlsx")
    edit("marks", "B3", 0.5)
    Path("a.csv").write_text(ANSWERS.replace("5", "6"))
    assert "the answer '5' is now '6'" in run("grade p.toml a.csv -o m.xlsx").stderr


def test_an_override_outlasts_its_deleted_row(grade):
    grade("m.xlsx")
    edit("marks", "C2", 0.5)
    book = load_workbook("m.xlsx")
    book["review"].delete_rows(2)
    book["marked"].delete_rows(2, 3)
    book.save("m.xlsx")
    assert grade("m.xlsx") == grade("m.xlsx") == [1, 0.5, 0, 1]


def test_a_comment_confirms_points_that_were_put_up_for_review(grade, run):
    Path("a.csv").write_text("student,1,2\ns01,-1.001,one\n")
    assert "2 answers to review" in run("grade p.toml a.csv -o m.xlsx").stderr
    edit("review", "H2", "No.")
    edit("review", "H3", "Ask.")
    assert "1 answer to review" in run("grade p.toml a.csv -o m.xlsx").stderr


def test_csv_marks_may_come_back_from_a_spreadsheet(grade):
    grade("m.csv")
    assert Path("m.csv").read_text(encoding="utf-8-sig").splitlines()[1] == "007,1,?,1,2,1"
    Path("m.csv").write_text(
        "sep=;\nStudent;1;2.0;total;out of;undecided\ns02;0;1;1;2;0\n7.0;1;0,5;1;2;1\n"
    )
    assert grade("m.csv") == grade("m.csv") == [1, 0.5, 0, 1]


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([("marks", "C2", 1), ("review", "F2", 0)], "Make them agree"),
        ([("marks", "C2", "good")], "not a number of points"),
        ([("marks", "H1", "bonus")], "would lose its column bonus"),
        ([("marks", "A4", "s09"), ("marks", "B4", 1)], "would lose its row s09"),
        ([("review", "N1", "mine")], "sheet review: writing the marks anew would lose"),
        ([("mine", "A1", "notes")], "would lose its sheet mine"),
    ],
)
def test_nothing_of_the_lecturers_is_overwritten(grade, edits, message):
    grade("m.xlsx")
    for change in edits:
        edit(*change)
    before = Path("m.xlsx").read_bytes()
    assert message in grade("m.xlsx")
    assert Path("m.xlsx").read_bytes() == before


def test_a_file_that_grade_did_not_write_is_left_alone(grade):
    Path("m.csv").write_text("student,grade\ns02,A\n")
    assert "choose another name" in grade("m.csv")
    assert Path("m.csv").read_text() == "student,grade\ns02,A\n"


def test_students_text_is_never_a_formula_or_a_path(grade):
    Path("a.csv").write_text("student,1,2\n=1+1,=SUM(A1),@x\n../up,+cmd,#N/A\n")
    grade("m.csv")
    grade("out")
    sheets = load_workbook("out/marks.xlsx")
    assert {cell.data_type for sheet in sheets for row in sheet for cell in row} == {"s", "n"}
    cells = [
        c
        for path in Path().glob("m*.csv")
        for c in path.read_text("utf-8").replace("\n", ",").split(",")
    ]
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]
    assert sorted(path.name for path in Path("m-feedback").iterdir()) == ["1+1.txt", "up.txt"]
    assert grade("m.csv") == grade("out") == [None] * 4
