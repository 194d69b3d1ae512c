"""The asks about the first layer of a Hamming net."""

from fractions import Fraction

from hopmap.asks.arguments import PROBE, WHOLE_STATE
from hopmap.asks.ask import Quantity, ask
from hopmap.asks.compounds import MATRIX, STATES, ListOf
from hopmap.asks.kinds import COUNT, NUMBER
from hopmap.competitive.hamming import working
from hopmap.competitive.hamming.network import Hamming
from hopmap.competitive.hamming.regions import distances_from, tied_inputs, won_by
from hopmap.competitive.maxnet.asks import RIVAL
from hopmap.competitive.maxnet.kinds import WINNER, Regions
from hopmap.competitive.maxnet.winner import Tie, Winner, outcome
from hopmap.exact.matrix import Matrix
from hopmap.exact.states import State
from hopmap.kernels.nearest import nearest_counts
from hopmap.text.message import say
from hopmap.text.values import Text

_HAMMING = ("hamming",)


def _cap_remark(network: Hamming, **_: object) -> Text | None:
    return None if network.cap is None else say("This goes by the distances, before the cap.")


@ask(
    MATRIX,
    networks=_HAMMING,
    conventions=("score",),
    gives=Quantity.WEIGHTS,
    wording=say("Give the weights of the first layer."),
    terms=say("Give a row to each pattern."),
    working=working.first_layer,
)
def weights(network: Hamming) -> Matrix:
    """Return the first layer's weights, a row for each pattern.

    Examples
    --------
    >>> hopmap.weights(hopmap.Hamming(units="bipolar", patterns=["+--"]))
    [[1/2, -1/2, -1/2]]
    """
    return network.weights


@ask(
    ListOf(NUMBER),
    networks=_HAMMING,
    conventions=("score",),
    wording=say("Give the biases of the first layer."),
    working=working.first_layer,
)
def biases(network: Hamming) -> list[Fraction]:
    """Return the first layer's biases.

    Examples
    --------
    >>> hopmap.biases(hopmap.Hamming(units="bipolar", patterns=["+--"]))
    [Fraction(3, 2)]
    """
    return list(network.biases)


@ask(
    ListOf(NUMBER),
    PROBE,
    networks=_HAMMING,
    conventions=("score",),
    gives=Quantity.SCORES,
    wording=say("Compute each pattern's score for the input {state}."),
    working=working.scores,
)
def scores(network: Hamming, state: State) -> list[Fraction]:
    """Return the first layer's output W·x + b.

    Examples
    --------
    >>> hopmap.scores(hopmap.Hamming(units="bipolar", patterns=["+--", "++-"]), "---")
    [Fraction(2, 1), Fraction(1, 1)]
    """
    return list(network.scores(state))


@ask(
    ListOf(COUNT),
    WHOLE_STATE,
    networks=_HAMMING,
    wording=say("Give the Hamming distance from {state} to each pattern."),
    working=working.distances,
)
def distances(network: Hamming, state: State) -> list[int]:
    """Return the Hamming distance from a state to each pattern.

    Examples
    --------
    >>> hopmap.distances(hopmap.Hamming(units="bipolar", patterns=["+--", "++-"]), "---")
    [1, 2]
    """
    return distances_from(network, state)


@ask(
    Regions(WINNER, say("winner"), NUMBER),
    networks=_HAMMING,
    wording=say("How many of all inputs are nearest to each pattern, and how many give a tie?"),
    remark=_cap_remark,
    working=working.inputs,
)
def regions(network: Hamming) -> dict[Winner | Tie, int]:
    """Return how many of all inputs go to each pattern, and how many to each tie.

    Examples
    --------
    >>> hopmap.regions(hopmap.Hamming(units="binary", patterns=["00", "11"]))
    {1: 1, 2: 1, tie (1, 2): 2}
    """
    counts = nearest_counts(network.signs > 0)
    ordered = sorted(counts, key=lambda units: (len(units), units))
    return {outcome(network, units): counts[units] for units in ordered}


@ask(
    STATES,
    RIVAL,
    networks=_HAMMING,
    wording=say("Which inputs are nearer to the pattern of unit {unit} than to any other?"),
    remark=_cap_remark,
    working=working.inputs,
)
def region(network: Hamming, unit: int) -> list[State]:
    """Return the inputs that are nearer to one pattern than to any other.

    Examples
    --------
    >>> hopmap.region(hopmap.Hamming(units="binary", patterns=["000", "111"]), unit=1)
    ['000', '001', '010', '100']
    """
    return won_by(network, unit)


@ask(
    STATES,
    networks=_HAMMING,
    wording=say("Which inputs have no single nearest pattern?"),
    remark=_cap_remark,
    working=working.inputs,
)
def ties(network: Hamming) -> list[State]:
    """Return the inputs that have no single nearest pattern.

    Examples
    --------
    >>> hopmap.ties(hopmap.Hamming(units="binary", patterns=["00", "11"]))
    ['01', '10']
    """
    return tied_inputs(network)


@ask(
    COUNT,
    networks=_HAMMING,
    wording=say("How many connections does the network have?"),
    terms=say("Count those of the first layer, and those from each MAXNET unit to each other one."),
    working=working.connections,
)
def connections(network: Hamming) -> int:
    """Return the number of connections, N·M + M(M − 1). Its working compares with a Hopfield net.

    Examples
    --------
    >>> hopmap.connections(hopmap.Hamming(units="binary", patterns=["000", "111"]))
    8
    """
    return network.competitors * (network.size + network.competitors - 1)
