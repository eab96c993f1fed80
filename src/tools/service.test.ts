import { expect, test } from 'vitest';
import { codes, gate, makePool, named, tool } from '../testing/pool.js';
import { invocationOf, offering } from './ready-made.js';

const user = tool((_args, context) => invocationOf(context).useService('store', 'asked'));

function poolWith(run, options) {
  const fields = { lane: 'store', setup: () => 'state', needsApproval: true, ...offering({ name: 'store', run }) };
  return makePool({ store: tool((_args, { call }) => call('user'), fields) }, { pageTools: { user }, ...options });
}

test('a service runs on its tool’s state, with no policy and no events of its own', async () => {
  const { pool, events } = poolWith(async (request, { state }) => `${request} ${state}`);
  expect((await pool.run(named('user')))[0].content).toBe('asked state');
  expect(new Set(events.flatMap(({ name }) => name ?? []))).toEqual(new Set(['user']));
});

test('a service that nobody offers gives nothing', async () => {
  expect(await makePool({}, { pageTools: { user } }).pool.call('user')).toBeUndefined();
});

test('a service on a lane that an ancestor holds is refused', async () => {
  await expect(poolWith(async () => 1).pool.call('store')).rejects.toThrow('would wait for ever');
});

test('the clock of the call that asked stands still', async () => {
  const { pool } = poolWith(() => new Promise((resolve) => setTimeout(resolve, 600)));
  expect(codes(await pool.run(named('user'), { timeoutMs: 300 }))).toEqual(['ok']);
});

test.each([
  ['before', 'cancelled', false],
  ['after', 'ok', true],
])('a cancel %s the service commits ends the call as %s', async (when, status, hasCommitted) => {
  const [reached, cancelled, ended] = [gate(), gate(), gate()];
  const pause = () => (reached.open(), cancelled.opened);
  const { pool, seen } = poolWith(async (_request, context) => {
    if (when === 'before') await pause();
    const committing = invocationOf(context).commit([]);
    ended.open(committing.then(() => true).catch(() => false));
    await committing;
    if (when === 'after') await pause();
  });
  const results = pool.run(named('user'));
  await reached.opened;
  pool.cancel((await seen({ name: 'user' })).key);
  cancelled.open();
  expect([codes(await results), await ended.opened]).toEqual([[status], hasCommitted]);
});
