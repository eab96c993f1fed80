import { transformWithOxc } from 'vite';
import { examplesIn } from '../scripts/markdown.mjs';
import { expect, test } from './fixtures.js';

/** Fails the call at index 1 once its sibling at index 0 is under way, and reports how the batch ended. */
async function escalate({ sibling, args, abortInDrain }) {
  const { pool, events, seen } = makePool({ failFast: true, cancelGraceMs: 600_000 });
  const release = await hold('root');
  const controller = new AbortController();
  const batch = pool.run([call(sibling, args), call('wait', { lock: 'root', fail: true })], {
    signal: controller.signal,
  });
  void Promise.all([0, 1].map((index) => seen({ type: 'progress', index }))).then(release);
  if (abortInDrain) void seen({ type: 'worker_signalled' }).then(() => controller.abort('Stop'));
  return rejection(batch).then(({ name, failure, cause, results }) => ({
    name,
    failure,
    cause: cause.message ?? cause,
    codes: codes(results),
    killed: events.some(({ reason }) => reason === 'killed'),
  }));
}

const ROOT_CAUSE = { name: 'BatchError', failure: { index: 1, source: 'direct', severity: 'error' } };

test('the root cause beats a sibling’s clean-up error', async ({ inPage }) => {
  expect(await inPage(escalate, { sibling: 'clean_up', args: { kind: 'error' } })).toEqual({
    ...ROOT_CAUSE,
    cause: 'It broke',
    codes: ['cancelled', 'tool_error'],
    killed: false,
  });
});

test('a fatal clean-up error beats the root cause', async ({ inPage }) => {
  expect(await inPage(escalate, { sibling: 'clean_up', args: { kind: 'fatal' } })).toMatchObject({
    failure: { index: 0, source: 'cancelled_teardown', severity: 'fatal' },
    cause: 'It is fatal',
  });
});

test('a spinning sibling is killed at the end of the drain, whatever its grace period', async ({ inPage }) => {
  expect(await inPage(escalate, { sibling: 'spin' })).toMatchObject({ ...ROOT_CAUSE, killed: true });
});

test('a parent abort during the drain wins', async ({ inPage }) => {
  expect(await inPage(escalate, { sibling: 'spin', abortInDrain: true })).toEqual({
    name: 'AbortError',
    cause: 'Stop',
    codes: ['cancelled', 'tool_error'],
    killed: false,
  });
});

test('a late guardrail trip wins a tie', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { pool, seen } = makePool({ failFast: true });
    const release = await hold('root');
    async function trip() {
      await seen({ value: 'waiting' });
      release();
      await seen({ type: 'failed', index: 0 });
      throw new Error('Tripped');
    }
    const calls = [call('wait', { lock: 'root', fail: true }), call('add', { a: 1 })];
    const { failure, cause, results } = await rejection(pool.run(calls, { guardrails: { output: [trip] } }));
    return [failure, cause.message, codes(results)];
  });
  expect(observed).toEqual([
    { index: 1, source: 'post_invoke', severity: 'error' },
    'Tripped',
    ['tool_error', 'output_guardrail'],
  ]);
});

test('after a reload, a deferred call runs once and its finished sibling does not run again', async ({
  inPage,
  page,
  server,
}) => {
  await inPage(async () => {
    const calls = [call('post', { name: 'sibling' }), call('guarded_post', { name: 'deferred' })];
    const previous = await makePool().pool.run(calls, { approve: () => ({ decision: 'defer' }) });
    localStorage.turn = JSON.stringify({ calls, previous });
  });
  expect(server.hits).toEqual(['sibling']);
  await page.reload();
  const observed = await inPage(async () => {
    const { calls, previous } = JSON.parse(localStorage.turn);
    const { pool } = makePool({ approve: () => ({ decision: 'approve' }) });
    const results = await pool.run(calls, { previous });
    await pool.run(calls, { previous: results });
    return [codes(previous), codes(results), results[1].callId === previous[1].callId];
  });
  expect(observed).toEqual([['ok', 'pending'], ['ok', 'ok'], true]);
  expect(server.hits).toEqual(['sibling', 'deferred']);
});

/** Starts the manual's approval example on these calls, in a pool that has the sandbox. */
async function startApprovalExample(inPage, calls) {
  const example = examplesIn('docs/policy.md').find(({ name }) => name === 'approval.ts');
  const { code } = await transformWithOxc(example.code, example.name);
  await inPage(
    async ([source, given]) => {
      const { pool, seen } = (await load('ready-made')).makeSandbox();
      const post = tool(async ({ name }) => (await fetch(`/hit/${name}`)).status, { needsApproval: true });
      pool.add({ pageTools: { post } });
      Object.assign(window, { pool, seen, calls: given });
      window.example = import(
        URL.createObjectURL(new Blob([`${source}\nexport { results };`], { type: 'text/javascript' }))
      );
    },
    [code, calls],
  );
}

test('the manual’s approval dialog stays open beside a sandbox call, and asks about each call in turn', async ({
  inPage,
  page,
  server,
}) => {
  const markup = '<img src=/hit/markup>';
  const posts = ['allowed', 'refused', 'escaped', 'cancelled', 'never-shown', 'last'].map((name) => ({
    id: name,
    name: 'post',
    arguments: { name, markup },
  }));
  await startApprovalExample(inPage, [...posts, { name: 'js', arguments: { code: 'return 6 * 7' } }]);
  const dialog = page.getByRole('dialog');
  const cancel = (id) => inPage(async (callId) => pool.cancel((await seen({ callId })).key), id);

  await expect(dialog).toContainText(markup);
  expect(await inPage(async () => (await seen({ type: 'finished', name: 'js' })).result.content)).toBe('42');
  // A frame that is added while the dialog is open does not close it either.
  await inPage(() => pool.call('js', { code: '1' }));
  await expect(dialog).toContainText('allowed');
  expect(server.hits).toEqual([]);

  await dialog.getByRole('button', { name: 'Allow' }).click();
  await expect(dialog).toContainText('refused');
  await dialog.getByRole('button', { name: 'Refuse' }).click();
  await expect(dialog).toContainText('escaped');
  await page.keyboard.press('Escape');
  await expect(dialog).toContainText('cancelled');
  await cancel('never-shown');
  await cancel('cancelled');
  await expect(dialog).toContainText('last');
  await dialog.getByRole('button', { name: 'Allow' }).click();

  expect(await inPage(async () => codes((await example).results))).toEqual([
    'ok',
    'not_approved',
    'not_approved',
    'cancelled',
    'cancelled',
    'ok',
    'ok',
  ]);
  await expect(page.locator('dialog')).toHaveCount(0);
  expect(server.hits).toEqual(['allowed', 'last']);
});
