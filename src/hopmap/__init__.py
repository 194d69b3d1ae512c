"""Exact answers about small associative networks.

>>> import hopmap
>>> net = hopmap.Hopfield(units="binary", weights={"w12": -1}, thresholds=[-0.5, -0.5])
>>> hopmap.transition(net, state="11", to="10")
Fraction(1, 2)
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"


# Names load on first use, so that the command's --help does not wait for NumPy.
def __getattr__(name: str) -> Any:
    if name.startswith("_") and name != "__all__":
        raise AttributeError(name)
    value = globals()[name] = import_module("hopmap.api.names").lookup(name)
    return value


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
