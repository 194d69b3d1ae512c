// Writes x.pyc beside each sources/**/x.py, with the Python in pyodide/. Run by runtimes.py.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const { loadPyodide } = await import(pathToFileURL("pyodide/pyodide.mjs").href);
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/sources", resolve("sources"));
pyodide.runPython(`
from compileall import compile_dir
from py_compile import PycInvalidationMode

mode = PycInvalidationMode.UNCHECKED_HASH  # With no dates in them, builds are all alike.
assert compile_dir("/sources", ddir="", legacy=True, quiet=1, invalidation_mode=mode)
`);
