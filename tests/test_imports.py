"""No modules import each other, not even inside a function."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import hopmap

SOURCE = Path(hopmap.__file__).parent


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def test_there_is_no_circle():
    graph = {
        ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts): set(imported(path))
        for path in SOURCE.rglob("*.py")
    }
    assert "hopmap.errors" in graph["hopmap.limits"]
    TopologicalSorter(graph).prepare()
