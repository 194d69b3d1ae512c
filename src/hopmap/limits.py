"""The limits that users meet, and the one budget of counted work. No clock decides anything."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from hopmap.errors import LimitError
from hopmap.progress import progress


@dataclass(frozen=True)
class Limit:
    """The `most` of something that users can count. `job` heads its row in the manual."""

    job: str
    most: int
    measure: str
    remedy: str

    def error(self, amount: int | None = None, job: str = "", remedy: str = "") -> LimitError:
        # Python refuses to print an integer of thousands of digits.
        needs = f"{amount:,}" if amount is not None and amount < 10**18 else "more"
        return LimitError(
            f"{job or self.job}: the limit is {self.most:,} {self.measure}, and this needs "
            f"{needs}. {remedy or self.remedy}"
        )

    def enforce(self, amount: int, job: str = "", remedy: str = "") -> None:
        """Refuse an `amount` past the limit. `job` and `remedy` make the message particular."""
        if amount > self.most:
            raise self.error(amount, job, remedy)


FILE_SIZE = Limit("A file", 50_000_000, "bytes", "Check that this is the right file.")
TYPED = Limit("A typed number or formula", 20_000, "characters", "Write it more simply.")
DIGITS = Limit("A printed number", 1000, "decimals", "Ask for fewer digits.")
UNITS = Limit("A network", 5000, "units", "Use a smaller network.")
LISTED = Limit("A list or a table", 2**22, "rows", "Ask for a count, or about one state.")
STEPS = Limit("A run that is listed", 200_000, "steps", "Ask for fewer steps.")
CERTAIN_ENDINGS = Limit(
    "Where all runs end, under sequential or synchronous update",
    26,
    "units",
    "Ask where the runs from one state end.",
)
CHANCE_ENDINGS = Limit(
    "Where all runs end, under random update or coin ties",
    21,
    "units",
    "Ask where the runs from one state end, or use sequential update.",
)
BOLTZMANN_SUM = Limit(
    "A sum over all states at T > 0", 32, "free units", "Ask about one step, or one state's energy."
)
REAL_CHAIN = Limit(
    "The long run where the Boltzmann law does not hold",
    12,
    "units",
    "Ask for the distribution after some steps.",
)
DESIGN = Limit("A network of unknowns", 200, "units", "Use a learning rule.")
EQUILIBRIA = Limit("The equilibria of a continuous net", 4, "units", "Follow one trajectory.")
MAP = Limit(
    "A map of all states",
    5,
    "units",
    "Draw the view 'reach' with a start state, 'matrix' or 'patterns'; or, for at most "
    f"{CHANCE_ENDINGS.most} units, 'barriers'.",
)
DRAWN = Limit("A drawn graph", 130, "nodes or lines", "Draw the view 'matrix' or 'patterns'.")
VARIANTS = Limit("An exam", 1000, "variants", "Let several students share a variant.")

MOST_OPERATIONS = 60 * 10**9
"""The work that one job may take. An operation is a nanosecond or so: one entry of an array."""
PYTHON_STEP = 1000
"""The operations that a few lines of Python, or one sum of fractions, count for."""

_allowance = ContextVar("allowance", default=MOST_OPERATIONS)


@contextmanager
def allowing(operations: int) -> Iterator[None]:
    """Give each job inside a smaller budget, as a report or a search for mistakes does."""
    token = _allowance.set(min(operations, _allowance.get()))
    try:
        yield
    finally:
        _allowance.reset(token)


def afford(job: str, operations: float, remedy: str) -> None:
    """Refuse, before it starts, a job whose cost is known."""
    if operations > _allowance.get():
        raise LimitError(f"{job}: this is past the limit on work. {remedy}")


@contextmanager
def counted_work(job: str, remedy: str, expected: float = 0) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the operations done, from the calling thread.

    It shows progress, and stops the job once the budget is spent. One that is `expected` to
    take more is refused at once.
    """
    afford(job, expected, remedy)
    spent = 0.0
    with progress(job, expected or None) as advance:

        def spend(operations: float) -> None:
            nonlocal spent
            spent += operations
            afford(job, spent, remedy)
            advance(operations)

        yield spend
