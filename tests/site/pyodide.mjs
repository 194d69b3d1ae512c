// Runs a Python script on a site's own engine. Usage: node pyodide.mjs SITE PROJECT SCRIPT [PACK]
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [site, project, script, tools] = process.argv.slice(2);
const runtime = join(site, "runtime/");
const { startEngine } = await import(pathToFileURL(join(site, "engine.js")).href);
const fetchFile = async (name) =>
  new Response(await readFile(name === "tools.pack" ? tools : runtime + name));
const { pyodide, provide } = await startEngine(fetchFile, runtime);
for (const name of ["networkx", "sympy", "viz", ...(tools ? ["tools"] : [])]) await provide(name);
pyodide.mountNodeFS("/project", project);
pyodide.runPython(
  "import os, sys; os.chdir('/project'); sys.path.append('/project'); sys.dont_write_bytecode = True",
);
try {
  process.exitCode = Number(pyodide.runPython(script) ?? 0);
} catch (error) {
  console.error(error.message); // Left to itself, Node would print all of Pyodide's source.
  process.exitCode = 1;
}
