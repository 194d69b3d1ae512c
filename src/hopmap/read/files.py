"""Files of weights and patterns: text, arrays and images, each opened by its own library."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from hopmap.errors import HopmapError, InputError
from hopmap.limits import FILE_SIZE, UNITS
from hopmap.read.matrices import Arrays, as_array
from hopmap.read.patterns import NamedText
from hopmap.read.plain import has_any
from hopmap.storage import read_bytes, read_text

_ARRAYS = (".npy", ".npz", ".mat")
_IMAGES = (".png", ".bmp", ".jpg", ".jpeg", ".gif", ".pgm", ".ppm", ".tif", ".tiff", ".webp")
_MIDDLE_GREY = 128


def read_data_file(path: Path, encoding: str | None = None) -> str | np.ndarray | Arrays:
    """Return a file as the text or the array that the readers of matrices and patterns take."""
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{suffix} files are not read here. Save the table as CSV.")
    content = read_bytes(path)
    is_saved_as_text = suffix == ".mat" and not (b"\0" in content or content.startswith(b"MATLAB"))
    if suffix in _ARRAYS and not is_saved_as_text:  # As Octave's are.
        with _opening(f"a {suffix} file of numbers"):
            return _numbers(_arrays(content, suffix))
    if suffix in _IMAGES or (suffix == ".pbm" and content.startswith(b"P4")):
        with _opening("a picture"):
            return NamedText(_as_pbm(content), path.stem)
    return NamedText(read_text(path, encoding), path.stem)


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
        if len(arrays) == 1 and (cells := next(iter(arrays.values()))).dtype == object:
            return {"": np.array([cell.squeeze() for cell in cells.ravel("F")])}  # A cell array.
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
    found = Arrays({name: as_array(array) for name, array in arrays.items()})
    if not found or any(array.dtype.kind not in "biuf" for array in found.values()):
        raise InputError("it does not hold real numbers alone. Save them as a plain array.")
    return found if len(found) > 1 else next(iter(found.values()))


def _as_pbm(content: bytes) -> str:
    """Return an image as the text of a PBM picture. Dark is on, and what is transparent is off."""
    from PIL import Image, ImageOps

    image: Image.Image = Image.open(io.BytesIO(content))
    if getattr(image, "n_frames", 1) > 1 and image.format != "MPO":  # A photo's own preview.
        raise InputError("it holds several pictures. Save each in a file of its own.")
    UNITS.enforce(image.width * image.height, remedy="Scale the picture down.")
    if image.mode.startswith("I"):  # 16 bits of grey, which a conversion would clip.
        image = image.point(lambda level: level / 256)
    image = ImageOps.exif_transpose(image).convert("RGBA")
    grey = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("L")
    pixels = "".join("1" if level < _MIDDLE_GREY else "0" for level in grey.tobytes())
    if len(set(pixels)) == 1 < len(set(grey.tobytes())):
        raise InputError("its shades are all dark, or all light. Save it in black and white.")
    return f"P1 {grey.width} {grey.height} {pixels}"
