"""What a benchmark is, and how one is measured.

Any module in this folder may define ``JOBS``, a list of `Job`.
"""

import operator
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

WARM_UP_SIZE = 4


@dataclass(frozen=True)
class Case:
    """A row of the table. ``family(size, seed)`` returns the arguments of both contenders.

    `target` is the least speed-up wanted; without one, hopmap runs alone. `quick` is the size
    that ``--quick`` runs; without one, it leaves the case out.
    """

    family: Callable
    size: int
    target: float | None = None
    quick: int | None = None
    seeds: Sequence[int] = (1, 2, 3)


@dataclass(frozen=True)
class Job:
    """Two ways to one result. Building the model is timed; imports and warming up are not.

    `peer` imports its library itself, so that hopmap's memory is measured without it.
    """

    name: str
    ours: Callable
    peer_name: str
    peer: Callable
    cases: Sequence[Case]
    agree: Callable = operator.eq


@dataclass(frozen=True)
class Measurement:
    """Seconds for each seed. `theirs` is empty if the peer did not run."""

    ours: list[float]
    theirs: list[float]
    megabytes: int | None
    agreed: bool


def find_jobs():
    folder = iter_modules([str(Path(__file__).parent)])
    modules = [import_module(f"{__package__}.{m.name}") for m in folder if m.name != "__main__"]
    return {job.name: job for module in modules for job in getattr(module, "JOBS", ())}


def measure(job_name, case_index, quick):
    """Run one case. Call this in a fresh process, whose peak memory is then hopmap's."""
    job = find_jobs()[job_name]
    case = job.cases[case_index]
    size, seeds = (case.quick, case.seeds[:1]) if quick else (case.size, case.seeds)
    small, problems = case.family(WARM_UP_SIZE, 0), [case.family(size, seed) for seed in seeds]
    ours, results = _timed(job.ours, small, problems)
    megabytes, theirs, expected = _peak_megabytes(), [], []
    if case.target:
        with suppress(ModuleNotFoundError):
            theirs, expected = _timed(job.peer, small, problems)
    return Measurement(ours, theirs, megabytes, all(map(job.agree, results, expected)))


def _timed(contender, warm_up, problems):
    contender(*warm_up)
    seconds, results = [], []
    for problem in problems:
        start = time.perf_counter()
        results.append(contender(*problem))
        seconds.append(time.perf_counter() - start)
    return seconds, results


def _peak_megabytes():
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak >> (20 if sys.platform == "darwin" else 10)
