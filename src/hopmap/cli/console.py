"""What the console cannot do: show some characters, or take any more output."""

import codecs
import io
import os
import re
import sys
import unicodedata
from contextlib import suppress

NEAREST_ASCII = "hopmap"
# In these, a transliteration would change or hide the meaning.
_MATHEMATICS = {
    "−": "-",
    "·": "*",
    "⋅": "*",
    "×": "x",
    "±": "+/-",
    "≈": "~",
    "≠": "!=",
    "≤": "<=",
    "≥": ">=",
    "→": "->",
    "←": "<-",
    "↔": "<->",
    "⇒": "=>",
    "⇔": "<=>",
    "∞": "inf",
    "●": "#",
    "○": ".",
    "Σ": "sum",
    "∑": "sum",
    "∏": "product",
    "∫": "integral",
    "Δ": "d",
    "θ": "t",
    "ϑ": "t",
    "√": "sqrt",
    "∈": "in",
    "∉": "not in",
    "∅": "{}",
    "∝": "prop. to",
    "⌊": "floor(",
    "⌋": ")",
    "⌈": "ceil(",
    "⌉": ")",
    "⊤": "^T",
    "∧": "and",
    "∨": "or",
}
_RAISED = re.compile("[⁰¹²³⁴-ⁿᴬ-ᵡʰ-ʸˡ-ˣᶜ-ᶻ]+")


def ascii_text(text: str) -> str:
    """Return the nearest ASCII.

    >>> ascii_text("θ₁ ≈ ξ·x²·10⁻¹² у стані ●○")
    't1 ~ xi*x^2*10^(-12) u stani #.'
    """
    return "".join(map(_nearest, _RAISED.sub(_exponent, text)))


def _exponent(raised: re.Match[str]) -> str:
    text = unicodedata.normalize("NFKC", raised[0])
    return f"^{text}" if text.isalnum() else f"^({text})"


def _nearest(character: str) -> str:
    from anyascii import anyascii

    if character in _MATHEMATICS:
        return _MATHEMATICS[character]
    if greek := re.fullmatch(r"GREEK \w+ LETTER (\w+)", unicodedata.name(character, "")):
        return greek[1].lower() if character.islower() else greek[1].title()
    return anyascii(character) or character.encode("ascii", "backslashreplace").decode()


def _replacement(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return ascii_text(error.object[error.start : error.end]), error.end


def forgive_missing_characters() -> None:
    codecs.register_error(NEAREST_ASCII, _replacement)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=NEAREST_ASCII)


def give_up_output(error: OSError) -> None:
    """Say why the output stops, unless its reader has gone, as `head` does."""
    if not isinstance(error, BrokenPipeError):
        with suppress(OSError):
            print(f"hopmap: the output cannot be written ({error.strerror}).", file=sys.stderr)
    # Python would try to write the rest as it exits, and change the exit status.
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
