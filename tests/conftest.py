import shlex

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from hopmap.cli.main import hopmap

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run():
    """Call the command: `run("ask ...")` or `run("ask", ...)`."""

    def call(*words):
        arguments = shlex.split(words[0]) if len(words) == 1 else list(map(str, words))
        return CliRunner().invoke(hopmap, arguments, catch_exceptions=False)

    return call
