"""No modules import each other, not even inside a function, and no two types share a name."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import hopmap

SOURCE = Path(hopmap.__file__).parent
TYPE = re.compile(r"(?m)^(?:class )?([A-Z][a-z]\w*)(?:\(|:(?: TypeAlias|$)| = (?!TypeVar))")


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


def test_the_name_of_a_type_has_one_meaning():
    """The public constructors take the names of the classes that they make."""
    names = Counter(
        name
        for path in SOURCE.rglob("*.py")
        if path != SOURCE / "api" / "networks.py"
        for name in set(TYPE.findall(path.read_text(encoding="utf-8")))
    )
    assert names["Dynamics"] == 1
    assert [name for name, count in names.items() if count > 1] == []
