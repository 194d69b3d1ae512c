"""Class sheets as people and course systems save them."""

import json
import shlex
from decimal import Decimal
from itertools import permutations
from pathlib import Path

import pytest

from hopmap.asks.question import Question
from hopmap.course.marks.class_sheets import read_class
from hopmap.course.marks.spreadsheets import workbook_bytes
from hopmap.errors import InputError

QUESTIONS = [Question(id="1", ask="energy", text="Energy of +-?"), Question(id="2b", ask="step")]
MOODLE = """Last name,"First name","Email address",State,Grade/2.00,"Response 2","Response 1"
One,S,s01@example.test,Finished,1.00,"part 1: 1; part 2: -1","-1,5"
One,S,s01@example.test,"In progress",-,-,-
"""
CANVAS = """name,id,sis_id,attempt,71: Energy?,1.0,"72: Next, please",1.0,n correct,score
s01,3,A3,2,"-1,5",1.0,1; -1,1.0,2,2.0
s01,3,A3,1,4,0.0,"1,1",0.0,0,0.0
"""
FORMS = """Timestamp,Email Address,Score,Next state,Energy of +-?
1/2/2026 9:00:00,s01@example.test,0 / 2,++,4
1/2/2026 9:10:00,s01@example.test,2 / 2,1; -1,"-1,5"
"""


@pytest.fixture
def read(tmp_path):
    def reading(content, name="a.csv", encoding=None, **chosen):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_class(tmp_path / name, QUESTIONS, chosen, encoding)

    return reading


def texts(sheet):
    return [(p.student, *(p.cells[id].text for id in sorted(p.cells))) for p in sheet.papers]


@pytest.mark.parametrize(
    "content",
    [
        'student,1,2b\ns01,"-1,5",(1 -1)\n',
        "\ufeffStudent;1;2B\r\ns01;-1,5;(1 -1)\r\n",
        "Quiz 3\t\t\n\n STUDENT \tQ1\tQuestion 2 b\n\ns01\t-1,5\t(1 -1)\n\t\t\n",
        "sep=;\n2b) Step;Name;1. Energy\n(1 -1);s01;'-1,5\n",
        'student, 1.0, 2b: step,\ns01, "-1,5", (1 -1),\nstudent, 1.0, 2b: step,\n',
        'student,1,2b\ns01,"-1,5",(1 -1)\nTotal,,\n```\n',
        "student|Energy of +-?|2b\ns01|-1,5|(1 -1)",
    ],
)
def test_a_plain_sheet_in_any_dress(read, content):
    sheet = read(content)
    assert (texts(sheet), sheet.notices) == ([("s01", "-1,5", "(1 -1)")], [])


@pytest.mark.parametrize(
    ("content", "student"),
    [(MOODLE, "s01@example.test"), (CANVAS, "s01"), (FORMS, "s01@example.test")],
)
def test_in_an_export_the_last_attempt_counts_and_the_report_says_so(read, content, student):
    sheet = read(content)
    assert texts(sheet) == [(student, "-1,5", "1; -1")]
    assert "has 2 attempts; the last attempt" in sheet.notices[-1]


def test_columns_can_be_chosen(read):
    sheet = read(
        "who,group,first try,second\ns01,B,4,++\n",
        student="who",
        variant="#2",
        **{"1": "SECOND", "2b": "first"},
    )
    assert (texts(sheet), sheet.papers[0].variant) == ([("s01", "++", "4")], "B")


def test_after_a_chosen_column_a_forms_other_questions_follow_in_order(read):
    form = "Časová značka,Jméno a příjmení,Skupina,Energie,Krok\n1.2.2026,s01,B,4,++\n"
    assert texts(read(form, **{"1": "Energie"})) == [("s01", "4", "++")]


def test_duplicates_nameless_rows_and_missing_columns_are_reported(read):
    sheet = read("student,1,3\ns01,1,x\nS01,2,x\n,3,x\n")
    assert texts(sheet) == [("s01", "1"), ("S01 (2)", "2"), ("row 4", "3")]
    starts = ["Missing column for question 2b", "Columns that", "Duplicate student", "No student"]
    assert [notice[: len(s)] for notice, s in zip(sheet.notices, starts, strict=True)] == starts


def test_a_row_shifted_by_a_decimal_comma_is_not_trusted(read):
    sheet = read("student,1,2b\ns01,-1,5,++\ns02,4,++\ns03,4,++\n")
    assert [bool(paper.fault) for paper in sheet.papers] == [True, False, False]


