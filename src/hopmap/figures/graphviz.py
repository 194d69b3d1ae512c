"""Runs Graphviz. Where it runs another way, as in a browser, only `run` is replaced."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hopmap.errors import HopmapError


class NoGraphvizError(HopmapError):
    """The pygraphviz wheel does not load, as in a slim Linux container."""


def run(source: str, engine: str, format: str) -> bytes:
    """Return the DOT `source`, laid out by an `engine` such as ``dot``, in a `format`."""
    try:
        import pygraphviz
    except ImportError as error:
        raise NoGraphvizError(
            f"Graphviz does not load ({error}), so graphs can be saved only as .dot or .gv. "
            "Install pygraphviz with pip and, on Debian or Ubuntu, run: "
            "apt install libglib2.0-0 libx11-6 libxext6 libxrender1 libexpat1"
        ) from None
    with _silenced():
        return bytes(pygraphviz.AGraph(string=source).draw(format=format, prog=engine))


def require() -> None:
    """Raise `NoGraphvizError` unless Graphviz runs."""
    run("graph {}", "dot", "plain")


def is_available() -> bool:
    try:
        require()
    except NoGraphvizError:
        return False
    return True


@contextmanager
def _silenced() -> Iterator[None]:
    """The wheel's Fontconfig complains of the machine's font settings, which we do not use."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
