"""Names of patterns, choosing among them, and probes that are pictures."""

from pathlib import Path

import pytest

import hopmap

LETTERS = "T\n###\n.#.\n.#.\n.#.\n\nL\n#..\n#..\n#..\n###\n\nH\n#.#\n###\n#.#\n#.#\n"
T, L, H = "+++-+--+--+-", "+--+--+--+++", "+-+++++-++-+"


def letters(**keys):
    return hopmap.Hopfield(units="bipolar", patterns=LETTERS, **keys)


def test_a_name_stands_for_its_pattern():
    assert hopmap.recall(letters(), "L") == L
    with pytest.raises(hopmap.InputError, match="a pattern's name: T, L, H"):
        hopmap.recall(letters(), "Q")


def test_a_state_wins_over_a_name_that_looks_like_one():
    net = hopmap.Hopfield(units="binary", patterns={"11": "10", "b": "01"})
    assert hopmap.similarity(net, "11") == [0, 0] and hopmap.similarity(net, "b") == [-1, 1]


@pytest.mark.parametrize("store", ["H T", "3,1", [3, "T"]])
def test_only_some_patterns_are_stored(store):
    net = letters(store=store)
    assert (net.patterns, net.labels) == ((H, T), ("H", "T"))
    assert net.weights == hopmap.Hopfield(units="bipolar", patterns=[H, T]).weights


@pytest.mark.parametrize(
    "keys",
    [{"store": "4"}, {"store": "0-2"}, {"labels": "A B"}, {"labels": "A B A"}, {"add": "+-"}],
)
def test_a_bad_choice_is_refused(keys):
    with pytest.raises(hopmap.InputError, match=f"^{min(keys)}: "):
        letters(**keys)


def test_a_pattern_is_added_to_a_saved_net(run):
    Path("letters.txt").write_text(LETTERS)
    Path("h.txt").write_text(LETTERS.split("\n\n")[2])
    run("learn letters.txt --units bipolar --store 1-2 --rule hebb -o two.toml")
    assert "no rule would store it" in run("ask two.toml weights --add h.txt").stderr
    run("learn two.toml --add h.txt --rule hebb -o three.toml")
    saved = hopmap.load("three.toml").network
    assert (saved.weights, saved.labels) == (letters().weights, ("T", "L", "H"))


def test_recall_draws_a_probe_from_a_file_and_names_its_end(run):
    Path("letters.txt").write_text(LETTERS)
    Path("probe.txt").write_text("...\nX.X\nX.X\nXXX\n")
    words = "ask recall --patterns letters.txt --units bipolar --store T --state probe.txt"
    lines = run(words).stdout.splitlines()
    assert "Reached: negative of pattern T." in lines and lines[-1].split() == ["###", "#.#"]


@pytest.mark.parametrize("explain", [[], ["--explain"]])
def test_a_clamped_recall_names_its_end(run, explain):
    Path("letters.txt").write_text(LETTERS)
    words = f"ask recall --patterns letters.txt --units bipolar --state L --clamp +{'*' * 11}"
    assert "Reached: pattern L." in run(*words.split(), *explain).stdout
