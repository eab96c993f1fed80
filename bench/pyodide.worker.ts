// Pyodide as it is usually run: in a plain worker, with no sandbox and no way to interrupt it.
const url = new URL('/pyodide/pyodide.mjs', location.href).href;
const loading = import(/* @vite-ignore */ url).then(({ loadPyodide }) => loadPyodide());

onmessage = ({ data }) => loading.then((pyodide) => postMessage(String(pyodide.runPython(data)))).catch(reportError);
