"""A progress bar for work that lasts, shown only on a terminal."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

QUIET_SECONDS = 1.0
_REFRESH_SECONDS = 0.1


@dataclass(eq=False)
class _Job:
    name: str
    total: float | None
    done: float = 0

    def advance(self, amount: float) -> None:
        self.done += amount


class _Bar:
    """One bar for all jobs, drawn by a thread of its own, so that one long call shows it too.

    It appears after a second, so quick jobs neither show it nor pay for importing it.
    """

    def __init__(self) -> None:
        self.jobs: list[_Job] = []
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        if self.jobs and self._thread is None:
            self._stopped.clear()
            self._thread = threading.Thread(target=self._draw, daemon=True)
            self._thread.start()

    def stop(self) -> None:
        if thread := self._thread:
            self._thread = None
            self._stopped.set()
            thread.join()

    def _draw(self) -> None:
        if self._stopped.wait(QUIET_SECONDS):
            return
        from rich.console import Console
        from rich.live import Live
        from rich.progress import Progress

        console = Console(stderr=True)
        shown, bar = None, Progress(console=console)
        with Live(
            console=console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as live:
            while not self._stopped.is_set() and (jobs := list(self.jobs)):
                # The outermost job of known size says best how much is left.
                job = next((each for each in jobs if each.total), jobs[-1])
                if job is not shown:
                    shown, bar = job, Progress(console=console)
                    bar.add_task(job.name, total=job.total)
                bar.update(bar.task_ids[0], completed=job.done)
                live.update(bar.get_renderable(), refresh=True)
                self._stopped.wait(_REFRESH_SECONDS)


_bar = _Bar()


@contextmanager
def progress(job: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each amount of work done. Jobs may be nested."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda amount: None
        return
    _bar.jobs.append(own := _Job(job, total))
    try:
        _bar.start()
        yield own.advance
    finally:
        _bar.jobs.remove(own)
        if not _bar.jobs:
            _bar.stop()


@contextmanager
def paused() -> Iterator[None]:
    """Take the bar off the terminal while something is printed."""
    _bar.stop()
    try:
        yield
    finally:
        _bar.start()
