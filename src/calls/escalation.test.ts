import { afterEach, expect, test, vi } from 'vitest';
import { FatalError } from '../entries/index.js';
import { aborted, codes, gate, makePool, named, never, rejection, tool } from '../testing/pool.js';

const fakeTime = () => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
afterEach(() => vi.useRealTimers());

const throws = (error, fields) => tool(() => Promise.reject(error), fields);
const ok = tool(() => 'ok');

test('by default a failure is only a result', async () => {
  const { pool } = makePool({ bad: throws(new Error('no')), ok }, { maxWorkers: 1 });
  expect(codes(await pool.run(named('bad', 'ok')))).toEqual(['tool_error', 'ok']);
});

test.each([
  ['a FatalError', throws(new FatalError('no')), {}, 'fatal', 'tool_error'],
  ['the batch’s failFast', throws(new Error('no')), { failFast: true }, 'error', 'tool_error'],
  ['the tool’s failFast', throws(new Error('no'), { failFast: true }), {}, 'error', 'tool_error'],
  [
    'a tool’s own AbortError',
    throws(new DOMException('no', 'AbortError')),
    { failFast: true },
    'aborted',
    'tool_error',
  ],
  ['a timeout', tool(never, { timeoutMs: 1 }), { failFast: true }, 'error', 'timeout'],
])('%s escalates, and queued siblings never start', async (_name, bad, options, severity, code) => {
  const late = vi.fn();
  const { pool } = makePool({ ok, bad, late: tool(late) }, { maxWorkers: 1 });
  const error = await rejection(pool.run(named('ok', 'bad', 'late'), options));
  expect(error).toMatchObject({ name: 'BatchError', cause: { code } });
  expect(error.failure).toEqual({ index: 1, source: 'direct', severity });
  expect(error.cause instanceof FatalError).toBe(severity === 'fatal');
  expect(codes(error.results)).toEqual(['ok', code, 'cancelled']);
  await pool.run(named('ok'));
  expect(late).not.toHaveBeenCalled();
});

test('a tool can opt out of the pool’s failFast, and rejections never escalate', async () => {
  const tools = { bad: throws(new Error('no'), { failFast: false }), asks: tool(never, { needsApproval: true }) };
  const { pool } = makePool(tools, { failFast: true, approve: () => ({ decision: 'reject' }) });
  expect(codes(await pool.run(named('bad', 'asks')))).toEqual(['tool_error', 'not_approved']);
});

test('a successful batch waits for neither window, nor does one whose siblings stop at once', async () => {
  // The clock never moves, so any wait for a timer would hang.
  fakeTime();
  const begun = gate();
  const { pool } = makePool({
    ok,
    polite: tool((_args, { signal }) => (begun.open(), aborted(signal))),
    bad: tool(() => begun.opened.then(() => JSON.parse('{'))),
  });
  const options = { failFast: true, guardrails: { output: [async () => {}] } };
  expect(codes(await pool.run(named('ok', 'ok'), options))).toEqual(['ok', 'ok']);
  expect(codes((await rejection(pool.run(named('polite', 'bad'), options))).results)).toEqual([
    'cancelled',
    'tool_error',
  ]);
});

test('the windows are 250 ms and then 100 ms, and what throws later is a background_error', async () => {
  fakeTime();
  const [trigger, reviewing, verdict] = [gate(), gate(), gate()];
  const { pool, seen } = makePool({
    ok,
    hang: tool(never, { cancelGraceMs: 60_000 }),
    bad: tool(() => trigger.opened.then(() => JSON.parse('{'))),
  });
  const guardrail = ({ name }, _result, { signal }) =>
    name === 'ok' ? (reviewing.open(signal), verdict.opened) : undefined;
  const settled = vi.fn((error) => error);
  const batch = pool
    .run(named('ok', 'hang', 'bad'), { failFast: true, guardrails: { output: [guardrail] } })
    .catch(settled);
  const [signal] = await Promise.all([reviewing.opened, seen({ type: 'started', name: 'hang' })]);
  trigger.open();
  const { time } = await seen({ type: 'failed', name: 'bad' });

  await vi.advanceTimersByTimeAsync(349);
  expect((await seen({ type: 'worker_ended', reason: 'killed' })).time - time).toBe(250);
  expect([settled.mock.calls.length, signal.aborted]).toEqual([0, false]);
  await vi.advanceTimersByTimeAsync(1);
  expect(codes((await batch).results)).toEqual(['cancelled', 'cancelled', 'tool_error']);
  expect(signal.aborted).toBe(true);

  verdict.open(Promise.reject(new Error('late trip')));
  expect(await seen({ type: 'background_error' })).toMatchObject({ name: 'ok', error: { message: 'late trip' } });
});

