import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { output } from '../entries/index.js';
import { aborted, codes, gate, makePool, named, never, rejection, tool, until } from '../testing/pool.js';

const approved = { decision: 'approve' };

test('approve, reject with a message, and no hook at all', async () => {
  const run = vi.fn(() => 'sent');
  const { pool } = makePool({ send: tool(run, { needsApproval: true }) });
  const answers = { id0: approved, id1: { decision: 'reject', message: 'Not now' }, id2: { decision: 'reject' } };
  const results = await pool.run(named('send', 'send', 'send'), { approve: ({ callId }) => answers[callId] });
  expect(results.map(({ status, content }) => [status, content])).toEqual([
    ['ok', 'sent'],
    ['rejected', 'Not now'],
    ['rejected', 'The call was not approved, and did not run.'],
  ]);
  expect(codes(await pool.run(named('send')))).toEqual(['pending']);
  expect(run).toHaveBeenCalledTimes(1);
});

test('what is approved is what runs: defaults are drawn once, and a hook cannot change them', async () => {
  let drawn = 0;
  const input = z.object({ n: z.number().transform((n) => n + 1), token: z.number().default(() => ++drawn) });
  const { pool } = makePool({ it: tool((args) => args, { input, needsApproval: true }) });
  const shown = [];
  const approve = (call) => (shown.push({ ...call.arguments }), (call.arguments.n = 99), approved);
  const [good, bad] = await pool.run(
    [{ n: 1 }, {}].map((args) => ({ name: 'it', arguments: args })),
    { approve, sequential: true },
  );
  expect(shown).toEqual([JSON.parse(good.content)]);
  expect([shown[0].n, bad.error.code]).toEqual([2, 'invalid_arguments']);
});

test('a schema that makes class instances still gives them to the tool', async () => {
  const input = z.object({ url: z.string().transform((text) => new URL(text)) });
  const { pool } = makePool({ it: tool(({ url }) => url.host, { input, needsApproval: true }) });
  const approve = vi.fn(() => approved);
  const [result] = await pool.run([{ name: 'it', arguments: { url: 'https://example.com/' } }], { approve });
  expect([result.content, approve.mock.calls[0][0].arguments]).toEqual([
    'example.com',
    { url: 'https://example.com/' },
  ]);
});

test('needsApproval can decide per call, and only false waives it', async () => {
  const { pool } = makePool({ it: tool(() => 1, { needsApproval: ({ ask }) => ask }) });
  const calls = [true, false, undefined].map((ask) => ({ name: 'it', arguments: { ask } }));
  expect(codes(await pool.run(calls))).toEqual(['pending', 'ok', 'pending']);
});

test.each([
  ['approve', 'ok'],
  ['reject', 'not_approved'],
])('always %s answers the waiting calls, closes their dialogs and is remembered', async (decision, code) => {
  const asking = tool(() => 1, { needsApproval: true });
  const dialogs = [];
  const both = gate();
  const approve = vi.fn((_call, { signal }) => {
    if (dialogs.push(signal) === 2) both.open();
    return dialogs.length === 1 ? both.opened.then(() => ({ decision, always: true })) : never();
  });
  const { pool } = makePool({ it: asking, other: asking }, { approve });
  expect(codes(await pool.run(named('it', 'it')))).toEqual([code, code]);
  expect(dialogs.map((signal) => signal.aborted)).toEqual([false, true]);
  expect(codes(await pool.run(named('it', 'other'), { approve: () => ({ decision: 'defer' }) }))).toEqual([
    code,
    'pending',
  ]);
});

test('waiting holds no worker, and an answer after an abort runs nothing and is not remembered', async () => {
  const run = vi.fn();
  const [asked, answer] = [gate(), gate()];
  const { pool } = makePool({ it: tool(run, { needsApproval: true }), ok: tool(() => 1) }, { maxWorkers: 1 });
  const controller = new AbortController();
  const approve = (_call, { signal }) => (asked.open(signal), answer.opened);
  const batch = rejection(pool.run(named('it'), { approve, signal: controller.signal }));
  const closed = aborted(await asked.opened);
  expect(codes(await pool.run(named('ok')))).toEqual(['ok']);
  controller.abort();
  answer.open({ ...approved, always: true });
  await closed;
  expect(codes((await batch).results)).toEqual(['cancelled']);
  expect(codes(await pool.run(named('it')))).toEqual(['pending']);
  expect(run).not.toHaveBeenCalled();
});

