import json
import re
import shutil
import tomllib
from dataclasses import replace
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopmap
from hopmap.asks.question import Problem, Question
from hopmap.course.variants.variants import VariantSearch, new_numbers
from hopmap.text.plain import plain
from tests.oracle import Net
from tests.strategies import UPDATES, nets

EVERY_ASK = Path(__file__).parents[1] / "data" / "every_ask"
NET = """[network]
units = "binary"
weights = { w12 = -0.5, w13 = 0.4, w23 = 0.5 }
thresholds = [-0.1, -0.2, 0.7]
"""
QUESTIONS = """
[[question]]
ask = "field"
state = "011"
[[question]]
ask = "recall"
state = "001"
update = "sequential"
[[question]]
ask = "transition"
state = "011"
to = "010"
temperature = 0.25
[[question]]
ask = "stable_states"
"""


@pytest.fixture
def load(run):
    def loaded(text):
        Path("net.toml").write_text(text, encoding="utf-8")
        return hopmap.load("net.toml")

    return loaded


def oracle_of(network):
    return Net(
        weights=[list(row) for row in network.weights],
        thresholds=[-offset for offset in network.offsets],
        units=str(network.units),
        tie=network.conventions.tie,
        update=network.conventions.update,
        order=network.order,
    )


def graph(net, rename=str):
    return {
        (rename(net.text(state)), rename(net.text(target))): chance
        for state in net.states()
        for target, chance in net.row(state).items()
        if chance
    }


def ties(net):
    return sum(net.field(state, unit) == 0 for state in net.states() for unit in range(net.size))


def assert_equally_hard(original, variant):
    for before, after in zip(VariantSearch(original, 0).truths, variant.truths, strict=True):
        old, new = oracle_of(before.network), oracle_of(after.network)
        assert graph(old, variant.renaming.state) == graph(new)
        assert ties(old) == ties(new)
        sizes = [max(map(abs, chain(*n.weights, n.thresholds))) for n in (old, new)]
        assert sizes[1] <= sizes[0]


@settings(max_examples=25)
@given(
    nets(least=2, most=3, updates=UPDATES), st.sampled_from(["on", "off", "coin"]), st.booleans()
)
def test_a_variant_has_the_graph_under_each_questions_conventions(net, tie, resample):
    questions = (
        Question(id="1", ask="attractors"),
        Question(id="2", ask="attractors", conventions={"tie": tie, "update": "sequential"}),
    )
    problem = Problem(network=hopmap.Hopfield(**net.keys()), questions=questions)
    variants = VariantSearch(problem, 1).find(4, resample)
    assert variants
    for variant in (each for each in variants if not each.is_redrawn):
        assert_equally_hard(problem, variant)


@pytest.mark.parametrize("units", ["binary", "bipolar"])
@pytest.mark.parametrize("rule", ["hebb", "raw", "storkey", "delta"])
def test_relearned_weights_are_verified_too(load, units, rule):
    problem = load(
        f'[network]\nunits = "{units}"\npatterns = ["1100", "0111"]\nrule = "{rule}"\ntie = "on"\n'
        '[[question]]\nask = "spurious"\n[[question]]\nask = "attractors"\ndiagonal = "keep"\n'
    )
    variants = VariantSearch(problem, 1).find(5, resample=False)
    assert len(variants) > 1
    for variant in variants:
        assert_equally_hard(problem, variant)


def test_a_large_network_is_renamed_and_its_probe_with_it(load):
    patterns = ["+-" * 20, "++--" * 10, "+" * 20 + "-" * 20]
    problem = load(
        f'[network]\nunits = "bipolar"\npatterns = {json.dumps(patterns)}\nupdate = "sequential"\n'
        f'[[question]]\nask = "recall"\nstate = "?+{patterns[0][2:]}"\n'
    )
    for variant in hopmap.exam(problem, 3, 1).variants.values():
        assert variant.questions[0].answer == variant.network.patterns[0] != patterns[0]


def test_renaming_keeps_probabilities_and_resampling_adds_variants(load):
    problem = load(NET + QUESTIONS)
    renamed = hopmap.exam(problem, 30, 1, resample=False)
    assert {variant.questions[2].answer for variant in renamed.variants.values()} == {"0.2300"}
    assert re.search(r"only 4\d equally hard", repr(hopmap.exam(problem, 55, 1, resample=False)))
    exam = hopmap.exam(problem, 55, 1)
    networks = {(v.network.weights, v.network.thresholds) for v in exam.variants.values()}
    assert len(networks) == 55
    assert all((x * 10).denominator == 1 for w, t in networks for x in chain(*w, t))


def test_numbers_are_resampled_if_an_answer_could_otherwise_be_copied(load):
    problem = load(NET + '[[question]]\nask = "barrier"\nstate = "100"\nto = "010"\n')
    renamed, resampled = (hopmap.exam(problem, 12, 1, resample=x) for x in (False, None))
    assert "same answer to question 1" in repr(renamed)
    assert len({variant.questions[0].answer for variant in resampled.variants.values()}) > 1


