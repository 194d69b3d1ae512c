"""What Python users can do with a network or a problem, besides its asks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, overload

from hopmap.api.asks import NumberLike, posed
from hopmap.api.sources import ProblemLike, Source, one_problem, opened
from hopmap.asks.arguments import read_digits, read_temperature
from hopmap.asks.question import Problem, ProblemSet, evaluate
from hopmap.asks.report import Request, analysis_report
from hopmap.course.problems import example_path, load
from hopmap.discrete.minima import classification
from hopmap.discrete.minima.classification import Minimum, UnstablePattern
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.steps import transition_graph as graph_of_transitions
from hopmap.errors import InputError, located
from hopmap.marking.report import Checked, check_problem, check_report
from hopmap.networks.build import vary
from hopmap.networks.network import Network
from hopmap.text.document import Block, Paragraph
from hopmap.text.formats import Displayed, Document

if TYPE_CHECKING:
    import networkx


class Checks(list[Checked], Displayed):
    """A problem's results, shown as by ``hopmap check``. True if there are some, and all pass."""

    def __init__(self, source: Problem | ProblemSet) -> None:
        super().__init__(check_problem(source))
        self._source = source

    def blocks(self) -> Sequence[Block]:
        name = self._source.inputs[0].name if self._source.inputs else ""
        return check_report(name, self._source, self, digits=None)

    def __repr__(self) -> str:
        return repr(Document(self.blocks()))

    def __bool__(self) -> bool:
        return len(self) > 0 and all(self)


def example(name: str) -> Problem | ProblemSet:
    """Return one of the bundled problems, which ``hopmap example`` lists.

    Examples
    --------
    >>> hopmap.example("three-units-three-temperatures").network.size
    3
    """
    return load(example_path(name))


def analyze(
    source: Source,
    temperatures: Iterable[NumberLike] | NumberLike = (),
    digits: int | None = None,
    *,
    language: str | None = None,
    **conventions: Any,
) -> Document:
    """Return the report of ``hopmap analyze`` on a network, a problem or a file.

    Examples
    --------
    >>> report = hopmap.analyze(hopmap.Hopfield(units="bipolar", patterns=["++-"]), [0, 1])
    >>> "Stable states" in report.render("markdown")
    True
    """
    problem = one_problem(source).written_in(language)
    problem = replace(problem, network=vary(problem.network, conventions))
    request = Request.of(problem, temperatures, digits)
    return Document(analysis_report(problem, request), request.style)


@overload
def check(source: ProblemLike) -> Checks: ...
@overload
def check(source: Source, ask: str, **keys: Any) -> Checked: ...
def check(source: Source, ask: str | None = None, **keys: Any) -> Checked | Checks:
    """Check every question of a problem or a file, or one `ask` with its `answer`.

    `keys` are those of a ``[[question]]``. A result has `value`, `verdict`, `causes` and `notes`,
    and is true only if the answer is right.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", weights={"w12": 0.1})
    >>> result = hopmap.check(net, "energy", state="++", answer="-0,2")
    >>> print(bool(result), result.verdict, result.causes[0])
    False wrong energy-no-half
    """
    if ask is not None:
        network = one_problem(source).network
        return Checked.of(evaluate(network, posed(network, ask, keys)))
    if source is None or isinstance(source, Network):
        raise InputError("name the ask, as in check(net, 'energy', state='011', answer=0).")
    if keys:
        raise InputError(f"'{next(iter(keys))}' belongs to one question. Name its ask too.")
    return Checks(opened(source))


def explain(
    source: Source,
    ask: str,
    *,
    digits: int | None = None,
    language: str | None = None,
    **keys: Any,
) -> Document:
    """Return the working of an ask, its value, and the conventions that it rests on.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", weights={"w12": 1})
    >>> "<math" in hopmap.explain(net, "energy", state="+-").render("html")
    True
    """
    problem = one_problem(source).written_in(language)
    network, locale, digits = problem.network, problem.locale, read_digits(digits)
    truth = evaluate(network, posed(network, ask, keys), explain=True, digits=digits, locale=locale)
    blocks = [*Checked.of(truth, locale).blocks(digits), Paragraph(truth.stated)]
    return Document(blocks, truth.style(digits, locale))


def minima(source: Source, **conventions: Any) -> list[Minimum]:
    """Return every stable state with its classification, in binary order.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", patterns=["++-"])
    >>> [(str(minimum), str(minimum.description)) for minimum in hopmap.minima(net)]
    [('--+', 'negative of pattern 1'), ('++-', 'pattern 1')]
    """
    return classification.minima(_hopfield(source, conventions))


def unstable_patterns(source: Source, **conventions: Any) -> list[UnstablePattern]:
    """Return the patterns that an update can change, with the units that break each.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", weights={"w12": 1}, patterns=["++", "+-"])
    >>> [pattern.state for pattern in hopmap.unstable_patterns(net)]
    ['+-']
    """
    return classification.unstable_patterns(_hopfield(source, conventions))


def transition_graph(
    source: Source, temperature: NumberLike = 0, **conventions: Any
) -> networkx.DiGraph:
    """Return the graph of all states, with an edge for each possible transition.

    Nodes have `energy` and `stable`. An edge's exact `probability` is also its `weight`.

    Examples
    --------
    >>> graph = hopmap.transition_graph(hopmap.Hopfield(units="bipolar", weights={"w12": 1}))
    >>> graph.edges["+-", "++"]["probability"]
    Fraction(1, 2)
    """
    network = _hopfield(source, conventions)
    with located("temperature"):
        chosen = read_temperature(temperature)
    graph = graph_of_transitions(network.free_part(), chosen)
    if not network.held:
        return graph
    import networkx

    return networkx.relabel_nodes(graph, network.widened)


def _hopfield(source: Source, conventions: dict[str, Any]) -> Hopfield:
    network = vary(one_problem(source).network, conventions)
    if not isinstance(network, Hopfield):
        raise InputError(f"this needs a Hopfield net, but the network's kind is {network.kind}.")
    return network
