"""One site with the bundled course, served under a sub-path, in one browser."""

import pytest

from hopmap.site.build import site_files
from tests.site.browsing import chromium, missing, served, write


def _require(*programs):
    if absent := missing(*programs):
        pytest.skip(f"the site's tests need `{absent}`, which is not on PATH")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The site's folder. Building it needs the registries once, and then only the cache."""
    _require("node", "npm")
    folder = tmp_path_factory.mktemp("server") / "a course"
    write(site_files([]), folder)
    return folder


@pytest.fixture(scope="session")
def address(site):
    with served(site) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    _require("chromium")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def _tab(browser, address):
    page = browser.new_context(viewport={"width": 1280, "height": 800}, locale="en").new_page()
    page.set_default_timeout(120_000)
    page.goto(address)
    page.wait_for_selector("html[data-python=started]")
    return page


@pytest.fixture
def visit(_tab, address):
    """Show a screen, as in ``visit("#check")``. A file's tests share the page, and its Python.

    The page must raise no error, and ask nothing of any other server.
    """
    trouble = []

    def note(event):
        if not getattr(event, "url", "").startswith((address, "blob:", "data:")):
            trouble.append(event)

    def show(fragment):
        _tab.goto(address + fragment)
        return _tab

    for event in ("pageerror", "request"):
        _tab.on(event, note)
    yield show
    for event in ("pageerror", "request"):
        _tab.remove_listener(event, note)
    assert not trouble
