import { resolveObjectURL } from 'node:buffer';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createToolPool } from '../entries/index.js';
import { codes, fakeWorker, makePool, named, never, recorded, tool } from '../testing/pool.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

function collected(reference) {
  const look = () => (collectGarbage(), expect(reference.deref() === undefined).toBe(true));
  return vi.waitFor(look, { timeout: 5_000 });
}

test('a worker that is killed in the middle of a call can be collected', async () => {
  const workers = [];
  function worker() {
    const made = fakeWorker({ hang: tool(never) });
    workers.push(new WeakRef(made));
    return made;
  }
  const { pool, seen } = recorded(createToolPool({ worker, timeoutMs: 1, cancelGraceMs: 0 }));
  onTestFinished(() => pool.dispose());
  expect(codes(await pool.run(named('hang')))).toEqual(['timeout']);
  const killed = workers[(await seen({ reason: 'killed' })).worker - 1];
  await collected(killed);
});

// A batch leads to the hosts of its calls, so hosts that kept batches would chain each to the ones before it.
test.each(['worker', 'page'])('a lane in the %s keeps nothing of the batch that set it up', async (where) => {
  const tools = { laned: tool(() => 'ok', { lane: { name: 'db', setup() {} } }) };
  const pool = createToolPool(where === 'page' ? { pageTools: tools } : { worker: () => fakeWorker(tools) });
  onTestFinished(() => pool.dispose());
  await collected(await pool.run(named('laned')).then(([result]) => new WeakRef(result)));
});

test('a worker that ends leaves no blob URL behind', async () => {
  const made = vi.spyOn(URL, 'createObjectURL');
  onTestFinished(() => made.mockRestore());
  const live = () => made.mock.results.filter(({ value }) => resolveObjectURL(value));
  const { pool } = makePool({});
  await pool.tools();
  expect(live()).not.toEqual([]);
  pool.dispose();
  expect(live()).toEqual([]);
});
