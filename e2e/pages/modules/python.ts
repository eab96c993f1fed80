// A pool with Python, which lasts from one order to the next. Each export gives what it observed, as JSON.
import { createToolPool } from 'toolpool';
import { pythonTool } from 'toolpool/python';
import { javascriptTool } from 'toolpool/sandbox';
import { never, recorded, tool } from '../../../src/testing/calls.js';

let pool, events, onReady;
const scopes = {};

/** `workspace` is `true`, or a name to persist it under. */
export function open({ workspace, ...options } = {}) {
  pool?.dispose();
  const name = workspace === true ? '' : workspace;
  const pageTools = {
    python: pythonTool({ indexURL: '/pyodide', tools: ['ready', 'echo-back', 'fail', 'shell'], ...options }),
    js: javascriptTool(),
    ready: tool(() => (onReady(), never())),
    'echo-back': tool((args) => args),
    fail: tool(() => Promise.reject(new Error('Out of stock'))),
    unlisted: tool(() => 'ran'),
  };
  const worker = () => new Worker(new URL('../python.worker.ts', import.meta.url), { type: 'module', name });
  ({ pool, events } = recorded(createToolPool({ pageTools, startTimeoutMs: 200_000, ...(workspace && { worker }) })));
}

const toCall = ({ code, shell, js }) =>
  shell
    ? { name: 'shell', arguments: { commands: [shell] } }
    : { name: js ? 'js' : 'python', arguments: { code: js ?? code } };

/** A step is code, or `{ code | shell | js, scope, ...runOptions }`. It is cancelled when it calls `tools.ready`. */
async function take(step) {
  const { code, shell, js, scope, ...options } = typeof step === 'string' ? { code: step } : step;
  const view = scope ? (scopes[scope] ??= pool.scope()) : pool;
  onReady = () => view.cancel(events.findLast(({ name }) => name === 'python').key);
  const [result] = await view.run([toCall({ code, shell, js })], { cancelGraceMs: 20_000, ...options });
  const { status, content, reset, files, images } = result;
  const extras = {
    files: files?.map(({ name, size }) => `${name} ${size}`),
    images: images?.map((image) => image.mediaType),
  };
  return JSON.parse(JSON.stringify({ status, content, reset, ...extras }));
}

export async function steps(list) {
  const results = [];
  for (const step of list) results.push(await take(step));
  return results;
}

export const inOneBatch = async (list, options) =>
  (await pool.run(list.map(toCall), options)).map(({ content }) => content.trim());

/** Cancels a write at moments all through its call. Gives each one's status, who then sees it, and any reset. */
export async function stopWrites(rounds) {
  const write = (n) => `_ = open('round', 'w').write('${n}')`;
  const start = performance.now();
  await take(write('first'));
  const callMs = performance.now() - start;
  const seen = new Set();
  for (let n = 0; n < rounds; n++) {
    const timer = setTimeout(() => onReady(), (1.5 * callMs * n) / rounds);
    const { status } = await take(write(n));
    clearTimeout(timer);
    const [python, shell] = await steps(["print(open('round').read())", { shell: 'cat round' }]);
    seen.add([status, python.content === `${n}`, shell.content === `${n}`, !!python.reset].join());
  }
  return [...seen];
}

export const warm = () => pool.warm('python');
export const reset = () => pool.reset('python');
export const dispose = () => pool.dispose();

export const observe = () => ({
  frames: document.querySelectorAll('iframe').length,
  fetched: performance.getEntriesByType('resource').flatMap(({ name }) => /\/pyodide[^/]*\/(.*)/.exec(name)?.[1] ?? []),
  progress: events.filter(({ type }) => type === 'progress').map(({ value }) => value),
  called: [...new Set(events.flatMap(({ name }) => name ?? []))],
});

/** Holds back the page's next download of a wheel. */
export function delayWheel(ms) {
  const { fetch } = window;
  window.fetch = async (url, options) => {
    window.fetch = fetch;
    await new Promise((resolve) => setTimeout(resolve, ms));
    return fetch(url, options);
  };
}
