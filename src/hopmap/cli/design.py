"""``hopmap design``."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from hopmap.asks.catalogue import find_ask
from hopmap.asks.question import Problem, Question
from hopmap.cli import options, sources
from hopmap.cli.output import save, show, tell
from hopmap.course.problems import problem_text
from hopmap.discrete.design.asks import PATTERNS, UNSTABLE
from hopmap.discrete.design.family import template_of
from hopmap.discrete.design.reading import with_fixed
from hopmap.discrete.design.report import design_report
from hopmap.discrete.design.results import Impossible, design_for
from hopmap.discrete.design.search import Goal
from hopmap.discrete.network import Hopfield
from hopmap.errors import InputError, located

_OPTIONS = {
    key: (options.NETWORK_OPTIONS | options.CONVENTION_OPTIONS)[key]
    for key in ("patterns", "units", "shape", "tie", "strict", "energy_form")
}


@click.command("design", cls=options.Command)
@click.argument("words", nargs=-1, metavar="[FILE] [PATTERN]...")
@click.option("--only", is_flag=True, help="Allow no other stable state.")
@click.option("--unstable", multiple=True, metavar="STATE...", help=UNSTABLE.help)
@click.option(
    "--hidden",
    type=click.IntRange(0),
    metavar="K",
    help="Add K hidden units; find their bits.",
)
@click.option(
    "--fix",
    multiple=True,
    metavar="NAME=VALUE",
    help="Fix, remove or tie unknowns, as in 'w12=0.5 w13=0 t2=t1'.",
)
@click.option("--zero-thresholds", is_flag=True, help="Fix every threshold at 0.")
@click.option("--margin", is_flag=True, help="Maximise the margin; by default, small integers.")
@options.text_options(_OPTIONS)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="Write the network as a problem file."
)
@options.shared("format", "language", "force", "encoding")
def command(words: tuple[str, ...], output: Path | None, format: str, **keys: Any) -> None:
    """Find weights under which the patterns are stable, or prove that there are none.

    A problem FILE gives the patterns, or a network with unknowns, or both.

    \b
      hopmap design 010 111 --only -o net.toml
      hopmap design -++ +-- --zero-thresholds
      hopmap design 000 011 101 110 --hidden 1
    """
    demands = {key: keys.pop(key) for key in ("only", "hidden", "margin")}
    problem, stated = _problem(words, options.given(keys))
    if not isinstance(network := problem.network, Hopfield):
        raise InputError(f"a {network.kind} network cannot be designed. Use a Hopfield net.")
    stated |= {key: value for key, value in demands.items() if value}
    asked = find_ask("design", network).read_arguments(stated, network)
    goal = _goal(network, asked, keys)
    result = design_for(goal, widest_margin=asked.get("margin", False))
    show(design_report(goal, result, problem.locale), format)
    if isinstance(result, Impossible):
        tell(f"Nothing was written to {output}." if output else "")
        raise click.exceptions.Exit(1)
    if output:
        save({output: problem_text(Problem(network=result.network))}, problem.inputs, keys["force"])


def _goal(network: Hopfield, asked: dict[str, Any], keys: dict[str, Any]) -> Goal:
    """Return what the arguments of the ask demand, under the options that only the command has."""
    template = template_of(network, asked.get("hidden"))
    if keys["zero_thresholds"]:
        template = replace(template, thresholds=(), biases=())
    if keys["fix"]:
        with located("--fix"):
            template = with_fixed(template, "; ".join(keys["fix"]))
    with located("unstable"):
        unwanted = [state for raw in keys["unstable"] for state in UNSTABLE.read(raw, template)]
    patterns = asked.get("patterns", network.patterns)
    return Goal(template, patterns, asked.get("only", False), unwanted or asked.get("unstable", ()))


def _problem(words: tuple[str, ...], keys: dict[str, Any]) -> tuple[Problem, dict[str, Any]]:
    """Return the problem, and the patterns and other demands of the command line or the file."""
    file = words[0] if words and sources.is_problem(words[0]) else None
    typed = "; ".join([*words[bool(file) :], *filter(None, [keys.pop("patterns", None)])])
    if not (file or typed):
        raise InputError("there are no patterns. Name them, as in: hopmap design 010 111.")
    if file is None:
        return sources.problem_from(None, keys | {"patterns": typed}), {}
    problem = sources.problem_from(file, keys)
    asked = (question.arguments for question in problem.questions if _is_design(question, problem))
    return problem, {"patterns": typed} if typed else dict(next(asked, {}))


def _is_design(question: Question, problem: Problem) -> bool:
    return PATTERNS in find_ask(question.ask, problem.network).arguments
