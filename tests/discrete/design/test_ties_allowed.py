"""Design under ``strict = false``, against z3 and against the network's own stable states."""

from itertools import product

import pytest
import z3
from hypothesis import given
from hypothesis import strategies as st

import hopmap
from hopmap.discrete.design.family import Family
from hopmap.discrete.design.reading import read_system
from tests.design_oracle import evaluate, reals, solvable, support

FREE = hopmap.Hopfield(units="binary", size=3)
ON = {"tie": "on", "strict": False}


@st.composite
def tasks(draw):
    def entry(name):
        return draw(st.sampled_from([name, name, 0, 0, 1, "a", "1 - 3*a"]))

    net = hopmap.Hopfield(
        units=draw(st.sampled_from(["binary", "bipolar"])),
        weights={"w12": "a", "w13": entry("w13"), "w23": entry("w23")},
        thresholds=[entry(f"t{unit}") for unit in (1, 2, 3)],
        tie=draw(st.sampled_from(["on", "off"])),
        strict=False,
    )
    states = st.sampled_from(net.units.every_state(3))
    return net, draw(st.lists(states, min_size=1, max_size=3, unique=True))


def is_stable(net, values, state):
    family, bits = Family(net), state.values.tolist()
    supports = [support(family, values, state, unit) for unit in range(3)]
    is_favoured = [(bit == 1) == (net.conventions.tie == "on") for bit in bits]
    return z3.And([x >= 0 if ok else x > 0 for x, ok in zip(supports, is_favoured, strict=True)])


@given(tasks(), st.booleans(), st.booleans())
def test_a_design_exists_exactly_if_z3_finds_one(task, only, margin):
    (net, patterns), values = task, reals(Family(task[0]))
    states = net.units.every_state(3) if only else patterns
    exists = solvable(z3.And([is_stable(net, values, x) == (x in patterns) for x in states]))
    found = hopmap.design(net, patterns, only=only, margin=margin)
    assert bool(found) == exists == hopmap.storable(net, patterns, only=only)
    if found:
        assert set(hopmap.stable_states(found.network)) & set(states) == set(patterns)
        assert hopmap.check(net, "design", patterns=patterns, only=only, answer=found.unknowns)


@given(tasks())
def test_the_printed_general_solution_has_the_same_solutions(task):
    (net, patterns), values = task, reals(Family(task[0]))
    truth = z3.And([is_stable(net, values, state) for state in patterns])
    found = hopmap.general_solution(net, patterns)
    assert isinstance(found, list) == solvable(truth)
    if found:
        forms = [claim.form for claim in read_system("; ".join(found), net.symbols)]
        heights = [(evaluate(form, values), form.is_weak) for form in forms]
        assert not solvable(z3.And([x >= 0 if weak else x > 0 for x, weak in heights]) != truth)
        assert hopmap.check(net, "general_solution", patterns=patterns, answer=list(found))


@pytest.mark.parametrize(
    ("ask", "answer"),
    [
        ("inequalities", "w13 >= t1; w12 + w23 < t2; w13 >= t3"),
        ("general_solution", "t1 <= w13; t2 > w12 + w23; t3 <= w13"),
        ("design", "w13 = 1, t1 = 1, t2 = 1, t3 = 1"),
    ],
)
def test_a_hard_limit_answer_depends_on_what_is_stated(ask, answer):
    def verdict(**keys):
        return hopmap.check(FREE, ask, patterns=["101"], answer=answer, **keys).verdict

    assert (verdict(), verdict(tie="on"), verdict(**ON)) == ("depends", "depends", "correct")
    assert (
        verdict(strict=True) == verdict(tie="keep") == verdict(tie="off", strict=False) == "wrong"
    )


def test_a_strict_sign_is_wrong_where_a_tie_will_do():
    answer = "w13 > t1; w12 + w23 < t2; w13 >= t3"
    result = hopmap.check(FREE, "inequalities", patterns=["101"], answer=answer, **ON)
    assert result.verdict == "wrong" and "must allow equality" in result.notes[0]


def test_ties_need_a_direction():
    with pytest.raises(hopmap.InputError, match="Add tie = on"):
        hopmap.inequalities(FREE, ["101"], strict=False)


@pytest.mark.parametrize(("tie", "passes"), [*product(["on", "off"], [0, 1, 2, 9])])
def test_the_delta_rule_corrects_what_an_update_would_change(tie, passes):
    patterns, units = [(1, 0, 0, 1), (0, 1, 1, 1), (0, 0, 0, 0)], range(4)
    weights, thresholds = [[0] * 4 for _ in units], [0] * 4
    for s in patterns * passes:
        fields = [sum(weights[i][j] * s[j] for j in units) - thresholds[i] for i in units]
        for i, h in enumerate(fields):
            error = s[i] - (h > 0 or (h == 0 and tie == "on"))
            thresholds[i] -= error
            for j in set(units) - {i}:
                weights[i][j] = weights[j][i] = weights[i][j] + error * s[j]
    net = hopmap.Hopfield(units="binary", patterns=patterns, rule="delta", strict=False, tie="on")
    assert hopmap.weights(net, passes=passes, tie=tie) == weights
    assert hopmap.thresholds(net, passes=passes, tie=tie) == thresholds
