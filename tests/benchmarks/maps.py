"""Figures as SVG. The aim is a time: under 1 s for a map of 3 units, and under 2 s for 5."""

import hopmap
from tests.benchmarks.harness import Case, Job
from tests.benchmarks.networks import glass, hebb, hopfield


def job(name, view, temperature, cases):
    def draw(weights, thresholds):
        network = hopfield(weights, thresholds)
        return hopmap.draw(network, view, temperature=temperature).render("svg")

    return Job(name, draw, "", None, cases)


MAPS = [Case(glass, 3, quick=3), Case(glass, 5, quick=5), Case(hebb, 5)]
JOBS = [
    job("map", "map", 0, MAPS),
    job("map-warm", "map", 2, MAPS),
    job("barriers", "barriers", 0, [Case(hebb, 12, quick=12), Case(glass, 20, seeds=[1])]),
]
