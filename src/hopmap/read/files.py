"""Files: problems in TOML, and weights and patterns as text, arrays and images.

Each is opened by its own library. For the commonest slips in TOML, the message shows the
corrected line.
"""

import io
import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

from hopmap.errors import HopmapError, InputError
from hopmap.limits import FILE_SIZE, UNITS
from hopmap.read.matrices import Arrays
from hopmap.read.patterns import NamedText
from hopmap.read.plain import Respellings, has_any, respelled, shortened
from hopmap.storage import read_bytes, read_text

_ARRAYS = (".npy", ".npz", ".mat")
_IMAGES = (".png", ".bmp", ".jpg", ".jpeg", ".gif", ".pgm", ".ppm", ".tif", ".tiff")
_MIDDLE_GREY = 128


def read_data_file(path: Path, encoding: str | None = None) -> str | np.ndarray | Arrays:
    """Return a file as the text or the array that the readers of matrices and patterns take."""
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{suffix} files are not read here. Save the table as CSV.")
    if suffix in _ARRAYS:
        with _opening(f"a {suffix} file of numbers"):
            return _numbers(_arrays(read_bytes(path), suffix))
    if suffix in _IMAGES or (suffix == ".pbm" and read_bytes(path).startswith(b"P4")):
        with _opening("a picture"):
            return NamedText(_as_pbm(read_bytes(path)), path.stem)
    return read_text(path, encoding)


@contextmanager
def _opening(what: str) -> Iterator[None]:
    try:
        yield
    except HopmapError:
        raise
    except Exception:  # The libraries raise errors of every class on damaged files.
        raise InputError(f"it cannot be opened as {what}. Save it again.") from None


