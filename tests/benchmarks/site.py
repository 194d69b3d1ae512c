"""A first visit to the site, served locally, in a browser with an empty cache."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from hopmap.site.build import site_files
from tests.benchmarks.harness import Row, figure
from tests.site.browsing import chromium, served, write

VISITS = 3
THINKING_SECONDS = 4
"""A student reads a problem for at least this long. Its next numbers are made meanwhile."""

_TIMED_CLICK = """([button, sign, isWanted]) => new Promise((resolve) => {
    const start = performance.now();
    new MutationObserver(() => {
        if (Boolean(document.querySelector(sign)) === isWanted) {
            resolve((performance.now() - start) / 1000);
        }
    }).observe(document.body, { subtree: true, childList: true });
    document.querySelector(button).click();
})"""


def _visit(browser, address, files):
    """Return the seconds to the problem, the first verdict, a later one and new numbers, and MB."""
    context, fetched = browser.new_context(locale="en"), set()
    context.on("request", lambda x: x.service_worker or fetched.add(x.url.removeprefix(address)))
    page = context.new_page()
    page.set_default_timeout(120_000)

    def answer(*texts):
        for box, text in zip(page.locator("form").first.locator("input").all(), texts, strict=True):
            box.fill(text)
        return page.evaluate(_TIMED_CLICK, ["form .primary", ".verdict strong", True])

    start = time.perf_counter()
    page.goto(address)
    page.wait_for_selector("form input")
    shown = time.perf_counter() - start
    answer("0.4", "-0.3", "1.2")
    first = time.perf_counter() - start
    loaded = sum(len(files[name or "index.html"]) for name in fetched) / 1e6
    time.sleep(THINKING_SECONDS)
    later = answer("0.6", "0.1", "0.2")
    new = page.evaluate(_TIMED_CLICK, [".side button", ".verdict strong", False])
    context.close()
    return shown, first, later, new, loaded


class FirstVisit:
    name = "site"

    def rows(self):
        files = site_files([])
        with TemporaryDirectory() as folder, chromium() as browser:
            write(files, Path(folder, "site"))
            with served(Path(folder, "site")) as address:
                visits = [_visit(browser, address, files) for _ in range(VISITS)]
        measured = [*map(median, zip(*visits, strict=True)), sum(map(len, files.values())) / 1e6]
        rows = [
            ("the first problem", "s"),
            ("the first verdict", "s"),
            ("a later verdict", "s"),
            ("new numbers", "s"),
            ("loaded before the first verdict", "MB"),
            ("the whole site", "MB"),
        ]
        for value, (what, unit) in zip(measured, rows, strict=True):
            yield Row("site", [what, f"{figure(value)} {unit}"])


JOBS = [FirstVisit()]
