"""Lets the examples in docstrings use `hopmap` as users do."""

import pytest

import hopmap


@pytest.fixture(autouse=True)
def _hopmap_in_docstrings(doctest_namespace):
    doctest_namespace["hopmap"] = hopmap
