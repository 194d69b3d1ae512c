"""Each ask of the catalogue as a Python function."""

from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, Signature
from typing import Any

from hopmap.asks.catalogue import asks_named, find_ask
from hopmap.asks.question import Problem, Question, evaluate, read_question
from hopmap.errors import InputError
from hopmap.networks.network import Network


def network_of(source: object) -> Network:
    """Return a network as it is, a problem's network, or no network for None."""
    if isinstance(source, Problem):
        return source.network
    if source is None or isinstance(source, Network):
        return source or Network()
    raise InputError(
        f"a {type(source).__name__} is not a network. Make one with hopmap.Hopfield or hopmap.load."
    )


def posed(network: Network, ask: str, values: Sequence[Any], keys: Mapping[str, Any]) -> Question:
    """Return the question for arguments given by position and by name."""
    names = [argument.name for argument in find_ask(ask, network).arguments]
    if len(values) > len(names):
        raise InputError(f"{ask} takes these arguments only: {', '.join(names) or 'the network'}.")
    return read_question({"ask": ask, **dict(zip(names, values, strict=False)), **keys}, network)


def ask_function(name: str) -> Callable[..., Any]:
    def ask(network: object = None, *values: Any, **keys: Any) -> Any:
        net = network_of(network)
        return evaluate(net, posed(net, name, values, keys)).value

    entries = asks_named(name)
    arguments = {a.name: a.help for entry in entries for a in entry.arguments}
    ask.__name__ = ask.__qualname__ = name
    ask.__doc__ = "\n".join(
        [
            *(f"{entry.summary} ({', '.join(entry.networks)})" for entry in entries),
            "",
            *(f"{argument}: {text}" for argument, text in arguments.items()),
            "Any convention, such as tie='on', may be given too.",
        ]
    )
    named = (Parameter(key, Parameter.POSITIONAL_OR_KEYWORD, default=None) for key in arguments)
    vars(ask)["__signature__"] = Signature(
        [
            Parameter("network", Parameter.POSITIONAL_OR_KEYWORD),
            *named,
            Parameter("conventions", Parameter.VAR_KEYWORD),
        ]
    )
    return ask
