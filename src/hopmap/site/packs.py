"""Python and its libraries as the worker loads them.

Compiling source is half of Pyodide's start, so it is done here, by that same Pyodide under Node.
A pack is gzip of one line of JSON, with each file's path and size, and then the files. A browser
inflates that by itself, while Python is still starting.
"""

import gzip
import io
import json
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from hopmap.site.runtimes import LIBRARIES, PYODIDE, VIZ, Pin, cache_folder, keep, run
from hopmap.text.style import compiled_catalogue

Files = Mapping[str, bytes]

_FORMAT = 1
"""Raise this when packs are made in another way, so that those in caches are not used."""
_HERE = Path(__file__).parent
_PACKAGE = _HERE.parent
_PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
_STANDARD_LIBRARY = "python_stdlib.zip"
_UNUSED_FOLDERS = {"tests", "benchmarks", "f2py", "include", "_examples", "__pycache__"}
_UNUSED_SUFFIXES = {".a", ".c", ".h", ".pxd", ".pyi", ".pyx"}
_NOT_FOR_THE_BROWSER = ("cli/", "examples/", "site/web/", "site/node_modules/")


def runtime_files() -> dict[str, bytes]:
    """Return the files of the site's ``runtime`` folder."""
    pyodide = PYODIDE.files()
    standard_library = partial(_unzipped, pyodide[_STANDARD_LIBRARY])
    files = {name: pyodide[name] for name in _PYODIDE_FILES}
    # Some servers know no type for .mjs, and browsers run no module without one.
    files = {name.replace(".mjs", ".js"): content for name, content in files.items()}
    files["viz.js"] = VIZ.files()["dist/viz.js"]
    files[_STANDARD_LIBRARY] = _compiled("Python", b"", standard_library, _zipped)
    files |= {f"{name}.pack": library_pack(name, pins) for name, pins in LIBRARIES.items()}
    sources = _own_files()
    files["hopmap.pack"] = _compiled("hopmap", _joined(sources), lambda: sources, _packed)
    return files


def library_pack(name: str, pins: Iterable[Pin]) -> bytes:
    def sources() -> Files:
        return {path: x for pin in pins for path, x in pin.files().items() if _is_used(path)}

    return _compiled(name, repr(pins).encode(), sources, _packed)


def _own_files() -> Files:
    paths = {path.relative_to(_PACKAGE).as_posix(): path for path in sorted(_PACKAGE.rglob("*"))}
    return {
        f"hopmap/{name}": _content(path)
        for name, path in paths.items()
        if path.is_file() and _is_used(name) and not name.startswith(_NOT_FOR_THE_BROWSER)
    }


def _content(path: Path) -> bytes:
    return compiled_catalogue(path.stem) if path.suffix == ".po" else path.read_bytes()


def _is_used(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix not in _UNUSED_SUFFIXES and _UNUSED_FOLDERS.isdisjoint(path.parts)


def _compiled(
    name: str, identity: bytes, sources: Callable[[], Files], archived: Callable[[Files], bytes]
) -> bytes:
    """Return an archive of the sources as bytecode. It is made once for each `identity`."""
    recipe = f"{_FORMAT} {PYODIDE.checksum}".encode()
    path = cache_folder() / f"{name}-{sha256(recipe + identity).hexdigest()[:32]}"
    if not path.is_file():
        keep(path, archived(_bytecode(name, sources())))
    return path.read_bytes()


def _bytecode(name: str, sources: Files) -> Files:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for part, files in (("pyodide", PYODIDE.files()), ("sources", sources)):
            for path, content in files.items():
                (folder / part / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / part / path).write_bytes(content)
        run(["node", str(_HERE / "bytecode.mjs")], folder, f"Compiling {name} for the browser")
        paths = (f"{path}c" if path.endswith(".py") else path for path in sources)
        return {path: (folder / "sources" / path).read_bytes() for path in paths}


def _joined(files: Files) -> bytes:
    sizes = json.dumps([(path, len(content)) for path, content in files.items()])
    return b"".join([sizes.encode(), b"\n", *files.values()])


def _packed(files: Files) -> bytes:
    return gzip.compress(_joined(files), compresslevel=6, mtime=0)


def _zipped(files: Files) -> bytes:
    with ZipFile(stream := io.BytesIO(), "w") as archive:
        for path, content in files.items():
            archive.writestr(ZipInfo(path), content, ZIP_DEFLATED)
    return stream.getvalue()


def _unzipped(content: bytes) -> Files:
    with ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}
