"""``hopmap example``, ``sheet``, ``exam`` and ``grade``: from a problem file to the marks."""

from pathlib import Path
from typing import Any

import click

from hopmap.api import sheets
from hopmap.cli import options, sources
from hopmap.cli.output import save, show, show_file, tell
from hopmap.course.papers.moodle import moodle_notices
from hopmap.course.papers.typesetting import FORMATS, MARKUPS, built_in_template, read_format
from hopmap.course.problems import example_path, example_paths
from hopmap.course.variants.exams import require_no_exam
from hopmap.errors import InputError, located
from hopmap.read.toml import parse_toml
from hopmap.storage import read_text
from hopmap.text.document import Table
from hopmap.text.formats import json_text
from hopmap.text.style import counted


@click.command()
@click.argument("name", required=False)
@options.shared("format")
def example(name: str | None, format: str) -> None:
    """List the bundled examples, or print the problem file of one.

    An example's name also works wherever a command takes a problem file.
    """
    if name:
        show_file(read_text(example_path(name)))
        return
    paths = example_paths().items()
    rows = [[stem, parse_toml(read_text(path)).get("title", "")] for stem, path in paths]
    show([Table(["name", "title"], rows)], format)
    tell("Print one with 'hopmap example NAME', or use its name in place of a file.")


def _print_template(context: click.Context, _: click.Parameter, format: str | None) -> None:
    if format:
        show_file(built_in_template(format))
        context.exit()


@click.command(cls=options.Command)
@click.argument("file")
@options.outputs_option(".pdf, .tex, .md, .html, or .xml for Moodle")
@click.option("--solutions", is_flag=True, help="Add the working, the answers and state maps.")
@click.option(
    "--print-template",
    type=click.Choice(list(MARKUPS), case_sensitive=False),
    callback=_print_template,
    is_eager=True,
    expose_value=False,
    help="Print the built-in template of a format, to start your own from.",
)
@options.shared("language", "decimal_comma", "template", "conventions", "force", "encoding")
def sheet(
    file: str, outputs: tuple[Path, ...], solutions: bool, template: Path | None, **keys: Any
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
    problem = sources.problems_from(file, keys)
    with located(file):
        sheet = sheets.sheet(problem, solutions=solutions)
    contents = {path: sheet.render(format, template) for path, format in formats.items()}
    save(contents, [*problem.inputs, *filter(None, [template])], keys["force"])
    for notice in sheet.notices:
        tell(notice)
    if "xml" in formats.values():
        for notice in moodle_notices(sheet):
            tell(notice)


@click.command(cls=options.Command)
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
@options.shared("language", "decimal_comma", "template", "conventions", "force", "encoding")
def exam(
    file: str, variants: int, seed: int, folder: Path, format: str, force: bool, **keys: Any
) -> None:
    """Make equally hard variants of FILE, with sheets, solutions, a key and an answer template.

    \b
      hopmap exam net.toml --variants 30 --seed 7 -o exam
    """
    require_no_exam(folder, force)
    problem = sources.problems_from(file, keys)
    with located(file):
        exam = sheets.exam(problem, variants, seed, resample=keys["resample"])
    exam.save(folder, format, keys["template"], force=force)
    show(exam.blocks())
    if format == "xml":
        for notice in moodle_notices(sheets.sheet(next(iter(exam.variants.values())))):
            tell(notice)
    tell(f"Wrote {counted(variants, 'variant')} in {folder}")


@click.command(cls=options.Command)
@click.argument("source", metavar="FILE-OR-DIR")
@click.argument("answers", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="Write marks (.xlsx, .csv or a folder) and feedback. Points changed there are kept.",
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ID=HEADING",
    help="The column of a question, of the student or of the variant: its heading, or #3.",
)
@click.option(
    "--carried",
    metavar="SHARE",
    help="The share of the points for an error carried forward; by default as last time, or 1.",
)
@click.option(
    "--repeated",
    metavar="SHARE",
    help="The share of the points for a mistake made again; by default as last time, or 1/2.",
)
@click.option("--feedback", is_flag=True, help="Print each student's feedback.")
@click.option("--decimal-comma", is_flag=True, help="Write 0,25 for 0.25 in the feedback.")
@options.shared("language", "format", "force", "encoding")
def grade(
    source: str, output: Path | None, columns: tuple[str, ...], format: str, **keys: Any
) -> None:
    """Mark a class's ANSWERS to a problem file, or to the variants in an exam's folder.

    ANSWERS is CSV or XLSX, with a student column, variant if needed, and a column for each
    question id; or an export from Moodle, Canvas or Google Forms. In your own sheet, points such
    as 1.5 pt may stand in place of an answer.
    """
    from hopmap.api import grading  # The other commands start without it.
    from hopmap.course.marks.mark_book import marks_path

    feedback, chosen = keys.pop("feedback"), dict(map(_split, columns))
    grades = grading.grade(source, output=output, columns=chosen, **keys)
    if format == "json":
        show_file(json_text([mark.record() for mark in grades.marks]))
    elif feedback:
        show([b for student in grades.students for b in grades.feedback(student).blocks()], format)
    elif format == "csv":
        show([grades.table(status=True)], format)
    elif output:
        show(grades.overview(), format)
    else:
        show([grades.table(), *grades.overview()], format)
    for notice in grades.notices:
        tell(notice)
    if output:
        students = counted(len(grades.students), "student")
        tell(f"Wrote {marks_path(output)}, and feedback for {students}.")
    if grades.review:
        how = "Enter their points there, and run this again" if output else "Use -o to enter points"
        tell(f"{counted(len(grades.review), 'answer')} to review. {how}.")


def _split(column: str) -> tuple[str, str]:
    key, _, heading = map(str.strip, column.partition("="))
    if not (key and heading):
        raise InputError(f"--column: '{column}' is not ID=HEADING. Write it like '1a=Energy'.")
    return key, heading
