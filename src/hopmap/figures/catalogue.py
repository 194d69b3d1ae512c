"""The table of views."""

from dataclasses import dataclass

LARGEST_MAP = 5
LARGEST_TREE = 20
COMMON_OPTIONS = ("title", "caption", "decimal_comma")

_NUMBERS = ("labels", "digits")
_RUN = ("state", "run", "steps", "seed")


@dataclass(frozen=True)
class View:
    """A view is the function ``draw(network, options) -> Figure`` of a module of this package.

    It takes networks of these `kinds`, and these `options` beside the common ones. With
    ``temperature`` among them it takes one, and with ``temperatures`` any number.
    """

    module: str
    summary: str
    kinds: tuple[str, ...]
    options: tuple[str, ...]


VIEWS = {
    "map": View(
        "graphs.state_map",
        "Every state at the height of its energy, with the transitions.",
        ("hopfield", "bam"),
        ("temperature", *_RUN, "blank", "true_scale", *_NUMBERS),
    ),
    "cube": View(
        "graphs.cube",
        "The states as the corners of a square, a cube or two cubes.",
        ("hopfield",),
        ("temperature", *_RUN, "blank", *_NUMBERS),
    ),
    "reach": View(
        "graphs.reach",
        "The states that one start can reach at T = 0.",
        ("hopfield", "bam"),
        (*_RUN, "true_scale", *_NUMBERS),
    ),
    "barriers": View(
        "graphs.barriers",
        "The tree of minima and the barriers between them, with basin bars.",
        ("hopfield",),
        _NUMBERS,
    ),
    "network": View(
        "graphs.network",
        "The units with their weights and thresholds.",
        ("hopfield", "bam", "hamming", "maxnet", "continuous"),
        _NUMBERS,
    ),
    "patterns": View(
        "charts.patterns",
        "Stored patterns, spurious states and the steps of a recall, as pixel grids.",
        ("hopfield", "bam", "hamming"),
        ("state", "steps", "seed", *_NUMBERS),
    ),
    "matrix": View(
        "charts.matrix",
        "The weights as a heat map; with a temperature, the transition probabilities.",
        ("hopfield", "bam", "hamming", "continuous"),
        ("temperature", *_NUMBERS),
    ),
    "firing": View(
        "charts.firing",
        "The chance that a unit turns on, against its field, at several temperatures.",
        ("hopfield",),
        ("temperatures",),
    ),
    "stationary": View(
        "charts.stationary",
        "Long-run probabilities against the temperature.",
        ("hopfield",),
        ("temperatures", "state", *_NUMBERS),
    ),
    "annealing": View(
        "charts.annealing",
        "The chance of a global minimum along a schedule, beside a quench.",
        ("hopfield",),
        ("schedule", "state", "digits"),
    ),
    "recall": View(
        "charts.recall",
        "The chance of recalling each pattern, against the number of flipped bits.",
        ("hopfield",),
        ("state",),
    ),
    "capacity": View(
        "charts.capacity",
        "The chance of a wrong bit against the number of random patterns.",
        ("hopfield",),
        ("digits",),
    ),
    "maxnet": View(
        "charts.maxnet",
        "The activations of a competition, step by step.",
        ("maxnet", "hamming"),
        ("state", "start", "steps", *_NUMBERS),
    ),
    "portrait": View(
        "charts.portrait",
        "The flow and the equilibria of two continuous units.",
        ("continuous",),
        ("state", "start", *_NUMBERS),
    ),
    "page": View(
        "page.explorer",
        "The map as a web page, to step and run in class. Save it as .html.",
        ("hopfield", "bam"),
        ("temperatures", "state", "true_scale", *_NUMBERS),
    ),
}
