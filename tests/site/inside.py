"""What test_pyodide.py runs inside Pyodide, where NumPy's default integer has 32 bits."""

import json
import traceback
from pathlib import Path

from hopmap.asks.question import evaluate
from hopmap.course.problems import load
from hopmap.marking.report import Checked
from hopmap.text.formats import render

ROOT = Path(__file__).parents[2]
FILES = sorted([*ROOT.glob("worked_examples/*.toml"), *ROOT.glob("tests/data/every_ask/*.toml")])


def results():
    """Return the value, the verdict and the working of each question of each example."""
    found = {}
    for path in FILES:
        for problem in load(path).problems:
            for question in problem.questions:
                try:
                    checked = Checked.of(evaluate(problem.network, question, explain=True))
                    result = [checked.record(), render(checked.truth.working, "text")]
                except ModuleNotFoundError as error:
                    result = f"needs {error.name}"
                except Exception as error:  # So that one run shows every difference.
                    where = traceback.extract_tb(error.__traceback__)[-1]
                    result = f"{error!r} in {Path(where.filename).name}, line {where.lineno}"
                found[f"{path.stem} {question.id} {question.ask}"] = result
    return json.loads(json.dumps(found, default=str))


def run_tests(*arguments):
    import pytest
    from hypothesis import HealthCheck, settings

    settings.register_profile(
        "few",
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=15,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("few")

    class Fewer:
        def pytest_runtest_setup(self, item):
            """Some tests ask for more examples than there is time for here."""
            item.obj._hypothesis_internal_use_settings = settings.default

    # Rewriting assertions compiles each test anew, and the project's conftest needs the command.
    options = ["--assert=plain", "--noconftest", "--capture=sys", "-q", "--tb=short"]
    plugins = ["-pno:cacheprovider", "-pno:faulthandler", "-pno:hypothesispytest"]
    return int(pytest.main([*options, *plugins, *arguments], [Fewer()]))
