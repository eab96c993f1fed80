import { stopCalls } from '../../../src/testing/workspace-stops.js';
import { call, makePool } from '../pools.js';

export { workspaceTools } from 'toolpool/workspace';
export * from '../../../src/testing/workspace.js';

/** `setting` has the name to `persist` under, and how many `seeds` a new workspace starts with. */
const workerFor = (setting) => () =>
  new Worker(new URL('../workspace-lane.worker.ts', import.meta.url), {
    type: 'module',
    name: JSON.stringify(setting),
  });

export const makeLane = (setting = {}) => makePool({ worker: workerFor(setting) });

export const sh = async (pool, command, options) => (await pool.run([call('shell', { command })], options))[0];

export const stopAtRandom = (persist, seed, runs) =>
  stopCalls(workerFor({ persist }), { seed, runs, isPersisted: !!persist });
