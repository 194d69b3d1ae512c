"""For heavy work: threads for NumPy, processes for Python, and a rest for the collector."""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

    from threadpoolctl import ThreadpoolController

WORKERS = min(os.cpu_count() or 1, 2)

Map = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]

_MOST_PROCESSES, _JOBS_IN_HAND = 4, 3
_NO_BLAS_THREADS = {"OPENBLAS_NUM_THREADS": "1"}  # They would spin while the others work.
_Result = TypeVar("_Result")


@cache
def _libraries() -> "ThreadpoolController":
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep matrix products on the calling thread.

    BLAS's own threads wait by spinning, which makes many small products ten times slower on a
    busy machine.
    """
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@contextmanager
def threads() -> Iterator[Map]:
    """Yield a `map` for a few short calls, of which the calling thread makes the first."""
    from concurrent.futures import ThreadPoolExecutor

    def in_threads(function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        others = pool.map(function, items[1:])
        return [function(items[0]), *others]

    with one_blas_thread(), ThreadPoolExecutor(WORKERS) as pool:
        yield in_threads


class Workers:
    """Other processes that take jobs while this one works too. Until `hire` there are none."""

    def __init__(self) -> None:
        self._pool: Any = None
        self._room = 0
        self._jobs: list[Future[Any]] = []
        self.starting: list[Future[None]] = []

    def hire(self, first_job: Callable[[], None]) -> None:
        """Start them. Their `first_job` can load what they will need."""
        # Unlike the standard pool, loky's needs no __main__ guard in the user's script.
        from loky import ProcessPoolExecutor, cpu_count

        if count := min(cpu_count(), _MOST_PROCESSES) - 1:
            self._pool = ProcessPoolExecutor(count, initializer=_begin, env=_NO_BLAS_THREADS)
            self._room = count * _JOBS_IN_HAND
            self.starting = [self._pool.submit(first_job) for _ in range(count)]

    def offer(self, job: Callable[..., _Result], *arguments: object) -> "Future[_Result] | None":
        """Return the future of a job, if they have started and have room for it."""
        self._jobs = [future for future in self._jobs if not future.done()]
        if len(self._jobs) >= self._room or not any(first.done() for first in self.starting):
            return None
        self._jobs.append(self._pool.submit(job, *arguments))
        return self._jobs[-1]

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)


def _begin() -> None:
    """A worker leaves Ctrl-C to its parent, and lives too briefly to need the collector."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()


@contextmanager
def no_garbage_collection() -> Iterator[None]:
    """Python would scan the whole heap again and again while many lasting objects are made."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # The new objects count as old, and so need no scan.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()
