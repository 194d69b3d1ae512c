import csv
import io
import json
import os
import random
import re
import subprocess
import sys
from fractions import Fraction
from importlib import import_module
from pathlib import Path

import pytest

from hopmap.cli.main import COMMANDS
from hopmap.errors import InputError
from hopmap.networks.build import KINDS
from hopmap.storage import write_files
from hopmap.text.document import Table
from hopmap.text.formats import render

FIRST = "three-units-three-temperatures"


def python(*words, **environment):
    return subprocess.run(
        [sys.executable, *words], capture_output=True, env=os.environ | environment, check=False
    )


def test_ask_prints_the_value_and_states_the_conventions_apart(run):
    result = run(f"ask {FIRST} transition --state 011 --to 111 -T 1")
    assert result.stdout == "0.17\nexactly 1/6\n"
    assert "firing = glauber" in result.stderr


@pytest.mark.parametrize("patterns", ["--patterns -+ --", "--patterns -- --patterns -+"])
def test_patterns_may_begin_with_a_dash(run, patterns):
    result = run(f"ask energy {patterns} --state -- --diagonal keep --format json")
    assert json.loads(result.stdout)["value"] == "-2"


@pytest.mark.parametrize(
    ("answer", "verdict", "status"),
    [
        ("0.23", "rounded", 0),
        ("1/(3+3e^-0.8)", "correct", 0),
        ("0.9", "wrong", 1),
        ("x", "unreadable", 1),
    ],
)
def test_the_exit_status_follows_the_verdict(run, answer, verdict, status):
    result = run(f"ask {FIRST} transition --state 011 --to 010 -T 0.25 --answer {answer}")
    assert (f"{answer}: {verdict}" in result.stdout, result.exit_code) == (True, status)


def test_an_answer_that_needs_an_unstated_convention_depends(run):
    question = "ask weights --patterns +- --answer '0.5 -0.5; -0.5 0.5'"
    assert "right under diagonal = keep and scale = 1/N" in run(question).stdout
    assert ": wrong" in run(f"{question} --scale 1").stdout


@pytest.mark.parametrize("kind", KINDS)
def test_every_key_of_a_network_is_an_option(run, kind):
    options = run("ask --help").stdout
    assert all(f"--{key.replace('_', '-')} " in options for key in import_module(KINDS[kind]).KEYS)


def test_a_repeated_temperature_is_the_list_of_them(run):
    asked = f"ask {FIRST} transition --state 011"
    repeated, listed = run(f"{asked} -T 0 -T 0,25 -T 1"), run(f"{asked} -T '[0, 0.25, 1]'")
    assert repeated.exit_code == 0 and repeated.stdout == listed.stdout


def test_analyze_keeps_tenths_and_puts_temperatures_side_by_side(run):
    rows = list(csv.reader(io.StringIO(run(f"analyze {FIRST} --format csv").stdout)))
    assert ["011", "0", "0.7", "-0.2", "0", "3"] in rows
    assert ["from", "to", "T = 0", "T = 0.25", "T = 1"] in rows
    assert ["011", "010", "1/3", "0.23", "0.18"] in rows
    assert ["011", "111", "0", "0.17", "0.17"] in rows


def test_analyze_shows_a_step_that_raises_the_energy(run):
    report = " ".join(run("analyze --units bipolar --weights '0 1; -3 0'").stdout.split())
    assert "not symmetric." in report
    assert "The update -+ → ++ raises the standard energy from -1 to 1" in report


def test_a_large_net_is_summarised_and_its_whole_table_goes_to_a_file(run):
    result = run("analyze --patterns 01101100 11010010 -o out")
    assert len(result.stdout.splitlines()) < 120
    assert len(Path("out/states.csv").read_text(encoding="utf-8").splitlines()) == 257


@pytest.mark.parametrize("format", ["text", "json", "csv", "markdown", "latex"])
def test_analyze_writes_every_format_and_a_map_at_each_temperature(run, format):
    result = run(f"analyze {FIRST} -T 0 -T 1/3 -T T -o out --format {format}")
    assert ("{e}^{" if format in ("latex", "markdown") else "e^(") in result.stdout
    assert sorted(path.stem for path in Path("out").glob("[!.]*")) == [
        *("map-T0", "map-T1_3", "report", "states", "transitions")
    ]


@pytest.mark.parametrize(
    "command",
    [
        "chekc x.toml",
        "check missing.toml",
        "analyze",
        f"analyze {FIRST} -T -1",
        f"ask {FIRST} enrgy",
        f"ask {FIRST} energy --state 011 --steps 2",
        f"ask {FIRST} step --state 011",
        f"ask attractors --patterns {'01' * 40} --update synchronous",
        "example nothing",
    ],
)
def test_bad_input_exits_with_2_and_prints_no_result(run, command):
    result = run(command)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("hopmap: ")


def test_an_example_is_printed_as_a_file(run):
    assert FIRST in run("example").stdout
    Path("copy.toml").write_text(run(f"example {FIRST}").stdout, encoding="utf-8")
    assert run("check copy.toml").exit_code == 0


