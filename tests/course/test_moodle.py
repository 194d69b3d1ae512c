"""From the export, through a model of Moodle, to the marks."""

import csv
import html
import io
import unicodedata
from fractions import Fraction
from pathlib import Path

import pytest

import hopmap
from hopmap.exact.real import fixed
from tests.course.moodle import WORDS, download, imported

EVERY_ASK = sorted((Path(__file__).parents[1] / "data" / "every_ask").glob("*.toml"))
NET = """
[network]
units = "binary"
weights = { w12 = 0.5, w13 = -0.3, w23 = 0.8 }
thresholds = [0.1, -0.4, 0.7]
tie = "keep"
firing = "logistic"
"""
FIELDS = '[[question]]\nask = "field"\nstate = "101"\npoints = 3\n'
ROW = '[[question]]\nask = "transition"\nstate = "101"\ntemperature = 1\npoints = 4\n'
STABLE = '[[question]]\nask = "stable_states"\n'
RUNS = ("step", "trajectory", "recall")
EXAM = f"""
title = "Resit / <b> {{1:SA:=x}}"
[[problem]]
{(NET + FIELDS + ROW + STABLE).replace("[n", "[problem.n").replace("[q", "[problem.q")}
[[problem]]
[problem.network]
units = "binary"
size = 4
[[problem.question]]
ask = "inequalities"
patterns = ["1010"]
points = 2
[[problem]]
[[problem.question]]
ask = "essay"
text = "Why is E < 0 {{at times}}?"
answer = "Because <i> it may be."
points = 5
"""


def exported(text, **options):
    """Return the one question that a file of one network becomes."""
    Path("net.toml").write_text(text, encoding="utf-8")
    ((question,),) = imported(hopmap.sheet("net.toml", **options).render("xml")).values()
    return question


def marks_for(question, typed):
    return hopmap.grade("net.toml", download("class.csv", {"a": [(question, typed)]})).marks


@pytest.mark.parametrize("path", EVERY_ASK, ids=lambda path: path.stem)
def test_what_moodle_marks_right_is_right(run, path):
    drawn = [question for (question,) in imported(hopmap.sheet(path).render("xml")).values()]
    assert not any("<math" in x.text or x.element.findtext("generalfeedback/text") for x in drawn)
    # Boxes that stay empty in a right answer have no weight, and their key is 0.
    attempt = [(x, [p.key if p.weight else "" for p in x.parts] or "Words") for x in drawn]
    spaced = [
        (x, [t.replace("<", "< ") for t in typed] if x.parts else typed) for x, typed in attempt
    ]
    marks = hopmap.grade(path, download("class.csv", {"a": spaced})).marks
    assert len(marks) == len(hopmap.load(path).questions)
    decidable = [m for m in marks if not (m.is_essay or "gives no verdict" in m.review)]
    assert [(m.id, m.answer) for m in decidable if m.points != m.most] == []


@pytest.mark.parametrize("language", WORDS)
def test_an_exam_makes_the_round_trip(run, language):
    Path("exam.toml").write_text(f'language = "{language}"\n{EXAM}', encoding="utf-8")
    assert run("exam exam.toml --variants 3 --seed 1 -o exam --format xml").exit_code == 0
    bank = imported(Path("exam/moodle.xml").read_bytes())
    nets, systems, (essay,) = bank.values()
    assert len(nets) == len(systems) == 3 and "<b>" not in "".join(bank)
    assert all(name.startswith("$course$/Resit // ") for name in bank)

    def local(question):
        return [
            x if language == "en" else x.replace(".", ",").replace("-", "−") for x in question.keys
        ]

    attempts = {
        f"s{i}{j}": [(essay, "4 pt"), (systems[j], local(systems[j])), (nets[i], local(nets[i]))]
        for i in range(3)
        for j in range(3)
    }
    attempts |= {"idle": [(essay, None), (systems[0], None), (nets[1], None)], "absent": []}
    grades = hopmap.grade("exam", download("class.csv", attempts, language), "marks.xlsx")
    table = grades.table()
    assert table.columns[-6:-3] == ["problem 1", "problem 2", "problem 3"]
    *full, idle = table.rows
    assert [row[2:] for row in full] == [[*"3412?82?", "10", "15", "1"]] * 9
    assert [row[1] for row in full[:3]] == ["1", "1, 2", "1, 3"]
    assert idle[-3:] == ["0", "15", "0"]
    assert grades.notices == ["No attempt, and so no marks: absent@example.invalid."]
    assert hopmap.grade("exam", "class.csv", "marks.xlsx").table() == table

    download("class.csv", attempts, language, with_text=False)
    result = run("grade exam class.csv")
    assert result.exit_code == 2 and "tick 'question text'" in result.stderr


@pytest.mark.parametrize(
    ("language", "states", "label"),
    [("en", "tuple", "(1, 0, 1)"), ("cs", "tuple", "(1; 0; 1)"), ("en", "dots", "●○●")],
)
def test_choices_are_in_the_papers_notation(run, language, states, label):
    runs = (f'[[question]]\nask = "{ask}"\nstate = "100"\norder = [2, 3, 1]\n' for ask in RUNS)
    head = f'language = "{language}"\nnotation = {{ states = "{states}" }}\n'
    question = exported(head + NET + STABLE + "".join(runs))
    assert all(label in part.answers for part in question.parts)
    assert [mark.verdict for mark in marks_for(question, question.keys)] == ["correct"] * 4


