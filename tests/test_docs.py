"""Every example in the README and the manual runs, and prints what the page says."""

import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_session(text, run):
    for example in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, _, expected = example.partition("\n")
        assert command.startswith("hopmap "), command
        result = run(command.removeprefix("hopmap "))
        printed = result.stdout + result.stderr
        if expected.strip():
            matches = doctest.OutputChecker().check_output(expected, printed, FLAGS)
            assert matches, f"$ {command}\n{printed}"
        else:
            assert result.exit_code == 0, f"$ {command}\n{printed}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, run):
    text, names = page.read_text(encoding="utf-8"), {}
    for language, file, body in FENCE.findall(text):
        if file:
            Path(file).write_text(body, encoding="utf-8")
        elif language == "console":
            run_session(body, run)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(body, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
    prose = FENCE.sub("", text)
    for target, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#\s]*)#?([^)"\s]*)', prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), f"{target}#{anchor}"
