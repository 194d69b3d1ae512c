"""hopmap is exact in the browser too. These run on the site's own engine, under Node."""

import json
import subprocess
from pathlib import Path

from hopmap.site.runtimes import Pin, library_pack
from tests.site.inside import ROOT, results

TOOLS = {
    "hypothesis==6.179.0": "8185c64fb220b50f54442d7d6578d44564c6403880e7b3a923c2d4ef797a1b58",
    "iniconfig==2.3.1": "9121e2c1fdb355232495be3194c8dfe87ccc2d5dee45947b78e68f499790d7a7",
    "packaging==26.4": "81383611a09c1bc0b08b76e0fd5829d7c6824c65b27a6aee339da133f4233ea2",
    "pluggy==1.7.0": "7dd7b0d8832ba3cb632c306926ded123429211b83641b35dc5c41ad2d34f9bec",
    "pygments==2.21.1": "25abec17e464ad42ce80606a0f2f9d9097c59868e168ec41f28620c1d74f15e6",
    "pytest==9.2.0": "07acdcf88ec174f907dc01af70bf52d49b014bbab03faeeade31c96b18c2e588",
    "sortedcontainers==2.4.0": "a163dcaede0f1c021485e957a39245190e74249897e2ae4b2aa38595db237ee0",
}
ORACLE_FILES = [
    *sorted(f"tests/kernels/{path.name}" for path in ROOT.glob("tests/kernels/test_*.py")),
    "tests/discrete/test_minima.py",
    "tests/discrete/test_one_step.py",
    "tests/discrete/test_where_runs_end.py",
    "tests/discrete/temperature/test_laws.py",
]
ORACLE_WORDS = "oracle obey lowest_pass edge overflow round_trip last_digit exactly_fixed"


def under_pyodide(site, script, *packs):
    (site.parent / "package.json").write_text('{"type": "module"}')  # What Node makes of .js.
    command = ["node", Path(__file__).with_name("pyodide.mjs"), site, ROOT, script, *packs]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_every_example_has_the_same_values_verdicts_and_workings(site):
    script = "from tests.site.inside import *; print(json.dumps(results()))"
    there, here = json.loads(under_pyodide(site, script)), results()
    assert len(here) > 300
    assert {name: result for name, result in there.items() if result != here[name]} == {}


def test_the_oracle_tests_pass(site, tmp_path):
    tools = tmp_path / "tools.pack"
    tools.write_bytes(library_pack("tools", [Pin(*pair) for pair in TOOLS.items()]))
    arguments = ["-k", " or ".join(ORACLE_WORDS.split()), *ORACLE_FILES]
    script = f"from tests.site.inside import run_tests; run_tests(*{arguments})"
    assert " passed" in under_pyodide(site, script, tools)
