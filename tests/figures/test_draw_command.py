from pathlib import Path

import pytest

NET = '[network]\nunits = "binary"\nweights = { w12 = 1 }\n'


def test_options_reach_the_figure(run):
    Path("net.toml").write_text(NET)
    result = run(
        "draw net.toml -T 0,5 --tie on --decimal-comma --names a,b --title Hi -o out/m.svg"
    )
    assert result.exit_code == 0
    svg = Path("out/m.svg").read_text(encoding="utf-8")
    assert [x for x in ("T = 0,5", "turns the unit on", "left: a, b", ">Hi<") if x not in svg] == []


def test_a_state_may_be_a_file(run):
    Path("probe.txt").write_text("##.\n???\n")
    result = run("draw --patterns ++-+-+ --shape 2x3 --state probe.txt --rule storkey -o m.svg")
    assert result.exit_code == 0
    svg = Path("m.svg").read_text(encoding="utf-8")
    assert [x for x in ("missing", "Storkey") if x not in svg] == []


@pytest.mark.parametrize("view", ["load --counts 2,4 --runs 3 --activity 0.3", "capacity"])
def test_curves_of_random_patterns_reach_the_sizes_of_a_lab(run, view):
    assert run(f"draw --view {view} --size 256 -o m.svg").exit_code == 0
    assert "256" in Path("m.svg").read_text(encoding="utf-8")


def test_a_network_and_its_start_may_begin_with_a_minus(run):
    assert run("draw --patterns -+-+-+ --state --++-+ -o reach.dot").exit_code == 0
    assert "s001101" in Path("reach.dot").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o good.svg -o bad.jpg", "bad.jpg: this view cannot be saved as '.jpg'"),
        ("-o figure", "figure: it has no suffix"),
        ("--view cube -o cube.html", "The view 'page'"),
        ("-T -1 -o m.svg", "net.toml: temperature:"),
        ("--view barriers -T 1 -o m.svg", "does not take it"),
    ],
)
def test_a_bad_request_writes_nothing(run, arguments, message):
    Path("net.toml").write_text(NET)
    result = run(f"draw net.toml {arguments}")
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert [path.name for path in Path().iterdir()] == ["net.toml"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [("--view capacity --size 30", "N = 30"), ("--view firing --units bipolar", "2hᵢ")],
)
def test_a_curve_that_reads_no_weights_needs_no_network(run, arguments, words):
    assert run(f"draw {arguments} -o curve.svg").exit_code == 0
    assert words in Path("curve.svg").read_text(encoding="utf-8")


def test_the_input_is_never_overwritten(run):
    Path("net.tex").write_text(NET)
    assert run("draw net.tex -o net.tex").exit_code == 2
    assert Path("net.tex").read_text() == NET


def test_labels_are_the_figures_and_not_the_patterns_names(run):
    assert run("draw --patterns ++- --labels decimal -o m.svg").stderr == "Wrote m.svg\n"
    assert "0.33" in Path("m.svg").read_text(encoding="utf-8")
