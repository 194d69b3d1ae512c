"""New patterns, weights and starts for a problem, drawn until they take the same work."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from math import gcd, lcm
from random import Random
from typing import Any

import numpy as np

from hopmap.asks.question import Evaluation, Problem, evaluate
from hopmap.asks.traits import Quantity
from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.maxnet.network import Maxnet
from hopmap.course.variants.fairness import is_trivial, largest
from hopmap.discrete.bam.network import Bam, Pair, correlation
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.errors import HopmapError
from hopmap.exact.integers import IntArray, magnitude
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.real import Real
from hopmap.exact.states import Coding, State, distance
from hopmap.kernels.codes import decode
from hopmap.networks.build import relearned
from hopmap.text.document import Block, Equations, General, Table

_MOST_UNITS = 12
"""Past this, renumbering and flipping give more variants than any class needs."""


def can_redraw(network: Any) -> bool:
    if type(network) in (Hopfield, Bam, Hamming):
        return bool(network.size <= _MOST_UNITS)
    return type(network) is Maxnet


class Redrawing:
    """Draws problems like one original, and keeps those that take as much work."""

    def __init__(self, model: Problem, truths: Sequence[Evaluation], chance: Random) -> None:
        self._model, self._truths, self._chance = model, truths, chance
        self._landscape = _Landscape.of(model.network)
        self._is_warm = any(truth.is_warm for truth in truths)
        self._efforts, self._workings = list(map(_effort, truths)), list(map(_working, truths))

    def drawn(self) -> Problem | None:
        """Draw once, and return the new problem if it is fair.

        The units that questions name, the gaps in their states and the order stay the model's.
        """
        draw, model, truths = _Draw(self._chance), self._model, self._truths
        try:
            network = draw.network(model.network)
            if not self._fits(network, draw):
                return None
            found = []
            for truth, effort in zip(truths, self._efforts, strict=True):
                question = replace(truth.question, arguments=draw.arguments(truth))
                found.append(new := evaluate(network, question))
                if _effort(new) != effort:
                    return None
                draw.follow(truth.value, new.value)
            is_as_long = list(map(_working, found)) == self._workings
        except HopmapError:  # Such as patterns that the rule cannot learn.
            return None
        if not (is_as_long and draw.keeps_states_apart):
            return None
        return replace(model, network=network, questions=tuple(each.question for each in found))

    def _fits(self, network: Any, draw: "_Draw") -> bool:
        if (old := self._landscape) is None:
            return True
        if not ((new := _Landscape.of(network)) and new.is_like(old, self._is_warm)):
            return False
        draw.match(old.stable, new.stable)
        return True


class _Landscape:
    """What makes a network of numbers easy or hard, whatever is asked of it."""

    def __init__(self, network: Hopfield) -> None:
        net = network.integers
        states: IntArray = decode(
            np.arange(1 << network.size, dtype=np.int64), network.size, net.low
        )
        fields = net.fields(states)
        self.stable = network.units.states(states[~net.unstable(states).any(axis=1)] > 0)
        self.sizes = largest(network)
        self.largest_field = Fraction(magnitude(fields), network.denominator)
        self.counts = (
            len(self.stable),
            len(set(self.stable) & set(network.patterns)),
            np.count_nonzero(fields),
            np.count_nonzero(net.weights),
            network.denominator,
        )

    @staticmethod
    def of(network: Any) -> "_Landscape | None":
        if isinstance(network, Bam):
            return _Landscape(network.hopfield)
        return (
            _Landscape(network) if isinstance(network, Hopfield) and not network.symbols else None
        )

    def is_like(self, original: "_Landscape", is_warm: bool) -> bool:
        is_no_larger = all(x <= most for x, most in zip(self.sizes, original.sizes, strict=True))
        is_no_steeper = not is_warm or self.largest_field <= original.largest_field
        return self.counts == original.counts and is_no_larger and is_no_steeper


def _effort(truth: Evaluation) -> Hashable:
    """Return the shape of a value, and how many ties and changes lie at the question's start."""
    network: Any = truth.network
    state, at_start = truth.arguments.get("state"), None
    if isinstance(network, Hopfield) and isinstance(state, State) and not network.symbols:
        net, values = network.integers, state.values
        at_start = np.count_nonzero(net.fields(values)), np.count_nonzero(net.unstable(values))
    # Binary units that are off need no weights.
    on = min(str(state).count("1"), 2)
    return _shape(truth.value, truth), at_start, on, truth.remark is None