@pytest.mark.parametrize(
    ("content", "shifted"),
    [
        ("student,1,2b,notes\ns01,++,0,25\n", [True]),
        ("student,1,2b,room\ns01,-1,5,++\ns02,4,++,\ns03,4,++,\n", [True, False, False]),
        ("student,1,2b,notes\ns01,++,0,came late\ns02,++,0.5,3\n", [False, False]),
        ("student,1,2b,room\ns01,++,0,25\ns02,++,1,25\n", [False, False]),
    ],
)
def test_a_decimal_comma_may_spill_into_a_column_that_is_no_question(read, content, shifted):
    assert [bool(paper.fault) for paper in read(content).papers] == shifted


@pytest.mark.parametrize("matrix", ["0,1,2\n1,0,3\n2,3,0", "0,1\n1,0", "a,b,\nc,d,", "1,\n2"])
def test_a_matrix_as_wide_as_the_sheet_is_no_open_quotation(read, matrix):
    assert texts(read(f'student,1,2b\ns01,"{matrix}",++\n')) == [("s01", matrix, "++")]


def test_every_sheet_of_a_workbook_is_read(read):
    header = ["student", Decimal(1), "2b"]
    sheets = {"how to": [["Fill in."]], "A": [header, ["s01", Decimal("-1.5"), "011"]]}
    content = workbook_bytes(sheets | {"B": [header, [Decimal(42), "", "=x"]]})
    assert texts(read(content, "a.xlsx")) == [("s01", "-1.5", "011"), ("42", "", "=x")]
    assert content == workbook_bytes(sheets | {"B": [header, [Decimal(42), "", "=x"]]})