test('of two failures that cross, the lower index wins and both are results', async () => {
  const [first, second] = [gate(), gate()];
  const failAfter = ({ opened }, message) => tool(() => opened.then(() => Promise.reject(new Error(message))));
  const { pool, seen } = makePool({ first: failAfter(first, 'first'), second: failAfter(second, 'second') });
  const batch = rejection(pool.run(named('first', 'second'), { failFast: true }));
  await seen({ type: 'started', name: 'second' });
  await new Promise(setImmediate);
  second.open();
  first.open();
  expect(await batch).toMatchObject({ failure: { index: 0, source: 'direct' }, cause: { message: 'first' } });
  expect(codes((await batch).results)).toEqual(['tool_error', 'tool_error']);
});

test.each([
  ['cancel', ['fatal', 'error']],
  ['abort', ['fatal']],
])('after a %s, the late failures reported are %j', async (how, reported) => {
  const release = gate();
  const errors = {
    abort: new DOMException('', 'AbortError'),
    error: new Error('error'),
    fatal: new FatalError('fatal'),
  };
  const late = tool(({ kind }) => release.opened.then(() => Promise.reject(errors[kind])));
  const { pool, events, seen } = makePool({}, { pageTools: { late } });
  const controller = new AbortController();
  const calls = ['abort', 'fatal', 'error'].map((kind) => ({ name: 'late', arguments: { kind } }));
  const batch = pool.run(calls, { signal: controller.signal }).catch(() => {});
  await seen({ type: 'started', index: 2 });
  await new Promise(setImmediate);
  if (how === 'abort') controller.abort();
  else [1, 2, 3].forEach((key) => pool.cancel(key));
  await batch;
  release.open();
  await new Promise(setImmediate);
  expect(events.filter(({ type }) => type === 'background_error').map(({ severity }) => severity)).toEqual(reported);
});

test('a sibling that returned just before an escalation keeps its result', async () => {
  const [first, second] = [gate(), gate()];
  const { pool, seen } = makePool(
    {
      bad: tool(() => first.opened.then(() => Promise.reject(new Error('no')))),
      paid: tool(() => second.opened.then(() => 'paid')),
      broke: tool(() => second.opened.then(() => Promise.reject(new Error('too'))), { failFast: false }),
    },
    { failFast: true },
  );
  const guardrail = vi.fn();
  const batch = rejection(pool.run(named('bad', 'paid', 'broke'), { guardrails: { output: [guardrail] } }));
  await Promise.all([0, 1, 2].map((index) => seen({ type: 'started', index })));
  await new Promise(setImmediate);
  first.open();
  // The signal is on its way, and the siblings end before it arrives.
  await seen({ type: 'worker_signalled' });
  second.open();
  const { results, message } = await batch;
  expect(results.map(({ content }) => content)).toEqual(['The tool failed: no', 'paid', 'The tool failed: too']);
  expect([guardrail.mock.calls.length, message]).toEqual([3, 'The batch failed: bad: The tool failed: no']);
});

test('a BatchError names the tool that failed', async () => {
  const { pool } = makePool({ ok, pay: throws(new FatalError('Signed out')) });
  expect((await rejection(pool.run(named('ok', 'pay')))).message).toBe('The batch failed: pay: Signed out');
  const guardrails = { input: [() => Promise.reject(new Error('Offline'))] };
  expect((await rejection(pool.run(named('ok'), { guardrails }))).message).toBe('The batch failed: ok: Offline');
});

test('under failFast, a crash or a timeout starts no queued sibling', async () => {
  const late = vi.fn();
  const tools = (worker) => ({
    crash: tool(() => (worker().crash(), never())),
    slow: tool(never, { timeoutMs: 1 }),
    late: tool(late),
    ok,
  });
  const { pool, seen } = makePool(tools, { maxWorkers: 1, failFast: true });
  for (const [round, name] of ['crash', 'slow'].entries()) {
    await pool.run(named('ok'));
    await seen({ type: 'worker_ready', worker: 2 + round });
    expect(codes((await rejection(pool.run(named(name, 'late')))).results)[1]).toBe('cancelled');
  }
  await pool.run(named('ok'));
  expect(late).not.toHaveBeenCalled();
});
