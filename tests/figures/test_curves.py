"""The views that Matplotlib draws: what they plot, what they say, and that it can be read."""

import math
import os
import re
import subprocess
import sys
import unicodedata
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopmap
from hopmap.figures.options import VIEWS
from hopmap.figures.wording import FigureWords, linear
from hopmap.text.message import say
from hopmap.text.style import Style
from tests.figures.legibility import NAMES, random_network

THEORY = "Gaussian theory of one step"
THREE = hopmap.example("three-units-three-temperatures")
PAIR = hopmap.Continuous(weights=[[0, 1], [1, 0]], activation="arctan", gain=1.4)
ENERGIES = {"000": 0, "001": 0.7, "010": -0.2, "011": 0, "100": -0.1, "101": 0.2}
ENERGIES |= {"110": 0.2, "111": 0}


def curves(chart):
    return {label: line.get_xydata() for line, label in chart.plots[0].entries}


def words(chart):
    return " ".join(text.get_text() for text in chart.texts)


def overlaps(chart):
    """Name each text that touches another, or lies on a plot."""
    chart.canvas.draw_without_rendering()
    boxes = [(text.get_text(), text.get_window_extent()) for text in chart.texts]
    boxes += [("a plot", axes.bbox) for axes in chart.canvas.axes]
    return [(a, b) for (a, p), (b, q) in combinations(boxes, 2) if p.overlaps(q)]


@pytest.mark.parametrize(
    ("units", "firing", "chance"),
    [
        ("binary", "glauber", lambda h: 1 / (1 + math.exp(-2 * h))),
        ("bipolar", "glauber", lambda h: 1 / (1 + math.exp(-4 * h))),
        ("bipolar", "logistic", lambda h: 1 / (1 + math.exp(-2 * h))),
        ("binary", "metropolis", lambda h: min(1, math.exp(2 * h))),
    ],
)
def test_firing_follows_the_convention(units, firing, chance):
    net = hopmap.Hopfield(units=units, weights=[[0]], firing=firing, tie="coin")
    chart = hopmap.draw(net, "firing", temperature=[0, 0.5])
    fields, heights = curves(chart)["T = 0.5"].T
    assert heights == pytest.approx(list(map(chance, fields)))
    assert curves(chart)["T = 0"][2].tolist() == [0, 0.5]
    assert chart.words.one_line(net.rule("firing")) in words(chart)


def test_firing_takes_the_temperatures_of_the_questions():
    assert {"T = 0.25", "T = 1"} <= curves(hopmap.draw(THREE, "firing")).keys()
    assert "T = 2" not in curves(hopmap.draw(THREE, "firing"))


def test_stationary_plots_the_boltzmann_law():
    found = curves(hopmap.draw(THREE, "stationary", temperature=0.25))
    assert list(found)[:3] == [
        "010 (E = −0.2): 0.29",
        "100 (E = −0.1): 0.19",
        "000, 011 and 111 (E = 0): 0.13",
    ]
    for label, points in found.items():
        for temperature, chance in points:
            weights = {state: math.exp(-e / temperature) for state, e in ENERGIES.items()}
            assert chance == pytest.approx(weights[label[:3]] / sum(weights.values()), abs=1e-9)


def test_stationary_solves_the_real_chain_where_it_must():
    chart = hopmap.draw(THREE, "stationary", state="0*0", update="synchronous")
    temperature, chance = curves(chart)["0*0"][-1]
    truth = hopmap.stationary(THREE, state="0*0", temperature=temperature, update="synchronous")
    assert chance == pytest.approx(float(truth))
    assert "follow the Boltzmann law" not in words(chart)


def test_annealing_ends_where_the_ask_does():
    schedule = [[1, 10], [0.2, 20], [0, 5]]
    found = curves(hopmap.draw(THREE, schedule=schedule, state="001", digits=5))
    for name, plan in (("annealing", schedule), ("quench", [[0, 35]])):
        truth = float(hopmap.annealing(THREE, schedule=plan, state="001", to="010"))
        assert found[f"{name}: {truth:.5f}"][-1] == pytest.approx([35, truth])


