"""Files are written whole or not at all, and never over a person's work."""

import os
import stat
from pathlib import Path

import pytest

from hopmap.errors import InputError
from hopmap.storage import write_files

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links and permissions")


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("suffix", ["toml", "tex", "typ", "md", "html", "csv", "json", "xlsx"])
def test_an_editable_file_is_replaced_only_while_it_is_as_written(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    for text in ("one", "two", "two"):
        write_files({path: text})
        assert path.read_text() == text
    path.write_text("two, and mine")
    with pytest.raises(InputError, match=r"edited since.*--force"):
        write_files({tmp_path / "other.txt": "x", path: "three"})
    assert (path.read_text(), (tmp_path / "other.txt").exists()) == ("two, and mine", False)
    write_files({path: "three"}, force=True)
    write_files({path: "four"})
    assert path.read_text() == "four"


def test_a_copy_under_another_name_is_a_persons_own(tmp_path):
    write_files({tmp_path / "data.tex": "one"})
    (copy := tmp_path / "a.tex").write_text("one")
    with pytest.raises(InputError, match="your own work"):
        write_files({copy: "two"})


@pytest.mark.parametrize(("name", "old"), [("a.PDF", "x"), ("a.svg", "x"), ("a.tex", "")])
def test_pictures_and_empty_files_are_simply_replaced(tmp_path, name, old):
    (path := tmp_path / name).write_text(old)
    write_files({path: "new"})
    assert path.read_text() == "new"


def test_not_even_force_replaces_an_input(tmp_path):
    (source := tmp_path / "net.toml").write_text("mine")
    with pytest.raises(InputError, match="is an input"):
        write_files({source: "x"}, [source], force=True)
    assert source.read_text() == "mine"


@posix
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_links_and_permissions_stay(tmp_path, link):
    write_files({(real := tmp_path / "real.csv"): "one"})
    real.chmod(0o640)
    link(name := tmp_path / "name.csv", real)
    write_files({name: "two"}, merged=[name])
    assert (real.read_text(), name.samefile(real)) == ("two", True)
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
@pytest.mark.parametrize("calls", range(3))
def test_ctrl_c_at_any_step_leaves_everything_as_it_was(tmp_path, monkeypatch, step, calls):
    (old := tmp_path / "old.pdf").write_text("old")
    before, real, countdown = snapshot(tmp_path), getattr(Path, step), iter(range(calls, -9, -1))

    def interrupted(*arguments):
        real(*arguments)
        if next(countdown) == 0:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, step, interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_files({old: "new", tmp_path / "a/b/1.toml": "1", tmp_path / "a/2.toml": "2"})
    assert snapshot(tmp_path) == before
