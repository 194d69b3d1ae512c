from fractions import Fraction

import z3
from hypothesis import assume, given
from hypothesis import strategies as st

from hopmap.discrete.design import regions
from hopmap.discrete.design.regions import Eliminated, eliminate
from hopmap.discrete.design.search import Goal, Solution, attempt
from tests.design_oracle import evaluate, free, meets, reals, solvable, states_of, templates


@st.composite
def storable_goals(draw):
    network, patterns = draw(templates(least=3)), ()
    for state in draw(st.lists(states_of(network), min_size=3, max_size=8, unique=True)):
        if isinstance(attempt(Goal(network, (*patterns, state))), Solution):
            patterns += (state,)
    assume(patterns)
    return Goal(network, patterns)


def solve(goal):
    system = list(map(goal.family.form, goal.required))
    return eliminate(goal.family, system)


def statements(solution, values):
    yield from (evaluate(form, values) > 0 for form in solution.conditions)
    for bounds in solution.ranges:
        yield from (evaluate(end, values) < values[bounds.name] for end in bounds.lower)
        yield from (evaluate(end, values) > values[bounds.name] for end in bounds.upper)


def describes_the_system(goal, solution):
    values = reals(goal.family)
    system = meets(goal, values, goal.patterns, z3.And, z3.Or)
    return not solvable(system != z3.And(list(statements(solution, values))))


@given(storable_goals(), st.data())
def test_points_drawn_from_the_ranges_solve_the_system(goal, data):
    values = {}
    for bounds in solve(goal).ranges:
        lower = [evaluate(end, values) for end in bounds.lower]
        upper = [evaluate(end, values) for end in bounds.upper]
        least = max(lower, default=min(upper, default=9) - 20)
        most = min(upper, default=least + 20)
        assert least < most
        values[bounds.name] = least + (most - least) * Fraction(data.draw(st.integers(1, 99)), 100)
    assert meets(goal, values, goal.patterns)


@given(storable_goals())
def test_every_solution_lies_in_the_ranges_and_no_bound_is_redundant(goal):
    solution, values = solve(goal), reals(goal.family)
    assert describes_the_system(goal, solution)
    earlier = []
    for bounds in solution.ranges:
        own = list(statements(Eliminated([], [bounds]), values))
        for index, bound in enumerate(own):
            assert solvable(z3.And(*earlier, *own[:index], *own[index + 1 :], z3.Not(bound)))
        earlier += own


def test_unreadable_ranges_give_way_to_conditions(monkeypatch):
    monkeypatch.setattr(regions, "_MOST_BOUNDS", 0)
    goal = Goal(free(3, "binary"), ("010", "111"))
    solution = solve(goal)
    assert solution.conditions == [{"w13": 1}]
    assert [bounds.name for bounds in solution.ranges] == ["w12", "w23", "t1", "t2", "t3"]
    assert describes_the_system(goal, solution)
