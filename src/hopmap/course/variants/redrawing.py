"""New patterns, weights and starts for a problem, drawn until they take the same work."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import gcd, lcm
from random import Random
from typing import Any

import numpy as np

from hopmap.asks.question import Evaluation, Problem, Question, evaluate
from hopmap.competitive.hamming import Hamming
from hopmap.competitive.maxnet import Maxnet
from hopmap.course.papers.own_text import size_of
from hopmap.course.variants.fairness import LEARNED, Profile, effort, passes
from hopmap.discrete.bam.network import Bam, Pair, correlation
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.discrete.rbm.network import Rbm
from hopmap.errors import HopmapError
from hopmap.exact.integers import IntArray, magnitude
from hopmap.exact.matrix import Matrix, Row
from hopmap.exact.states import Coding, State, distance
from hopmap.kernels.integer import can_flip
from hopmap.networks.build import relearned
from hopmap.networks.network import Network

_MOST_UNITS = 12
"""Past this, renumbering and flipping give more variants than any class needs."""
_TRIES_AT_A_QUESTION, _SHARE_NEAR_A_KNOWN_STATE = 12, 0.7
_FIELDS_IN_A_BATCH, _MOST_GRAINS = 2**17, 10**6


def can_redraw(network: Network) -> bool:
    if network.conventions.tie == "zero":  # Its stable states cannot be listed.
        return False
    if type(network) in (Hopfield, Hamming, Rbm) or (type(network) is Bam and network.recipe):
        return size_of(network) <= _MOST_UNITS
    return type(network) is Maxnet


def _landscape(network: Network) -> Profile | None:
    network = network.hopfield if isinstance(network, Bam) else network
    return Profile(network) if isinstance(network, Hopfield) and not network.symbols else None


class Redrawing:
    """Draws problems like one original, and keeps those that take as much work."""

    def __init__(self, model: Problem, truths: Sequence[Evaluation], chance: Random) -> None:
        self._model, self._truths, self._chance = model, truths, chance
        self._landscape = _landscape(model.network)
        self._is_warm = any(truth.is_warm for truth in truths)
        self._is_about_weights = all(truth.ask.gives in LEARNED for truth in truths)
        self._numbers = np.random.default_rng(chance.getrandbits(64))
        self._given: Iterator[Hopfield | None] | None = None
        if self._landscape and not model.network.recipe:
            self._given = networks_like(self._landscape, self._is_warm, self._numbers)
        self._efforts = list(map(effort, truths))
        self._passes = list(map(passes, truths))

    def drawn(self) -> Problem | None:
        """Draw once, and return the new problem if it is fair.

        The units that questions name, the gaps in their states and the order stay the model's.
        """
        draw = _Draw(self._chance, getattr(self._model.network, "units", Coding.BINARY))
        questions = []
        with suppress(HopmapError):  # Such as patterns that the rule cannot learn.
            network = self._network(draw)
            if network and draw.keeps_states_apart and self._fits(network, draw):
                for position in range(len(self._truths)):
                    if not (question := self._question(position, network, draw)):
                        return None
                    questions.append(question)
                return replace(self._model, network=network, questions=tuple(questions))
        return None

    def _network(self, draw: "_Draw") -> Network | None:
        model = self._model.network
        if self._given and self._landscape:
            if not (given := next(self._given)):
                return None
            draw.match(self._landscape.stable, Profile(given).stable)
            return replace(given, patterns=tuple(map(draw.pattern, given.patterns)))
        if isinstance(model, Bam):
            pairs = tuple(Pair(draw.pattern(x, "x"), draw.pattern(y, "y")) for x, y in model.pairs)
            assert model.recipe
            weights = correlation(pairs, model.multiplicity, model.recipe.rule)
            return replace(model, pairs=pairs, weights=weights)
        if isinstance(model, Rbm):
            return _machine_like(model, self._numbers)
        if isinstance(model, Hamming):
            return replace(model, patterns=tuple(map(draw.pattern, model.patterns)))
        if isinstance(model, Maxnet):
            return replace(model, inputs=draw.start(model.inputs))
        assert isinstance(model, Hopfield)
        network = replace(model, patterns=tuple(map(draw.pattern, model.patterns)))
        if (recipe := model.recipe) and isinstance(recipe.start, Matrix):
            start, (thresholds,) = _Parameters(recipe.start, [recipe.thresholds]).one(self._numbers)
            thresholds = thresholds if recipe.thresholds else ()
            network = replace(network, recipe=replace(recipe, start=start, thresholds=thresholds))
        return relearned(network) if recipe else network

    def _question(self, position: int, network: Network, draw: "_Draw") -> Question | None:
        """A fair network is rare, so a question gets several tries at its own states."""
        truth, known = self._truths[position], dict(draw.states)
        for _ in range(_TRIES_AT_A_QUESTION):
            question = truth.question
            if not isinstance(network, Rbm):  # There the same states make sums of the same length.
                question = replace(question, arguments=draw.arguments(truth))
            if draw.keeps_states_apart:
                new = evaluate(network, question)
                if effort(new) == self._efforts[position] and passes(new) == self._passes[position]:
                    draw.follow(truth.value, new.value)
                    return question
            if draw.states == known:
                break
            draw.states = dict(known)
        return None

    def _fits(self, network: Network, draw: "_Draw") -> bool:
        if (old := self._landscape) is None:
            return True
        new = _landscape(network)
        if not (new and new.is_no_larger_than(old, self._is_warm)):
            return False
        if new.counts != old.counts and not self._is_about_weights:
            return False
        draw.match(old.stable, new.stable)
        return True


def _machine_like(model: Rbm, chance: np.random.Generator) -> Rbm:
    """Draw the biases with the weights, as their last column and row."""
    rows = [(*row, bias) for row, bias in zip(model.links, model.visible_biases, strict=True)]
    draws = _Parameters(Matrix.of([*rows, (*model.hidden_biases, Fraction(0))]), [()])
    (*upper, last), _ = draws.one(chance)
    links = Matrix.of([row[:-1] for row in upper])
    return replace(
        model,
        weights=links if model.rows == "visible" else links.transposed(),
        visible_biases=tuple(row[-1] for row in upper),
        hidden_biases=tuple(last[:-1]),
    )


class _Draw:
    """One draw. It gives each of the model's states one new state, wherever that appears."""

    def __init__(self, chance: Random, coding: Coding) -> None:
        self._chance, self._coding = chance, coding
        self.states: dict[tuple[str, State], State] = {}
        self._starts: dict[Row, Row] = {}

    @property
    def keeps_states_apart(self) -> bool:
        new = {(layer, state) for (layer, _), state in self.states.items()}
        return len(new) == len(self.states)

    def start(self, model: Row) -> Row:
        """Return other activations in the same range, order and ties."""
        if model and model not in self._starts:
            levels, grain = sorted(set(model)), _grain_of([model])
            low = min(levels[0], grain) if levels[0] else 0
            first = int(low / grain)  # Only a range that leaves no choice grows.
            choices = range(first, max(int(levels[-1] / grain), first + len(levels) + 1) + 1)
            new = sorted(self._chance.sample(choices, len(levels)))
            self._starts[model] = tuple(new[levels.index(x)] * grain for x in model)
        return self._starts.get(model, ())

    def _any_state(self, size: int) -> State:
        return self._coding.state(self._chance.random() < 0.5 for _ in range(size))

    def pattern(self, old: State, layer: str = "") -> State:
        """Return any state with these gaps. A binary one has nearly as many units on."""
        while (layer, old) not in self.states:
            new = _with_gaps_of(old, self._any_state(len(old)))
            on = [state.count("1") for state in (old, new)]
            if abs(on[0] - on[1]) <= 1 and (on[1] or not on[0]):
                self.states[layer, old] = new
        return self.states[layer, old]

    def match(self, old: Sequence[State], new: Sequence[State]) -> None:
        """Pair the stable states that are not patterns, since questions name them as ends."""
        free = [state for state in new if state not in self.states.values()]
        self._chance.shuffle(free)
        unmatched = (state for state in old if ("", state) not in self.states)
        self.states |= {("", a): b for a, b in zip(unmatched, free, strict=False)}

    def follow(self, old: object, new: object) -> None:
        """A later question that starts where this one ends must go on doing so."""
        if isinstance(old, list) and isinstance(new, list) and old and new:
            old, new = old[-1], new[-1]
        if isinstance(old, State) and isinstance(new, State):
            self.states.setdefault(("", old), new)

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
                raw[name] = [*map(self.pattern, old)]
            elif name == "start":
                raw[name] = self.start(old)
        return raw

    def _near(self, old: State, layer: str, anchors: list[tuple[State, State]]) -> State:
        """Return a state as far from its nearest known state as `old` is, with the same gaps."""
        if (layer, old) in self.states:
            return self.states[layer, old]
        known = [(a, b) for (side, a), b in self.states.items() if side == layer]
        whole = [(a, b) for a, b in anchors or known if "?" not in a and "*" not in a]
        usable = [(a, b) for a, b in whole if len(a) == len(old)]
        units = [unit for unit, mark in enumerate(old) if mark not in "?*"]
        new = self._any_state(len(old))
        if usable and (anchors or self._chance.random() < _SHARE_NEAR_A_KNOWN_STATE):
            nearest, new = min(usable, key=lambda pair: distance(pair[0], old))
            for unit in self._chance.sample(units, sum(nearest[i] != old[i] for i in units)):
                new = self._coding.flipped(new, unit)
        return self.states.setdefault((layer, old), _with_gaps_of(old, new))