def test_flipping_leaves_an_energy_that_needs_the_weights(load):
    problem = load(NET + '[[question]]\nask = "energy"\nstate = "011"\n')
    for variant in hopmap.exam(problem, 12, 1).variants.values():
        assert variant.questions[0].arguments["state"].count("1") >= 2


@pytest.mark.parametrize(
    "name", [path.stem for path in sorted(EVERY_ASK.glob("*.toml")) if path.stem != "puzzle"]
)
def test_the_template_filled_with_the_key_gets_full_marks(run, name):
    shutil.copy(EVERY_ASK / f"{name}.toml", "net.toml")
    result = run("exam net.toml --variants 2 --seed 3 --format md -o e")
    assert result.exit_code == 0, result.stderr
    assert run("check e/variant-01.toml e/variant-02.toml").exit_code == 0
    book = openpyxl.load_workbook("e/answers.xlsx")
    header, *rows = book.active.rows
    keyed = 0
    for number, (student, variant, *cells) in enumerate(rows, 1):
        assert {cell.number_format for cell in (student, *cells)} == {"@"}
        student.value = f"s{number}"
        sheet = hopmap.sheet(f"e/variant-{variant.value}.toml")
        assert [cell.value for cell in header[2:]] == [item.id for item in sheet.questions]
        for cell, truth in zip(cells, sheet.truths, strict=True):
            if truth.question.answer is not None:
                cell.value, keyed = truth.kind.show(truth.value, truth.style()), keyed + 1
    book.save("filled.xlsx")
    marks = json.loads(run("grade e filled.xlsx --format json").stdout)
    assert keyed >= len(marks) - 2
    assert sum(Fraction(str(mark["points"] or 0)) for mark in marks) == keyed


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


def test_the_same_seed_gives_the_same_files_and_none_is_overwritten(load, run):
    load(NET + QUESTIONS)
    for folder, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert run(f"exam net.toml --variants 2 --seed {seed} -o {folder}").exit_code == 0
    assert files_in("a") == files_in("b") != files_in("c")
    stems = (
        "variant-0{}.toml",
        "sheet-0{}.pdf",
        "solutions-0{}.pdf",
    )
    others = {"all.pdf", "key.pdf", "answers.xlsx", "report.txt"}
    assert set(files_in("a")) == {stem.format(k) for stem in stems for k in (1, 2)} | others
    again = run("exam net.toml --variants 3 --seed 2 -o a")
    assert again.exit_code == 2 and "never overwritten" in again.stderr
    assert files_in("a") == files_in("b")


def test_force_replaces_an_exam_whole(load, run):
    load(NET + QUESTIONS)
    for count in (3, 2):
        assert (
            run(f"exam net.toml --variants {count} --seed 1 --format md -o a --force").exit_code
            == 0
        )
    assert not list(Path("a").glob("*-03.*")) and Path("a/variant-02.toml").exists()


def test_variants_keep_the_language_and_notation(load):
    problem = load('language = "cs"\nnotation = { state = "V" }\n' + NET + QUESTIONS)
    assert hopmap.exam(problem, 1, 1).variants["01"].locale == problem.locale


def test_a_variant_states_every_convention_and_its_weights(run):
    run("exam three-unit-one-pattern --variants 2 --seed 1 --format md -o e")
    file = tomllib.loads(Path("e/variant-02.toml").read_text(encoding="utf-8"))
    assert {*hopmap.example("three-unit-one-pattern").network.convention_keys} < {*file["network"]}
    assert file["network"]["weights"] == [
        list(map(int, row)) for row in file["question"][0]["answer"]
    ]
    assert file["network"]["rule"] == "hebb" and "source" not in file
    assert "Weights" not in Path("e/sheet-02.md").read_text(encoding="utf-8")


def test_an_objective_stays_one_where_its_weights_are_asked(run):
    hopmap.exam(EVERY_ASK / "objective.toml", 2, 1).save("e", "md")
    assert "^2" in tomllib.loads(Path("e/variant-01.toml").read_text())["network"]["objective"]


def test_variants_that_run_out_are_used_again_but_not_by_neighbours(load):
    problem = load(
        '[network]\nunits = "bipolar"\npatterns = ["-++"]\n[[question]]\nask = "weights"'
    )
    exam = hopmap.exam(problem, 30, 1)
    networks = [variant.network.patterns for variant in exam.variants.values()]
    assert len(networks) == 30 and all(a != b for a, b in pairwise(networks))
    assert f"only {len(set(networks))} equally hard variants" in repr(exam)


