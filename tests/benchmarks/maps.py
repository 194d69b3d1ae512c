"""State maps as SVG, beyond start-up."""

from functools import partial

import hopmap
from tests.benchmarks.harness import Case, Job
from tests.benchmarks.networks import glass, hopfield


def draw(temperature, weights, thresholds):
    return hopmap.draw(hopfield(weights, thresholds), "map", temperature=temperature).render("svg")


MAPS = [Case(glass, 3), Case(glass, 5)]
JOBS = [Job("map", partial(draw, 0), MAPS), Job("map-warm", partial(draw, 50), MAPS)]
