import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { codes, makePool, tool } from '../testing/pool.js';
// Written by the first release. It must open in every later one, so it is never regenerated.
import saved from './saved-v1.json';

const calls = [
  { id: 'call_a', name: 'look', arguments: '{"query":"née 😀"}' },
  { name: 'send', arguments: { to: 'team', tags: [1, { b: 2, a: null }] } },
  { id: 'call_c', name: 'nope' },
];

function setUp() {
  const look = vi.fn(() => 'found');
  const send = vi.fn((_args, { callId }) => `sent as ${callId}`);
  const input = z.looseObject({ to: z.string(), urgent: z.boolean().default(false) });
  return { look, send, ...makePool({ look: tool(look), send: tool(send, { input, needsApproval: true }) }) };
}
const approve = () => ({ decision: 'approve' });

test('results are still written in the saved format', async () => {
  const results = await setUp().pool.run(calls);
  expect(results).toStrictEqual(saved.with(1, { ...saved[1], callId: results[1].callId }));
});

test.each([
  ['a list', (list) => list],
  ['a stream', (list) => ReadableStream.from(list)],
])('saved results resume in a new pool, from %s', async (_name, wrap) => {
  const { pool, look, send } = setUp();
  const results = await pool.run(wrap(calls), { previous: saved, approve });
  expect(results).toEqual([saved[0], expect.objectContaining({ content: `sent as ${saved[1].callId}` }), saved[2]]);
  expect([look.mock.calls.length, send.mock.calls.length]).toEqual([0, 1]);
});

test('a pending call is asked again, and may stay pending', async () => {
  expect(await setUp().pool.run(calls, { previous: saved })).toEqual(saved);
});

test('calls whose keys a store has reordered still match', async () => {
  const reordered = calls.with(1, { name: 'send', arguments: '{"tags": [1, {"a": null, "b": 2}], "to": "team"}' });
  expect(codes(await setUp().pool.run(reordered, { previous: saved, approve }))).toEqual(['ok', 'ok', 'unknown_tool']);
});

test.each([
  [calls.slice(1), saved, 'previous has 3 results for 2 calls'],
  [calls.with(2, { id: 'call_c', name: 'look' }), saved, 'previous[2] has name nope, its call look'],
  [calls.with(2, { id: 'call_d', name: 'nope' }), saved, 'previous[2] has providerCallId call_c, its call call_d'],
  [calls.with(1, { name: 'send', arguments: { to: 'all' } }), saved, 'previous[1] is for other arguments to send'],
  [calls, saved.with(2, null), 'previous[2] is not a whole result'],
  [
    calls,
    saved.with(2, { ...saved[2], fingerprint: 'v9:x' }),
    'previous[2] is not a whole result with a v1: fingerprint',
  ],
])('results of other calls are refused before anything runs (%#)', async (others, previous, message) => {
  const { pool, events } = setUp();
  const batch = pool.run(others, { previous, approve });
  await expect(batch).rejects.toThrow(TypeError);
  await expect(batch).rejects.toThrow(message);
  expect(events).toEqual([]);
});