def test_a_map_past_its_limit_suggests_views_that_can_be_drawn(run):
    network = f"--patterns {'+-' * 50} {'++--' * 25}"
    advice = run(f"analyze {network} -o out").stderr.partition("No map.")[2].partition(";")[0]
    views = re.findall(r"'(\w+)'", advice)
    assert views
    for view in views:
        start = f"--state {'+-' * 49}++" if view == "reach" else ""
        assert run(f"draw {network} --view {view} {start} -o view.svg").exit_code == 0


def test_an_exams_folder_comes_before_the_example_of_its_name(run):
    name = "three-unit-one-pattern"
    run(f"exam {name} --variants 2 --seed 1 --format md -o {name}")
    run(f"exam {name} --variants 2 --seed 1 --format md -o other")
    Path("answers.csv").write_text("student;variant;1\ns01;02;0 1 1, 1 0 1, 1 1 0")
    own, other = (run(f"grade {folder} answers.csv --format json") for folder in (name, "other"))
    assert (own.exit_code, own.stdout) == (0, other.stdout)


def test_help_lists_every_command_without_loading_numpy():
    result = python("-X", "importtime", "-m", "hopmap", "--help")
    assert all(name.encode() in result.stdout for name in COMMANDS)
    assert b"numpy" not in result.stderr


def test_check_loads_no_heavy_library():
    imports = python("-X", "importtime", "-m", "hopmap", "check", FIRST).stderr.decode()
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"sympy", "scipy", "networkx", "matplotlib", "highspy", "lark", "rich"}


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_output_survives_a_legacy_console(encoding):
    result = python("-m", "hopmap", "analyze", FIRST, PYTHONIOENCODING=encoding)
    assert (result.returncode, result.stderr) == (0, b"")
    assert "011 -> 111" in result.stdout.decode(encoding)


def test_help_survives_a_legacy_console():
    result = python("-m", "hopmap", "learn", "--help", PYTHONIOENCODING="cp1252")
    assert (result.returncode, b"The rate epsilon" in result.stdout) == (0, True)


def test_a_narrow_terminal_folds_a_table_and_loses_no_cell():
    cells = [f"{i}" * 9 for i in range(8)]
    text = render([Table(["state", *"abcdefgh"], [["011", *cells]])], width=30)
    assert max(map(len, text.splitlines())) <= 30
    assert all(cell in text for cell in cells)


def test_users_text_stays_text():
    table = [Table(["=1+x", "<b>"], [[r"\input{x}", "a|b"]])]
    assert render(table, "csv").startswith("'=1+x")
    assert "<b>" not in render(table, "html")
    assert r"\input" not in render(table, "latex")
    assert r"a\|b" in render(table, "markdown")


def test_files_are_written_together_or_not_at_all_and_never_over_an_input(tmp_path):
    source = tmp_path / "net.toml"
    source.write_text("mine")
    with pytest.raises(InputError, match="this is an input"):
        write_files({tmp_path / "first.txt": "x", source: "y"}, [source])
    assert (list(tmp_path.iterdir()), source.read_text()) == ([source], "mine")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"ask {FIRST} energy --state 011 --state 010", "--state is given 2 times"),
        (
            f"ask {FIRST} firing --state 011 --unit 1 -T 1 --temperature=2",
            "are 2, and this takes one",
        ),
        (f"ask {FIRST} energy --state 011 -T 1", "no use for --temperature"),
        (f"ask {FIRST} weights --scale 1/N", "scale: it is for weights that a rule learns"),
        ("ask weights --units binary --weights '5 1; 1 5' --diagonal zero", "diagonal: it is for"),
        (f"ask {FIRST} recall --state 011 --order 3,2,1 --update synchronous", "has no order"),
        (f"ask {FIRST} weights --shape 2x2", "4 pixels"),
        (f"ask {FIRST} weights --names 'a a b'", "same name"),
        ("ask weights --units binary --weights '0 1 2; 1 0 2'", "2 rows and 3 columns"),
        ("learn --rule boltzmann --size 4 --data 000 011", "needs weights to start from"),
        ("analyze maxnet-four -T 1", "no temperature"),
    ],
)
def test_no_option_is_silently_dropped(run, command, cause):
    result = run(command)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_a_key_that_the_rule_does_not_read_is_named(run):
    result = run("ask weights --patterns ++- --rule projection --scale 1/N")
    assert "This rule does not use scale" in result.stderr


@pytest.mark.parametrize(
    "network",
    [
        "--patterns 1,-1,1 -1,1,1 --thresholds -1 0 2 --state 1 -1 1",
        "--patterns '1 -1 1' '-1 1 1' --thresholds=-1,0,2 --state +-+",
    ],
)
def test_lists_may_be_typed_as_several_words(run, network):
    assert run(f"ask energy {network}").stdout == "-1\n"


def test_the_file_may_follow_the_ask(run):
    assert run(f"ask energy {FIRST} --state 010").stdout == "-0.2\n"


