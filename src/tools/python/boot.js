// oxlint-disable-next-line no-unused-vars
async function boot({ scripts, files, lock, snapshot, notebook, maxMemory }) {
  // Starts Pyodide from what the page has handed in. Gives a new snapshot too, if it had none and can make one.
  const BASE = 'https://python.invalid/';
  const served = new Map(files);
  const browserFetch = fetch;
  // The frame's policy is what refuses. In WebKit, Python would wait for ever on the browser's own error.
  const explain = () => Promise.reject(new TypeError('There is no network here.'));
  self.fetch = async (url, options) => {
    if (!String(url).startsWith(BASE)) return browserFetch(url, options).catch(explain);
    const file = served.get(decodeURIComponent(String(url).slice(BASE.length)));
    return new Response(file, { status: file ? 200 : 404, headers: { 'content-type': 'application/wasm' } });
  };
  // Pyodide refuses a worker in which this works.
  self.importScripts = undefined;

  // Python takes a refusal as a MemoryError, long before the device runs out.
  const { grow } = WebAssembly.Memory.prototype;
  let memoryBytes = 0;
  WebAssembly.Memory.prototype.grow = function (pages) {
    if (this.buffer.byteLength + pages * 65_536 > maxMemory) throw new RangeError('Out of memory');
    const before = grow.call(this, pages);
    memoryBytes = this.buffer.byteLength;
    return before;
  };

  // Where WebAssembly is not allowed, Pyodide would wait for ever.
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all([
    ...scripts.map((url) => import(url)),
    WebAssembly.instantiate(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)),
  ]).catch((thrown) => {
    const needs = "The page's Content Security Policy must allow blob: and 'wasm-unsafe-eval' in script-src.";
    throw new Error(`${needs} ${String(thrown).slice(0, 200)}`);
  });

  const load = (options) =>
    loadPyodide({
      indexURL: BASE,
      packageBaseUrl: BASE,
      lockFileContents: JSON.parse(lock),
      createPyodideModule,
      env: { PYTHONUNBUFFERED: '1', MPLBACKEND: 'agg' },
      stdin: () => null,
      ...options,
    });
  async function loadCold(options) {
    const cold = await load(options);
    cold.runPython(
      `exec(compile(${JSON.stringify(notebook)}, '<toolpool>', 'exec'), ` +
        `vars(__import__('sys').modules.setdefault('_toolpool', __import__('types').ModuleType('_toolpool'))))`,
    );
    return cold;
  }

  // Snapshots are not a stable part of Pyodide. Where they are missing or fail, every start is a cold one.
  let [pyodide, made] = [];
  try {
    if (snapshot === undefined) made = (await loadCold({ _makeSnapshot: true })).makeMemorySnapshot();
    // Not the instance that made it, whose `js` module is wrapped for that purpose.
    if (made ?? snapshot) pyodide = await load({ _loadSnapshot: made ?? snapshot });
    pyodide?.runPython("__import__('_toolpool')");
  } catch {
    [pyodide, made] = [undefined, null];
  }
  pyodide ??= await loadCold();
  served.clear();

  return {
    pyodide,
    made,
    isMemoryFull: () => memoryBytes > maxMemory / 2,
    /** Gives the errors. */
    async install(packages) {
      for (const { fileName, bytes } of packages) served.set(fileName, bytes);
      const errors = [];
      const options = { checkIntegrity: false, messageCallback() {}, errorCallback: (error) => errors.push(error) };
      const names = packages.map(({ name, fileName }) => name ?? BASE + fileName);
      await pyodide.loadPackage(names, options).catch((thrown) => errors.push(String(thrown)));
      served.clear();
      return errors.join('\n');
    },
  };
}
