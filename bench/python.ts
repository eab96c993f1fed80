// `pythonTool` beside plain Pyodide in a worker. Each figure is a median, in milliseconds.
import { createToolPool } from 'toolpool';
import { pythonTool } from 'toolpool/python';
import { sleep } from './contenders.js';
import { AFTER_KILL_MS, timed } from './measures.js';

const LOOP = 'def loop():\n  total = 0\n  for n in range(5_000_000): total += n % 7\n  return total\nloop()';

function ours() {
  const pool = createToolPool({
    worker: () => new Worker(new URL('../e2e/pages/workspace.worker.ts', import.meta.url), { type: 'module' }),
    pageTools: { python: pythonTool({ indexURL: '/pyodide' }) },
    startTimeoutMs: 300_000,
  });
  const call = async (code, options) => (await pool.run([{ name: 'python', arguments: { code } }], options))[0];
  async function run(code, reset) {
    const result = await call(code);
    if (result.status !== 'ok' || result.reset !== reset) throw new Error(`Unexpected: ${result.content}`);
    return result.content;
  }
  /** From the cancel of `code` to the result of the next call. */
  async function stop(code, cancelGraceMs, reset) {
    const controller = new AbortController();
    const stopped = call(code, { signal: controller.signal, cancelGraceMs }).catch(() => {});
    // At any point between two probes.
    await sleep(300 + 50 * Math.random());
    return timed(async () => (controller.abort(), await stopped, run('1', reset)));
  }
  return { pool, run, stop };
}

function plain() {
  const worker = new Worker(new URL('./pyodide.worker.ts', import.meta.url), { type: 'module' });
  const run = (code) =>
    new Promise((resolve) => ((worker.onmessage = ({ data }) => resolve(data)), worker.postMessage(code)));
  return { worker, run };
}

/** The measures take turns. */
async function medians(rounds, measures) {
  const samples = Object.entries(measures).map(([name, measure]) => ({ name, measure, times: [] }));
  for (let round = 0; round < rounds; round++) for (const { measure, times } of samples) times.push(await measure());
  return Object.fromEntries(samples.map(({ name, times }) => [name, times.sort((a, b) => a - b)[rounds >> 1]]));
}

export async function python() {
  let mine, theirs;
  const cold = await medians(3, {
    ours: () => (mine?.pool.dispose(), timed(() => (mine = ours()).run('1'))),
    plain: () => (theirs?.worker.terminate(), timed(() => (theirs = plain()).run('1'))),
  });
  const loop = await medians(5, {
    ours: () => timed(() => mine.run(LOOP)),
    plain: () => timed(() => theirs.run(LOOP)),
  });
  const stops = await medians(11, { stop: () => mine.stop('while True: pass', 10_000) });

  const trivial = async () => (await medians(101, { call: () => timed(() => mine.run('1')) })).call;
  async function trivialWith(content) {
    await mine.pool.call('workspace_write', { files: { big: content } });
    return trivial();
  }
  const calls = await medians(3, {
    without: () => trivialWith(null),
    withFile: () => trivialWith(new Uint8Array(30e6)),
  });
  await trivialWith(null);

  const kills = await medians(3, {
    afterKill: () => mine.stop('sum(range(10**12))', 0, true).finally(() => sleep(AFTER_KILL_MS)),
  });
  mine.pool.dispose();
  theirs.worker.terminate();
  return { cold, loop, ...stops, ...calls, ...kills };
}