@pytest.mark.parametrize(
    ("question", "value"),
    [("scores --patterns -++ +-- --state --+", ["2", "1"]), ("winner --start 1 2", "2")],
)
def test_an_ask_implies_its_kind_of_network(run, question, value):
    assert json.loads(run(f"ask {question} --format json").stdout)["value"] == value


def test_an_impossible_design_exits_with_1(run):
    assert run("ask design --patterns 11 01").exit_code == 1


def test_spurious_states_are_classified_in_json(run):
    record = json.loads(run("ask spurious --patterns ++- --format json").stdout)
    (state,) = record["classification"]
    assert (record["value"], state["kind"], state["signs"]) == (["--+"], "negative", {"1": -1})


def test_check_gives_one_csv_table_for_all_files(run):
    for name in ("ch[1].toml", "ch1.toml"):
        Path(name).write_text(run(f"example {FIRST}").stdout, encoding="utf-8")
    rows = list(csv.DictReader(io.StringIO(run("check ch[1].toml ch?.toml --format csv").stdout)))
    assert [row["file"] for row in rows] == ["ch[1].toml"] * 10 + ["ch1.toml"] * 10
    assert (rows[2]["value"], rows[2]["verdict"]) == ("0.58", "rounded")


def test_an_option_changes_weights_that_stand_beside_their_rule(run):
    keys = 'units = "bipolar"\nrule = "hebb"\npatterns = ["+-"]\nweights = [[0, -1], [-1, 0]]'
    Path("net.toml").write_text(f"[network]\n{keys}")
    assert run("ask net.toml energy --state +- --scale 1/N").stdout == "-1/2\n"


@pytest.mark.parametrize("update", ["random", "synchronous"])
@pytest.mark.parametrize("units", ["binary", "bipolar"])
def test_a_large_net_shows_a_step_that_raises_the_energy(run, units, update):
    draw = random.Random(1).randint
    rows = "; ".join(" ".join(str(draw(-3, 3)) for _ in range(30)) for _ in range(30))
    network = f"--units {units} --update {update} --weights '{rows}'"
    report = " ".join(run(f"analyze {network}").stdout.split())
    start, end, before, after = re.search(
        r"update (\S+) → (\S+) .*? (\S+) to (\S+)\.", report
    ).groups()
    assert Fraction(before) < Fraction(after)
    assert run(f"ask transition {network} --state {start} --to {end}").stdout != "0\n"


def test_a_long_latex_table_comes_in_pieces_that_fit_a_page():
    pieces = render([Table(["n"], [[f"r{n}"] for n in range(100)])], "latex").split(
        "\\begin{tabular}"
    )[1:]
    assert [piece.count("\nr") for piece in pieces] == [36, 36, 28]


def test_formulas_in_t_are_mathematics_in_latex(run):
    table = run("ask transition --weights 'w12=1' --state 01 -T T --format latex").stdout
    assert r"\frac{1}{2 {(1 + \mathrm{e}^{- 1 / T})}}$" in table


def test_an_exact_value_is_mathematics_in_latex(run):
    lines = run("ask firing --weights w12=1 --state 01 --unit 1 -T 1 --format latex").stdout
    assert r"exactly $\displaystyle \frac{1}{1 + \mathrm{e}^{-1}}$" in lines


def test_an_unknown_named_e_is_not_eulers_number(run):
    assert run("ask field --weights w12=E --state 01 --unit 1").stdout == "E\n"


def test_tables_take_decimal_commas_and_true_minus_signs(run):
    assert not re.search(
        r"\d\.\d", run(f"analyze {FIRST} --decimal-comma").stdout.split("Weights")[1]
    )
    assert (
        "$-0{,}2$" in run(f"ask {FIRST} energy --state 010 --decimal-comma --format latex").stdout
    )


def test_a_wide_latex_table_continues_below_with_its_keys():
    table = Table(["state", *(f"column {n}" for n in range(10))], [["01", *"0123456789"]])
    pieces = render([table], "latex").split("\\begin{tabular}")[1:]
    assert [(piece.count("state"), piece.count("column")) for piece in pieces] == [(1, 5), (1, 5)]


@pytest.mark.parametrize(
    "line",
    [
        f"analyze {FIRST}",
        f"ask {FIRST} energy --state 010 --explain",
        "design 010 111 --fix w12=0.5",
        "learn 110 011 --unlearn 1",
        "learn --size 100",
    ],
)
def test_a_language_sets_the_decimal_mark(run, line):
    assert re.search(r"\d\.\d", run(line).stdout)
    czech = run(f"{line} --language cs").stdout.removeprefix(
        "Transitions out of 011 at T = 0, 0.25"
    )
    assert re.search(r"\d,\d", czech) and not re.search(r"0\.\d", czech)


def test_a_working_in_json_is_plain_text(run):
    record = json.loads(run(f"ask {FIRST} energy --state 011 --explain --format json").stdout)
    lines = [line for block in record["working"] for line in block.get("lines", [])]
    assert "E(011) = -½·1 + 0.5 = 0" in lines
