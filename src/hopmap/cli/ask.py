"""``hopmap ask``."""

import re
from functools import partial
from typing import Any

import click

from hopmap.asks.ask import Ask, Trait
from hopmap.asks.catalogue import asks_for, asks_named, every_ask, find_ask
from hopmap.asks.question import Problem, evaluate, read_question
from hopmap.cli import options, sources
from hopmap.cli.check import ending_of, is_hard_to_read, or_estimated
from hopmap.cli.output import show, show_file, tell
from hopmap.discrete.design.results import Impossible
from hopmap.errors import InputError
from hopmap.exact.states import Coding
from hopmap.marking.report import Checked
from hopmap.networks.build import KINDS, vary
from hopmap.networks.network import Network
from hopmap.read.keys import plain_name
from hopmap.text.document import Paragraph, styled_blocks
from hopmap.text.formats import flattened, json_text
from hopmap.text.message import together
from hopmap.text.style import listed
from hopmap.text.values import as_text, styled

_ASKS = list(dict.fromkeys(ask.name for ask in every_ask()))
_ARGUMENTS = {
    argument.name: argument
    for ask in sorted(every_ask(), key=lambda ask: "hopfield" in ask.networks)
    for argument in ask.arguments
}
_STATES = {name for name, argument in _ARGUMENTS.items() if argument.accepts == "StateLike"}
_ANSWER_OPTIONS = {
    "answer": "An answer to check against the value.",
    "decimals": "The least number of decimals that a rounded answer must have.",
    "tolerance": "How far from the value an answer may be.",
}


def _argument_options(function: options.Function) -> options.Function:
    for name, argument in sorted(_ARGUMENTS.items(), reverse=True):
        if name not in options.NETWORK_OPTIONS:
            names = [f"--{name.replace('_', '-')}"]
            settings: dict[str, Any] = {}
            if name == "temperature":
                names.append("-T")
                settings = {"multiple": True, "callback": _as_one_list}
            elif argument.is_flag:
                settings = {"is_flag": False, "flag_value": "true", "metavar": "[yes|no]"}
            function = click.option(*names, help=argument.help, **settings)(function)
    return function


