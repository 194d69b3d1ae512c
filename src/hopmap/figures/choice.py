"""The view that is drawn if none is asked for."""

from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.maxnet.network import Maxnet
from hopmap.continuous.network import Continuous
from hopmap.discrete.bam.network import Bam
from hopmap.discrete.network import Hopfield
from hopmap.figures.catalogue import LARGEST_MAP, LARGEST_TREE
from hopmap.figures.options import Options
from hopmap.networks.network import Network

_LARGEST_NETWORK = 12


def best_view(network: Network, options: Options) -> str:
    """Return the view that tells most about a network of this kind and size."""
    if isinstance(network, Bam):
        if network.size <= LARGEST_MAP:
            return "map"
        if options.state is not None or options.run is not None:
            return "reach"
    if isinstance(network, Hopfield) and not network.symbols:
        return _best_for_hopfield(network, options)
    if isinstance(network, Continuous) and network.size == 2:
        return "portrait"
    if isinstance(network, Maxnet) and (chart := _best_for_competition(network, options)):
        return chart
    return "network" if getattr(network, "size", 0) <= _LARGEST_NETWORK else "matrix"


def _best_for_competition(network: Maxnet, options: Options) -> str | None:
    if options.state is not None or options.start is not None:
        return "maxnet"
    if isinstance(network, Hamming):
        return "patterns" if network.shape else None
    has_start = network.inputs or any("start" in q.arguments for q in options.questions)
    return "maxnet" if has_start else None


def _best_for_hopfield(network: Hopfield, options: Options) -> str:
    if options.schedule is not None:
        return "annealing"
    if len(options.temperature) > 1:
        return "stationary"
    if network.size <= LARGEST_MAP:
        return "map"
    if any(options.temperature):
        return "stationary"
    if options.run is not None:
        return "reach"
    if network.shape:
        return "patterns"
    if options.state is not None:
        return "reach"
    if network.size <= LARGEST_TREE and network.weights.is_symmetric:
        return "barriers"
    return "patterns" if network.patterns else "matrix"
