// An option that is checked is also used.
import { afterEach, expect, test, vi } from 'vitest';
import { codes, makePool, named, never, rejection, tool } from '../testing/pool.js';

afterEach(() => vi.useRealTimers());

test('a run’s maxOutputChars replaces the pool’s, up or down', async () => {
  const long = 'x'.repeat(1_000);
  const tools = { gives: tool(() => long), throws: tool(() => Promise.reject(new Error(long))) };
  const { pool } = makePool(tools, { maxOutputChars: 200 });
  for (const maxOutputChars of [100, 500]) {
    const results = await pool.run(named('gives', 'throws'), { maxOutputChars });
    for (const { content } of results) expect(maxOutputChars - content.length).toBeOneOf([0, 1]);
  }
});

test('the pool’s signal disposes it, with the signal’s reason', async () => {
  const controller = new AbortController();
  const { pool, workers, seen } = makePool({ hang: tool(never) }, { signal: controller.signal });
  const running = [pool.run(named('hang')), pool.call('hang')].map(rejection);
  await Promise.all([1, 2].map((batch) => seen({ type: 'started', batch })));
  controller.abort('Left');
  for (const error of await Promise.all([...running, rejection(pool.run(named('hang')))])) {
    expect([error.name, error.cause, codes(error.results)]).toEqual(['AbortError', 'Left', ['cancelled']]);
  }
  expect(await rejection(pool.tools())).toBe('Left');
  expect(workers.filter((worker) => !worker.terminated)).toEqual([]);
});

test('a pool whose signal has already aborted starts nothing', async () => {
  const { pool, workers } = makePool({ hang: tool(never) }, { signal: AbortSignal.abort() });
  expect((await rejection(pool.run(named('hang')))).name).toBe('AbortError');
  expect((await rejection(pool.tools())).name).toBe('AbortError');
  expect(workers.length).toBe(0);
});

test('a run’s cancelGraceMs comes before the tool’s', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  const { pool, seen } = makePool({ hang: tool(never, { cancelGraceMs: 9_000 }) });
  void pool.run(named('hang'), { cancelGraceMs: 40 });
  const { key, time } = await seen({ type: 'started' });
  pool.cancel(key);
  await vi.advanceTimersByTimeAsync(40);
  expect((await seen({ reason: 'killed' })).time - time).toBe(40);
});

test('the pool’s sequential is the default of each run', async () => {
  const { pool } = makePool({ asks: tool(never, { needsApproval: true }), ok: tool(() => 1) }, { sequential: true });
  expect(codes(await pool.run(named('asks', 'ok')))).toEqual(['pending', 'pending']);
  expect(codes(await pool.run(named('asks', 'ok'), { sequential: false }))).toEqual(['pending', 'ok']);
});

test('one signal that stops two batches starts no call of the second', async () => {
  const late = vi.fn();
  const { pool, seen } = makePool({ hang: tool(never), late: tool(late), ok: tool(() => 1) }, { maxWorkers: 1 });
  const controller = new AbortController();
  const batches = ['hang', 'late'].map((name) => rejection(pool.run(named(name), { signal: controller.signal })));
  await Promise.all([seen({ type: 'started' }), seen({ type: 'worker_ready', worker: 2 })]);
  controller.abort();
  await Promise.all([...batches, pool.run(named('ok'))]);
  expect(late).not.toHaveBeenCalled();
});
