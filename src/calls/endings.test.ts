// What a result says when something cuts across the usual way to it.
import { expect, test } from 'vitest';
import { aborted, codes, makePool, named, never, rejection, tool } from '../testing/pool.js';

test('a formatError that is too slow, or throws, lets no raw text through and keeps the code', async () => {
  const { pool } = makePool({
    leak: tool(() => Promise.reject(new Error('SECRET'))),
    ask: tool(never, { needsApproval: true }),
  });
  const slow = await rejection(pool.run(named('leak'), { failFast: true, formatError: never }));
  const approve = () => ({ decision: 'reject' });
  const broken = await rejection(pool.run(named('ask'), { approve, formatError: () => Promise.reject(new Error()) }));
  expect(JSON.stringify(slow.results)).not.toContain('SECRET');
  expect(codes([...slow.results, ...broken.results])).toEqual(['tool_error', 'not_approved']);
});

test('a tool’s failFast holds for a cut-off call, in a cold pool too', async () => {
  const { pool } = makePool({ strict: tool(never, { failFast: true }), other: tool(never) });
  const { results } = await rejection(pool.run([{ name: 'other' }, { name: 'strict', incomplete: true }]));
  expect(codes(results)).toEqual(['cancelled', 'incomplete_call']);
});

test('a resumed stream that is aborted keeps its saved results', async () => {
  const { pool } = makePool({ a: tool(() => 1), b: tool(never, { needsApproval: true }) });
  const previous = await pool.run(named('a', 'b'));
  const stream = (async function* () {
    yield* named('a', 'b');
  })();
  const { results } = await rejection(pool.run(stream, { previous, signal: AbortSignal.abort() }));
  expect([results[0], codes(results)]).toEqual([previous[0], ['ok', 'cancelled']]);
});

test('the note of a lane’s reset outlasts a cancelled call', async () => {
  const lane = { lane: 'state' };
  const { pool, seen } = makePool({
    stuck: tool(never, { ...lane, timeoutMs: 1, cancelGraceMs: 0 }),
    polite: tool((_args, { signal }) => aborted(signal), { ...lane, cancelGraceMs: 60_000 }),
    read: tool(() => 'rows', lane),
  });
  const batch = pool.run(named('stuck', 'polite', 'read', 'read'));
  pool.cancel((await seen({ type: 'started', name: 'polite' })).key);
  expect((await batch).slice(2).map(({ content }) => content)).toEqual([
    expect.stringMatching(/was reset.*\nrows/),
    'rows',
  ]);
});

test('a call cancelled before the page hears that its setup ended is not said to have not run', async () => {
  const controller = new AbortController();
  const { pool } = makePool({ write: tool(() => controller.abort(), { setup() {} }) });
  const { results } = await rejection(pool.run(named('write'), { signal: controller.signal }));
  expect(results[0].content).toBe('The call was cancelled. It may have had effects: check before you repeat it.');
});
