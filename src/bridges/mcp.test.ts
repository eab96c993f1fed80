import { Client } from '@modelcontextprotocol/client';
import { InMemoryTransport, McpServer } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { registerWithMcp, registerWithWebMcp } from './mcp.js';
import { fakeWorker, gate, makePool, never, tool } from '../testing/pool.js';

const ok = tool(() => 'ok');
const flush = () => new Promise(setImmediate);
const silentWorker = () => Object.assign(new EventTarget(), { postMessage() {}, terminate() {} });

async function connect(pool, server = new McpServer({ name: 'server', version: '1' })) {
  const logged = gate();
  const log = vi.spyOn(console, 'error').mockImplementation(logged.open);
  onTestFinished(() => log.mockRestore());
  const undo = await registerWithMcp(pool, server);
  const client = new Client({ name: 'client', version: '1' });
  let change = gate();
  const changed = vi.fn(() => change.open());
  client.setNotificationHandler('notifications/tools/list_changed', changed);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(far), client.connect(near)]);
  const names = async () => (await client.listTools()).tools.map(({ name }) => name);
  /** Does something, and gives the names once the client has been told of a change. */
  const after = async (act) => {
    change = gate();
    act();
    await change.opened;
    return names();
  };
  const textOf = async (name) => (await client.callTool({ name })).content[0].text;
  return { client, undo, names, after, textOf, changed, log, logged: logged.opened };
}

test.each([
  ['page tools', { pageTools: { more: ok } }],
  ['a script', { worker: () => fakeWorker({ more: ok }) }],
])('the client is told when %s come and go, and of nothing else', async (_what, more) => {
  const { pool } = makePool({ ok });
  const { after, textOf, changed, log } = await connect(pool);
  let remove;
  expect(await after(() => (remove = pool.add(more)))).toEqual(['ok', 'more']);
  expect(await textOf('more')).toBe('ok');
  expect(await after(remove)).toEqual(['ok']);
  expect([changed.mock.calls.length, log.mock.calls]).toEqual([2, []]);
});

test('a scope that starts with no tools can gain some, and sees only its own', async () => {
  const { pool } = makePool({ ok });
  const scope = pool.scope({ tools: ['later'] });
  const { names, after } = await connect(scope);
  expect(await names()).toEqual([]);
  pool.scope().add({ pageTools: { foreign: ok } });
  expect(await after(() => pool.add({ pageTools: { later: ok, hidden: ok } }))).toEqual(['later']);
  expect(await after(() => scope.add({ pageTools: { own: ok } }))).toEqual(['later', 'own']);
});

test.each([0, 1, 2, 3, 5, 8])('of changes %i microtasks apart, the last one holds', async (gap) => {
  const { pool } = makePool({});
  const { client, textOf, log } = await connect(pool);
  const pause = async () => {
    for (let turn = 0; turn < gap; turn++) await undefined;
  };
  for (const more of [{ pageTools: { it: ok } }, { worker: () => fakeWorker({ it: ok }) }, { pageTools: { it: ok } }]) {
    const remove = pool.add(more);
    if (gap) await pause();
    remove();
  }
  pool.add({ pageTools: { it: tool(() => 'last', { description: 'Last.' }) } });
  await flush();
  expect((await client.listTools()).tools).toMatchObject([{ name: 'it', description: 'Last.' }]);
  expect([await textOf('it'), log.mock.calls]).toEqual(['last', []]);
});

test('a script that fails to start is logged, and holds up no other change', async () => {
  const { pool } = makePool({ ok });
  const { after, logged } = await connect(pool);
  pool.add({ worker: () => JSON.parse('{') });
  expect((await logged).cause.message).toContain('JSON');
  expect(await after(() => pool.add({ worker: () => fakeWorker({ more: ok }) }))).toEqual(['ok', 'more']);
});

test('nor does one that is slow to start', async () => {
  const { pool } = makePool({ ok });
  const remove = pool.add({ pageTools: { page: ok } });
  const { after } = await connect(pool);
  const started = gate();
  pool.add({ worker: () => (started.open(), silentWorker()) });
  await started.opened;
  expect(await after(remove)).toEqual(['ok']);
});

