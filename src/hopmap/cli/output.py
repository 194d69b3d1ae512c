"""Printing: results to stdout, the rest to stderr."""

import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TextIO

import click

from hopmap.progress import paused
from hopmap.storage import write_files
from hopmap.text.document import Block, Paragraph
from hopmap.text.formats import render


def _echo(blocks: Sequence[Block], stream: TextIO) -> None:
    width = shutil.get_terminal_size().columns if stream.isatty() else None
    text = render(blocks, "text", width)
    with paused():
        click.echo(text, stream, nl=False)


def show(blocks: Sequence[Block], format: str = "text") -> None:
    """Print a result."""
    if format == "text":
        _echo(blocks, sys.stdout)
    else:
        show_file(render(blocks, format))


def show_file(text: str) -> None:
    """Print what is meant for a file or a program, as UTF-8 on every system."""
    with paused():
        click.echo(text.encode(), nl=False)


def tell(message: str) -> None:
    """Print something that is not the result."""
    if message:
        _echo([Paragraph(message)], sys.stderr)


def save(contents: Mapping[Path, bytes | str], inputs: Iterable[Path], force: bool) -> None:
    """Write files whole, never over an input, and say so."""
    write_files(contents, inputs, force=force)
    if len(contents) <= 3:
        tell(f"Wrote {', '.join(map(str, contents))}")
    else:
        tell(f"Wrote {len(contents)} files in {next(iter(contents)).parent}")
