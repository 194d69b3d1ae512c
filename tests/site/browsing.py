"""Serving a site and opening a browser, for tests and benchmarks."""

import shutil
from contextlib import contextmanager
from threading import Thread
from urllib.parse import quote

from playwright.sync_api import expect, sync_playwright

from hopmap.site.build import local_server

expect.set_options(timeout=60_000)  # Only a failing test waits this long.


def missing(*programs):
    return next((program for program in programs if not shutil.which(program)), None)


def write(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@contextmanager
def served(folder):
    """Yield the address of a site, which is a sub-path of its server."""
    with local_server(folder.parent) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{quote(folder.name)}/"
        finally:
            server.shutdown()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()
