import random
import sys
from fractions import Fraction
from itertools import product

import pytest
import z3
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import hopmap
from hopmap.discrete.design import proposals, search, solver
from hopmap.discrete.design.family import Form
from hopmap.discrete.design.search import Goal, Solution, Split, attempt, find_design
from hopmap.errors import LimitError
from hopmap.limits import allowing
from tests.design_oracle import (
    check_proof,
    completions,
    evaluate,
    free,
    goals,
    meets,
    network_of,
    reals,
    solvable,
    support,
    z3_finds_design,
)

XOR = ("000", "011", "101", "110")


def values_in(solution):
    return {name: Fraction(x, solution.point[""]) for name, x in solution.point.items() if name}


def judge(goal, **options):
    result = find_design(goal, **options)
    if isinstance(result, Solution):
        for pattern, state in zip(goal.patterns, result.stored, strict=True):
            assert state in completions(goal.family, pattern)
        assert meets(goal, values_in(result), result.stored)
    else:
        check_proof(goal, result)
    return result


def random_patterns(size, count):
    rng = random.Random(2)
    return tuple("".join(rng.choice("-+") for _ in range(size)) for _ in range(count))


def supports(family, values, patterns):
    return [support(family, values, p, unit) for p in patterns for unit in range(family.size)]


@settings(max_examples=80)
@given(goals() | goals(hidden=True))
def test_designs_hold_proofs_check_and_z3_agrees(goal):
    assert isinstance(judge(goal), Solution) == z3_finds_design(goal)


@pytest.mark.parametrize("proposal", [None, 1.0], ids=["silent", "wrong"])
@settings(max_examples=20)
@given(goal=goals())
def test_the_result_does_not_rest_on_floating_point(proposal, goal):
    def misleading(highs):
        return proposal and dict.fromkeys(highs._names, proposal)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(proposals.Highs, "propose", misleading)
        patch.setattr(solver, "MOST_EXACT", 0)
        judge(goal)


@settings(max_examples=30)
@given(goals(), st.booleans())
def test_highs_and_the_exact_simplex_agree(goal, widest):
    exact = judge(goal, widest_margin=widest)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver, "MOST_EXACT", 0)
        assert isinstance(judge(goal, widest_margin=widest), Solution) == isinstance(
            exact, Solution
        )


def test_classroom_sizes_need_neither_highs_nor_scipy(monkeypatch):
    for name in ("highspy", "scipy"):
        monkeypatch.setitem(sys.modules, name, None)
    net, patterns = hopmap.Hopfield(units="bipolar", size=6), ["++++--", "+-+-+-", "--++++"]
    found = hopmap.design(net, patterns, only=True)
    assert set(hopmap.stable_states(found.network)) == set(patterns)
    assert hopmap.design(net, patterns, margin=True).margin > 0
    general = hopmap.general_solution(net, patterns)
    assert hopmap.check(net, "inequalities", patterns=patterns, answer=general).verdict == "correct"
    with pytest.raises(hopmap.InputError, match="cycle"):
        hopmap.learn("000000 011000 101000 110000", "delta")


@settings(max_examples=25)
@given(st.lists(st.tuples(*[st.integers(-3, 3)] * 3), min_size=1, max_size=4))
def test_no_integers_are_smaller_than_those_found(rows):
    system = [Form((name, x) for name, x in zip("abc", row, strict=True) if x) for row in rows]
    centre = solver.decide(system)
    assume(not isinstance(centre, solver.Refutation))
    found = solver.smallest(system, centre)
    names = [name for name in found if name]

    def cost(values):
        return len(names) * max(map(abs, values)) + sum(map(abs, values))

    for values in product(range(-4, 5), repeat=len(names)):
        if all(evaluate(form, dict(zip(names, values, strict=True))) > 0 for form in system):
            assert cost(values) >= cost([found[name] for name in names])


@given(goals(), st.booleans())
def test_z3_finds_no_margin_above_the_largest(goal, plain):
    goal = Goal(goal.network, goal.patterns) if plain else goal
    result = judge(goal, widest_margin=True)
    if plain and isinstance(result, Solution):
        margin = min(supports(goal.family, values_in(result), goal.patterns))
        assert all(abs(x) <= result.bound for x in values_in(result).values())
        values = reals(goal.family)
        box = [z3.And(-result.bound <= x, x <= result.bound) for x in values.values()]
        better = [held > margin for held in supports(goal.family, values, goal.patterns)]
        assert not solvable(z3.And(box + better))


@pytest.mark.parametrize("scale", [Fraction(1, 10**30), 1, 10**400])
@pytest.mark.parametrize("gap", [Fraction(1, 10**25), 0])
def test_a_gap_that_floats_cannot_see_is_decided(scale, gap):
    weights = (({}, {"": scale}, {"": scale * (1 + gap)}), ({}, {"": 2}, {}), ({}, {}, {"": 2}))
    network = network_of("binary", weights, ({"t": 1}, {"": 1}, {"": 1}))
    assert isinstance(judge(Goal(network, ("010", "101"))), Solution) == bool(gap)


def test_the_textbook_pair_gets_the_smallest_integers():
    result = judge(Goal(free(3, "binary"), ("010", "111")))
    assert values_in(result) == {"w12": 0, "w13": 2, "w23": 0, "t1": 1, "t2": -1, "t3": 1}


def test_parity_needs_a_hidden_unit():
    proof = judge(Goal(free(3, "binary"), XOR))
    assert list(proof.multipliers.values()) == [1, 1, 1, 1]
    assert len({condition.unit for condition in proof.multipliers}) == 1
    hidden = Goal(free(4, "binary"), XOR, only=True)
    assert isinstance(judge(hidden), Solution)


def mirrored_goal():
    """Without thresholds, the negative of a stable bipolar state is stable."""
    return Goal(hopmap.Hopfield(units="bipolar", weights="w12=a w13=b w23=c"), ["+-+"], only=True)


def test_only_splits_into_cases():
    proof = judge(mirrored_goal())
    assert isinstance(proof, Split) and proof.choice.state == "-+-"
    assert [len(case.multipliers) for case in proof.cases] == [2, 2, 2]


def test_a_search_that_starts_afresh_still_ends_in_a_proof(monkeypatch):
    monkeypatch.setattr(search, "_FIRST_PATIENCE", 0)
    assert isinstance(judge(mirrored_goal()), Split)


def test_giving_up_is_not_impossibility():
    with allowing(600_000), pytest.raises(LimitError, match="Gave up"):
        find_design(mirrored_goal())


def test_eight_units_hold_exactly_their_patterns():
    assert isinstance(judge(Goal(free(8, "bipolar"), random_patterns(8, 3), only=True)), Solution)


def test_a_large_design_holds_and_too_many_patterns_do_not():
    goal = Goal(free(26, "bipolar"), random_patterns(26, 15))
    assert min(supports(goal.family, values_in(find_design(goal)), goal.patterns)) > 0
    assert not isinstance(attempt(Goal(goal.network, random_patterns(26, 70))), Solution)


@pytest.mark.parametrize("count", [4, 14])
def test_the_interior_point_method_agrees_with_the_simplex(monkeypatch, count):
    goal = Goal(free(8, "bipolar"), random_patterns(8, count))
    expected = type(judge(goal))
    monkeypatch.setattr(proposals, "MANY_COLUMNS", 0)
    monkeypatch.setattr(proposals, "_DESCENT_STEPS", 0)
    assert type(judge(goal, widest_margin=True)) is expected
