import { afterEach, expect, test, vi } from 'vitest';
import { defineLane } from '../entries/index.js';
import { aborted, codes, fakeWorker, gate, makePool, named, never, rejection, tool } from '../testing/pool.js';

const fakeTime = () => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
afterEach(() => vi.useRealTimers());

const settle = async () => {
  for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
};
const contents = (results) => results.map(({ content }) => content);

/** Tools that share a list, which `load` gives. */
function listTools(load, fields) {
  const lane = defineLane({ name: 'db', setup: load, ...fields });
  return {
    push: tool((_args, { state }) => state.push('x') && state.join(''), { lane }),
    read: tool((_args, { state }) => state.join(''), { lane }),
    hang: tool(never, { lane, cancelGraceMs: 0 }),
  };
}

function makeLane(load, fields, options) {
  const setup = vi.fn(load);
  const made = makePool((worker) => listTools((context) => setup(context, worker), fields), options);
  async function kill() {
    const batch = made.pool.run(named('hang'));
    const { key, worker } = await made.seen({ type: 'started', name: 'hang', batch: made.events.at(-1).batch });
    made.pool.cancel(key);
    await Promise.all([batch, made.seen({ type: 'worker_ended', worker })]);
  }
  const alive = () => made.workers.filter((worker) => !worker.terminated).length;
  return { ...made, setup, kill, alive };
}

test.each(['worker', 'page'])('a lane’s setup runs once for all its tools, with app (%s)', async (where) => {
  const setup = vi.fn(({ app }) => [app.first]);
  const tools = { ...listTools(setup), by_name: tool((_args, { state }) => state.length, { lane: 'db' }) };
  const { pool } = where === 'page' ? makePool({}, { pageTools: tools }) : makePool(tools);
  const results = await pool.run(named('push', 'read', 'by_name'), { app: { first: 'a' } });
  expect([contents(results), setup.mock.calls.length]).toEqual([['ax', 'ax', '2'], 1]);
});

test('a tool with a setup of its own on a lane with one is a TypeError', () => {
  const lane = defineLane({ name: 'db', setup() {} });
  expect(() => makePool({}, { pageTools: { it: tool(never, { lane, setup() {} }) } })).toThrow(TypeError);
  expect(() => makePool({}, { pageTools: { it: tool(never, { lane: { setup() {} } }) } })).toThrow(/it\.lane/);
});

test('warm sets a lane up ahead of its calls, tools’ own setups too, and does not wait for a running call', async () => {
  const [one, two] = [vi.fn(({ app }) => app), vi.fn()];
  const tools = {
    a: tool((_args, { state }) => state, { lane: 'db', setup: one }),
    b: tool(never, { lane: 'db', setup: two }),
  };
  const { pool, seen } = makePool(tools, { app: 'file' });
  await Promise.all([pool.warm('db'), pool.warm('db')]);
  expect([one.mock.calls.length, two.mock.calls.length]).toEqual([1, 1]);
  expect(await pool.call('a', {}, { app: 'other' })).toBe('file');
  pool.call('b').catch(() => {});
  await seen({ type: 'started', name: 'b' });
  await pool.warm('db');
});

test.each(['warm', 'reset'])('%s of an unknown lane lists the lanes', async (method) => {
  const { pool } = makePool(listTools(Array), { pageTools: { it: tool(never, { lane: 'page' }) } });
  await expect(pool[method]('bd')).rejects.toThrow('There is no lane named "bd". The lanes are: db, page.');
  await expect(pool[method]()).rejects.toThrow('There is no lane');
});

test('Stop during a setup leaves it running, says that the call did not run, and reports no reset', async () => {
  const [begun, loaded] = [gate(), gate()];
  const { pool, setup, events, seen } = makeLane(
    ({ signal, progress }) => (progress('half'), begun.open(signal), loaded.opened),
  );
  const controller = new AbortController();
  const batch = rejection(pool.run(named('push'), { signal: controller.signal }));
  const signal = await begun.opened;
  await seen({ type: 'progress', value: 'half' });
  controller.abort();
  expect(contents((await batch).results)).toEqual(['The call was cancelled. It did not run.']);

  const next = pool.run(named('push'));
  await seen({ type: 'progress', value: 'half', batch: 2 });
  loaded.open([]);
  expect(await next).toEqual([expect.not.objectContaining({ reset: true })]);
  expect([signal.aborted, setup.mock.calls.length, events.filter(({ type }) => type === 'worker_ended')]).toEqual([
    false,
    1,
    [],
  ]);
});

