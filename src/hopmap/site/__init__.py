"""The browser site: how it is built, and what its screens ask of Python.

A screen's module has its `WORDS`, and the functions that its script calls. Each of those takes the
page's language first, and returns JSON.
"""
