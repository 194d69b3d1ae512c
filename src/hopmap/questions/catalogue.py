"""Every ask, gathered from the modules of `hopmap.questions.asks`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from hopmap.errors import InputError, unknown
from hopmap.models.network import Network
from hopmap.notation.lists import plain_name
from hopmap.questions import asks
from hopmap.questions.entry import Ask


@cache
def every_ask() -> tuple[Ask, ...]:
    modules = (
        import_module(f"{asks.__name__}.{found.name}") for found in iter_modules(asks.__path__)
    )
    return tuple(sorted((ask for module in modules for ask in module.ASKS), key=lambda a: a.name))


@cache
def asks_for(kind: str) -> dict[str, Ask]:
    return {ask.name: ask for ask in every_ask() if kind in ask.networks}


def find_ask(name: object, network: Network) -> Ask:
    own, name = asks_for(network.kind), plain_name(name)
    if name in own:
        return own[name]
    if not any(ask.name == name for ask in every_ask()):
        raise unknown("ask", name, own if network.kind != "none" else asks_for("hopfield"))
    if network.kind == "none":
        raise InputError(f"{name} needs a network. Give a problem file, weights or patterns.")
    raise InputError(
        f"'{name}' cannot be asked of a {network.kind} network. Use one of: {', '.join(own)}."
    )