def test_annealing_takes_a_question_or_says_that_the_schedule_is_its_own(tmp_path):
    (path := tmp_path / "net.toml").write_text(
        '[network]\nunits = "binary"\nweights = { w12 = 1 }\n'
        '[[question]]\nask = "annealing"\nschedule = [[2, 3], [0.5, 4]]\nstate = "01"\n'
    )
    problem = hopmap.load(path)
    said = words(hopmap.draw(problem, "annealing"))
    assert "From 01. Schedule: 3 steps at T = 2, 4 steps at T = 0.5." in said
    assert "uniform start. A default schedule" in words(hopmap.draw(problem.network, "annealing"))


def test_a_question_lends_its_conventions_too_unless_an_option_overrules_them(run):
    Path("net.toml").write_text(
        '[network]\nunits = "binary"\nweights = { w12 = 1 }\n'
        '[[question]]\nask = "annealing"\nschedule = [[2, 3]]\nfiring = "metropolis"\n'
    )
    chart = hopmap.draw(problem := hopmap.load("net.toml"), "annealing")
    truth = hopmap.annealing(problem, schedule=[[2, 3]], to="11", firing="metropolis")
    assert f"annealing: {truth:.2f}" in curves(chart)
    assert "min(1" in words(chart)
    run("draw net.toml --view annealing --firing glauber -o a.svg")
    assert "min(1" not in Path("a.svg").read_text(encoding="utf-8")


def test_recall_is_the_mean_over_the_noisy_copies():
    net = hopmap.Hopfield(units="bipolar", patterns=["++++--", "+-+-+-", "++---+"])
    ((label, points),) = curves(hopmap.draw(net, "recall", state="++++--")).items()
    for flips, chance in points:
        units = list(combinations(range(6), int(flips)))
        copies = [["+-"[(u in some) != (u > 3)] for u in range(6)] for some in units]
        ends = [hopmap.absorption(net, state="".join(copy))["++++--"] for copy in copies]
        assert chance == float(Fraction(sum(ends), len(ends)))
    assert label == f"●●●●○○ (radius {hopmap.radius(net, to='++++--')})"


def test_estimated_recall_lies_near_the_exact_curve():
    net = hopmap.Hopfield(units="bipolar", patterns=["++++----", "+-+-+-+-"])
    (exact,) = curves(hopmap.draw(net, "recall", state="++++----")).values()
    chart = hopmap.draw(net, "recall", state="++++----", runs=900, seed=3)
    (estimated,) = curves(chart).values()
    assert estimated == pytest.approx(exact[: len(estimated)], abs=0.06)
    assert "900 runs each (seed 3)" in chart.description


def test_recall_of_a_large_network_is_estimated():
    chart = hopmap.draw(hopmap.Hopfield(units="bipolar", patterns=["+-" * 40]), "recall")
    assert curves(chart)["pattern 1"][:3, 1].tolist() == [1, 1, 1]
    assert "95% intervals" in words(chart)


def test_the_load_curve_is_that_of_the_ask():
    found = curves(hopmap.draw(hopmap.Hopfield(units="bipolar", size=24), "load", runs=30, seed=2))
    asked = hopmap.load_curve(size=24, counts=[*range(1, 9)], runs=30, seed=2)
    assert dict(found["experiment"]) == {count: float(x) for count, x in asked.items()}


@pytest.mark.parametrize(
    ("keys", "labels"),
    [
        ({"flips": 3}, ["experiment\nflipped bits: 3", THEORY, "0.138N ≈ 41.4"]),
        ({"dilution": 0.5}, ["experiment\ncut weights: 0.5", THEORY]),
        ({"activity": 0.4}, ["experiment\nactivity: 0.4"]),
    ],
)
def test_a_load_curve_has_only_the_theories_that_fit_its_settings(keys, labels):
    keys = {"size": 300, "counts": [5, 20], "runs": 10, **keys}
    found = curves(hopmap.draw(THREE, "load", **keys))
    assert list(found) == labels
    assert dict(found[labels[0]]) == {k: float(x) for k, x in hopmap.load_curve(**keys).items()}


