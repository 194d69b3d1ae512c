"""Files in and out: read with a clear error, written whole or not at all, and never over work.

hopmap knows its own files by a hidden list of checksums in their folder. Unlike a stamp in the
file, that serves every format, and leaves what people hand out as it is.
"""

import errno
import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache, partial
from itertools import takewhile
from pathlib import Path

from hopmap.errors import InputError
from hopmap.limits import FILE_SIZE

CHECKSUMS = ".hopmap-written"
_PICTURES = (".pdf", ".png", ".svg")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            content = stream.read(FILE_SIZE.most + 1)
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}). Check the path.") from None
    except ValueError:
        raise InputError("no file can have this name. Check the path.") from None
    if len(content) > FILE_SIZE.most:
        raise FILE_SIZE.error()
    return content


def read_text(path: Path, encoding: str | None = None) -> str:
    """Return a file's text: UTF-8, with or without a BOM, unless `encoding` says otherwise."""
    try:
        return read_bytes(path).decode(encoding or "utf-8-sig")
    except LookupError:
        raise InputError(f"unknown encoding '{encoding}'. Try cp1252, cp1250 or utf-16.") from None
    except UnicodeError:
        raise InputError(
            f"this is not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its encoding with "
            "--encoding (cp1252, cp1250, cp1251, utf-16, ...)."
        ) from None


def write_files(
    contents: Mapping[Path, bytes | str] | Iterable[tuple[Path, bytes | str]],
    inputs: Iterable[Path] = (),
    *,
    force: bool = False,
    merged: Collection[Path] = (),
) -> None:
    """Write every file or, after an error or Ctrl-C, leave them all as they were.

    None may be one of `inputs`. Without `force`, a file that can be edited is replaced only if
    hopmap wrote it and it is unchanged, or if it is `merged`: the caller has kept its changes.
    A file keeps its permissions and links. Pairs may be made while the earlier ones are written.
    """
    sources = [source for source in inputs if source.exists()]
    drafts: dict[Path, tuple[Path, Path]] = {}
    editable: dict[Path, bytes] = {}
    with ExitStack() as undo:
        folders = cache(partial(_folder, undo))
        for path, given in contents.items() if isinstance(contents, Mapping) else contents:
            content = given.encode() if isinstance(given, str) else given
            with _writing(path):
                _require_replaceable(path, sources)
                if not (force or path in merged) and _holds_work(path, content):
                    raise InputError(
                        f"{path}: {_whose(path)}. Choose another name, or replace it with --force."
                    )
                target = path.resolve() if path.is_symlink() else path
                file = folders(target.parent) / target.name
                drafts[path] = _draft(file, len(drafts), content, undo), file
            if not _is_picture(path):
                editable[file] = content
        _record(editable, undo)
        for path, (draft, file) in drafts.items():
            with _writing(path):
                _put_in_place(draft, file, undo)
        undo.pop_all()


def was_written(path: Path) -> bool:
    """Return whether hopmap has written a file of this name here, whatever it holds now."""
    file = path.resolve()
    return file.name in _checksums(file.parent)


def is_unchanged(path: Path) -> bool:
    """Return whether a file is just as hopmap wrote it."""
    file = path.resolve()
    known = _checksums(file.parent).get(file.name, ())
    return bool(known) and _checksum(path.read_bytes()) in known


def _checksum(content: bytes) -> str:
    from hashlib import sha256

    return sha256(content).hexdigest()[:32]


def _checksums(folder: Path) -> Mapping[str, Collection[str]]:
    """Return, by name, those of every version of each file that hopmap has written there."""
    try:
        status = (listing := folder / CHECKSUMS).stat()
        return _listed(listing, (status.st_size, status.st_mtime_ns))
    except OSError:
        return {}


@lru_cache(maxsize=4)  # A class's feedback asks thousands of times.
def _listed(listing: Path, version: tuple[int, int]) -> Mapping[str, Collection[str]]:
    by_name = defaultdict(list)
    for line in listing.read_text("utf-8", "surrogateescape").splitlines():
        checksum, _, name = line.partition("  ")
        by_name[name].append(checksum)
    return by_name


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in _PICTURES


def _holds_work(path: Path, content: bytes) -> bool:
    if _is_picture(path) or not path.exists() or is_unchanged(path):
        return False
    return path.stat().st_size > 0 and path.read_bytes() != content


def _whose(path: Path) -> str:
    if was_written(path):
        return "it has been edited since hopmap wrote it"
    return "it exists, and may be your own work"


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}). Close it, or choose another place."
        ) from None
    except UnicodeError:
        raise InputError(
            f"{path}: this system cannot spell the name. Use a UTF-8 locale."
        ) from None


def _require_replaceable(path: Path, inputs: Iterable[Path]) -> None:
    try:
        path.stat()
    except FileNotFoundError:
        return
    if not path.is_file():
        raise InputError(
            f"{path}: this is a {'folder' if path.is_dir() else 'device'}. Name a file."
        )
    if any(path.samefile(source) for source in inputs):
        raise InputError(f"{path}: this is an input. Choose another name for the output.")
    if not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")


def _folder(undo: ExitStack, path: Path) -> Path:
    """Return a folder's real path, once it is made."""
    real = path.resolve()
    for folder in reversed(list(takewhile(lambda each: not each.exists(), (real, *real.parents)))):
        undo.callback(_remove, folder)
        folder.mkdir(exist_ok=True)
    return real


def _draft(file: Path, number: int, content: bytes, undo: ExitStack) -> Path:
    draft = file.with_name(f".hopmap-{os.getpid()}-{number}.part")
    undo.callback(_remove, draft)
    if file.exists():
        draft.touch()
        shutil.copystat(file, draft)  # First, so that private marks are never open to others.
    draft.write_bytes(content)
    return draft


def _record(files: Mapping[Path, bytes], undo: ExitStack) -> None:
    """A list only grows, so that commands that run side by side lose none of its lines."""
    additions, known = defaultdict(list), cache(_checksums)
    for file, content in files.items():
        if (checksum := _checksum(content)) not in known(folder := file.parent).get(file.name, ()):
            additions[folder].append(f"{checksum}  {file.name}\n")
    for folder, lines in additions.items():
        if not (listing := folder / CHECKSUMS).exists():
            undo.callback(_remove, listing)
        with _writing(listing), listing.open("ab") as stream:
            stream.write("".join(lines).encode("utf-8", "surrogateescape"))


def _put_in_place(draft: Path, file: Path, undo: ExitStack) -> None:
    if not file.exists():
        undo.callback(_remove, file)
        draft.replace(file)
        return
    undo.callback(_restore, file, file.read_bytes())
    old, new = file.stat(), draft.stat()
    if (old.st_nlink, old.st_uid, old.st_gid) == (1, new.st_uid, new.st_gid):
        draft.replace(file)
    else:  # A new file would have lost the other names, or the owner.
        shutil.copyfile(draft, file)
        draft.unlink()


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            path.rmdir()
        else:
            path.unlink()


def _restore(file: Path, content: bytes) -> None:
    with suppress(OSError):
        if file.read_bytes() != content:
            file.write_bytes(content)
