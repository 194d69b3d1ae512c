"""Commands that write a problem file leave a person's own file alone."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "line", ["design 110 011 -o net.toml", "learn 110 --rule hebb -o net.toml"]
)
@pytest.mark.parametrize("addition", ['\n[[question]]\nask = "weights"\n', "# For week 3\n"])
def test_only_an_untouched_network_is_written_over(run, line, addition):
    assert [run(line).exit_code, run(line).exit_code] == [0, 0]
    edited = Path("net.toml").read_text("utf-8") + addition
    Path("net.toml").write_text(edited, "utf-8")
    assert run(line).exit_code == 2
    assert Path("net.toml").read_text("utf-8") == edited


def test_a_rate_beside_a_rule_does_not_start_unlearning(run):
    result = run("learn 110 011 --rule delta --rate 0.5")
    assert (result.exit_code, "--step" in result.stderr) == (2, True)
