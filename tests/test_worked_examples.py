"""The published examples get their verdicts, which are model-labelled."""

import csv
import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
VERDICTS = list(csv.DictReader((ROOT / "tests/data/verdicts.csv").read_text().splitlines()))
PUBLISHED = {row["file"] for row in VERDICTS}


@pytest.mark.parametrize(
    "path", sorted((ROOT / "worked_examples").glob("*.toml")), ids=lambda path: path.stem
)
def test_verdicts(path, run):
    result = run("check", path, "--format", "json")
    found = [(entry["id"], entry["ask"], entry["verdict"]) for entry in json.loads(result.stdout)]
    if path.name in PUBLISHED:
        assert found == [
            (r["id"], r["ask"], r["verdict"]) for r in VERDICTS if r["file"] == path.name
        ]
    has_wrong = any(r["file"] == path.name and r["verdict"] == "wrong" for r in VERDICTS)
    assert result.exit_code == int(has_wrong)
