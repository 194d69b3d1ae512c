"""Exact answers about small associative networks.

Make a network with `Hopfield`, `BAM`, `RBM`, `Hamming`, `Maxnet` or `Continuous`, or `load` a
file. Each ask, such as `energy` or `stable_states`, is a function of it. `check` judges an answer,
`explain` shows the working, `draw` makes a figure, and `sheet`, `exam` and `grade` run an exam.

>>> import hopmap
>>> net = hopmap.Hopfield(units="binary", weights={"w12": -1}, thresholds=[-0.5, -0.5])
>>> hopmap.transition(net, state="11", to="10")
Fraction(1, 2)
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

__version__ = "0.1.0"

# A name loads on first use, so that the command's --help does not wait for NumPy. Editors and
# type checkers read __init__.pyi, which is generated from this table and from the asks.
_HOMES = {
    "errors": ("HopmapError", "InputError", "LimitError"),
    "exact.real": ("Real",),
    "exact.states": ("State",),
    "networks.network": ("Network",),
    "asks.estimates": ("Estimate",),
    "asks.question": ("Problem", "ProblemSet"),
    "discrete.minima.classification": ("Minimum",),
    "figures.draw": ("draw",),
    "course.problems": ("load",),
    "api.networks": ("Hopfield", "BAM", "RBM", "Hamming", "Maxnet", "Continuous"),
    "api.jobs": (
        *("analyze", "check", "example", "explain"),
        *("minima", "unstable_patterns", "transition_graph"),
    ),
    "api.learning": ("learn", "compare_rules", "unlearn"),
    "api.sheets": ("sheet", "exam"),
    "api.grading": ("grade",),
}


def __getattr__(name: str) -> Any:
    homes = (module for module, names in _HOMES.items() if name in names)
    if home := next(homes, None):
        value = getattr(import_module(f"hopmap.{home}"), name)
    elif name == "__all__":
        value = sorted(import_module("hopmap.api.asks").ask_names().union(*_HOMES.values()))
    # "from hopmap import limits" asks here first, and must not load the catalogue.
    elif name.isidentifier() and name[0] != "_" and not find_spec(f"hopmap.{name}"):
        value = import_module("hopmap.api.asks").public_function(name)
    else:
        raise AttributeError(f"module 'hopmap' has no attribute '{name}'")
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return ["__version__", *__getattr__("__all__")]
