"""How a network moves: the unit rule, its blocks of units, and one step at any temperature.

This is the readable stepper. `kernels.moves` steps a batch of states at T = 0, and
`kernels.endings` explores where their runs end. `kernels.runs` follows one seeded run from each.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from itertools import cycle, islice
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from hopmap.asks.compounds import Distribution, Outcomes
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.real import exp
from hopmap.exact.states import State
from hopmap.kernels.integer import Tie, can_flip
from hopmap.limits import PYTHON_STEP, STEPS, afford
from hopmap.read.plain import shortened

Temperature: TypeAlias = Any
"""A Fraction, at least 0, or SymPy's symbol T."""

Probability: TypeAlias = Any
"""A Fraction, a `Real`, or a SymPy formula in T."""

Chances: TypeAlias = dict[State, Probability]

Units: TypeAlias = tuple[int, ...]
"""A block: units, counted from 0, that are updated at once."""

Run: TypeAlias = tuple[State, ...]
"""The state after each update."""

Outcome = TypeVar("Outcome")

ZERO, ONE, _HALF = Fraction(0), Fraction(1), Fraction(1, 2)
_UNIT_UPDATE = 50 * PYTHON_STEP
_OUTCOME = 500 * PYTHON_STEP
"""An outcome's exact chance is multiplied along, sorted and printed."""


def gap(network: Hopfield, field: Fraction) -> Fraction:
    """Return what the firing rule divides by T: h, or 2h for a bipolar unit's energy gap."""
    return field * network.gap_factor


def flip_chance(
    network: Hopfield, field: Fraction, on: bool, temperature: Temperature
) -> Probability:
    """Return the probability that an update changes a unit with this field."""
    if not temperature:
        sign = (field.numerator > 0) - (field.numerator < 0)
        return _cold_flip(sign, on, network.conventions.tie)
    cost = field * (network.gap_factor if on else -network.gap_factor)
    return _warm_flip(cost, temperature, network.conventions.firing == "metropolis")


@cache
def _cold_flip(sign: int, on: bool, tie: Tie) -> Fraction:
    if not can_flip(np.array(sign), on, tie):
        return ZERO
    return _HALF if tie == "coin" and sign == 0 else ONE


@lru_cache(maxsize=4096)
def _warm_flip(cost: Fraction, temperature: Temperature, metropolis: bool) -> Probability:
    if metropolis:
        return exp(-cost / temperature) if cost > 0 else ONE
    return 1 / (1 + exp(cost / temperature)) if cost else _HALF


def stay_chance(
    network: Hopfield, field: Fraction, on: bool, temperature: Temperature
) -> Probability:
    """Return 1 − `flip_chance`, in a form that keeps its digits when it is tiny."""
    if not temperature or network.conventions.firing == "metropolis":
        return 1 - flip_chance(network, field, on, temperature)
    return flip_chance(network, field, not on, temperature)


def _new_marks(
    network: Hopfield, state: State, unit: int, field: Fraction, temperature: Temperature
) -> dict[str, Probability]:
    """The unit rule: return each mark that an update can give `unit`, with its chance."""
    off, on = tuple(network.units.marks)
    if not temperature:
        if field:
            return {on if field.numerator > 0 else off: ONE}
        if network.conventions.tie == "coin":
            return {off: _HALF, on: _HALF}
        tied = {"keep": state[unit], "on": on, "off": off, "zero": "?"}
        return {tied[network.conventions.tie]: ONE}
    if state[unit] == "?" and network.conventions.firing == "metropolis":
        raise InputError(f"metropolis firing cannot flip the missing unit {unit + 1}. Set it.")
    is_on = state.is_on(unit)
    same, other = (on, off) if is_on else (off, on)
    chances = {
        same: stay_chance(network, field, is_on, temperature),
        other: flip_chance(network, field, is_on, temperature),
    }
    return {mark: chance for mark, chance in chances.items() if is_possible(chance)}


def unit_outcomes(
    network: Hopfield, state: State, unit: int, field: Fraction, temperature: Temperature = ZERO
) -> Chances:
    """Return what `state` can become when `unit` is updated with `field`."""
    marks = _new_marks(network, state, unit, field, temperature)
    return {_marked(state, unit, mark): chance for mark, chance in marks.items()}


