"""Each kind of network as units in layers and the wires between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations, permutations
from typing import Any

from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.maxnet.network import Maxnet
from hopmap.continuous.network import Continuous
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.figures.wording import Numbers
from hopmap.limits import Limit
from hopmap.networks.network import Network
from hopmap.text.style import subscript

UNITS = Limit("The view 'network'", 40, "units in a layer", "Use the view 'matrix'.")
_SAMPLE_COMPETITORS = 3


@dataclass(frozen=True)
class Unit:
    """`facts` stand beside it: its threshold, its bias, its weight from itself."""

    key: str
    name: str
    facts: Sequence[str] = ()
    hidden: bool = False


@dataclass(frozen=True)
class Wire:
    source: Unit
    target: Unit
    weight: Any
    symbol: str = ""
    directed: bool = False


@dataclass(frozen=True)
class Wiring:
    """One layer is drawn as a ring. Several are named rows, the first at the bottom."""

    layers: dict[str, list[Unit]]
    wires: list[Wire]
    notes: Sequence[str] = ()


def wiring_of(network: Network, numbers: Numbers) -> Wiring:
    if isinstance(network, Hamming):
        return _hamming(network, numbers)
    if isinstance(network, Maxnet):
        return _maxnet(network, numbers)
    if isinstance(network, Bam):
        return _bam(network)
    if isinstance(network, Continuous):
        return _hopfield(network.hopfield, network.names, "a", numbers)
    assert isinstance(network, Hopfield)
    return _hopfield(network, network.names, "s", numbers)


def _row(letter: str, count: int, names: Sequence[str] = ()) -> list[Unit]:
    UNITS.enforce(count)
    names = names or [letter + subscript(i + 1) for i in range(count)]
    return [Unit(f"{letter}{number}", name) for number, name in enumerate(names, 1)]


def _hopfield(net: Hopfield, names: Sequence[str], letter: str, numbers: Numbers) -> Wiring:
    def facts(i: int) -> Iterator[str]:
        for key, symbol in zip(VECTORS, "θbI", strict=True):
            if any(vector := getattr(net, key)):
                yield f"{symbol}{subscript(i + 1)} = {numbers.value(vector[i])}"
        if own := net.weights[i][i]:
            yield f"w{subscript(i + 1, i + 1)} = {numbers.value(own)}"

    units = [
        replace(unit, facts=[*facts(i)], hidden=i in net.hidden)
        for i, unit in enumerate(_row(letter, net.size, names))
    ]
    wires = [
        Wire(units[j], units[i], weight, f"w{subscript(i + 1, j + 1)}", not mutual)
        for i, j in permutations(range(net.size), 2)
        if (weight := net.weights[i][j])
        for mutual in [weight == net.weights[j][i]]
        if i < j or not mutual
    ]
    directed = any(wire.directed for wire in wires)
    notes = ["wᵢⱼ is the weight into unit i from unit j."]
    notes += ["A line with no head acts both ways."] * any(not wire.directed for wire in wires)
    return Wiring(_layers(units, wires), wires, notes * directed)


def _layers(units: list[Unit], wires: Sequence[Wire]) -> dict[str, list[Unit]]:
    """Put hidden units in a row above the visible ones, unless wires would jump along a row."""
    rows = [[unit for unit in units if unit.hidden == hidden] for hidden in (False, True)]
    places = {unit.key: place for row in rows for place, unit in enumerate(row)}
    jumps = any(
        wire.source.hidden == wire.target.hidden
        and abs(places[wire.source.key] - places[wire.target.key]) > 1
        for wire in wires
    )
    return {"visible": rows[0], "hidden": rows[1]} if all(rows) and not jumps else {"": units}


def _bam(bam: Bam) -> Wiring:
    xs, ys = _row("x", len(bam.layer("x"))), _row("y", len(bam.layer("y")))
    wires = [
        Wire(x, y, weight)
        for x, row in zip(xs, bam.weights, strict=True)
        for y, weight in zip(ys, row, strict=True)
        if weight
    ]
    return Wiring({"layer x": xs, "layer y": ys}, wires, ["Each weight acts both ways."])


def _rivals(net: Maxnet, count: int) -> tuple[list[Unit], list[Wire]]:
    units = _row("a", count, net.names)
    weight = -net.epsilon if net.epsilon else "−ε"
    return units, [Wire(a, b, weight) for a, b in combinations(units, 2)]


def _maxnet(net: Maxnet, numbers: Numbers) -> Wiring:
    count = net.competitors or len(net.names)
    units, wires = _rivals(net, count or _SAMPLE_COMPETITORS)
    notes = [f"ε = {numbers.value(net.epsilon)}. Each unit also feeds itself, with weight 1."]
    notes += [f"It takes any number of units; {len(units)} are drawn."] * (not count)
    return Wiring({"": units}, wires, notes)


def _hamming(net: Hamming, numbers: Numbers) -> Wiring:
    inputs = _row("x", net.size)
    scores = [
        replace(unit, facts=[f"b = {numbers.value(bias)}"])
        for unit, bias in zip(_row("y", net.competitors), net.biases, strict=True)
    ]
    rivals, wires = _rivals(net, net.competitors)
    wires += [Wire(y, a, Fraction(1), directed=True) for y, a in zip(scores, rivals, strict=True)]
    wires += [
        Wire(x, y, weight, directed=True)
        for y, row in zip(scores, net.weights, strict=True)
        for x, weight in zip(inputs, row, strict=True)
    ]
    notes = [
        "Each score y = W·x + b starts its MAXNET unit, which also feeds itself with weight 1."
    ]
    return Wiring({"input": inputs, "scores": scores, "MAXNET": rivals}, wires, notes)
