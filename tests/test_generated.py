"""Generated files are current. To mend one, run `python -m tests.generated`."""

import re

import pytest

from tests.generated import MAKERS, ROOT
from tests.generated.examples import UNFROZEN
from tests.generated.stub import STUB


def content(text):
    """Leave out what varies with a library's version: font subsets, and Matplotlib's paths."""
    if 'id="axes_1"' in text:
        return re.findall(r">([^<]+)</text>", text)
    return re.sub(r"base64,[\w+/=]+", "", text).splitlines()


@pytest.mark.parametrize("name", [name for name in MAKERS if name not in UNFROZEN])
def test_is_current(name):
    assert content((ROOT / name).read_text(encoding="utf-8")) == content(MAKERS[name]())


def test_no_generated_file_is_left_over():
    folders = {(ROOT / name).parent for name in MAKERS if name.count("/") == 2 and name != STUB}
    found = {path.relative_to(ROOT).as_posix() for folder in folders for path in folder.iterdir()}
    assert found <= MAKERS.keys()
