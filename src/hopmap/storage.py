"""Files in and out: read with a clear error, written whole or not at all."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from hopmap.errors import InputError
from hopmap.limits import FILE_SIZE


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


def write_files(contents: Mapping[Path, bytes | str], inputs: Iterable[Path] = ()) -> None:
    """Write every file, or leave them all as they were. None may be one of `inputs`."""
    sources = [source for source in inputs if source.exists()]
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            if path.is_dir():
                raise InputError(f"{path}: this is a folder. Name a file.")
            if path.exists() and any(path.samefile(source) for source in sources):
                raise InputError(f"{path}: this is an input. Choose another name for the output.")
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{path.name}.{os.getpid()}.part")
            drafts[path].write_bytes(content.encode() if isinstance(content, str) else content)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}). Close it, or choose another place."
        ) from None
    except UnicodeError:
        raise InputError(
            f"{path}: this system cannot spell the name. Use a UTF-8 locale."
        ) from None
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()
