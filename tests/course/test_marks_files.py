"""The files of marks, and the lecturer's changes to them."""

import json
import re
from pathlib import Path

import pytest
from openpyxl import load_workbook
from openpyxl.comments import Comment

import hopmap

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


@pytest.mark.parametrize("other", ["6", "50", "0.5"])
def test_an_override_for_another_answer_waits_for_review(grade, other):
    grade("m.xlsx")
    edit("marks", "B3", 0.5)
    edit("marked", "H3", "Close.")
    Path("a.csv").write_text(ANSWERS.replace("5", other))
    assert grade("m.xlsx") == grade("m.xlsx") == [1, None, None, 1]
    assert "0.5 and 'Close.' for the answer '5'" in load_workbook("m.xlsx")["review"]["I3"].value
    assert "Close." not in Path("m-feedback/s02.txt").read_text(encoding="utf-8")
    edit("review", "F3", 0.25)
    assert grade("m.xlsx") == grade("m.xlsx") == [1, None, 0.25, 1]


@pytest.mark.parametrize(
    ("answer", "saved"), [("0.50", "0,5"), ("32 %", "32,00%"), ("5/3", "05.III"), ("5\a5", "5 5")]
)
def test_an_override_outlasts_what_a_spreadsheet_does_to_the_answer(grade, answer, saved):
    Path("a.csv").write_text(f"student,1\ns01,{answer}\n")
    grade("m.xlsx")
    edit("marks", "B2", 0.5)
    edit("review" if load_workbook("m.xlsx")["review"].max_row > 1 else "marked", "C2", saved)
    assert grade("m.xlsx") == [0.5]


def test_an_override_does_not_pass_to_a_namesake(grade):
    Path("a.csv").write_text("student,1,2\ns01,5,1\ns01,5,7\n")
    grade("m.xlsx")
    edit("marks", "B2", 0.5)
    Path("a.csv").write_text("student,1,2\ns01,5,7\ns01,5,1\n")
    assert grade("m.xlsx") == [None, 0, 0, 1]


def test_an_override_for_another_variant_waits_for_review(grade, run):
    for name in "12":
        Path(f"variant-{name}.toml").write_text(PROBLEM)
    Path("a.csv").write_text("student,variant,1\ns01,1,5\n")
    run("grade . a.csv -o m.xlsx")
    edit("marks", "C2", 0.5)
    Path("a.csv").write_text("student,variant,1\ns01,2,5\n")
    assert "you gave 0.5 for variant '1'" in run("grade . a.csv -o m.xlsx").stderr


def test_a_renamed_student_is_named_and_leaves_no_feedback_behind(grade, run):
    grade("m.xlsx")
    edit("marks", "B3", 0.5)
    Path("m-feedback/s02 copy.txt").write_bytes(Path("m-feedback/s02.txt").read_bytes())
    Path("m-feedback/s09.txt").write_text("My notes.")
    Path("m-feedback/old.txt").write_bytes(b"\xff")
    Path("a.csv").write_text(ANSWERS.replace("s02", "s03"))
    notices = run("grade p.toml a.csv -o m.xlsx").stderr
    assert "1 answer of s02" in notices and "s02.txt" in notices
    names = {path.stem for path in Path("m-feedback").glob("[!.]*")}
    assert names == {"007", "s03", "s02 copy", "s09", "old"}


@pytest.mark.parametrize("output", ["m.xlsx", "m.csv"])
def test_the_share_for_carried_answers_stays_with_the_marks(grade, output):
    questions = '[[question]]\nask = "weights"\n[[question]]\nask = "energy"\nstate = "+-+"\n'
    Path("p.toml").write_text(f'[network]\nunits = "bipolar"\npatterns = ["++-"]\n{questions}')
    Path("a.csv").write_text("student,1,2\ns01,0 9 -1; 9 0 -1; -1 -1 0,9\n")
    assert grade(f"{output} --carried 0.5") == grade(output) == grade(output) == [0.67, 0.5]
    assert grade(f"{output} --carried 1") == grade(output) == [0.67, 1]


def test_feedback_has_no_complaint_where_the_lecturer_read_the_answer(grade):
    grade("m.xlsx")
    edit("review", "F2", 1)
    grade("m.xlsx")
    feedback = Path("m-feedback/007.txt").read_text(encoding="utf-8")
    assert "  1 of 1, set by the lecturer" in feedback
    assert "unreadable" not in feedback and "'one'" not in feedback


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
    assert (
        Path("m.csv").read_text(encoding="utf-8-sig").splitlines()[1] == "007,1,?,1,2,1,provisional"
    )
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
    assert sorted(path.name for path in Path("m-feedback").glob("*.txt")) == ["1+1.txt", "up.txt"]
    assert grade("m.csv") == grade("out") == [None] * 4


def test_force_gives_up_only_what_cannot_be_kept(grade):
    Path("m.xlsx").write_text("mine")
    assert grade("m.xlsx --force") == [1, None, 0, 1]
    edit("marks", "C2", 0.5)
    edit("marks", "H1", "bonus")
    edit("mine", "A1", "notes")
    assert grade("m.xlsx --force") == grade("m.xlsx") == [1, 0.5, 0, 1]


