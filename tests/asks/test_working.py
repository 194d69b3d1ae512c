"""The working of every ask: it is there, it is true as printed, and it leads to the value."""

import math
import random
import re
from fractions import Fraction
from functools import cache
from itertools import groupby
from pathlib import Path

import pytest

import hopmap
from hopmap.asks.catalogue import every_ask
from hopmap.asks.question import evaluate, read_question
from hopmap.networks.build import build
from hopmap.text.document import texts_of
from hopmap.text.formats import render
from hopmap.text.layout import spliced
from hopmap.text.message import together
from hopmap.text.plain import plain
from hopmap.text.style import ENGLISH, Locale
from hopmap.text.tree import Fenced, Marked, Name, Numeral, Phrase, Prose, Ratio, Script, Sign, walk
from hopmap.text.values import as_text
from tests.asks.samples import evaluations

FILES = sorted((Path(__file__).parents[1] / "data" / "every_ask").glob("*.toml"))
# Here the value is itself the last step of the working: a table of the steps' results.
TABLES = {
    *("weights", "thresholds", "unlearning", "iterations", "regions", "lyapunov", "objective"),
    *("inequalities", "general_solution", "design", "stable_intervals"),
}
ATOM = re.compile(r"[-+?*01]{3,}(?![\d,/])|\d+(?:[,/]\d+)?")
SIGNS = {"+": "+", "-": "-", "·": "*", "/": "/", ",": ",", ";": ","}
EQUALS = Sign("="), Sign("≈")
COMMAS = Locale(asks_for_comma=True)
FUNCTIONS = {"e": math.e, "π": math.pi, "ln": math.log, "arctan": math.atan}
FUNCTIONS |= {name: getattr(math, name) for name in ("tanh", "cos", "erf")}
FUNCTIONS |= {"min": min, "max": max, "F": Fraction}


def explained(network, locale=ENGLISH, digits=None, **question):
    question = read_question(question, network)
    return evaluate(network, question, explain=True, locale=locale, digits=digits)


def text_of(keys, **question):
    return render(explained(build(keys), **question).working)


@cache
def samples():
    """Return each sample without its working, and with it under decimal commas."""
    problems = map(hopmap.load, FILES)
    truths = [*evaluations(), *(evaluate(p.network, q) for p in problems for q in p.questions)]
    return [
        (one, evaluate(one.network, one.question, explain=True, locale=COMMAS)) for one in truths
    ]


class NotANumberError(Exception):
    pass


def as_python(node):
    """Return a formula of numbers as Python source."""
    match node:
        case Numeral(digits, exponent):
            return f"F('{digits.replace(',', '.')}e{exponent or 0}')"
        case Sign(text) if text in SIGNS:
            return SIGNS[text]
        case Name(text) if text in FUNCTIONS:
            return text
        case Marked(body):
            return as_python(body)
        case Fenced(body, opening) if opening in "(|":
            return f"{'abs' if opening == '|' else ''}({as_python(body)})"
        case Ratio(top, bottom):
            return f"(({as_python(top)})/({as_python(bottom)}))"
        case Script(base, None, above):
            return f"({as_python(base)})**({as_python(above)})"
        case Phrase(items):
            return "".join(map(_after, [Sign("+"), *items], items))
    raise NotANumberError


def _after(before, item):
    if isinstance(before, Name) and callable(FUNCTIONS.get(before.text)):
        return as_python(item) if isinstance(item, Fenced) else f"({as_python(item)})"
    is_product = not isinstance(before, Sign) and not isinstance(item, Sign)
    return f"*{as_python(item)}" if is_product else as_python(item)


def calculated(side):
    """Return the value of a side of an equation, or None if it holds more than numbers."""
    try:
        value = eval(as_python(Phrase(tuple(side))), {"__builtins__": {"abs": abs}}, FUNCTIONS)
    except (NotANumberError, SyntaxError, TypeError, OverflowError):
        return None
    return value if isinstance(value, Fraction | float) else None