def _marked(state: State, unit: int, mark: str) -> State:
    return state if state[unit] == mark else State(state[:unit] + mark + state[unit + 1 :])


def changing_units(network: Hopfield, state: State) -> list[int]:
    """Return the units that an update at T = 0 can change. Only a tie under keep leaves a ``?``."""
    net, values = network.integers, state.values
    moving = net.unstable(values)
    if not state.is_complete:
        moving |= (state.spins == 0) & ((net.fields(values) != 0) | (net.tie != "keep"))
    return [unit for unit in moving.nonzero()[0].tolist() if unit not in network.held]


def is_possible(chance: Probability) -> bool:
    """Return whether a chance is not 0. One that holds an exponential never is."""
    return not isinstance(chance, Fraction) or bool(chance)


class Transition(NamedTuple):
    """`source` becomes `target` with this `chance`, when the block numbered `turn` is due."""

    source: State
    turn: int
    target: State
    chance: Probability


@dataclass(frozen=True)
class Dynamics:
    """A network whose `blocks` of units are updated by the unit rule.

    A step updates every block in turn or, if it `is_random`, one that is chosen uniformly.
    Random and sequential update have a block for each unit, synchronous update has a single
    block, and a BAM has one for each layer. A unit in no block holds its value.
    """

    network: Hopfield
    blocks: tuple[Units, ...]
    is_random: bool = False

    @staticmethod
    def of(network: Hopfield) -> "Dynamics":
        """Return the dynamics that a network's conventions state."""
        if network.conventions.update == "random":
            return Dynamics(network, tuple(zip(network.free)), is_random=True)
        if network.conventions.update == "sequential":
            return Dynamics(network, tuple(zip(network.order)))
        return Dynamics(network, (network.free,))

    @property
    def ordered_blocks(self) -> tuple[Units, ...] | None:
        """The blocks as the kernels take them, for which None means random update."""
        return None if self.is_random else self.blocks

    def require_every_unit(self) -> None:
        """Refuse an order under which a run could stop in a state that is not stable."""
        self.network.refuse_clamp("this")
        if omitted := sorted(set(range(self.network.size)).difference(*self.blocks)):
            units = shortened(", ".join(str(self.network.unit_number(unit)) for unit in omitted))
            raise InputError(
                f"order: it leaves out {'units' if omitted[1:] else 'unit'} {units}, so a run "
                "could stop in a state that is not stable. List every unit, or ask for "
                "'trajectory'."
            )

    def fields(self, state: State, block: Units) -> list[Fraction]:
        if len(block) == 1:
            return [self.network.field_at(state, block[0])]
        fields = self.network.fields(state)
        return [fields[unit] for unit in block]

    def update(
        self,
        state: State,
        block: Units,
        temperature: Temperature = ZERO,
        wanted: Mapping[int, str] | None = None,
    ) -> Chances:
        """Return what `state` can become when the units of one block are updated.

        Outcomes in which a unit lacks the mark that is `wanted` for it are dropped.
        """
        row: Chances = {state: ONE}
        for unit, field in zip(block, self.fields(state, block), strict=True):
            marks = _new_marks(self.network, state, unit, field, temperature)
            if wanted and unit in wanted:
                marks = {mark: chance for mark, chance in marks.items() if mark == wanted[unit]}
            row = {
                _marked(source, unit, mark): _both(mass, chance)
                for source, mass in row.items()
                for mark, chance in marks.items()
            }
            _afford_outcomes(len(row))
        return row

    def step(
        self, state: State, temperature: Temperature = ZERO, to: State | None = None
    ) -> Distribution[State]:
        """Return the outcomes of one step, in binary order.

        With `to`, other outcomes are dropped as soon as they show, so any size of network will do.
        """
        if self.is_random:
            row = self._random_step(state, temperature, to)
        else:
            row = self._step_in_turn(state, temperature, to)
        return Distribution((target, row[target]) for target in sorted(row) if to in (None, target))

    def _random_step(self, state: State, temperature: Temperature, to: State | None) -> Chances:
        network, share = self.network, Fraction(1, len(self.blocks))
        units = tuple(unit for (unit,) in self.blocks)
        if to and to != state and state.is_complete:  # Only a unit that differs can lead there.
            units = tuple(unit for unit in units if to[unit] != state[unit])
        fields = zip(units, self.fields(state, units), strict=True)
        rows = (unit_outcomes(network, state, *field, temperature) for field in fields)
        return merged(
            (target, _both(chance, share)) for row in rows for target, chance in row.items()
        )

    def _step_in_turn(self, state: State, temperature: Temperature, to: State | None) -> Chances:
        last_turns = {unit: turn for turn, block in enumerate(self.blocks) for unit in block}
        row: Chances = {state: ONE}
        for turn, block in enumerate(self.blocks):
            wanted = {unit: to[unit] for unit in block if to and last_turns[unit] == turn}
            row = merged(
                (target, _both(mass, chance))
                for source, mass in row.items()
                for target, chance in self.update(source, block, temperature, wanted).items()
            )
        return row

    def turns(self, count: int | None = None) -> list[Units]:
        """Return the block of each of the first `count` updates; by default, of one step."""
        if self.is_random:
            raise InputError(
                "under random update the next unit is not known. Set update to sequential or "
                "synchronous, give 'unit' for one step, or ask for 'transition'."
            )
        STEPS.enforce(count or 0)
        return list(self.blocks if count is None else islice(cycle(self.blocks), count))

    def runs(self, start: State, turns: Sequence[Units]) -> dict[Run, Fraction]:
        """Return, in order, every run that these updates can give at T = 0, with its chance."""
        cost = sum(map(len, turns)) * _UNIT_UPDATE
        runs: list[tuple[list[State], Fraction]] = [([start], ONE)]
        for block in turns:
            for index, (run, mass) in enumerate(runs[:]):
                afford("A trajectory", len(runs) * cost, "Ask for fewer steps, or for 'recall'.")
                (state, chance), *others = self.update(run[-1], block).items()
                runs += [([*run, other], mass * p) for other, p in others]
                run.append(state)
                runs[index] = run, _both(mass, chance)
        return {tuple(run[1:]): mass for run, mass in sorted(runs)}

    def trajectory(self, start: State, steps: int | None) -> list[State] | Outcomes[Run]:
        """Return the one run of the first updates or, where chance decides, all of them."""
        runs = self.runs(start, self.turns(steps))
        return list(*runs) if len(runs) == 1 else Outcomes(runs)

    def transitions(self, starts: Iterable[State], turn: int = 0) -> Iterator[Transition]:
        """Yield, nearest first, every update that runs from `starts` can make at T = 0.

        The block numbered `turn` is due first. Under random update every turn is 0.
        """
        queue = [(start, turn) for start in starts]
        seen = set(queue)
        for source, due in queue:
            if self.is_random:
                row, following = dict(self.step(source)), 0
            else:
                row, following = self.update(source, self.blocks[due]), (due + 1) % len(self.blocks)
            for target, chance in sorted(row.items()):
                yield Transition(source, due, target, chance)
                if (target, following) not in seen:
                    seen.add((target, following))
                    queue.append((target, following))


def step_distribution(
    network: Hopfield, state: State, temperature: Temperature = ZERO, to: State | None = None
) -> Distribution[State]:
    """Return the outcomes of one step under the network's own update rule."""
    return Dynamics.of(network).step(state, temperature, to)


def certain_or_outcomes(chances: Mapping[Outcome, Probability]) -> Outcome | Outcomes[Outcome]:
    """Return the only outcome or, where chance decides, all of them."""
    return next(iter(chances)) if len(chances) == 1 else Outcomes(chances)


def merged(outcomes: Iterable[tuple[State, Probability]]) -> Chances:
    """Add up the chances of equal outcomes."""
    row: Chances = {}
    for state, chance in outcomes:
        if state in row:
            row[state] = row[state] + chance
        else:
            row[state] = chance
            _afford_outcomes(len(row))
    return row


def _both(first: Probability, second: Probability) -> Probability:
    """Multiply two chances, leaving no factor of 1 in a closed form."""
    is_certain = first is ONE or (isinstance(first, Fraction) and first == 1)
    return second if is_certain else first * second


def _afford_outcomes(count: int) -> None:
    remedy = "Ask for the probability of one of them, with 'to'."
    afford("Listing the outcomes of chance", count * _OUTCOME, remedy)
