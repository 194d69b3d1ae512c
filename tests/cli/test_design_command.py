from fractions import Fraction
from pathlib import Path

import pytest

import hopmap
from hopmap.discrete.design.report import unknowns_section
from hopmap.text.values import as_text


def designed(run, arguments):
    assert run(f"design {arguments} -o out.toml").exit_code == 0
    return hopmap.load("out.toml").network


@pytest.mark.parametrize("patterns", ["010 111", "-- ++", "--", "--- +-+", "-++-+ ++--- ----+"])
def test_only_writes_a_network_with_exactly_the_patterns(run, patterns):
    network = designed(run, f"{patterns} --only")
    for tie in ("keep", "on", "off"):
        assert set(hopmap.stable_states(network, tie=tie)) == set(patterns.split())


def test_an_impossible_design_gives_the_proof_and_writes_nothing(run):
    result = run("design 010 011 -o out.toml")
    assert result.exit_code == 1 and not Path("out.toml").exists()
    assert "The states 010 and 011 differ only in unit 3" in result.stdout


def test_a_case_split_names_each_unit(run):
    result = run("design -+- --zero-thresholds --only")
    assert result.exit_code == 1
    assert "Case 3. Unit 3 turns off in +-+." in result.stdout


def test_hidden_bits_are_found_or_each_choice_is_refuted(run):
    network = designed(run, "000 011 101 110 --hidden 1 --only")
    assert network.hidden == (3,)
    assert [state[:3] for state in hopmap.stable_states(network)] == ["000", "011", "101", "110"]
    result = run("design 00 01 --hidden 1 --fix w23=0")
    assert result.exit_code == 1 and "Case 2.2. It is stored as" in result.stdout


def test_an_unwanted_visible_state_is_unstable_with_any_hidden_bits(run):
    network = designed(run, "000 011 101 110 --hidden 1 --unstable 111 100")
    assert not {"111", "100"} & {state[:3] for state in hopmap.stable_states(network)}


def test_a_file_gives_hidden_units_and_the_margin(run):
    Path("net.toml").write_text(
        'network = { units = "binary", size = 2 }\n'
        'question = [{ ask = "design", patterns = ["00", "01"], hidden = 1, margin = true }]'
    )
    result = run("design net.toml")
    assert result.exit_code == 0 and "for these hidden bits" in " ".join(result.stdout.split())


def test_an_inequality_that_the_fixed_values_break_is_the_whole_proof(run):
    proof = run("design 0000 0011 --fix 'w13=1 w14=1 t1=0.5'").stdout.partition("No such")[2]
    assert proof.count("stays") == 1 and "needs 1.5 < 0, which is false." in proof


def test_constraints_hold_in_the_design(run):
    network = designed(run, "010 111 --fix 'w12=0.5 t3=T1' --fix w32=w12 --unstable 000 101")
    assert network.weights[0][1] == network.weights[1][2] == Fraction(1, 2)
    assert network.thresholds[0] == network.thresholds[2]
    assert network.patterns == ("010", "111")
    assert not {"000", "101"} & set(hopmap.stable_states(network))


def test_a_network_with_nothing_left_to_choose_is_not_set_free(run):
    assert run("design 11 --fix w12=-1 --zero-thresholds").exit_code == 1
    assert run("design 11 --fix w12=1 --zero-thresholds").exit_code == 0


def test_a_file_gives_unknowns_and_demands(run):
    text = """
        [network]
        units = "bipolar"
        weights = { w12 = "a", w23 = "b" }
        [[question]]
        ask = "storable"
        patterns = ["++-"]
        only = true
    """
    Path("net.toml").write_text(text)
    assert run("design net.toml").exit_code == 1
    assert designed(run, "net.toml ++- --margin").weights == [[0, 1, 0], [1, 0, -1], [0, -1, 0]]
    assert run("design net.toml ++- -o net.toml").exit_code == 2
    assert Path("net.toml").read_text() == text


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        (f"{'+-' * 17} {'++--' * 8}++", "too large to print"),
        (f"{'+-' * 9} {'++--' * 4}++", "There are 36 inequalities"),
        ("010 111 --tie on --strict false --only", "No other state may be stable."),
        ("010 111 --tie on --strict false --unstable 000", "Wanted unstable: 000."),
        ("010 111 --margin --only", "for the units chosen here"),
    ],
)
def test_the_report_says_what_was_demanded_and_what_it_leaves_out(run, arguments, printed):
    assert printed in " ".join(run(f"design {arguments}").stdout.split())


def test_latex_sets_inequalities_as_mathematics(run):
    assert "$w_{12} + w_{13} - \\theta _{1} > 0$" in run("design 010 111 --format latex").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "no patterns"),
        ("010 11", "2 units"),
        ("010 --fix w14=0", "unknown symbol 'w14'"),
        ("010 --fix 'w12=1 w21=2'", "fixed twice"),
        ("010 --fix w12=2*w12", "in terms of itself"),
        ("010 --unstable 01", "unstable"),
        ("010 --hidden 1000000", "the limit is 200"),
        (f"{'01' * 20} --only", "at most 24 units"),
    ],
)
def test_bad_input_is_refused_with_its_cause(run, arguments, message):
    result = run(f"design {arguments}")
    assert result.exit_code == 2 and message in result.stderr


def test_analyze_tabulates_formulas_and_intervals():
    network = hopmap.Hopfield(units="binary", weights={"w12": "a"}, thresholds=[1, -1])
    _, formulas, _, intervals, _ = unknowns_section(network, network.style())
    assert list(map(as_text, formulas.rows[-1])) == ["11", "a - 1", "a + 1", "-a"]
    rows = [list(map(as_text, row)) for row in intervals.rows]
    assert rows == [["a < 1", "01"], ["a = 1", "01, 11"], ["a > 1", "11"]]
