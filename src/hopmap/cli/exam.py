"""``hopmap exam``."""

from pathlib import Path
from typing import Any

import click

from hopmap.cli import options, sources
from hopmap.cli.output import show, tell
from hopmap.cli.sheet import template_option
from hopmap.course.papers.moodle import moodle_notices
from hopmap.course.papers.sheets import make_sheet
from hopmap.course.papers.typesetting import FORMATS
from hopmap.course.variants.exams import make_exam, require_no_exam
from hopmap.errors import located
from hopmap.text.style import counted


@click.command("exam", cls=options.Command)
@click.argument("file")
@click.option(
    "--variants", required=True, type=click.IntRange(1), metavar="N", help="How many to make."
)
@click.option(
    "--seed",
    required=True,
    type=click.IntRange(0),
    metavar="S",
    help="The same seed gives the same files. Keep it from the students.",
)
@click.option(
    "-o", "--output", "folder", required=True, type=Path, metavar="DIR", help="The exam's folder."
)
@click.option(
    "--resample/--no-resample",
    default=None,
    help="Draw new weights and patterns, or never; by default, if that varies more answers.",
)
@click.option(
    "--format",
    type=click.Choice(FORMATS, case_sensitive=False),
    default="pdf",
    help="Of the sheets and solutions; pdf by default, xml for Moodle.",
)
@options.language_option
@options.comma_option
@template_option
@options.convention_options
@options.force_option
@options.encoding_option
def command(
    file: str,
    variants: int,
    seed: int,
    folder: Path,
    resample: bool | None,
    format: str,
    language: str | None,
    decimal_comma: bool,
    template: Path | None,
    force: bool,
    encoding: str | None,
    **conventions: Any,
) -> None:
    """Make equally hard variants of FILE, with sheets, solutions, a key and an answer template.

    \b
      hopmap exam net.toml --variants 30 --seed 7 -o exam
    """
    require_no_exam(folder, force)
    problem = sources.problems_from(file, conventions, encoding).written_in(language, decimal_comma)
    with located(file):
        exam = make_exam(problem, variants, seed, resample=resample)
    exam.save(folder, format, template, force=force)
    show(exam.blocks())
    if format == "xml":
        for notice in moodle_notices(make_sheet(next(iter(exam.variants.values())))):
            tell(notice)
    tell(f"Wrote {counted(variants, 'variant')} in {folder}")