def test_another_encoding_must_be_named(read):
    content = "student;1\nžák 1;4\n".encode("cp1250")
    assert texts(read(content, encoding="cp1250")) == [("žák 1", "4")]
    with pytest.raises(InputError, match="--encoding"):
        read(content)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "no columns"),
        ("who,1\ns01,4\n", "a.csv", "--column student=HEADING"),
        ("student,energy\ns01,4\n", "a.csv", "--column 1=HEADING"),
        ("Timestamp,Group,a,b\n1,A,4,++\n", "a.csv", "--column 1=HEADING"),
        ("\0student,1\0x\n", "a.csv", "--column 1=HEADING"),
        ("student,1,2b\n", "a.csv", "no students"),
        ("student,1,1\ns01,4,5\n", "a.csv", "columns 2 and 3"),
        ('student,1,2b\ns01,4,"++\ns02,4,++\n', "a.csv", "line 2: a quotation mark"),
        ('student,1,2b\ns01,4,"++\ns02,4,++\ns03,4,++"\n', "a.csv", "line 2: a quotation mark"),
        ('student;1;2b\ns01;";++\ns02;";++\ns03;4;++\n', "a.csv", "line 2: a quotation mark"),
        ('student;1;2b\r1;4;++\r2;4;"++\r3;4;"++\r', "a.csv", "line 3: a quotation mark"),
        ('student,1,2b\ns01,"4\ns02,4,"++"\n', "a.csv", "line 2: a quotation mark"),
        ('student,1,2b\ns01,4,"++', "a.csv", "line 2: a quotation mark"),
        ("student,1\n", "a.xlsx", "not a readable workbook"),
        ("", "a.xls", "Save it as .xlsx"),
    ],
)
def test_a_sheet_that_cannot_be_read_says_why(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def attempts(*rows):
    return "Email,Started,Response 1,Response 2\n" + "".join(
        f'a@example.test,"{time}",{answer},++\n' for time, answer in rows
    )


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("9 March 2026 12:40 AM", "9 March 2026 9:05 AM"),
        ("9 March 2026 11:40 AM", "9 March 2026 1:05 PM"),
        ("April 30, 2026, 9:00", "May 1, 2026, 8:00"),
        ("30. června 2026 10.15", "1. července 2026 9.15"),
        ("31 грудня 2025 23:00", "1 січня 2026 01:00"),
        ("2026/03/09 9:05:00 PM GMT+1", "2026/03/09 10:05:00 PM GMT+1"),
        ("2026-03-09T09:05:01", "2026-03-09T09:05:02"),
        ("12.01.2026 9:00", "01.02.2026 8:00"),
        ("1/13/2026 9:00", "2/1/2026 8:00"),
        ("46144.9", "46156,25"),
        ("13/1/26 9:00", "1/2/26 8:00"),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_the_latest_attempt_is_the_latest_by_its_time(read, early, late, step):
    (paper,) = read(attempts(*[(early, 1), (late, 2)][::step])).papers
    assert (paper.cells["1"].text, paper.fault) == ("2", "")


@pytest.mark.parametrize(
    "times", [["9 March 2026 9:05"] * 2, ["1/2/2026 9:00", "2/1/2026 9:00"], ["today", "-"]]
)
def test_if_times_cannot_tell_only_equal_attempts_are_marked(read, times):
    assert "row 2 and row 3" in read(attempts(*zip(times, "12", strict=True))).papers[0].fault
    assert not read(attempts(*zip(times, "11", strict=True))).papers[0].fault


@pytest.mark.parametrize(
    "content",
    [
        "Email,Response 2b,Response 1\ns01,part 1: 1; part 2: -1,4\n",
        "Прізвище,Відповідь 1,Відповідь 2\ns01,4,частина 1: 1; частина 2: -1\n",
        "Priezvisko,Odpoveď 1,Odpoveď 2\ns01,4,časť 1: 1; časť 2: -1\n",
        "Nachname,Antwort 1,Antwort 2\ns01,4,Teil 1: 1; Teil 2: -1\n",
        "Email,Response 1,Response 2\ns01,4,partie 1 : 1; partie 2 : -1\n",
        "name,sis_id,5: Read this,0.0,6: E?,1.0,7: Next?,1.0\ns01,,,,4,0,1; -1,0\n",
        "Студент,Завдання 2b,Питання 1\ns01,1; -1,4\n",
    ],
)
def test_exports_in_any_language_and_numbering(read, content):
    assert texts(read(content)) == [("s01", "4", "1; -1")]


def test_canvas_escapes_the_decimal_commas_in_its_boxes(read):
    content = 'name,sis_id,6: E?,1.0,7: Next?,1.0\ns01,,4,0,"0\\,5,-1",0\n'
    assert texts(read(content)) == [("s01", "4", "0,5; -1")]


def test_a_column_headed_as_another_question_is_not_taken_in_order(read):
    assert texts(read("Timestamp,Email,Question 1,Question 3\n1,s01,4,++\n")) == [("s01", "4")]


def test_students_who_were_asked_different_questions_are_refused(read):
    content = "Email,Question 1,Response 1\ns01,Stable? : 01; 10,4\ns02,Stable? : 10; 01,4\n"
    assert len(read(content).papers) == 2
    with pytest.raises(InputError, match="between row 2 and row 4, so these students had"):
        read(content + "s03,Energy?,4\n")


QUIZ = """
[network]
units = "bipolar"
weights = { w12 = 2, w13 = -1, w23 = 4 }
[[question]]
id = "a"
ask = "energy"
state = "+++"
[[question]]
id = "b"
ask = "field"
state = "+++"
[[question]]
id = "c"
ask = "energy"
state = "++-"
"""
RESPONSES = "Email,Response 1,Response 2,Response 3\n"


@pytest.fixture
def grade(run):
    def points(rows, *options, quiz=QUIZ):
        Path("quiz.toml").write_text(quiz)
        Path("a.csv").write_text(RESPONSES + rows)
        result = run("grade", "quiz.toml", "a.csv", "--format", "json", *options)
        return (
            result.stderr if result.exit_code else [r["points"] for r in json.loads(result.stdout)]
        )

    return points


@pytest.mark.parametrize("order", list(permutations(range(3)))[1:])
def test_columns_are_never_taken_in_order_against_their_answers(grade, order):
    right = ["-5", "1 6 3", "1"]
    row = ",".join(["s01", *(right[index] for index in order)])
    refusal = grade(row)
    better, present = (shlex.split(part.partition(".")[0]) for part in refusal.split("add ")[1:])
    assert grade(row, *better) == [1, 1, 1]
    assert grade(row, *present).count(1) <= 1


def test_a_weak_class_in_the_right_order_is_marked(grade):
    assert grade("s01,7,0 0 0,-5\ns02,-5,9 9 9,7\n") == [0, 0, 0, 1, 0, 0]


def test_an_empty_box_shifts_no_other(grade):
    assert grade("s01,-5,part 1: ; part 2: 6; part 3: 3,1\n") == [1, None, 1]


def test_an_inequality_that_moodle_may_have_cut_goes_to_review(grade):
    quiz = '[network]\nunits = "binary"\nsize = 2\n[[question]]\nask = "inequalities"\n'
    rows = "s01,w12 < t2; t1 < 0\ns02,0>t1\n"
    assert grade(rows, quiz=f'{quiz}patterns = ["10"]') == [1, None]
