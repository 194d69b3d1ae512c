"""Seeded runs against exact values, and what keeps an estimate from passing for one."""

import json
import random
from fractions import Fraction
from itertools import product
from math import comb
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopmap
from hopmap.discrete.dynamics.experiments import noisy_copy, seeded_run
from hopmap.discrete.learning.rules import pattern_rows
from hopmap.exact.states import distance
from hopmap.kernels.runs import Batch, Couplings, Dice
from hopmap.limits import allowing
from tests.strategies import SCALES, TIES, UPDATES

SMALL = hopmap.Hopfield(units="bipolar", patterns=["++--+", "+-+--"])


def random_patterns(size, count, seed=0):
    dice = random.Random(seed)
    return ["".join(dice.choices("-+", k=size)) for _ in range(count)]


def random_network(dice, size=4, **keys):
    scale = dice.choice(SCALES)
    return hopmap.Hopfield(
        units=dice.choice(["binary", "bipolar"]),
        weights=[[dice.randint(-2, 2) * scale for _ in range(size)] for _ in range(size)],
        thresholds=[dice.randint(-1, 1) * scale for _ in range(size)],
        **keys,
    )


def covers(estimate, exact):
    return estimate.low <= exact <= estimate.high


@pytest.mark.parametrize("runs", [1, 7, 30])
def test_an_interval_holds_any_probability_95_times_in_100(runs):
    estimates = [hopmap.Estimate(hits, runs) for hits in range(runs + 1)]
    for p in (Fraction(k, 97) for k in range(98)):
        held = (x.hits for x in estimates if covers(x, p))
        assert sum(comb(runs, k) * p**k * (1 - p) ** (runs - k) for k in held) >= Fraction(19, 20)


def test_estimates_cover_the_exact_values_as_often_as_they_claim():
    dice, results = random.Random(1), []
    for seed, (tie, update, _) in enumerate(product(TIES, UPDATES, range(4))):
        net = random_network(dice, tie=tie, update=update)
        exact, found = hopmap.absorption(net), hopmap.absorption(net, runs=300, seed=seed)
        assert found.keys() <= exact.keys()
        results += [covers(found[end], p) for end, p in exact.items() if 0 < p < 1]
    assert len(results) > 40 and sum(results) >= 0.92 * len(results)


@pytest.mark.parametrize(("tie", "update"), [*product(TIES, UPDATES)])
def test_recall_against_noise_is_near_the_exact_curve(tie, update):
    patterns = ["+++++-----", "++--+-+-+-"]
    net = hopmap.Hopfield(units="bipolar", patterns=patterns, tie=tie, update=update)
    found = hopmap.recall_curve(net, to=patterns[0], runs=400)
    for flips, p in hopmap.recall_curve(net, to=patterns[0]).items():
        assert (found[flips].share - p) ** 2 <= 16 * p * (1 - p) / 400


@given(st.randoms(), st.sampled_from(TIES[:3]), st.sampled_from(UPDATES[1:]))
def test_without_chance_every_run_ends_where_the_exact_one_does(dice, tie, update):
    net = random_network(dice, size=5, tie=tie, update=update)
    state = "".join(dice.choices("01?", k=5))
    assert hopmap.recall(net, state, runs=3) == {hopmap.recall(net, state): hopmap.Estimate(3, 3)}


def test_a_field_far_below_the_precision_of_floats_is_no_tie():
    weights = {"w12": 10**30, "w13": -(10**30) + 1, "w23": 10**31}
    net = hopmap.Hopfield(units="bipolar", weights=weights, tie="off", update="sequential")
    assert list(hopmap.recall(net, "-++", runs=1)) == ["+++"]


@pytest.mark.parametrize(
    "keys",
    [{}, {"scale": "1/N", "diagonal": "keep"}, {"units": "binary", "thresholds": ["1/3"] * 30}],
)
def test_overlaps_give_the_runs_that_the_weights_give(keys):
    net = hopmap.Hopfield(**{"units": "bipolar", "patterns": random_patterns(30, 4), **keys})
    starts, blocks = Dice(0).signs((200, 30)), tuple(zip(range(30)))
    quick = Couplings.by_overlaps(net.integers, pattern_rows(net.patterns))
    first, second = (
        Batch(couplings, starts, Dice(0), lambda _: None).run(blocks).signs
        for couplings in (quick, Couplings.of(net.integers))
    )
    assert quick.read is not None and np.array_equal(first, second)
    other = hopmap.Hopfield(units="bipolar", patterns=net.patterns, rule="storkey")
    assert Couplings.by_overlaps(other.integers, pattern_rows(net.patterns)) is None


@pytest.mark.parametrize("blocks", [tuple(zip(range(12))), (tuple(range(12)),)])
def test_a_lone_run_ends_as_it_does_among_others(blocks):
    net = hopmap.Hopfield(units="bipolar", patterns=random_patterns(12, 4))
    starts, couplings = Dice(0).signs((40, 12)), Couplings.of(net.integers)

    def ends(rows):
        return Batch(couplings, rows, Dice(0), lambda _: None).run(blocks).signs.tolist()

    assert [ends(start[None])[0] for start in starts] == ends(starts) != starts.tolist()


