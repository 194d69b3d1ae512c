"""The tutorial notebook runs, and each of its results shows itself."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[1] / "docs" / "tutorial.ipynb"


def test_the_notebook_is_stored_clean_and_runs(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)

    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()

    shown = {}
    for cell in cells:
        (output,) = cell.outputs
        shown[cell.source.splitlines()[-1]] = output.data
    for line, data in shown.items():
        if line.startswith("hopmap.draw"):
            assert data["image/svg+xml"].startswith("<svg"), line
        elif not line.startswith("hopmap.stable_states"):
            assert "text/html" in data, line
    assert "<table" in shown["net"]["text/html"]
    assert "<table" in shown["hopmap.absorption(net)"]["text/html"]
    assert shown["page"]["text/html"].startswith("<iframe")
    assert any("unit-choice" in data["text/plain"] for data in shown.values())
