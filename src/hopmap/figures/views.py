"""The table of views, and `draw`, which picks one."""

from dataclasses import replace
from importlib import import_module

from hopmap.errors import InputError, located
from hopmap.figures.charts.table import CHART_VIEWS
from hopmap.figures.figure import Figure
from hopmap.figures.options import Options, read_options
from hopmap.figures.view import LARGEST_MAP, LARGEST_TREE, View
from hopmap.models.bam import Bam
from hopmap.models.continuous import Continuous
from hopmap.models.conventions import KEYS
from hopmap.models.hamming import Hamming
from hopmap.models.hopfield import Hopfield
from hopmap.models.maxnet import Maxnet
from hopmap.models.network import Network
from hopmap.networks.build import vary
from hopmap.notation.lists import read_choice, read_items
from hopmap.notation.style import listed
from hopmap.questions.question import Problem

COMMON_OPTIONS = ("title", "caption", "labels", "digits", "decimal_comma")


_LARGEST_NETWORK = 12
_RUN = ("state", "run", "steps", "seed")

VIEWS = {
    "map": View(
        "graphs.state_map",
        "Every state at the height of its energy, with the transitions.",
        ("hopfield", "bam"),
        ("temperature", *_RUN, "blank", "true_scale"),
    ),
    "cube": View(
        "graphs.cube",
        "The states as the corners of a square, a cube or two cubes.",
        ("hopfield",),
        ("temperature", *_RUN, "blank"),
    ),
    "reach": View(
        "graphs.reach",
        "The states that one start can reach at T = 0.",
        ("hopfield", "bam"),
        (*_RUN, "true_scale"),
    ),
    "barriers": View(
        "graphs.barriers",
        "The tree of minima and the barriers between them, with basin bars.",
        ("hopfield",),
    ),
    "network": View(
        "graphs.network",
        "The units with their weights and thresholds.",
        ("hopfield", "bam", "hamming", "maxnet", "continuous"),
    ),
    **CHART_VIEWS,
}


def draw(source: Network | Problem, view: str | None = None, **options: object) -> Figure:
    """Return a figure of a network. Without a `view`, the best for its kind and size is chosen.

    Takes the fields of `Options`, conventions such as ``tie="on"``, and the units' `names`.
    The questions of a problem supply what a chart needs and the options leave out.
    """
    problem = source if isinstance(source, Problem) else Problem(network=source)
    given = {key: value for key, value in options.items() if value is not None}
    network = vary(problem.network, {key: given.pop(key) for key in KEYS if key in given})
    if "names" in given:
        network = replace(network, names=tuple(map(str, read_items(given.pop("names")))))
    settings = replace(read_options(given), questions=problem.questions)
    with located("view"):
        name = read_choice(view or best_view(network, settings), VIEWS)
    if not any(settings.temperature):
        given.pop("temperature", None)
    elif len(settings.temperature) > 1:
        given["temperatures"] = given.pop("temperature")
    _check(name, network, [key for key, value in given.items() if value is not False])
    module = import_module(f"hopmap.figures.{VIEWS[name].module}")
    figure: Figure = module.draw(network, settings)
    return figure


def best_view(network: Network, options: Options) -> str:
    """Return the view that tells most about a network of this kind and size."""
    if isinstance(network, Bam):
        if network.size <= LARGEST_MAP:
            return "map"
        if options.state is not None:
            return "reach"
    if isinstance(network, Hopfield) and not network.symbols:
        return _best_for_hopfield(network, options)
    if isinstance(network, Continuous) and network.size == 2:
        return "portrait"
    if isinstance(network, Maxnet) and (chart := _best_for_competition(network, options)):
        return chart
    return "network" if getattr(network, "size", 0) <= _LARGEST_NETWORK else "matrix"


def _best_for_competition(network: Maxnet, options: Options) -> str | None:
    if options.state is not None or options.start is not None:
        return "maxnet"
    if isinstance(network, Hamming):
        return "patterns" if network.shape else None
    has_start = network.inputs or any("start" in q.arguments for q in options.questions)
    return "maxnet" if has_start else None


def _best_for_hopfield(network: Hopfield, options: Options) -> str:
    if options.schedule is not None:
        return "annealing"
    if len(options.temperature) > 1:
        return "stationary"
    is_warm = any(options.temperature)
    if network.size <= LARGEST_MAP:
        jumps_anywhere = is_warm and network.conventions.update == "synchronous"
        return "matrix" if jumps_anywhere and network.size > 3 else "map"
    if is_warm:
        return "stationary"
    if network.shape:
        return "patterns"
    if options.state is not None:
        return "reach"
    if network.size <= LARGEST_TREE and network.weights.is_symmetric:
        return "barriers"
    return "patterns" if network.patterns else "matrix"


def _check(name: str, network: Network, options: list[str]) -> None:
    view = VIEWS[name]
    suitable = {other: entry for other, entry in VIEWS.items() if network.kind in entry.kinds}
    if name not in suitable:
        raise InputError(
            f"the view '{name}' does not show a {network.kind} network. "
            f"Use {listed(suitable, 'or')}."
        )
    for option in options:
        accepted = {option, f"{option}s"}
        if accepted.isdisjoint(COMMON_OPTIONS + view.options):
            if option == "temperatures" and "temperature" in view.options:
                raise InputError(f"temperature: the view '{name}' shows one. Draw each in turn.")
            takers = [other for other, entry in suitable.items() if accepted & set(entry.options)]
            remedy = f", or use the view {listed(takers, 'or')}" if takers else ""
            raise InputError(f"{option}: the view '{name}' does not take it. Leave it out{remedy}.")
