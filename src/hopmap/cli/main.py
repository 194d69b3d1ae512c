"""The ``hopmap`` command. It loads a subcommand only to run it, so that --help is instant."""

import atexit
import errno
import gc
import sys
from pkgutil import resolve_name
from typing import Any

import click

from hopmap import __version__
from hopmap.cli.console import forgive_missing_characters, give_up_output
from hopmap.errors import HopmapError, InputError, unknown
from hopmap.progress import progress

_OBJECTS_BETWEEN_COLLECTIONS = 100_000

COMMANDS = {
    "analyze": ("analyze:command", "Report states, energies, transitions, attractors and basins."),
    "check": ("check:command", "Give a verdict on each answer in problem files."),
    "ask": ("ask:command", "Answer one question, with the working on request."),
    "draw": ("draw:command", "Draw a state map, a network or a curve."),
    "design": ("design:command", "Find weights for wanted stable states, or prove there are none."),
    "learn": ("learn:command", "Trace a learning rule, or compare the rules."),
    "sheet": ("course:sheet", "Make a problem sheet or its worked solutions."),
    "exam": ("course:exam", "Make equally hard variants of a problem."),
    "grade": ("course:grade", "Mark a class's answers."),
    "site": ("site:command", "Write a static site on which students practise in the browser."),
    "example": ("course:example", "List the bundled examples, or print one."),
}
"""Where each command is in this package, and what it does."""


def _no_command(name: str) -> InputError:
    from hopmap.asks.catalogue import asks_named

    if asks_named(name):
        return InputError(f"{name} is an ask, not a command. Write: hopmap ask {name} ...")
    return unknown("command", name, COMMANDS)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        name = {"analyse": "analyze"}.get(cmd_name, cmd_name)
        if name not in COMMANDS:
            raise _no_command(name)
        command: click.Command = resolve_name(f"hopmap.cli.{COMMANDS[name][0]}")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with progress("Working"):
                return super().invoke(ctx)
        except BrokenPipeError as error:  # click would exit with 1, which means a wrong answer.
            give_up_output(error)
            ctx.exit(2)
        except HopmapError as error:
            click.echo(f"hopmap: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("hopmap: stopped.", err=True)
            ctx.exit(130)


@click.group(
    "hopmap",
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit status: 0 all is well; 1 an answer is not right, or a design is impossible; "
    "2 bad input, a limit, or output that cannot be written.",
)
@click.version_option(__version__, prog_name="hopmap")
def hopmap() -> None:
    """Exact answers about Hopfield nets, Boltzmann machines, BAM and Hamming nets."""


def main() -> None:
    # Most objects come from imports and live to the end, so collecting often only costs time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    forgive_missing_characters()
    try:
        if sys.stdout is None:
            raise OSError(errno.EBADF, "it is closed")
        # Arguments such as 1*0 and -+? are states; on Windows click would expand them as files.
        hopmap(sys.argv[1:], prog_name="hopmap", windows_expand_args=False)
    except OSError as error:
        if error.filename is not None:
            raise
        give_up_output(error)
        sys.exit(2)
