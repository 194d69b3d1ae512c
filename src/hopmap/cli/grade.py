"""``hopmap grade``."""

from pathlib import Path

import click

from hopmap.api.grading import grade
from hopmap.cli import options, sources
from hopmap.cli.output import show, show_file, tell
from hopmap.course.marks.marks_files import marks_path
from hopmap.errors import InputError
from hopmap.text.formats import json_text
from hopmap.text.style import counted


@click.command("grade", cls=options.Command)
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
@options.language_option
@click.option("--decimal-comma", is_flag=True, help="Write 0,25 for 0.25 in the feedback.")
@options.format_option
@options.force_option
@options.encoding_option
def command(
    source: str,
    answers: Path,
    output: Path | None,
    columns: tuple[str, ...],
    carried: str | None,
    repeated: str | None,
    feedback: bool,
    language: str | None,
    decimal_comma: bool,
    format: str,
    force: bool,
    encoding: str | None,
) -> None:
    """Mark a class's ANSWERS to a problem file, or to the variants in an exam's folder.

    ANSWERS is CSV or XLSX, with a student column, variant if needed, and a column for each
    question id; or an export from Moodle, Canvas or Google Forms. In your own sheet, points such
    as 1.5 pt may stand in place of an answer.
    """
    path, chosen = sources.problem_path(source), dict(map(_split, columns))
    grades = grade(
        path,
        answers,
        output,
        columns=chosen,
        carried=carried,
        repeated=repeated,
        language=language,
        force=force,
        decimal_comma=decimal_comma,
        encoding=encoding,
    )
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
