"""Mistakes in the way of working: the order of updates, where to stop, what to report."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from hopmap.asks.distributions import Outcomes
from hopmap.competitive.maxnet.competition import start_of
from hopmap.competitive.maxnet.network import Maxnet
from hopmap.discrete.bam import passes
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.dynamics import runs
from hopmap.discrete.dynamics.recall import Runs
from hopmap.discrete.network import Hopfield
from hopmap.exact.real import exp
from hopmap.exact.states import State
from hopmap.marking.attempts import Attempt, Rework, with_states
from hopmap.networks.build import vary

_MOST_STEPS = 100
_MOST_UNITS_EXPLORED = 10
_MOST_PASSES = 8


def _backwards(value: Any) -> Any:
    return with_states(lambda state: State(state[::-1]), value)


def read_backwards(attempt: Attempt) -> Iterator[Attempt]:
    if (arguments := _backwards(dict(attempt.arguments))) != attempt.arguments:
        yield attempt.given(**arguments).then(_backwards)


def written_backwards(value: Any) -> Any:
    is_vector = isinstance(value, list) and all(isinstance(entry, Fraction) for entry in value)
    return value[::-1] if is_vector else _backwards(value)


def truncated(attempt: Attempt) -> Iterator[Attempt]:
    yield replace(attempt, truncates=True)


def stale_fields(network: Hopfield, state: State, steps: int | None = None) -> list[State]:
    """Return a sequential trajectory in which each pass keeps the fields that it began with."""
    at_once, run, target = vary(network, {"update": "synchronous"}), [], state
    for count, unit in enumerate(runs.turns(network, steps)):
        if count % len(network.order) == 0:
            if not isinstance(after := runs.step(at_once, state), State):
                break
            target = after
        if unit is not None:
            state = State(state[:unit] + target[unit] + state[unit + 1 :])
        run.append(state)
    return run


def stopped_early(attempt: Attempt) -> Iterator[Attempt]:
    """Yield each state that a run passes through, or each beginning of a trajectory."""
    value = attempt.calculation.value
    if attempt.ask == "trajectory":
        length = len(value) if isinstance(value, list) else 0
        yield from (attempt.giving(value[:end]) for end in range(1, min(length, _MOST_STEPS)))
        return
    ends = [*(value if isinstance(value, Outcomes) else [value]), attempt.arguments.get("state")]
    on_the_way = list(dict.fromkeys(_passed(attempt)))[:_MOST_STEPS]
    yield from (attempt.giving(state) for state in on_the_way if state not in ends)


def _passed(attempt: Attempt) -> list[Any]:
    network, arguments = attempt.network, attempt.arguments
    run: object
    if isinstance(network, Bam):
        run = passes.trajectory(network, **arguments, steps=_MOST_PASSES)
    elif "unit" in arguments:
        run = []
    elif network.conventions.update == "random":
        is_small = network.size <= _MOST_UNITS_EXPLORED
        run = Runs(network, arguments["state"]).states() if is_small else []
    else:
        steps = 1 if attempt.ask == "step" else Runs(network, arguments["state"]).count
        updates = min(steps, _MOST_PASSES) * len(runs.turns(network))
        run = runs.trajectory(network, arguments["state"], updates)
    return run if isinstance(run, list) else []


def steps_changed(change: int) -> Rework:
    def rework(attempt: Attempt) -> Iterator[Attempt]:
        if (steps := attempt.arguments.get("steps")) and steps + change > 0:
            yield attempt.given(steps=steps + change)

    return rework


def count_changed(change: int) -> Callable[[Any], Any]:
    return lambda count: count + change if isinstance(count, int) else count


def is_warm(attempt: Attempt) -> bool:
    return attempt.truth.is_warm


def temperature_times(factor: Fraction | int) -> Rework:
    def rework(attempt: Attempt) -> Iterator[Attempt]:
        if schedule := attempt.arguments.get("schedule"):
            stages = (stage._replace(temperature=stage.temperature * factor) for stage in schedule)
            yield attempt.given(schedule=tuple(stages))
        elif is_warm(attempt):
            yield attempt.given(temperature=attempt.arguments["temperature"] * factor)

    return rework


def temperature_of_one(attempt: Attempt) -> Iterator[Attempt]:
    if attempt.arguments.get("temperature", 0) not in (0, 1):
        yield attempt.given(temperature=Fraction(1))


def unit_always_chosen(attempt: Attempt) -> Iterator[Attempt]:
    """Leave out the 1/n. Staying is then the sum of the units' chances, or the rest of 1."""
    network, arguments = attempt.network, attempt.arguments
    if network.conventions.update != "random" or arguments.get("steps", 1) != 1:
        return
    state, to, size = arguments["state"], arguments.get("to"), network.size

    def scaled(stay_is_rest: bool, value: Any, target: State | None = to) -> Any:
        if isinstance(value, Mapping):
            return {key: scaled(stay_is_rest, chance, key) for key, chance in value.items()}
        return 1 - size * (1 - value) if stay_is_rest and target == state else size * value

    for stay_is_rest in (False, True) if to in (None, state) else (False,):
        yield attempt.then(partial(scaled, stay_is_rest))


def unnormalised(attempt: Attempt) -> Iterator[Attempt]:
    state = attempt.arguments.get("state")
    if is_warm(attempt) and state and "*" not in state:
        temperature = attempt.arguments["temperature"]
        yield attempt.giving(exp(-attempt.network.energy(state) / temperature))


def _memories(network: Hopfield | Bam) -> list[Any]:
    return list(dict.fromkeys(network.pairs if isinstance(network, Bam) else network.patterns))


def patterns_only(attempt: Attempt) -> Iterator[Attempt]:
    if memories := _memories(attempt.network):
        yield attempt.giving(len(memories) if attempt.ask == "stable_count" else memories)


def without_negatives(attempt: Attempt) -> Iterator[Attempt]:
    if memories := _memories(attempt.network):
        negatives = set(with_states(attempt.network.units.negative, memories)) - set(memories)
        yield attempt.then(lambda states: [state for state in states if state not in negatives])


def without_cycles(attractors: list[frozenset[State]]) -> list[frozenset[State]]:
    return [attractor for attractor in attractors if len(attractor) == 1]


def other_basin(attempt: Attempt) -> Iterator[Attempt]:
    yield attempt.given(sure=not attempt.arguments.get("sure", False))


def scores_from_matches(score: Callable[[Fraction, int], Fraction]) -> Rework:
    """Return the rework that scores a pattern by ``score(matches, units)``."""

    def scores(network: Any, state: State) -> list[Fraction]:
        matches = vary(network, {"score": "matches"}).scores(state)
        return [score(count, network.size) for count in matches]

    return lambda attempt: [attempt.by(scores)] if attempt.arguments.keys() == {"state"} else []


def inhibited(*, by_itself: bool = False, in_turn: bool = False) -> Rework:
    """Return the rework that iterates a MAXNET with a unit's own term, or unit after unit."""

    def activations(
        network: Maxnet, steps: int, state: Any = None, start: Any = None, unit: int | None = None
    ) -> list[Fraction] | Fraction:
        now = list(start_of(network, state, start))
        for _ in range(steps):
            total = sum(now)
            for index, own in enumerate(now):
                after = own - network.inhibition * (total if by_itself else total - own)
                now[index] = max(after, Fraction(0)) if network.conventions.clip else after
                total += (now[index] - own) * in_turn
        return now if unit is None else now[unit]

    def rework(attempt: Attempt) -> Iterator[Attempt]:
        if attempt.arguments["steps"] <= _MOST_PASSES * 3:
            yield attempt.by(activations)

    return rework
