import { resolveObjectURL } from 'node:buffer';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { tryProbing } from '../../workers/probe.js';
import { BatchError, FatalError } from '../entries/index.js';
import { invocationOf } from '../tools/ready-made.js';
import { aborted, codes, fakeWorker, gate, makePool, named, never, rejection, tool } from '../testing/pool.js';

const fakeTime = () => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
afterEach(() => vi.useRealTimers());

const tools = { ok: tool(() => 'ok'), hang: tool(never) };

test('grows on demand up to maxWorkers, keeps a spare, and retires the idle', async () => {
  fakeTime();
  const release = gate();
  const { pool, workers, seen } = makePool({ wait: tool(() => release.opened) }, { maxWorkers: 3 });
  expect(workers).toHaveLength(0);
  const batch = pool.run(named(...Array(5).fill('wait')));
  await seen({ type: 'started', index: 2 });
  await vi.advanceTimersByTimeAsync(100);
  await seen({ type: 'worker_ready', worker: 4 });
  expect(pool.stats()).toEqual({
    workers: { starting: 0, idle: 1, busy: 3, stopping: 0 },
    calls: { queued: 2, deciding: 0, running: 3, reviewing: 0 },
  });
  release.open();
  await batch;
  await vi.advanceTimersByTimeAsync(61_000);
  expect(workers.map((worker) => worker.terminated)).toEqual([false, true, true, true]);
});

test('calls that overlap each time out at their own deadline, and dispose() leaves no timer', async () => {
  fakeTime();
  const { pool, seen } = makePool({ ...tools, hang: tool(never, { concurrency: 9 }) }, { cancelGraceMs: 9_000 });
  await pool.run(named('ok'), { timeoutMs: 50 });
  const limits = [300, 100, 200, 100];
  const batches = limits.map((timeoutMs) => pool.run(named('hang'), { timeoutMs }));
  const { time } = await seen({ type: 'started', batch: 5 });
  await vi.advanceTimersByTimeAsync(300);
  await Promise.all(batches);
  const ends = await Promise.all(limits.map((_ms, index) => seen({ type: 'failed', batch: index + 2 })));
  expect(ends.map((end) => end.time - time)).toEqual(limits);
  await pool.run(named('ok'));
  pool.dispose();
  expect(vi.getTimerCount()).toBe(0);
});

test('the clock counts running time only, by the batch’s, the tool’s or the pool’s limit', async () => {
  fakeTime();
  const { pool, seen } = makePool(
    { ...tools, own: tool(never, { timeoutMs: 200 }) },
    { maxWorkers: 1, timeoutMs: 300 },
  );
  const batches = [pool.run(named('own'), { timeoutMs: 100 }), pool.run(named('own')), pool.run(named('hang'))];
  for (const [index, ms] of [100, 200, 300].entries()) {
    const { time } = await seen({ type: 'started', batch: index + 1 });
    await vi.advanceTimersByTimeAsync(ms);
    expect((await seen({ type: 'failed', batch: index + 1 })).time - time).toBe(ms);
    expect((await batches[index])[0].content).toMatch(`timed out after ${ms} ms`);
  }
});

test('Infinity and very long timeouts do not fire', async () => {
  fakeTime();
  const { pool, seen } = makePool(tools);
  for (const timeoutMs of [Infinity, 2 ** 31]) pool.run(named('hang'), { timeoutMs }).catch(() => {});
  await seen({ type: 'started', batch: 2 });
  await vi.advanceTimersByTimeAsync(1e8);
  expect(pool.stats().calls.running).toBe(2);
});

