"""What newcomers type before they look anything up."""

import json
from pathlib import Path

import pytest

import hopmap

RIVALS = '[network]\nunits = "bipolar"\nweights = "0 -1; -1 0"\n'
HEBB = "0 0 0; 0 0 -2; 0 -2 0"


@pytest.mark.parametrize(
    "line",
    [
        f"ask weights --patterns 'x1=(1,1,-1)' 'x2=(1,-1,1)' --answer '{HEBB}'",
        f"ask weights --patterns '[1; 1; -1]' '[1; -1; 1]' --answer '{HEBB}'",
        f"ask weights --patterns 1 1 -1 --patterns 1 -1 1 --answer '{HEBB}'",
        "ask weights --patterns 1 -1 --answer '0 -1; -1 0'",
        "ask recall --weights '0 -1; -1 0' --state '1 1' --order 2-1 --answer '1 -1'",
        "ask partition --weights w12=1 --units bipolar -T 1 --answer '4cosh(1)'",
        r"ask energy --weights w12=1.5 --state +- --answer '1\frac{1}{2}'",
        r"ask firing --weights w12=1 --state 01 --unit 1 -T 3 --answer '\frac{1}{1+e^{-1/3}}'",
        r"ask stable_states --patterns +- --answer '\{(1,-1), (-1,1)\}'",
        r"ask step --patterns +- --state ++ --unit 1 --answer '\begin{pmatrix}-1\\1\end{pmatrix}'",
        "ask field --patterns +- --scale 1/3 --state ++ --answer "
        r"'\frac{1}{3}\begin{bmatrix}-1\\-1\end{bmatrix}'",
        r"ask trajectory --patterns +- --state ++ --order 1,2 --answer '++ \to -+ \to -+'",
        "ask iterations --kind maxnet --epsilon .5 --inputs '2 1' --answer 'k a b\n0 2 1\n1 1.5 0'",
    ],
)
def test_a_right_answer_is_correct(run, line):
    assert ": correct" in run(line).stdout


@pytest.mark.parametrize(
    "table",
    [
        "state;P\n00;0,17\n01;0,17\n10;0,17\n11;0,48",
        "| s | P |\n|:--|--:|\n| 00 | 0.17 |\n| 01 | 0.17 |\n| 10 | 0.17 |\n| 11 | 0.48 |",
        r"\begin{tabular}{ccc} $x_1$ & $x_2$ & $P$ \\ \hline 0 & 0 & 0.17 \\ 0 & 1 & 0.17 \\"
        r" 1 & 0 & 0.17 \\ 1 & 1 & 0.48 \end{tabular}",
        "s P\n00 17 %\n01 ≈0.17\n10 0.17\n11 48 %",
        "0.17\n0.17\n0.17\n0.48",
    ],
)
def test_a_pasted_table_is_an_answer(table):
    net = hopmap.Hopfield(units="binary", weights="w12=1")
    assert hopmap.check(net, "stationary", temperature=1, answer=table).verdict == "rounded"
    assert not hopmap.check(net, "stationary", temperature=1, answer=table.replace("48", "49"))


@pytest.mark.parametrize(("answer", "verdict"), [("2e+2/e", "unreadable"), ("2e + 2/e", "correct")])
def test_e_is_never_guessed_to_be_a_power_of_ten(answer, verdict):
    net = hopmap.Hopfield(units="bipolar", weights="w12=1")
    assert hopmap.check(net, "partition", temperature=1, answer=answer).verdict == verdict


def test_a_range_is_not_a_difference():
    asked = {"estimate": "0.138N", "size": 100}
    assert hopmap.check(None, "capacity", answer="13-14", **asked).verdict == "unreadable"
    assert hopmap.check(None, "capacity", answer="14 - 0.2", **asked).verdict == "correct"


def test_a_run_that_goes_on_too_long_is_told_just_that():
    net = hopmap.Hopfield(units="bipolar", patterns=["+-"], update="synchronous")
    notes = hopmap.check(net, "trajectory", state="++", answer="++ -> -- -> ++").notes
    assert notes[0].startswith("It should have 1 entry")


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("energy", "hopmap ask energy"),
        ("ask step --patterns ++ --state +- --update asynchronous", "random, or sequential"),
        ("ask energy --patterns ++ --state +- --tolerance 1", "--answer"),
        ("ask step --patterns ++ --state +- --order 21", "as in 2, 1"),
    ],
)
def test_a_refusal_says_what_to_write(run, line, advice):
    result = run(line)
    assert (result.exit_code, advice in result.stderr) == (2, True)


def test_zeros_in_a_bipolar_state_and_asymmetry_are_stated(run):
    said = run("ask field --units bipolar --weights '0 1; 0 0' --state '1 0'").stderr
    assert "read as -1" in said and "not symmetric" in said
    said = run("ask field --units bipolar --weights '0 1; 1 0' --state '1 -1'").stderr
    assert "read as -1" not in said and "not symmetric" not in said


def test_each_ask_has_its_own_help(run):
    text = run("ask barrier --help").stdout
    assert "--to" in text and "Required." in text and "--schedule" not in text


def test_check_takes_a_folder_and_goes_on_past_bad_files(run):
    Path("book").mkdir()
    Path("book/a.toml").write_text("[network]")
    Path("book/b.toml").write_text(f'{RIVALS}[[question]]\nask = "weights"\nanswer.file = "w.csv"')
    Path("book/c.toml").write_text("title =")
    Path("book/w.csv").write_text("0;-1\n-1;0")
    result = run("check book --format json")
    assert [entry["verdict"] for entry in json.loads(result.stdout)] == ["correct"]
    assert (result.exit_code, "a.toml" in result.stderr, "c.toml" in result.stderr) == (
        2,
        True,
        True,
    )


@pytest.mark.parametrize(("answer", "is_right"), [(1, True), (2, False)])
def test_a_check_is_true_only_if_its_answers_are_right(tmp_path, answer, is_right):
    path = tmp_path / "net.toml"
    path.write_text(f'{RIVALS}[[question]]\nask = "energy"\nstate = "++"\nanswer = {answer}')
    assert bool(hopmap.check(path)) is is_right
    assert bool(hopmap.check(path, "energy", state="++", answer=answer)) is is_right
