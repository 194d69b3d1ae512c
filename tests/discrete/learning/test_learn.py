import json
import tomllib
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopmap
from hopmap.discrete.design import search
from hopmap.discrete.learning import rules
from hopmap.discrete.learning.unlearning import after_dreams
from tests.discrete.learning.test_rules import RULES, square
from tests.strategies import UPDATES, nets

PATTERNS = "++--+ +-+-- -++-+"


def sign(state, unit):
    return 1 if state[unit] in "1+" else -1


@given(nets(least=2, updates=UPDATES))
def test_the_expected_step_is_the_mean_over_all_starts(net):
    network, starts = hopmap.Hopfield(**net.keys()), list(map(net.text, net.states()))
    ends = [
        (end, share)
        for start in starts
        for end, share in hopmap.absorption(network, state=start).items()
        if isinstance(end, str)
    ]

    def change(i, j):
        total = sum(share * sign(end, i) * sign(end, j) for end, share in ends)
        return -Fraction(total) / 3 / len(starts)

    assert hopmap.unlearning(network, rate="1/3") == square(net.size, change, "zero")
    after = square(net.size, lambda i, j: net.weights[i][j] + change(i, j) * (i != j))
    assert hopmap.unlearn(network, rate="1/3", expected=True).network.weights == after


@given(nets(least=2, updates=UPDATES), st.integers(0, 9))
def test_a_run_ends_where_recall_can_and_that_state_is_unlearned(net, seed):
    network = hopmap.Hopfield(**net.keys())
    after, (dream,) = after_dreams(network, Fraction(1, 7), 1, [], seed)
    ends = hopmap.absorption(network, state=dream.start)
    if dream.end is None:
        assert any(isinstance(end, frozenset) for end in ends)
        assert after.weights == network.weights
        return
    assert ends[dream.end] > 0
    for i, j in np.ndindex(net.size, net.size):
        change = Fraction(sign(dream.end, i) * sign(dream.end, j) * (i != j), 7)
        assert after.weights[i][j] == net.weights[i][j] - change


def test_unlearning_is_seeded_and_its_result_is_not_learned_again():
    first, again, other = (hopmap.unlearn(PATTERNS, 5, seed=seed).network for seed in (1, 1, 3))
    assert first.weights == again.weights != other.weights
    assert hopmap.weights(first, diagonal="keep") == first.weights


@pytest.mark.parametrize(
    ("keys", "fifths"),
    [
        ({}, [0, 4, 2, -2, -4, -10]),
        ({"update": "sequential", "tie": "coin"}, [0, 4, 1, -1, -4, -10]),
    ],
)
def test_a_seed_unlearns_as_it_did_in_the_first_release(keys, fifths):
    network = hopmap.Hopfield(units="bipolar", patterns=["++-+--", "+-+-+-", "---+++"], **keys)
    weights = hopmap.unlearn(network, 10, rate="0.1", seed=1).network.weights
    assert [5 * weight for weight in weights[0]] == fifths


def test_unlearning_refuses_a_clamp():
    with pytest.raises(hopmap.InputError, match="clamp"):
        hopmap.unlearn(hopmap.Hopfield(units="bipolar", patterns=PATTERNS, clamp="+****"))


def test_the_comparison_agrees_with_the_asks():
    comparison = hopmap.learn(np.array([[1, 1, -1, -1, 1], [1, -1, 1, -1, -1]]))
    assert tuple(comparison.outcomes) == RULES
    for found in comparison.outcomes.values():
        assert found.spurious == len(hopmap.spurious(found.network))


def test_the_comparison_says_why_a_rule_is_left_out():
    assert "delta is left out: no symmetric weights" in repr(hopmap.learn("000 011 101 110"))


def test_the_delta_rule_refuses_neighbouring_patterns_without_a_solver(monkeypatch):
    monkeypatch.setattr(search, "_TERM_COST", 10**20)
    with pytest.raises(rules.UnstorableError, match="patterns 1 and 3 differ only in unit 3,"):
        hopmap.learn("0100 1011 0110", "delta")