test('signal, then grace, then kill; a tool that heeds the signal keeps its worker', async () => {
  fakeTime();
  const { pool, workers, seen } = makePool({ ...tools, polite: tool((_args, { signal }) => aborted(signal)) });
  const batch = pool.run(named('hang', 'polite', 'ok'));
  const stubborn = await seen({ type: 'started', name: 'hang' });
  const polite = await seen({ type: 'started', name: 'polite' });
  expect([pool.cancel(stubborn.key), pool.cancel(polite.key), pool.cancel(polite.key)]).toEqual([true, true, false]);
  expect(codes(await batch)).toEqual(['cancelled', 'cancelled', 'ok']);
  await seen({ type: 'worker_recovered', worker: polite.worker });
  await vi.advanceTimersByTimeAsync(249);
  expect(workers[stubborn.worker - 1].terminated).toBe(false);
  await vi.advanceTimersByTimeAsync(1);
  expect(workers[stubborn.worker - 1].terminated).toBe(true);
  expect(workers[polite.worker - 1].terminated).toBe(false);
});

test('workers being stopped are bounded', async () => {
  const { pool, workers } = makePool(tools, { maxWorkers: 2, cancelGraceMs: 1e6, timeoutMs: 1 });
  let most = 0;
  pool.subscribe(() => (most = Math.max(most, workers.filter((worker) => !worker.terminated).length)));
  expect(new Set(codes(await pool.run(Array(30).fill({ name: 'hang' }))))).toEqual(new Set(['timeout']));
  expect(most).toBeLessThanOrEqual(2 + 2 + 2);
});

test('calls share a worker up to concurrency, and are lost with it', async () => {
  const { pool, events, seen } = makePool({ shared: tool(never, { concurrency: 3, cancelGraceMs: 0 }) });
  const batch = pool.run(named(...Array(4).fill('shared')));
  await seen({ type: 'started', index: 3 });
  const started = events.filter((event) => event.type === 'started');
  expect(started.map((event) => event.worker)).toEqual([1, 1, 1, 2]);
  pool.cancel(started[0].key);
  await seen({ type: 'failed', index: 2 });
  expect(pool.stats().calls.running).toBe(1);
  pool.cancel(started[3].key);
  expect(codes(await batch)).toEqual(['cancelled', 'worker_lost', 'worker_lost', 'cancelled']);
});

test('a lane keeps state and order, and says once that it was reset', async () => {
  const { pool } = makePool(() => {
    const log = [];
    return {
      add: tool(async ({ n }) => log.push(await n) && log.join(''), { lane: 'db', concurrency: 5 }),
      hang: tool(never, { lane: 'db', timeoutMs: 1, cancelGraceMs: 0 }),
    };
  });
  const add = (n) => ({ name: 'add', arguments: { n } });
  const results = await pool.run([add(1), add(2), { name: 'hang' }, add(3), add(4)]);
  expect(results.map((result) => result.content)).toEqual([
    '1',
    '12',
    expect.stringContaining('timed out'),
    expect.stringMatching(/in-memory state was reset.*\n3$/),
    '34',
  ]);
});

test('setup runs once per worker, off the clock, and is tried again after a failure', async () => {
  fakeTime();
  const [begun, loaded] = [gate(), gate()];
  const setup = vi.fn().mockRejectedValueOnce(new Error('no disk'));
  setup.mockImplementation(() => (begun.open(), loaded.opened));
  const { pool } = makePool({ db: tool((_args, { state }) => state, { setup, timeoutMs: 100, lane: 'db' }) });
  const batch = pool.run(named('db', 'db', 'db'));
  await begun.opened;
  await vi.advanceTimersByTimeAsync(5_000);
  loaded.open('ready');
  expect((await batch).map((result) => result.content)).toEqual(['The tool failed: no disk', 'ready', 'ready']);
  expect(setup).toHaveBeenCalledTimes(2);
});