def _with_gaps_of(old: State, new: State) -> State:
    return State("".join(a if a in "?*" else b for a, b in zip(old, new, strict=True)))


def networks_like(
    model: Profile, is_warm: bool, chance: np.random.Generator, *, keeps_signs: bool = False
) -> Iterator[Hopfield | None]:
    """Yield random networks with as many stable states and ties, and None after each batch.

    Few random networks have them, so they are tried in batches. With `keeps_signs`, every
    parameter and every field has the sign that it has in the model.
    """
    network, states = model.network, model.states
    draws = _Parameters(network.weights, [getattr(network, key) for key in VECTORS], keeps_signs)
    while True:
        weights, vectors = draws.drawn(max(_FIELDS_IN_A_BATCH // states.size, 1), chance)
        offsets = vectors[:, 1] + vectors[:, 2] - vectors[:, 0]
        fields = np.einsum("bij,sj->bsi", weights, states.astype(np.int64)) + offsets[:, None]
        moves = can_flip(fields, states > 0, network.conventions.tie).any(axis=2)
        fits = (~moves).sum(axis=1) == len(model.stable)
        fits &= (fields == 0).sum(axis=(1, 2)) == model.ties
        if keeps_signs:
            fits &= (np.sign(fields) == np.sign(model.fields)).all(axis=(1, 2))
        if is_warm:
            fits &= np.abs(fields).max(axis=(1, 2)) <= model.largest_field // draws.grain
        for index in np.flatnonzero(fits):
            matrix, rows = draws.exact(weights[index], vectors[index])
            changes: dict[str, Any] = dict(zip(VECTORS, rows, strict=True))
            yield replace(network, weights=matrix, **changes)
        yield None


class _Parameters:
    """Weights and vectors like given ones: no larger, with the same zeros, grain and symmetry."""

    def __init__(self, weights: Matrix, vectors: Sequence[Row], keeps_signs: bool = False) -> None:
        self._keeps_signs = keeps_signs
        rows = [vector or (Fraction(0),) * len(weights) for vector in vectors]
        self.grain, self._is_symmetric = _grain_of([*weights, *rows]), weights.is_symmetric
        self._weights, self._vectors = self._in_grains(weights), self._in_grains(rows)

    def _in_grains(self, rows: Iterable[Row]) -> IntArray:
        sizes = np.array([[x // self.grain for x in row] for row in rows], object)
        return sizes.clip(-_MOST_GRAINS, _MOST_GRAINS).astype(np.int64)

    def drawn(self, count: int, chance: np.random.Generator) -> tuple[IntArray, IntArray]:
        """Return a batch of each, in grains."""

        def like(model: IntArray, most: int) -> IntArray:
            sizes = chance.integers(1, max(most, 1) + 1, (count, *model.shape), np.int64)
            signs = chance.integers(0, 2, sizes.shape, np.int64) * 2 - 1
            return sizes * np.sign(model) if self._keeps_signs else sizes * signs * (model != 0)

        most = magnitude(self._weights)
        weights = like(self._weights, most)
        if self._is_symmetric:
            weights = np.triu(weights) + np.triu(weights, 1).transpose(0, 2, 1)
        return weights, like(self._vectors, max(most, magnitude(self._vectors)))

    def one(self, chance: np.random.Generator) -> tuple[Matrix, list[Row]]:
        (weights,), (vectors,) = self.drawn(1, chance)
        return self.exact(weights, vectors)

    def exact(self, weights: IntArray, vectors: IntArray) -> tuple[Matrix, list[Row]]:
        rows = [tuple(x * self.grain for x in vector) for vector in vectors.tolist()]
        return Matrix(weights).scaled(self.grain), rows


def _grain_of(rows: Iterable[Sequence[Fraction]]) -> Fraction:
    """Return the largest number of which all entries are multiples."""
    entries = [entry for row in rows for entry in row]
    top, bottom = gcd(*(x.numerator for x in entries)), lcm(*(x.denominator for x in entries))
    return Fraction(top or 1, bottom)
