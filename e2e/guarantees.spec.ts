import { expect, test } from './fixtures.js';
import { scenarios } from './pages/modules/guarantees.js';

for (const [name, { expected, hits = [] }] of Object.entries(scenarios)) {
  test(`guarantee ${name}`, async ({ inPage, server }) => {
    expect(await inPage(async (which) => (await load('guarantees')).runScenario(which), name)).toEqual(expected);
    expect(server.hits).toEqual(hits);
  });
}

test('without the fence, a terminated worker’s request does reach the server', async ({ inPage, server }) => {
  const hitsAtKill = await inPage(async () => {
    const { pool, seen } = makePool({ variant: 'unfenced', cancelGraceMs: 0 });
    await pool.run([call('compute_then_post', { ms: 1_500, lock: 'unfenced' })], { timeoutMs: 600 });
    await seen({ type: 'worker_ended', reason: 'killed' });
  }).then(() => [...server.hits]);
  await server.hit('too-late');
  expect([hitsAtKill, server.hits]).toEqual([[], ['too-late']]);
});

test('the pool works under default-src ’self’, where a blocked probe is no cancel', async ({ inPage, server }) => {
  server.csp = "default-src 'self'";
  const observed = await inPage(async () => {
    const { pool } = makePool();
    const calls = [call('add', { a: 1 }), call('shout', { text: 'a' }), call('count'), call('count_on', { ms: 300 })];
    const contents = (await pool.run(calls)).map((result) => result.content);
    const stuck = await pool.run([call('spin'), call('count_on')], { timeoutMs: 200 });
    const blocked = await fetch(URL.createObjectURL(new Blob())).then(
      () => false,
      () => true,
    );
    return [blocked, contents, codes(stuck), await pool.call('count')];
  });
  expect(observed).toEqual([true, ['2', 'A', '1', 'finished'], ['timeout', 'timeout'], 2]);
});
