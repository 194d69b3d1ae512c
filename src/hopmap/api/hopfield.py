"""What Python users can get of a Hopfield net besides its asks."""

from typing import TYPE_CHECKING, Any

from hopmap.api.asks import network_of
from hopmap.api.types import NetworkLike, NumberLike
from hopmap.asks.arguments import read_temperature
from hopmap.discrete.minima import classification
from hopmap.discrete.minima.classification import Minimum, UnstablePattern
from hopmap.discrete.network import Hopfield
from hopmap.discrete.temperature.transitions import transition_graph as graph_of_transitions
from hopmap.errors import InputError, located
from hopmap.networks.build import vary

if TYPE_CHECKING:
    import networkx


def minima(source: NetworkLike, **conventions: Any) -> list[Minimum]:
    """Return every stable state with its classification, in binary order.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", patterns=["++-"])
    >>> [(str(minimum), str(minimum.description)) for minimum in hopmap.minima(net)]
    [('--+', 'negative of pattern 1'), ('++-', 'pattern 1')]
    """
    return classification.minima(_hopfield(source, conventions))


def unstable_patterns(source: NetworkLike, **conventions: Any) -> list[UnstablePattern]:
    """Return the patterns that an update can change, with the units that break each.

    Examples
    --------
    >>> net = hopmap.Hopfield(units="bipolar", weights={"w12": 1}, patterns=["++", "+-"])
    >>> [pattern.state for pattern in hopmap.unstable_patterns(net)]
    ['+-']
    """
    return classification.unstable_patterns(_hopfield(source, conventions))


def transition_graph(
    source: NetworkLike, temperature: NumberLike = 0, **conventions: Any
) -> "networkx.DiGraph":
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


def _hopfield(source: NetworkLike, conventions: dict[str, Any]) -> Hopfield:
    if not isinstance(network := vary(network_of(source), conventions), Hopfield):
        raise InputError(f"this needs a Hopfield net, but the network's kind is {network.kind}.")
    return network
