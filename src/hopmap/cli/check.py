"""``hopmap check``."""

from glob import glob
from typing import Any

import click

from hopmap.cli import options
from hopmap.cli.output import show, show_file
from hopmap.notation.document import Paragraph
from hopmap.notation.formats import json_text
from hopmap.reports.answers import check_problem, check_report, tally, verdict_table


@click.command("check", cls=options.Command)
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@options.convention_options
@options.format_option
@options.digits_option
@options.encoding_option
def command(
    files: tuple[str, ...], format: str, digits: int | None, encoding: str | None, **keys: Any
) -> None:
    """Give a verdict on each question that has an answer, and the value of each that has none.

    The exit status is 1 if an answer is wrong or unreadable, or depends on a convention that the
    file does not state. To check one answer without a file, use ask --answer.
    """
    names = [name for file in files for name in _expanded(file)]
    problems = [options.problem_from(name, keys, encoding) for name in names]
    checked = [check_problem(problem) for problem in problems]
    results = [result for group in checked for result in group]
    if format == "json":
        groups = zip(names, checked, strict=True)
        show_file(
            json_text([{"file": n, **r.record(digits)} for n, group in groups for r in group])
        )
    elif format == "csv":
        show([verdict_table(zip(names, checked, strict=True), digits)], format)
    else:
        reports = map(check_report, names, problems, checked, [digits] * len(names))
        total = [Paragraph(f"In all, {tally(results)}")] * (len(names) > 1)
        show([*(block for report in reports for block in report), *total], format)
    if not all(result.passes for result in results):
        raise click.exceptions.Exit(1)


def _expanded(file: str) -> list[str]:
    """Windows shells leave *.toml to the program."""
    is_pattern = not options.is_file(file)
    return (is_pattern and sorted(glob(file))) or [file]  # noqa: PTH207