test('a setup that fails after its call has gone is still reported', async () => {
  const [begun, loaded] = [gate(), gate()];
  const { pool, seen } = makeLane(() => (begun.open(), loaded.opened));
  const batch = pool.run(named('push'));
  await begun.opened;
  pool.cancel(1);
  await batch;
  loaded.open(Promise.reject(new Error('No disk')));
  expect((await seen({ type: 'background_error' })).error.message).toBe('No disk');
});

test('a timeout warns that state may be lost, and the next result alone says that it was', async () => {
  const { pool, events } = makeLane(() => []);
  await pool.run(named('push'));
  const [timedOut] = await pool.run(named('hang'), { timeoutMs: 1 });
  const [first, second] = await pool.run(named('push', 'push'));
  expect(timedOut.content).toMatch(/timed out.*state may have been lost/);
  expect([first.reset, first.content, second]).toEqual([
    true,
    expect.stringMatching(/was reset.*\nx$/),
    expect.not.objectContaining({ reset: true }),
  ]);
  expect(events.filter(({ reason }) => reason === 'killed')).toMatchObject([{ lane: 'db' }]);
});

test('a lane that loses its worker sets up again at once, with the app that it had', async () => {
  const { pool, setup, kill } = makeLane(({ app }) => [app]);
  await pool.run(named('read'), { app: 'first' });
  await kill();
  await vi.waitFor(() => expect(setup).toHaveBeenCalledTimes(2));
  expect([await pool.call('read', {}, { app: 'later' }), setup.mock.calls.length]).toEqual(['first', 2]);
});

test('a standby takes over with no setup to wait for, and another replaces it', async () => {
  const third = gate();
  const { pool, setup, kill, seen, events } = makeLane(() => (setup.mock.calls.length < 3 ? [] : third.opened), {
    standby: true,
  });
  await pool.run(named('push'));
  await vi.waitFor(() => expect(setup).toHaveBeenCalledTimes(2));
  await kill();
  expect(await pool.run(named('push'))).toMatchObject([{ reset: true, content: expect.stringMatching(/\nx$/) }]);
  await vi.waitFor(() => expect(setup).toHaveBeenCalledTimes(3));

  pool.dispose();
  await seen({ reason: 'disposed' });
  expect(events.filter(({ reason, lane }) => reason === 'disposed' && lane === 'db')).toHaveLength(2);
});

test('a standby whose setup fails is reported once, and costs the lane nothing', async () => {
  fakeTime();
  const { pool, setup, seen } = makeLane(() => (setup.mock.calls.length > 1 ? JSON.parse('{') : []), { standby: true });
  await pool.run(named('push'));
  await seen({ type: 'worker_ended', reason: 'retired', lane: 'db' });
  await vi.advanceTimersByTimeAsync(10_000);
  expect(contents(await pool.run(named('push', 'push')))).toEqual(['xx', 'xxx']);
  await settle();
  expect(setup).toHaveBeenCalledTimes(2);
  expect((await seen({ type: 'worker_error', lane: 'db' })).error.name).toBe('SyntaxError');
});

test.each(['worker', 'page'])(
  'reset cancels the running call, and waiting ones get the new state (%s)',
  async (where) => {
    const signals = [];
    const tools = listTools(({ app, signal }) => (signals.push(signal), [app]));
    const { pool, seen } = where === 'page' ? makePool({}, { pageTools: tools }) : makePool(tools);
    const first = pool.run(named('push', 'hang'), { app: 'old' });
    const second = pool.run(named('push'), { app: 'new' });
    await seen({ type: 'started', name: 'hang' });
    await pool.reset('db');
    expect(codes(await first)).toEqual(['ok', 'cancelled']);
    expect(await second).toMatchObject([{ reset: true, content: expect.stringMatching(/\nnewx$/) }]);
    if (where === 'worker') return;
    expect(signals.map((signal) => signal.aborted)).toEqual([true, false]);
    pool.dispose();
    await aborted(signals[1]);
  },
);

