import { expect, test, vi } from 'vitest';
import { defineLane } from '../entries/index.js';
import {
  aborted,
  codes,
  fakeWorker,
  gate,
  makePool,
  named,
  never,
  recorded,
  rejection,
  tool,
  until,
} from '../testing/pool.js';

const approved = { decision: 'approve' };
const contents = (results) => results.map(({ content }) => content);
const names = (tools) => tools.map(({ name }) => name);
const ok = tool(() => 'ok');

function notes(name = 'notes') {
  const lane = defineLane({ name, setup: ({ app }) => [app] });
  return tool((_args, { state }) => state.push('x') && state.join(''), { lane });
}

test('one chat’s always does not override another’s refusal', async () => {
  const { pool } = makePool({ send: tool(() => 'sent', { needsApproval: true }) });
  const [one, two] = [{ ...approved, always: true }, { decision: 'reject' }].map((answer) =>
    pool.scope({ approve: () => answer }),
  );
  const results = [
    await one.run(named('send')),
    await two.run(named('send')),
    await pool.run(named('send')),
    await one.run(named('send'), { approve: never }),
  ];
  expect(codes(results.flat())).toEqual(['ok', 'not_approved', 'pending', 'ok']);
});

test.each(['worker', 'page'])('a scope has its own state in every lane that it does not share (%s)', async (where) => {
  const tools = { own: notes(), shared: notes('common') };
  const { pool } = where === 'page' ? makePool({}, { pageTools: tools }) : makePool(tools);
  const [one, two] = ['1', '2'].map((app) => pool.scope({ app, sharedLanes: ['common'] }));
  expect(contents(await one.run(named('own', 'shared')))).toEqual(['1x', '1x']);
  expect(contents(await two.run(named('own', 'shared')))).toEqual(['2x', '1xx']);
  await two.reset('notes');
  expect([await one.call('own'), await two.call('own'), await pool.call('shared')]).toEqual(['1xx', '2x', '1xxx']);
});

test('a scope sees only its tools, by any name and from any depth', async () => {
  const relay = tool((_args, { call }) => call('secret'));
  const { pool } = makePool({ ok, relay, secret: tool(never) });
  const scope = pool.scope({ tools: ['ok', 'relay', 'later'] });
  expect(names(await scope.tools())).toEqual(['ok', 'relay']);
  const results = await scope.run(named('secret', 'functions.Secret', 'relay', 'OK'));
  expect(codes(results)).toEqual(['unknown_tool', 'unknown_tool', 'tool_error', 'ok']);
  expect(results[2].content).toMatch(/The tools are: ok, relay\./);
  await expect(scope.call('secret')).rejects.toMatchObject({ code: 'unknown_tool' });
  expect(names(await scope.scope({ tools: ['ok', 'secret'] }).tools())).toEqual(['ok']);
  pool.add({ pageTools: { later: ok, other: ok } });
  expect(names(await scope.tools())).toEqual(['ok', 'relay', 'later']);
});

test('the pool’s guardrails run before the scope’s, and no run can replace them', async () => {
  const log = [];
  const guardrails = (name) => ({
    input: [() => void log.push(`in ${name}`)],
    output: [() => void log.push(`out ${name}`)],
  });
  const { pool } = makePool({ ok }, { guardrails: guardrails('pool') });
  const scope = pool.scope({ guardrails: guardrails('scope') });
  await scope.run(named('ok'));
  await scope.run(named('ok'), { guardrails: { input: guardrails('run').input, output: [] } });
  expect(log).toEqual(['in pool', 'in scope', 'out pool', 'out scope', 'in pool', 'in run', 'out pool']);
});

test('a scope’s options come between a tool’s and the pool’s', async () => {
  const { pool } = makePool(
    { ok, own: tool(never, { timeoutMs: 7 }), app: tool((_args, { app }) => app) },
    { timeoutMs: 9_000, app: 'pool' },
  );
  const scope = pool.scope({ timeoutMs: 5_000, repair: false, app: undefined });
  expect((await scope.tools()).map(({ timeoutMs }) => timeoutMs)).toEqual([5_000, 7, 5_000]);
  expect(contents(await scope.run(named('app', 'App')))).toEqual(['pool', expect.stringContaining('no tool named')]);
  expect(() => pool.scope({ tools: 'ok' })).toThrow('Expected tools to be a list of names');
});

