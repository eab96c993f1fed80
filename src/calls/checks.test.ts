// The trip to a worker that validates a call before a hook judges it.
import { expect, test } from 'vitest';
import { z } from 'zod';
import { codes, gate, makePool, named, tool } from '../testing/pool.js';

const approve = () => ({ decision: 'approve' });

test('a sequence goes on after a call is cancelled while it is being validated', async () => {
  const [validating, release] = [gate(), gate()];
  const input = z.object({}).refine(() => (validating.open(), release.opened));
  const { pool, seen } = makePool({ a: tool(() => 1, { input, needsApproval: true }), b: tool(() => 2) });
  const batch = pool.run(named('a', 'b'), { sequential: true, approve });
  await validating.opened;
  pool.cancel(1);
  await seen({ type: 'worker_signalled' });
  release.open(true);
  expect(codes(await batch)).toEqual(['cancelled', 'ok']);
});

test('needsApproval sees the state of its lane, earlier calls included', async () => {
  const { pool } = makePool(() => {
    const files = new Set();
    return {
      write: tool(({ path }) => void files.add(path), { lane: 'fs', needsApproval: ({ path }) => files.has(path) }),
    };
  });
  const calls = ['a', 'b', 'a'].map((path) => ({ name: 'write', arguments: { path } }));
  expect(codes(await pool.run(calls))).toEqual(['ok', 'ok', 'pending']);
});

test('a schema that has to run twice cannot change what was approved', async () => {
  const url = z.string().transform((text) => new URL(text));
  const made = (id) => tool((args) => args.url.pathname, { input: z.object({ url, id }), needsApproval: true });
  const { pool } = makePool({ steady: made(z.number().default(1)), random: made(z.number().default(Math.random)) });
  const calls = ['steady', 'random'].map((name) => ({ name, arguments: { url: 'app:/path' } }));
  const [steady, random] = await pool.run(calls, { approve });
  expect([steady.content, random.content]).toEqual(['/path', expect.stringContaining('than those that were approved')]);
});
