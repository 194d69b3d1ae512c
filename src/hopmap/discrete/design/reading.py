"""Reading what people write about designs: inequalities, values of unknowns, and intervals."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product
from typing import Any, NamedTuple

from hopmap.discrete.design.family import family_of, filled, substituted
from hopmap.discrete.design.forms import Form, Weak, combine, form_of, negated, weak_if
from hopmap.discrete.design.results import Impossible
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.errors import InputError, located, unknown
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter, Polynomial
from hopmap.read.grammar import Group, labelled, pieces, split, unwrapped
from hopmap.read.links import read_pair
from hopmap.read.lists import plain_name, read_items
from hopmap.read.locales import symbol_named
from hopmap.read.numbers import evaluate, has_decimals, read_rational, shortened
from hopmap.read.pasted import read_matrix, read_vector
from hopmap.read.plain import plain_text
from hopmap.read.words import FREE, IMPOSSIBLE, NO, NONE, says
from hopmap.text.message import say_as

# A comma parts two statements unless it is inside a number such as 0,5.
_SEPARATOR = r"[;\n∧&]|(?<!\d),|,(?!\d)"
_BOTH = say_as("answer words", "and")
_RELATION = r"([<>!]=|=[<>]|[<>=≤≥≠])"
_VECTOR_LETTERS = {"thresholds": "t", "biases": "b"}
_ALIASES = {"w": "weights", "b": "biases"} | dict.fromkeys(("t", "θ", "ϑ", "theta"), "thresholds")


class Claim(NamedTuple):
    """An inequality of an answer: `form` > 0, or ≥ 0 if that is `Weak`."""

    form: Form
    text: str


def denies(raw: object) -> bool:
    """Return whether an answer says that there is no solution."""
    if isinstance(raw, str | bool):
        return raw == "∅" or says(str(raw), IMPOSSIBLE, NO, NONE)
    return isinstance(raw, Impossible)


def read_system(text: str, symbols: Sequence[str]) -> list[Claim]:
    """Read inequalities. What only says that some unknowns are free claims nothing.

    >>> [claim.form for claim in read_system("a, b free; θ₁ < min(a, 1)", ["a", "b", "t1"])]
    [{'a': 1, 't1': -1}, {'': 1, 't1': -1}]
    """
    statements: list[str] = []
    for statement in _statements(text, symbols):
        if not _declares_free(statement):
            statements.append(statement)
            continue
        while statements and statements[-1].isidentifier():  # The start of "w12, w13 free".
            statements.pop()
    return [claim for each in statements for claim in _claims(each, symbols)]


def _statements(text: str, symbols: Sequence[str] = ()) -> list[str]:
    def as_separator(word: re.Match[str]) -> str:
        is_and = word[0] not in symbols and says(word[0], _BOTH)  # The Czech "a" may be an unknown.
        return ";" if is_and else word[0]

    text = re.sub(r"(?<= )[^\W\d]+(?= )", as_separator, plain_text(text).replace("\\", ""))
    text = re.sub(r"([^\W\d][\d_]+),", r"\1, ", text)  # The comma in "t1,0 < t2" is no decimal one.
    return [part for piece in split(text, _SEPARATOR) if (part := piece.strip(" \t\r'\"."))]


def _declares_free(statement: str) -> bool:
    words = statement.replace("∈", " in ").split()
    is_real = words[-2:] in (["in", "R"], ["in", "ℝ"])
    return is_real or (not re.search(_RELATION, statement) and any(says(x, FREE) for x in words))


def _claims(statement: str, symbols: Sequence[str]) -> Iterator[Claim]:
    """Read an inequality, a chain such as ``w12 < t1 < min(0, w13)``, or ``t1 ∈ (0, w12)``."""
    parts = re.split(_RELATION, statement)
    member = re.fullmatch(r"(\w+)(?:\s*∈|\s+in)\s*\((.*)\)", statement)
    if member and len(ends := _statements(member[2], symbols)) == 2:
        parts = [ends[0], "<", member[1], "<", ends[1]]
    directions = {
        ">" if set(x) & set(">≥") else "<" if set(x) & set("<≤") else x for x in parts[1::2]
    }
    if directions not in ({"<"}, {">"}, {"="}):
        raise InputError(
            f"'{shortened(statement)}' is not an inequality. Write each like w12 + w13 > t1, "
            "with a semicolon between them."
        )
    for sign, sides in zip(parts[1::2], pairwise(parts[::2]), strict=True):
        greater, lesser = reversed(sides) if directions == {"<"} else sides
        for top, bottom in product(_side(greater, "min", symbols), _side(lesser, "max", symbols)):
            difference = combine([(1, top), (-1, bottom)])
            yield Claim(weak_if(sign not in ("<", ">"), difference), statement)
            if sign == "=":
                yield Claim(Weak(negated(difference)), statement)


def _side(text: str, function: str, symbols: Sequence[str]) -> list[Form]:
    """Read an expression, or each argument of ``min`` or ``max``, whichever `function` is."""
    match pieces(text.strip()):
        case name, Group() as arguments if name.strip().lower() == function:
            return [form_of(_linear(x, symbols)) for x in _statements(arguments.inside, symbols)]
    return [form_of(_linear(text, symbols))]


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
        if rest and last not in symbols and says(last, _BOTH):
            entry = rest
        # In "w12 = w13 = 0" the first name has the value of the next.
        pairs.insert(0, (name, pairs[0][1] if pairs and not entry else entry.rstrip(",;. ")))
    return pairs


def fixed(network: Hopfield, assignments: str) -> Hopfield:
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


def read_design(raw: object, template: Hopfield) -> Hopfield:
    """Return `template` with the numbers of an answer. An unknown that is left out is 0."""
    if isinstance(raw, Hopfield):
        raw = {key: getattr(raw, key) for key in ("weights", *VECTORS)}
    if isinstance(raw, str) and not any(map(str.isalpha, raw)):
        names = family_of(template).names  # In the order of the boxes on the paper.
        if len(numbers := read_items(raw)) == len(names):
            raw = dict(zip(names, numbers, strict=True))
    values: dict[str, Fraction] = {}
    others = []
    for name, entry in _entries(raw):
        if (symbol := symbol_named(name, template.symbols)) not in template.symbols:
            others.append((name, entry))
            continue
        with located(name):
            if values.setdefault(symbol, number := read_rational(entry)) != number:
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
        yield from (
            _assignments(entry) if is_table or isinstance(entry, Mapping) else [(name, entry)]
        )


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
    if not re.match(r"w_?\d", name):
        raise unknown("name", name, ("weights", "thresholds", "w12", "t1"))
    i, j = read_pair(name)
    if j >= size:
        raise InputError(f"there is no unit {j + 1}. Use units 1 to {size}.")
    rows = [list(row) for row in network.weights]
    rows[i][j] = rows[j][i] = read_rational(raw)
    return replace(network, weights=Matrix.of(rows))
