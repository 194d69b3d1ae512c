"""The files that are generated from the code. `python -m tests.generated` rewrites them."""

from pathlib import Path

from tests.generated import examples, python, reference, stub

ROOT = Path(__file__).parents[2]
MAKERS = {**reference.makers(), **python.makers(), **examples.makers(), stub.STUB: stub.stub}
"""For each path from the project's root, a function that returns the file's text."""
