"""Every error that a user can cause."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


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