test.each(['worker', 'page'])('a setup that hangs fails its call, and is tried again (%s)', async (where) => {
  fakeTime();
  const begun = gate();
  const setup = vi.fn(() => 1).mockImplementationOnce(() => (begun.open(), never()));
  const db = { db: tool(() => 'ok', { setup }) };
  const { pool } = where === 'page' ? makePool({}, { pageTools: db }) : makePool(db);
  const batch = pool.run(named('db'));
  await begun.opened;
  await vi.advanceTimersByTimeAsync(30_000);
  expect((await batch)[0].error).toEqual({ code: 'tool_error', message: 'Its setup did not finish within 30000 ms.' });
  expect(codes(await pool.run(named('db')))).toEqual(['ok']);
});

test('a failed start fails what waits, backs off, and recovers', async () => {
  fakeTime();
  const worker = vi.fn(() => {
    throw new Error('blocked');
  });
  const { pool } = makePool({}, { worker, pageTools: { here: tool(() => 'page') } });
  expect(codes(await pool.run(named('ok', 'here', 'ok')))).toEqual([
    'worker_start_failed',
    'ok',
    'worker_start_failed',
  ]);
  const listing = rejection(pool.tools());
  await vi.advanceTimersByTimeAsync(60_000);
  expect(await listing).toMatchObject({ message: 'No worker could start. blocked', cause: { message: 'blocked' } });
  expect(worker).toHaveBeenCalledTimes(2);
  worker.mockImplementation(() => fakeWorker(tools));
  expect(codes(await pool.run(named('ok')))).toEqual(['ok']);
});

test.each([
  ['in the queue', {}],
  ['in a lane', { lane: 'db' }],
])('calls that wait %s fail when no replacement worker starts', async (_where, fields) => {
  const served = { ok: tool(() => 'ok', fields), hang: tool(never, fields) };
  const first = fakeWorker(served);
  const worker = vi.fn(() => JSON.parse('{')).mockImplementationOnce(() => first);
  const { pool, seen } = makePool({}, { worker, maxWorkers: 1 });
  const batch = pool.run(named('hang', 'ok', 'ok'));
  await seen({ type: 'started', name: 'hang' });
  first.crash();
  const results = await batch;
  expect(codes(results)).toEqual(['worker_crashed', 'worker_start_failed', 'worker_start_failed']);
  expect(results[1].content).toMatch(/^No worker could start.*It did not run\.$/);
});

test('a worker that is already there goes on serving when no more can start', async () => {
  const worker = vi.fn(() => JSON.parse('{')).mockImplementationOnce(() => fakeWorker(tools));
  const { pool } = makePool({}, { worker });
  expect(codes(await pool.run(named('ok', 'ok', 'ok')))).toEqual(['ok', 'ok', 'ok']);
});

test('an abort rejects with every result, and starts no queued sibling', async () => {
  const late = vi.fn();
  const { pool, seen } = makePool({ ...tools, late: tool(late) }, { maxWorkers: 1 });
  const controller = new AbortController();
  const batch = rejection(pool.run(named('ok', 'hang', 'late'), { signal: controller.signal }));
  await seen({ type: 'started', name: 'hang' });
  controller.abort('stop');
  const error = await batch;
  expect(error).toBeInstanceOf(BatchError);
  expect(error).toMatchObject({ name: 'AbortError', cause: 'stop' });
  expect(error.results.map((result) => result.content)).toEqual([
    'ok',
    'The call was cancelled. It may have had effects: check before you repeat it.',
    'The call was cancelled. It did not run.',
  ]);
  await pool.run(named('ok'));
  expect(late).not.toHaveBeenCalled();
});

test('a signal that has already aborted runs nothing, even with no calls', async () => {
  const { pool, workers } = makePool(tools);
  const signal = AbortSignal.abort();
  expect(codes((await rejection(pool.run(named('ok'), { signal }))).results)).toEqual(['cancelled']);
  expect((await rejection(pool.run([], { signal }))).name).toBe('AbortError');
  expect(workers).toHaveLength(0);
});