test('reset aborts a setup, whose call and warm go on with a new one', async () => {
  const begun = gate();
  const { pool, setup } = makeLane(({ signal }) =>
    setup.mock.calls.length > 1 ? ['new'] : (begun.open(signal), aborted(signal)),
  );
  const waiting = [pool.warm('db'), pool.run(named('read'))];
  const signal = await begun.opened;
  await pool.reset('db');
  const [, [result]] = await Promise.all(waiting);
  expect([signal.aborted, result.content, result.reset]).toEqual([true, 'new', undefined]);
});

test('whenever a reset comes, no call starts on the old state afterwards', async () => {
  for (let microtasks = 0; microtasks < 40; microtasks++) {
    const { pool } = makeLane(() => []);
    await pool.run(named('push'));
    const batch = pool.run(named('push'));
    for (let passed = 0; passed < microtasks; passed++) await undefined;
    await pool.reset('db');
    const [{ status, content }] = await batch;
    if (status !== 'cancelled') expect(content).toMatch(/was reset.*\nx$/);
  }
});

test('reset dismisses the standby, and sets nothing up by itself', async () => {
  const { pool, setup, events } = makeLane(() => [], { standby: true });
  await pool.warm('db');
  await vi.waitFor(() => expect(setup).toHaveBeenCalledTimes(2));
  await pool.reset('db');
  await settle();
  expect([setup.mock.calls.length, events.filter(({ reason, lane }) => reason && lane).length]).toEqual([2, 2]);
});

test.each([
  ['is tried again once that is gone', 2_000, 'ok'],
  ['gives its error if it goes on failing', Infinity, 'tool_error'],
])('a setup that fails while the killed worker may be running %s', async (_what, heldMs, code) => {
  fakeTime();
  let freeAt = 0;
  const { pool, setup, kill } = makeLane(() => (performance.now() < freeAt ? JSON.parse('{') : []));
  await pool.run(named('push'));
  freeAt = performance.now() + heldMs;
  await kill();
  const batch = pool.run(named('push'));
  for (let passed = 0; passed < 5_000; passed += 100) await settle().then(() => vi.advanceTimersByTimeAsync(100));
  expect(codes(await batch)).toEqual([code]);
  expect(setup.mock.calls.length).toBeLessThanOrEqual(5);
});

test('a reset just after a kill does not cut short the wait for the killed worker', async () => {
  fakeTime();
  let freeAt = 0;
  const begun = gate();
  const { pool, setup, kill } = makeLane(({ signal }) => {
    if (setup.mock.calls.length === 2) return (begun.open(), aborted(signal));
    return performance.now() < freeAt ? JSON.parse('{') : [];
  });
  await pool.run(named('push'));
  freeAt = performance.now() + 2_000;
  await kill();
  await begun.opened;
  await pool.reset('db');
  const batch = pool.run(named('push'));
  for (let passed = 0; passed < 5_000; passed += 100) await settle().then(() => vi.advanceTimersByTimeAsync(100));
  expect(codes(await batch)).toEqual(['ok']);
});

test.each([
  ['throws', () => JSON.parse('{'), /JSON/],
  ['hangs', never, /did not finish within 1000 ms/],
  ['closes its worker', (_context, worker) => (worker().crash(), never()), /closed itself\. It did not run/],
])('a setup that %s gives a clear result, and is tried once for each call', async (_how, load, message) => {
  fakeTime();
  const { pool, setup } = makeLane(load, { standby: true }, { startTimeoutMs: 1_000 });
  const [batch, warming] = [pool.run(named('read')), rejection(pool.warm('db'))];
  for (let passed = 0; passed < 20_000; passed += 250) await settle().then(() => vi.advanceTimersByTimeAsync(250));
  expect((await batch)[0].content).toMatch(message);
  expect(await warming).toMatchObject({ code: (await batch)[0].error.code });
  expect(setup).toHaveBeenCalledTimes(2);
});

