"""One mark book for an exam of several problems."""

from pathlib import Path

import pytest
from openpyxl import load_workbook

import hopmap

PROBLEM = """
[[problem]]
[problem.network]
units = "bipolar"
weights = {{ w12 = 1, w13 = -2, w23 = {w23} }}
thresholds = [0.5, 0, -1.5]
tie = "keep"
[[problem.question]]
ask = "field"
state = "+++"
points = 3
[[problem.question]]
ask = "step"
state = "+++"
update = "synchronous"
"""
ESSAY = '[[problem]]\n[[problem.question]]\nask = "essay"\ntext = "Why?"\npoints = 4\n'
HEADER = "student;1a;1b;2a;2b;3a"
RIGHT = "-1.5 2 0.5;-++;-1.5 4 2.5;-++"


@pytest.fixture
def grade(run):
    Path("exam.toml").write_text(PROBLEM.format(w23=1) + PROBLEM.format(w23=3) + ESSAY)

    def graded(*rows, header=HEADER, output=None):
        Path("class.csv").write_text("\n".join([header, *rows]))
        return hopmap.grade("exam.toml", "class.csv", output)

    return graded


def test_subtotals_and_an_essay_that_waits(grade):
    grades = grade(f"a;{RIGHT};", f"b;{RIGHT};2,5", f"c;{RIGHT};-", output="m.csv")
    assert Path("m.csv").read_text("utf-8-sig").splitlines() == [
        "student,1a,1b,2a,2b,3a,problem 1,problem 2,problem 3,total,out of,undecided,status",
        "a,3,1,3,1,?,4,4,?,8,12,1,provisional",
        "b,3,1,3,1,2.5,4,4,2.5,10.5,12,0,final",
        "c,3,1,3,1,0,4,4,0,8,12,0,final",
    ]
    assert "Problem 3. 2.5 of 4\n" in str(grades.feedback("b"))
    assert "Problem 3. 0 of 4 for now" in str(grades.feedback("a"))
    Path("m.csv").write_text(Path("m.csv").read_text("utf-8").replace("?", "4", 1), "utf-8")
    again = hopmap.grade("exam.toml", "class.csv", "m.csv")
    assert again.table(status=True).rows[0][-4:] == ["4", "12", "12", "0"]


def test_an_essay_without_a_column_is_not_left_out(grade):
    grades = grade(f"a;{RIGHT}", header=HEADER.removesuffix(";3a"))
    assert grades.table().rows[0][-3:] == ["8", "12", "1"] and not grades.notices


def test_errors_stay_in_their_problem_but_a_mistake_costs_less_the_second_time(grade):
    rows = "sign;-0.5 2 -2.5;-+-;-0.5 4 -0.5;-+-;0", "slip;-1.5 2 -0.5;-+-;-1.5 4 2.5;-+-;0"
    sign, slip = grade(*rows).students.values()
    assert [mark.verdict for mark in sign[:4]] == ["wrong", "carried", "carried", "carried"]
    assert sign[2].points == 2 and "repeats the mistake in 1a" in sign[2].notes[0]
    assert [mark.verdict for mark in slip[:4]] == ["wrong", "carried", "correct", "wrong"]


def test_points_may_stand_in_place_of_an_answer(grade):
    grades = grade("a;1,5 pt;1PT;2;2 pts;5")
    assert [mark.points for mark in grades.marks] == [1.5, 1, None, None, None]
    assert "worth only 1" in grades.marks[3].review
    assert "1.5 of 3, set by the lecturer" in str(grades.feedback("a"))


def test_the_template_is_filled_in_and_marked(grade):
    hopmap.exam("exam.toml", 3, 1).save("exam", "md")
    book = load_workbook("exam/answers.xlsx")
    sheet, key = book.active, hopmap.load("exam/variant-02.toml").questions
    assert [cell.value for cell in sheet[1]] == ["student", "variant", *HEADER.split(";")[1:]]
    typed = ["s1", "02", "; ".join(map(str, key[0].answer)), key[1].answer, "1 pt", "0 pt", "3"]
    for cell, text in zip(sheet[3], typed, strict=True):
        cell.value = text
    book.save("typed.xlsx")
    (row,) = hopmap.grade("exam", "typed.xlsx").table().rows
    assert row == ["s1", "2", *"31103", *"413", "8", "12", "0"]
