"""The view `map`: every state at the height of its energy."""

from collections.abc import Sequence

from hopmap.discrete.unit_rule import ZERO
from hopmap.exact.states import State
from hopmap.figures.catalogue import LARGEST_MAP
from hopmap.figures.figure import Diagram, Graph
from hopmap.figures.frame import Captioned, framed
from hopmap.figures.graphs.dynamics import Dynamics
from hopmap.figures.graphs.landscape import landscapes
from hopmap.figures.graphs.roles import roles_of
from hopmap.figures.graphs.runs import given_run
from hopmap.figures.graphs.state_graph import StateGraph
from hopmap.figures.options import Options
from hopmap.limits import Limit
from hopmap.networks.network import Network

MAP = Limit(
    "The view 'map'",
    LARGEST_MAP,
    "units",
    "More would be a hairball: use the view 'barriers', or 'reach' with a start state.",
)
BAM_MAP = Limit(
    "The view 'map' of a BAM",
    4,
    "units in the smaller layer",
    "Use the view 'reach' with a start.",
)


def draw(network: Network, options: Options) -> Diagram:
    return Graph(framed(*frames(network, options)[0], options))


def frames(network: Network, options: Options) -> Sequence[Captioned]:
    """Return the map at each temperature of `options`, with the nodes in the same places."""
    dynamics = Dynamics.of(network)
    if dynamics.layers and dynamics.net.size > MAP.most:
        return _from_one_layer(dynamics, options)
    MAP.enforce(dynamics.net.size)
    return landscapes(StateGraph.of_every_state(dynamics, options))


def _from_one_layer(dynamics: Dynamics, options: Options) -> Sequence[Captioned]:
    """Return the map of a larger BAM: the runs from every state of its smaller layer."""
    net, (x, y) = dynamics.net, dynamics.layers
    BAM_MAP.enforce(min(x, y))
    turn, given = (0, "x") if x <= y else (1, "y")
    cues = [
        State(cue + "?" * y if x <= y else "?" * x + cue)
        for cue in net.units.every_state(min(x, y))
    ]
    moves = dynamics.reachable(cues, turn)
    states = sorted({state for step in moves for state in step})
    roles = roles_of(net, states, dynamics.cycling())
    graph = StateGraph(
        dynamics, options, states, {ZERO: moves}, roles, given_run(dynamics, options)
    )
    return landscapes(graph, [f"Shown: recall from every {given}."])
