"""The XML is read here as Moodle's import reads it, and answers are marked as Moodle marks them."""

import re
from fractions import Fraction
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest

import hopmap
from hopmap.exact.real import fixed
from hopmap.marking.verdicts import judge

EVERY_ASK = sorted((Path(__file__).parents[1] / "data" / "every_ask").glob("*.toml"))
GRADES = [0, *(sign * 100 / k for k in range(1, 11) for sign in (1, -1))]
NUMBER = r"-?\d+(?:\.\d+)?"
BOX = re.compile(rf"\{{1:(?:NUMERICAL:=({NUMBER}):({NUMBER})|MULTICHOICE:([-+=~01]+))\}}")


def questions_of(sheet):
    content = sheet.render("xml")
    assert content.startswith(b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>')
    category, *questions = fromstring(content)
    assert category.get("type") == "category"
    assert category.findtext("category/text").startswith("$course$/")
    return questions


def accepts(centre, tolerance, typed):
    return float(centre) - float(tolerance) <= float(typed) <= float(centre) + float(tolerance)


def response(question):
    """Return what Moodle gives full marks to, as its table of responses would have it."""
    if question.get("type") == "cloze":
        text = question.findtext("questiontext/text")
        boxes = BOX.findall(text)
        assert len(boxes) == text.count("{") > 0
        picked = (re.findall("=([^~]+)", options) for *_, options in boxes)
        return [box[0] or right[0] for box, right in zip(boxes, picked, strict=True)]
    answers = {a.findtext("text"): float(a.get("fraction")) for a in question.iter("answer")}
    assert all(min(abs(x - grade) for grade in GRADES) < 1e-4 for x in answers.values())
    assert sum(x for x in answers.values() if x > 0) == pytest.approx(100, abs=1e-3)
    return [text for text, fraction in answers.items() if fraction > 0]


@pytest.mark.parametrize("path", EVERY_ASK, ids=lambda path: path.stem)
def test_what_moodle_marks_right_is_right(path):
    sheet = hopmap.sheet(path)
    for question, truth in zip(questions_of(sheet), sheet.truths, strict=True):
        assert question.findtext("name/text") and question.findtext("defaultgrade") == "1"
        assert "<math" not in question.findtext("questiontext/text")
        assert not question.findtext("generalfeedback/text")
        if question.get("type") == "essay":
            assert question.findtext("graderinfo/text")
        else:
            assert judge(truth, "; ".join(response(question))).verdict.is_right, truth.question


@pytest.mark.parametrize("value", ["1/8", "-1/8", "1/3", "0.995", "-7", "0.25", "1234567.125"])
def test_every_allowed_rounding_passes_and_the_next_number_does_not(run, value):
    Path("net.toml").write_text(
        f'[network]\nunits = "binary"\nweights = [[0]]\nbiases = ["{value}"]\n'
        '[[question]]\nask = "field"\nstate = "1"\nunit = 1\n'
    )
    answer = questions_of(hopmap.sheet("net.toml"))[0].find("answer")
    interval, true = (answer.findtext("text"), answer.findtext("tolerance")), Fraction(value)
    nudge = Fraction(1, 10**12)
    for decimals in range(2, 9):
        assert all(accepts(*interval, fixed(true + x, decimals)) for x in (nudge, -nudge))
    assert not any(accepts(*interval, true + x) for x in (0.0051, -0.0051))


def test_solutions_put_no_picture_of_asked_weights_into_the_question():
    first, *_ = questions_of(hopmap.sheet(hopmap.example("three-unit-one-pattern"), solutions=True))
    assert "<img" not in first.findtext("questiontext/text")


def test_own_text_cannot_open_a_box_and_solutions_become_feedback(run):
    Path("net.toml").write_text(
        '[network]\nunits = "bipolar"\npatterns = ["-++"]\n[[question]]\nask = "field"\n'
        'state = "-++"\npoints = 2.5\ntext = "{1:SHORTANSWER:=x} <b> ]]> \\u0001"\n'
    )
    (question,) = questions_of(hopmap.sheet("net.toml", solutions=True))
    assert response(question) == ["-2", "2", "2"] and question.findtext("defaultgrade") == "2.5"
    assert "<b>" not in question.findtext("questiontext/text")
    assert r"\(\displaystyle " in question.findtext("generalfeedback/text")
    name = question.find("questiontext/file").get("name")
    assert f"@@PLUGINFILE@@/{name}" in question.findtext("questiontext/text")
