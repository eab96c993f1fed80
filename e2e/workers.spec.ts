import { expect, test } from './fixtures.js';

for (const [variant, code, message] of [
  ['throws', 'worker_start_failed', /Broken at load/],
  ['silent', 'worker_start_failed', /did not call serveTools within 1000 ms/],
  ['closes', expect.stringMatching(/^worker_(crashed|start_failed)$/), /closed itself/],
]) {
  test(`a worker that ${variant} at start-up fails its calls`, async ({ inPage }) => {
    const [result] = await inPage(
      (which) =>
        makePool({ variant: which, startTimeoutMs: which === 'silent' ? 1_000 : 30_000 }).pool.run([call('add')]),
      variant,
    );
    expect(result.error.code).toEqual(code);
    expect(result.content).toMatch(message);
  });
}

test('a script that fails to load fails calls and tools(), until it loads again', async ({ inPage, server }) => {
  server.missing = /tools\.worker/;
  const failed = await inPage(async () => {
    window.pool = makePool().pool;
    return [codes(await pool.run([call('add'), call('count')])), (await rejection(pool.tools())).message];
  });
  expect(failed).toEqual([['worker_start_failed', 'worker_start_failed'], expect.stringContaining('failed to load')]);
  server.missing = undefined;
  expect(await inPage(() => pool.call('add', { a: 1 }))).toBe(2);
});

test('a worker with top-level await loses no call', async ({ inPage }) => {
  expect(await inPage(() => makePool({ variant: 'late' }).pool.call('add', { a: 1 }))).toBe(2);
});

test('stray errors are events, and fail no call', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { pool, events } = makePool();
    const [result] = await pool.run([call('stray')]);
    return [
      result.content,
      events
        .filter(({ type }) => type === 'worker_error')
        .map(({ error }) => error.message)
        .sort(),
    ];
  });
  expect(observed).toEqual(['innocent', ['Stray rejection', 'Stray throw']]);
});

test('a throw that cannot be cloned is an ordinary error', async ({ inPage }) => {
  const observed = await inPage(async () =>
    codes(await makePool().pool.run(['closure', 'nothing', 'abort'].map((kind) => call('fail', { kind })))),
  );
  expect(observed).toEqual(['tool_error', 'tool_error', 'tool_error']);
});

test('a killed lane gets a new worker, and tells the model', async ({ inPage }) => {
  const results = await inPage(() =>
    makePool().pool.run([call('count'), call('count_stuck'), call('count'), call('count')]),
  );
  expect(results.map((result) => result.content)).toEqual([
    '1',
    expect.stringContaining('timed out'),
    expect.stringMatching(/state was reset.*\n1$/),
    '2',
  ]);
});

test('buffers move both ways', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { pool } = makePool({ maxWorkers: 1 });
    const { buffer } = new Uint8Array([1, 2, 3]);
    const doubled = await pool.call('double', { buffer }, { transfer: [buffer] });
    return [buffer.byteLength, [...new Uint8Array(doubled.buffer)], await pool.call('kept_bytes')];
  });
  expect(observed).toEqual([0, [2, 4, 6], 0]);
});

test('a result that waited behind a blocked page is not a timeout', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { pool } = makePool();
    await pool.call('add', { a: 1 });
    pool.subscribe(({ type }) => {
      for (const end = performance.now() + 1_000; type === 'started' && performance.now() < end;);
    });
    return codes(await pool.run([call('add', { a: 1 })], { timeoutMs: 100 }));
  });
  expect(observed).toEqual(['ok']);
});
