"""A progress bar for work that lasts, shown only on a terminal."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

QUIET_SECONDS = 1.0


@contextmanager
def progress(job: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with each amount of work done, from the calling thread.

    The bar appears after a second, so quick jobs neither show it nor pay for importing it.
    """
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda amount: None
        return
    started, done = time.monotonic(), 0.0
    show: Callable[[float], None] | None = None
    with ExitStack() as stack:

        def advance(amount: float) -> None:
            nonlocal done, show
            done += amount
            if show is None and time.monotonic() - started > QUIET_SECONDS:
                show = _open_bar(stack, job, total)
            if show is not None:
                show(done)

        yield advance


def _open_bar(stack: ExitStack, job: str, total: float | None) -> Callable[[float], None]:
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = stack.enter_context(bar).add_task(job, total=total)
    return lambda done: bar.update(task, completed=done)
