"""The view `map`: every state at the height of its energy."""

from collections.abc import Sequence

from hopmap.errors import Limit
from hopmap.figures.figure import Diagram
from hopmap.figures.geometry import Drawing
from hopmap.figures.graphs.dynamics import Dynamics
from hopmap.figures.graphs.landscape import landscapes
from hopmap.figures.graphs.state_graph import StateGraph
from hopmap.figures.options import Options
from hopmap.figures.view import LARGEST_MAP
from hopmap.models.network import Network

MAP = Limit(
    "The view 'map'",
    LARGEST_MAP,
    "units",
    "More would be a hairball: use the view 'barriers', or 'reach' with a start state.",
)


def draw(network: Network, options: Options) -> Diagram:
    return Diagram(frames(network, options)[0])


def frames(network: Network, options: Options) -> Sequence[Drawing]:
    """Return the map at each temperature of `options`, with the nodes in the same places."""
    dynamics = Dynamics.of(network)
    MAP.enforce(dynamics.net.size)
    return landscapes(StateGraph.of_every_state(dynamics, options), options.state)
