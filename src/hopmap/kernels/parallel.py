"""Threads for NumPy work, which runs outside Python's lock."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

WORKERS = min(os.cpu_count() or 1, 2)

Map = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]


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