test('a lane waits behind an undecided call, across batches, but not for pool.call', async () => {
  const log = [];
  const [asked, answer] = [gate(), gate()];
  const logs = (name, fields) => tool(() => log.push(name), { lane: 'db', ...fields });
  const { pool } = makePool({ write: logs('write', { needsApproval: true }), read: logs('read'), peek: logs('peek') });
  const first = pool.run(named('write', 'read'), { approve: () => (asked.open(), answer.opened) });
  const second = pool.run(named('read'));
  await asked.opened;
  await pool.call('peek');
  answer.open(approved);
  await Promise.all([first, second]);
  expect(log).toEqual(['peek', 'write', 'read', 'read']);
});

test('calls behind a deferred one are pending: in its lane, or all under sequential', async () => {
  const ok = () => 1;
  const { pool } = makePool({
    write: tool(ok, { lane: 'db', needsApproval: true }),
    read: tool(ok, { lane: 'db' }),
    free: tool(ok),
  });
  const calls = named('read', 'write', 'read', 'free');
  expect(codes(await pool.run(calls))).toEqual(['ok', 'pending', 'pending', 'ok']);
  expect(codes(await pool.run(calls, { sequential: true }))).toEqual(['ok', 'pending', 'pending', 'pending']);
});

test('an aborted batch has no pending result, so that it can be sent', async () => {
  const { pool, seen } = makePool({ asks: tool(never, { needsApproval: true }), hang: tool(never) });
  const batch = rejection(pool.run(named('asks', 'hang')));
  await seen({ type: 'deferred' });
  pool.dispose();
  expect(codes((await batch).results)).toEqual(['cancelled', 'cancelled']);
});

test('input guardrails run in order after approval, and the first rejection stops the call', async () => {
  const log = [];
  const { pool } = makePool({ it: tool(() => log.push('run'), { needsApproval: true }) });
  const hook = (name, answer) => async () => (log.push(name), answer);
  const input = [hook('first'), hook('second', { reject: '' }), hook('third')];
  const [result] = await pool.run(named('it'), { approve: hook('approve', approved), guardrails: { input } });
  expect(log).toEqual(['approve', 'first', 'second']);
  expect(result).toMatchObject({
    status: 'rejected',
    error: { code: 'input_guardrail' },
    content: expect.stringMatching(/blocked/),
  });
});

test('a rejected output, or error, is in no result or event', async () => {
  const images = [{ mediaType: 'image/png', base64: 'secret' }];
  const { pool, events } = makePool({
    returns: tool(() => output({ text: 'secret', images, data: 'secret' })),
    throws: tool(() => Promise.reject(new Error('secret', { cause: 'secret' }))),
  });
  const guardrail = (_call, { content }) => (content.includes('secret') ? { reject: 'Withheld' } : undefined);
  const results = await pool.run(named('returns', 'throws'), { guardrails: { output: [guardrail] } });
  expect(codes(results)).toEqual(['output_guardrail', 'output_guardrail']);
  expect(JSON.stringify([results, events])).not.toContain('secret');
});

const HOOKS = {
  approve: [(hook) => ({ approve: hook }), 'not_approved', 'direct', 0],
  input: [(hook) => ({ guardrails: { input: [hook] } }), 'input_guardrail', 'direct', 0],
  output: [(hook) => ({ guardrails: { output: [hook] } }), 'output_guardrail', 'post_invoke', 1],
};

for (const [name, [policy, code, source, runs]] of Object.entries(HOOKS)) {
  const setUp = () => {
    const run = vi.fn(() => 'secret');
    return { run, ...makePool({ it: tool(run, { needsApproval: true }) }, { approve: () => approved }) };
  };

  test.each([() => JSON.parse('{'), () => true, () => false, () => 'approve', () => ({ decision: 'yes', reject: 1 })])(
    `an ${name} hook that throws or returns nonsense escalates (%#)`,
    async (hook) => {
      const { pool, run, events } = setUp();
      const error = await rejection(pool.run(named('it'), policy(hook)));
      expect([error.failure, codes(error.results)]).toEqual([{ index: 0, source, severity: 'error' }, [code]]);
      expect(run).toHaveBeenCalledTimes(runs);
      expect(JSON.stringify([error.results, events])).not.toContain('secret');
    },
  );

  test(`an ${name} hook that never returns cannot hang an aborted batch`, async () => {
    const { pool, run } = setUp();
    const controller = new AbortController();
    const hook = () => (controller.abort(), never());
    const error = await rejection(pool.run(named('it'), { ...policy(hook), signal: controller.signal }));
    expect([error.name, codes(error.results)]).toEqual(['AbortError', ['cancelled']]);
    expect(run).toHaveBeenCalledTimes(runs);
  });
}

