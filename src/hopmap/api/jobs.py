"""The commands' jobs as Python functions."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hopmap.api.asks import network_of, posed
from hopmap.asks.arguments import read_temperature
from hopmap.asks.question import Problem, evaluate
from hopmap.asks.report import Request, analysis_report
from hopmap.course.examples import example_path
from hopmap.course.problems import load
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature import transitions
from hopmap.errors import InputError, located
from hopmap.marking.report import Checked, check_problem
from hopmap.networks.build import vary
from hopmap.read.lists import read_items
from hopmap.text.document import Document, Paragraph


class Checks(list[Checked]):
    """A problem's results. It is true only if there are some, and all pass."""

    def __bool__(self) -> bool:
        return len(self) > 0 and all(self)


def example(name: str) -> Problem:
    """Return one of the bundled problems, which ``hopmap example`` lists."""
    return load(example_path(name))


def analyze(
    source: object, temperatures: Iterable[object] = (), digits: int | None = None
) -> Document:
    """Return the report of ``hopmap analyze`` on a network or a problem."""
    problem = source if isinstance(source, Problem) else Problem(network=network_of(source))
    with located("temperatures"):
        request = Request.of(problem, map(read_temperature, read_items(temperatures)), digits)
    return Document(analysis_report(problem, request))


def check(source: object, ask: str | None = None, **keys: Any) -> Checked | Checks:
    """Check every question of a problem or a file, or one `ask` with its `answer`.

    The result is true only if every answer is right.
    """
    problem = load(source) if isinstance(source, str | Path) else source
    if ask is None and isinstance(problem, Problem):
        return Checks(check_problem(problem))
    if ask is None:
        raise InputError("name the ask, as in check(net, 'energy', state='011', answer=0).")
    network = network_of(problem)
    return Checked.of(evaluate(network, posed(network, ask, (), keys)))


def explain(source: object, ask: str, *, digits: int | None = None, **keys: Any) -> Document:
    """Return the working of an ask, its value, and the conventions that it rests on."""
    network = network_of(source)
    truth = evaluate(network, posed(network, ask, (), keys), explain=True, digits=digits)
    return Document([*Checked.of(truth).blocks(digits), Paragraph(truth.statement)])


def transition_graph(source: object, temperature: object = 0, **conventions: Any) -> Any:
    """Return a ``networkx.DiGraph`` of the states, with an edge for each possible transition.

    Nodes have `energy` and `stable`. An edge's exact `probability` is also its `weight`.
    """
    if not isinstance(network := vary(network_of(source), conventions), Hopfield):
        raise InputError(f"a {network.kind} network has no transition graph. Use a Hopfield net.")
    with located("temperature"):
        temperature = read_temperature(temperature)
    return transitions.transition_graph(network, temperature)
