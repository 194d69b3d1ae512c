// Pyodide with hopmap in it. The worker runs this, and so do the tests under Node. See runtimes.py.
const FIRST_PACKS = ["flint", "numpy", "lark", "hopmap"];
const PACKAGES = "/lib/python3.14/site-packages";

/** A file of the site could not be fetched. */
export class NotLoaded extends Error {}

/**
 * @param {unknown} cause
 * @returns {never}
 */
function notLoaded(cause) {
  throw new NotLoaded(String(cause));
}

/**
 * @param {(name: string) => Promise<Response>} fetchFile Takes a name in the runtime's folder.
 * @param {string} indexURL That folder, as Pyodide wants it.
 */
export async function startEngine(fetchFile, indexURL) {
  /** @param {string} name */
  const script = (name) =>
    import(new URL(`runtime/${name}`, import.meta.url).href).catch(notLoaded);

  /** @param {string} name */
  async function inflated(name) {
    const { body } = await fetchFile(`${name}.pack`);
    return new Uint8Array(
      await new Response(body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer(),
    );
  }

  /** @param {Uint8Array} pack */
  function install(pack) {
    let start = pack.indexOf(10) + 1;
    for (const [name, size] of JSON.parse(new TextDecoder().decode(pack.subarray(0, start)))) {
      const path = `${PACKAGES}/${name}`;
      pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
      pyodide.FS.writeFile(path, pack.subarray(start, (start += size)), { canOwn: true });
    }
  }

  /** @param {string} name */
  async function provide(name) {
    if (name === "viz") {
      const viz = await (await script("viz.js")).instance();
      /** @type {(source: string, engine: string, format: string) => string} */
      const render = (source, engine, format) => viz.renderString(source, { engine, format });
      pyodide.registerJsModule("viz", { render });
    } else install(await inflated(name).catch(notLoaded));
    pyodide.pyimport("importlib").invalidate_caches();
  }

  async function startPyodide() {
    const [{ loadPyodide }, core] = await Promise.all([
      script("pyodide.js"),
      script("pyodide.asm.js"),
    ]);
    return loadPyodide({ indexURL, createPyodideModule: core.default });
  }

  const [pyodide, ...packs] = await Promise.all([
    startPyodide(),
    ...FIRST_PACKS.map(inflated),
  ]).catch(notLoaded);
  packs.forEach(install);
  const browser = pyodide.pyimport("hopmap.site.browser");
  browser.adapt();

  /** @param {string} request */
  async function reply(request) {
    for (;;) {
      const answer = JSON.parse(browser.reply(request));
      if (!answer.needs) return answer;
      await provide(answer.needs);
    }
  }

  return { pyodide, provide, reply };
}
