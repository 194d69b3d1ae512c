"""Printing: results to stdout, the rest to stderr, in whatever encoding the console has."""

import codecs
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TextIO

import click

from hopmap.notation.document import Block, Paragraph
from hopmap.notation.escaping import ascii_text
from hopmap.notation.formats import render
from hopmap.storage import write_files


def _nearest_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return ascii_text(error.object[error.start : error.end]), error.end


codecs.register_error("hopmap", _nearest_ascii)


def _echo(blocks: Sequence[Block], stream: TextIO) -> None:
    width = shutil.get_terminal_size().columns if stream.isatty() else None
    encoding = stream.encoding or "utf-8"
    text = render(blocks, "text", width).encode(encoding, "hopmap").decode(encoding)
    click.echo(text, nl=False, err=stream is sys.stderr)


def show(blocks: Sequence[Block], format: str = "text") -> None:
    """Print a result."""
    if format == "text":
        _echo(blocks, sys.stdout)
    else:
        show_file(render(blocks, format))


def show_file(text: str) -> None:
    """Print what is meant for a file or a program, as UTF-8 on every system."""
    click.echo(text.encode(), nl=False)


def tell(message: str) -> None:
    """Print something that is not the result."""
    if message:
        _echo([Paragraph(message)], sys.stderr)


def save(contents: Mapping[Path, bytes | str], inputs: Iterable[Path] = ()) -> None:
    """Write files whole, never over an input, and say so."""
    write_files(contents, inputs)
    first, *others = contents
    tell(f"Wrote {len(contents)} files in {first.parent}" if others else f"Wrote {first}")