def test_a_load_curve_takes_its_question_and_thins_the_theory(tmp_path):
    (path := tmp_path / "lab.toml").write_text(
        'network = { units = "bipolar", size = 3 }\n[[question]]\nask = "load_curve"\n'
        'size = 40\ncounts = "2..6"\nruns = 9\ndilution = 0.5\ntie = "on"\n'
    )
    chart = hopmap.draw(hopmap.load(path), "load", runs=7)
    assert dict(curves(chart)[THEORY])[5] == pytest.approx((1 - math.erfc(2**0.5) / 2) ** 40)
    assert [x for x in ("7 runs", "turns the unit on") if x not in chart.description] == []


@pytest.mark.parametrize("runs", [None, 5])
def test_recall_names_the_patterns_their_rule_and_those_that_are_not_stable(runs):
    patterns = {"A": "++-+", "B": "+--+", "C": "-+++"}
    chart = hopmap.draw(hopmap.Hopfield(units="bipolar", patterns=patterns), "recall", runs=runs)
    assert [x for x in ("pattern B", "C (not stable)", "Hebb's") if x not in words(chart)] == []


def test_a_smooth_curve_has_no_markers():
    chart = hopmap.draw(THREE, "stationary")
    assert {line.get_marker() for line, _ in chart.plots[0].entries} == {""}


def test_capacity():
    net = hopmap.Hopfield(units="bipolar", patterns=["++++", "+-+-", "++--"])
    found = curves(hopmap.draw(net, "capacity"))
    assert dict(found["exact"])[3] == 7 / 64
    assert dict(found["½·erfc(√(N/2P))"])[2] == pytest.approx(math.erfc(1) / 2)
    assert {"P = 3, as here: 7/64", "N/(2 ln N) ≈ 1.4", "0.15N ≈ 0.6"} <= found.keys()


def test_maxnet_is_the_default_and_takes_the_first_start():
    chart = hopmap.draw(hopmap.example("maxnet-four"))
    assert curves(chart)["a₄: 0.9 → 0.433152"][:3, 1].tolist() == [0.9, 0.6, 0.504]
    assert "The winner is unit 4. Step 5 is the first" in words(chart)
    assert "These units tie: 1 and 2" in words(
        hopmap.draw(hopmap.Maxnet(epsilon=0.2), start=[1, 1, 0])
    )


def test_portrait_marks_the_equilibria_and_the_nullclines():
    found = curves(hopmap.draw(PAIR, state=[0.9, -0.6]))
    assert {"stable (−0.573, −0.573)", "saddle (0, 0)", "stable (0.573, 0.573)"} <= found.keys()
    for a, b in found["a₁ is steady"]:
        assert a == pytest.approx(2 / math.pi * math.atan(1.4 * math.pi * b / 2), abs=1e-3)
    assert "λ = 1,4" in words(hopmap.draw(PAIR, decimal_comma=True))
    run = found["a run, from ■"]
    assert [*run[0], *run[-1]] == pytest.approx([0.9, -0.6, 0.573, 0.573], abs=1e-3)


@pytest.mark.parametrize(
    ("source", "view", "options", "message"),
    [
        (hopmap.Maxnet(epsilon=0.2), "maxnet", {}, "give 'start'"),
        (hopmap.Maxnet(epsilon=0.2), "maxnet", {"state": "011"}, "a MAXNET has none"),
        (hopmap.Maxnet(epsilon=0.2), "maxnet", {"start": [1, 2], "names": ["a"]}, "names: found 1"),
        (hopmap.Continuous(weights=[[1]], gain=2), "portrait", {}, "shows 2 units"),
        (THREE, "annealing", {"schedule": "1:0"}, "schedule: it has no steps"),
        (THREE, "stationary", {"temperature": 0}, "one above 0"),
        (THREE, "recall", {"state": "01"}, "state: '01' has 2 units"),
        (THREE, "firing", {"temperature": list(range(9))}, "up to 8"),
        (THREE, "firing", {"temperature": "1e400"}, "powers of ten"),
    ],
)
def test_errors_say_what_to_do(source, view, options, message):
    with pytest.raises(hopmap.HopmapError, match=message):
        hopmap.draw(source, view, **options)