@pytest.mark.parametrize("name", ["m-feedback/s02.txt", "m-feedback/s02.html", "m-summary.csv"])
def test_an_edited_side_file_is_not_replaced(grade, name):
    grade("m.csv")
    Path(name).write_bytes(edited := Path(name).read_bytes() + b"See me.\n")
    assert "edited since" in grade("m.csv")
    assert Path(name).read_bytes() == edited
    assert grade("m.csv --force") == [1, None, 0, 1]


@pytest.mark.parametrize("name", ["m-review.csv", "m-summary.csv"])
def test_a_persons_file_with_the_name_of_a_side_file_is_not_replaced(grade, name):
    Path(name).write_text("student,remark\ns02,late\n")
    assert "--force" in grade("m.csv")
    assert not Path("m.csv").exists()


def test_edited_feedback_stays_when_its_student_leaves(grade):
    grade("m.xlsx")
    Path("m-feedback/s02.txt").write_text("See me.")
    Path("a.csv").write_text(ANSWERS.replace("s02,5,1\n", ""))
    assert grade("m.xlsx") == [1, None]
    assert [path.name for path in Path("m-feedback").glob("s02*")] == ["s02.txt"]


def test_an_override_waits_for_review_when_the_question_is_worth_other_points(grade):
    grade("m.xlsx")
    edit("marks", "C2", 1)
    grade("m.xlsx")
    Path("p.toml").write_text(PROBLEM + "points = 4\n")
    assert grade("m.xlsx") == grade("m.xlsx") == [1, None, 0, 4]
    assert "you gave 1 for a question worth 1" in load_workbook("m.xlsx")["review"]["I2"].value
    edit("marks", "C2", 4)
    assert grade("m.xlsx") == grade("m.xlsx") == [1, 4, 0, 4]


def test_cell_comments_and_links_follow_their_rows(grade):
    grade("m.xlsx")
    book = load_workbook("m.xlsx")
    book["marks"]["B3"].comment = Comment("Asked to see it.", "Me")
    book["marks"]["A3"].hyperlink = "https://example.test/scan"
    book["review"]["C2"].comment = Comment("Check the scan.", "Me")
    book.save("m.xlsx")
    Path("a.csv").write_text("student,1,2\ns02,5,1\n007,-1,1\n")
    assert grade("m.xlsx") == grade("m.xlsx") == [0, 1, 1, 1]
    book = load_workbook("m.xlsx")
    assert book["marks"]["B2"].comment.text == "Asked to see it."
    assert book["marks"]["A2"].hyperlink.target == "https://example.test/scan"
    assert book["marks"]["A2"].value == "s02"
    assert book["marked"]["C5"].comment.text == "Check the scan."
    Path("a.csv").write_text("student,1,2\n007,-1,1\n")
    assert "would lose its note in sheet marks, row 2" in grade("m.xlsx")


def test_a_total_is_provisional_until_the_review_is_done(grade):
    def is_provisional():
        grade("m.xlsx")
        *_, total, _, undecided = load_workbook("m.xlsx")["marks"][2]
        texts = [Path(f"m-feedback/s01.{suffix}").read_text("utf-8") for suffix in ("txt", "html")]
        return {undecided.value > 0, *("provisional" in x for x in [total.number_format, *texts])}

    Path("a.csv").write_text("student,1,2\ns01,-1.001,1\n")
    assert is_provisional() == {True}
    edit("review", "F2", 1)
    assert is_provisional() == {False}


def test_the_feedback_file_is_what_python_shows(grade):
    grades = hopmap.grade("p.toml", "a.csv", "m.xlsx", decimal_comma=True)
    for student in grades.students:
        text = Path(f"m-feedback/{student}.txt").read_text("utf-8")
        assert text == grades.feedback(student).render()


def test_feedback_names_no_setting_that_the_problem_left_open(grade):
    question = '[[question]]\nask = "step"\nstate = "--"\nupdate = "synchronous"\n'
    Path("p.toml").write_text(f'[network]\nunits = "bipolar"\nweights = "0 0; 0 0"\n{question}')
    Path("a.csv").write_text("student,1\ns01,++\n")
    (mark,) = hopmap.grade("p.toml", "a.csv", "m.xlsx").marks
    assert mark.verdict == "depends" and "tie" in mark.review
    text = Path("m-feedback/s01.txt").read_text("utf-8")
    assert "still to be decided" in text
    assert not re.search("not stated|tie|depends|synchronous", text)


def test_the_share_for_repeated_mistakes_stays_with_the_marks(grade):
    network = '[network]\nunits = "bipolar"\nweights = "0 7; 7 0"\nthresholds = [3, 11]\n'
    questions = (f'[[question]]\nask = "energy"\nstate = "{x}"\n' for x in ("++", "+-"))
    Path("p.toml").write_text(network + "".join(questions))
    Path("a.csv").write_text("student,1,2\ns01,-21,15\n")  # The thresholds have the wrong sign.
    assert grade("m.xlsx") == [0, 0.5]
    assert grade("m.xlsx --repeated 1/4") == grade("m.xlsx") == [0, 0.25]


def test_a_students_text_stays_text_on_the_page(grade):
    Path("p.toml").write_text(f'title = "Quiz <3"\n{PROBLEM}')
    Path("a.csv").write_text("student,1,2\ns01,<b>1,1\n")
    grade("m.xlsx")
    page = Path("m-feedback/s01.html").read_text("utf-8")
    assert "<h1>Quiz &lt;3</h1>" in page and "&lt;b&gt;1" in page