def test_passes_stop_a_delta_rule_that_would_cycle(run):
    net = hopmap.Hopfield(units="binary", patterns=["10", "11"], rule="delta", passes=2)
    # 10 gives w = -1 and θ = (-1, 1); 11 then adds 2 to w and takes 1 from each θ.
    assert (hopmap.weights(net, passes=1)[0][1], hopmap.thresholds(net, passes=1)) == (1, [-2, 0])
    assert net.weights == hopmap.weights(net, passes=2)
    assert "passes = 2" in net.statement()
    assert (
        run("ask thresholds --patterns 10 11 --rule delta --passes 1 --answer -2,0").exit_code == 0
    )
    assert "after pass 300" in run("learn 10 11 --rule delta --passes 300").stdout
    assert "delta" in hopmap.compare_rules(["10", "11"], passes=1).outcomes


def test_a_sheet_states_the_rule_by_which_a_pattern_is_added(run):
    Path("p.toml").write_text(
        'network = { units = "bipolar", patterns = ["++--"] }\nquestion = [{ ask = "addable" }]'
    )
    assert run("sheet p.toml -o p.md").exit_code == 0
    assert "Hebb's rule" in Path("p.md").read_text(encoding="utf-8")


def test_the_delta_rule_goes_on_where_storable_is_past_its_limit(monkeypatch):
    monkeypatch.setattr(rules, "_PASSES_ON_TRUST", 1)
    monkeypatch.setattr(search, "_TERM_COST", 10**20)
    assert hopmap.stable(hopmap.learn("010 111", "delta").network, "010")


def test_given_weights_are_where_kinzel_starts_unless_a_seed_is_given():
    net = hopmap.Hopfield(units="bipolar", weights="w12=2 w13=3 w23=-1", patterns=["++-"])
    report = hopmap.learn(net, "kinzel")
    assert report.before.weights == net.weights
    assert report.network.weights == [[0, 2, 0], [2, 0, -1], [0, -1, 0]]
    assert hopmap.learn(net, "kinzel", seed=1).before.weights != net.weights


def test_learning_again_starts_from_the_same_thresholds():
    net = hopmap.Hopfield(units="binary", patterns="010 111", rule="delta", step=0.5)
    assert hopmap.learn(net).network.thresholds == net.thresholds != (0, 0, 0)
    assert hopmap.learn(net, "hebb").network.thresholds == (0, 0, 0)


@pytest.mark.parametrize("rule", RULES)
def test_the_written_file_holds_the_learned_network(run, rule):
    result = run(f"learn {PATTERNS} --rule {rule} --scale 1/N --tie on -o net.toml")
    assert result.exit_code == 0 and "Before and after" in result.stdout
    keys = tomllib.loads(Path("net.toml").read_text(encoding="utf-8"))["network"]
    assert keys["tie"] == "on" and not keys.keys() & {"rule", "scale"}
    net = hopmap.Hopfield(units="bipolar", patterns=PATTERNS, rule=rule, scale="1/N")
    written = hopmap.load("net.toml").network
    assert (written.weights, written.thresholds) == (net.weights, net.thresholds)


