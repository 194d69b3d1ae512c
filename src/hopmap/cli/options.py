"""The options that commands share, and command lines as people type them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import click

from hopmap.errors import InputError

Function: TypeAlias = Callable[..., None]
Decorator: TypeAlias = Callable[[Function], Function]

NETWORK_OPTIONS = {
    "kind": "hopfield (the default), bam, rbm, hamming, maxnet or continuous.",
    "units": "binary (0/1) or bipolar (-1/+1). Implied by patterns or a state.",
    "weights": "A matrix such as '0 1; 1 0', pairs such as 'w12=1 w13=-2', or a file.",
    "thresholds": "One per unit, subtracted from the field.",
    "biases": "One per unit, added to the field.",
    "inputs": "External input, added to the field.",
    "constant": "A number that is added to the energy.",
    "patterns": "States such as -++ +--, or a file.",
    "shape": "Rows and columns of picture patterns, such as 3x3.",
    "labels": "The patterns' names, such as 'T L X'.",
    "store": "Which of the patterns to keep, by names or numbers, such as 'T L' or 1-3.",
    "add": "More patterns, or a file of them.",
    "rule": "hebb, raw, covariance, projection, storkey, delta or kinzel.",
    "step": "The step of the delta rule; 1 by default.",
    "passes": "Stop the delta rule after this many passes.",
    "activity": "The share ρ of active units, for the covariance rule or a load curve.",
    "objective": "An energy polynomial in x1, x2, ...",
    "puzzle": "'2 of 5', '4 rooks', '8 queens' or salesman.",
    "distances": "Between the salesman's cities: a matrix such as '0 1 2; 1 0 3; 2 3 0'.",
    "penalty": "The salesman's penalty A. By default twice the largest distance.",
    "size": "The number of units.",
    "hidden": "The hidden units.",
    "names": "The units' names.",
    "pairs": "A BAM's pairs, such as '+-+ ++; --+ -+'.",
    "multiplicity": "How often each pair of a BAM counts.",
    "visible_biases": "Of an RBM: one per visible unit.",
    "hidden_biases": "Of an RBM: one per hidden unit.",
    "rows": "Whose rows an RBM's weights have: visible (the default) or hidden.",
    "epsilon": "The inhibition of a Hamming net or MAXNET.",
    "cap": "The most that a score or an activation of one of those can be.",
    "gain": "The gain of a continuous net.",
    "activation": "tanh, logistic or arctan.",
}
CONVENTION_OPTIONS = {
    "tie": "What a field of 0 does at T = 0: keep, on, off, coin or zero.",
    "update": "random, sequential or synchronous.",
    "order": "The units of a sequential pass, such as 2,1,3.",
    "scale": "Of Hebb weights: 1, 1/N, 1/P or a number.",
    "diagonal": "Of learned weights: zero or keep.",
    "firing": "At T > 0: glauber, logistic or metropolis.",
    "energy_form": "standard, no-half or goodness; for a BAM, standard or half.",
    "clamp": "Units that hold their value, such as '+**'; * is free.",
    "strict": "In design and the delta rule. false: a field of 0 will do, under tie on or off.",
    "score": "Of a Hamming net: matches, twice_matches or minus_distance.",
    "sampling": "Of contrastive divergence: expected or round.",
    "hidden_terms": "Of contrastive divergence: mean, sample or sample-mean.",
    "clip": "Whether MAXNET activations stop at 0: true or false.",
}

_STATE = re.compile(r"[-+?]+|[01?]+|[○●]+|[-+]?[01](?:[, ]+[-+]?[01])*")
_VECTOR = re.compile(r"(\w+ ?= ?)?[(\[].*[)\]].{0,2}|\w+ ?= ?[-+01].*")
_NUMBER = re.compile(r"(?![01]{2,}$)[-+−]?[.\d][\d.,/]*")

_STATE_LISTS = ("--patterns", "--unstable", "--starts", "--add", "--data")
_NUMBER_LISTS = (
    *("--thresholds", "--biases", "--inputs", "--start", "--numbers", "--order"),
    *("--counts", "--state", "--to", "--x", "--y"),
    *("--v", "--h", "--visible-biases", "--hidden-biases"),
)


def stacked(decorators: Iterable[Decorator]) -> Decorator:
    """Return one decorator that adds these options, in this order."""
    innermost_first = list(decorators)[::-1]

    def decorate(function: Function) -> Function:
        for decorator in innermost_first:
            function = decorator(function)
        return function

    return decorate


def spelled(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def text_options(helps: Mapping[str, str]) -> Decorator:
    """Add an option for each key; the library reads its text as it would a file's."""
    return stacked(click.option(spelled(key), help=text) for key, text in helps.items())


