"""``hopmap draw``."""

from pathlib import Path
from typing import Any

import click

from hopmap.cli import options, sources
from hopmap.cli.output import save, tell
from hopmap.errors import located
from hopmap.figures.draw import draw
from hopmap.figures.options import VIEWS

_TEXT_OPTIONS = {
    "state": "Where a run or annealing starts; for 'recall' and 'stationary', the state to plot.",
    "start": "The starting values of a MAXNET, or the potentials of a continuous net.",
    "run": "A run to highlight: its first state, or all of them, as in 001,101,100.",
    "steps": "The number of updates of a run.",
    "seed": "Decides a run where chance would.",
    "schedule": "Temperatures and their steps, such as '2:10 1:10 0:5'.",
    "axes": "For 'region', the two parameters to vary, such as w12,t1.",
    "runs": "For 'recall' and 'load', estimate each point from so many runs.",
    "counts": "For 'load', the numbers of patterns, such as 5..30..5.",
    "flips": "For 'load', the bits that are flipped at the start.",
    "dilution": "For 'load', the probability that a pair of units loses its weight.",
    "labels": "exact (fractions and closed forms) or decimal.",
    "title": "Text above the figure.",
    "caption": "Text below the figure.",
}
# These views read no weights, so they need no network.
_LARGE = {"units": "bipolar", "size": "100"}
_STAND_INS = {"capacity": _LARGE, "load": _LARGE, "firing": {"size": "1"}}
_OF_RANDOM_NETWORKS = {"capacity": ("size",), "load": ("size", "activity")}


@click.command(
    "draw",
    cls=options.Command,
    epilog="\b\nViews:\n" + "\n".join(f"  {name:<11}{v.summary}" for name, v in VIEWS.items()),
)
@click.argument("file", required=False)
@options.outputs_option(".svg, .pdf, .png, .dot, .gv, .tex or .html")
@click.option("--view", help="What to draw; by default, what suits the network.")
@click.option(
    "-T", "--temperature", multiple=True, help="0 by default. Maps and curves take several."
)
@options.text_options(_TEXT_OPTIONS)
@click.option("--blank", is_flag=True, help="Leave the answers out, for students to fill in.")
@click.option("--true-scale", is_flag=True, help="Space the energy levels to scale.")
@click.option("--slide", is_flag=True, help="16:9, with large text and one footer line.")
@click.option("--loops", is_flag=True, help="On a map, draw staying as a loop.")
@click.option("--energies", is_flag=True, help="On a map, write the energy in each node.")
@click.option("--recall-only", is_flag=True, help="For 'patterns', show just the recall.")
@options.network_options("labels")
@options.shared("language", "decimal_comma", "digits", "force", "encoding")
def command(file: str | None, outputs: tuple[Path, ...], view: str | None, **keys: Any) -> None:
    """Draw the network in FILE, or one given by options.

    \b
      hopmap draw net.toml -T 0.25 -o map.svg -o map.tex
      hopmap draw --patterns ++-- +-+- --view cube -o cube.pdf
    """
    # `labels` is the view's. Under some views `size` and `activity` are too, for random networks.
    name = (view or "").lower()
    settings = {key: keys.pop(key) for key in ("labels", *_OF_RANDOM_NETWORKS.get(name, ()))}
    if file is None and not options.given(keys, options.NETWORK_OPTIONS.keys() - {"size", "units"}):
        keys = keys | _STAND_INS.get(name, {}) | options.given(keys)
    problem = sources.problem_from(file, keys, keys["state"] or keys["run"])
    if keys["state"]:
        keys["state"] = sources.state_from(keys["state"], problem.network, keys["encoding"])
    settings |= options.given(keys, keys.keys() - {*options.NETWORK_OPTIONS, "force", "encoding"})
    views = {path: _view_for(path, view) for path in outputs}
    with sources.in_file(file):
        figures = {each: draw(problem, each, **settings) for each in dict.fromkeys(views.values())}
    contents = {}
    for path, each in views.items():
        with located(path):
            contents[path] = figures[each].render(path.suffix)
    save(contents, problem.inputs, keys["force"])
    if keys["slide"]:
        for figure in figures.values():
            tell(figure.description)


def _view_for(path: Path, view: str | None) -> str | None:
    """The web page is the map, made interactive."""
    return "page" if path.suffix.lower() == ".html" and view in (None, "map") else view
