"""A design task in a user's terms: a network with unknowns, and states as text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import NamedTuple

from hopmap.discrete.design.elimination import eliminate
from hopmap.discrete.design.family import (
    Condition,
    Family,
    Values,
    family_of,
    padded,
    stability,
    state_of,
    substituted,
    template_of,
    values_of,
    weight_name,
)
from hopmap.discrete.design.forms import (
    ONE,
    Form,
    Point,
    Rational,
    combine,
    is_met,
    unknowns,
    value,
)
from hopmap.discrete.design.intervals import stable_by_interval
from hopmap.discrete.design.proofs import Goal, Pattern, completions, shortened
from hopmap.discrete.design.results import (
    ByInterval,
    Designed,
    GeneralSolution,
    Impossible,
    Stability,
)
from hopmap.discrete.design.search import Design, Solution, afford_design, attempt, design
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError
from hopmap.exact.states import State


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
        afford_design(len(self.patterns), self.network.size)

    @cached_property
    def family(self) -> Family:
        return family_of(self.network, self.network.conventions.tie_sign)

    @cached_property
    def goal(self) -> Goal:
        patterns = tuple(map(_pattern, dict.fromkeys(self.patterns)))
        low = self.family.low
        unstable = (whole for state in self.unstable for whole in completions(_pattern(state), low))
        return Goal(self.family, patterns, self.only, tuple(unstable))

    @property
    def has_hidden_bits(self) -> bool:
        return not all(pattern.is_complete for pattern in self.patterns)

    def inequalities(self) -> Stability:
        if self.has_hidden_bits:
            raise InputError("the inequalities depend on the hidden bits. Give whole patterns.")
        return Stability(self.network, self.family, self.goal.required())

    def is_possible(self) -> bool:
        return isinstance(attempt(self.goal), Solution)

    def design(self, *, widest_margin: bool = False) -> Designed | Impossible:
        goal = self.goal
        if widest_margin and self.family.tie_sign:  # A margin above 0 leaves no tie.
            strict = replace(goal, family=replace(self.family, tie_sign=0))
            widest_margin = isinstance(attempt(strict), Solution)
            goal = strict if widest_margin else goal
        found = design(goal, widest_margin=widest_margin)
        if not isinstance(found, Design):
            return Impossible(found, self.network, self.family)
        stored = tuple(state_of(values, self.network.units) for values in found.stored)
        labels = self.network.labels if stored == self.network.patterns else ()
        network = replace(substituted(self.network, found.values), patterns=stored, labels=labels)
        return Designed(network, found.values, found.bound)

    def general_solution(self) -> GeneralSolution | Impossible:
        """Return every way to make the patterns stable, whatever other states do."""
        system = [row.form for row in self.inequalities().rows]
        goal = Goal(self.family, self.goal.patterns)
        if not isinstance(found := attempt(goal), Solution):
            proof = shortened(found, self.family, goal.required())
            return Impossible(proof, self.network, self.family)
        return GeneralSolution(eliminate(self.family, system), self.network.style())

    def fault_in(self, answer: Hopfield) -> "Misfit | Condition | State | None":
        """Return the first thing that keeps a network of numbers from meeting the task.

        That is a parameter, a condition that it breaks, or an unwanted state that it keeps.
        """
        given = family_of(answer, self.family.tie_sign)
        if isinstance(misfit := unknowns_in(given, self.family), Misfit):
            return misfit
        stored = []
        for pattern in self.goal.patterns:
            states = completions(pattern, given.low)
            stored.append(min(states, key=lambda state: len(_broken(given, state))))
            if broken := _broken(given, stored[-1]):
                return broken[0]
        intruders = replace(self.goal, family=given).intruders({ONE: 1}, stored)
        return state_of(intruders[0], answer.units) if intruders else None


def task_of(
    network: Hopfield,
    patterns: list[State] | None = None,
    only: bool = False,
    unstable: list[State] | None = None,
    hidden: int | None = None,
) -> Task:
    """Return what an ask demands. A network with no unknowns gives only its size and coding."""
    template = template_of(network, hidden)
    wanted = network.patterns if patterns is None else patterns
    return Task(template, padded(wanted, template), only, padded(unstable or (), template))


def _pattern(state: State) -> Pattern:
    return tuple(
        None if mark == "?" else x for mark, x in zip(state, values_of(state), strict=True)
    )


def intervals_of(network: Hopfield) -> ByInterval:
    if len(network.symbols) != 1:
        raise InputError(
            f"this needs exactly one unknown, but the network has {len(network.symbols)}. "
            'Write one symbol, such as "a", among the weights or thresholds.'
        )
    table = stable_by_interval(family_of(network), network.conventions.tie)
    states = {key: [state_of(values, network.units) for values in table[key]] for key in table}
    return ByInterval(network.symbols[0], states, network.style())


def _broken(given: Family, state: Values) -> list[Condition]:
    return [each for each in stability(state) if not is_met(given.form(each), {ONE: 1})]


class Misfit(NamedTuple):
    """The parameter `name` is `given`, but as the known `form` it had to be `needed`."""

    name: str
    form: Form
    needed: Form
    given: Form


def _parameters(family: Family) -> Iterator[tuple[str, Form]]:
    for i, j in product(range(family.size), repeat=2):
        yield weight_name(i, j, family.size), family.weights[i][j]
    for unit, threshold in enumerate(family.thresholds, 1):
        yield f"t{unit}", threshold


def unknowns_in(given: Family, family: Family) -> Point | Misfit:
    """Return values of the unknowns of `family` that give the numbers `given`.

    If there are none, return the first parameter that does not fit those before it.
    """
    pivots: dict[str, Form] = {}  # Equations, form = 0, by the name that each settles.
    for (place, form), (_, number) in zip(_parameters(family), _parameters(given), strict=True):
        rest = combine([(1, form), (-1, number)])
        while settled := [name for name in rest if name in pivots]:
            rest = combine([(1, rest), (-rest[settled[0]], pivots[settled[0]])])
        if names := unknowns([rest]):
            pivots[names[0]] = combine([(Fraction(1, rest[names[0]]), rest)])
        elif rest:
            return Misfit(place, form, combine([(1, number), (1, rest)]), number)
    point: dict[str, Rational] = {**dict.fromkeys(family.names, 0), ONE: 1}
    for name, equation in reversed(pivots.items()):
        point[name] = -value(equation, point)
    return point
