"""A BAM from its keys."""

import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from hopmap.discrete.bam.network import PAIR_RULES, Bam, Pair, correlation
from hopmap.discrete.build import read_units
from hopmap.errors import InputError, located
from hopmap.exact.states import Coding
from hopmap.limits import UNITS
from hopmap.networks.build import read_key
from hopmap.networks.conventions import Conventions
from hopmap.networks.network import Recipe
from hopmap.networks.parameters import numeric, read_numbers
from hopmap.read.answers import read_unit_number
from hopmap.read.grammar import unwrapped
from hopmap.read.headings import stem
from hopmap.read.lists import read_choice, read_items
from hopmap.read.numbers import has_decimals, shortened
from hopmap.read.pasted import read_matrix
from hopmap.read.plain import plain_text
from hopmap.read.states import read_state
from hopmap.read.tables import WORD, read_panels
from hopmap.read.typed import ARROW
from hopmap.text.style import counted

KEYS = ("units", "pairs", "rule", "multiplicity", "weights", *Bam.convention_keys)

_ARROW = re.compile(f"<-->|{ARROW}|[/|:]")
_TWO_STATES = re.compile(r"[01]{2}[, ]+[01]|[-+]{2}[, ]+[-+]")
_LAYER_NAME = re.compile(r"\b[xy]\s*=\s*", re.IGNORECASE)


def build(keys: Mapping[str, Any]) -> Bam:
    units = read_units(keys)
    pairs = read_key(keys, "pairs", _read_pairs, units) or ()
    counts, recipe = read_key(keys, "multiplicity", _read_counts, len(pairs)) or (), None
    weights = read_key(keys, "weights", lambda raw: numeric(read_matrix(raw, is_square=False)))
    if pairs and (weights is None or "rule" in keys):
        UNITS.enforce(len(pairs[0].joined))
        recipe = Recipe(rule=read_key(keys, "rule", read_choice, PAIR_RULES) or "hebb")
        learned = correlation(pairs, counts, recipe.rule)
        if weights is not None and weights != learned:
            raise InputError("weights: the rule gives other weights. Remove 'weights' or 'rule'.")
        weights = learned
    elif weights is None:
        raise InputError("there are no weights. Give 'pairs' or 'weights'.")
    elif extra := [key for key in ("rule", "multiplicity") if key in keys]:
        raise InputError(f"{extra[0]}: the weights are given, so none are learned. Remove one.")
    UNITS.enforce(sum(weights.shape))
    return Bam(
        units=units,
        weights=weights,
        pairs=pairs,
        multiplicity=counts,
        recipe=recipe,
        conventions=Conventions().stating(keys),
        decimal=has_decimals([keys.get("weights"), keys.get("multiplicity")]),
    )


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
    if isinstance(raw, str):
        raw = plain_text(raw)
        names = "".join(name[0] for name in _LAYER_NAME.findall(raw)).lower()
        if names not in ("", "x", "xy") and (names != "y" or re.match(r"\W*[yY]", raw)):
            raise InputError(f"'{shortened(raw)}' is not in the order x, y. Write x first.")
        raw = _ARROW.sub("; ", _LAYER_NAME.sub("", unwrapped(raw)))
    layers = read_items(raw)
    if len(layers) != 2 or (isinstance(raw, str) and any(map(_TWO_STATES.search, layers))):
        raise InputError(f"'{shortened(raw)}' is not a pair. Write x and then y, like (+-+, ++).")
    states = []
    for name, layer, size in zip("xy", layers, shape or (None, None), strict=True):
        with located(name):
            states.append(read_state(layer, coding, size, extra))
    return Pair(*states)


def stored_pair(raw: object, network: Bam) -> Pair | None:
    """Return the pair that words such as "the first pair" or "pár 2" name, if they name one."""
    if isinstance(raw, str) and WORD.search(raw):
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
    """Split into pairs. Text may hold one to a line, under a header, or just one."""
    if isinstance(raw, Mapping):
        raise InputError('it must be a list. Write [["+-+", "++"], ["--+", "+-"]].')
    if isinstance(raw, str) and "[" not in raw:
        if headed := _under_headings(raw):
            return headed
        lines = [line for line in plain_text(raw).splitlines() if re.search("[01○●+-]", line)]
        if len(lines) != 1:
            return lines
        raw = lines[0]
        if ";" not in raw and (len(_ARROW.findall(raw)) == 1 or _LAYER_NAME.search(raw)):
            return [raw]
    items = read_items(raw)
    are_states = all(isinstance(item, str) and len(read_items(item)) == 1 for item in items)
    return [items] if items and are_states and not _ARROW.search("".join(items)) else items


def _under_headings(text: str) -> list[list[list[str]]]:
    """Return the pairs of a table with a column for each unit: x1, x2, ..., y1, y2, ..."""
    if not re.match(r"(?i)\W*x_?\d\W+[xy]_?\d", text):
        return []
    header, *rows = read_panels(text)[0].rows
    layers = re.fullmatch("(x+)y+", "".join(stem(cell).rstrip("_") for cell in header).lower())
    return [[row[: layers.end(1)], row[layers.end(1) :]] for row in rows] if layers else []


def _read_counts(raw: object, pairs: int) -> tuple[Fraction, ...]:
    counts = read_numbers(read_items(raw, pairs))
    if len(counts) != pairs or min(counts) <= 0:
        raise InputError(f"give a number above 0 for each of the {counted(pairs, 'pair')}.")
    return counts
