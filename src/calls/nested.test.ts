import { afterEach, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { aiSdkTools } from '../entries/ai-sdk.js';
import { FatalError, output } from '../entries/index.js';
import { invocationOf } from '../tools/ready-made.js';
import {
  aborted,
  codes,
  drain,
  fakeWorker,
  gate,
  makePool,
  named,
  never,
  rejection,
  tool,
  until,
} from '../testing/pool.js';

const fakeTime = () => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
afterEach(() => vi.useRealTimers());

const approved = { decision: 'approve' };
/** Calls the tool that its arguments name, and gives its value or what it threw. */
const relayRun = ({ to, args, options }, { call }) =>
  call(to, args, options).catch(({ code, message }) => `${code}: ${message}`);
const relay = tool(relayRun);
const via = (to, args, name = 'relay') => ({ name, arguments: { to, args } });
const contentOf = async (pool, call, options) => (await pool.run([call], options))[0].content;

test.each([
  ['worker', 'worker'],
  ['worker', 'page'],
  ['page', 'worker'],
  ['page', 'page'],
])('a tool in the %s gets the very value of one in the %s', async (from, to) => {
  const places = { worker: {}, page: {} };
  places[from].parent = tool(async (_args, { call }) => (await call('child', { map: new Map([[1, 2n]]) })).get(1) + 1n);
  places[to].child = tool(({ map }, { app }) => (app === 'app' ? map : undefined));
  const { pool, events } = makePool(places.worker, { pageTools: places.page, app: 'app' });
  expect(await contentOf(pool, named('parent')[0])).toBe('"3"');
  const own = events.filter(({ name }) => name === 'child');
  expect(own.map(({ type, parent }) => [type, parent])).toEqual([
    ['queued', 1],
    ['started', 1],
    ['finished', 1],
  ]);
  expect(own.filter((event) => 'providerCallId' in event)).toEqual([]);
});

test('a child’s failure is its parent’s to catch, even under failFast', async () => {
  const tools = {
    relay,
    bad: tool(() => JSON.parse('{'), { failFast: true }),
    typed: tool(never, { input: z.object({ n: z.number() }) }),
    hang: tool(never),
  };
  const { pool } = makePool(tools, { failFast: true, pageTools: { closure: tool(() => () => {}) } });
  const calls = [
    via('bad'),
    via('typed', { n: '2' }),
    via('nope'),
    via('closure'),
    { name: 'relay', arguments: { to: 'hang', options: { timeoutMs: 1 } } },
  ];
  expect((await pool.run(calls)).map(({ content }) => content.split(':')[0])).toEqual([
    'tool_error',
    'invalid_arguments',
    'unknown_tool',
    'tool_error',
    'timeout',
  ]);
});

test('arguments that cannot be sent, and bad options, throw in the parent', async () => {
  const attempt = (args, options) => tool((_args, { call }) => call('ok', args, options).catch(({ name }) => name));
  const { pool } = makePool({ ok: tool(() => 1), closure: attempt({ f() {} }), typo: attempt({}, { timeout: 5 }) });
  expect((await pool.run(named('closure', 'typo'))).map(({ content }) => content)).toEqual([
    'DataCloneError',
    'TypeError',
  ]);
});

test('a fatal child ends the batch, though its parent catches it, and nothing starts after it', async () => {
  const late = vi.fn();
  const { pool } = makePool({
    fatal: tool(() => Promise.reject(new FatalError('Signed out'))),
    late: tool(late),
    parent: tool(async (_args, { call }) => [
      await call('fatal').catch(({ name }) => name),
      await call('late').catch(({ code }) => code),
    ]),
  });
  const { failure, cause, results } = await rejection(pool.run(named('parent')));
  expect([failure, cause.message]).toEqual([{ index: 0, source: 'direct', severity: 'fatal' }, 'Signed out']);
  expect([results[0].content, late.mock.calls]).toEqual(['["FatalError","cancelled"]', []]);
});

test('a child passes its parent’s approval and guardrails, and defer is a refusal', async () => {
  const send = vi.fn(() => 'sent');
  const { pool } = makePool({
    relay,
    send: tool(send, { needsApproval: true, input: z.object({ n: z.number().default(1) }) }),
  });
  const approve = vi.fn(() => approved);
  expect(await contentOf(pool, via('send'), { approve })).toBe('sent');
  expect(approve.mock.calls[0][0]).toEqual({
    key: 2,
    parent: 1,
    callId: expect.any(String),
    name: 'send',
    arguments: { n: 1 },
  });

  const input = [({ name }) => (name === 'send' ? { reject: 'No' } : undefined)];
  expect(await contentOf(pool, via('send'), { approve, guardrails: { input } })).toBe('input_guardrail: No');
  for (const options of [{}, { approve: () => ({ decision: 'defer' }) }]) {
    expect(await contentOf(pool, via('send'), options)).toMatch(/^not_approved/);
  }
  expect((await rejection(pool.run([via('send')], { approve: () => JSON.parse('{') }))).cause.name).toBe('SyntaxError');
  expect(send).toHaveBeenCalledTimes(1);
});

test('a framework’s approval of the parent is none of its children', async () => {
  const send = vi.fn();
  const approve = vi.fn(() => ({ decision: 'reject', message: 'No' }));
  const { pool } = makePool(
    { relay: tool(relayRun, { needsApproval: true }), send: tool(send, { needsApproval: true }) },
    { approve },
  );
  const outputs = await drain((await aiSdkTools(pool)).relay.execute({ to: 'send' }, { toolCallId: 'a' }));
  expect([outputs, approve.mock.calls.map(([{ name }]) => name), send.mock.calls]).toEqual([
    ['not_approved: No'],
    ['send'],
    [],
  ]);
});

test('an appOnly child skips the policy, and so do the children of pool.call', async () => {
  const refuse = ({ name }) => (name === 'relay' ? undefined : { reject: 'No' });
  const pageTools = { token: tool(() => 'fresh', { appOnly: true, needsApproval: true }) };
  const { pool } = makePool(
    { relay, send: tool(() => 'sent', { needsApproval: true }) },
    { pageTools, guardrails: { input: [refuse], output: [refuse] } },
  );
  expect(await contentOf(pool.scope({ tools: ['relay'] }), via('token'))).toBe('fresh');
  expect(await pool.call('relay', { to: 'send' })).toBe('sent');
});

const PADDING = 'x'.repeat(200_000);
class Masked {
  key = 'SECRET';
  toJSON = () => 'masked';
}

test.each([
  ['the middle of a long text', () => `${PADDING}SECRET${PADDING}`],
  ['the middle of a long list', () => [PADDING, new Map([['key', 'SECRET']]), PADDING]],
  ['the data beside a text', () => output({ text: 'Fine', data: { key: 'SECRET' } })],
  ['the middle of a long error', () => Promise.reject(new Error(`${PADDING}SECRET${PADDING}`))],
  ['a field that toJSON hides', () => Object.defineProperty(new Masked(), 'toJSON', { enumerable: false })],
])('an output guardrail sees what is in %s', async (_where, run) => {
  const seen = vi.fn();
  const parent = tool(
    async (_args, { call }) => void seen(await call('child').catch((error) => ({ ...error, text: error.stack }))),
  );
  const output = [(_call, { content }) => (content.includes('SECRET') ? { reject: 'Withheld' } : undefined)];
  const { pool, events } = makePool({ parent, child: tool(run) }, { guardrails: { output } });
  await pool.run(named('parent'));
  expect(seen.mock.calls[0][0]).toMatchObject({ code: 'output_guardrail' });
  expect(JSON.stringify([seen.mock.calls, events])).not.toContain('SECRET');
});

test('a value that guardrails pass comes whole, and only its event is cut', async () => {
  const parent = tool(async (_args, { call }) => (await call('child')).get('text').length);
  const { pool, seen } = makePool(
    { parent, child: tool(() => new Map([['text', PADDING]])) },
    { guardrails: { output: [() => {}] }, maxOutputChars: 100 },
  );
  expect(await contentOf(pool, named('parent')[0])).toBe('200000');
  expect((await seen({ type: 'finished', name: 'child' })).result.content.length).toBeLessThanOrEqual(100);
});

test.each([
  ['waits for approval', { needsApproval: true }, 'awaiting_approval'],
  ['has no timeout', { timeoutMs: Infinity }, 'running'],
])('the clocks of its ancestors stand still while a child %s', async (_why, fields, phase) => {
  fakeTime();
  const [start, answer] = [gate(), gate()];
  const top = tool(async (_args, { call }) => (await start.opened, await call('relay', { to: 'ask' }), never()), {
    timeoutMs: 100,
  });
  const { pool, seen } = makePool(
    { top, relay: tool(relayRun, { timeoutMs: 50 }) },
    { pageTools: { ask: tool(() => answer.opened, fields) }, approve: () => answer.opened },
  );
  const batch = pool.run(named('top'));
  const { time } = await seen({ type: 'started', name: 'top' });
  await vi.advanceTimersByTimeAsync(30);
  start.open();
  await until(pool, ({ calls }) => calls[2]?.phase === phase);
  await vi.advanceTimersByTimeAsync(60_000);
  answer.open(approved);
  await seen({ type: 'finished', name: 'relay' });
  await vi.advanceTimersByTimeAsync(70);
  expect([codes(await batch), (await seen({ type: 'failed', name: 'top' })).time - time]).toEqual([
    ['timeout'],
    60_100,
  ]);
});

test('otherwise the parent’s clock runs on, also where the pool has no timeout', async () => {
  const { pool } = makePool({ relay: tool(relayRun, { timeoutMs: 50 }), hang: tool(never) }, { timeoutMs: Infinity });
  expect(codes(await pool.run([via('hang')]))).toEqual(['timeout']);
});

const tree = tool(async ({ depth }, { call }) =>
  depth ? (await Promise.all([1, 2].map(() => call('tree', { depth: depth - 1 })))).reduce((a, b) => a + b) : 1,
);

test('with one worker, parents and children all finish, and a hook can still use the pool', async () => {
  const output = [async () => void (await pool.call('ok'))];
  const { pool } = makePool({ tree, ok: tool(() => 1) }, { maxWorkers: 1, guardrails: { output } });
  const results = await pool.run(Array(4).fill({ name: 'tree', arguments: { depth: 3 } }));
  expect(results.map(({ content }) => content)).toEqual(['8', '8', '8', '8']);
});

test('waiting parents keep no other call waiting, and their workers are bounded', async () => {
  const answer = gate();
  const { pool, seen, workers } = makePool(
    { relay, ok: tool(() => 'ok') },
    { maxWorkers: 1, pageTools: { ask: tool(() => answer.opened) } },
  );
  const few = pool.run([via('ask'), via('ask')]);
  await seen({ type: 'started', name: 'ask', index: 1 });
  expect(await pool.call('ok')).toBe('ok');

  const many = pool.run(Array(200).fill(via('ask')));
  await seen({ type: 'started', name: 'ask', index: 13 });
  for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
  expect(workers.length).toBeLessThanOrEqual(16 + 2);
  answer.open('yes');
  expect(new Set(codes([...(await few), ...(await many)]))).toEqual(new Set(['ok']));
});

test('their workers are bounded too when page tools call them', async () => {
  const answer = gate();
  const pageTools = { page: relay, ask: tool(() => answer.opened) };
  const { pool, seen, workers } = makePool({ relay }, { maxWorkers: 1, pageTools });
  const batch = pool.run(Array(40).fill(via('relay', { to: 'ask' }, 'page')));
  await seen({ type: 'started', name: 'ask', index: 15 });
  for (let turn = 0; turn < 50; turn++) await new Promise(setImmediate);
  expect(workers.length).toBeLessThanOrEqual(16 + 2);
  answer.open('yes');
  expect(new Set((await batch).map(({ content }) => content))).toEqual(new Set(['yes']));
});

test('a crowd of parents that wait for a lane cannot starve the child of that lane’s call', async () => {
  const go = gate();
  const laned = tool(async (_args, { call }) => (await go.opened, call('tree', { depth: 2 })), { lane: 'db' });
  const { pool, seen } = makePool({ relay, laned, tree }, { maxWorkers: 1 });
  const batch = pool.run([{ name: 'laned' }, ...Array(20).fill(via('laned'))]);
  await seen({ type: 'queued', name: 'laned', index: 16 });
  go.open();
  expect(new Set((await batch).map(({ content }) => content))).toEqual(new Set(['4']));
});

test('a child fails if no worker can start, since its parent’s will never be free', async () => {
  let made = 0;
  const { pool } = makePool(() => {
    if (made++ > 0) throw new Error('Offline');
    return { relay, ok: tool(() => 'ok') };
  });
  expect(await contentOf(pool, via('ok'), { timeoutMs: 5_000 })).toMatch(/^worker_start_failed.*Offline/);
});

test('a wait for an ancestor’s lane fails at once, and says why', async () => {
  const { pool } = makePool({ relay, outer: tool(relayRun, { lane: 'db' }), read: tool(() => 1, { lane: 'db' }) });
  for (const call of [via('read', {}, 'outer'), via('relay', { to: 'read' }, 'outer')]) {
    expect(await contentOf(pool, call)).toMatch(/read would wait for ever: its lane, db, is held/);
  }
});

test('so does the wait that would close a circle of lanes', async () => {
  const both = gate();
  let arrived = 0;
  const holds = (lane, other) =>
    tool(
      async (_args, context) => (++arrived === 2 && both.open(), await both.opened, relayRun({ to: other }, context)),
      { lane },
    );
  const { pool } = makePool({
    a: holds('a', 'in_b'),
    b: holds('b', 'in_a'),
    in_a: tool(() => 'ran', { lane: 'a' }),
    in_b: tool(() => 'ran', { lane: 'b' }),
  });
  const contents = (await pool.run(named('a', 'b'))).map(({ content }) => content).sort();
  expect(contents).toEqual(['ran', expect.stringContaining('would wait for ever')]);
});

test('recursion ends past 8 levels, and a flood past 10,000 children', async () => {
  const deeper = tool(({ level = 0 }, { call }) =>
    call('deeper', { level: level + 1 }).catch(({ code }) => `${code} at ${level}`),
  );
  const flood = tool(async (_args, { call }) => {
    for (let made = 0; ; made++) if ((await call('ok').catch(({ code }) => code)) !== 1) return made;
  });
  const { pool } = makePool({ deeper }, { pageTools: { flood, ok: tool(() => 1) } });
  expect((await pool.run(named('deeper', 'flood'))).map(({ content }) => content)).toEqual([
    'limit_exceeded at 8',
    '10000',
  ]);
});

test.each(['returns', 'throws', 'crashes', 'is cancelled', 'times out', 'is drained'])(
  'when a parent %s, its children are cancelled first',
  async (how) => {
    const [begun, ready, signalled] = [gate(), gate(), gate()];
    const tools = (worker) => ({
      parent: tool(async (_args, { call }) => {
        void call('child');
        void call('asks');
        await ready.opened;
        if (how === 'throws') throw new Error('No');
        if (how === 'crashes') worker().crash();
        if (how !== 'returns') await never();
      }),
      bad: tool(() => ready.opened.then(() => Promise.reject(new FatalError('No')))),
    });
    const child = tool((_args, { signal }) => (begun.open(), aborted(signal).then(signalled.open)));
    const { pool, events } = makePool(tools, {
      pageTools: { child, asks: tool(never, { needsApproval: true }) },
      approve: 'wait',
    });
    if (how === 'times out') fakeTime();
    const batch = pool
      .run(how === 'is drained' ? named('parent', 'bad') : named('parent'), { timeoutMs: 20_000 })
      .catch(() => {});
    await Promise.all([begun.opened, until(pool, ({ calls }) => calls.at(-1).phase === 'awaiting_approval')]);
    ready.open();
    if (how === 'is cancelled') pool.cancel(1);
    if (how === 'times out') {
      pool.cancel(3);
      await vi.advanceTimersByTimeAsync(20_000);
    }
    await Promise.all([batch, signalled.opened]);
    const ends = events.filter((event) => 'result' in event && event.name !== 'bad');
    expect(ends.at(-1).name).toBe('parent');
    expect(ends.slice(0, -1).map(({ result }) => result.status)).toEqual(['cancelled', 'cancelled']);
    expect([ends.length, pool.snapshot().calls]).toEqual([3, []]);
  },
);

test.each(['worker', 'page'])('a child is cancelled if its %s tool is removed just as it is called', async (where) => {
  const tools = { child: tool(vi.fn()) };
  const parent = tool((_args, context) => {
    const answer = relayRun({ to: 'child' }, context);
    remove();
    return answer;
  });
  const { pool } = makePool({}, { pageTools: { parent }, timeoutMs: 5_000 });
  const remove = pool.add(where === 'page' ? { pageTools: tools } : { worker: () => fakeWorker(tools) });
  await pool.tools();
  expect(await contentOf(pool, named('parent')[0])).toMatch(/^cancelled/);
  expect(tools.child.run).not.toHaveBeenCalled();
});

test('work that a tool left behind can call nothing', async () => {
  const left = gate();
  const late = vi.fn();
  const { pool } = makePool({ parent: tool((_args, { call }) => left.open(call)), late: tool(late) });
  await pool.run(named('parent'));
  await expect((await left.opened)('late')).rejects.toMatchObject({ code: 'cancelled' });
  expect(late).not.toHaveBeenCalled();
});

test('a model’s code gets the JSON that a model would, and nothing that it hides', async () => {
  const asCode = tool(({ to }, context) => invocationOf(context).call(to, { form: 'json', json: '{}' }));
  const user = tool(() => ({ greet() {}, account: new Masked(), roles: new Set(['a']) }));
  const guardrail = vi.fn();
  const { pool } = makePool({ user }, { pageTools: { asCode } });
  for (const output of [[], [guardrail]]) {
    expect(await contentOf(pool, via('user', {}, 'asCode'), { guardrails: { output } })).toBe(
      '{"account":"masked","roles":["a"]}',
    );
  }
  expect(guardrail.mock.calls[0][1].content).toBe('{"account":"masked","roles":["a"]}');
});

test('a model’s code cannot call an appOnly tool', async () => {
  const token = vi.fn();
  const asCode = tool((_args, context) => invocationOf(context).call('token', { form: 'json', json: '{}' }));
  const { pool } = makePool({ token: tool(token, { appOnly: true }) }, { pageTools: { asCode } });
  expect(await contentOf(pool, named('asCode')[0])).toMatch(/no tool named "token"/);
  expect(token).not.toHaveBeenCalled();
});

test('an escalation cancels children at once, though their parent ignores its signal', async () => {
  fakeTime();
  const send = vi.fn();
  const fail = gate();
  const { pool, seen } = makePool(
    {
      parent: tool((_args, { call }) => (void call('send'), never())),
      send: tool(send, { needsApproval: true }),
      bad: tool(() => fail.opened.then(() => Promise.reject(new FatalError('No')))),
    },
    { approve: 'wait' },
  );
  const batch = rejection(pool.run(named('parent', 'bad')));
  const { calls } = await until(pool, (now) => now.calls[2]?.phase === 'awaiting_approval');
  fail.open();
  await seen({ type: 'failed', name: 'bad' });
  expect(pool.decide(calls[2].key, approved)).toBe(false);
  await vi.advanceTimersByTimeAsync(250);
  expect([codes((await batch).results), send.mock.calls]).toEqual([['cancelled', 'tool_error'], []]);
});

test('a parent’s clock stands still until the last of its children has an answer', async () => {
  fakeTime();
  const parent = tool((_args, { call }) => Promise.all([call('asks'), call('asks')]), { timeoutMs: 100 });
  const { pool, seen } = makePool({ parent, asks: tool(() => 1, { needsApproval: true }) }, { approve: 'wait' });
  const batch = pool.run(named('parent'));
  await until(pool, ({ calls }) => calls.filter(({ phase }) => phase === 'awaiting_approval').length === 2);
  pool.decide(2, approved);
  await seen({ type: 'finished', key: 2 });
  await vi.advanceTimersByTimeAsync(60_000);
  pool.decide(3, approved);
  expect(codes(await batch)).toEqual(['ok']);
});
