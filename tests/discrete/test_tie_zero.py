"""sign(0) = 0: a tied unit takes a third value."""

from dataclasses import replace
from itertools import cycle, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopmap
from tests.strategies import nets

NET = hopmap.Hopfield(units="bipolar", patterns=["+++"], tie="zero", update="synchronous")
BAM = hopmap.BAM(units="bipolar", weights="1 1; 1 -1", tie="zero")


def text(state):
    return "".join("?+-"[value] for value in state)


def updated(net, state, block):
    fields = {unit: net.field(state, unit) for unit in block}
    return tuple(
        (fields[i] > 0) - (fields[i] < 0) if i in block else x for i, x in enumerate(state)
    )


def reached(start, successors):
    found = [start]
    for state in found:
        found += {*successors(state)} - {*found}
    return set(found)


@given(nets(updates=("random", "sequential", "synchronous")), st.data())
def test_runs_take_the_sign_of_each_field(net, data):
    net = replace(net, units="bipolar", tie="zero")
    network = hopmap.Hopfield(**net.keys())
    start = data.draw(st.tuples(*[st.integers(-1, 1)] * net.size))
    blocks = [[unit] for unit in net.order] or [range(net.size)]

    def run(state, steps):
        return [state := updated(net, state, block) for block in islice(cycle(blocks), steps)]

    def successors(state):
        if net.update == "random":
            return [updated(net, state, [unit]) for unit in range(net.size)]
        return run(state, len(blocks))[-1:]

    if net.update != "random":
        assert hopmap.trajectory(network, text(start), 5) == [*map(text, run(start, 5))]
    onward = {state: reached(state, successors) for state in reached(start, successors)}
    ends = {frozenset(map(text, x)) for s, x in onward.items() if all(s in onward[t] for t in x)}
    found = hopmap.recall(network, text(start))
    found = found if isinstance(found, dict) else [found]
    assert {end if isinstance(end, frozenset) else frozenset([end]) for end in found} == ends


def test_a_bam_leaves_a_tied_unit_at_zero():
    assert hopmap.step(BAM, x="++", y="++") == "+?"
    assert hopmap.recall(BAM, x="++", y="++") == ("++", "+?")


@pytest.mark.parametrize("answer", ["??+", "00+", "(0, 0, 1)", [0, 0, 1], "0 0 +1"])
def test_an_answer_may_write_0(answer):
    assert hopmap.check(NET, "step", state="++-", answer=answer).verdict == "correct"


def test_0_may_stand_beside_minus_1_and_is_not_off():
    assert hopmap.check(NET, "step", state="--+", answer="(0, 0, -1)").verdict == "correct"
    assert hopmap.check(NET, "step", state="---", answer="000").verdict == "wrong"
    assert hopmap.check(BAM, "recall", x="--", answer="(-1, -1), (-1, 0)").verdict == "correct"


def test_another_tie_rule_is_named():
    assert "tie-rule" in hopmap.check(BAM, "step", x="++", y="--", answer="+-").causes


@pytest.mark.parametrize("name", ["stable_states", "attractors", "absorption", "arrows", "analyze"])
def test_what_ranges_over_all_states_refuses(name):
    with pytest.raises(hopmap.InputError, match="only for runs"):
        getattr(hopmap, name)(NET)


def test_binary_units_have_no_third_value():
    with pytest.raises(hopmap.InputError, match="for bipolar units"):
        hopmap.Hopfield(units="binary", patterns=["110"], tie="zero")


def test_the_report_shows_the_runs_that_are_asked():
    report = hopmap.analyze(hopmap.example("sign-of-zero")).render()
    assert "??+" in report and "Stable states" not in report


def test_seeded_runs_meet_a_tie_as_the_exact_ones_do():
    net = hopmap.Hopfield(units="bipolar", weights={"w12": 1, "w13": 1}, tie="zero")
    exact = hopmap.recall(net, "++-")
    estimates = hopmap.recall(net, "++-", runs=400)
    assert set(estimates) == set(exact)
    assert all(x.low <= exact[end] <= x.high for end, x in estimates.items())
