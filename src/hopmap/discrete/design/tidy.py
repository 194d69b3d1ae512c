"""Choosing, among the solutions of a system, one that is good to look at."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count
from math import ceil

from hopmap.discrete.design.forms import ONE, Form, Point, primitive, satisfies, unknowns
from hopmap.discrete.design.highs import Model
from hopmap.discrete.design.program import Refutation, constant_size, decide

_MOST_OPTIMISED = 21  # Unknowns: a network of 6 units.
_DENOMINATORS = (1, 10, 100, 1000)
_NODES = 200
_LARGEST = " largest"


def smallest(system: Sequence[Form], centre: Point) -> Point:
    """Return a solution in small integers, or in few decimals where constants demand them.

    `centre` is a solution in integers, well clear of the boundary.

    >>> smallest([{"a": 1, "b": -1}, {"b": 1}], {"a": 100, "b": 50, ONE: 1})
    {'a': 2, 'b': 1, '': 1}
    """
    scalable = not any(ONE in form for form in system)
    if 0 < len(unknowns(system)) <= _MOST_OPTIMISED:
        for denominator in _DENOMINATORS[: 1 if scalable else None]:
            point = _least_integers(system, denominator)
            if point and satisfies(point, system):
                return point
    roundings = _multiples(system, centre) if scalable else _decimals(system)
    return next(point for point in roundings if satisfies(point, system))


def room(system: Sequence[Form]) -> tuple[int, Point]:
    """Return a bound, not far above the constants if it can be, and a solution within it."""
    bound, names = ceil(constant_size(system)), unknowns(system)
    while True:
        box = [{name: sign, ONE: bound} for name in names for sign in (1, -1)]
        if not isinstance(point := decide([*system, *box]), Refutation):
            return bound, point
        bound *= 2


def _least_integers(system: Sequence[Form], denominator: int) -> Point | None:
    """Propose the numerators whose largest is least, and then whose sum of sizes is."""
    names = unknowns(system)
    sizes = {name: f"|{name}|" for name in names}
    model = Model(
        dict.fromkeys((*names, *sizes.values(), _LARGEST), (-(10**5), 10**5)),
        cost=dict.fromkeys(sizes.values(), 1) | {_LARGEST: len(names)},
    )
    model.add([_in_integers(form, denominator) for form in system if unknowns([form])])
    for name, size in sizes.items():
        model.add([{size: 1, name: 1}, {size: 1, name: -1}, {_LARGEST: 1, size: -1}])
    proposal = model.solve_in_integers(_NODES)
    if proposal is None:
        return None
    return {name: round(proposal[name]) for name in names} | {ONE: denominator}


def _in_integers(form: Form, denominator: int) -> Form:
    """Return the row, ≥ 0, that says of integer numerators what ``form > 0`` says."""
    row = primitive({name: x for name, x in form.items() if name != ONE})
    name = next(iter(row))
    constant = Fraction(form.get(ONE, 0) * denominator * row[name], form[name])
    return {**row, ONE: ceil(constant) - 1}


def _multiples(system: Sequence[Form], centre: Point) -> Iterator[Point]:
    """Round a central solution ever more finely."""
    names, largest = unknowns(system), 1
    top = max((abs(int(centre[name])) for name in names), default=1)
    while True:
        yield {name: (2 * centre[name] * largest + top) // (2 * top) for name in names} | {ONE: 1}
        largest += 1 + largest // 16


def _decimals(system: Sequence[Form]) -> Iterator[Point]:
    _, centre = room(system)
    for places in count():
        yield {name: round(Fraction(x * 10**places, centre[ONE])) for name, x in centre.items()}