test('a name that the server has stays its own: a rejection at first, and logged later', async () => {
  const server = new McpServer({ name: 'server', version: '1' });
  server.registerTool('taken', {}, () => ({ content: [{ type: 'text', text: 'own' }] }));
  await expect(registerWithMcp(makePool({ first: ok, taken: ok }).pool, server)).rejects.toThrow('already registered');

  const { pool } = makePool({});
  const { after, textOf, logged } = await connect(pool, server);
  let remove;
  expect(await after(() => (remove = pool.add({ pageTools: { taken: ok, more: ok } })))).toEqual(['taken', 'more']);
  expect((await logged).cause.message).toContain('already registered');
  expect([await after(remove), await textOf('taken')]).toEqual([['taken'], 'own']);
});

test('undoing while a script starts leaves nothing, then or later', async () => {
  const { pool } = makePool({ ok });
  const { undo, names, log } = await connect(pool);
  const undone = gate();
  pool.add({ worker: () => (undo(), undone.open(), fakeWorker({ more: ok })) });
  await undone.opened;
  await pool.tools();
  pool.add({ pageTools: { page: ok } });
  await flush();
  expect([await names(), log.mock.calls]).toEqual([[], []]);
});

test.each(['pool', 'scope', 'scope’s pool'])('disposing the %s removes the tools, and answers calls', async (which) => {
  const stop = new AbortController();
  const { pool, seen } = makePool({ hang: tool(never) }, { signal: stop.signal });
  const served = which === 'pool' ? pool : pool.scope();
  const { names, textOf, log } = await connect(served);
  const answer = textOf('hang');
  await seen({ type: 'started' });
  if (which === 'scope') served.dispose();
  else stop.abort('Done');
  expect(await answer).toContain('cancelled');
  await flush();
  expect([await names(), log.mock.calls]).toEqual([[], []]);
});

test('two clients whose requests have one id each hear their own progress', async () => {
  const [both, heard] = [gate(), [[], []]];
  let arrived = 0;
  const report = tool(async ({ n }, { progress }) => (++arrived === 2 && both.open(), await both.opened, progress(n)));
  const { pool, events } = makePool({ report });
  const clients = [await connect(pool), await connect(pool.scope())];
  await Promise.all(
    clients.map(({ client }, n) =>
      client.callTool({ name: 'report', arguments: { n } }, { onprogress: ({ progress }) => heard[n].push(progress) }),
    ),
  );
  expect(new Set(events.flatMap(({ providerCallId }) => providerCallId ?? [])).size).toBe(1);
  expect(heard).toEqual([[0], [1]]);
});

test.each([
  [
    { progress: 1, total: 2, message: 'half' },
    { progress: 1, total: 2, message: 'half' },
  ],
  [{ progress: 1, total: null, message: null }, { progress: 1 }],
  [
    { progress: 1, message: { file: 'a' } },
    { progress: 1, message: '{"file":"a"}' },
  ],
  [Infinity, { progress: 1, message: '"Infinity"' }],
])('the progress %o reaches a client as %o', async (value, expected) => {
  const { pool } = makePool({ report: tool((_args, { progress }) => progress(value)) });
  const { client } = await connect(pool);
  const heard = [];
  await client.callTool({ name: 'report' }, { onprogress: (update) => heard.push(update) });
  expect(heard).toEqual([expected]);
});

test.each([
  [false, 'Origin-Agent-Cluster: ?1'],
  [true, 'Refused'],
])('where originAgentCluster is %s, a SecurityError of WebMCP’s says "%s"', async (isKeyed, text) => {
  vi.stubGlobal('originAgentCluster', isKeyed);
  onTestFinished(() => void vi.unstubAllGlobals());
  const registerTool = () => Promise.reject(new DOMException('Refused', 'SecurityError'));
  await expect(registerWithWebMcp(makePool({ ok }).pool, { registerTool })).rejects.toThrow(text);
});
