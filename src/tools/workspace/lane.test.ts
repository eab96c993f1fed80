// The workspace as a lane's state: whose files they are, and what ends them.
import { expect, test } from 'vitest';
import { defineLane } from '../../entries/index.js';
import { LANE_RESET } from '../../shared/wording.js';
import { makePool, tool } from '../../testing/pool.js';
import { killLane, neighbours, readTexts } from '../../testing/workspace.js';
import { workspaceTools } from './index.js';

const run = async (pool, name, args) => (await pool.run([{ name, arguments: args }]))[0];
const sh = async (pool, command, name = 'shell') => (await run(pool, name, { command })).content;

/** The same tools in a worker and on the page. */
const PLACES = [
  ['in a worker', (tools) => makePool(tools).pool],
  ['on the page', (tools) => makePool(undefined, { worker: undefined, pageTools: tools() }).pool],
];

const lane = defineLane({ name: 'workspace', setup: () => ({ count: 0 }) });

test.each([
  ['a tool', neighbours.count],
  ['a lane', tool((_args, { state }) => String(++state.count), { lane })],
])('after a kill, state from the setup of %s is reported lost, and the files are not', async (_owner, count) => {
  const { pool } = makePool(() => ({ ...workspaceTools(), ...neighbours, count }));
  await sh(pool, 'echo a > a');
  await run(pool, 'count');
  expect((await run(pool, 'count')).content).toBe('2');
  await killLane(pool);
  const shell = await run(pool, 'shell', { command: 'cat a' });
  expect([shell.content, shell.reset]).toEqual(['a\n', undefined]);
  expect(await run(pool, 'count')).toMatchObject({ content: `${LANE_RESET}1`, reset: true });
});

test('two workspaces in one worker have their own files, before and after a kill', async () => {
  const { pool } = makePool(() => ({
    ...workspaceTools({ files: { one: '' } }),
    other: workspaceTools({ files: { two: '' } }).shell,
    ...neighbours,
  }));
  const lists = async () => [await sh(pool, 'ls'), await sh(pool, 'ls', 'other')];
  await sh(pool, 'touch a');
  await sh(pool, 'touch b', 'other');
  expect(await lists()).toEqual(['a\none\n', 'b\ntwo\n']);
  await killLane(pool);
  expect(await lists()).toEqual(['a\none\n', 'b\ntwo\n']);
});

test.each(PLACES)('%s, bytes that were given or read are the caller’s to change', async (_place, poolOf) => {
  const [initial, view, buffer] = [Uint8Array.of(65), Uint8Array.of(0, 66, 0).subarray(1, 2), Uint8Array.of(67).buffer];
  const tools = workspaceTools({ files: { initial } });
  const pool = poolOf(() => tools);
  initial.fill(0);
  await pool.call('workspace_write', { files: { view, buffer, big: new Uint8Array(2 ** 20).fill(68) } });
  const read = await pool.call('workspace_read');
  for (const bytes of [view, new Uint8Array(buffer), ...Object.values(read)]) bytes.fill(0);
  expect(await sh(pool, 'cat initial view buffer; head -c 2 big; wc -c < big')).toBe('ABCDD1048576\n');
});

test('a file that is read under several names is whole under each', async () => {
  const { pool } = makePool(() => workspaceTools({ files: { big: new Uint8Array(2 ** 20) } }));
  await sh(pool, 'ln -s big link');
  const files = await pool.call('workspace_read', { paths: ['.', 'big'] });
  expect([files.big.length, files.link.length]).toEqual([2 ** 20, 2 ** 20]);
});

test.each(PLACES)('%s, a reset brings back the initial files', async (_place, poolOf) => {
  const pool = poolOf(() => workspaceTools({ files: { seed: 's' } }));
  await sh(pool, 'echo changed > seed; touch made /tmp/made');
  await pool.reset('workspace');
  expect(await sh(pool, 'ls . /tmp | grep -c made; cat seed')).toBe('0\ns');
});

test.each(PLACES)('%s, a scope has its own files unless it shares the lane', async (_place, poolOf) => {
  const pool = poolOf(() => workspaceTools({ files: { seed: '' } }));
  const views = { pool, own: pool.scope(), other: pool.scope(), sharing: pool.scope({ sharedLanes: ['workspace'] }) };
  const list = async (view) => Object.keys(await readTexts(view)).join(' ');
  for (const [name, view] of Object.entries(views)) await sh(view, `touch ${name}`);
  expect(await Promise.all(Object.values(views).map(list))).toEqual([
    'seed pool sharing',
    'seed own',
    'seed other',
    'seed pool sharing',
  ]);
  await views.own.reset('workspace');
  views.sharing.dispose();
  expect(await Promise.all([pool, views.own, views.other].map(list))).toEqual([
    'seed pool sharing',
    'seed',
    'seed other',
  ]);
});

test('initial files that cannot be written fail every call, with the cause', async () => {
  const { pool } = makePool(() => workspaceTools({ files: { bad: 7 } }));
  for (const _ of [1, 2]) expect(await sh(pool, 'ls')).toContain('Expected bad to be text');
});
