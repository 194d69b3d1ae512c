"""hopmap under Pyodide: what differs there, and how the page calls it.

The worker calls `adapt` first, and then `reply` for each request. Nothing may import flint before
`adapt` has run, so this module imports the rest of hopmap only inside its functions.
"""

import json
import sys
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from importlib.util import find_spec, module_from_spec

from hopmap.errors import HopmapError

_ON_DEMAND = ("networkx", "sympy", "viz")
_FLINT_TYPES = ("arb", "arb_mat", "fmpq", "fmpq_mat", "fmpz", "fmpz_mat")
_FLINT_HOMES = {"ctx": "pyflint", "fmpz_mod_ctx": "types.fmpz_mod"}
_FLINT_HOMES |= {name: f"types.{name}" for name in _FLINT_TYPES}


def adapt() -> None:
    _load_flint_in_parts()

    from hopmap.figures.render import graphviz
    from hopmap.kernels import parallel
    from hopmap.text import style

    graphviz.run = _run_graphviz
    # The build leaves each compiled catalogue in place of its source.
    style.compiled_catalogue = lambda language: (style.CATALOGUES / f"{language}.po").read_bytes()
    parallel.one_blas_thread = nullcontext  # type: ignore[assignment]
    parallel.threads = partial(nullcontext, lambda function, items: list(map(function, items)))  # type: ignore[assignment]


def reply(request: str) -> str:
    """Call the function of a screen that a request names, such as ``practise.mark``.

    The reply has its ``value``, an ``error`` to show, or the pack that it ``needs`` first. No call
    relies on an earlier one, since cancelling starts Python afresh.
    """
    from hopmap.text.message import say
    from hopmap.text.style import Locale, Style
    from hopmap.text.values import as_text

    name, language, arguments = json.loads(request)
    screen, function = name.split(".")
    try:
        called = getattr(import_module(f"hopmap.site.{screen}"), function)
        return json.dumps({"value": called(language, **arguments)})
    except HopmapError as error:
        return json.dumps({"error": str(error)})
    except ModuleNotFoundError as error:
        if error.name in _ON_DEMAND:
            return json.dumps({"needs": error.name})
        refusal = say("The browser cannot do this job. Install hopmap to run it.")
    except MemoryError:
        refusal = say("The browser has too little memory for this job. Install hopmap to run it.")
    return json.dumps({"error": as_text(refusal, Style(locale=Locale(language)))})


def _run_graphviz(source: str, engine: str, format: str) -> bytes:
    """The worker provides the module ``viz`` once it is needed."""
    return str(import_module("viz").render(source, engine, format)).encode()


def _load_flint_in_parts() -> None:
    """Linking python-flint's forty modules takes a third of the start, and hopmap needs half."""
    spec = find_spec("flint")
    assert spec and spec.loader
    flint, loader = module_from_spec(spec), spec.loader

    def attribute(name: str) -> object:
        if name in _FLINT_HOMES:
            return getattr(import_module(f"flint.{_FLINT_HOMES[name]}"), name)
        if not name.startswith("__") or name == "__version__":  # SymPy wants all of it.
            del flint.__getattr__
            loader.exec_module(flint)
            return getattr(flint, name)
        raise AttributeError(name)

    vars(flint)["__getattr__"] = attribute
    sys.modules["flint"] = flint
    import_module("flint.pyflint")  # Its modules import each other, and this one must be first.
