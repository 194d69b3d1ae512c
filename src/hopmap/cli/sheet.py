"""``hopmap sheet``."""

from pathlib import Path
from typing import Any

import click

from hopmap.cli import options, sources
from hopmap.cli.output import save, show_file, tell
from hopmap.course.papers.moodle import moodle_notices
from hopmap.course.papers.sheets import make_sheet
from hopmap.course.papers.typesetting import MARKUPS, built_in_template, read_format
from hopmap.errors import located

template_option = click.option(
    "--template", type=Path, metavar="FILE", help="Your own template, in place of the built-in one."
)


def _print_template(context: click.Context, _: click.Parameter, format: str | None) -> None:
    if format:
        show_file(built_in_template(format))
        context.exit()


@click.command("sheet", cls=options.Command)
@click.argument("file")
@options.outputs_option(".pdf, .tex, .md, .html, or .xml for Moodle")
@click.option("--solutions", is_flag=True, help="Add the working, the answers and state maps.")
@options.language_option
@options.comma_option
@template_option
@click.option(
    "--print-template",
    type=click.Choice(list(MARKUPS), case_sensitive=False),
    callback=_print_template,
    is_eager=True,
    expose_value=False,
    help="Print the built-in template of a format, to start your own from.",
)
@options.convention_options
@options.force_option
@options.encoding_option
def command(
    file: str,
    outputs: tuple[Path, ...],
    solutions: bool,
    language: str | None,
    decimal_comma: bool,
    template: Path | None,
    force: bool,
    encoding: str | None,
    **conventions: Any,
) -> None:
    """Make a problem sheet from FILE, or its worked solutions.

    \b
      hopmap sheet net.toml -o sheet.pdf
      hopmap sheet net.toml --solutions -o solutions.pdf -o solutions.tex
    """
    formats = {}
    for path in outputs:
        with located(path):
            formats[path] = read_format(path.suffix)
    problem = sources.problems_from(file, conventions, encoding).written_in(language, decimal_comma)
    with located(file):
        sheet = make_sheet(problem, solutions=solutions)
    contents = {path: sheet.render(format, template) for path, format in formats.items()}
    save(contents, [*problem.inputs, *filter(None, [template])], force)
    for notice in sheet.notices:
        tell(notice)
    if "xml" in formats.values():
        for notice in moodle_notices(sheet):
            tell(notice)
