"""The boxes for a system of inequalities, and for a design."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from hopmap.asks.blanks import MISSING, MOST_BOXES_ACROSS, Blank, Box
from hopmap.asks.catalogue import Prose
from hopmap.asks.kinds import NUMBER, Boolean
from hopmap.discrete.design.family import Family, family_of, state_of
from hopmap.discrete.design.forms import ONE
from hopmap.discrete.design.results import Designed, Impossible, Stability, symbol, unit_name
from hopmap.discrete.network import Hopfield
from hopmap.exact.polynomial import natural_order
from hopmap.text.formula import math
from hopmap.text.message import say, say_as

_MOST_INEQUALITIES, _MOST_UNITS_ACROSS = 24, 4
# In words, because Moodle drops a < and what follows it from a download.
_SIGNS = {
    ">": say_as("a field is", "positive"),
    "<": say_as("a field is", "negative"),
    "≥": say_as("a field is", "positive or 0"),
    "≤": say_as("a field is", "negative or 0"),
}


def system_blank(system: Stability) -> Blank | None:
    """Return a row for each unit of each pattern: the factors in its field, and its sign."""
    if len(system.rows) > _MOST_INEQUALITIES:
        return None
    network, family = system.network, family_of(system.network)
    terms = [_terms(family, condition.unit) for condition in system.conditions]
    widest = max(map(len, terms))
    is_strict = all(row.relation in "<>" for row in system.rows)
    choices = list(_SIGNS.items())[: 2 if is_strict else None]
    rows = []
    for condition, row, names in zip(system.conditions, system.rows, terms, strict=True):
        field, cells = row.against_zero().left, list[object]()
        for name in names:
            factor = "" if name == ONE else math("·{unknown}", unknown=symbol(name))
            label = factor if name == names[-1] else math("{term} +", term=factor)
            cells += [Box("number", NUMBER, field.get(name, 0)), label]
        place = state_of(condition.state, network.units), unit_name(network, condition.unit)
        padding = [""] * 2 * (widest - len(names))
        rows.append([*place, *cells, *padding, Box("choice", Prose(), row.relation, choices)])

    def inequalities(texts: Iterator[str]) -> Iterator[str]:
        for names in terms:
            *factors, sign = islice(texts, len(names) + 1)
            pairs = zip(factors, names, strict=True)
            products = [f"({x})" if name == ONE else f"({x})*{name}" for x, name in pairs if x]
            if products or sign:
                yield f"{' + '.join(products) or 0} {sign or MISSING} 0"

    columns = [say("pattern"), say("unit"), say("field"), *[""] * (2 * widest - 1), say("sign")]
    blank = Blank(rows, lambda texts: "; ".join(inequalities(iter(texts))), columns)
    return replace(blank, handwritten=_whole_inequalities(system))


def _terms(family: Family, unit: int) -> list[str]:
    """Return what the field of a unit may hold in any state, as `form_formula` orders it."""
    forms = [*family.weights[unit], family.thresholds[unit]]
    names = {name for form in forms for name, factor in form.items() if factor} or {ONE}
    return sorted(names, key=lambda name: (name == ONE, name[:1] != "w", natural_order(name)))


def _whole_inequalities(system: Stability) -> Blank:
    network, size = system.network, system.network.size
    boxes = [Box("line", Prose(), formula) for formula in system.formulas()]
    states = [state_of(condition.state, network.units) for condition in system.conditions[::size]]
    units = [say("unit {unit}", unit=unit_name(network, unit)) for unit in range(size)]

    def joined(texts: Sequence[str]) -> str:
        return "; ".join(filter(None, texts))

    if size > _MOST_UNITS_ACROSS:
        rows = [[unit, *boxes[k::size]] for k, unit in enumerate(units)]
        return Blank(rows, joined, [say("pattern"), *states])
    rows = [[state, *boxes[k * size : (k + 1) * size]] for k, state in enumerate(states)]
    return Blank(rows, joined, [say("pattern"), *units])


def design_blank(found: Designed | Impossible, template: Hopfield) -> Blank | None:
    """Return a box under each unknown, and one to tick if there is no solution."""
    names = family_of(template).names
    if not 0 < len(names) <= 2 * MOST_BOXES_ACROSS:
        return None
    values = found.unknowns if isinstance(found, Designed) else {}
    boxes = [Box("number", NUMBER, values.get(name, 0) if found else None) for name in names]

    def joined(texts: Sequence[str]) -> str:
        given = [f"{name} = {text}" for name, text in zip(names, texts, strict=False) if text]
        return "impossible" if texts[-1] else "; ".join(given)

    return Blank(
        [[say("value"), *boxes, Box("tick", Boolean(), not found)]],
        joined,
        [say("unknown"), *map(symbol, names), say("impossible")],
        is_example=True,
    )
