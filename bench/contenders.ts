// Each contender starts with `workers` workers, all ready, and gives `all(name, argsList)` and `close()`.
/* oxlint-disable import/default, import/namespace -- Vite makes the `?worker` exports, and work is chosen by name. */
import { wrap } from 'comlink';
import { Pool, spawn } from 'threads';
import { createToolPool } from 'toolpool';
import workerpool from 'workerpool';
import ComlinkWorker from './comlink.worker.js?worker';
import SchemalessWorker from './schemaless.worker.js?worker';
import ThreadsWorker from './threads.worker.js?worker';
import ToolWorker from './toolpool.worker.js?worker';
import * as work from './work.js';
import workerpoolUrl from './workerpool.worker.js?worker&url';

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** Starts every worker, and lets a spare finish loading, so that no round pays for a start. */
async function warmed(contender, workers) {
  await contender.all(
    'compute',
    times(workers, () => ({ steps: 300_000 })),
  );
  await sleep(500);
  return contender;
}

function newToolpool(workers, options) {
  const pool = createToolPool({ worker: () => new ToolWorker(), maxWorkers: workers, ...options });
  async function all(name, list) {
    const results = await pool.run(
      list.map((args, index) => ({ id: `call_${index}`, name, arguments: JSON.stringify(args) })),
    );
    const failed = results.find(({ status }) => status !== 'ok');
    if (failed) throw new Error(failed.content);
    return results;
  }
  return { pool, all, close: () => pool.dispose() };
}

export function startComlink() {
  const worker = new ComlinkWorker();
  return { worker, api: wrap(worker) };
}

/** Driven by hand: calls are dealt to the workers in turn, all at once. */
function newComlink(workers) {
  const started = times(workers, startComlink);
  const all = (name, list) => Promise.all(list.map((args, index) => started[index % workers].api[name](args)));
  return { all, close: () => started.forEach(({ worker }) => worker.terminate()) };
}

function newWorkerPool(workers) {
  const pool = workerpool.pool(workerpoolUrl, {
    minWorkers: workers,
    maxWorkers: workers,
    workerOpts: { type: 'module' },
  });
  const all = (name, list) => Promise.all(list.map((args) => pool.exec(name, [args])));
  return { pool, all, close: () => pool.terminate(true) };
}

function newThreads(workers, { concurrency = 1 } = {}) {
  const pool = Pool(() => spawn(new ThreadsWorker()), { size: workers, concurrency });
  const all = (name, list) => Promise.all(list.map((args) => pool.queue((api) => api[name](args))));
  return { all, close: () => pool.terminate(true) };
}

/** These have only been made: their workers may be yet to start. */
export const COLD = {
  toolpool: newToolpool,
  schemaless: (workers) => newToolpool(workers, { worker: () => new SchemalessWorker() }),
  comlink: newComlink,
  workerpool: newWorkerPool,
  threads: newThreads,
};

export const toolpool = (workers, options) => warmed(newToolpool(workers, options), workers);
export const comlink = (workers) => warmed(newComlink(workers), workers);
export const workerPool = (workers) => warmed(newWorkerPool(workers), workers);
export const threads = (workers, options) => warmed(newThreads(workers, options), workers);

export function mainThread() {
  return { all: (name, list) => Promise.all(list.map(async (args) => work[name](args))), close() {} };
}
