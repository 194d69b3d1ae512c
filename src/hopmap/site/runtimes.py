"""What the site runs on. Each archive is fetched once into the user's cache, and checked."""

import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from hopmap.errors import HopmapError
from hopmap.progress import progress

_NPM_PACK = ("npm", "pack", "--ignore-scripts")
_PIP_DOWNLOAD = (
    *(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"),
    *("--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"),
)


@dataclass(frozen=True)
class Pin:
    """One archive: ``name==version`` for pip, or ``name@version`` for npm."""

    release: str
    checksum: str

    def files(self) -> dict[str, bytes]:
        """Return what the archive holds, by path."""
        archive = cache_folder() / self.checksum
        if not (archive.is_file() and self._is_pinned(archive.read_bytes())):
            keep(archive, self._fetched())
        if self._is_wheel:
            with ZipFile(archive) as wheel:
                return {name: wheel.read(name) for name in wheel.namelist() if name[-1] != "/"}
        with tarfile.open(archive) as package:
            streams = ((entry.name, package.extractfile(entry)) for entry in package)
            return {name.removeprefix("package/"): x.read() for name, x in streams if x}

    @property
    def _is_wheel(self) -> bool:
        return "==" in self.release

    def _is_pinned(self, content: bytes) -> bool:
        return sha256(content).hexdigest() == self.checksum

    def _fetched(self) -> bytes:
        command = _PIP_DOWNLOAD if self._is_wheel else _NPM_PACK
        with TemporaryDirectory() as folder:
            run([*command, self.release], Path(folder), f"Fetching {self.release}")
            content = next(Path(folder).iterdir()).read_bytes()
        if not self._is_pinned(content):
            raise HopmapError(
                f"the download of {self.release} has the wrong checksum, so it is not used. "
                "Check which registry pip and npm are set to."
            )
        return content


PYODIDE = Pin("pyodide@314.0.8", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb")
VIZ = Pin("@viz-js/viz@3.31.0", "7dc0189874849cca2fed7cbe88bf334cd0e6e012db16657794a812ad6f2b8c70")
LIBRARIES = {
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
        Pin("lark==1.3.1", "c629b661023a014c37da873b4ff58a817398d12635d3bbb2c5a03be7fe5d1e12"),
        Pin("graphviz==0.21", "54f33de9f4f911d7e84e4191749cac8cc5653f815b06738c54db9a15ab8b1e42"),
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


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hopmap"


def keep(path: Path, content: bytes) -> None:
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


def run(command: Sequence[str], folder: Path, job: str) -> None:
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
