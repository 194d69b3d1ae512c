"""The command on real streams: full, closed, narrow in characters, or a terminal."""

import io
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from hopmap import progress
from hopmap.cli.console import ascii_text

COMMAND = [sys.executable, "-m", "hopmap"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("words", [["--help"], ["example"], ["example", "queens-4"]])
def test_a_full_disk_is_exit_2(words):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, *words], stdout=full, stderr=subprocess.PIPE, check=False)
    assert done.returncode == 2
    assert done.stderr == b"hopmap: the output cannot be written (No space left on device).\n"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_reader_that_has_gone_is_exit_2_without_a_word():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*COMMAND, "example"], stdout=writing, stderr=subprocess.PIPE, check=False
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (2, b"")


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("w₁₂ - θ₃ ≥ ⅓", "w12 - t3 >= 1/3"),
        ("-½·sᵀWs + Σⱼ hᵢ", "-1/2*s^TWs + sumj hi"),
        ("Стан řádku", "Stan radku"),
    ],
)
def test_a_legacy_console_gets_readable_ascii(text, plain):
    assert ascii_text(text) == plain


def test_a_job_that_never_reports_shows_a_bar_that_leaves_for_output(monkeypatch):
    shown = threading.Event()

    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def write(self, text):
            if "Summing" in text:
                shown.set()
            return super().write(text)

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress("Summing"):
        assert shown.wait(60)
        with progress.paused():
            assert terminal.getvalue().endswith("\x1b[2K")  # The line is erased.
