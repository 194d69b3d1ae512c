"""How large a network is, whatever its kind."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from hopmap.asks.ask import Quantity, Trait, ask
from hopmap.asks.kinds import COUNT
from hopmap.errors import InputError
from hopmap.text.document import Block, Table
from hopmap.text.formula import answer, chain, math
from hopmap.text.message import say, together
from hopmap.text.values import Text

_MOST_UNITS_WITH_ALL_DIGITS = 64


class _Size(NamedTuple):
    """`layers` are the numbers of units. A direction counts apart unless `is_symmetric`."""

    layers: tuple[int, ...]
    is_symmetric: bool = True
    has_loops: bool = False

    @staticmethod
    def of(network: Any) -> "_Size":
        if network.kind == "maxnet":
            if network.competitors is None:
                raise InputError("the MAXNET has no size. Give it 'inputs', one for each unit.")
            return _Size((network.competitors,))
        weights = network.weights
        if network.size == sum(weights.shape):
            return _Size(weights.shape)
        return _Size((network.size,), weights.is_symmetric, weights.has_diagonal)

    @property
    def connections(self) -> int:
        size, *other = self.layers
        if other:
            return size * other[0]
        pairs = size * (size - 1) // (2 if self.is_symmetric else 1)
        return pairs + size if self.has_loops else pairs


def _terms(network: Any) -> Text:
    size = _Size.of(network)
    pairs = (
        say("A symmetric pair counts once.") if size.is_symmetric else say("Each direction counts.")
    )
    loops = say("Self-connections count too.") if size.has_loops else None
    return together(pairs, loops, say("A weight of 0 counts too."))


def _working(network: Any, count: int) -> Iterator[Block]:
    size = _Size.of(network)
    units, formula = sum(size.layers), math("N(N - 1)/2" if size.is_symmetric else "N(N - 1)")
    sides: list[object] = [math("{pairs} + N", pairs=formula) if size.has_loops else formula]
    if size.layers[1:]:
        sides = [math("{m}·{n}", m=size.layers[0], n=size.layers[1])]
    rows: list[list[object]] = [
        [say("units"), chain(math("N"), units)],
        [say("all connections"), chain(*sides, answer(count))],
    ]
    if network.kind == "maxnet":
        rows.append([say("parameters"), math("ε")])
    elif network.kind == "bam":
        rows.append([say("parameters"), count])
    else:
        total = chain(math("{count} + N", count=count), count + units)
        rows.append([say("parameters, with a threshold or bias for each unit"), total])
    if network.kind not in ("maxnet", "continuous"):
        units -= len(getattr(network, "held", ()))
        states = 2**units if units <= _MOST_UNITS_WITH_ALL_DIGITS else None
        rows.append([say("states"), chain(math("2^{n}", n=units), states)])
    yield Table(["", say("value")], rows)


@ask(
    COUNT,
    networks=("hopfield", "bam", "rbm", "maxnet", "continuous"),
    symbolic=True,
    gives=Quantity.CONNECTIONS,
    traits=(Trait.WITHOUT_WEIGHTS, Trait.WHOLE_NETWORK),
    wording=say("How many connections does the network have?"),
    terms=_terms,
    remark=_terms,
    working=_working,
)
def connections(network: Any) -> int:
    """Return the number of connections. A symmetric pair counts once, even if its weight is 0.

    The working gives the numbers of parameters and of states too.

    Examples
    --------
    >>> hopmap.connections(hopmap.Hopfield(units="binary", size=10))
    45
    """
    return _Size.of(network).connections
