// What the application's own code passes by mistake fails one call, and nothing else.
import { expect, test, vi } from 'vitest';
import { codes, makePool, named, tool } from '../testing/pool.js';

test.each([undefined, null, 7, { run() {} }])('call with %o for a name is a TypeError, and no call', async (name) => {
  const { pool, events } = makePool({ ok: tool(() => 1) });
  await expect(pool.call(name)).rejects.toThrow(/^Expected the tool's name to be a string/);
  expect([pool.stats().calls.queued, events]).toEqual([0, []]);
});

test('an option named like a member of every object is let be, as any unknown one is', async () => {
  const { pool } = makePool({ ok: tool(() => 1, { toString: () => 'ok' }) });
  expect(codes(await pool.run(named('ok'), { constructor: 1 }))).toEqual(['ok']);
});

test.each([
  ['a reactive proxy', new Proxy({ on: new Date(0) }, {}), { on: new Date(0) }],
  ['a function', { n: 1, done() {} }, { n: 1 }],
])('formatError is shown a child’s arguments that hold %s, and the batch goes on', async (_kind, args, shown) => {
  const formatError = vi.fn(() => 'Reworded.');
  const parent = tool((_args, { call }) => call('fails', args).catch(({ message }) => message));
  const { pool } = makePool({ fails: tool(() => Promise.reject(new Error('No'))) }, { pageTools: { parent } });
  const [result] = await pool.run(named('parent'), { formatError });
  expect([result.content, formatError.mock.calls[0][1].arguments]).toEqual(['Reworded.', shown]);
});

test('a guardrail judges a page tool’s child whose arguments are a reactive proxy', async () => {
  const pageTools = {
    parent: tool((_args, { call }) => call('child', new Proxy({ on: new Date(5) }, {}))),
    child: tool(({ on }) => on.getTime()),
  };
  const { pool } = makePool({}, { pageTools, guardrails: { input: [() => {}] } });
  expect((await pool.run(named('parent')))[0].content).toBe('5');
});
