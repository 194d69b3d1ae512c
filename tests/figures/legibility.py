"""An independent judge of drawings, and seeded networks that are hard to draw."""

import random
from fractions import Fraction
from itertools import combinations

import numpy as np

from hopmap.networks.build import build

NAMES = ["r1:c2", 'a"b', "x<y", "50%_#", "Žluť", "Мережа", r"\N\l{a}&b"]


def inside(points, node):
    """Which points are inside a node's box, or its disc."""
    offsets, half = points - node.box.centre, node.box.size / 2
    if node.look.shape == "circle" and half.real == half.imag:
        return abs(offsets) < half.real
    return (abs(offsets.real) < half.real) & (abs(offsets.imag) < half.imag)


def trace(edge):
    t = np.linspace(0, 1, 300)
    segments = (edge.curve[k : k + 4] for k in range(0, len(edge.curve) - 1, 3))
    return np.concatenate(
        [
            (1 - t) ** 3 * a + 3 * (1 - t) * t * ((1 - t) * b + t * c) + t**3 * d
            for a, b, c, d in segments
        ]
    )


def flaws(drawing):
    """Describe each overlap, each edge through a node, and each text too big for its node."""
    boxes = [(node.key, node.box) for node in drawing.nodes]
    boxes += [(label.text[0].text, label.box) for label in drawing.all_labels]
    found = [f"{a} overlaps {b}" for (a, p), (b, q) in combinations(boxes, 2) if p.overlaps(q)]
    for edge in drawing.edges:
        points = trace(edge)
        found += [f"{edge.ends} crosses {n.key}" for n in drawing.nodes if inside(points, n).any()]
        for label in drawing.labels:
            offsets, half = points - label.box.centre, label.box.size / 2
            if ((abs(offsets.real) < half.real) & (abs(offsets.imag) < half.imag)).any():
                found.append(f"{edge.ends} crosses {label.text[0].text}")
    for node in drawing.nodes:
        height = sum(line.size for line in node.text)
        if height > node.box.size.imag or any(x.width > node.box.size.real - 8 for x in node.text):
            found.append(f"the text of {node.key} does not fit")
    return found


def hiding(drawing):
    """The ends of each edge whose label hides a piece of another edge."""

    traces = {edge.ends: trace(edge) for edge in drawing.edges}

    def hides(box, edge):
        offsets, half = traces[edge.ends] - box.centre, box.size / 2 - 1 - 1j
        return ((abs(offsets.real) < half.real) & (abs(offsets.imag) < half.imag)).any()

    return [
        edge.ends
        for edge in drawing.edges
        if (label := edge.label)
        and any(hides(label.box, e) for e in drawing.edges if e is not edge)
    ]


def random_network(size, seed, **keys):
    """Hebbian, sparse, asymmetric or generic by turns, so ties and equal energies are common."""
    dice, family = random.Random(f"{size} {seed}"), seed % 4
    keys = {
        "units": dice.choice(("binary", "bipolar")),
        "tie": dice.choice(("keep", "keep", "on", "off", "coin")),
        **keys,
    }
    if family == 0:
        patterns = ["".join(dice.choices("01", k=size)) for _ in range(dice.randint(1, 3))]
        return build({"patterns": patterns, **keys})
    most = (1, 2, 99)[family - 1]

    def number():
        return Fraction(dice.randint(-most, most), 7 if family == 3 else 1)

    weights = [[number() for _ in range(size)] for _ in range(size)]
    if family != 2:
        for i in range(size):
            weights[i][i:] = [0, *(weights[j][i] for j in range(i + 1, size))]
    return build({"weights": weights, "thresholds": [number() for _ in range(size)], **keys})
