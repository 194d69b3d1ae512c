"""Networks as values, their conventions in words, and reports on large or rounded ones."""

import pickle
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given

import hopmap
from hopmap import limits
from hopmap.networks.conventions import choices
from hopmap.text.message import say
from tests.strategies import UPDATES, nets


def pair_of_units(**keys):
    return hopmap.Hopfield(**{"units": "binary", "weights": {"w12": "1/2"}, **keys})


def report(network):
    return " ".join(repr(hopmap.analyze(network)).split())


@given(nets(updates=UPDATES))
def test_a_network_equals_its_twin_and_its_pickled_copy(net):
    network = hopmap.Hopfield(**net.keys())
    copies = {network, hopmap.Hopfield(**net.keys()), pickle.loads(pickle.dumps(network))}
    assert len(copies) == 1


def test_how_numbers_were_written_does_not_count():
    assert pair_of_units() == pair_of_units(weights=[[0, 0.5], [0.5, 0]])


@pytest.mark.parametrize(
    "change",
    [{"units": "bipolar"}, {"weights": {"w12": 1}}, {"thresholds": [0, 1]}, {"tie": "on"}],
)
def test_any_other_parameter_or_convention_makes_another_network(change):
    assert pair_of_units() != pair_of_units(**change)


def test_students_read_a_sentence_of_its_own_for_each_value_and_no_setting():
    for units, key in product(("binary", "bipolar"), ("tie", "update", "firing", "energy_form")):
        values = [value for value in choices(key) if value != "half"]
        if units == "binary" and key == "tie":
            values.remove("zero")
        texts = {
            " ".join(map(str, pair_of_units(units=units, **{key: x}).rules(key))) for x in values
        }
        # For binary units Glauber's rule is the logistic one.
        assert len(texts) == len(values) - ((units, key) == ("binary", "firing"))
        assert not any(f"{key} =" in text or "glauber" in text for text in texts)


def test_rules_speak_only_of_what_the_network_has():
    plain, biased = (
        " ".join(map(str, pair_of_units(**keys).rules("energy_form")))
        for keys in ({}, {"biases": [1, 0]})
    )
    assert "hᵢ = Σⱼ wᵢⱼsⱼ." in plain
    assert "hᵢ = Σⱼ wᵢⱼsⱼ + bᵢ." in biased and "- Σᵢ bᵢsᵢ." in biased
    assert "θ" not in plain + biased


def test_the_statement_gives_the_settings_and_both_it_and_the_repr_give_notices():
    network = replace(pair_of_units(order=[2, 1]), notices=(say("No network."),))
    statement = network.statement("tie", "update")
    assert statement.startswith("Conventions: tie = keep; update = sequential.")
    assert "in the order 2, 1." in statement
    assert statement.endswith("No network.") and repr(network).endswith("No network.")


def test_the_report_on_a_hundred_units_does_little_work_and_says_what_it_left_out(monkeypatch):
    patterns = np.random.default_rng(3).choice([-1, 1], (8, 100))
    granted, afford = [], limits.afford

    def recording(job, operations, remedy):
        afford(job, operations, remedy)
        granted.append(operations)

    monkeypatch.setattr(limits, "afford", recording)
    text = report(hopmap.Hopfield(units="bipolar", patterns=patterns))
    assert "Left out: the search for all stable states" in text
    assert "There may be more." in text
    assert "Recall against noise" in text
    assert 0 < max(granted) < 10**9


@pytest.mark.parametrize(("threshold", "matters"), [("1/3", True), ("1/10", False)])
def test_the_report_says_where_rounded_fractions_change_a_move(threshold, matters):
    keys = {"thresholds": [threshold, threshold]}
    rounded = pair_of_units(weights={"w12": "0.3333"}, **keys)
    network = replace(rounded, unrounded=pair_of_units(weights={"w12": "1/3"}, **keys))
    assert ("the rounding matters" in report(network)) == matters


def test_links_between_named_nodes_name_the_units():
    links = "from,to,weight\nB,C,0.5\nA,C,2\n"
    net = hopmap.Hopfield(units="bipolar", weights=links)
    assert (net.names, net.weights[2], net.decimal) == (("A", "B", "C"), (2, 0.5, 0), True)
    turned = hopmap.Hopfield(units="bipolar", weights=links, names=["C", "B", "A"])
    assert turned.weights[0] == (0, 0.5, 2)
    with pytest.raises(hopmap.InputError, match="'C' is not in 'names'"):
        hopmap.Hopfield(units="bipolar", weights=links, names=["A", "B", "D"])


@pytest.mark.parametrize("key", ["thresholds", "biases", "inputs"])
@pytest.mark.parametrize(
    ("raw", "value"), [("10", 10), (0, 0), (-0.5, "-1/2"), ("−1/3", "-1/3"), ("101.0", 101)]
)
def test_one_number_stands_for_every_unit(key, raw, value):
    for source in ({"weights": {"w12": 1, "w23": 2}}, {"patterns": ["110"]}, {"size": 3}):
        one, each = (
            hopmap.Hopfield(units="binary", **source, **{key: x}) for x in (raw, [value] * 3)
        )
        assert one == each


def test_the_delta_rule_starts_from_one_threshold_for_every_unit():
    keys = {"units": "binary", "patterns": "010 111", "rule": "delta"}
    assert hopmap.Hopfield(**keys, thresholds=2) == hopmap.Hopfield(**keys, thresholds=[2] * 3)


@pytest.mark.parametrize(
    ("raw", "advice"),
    [
        ("101", "Write 1 0 1 for one to each unit, or 101.0"),
        ("01", "Write 0 1 "),
        (1010, "Write 1 0 1 0 "),
        *[(raw, "a plain number with no brackets") for raw in ([1], "[1]", "1-1-1", "t")],
        ("0,5", "found 2 values"),
    ],
)
def test_one_number_that_may_be_a_faulty_list_is_refused(raw, advice):
    with pytest.raises(hopmap.InputError, match=f"thresholds: .*{advice}"):
        hopmap.Hopfield(units="binary", patterns=["110"], thresholds=raw)
