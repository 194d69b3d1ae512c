"""Every error that a user can cause, and the limits that raise one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


class HopmapError(Exception):
    """The root of hopmap's errors. The message says what is wrong and what to do."""


class InputError(HopmapError, ValueError):
    """Input that cannot be read, or that makes no sense."""


class LimitError(HopmapError):
    """A job past a stated limit. It never stands for a negative answer."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` (a file, a key, a row) in front of any hopmap error raised inside."""
    try:
        yield
    except HopmapError as error:
        error.args = (f"{place}: {error}",)
        raise


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """Return the error for a name that is not in `known`, with the nearest one that is."""
    from difflib import get_close_matches

    choices = list(known)
    nearest = get_close_matches(str(name).lower(), choices, n=1)
    guess = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return InputError(f"unknown {what} '{name}'.{guess} Use one of: {', '.join(choices)}.")


@dataclass(frozen=True)
class Limit:
    """A stated limit. Each is a module constant; the manual's table is built from them."""

    job: str
    most: int
    measure: str
    remedy: str

    def error(self, amount: int | None = None) -> LimitError:
        # Python refuses to print an integer of thousands of digits.
        needs = f"{amount:,}" if amount is not None and amount < 10**18 else "more"
        return LimitError(
            f"{self.job}: the limit is {self.most:,} {self.measure}, and this needs {needs}. "
            f"{self.remedy}"
        )

    def enforce(self, amount: int) -> None:
        if amount > self.most:
            raise self.error(amount)
