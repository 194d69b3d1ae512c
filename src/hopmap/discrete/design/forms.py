"""Linear forms in named unknowns. A system is a list of forms, each of which must be > 0.

A `Weak` form may be 0 too.
"""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import gcd, lcm

from hopmap.exact.polynomial import Parameter, Polynomial, terms_of

Rational = int | Fraction
Form = Mapping[str, Rational]
"""The non-zero coefficients by name; the constant is the coefficient of `ONE`."""

Point = Mapping[str, Rational]
"""A value for each unknown. That of `ONE` is positive, and is the denominator of the others."""

ONE = ""


class Weak(dict[str, Rational]):
    """A form that stands for ``≥ 0``."""


def is_weak(form: Form) -> bool:
    return isinstance(form, Weak)


def weak_if(condition: bool, form: Form) -> Form:
    return Weak(form) if condition else form


def form_of(parameter: Parameter) -> Form:
    terms = terms_of(parameter).items()
    return {"".join(names): x.numerator if x.denominator == 1 else x for names, x in terms}


def parameter_of(form: Form) -> Parameter:
    return Polynomial.of((() if name == ONE else (name,), Fraction(x)) for name, x in form.items())


def combine(terms: Iterable[tuple[Rational, Form]]) -> Form:
    """Return the sum of the forms, each times its factor.

    >>> combine([(1, {"a": 1, "b": 2}), (-2, {"b": 1, "c": 1})])
    {'a': 1, 'c': -2}
    """
    total: dict[str, Rational] = {}
    for factor, form in terms:
        for name, coefficient in form.items():
            total[name] = total.get(name, 0) + factor * coefficient
    return {name: coefficient for name, coefficient in total.items() if coefficient}


def negated(form: Form) -> Form:
    return {name: -coefficient for name, coefficient in form.items()}


def value(form: Form, point: Point) -> Rational:
    total: Rational = 0
    for name, coefficient in form.items():  # Half the time of sum(), in the search's inner loop.
        total += coefficient * point[name]
    return total


def is_met(form: Form, point: Point) -> bool:
    height = value(form, point)
    return height > 0 or (height == 0 and is_weak(form))


def satisfies(point: Point, system: Iterable[Form]) -> bool:
    return point[ONE] > 0 and all(is_met(form, point) for form in system)


def whole(values: Iterable[Rational]) -> list[int]:
    """Return the smallest integers that are a positive multiple of `values`.

    >>> whole([Fraction(2, 3), -4])
    [1, -6]
    """
    numbers = list(values)
    denominator = lcm(*(number.denominator for number in numbers))
    integers = [number.numerator * (denominator // number.denominator) for number in numbers]
    divisor = gcd(*integers) or 1
    return [integer // divisor for integer in integers]


def primitive(form: Form) -> Form:
    """Return the same inequality in its smallest integers."""
    return weak_if(is_weak(form), dict(zip(form, whole(form.values()), strict=True)))


def identity(form: Form) -> tuple[frozenset[tuple[str, Rational]], bool]:
    """Return a key that `form` shares with its positive multiples, and with no other."""
    return frozenset(primitive(form).items()), is_weak(form)


def distinct(system: Iterable[Form]) -> list[Form]:
    """Return each different inequality once, in its smallest integers."""
    return list({identity(form): primitive(form) for form in system}.values())


def unknowns(system: Iterable[Form]) -> list[str]:
    """Return the names that occur, in order of appearance."""
    return [name for name in dict.fromkeys(name for form in system for name in form) if name != ONE]
