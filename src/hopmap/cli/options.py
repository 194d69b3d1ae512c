"""The options that commands share, and a problem from a file or from those options."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

import click

from hopmap.cli.words import prepared
from hopmap.errors import InputError, located
from hopmap.files.examples import example_paths
from hopmap.files.problems import load, network_from
from hopmap.models.conventions import refuse_idle_order
from hopmap.networks.build import KINDS
from hopmap.notation.states import implied_coding
from hopmap.questions.question import Problem

Function = TypeVar("Function", bound=Callable[..., Any])

NETWORK_OPTIONS = {
    "kind": "hopfield (the default), bam, hamming, maxnet or continuous.",
    "units": "binary (0/1) or bipolar (-1/+1). Implied by patterns or a state.",
    "weights": "A matrix such as '0 1; 1 0', pairs such as 'w12=1 w13=-2', or a file.",
    "thresholds": "One per unit, subtracted from the field.",
    "biases": "One per unit, added to the field.",
    "inputs": "External input, added to the field.",
    "patterns": "States such as -++ +--, or a file.",
    "shape": "Rows and columns of picture patterns, such as 3x3.",
    "rule": "hebb, raw, projection, storkey, delta or kinzel.",
    "step": "The step of the delta rule; 1 by default.",
    "objective": "An energy polynomial in x1, x2, ...",
    "puzzle": "'2 of 5', '4 rooks', '8 queens' or salesman.",
    "distances": "Between the salesman's cities: a matrix such as '0 1 2; 1 0 3; 2 3 0'.",
    "penalty": "The salesman's penalty A. By default twice the largest distance.",
    "size": "The number of units.",
    "hidden": "The hidden units.",
    "names": "The units' names.",
    "pairs": "A BAM's pairs, such as '+-+ ++; --+ -+'.",
    "multiplicity": "How often each pair of a BAM counts.",
    "epsilon": "The inhibition of a Hamming net or MAXNET.",
    "gain": "The gain of a continuous net.",
    "activation": "tanh, logistic or arctan.",
}
CONVENTION_OPTIONS = {
    "tie": "What a field of 0 does at T = 0: keep, on, off or coin.",
    "update": "random, sequential or synchronous.",
    "order": "The units of a sequential pass, such as 2,1,3.",
    "scale": "Of Hebb weights: 1, 1/N, 1/P or a number.",
    "diagonal": "Of learned weights: zero or keep.",
    "firing": "At T > 0: glauber, logistic or metropolis.",
    "energy_form": "standard, no-half or goodness; for a BAM, standard or half.",
    "score": "Of a Hamming net: matches, twice_matches or minus_distance.",
    "clip": "Whether MAXNET activations stop at 0: true or false.",
}

_FILE_KEYS = ("weights", "patterns", "pairs", "thresholds", "biases", "inputs", "distances")


def text_options(helps: Mapping[str, str]) -> Callable[[Function], Function]:
    """Add an option for each key; the library reads its text as it would a file's."""

    def decorate(function: Function) -> Function:
        for key, text in reversed(list(helps.items())):
            function = click.option(f"--{key.replace('_', '-')}", help=text)(function)
        return function

    return decorate


def network_options(*without: str) -> Callable[[Function], Function]:
    """Add an option for each key of a network and each convention."""
    helps = NETWORK_OPTIONS | CONVENTION_OPTIONS
    return text_options({key: text for key, text in helps.items() if key not in without})


convention_options = text_options(CONVENTION_OPTIONS)
format_option = click.option(
    "--format",
    type=click.Choice(("text", "json", "csv", "markdown", "latex"), case_sensitive=False),
    default="text",
    help="How to print the result.",
)
digits_option = click.option(
    "--digits", type=click.IntRange(0, 1000), help="Decimals of rounded values.", metavar="N"
)
encoding_option = click.option(
    "--encoding", help="The encoding of text files, if it is not UTF-8.", metavar="NAME"
)


class Command(click.Command):
    """A command whose arguments may be states such as ``-++``, and several after --patterns."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, prepared(args, self.params))


def given(options: Mapping[str, Any], keys: Iterable[str] | None = None) -> dict[str, Any]:
    """Return the options that the user gave, or those of them among `keys`."""
    wanted = options if keys is None else set(keys)
    return {key: value for key, value in options.items() if key in wanted and value is not None}


def in_file(file: str | None) -> AbstractContextManager[None]:
    """Put the problem file, if there is one, in front of any error."""
    return located(file) if file else nullcontext()


def problem_path(name: str) -> Path:
    """Return the file of that name or, if there is none, the bundled example."""
    path = Path(name)
    return path if is_file(name) else example_paths().get(name, path)


def is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except (OSError, ValueError):
        return False


def problem_from(
    file: str | None,
    options: Mapping[str, Any],
    encoding: str | None,
    state: object = None,
    kinds: Sequence[str] = KINDS,
) -> Problem:
    """Return the problem in `file` with `options` in force, or the network of the options alone.

    Without --units, patterns or else `state` imply them. Without --kind, it is the first of `kinds`
    that suits the options.
    """
    keys = given(options, NETWORK_OPTIONS | CONVENTION_OPTIONS)
    refuse_idle_order(keys)
    for key in _FILE_KEYS:
        if is_file(text := keys.get(key, "")) or re.fullmatch(r".+\.[A-Za-z]{1,4}", text):
            keys[key] = Path(text)
    if file is not None:
        return load(problem_path(file), encoding=encoding, overrides=keys)
    kind = keys.get("kind") or _implied_kind(keys, kinds)
    if kind != "maxnet" and not keys.keys() & NETWORK_OPTIONS.keys():
        raise InputError("there is no network. Give a problem file, --weights or --patterns.")
    typed = [x for x in (keys.get("patterns"), keys.get("pairs"), state) if isinstance(x, str)]
    if kind.lower() not in ("maxnet", "continuous") and typed:
        keys.setdefault("units", implied_coding(typed[0]))
    network, inputs = network_from(keys | {"kind": kind}, Path(), encoding)
    return Problem(network=network, inputs=tuple(inputs))


def _implied_kind(keys: Mapping[str, Any], kinds: Sequence[str]) -> str:
    if "pairs" in keys:
        return "bam"
    if "gain" in keys or "activation" in keys:
        return "continuous"
    if "epsilon" in keys or (kinds[0] == "hamming" and "maxnet" in kinds):
        return "hamming" if "patterns" in keys else "maxnet"
    return kinds[0]