def _shape(value: object, truth: Evaluation) -> Hashable:
    match value:
        case Mapping():
            return frozenset(Counter(_shape(entry, truth) for entry in value.values()).items())
        case list() | tuple() | frozenset():
            distinct = len({x for x in value if isinstance(x, State)})
            return distinct, frozenset(Counter(_shape(entry, truth) for entry in value).items())
        case State():
            return value.count("?")
        case bool() | None:
            return value
        case int():
            return (
                value
                if truth.ask.gives in (Quantity.STABLE_COUNT, Quantity.STEPS_TO_WINNER)
                else int
            )
        case Fraction() | Real():
            return is_trivial(value, truth)
    return type(value)


def _working(truth: Evaluation) -> list[int]:
    """Return the lines of each table and calculation in the solution: its passes, steps or cases."""

    def lengths(blocks: Iterable[Block]) -> Iterable[int]:
        for block in blocks:
            match block:
                case General(inner):
                    yield from lengths(inner)
                case Table(_, lines) | Equations(lines):
                    yield len(lines)

    working = truth.ask.working
    return [*lengths(working(truth.network, truth.value, **truth.arguments))] if working else []


class _Draw:
    """One draw. It gives each of the model's states one new state, wherever that appears."""

    def __init__(self, chance: Random) -> None:
        self._chance = chance
        self._states: dict[tuple[str, State], State] = {}
        self._starts: dict[Row, Row] = {}
        self._coding = Coding.BINARY

    @property
    def keeps_states_apart(self) -> bool:
        new = {(layer, state) for (layer, _), state in self._states.items()}
        return len(new) == len(self._states)

    def network(self, model: Any) -> Any:
        self._coding = getattr(model, "units", self._coding)
        if isinstance(model, Hamming):
            return replace(model, patterns=tuple(map(self._pattern, model.patterns)))
        if isinstance(model, Maxnet):
            return replace(model, inputs=self._start(model.inputs))
        if isinstance(model, Bam):
            pairs = tuple(
                Pair(self._pattern(x, "x"), self._pattern(y, "y")) for x, y in model.pairs
            )
            if model.recipe:
                weights = correlation(pairs, model.multiplicity, model.recipe.rule)
                return replace(model, pairs=pairs, weights=weights)
            return replace(model, pairs=pairs, weights=self._parameters(model.weights, ())[0])
        network = replace(model, patterns=tuple(map(self._pattern, model.patterns)))
        if recipe := model.recipe:
            if isinstance(recipe.start, Matrix):
                start, (thresholds,) = self._parameters(recipe.start, [recipe.thresholds])
                network = replace(
                    network, recipe=replace(recipe, start=start, thresholds=thresholds)
                )
            return relearned(network)
        if model.symbols:
            return network
        weights, vectors = self._parameters(model.weights, [getattr(model, key) for key in VECTORS])
        changes: dict[str, Any] = dict(zip(VECTORS, vectors, strict=True))
        return replace(network, weights=weights, **changes)

    def _parameters(self, weights: Matrix, vectors: Sequence[Row]) -> tuple[Matrix, list[Row]]:
        """Zeros and symmetry stay. Other entries are any multiples of the model's grain."""
        rows, grain = [list(row) for row in weights], _grain([*weights, *vectors])

        def numbers(entries: Sequence[Fraction], most: Fraction) -> list[Fraction]:
            sizes = range(1, int(most / grain) + 1)
            choose = self._chance.choice
            return [x and choose((-grain, grain)) * choose(sizes) for x in entries]

        most = Fraction(magnitude(weights.numerators), weights.denominator)
        new = [numbers(row, most) for row in rows]
        if len(new) == len(new[0]) and weights.is_symmetric:
            new = [[new[min(i, j)][max(i, j)] for j in range(len(new))] for i in range(len(new))]
        most = max([most, *(abs(x) for vector in vectors for x in vector)])
        return Matrix.of(new), [tuple(numbers(vector, most)) for vector in vectors]

    def _start(self, model: Row) -> Row:
        """Return other activations in the same range, order and ties."""
        if model and model not in self._starts:
            levels, grain = sorted(set(model)), _grain([model])
            low = min(levels[0], grain) if levels[0] else 0
            choices = range(int(low / grain), int(levels[-1] / grain) + len(levels) // 2 + 1)
            new = sorted(self._chance.sample(choices, len(levels)))
            self._starts[model] = tuple(new[levels.index(x)] * grain for x in model)
        return self._starts.get(model, ())

    def _pattern(self, old: State, layer: str = "") -> State:
        """Return any state. One of binary units has nearly as many units on, and so terms."""
        while (layer, old) not in self._states:
            new = self._coding.state(self._chance.random() < 0.5 for _ in old)
            on = [state.count("1") for state in (old, new)]
            if abs(on[0] - on[1]) <= 1 and all(on) == any(on):
                self._states[layer, old] = new
        return self._states[layer, old]

    def match(self, old: Sequence[State], new: Sequence[State]) -> None:
        """Pair the stable states that are not patterns, since questions name them as ends."""
        free = [state for state in new if state not in self._states.values()]
        self._chance.shuffle(free)
        unmatched = (state for state in old if ("", state) not in self._states)
        self._states |= {("", a): b for a, b in zip(unmatched, free, strict=False)}

    def follow(self, old: object, new: object) -> None:
        """A later question that starts where this one ends must go on doing so."""
        if isinstance(old, list) and isinstance(new, list) and old and new:
            old, new = old[-1], new[-1]
        if isinstance(old, State) and isinstance(new, State):
            self._states.setdefault(("", old), new)

    def arguments(self, truth: Evaluation) -> dict[str, Any]:
        raw = dict(truth.question.arguments)
        near: list[tuple[State, State]] = []
        for name, old in truth.arguments.items():
            if isinstance(old, State):
                raw[name] = self._near(old, name if name in ("x", "y") else "", near)
                near = [(old, raw[name])]
            elif isinstance(old, Pair):
                raw[name] = Pair(self._near(old.x, "x", []), self._near(old.y, "y", []))
            elif isinstance(old, list) and old and isinstance(old[0], State):
                raw[name] = [*map(self._pattern, old)]
            elif name == "start":
                raw[name] = self._start(old)
        return raw

    def _near(self, old: State, layer: str, anchors: list[tuple[State, State]]) -> State:
        """Return a state as far from its nearest known state as `old` is, with the same gaps."""
        if (layer, old) in self._states:
            return self._states[layer, old]
        known = [(a, b) for (side, a), b in self._states.items() if side == layer]
        usable = [
            x for x in anchors or known if len(x[0]) == len(old) and not set(x[0]) & set("?*")
        ]
        units = [unit for unit, mark in enumerate(old) if mark not in "?*"]
        new = self._coding.state(self._chance.random() < 0.5 for _ in old)
        if usable:
            nearest, new = min(usable, key=lambda pair: distance(pair[0], old))
            for unit in self._chance.sample(units, sum(nearest[i] != old[i] for i in units)):
                new = self._coding.flipped(new, unit)
        marks = (mark if mark in "?*" else drawn for mark, drawn in zip(old, new, strict=True))
        return self._states.setdefault((layer, old), State("".join(marks)))


def _grain(rows: Iterable[Row]) -> Fraction:
    """Return the largest number of which all entries are multiples."""
    entries = [entry for row in rows for entry in row]
    top, bottom = gcd(*(x.numerator for x in entries)), lcm(*(x.denominator for x in entries))
    return Fraction(top or 1, bottom)
