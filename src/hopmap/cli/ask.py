"""``hopmap ask``."""

import re
from collections import Counter
from functools import partial
from typing import Any

import click

from hopmap.asks.arguments import Argument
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
from hopmap.networks.build import KINDS
from hopmap.networks.network import Network
from hopmap.read.keys import plain_name
from hopmap.text.document import Paragraph, styled_blocks
from hopmap.text.formats import flattened, json_text
from hopmap.text.message import together
from hopmap.text.style import listed
from hopmap.text.values import as_text

_ASKS = list(dict.fromkeys(ask.name for ask in every_ask()))
_USES = Counter(argument for ask in every_ask() for argument in ask.arguments)
_ARGUMENTS = {argument.name: argument for argument, _ in reversed(_USES.most_common())}
"""For each name, the argument that most asks take."""
_ONLY_OF_ASKS = _ARGUMENTS.keys() - options.NETWORK_OPTIONS.keys()
_STATES = {name for name, argument in _ARGUMENTS.items() if argument.accepts == "StateLike"}
_ANSWER_OPTIONS = {
    "answer": "An answer to check against the value.",
    "decimals": "The least number of decimals that a rounded answer must have.",
    "tolerance": "How far from the value an answer may be.",
}


def _option(argument: Argument) -> options.Decorator:
    option = partial(click.option, options.spelled(argument.name), help=argument.help)
    if argument.name == "temperature":
        return option("-T", multiple=True, callback=_as_one_list)
    if argument.is_flag:
        return option(is_flag=False, flag_value="true", metavar="[yes|no]")
    return option()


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
            rows = [(argument.name, ask.help_on(argument)) for argument in ask.arguments]
            rows += [(key, options.CONVENTION_OPTIONS[key]) for key in ask.conventions]
            if rows:
                formatter.write_dl([(options.spelled(key), text) for key, text in rows])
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
@options.stacked(_option(_ARGUMENTS[name]) for name in sorted(_ONLY_OF_ASKS))
@options.text_options(_ANSWER_OPTIONS)
@options.network_options()
@options.shared("format", "digits", "language", "decimal_comma", "encoding")
def command(
    words: tuple[str, ...], explain: bool, format: str, digits: int | None, **keys: Any
) -> None:
    """Answer one question about the network in FILE, or about one given by options.

    \b
      hopmap ask net.toml transition --state 011 --to 010 --temperature 0.25
      hopmap ask energy --patterns -++ --state --+ --answer 1 --explain
    """
    file, name = _file_and_ask(words)
    own = {a.name for ask in asks_named(name) for a in ask.arguments}
    problem = _problem(file, name, own, options.given(keys))
    network, locale = problem.network, problem.locale
    asked = options.given(keys, {*own, *_ONLY_OF_ASKS, *_ANSWER_OPTIONS})
    with sources.in_file(file):
        _refuse_foreign(asked, find_ask(name, network))
        probes = {
            key: sources.state_from(asked[key], network, keys["encoding"])
            for key in asked.keys() & _STATES
        }
        question = read_question({"ask": name, **asked, **probes}, network)
        job = partial(evaluate, network, explain=explain, digits=digits, locale=locale)
        result = Checked.of(or_estimated(job, network, question), locale)
    if format == "json":
        show_file(json_text(_record(result, explain, digits)))
    else:
        _show_result(result, explain, format, digits)
    if format in ("text", "csv"):
        tell(_zeros_note(network, asked))
    if not result.passes or (result.verdict is None and isinstance(result.value, Impossible)):
        raise click.exceptions.Exit(1)


def _record(result: Checked, explain: bool, digits: int | None) -> dict[str, Any]:
    record = result.record(digits)
    if reached := ending_of(result.truth)[0]:
        record["reached"] = as_text(reached, result.truth.style(digits, result.locale))
    if explain:
        record["working"] = [vars(block) for block in flattened(result.truth.working)]
    return record


def _show_result(result: Checked, explain: bool, format: str, digits: int | None) -> None:
    """In text and CSV the conventions go to stderr, so that a program can take the value."""
    truth, blocks = result.truth, result.blocks(digits)
    style, stated = truth.style(digits, result.locale), truth.stated
    reached, pictures = ending_of(truth)
    if reached and not explain:
        if format != "csv" and is_hard_to_read(truth.network):
            blocks.append(Paragraph(reached))
        else:
            stated = together(reached, stated)
    if format == "text":
        blocks += pictures
    if format in ("text", "csv"):
        show(styled_blocks(blocks, style), format)
        tell(as_text(stated, style))
    else:
        show(styled_blocks([*blocks, Paragraph(stated)], style), format)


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


def _problem(file: str | None, ask: str, own: set[str], keys: dict[str, Any]) -> Problem:
    """Options such as --patterns go to the ask if it takes them, and else to the network."""
    # The network stops after `passes` too, since its rule might otherwise never stop.
    for_network = {key: value for key, value in keys.items() if key not in own - {"passes"}}
    if file is not None:
        return sources.problem_from(file, for_network)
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
    kinds = [kind for kind in (*KINDS, "none") if ask in asks_for(kind)]
    return sources.problem_from(None, for_network, state, kinds or [*KINDS])
