import { expect, test } from './fixtures.js';

for (const persist of [undefined, 'lane']) {
  const store = persist ? 'IndexedDB' : 'the page';

  test(`3,000 initial files go into ${store} off the first call's clock`, async ({ inPage }) => {
    const observed = await inPage(async (name) => {
      const { makeLane, readTexts, sh } = await load('workspace');
      const { pool } = makeLane({ persist: name, seeds: 3_000 });
      const { status, content } = await sh(pool, 'ls', { timeoutMs: 1_000 });
      return [status, content, Object.keys(await readTexts(pool)).length];
    }, persist);
    expect(observed).toEqual(['ok', 'seed\n', 3_000]);
  });

  test(`after a kill a neighbour is told of its reset, and the shell finds its files in ${store}`, async ({
    inPage,
  }) => {
    const [shell, count, size] = await inPage(async (name) => {
      const { killLane, makeLane, sh } = await load('workspace');
      const { pool, seen } = makeLane({ persist: name });
      await pool.call('workspace_write', { files: { big: new Uint8Array(3e7).fill(7), a: 'a\n' } });
      await pool.run([call('count')]);
      await killLane(pool);
      await seen({ type: 'worker_ended', reason: 'killed' });
      const results = [await sh(pool, 'cat a'), ...(await pool.run([call('count')]))];
      const { big } = await pool.call('workspace_read', { paths: ['big'] });
      return [...results, big.filter((byte) => byte === 7).length];
    }, persist);
    expect([shell.content, shell.reset, size]).toEqual(['a\n', undefined, 3e7]);
    expect(count).toMatchObject({ reset: true, content: expect.stringMatching(/state was reset\.]\n1$/) });
  });

  test(`a reset and a new scope, with files in ${store}`, async ({ inPage }) => {
    const lists = await inPage(async (name) => {
      const { makeLane, sh } = await load('workspace');
      const { pool } = makeLane({ persist: name, seeds: 1 });
      await sh(pool, 'touch made');
      const inScope = await sh(pool.scope(), 'ls');
      await pool.reset('workspace');
      return [inScope.content, (await sh(pool, 'ls')).content];
    }, persist);
    expect(lists).toEqual(Array(2).fill(persist ? 'made\nseed\n' : 'seed\n'));
  });

  test(`the tools work as page tools, with files in ${store}`, async ({ inPage }) => {
    const texts = await inPage(async (name) => {
      const { readTexts, sh, workspaceTools } = await load('workspace');
      const pageTools = workspaceTools({ persist: name, files: { seed: 's' } });
      const { pool } = makePool({ worker: undefined, pageTools });
      await pool.call('workspace_write', { files: { given: new Blob(['g']) } });
      await pool.run([call('apply_patch', { type: 'create_file', path: 'patched', diff: '+p' })]);
      await sh(pool, 'cat seed given patched > all');
      return readTexts(pool, ['all']);
    }, persist);
    expect(texts).toEqual({ all: 'sgp' });
  });
}

test('of two tabs that seed at once, the later takes the files of the earlier', async ({ inPage, context, server }) => {
  // The first tab's seeding waits on a Blob, after it has found the database empty.
  await inPage(async () => {
    const { sh, workspaceTools } = await load('workspace');
    const [reading, released] = [gate(), gate()];
    const slow = new Blob();
    slow.arrayBuffer = () => (reading.open(), released.opened.then(() => new ArrayBuffer(0)));
    const { pool } = makePool({ worker: undefined, pageTools: workspaceTools({ persist: 'both', files: { slow } }) });
    const listing = sh(pool, 'touch later; ls');
    window.finish = () => (released.open(), listing);
    await reading.opened;
  });
  const tab = await context.newPage();
  await tab.goto(`${server.url}/pages/`);
  await tab.evaluate(async () => {
    const { makeLane, sh } = await load('workspace');
    await sh(makeLane({ persist: 'both', seeds: 100 }).pool, 'touch earlier');
  });
  expect(await inPage(() => finish())).toMatchObject({ status: 'ok', content: 'earlier\nlater\nseed\n' });
});
