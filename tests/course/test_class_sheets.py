"""Class sheets as people and course systems save them."""

from decimal import Decimal

import pytest

from hopmap.asks.question import Question
from hopmap.course.marks.class_sheets import read_class
from hopmap.errors import InputError
from hopmap.read.spreadsheets import workbook_bytes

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


def test_a_matrix_as_wide_as_the_sheet_is_no_open_quotation(read):
    matrix = "0,1,2\n1,0,3\n2,3,0"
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
        ("student,1\n", "a.xlsx", "not a readable workbook"),
        ("", "a.xls", "Save it as .xlsx"),
    ],
)
def test_a_sheet_that_cannot_be_read_says_why(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)
