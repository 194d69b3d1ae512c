"""An answer's boxes, filled with the key, give a right answer."""

from pathlib import Path

import pytest

import hopmap
from hopmap.asks.blanks import blank_of
from hopmap.asks.question import evaluate
from hopmap.marking.verdicts import judge
from hopmap.text.style import Locale

FILES = sorted((Path(__file__).parents[1] / "data" / "every_ask").glob("*.toml"))
NET = hopmap.example("three-units-three-temperatures").network


def written(box, style):
    if box.holds == "tick":
        return "x" if box.value else ""
    return "" if box.value is None else box.kind.show(box.value, style)


@pytest.mark.parametrize("comma", [False, True])
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_key_in_the_boxes_is_right(path, comma):
    problem = hopmap.load(path)
    for question in problem.questions:
        truth = evaluate(problem.network, question)
        blank, style = blank_of(truth), truth.style(4, Locale(asks_for_comma=comma))
        assert blank.answer([" "] * len(blank.boxes)) == ""
        for each in filter(None, [] if blank.is_line else [blank, blank.handwritten]):
            answer = each.answer([written(box, style) for box in each.boxes])
            assert judge(truth, answer).verdict.is_right, (question.label, answer)


def test_a_table_lists_every_state_and_so_reveals_nothing():
    truth = hopmap.check(NET, "transition", state="011").truth
    assert len(truth.value) == 2 and len(blank_of(truth).boxes) == 8


def test_a_run_that_chance_may_decide_gets_a_line_even_where_it_does_not():
    truth = hopmap.check(NET, "recall", state="010").truth
    assert [box.holds for box in blank_of(truth).boxes] == ["line"]
