"""Each kind of network as units in layers and the wires between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, permutations
from typing import Any, Literal

from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.maxnet.network import Maxnet
from hopmap.continuous.network import Continuous
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import Hopfield
from hopmap.discrete.rbm.network import LETTERS, Rbm
from hopmap.exact.matrix import Matrix, Row
from hopmap.figures.wording import Words, briefly, indexed, unit_names
from hopmap.limits import DRAWN
from hopmap.networks.network import Network
from hopmap.text.formula import math
from hopmap.text.message import say, say_as
from hopmap.text.values import Text

MINUS_EPSILON = math("-ε")
_SAMPLE_COMPETITORS = 3
_MOST_TRACED, _MOST_INPUTS, _LONGEST_PATTERN = 8, 7, 12
_AND_SO_ON = math("…")
_FEEDS_ITSELF = say("Each MAXNET unit also feeds itself, with weight 1.")


@dataclass(frozen=True)
class Unit:
    """`facts` stand beside it: its threshold, its bias, its weight from itself."""

    key: str
    name: object
    facts: Sequence[Text] = ()
    hidden: bool = False


@dataclass(frozen=True)
class Wire:
    """The `weight` is None where it stands beside the target."""

    source: Unit
    target: Unit
    weight: Any
    symbol: Text | None = None
    directed: bool = False


@dataclass(frozen=True)
class Wiring:
    """One layer is drawn as a ring. Several are named rows, the first at the bottom."""

    layers: dict[Text | None, list[Unit]]
    wires: list[Wire]
    notes: Sequence[Text] = ()


def wiring_of(network: Network, words: Words) -> Wiring:
    if isinstance(network, Hamming):
        return _hamming(network, words)
    if isinstance(network, Maxnet):
        return _maxnet(network)
    if isinstance(network, Bam):
        return _bam(network)
    if isinstance(network, Rbm):
        return _rbm(network, words)
    if isinstance(network, Continuous):
        return _hopfield(network.hopfield, network, "a", words)
    assert isinstance(network, Hopfield)
    return _hopfield(network, network, "s", words)


def _row(letter: str, count: int, named: Network | None = None) -> list[Unit]:
    DRAWN.enforce(count)
    names = unit_names(named or Network(), math(letter), count)
    return [Unit(f"{letter}{number}", name) for number, name in enumerate(names, 1)]


def _hopfield(net: Hopfield, named: Network, letter: str, words: Words) -> Wiring:
    def facts(i: int) -> Iterator[Text]:
        for term in net.terms:
            yield words.equation(indexed(term.letter, i), term.values[i])
        if own := net.weights[i][i]:
            yield words.equation(indexed(math("w"), i, i), own)

    units = [
        replace(unit, facts=[*facts(i)], hidden=i in net.hidden)
        for i, unit in enumerate(_row(letter, net.size, named))
    ]
    wires = [
        Wire(units[j], units[i], weight, indexed(math("w"), i, j), not mutual)
        for i, j in permutations(range(net.size), 2)
        if (weight := net.weights[i][j])
        for mutual in [weight == net.weights[j][i]]
        if i < j or not mutual
    ]
    has_both_kinds = len({wire.directed for wire in wires}) > 1
    notes = [say("A line with no head acts both ways.")] if has_both_kinds else []
    return Wiring(_layers(units, wires), wires, notes)


def _layers(units: list[Unit], wires: Sequence[Wire]) -> dict[Text | None, list[Unit]]:
    """Put hidden units in a row above the visible ones, unless wires would jump along a row."""
    rows = [[unit for unit in units if unit.hidden == hidden] for hidden in (False, True)]
    places = {unit.key: place for row in rows for place, unit in enumerate(row)}
    jumps = any(
        wire.source.hidden == wire.target.hidden
        and abs(places[wire.source.key] - places[wire.target.key]) > 1
        for wire in wires
    )
    if jumps or not all(rows):
        return {None: units}
    return {say_as("units", "visible"): rows[0], say_as("units", "hidden"): rows[1]}


def _bam(bam: Bam) -> Wiring:
    layers: dict[Text | None, list[Unit]] = {
        say("layer {layer}", layer=x): _row(x, len(bam.layer(x))) for x in ("x", "y")
    }
    return _two_layers(layers, bam.weights)


def _rbm(rbm: Rbm, words: Words) -> Wiring:
    DRAWN.enforce(rbm.size)

    def row(side: Literal["v", "h"], letter: Text, biases: Row) -> list[Unit]:
        return [
            Unit(f"{side}{i + 1}", indexed(LETTERS[side], i), facts, hidden=side == "h")
            for i, bias in enumerate(biases)
            for facts in [[words.equation(indexed(letter, i), bias)] if any(biases) else []]
        ]

    layers: dict[Text | None, list[Unit]] = {
        say_as("units", "visible"): row("v", math("a"), rbm.visible_biases),
        say_as("units", "hidden"): row("h", math("b"), rbm.hidden_biases),
    }
    return _two_layers(layers, rbm.links)


def _two_layers(layers: dict[Text | None, list[Unit]], weights: Matrix) -> Wiring:
    below, above = layers.values()
    wires = [
        Wire(x, y, weight)
        for x, row in zip(below, weights, strict=True)
        for y, weight in zip(above, row, strict=True)
        if weight
    ]
    return Wiring(layers, wires, [briefly(say("Each weight acts both ways."))])


def _rivals(net: Maxnet, count: int) -> tuple[list[Unit], list[Wire]]:
    units = _row("a", count, net)
    weight = -net.epsilon if net.epsilon else MINUS_EPSILON
    return units, [Wire(a, b, weight) for a, b in combinations(units, 2)]


def _maxnet(net: Maxnet) -> Wiring:
    count = net.competitors or len(net.names)
    units, wires = _rivals(net, count or _SAMPLE_COMPETITORS)
    notes = [_FEEDS_ITSELF]
    if not count:
        notes.append(say("The network takes any number of units."))
    return Wiring({None: units}, wires, notes)


def _hamming(net: Hamming, words: Words) -> Wiring:
    """Past a few wires, no weight could be traced along its own, so each score lists them."""
    is_listed = net.size * net.competitors > _MOST_TRACED
    names = [indexed(math("x"), unit) for unit in range(net.size)]
    if net.size > _MOST_INPUTS:
        names[_MOST_INPUTS - 2 : -1] = [_AND_SO_ON]
    inputs = [Unit(f"x{number}", name) for number, name in enumerate(names, 1)]
    scores = []
    for k, (unit, bias) in enumerate(zip(_row("y", net.competitors), net.biases, strict=True)):
        facts = [words.equation(math("b"), bias)]
        if is_listed:
            size, pattern = words.value(abs(net.weights[k][0])), indexed(math("p"), k)
            facts.insert(0, math("w = {size}·{pattern}", size=size, pattern=pattern))
            if net.size <= _LONGEST_PATTERN:
                facts.insert(0, math("{name} = {state}", name=pattern, state=net.patterns[k]))
        scores.append(replace(unit, facts=facts))
    rivals, wires = _rivals(net, net.competitors)
    wires += [Wire(y, a, Fraction(1), directed=True) for y, a in zip(scores, rivals, strict=True)]
    wires += [
        Wire(x, y, None if is_listed else row[place], directed=not is_listed)
        for y, row in zip(scores, net.weights, strict=True)
        for place, x in enumerate(inputs)
    ]
    notes = [briefly(say("Each score $y = W·x + b$ starts its MAXNET unit.")), _FEEDS_ITSELF]
    if is_listed:
        notes.insert(
            0, briefly(say("In the weights, a pattern $p$ has $+1$ for on and $-1$ for off."))
        )
    return Wiring(
        {say("input"): inputs, say("scores"): scores, say("MAXNET"): rivals}, wires, notes
    )
