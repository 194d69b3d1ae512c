"""What the worker calls. Requests and replies are JSON.

A request names a `served` function, such as ``practise.mark``, with its arguments and the page's
language. The reply has its ``value``, an ``error`` to show, or the pack that it ``needs`` first.
No call relies on an earlier one, since cancelling starts Python afresh.
"""

import json
from collections.abc import Callable
from importlib import import_module
from typing import TypeVar

from hopmap.errors import HopmapError
from hopmap.text.message import say
from hopmap.text.style import Locale, Style
from hopmap.text.values import as_text

Function = TypeVar("Function", bound=Callable[..., object])

_ON_DEMAND = ("networkx", "sympy", "viz")
_SERVED: dict[str, Callable[..., object]] = {}


def served(function: Function) -> Function:
    """Let the page call a function of a screen. It takes `language` first, and returns JSON."""
    _SERVED[f"{function.__module__.rpartition('.')[2]}.{function.__name__}"] = function
    return function


def reply(request: str) -> str:
    name, language, arguments = json.loads(request)
    try:
        import_module(f"hopmap.site.screens.{name.partition('.')[0]}")
        return json.dumps({"value": _SERVED[name](language, **arguments)})
    except HopmapError as error:
        return json.dumps({"error": str(error)})
    except ModuleNotFoundError as error:
        if error.name in _ON_DEMAND:
            return json.dumps({"needs": error.name})
        refusal = say("The browser cannot do this job. Install hopmap to run it.")
    except MemoryError:
        refusal = say("The browser has too little memory for this job. Install hopmap to run it.")
    return json.dumps({"error": as_text(refusal, Style(locale=Locale(language)))})
