// @vitest-environment happy-dom
import * as ai from 'ai';
import { createElement as h, StrictMode, Suspense, use, useEffect } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { useToolChat } from '../entries/ai-sdk-react.js';
import { useCalls, usePageTools, useToolPool } from '../entries/react.js';
import { call, chatServer } from '../testing/chat-server.js';
import { aborted, codes, fakeWorker, gate, makePool, named, never, tool, until } from '../testing/pool.js';

const eventually = (look) => vi.waitFor(look, { timeout: 30_000, interval: 5 });
const waiting = tool((_args, { signal }) => aborted(signal));
const isRunning = ({ calls }) => calls[0]?.phase === 'running';

/** Mounts a hook under StrictMode. `values` is what each committed render gave. */
function mount(useHook, props = {}) {
  const root = createRoot(document.createElement('div'));
  const values = [];
  function Component(given) {
    const value = useHook(given);
    useEffect(() => void values.push(value));
    return given.children?.(value) ?? null;
  }
  const render = (given) => flushSync(() => root.render(h(StrictMode, null, h(Suspense, null, h(Component, given)))));
  render(props);
  onTestFinished(() => root.unmount());
  return { values, render, now: () => values.at(-1), unmount: () => root.unmount() };
}

test('the pool survives StrictMode, new options and Suspense, and ends with its component', async () => {
  const workers = [];
  const worker = () => workers[workers.push(fakeWorker({ one: tool(() => 1), waiting })) - 1];
  const { values, render, now, unmount } = mount(() => useToolPool({ worker: () => worker() }));
  expect(workers).toEqual([]);
  const pool = now();
  const running = pool.run(named('waiting')).catch((error) => error.name);
  await until(pool, isRunning);
  const forever = never();
  render({ children: () => h(() => use(forever)) });
  render({});
  expect([await pool.call('one'), new Set(values).size, isRunning(pool.snapshot())]).toEqual([1, 1, true]);
  unmount();
  expect(await running).toBe('AbortError');
  await eventually(() => expect(workers.filter(({ terminated }) => !terminated)).toEqual([]));
});

test('a child can call the pool from its first effect', async () => {
  const results = [];
  const Child = ({ pool }) => useEffect(() => void results.push(pool.call('one')), [pool]);
  mount(() => useToolPool({ worker: () => fakeWorker({ one: tool(() => 1) }) }), {
    children: (pool) => h(Child, { pool }),
  });
  expect(await Promise.all(results)).toEqual([1, 1]);
});

test.each([
  ['the pool', (pool) => pool],
  ['a scope of a scope', (pool) => pool.scope().scope()],
])('%s has the latest app, hooks and page tools', async (_name, view) => {
  const { now, render } = mount(
    ({ user, decision }) =>
      useToolPool({
        app: user,
        approve: () => ({ decision }),
        guardrails: { input: [({ name }) => (name === user ? { reject: 'No' } : undefined)] },
        formatError: () => `Sorry, ${user}`,
        pageTools: {
          who: tool((_args, { app }) => `${app} ${user}`, { needsApproval: true }),
          second: tool(() => 1),
          fail: tool(() => Promise.reject(new Error('No luck'))),
        },
      }),
    { user: 'first', decision: 'reject' },
  );
  const pool = view(now());
  const contents = async () => (await pool.run(named('who', 'second', 'fail'))).map(({ content }) => content);
  expect((await contents())[1]).toBe('1');
  render({ user: 'second', decision: 'approve' });
  expect(await contents()).toEqual(['second second', 'No', 'Sorry, second']);
  render({});
  expect(await pool.call('who')).not.toMatch(/first|second/);
});

test('a batch under way asks the latest approve', async () => {
  const { open, opened } = gate();
  const pageTools = { slow: tool(() => opened), pay: tool(() => 1, { needsApproval: true }) };
  const { now, render } = mount(({ decision }) => useToolPool({ pageTools, approve: () => ({ decision }) }), {
    decision: 'approve',
  });
  const results = now().run(named('slow', 'pay'), { sequential: true });
  render({ decision: 'reject' });
  open();
  expect(codes(await results)).toEqual(['ok', 'not_approved']);
});

