"""What people write about the unknowns of a network: inequalities, and values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from hopmap.discrete.design.family import Family, Form, filled, substituted
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.errors import InputError, located, unknown
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter, Polynomial
from hopmap.read.grammar import has_digit, labelled, unwrapped
from hopmap.read.inequalities import BOTH, read_relations
from hopmap.read.keys import plain_name
from hopmap.read.links import read_pair
from hopmap.read.matrices import read_matrix, read_vector
from hopmap.read.numbers import evaluate, has_decimals, read_rational
from hopmap.read.plain import plain_text, shortened
from hopmap.read.tables import read_items
from hopmap.read.words import says, symbol_named

_VECTOR_LETTERS = {"thresholds": "t", "biases": "b"}
_ALIASES = {"w": "weights", "b": "biases"} | dict.fromkeys(("t", "θ", "ϑ", "theta"), "thresholds")


class Claim(NamedTuple):
    """An inequality of an answer, with the statement that it comes from."""

    form: Form
    text: str


def read_system(text: str, symbols: Sequence[str]) -> list[Claim]:
    """Read inequalities that are linear in `symbols`.

    >>> [claim.form for claim in read_system("a, b free; θ₁ < min(a, 1)", ["a", "b", "t1"])]
    [{'a': 1, 't1': -1}, {'t1': -1, '': 1}]
    """
    claims = []
    for greater, lesser, may_equal, statement in read_relations(text, symbols):
        difference = Form.of(_linear(greater, symbols) - _linear(lesser, symbols))
        claims.append(Claim(difference.weak_if(may_equal), statement))
    return claims


def _linear(text: str, symbols: Sequence[str]) -> Parameter:
    """Read an expression of degree 1 at most in `symbols`, however they are spelled."""
    expression = evaluate(text)
    if isinstance(expression, Fraction):
        return expression
    if not isinstance(expression, Polynomial) or expression.degree > 1:
        raise InputError(f"'{shortened(text)}' is not linear. Write it like 2*w12 - t1.")
    names = {name: _known(name, symbols) for name in sorted(expression.symbols)}
    return expression.substitute({old: Polynomial.symbol(new) for old, new in names.items()})


def _known(name: str, symbols: Sequence[str], noun: str = "name") -> str:
    if (symbol := symbol_named(name, symbols)) not in symbols:
        raise unknown(noun, name, symbols[:30])
    return symbol


def read_design(raw: object, template: Hopfield) -> Hopfield:
    """Return `template` with the numbers of an answer. An unknown that is left out is 0."""
    if isinstance(raw, Hopfield):
        raw = {key: getattr(raw, key) for key in ("weights", *VECTORS)}
    if isinstance(raw, str) and not any(map(str.isalpha, raw)):
        names = Family(template).names  # In the order of the boxes on the paper.
        if len(numbers := read_items(raw)) == len(names):
            raw = dict(zip(names, numbers, strict=True))
    values: dict[str, Fraction] = {}
    others = []
    for name, entry in _entries(raw):
        if (symbol := symbol_named(name, template.symbols)) not in template.symbols:
            others.append((name, entry))
            continue
        with located(name):
            number = read_rational(entry)
            if values.setdefault(symbol, number) != number:
                raise InputError(f"{symbol} is given two different values. Keep one.")
    network = substituted(template, dict.fromkeys(template.symbols, Fraction(0)) | values)
    for name, entry in others:
        with located(name):
            network = _with_entry(network, plain_name(name), entry)
    if network.symbols:
        raise InputError(f"'{network.symbols[0]}' is not a number. Give numbers only.")
    return network


def _entries(raw: object) -> Iterator[tuple[str, Any]]:
    """Yield the assignments. In ``weights = { w12 = 1 }`` the inner ones speak for themselves."""
    for name, entry in _assignments(raw):
        is_table = isinstance(entry, str) and entry[:1] == "{" and labelled(unwrapped(entry))[0][0]
        if is_table or isinstance(entry, Mapping):
            yield from _assignments(entry)
        else:
            yield name, entry


def _with_entry(network: Hopfield, name: str, raw: object) -> Hopfield:
    """Return `network` with its weights, a vector, or one entry of either replaced."""
    name, size = _ALIASES.get(name, name), network.size
    if name == "weights":
        if (weights := read_matrix(raw)).shape != (size, size):
            raise InputError(f"the matrix must be {size} by {size}.")
        return replace(network, weights=weights)
    if name in VECTORS:
        vector: dict[str, Any] = {name: read_vector(raw, size)}
        return replace(network, **vector)
    for key, letter in _VECTOR_LETTERS.items():
        names = [f"{letter}{unit + 1}" for unit in range(size)]
        if (symbol := symbol_named(name, names)) in names:
            entries = list(getattr(network, key))
            entries[names.index(symbol)] = read_rational(raw)
            return _with_entry(network, key, entries)
    if not (name[:1] == "w" and has_digit(name)):
        raise unknown("name", name, ("weights", "thresholds", "w12", "t1"))
    i, j = sorted(read_pair(name))
    if j >= size:
        raise InputError(f"there is no unit {j + 1}. Use units 1 to {size}.")
    rows = [list(row) for row in network.weights]
    rows[i][j] = rows[j][i] = read_rational(raw)
    return replace(network, weights=Matrix.of(rows))


def _assignments(raw: object, symbols: Sequence[str] = ()) -> list[tuple[str, Any]]:
    """Return the pairs of a table, or of a text such as ``w12 = w13 = 1, t1 = -0,5``."""
    if isinstance(raw, Mapping):
        return [(str(name), entry) for name, entry in raw.items()]
    pairs: list[tuple[str, Any]] = []
    text = unwrapped(plain_text(str(raw))).replace('"', "").replace("'", "")
    for name, entry in reversed(labelled(text)):
        if not name:
            raise InputError(f"cannot read '{shortened(raw)}'. Write it like w12 = 1, t1 = -0.5.")
        rest, _, last = entry.rpartition(" ")
        if rest and last not in symbols and says(last, BOTH):
            entry = rest
        # In "w12 = w13 = 0" the first name has the value of the next.
        pairs.insert(0, (name, pairs[0][1] if pairs and not entry else entry.rstrip(",;. ")))
    return pairs


def with_fixed(network: Hopfield, assignments: str) -> Hopfield:
    """Return `network` with each ``name=value`` put in; a value may name other unknowns."""
    values: dict[str, Parameter] = {}
    for name, raw in _assignments(assignments, network.symbols):
        if (symbol := _known(name, network.symbols, "symbol")) in values:
            raise InputError(f"{symbol} is fixed twice. Keep one.")
        with located(name):
            entry = filled(_linear(raw, network.symbols), values)
            if isinstance(entry, Polynomial) and symbol in entry.symbols:
                raise InputError("it is given in terms of itself. Write a number or other names.")
        values = {key: filled(old, {symbol: entry}) for key, old in values.items()}
        values[symbol] = entry
    decimal = network.decimal or has_decimals(assignments)
    return replace(substituted(network, values), decimal=decimal)
