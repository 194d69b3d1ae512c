"""Kosko's bidirectional associative memory: a Hopfield net of two layers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hopmap.asks.clamps import with_states
from hopmap.discrete.build import read_units
from hopmap.discrete.dynamics.updates import changing_units
from hopmap.discrete.layers import TwoLayers, read_weights
from hopmap.discrete.network import LARGEST_PRINTED_MATRIX, UNIT_VALUES, Hopfield
from hopmap.errors import InputError, located
from hopmap.exact.integers import widened
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.states import Coding, State
from hopmap.limits import UNITS
from hopmap.networks.build import read_key
from hopmap.networks.conventions import Conventions
from hopmap.networks.network import Recipe
from hopmap.read.answers import read_unit_number
from hopmap.read.grammar import ARROW, has_word, labelled, unwrapped
from hopmap.read.headings import counts_up, stem
from hopmap.read.keys import read_choice
from hopmap.read.matrices import read_numbers
from hopmap.read.numbers import has_decimals
from hopmap.read.patterns import refuse_mixed_notations
from hopmap.read.plain import has_any, plain_text, shortened, without_comments
from hopmap.read.states import read_state
from hopmap.read.tables import read_items, read_panels
from hopmap.text.document import Block, Paragraph, Table, styled_blocks
from hopmap.text.formula import math
from hopmap.text.message import MOST_LISTED, joined, listed, say, say_count, together
from hopmap.text.style import Style, counted
from hopmap.text.values import Text

_PAIR_RULES = {"hebb": Coding.BIPOLAR, "raw": Coding.BINARY}
"""The values whose products each rule adds up."""
FIELD_FORMULAS = {"x": math("h(x) = Wy"), "y": math("h(y) = W^⊤x")}

_ARROW = re.compile(f"<-->|{ARROW}|[/|:]")
_TWO_STATES = re.compile(r"[01]{2}[, ]+[01]|[-+]{2}[, ]+[-+]")
_LAYER_NAMES = ([""], ["x"], ["", "y"], ["x", "y"], ["a", "b"])
_HEADINGS = re.compile(  # Perhaps after that of a column of names.
    r"(?im)^(?:[^\w\n]*\w+[,;\t|])?[^\w\n]*(?P<first>[xy])(?P<index>_?\d+)?"
    r'[ ,;\t|"]+(?!(?P=first)\b)[xy](?(index)_?\d+)\b(?! *[=:])'
)
_MARKDOWN_RULE = re.compile(r"(?m)^(?=.*[^\W\d])( *\|.*\n) *\|[-:| ]+\r?$")
_HAS_STATE = re.compile(r"[-+01○●]|^[#X.]{2,}[ ,;|]+[#X.]+$")


class Pair(NamedTuple):
    """The states of both layers."""

    x: State
    y: State

    @property
    def joined(self) -> State:
        """The state of `Bam.hopfield`."""
        return State(self.x + self.y)

    def layer(self, name: str) -> State:
        return self.x if name == "x" else self.y

    def formula(self) -> Text:
        return math("({x}, {y})", x=self.x, y=self.y)

    def __str__(self) -> str:
        return f"({self.x}, {self.y})"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Bam(TwoLayers):
    """Layers x and y, which update in turn. Row i of `weights` belongs to unit i of x."""

    kind: ClassVar[str] = "bam"
    convention_keys: ClassVar[tuple[str, ...]] = ("tie", "energy_form")
    letters: ClassVar[tuple[str, str]] = ("x", "y")

    pairs: tuple[Pair, ...] = ()
    multiplicity: tuple[Fraction, ...] = ()

    def __post_init__(self) -> None:
        self.require_room_for_ties(self.units)
        if self.pairs and (found := tuple(map(len, self.pairs[0]))) != self.weights.shape:
            rows, columns = self.weights.shape
            raise InputError(
                f"weights: the matrix is {rows} by {columns}, but the pairs need {found[0]} by "
                f"{found[1]}. Give a row for each x unit and a column for each y unit."
            )
        if (form := self.conventions.energy_form) not in ("standard", "half"):
            raise InputError(f"energy_form: '{form}' is not for a BAM. Use standard or half.")

    def split(self, state: str) -> Pair:
        """Return a state of `hopfield` as a pair."""
        return Pair(State(state[: len(self.weights)]), State(state[len(self.weights) :]))

    def in_pairs(self, value: Any) -> Any:
        """Return a value of `hopfield` with a pair for each state in it."""
        return with_states(self.split, value)  # type: ignore[arg-type]

    @cached_property
    def hopfield(self) -> Hopfield:
        """The same net as one layer. A sequential pass updates y, then x."""
        order = (*self.layer("y"), *self.layer("x"))
        rules = replace(self.conventions, update="sequential", order=order, energy_form="standard")
        return self.as_one_layer(patterns=tuple(x.joined for x in self.pairs), conventions=rules)

    def weights_into(self, layer: str) -> Matrix:
        """Return the weights with a row for each unit of `layer`."""
        return self.weights if layer == "x" else self._transposed

    @cached_property
    def _transposed(self) -> Matrix:
        return self.weights.transposed()

    def fields(self, pair: Pair, layer: str) -> Row:
        return self.weights_into(layer).times(pair.layer(self.other(layer)).values)

    def is_stable(self, pair: Pair) -> bool:
        return not changing_units(self.hopfield, pair.joined)

    def reported_energy(self, pair: Pair) -> Fraction:
        """Return −xᵀWy, or half of it."""
        bonds = int(pair.x.values @ self.weights.numerators @ pair.y.values)
        halves = 2 if self.conventions.energy_form == "half" else 1
        return Fraction(-bonds, halves * self.weights.denominator)

    def energy_formula(self) -> Text:
        is_halved = self.conventions.energy_form == "half"
        return math("E = -½x^⊤Wy") if is_halved else math("E = -x^⊤Wy")

    def basics(self) -> list[Text]:
        passes = say(
            "A pass updates all units of one layer at once, with the fields {forward} or "
            "{backward}. The layers take turns.",
            forward=FIELD_FORMULAS["y"],
            backward=FIELD_FORMULAS["x"],
        )
        return [UNIT_VALUES[self.units], passes]

    def rule(self, key: str) -> Text | None:
        if key == "energy_form":
            return say("The energy is {formula}.", formula=self.energy_formula())
        return super().rule(key)

    def blocks(self, style: Style | None = None) -> Sequence[Block]:
        rows, columns = self.weights.shape
        if self.units is Coding.BINARY:
            about = [say("BAM of {m} + {n} binary (0/1) units.", m=rows, n=columns)]
        else:
            about = [say("BAM of {m} + {n} bipolar (-1/+1) units.", m=rows, n=columns)]
        is_small = max(rows, columns) <= LARGEST_PRINTED_MATRIX
        if self.pairs and is_small:
            about.append(say("Pairs $(x, y)$: {pairs}.", pairs=joined(self.pairs)))
        elif self.pairs:
            about.append(say_count("It stores {n} pair.", "It stores {n} pairs.", len(self.pairs)))
        if self.multiplicity and is_small:
            about.append(say("Their multiplicities: {counts}.", counts=joined(self.multiplicity)))
        blocks: list[Block] = [Paragraph(together(*about))]
        if is_small:
            blocks.append(layer_table(self.weights, say("Weights")))
        return styled_blocks(blocks, style or self.style())


def correlation(pairs: Sequence[Pair], counts: Sequence[Fraction], rule: str) -> Matrix:
    """Return Σ count·xyᵀ. Without `counts`, each pair counts once."""
    xs, ys = (
        np.array([_PAIR_RULES[rule].recoded(state).values for state in layer])
        for layer in zip(*pairs, strict=True)
    )
    times = Matrix.of([counts or [1] * len(pairs)])
    return Matrix(xs.T * widened(times.numerators, len(pairs)) @ ys, times.denominator)


def unit_symbol(layer: str, index: int) -> Text:
    return math("x_{i}" if layer == "x" else "y_{i}", i=index + 1)


def unit_symbols(rows: int, indices: Iterable[int]) -> Text:
    """Return ``x₁ and y₃`` for units of `Bam.hopfield`, of which the first `rows` are x."""
    symbols = (unit_symbol("x", i) if i < rows else unit_symbol("y", i - rows) for i in indices)
    return listed(symbols, MOST_LISTED)


def layer_table(weights: Matrix, title: object = "") -> Table:
    """Return weights with a row for each unit of x, and a column for each of y."""
    rows = [[unit_symbol("x", index), *row] for index, row in enumerate(weights)]
    columns = [unit_symbol("y", index) for index in range(weights.shape[1])]
    return Table([say("unit"), *columns], rows, title=title)


KEYS = ("units", "pairs", "rule", "multiplicity", "weights", *Bam.convention_keys)


def build(keys: Mapping[str, Any]) -> Bam:
    units = read_units(keys)
    pairs = read_key(keys, "pairs", _read_pairs, units) or ()
    counts, recipe = read_key(keys, "multiplicity", _read_counts, len(pairs)) or (), None
    weights = read_weights(keys)
    if pairs and (weights is None or "rule" in keys):
        UNITS.enforce(len(pairs[0].joined))
        recipe = Recipe(rule=read_key(keys, "rule", read_choice, _PAIR_RULES) or "hebb")
        learned = correlation(pairs, counts, recipe.rule)
        if weights is not None and weights != learned:
            raise InputError("weights: the rule gives other weights. Remove 'weights' or 'rule'.")
        weights = learned
    elif weights is None:
        raise InputError("there are no weights. Give 'pairs' or 'weights'.")
    elif extra := [key for key in ("rule", "multiplicity") if key in keys]:
        raise InputError(f"{extra[0]}: the weights are given, so none are learned. Remove one.")
    return Bam(
        units=units,
        weights=weights,
        pairs=pairs,
        multiplicity=counts,
        recipe=recipe,
        conventions=Conventions().stating(keys),
        decimal=has_decimals([keys.get("weights"), keys.get("multiplicity")]),
    )


def relearned(network: Bam) -> Bam:
    assert network.recipe
    weights = correlation(network.pairs, network.multiplicity, network.recipe.rule)
    return replace(network, weights=weights)


def keys_of(network: Bam) -> dict[str, Any]:
    source = {"rule": network.recipe.rule} if network.recipe else {"weights": network.weights}
    optional = {"pairs": network.pairs, "multiplicity": network.multiplicity}
    return {"units": network.units} | {key: v for key, v in optional.items() if v} | source


def read_pair(
    raw: object, coding: Coding, shape: tuple[int, ...] | None = None, extra: str = ""
) -> Pair:
    """Read x and y, as a list or as text.

    >>> [str(read_pair(raw, Coding.BIPOLAR)) for raw in ("+-+ ++", "x = (1,-1,1), y = (1,1)")]
    ['(+-+, ++)', '(+-+, ++)']
    """
    if isinstance(raw, Mapping) and set(raw) == {"x", "y"}:
        raw = raw["x"], raw["y"]
    layers = _layers_in(raw) if isinstance(raw, str) else read_items(raw)
    if len(layers) != 2:
        raise InputError(f"'{shortened(raw)}' is not a pair. Write x and then y, like (+-+, ++).")
    states = []
    for name, layer, size in zip("xy", layers, shape or (None, None), strict=True):
        with located(name):
            states.append(read_state(layer, coding, size, extra))
    return Pair(*states)


def _layers_in(text: str) -> list[str]:
    """Return the states in a text, or none if its names or its separators leave a doubt."""
    names, values = zip(*labelled(unwrapped(plain_text(text))), strict=True)
    layers = read_items(_ARROW.sub("; ", "; ".join(values)))
    is_in_order = list(map(_layer_of, names)) in _LAYER_NAMES
    return layers if is_in_order and not any(map(_TWO_STATES.search, layers)) else []


def _layer_of(name: str) -> str:
    """Return x for the names x, X1 and x_2."""
    return stem(name).rstrip("_").lower() if name[1:] else name.lower()


def stored_pair(raw: object, network: Bam) -> Pair | None:
    """Return the pair that words such as "the first pair" or "pár 2" name, if they name one."""
    if isinstance(raw, str) and has_word(raw):
        with suppress(InputError):
            if 1 <= (number := read_unit_number(raw)) <= len(network.pairs):
                return network.pairs[number - 1]
    return None


def _read_pairs(raw: object, coding: Coding) -> tuple[Pair, ...]:
    pairs: list[Pair] = []
    for number, item in enumerate(_pair_items(raw), 1):
        with located(f"pair {number}"):
            pairs.append(read_pair(item, coding, tuple(map(len, pairs[0])) if pairs else None))
    if isinstance(raw, str) and [len(pair.joined) for pair in pairs] == [2, 2]:
        raise InputError("this may be one pair or two. Write each pair like 10 -> 01.")
    return tuple(pairs)


def _pair_items(raw: object) -> list[Any]:
    """Split into pairs. Text may name the layers, or hold one pair to a line, or just one."""
    if isinstance(raw, Mapping):
        raise InputError('it must be a list. Write [["+-+", "++"], ["--+", "+-"]].')
    if isinstance(raw, str):
        raw = _MARKDOWN_RULE.sub(r"\1", plain_text(raw))
        # In a line without words, # may be a pixel.
        lines = [without_comments(x) if has_word(x) else x for x in raw.splitlines()]
        raw = "\n".join(lines)
        lines = [line.strip() for line in lines if _HAS_STATE.search(line)]
        if found := _under_headings(raw) or _by_name("\n".join(lines)):
            return found
        if "[" not in raw:
            if len(lines) != 1 or _is_one_pair(lines[0]):
                return [x.replace("\t", "; ") if x.count("\t") == 1 else x for x in lines]
            raw = lines[0]
    items = read_items(raw)
    are_states = all(isinstance(item, str) and len(read_items(item)) == 1 for item in items)
    return [items] if items and are_states and not _ARROW.search("".join(items)) else items


def _is_one_pair(line: str) -> bool:
    return ";" not in line and (len(_ARROW.findall(line)) == 1 or "=" in line)


def _by_name(text: str) -> list[str]:
    """Return the pairs in ``x1 = (1, 0), y1 = (1, 1), x2 = ...``, on however many lines."""
    phrases = labelled(text)
    layers = [_layer_of(name) for name, _ in phrases]
    if layers[:2] not in _LAYER_NAMES or layers != layers[:2] * (len(layers) // 2):
        return []
    if any(has_any(value, (";", "\n", "[[")) for _, value in phrases):
        return []  # A matrix may be one picture, or a layer of every pair.
    indices = [name[1:] for name, _ in phrases]
    if indices[::2] != indices[1::2]:
        raise InputError("the layers of a pair are not side by side. Write x1, y1, x2, y2, ...")
    return [f"{x}→{y}" for (_, x), (_, y) in zip(phrases[::2], phrases[1::2], strict=True)]


def _under_headings(text: str) -> list[list[list[str]]]:
    """Return the pairs of a table with a column for each unit: x1, x2, ..., y1, y2, ..."""
    if not (found := _HEADINGS.search(text)):
        return []
    if found["first"] in "yY":
        raise InputError("the columns of y stand before those of x. Put x first.")
    if not found["index"]:
        return []
    panel = read_panels(text[found.start() :])[0]
    refuse_mixed_notations(panel.lines)
    header, *rows = panel.rows or [[]]
    columns = [[j for j, name in enumerate(header) if _layer_of(name) == x] for x in "xy"]
    if not all(x and counts_up([header[j][1:].lstrip("_") for j in x]) for x in columns):
        raise InputError("the columns are not headed x1, x2, ..., y1, y2, ... Head them so.")
    width = max(map(max, columns)) + 1
    if odd := next((row for row in rows if not width <= len(row) <= len(header)), None):
        raise InputError(f"'{shortened(' '.join(odd))}' does not fit the headings. Mend that row.")
    return [[[row[j] for j in layer] for layer in columns] for row in rows]


def _read_counts(raw: object, pairs: int) -> tuple[Fraction, ...]:
    counts = read_numbers(read_items(raw, pairs))
    if len(counts) != pairs or min(counts) <= 0:
        raise InputError(f"give a number above 0 for each of the {counted(pairs, 'pair')}.")
    return counts
