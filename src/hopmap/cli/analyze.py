"""``hopmap analyze``."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from hopmap.asks.question import Problem
from hopmap.asks.report import Request, analysis_report, whole_tables
from hopmap.cli import options, sources
from hopmap.cli.output import save, show, tell
from hopmap.errors import HopmapError
from hopmap.text.document import Block, styled_blocks
from hopmap.text.formats import render
from hopmap.text.formula import decimal
from hopmap.text.values import as_text

_SUFFIXES = {"text": "txt", "json": "json", "csv": "csv", "markdown": "md", "latex": "tex"}


@click.command("analyze", cls=options.Command)
@click.argument("file", required=False)
@click.option(
    "-T",
    "--temperature",
    "temperatures",
    multiple=True,
    help="A temperature, or T for formulas; repeat it for more. By default 0, and those that the "
    "file's questions name.",
)
@click.option(
    "-o",
    "--output",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the report, the whole tables, and a map at each temperature.",
)
@options.network_options()
@options.shared("format", "digits", "language", "decimal_comma", "force", "encoding")
def command(
    file: str | None, temperatures: tuple[str, ...], folder: Path | None, format: str, **keys: Any
) -> None:
    """Report on the network in FILE, or on one given by options.

    \b
      hopmap analyze net.toml -T 0 -T 0.25 -o out
      hopmap analyze --patterns ++-- +-+-
    """
    problem = sources.problem_from(file, keys)
    with sources.in_file(file):
        request = Request.of(problem, temperatures, keys["digits"])
        report = analysis_report(problem, request)
    show(report, format)
    if folder:
        files = _tables(problem, request, report, format) | _maps(problem, request)
        contents = {folder / name: content for name, content in files.items()}
        save(contents, problem.inputs, keys["force"])


def _tables(
    problem: Problem, request: Request, report: list[Block], format: str
) -> dict[str, bytes | str]:
    files: dict[str, bytes | str] = {f"report.{_SUFFIXES[format]}": render(report, format)}
    format = "csv" if format == "text" else format
    for name, make in whole_tables(problem, request):
        try:
            table = styled_blocks([make()], request.style)
            files[f"{name}.{_SUFFIXES[format]}"] = render(table, format)
        except HopmapError as error:
            tell(f"No table of {name}. {error}")
    return files


def _maps(problem: Problem, request: Request) -> dict[str, bytes | str]:
    from hopmap.figures.draw import draw
    from hopmap.figures.render.graphviz import NoGraphvizError

    bare = Problem(network=problem.network, locale=problem.locale)
    figures = {}
    try:
        if problem.network.kind in ("hopfield", "bam"):
            for each in (t for t in request.temperatures if isinstance(t, Fraction)):
                name = f"map-T{as_text(decimal(each)).replace('/', '_')}"
                figures[name] = draw(bare, "map", temperature=each, digits=request.style.digits)
        else:
            figures["network"] = draw(bare, "network")
        return {f"{name}.svg": figure.render("svg") for name, figure in figures.items()}
    except NoGraphvizError as error:
        tell(f"The figures are written as DOT. {error}")
        return {f"{name}.dot": figure.render("dot") for name, figure in figures.items()}
    except HopmapError as error:
        tell(f"No map. {error}")
        return {}
