"""The charts' rows in the table of views."""

from hopmap.figures.view import View

CHART_VIEWS = {
    "patterns": View(
        "charts.patterns",
        "Stored patterns, spurious states and the steps of a recall, as pixel grids.",
        ("hopfield", "bam", "hamming"),
        ("state", "steps", "seed"),
    ),
    "matrix": View(
        "charts.matrix",
        "The weights as a heat map; with a temperature, the transition probabilities.",
        ("hopfield", "bam", "hamming", "continuous"),
        ("temperature",),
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
        ("temperatures", "state"),
    ),
    "annealing": View(
        "charts.annealing",
        "The chance of a global minimum along a schedule, beside a quench.",
        ("hopfield",),
        ("schedule", "state"),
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
    ),
    "maxnet": View(
        "charts.maxnet",
        "The activations of a competition, step by step.",
        ("maxnet", "hamming"),
        ("state", "start", "steps"),
    ),
    "portrait": View(
        "charts.portrait",
        "The flow and the equilibria of two continuous units.",
        ("continuous",),
        ("state", "start"),
    ),
    "page": View(
        "page.explorer",
        "The map as a web page, to step and run in class. Save it as .html.",
        ("hopfield", "bam"),
        ("temperatures", "state", "true_scale"),
    ),
}
