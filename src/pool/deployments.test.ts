// A worker that starts after a deployment may serve other tools than those that the pool first heard of.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { codes, gate, makePool, named, never, tool } from '../testing/pool.js';

// Time stands still, or on a slow machine the spare would start before the deployment, with the old tools.
beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
afterEach(() => vi.useRealTimers());

function deployable(first, options) {
  const site = { tools: first };
  const made = makePool(() => site.tools, options);
  async function startSpare() {
    await vi.advanceTimersByTimeAsync(100);
    await made.seen({ type: 'worker_ready', worker: 2 });
  }
  /** Loses the only worker, and waits until one from the new deployment serves. */
  async function deploy(tools) {
    site.tools = tools;
    made.workers[0].crash();
    await made.seen({ type: 'worker_ended', worker: 1 });
    await startSpare();
  }
  return { ...made, site, startSpare, deploy };
}

test.each([[{}], [{ lane: 'db' }]])('a tool that has gained needsApproval is asked about (%j)', async (fields) => {
  const run = vi.fn(() => 'ran');
  const { pool, deploy } = deployable({ send: tool(() => 'old', fields) });
  await pool.run(named('send'));
  await deploy({ send: tool(run, { ...fields, needsApproval: true }) });
  expect(codes(await pool.run(named('send')))).toEqual(['pending']);
  expect(run).not.toHaveBeenCalled();
  expect(codes(await pool.run(named('send'), { approve: () => ({ decision: 'approve' }) }))).toEqual(['ok']);
});

test.each([
  [{}, { needsApproval: true }],
  [{ lane: 'db' }, { lane: 'db', needsApproval: true }],
  [{}, { appOnly: true }],
  [{}, { lane: 'db' }],
  [{ readOnly: true }, {}],
  [{}, undefined],
])('a call that was queued for %j does not run as %j', async (before, after) => {
  const run = vi.fn();
  const hang = tool(never, { lane: before.lane });
  const { pool, site, workers, seen } = deployable({ hang, send: tool(run, before) }, { maxWorkers: 1 });
  await pool.tools();
  site.tools = { hang, ...(after && { send: tool(run, after) }) };
  const batch = pool.run(named('hang', 'send'));
  await seen({ type: 'started', name: 'hang' });
  workers[0].crash();
  expect((await batch)[1]).toMatchObject({
    status: 'error',
    error: { code: 'worker_start_failed' },
    content: expect.stringMatching(/updated.*did not run/),
  });
  expect(run).not.toHaveBeenCalled();
});

test('an old worker is not used for a tool whose rules have changed, and goes on serving the others', async () => {
  const release = gate();
  const wait = tool(() => release.opened);
  const { pool, site, startSpare } = deployable({ wait, send: tool(() => 'old', { needsApproval: true }) });
  await pool.tools();
  site.tools = { wait, send: tool(() => 'new') };
  const waiting = pool.run(named('wait'));
  await startSpare();
  release.open('done');
  expect(codes(await waiting)).toEqual(['ok']);
  expect((await pool.run(named('send')))[0].content).toBe('new');
});

test('the list of tools follows, and a change of wording costs a lane nothing', async () => {
  let count = 0;
  const counter = (description) => tool(() => ++count, { lane: 'db', description });
  const { pool, site, startSpare } = deployable({ count: counter('Old') });
  await pool.tools();
  site.tools = { count: counter('New'), added: tool(() => 1) };
  await pool.run(named('count'));
  await startSpare();
  expect((await pool.tools()).map(({ name, description }) => [name, description])).toEqual([
    ['count', 'New'],
    ['added', 'A tool.'],
  ]);
  expect((await pool.run(named('count', 'added'))).map(({ content }) => content)).toEqual(['2', '1']);
});
