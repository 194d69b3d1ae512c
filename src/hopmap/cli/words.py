"""Command-line words as people type them, made fit for click."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import click

from hopmap.errors import InputError

_STATE = re.compile(r"[-+?]+|[01?]+|[○●]+|[-+]?[01](?:[, ]+[-+]?[01])*")
_VECTOR = re.compile(r"(\w+ ?= ?)?[(\[].*[)\]].{0,2}|\w+ ?= ?[-+01].*")
_NUMBER = re.compile(r"(?![01]{2,}$)[-+−]?[.\d][\d.,/]*")

_STATE_LISTS = ("--patterns", "--unstable", "--starts")
_NUMBER_LISTS = (
    *("--thresholds", "--biases", "--inputs", "--start", "--numbers", "--order"),
    *("--state", "--to", "--x", "--y"),
)


def prepared(args: Sequence[str], parameters: Iterable[click.Parameter]) -> list[str]:
    """Return `args` with each list as one word, and no state that looks like an option."""
    valued = {
        name: option
        for option in parameters
        if isinstance(option, click.Option) and not option.is_flag
        for name in option.opts
    }
    # A bare "--" ends the options, unless it can be a pattern beside the others.
    dashes_are_state = {len(word) for word in args if re.fullmatch("[-+]+", word)} == {2}
    words: list[str] = []
    for word in args:
        before_last, last = ["", "", *words][-2:]
        if re.fullmatch(r"--[a-z]+_[a-z_]+", word):
            words.append(word.replace("_", "-"))
        elif last in valued or (word == "--" and not dashes_are_state):
            words.append(word)
        elif before_last in _STATE_LISTS and word == before_last:
            words[-1] += ";" * bool(_STATE.fullmatch(last.rpartition(";")[2].strip()))
        elif before_last in _STATE_LISTS and (_STATE.fullmatch(word) or _VECTOR.fullmatch(word)):
            words[-1] += f"{';' * (' ' in word and last[-1:] != ';')} {word}"
        elif before_last in _NUMBER_LISTS and _NUMBER.fullmatch(word):
            words[-1] += f" {word}"
        else:
            # Readers take the true minus sign, and click does not take it for an option.
            words.append(word.replace("-", "−") if _STATE.fullmatch(word) else word)
    _refuse_repeats(valued[name] for word in words if (name := word.partition("=")[0]) in valued)
    return words


def _refuse_repeats(options: Iterable[click.Option]) -> None:
    """click would keep the last value, and drop the others without a word."""
    for option, times in Counter(options).items():
        if times > 1 and not option.multiple:
            raise InputError(f"{max(option.opts, key=len)} is given {times} times. Give it once.")