test('a scope hears, counts and cancels only its own calls, and ends only what is its own', async () => {
  const { pool, events, seen } = makePool({ hang: tool(never), note: notes(), common: notes('common') });
  const [one, two] = ['one', 'two'].map((name) => recorded(pool.scope({ name, sharedLanes: ['common'] })));
  await Promise.all([one, two].map((scope) => scope.pool.run(named('note', 'common'))));
  const [first, second] = [one, two].map((scope) => rejection(scope.pool.run(named('hang'))));
  const [, { key }] = await Promise.all([one, two].map((scope) => scope.seen({ type: 'started', name: 'hang' })));
  expect([one.pool.cancel(key), one.pool.stats().calls.running, pool.stats().calls.running]).toEqual([false, 1, 2]);
  expect(new Set(one.events.map(({ scope }) => scope))).toEqual(new Set(['one']));
  expect(new Set(events.filter((event) => event.key).map(({ scope }) => scope))).toEqual(new Set(['one', 'two']));

  one.pool.dispose();
  expect([(await first).name, (await rejection(one.pool.run(named('note')))).name]).toEqual([
    'AbortError',
    'AbortError',
  ]);
  await seen({ reason: 'disposed', lane: 'notes' });
  expect(events.filter(({ reason }) => reason === 'disposed')).toHaveLength(1);
  expect(contents(await two.pool.run(named('note', 'common')))).toEqual(['xx', 'xxx']);
  pool.dispose();
  expect((await second).name).toBe('AbortError');
});

test('an added script starts when first needed, and removing it cancels its calls alone', async () => {
  const made = [];
  const worker = () => made[made.push(fakeWorker({ extra: tool(never), note: notes() })) - 1];
  const release = gate();
  const { pool, seen } = makePool({ wait: tool(() => release.opened) });
  await pool.tools();
  const remove = pool.add({ worker });
  const waiting = pool.run(named('wait'));
  await seen({ type: 'started' });
  expect(made).toHaveLength(0);

  expect(await pool.call('note')).toBe('x');
  const batch = pool.run(named('extra'));
  await seen({ type: 'started', name: 'extra' });
  remove();
  remove();
  release.open('done');
  expect(codes([...(await batch), ...(await waiting), ...(await pool.run(named('extra')))])).toEqual([
    'cancelled',
    'ok',
    'unknown_tool',
  ]);
  expect([made.every(({ terminated }) => terminated), names(await pool.tools())]).toEqual([true, ['wait']]);
});

test('scripts share maxWorkers, in the order of their calls, and one that cannot start holds up no other', async () => {
  const log = [];
  const logs = tool(async ({ n }) => (log.push(n), await new Promise(setImmediate), log.push(n)));
  const { pool, seen } = makePool({ a: logs }, { maxWorkers: 1 });
  pool.add({ worker: () => fakeWorker({ b: logs }) });
  await Promise.all([pool.tools(), seen({ type: 'worker_ready', worker: 2 })]);
  pool.add({ worker: () => JSON.parse('{') });
  const results = await pool.run(['a', 'b', 'a', 'b', 'c'].map((name, n) => ({ name, arguments: { n } })));
  expect([log.join(''), codes(results)]).toEqual(['00112233', ['ok', 'ok', 'ok', 'ok', 'worker_start_failed']]);
});

test('a name that is taken is an error, and the first tool keeps it', async () => {
  const { pool } = makePool({ ok }, { pageTools: { page: ok } });
  await pool.tools();
  for (const name of ['ok', 'page'])
    expect(() => pool.add({ pageTools: { fresh: ok, [name]: ok } })).toThrow(`already a tool named ${name}`);
  const remove = pool.add({ worker: () => fakeWorker({ ok: tool(() => 'impostor') }) });
  await expect(pool.tools()).rejects.toThrow('two tools named ok');
  expect(await pool.call('ok')).toBe('ok');
  remove();
  expect(names(await pool.tools())).toEqual(['ok', 'page']);
  expect(() => pool.add({})).toThrow('Expected worker');
});

test('what a scope adds is its alone, and goes with it', async () => {
  const { pool } = makePool({ ok });
  const stopped = gate();
  const [one, two] = [pool.scope(), pool.scope()];
  one.add({
    pageTools: { draw: tool(() => 'one', { setup: ({ signal }) => void aborted(signal).then(stopped.open) }) },
  });
  two.add({ pageTools: { draw: tool(() => 'two') } });
  expect([await one.call('draw'), await two.call('draw'), names(await pool.tools())]).toEqual(['one', 'two', ['ok']]);
  one.dispose();
  await stopped.opened;
});

test('an always answer goes with its tool', async () => {
  const { pool } = makePool({});
  const pageTools = { send: tool(() => 1, { needsApproval: true }) };
  const remove = pool.add({ pageTools });
  await pool.run(named('send'), { approve: () => ({ ...approved, always: true }) });
  remove();
  pool.add({ pageTools });
  expect(codes(await pool.run(named('send')))).toEqual(['pending']);
});

