"""Serves a site to this computer alone."""

from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import ClassVar

from hopmap.errors import InputError


class _Handler(SimpleHTTPRequestHandler):
    # Windows may have other types in its registry, and browsers insist on these.
    extensions_map: ClassVar = {".js": "text/javascript", ".wasm": "application/wasm"}  # type: ignore[misc]

    def handle(self) -> None:
        with suppress(ConnectionError):  # A tab was closed during a download.
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Keep the terminal quiet."""


def local_server(folder: Path, port: int = 0) -> ThreadingHTTPServer:
    """Return a server that is ready to serve. Port 0 is any that is free."""
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        raise InputError(
            f"port {port} cannot be used ({error.strerror}). Choose another with --port."
        ) from None
