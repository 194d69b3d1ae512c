"""The kind of value of `design`: any network that does the job is right."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from hopmap.asks.compounds import MATRIX
from hopmap.asks.kinds import CORRECT, Comparison, Context, Kind
from hopmap.discrete.design.results import Designed, Impossible
from hopmap.discrete.design.systems import IMPOSSIBLE, denies, symbol_named
from hopmap.discrete.design.unknowns import padded, substituted, template_of
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.errors import InputError, located, unknown
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.networks.weights import read_pair
from hopmap.read.lists import plain_name, unwrapped
from hopmap.read.numbers import read_rational, shortened
from hopmap.read.pasted import read_matrix, read_vector
from hopmap.read.plain import plain_text
from hopmap.text.document import Block
from hopmap.text.style import Style

if TYPE_CHECKING:
    from hopmap.discrete.design.tasks import Task

_ENDS = " \t\r\n,;"
_ALIASES = {
    "w": "weights",
    "t": "thresholds",
    "θ": "thresholds",
    "theta": "thresholds",
    "b": "biases",
}


def task_of(
    network: Hopfield,
    patterns: list[State] | None = None,
    only: bool = False,
    unstable: list[State] | None = None,
    hidden: int | None = None,
) -> "Task":
    """Return what an ask demands. A network with no unknowns gives only its size and coding."""
    from hopmap.discrete.design.tasks import Task

    template = template_of(network, hidden)
    wanted = network.patterns if patterns is None else patterns
    return Task(template, padded(wanted, template), only, padded(unstable or (), template))


def read_assignments(raw: object) -> list[tuple[str, Any]]:
    """Return the pairs of a table, or of a text such as ``w12 = w13 = 1, t1 = -0,5``."""
    if isinstance(raw, Mapping):
        return [(str(name), entry) for name, entry in raw.items()]
    text = unwrapped(plain_text(str(raw)))
    before, *parts = re.split(r"""["']?(?<!\w)([^\W\d]\w*)["']?\s*[=:]""", text)
    if before.strip() or not parts:
        raise InputError(f"cannot read '{shortened(raw)}'. Write it like w12 = 1, t1 = -0.5.")
    pairs: list[tuple[str, Any]] = []
    for name, entry in reversed(list(zip(parts[::2], parts[1::2], strict=True))):
        # In "w12 = w13 = 0" the first name has the value of the next.
        is_chained = pairs and not entry.strip()
        value = (
            pairs[0][1]
            if is_chained
            else entry.strip(_ENDS).removesuffix("and").rstrip(_ENDS + ".")
        )
        pairs.insert(0, (name, value))
    return pairs


class DesignKind(Kind):
    """Weights and thresholds, or values of the unknowns. An unknown that is left out is 0."""

    def read(self, raw: object, context: Context) -> Hopfield | None:
        if denies(raw):
            return None
        template = template_of(context.network, context.arguments.get("hidden"))
        if isinstance(raw, Hopfield):
            raw = {key: getattr(raw, key) for key in ("weights", *VECTORS)}
        values, others = _sorted_out(raw, template.symbols)
        network = substituted(template, dict.fromkeys(template.symbols, Fraction(0)) | values)
        for name, entry in others:
            with located(name):
                network = _with_entry(network, plain_name(name), entry)
        if network.symbols:
            raise InputError(f"'{network.symbols[0]}' is not a number. Give numbers only.")
        return network

    def compare(self, answer: Hopfield | None, truth: Any, context: Context) -> Comparison:
        from hopmap.discrete.design.checking import fault_in

        if answer is None:
            return Comparison("wrong", "such a network exists") if truth else CORRECT
        demands = {key: x for key, x in context.arguments.items() if key != "margin"}
        if not (fault := fault_in(answer, task_of(context.network, **demands))):
            return CORRECT
        return Comparison("wrong", fault if truth else f"no such network exists; {fault}")

    def show(self, value: Designed | Impossible, style: Style) -> str:
        if isinstance(value, Impossible):
            return IMPOSSIBLE
        return style.join(f"{name} = {style.number(x)}" for name, x in value.unknowns.items())

    def plain(self, value: Designed | Impossible, style: Style) -> Any:
        if isinstance(value, Impossible):
            return IMPOSSIBLE
        vectors = {key: list(map(style.number, value[key])) for key in VECTORS if key in value}
        return {"weights": MATRIX.plain(value["weights"], style), **vectors}

    def blocks(self, value: Designed | Impossible, style: Style) -> list[Block]:
        return list(value.blocks(style) if isinstance(value, Designed) else value.blocks())


def _sorted_out(
    raw: object, symbols: Sequence[str]
) -> tuple[dict[str, Fraction], list[tuple[str, Any]]]:
    """Return the values that an answer gives to `symbols`, and its other entries."""
    values: dict[str, Fraction] = {}
    others = []
    # In "weights = { w12 = 1, w13 = 2 }" the pairs speak for themselves.
    text = re.sub(r"(?is)weights\s*[=:]\s*\{(.*?)\}", r"\1", raw) if isinstance(raw, str) else raw
    for key, entry in read_assignments(text):
        for name, item in read_assignments(entry) if isinstance(entry, Mapping) else [(key, entry)]:
            if not (symbol := symbol_named(name, symbols)):
                others.append((name, item))
                continue
            with located(name):
                if values.setdefault(symbol, number := read_rational(item)) != number:
                    raise InputError(f"{symbol} is given two different values. Keep one.")
    return values, others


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
    for key, letter in (("thresholds", "t"), ("biases", "b")):
        names = [f"{letter}{unit + 1}" for unit in range(size)]
        if symbol := symbol_named(name, names):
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


DESIGN = DesignKind()
