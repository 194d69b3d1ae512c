"""Finding the fault in somebody else's design."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from hopmap.discrete.design.family import Condition, Family, Values, stability, weight_name
from hopmap.discrete.design.forms import ONE, Form, combine, unknowns, value
from hopmap.discrete.design.goal import Goal, completions
from hopmap.discrete.design.results import Inequality, form_text
from hopmap.discrete.design.tasks import Task
from hopmap.discrete.design.unknowns import family_of, state_of
from hopmap.discrete.network import Hopfield

_NUMBERS = {ONE: 1}


def fault_in(answer: Hopfield, task: Task) -> str:
    """Return the first thing that keeps the numeric network `answer` from meeting `task`, or ""."""
    given = family_of(answer)
    if misfit := _misfit(given, task):
        return misfit
    stored = []
    for pattern in task.goal.patterns:
        states = completions(pattern, given.low)
        stored.append(min(states, key=lambda state: len(_broken(given, state))))
        if broken := _broken(given, stored[-1]):
            return _breach(broken[0], given, task)
    goal = Goal(given, task.goal.patterns, task.only, task.goal.unstable)
    if intruders := goal.intruders(_NUMBERS, stored):
        state = state_of(intruders[0], answer.units)
        return f"{state} must not be stable, but no unit's field opposes it"
    return ""


def _broken(given: Family, state: Values) -> list[Condition]:
    return [each for each in stability(state) if value(given.form(each), _NUMBERS) <= 0]


def _breach(condition: Condition, given: Family, task: Task) -> str:
    style, network = task.network.style(), task.network
    wanted, found = (Inequality.stating(condition, f).text(style) for f in (task.family, given))
    tie = "; a tie is not enough" * (not given.form(condition))
    return (
        f"it breaks {wanted} (unit {network.unit_label(condition.unit)} of "
        f"{state_of(condition.state, network.units)}): {found} is false{tie}"
    )


def _entries(family: Family) -> Iterator[tuple[str, Form]]:
    for i, j in product(range(family.size), repeat=2):
        yield weight_name(i, j, family.size), family.weights[i][j]
    for unit, threshold in enumerate(family.thresholds, 1):
        yield f"the threshold of unit {unit}", threshold


def _misfit(given: Family, task: Task) -> str:
    """Name the first parameter that no values of the unknowns can give, after those before it."""
    style = task.network.style()
    pivots: dict[str, Form] = {}  # Equations, form = 0, by the name that each settles.
    for (place, form), (_, number) in zip(_entries(task.family), _entries(given), strict=True):
        rest = combine([(1, form), (-1, number)])
        while settled := [name for name in rest if name in pivots]:
            rest = combine([(1, rest), (-rest[settled[0]], pivots[settled[0]])])
        if names := unknowns([rest]):
            pivots[names[0]] = combine([(Fraction(1, rest[names[0]]), rest)])
        elif rest:
            sides = (form, combine([(1, number), (1, rest)]))
            needed = " = ".join(dict.fromkeys(form_text(side, style) for side in sides))
            return f"{place} must be {needed}, not {form_text(number, style)}"
    return ""
