"""What the site runs on: Python and its libraries, as the worker loads them.

Each archive is fetched once into the user's cache, and checked. Compiling source is half of
Pyodide's start, so it is done here, by that same Pyodide under Node. A pack is gzip of one line of
JSON, with each file's path and size, and then the files. A browser inflates that by itself, while
Python is still starting.
"""

import gzip
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from hopmap.errors import HopmapError
from hopmap.progress import progress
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
_NPM_PACK = ("npm", "pack", "--ignore-scripts")
_PIP_DOWNLOAD = (
    *(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"),
    *("--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"),
)


class Pin(NamedTuple):
    """One archive: ``name==version`` for pip, or ``name@version`` for npm."""

    release: str
    checksum: str

    def files(self) -> Files:
        """Return what the archive holds, by path."""
        archive, is_wheel = _cache_folder() / self.checksum, "==" in self.release
        if not (archive.is_file() and sha256(archive.read_bytes()).hexdigest() == self.checksum):
            _keep(archive, self._fetched(_PIP_DOWNLOAD if is_wheel else _NPM_PACK))
        if is_wheel:
            return _unzipped(archive.read_bytes())
        with tarfile.open(archive) as package:
            streams = ((entry.name, package.extractfile(entry)) for entry in package)
            return {name.removeprefix("package/"): x.read() for name, x in streams if x}

    def _fetched(self, command: Sequence[str]) -> bytes:
        with TemporaryDirectory() as folder:
            _run([*command, self.release], Path(folder), f"Fetching {self.release}")
            content = next(Path(folder).iterdir()).read_bytes()
        if sha256(content).hexdigest() != self.checksum:
            raise HopmapError(
                f"the download of {self.release} has the wrong checksum, so it is not used. "
                "Check which registry pip and npm are set to."
            )
        return content


_PYODIDE = Pin(
    "pyodide@314.0.8", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
)
VIZ = Pin("@viz-js/viz@3.31.0", "7dc0189874849cca2fed7cbe88bf334cd0e6e012db16657794a812ad6f2b8c70")
_LIBRARIES = {
    "numpy": [
        Pin("numpy==2.6.0", "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc")
    ],
    "flint": [
        Pin(
            "python-flint==0.9.0",
            "b31f5c00e0e36040ab58d00b3025156e20869b990d776e4bf90f870b1ee11ad3",
        )
    ],
    "lark": [
        Pin("lark==1.3.1", "c629b661023a014c37da873b4ff58a817398d12635d3bbb2c5a03be7fe5d1e12")
    ],
    "networkx": [
        Pin("networkx==3.7", "e3fd2c13a7814cee3746340d8d7f8598a67f16a58bf47fb7f8793fab6efca1b0")
    ],
    "sympy": [
        Pin("sympy==1.14.0", "e091cc3e99d2141a0ba2847328f5479b05d94a6635cb96148ccb3f34671bd8f5"),
        Pin("mpmath==1.3.0", "a0b2b9fe80bbcd81a6647ff13108738cfb482d481d826cc0e02f5b35e5c88d2c"),
    ],
}
"""The wheels of each pack. One that is loaded on demand is named after the module to import."""


def runtime_files() -> dict[str, bytes]:
    """Return the files of the site's ``runtime`` folder."""
    pyodide = _PYODIDE.files()
    standard_library = partial(_unzipped, pyodide[_STANDARD_LIBRARY])
    # Some servers know no type for .mjs, and browsers run no module without one.
    files = {name.replace(".mjs", ".js"): pyodide[name] for name in _PYODIDE_FILES}
    files["viz.js"] = VIZ.files()["dist/viz.js"]
    files[_STANDARD_LIBRARY] = _compiled("Python", b"", standard_library, _zipped)
    files |= {f"{name}.pack": library_pack(name, pins) for name, pins in _LIBRARIES.items()}
    sources = _own_files()
    files["hopmap.pack"] = _compiled("hopmap", _joined(sources), lambda: sources, _packed)
    return files


def library_pack(name: str, pins: Iterable[Pin]) -> bytes:
    def sources() -> Files:
        return {path: x for pin in pins for path, x in pin.files().items() if _is_used(path)}

    return _compiled(name, repr(pins).encode(), sources, _packed)


def _own_files() -> Files:
    """Return the whole package, but for what only the command needs. Catalogues are compiled."""
    files = {}
    for path in sorted(_PACKAGE.rglob("*")):
        name = path.relative_to(_PACKAGE).as_posix()
        if path.is_file() and _is_used(name) and not name.startswith(_NOT_FOR_THE_BROWSER):
            content = compiled_catalogue(path.stem) if path.suffix == ".po" else path.read_bytes()
            files[f"hopmap/{name}"] = content
    return files


def _is_used(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix not in _UNUSED_SUFFIXES and _UNUSED_FOLDERS.isdisjoint(path.parts)


def _compiled(
    name: str, identity: bytes, sources: Callable[[], Files], archived: Callable[[Files], bytes]
) -> bytes:
    """Return an archive of the sources as bytecode. It is made once for each `identity`."""
    recipe = f"{_FORMAT} {_PYODIDE.checksum}".encode()
    path = _cache_folder() / f"{name}-{sha256(recipe + identity).hexdigest()[:32]}"
    if not path.is_file():
        _keep(path, archived(_bytecode(name, sources())))
    return path.read_bytes()


def _bytecode(name: str, sources: Files) -> Files:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for part, files in (("pyodide", _PYODIDE.files()), ("sources", sources)):
            for path, content in files.items():
                (folder / part / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / part / path).write_bytes(content)
        _run(["node", str(_HERE / "bytecode.mjs")], folder, f"Compiling {name} for the browser")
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


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hopmap"


def _keep(path: Path, content: bytes) -> None:
    """Put a file in the cache whole, even if another build does the same."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.{os.getpid()}")
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise HopmapError(
            f"{path.parent}: cannot be written ({error.strerror}). "
            "Set XDG_CACHE_HOME to a folder that can."
        ) from None


def _run(command: Sequence[str], folder: Path, job: str) -> None:
    """Run pip, npm or Node in a folder."""
    program = shutil.which(command[0])
    if program is None:
        raise HopmapError(
            f"building the site needs {command[0]}, which is not installed. "
            "Install Node.js with npm, from https://nodejs.org or your system's packages."
        )
    with progress(job):
        done = subprocess.run(
            [program, *command[1:]], cwd=folder, capture_output=True, text=True, errors="replace"
        )
    if done.returncode:
        last_lines = "\n".join(line[:200] for line in done.stderr.strip().splitlines()[-5:])
        raise HopmapError(f"{job} failed. Mend the cause, and try again:\n{last_lines}")
