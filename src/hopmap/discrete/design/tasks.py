"""A design task in a user's terms: a network with unknowns, and states as text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from hopmap.discrete.design import general
from hopmap.discrete.design.design import Design, attempt, design, enforce_size
from hopmap.discrete.design.explaining import explained
from hopmap.discrete.design.family import Family
from hopmap.discrete.design.goal import Goal, Pattern, completions
from hopmap.discrete.design.proofs import Proof, shortened
from hopmap.discrete.design.results import Designed, GeneralSolution, Impossible, Stability
from hopmap.discrete.design.search import Solution
from hopmap.discrete.design.unknowns import family_of, state_of, substituted, values_of
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.states import State
from hopmap.text.style import counted, listed


@dataclass(frozen=True)
class Task:
    """Make `patterns` stable by choosing the unknowns of `network`, and each ``?`` in them.

    A ``?`` in one of the `unstable` states stands for both values.
    """

    network: Hopfield
    patterns: Sequence[State]
    only: bool = False
    unstable: Sequence[State] = ()

    def __post_init__(self) -> None:
        if not self.patterns:
            raise InputError("there are no patterns. Name the states that must be stable.")
        enforce_size(len(self.patterns), self.network.size)

    @cached_property
    def family(self) -> Family:
        return family_of(self.network)

    @cached_property
    def goal(self) -> Goal:
        patterns = tuple(map(_pattern, dict.fromkeys(self.patterns)))
        low = self.family.low
        unstable = (whole for state in self.unstable for whole in completions(_pattern(state), low))
        return Goal(self.family, patterns, self.only, tuple(unstable))

    def inequalities(self) -> Stability:
        if not all(pattern.is_complete for pattern in self.patterns):
            raise InputError("the inequalities depend on the hidden bits. Give whole patterns.")
        return Stability(self.network, self.family, self.goal.required())

    def is_possible(self) -> bool:
        return isinstance(attempt(self.goal), Solution)

    def demands(self) -> str:
        """Return the task in words."""
        text = f"Wanted: {_named(self.patterns, 'pattern')} strictly stable"
        if not all(pattern.is_complete for pattern in self.patterns):
            text += ", each with one choice of its hidden bits (?)"
        if self.only or self.unstable:
            unwanted = "every other state" if self.only else _named(self.unstable, "state")
            text += f"; in {unwanted}, a unit that its field strictly opposes"
        return f"{text}. A field of exactly 0 counts neither way, so no tie rule is needed."

    def design(self, *, widest_margin: bool = False) -> Designed | Impossible:
        found = design(self.goal, widest_margin=widest_margin)
        if not isinstance(found, Design):
            return self._impossible(found)
        stored = tuple(state_of(values, self.network.units) for values in found.stored)
        network = replace(substituted(self.network, found.values), patterns=stored)
        return Designed(network, found.values, found.bound)

    def general_solution(self) -> GeneralSolution | Impossible:
        """Return every way to make the patterns stable, whatever other states do."""
        system = [row.form for row in self.inequalities().rows]
        goal = Goal(self.family, self.goal.patterns)
        if not isinstance(found := attempt(goal), Solution):
            return self._impossible(shortened(found, self.family, goal.required()))
        return general.general_solution(self.family, system, self.network.style())

    def _impossible(self, proof: Proof) -> Impossible:
        return Impossible(explained(proof, self.network, self.family, self.network.style()))


def _named(states: Sequence[State], noun: str) -> str:
    is_short = sum(map(len, states)) <= 160
    return listed(dict.fromkeys(states)) if is_short else counted(len(set(states)), noun)


def _pattern(state: State) -> Pattern:
    return tuple(
        None if mark == "?" else x for mark, x in zip(state, values_of(state), strict=True)
    )
