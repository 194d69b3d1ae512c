"""The view `reach`: the states that one start can reach at T = 0."""

from hopmap.errors import InputError, Limit, located
from hopmap.figures.figure import Diagram
from hopmap.figures.graphs.dynamics import Dynamics
from hopmap.figures.graphs.landscape import landscapes
from hopmap.figures.graphs.roles import Role, roles_of
from hopmap.figures.graphs.state_graph import StateGraph
from hopmap.figures.options import Options
from hopmap.figures.style import START
from hopmap.figures.wording import dots
from hopmap.models.firing import ZERO
from hopmap.models.network import Network
from hopmap.notation.states import read_state

_REMEDY = "Use the view 'patterns' for one run, or ask for 'absorption'."
REACH_UNITS = Limit("The view 'reach'", 144, "units", _REMEDY)
REACH = Limit(
    "The view 'reach'",
    48,
    "states",
    f"That would be a hairball. Start nearer to a pattern, or update sequentially. {_REMEDY}",
)


def draw(network: Network, options: Options) -> Diagram:
    dynamics = Dynamics.of(network)
    REACH_UNITS.enforce(dynamics.net.size)
    if options.state is None:
        raise InputError("the view 'reach' needs a start. Give it as 'state'.")
    with located("state"):
        start = read_state(options.state, dynamics.net.units, dynamics.net.size, extra="?")
    moves, reached = {}, {start}
    for step, move in dynamics.reachable(start):
        moves[step] = move
        reached.add(step[1])
        if len(reached) > REACH.most:
            raise REACH.error()
    roles = {start: Role(START, "start")} | roles_of(
        dynamics.net, sorted(reached), dynamics.cycling(start)
    )
    graph = StateGraph(dynamics, options, sorted(reached), {ZERO: moves}, roles, start)
    notes = [f"The states that can follow {dots(start) if len(start) <= 20 else 'the start'}."]
    notes += ["? is a missing entry, which counts as 0."] * (not start.is_complete)
    return Diagram(landscapes(graph, None if options.steps is None else start, notes)[0])