def _arrays(content: bytes, suffix: str) -> Mapping[str, Any]:
    if suffix == ".mat":
        from scipy.io import loadmat

        found = loadmat(io.BytesIO(content))
        arrays = {name: array for name, array in found.items() if not name.startswith("__")}
        if has_any(str(found.get("__header__")), ("Platform: posix", "Platform: nt")):  # SciPy.
            return arrays
        # MATLAB and Octave count their pictures in the last index, as in P(:, :, k).
        return {name: np.moveaxis(x, 2, 0) if x.ndim == 3 else x for name, x in arrays.items()}
    loaded = np.load(io.BytesIO(content), allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return {"": loaded}
    FILE_SIZE.enforce(sum(member.file_size for member in loaded.zip.infolist()))
    return dict(loaded)


def _numbers(arrays: Mapping[str, Any]) -> np.ndarray | Arrays:
    found = Arrays({name: np.asarray(array) for name, array in arrays.items()})
    if not found or any(array.dtype.kind not in "biuf" for array in found.values()):
        raise InputError("it does not hold real numbers alone. Save them as a plain array.")
    return found if len(found) > 1 else next(iter(found.values()))


def _as_pbm(content: bytes) -> str:
    """Return an image as the text of a PBM picture. Dark is on, and what is transparent is off."""
    from PIL import Image, ImageOps

    image: Image.Image = Image.open(io.BytesIO(content))
    UNITS.enforce(image.width * image.height, remedy="Scale the picture down.")
    if image.mode.startswith("I"):  # 16 bits of grey, which a conversion would clip.
        image = image.point(lambda level: level / 256)
    image = ImageOps.exif_transpose(image).convert("RGBA")
    grey = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("L")
    pixels = "".join("1" if level < _MIDDLE_GREY else "0" for level in grey.tobytes())
    if len(set(pixels)) == 1 < len(set(grey.tobytes())):
        raise InputError("its shades are all dark, or all light. Save it in black and white.")
    return f"P1 {grey.width} {grey.height} {pixels}"


# TOML.

_TYPOGRAPHY = str.maketrans("“”„‘’−–\u00a0", '"""\'\'-- ')
_STRING_OR_COMMENT = r'"(?:[^"\\]|\\.)*"' + r"|'[^']*'|#.*"
_BARE_VALUE = rf"{_STRING_OR_COMMENT}|[\w-]+\s*=|(?P<bare>[^\s,\[\]{{}}\"'#][^,\[\]{{}}#]*)"
_COMMA_NUMBER = r"[-+]?\d+(?:,\d+)?"
_DECIMAL_COMMAS: Respellings = (
    (
        rf"\[\s*{_COMMA_NUMBER}(?:[,;]\s+{_COMMA_NUMBER})+\s*\]",
        lambda found: respelled(found[0], [(r"(?<=\d),(?=\d)", "."), (";", ",")]),
    ),
)
_NUMERIC_LINE = re.compile(r"\s*(\[|(weights|thresholds|biases|inputs|start)\s*=)", re.IGNORECASE)


def parse_toml(text: str) -> dict[str, Any]:
    """Return the tables in `text`. Decimals keep the digits that were written."""
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(_advice(text, str(error))) from None


def _fault(text: str) -> str:
    try:
        tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        return str(error)
    return ""


def _line_of(fault: str) -> int:
    place = re.search(r"at line (\d+)", fault)
    return int(place[1]) if place else 0


def _advice(text: str, fault: str) -> str:
    lines = text.split("\n")
    number = _line_of(fault) or len(text.rstrip().split("\n"))
    line = lines[number - 1].rstrip()
    mended = _mended(line) if len(line) < 1000 else line
    rest = _fault("\n".join([*lines[: number - 1], mended, *lines[number:]]))
    if mended != line and (not rest or _line_of(rest) > number):
        unseen = " (it holds a no-break space)" if "\u00a0" in line else ""
        return f"line {number} is not valid TOML{unseen}. Write it as:\n    {mended.strip()}"
    reason = fault.partition(" (at ")[0].partition(";")[0]
    remedy = "Put text, states and fractions in quotes, and close every bracket."
    if has_any(reason, ("overwrite", "twice")):
        remedy = "Give each key once, and begin each question with [[question]]."
    elif line.startswith("```"):
        remedy = "Remove the lines of ``` around the text."
    elif "\r" in line:
        remedy = "Its lines end in CR alone. Save it with Unix or Windows line ends."
    return f"line {number} is not valid TOML ({reason}): {shortened(line)}\n{remedy}"


def _mended(line: str) -> str:
    slips: Respellings = (
        (r"^(\s*\w+)\s*:", r"\1 ="),
        (r'"([^"]*\\[^"\\nu][^"]*)"', r"'\1'"),  # Backslashes, as in LaTeX and Windows.
        (r"(=\s*[-+]?\d+),(\d+)(?=\s*(?:$|#|\}|,\s*\w+\s*=))", r"\1.\2"),
        (r"^(\s*\w+\s*=\s*)([^\s\"'\[{][^#]*)", lambda found: found[1] + _quoted(found[2])),
        (r"^(\s*\w+\s*=\s*)(\[[^\"'#,]*\d[\s;]+[-\d][^\"'#,]*\]);?$", r'\1"\2"'),  # MATLAB.
        *_DECIMAL_COMMAS,
        (_BARE_VALUE, lambda found: _quoted(found["bare"]) if found["bare"] else found[0]),
    )
    return respelled(line.translate(_TYPOGRAPHY), slips)


def _quoted(value: str) -> str:
    bare = value.rstrip()
    for candidate in (bare, bare.lower(), respelled(bare, [(r"^([-+]?)\.", r"\g<1>0.")])):
        if not _fault(f"x = {candidate}"):
            return candidate + value[len(bare) :]
    return f'"{bare}"{value[len(bare) :]}'


def with_decimal_points(text: str) -> tuple[str, str] | None:
    """If lists such as ``[0,5, 1]`` may hold decimal commas, return mended text and advice."""
    lines = text.split("\n")
    mended = [respelled(x, _DECIMAL_COMMAS) if _NUMERIC_LINE.match(x) else x for x in lines]
    changed = [number for number, line in enumerate(lines) if line != mended[number]]
    if not changed:
        return None
    return "\n".join(mended), (
        f"line {changed[0] + 1}: in TOML a comma always separates numbers. Put a space after each "
        f"comma that does so, or write decimals with a point:\n    {mended[changed[0]].strip()}"
    )
