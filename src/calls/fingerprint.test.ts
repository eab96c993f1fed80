import { expect, test } from 'vitest';
import { codes, makePool, never, rejection, tool } from '../testing/pool.js';
import { parseArguments } from './arguments.js';
import { Fingerprint } from './fingerprint.js';

const rows = Array.from({ length: 5_000 }, (_, id) => ({
  name: `née 😀 "${id}"`,
  id,
  tags: [null, -0, 1e21, {}],
  10: [],
  9: true,
}));

// Written by the first release. Users have stored such values, so they are never regenerated.
test.each([
  ['v1:5jmc49-1pshrr4', { rows }],
  ['v1:1pn0vo7-1mjxrwb', { text: '😀\n'.repeat(60_000) }],
  ['v1:3ls5es-g2r52m', `{"a":"${'x'.repeat(70_000)}`],
  ['v1:xt77ng-8t61rn', '{"a":1e999,"__proto__":{"b":[]}}'],
  ['v1:17m7cdh-q1bv79', '[1]'],
  ['v1:fj1ypa-usurod', `{"a":"${'x'.repeat(2 ** 24)}"}`],
])('%s is the same in slices and at once', async (saved, given) => {
  const [sliced, atOnce] = [0, 1].map(() => new Fingerprint('it', parseArguments(given)));
  await sliced.ready;
  expect([sliced.value, atOnce.value]).toEqual([saved, saved]);
});

test('long arguments resume, repeat and abort like short ones, whatever a listener does to them', async () => {
  let runs = 0;
  const { pool } = makePool({ it: tool(() => ++runs, { needsApproval: true }), hang: tool(never) });
  pool.subscribe((event) => event.type === 'queued' && delete event.arguments.rows);
  const calls = [JSON.stringify({ rows }), JSON.stringify({ rows }, null, 1)].map((text) => ({
    id: 'a',
    name: 'it',
    arguments: text,
  }));
  const previous = await pool.run(calls);
  const results = await pool.run(calls, { previous, approve: () => ({ decision: 'approve' }) });
  expect([codes(previous), codes(results), runs]).toEqual([['pending', 'pending'], ['ok', 'ok'], 1]);
  const { results: aborted } = await rejection(pool.run(calls.slice(1), { signal: AbortSignal.abort() }));
  expect([results[0].fingerprint, aborted[0].fingerprint]).toEqual(['v1:5jmc49-1pshrr4', 'v1:5jmc49-1pshrr4']);
});
