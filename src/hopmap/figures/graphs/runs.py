"""The run that a figure highlights: one that the user lists, or one sampled from a start."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import cycle, groupby, islice, pairwise

from hopmap.discrete.temperature.sampling import seeded, updated_by
from hopmap.discrete.unit_rule import ZERO
from hopmap.errors import InputError, located
from hopmap.exact.states import State
from hopmap.figures.graphs.dynamics import Dynamics, Step
from hopmap.figures.options import Options
from hopmap.limits import Limit
from hopmap.read.states import read_states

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
    """Return the states that a run passes in `steps` updates, or at T = 0 until it ends."""
    steps = _WARM_STEPS if options.steps is None and temperature else options.steps
    RUN.enforce(steps or 0)
    states = _updates(dynamics, start, temperature, seeded(options.seed or 0))
    run = _until_it_ends(dynamics, states) if steps is None else islice(states, steps + 1)
    return _without_repeats(run)


def _updates(
    dynamics: Dynamics, state: State, temperature: Fraction, dice: Iterator[Fraction]
) -> Iterator[State]:
    """Yield the start and the state after each turn, using the dice as the ask `sample` does."""
    net = dynamics.net
    for _, units in cycle(dynamics.turns):
        yield state
        if dynamics.update == "random":
            units = (int(next(dice) * net.size),)
        for unit, field in [(unit, net.field(state, unit)) for unit in units or range(net.size)]:
            _, state = updated_by(next(dice), net, state, unit, field, temperature)


def _until_it_ends(dynamics: Dynamics, states: Iterator[State]) -> Iterator[State]:
    """Yield the states of a run at T = 0 until it is stuck, or is back where it has been."""
    seen, idle, last = set(), 0, None
    for turn, state in enumerate(states):
        yield state
        if dynamics.update == "random" and state == last:
            # Another unit may still move. Looking at them all is slow, so it is done seldom.
            idle += 1
            if idle % len(state) == 0 and list(dynamics.outcomes(state, 0, ZERO)) == [state]:
                return
        elif (place := (state, turn % len(dynamics.turns))) in seen:
            return
        else:
            seen.add(place)
            last = state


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


def _without_repeats(run: Iterable[State]) -> list[State]:
    return [state for state, _ in groupby(run)]