def _as_one_list(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> object:
    return list(values) if len(values) > 1 else next(iter(values), None)


class _AskCommand(options.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names = [name for name in map(plain_name, args) if name in _ASKS]
        if names and set(args) & set(ctx.help_option_names):
            click.echo(_help(names[0], ctx.make_formatter()), nl=False)
            ctx.exit()
        return super().parse_args(ctx, args)


def _help(name: str, formatter: click.HelpFormatter) -> str:
    """Return what one ask gives and takes, for each kind of network."""
    formatter.write_usage(f"hopmap ask [FILE] {name}", "[OPTIONS]")
    for ask in asks_named(name):
        with formatter.section(", ".join(kind for kind in ask.networks if kind != "none")):
            formatter.write_text(ask.summary)
            rows = [
                *(
                    (a.name, f"{a.help} Required." if ask.is_required(a) else a.help)
                    for a in ask.arguments
                ),
                *((key, options.CONVENTION_OPTIONS[key]) for key in ask.conventions),
            ]
            if rows:
                formatter.write_dl([(f"--{key.replace('_', '-')}", text) for key, text in rows])
    formatter.write_paragraph()
    formatter.write_text("For --answer, --explain and the network's options: hopmap ask --help.")
    return formatter.getvalue()


@click.command(
    "ask",
    cls=_AskCommand,
    epilog=f"Asks: {', '.join(_ASKS)}. For one of them: hopmap ask NAME --help.",
)
@click.argument("words", nargs=-1, required=True, metavar="[FILE] ASK")
@click.option("--explain", is_flag=True, help="Show the working.")
@_argument_options
@options.text_options(_ANSWER_OPTIONS)
@options.network_options()
@options.format_option
@options.digits_option
@options.language_option
@options.comma_option
@options.encoding_option
def command(
    words: tuple[str, ...],
    explain: bool,
    format: str,
    digits: int | None,
    language: str | None,
    decimal_comma: bool,
    encoding: str | None,
    **keys: Any,
) -> None:
    """Answer one question about the network in FILE, or about one given by options.

    \b
      hopmap ask net.toml transition --state 011 --to 010 --temperature 0.25
      hopmap ask energy --patterns -++ --state --+ --answer 1 --explain
    """
    file, name = _file_and_ask(words)
    own = {a.name for ask in asks_named(name) for a in ask.arguments}
    question_keys = (
        own | _ARGUMENTS.keys() - options.NETWORK_OPTIONS.keys() | _ANSWER_OPTIONS.keys()
    )
    problem = _problem(file, name, own, options.given(keys), encoding)
    network, locale = problem.network, problem.written_in(language, decimal_comma).locale
    with sources.in_file(file):
        asked = options.given(keys, question_keys)
        _refuse_foreign(asked, find_ask(name, network))
        probes = {
            key: sources.contents(asked[key], encoding)
            for key in asked.keys() & _STATES
            if asked[key] not in getattr(network, "labels", ())
        }
        question = read_question({"ask": name, **asked, **probes}, network)
        job = partial(evaluate, network, explain=explain, digits=digits, locale=locale)
        truth = or_estimated(job, network, question)
        result = Checked.of(truth, locale)
    style = truth.style(digits, locale=locale)
    statement, blocks = styled(truth.stated, style), result.blocks(digits)
    reached, pictures = ending_of(truth)
    if reached and not explain and format != "csv" and is_hard_to_read(network):
        blocks += styled_blocks([Paragraph(reached)], style)
    elif reached and not explain:
        statement = styled(together(reached, truth.stated), style)
    if format == "json":
        record = result.record(digits)
        if reached:
            record["reached"] = as_text(reached, style)
        if explain:
            record["working"] = [vars(block) for block in flattened(truth.working)]
        show_file(json_text(record))
    elif format in ("text", "csv"):
        show([*blocks, *styled_blocks(pictures if format == "text" else [], style)], format)
        tell(as_text(statement))
        tell(_zeros_note(network, asked))
    else:
        show([*blocks, Paragraph(statement)], format)
    if not result.passes or (result.verdict is None and isinstance(result.value, Impossible)):
        raise click.exceptions.Exit(1)


def _file_and_ask(words: tuple[str, ...]) -> tuple[str | None, str]:
    """The file may stand before the ask or after it."""
    if len(words) > 2:
        raise InputError(f"'{words[2]}' is one word too many. Name it, as in --state 011.")
    *files, name = sorted(words, key=lambda word: plain_name(word) in _ASKS)
    if not files and name.lower().endswith(".toml"):
        raise InputError("name the ask after the file, such as stable_states.")
    return next(iter(files), None), plain_name(name)


def _zeros_note(network: Network, asked: dict[str, Any]) -> str:
    """Some books write 0 for a missing entry of a bipolar state."""
    typed = (asked.get(key, "") for key in ("state", "x", "y"))
    labels = getattr(network, "labels", ())
    has_zeros = any("0" in x and x not in labels and not sources.names_a_file(x) for x in typed)
    if has_zeros and getattr(network, "units", None) is Coding.BIPOLAR:
        return "Each 0 in the state was read as -1. Write ? for a missing entry."
    return ""


def _refuse_foreign(asked: dict[str, Any], ask: Ask) -> None:
    if "tolerance" in asked and "answer" not in asked:
        raise InputError("--tolerance is for an answer. Give one with --answer.")
    own = [argument.name for argument in ask.arguments]
    if foreign := sorted(asked.keys() - {*own, *_ANSWER_OPTIONS}):
        takes = f" It takes {listed(f'--{name}' for name in own)}." if own else ""
        raise InputError(f"{ask.name} has no use for --{foreign[0]}. Remove it.{takes}")


def _problem(
    file: str | None, ask: str, own: set[str], keys: dict[str, Any], encoding: str | None
) -> Problem:
    """Options such as --patterns go to the ask if it takes them, and else to the network."""
    # The network stops after `passes` too, since its rule might otherwise never stop.
    for_network = {key: value for key, value in keys.items() if key not in own - {"passes"}}
    if file is not None:
        return sources.problem_from(file, for_network, encoding)
    if ask in asks_for("none") and not for_network.keys() & options.NETWORK_OPTIONS.keys():
        return Problem(network=vary(Network(), options.given(keys, options.CONVENTION_OPTIONS)))
    hints = ["state", "x", "y", "to"]
    if any(Trait.RUN in each.traits for each in asks_named(ask)):  # Its answer is made of states.
        hints.append("answer")
    states = [
        keys[key].replace("->", " ")
        for key in hints
        if key in keys and not sources.names_a_file(keys[key])
    ]
    # A state of nothing but ones fits both codings, so the next one decides.
    state = next((text for text in states if re.search("[-+−0]", text)), next(iter(states), None))
    for_network |= options.given(keys, ["patterns"])
    return sources.problem_from(None, for_network, encoding, state, _kinds(ask))


def _kinds(ask: str) -> list[str]:
    return [kind for kind in KINDS if ask in asks_for(kind)] or [*KINDS]