test('useCalls follows a call through its phases', async () => {
  const { pool } = makePool(
    { pay: tool((_args, { progress }) => (progress('Half'), never()), { needsApproval: true }) },
    { approve: 'wait' },
  );
  const { now } = mount(() => useCalls(pool));
  void pool.run(named('pay'));
  await eventually(() => expect(now()).toMatchObject([{ phase: 'awaiting_approval' }]));
  pool.decide(now()[0].key, { decision: 'approve' });
  await eventually(() => expect(now()).toMatchObject([{ phase: 'running', progress: 'Half' }]));
  pool.cancel(now()[0].key);
  await eventually(() => expect(now()).toEqual([]));
});

test('page tools keep their place while their code changes, and leave with their component', async () => {
  const { pool } = makePool({});
  const { render, unmount } = mount(({ n }) => usePageTools(pool, { read: tool(() => n), waiting }), { n: 1 });
  const tools = (await pool.tools(), pool.snapshot().tools);
  const running = pool.run(named('waiting'));
  render({ n: 2 });
  expect(await pool.call('read')).toBe(2);
  expect(pool.snapshot().tools).toBe(tools);
  unmount();
  expect([codes(await running), await pool.tools()]).toEqual([['cancelled'], []]);
});

test('a call that changes its own tools is not cancelled, and those that changed cannot run meanwhile', async () => {
  const { pool } = makePool({});
  const { open, opened } = gate();
  const paid = vi.fn();
  const started = gate();
  const before = { sign_in: tool(() => (started.open(), opened)), gone: tool(paid), pay: tool(paid) };
  const { render } = mount(({ tools }) => usePageTools(pool, tools), { tools: before });
  const running = pool.run(named('sign_in'));
  await started.opened;
  render({ tools: { pay: tool(paid, { needsApproval: true }) } });
  expect(codes(await pool.run(named('gone', 'pay')))).not.toContain('ok');
  open();
  expect([codes(await running), paid.mock.calls]).toEqual([['ok'], []]);
  await eventually(() => expect(pool.snapshot().tools).toMatchObject([{ name: 'pay', needsApproval: true }]));
});

function mountChat(tools, replies, props) {
  const server = chatServer(ai, tools, replies);
  const made = makePool(tools);
  const mounted = mount((options) => useToolChat(made.pool, { transport: server.transport, ...options }), props);
  return { ...server, ...made, ...mounted };
}

test('the chat is never ready between a message and its last reply', async () => {
  const { now, values, heard } = mountChat({ one: tool(() => 1) }, [[call('one')]]);
  void now().sendMessage({ text: 'Go.' });
  await eventually(() => expect([now().messages[1]?.parts.at(-1).text, now().status]).toEqual(['Done.', 'ready']));
  expect(values.map(({ status }) => status).join(' ')).toMatch(/^(ready )+(s\w+ )+(ready ?)+$/);
  expect(heard()).toEqual([{ type: 'text', value: '1' }]);
});

test.each([
  ['Stop', ({ now }) => now().stop()],
  ['an unmount', ({ unmount }) => unmount()],
  ['another id', ({ render }) => render({ id: 'other' })],
])('%s in mid-call cancels the call, and no request follows', async (_name, end) => {
  const chat = mountChat({ waiting }, [[call('waiting')]], { id: 'first' });
  const { sendMessage, stop } = chat.now();
  void sendMessage({ text: 'Go.' });
  await chat.seen({ type: 'started' });
  await eventually(() => expect(chat.now().status).toBe('streaming'));
  end(chat);
  expect((await chat.seen({ type: 'failed' })).result.status).toBe('cancelled');
  await chat.pool.call('missing').catch(() => {});
  await stop();
  expect(chat.requests).toHaveLength(1);
});

test('calls in the first messages are cancelled, and never run', async () => {
  const part = { type: 'tool-waiting', toolCallId: 'a', state: 'input-available', input: {} };
  const { now, events, requests } = mountChat({ waiting }, [], {
    messages: [{ id: 'm', role: 'assistant', parts: [part] }],
  });
  await eventually(() => expect(now().messages[0].parts[0].errorText).toMatch(/cancelled/));
  expect([events.filter(({ type }) => type === 'queued'), requests]).toEqual([[], []]);
});

test('a batch that fails is the chat’s error', async () => {
  const { now } = mountChat({ fail: tool(() => Promise.reject(new Error('No luck')), { failFast: true }) }, [
    [call('fail')],
  ]);
  void now().sendMessage({ text: 'Go.' });
  await eventually(() =>
    expect([now().status, now().error?.message]).toEqual(['error', expect.stringMatching(/No luck/)]),
  );
});
