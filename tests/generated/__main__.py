"""Rewrite the generated files: all, or those whose path holds one of the arguments."""

import sys

from tests.generated import MAKERS, ROOT

if __name__ == "__main__":
    for name, make in MAKERS.items():
        if any(part in name for part in sys.argv[1:] or [""]):
            (ROOT / name).write_text(make(), encoding="utf-8", newline="\n")
