"""Networks with unknowns: making them, filling them in, and seeing them as a `Family`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from hopmap.discrete.design.family import Family, Values, free_family
from hopmap.discrete.design.forms import ONE, Form, unknowns
from hopmap.discrete.design.goal import HIDDEN_BITS
from hopmap.discrete.network import VECTORS, Hopfield
from hopmap.errors import InputError
from hopmap.exact.matrix import Matrix
from hopmap.exact.polynomial import Parameter, Polynomial, terms_of
from hopmap.exact.states import Coding, State
from hopmap.limits import Limit

FREE_UNITS = Limit(
    "A network of unknowns", 200, "units", "Give weights, or a learning rule such as projection."
)


def form_of(parameter: Parameter) -> Form:
    terms = terms_of(parameter).items()
    return {"".join(names): x.numerator if x.denominator == 1 else x for names, x in terms}


def parameter_of(form: Form) -> Parameter:
    return Polynomial.of(((name,) * (name != ONE), Fraction(x)) for name, x in form.items())


def values_of(state: State) -> Values:
    return tuple(state.values.tolist())


def state_of(values: Values, units: Coding) -> State:
    return units.state(value > 0 for value in values)


def family_of(network: Hopfield) -> Family:
    """Return the networks that `network` stands for. Biases and inputs join the thresholds."""
    weights = tuple(tuple(map(form_of, row)) for row in network.weights)
    thresholds = tuple(form_of(-offset) for offset in network.offsets)
    in_weights = set(unknowns(form for row in weights for form in row))
    names = sorted(network.symbols, key=lambda name: name not in in_weights)
    return Family(tuple(names), weights, thresholds, network.units.low)


def template_of(network: Hopfield, hidden: int | None = None) -> Hopfield:
    """Return `network` if it has unknowns, and otherwise the free one of its size and coding.

    `hidden` more units are added, whose parameters are unknown.
    """
    if not network.symbols:
        blank = replace(network, biases=(), inputs=(), constant=Fraction(0), recipe=None)
        weights, thresholds = free_parameters(network.size)
        network = replace(blank, weights=Matrix.of(weights), thresholds=tuple(thresholds))
    return _with_hidden(network, hidden) if hidden else network


def padded(states: Iterable[State], network: Hopfield) -> list[State]:
    """Return `states` with a ``?`` for each hidden unit that was added to `network`."""
    return [State(state.ljust(network.size, "?")) for state in states]


def _with_hidden(network: Hopfield, count: int) -> Hopfield:
    HIDDEN_BITS.enforce(count)
    size = network.size
    weights, thresholds = free_parameters(size + count)
    added = {str(x) for row in (*weights[size:], thresholds[size:]) for x in row}
    if taken := added.intersection(network.symbols):
        raise InputError(f"a hidden unit needs the name {min(taken)}. Rename that symbol.")
    for row, known in zip(weights, network.weights, strict=False):
        row[:size] = known
    return replace(
        network,
        weights=Matrix.of(weights),
        thresholds=(*network.thresholds, *thresholds[size:]),
        biases=network.biases + (Fraction(0),) * count,
        inputs=network.inputs + (Fraction(0),) * count,
        hidden=(*network.hidden, *range(size, size + count)),
        names=network.names and (*network.names, *(str(size + k + 1) for k in range(count))),
        patterns=(),
        shape=None,
    )


def filled(entry: Parameter, values: Mapping[str, Parameter]) -> Parameter:
    return entry.substitute(values) if isinstance(entry, Polynomial) else entry


def substituted(network: Hopfield, values: Mapping[str, Parameter]) -> Hopfield:
    """Return `network` with `values` for the unknowns that they name."""
    vectors: dict[str, Any] = {
        key: tuple(filled(entry, values) for entry in getattr(network, key)) for key in VECTORS
    }
    weights = Matrix.of([filled(entry, values) for entry in row] for row in network.weights)
    return replace(network, weights=weights, **vectors)


def free_parameters(size: int) -> tuple[list[list[Parameter]], list[Parameter]]:
    """Return the rows w12, ... and the thresholds t1, ... of a wholly unknown network."""
    FREE_UNITS.enforce(size)
    free = free_family(size, 0)
    *weights, thresholds = (
        list(map(parameter_of, row)) for row in (*free.weights, free.thresholds)
    )
    return weights, thresholds