test('dispose settles everything, now and later', async () => {
  const { pool, workers, seen } = makePool(tools);
  const waiting = [pool.run(named('hang')), pool.call('hang')].map(rejection);
  await seen({ type: 'started', batch: 2 });
  pool[Symbol.dispose]();
  const later = [pool.run(named('ok')), pool.call('ok'), pool.tools()].map(rejection);
  for (const error of await Promise.all([...waiting, ...later])) expect(error.name).toBe('AbortError');
  expect(workers.every((worker) => worker.terminated)).toBe(true);
});

test('sequential waits until the call before has really ended', async () => {
  const log = [];
  const slow = tool(
    async (_args, { signal }) => {
      await aborted(signal);
      await new Promise(setImmediate);
      log.push('cleaned up');
    },
    { timeoutMs: 20, cancelGraceMs: 1e6 },
  );
  const { pool } = makePool({ slow, next: tool(() => log.push('next')) });
  expect(codes(await pool.run(named('slow', 'next'), { sequential: true }))).toEqual(['timeout', 'ok']);
  expect(log).toEqual(['cleaned up', 'next']);
});

test('page tools time out and get the signal, and need no worker', async () => {
  const signalled = gate();
  const stuck = tool((_args, { signal }) => aborted(signal).then(signalled.open).then(never), { timeoutMs: 1 });
  const { pool } = makePool({}, { worker: undefined, pageTools: { stuck, ok: tools.ok } });
  expect(codes(await pool.run(named('stuck', 'ok', 'nope')))).toEqual(['timeout', 'ok', 'unknown_tool']);
  await signalled.opened;
});

test('a page tool’s checkpoint ends a busy loop at its deadline', async () => {
  const spin = (_args, { checkpoint }) => {
    for (;;) checkpoint();
  };
  const { pool } = makePool({}, { pageTools: { spin: tool(spin, { timeoutMs: 5 }) } });
  expect(codes(await pool.run(named('spin')))).toEqual(['timeout']);
});

test('tools() lists both kinds, and refuses a name that is both', async () => {
  const { pool } = makePool(
    { ok: tool(never, { readOnly: true }) },
    { pageTools: { page: tool(never, { timeoutMs: 5 }) } },
  );
  expect(await pool.tools()).toMatchObject([
    { name: 'ok', description: 'A tool.', readOnly: true, timeoutMs: 30_000, inputSchema: { type: 'object' } },
    { name: 'page', needsApproval: false, timeoutMs: 5 },
  ]);
  await expect(makePool(tools, { pageTools: tools }).pool.tools()).rejects.toThrow('ok is both');
});

test('call gives the value itself, and throws on failure', async () => {
  const { pool } = makePool({
    ...tools,
    echo: tool((args) => args, { needsApproval: true }),
    fatal: tool(() => Promise.reject(new FatalError('no'))),
    closure: tool(() => () => {}),
  });
  expect(await pool.call('echo', { map: new Map([[1, 2n]]) })).toEqual({ map: new Map([[1, 2n]]) });
  await expect(pool.call('fatal')).rejects.toThrow(FatalError);
  await expect(pool.call('hang', {}, { timeoutMs: 1 })).rejects.toMatchObject({
    name: 'TimeoutError',
    code: 'timeout',
  });
  await expect(pool.call('nope')).rejects.toMatchObject({ code: 'unknown_tool' });
  await expect(pool.call('closure')).rejects.toMatchObject({ code: 'tool_error' });
  await expect(pool.call('echo', { closure() {} })).rejects.toMatchObject({ code: 'tool_error' });
  expect(await pool.call('ok')).toBe('ok');
});

test('a call’s events come in order, past a listener that throws', async () => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  const { pool, events } = makePool({ it: tool((_args, { progress }) => progress({ half: true, closure() {} })) });
  const unsubscribe = pool.subscribe(() => JSON.parse('{'));
  const [result] = await pool.run(named('it'));
  unsubscribe();
  const call = {
    key: 1,
    callId: 'id0',
    providerCallId: 'id0',
    name: 'it',
    batch: 1,
    index: 0,
    time: expect.any(Number),
  };
  expect(events.filter((event) => 'callId' in event)).toEqual([
    { type: 'queued', arguments: {}, ...call },
    { type: 'started', worker: 1, ...call },
    { type: 'progress', value: { half: true }, ...call },
    { type: 'finished', result, ...call },
  ]);
  expect(logged).toHaveBeenCalled();
  logged.mockRestore();
});

