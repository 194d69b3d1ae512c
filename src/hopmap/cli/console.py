"""A console that lacks a character gets the nearest ASCII, and no traceback."""

import codecs
import io
import sys

NEAREST_ASCII = "hopmap"


def _nearest_ascii(error: UnicodeError) -> tuple[str, int]:
    from hopmap.text.escaping import ascii_text

    assert isinstance(error, UnicodeEncodeError)
    return ascii_text(error.object[error.start : error.end]), error.end


def forgive_missing_characters() -> None:
    codecs.register_error(NEAREST_ASCII, _nearest_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=NEAREST_ASCII)
