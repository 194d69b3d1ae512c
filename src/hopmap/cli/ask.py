"""``hopmap ask``."""

from contextlib import nullcontext
from typing import Any

import click

from hopmap.cli import options
from hopmap.cli.output import show, show_file, tell
from hopmap.errors import InputError, located
from hopmap.models.network import Network
from hopmap.networks.build import vary
from hopmap.notation.document import Paragraph
from hopmap.notation.formats import json_text
from hopmap.notation.lists import plain_name
from hopmap.questions.catalogue import asks_for, every_ask
from hopmap.questions.question import evaluate, read_question
from hopmap.reports.answers import Checked

_ARGUMENTS = {
    argument.name: argument
    for ask in sorted(every_ask(), key=lambda ask: "hopfield" in ask.networks)
    for argument in ask.arguments
}
_ANSWER_OPTIONS = {
    "answer": "An answer to check against the value.",
    "decimals": "The least number of decimals that a rounded answer must have.",
    "tolerance": "How far from the value an answer may be.",
}


def _argument_options(function: options.Function) -> options.Function:
    for name, argument in sorted(_ARGUMENTS.items(), reverse=True):
        if name not in options.NETWORK_OPTIONS:
            names = [f"--{name.replace('_', '-')}", *["-T"] * (name == "temperature")]
            flag: dict[str, Any] = (
                {"is_flag": False, "flag_value": "true"} if argument.is_flag else {}
            )
            function = click.option(*names, help=argument.help, **flag)(function)
    return function


@click.command(
    "ask",
    cls=options.Command,
    epilog=f"Asks: {', '.join(dict.fromkeys(ask.name for ask in every_ask()))}.",
)
@click.argument("words", nargs=-1, required=True, metavar="[FILE] ASK")
@click.option("--explain", is_flag=True, help="Show the working.")
@_argument_options
@options.text_options(_ANSWER_OPTIONS)
@options.network_options()
@options.format_option
@options.digits_option
@options.encoding_option
def command(
    words: tuple[str, ...],
    explain: bool,
    format: str,
    digits: int | None,
    encoding: str | None,
    **keys: Any,
) -> None:
    """Answer one question about the network in FILE, or about one given by options.

    \b
      hopmap ask net.toml transition --state 011 --to 010 --temperature 0.25
      hopmap ask energy --patterns -++ --state --+ --answer 1 --explain
    """
    if len(words) > 2:
        raise InputError(f"'{words[2]}' is one word too many. Name it, as in --state 011.")
    file, name = (None, *words)[-2:]
    name = plain_name(name)
    own = {a.name for ask in every_ask() if ask.name == name for a in ask.arguments}
    question_keys = (
        own | _ARGUMENTS.keys() - options.NETWORK_OPTIONS.keys() | _ANSWER_OPTIONS.keys()
    )
    network = _network(file, name, own, options.given(keys), encoding)
    with located(file) if file else nullcontext():
        question = read_question({"ask": name, **options.given(keys, question_keys)}, network)
        result = Checked.of(evaluate(network, question, explain=explain, digits=digits))
    if format == "json":
        working = {"working": [vars(block) for block in result.truth.working]} if explain else {}
        show_file(json_text(result.record(digits) | working))
    elif format in ("text", "csv"):
        show(result.blocks(digits), format)
        tell(result.truth.statement)
    else:
        show([*result.blocks(digits), Paragraph(result.truth.statement)], format)
    if not result.passes:
        raise click.exceptions.Exit(1)


def _network(
    file: str | None, ask: str, own: set[str], keys: dict[str, Any], encoding: str | None
) -> Network:
    """Options such as --patterns go to the ask if it takes them, and else to the network."""
    for_network = {key: value for key, value in keys.items() if key not in own}
    if file is not None:
        return options.problem_from(file, for_network, encoding).network
    if ask in asks_for("none") and not for_network.keys() & options.NETWORK_OPTIONS.keys():
        return vary(Network(), options.given(keys, options.CONVENTION_OPTIONS))
    if not any(entry.name == ask for entry in every_ask()) and ask.endswith(".toml"):
        raise InputError("name the ask after the file, such as stable_states.")
    state = next((keys[key] for key in ("state", "x", "y", "to") if key in keys), None)
    return options.problem_from(None, keys, encoding, state).network
