"""`draw`, which reads the options, chooses a view if none is named, and hands them to it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from pkgutil import resolve_name
from typing import Any, Literal, TypeAlias

from hopmap.asks.question import Problem, ProblemSet, network_of
from hopmap.competitive.hamming import Hamming
from hopmap.competitive.maxnet import Maxnet
from hopmap.continuous.network import Continuous
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, located
from hopmap.figures.figure import Figure
from hopmap.figures.options import COMMON_OPTIONS, OPTIONS, VIEWS, Options, read_options
from hopmap.limits import MAP
from hopmap.networks.build import vary
from hopmap.networks.conventions import KEYS
from hopmap.networks.network import Network
from hopmap.read.keys import read_choice
from hopmap.read.tables import read_items
from hopmap.text.style import listed

_Number: TypeAlias = float | Fraction | str
_Values: TypeAlias = str | Sequence[Any]

_LARGEST_NETWORK = 12
_LARGEST_TREE = 20


def draw(
    source: Network | Problem | ProblemSet,
    view: str | None = None,
    *,
    temperature: _Number | Sequence[_Number] | None = None,
    state: _Values | None = None,
    start: _Values | None = None,
    run: _Values | None = None,
    steps: int | None = None,
    seed: int | None = None,
    schedule: _Values | None = None,
    blank: bool = False,
    true_scale: bool = False,
    slide: bool = False,
    loops: bool = False,
    energies: bool = False,
    recall_only: bool = False,
    axes: str | Sequence[str] | None = None,
    runs: int | None = None,
    size: int | None = None,
    counts: str | Sequence[int] | None = None,
    flips: int | None = None,
    activity: _Number | None = None,
    dilution: _Number | None = None,
    labels: Literal["exact", "decimal"] | None = None,
    digits: int | None = None,
    names: str | Sequence[str] | None = None,
    title: str | None = None,
    caption: str | None = None,
    footer: bool = True,
    language: str | None = None,
    decimal_comma: bool = False,
    **conventions: Any,
) -> Figure:
    """Return a figure of a network, to save or to show in Jupyter.

    An option that the view has no use for is an error, which names the views that take it.

    Parameters
    ----------
    source
        A network, or a problem. A problem lends its language and notation, and its questions
        supply a start or a schedule that the options leave out.
    view
        ``map``, ``cube``, ``reach``, ``barriers``, ``landscape``, ``network``, ``patterns``,
        ``matrix``, ``table``, ``firing``, ``stationary``, ``annealing``, ``run``, ``region``,
        ``recall``, ``capacity``, ``load``, ``maxnet``, ``portrait`` or ``page``. By default, the
        one that suits the network's kind and size.
    temperature
        0 by default. Maps, curves, the table and the page take several.
    state
        Where a run or annealing starts. For ``recall`` and ``stationary``, the state to plot.
    start
        The starting values of a MAXNET, or the potentials of a continuous net.
    run, steps, seed
        A run to highlight: all its states, or just the first. Then it has `steps` updates, and
        `seed` decides what chance would.
    schedule
        Temperatures with their steps, such as ``"2:10 1:10 0:5"``.
    blank
        Leave the answers out, for students to fill in.
    true_scale
        Space the energy levels to scale.
    slide
        Make a 16:9 figure with large text and one footer line. The `description` has the rest.
    loops, energies
        On a map, draw staying as a loop, and write each state's energy in its node.
    recall_only
        For ``patterns``: leave out all but the steps of the recall.
    axes
        For ``region``: the two parameters to vary, such as ``"w12, t1"``.
    runs
        For ``recall`` and ``load``: estimate each point from so many runs.
    size, counts, flips, activity, dilution
        For ``load``: as in `load_curve`. ``capacity`` takes `size` too.
    labels, digits
        ``exact`` gives fractions and closed forms, and ``decimal`` rounds to `digits`.
    names
        The units' names.
    title, caption
        Your text above and below the figure.
    footer
        False leaves out the conventions, where the text around the figure states them.
    language, decimal_comma
        How words and numbers are written, such as ``language="cs"``.
    **conventions
        Any convention, for this figure, such as ``tie="on"`` or ``update="sequential"``.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="binary", weights={"w12": -1})
    >>> hopmap.draw(net, "map", temperature=0.5).render("pdf")[:4]
    b'%PDF'
    """
    arguments = locals()
    options = {key: arguments[key] for key in OPTIONS} | conventions
    stated = {key: raw for key, raw in conventions.items() if key in KEYS and raw is not None}
    given = {
        key: raw
        for key, raw in options.items()
        if key not in stated and raw is not None and raw is not False
    }
    problem = source if isinstance(source, Problem) else Problem(network=network_of(source))
    network = _named(vary(problem.network, stated), names)
    # A convention given here overrules that of a question which a chart borrows from.
    questions = (replace(q, conventions={**q.conventions, **stated}) for q in problem.questions)
    with located("language"):
        locale = problem.written_in(language, decimal_comma).locale
    settings = replace(
        read_options(given), questions=tuple(questions), locale=locale, footer=footer
    )
    if any(settings.temperature) and network.kind != "hopfield":
        raise InputError(f"temperature: a {network.kind} network has none. Leave it out.")
    with located("view"):
        name = read_choice(view or best_view(network, settings), VIEWS)
    _check(name, network, given, settings.temperature)
    if VIEWS[name].clamp == "refused":
        network.refuse_clamp(f"the view '{name}'")
    elif VIEWS[name].clamp == "held" and isinstance(network, Hopfield):
        network = network.free_part()
    figure: Figure = resolve_name(f"hopmap.figures.views.{VIEWS[name].function}")(network, settings)
    return figure


def _named(network: Network, names: object) -> Network:
    if names is None:
        return network
    if network.kind == "bam":
        raise InputError("names: the units of a BAM are named by layer. Leave it out.")
    return replace(network, names=tuple(map(str, read_items(names))))


def _check(
    name: str, network: Network, given: Mapping[str, object], temperatures: Sequence[Fraction]
) -> None:
    view = VIEWS[name]
    suitable = {other: entry for other, entry in VIEWS.items() if network.kind in entry.kinds}
    if name not in suitable:
        raise InputError(
            f"the view '{name}' does not show a {network.kind} network. "
            f"Use {listed(suitable, 'or')}."
        )
    if len(temperatures) > 1 and "temperature" in view.options:
        raise InputError(f"temperature: the view '{name}' shows one. Draw each in turn.")
    if name == "page" and "slide" in given:
        raise InputError("slide: the page fits any screen by itself. Leave it out.")
    for option in given:
        accepted = {option, f"{option}s"}
        is_idle = option == "temperature" and not any(temperatures)
        if not is_idle and accepted.isdisjoint(COMMON_OPTIONS + view.options):
            takers = [other for other, entry in suitable.items() if accepted & set(entry.options)]
            remedy = f", or use the view {listed(takers, 'or')}" if takers else ""
            raise InputError(f"{option}: the view '{name}' does not take it. Leave it out{remedy}.")


def best_view(network: Network, options: Options) -> str:
    """Return the view that tells most about a network of this kind and size."""
    if options.axes is not None:
        return "region"
    match network:
        case Hopfield() | Bam() if options.recall_only and not network.symbols:
            return "patterns"
        case Hopfield() if not network.symbols:
            return _best_for_hopfield(network, options)
        case Bam() if network.size <= MAP.most:
            return "map"
        case Bam() if options.state is not None or options.run is not None:
            return "reach"
        case Continuous() if network.size == 2:
            return "portrait"
        case Maxnet() if options.state is not None or options.start is not None:
            return "maxnet"
        case Hamming():
            if network.shape:
                return "patterns"
        case Maxnet() if network.inputs or any("start" in q.arguments for q in options.questions):
            return "maxnet"
    return "network" if getattr(network, "size", 0) <= _LARGEST_NETWORK else "matrix"


def _best_for_hopfield(network: Hopfield, options: Options) -> str:
    if options.schedule is not None:
        return "annealing"
    if len(options.temperature) > 1:
        return "stationary"
    if len(network.free) <= MAP.most:
        return "map"
    if any(options.temperature):
        return "stationary"
    if options.run is not None:
        return "reach"
    if network.shape and not network.held:
        return "patterns"
    if options.state is not None:
        return "reach"
    if network.size <= _LARGEST_TREE and network.weights.is_symmetric:
        return "barriers"
    return "patterns" if network.patterns else "matrix"