@given(st.integers(1, 999), st.integers(-12, 12), st.booleans())
def test_ticks_cover_the_range_and_say_where_they_are(figures, exponent, is_signed):
    high = figures * Fraction(10) ** exponent
    scale = linear(say("step"), -high * is_signed, high)
    assert scale.ends[0] <= float(-high * is_signed) < float(high) <= scale.ends[1]
    for at, tick in scale.ticks.items():
        text = unicodedata.normalize("NFKC", FigureWords(Style())(tick).replace("·10", "e"))
        assert float(text.replace("−", "-")) == at


WORDY = {"title": "A long title " * 9, "caption": "A long caption. " * 20}
HARD = [
    *(
        (random_network(size, size + seed), view, {"names": NAMES[:size]})
        for seed, view in enumerate(("stationary", "annealing", "recall"))
        for size in (2, 5)
    ),
    (THREE, "firing", {"temperature": "3e-11"}),
    (THREE, "stationary", {"temperature": [70_000, 900_000]}),
    (hopmap.Hopfield(units="bipolar", patterns=["+--" * 20]), "capacity", {}),
    (hopmap.Hopfield(units="bipolar", patterns=["+--" * 20]), "matrix", {}),
    (random_network(7, 3), "matrix", {"temperature": 1}),
    (hopmap.Maxnet(epsilon="1/30", clip=False), "maxnet", {"start": list(range(1, 21))}),
    (hopmap.Continuous(weights=[[2, 0.3], [0.3, 2]], gain=3), "portrait", {"names": NAMES[:2]}),
]


@pytest.mark.parametrize(("source", "view", "options"), HARD)
def test_no_text_overlaps(source, view, options):
    digits = 6 if "digits" in VIEWS[view].options else None
    assert not overlaps(hopmap.draw(source, view, digits=digits, **options, **WORDY))


def test_an_overlap_would_be_seen():
    chart = hopmap.draw(THREE, "firing", title="Title")
    chart.canvas.texts[0].set_position(chart.canvas.texts[1].get_position())
    assert overlaps(chart)


def test_text_comes_out_as_typed_and_commas_everywhere():
    names = [*NAMES, "_$x^2$"]
    start = [Fraction(k, 10) for k in range(1, 9)]
    options = {"names": names, "title": "<b>$\\frac$ 网", "decimal_comma": True}
    chart = hopmap.draw(hopmap.Maxnet(epsilon=0.1), start=start, labels="decimal", **options)
    root = ElementTree.fromstring(chart.render("svg"))
    texts = [element.text for element in root.findall(".//{*}text")]
    assert {"<b>$\\frac$ 网", "0,2"} <= set(texts)
    assert [text.rpartition(": ")[0] for text in texts if " → " in text][1:] == names
    assert not any(re.search(r"0\.\d", text) for text in texts)


def test_the_same_bytes_in_another_process_and_no_settings_are_read_or_changed(tmp_path):
    script = (
        "import sys, hopmap\n"
        "chart = hopmap.draw(hopmap.example('three-units-three-temperatures'), 'annealing')\n"
        "for suffix in chart.formats: chart.save(f'chart.{suffix}')\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    with mpl.rc_context({"lines.linewidth": 9, "text.usetex": True, "axes.facecolor": "red"}):
        before = dict(mpl.rcParams.copy())
        chart = hopmap.draw(THREE, "annealing")
        for suffix in ("svg", "pdf", "png"):
            assert chart.render(suffix) == (tmp_path / f"chart.{suffix}").read_bytes()
        assert dict(mpl.rcParams.copy()) == before
