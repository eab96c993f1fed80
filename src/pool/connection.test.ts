import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createToolPool } from '../entries/index.js';
import { codes, fakeWorker, named, never, recorded, tool } from '../testing/pool.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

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
  await vi.waitFor(
    () => {
      collectGarbage();
      expect(killed.deref() === undefined).toBe(true);
    },
    { timeout: 10_000 },
  );
});
