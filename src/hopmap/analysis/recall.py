"""Where the runs from one state end at T = 0. Only the states that they reach are visited."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from hopmap.analysis.basins import (
    Attractor,
    Basins,
    as_attractor,
    holding,
    members,
    no_attractor,
    update_blocks,
)
from hopmap.analysis.run_tables import (
    MOST_EXPLAINED_STATES,
    endings_table,
    moves_table,
    one_step_sum,
)
from hopmap.analysis.runs import trajectory, turns
from hopmap.models.hopfield import Hopfield
from hopmap.notation.integers import IntArray
from hopmap.notation.states import State
from hopmap.notation.style import counted
from hopmap.notation.tables import Distribution, Outcomes, outcome_text
from hopmap.notation.working import Working
from hopmap.space.bounds import free_units, proven_end, restricted
from hopmap.space.endings import Endings, reached_endings
from hopmap.space.flows import Flow

_MOST_EXPLAINED_UPDATES = 400
_MOST_EXPLAINED_FREE_UNITS = 10
_STEP_NAMES = {"random": "random updates", "sequential": "passes", "synchronous": "updates"}


class Runs:
    """The runs from one state. The states that they reach are numbered, and the start is 0."""

    def __init__(self, network: Hopfield, start: State) -> None:
        self.network, self.start, self._signs = network, start, start.spins
        self._blocks, self.free = update_blocks(network), np.ones(network.size, bool)
        if self._blocks is None:
            self.free = free_units(network.integers, self._signs)
            self.free[0] |= not self.free.any()  # A network needs a unit.

    @cached_property
    def _explored(self) -> tuple[Endings, IntArray]:
        net = self.network.integers
        if not self.free.all():
            net = restricted(net, self._signs, self.free)
        return reached_endings(net, self._blocks, self._signs[None, self.free])

    @cached_property
    def proven_end(self) -> State | None:
        """The one end of all runs under random update, if bounds on the fields prove it."""
        if self._blocks is not None:
            return None
        end = proven_end(self.network.integers, self._signs, self.free)
        return None if end is None else self.network.units.state(end > 0)

    @property
    def count(self) -> int:
        """The number of states reached."""
        return len(self._explored[1])

    @property
    def is_single(self) -> bool:
        """Whether chance plays no part."""
        return self._blocks is not None and isinstance(self._explored[0], Flow)

    def states(self, numbers: IntArray | None = None) -> list[State]:
        """Return the states with these numbers, or all."""
        signs = np.tile(self._signs, (self.count if numbers is None else len(numbers), 1))
        signs[:, self.free] = self._explored[1][slice(None) if numbers is None else numbers]
        return self.network.units.signed_states(signs)

    def shares(self, number: int = 0) -> Distribution[Attractor]:
        """Return the probability of ending in each attractor reached."""
        endings = self._explored[0]
        ends = map(as_attractor, endings.attractors.split(self.states(endings.attractors.nodes)))
        pairs = zip(ends, endings.shares(number), strict=True)
        return Distribution(sorted(pairs, key=lambda pair: min(members(pair[0]))))

    def expected_steps(self, number: int = 0) -> Fraction:
        # A random update of a unit that cannot change is idle, and still counts.
        return self._explored[0].expected_steps(number) * self.network.size / int(self.free.sum())


def recall(
    network: Hopfield, state: State, *, working: Working | None = None
) -> Attractor | Outcomes[Attractor]:
    """Return the attractor reached from a state or, where chance decides, every possible one."""
    shares = _shares(network, state, None, working)
    return next(iter(shares)) if len(shares) == 1 else Outcomes(shares)


def absorption(
    network: Hopfield,
    state: State | None = None,
    to: State | None = None,
    *,
    working: Working | None = None,
) -> Fraction | Distribution[Attractor]:
    """Return the probability of ending in the attractor that holds `to`, or in each attractor.

    Without `state` the start is uniform. With it, the table leaves out attractors never reached.
    """
    if state is None:
        basins = Basins(network)
        shares = basins.shares()
        if working:
            basins.explain(working, holding(shares, to))
            working.say(f"A uniform start takes the mean over the {2**network.size:,} states.")
    else:
        shares = _shares(network, state, to, working)
    if to is None:
        return shares
    attractor = holding(shares, to)
    if working and attractor is None:
        working.say(f"No run from {state} ends in {to}." if state else no_attractor(to))
    return Fraction(0) if attractor is None else shares[attractor]


def expected_steps(network: Hopfield, state: State, *, working: Working | None = None) -> Fraction:
    """Return the mean number of steps until an attractor, idle ones included.

    A step is one random update, one sequential pass or one synchronous update.
    """
    runs = Runs(network, state)
    mean = runs.expected_steps()
    if not working:
        return mean
    working.say(
        f"t counts the {_STEP_NAMES[network.conventions.update]} until an attractor. It is 0 in "
        "one, and elsewhere 1 plus the mean of t one step later."
    )
    if runs.is_single:
        _explain_run(runs, working)
    elif runs.count <= MOST_EXPLAINED_STATES:
        times = {after: runs.expected_steps(number) for number, after in enumerate(runs.states())}
        cells = {after: working.style.brief(time) for after, time in times.items()}
        working.add(moves_table(network, "t", cells, working.style))
        if mean:
            total = one_step_sum(network, state, times, working.style)
            working.equation(f"t({state})", f"1 + {total}", cells[state])
    else:
        working.say(f"That gives one equation for each of the {runs.count:,} states reached.")
    return mean


def _shares(
    network: Hopfield, state: State, to: State | None, working: Working | None
) -> Distribution[Attractor]:
    runs = Runs(network, state)
    free = int(runs.free.sum())
    if not (working and free <= _MOST_EXPLAINED_FREE_UNITS) and (end := runs.proven_end):
        if working:
            working.say(
                f"Whatever the order of updates, only {counted(free, 'unit')} can ever change. "
                f"Bounds on their fields settle one after another, so every run ends in {end}."
            )
        return Distribution({end: Fraction(1)})
    shares = runs.shares()
    if working and runs.is_single:
        _explain_run(runs, working)
    elif working:
        _explain_chances(runs, holding(shares, to), working)
    return shares


def _explain_run(runs: Runs, working: Working) -> None:
    network, (end,) = runs.network, runs.shares()
    updates = runs.count * len(turns(network))
    if updates <= _MOST_EXPLAINED_UPDATES:
        trajectory(network, runs.start, updates, working=working)
    step = f"{'Pass' if network.conventions.update == 'sequential' else 'Update'} {runs.count}"
    if isinstance(end, State):
        working.say(f"{step} leaves {end} as it is, so the run has ended.")
    else:
        working.say(f"{step} returns to an earlier state: a cycle of length {len(end)}.")


def _explain_chances(runs: Runs, to: Attractor | None, working: Working) -> None:
    if runs.count > MOST_EXPLAINED_STATES:
        working.say(f"Every run was followed, through {runs.count:,} states in all.")
        return
    ends = {state: runs.shares(number) for number, state in enumerate(runs.states())}
    working.say("A state's probability of ending somewhere is the mean of those one step later.")
    working.add(endings_table(runs.network, ends, to, working.style))
    if to is not None and runs.start not in members(to):
        chances = {state: shares[to] for state, shares in ends.items()}
        working.equation(
            f"P({runs.start} ends in {outcome_text(to)})",
            one_step_sum(runs.network, runs.start, chances, working.style),
            working.style.brief(chances[runs.start]),
        )