def network_options(*without: str) -> Decorator:
    """Add an option for each key of a network and each convention."""
    helps = NETWORK_OPTIONS | CONVENTION_OPTIONS
    return text_options({key: text for key, text in helps.items() if key not in without})


_SHARED = {
    "conventions": text_options(CONVENTION_OPTIONS),
    "format": click.option(
        "--format",
        type=click.Choice(("text", "json", "csv", "markdown", "latex"), case_sensitive=False),
        default="text",
        help="How to print the result.",
    ),
    "digits": click.option(
        "--digits", type=click.IntRange(0, 1000), help="Decimals of rounded values.", metavar="N"
    ),
    "language": click.option(
        "--language",
        help="Of what students and audiences see, such as en, cs, sk or uk.",
        metavar="CODE",
    ),
    "decimal_comma": click.option("--decimal-comma", is_flag=True, help="Write 0,25 for 0.25."),
    "template": click.option(
        "--template",
        type=Path,
        metavar="FILE",
        help="Your own template, in place of the built-in one.",
    ),
    "force": click.option(
        "--force",
        is_flag=True,
        help="Replace a file that hopmap did not write, or that was edited.",
    ),
    "encoding": click.option(
        "--encoding", help="The encoding of text files, if it is not UTF-8.", metavar="NAME"
    ),
}


def shared(*names: str) -> Decorator:
    """Add options that several commands take. `sources` reads those that bear on the problem."""
    return stacked(_SHARED[name] for name in names)


def outputs_option(suffixes: str) -> Decorator:
    text = f"The file to write: {suffixes}. May be repeated."
    return click.option(
        "-o",
        "--output",
        "outputs",
        required=True,
        multiple=True,
        type=Path,
        metavar="OUT",
        help=text,
    )


class Command(click.Command):
    """A command whose arguments may be states such as ``-++``, and several after --patterns."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, _prepared(args, self.params))


def _prepared(args: Sequence[str], parameters: Iterable[click.Parameter]) -> list[str]:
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
            if _STATE.fullmatch(last.rpartition(";")[2].strip()):
                words[-1] += ";"
        elif before_last in _STATE_LISTS and (_STATE.fullmatch(word) or _VECTOR.fullmatch(word)):
            words[-1] += f"; {word}" if " " in word and not last.endswith(";") else f" {word}"
        elif before_last in ("--patterns", "--add") and _are_alike(word, last):
            words[-1] += f"\n{word}"  # Files of one type, as a shell gives them for *.png.
        elif before_last in _NUMBER_LISTS and _NUMBER.fullmatch(word):
            words[-1] += f" {word}"
        else:
            # Readers take the true minus sign, and click does not take it for an option.
            words.append(word.replace("-", "−") if _STATE.fullmatch(word) else word)
    _refuse_repeats(valued[name] for word in words if (name := word.partition("=")[0]) in valued)
    return words


def _are_alike(file: str, other: str) -> bool:
    suffix = Path(file).suffix.lower()
    return suffix[1:].isalpha() and suffix == Path(other).suffix.lower()


def _refuse_repeats(options: Iterable[click.Option]) -> None:
    """click would keep the last value, and drop the others without a word."""
    for option, times in Counter(options).items():
        if times > 1 and not option.multiple:
            raise InputError(
                f"{max(option.opts, key=len)} is given {times} times. Give it once, or as one list."
            )


def given(options: Mapping[str, Any], keys: Iterable[str] | None = None) -> dict[str, Any]:
    """Return the options that the user gave, or those of them among `keys`."""
    wanted = options if keys is None else set(keys)
    return {key: value for key, value in options.items() if key in wanted and value is not None}