def equations(working):
    """Yield each two neighbouring sides that hold only numbers, and the right one after a ≈."""
    lines = (
        x for text in texts_of(working) for x in (text.parts if type(text) is Prose else [text])
    )
    for line in lines:
        parts = [list(group) for _, group in groupby(spliced(line), lambda x: x in EQUALS)]
        for left, (relation, *_), right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            values = calculated(left), calculated(right)
            if None not in values:
                yield plain(line), *values, relation == Sign("≈") and plain(Phrase(tuple(right)))


def holds(left, right, rounded):
    if not rounded:
        return left == right or (float in (type(left), type(right)) and abs(left - right) < 1e-12)
    decimals = len(re.split("[.,]", rounded.partition("e")[0])[-1]) * bool(
        re.search("[.,]", rounded)
    )
    return abs(left - right) <= 0.5 * 10 ** -(decimals or 4) + 1e-3 * max(abs(right), 1)


def test_every_ask_has_a_sample():
    assert {id(ask) for ask in every_ask()} == {id(bare.ask) for bare, _ in samples()}


def test_the_value_is_the_same_with_the_working():
    for bare, worked in samples():
        shown = [one.kind.plain(one.value, one.style(8)) for one in (bare, worked)]
        assert shown[0] == shown[1], bare.question.label


def marked(working):
    """Return the text of what a working marks as its answer."""
    parts = (part for text in texts_of(working) for part in walk(text))
    return " ".join(plain(x) for x in parts if isinstance(x, Marked) and x.role == "answer")


def test_a_working_that_marks_an_answer_holds_all_of_it():
    """Solutions print no other answer then."""
    faults = []
    for _, worked in samples():
        text, name = render(worked.working), worked.ask.name
        assert text.strip(), worked.question.label
        if not (answer := marked(worked.working)):
            continue
        if isinstance(worked.value, bool):
            if bool(re.search(r"(?i)\b(no|not|false|impossible)\b", answer)) == worked.value:
                faults.append((worked.question.label, answer))
        elif name not in TABLES and (name, worked.network.kind) != ("trajectory", "continuous"):
            shown = worked.kind.show(worked.value, worked.style(locale=COMMAS))
            shown = re.sub(r"\d+: ", "", shown) if name == "recall_curve" else shown
            if missing := [atom for atom in ATOM.findall(shown) if atom not in text]:
                faults.append((worked.network.kind, worked.question.label, missing, answer))
    assert not faults, "\n".join(map(str, faults))


def test_no_decimal_point_survives_under_decimal_commas():
    for _, worked in samples():
        assert not re.search(r"\d\.\d", render(worked.working)), worked.question.label


def test_no_wording_keeps_a_decimal_point():
    for _, worked in samples():
        text = as_text(together(worked.wording, worked.terms), worked.style(locale=COMMAS))
        assert not re.search(r"\d\.\d", text), text


def test_every_equation_is_true_as_printed():
    found = [equation for _, worked in samples() for equation in equations(worked.working)]
    assert len(found) > 250
    for line, *sides in found:
        assert holds(*sides), line


TIED = {"units": "bipolar", "weights": "0 1 1; 1 0 -1; 1 -1 0"}


@pytest.mark.parametrize(
    ("question", "line"),
    [
        # A tie under keep leaves the gap, so the unit is not off.
        ({"state": "++?", "to": "++-"}, "P(++? → ++-) = q₃/3 = (1/3)·0 = 0"),
        ({"state": "+++", "to": "++-", "order": [1, 2]}, "Unit 3 would have to change"),
        (
            {"state": "+-+", "order": [1, 2, 1], "temperature": 2},
            "≈ 0.4404·(1/2) + (1/4)·(1/2) ≈ 0.35",
        ),
        (
            {"state": "++-", "to": "+++", "temperature": 2},
            "P(++- → +++) = p₃/3 = (1/3)·(1/2) ≈ 0.17",
        ),
        ({"state": "++-", "to": "+++", "temperature": 2}, "1/(1 + e^(-2·0/2)) = 1/2"),
    ],
)
def test_the_working_of_one_step(question, line):
    worked = explained(build(TIED), locale=COMMAS, ask="transition", **question)
    assert line in render(worked.working).replace(",", ".")
    assert all(holds(*sides) for _, *sides in equations(worked.working))


