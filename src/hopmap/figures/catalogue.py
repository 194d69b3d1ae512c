"""The table of views."""

from dataclasses import dataclass
from typing import Literal

COMMON_OPTIONS = ("title", "caption", "slide")

_NUMBERS = ("labels", "digits")
_RUN = ("state", "run", "steps", "seed")


@dataclass(frozen=True)
class View:
    """A view is a `function` of this package, from a network and `Options` to a `Figure`.

    It takes networks of these `kinds`, and these `options` beside the common ones. With
    ``temperature`` among them it takes one, and with ``temperatures`` any number. Where
    clamped units are held, the function is given the network of the free ones.
    """

    function: str
    summary: str
    kinds: tuple[str, ...]
    options: tuple[str, ...]
    clamp: Literal["held", "ignored", "refused"] = "held"


VIEWS = {
    "map": View(
        "maps:state_map",
        "Every state at the height of its energy, with the transitions.",
        ("hopfield", "bam"),
        ("temperatures", *_RUN, "blank", "true_scale", "loops", "energies", *_NUMBERS),
    ),
    "cube": View(
        "maps:cube",
        "The states as the corners of a square, a cube or two cubes.",
        ("hopfield",),
        ("temperature", *_RUN, "blank", *_NUMBERS),
    ),
    "reach": View(
        "maps:reach",
        "The states that one start can reach at T = 0.",
        ("hopfield", "bam"),
        (*_RUN, "true_scale", "energies", *_NUMBERS),
    ),
    "barriers": View(
        "barriers:tree",
        "The tree of minima and the barriers between them, with basin bars.",
        ("hopfield",),
        _NUMBERS,
    ),
    "landscape": View(
        "barriers:landscape",
        "The minima as valleys, true to their energies, barriers and basins.",
        ("hopfield",),
        _NUMBERS,
    ),
    "network": View(
        "network:draw",
        "The units with their weights and thresholds.",
        ("hopfield", "bam", "hamming", "maxnet", "continuous", "rbm"),
        _NUMBERS,
        "ignored",
    ),
    "patterns": View(
        "patterns:draw",
        "Stored patterns, spurious states and the steps of a recall, as pixel grids.",
        ("hopfield", "bam", "hamming"),
        ("state", "steps", "seed", "recall_only", *_NUMBERS),
        "refused",
    ),
    "matrix": View(
        "matrix:draw",
        "The weights as a heat map; with a temperature, the transition probabilities.",
        ("hopfield", "bam", "hamming", "continuous", "rbm"),
        ("temperature", *_NUMBERS),
        "ignored",
    ),
    "table": View(
        "matrix:table",
        "Where one state goes in a step, at several temperatures.",
        ("hopfield",),
        ("temperatures", "state", *_NUMBERS),
    ),
    "firing": View(
        "temperature:firing",
        "The chance that a unit turns on, against its field, at several temperatures.",
        ("hopfield",),
        ("temperatures",),
    ),
    "stationary": View(
        "temperature:stationary",
        "Long-run probabilities against the temperature.",
        ("hopfield",),
        ("temperatures", "state", *_NUMBERS),
    ),
    "annealing": View(
        "temperature:chances_along",
        "The chance of a global minimum along a schedule, beside a quench.",
        ("hopfield",),
        ("schedule", "state", "digits"),
    ),
    "run": View(
        "temperature:one_run",
        "The energy along one annealing run, beside a quench.",
        ("hopfield",),
        ("schedule", "state", "seed", *_NUMBERS),
    ),
    "region": View(
        "region:draw",
        "The values of two parameters that make the patterns stable.",
        ("hopfield",),
        ("state", "axes", *_NUMBERS),
        "refused",
    ),
    "recall": View(
        "memory:recall",
        "The chance of recalling each pattern, against the number of flipped bits.",
        ("hopfield",),
        ("state", "runs", "seed"),
        "refused",
    ),
    "capacity": View(
        "memory:capacity_chart",
        "The chance of a wrong bit against the number of random patterns.",
        ("hopfield",),
        ("digits",),
        "refused",
    ),
    "load": View(
        "memory:load",
        "Recall against the number of random patterns: an experiment beside the theory.",
        ("hopfield",),
        ("runs", "seed", "digits"),
        "refused",
    ),
    "maxnet": View(
        "activations:competition",
        "The activations of a competition, step by step.",
        ("maxnet", "hamming"),
        ("state", "start", "steps", *_NUMBERS),
    ),
    "portrait": View(
        "activations:portrait",
        "The flow and the equilibria of two continuous units.",
        ("continuous",),
        ("state", "start", *_NUMBERS),
    ),
    "page": View(
        "explorer:draw",
        "The map as a web page, to step and run in class. Save it as .html.",
        ("hopfield", "bam"),
        ("temperatures", "state", "true_scale", *_NUMBERS),
        "refused",
    ),
}
