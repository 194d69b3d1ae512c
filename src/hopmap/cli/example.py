"""``hopmap example``."""

import click

from hopmap.cli import options
from hopmap.cli.output import show, show_file, tell
from hopmap.course.examples import example_path, example_paths
from hopmap.read.toml_text import parse_toml
from hopmap.storage import read_text
from hopmap.text.document import Table


@click.command("example")
@click.argument("name", required=False)
@options.format_option
def command(name: str | None, format: str) -> None:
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
