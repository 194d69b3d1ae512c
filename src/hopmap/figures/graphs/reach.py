"""The view `reach`: the states that one start can reach at T = 0."""

from hopmap.discrete.unit_rule import ZERO
from hopmap.errors import InputError
from hopmap.figures.figure import Diagram, Graph
from hopmap.figures.frame import framed
from hopmap.figures.graphs.dynamics import Dynamics
from hopmap.figures.graphs.landscape import landscapes
from hopmap.figures.graphs.roles import Role, roles_of
from hopmap.figures.graphs.runs import given_run
from hopmap.figures.graphs.state_graph import StateGraph
from hopmap.figures.options import Options
from hopmap.figures.style import START
from hopmap.figures.wording import dots
from hopmap.networks.network import Network


def draw(network: Network, options: Options) -> Diagram:
    dynamics = Dynamics.of(network)
    if not (run := given_run(dynamics, options)):
        raise InputError("the view 'reach' needs a start. Give it as 'state'.")
    start = run[0]
    moves = dynamics.reachable([start])
    states = sorted({state for step in moves for state in step})
    roles = {start: Role(START, "start")} | roles_of(dynamics.net, states, dynamics.cycling(start))
    shows_run = options.run is not None or options.sampling
    graph = StateGraph(dynamics, options, states, {ZERO: moves}, roles, run if shows_run else ())
    notes = [f"The states that can follow {dots(start) if len(start) <= 20 else 'the start'}."]
    return Graph(framed(*landscapes(graph, notes)[0], options))
