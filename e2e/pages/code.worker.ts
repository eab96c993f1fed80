// The tools that sandboxed code calls.
import { output, serveTools } from 'toolpool/worker';
import { z } from 'zod';
import { never, tool } from '../../src/testing/calls.js';

const post = async (name) => (await fetch(`/hit/${name}`, { method: 'POST' })).status;
const SECRET = 'sk-secret';
const HIDING_PLACES = {
  start: (filler) => SECRET + filler,
  middle: (filler) => filler + SECRET + filler,
  end: (filler) => filler + SECRET,
  row: (filler) => ({ rows: [filler, { deep: [SECRET] }, filler] }),
  key: (filler) => ({ before: filler, [SECRET]: 1, after: filler }),
  map: (filler) => [filler, new Map([[1, new Set([SECRET])]]), filler],
  data: (filler) => output({ text: filler, data: { key: SECRET } }),
  thrown: () => Promise.reject(new Error(SECRET)),
  // A guardrail is shown none of these, though a clone would carry each.
  cause: () => ({ error: new Error('Harmless', { cause: SECRET }) }),
  thrownCause: () => Promise.reject(new Error('Harmless', { cause: SECRET })),
  arrayField: () => Object.assign([1], { extra: SECRET }),
  blob: () => ({ file: new Blob([SECRET]) }),
  nowhere: (filler) => filler + filler,
};

serveTools({
  add: tool(({ a, b }) => a + b, { input: z.object({ a: z.number(), b: z.number().default(1) }), concurrency: 100 }),
  'echo-back': tool(({ value }) => value, { input: z.object({ value: z.unknown().optional() }) }),
  fail: tool(() => Promise.reject(Object.assign(new Error('It broke', { cause: 'A cause' }), { name: 'Private' }))),
  odd_values: tool(() => ({ date: new Date(0), map: new Map([['a', 1n]]), set: new Set([1]) })),
  post: tool(({ name }) => post(name)),
  guarded_post: tool(({ name }) => post(name), { needsApproval: true }),
  slow: tool(({ ms }) => new Promise((resolve) => setTimeout(resolve, ms, 'slept')), { concurrency: 10 }),
  hang: tool(never, { concurrency: 1_000, cancelGraceMs: 0 }),
  /** Waits until the page releases a lock, then posts. */
  post_later: tool(
    async ({ lock, name }, { progress }) => {
      progress('waiting');
      await navigator.locks.request(lock, { mode: 'shared' }, () => {});
      return post(name);
    },
    { concurrency: 10 },
  ),
  hide: tool(({ place }) => HIDING_PLACES[place]('x'.repeat(500_000))),
  unlisted: tool(() => post('unlisted')),
  token: tool(() => post('token'), { appOnly: true }),
});
