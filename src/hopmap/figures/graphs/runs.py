"""The run that a figure highlights: one that the user lists, or one sampled from a start."""

import random
from collections.abc import Container, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import count, groupby, pairwise

from hopmap.errors import InputError, Limit, located
from hopmap.figures.graphs.dynamics import Dynamics, Step
from hopmap.figures.options import Options
from hopmap.notation.states import State, read_states

RUN = Limit("A highlighted run", 200, "updates", "Ask for fewer steps.")
_WARM_STEPS = 12


def given_run(dynamics: Dynamics, options: Options) -> list[State]:
    """Return the states of `run` or `state`: all of a run, just its start, or none."""
    if options.run is None and options.state is None:
        if options.sampling:
            raise InputError(f"{options.sampling[0]}: it is for a run. Give its start as 'run'.")
        return []
    with located("state" if options.run is None else "run"):
        if options.run is not None and options.state is not None:
            raise InputError("'state' is the start of a run too. Leave one of the two out.")
        if options.blank:
            raise InputError("a blank figure shows no run. Leave one of the two out.")
        run = read_run(dynamics, options.state if options.run is None else options.run)
    if len(run) > 1 and options.sampling:
        raise InputError(f"{options.sampling[0]}: the run is listed in full. Leave it out.")
    return run


def read_run(dynamics: Dynamics, raw: object) -> list[State]:
    """Read a list of states, or a single one such as ``(1, 0, 1)``."""
    with suppress(InputError):
        return [dynamics.read_start(raw)]
    if not (run := read_states(raw, dynamics.net.units, dynamics.net.size)):
        raise InputError("it is empty. Give the first state, or all of them.")
    return _without_repeats(run)


def sampled_run(
    dynamics: Dynamics, start: State, temperature: Fraction, options: Options
) -> list[State]:
    """Return the states that a run passes in `steps` updates, or at T = 0 until it repeats."""
    steps = _WARM_STEPS if options.steps is None and temperature else options.steps
    RUN.enforce(steps or 0)
    dice, run, seen = random.Random(options.seed or 0), [start], set()
    for turn in count() if steps is None else range(steps):
        row = dynamics.outcomes(run[-1], turn, temperature)
        if steps is None:
            if (place := (run[-1], turn % len(dynamics.turns))) in seen:
                break
            seen.add(place)
            if len(dynamics.turns) == 1 and len(row) > 1:
                row.pop(run[-1], None)  # An idle update would end the run early.
        run += dice.choices(list(row), [float(chance) for chance in row.values()])
    return _without_repeats(run)


def seed_note(dynamics: Dynamics, temperature: Fraction, options: Options) -> str:
    """Say that a sampled run is one of many, unless the rules leave nothing to chance."""
    by_chance = temperature or dynamics.update == "random" or dynamics.net.conventions.tie == "coin"
    return f"Chance decides the run (seed {options.seed or 0})." * bool(by_chance)


def check_run(run: Sequence[State], moves: Container[Step]) -> None:
    for step in pairwise(run):
        if step not in moves:
            raise InputError(
                f"run: no update leads from {step[0]} to {step[1]} here. List every state of the "
                "run, or give just the first."
            )


def _without_repeats(run: Sequence[State]) -> list[State]:
    return [state for state, _ in groupby(run)]