test('progress cannot flood the page, and ends on the latest value', async () => {
  fakeTime();
  const flood = (_args, { progress }) => {
    for (let n = 1; n <= 100_000; n++) progress(n);
  };
  const { pool, events } = makePool({ flood: tool(flood) });
  await pool.run(named('flood'));
  const values = events.filter((event) => event.type === 'progress').map((event) => event.value);
  expect(values).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 100_000]);
});

test('a page tool that is cancelled at any moment does not start afterwards', async () => {
  for (let microtasks = 0; microtasks < 60; microtasks++) {
    const controller = new AbortController();
    const log = [];
    const { pool } = makePool({}, { pageTools: { it: tool(() => log.push('ran')) } });
    const batch = pool.run(named('it'), { signal: controller.signal }).catch(() => {});
    for (let passed = 0; passed < microtasks; passed++) await undefined;
    log.push('aborted');
    controller.abort();
    await batch;
    await new Promise(setImmediate);
    expect(log.at(-1)).toBe('aborted');
  }
});

test('a stream’s later call tries again after a failed start', async () => {
  const worker = vi.fn(() => fakeWorker({ read: tool(() => 1, { readOnly: true }) }));
  worker.mockImplementationOnce(() => JSON.parse('{'));
  const { pool, seen } = makePool({}, { worker });
  async function* calls() {
    yield { name: 'read' };
    await seen({ reason: 'start_failed' });
    await new Promise(setImmediate);
    yield { name: 'read' };
  }
  expect(codes(await pool.run(calls())).at(-1)).toBe('ok');
});

test('a listener that calls the pool hears each event once', async () => {
  const { pool, events } = makePool(tools);
  const own = [];
  const unsubscribe = pool.subscribe(() => (unsubscribe(), own.push(pool.call('ok'))));
  await pool.run(named('ok'));
  await Promise.all(own);
  expect(events.filter(({ type }) => type === 'queued').map(({ key }) => key)).toEqual([1, 2]);
});

test('a tool with concurrency does not join the worker of another tool', async () => {
  const release = gate();
  const { pool, seen } = makePool({ ...tools, shared: tool(() => release.opened, { concurrency: 3 }) });
  const batch = pool.run(named('hang', 'shared'), { cancelGraceMs: 0 });
  await seen({ type: 'started', name: 'shared' });
  pool.cancel(1);
  await seen({ reason: 'killed' });
  release.open();
  expect(codes(await batch)).toEqual(['cancelled', 'ok']);
});

test('past maxWorkers stopping workers, the oldest is killed early', async () => {
  fakeTime();
  const { pool, events, seen } = makePool(tools, { maxWorkers: 2, cancelGraceMs: 9_000 });
  for (const key of [1, 2, 3]) {
    const batch = pool.run(named('hang'));
    await seen({ type: 'started', key });
    pool.cancel(key);
    await Promise.all([batch, vi.advanceTimersByTimeAsync(1)]);
  }
  const { worker } = await seen({ type: 'started', key: 1 });
  expect(events.filter(({ reason }) => reason === 'killed')).toMatchObject([{ worker }]);
  expect(pool.stats().workers.stopping).toBe(2);
});

test('a spare is kept again once a worker has started after a failure', async () => {
  fakeTime();
  const worker = vi.fn(() => fakeWorker(tools)).mockImplementationOnce(() => JSON.parse('{'));
  const { pool } = makePool({}, { worker });
  expect(codes(await pool.run(named('ok')))).toEqual(['worker_start_failed']);
  await vi.advanceTimersByTimeAsync(50);
  await pool.run(named('ok'));
  await vi.advanceTimersByTimeAsync(100);
  const { starting, idle } = pool.stats().workers;
  expect(starting + idle).toBe(2);
});

