"""Designing networks, against the SMT solver z3."""

from functools import partial
from itertools import combinations, product
from random import Random

import hopmap
from tests.benchmarks.harness import Case, Job, Peer
from tests.benchmarks.networks import glass, hopfield, random_patterns

Z3_SECONDS = 20  # Some seeds take it many minutes. Where it is stopped, the speed-up is a floor.


def glass_minima(size, seed):
    """The stable states of a random network, so that an exact design is all but sure to exist."""
    states = hopmap.stable_states(hopfield(*glass(size, seed)))
    return ([tuple(state.values.tolist()) for state in states],)


def random_states(count):
    def family(size, seed):
        return (random_patterns(Random(seed), size, count),)

    family.__name__ = f"{count} patterns"
    return family


def unknowns(patterns):
    return hopmap.Hopfield(units="bipolar", size=len(patterns[0]))


def general_solution(patterns):
    return hopmap.general_solution(unknowns(patterns), patterns)


def with_hopmap(patterns, only=True):
    return bool(hopmap.design(unknowns(patterns), patterns, only=only))


def with_z3(patterns):
    """One clause for each unwanted state; a margin of 1 is strictness. None if stopped."""
    import z3

    units = range(len(patterns[0]))
    names = [*(f"w{i}_{j}" for i, j in combinations(units, 2)), *(f"t{i}" for i in units)]

    def support(state, i):
        terms = {f"w{min(i, j)}_{max(i, j)}": state[i] * state[j] for j in units if j != i}
        terms[f"t{i}"] = -state[i]
        return f"(+ {' '.join(x if sign > 0 else f'(- {x})' for x, sign in terms.items())})"

    facts = [f"(>= {support(state, i)} 1)" for state in patterns for i in units]
    for state in (bits[::-1] for bits in product((-1, 1), repeat=len(units))):
        if state not in patterns:
            facts.append(f"(or {' '.join(f'(<= {support(state, i)} (- 1))' for i in units)})")
    script = "".join(f"(assert {fact})" for fact in facts)
    solver = z3.SimpleSolver()
    solver.add(z3.parse_smt2_string(script, decls={name: z3.Real(name) for name in names}))
    solver.set(timeout=1000 * Z3_SECONDS)
    return {"sat": True, "unsat": False}.get(str(solver.check()))


Z3 = Peer(
    f"z3, stopped at {Z3_SECONDS} s",
    with_z3,
    [Case(glass_minima, 11)],
    lambda ours, theirs: theirs in (ours, None),
)
JOBS = [
    Job("design-only", with_hopmap, [Case(random_states(4), 18)], Z3),
    Job("design", partial(with_hopmap, only=False), [Case(random_states(30), 50)]),
    Job("general-solution", general_solution, [Case(glass_minima, 4)]),
]
