"""Every view follows the problem's language and notation, and describes itself."""

import re
from dataclasses import replace

import pytest

import hopmap
from hopmap.figures.options import VIEWS
from hopmap.text.message import Message
from hopmap.text.style import Locale, Notation

THREE = hopmap.example("three-units-three-temperatures")
WARM = {"temperature": "0.25"}
CASES = {
    **dict.fromkeys(("map", "cube", "matrix", "firing", "stationary"), (THREE, WARM)),
    **{view: (THREE, {}) for view in ("barriers", "network", "annealing", "recall", "capacity")},
    **{view: (THREE, {"state": "001"}) for view in ("reach", "patterns")},
    **{view: (THREE, {}) for view in ("landscape", "run", "region", "table", "load")},
    "maxnet": (hopmap.example("maxnet-four"), {}),
    "portrait": (hopmap.example("continuous-gain-1-4"), {}),
}
SYMBOLS = {"erfc", "max", "arctan"}


def words(figure):
    if hasattr(figure, "drawing"):
        return " ".join(line.text for line in figure.drawing.lines)
    return " ".join(text.get_text() for text in figure.texts)


def test_every_view_has_a_case():
    assert {*CASES, "page"} == VIEWS.keys()


@pytest.mark.parametrize("view", CASES)
def test_every_word_is_translated_and_every_number_has_its_comma(view, monkeypatch):
    translated = Message.translated

    def crossed_out(message, language):
        assert language == "cs"
        pieces = re.split(r"(\$[^$]+\$|\{\w+\})", translated(message, "en"))
        pieces[::2] = [re.sub("[A-Za-z]", "ж", piece) for piece in pieces[::2]]
        return "".join(pieces)

    monkeypatch.setattr(Message, "translated", crossed_out)
    source, options = CASES[view]
    figure = hopmap.draw(source, view, language="cs", **options)
    text = f"{words(figure)} {figure.description}"
    assert set(re.findall("[A-Za-z]{3,}", text)) <= SYMBOLS
    assert not re.search(r"\d\.\d|-\d|[\^_](?!\u2060)", words(figure))
    assert not re.search(r"\d\.\d|-\d", figure.description)
    assert len(figure.description) > 60


def test_the_courses_notation_is_used():
    notation = Notation({"energy": "H", "threshold": "ϑ", "temperature": "τ"}, "tuple")
    problem = replace(THREE, locale=Locale(notation=notation))
    text = words(hopmap.draw(problem, "cube", **WARM)) + words(hopmap.draw(problem, "network"))
    assert [x for x in ("(0, 1, 1)", "H = −0.2", "τ = 0.25", "ϑ₃ = 0.7") if x not in text] == []
    assert not re.search(r"\b[ET]\b|θ|011", text)


def test_a_description_tells_the_map_but_not_the_answers_of_a_blank_one():
    told = hopmap.draw(THREE, title="Week 3").description
    assert told.startswith("Week 3. A graph of 8 states. Marked as “global minimum”: 010.")
    assert "001 → 011" in told
    assert not re.search("[01]{3}", hopmap.draw(THREE, blank=True).description)


def test_the_states_of_a_cycle_are_described_in_order():
    ring = [[0, 0, 0, 1], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]
    network = hopmap.Hopfield(units="binary", weights=ring, update="synchronous", tie="off")
    told = hopmap.draw(network, "reach", state="0001").description
    assert "runs end in”: 0001, 0010, 0100 and 1000." in told