test.each(['takes too long', 'is disposed of'])('a starting worker that %s is terminated', async (how) => {
  fakeTime();
  const terminate = vi.fn();
  const worker = vi.fn(() => Object.assign(new EventTarget(), { terminate }));
  const { pool, seen } = makePool({}, { worker });
  const listing = rejection(pool.tools());
  await seen({ type: 'worker_starting' });
  if (how === 'takes too long') await vi.advanceTimersByTimeAsync(31_000);
  else pool.dispose();
  await listing;
  expect(terminate).toHaveBeenCalledTimes(worker.mock.calls.length);
});

test('starting a worker leaves the page’s Worker as it was', async () => {
  const Original = vi.fn();
  vi.stubGlobal('Worker', Original).stubGlobal('location', new URL('https://app.test/'));
  onTestFinished(() => vi.unstubAllGlobals());
  await makePool(tools).pool.tools();
  expect(globalThis.Worker).toBe(Original);
});

test('whenever a cancel comes, a call that has not been sent to its worker never is', async () => {
  const cases = new Set();
  for (let microtasks = 0; microtasks < 40; microtasks++) {
    const { pool, events } = makePool(tools);
    await pool.tools();
    const batch = pool.run(named('hang'));
    for (let passed = 0; passed < microtasks; passed++) await undefined;
    const wasSent = pool.stats().calls.running === 1;
    pool.cancel(1);
    await batch;
    expect(events.some(({ type }) => type === 'started')).toBe(wasSent);
    cases.add(wasSent);
  }
  expect([...cases]).toEqual([false, true]);
});

test('a call for a shared worker gets its signal, however soon after its start it is cancelled', async () => {
  fakeTime();
  const { pool, seen } = makePool({ polite: tool((_args, { signal }) => aborted(signal), { concurrency: 2 }) });
  await pool.tools();
  const batch = pool.run(named('polite'));
  // The `started` event would come a microtask too late, when the job has left for the worker.
  for (let passed = 0; passed < 100 && pool.stats().calls.running === 0; passed++) await undefined;
  pool.cancel(1);
  expect(codes(await batch)).toEqual(['cancelled']);
  await seen({ type: 'worker_recovered' });
});

test('a checkpoint does not take the cancel of its worker’s last call for its own', async () => {
  // Node has blob URLs, but not the synchronous request with which a checkpoint reads them.
  class BlobRequest {
    open = (_method, url) => (this.url = url);
    send = () => expect(resolveObjectURL(this.url)).toBeDefined();
  }
  vi.stubGlobal('XMLHttpRequest', BlobRequest);
  tryProbing();
  onTestFinished(() => (vi.unstubAllGlobals(), tryProbing()));
  const { pool, seen } = makePool({
    polite: tool((_args, { signal }) => aborted(signal), { lane: 'db', cancelGraceMs: 60_000 }),
    polls: tool((_args, context) => invocationOf(context).poll(), { lane: 'db' }),
  });
  const batch = pool.run(named('polite', 'polls'));
  pool.cancel((await seen({ type: 'started' })).key);
  expect(codes(await batch)).toEqual(['cancelled', 'ok']);
});

test('dispose lets a call that has committed finish, and then ends its worker', async () => {
  const [committed, release] = [gate(), gate()];
  const saves = tool(async (_args, context) => {
    await invocationOf(context).commit([]);
    committed.open();
    return release.opened;
  });
  const { pool, seen } = makePool({ saves });
  const batch = rejection(pool.run(named('saves')));
  await committed.opened;
  pool.dispose();
  release.open('saved');
  expect((await batch).results).toMatchObject([{ status: 'ok', content: 'saved' }]);
  await seen({ reason: 'disposed', worker: 1 });
});