def test_annealing_derives_the_value_asked():
    keys = {"units": "binary", "weights": "0 1; 1 0"}
    text = text_of(keys, ask="annealing", schedule="2:1 1:1", state="01", to="11")
    assert text.endswith("P₂(11) ≈ 0.4388·0.3655 + 0.3112·0.7311 ≈ 0.39\n")


def test_a_design_shows_the_fields_of_each_other_state():
    text = text_of({"units": "binary", "size": 2}, ask="design", patterns=["01"], only=True)
    assert re.findall(r"(?m)^([01]{2}) +-1 +1$", text) == ["01", "00", "10", "11"]


def test_mean_steps_are_a_fraction_even_if_the_weights_are_decimals(run):
    result = run("ask expected_steps --weights 'w12=0.5 w13=0 w23=0' --state +-+ --explain")
    assert result.stdout.endswith("= 3/2\n\n3/2\n")


def test_a_mean_has_a_closed_form_only_if_that_is_short(run):
    assert "exactly" in run("ask mean_energy --weights w12=1 --units binary -T 1").stdout
    assert "exactly" not in run("ask three-units-three-temperatures mean_energy -T 1").stdout


def test_attractors_are_counted_where_they_are_not_tabulated():
    keys = {"units": "bipolar", "patterns": ["++++++++"], "update": "synchronous"}
    assert "Attractors: 37." in text_of(keys, ask="attractors")


def test_tiny_factors_keep_their_figures():
    keys = {"units": "binary", "objective": "x1 + 20"}
    assert "7.583e-10/2.819e-9 ≈ 0.27" in text_of(keys, ask="stationary", state="1", temperature=1)


@pytest.mark.parametrize(
    ("state", "tie", "expected"),
    [("+?", "keep", False), ("??", "keep", True), ("??", "off", False), ("-?", "keep", False)],
)
def test_a_missing_entry_is_stable_only_through_a_tie_under_keep(state, tie, expected):
    network = hopmap.Hopfield(units="bipolar", weights=[[0, 1], [1, 0]], tie=tie)
    assert hopmap.stable(network, state=state) is expected
    assert (hopmap.recall(network, state=state) == state) is expected


def test_the_pair_in_which_a_recall_ends_is_stable_with_its_gaps():
    network = hopmap.load(FILES[0]).network
    x, y = hopmap.recall(network, x="++-+")
    assert "?" in y
    assert hopmap.stable(network, x=x, y=y)


def test_the_working_on_a_large_network_is_short():
    rng = random.Random(1)
    p, q, r = ("".join(rng.choices("+-", k=300)) for _ in range(3))
    state = r[:30] + p[30:]
    questions = [
        *({"ask": ask, "state": state} for ask in ("field", "energy", "stable", "transition")),
        *({"ask": ask, "state": state, "update": "sequential"} for ask in ("step", "recall")),
        {"ask": "trajectory", "state": state, "update": "synchronous", "steps": 50},
        {"ask": "sample", "state": state, "temperature": 9, "seed": 1, "steps": 300},
    ]
    posed = [({"units": "bipolar", "patterns": [p, q]}, question) for question in questions]
    bam = {"kind": "bam", "units": "bipolar", "pairs": [[p, q]]}
    posed += [(bam, {"ask": ask, "x": state, "y": q}) for ask in ("recall", "energy", "stable")]
    hamming = {"kind": "hamming", "units": "bipolar", "patterns": [p, q, r]}
    posed += [(hamming, {"ask": ask, "state": state}) for ask in ("distances", "scores")]
    for keys, question in posed:
        lines = text_of(keys, **question).splitlines()
        assert len(lines) < 30, question["ask"]
        assert max(map(len, lines)) < 170, question["ask"]