@pytest.mark.parametrize(
    ("keys", "activity", "dilution"),
    [
        ({"flips": 0}, Fraction(1, 2), 0),
        ({"flips": 1, "update": "sequential", "tie": "on"}, Fraction(1, 4), 0),
        ({"flips": 1, "diagonal": "keep", "update": "synchronous"}, Fraction(1, 2), 0),
        ({"flips": 1}, Fraction(1, 2), Fraction(1, 3)),
    ],
)
def test_the_load_curve_is_near_the_mean_over_all_networks(keys, activity, dilution):
    exact, conventions = 0, {key: keys[key] for key in keys.keys() - {"flips", "diagonal"}}
    cuts = product((0, 1), repeat=3) if dilution else [(0, 0, 0)]
    for bits, cut in product(product((0, 1), repeat=6), cuts):
        signs = 2 * np.reshape(bits, (2, 3)) - 1
        weights = signs.T @ signs - 2 * np.eye(3, dtype=int) * ("diagonal" not in keys)
        for i, j in np.transpose(np.triu_indices(3, 1))[np.array(cut, bool)]:
            weights[i, j] = weights[j, i] = 0
        net = hopmap.Hopfield(units="bipolar", weights=weights, **conventions)
        chance = activity ** sum(bits) * (1 - activity) ** (6 - sum(bits))
        chance *= dilution ** sum(cut) * (1 - dilution) ** (3 - sum(cut))
        exact += chance * hopmap.recall_curve(net, to=signs[0], flips=keys["flips"])
    curve = hopmap.load_curve(
        size=3, counts=[2], runs=4000, activity=activity, dilution=dilution, **keys
    )
    assert (curve[2].share - exact) ** 2 <= 12 * exact * (1 - exact) / 4000


def test_a_seeded_run_flips_one_unit_at_a_time_and_never_climbs():
    net = hopmap.Hopfield(units="bipolar", patterns=random_patterns(64, 3), labels="A B C")
    run = seeded_run(net, noisy_copy(net, net.patterns[1], 9, seed=2), seed=3)
    assert distance(run.states[0], net.patterns[1]) == 9 and str(run.ending) == "pattern B"
    assert {*map(distance, run.states, run.states[1:])} == {1} and run.overlaps[-1][1] == 1
    assert run.energies == sorted(map(net.energy, run.states), reverse=True)


@pytest.mark.parametrize("format", ["text", "csv", "json", "markdown", "latex"])
def test_even_a_certain_estimate_says_that_it_is_one(run, format):
    words = f"ask recall_curve --patterns +++++ --to +++++ --flips 1 --runs 20 --format {format}"
    printed = run(words).stdout
    assert "estimate" in printed and "0.83" in printed


def test_an_estimate_judges_only_with_a_tolerance():
    keys = {"to": "++--+", "flips": 0, "runs": 10}
    assert hopmap.check(SMALL, "recall_curve", answer=1, **keys).verdict == "unreadable"
    for answer, verdict in (("0.95", "rounded"), ("0.8", "wrong")):
        result = hopmap.check(SMALL, "recall_curve", answer=answer, tolerance="0.1", **keys)
        assert result.verdict == verdict
    assert hopmap.check(SMALL, "recall", state="++--+", runs=9, tolerance=0, answer="++--+")


def test_past_the_limit_the_commands_estimate_and_python_refuses(run):
    patterns, state = random_patterns(60, 6), random_patterns(60, 1, seed=5)[0]
    Path("net.toml").write_text(
        f'[network]\nunits = "bipolar"\npatterns = {patterns}\n'
        f'[[question]]\nask = "recall"\nstate = "{state}"\nanswer = "{patterns[0]}"\ntolerance = 1'
    )
    with allowing(2 * 10**9):
        with pytest.raises(hopmap.LimitError, match="'runs'"):
            hopmap.recall(hopmap.load("net.toml"), state)
        (record,) = json.loads(run("check net.toml --format json").stdout)
        assert "Reached: " in run("ask", "net.toml", "recall", "--state", state).stdout
    assert record["verdict"] == "unreadable"
    assert {estimate["runs"] for estimate in record["value"].values()} == {1000}


def test_a_report_on_a_large_network_lists_the_minima_that_runs_find():
    net = hopmap.Hopfield(units="bipolar", patterns=random_patterns(100, 9))
    report = str(hopmap.analyze(net))
    assert "There may be more." in report and "mixture" in report


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("recall --patterns ++- --state +++ --seed 1", "Give 'runs' too"),
        ("recall --patterns ++- --state +++ --runs 100000000000", "fewer 'runs'"),
        ("load_curve --size 9 --counts 2 --runs 5 --flips 10", "Flip fewer"),
        ("load_curve --size 9 --counts 9..2 --runs 5", "there are none"),
        ("load_curve --size 9 --counts 2 --runs 5 --dilution 1", "below 1"),
        ("load_curve --size 900 --counts 200 --runs 1000000", "limit on work"),
    ],
)
def test_a_bad_experiment_is_refused(run, words, message):
    result = run(f"ask {words}")
    assert result.exit_code == 2 and message in result.stderr


@pytest.mark.parametrize(("activity", "is_named"), [("1/2", False), ("0.2", True)])
def test_a_load_curve_of_sparse_patterns_says_that_its_rule_is_not_covariance(
    run, activity, is_named
):
    output = run("ask", "load_curve", "--size=20", "--counts=2", "--runs=5", "--activity", activity)
    words = " ".join(output.output.split())
    assert "Hebb's weights" in words
    assert ("covariance rule" in words) == is_named


@pytest.mark.parametrize("update", ["random", "sequential", "synchronous"])
def test_a_diluted_network_that_holds_no_pattern_recalls_none(update):
    curve = hopmap.load_curve(size=60, counts=[60], runs=5, flips=3, dilution=0.3, update=update)
    assert curve[60].hits == 0


def test_the_whole_curve_of_a_large_network_has_evenly_spaced_flips():
    net = hopmap.Hopfield(units="bipolar", patterns=["+-" * 128])
    curve = hopmap.recall_curve(net, to="+-" * 128, runs=4)
    assert list(curve) == [*range(0, 257, 8)]
    assert (float(curve[120]), float(curve[136])) == (1, 0)
