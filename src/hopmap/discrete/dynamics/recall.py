"""Where the runs from one state end at T = 0. Only the states that they reach are visited."""

from fractions import Fraction
from functools import cached_property

import numpy as np

from hopmap.asks.distributions import Distribution, Outcomes
from hopmap.discrete.dynamics.basins import (
    Attractor,
    Basins,
    as_attractor,
    ending_chance,
    holding,
    members,
    no_attractor,
    update_blocks,
)
from hopmap.discrete.dynamics.run_tables import (
    endings_table,
    fits_table,
    moves_table,
    one_step_sum,
)
from hopmap.discrete.dynamics.runs import explain_runs, turns
from hopmap.discrete.network import Hopfield
from hopmap.exact.integers import IntArray
from hopmap.exact.states import State
from hopmap.kernels.bounds import free_units, proven_end, restricted
from hopmap.kernels.endings import Endings, reached_endings
from hopmap.kernels.flows import Flow
from hopmap.text.style import Style, counted
from hopmap.text.working import Working, named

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
        if working and (to is None or holding(shares, to)):
            basins.explain_shares(shares, holding(shares, to), working)
    else:
        shares = _shares(network, state, to, working)
    if to is None:
        return shares
    attractor = holding(shares, to)
    if working and attractor is None:
        reason = f"No run ends in {named(to, 'that state')}." if state else no_attractor(to)
        working.say(f"{reason} The probability is 0.")
    return Fraction(0) if attractor is None else shares[attractor]


def expected_steps(network: Hopfield, state: State, *, working: Working | None = None) -> Fraction:
    """Return the mean number of steps until an attractor, idle ones included.

    A step is one random update, one sequential pass or one synchronous update.
    """
    runs = Runs(network, state)
    mean = runs.expected_steps()
    if not working:
        return mean
    counting, total = (
        f"t counts the {_STEP_NAMES[network.conventions.update]} until an attractor",
        "",
    )
    if runs.is_single:
        _explain_run(runs, working)
        working.say(f"{counting} is first reached.")
    else:
        working.say(
            f"{counting}. It is 0 in one, and elsewhere 1 plus the mean of t one step later."
        )
        if fits_table(network, runs.count):
            times = {after: runs.expected_steps(k) for k, after in enumerate(runs.states())}
            cells = {after: working.style.brief(time) for after, time in times.items()}
            working.add(moves_table(network, "t", cells, working.style))
            total = f"1 + {one_step_sum(network, state, times, working.style)}" * bool(mean)
        else:
            working.say(f"That gives one equation for each of the {runs.count:,} states reached.")
    working.equation(f"t({named(state)})", total, Style().number(mean))
    return mean


def _shares(
    network: Hopfield, state: State, to: State | None, working: Working | None
) -> Distribution[Attractor]:
    runs, total = Runs(network, state), ""
    free = int(runs.free.sum())
    is_tabulated = working and free <= _MOST_EXPLAINED_FREE_UNITS and fits_table(network, 1)
    end = None if is_tabulated else runs.proven_end
    shares: Distribution[Attractor] = Distribution({end: Fraction(1)}) if end else runs.shares()
    if not working:
        return shares
    goal = holding(shares, to)
    if end:
        working.say(
            f"Whatever the order of updates, only {counted(free, 'unit')} can ever change. Bounds "
            "on their fields settle one after another, so every run ends in "
            f"{named(end, 'the same state')}."
        )
    elif runs.is_single:
        _explain_run(runs, working)
    elif fits_table(network, runs.count):
        total = _explain_chances(runs, goal, working)
    else:
        working.say(f"Every run was followed, through {runs.count:,} states in all.")
    if goal:
        working.equation(ending_chance(goal, state), total, working.probability(shares[goal]))
    return shares


def _explain_run(runs: Runs, working: Working) -> None:
    network, (end,) = runs.network, runs.shares()
    explain_runs(network, runs.start, turns(network, runs.count * len(turns(network))), working)
    step = f"{'Pass' if network.conventions.update == 'sequential' else 'Update'} {runs.count}"
    if isinstance(end, State):
        working.say(f"{step} leaves {named(end, 'the state')} as it is, so the run has ended.")
    else:
        working.say(f"{step} returns to an earlier state: a cycle of length {len(end)}.")


def _explain_chances(runs: Runs, to: Attractor | None, working: Working) -> str:
    """Add a row for each state reached. Return the sum that gives the start's chance of `to`."""
    ends = {state: runs.shares(number) for number, state in enumerate(runs.states())}
    working.say("A state's probability of ending somewhere is the mean of those one step later.")
    working.add(endings_table(runs.network, ends, to, working.style))
    if to is None or runs.start in members(to):
        return ""
    chances = {state: shares[to] for state, shares in ends.items()}
    return one_step_sum(runs.network, runs.start, chances, working.style)