@pytest.mark.parametrize(
    ("words", "status", "printed"),
    [
        ("storkey-four-unit", 0, "Learning: storkey"),
        ("storkey-four-unit --compare", 0, "The rules compared"),
        ("-++ --+ --rule kinzel --seed 3", 0, "seed = 3"),
        ("-++ +-+ --unlearn --starts --+ +++ --epsilon 1/4", 0, "2 steps, from the given starts"),
        (f"{PATTERNS} --rule storkey --unlearn 2 --expected", 0, "step 1 of 2"),
        ("--weights '0 1; -1 0' --units bipolar --unlearn 1", 0, "found no stable state"),
        (f"{'+-' * 14} --rule hebb", 0, "268435455"),
        (f"{'+-' * 50} {'++--' * 25}", 0, "not sought here"),
        ("--size 100 --count 15", 0, "0.003905"),
        ("010 011 --rule delta", 1, "would cycle"),
        (f"{PATTERNS} -o net.toml", 2, "Name its rule"),
        (f"{PATTERNS} --rule hebb --step 2", 2, "only the rules delta and kinzel"),
        (f"{PATTERNS} --expected --starts +++++", 2, "over all starts"),
        (f"{PATTERNS} --expected --seed 1", 2, "over all starts"),
        (f"{PATTERNS} --expected --rule kinzel --start random --seed 4", 0, "seed = 4"),
        (f"{PATTERNS} --compare --unlearn 2", 2, "Leave out unlearning"),
        ("--size 10 --rule delta", 2, "--rule needs patterns"),
        ("+-+ --unlearn --starts +-+ --rate 0.25", 0, "-0.75"),
        (f"{PATTERNS} --unlearn 2", 0, "W₂ ="),
        (f"{PATTERNS} --unlearn 3 --order 1,2", 2, "leaves out units 3, 4, 5"),
        (f"{PATTERNS} --unlearn 99999999", 2, "Take fewer"),
        ("three-units-three-temperatures", 2, "needs patterns"),
        ("bam-two-pairs", 2, "for a Hopfield net"),
        ("absent.toml", 2, "absent.toml: cannot be read"),
        ("absent", 2, "absent: cannot be read"),
        ("-++ +-+ --rule unlearning", 0, "1 step, from a random start"),
        ("design-010-111", 0, "starts with the given thresholds"),
        ("design-010-111 --rule hebb --scale 1/N", 0, "divided by the number of units"),
        ("design-010-111 --rule hebb --diagonal keep --unlearn", 0, "diagonal = keep"),
        ("design-010-111 --scale 1/P", 0, "scale = 1/P"),
        ("1100 1010 0001 --rule covariance --activity 1/4", 0, "(3/4)·(3/4) + (3/4)·(-1/4)"),
        (f"{PATTERNS} --rule hebb --epochs 3", 2, "for the rule boltzmann"),
        (f"{PATTERNS} --unlearn --epochs 3", 2, "for the rule boltzmann"),
        (f"{PATTERNS} --rule hebb --rate 0.1", 2, "--rate is for unlearning"),
        (f"{PATTERNS} --unlearn --step 2", 2, "--step belongs to a rule"),
        (f"{PATTERNS} --count 3", 2, "--size alone"),
        ("", 2, "give patterns"),
    ],
)
def test_the_command(run, words, status, printed):
    result = run(f"learn {words}")
    assert result.exit_code == status and printed in " ".join(result.output.split())


def test_a_pattern_is_added_by_the_rule_that_is_named_and_not_by_the_old_one(run):
    Path("net.toml").write_text('[network]\nunits = "binary"\npatterns = "010 111"\nrule = "delta"')
    assert run("learn net.toml --add 011 --rule hebb -o larger.toml").exit_code == 0
    hebb = hopmap.Hopfield(units="binary", patterns="010 111 011")
    assert hopmap.load("larger.toml").network.weights == hebb.weights
    assert "delta is left out" in run("learn net.toml --add 011 --compare").stdout
    assert run("learn net.toml --add 011").exit_code == 1
    assert run("learn net.toml --add 011 --unlearn").exit_code == 1


def test_files_of_patterns_and_starting_weights_are_read_and_never_overwritten(run):
    Path("p.txt").write_text("++-\n")
    Path("w.csv").write_text("0,2,3\n2,0,-1\n3,-1,0\n")
    words = "learn p.txt --units bipolar --rule kinzel --start w.csv"
    assert "Weights deleted: 1 of 3." in run(words).stdout
    assert json.loads(run(f"{words} --format json").stdout)[0]["type"] == "heading"
    assert "this is an input" in run(f"{words} -o w.csv").stderr
