"""A clamped network is the smaller one of its free units, to which the held ones are inputs."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopmap
from hopmap.asks.ask import Trait
from hopmap.asks.catalogue import asks_for
from hopmap.asks.clamps import with_states
from tests.discrete.test_tables import marks
from tests.strategies import UPDATES, nets

NET = hopmap.Hopfield(
    units="binary",
    weights={"w12": 2, "w13": -1, "w14": 1, "w23": 1, "w24": -2, "w34": 3},
    thresholds=[1, 0.5, 2, 1],
    clamp="1*0*",
)
WARM, START, GOAL = {"temperature": 2}, {"state": 0}, {"to": -1}


def each(names, arguments):
    return dict.fromkeys(names, arguments)


QUESTIONS = {
    **each(["energies", "levels", "arrows", "ground_states", "attractors"], {}),
    **each(["stable_states", "stable_count", "spurious", "absorption"], {}),
    **each(["energy", "stable", "step", "trajectory", "run_energies"], START),
    **each(["recall", "expected_steps"], START),
    **each(["field", "energy_change"], {**START, "unit": -1}),
    **each(["basin", "recall_curve", "radius"], GOAL),
    **each(["partition", "log_partition", "stationary", "mean_energy", "entropy"], WARM),
    "barrier": START | GOAL,
    "firing": {**START, "unit": -1, **WARM},
    "transition": START | WARM,
    "annealing": {"schedule": [[2, 1], [0, 1]], **START},
    "sample": {**START, **WARM, "steps": 3, "seed": 1},
}
"""A state or a unit is given by its place among the free ones."""
OF_ENERGY = {"energies", "levels", "ground_states", "energy", "run_energies", "energy_change"}
OF_ENERGY |= {"partition", "log_partition", "mean_energy", "barrier", "spurious"}


def smaller(net, held):
    """Return the oracle of the free units, and the energy that the held ones have alone."""
    free = [unit for unit in range(net.size) if unit not in held]
    alone = [held.get(unit, 0) for unit in range(net.size)]
    part = replace(
        net,
        weights=[[net.weights[i][j] for j in free] for i in free],
        thresholds=[-net.field(alone, unit) for unit in free],
        order=tuple(free.index(unit) for unit in net.order if unit in free),
    )
    return part, net.energy(alone)


def outcome(name, network, states, units):
    places = {"state": states, "to": states, "unit": units}
    keys = {key: places[key][x] if key in places else x for key, x in QUESTIONS[name].items()}
    try:
        return getattr(hopmap, name)(network, **keys)
    except hopmap.InputError:
        return "refused"


def digits(value):
    if isinstance(value, dict):
        return {key: digits(entry) for key, entry in value.items()}
    return value.digits(12) if isinstance(value, hopmap.Real) else value


@given(nets(least=2, updates=UPDATES, scales=(1,)), st.data())
def test_every_ask_is_that_of_the_smaller_network(net, data):
    units = st.sets(st.sampled_from(range(net.size)), min_size=1, max_size=net.size - 1)
    held = {unit: data.draw(st.sampled_from([net.low, 1])) for unit in sorted(data.draw(units))}
    clamp = "".join(net.text([held[i]]) if i in held else "*" for i in range(net.size))
    part, constant = smaller(net, held)
    whole = hopmap.Hopfield(**net.keys(), clamp=clamp)
    small = hopmap.Hopfield(**part.keys(), constant=constant)

    def in_full(state):
        return clamp.replace("*", "{}").format(*state)

    states = [*map(part.text, part.states())]
    free = [unit + 1 for unit in range(net.size) if unit not in held]
    is_mutual = all(net.weights[i][j - 1] == net.weights[j - 1][i] for i in held for j in free)
    for name in QUESTIONS.keys() - (set() if is_mutual else OF_ENERGY):
        expected = with_states(in_full, outcome(name, small, states, range(1, part.size + 1)))
        assert digits(outcome(name, whole, [*map(in_full, states)], free)) == digits(expected), name
    own = {net.text(x): net.energy(x) for x in net.states() if all(x[i] == held[i] for i in held)}
    assert hopmap.energies(whole) == own


def test_every_ask_that_is_put_to_the_free_units_is_tested():
    asks = asks_for("hopfield")
    assert {name for name, ask in asks.items() if "clamp" in ask.conventions} <= QUESTIONS.keys()
    assert all(
        "clamp" in asks[name].conventions or Trait.WHOLE_NETWORK in asks[name].traits
        for name in QUESTIONS
    )


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_working_has_whole_states_and_the_units_own_numbers(name):
    places = {"state": ["1000"], "to": ["1100"], "unit": [4]}
    keys = {key: places[key][x] if key in places else x for key, x in QUESTIONS[name].items()}
    update = "sequential" if name in ("step", "trajectory", "run_energies") else "random"
    text = hopmap.explain(NET, name, update=update, **keys).render("text")
    assert not re.search(r"(?<![\d.,/-])(00|01)(?![\d.,/])|[hpqI][₁₃]", text)


def test_updates_pick_among_the_free_units():
    assert hopmap.transition(NET, "1000") == {"1000": 0.5, "1100": 0.5}


def test_a_question_may_hold_other_units_or_none():
    assert [*hopmap.energies(NET, clamp="000*")] == ["0000", "0001"]
    assert len(hopmap.energies(NET, clamp="****")) == 16


def test_a_spurious_state_is_classified_by_all_its_units():
    network = hopmap.Hopfield(units="bipolar", patterns=["+++++"], clamp="+****")
    (state,) = hopmap.spurious(network)
    assert (state, state.kind) == ("+----", "other")
    assert hopmap.minima(network) == ["+----", "+++++"]


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("energy", {"state": "0000"}, "holds unit 1 at 1"),
        ("recall", {"state": "1010"}, "holds unit 3 at 0"),
        ("step", {"state": "1000", "unit": 1}, "holds unit 1"),
        ("firing", {"state": "1000", "unit": 3, "temperature": 1}, "holds unit 3"),
        ("storable", {"patterns": ["1000"]}, "cannot hold units"),
        ("energies", {"clamp": "1*"}, "must have 4 marks"),
        ("energies", {"clamp": "1010"}, "at least one free"),
        ("mean_energy", {"temperature": 1, "energy_form": "no-half"}, "factor ½"),
    ],
)
def test_what_a_clamp_rules_out_is_refused(name, keys, message):
    with pytest.raises(hopmap.InputError, match=message):
        getattr(hopmap, name)(NET, **keys)


def test_the_report_and_the_graph_have_only_the_states_that_count():
    report = hopmap.analyze(NET, [0, 1]).render("text")
    assert set(re.findall(r"(?<![\d.])[01]{4}\b", report)) == {"1000", "1001", "1100", "1101"}
    assert set(hopmap.transition_graph(NET)) == {"1000", "1001", "1100", "1101"}


def test_marking_goes_by_the_free_units():
    held = {"clamp": "0**"}
    row = marks(("transition", {"state": "001", **held}, "000: 1, 011: 1"))
    assert "unit-choice" in row[0].causes
    paper = ("energies", held, "0 0.7 -0.2 -0.3"), ("ground_states", held, "011")
    assert marks(*paper)[1].verdict == "carried"


def test_variants_keep_their_clamps(tmp_path):
    path = tmp_path / "held.toml"
    path.write_text(
        'question = [{ask = "energies"}, {ask = "transition", state = "0110", clamp = "0**0"}]\n'
        '[network]\nunits = "binary"\nweights = "0 2 -1 1; 2 0 1 -2; -1 1 0 3; 1 -2 3 0"\n'
        'thresholds = [1, 0.5, 2, 1]\nclamp = "1*0*"\n',
        encoding="utf-8",
    )
    hopmap.exam(path, 6, 1).save(tmp_path / "exam", "md")
    variants = [*map(hopmap.load, (tmp_path / "exam").glob("variant*.toml"))]
    assert len({variant.network.conventions.clamp for variant in variants}) > 1
    for variant in variants:
        assert [result.verdict.is_right for result in hopmap.check(variant)] == [True, True]


def test_a_report_anneals_under_each_questions_clamp(tmp_path):
    path = tmp_path / "held.toml"
    path.write_text(
        'question = [{ask = "annealing", schedule = "1:2", state = "0110", clamp = "01**"}]\n'
        '[network]\nunits = "binary"\nweights = "0 2 -1 1; 2 0 1 -2; -1 1 0 3; 1 -2 3 0"\n',
        encoding="utf-8",
    )
    section = hopmap.analyze(hopmap.load(path)).render("text").partition("Annealing")[2]
    states = re.findall(r"(?<![\d.])[01]{4}\b", section)
    assert states and all(state.startswith("01") for state in states)


def test_a_plain_list_answers_a_recall_curve_over_the_free_units():
    net = hopmap.Hopfield(units="bipolar", patterns=["+++++"], clamp="+****")
    listed = ", ".join(map(str, hopmap.recall_curve(net, to="+++++").values()))
    assert hopmap.check(net, "recall_curve", to="+++++", answer=listed).verdict == "correct"
