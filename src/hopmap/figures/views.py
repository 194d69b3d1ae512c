"""`draw`, which reads the options and hands them to a view."""

from dataclasses import replace
from importlib import import_module

from hopmap.asks.question import Problem
from hopmap.errors import InputError, located
from hopmap.figures.catalogue import COMMON_OPTIONS, VIEWS
from hopmap.figures.choice import best_view
from hopmap.figures.figure import Figure
from hopmap.figures.options import read_options
from hopmap.networks.build import vary
from hopmap.networks.conventions import KEYS
from hopmap.networks.network import Network
from hopmap.read.lists import read_choice, read_items
from hopmap.text.style import listed


def draw(source: Network | Problem, view: str | None = None, **options: object) -> Figure:
    """Return a figure of a network. Without a `view`, the best for its kind and size is chosen.

    Takes the fields of `Options`, conventions such as ``tie="on"``, and the units' `names`.
    The questions of a problem supply what a chart needs and the options leave out.
    """
    problem = source if isinstance(source, Problem) else Problem(network=source)
    given = {key: value for key, value in options.items() if value is not None}
    stated = {key: given.pop(key) for key in KEYS if key in given}
    network = vary(problem.network, stated)
    if "names" in given:
        if network.kind == "bam":
            raise InputError("names: the units of a BAM are named by layer. Leave it out.")
        network = replace(network, names=tuple(map(str, read_items(given.pop("names")))))
    # A convention given here overrules that of a question which a chart borrows from.
    questions = (replace(q, conventions={**q.conventions, **stated}) for q in problem.questions)
    settings = replace(read_options(given), questions=tuple(questions))
    if any(settings.temperature) and network.kind != "hopfield":
        raise InputError(f"temperature: a {network.kind} network has none. Leave it out.")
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