test('a setup that closes a worker in the background is no failed start, and fails no waiting call', async () => {
  fakeTime();
  const closing = gate();
  const setup = vi.fn((worker) => (setup.mock.calls.length === 2 ? closing.opened.then(() => worker().crash()) : []));
  const { pool, seen } = makePool(
    (worker) => ({ ...listTools(() => setup(worker), { standby: true }), ok: tool(() => 1) }),
    {
      maxWorkers: 1,
    },
  );
  await pool.warm('db');
  // Another script has the only room, so the next call waits with no worker on its way.
  const other = gate();
  pool.add({ worker: () => fakeWorker({ other: tool(() => other.opened) }) });
  const first = pool.call('other');
  await seen({ type: 'started', name: 'other' });
  const waiting = pool.run(named('ok'));
  await settle();
  closing.open();
  await seen({ type: 'worker_ended', reason: 'crashed' });
  other.open();
  await first;
  expect(codes(await waiting)).toEqual(['ok']);
});

test('a worker that closes itself after every setup is not replaced for ever', async () => {
  fakeTime();
  const { pool, setup } = makeLane((_context, worker) => void setTimeout(() => worker().crash(), 10), {
    standby: true,
  });
  await pool.warm('db');
  for (let passed = 0; passed < 5_000; passed += 50) await settle().then(() => vi.advanceTimersByTimeAsync(50));
  expect(setup.mock.calls.length).toBeLessThanOrEqual(4);
});

test('dispose ends a background setup and a warm', async () => {
  const { pool, setup, kill, alive } = makeLane(() => (setup.mock.calls.length > 1 ? never() : []));
  await pool.run(named('push'));
  await kill();
  await vi.waitFor(() => expect(setup).toHaveBeenCalledTimes(2));
  const warming = rejection(pool.warm('db'));
  pool.dispose();
  expect([(await warming).name, alive()]).toEqual(['AbortError', 0]);
});

test('a cancelled call’s setup keeps no other call from a worker, and is there for the next', async () => {
  const [begun, loaded] = [gate(), gate()];
  const setup = vi.fn(() => (begun.open(), loaded.opened));
  const { pool } = makePool(
    { heavy: tool((_args, { state }) => state, { setup }), ok: tool(() => 1) },
    { maxWorkers: 1 },
  );
  const batch = pool.run(named('heavy', 'ok'));
  await begun.opened;
  pool.cancel(1);
  expect(codes(await batch)).toEqual(['cancelled', 'ok']);
  const next = pool.call('heavy');
  loaded.open('loaded');
  expect([await next, setup.mock.calls.length]).toEqual(['loaded', 1]);
});

test('a call does not start beside a setup that a standby is still running', async () => {
  const [begun, loaded] = [gate(), gate()];
  const setup = vi.fn(() => (setup.mock.calls.length === 2 ? (begun.open(), loaded.opened) : []));
  const plain = vi.fn();
  const { pool, seen } = makePool({
    ...listTools(setup, { standby: true }),
    own: tool(plain, { lane: 'db', setup() {} }),
  });
  const stuck = pool.run(named('hang'));
  await begun.opened;
  const checked = pool.run(named('own'));
  pool.cancel((await seen({ type: 'started', name: 'hang' })).key);
  await Promise.all([stuck, settle()]);
  expect(plain).not.toHaveBeenCalled();
  loaded.open([]);
  expect(codes(await checked)).toEqual(['ok']);
});

test('the notice of a reset outlasts the loss of a worker that no call has used', async () => {
  const { pool } = makeLane(() => []);
  await pool.run(named('push'));
  await pool.reset('db');
  await pool.warm('db');
  await pool.reset('db');
  expect((await pool.run(named('push')))[0].reset).toBe(true);
});

test('the notice of a reset counts toward maxOutputChars', async () => {
  const { pool } = makePool({ long: tool(() => 'x'.repeat(1_000), { lane: 'db' }) }, { maxOutputChars: 500 });
  await pool.run(named('long'));
  await pool.reset('db');
  const [{ content }] = await pool.run(named('long'));
  expect(content).toMatch('was reset');
  expect(content.length).toBeLessThanOrEqual(500);
});
