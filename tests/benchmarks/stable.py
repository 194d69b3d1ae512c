"""All stable states, against the answer set solver clingo."""

import hopmap
from tests.benchmarks.harness import Case, Job, Peer
from tests.benchmarks.networks import floats, fractions, glass, hebb, hopfield
from tests.kernels import dense


def queens(size, seed):
    """One unit for each square of a board. The binary net, recoded for bipolar units."""
    net = dense.queens(round(size**0.5))
    return net.weights.tolist(), (-2 * net.offsets - net.weights.sum(axis=1)).tolist()


def with_hopmap(weights, thresholds):
    return hopmap.stable_states(hopfield(weights, thresholds))


def with_clingo(weights, thresholds):
    """Return the models as clingo gives them, and whether their negatives were left out."""
    import clingo

    halved = not any(thresholds)
    program = [f"{{on(0..{len(weights) - 1})}}.", ":- not on(0)." * halved]
    for unit, (row, threshold) in enumerate(zip(weights, thresholds, strict=True)):
        terms = "; ".join(f"{2 * weight},{j} : on({j})" for j, weight in enumerate(row) if weight)
        tie = threshold + sum(row)
        program.append(f":- on({unit}), #sum{{{terms}}} < {tie}.")
        program.append(f":- not on({unit}), #sum{{{terms}}} > {tie}.")
    solver, models = clingo.Control(["0", "--configuration=frumpy"]), []
    solver.add("\n".join(program))
    solver.ground()
    solver.solve(on_model=lambda model: models.append(model.symbols(shown=True)))
    return models, halved


def same_states(states, answer):
    models, halved = answer
    ours = {
        frozenset(unit for unit, mark in enumerate(state) if mark == "+")
        for state in states
        if not halved or state[0] == "+"
    }
    theirs = {frozenset(atom.arguments[0].number for atom in model) for model in models}
    return ours == theirs and len(states) == len(models) * (1 + halved)


CLINGO = [Case(glass, 32), Case(hebb, 40)]
ALONE = [
    Case(glass, 40, [1]),
    Case(queens, 64, [1]),
    Case(floats, 32),
    Case(fractions, 32),
]
JOBS = [Job("stable", with_hopmap, ALONE, Peer("clingo", with_clingo, CLINGO, same_states))]
