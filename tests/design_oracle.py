"""Independent judges of designs and proofs: plain arithmetic, and z3."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import z3
from hypothesis import strategies as st

import hopmap
from hopmap.discrete.design.family import Family, Form
from hopmap.discrete.design.search import Contradiction, Goal
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State


def evaluate(form, values):
    return sum(factor * (values[name] if name else 1) for name, factor in form.items())


def support(family, values, state, unit):
    """How firmly a unit is held: its field, with the sign of its value."""
    pairs = zip(family.weights[unit], State(state).values.tolist(), strict=True)
    field = sum(evaluate(weight, values) * bit for weight, bit in pairs if bit)
    field = field - evaluate(family.thresholds[unit], values)
    return field if state[unit] in "1+" else -field


def completions(family, pattern):
    marks = family.network.units.marks
    return list(map("".join, product(*(marks if bit == "?" else bit for bit in pattern))))


def is_unwanted(goal, stored, state):
    return state in goal.unstable or (goal.only and state not in stored)


def meets(goal, values, stored, every=all, some=any):
    """Whether `values` meet the goal, with `stored` standing for its patterns."""
    family, units = goal.family, range(goal.family.size)
    states = completions(family, "?" * family.size)
    held = [support(family, values, state, unit) > 0 for state in stored for unit in units]
    left = [
        some([support(family, values, state, unit) < 0 for unit in units])
        for state in states
        if is_unwanted(goal, stored, state)
    ]
    return every(held + left)


def solvable(formula):
    solver = z3.SimpleSolver()
    solver.add(formula)
    return solver.check() == z3.sat


def reals(family):
    return {name: z3.Real(name) for name in family.names}


def z3_finds_design(goal):
    choices = product(*(completions(goal.family, pattern) for pattern in goal.patterns))
    values = reals(goal.family)
    return any(solvable(meets(goal, values, stored, z3.And, z3.Or)) for stored in choices)


def check_proof(goal, proof, chosen=None, opposed=()):
    """Every split is exhaustive, and every sum is of known facts and comes to 0 > c ≥ 0."""
    family, chosen = goal.family, chosen or {}
    stored = [chosen.get(pattern, pattern) for pattern in goal.patterns]
    if isinstance(proof, Contradiction):
        for (state, unit, supports), multiplier in proof.multipliers.items():
            assert type(multiplier) is int and multiplier > 0
            assert state in stored if supports else (state, unit) in opposed

        def total(values):
            return sum(
                multiplier * (1 if supports else -1) * support(family, values, state, unit)
                for (state, unit, supports), multiplier in proof.multipliers.items()
            )

        origin = dict.fromkeys(family.names, 0)
        assert total(origin) <= 0
        assert all(total(origin | {name: 1}) == total(origin) for name in family.names)
    elif "?" not in proof.choice.state:
        state = proof.choice.state
        maybe_stored = [each for pattern in stored for each in completions(family, pattern)]
        assert is_unwanted(goal, maybe_stored, state)
        for unit, case in zip(range(family.size), proof.cases, strict=True):
            check_proof(goal, case, chosen, (*opposed, (state, unit)))
    else:
        pattern = proof.choice.state
        assert pattern in goal.patterns
        for state, case in zip(completions(family, pattern), proof.cases, strict=True):
            check_proof(goal, case, chosen | {pattern: state}, opposed)


def free(size, units):
    return hopmap.Hopfield(units=units, size=size)


def network_of(units, weights, thresholds):
    """The network whose parameters are these forms."""
    *weights, thresholds = (tuple(Form(x).parameter for x in row) for row in (*weights, thresholds))
    return replace(free(len(weights), units), weights=Matrix.of(weights), thresholds=thresholds)


@st.composite
def templates(draw, least=2, most=4):
    """Free networks, and ones with fixed, absent or shared parameters."""
    size, units = draw(st.integers(least, most)), draw(st.sampled_from(("binary", "bipolar")))
    family = Family(free(size, units))
    if draw(st.booleans()):
        return family.network
    known = [{}, {}, {"a": 1}, {"a": -2, "": 1}, {"": Fraction(1, 10)}, {"": -3}]
    forms = {name: draw(st.just({name: 1}) | st.sampled_from(known)) for name in family.names}
    weights = [[forms[min(w)] if w else {} for w in row] for row in family.weights]
    return network_of(units, weights, [forms[min(t)] for t in family.thresholds])


def states_of(network):
    return st.sampled_from(network.every_state())


@st.composite
def goals(draw, hidden=False):
    network = draw(templates())
    states = states_of(network)
    wanted = states.map(lambda state: state[:-1] + "?") if hidden else states
    patterns = draw(st.lists(wanted, min_size=1, max_size=3, unique=True))
    unstable = draw(st.lists(states, max_size=2, unique=True))
    return Goal(network, patterns, draw(st.booleans()), unstable)
