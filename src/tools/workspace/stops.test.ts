import { expect, test } from 'vitest';
import { fakeWorker } from '../../testing/pool.js';
import { stopCalls } from '../../testing/workspace-stops.js';
import { neighbours } from '../../testing/workspace.js';
import { workspaceTools } from './index.js';

test('a call that is stopped at any moment is ok and has changed the files, or neither', async () => {
  const makeWorker = () => fakeWorker({ ...workspaceTools(), ...neighbours });
  const { disagreements, counts } = await stopCalls(makeWorker, { seed: 1, runs: 80, isPersisted: false });
  expect(disagreements).toEqual([]);
  // The moments around a commit put these on both sides, however fast the machine is.
  for (const stop of ['cancel', 'abort', 'escalation', 'scope']) {
    expect(Math.min(counts[stop].ok, counts[stop].stopped), stop).toBeGreaterThan(0);
  }
}, 60_000);
