// The page's half of `values.spec.ts`.
import { call, makePool } from '../pools.js';
import { levelsOf, nested } from '../shapes.js';

export { order, reactive } from '../shapes.js';

const worker = () => new Worker(new URL('../values.worker.ts', import.meta.url), { type: 'module' });

/** A pool whose first worker is ready, so that calls made in one task are sent to it together. */
export async function readyPool(options) {
  const made = makePool({ worker, maxWorkers: 1, timeoutMs: 10_000, ...options });
  await made.pool.tools();
  return made;
}

const SIBLING = call('travel');

/** Runs one call beside a sibling in one batch, and gives a promise for each. */
function inBatch(pool, args, read) {
  const batch = pool.run([call('travel', args), SIBLING]);
  const own = batch.then(([result]) => (result.status === 'ok' ? read(result) : Promise.reject(result.error)));
  return [own, batch.then(([, sibling]) => sibling)];
}

/** Runs the sibling in a batch of its own, beside a call that is under way. */
const beside = (pool, own) => [own, pool.run([SIBLING]).then(([sibling]) => sibling)];

/** Each gives the number of levels that arrived, and the sibling's result. */
const WAYS = {
  data: ({ pool }, levels) => inBatch(pool, { way: 'data', levels }, ({ data }) => levelsOf(data)),
  value: ({ pool }, levels) => beside(pool, pool.call('travel', { way: 'value', levels }).then(levelsOf)),
  arguments: ({ pool }, levels) => beside(pool, pool.call('travel', { way: 'arguments', ...nested(levels) })),
  app({ pool }, levels) {
    const own = pool.run([call('travel', { way: 'app' })], { app: nested(levels) });
    return beside(
      pool,
      own.then(([result]) => (result.status === 'ok' ? Number(result.content) : Promise.reject(result.error))),
    );
  },
  progress: ({ pool, events }, levels) =>
    inBatch(pool, { way: 'progress', levels }, () => levelsOf(events.find(({ type }) => type === 'progress')?.value)),
};

/** Sends a value that is `levels` deep, while a sibling call shares the worker. */
export async function sendDeep(way, levels) {
  const made = await readyPool();
  const [own, sibling] = WAYS[way](made, levels);
  const outcome = await own.then(
    (arrived) => ({ arrived }),
    ({ message }) => ({ failure: message }),
  );
  const observed = {
    ...outcome,
    sibling: (await sibling).content,
    workersEnded: made.events.filter(({ type }) => type === 'worker_ended').length,
  };
  made.pool.dispose();
  return observed;
}
