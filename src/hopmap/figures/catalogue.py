"""The table of views."""

from dataclasses import dataclass

COMMON_OPTIONS = ("title", "caption", "slide")

_NUMBERS = ("labels", "digits")
_RUN = ("state", "run", "steps", "seed")


@dataclass(frozen=True)
class View:
    """A view is a `function` of this package, from a network and `Options` to a `Figure`.

    It takes networks of these `kinds`, and these `options` beside the common ones. With
    ``temperature`` among them it takes one, and with ``temperatures`` any number.
    """

    function: str
    summary: str
    kinds: tuple[str, ...]
    options: tuple[str, ...]


VIEWS = {
    "map": View(
        "graphs.maps:state_map",
        "Every state at the height of its energy, with the transitions.",
        ("hopfield", "bam"),
        ("temperatures", *_RUN, "blank", "true_scale", "loops", "energies", *_NUMBERS),
    ),
    "cube": View(
        "graphs.cube:draw",
        "The states as the corners of a square, a cube or two cubes.",
        ("hopfield",),
        ("temperature", *_RUN, "blank", *_NUMBERS),
    ),
    "reach": View(
        "graphs.maps:reach",
        "The states that one start can reach at T = 0.",
        ("hopfield", "bam"),
        (*_RUN, "true_scale", "energies", *_NUMBERS),
    ),
    "barriers": View(
        "graphs.barriers:draw",
        "The tree of minima and the barriers between them, with basin bars.",
        ("hopfield",),
        _NUMBERS,
    ),
    "network": View(
        "graphs.network:draw",
        "The units with their weights and thresholds.",
        ("hopfield", "bam", "hamming", "maxnet", "continuous"),
        _NUMBERS,
    ),
    "patterns": View(
        "charts.patterns:draw",
        "Stored patterns, spurious states and the steps of a recall, as pixel grids.",
        ("hopfield", "bam", "hamming"),
        ("state", "steps", "seed", *_NUMBERS),
    ),
    "matrix": View(
        "charts.matrix:draw",
        "The weights as a heat map; with a temperature, the transition probabilities.",
        ("hopfield", "bam", "hamming", "continuous"),
        ("temperature", *_NUMBERS),
    ),
    "firing": View(
        "charts.temperature:firing",
        "The chance that a unit turns on, against its field, at several temperatures.",
        ("hopfield",),
        ("temperatures",),
    ),
    "stationary": View(
        "charts.temperature:stationary",
        "Long-run probabilities against the temperature.",
        ("hopfield",),
        ("temperatures", "state", *_NUMBERS),
    ),
    "annealing": View(
        "charts.temperature:annealing",
        "The chance of a global minimum along a schedule, beside a quench.",
        ("hopfield",),
        ("schedule", "state", "digits"),
    ),
    "recall": View(
        "charts.memory:recall",
        "The chance of recalling each pattern, against the number of flipped bits.",
        ("hopfield",),
        ("state",),
    ),
    "capacity": View(
        "charts.memory:capacity_chart",
        "The chance of a wrong bit against the number of random patterns.",
        ("hopfield",),
        ("digits",),
    ),
    "maxnet": View(
        "charts.maxnet:draw",
        "The activations of a competition, step by step.",
        ("maxnet", "hamming"),
        ("state", "start", "steps", *_NUMBERS),
    ),
    "portrait": View(
        "charts.portrait:draw",
        "The flow and the equilibria of two continuous units.",
        ("continuous",),
        ("state", "start", *_NUMBERS),
    ),
    "page": View(
        "page.explorer:draw",
        "The map as a web page, to step and run in class. Save it as .html.",
        ("hopfield", "bam"),
        ("temperatures", "state", "true_scale", *_NUMBERS),
    ),
}