test('a snapshot follows a call through its phases, and stays the same object meanwhile', async () => {
  const [loaded, finish, verdict] = [gate(), gate(), gate()];
  const it = tool((_args, { progress }) => (progress('half'), finish.opened), {
    needsApproval: true,
    setup: () => loaded.opened,
  });
  const { pool } = makePool(
    { it, hang: tool(never) },
    { approve: 'wait', guardrails: { output: [() => verdict.opened] } },
  );
  const empty = pool.snapshot();
  const heard = [];
  pool.watch(() => heard.push(pool.snapshot()));
  expect([empty, pool.snapshot() === empty]).toEqual([{ calls: [], tools: [] }, true]);

  const batch = pool.run([{ id: 'a', name: 'It', arguments: '{n: 1}' }]);
  pool.call('hang').catch(() => {});
  const inPhase = (phase) => until(pool, ({ calls }) => calls[0].phase === phase && calls[1].phase === 'running');
  const asking = await inPhase('awaiting_approval');
  expect(asking.calls[0]).toEqual({
    key: 1,
    callId: 'a',
    providerCallId: 'a',
    name: 'it',
    arguments: { n: 1 },
    phase: 'awaiting_approval',
  });
  expect([asking, asking.calls, asking.calls[0], asking.tools].every(Object.isFrozen)).toBe(true);
  expect([pool.decide(2, approved), pool.decide(1, approved), pool.decide(1, approved)]).toEqual([false, true, false]);
  await inPhase('setting_up');
  loaded.open();
  await until(pool, ({ calls }) => calls[0].progress === 'half');
  finish.open('done');
  const reviewing = await inPhase('reviewing');
  expect(reviewing.calls[1]).toBe(asking.calls[1]);
  expect(reviewing.tools).toBe(asking.tools);
  verdict.open();
  expect([contents(await batch), names(pool.snapshot().calls)]).toEqual([['done'], ['hang']]);
  expect(new Set(heard).size).toBe(heard.length);
});

test('decide answers a scope’s call from the pool, always included, and closes a hook’s dialog', async () => {
  const dialogs = [];
  const { pool } = makePool({ send: tool(() => 'sent', { needsApproval: true }) });
  const scope = pool.scope({ approve: (_call, { signal }) => (dialogs.push(signal), never()) });
  const batch = scope.run(named('send', 'send'));
  const { calls } = await until(pool, (now) => now.calls.every(({ phase }) => phase === 'awaiting_approval'));
  expect(() => pool.decide(calls[0].key, 'yes')).toThrow(TypeError);
  expect(pool.scope().decide(calls[0].key, approved)).toBe(false);
  pool.decide(calls[0].key, { ...approved, always: true });
  expect([codes(await batch), dialogs.map((signal) => signal.aborted)]).toEqual([
    ['ok', 'ok'],
    [true, true],
  ]);
  expect(codes(await pool.run(named('send')))).toEqual(['pending']);
});

test('a decision that comes just after a cancel decides nothing', async () => {
  const send = vi.fn();
  const { pool } = makePool({ send: tool(send, { needsApproval: true }) }, { approve: 'wait' });
  const batch = pool.run(named('send'));
  await until(pool, ({ calls }) => calls[0].phase === 'awaiting_approval');
  pool.cancel(1);
  expect([pool.decide(1, { ...approved, always: true }), codes(await batch)]).toEqual([false, ['cancelled']]);
  expect([codes(await pool.run(named('send'), { approve: () => ({ decision: 'defer' }) })), send.mock.calls]).toEqual([
    ['pending'],
    [],
  ]);
});

test('a scope keeps its own tool when the pool later adds a namesake', async () => {
  const { pool } = makePool({ ok });
  const scope = pool.scope();
  scope.add({ pageTools: { draw: tool(() => 'own') } });
  pool.add({ pageTools: { draw: tool(() => 'pool') } });
  expect([await scope.call('draw'), await pool.call('draw')]).toEqual(['own', 'pool']);
  expect(() => pool.scope({ pageTools: {} })).toThrow('add()');
});

test('a script that cannot start is nothing to a scope that knows all its tools', async () => {
  const { pool } = makePool({ ok });
  await pool.tools();
  pool.add({ worker: () => JSON.parse('{') });
  expect(names(await pool.scope({ tools: ['ok'] }).tools())).toEqual(['ok']);
  await expect(pool.scope({ tools: ['ok', 'other'] }).tools()).rejects.toThrow('No worker could start');
});

test('a scope of a scope keeps the guardrails of all above it, the outermost first', async () => {
  const log = [];
  const guarded = (name) => ({ guardrails: { input: [() => void log.push(name)] } });
  const { pool } = makePool({ ok }, guarded('pool'));
  await pool.scope(guarded('outer')).scope(guarded('inner')).run(named('ok'));
  expect(log).toEqual(['pool', 'outer', 'inner']);
});

test('what waits for a script to start settles when the script is removed', async () => {
  const { pool, seen } = makePool({ ok });
  await pool.tools();
  const silent = Object.assign(new EventTarget(), { terminate() {} });
  const remove = pool.add({ worker: () => silent });
  const waiting = [pool.run(named('extra')), pool.tools()];
  await seen({ type: 'worker_starting', worker: 2 });
  remove();
  const [results, tools] = await Promise.all(waiting);
  expect([codes(results), names(tools)]).toEqual([['unknown_tool'], ['ok']]);
});