def test_a_failure_half_way_leaves_nothing(load, run):
    load(NET + QUESTIONS)
    Path("t.md").write_text("{% if '02' in title %}{{ nothing }}{% endif %}")
    result = run("exam net.toml --variants 2 --seed 1 --format md --template t.md -o e")
    assert result.exit_code == 2 and not Path("e").exists()


def test_the_report_names_a_mistake_that_costs_nothing(load):
    problem = load(NET + '[[question]]\nask = "firing"\nstate = "011"\nunit = 1\ntemperature = 1\n')
    assert "Question 1: exponent-sign (every variant)" in repr(
        hopmap.exam(problem, 3, 1, resample=False)
    )


def with_text(problem, text):
    return replace(problem, questions=(replace(problem.questions[0], text=text),))


FIRING = NET + '[[question]]\nask = "firing"\nstate = "011"\nunit = 3\ntemperature = 0.25\n'


@pytest.mark.parametrize(
    "text",
    [
        "Stav {state}, neuron {unit}, T = {temperature}.",
        "Stav 011, neuron 3, T = 0.25.",
        "Stav (0, 1, 1), neuron {unit}, T = {keep 0.25}.",
    ],
)
def test_own_text_follows_the_variant(load, text):
    for variant in hopmap.exam(with_text(load(FIRING), text), 6, 1).variants.values():
        (question,) = variant.questions
        assert question.text == "Stav {state}, neuron {unit}, T = 0.25.".format(
            **question.arguments
        )


def test_plain_text_may_leave_arguments_out_and_hold_other_numbers(load):
    text = "Cvičení 3.2 (1,5 bodu): bude 3. neuron v tomto stavu aktivní?"
    for variant in hopmap.exam(with_text(load(FIRING), text), 4, 1).variants.values():
        (question,) = variant.questions
        assert question.text == text.replace("3. n", f"{question.arguments['unit']}. n")
        given = hopmap.sheet(variant).questions[0].text[-1].text
        assert (
            plain(given) == f"The state is {question.arguments['state']}. The temperature is 0.25."
        )


def test_a_written_order_follows_the_variant(load):
    problem = load(NET + '[[question]]\nask = "step"\nstate = "011"\norder = [3, 1, 2]\n')
    for variant in hopmap.exam(with_text(problem, "V pořadí 3, 1, 2."), 4, 1).variants.values():
        (question,) = variant.questions
        assert question.text == "V pořadí {}, {}, {}.".format(*question.conventions["order"])
    with pytest.raises(hopmap.InputError, match="'ascending order' may not hold"):
        hopmap.exam(with_text(problem, "Update in ascending order."), 2, 1)


def test_any_state_or_unit_can_be_named(load):
    problem = with_text(load(FIRING), "{state} {unit} {state 011} {unit 3}")
    for variant in hopmap.exam(problem, 6, 1).variants.values():
        words = variant.questions[0].text.split()
        assert words[:2] == words[2:]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{state} {unit}, unlike 110", "'110' may not hold"),
        ("{state} {unit}, where w13 matters", "'w13' may not hold"),
        ("{state} {unit}, after unit 1", "'unit 1' may not hold"),
        ("{state} {unit}, whose threshold is 0,7", "'0,7' may not hold"),
        ("Only the first unit is off. Update {unit}.", "'first unit' may not hold"),
        ("Všechny neurony jsou vypnuté.", "'Všechny neurony jsou vypnuté' may not hold"),
        ("{state} {unit}: show that it is 0.31", "'0.31' may not hold"),
    ],
)
def test_a_text_that_a_variant_could_contradict_is_refused(load, text, message):
    with pytest.raises(hopmap.InputError, match=f"question 1: text: .*{message}"):
        hopmap.exam(with_text(load(FIRING), text), 2, 1)


def test_a_puzzle_has_no_variants():
    with pytest.raises(hopmap.InputError, match="fixed meanings"):
        hopmap.exam(EVERY_ASK / "puzzle.toml", 2, 1)


def test_new_numbers_fill_the_placeholders_of_the_opening_text(load):
    (problem,) = load(
        '[[problem]]\ntext = "All runs start in {state}."\n'
        'network = { units = "binary", weights = { w12 = -5, w13 = 4, w23 = 3 } }\n'
        'question = [{ ask = "field", state = "011", answer = "0" }]\n'
    ).problems
    news = [new_numbers(problem, seed) for seed in range(6)]
    for new in news:
        assert new.text == f"All runs start in {new.questions[0].arguments['state']}."
        assert new.questions[0].answer is None
    assert len({new.text for new in news}) > 1


def test_other_numbers_keep_the_graph_if_a_text_may_name_any_state(load):
    problem = load(NET + QUESTIONS)
    found = VariantSearch(problem, 1, names_states=True).find(20, resample=True)
    assert len(found) == 20 and all(each.is_redrawn for each in found)
    assert len({each.answers[2] for each in found}) > 1
    for variant in found:
        assert_equally_hard(problem, variant)