def test_a_code_survives_new_points_and_conventions_but_not_another_network(run):
    question = exported(NET + FIELDS + STABLE)
    Path("net.toml").write_text((NET + FIELDS + STABLE).replace("keep", "on").replace("= 3", "= 6"))
    assert [mark.points for mark in marks_for(question, question.keys)] == [6, 1]
    with pytest.raises(hopmap.InputError, match="tick 'question text'"):
        hopmap.grade("net.toml", download("x.csv", {"a": [(question, question.keys)]}, "en", False))
    Path("net.toml").write_text((NET + FIELDS + STABLE).replace("0.8", "0.9"))
    with pytest.raises(hopmap.InputError, match=r"row 2: the question .* is from another exam"):
        marks_for(question, question.keys)


def test_a_code_is_the_same_in_every_release(run):
    assert exported(NET + FIELDS + ROW).text.startswith("<p><small>[hopmap 1fa34f8a]")


def test_inequalities_alone_are_not_read_without_their_code(run):
    question = exported(
        '[network]\nunits = "binary"\nsize = 3\n[[question]]\nask = "inequalities"\n'
        'patterns = ["101"]\n'
    )
    assert "<" not in "".join(question.keys) and marks_for(question, question.keys)[0].points == 1
    with pytest.raises(hopmap.InputError, match="tick 'question text'"):
        hopmap.grade("net.toml", download("x.csv", {"a": [(question, question.keys)]}, "en", False))


def test_columns_may_be_moved_and_accents_decomposed(run):
    question = exported(NET + FIELDS + STABLE)
    text = Path(download("class.csv", {"a": [(question, question.keys)]}, "cs")).read_text(
        "utf-8-sig"
    )
    with Path("class.csv").open("w", newline="", encoding="utf-8") as stream:
        rows = csv.reader(io.StringIO(unicodedata.normalize("NFD", text)))
        csv.writer(stream).writerows(row[::-1] for row in rows)
    assert [mark.points for mark in hopmap.grade("net.toml", "class.csv").marks] == [3, 1]


def test_an_empty_box_keeps_its_place(run):
    question = exported(NET + FIELDS + ROW + STABLE)
    assert question.keys[:3] == ["-0.4", "1.7", "-1"]
    typed = ["", *question.keys[1:]]
    assert [mark.points for mark in marks_for(question, typed)] == [2, 4, 1]
    assert question.share(typed) == pytest.approx(7 / 8)
    fields, *others = marks_for(question, ["", "", "", *question.keys[3:]])
    assert fields.verdict == "blank" and [mark.points for mark in others] == [4, 1]


def test_zeros_earn_nothing_and_the_boxes_do_not_show_where_they_are(run):
    question = exported(NET + ROW)
    assert question.keys.count("0") == 4 and question.share(["0"] * 8) == 0
    assert marks_for(question, ["0"] * 8)[0].points == 0
    assert len({part.width for part in question.parts}) == 1
    assert "decimal comma" in question.summary


def test_what_the_download_has_cut_goes_to_review(run):
    question = exported(NET + STABLE + FIELDS + ROW)
    typed = question.keys
    typed[3] = "<0"
    stable, fields, row = marks_for(question, typed)
    assert stable.points == 1 and fields.points is row.points is None
    assert "dropped" in fields.review


def test_a_student_cannot_type_points(run):
    question = exported(NET + '[[question]]\nask = "energy"\nstate = "101"\n')
    assert marks_for(question, ["1 pt"])[0].points is None


@pytest.mark.parametrize("value", ["1/8", "-1/8", "1/3", "0.995", "-7", "0.25", "1234567.125"])
def test_every_allowed_rounding_passes_and_the_next_number_does_not(run, value):
    question = exported(
        f'[network]\nunits = "binary"\nweights = [[0]]\nbiases = ["{value}"]\n'
        '[[question]]\nask = "field"\nstate = "1"\nunit = 1\n'
    )
    true, nudge = Fraction(value), Fraction(1, 10**12)
    for decimals in range(2, 9):
        assert all(question.share([fixed(true + x, decimals)]) for x in (nudge, -nudge))
    assert not any(question.share([str(true + x)]) for x in (0.0051, -0.0051))


def test_solutions_put_no_picture_of_asked_weights_into_the_question():
    sheet = hopmap.sheet(hopmap.example("three-unit-one-pattern"), solutions=True)
    ((question,),) = imported(sheet.render("xml")).values()
    assert "<img" not in question.text


def test_own_text_cannot_open_a_box_and_solutions_become_feedback(run):
    question = exported(
        '[network]\nunits = "bipolar"\npatterns = ["-++"]\n[[question]]\nask = "field"\n'
        'id = "{1:NUMERICAL:=1}"\nstate = "-++"\ntext = "{1:SHORTANSWER:=x} <b> ]]> \\u0001"\n',
        solutions=True,
    )
    assert question.keys == ["-2", "2", "2"] and "<b>" not in question.text
    assert "{1:SHORTANSWER:=x} <b> ]]>" in html.unescape(question.text)
    assert r"\(\displaystyle " in question.element.findtext("generalfeedback/text")
    name = question.element.find("questiontext/file").get("name")
    assert f"@@PLUGINFILE@@/{name}" in question.text


def test_wrong_arrows_are_not_taken_for_inequalities_that_the_download_has_cut(run):
    question = exported(f'{NET}[[question]]\nask = "arrows"\n')
    (mark,) = marks_for(question, ["111", *question.keys[1:]])
    assert mark.verdict == "wrong" and 0 < mark.points < 1 and not mark.review


def test_lines_for_large_states_and_for_levels_earn_their_share(run):
    network = '[network]\nunits = "bipolar"\npatterns = ["+++++-", "++-+--"]\n'
    question = exported(f'{network}{STABLE}[[question]]\nask = "levels"\npoints = 5\n')
    marks = marks_for(question, ["(1, 1, 1, 1, 1, -1); ++-+--", "-14: 4; -10: 4; 2: 28"])
    assert [mark.points for mark in marks] == [Fraction(1, 2), 3]
