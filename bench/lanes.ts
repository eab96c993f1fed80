// What stateful tools cost: coming back after a kill, and moving files. Medians, in milliseconds.
/* oxlint-disable import/default -- Vite makes the `?worker` export. */
import { createToolPool } from 'toolpool';
import { smallFiles } from '../src/testing/workspace.js';
import { sleep } from './contenders.js';
import LanesWorker from './lanes.worker.js?worker';
import { AFTER_KILL_MS, interleave, longestStall, timed } from './measures.js';

const SETUP_MS = 1_000;
const BIG_BYTES = 30e6;

async function withPool(setting, work) {
  const pool = createToolPool({ worker: () => new LanesWorker({ name: JSON.stringify(setting) }) });
  try {
    return await work(pool);
  } finally {
    pool.dispose();
  }
}

async function runOk(pool, name, args) {
  const [result] = await pool.run([{ name, arguments: args }]);
  if (result.status !== 'ok') throw new Error(result.content);
  return result;
}

/** Gives `work` an empty workspace that is set up, in the page's store or in a new database. */
function withWorkspace(store, work) {
  return withPool({ persist: store === 'database' ? crypto.randomUUID() : undefined }, async (pool) => {
    await runOk(pool, 'shell', { command: 'true' });
    // Lets the spare finish loading.
    await sleep(500);
    gc();
    return work(pool);
  });
}

/** The next call on a lane whose busy loop was killed, counted from the kill or from `pauseMs` after it. */
export async function afterKill() {
  const turn = (standby, pauseMs) => () =>
    withPool({ setupMs: SETUP_MS, standby }, async (pool) => {
      await pool.warm('heavy');
      // Time for the standby's own setup.
      await sleep(2 * SETUP_MS);
      const killed = new Promise((resolve) => pool.subscribe(({ reason }) => reason === 'killed' && resolve()));
      await Promise.all([pool.run([{ name: 'spin' }], { timeoutMs: 100 }), killed]);
      if (pauseMs) await sleep(pauseMs);
      const sample = await timed(() => runOk(pool, 'ping'));
      if (!pauseMs) await sleep(AFTER_KILL_MS);
      return sample;
    });
  const turns = { standby: turn(true), later: turn(false, AFTER_KILL_MS), atOnce: turn(false) };
  return { ...(await interleave(5, turns)), setup: SETUP_MS };
}

/** One `workspace_write` of small files, by their number, and a trivial command among the most. */
export async function manyFiles(store) {
  const write = (pool, files) => timed(() => pool.call('workspace_write', { files }));
  const [few, many] = [smallFiles('data', 900), smallFiles('data', 9_000)];
  const writes = await interleave(5, {
    900: () => withWorkspace(store, (pool) => write(pool, few)),
    9_000: () => withWorkspace(store, (pool) => write(pool, many)),
  });
  const commands = await withWorkspace(store, async (pool) => {
    await write(pool, many);
    return interleave(21, { command: () => timed(() => runOk(pool, 'shell', { command: 'echo hi' })) });
  });
  return { ...writes, ...commands };
}

/** The page's longest stall while a 30 MB file comes back from a tool, and goes into and out of the workspace. */
export function bigFile() {
  const checkSize = (size) => {
    if (size !== BIG_BYTES) throw new Error(`The file came back with ${size} bytes`);
  };
  const bytes = new Uint8Array(BIG_BYTES).fill(1);
  const write = (content) => (pool) => pool.call('workspace_write', { files: { big: content } });
  const stallOf = (work, prepare) => () =>
    withWorkspace('page', async (pool) => {
      await prepare?.(pool);
      return longestStall(() => work(pool));
    });
  return interleave(5, {
    output: stallOf(async (pool) => checkSize((await runOk(pool, 'export', { bytes: BIG_BYTES })).files[0].size)),
    blobIn: stallOf(write(new Blob([bytes]))),
    bytesIn: stallOf(write(bytes)),
    movedIn: () => {
      const big = bytes.slice();
      return stallOf((pool) => pool.call('workspace_write', { files: { big } }, { transfer: [big.buffer] }))();
    },
    bytesOut: stallOf(async (pool) => checkSize((await pool.call('workspace_read')).big.length), write(bytes)),
  });
}
