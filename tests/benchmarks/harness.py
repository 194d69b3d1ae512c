"""What a benchmark is, and how one is measured.

A module in this folder lists its own in ``JOBS``. A job has a `name`, and `rows()` to run it.
"""

import operator
import re
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from pkgutil import iter_modules
from statistics import median
from subprocess import DEVNULL, PIPE, run
from tempfile import TemporaryDirectory

HOPMAP = Path(sys.executable).with_name("hopmap")
WARM_UP_SIZE = 4


@dataclass(frozen=True)
class Row:
    """A row of the page's table of that name. `fault` makes the run fail."""

    table: str
    cells: Sequence[object]
    fault: bool = False


@dataclass(frozen=True)
class Case:
    """``family(size, seed)`` returns the contenders' arguments, and may write files."""

    family: Callable
    size: int
    seeds: Sequence[int] = (1, 2, 3)


@dataclass(frozen=True)
class Peer:
    """Another tool's way to the result. `run` imports its library, to keep it out of our memory."""

    name: str
    run: Callable
    cases: Sequence[Case]
    agree: Callable = operator.eq


@dataclass(frozen=True)
class Job:
    """One result, on the `cases` that hopmap runs alone and on those of its peer."""

    name: str
    run: Callable
    cases: Sequence[Case] = ()
    peer: Peer | None = None

    @property
    def all_cases(self):
        return [*(self.peer.cases if self.peer else ()), *self.cases]

    def rows(self):
        for index in range(len(self.all_cases)):
            # A fresh process, whose peak memory is that of this case alone.
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                yield fresh.submit(_measure, self.name, index).result()


def find_jobs():
    folder = iter_modules([str(Path(__file__).parent)])
    modules = [import_module(f"{__package__}.{m.name}") for m in folder if m.name != "__main__"]
    return {job.name: job for module in modules for job in getattr(module, "JOBS", ())}


def timed(function, *arguments):
    """Return the seconds that a call takes, and its result."""
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def command_seconds(*words):
    """Time a process. Exit status 1 is a verdict; 2 is a refusal, which must not count as fast."""
    seconds, done = timed(lambda: run(words, stdout=DEVNULL, stderr=PIPE, check=False))
    if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
        raise RuntimeError(done.stderr.decode(errors="replace").strip().splitlines()[-1])
    return seconds


def figure(number):
    """Two significant digits: a second run would not confirm a third."""
    return f"{float(f'{number:.2g}'):,g}"


def _measure(name, index):
    job = find_jobs()[name]
    case = job.all_cases[index]
    about = [case.family.__name__.replace("_", " "), f"{case.size:,}"]
    with TemporaryDirectory() as folder, chdir(folder):
        ours, results = _each_seed(job.run, case)
        if case in job.cases:
            return Row("alone", [*about, figure(median(ours)), _peak_megabytes() or ""])
        theirs, expected = _each_seed(job.peer.run, case)
    ratios = [their / our for our, their in zip(ours, theirs, strict=True)]
    agreed = all(map(job.peer.agree, results, expected))
    cells = [
        *(figure(median(ours)), job.peer.name, figure(median(theirs))),
        f"{figure(median(ratios))}× ({figure(min(ratios))}×)" if agreed else "**results differ**",
    ]
    return Row("peers", [*about, *cells], fault=not agreed)


def _each_seed(contender, case):
    """Return the seconds and the results. A first small run takes the time of the imports."""
    contender(*case.family(WARM_UP_SIZE, 0))
    return zip(*(timed(contender, *case.family(case.size, s)) for s in case.seeds), strict=True)


def _peak_megabytes():
    """Only Linux tells it; the peak in `resource` would include the parent's."""
    status = Path("/proc/self/status")
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text() if status.exists() else "")
    return peak and int(peak[1]) >> 10
