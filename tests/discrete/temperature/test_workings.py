"""The workings at a temperature: every equation is true as printed, and the answer is marked."""

import re
from itertools import pairwise

import pytest

import hopmap
from hopmap.asks.question import evaluate, read_question
from hopmap.read.numbers import read_written
from hopmap.text.document import Equations, mapped
from hopmap.text.formats import render
from hopmap.text.plain import plain
from hopmap.text.tree import Marked, walk

NETWORKS = {
    "binary": {"units": "binary", "weights": "0 -1 2; -1 0 1; 2 1 0", "thresholds": [1, -1, 0.5]},
    "bipolar": {"units": "bipolar", "weights": "0 1 1; 1 0 -1; 1 -1 0", "hidden": [3]},
    "lopsided": {"units": "binary", "weights": "0 -1 1; 2 0 0; 0 1 1", "biases": [0.5, 0, -1]},
}
UPDATES = [{"update": "random"}, {"update": "synchronous"}, {"order": [2, 1, 3]}]
UPDATES += [{"order": [1, 2, 1]}]
ONLY_NUMBERS = re.compile(r"(?:[\d.+\-·/^(), e]|ln|min)+")


def worked(keys, **question):
    network = hopmap.Hopfield(**keys)
    return evaluate(network, read_question(question, network), explain=True)


def questions(units):
    first, near, far = ("011", "010", "100") if units == "binary" else ("-++", "-+-", "+--")
    for temperature in (0, "1/2"):
        at = {"temperature": temperature}
        for to in ({}, {"to": first}, {"to": near}, {"to": far}):
            yield {"ask": "transition", "state": first, **to, **at}
        yield {"ask": "transition", "state": first, "to": near, "steps": 2, **at}
        yield from ({"ask": ask, **at} for ask in ("stationary", "mean_energy", "entropy"))
    yield {"ask": "stationary", "state": near[:2] + "*", "given": near[0] + "**", "temperature": 2}
    yield {"ask": "stationary", "state": first, "given": far[0] + "**", "temperature": 2}
    yield {"ask": "transition", "state": first, "to": near, "temperature": [0, 2], "steps": 2}
    yield {"ask": "partition", "temperature": 2}
    yield {"ask": "annealing", "schedule": "2:1 1:1", "state": first, "to": near}
    yield {"ask": "annealing", "schedule": "2:5 0:5"}
    yield {"ask": "sample", "state": first, "temperature": 1, "seed": 3, "steps": 2}


def number_of(side):
    side = re.sub(r"min\(1, (e\^\([^()]*(?:\([^()]*\)[^()]*)*\))\)", capped, side)
    return float(read_written(side).value)


def capped(match):
    return f"({min(1, float(read_written(match[1]).value)):.12f})"


def equalities(working):
    for block in working:
        for line in map(plain, block.lines) if isinstance(block, Equations) else ():
            sides = filter(ONLY_NUMBERS.fullmatch, re.split(" [=≈] ", line))
            yield from ((line, *pair) for pair in pairwise(sides))


def has_answer(working):
    texts = []
    for block in working:
        mapped(texts.append, block)
    return any(isinstance(node, Marked) for text in texts for node in walk(text))


@pytest.mark.parametrize("firing", ["glauber", "logistic", "metropolis"])
@pytest.mark.parametrize("update", UPDATES, ids=str)
@pytest.mark.parametrize("name", NETWORKS)
def test_every_equation_is_true_as_printed(name, update, firing):
    keys, checked = NETWORKS[name] | update | {"firing": firing}, 0
    for question in questions(keys["units"]):
        truth = worked(keys, **question)
        assert has_answer(truth.working), question
        assert str(truth.wording).endswith((".", "?"))
        for line, left, right in equalities(truth.working):
            slack = 0.0052 if re.fullmatch(r"\d\.\d\d", right) else 0.002
            assert number_of(left) == pytest.approx(number_of(right), abs=slack, rel=1e-3), line
            checked += 1
    assert checked > 5


@pytest.mark.parametrize(
    ("question", "line"),
    [
        # A tie under keep leaves the gap, so the unit is not off.
        ({"state": "++?", "to": "++-"}, "P(++? → ++-) = q₃/3 = (1/3)·0 = 0"),
        ({"state": "+++", "to": "++-", "order": [1, 2]}, "Unit 3 would have to change"),
        ({"state": "+++", "to": "+--"}, "differ in more than one unit"),
        ({"state": "++-", "to": "+++", "temperature": 2}, "p₃ = 1/(1 + e^(-2·0/2)) = 1/2"),
        ({"state": "+-+", "to": "+++", "temperature": "T"}, "p₂ = 1/(1 + e^(-2·0/T)) = 1/2"),
    ],
)
def test_the_working_of_one_step(question, line):
    assert line in render(worked(NETWORKS["bipolar"], ask="transition", **question).working)


@pytest.mark.parametrize("ask", ["partition", "stationary", "mean_energy", "entropy"])
@pytest.mark.parametrize("weights", ["0 1; 1 0", "0 -1; 2 0"])
def test_a_formula_in_t_has_a_working(ask, weights):
    truth = worked({"units": "binary", "weights": weights}, ask=ask, temperature="T")
    assert has_answer(truth.working)
    assert str(truth.wording).startswith("Answer with a formula in T.")


def test_the_working_on_a_large_network_is_short():
    keys = {"units": "bipolar", "patterns": ["+-" * 100]}
    state = "+" * 200
    for question in (
        {"ask": "transition"},
        {"ask": "transition", "to": state, "update": "sequential"},
        {"ask": "sample", "seed": 1, "steps": 300},
    ):
        lines = render(worked(keys, state=state, temperature=9, **question).working).splitlines()
        assert len(lines) < 30
        assert max(map(len, lines)) < 170
