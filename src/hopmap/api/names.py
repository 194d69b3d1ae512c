"""Where each public name lives."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

_HOMES = {
    "hopmap.errors": ("HopmapError", "InputError", "LimitError"),
    "hopmap.course.problems": ("load",),
    "hopmap.networks.network": ("Network",),
    "hopmap.exact.real": ("Real",),
    "hopmap.exact.states": ("State",),
    "hopmap.discrete.minima.classification": ("Minimum",),
    "hopmap.api.minima": ("minima", "unstable_patterns"),
    "hopmap.api.networks": ("Hopfield", "BAM", "Hamming", "Maxnet", "Continuous"),
    "hopmap.api.jobs": ("analyze", "check", "example", "explain", "transition_graph"),
    "hopmap.api.learning": ("learn", "compare_rules", "unlearn"),
    "hopmap.api.grading": ("grade",),
    "hopmap.figures.views": ("draw",),
    "hopmap.api.sheets": ("sheet", "exam"),
}


def lookup(name: str) -> Any:
    """Return the public object called `name`; ``__all__`` lists them."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    # "from hopmap import errors" asks here first, and must not load the catalogue.
    if name == "__all__" or not find_spec(f"hopmap.{name}"):
        from hopmap.api.asks import ask_function
        from hopmap.asks.catalogue import every_ask

        asks = {ask.name for ask in every_ask()}
        if name == "__all__":
            return sorted(asks.union(*_HOMES.values()))
        if name in asks:
            return ask_function(name)
    raise AttributeError(f"module 'hopmap' has no attribute '{name}'")
