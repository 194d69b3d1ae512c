"""Every ask, gathered from the modules of `hopmap.questions.asks`."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from hopmap.errors import InputError, unknown
from hopmap.models.network import Network
from hopmap.notation.lists import plain_name
from hopmap.questions import asks
from hopmap.questions.entry import Ask

# Only start-up time depends on this order; a module that is not named here is searched last.
_COMMONEST = ("states", "minima", "thermal", "endings")


def _entries(*first: str) -> Iterator[Ask]:
    """Import the modules one by one, starting with those of `first` that exist."""
    modules = [found.name for found in iter_modules(asks.__path__)]
    for module in dict.fromkeys([*first, *modules]):
        if module in modules:
            yield from import_module(f"{asks.__name__}.{module}").ASKS


@cache
def every_ask() -> tuple[Ask, ...]:
    return tuple(sorted(_entries(), key=lambda ask: ask.name))


@cache
def asks_for(kind: str) -> dict[str, Ask]:
    return {ask.name: ask for ask in every_ask() if kind in ask.networks}


def asks_named(name: str) -> list[Ask]:
    """Return the entries of one name, each for its kinds of network, the Hopfield net's first."""
    entries = (ask for ask in every_ask() if ask.name == name)
    return sorted(entries, key=lambda ask: "hopfield" not in ask.networks)


@cache
def _search(name: str, kind: str) -> Ask | None:
    entries = _entries(kind, *_COMMONEST)
    return next((ask for ask in entries if ask.name == name and kind in ask.networks), None)


def find_ask(name: object, network: Network) -> Ask:
    """Return the ask of that name for this network, importing no more asks than it takes."""
    name = plain_name(name)
    if found := _search(name, network.kind):
        return found
    own = asks_for(network.kind)
    if not asks_named(name):
        raise unknown("ask", name, own if network.kind != "none" else asks_for("hopfield"))
    if network.kind == "none":
        raise InputError(f"{name} needs a network. Give a problem file, weights or patterns.")
    raise InputError(
        f"'{name}' cannot be asked of a {network.kind} network. Use one of: {', '.join(own)}."
    )
