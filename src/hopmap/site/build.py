"""The files of a site."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from hopmap.asks.question import Problem
from hopmap.site.packs import runtime_files
from hopmap.site.words import words
from hopmap.text.web import stylesheet

_WEB = Path(__file__).with_name("web")
_ONE_FILE_PAGE = Path(__file__).parents[1] / "figures" / "page"


def site_files(problems: Sequence[Problem]) -> dict[str, bytes]:
    """Return each file by its path. With no `problems`, the site has the bundled course."""
    shared = [*_ONE_FILE_PAGE.glob("*.js"), *_ONE_FILE_PAGE.glob("*.css")]
    files = {path.name: path.read_bytes() for path in sorted([*shared, *_WEB.iterdir()])}
    files["blocks.css"] = stylesheet().encode()
    files["site.json"] = _json({"language": None, "words": words()})
    files |= {f"runtime/{name}": content for name, content in runtime_files().items()}
    # A browser renews its offline copy when this script changes.
    listing = {"version": sha256(b"".join(files.values())).hexdigest(), "files": list(files)}
    files["offline.js"] = b"const SITE = %b;\n%b" % (_json(listing), files["offline.js"])
    return files


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
