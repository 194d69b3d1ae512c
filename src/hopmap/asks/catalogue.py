"""Every ask, gathered from the `asks` module of each subject."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from hopmap.asks.ask import Ask
from hopmap.errors import InputError, unknown
from hopmap.networks.build import DEFAULT_KIND, KINDS
from hopmap.networks.network import Network
from hopmap.read.lists import plain_name

# Only start-up time depends on this order, in which the commonest come first.
_DISCRETE_SUBJECTS = ("dynamics", "minima", "temperature", "learning", "design", "objectives")
_PACKAGES = (*(f"hopmap.discrete.{name}" for name in _DISCRETE_SUBJECTS), *KINDS.values())


def _entries(*first: str) -> Iterator[Ask]:
    """Import each package's asks in turn, starting with the packages `first`."""
    for package in dict.fromkeys([*first, *_PACKAGES]):
        for module in iter_modules(import_module(package).__path__):
            if module.name in ("asks", "ending_asks"):
                yield from import_module(f"{package}.{module.name}").ASKS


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
    entries = _entries(KINDS.get(kind, KINDS[DEFAULT_KIND]))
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