test('formatError replaces the text, within the limit, before output guardrails see it', async () => {
  const { pool } = makePool({ bad: tool(() => Promise.reject(new Error('raw'))) }, { maxOutputChars: 60 });
  const guardrail = vi.fn();
  const formatError = async ({ code }, { callId }) => ({ id0: `${code}!`, id1: 'x'.repeat(99) })[callId];
  const results = await pool.run(named('bad', 'nope', 'bad'), { formatError, guardrails: { output: [guardrail] } });
  expect(results.map((result) => result.content)).toEqual([
    'tool_error!',
    expect.stringContaining('cut]'),
    'The tool failed: raw',
  ]);
  expect(results[0].error.message).toBe('raw');
  expect(guardrail.mock.calls.map(([, result]) => result.content).sort()).toEqual([
    'The tool failed: raw',
    'tool_error!',
  ]);
});

test('formatError also covers a failure that escalates, and escalates if it throws', async () => {
  const { pool } = makePool({ bad: tool(() => Promise.reject(new Error('raw'))) });
  const formatted = await rejection(pool.run(named('bad'), { failFast: true, formatError: () => 'Sorry' }));
  expect(formatted.results[0].content).toBe('Sorry');
  const broken = await rejection(pool.run(named('bad'), { formatError: () => JSON.parse('{') }));
  expect([broken.cause.name, JSON.stringify(broken.results).includes('raw')]).toEqual(['SyntaxError', false]);
});

test('a call behind a deferred one is pending at once, however busy its lane is', async () => {
  const { pool, seen } = makePool({ asks: tool(never, { needsApproval: true }), slow: tool(never, { lane: 'db' }) });
  pool.call('slow').catch(() => {});
  await seen({ type: 'started' });
  expect(codes(await pool.run(named('asks', 'slow'), { sequential: true }))).toEqual(['pending', 'pending']);
});

test('an output guardrail, as the only hook, sees the arguments that the tool got', async () => {
  const { pool } = makePool({ it: tool(() => 1, { input: z.object({ unit: z.string().default('m') }) }) });
  const guardrail = vi.fn();
  await pool.run(named('it'), { guardrails: { output: [guardrail] } });
  expect(guardrail.mock.calls[0][0].arguments).toEqual({ unit: 'm' });
});

test('always answers no waiting call of another tool', async () => {
  const asking = tool(() => 1, { needsApproval: true });
  const { pool } = makePool({ it: asking, other: asking }, { approve: 'wait' });
  const batch = pool.run(named('it', 'other'));
  await until(pool, ({ calls }) => calls.every(({ phase }) => phase === 'awaiting_approval'));
  pool.decide(1, { ...approved, always: true });
  pool.decide(2, { decision: 'reject' });
  expect(codes(await batch)).toEqual(['ok', 'not_approved']);
});

test('a deferral is never remembered, so its call can be resumed', async () => {
  const { pool } = makePool({ it: tool(() => 1, { needsApproval: true }) });
  const previous = await pool.run(named('it'), { approve: () => ({ decision: 'defer', always: true }) });
  const resumed = await pool.run(named('it'), { previous, approve: () => approved });
  expect(codes([...previous, ...resumed])).toEqual(['pending', 'ok']);
});

test('a call that is cancelled while it waits for approval is said not to have run', async () => {
  const { pool } = makePool({ it: tool(never, { needsApproval: true }) });
  const [result] = await pool.run(named('it'), { approve: ({ key }) => (pool.cancel(key), never()) });
  expect(result.content).toBe('The call was cancelled. It did not run.');
});

test('whenever a cancel comes, no hook is asked afterwards', async () => {
  for (let microtasks = 0; microtasks < 20; microtasks++) {
    const log = [];
    const asked = gate();
    const { pool } = makePool({ it: tool(never) });
    const input = [() => asked.open(), () => void log.push('asked')];
    const batch = pool.run(named('it'), { guardrails: { input } });
    await asked.opened;
    for (let passed = 0; passed < microtasks; passed++) await undefined;
    log.push('cancelled');
    pool.cancel(1);
    expect([codes(await batch), log.at(-1)]).toEqual([['cancelled'], 'cancelled']);
  }
});
