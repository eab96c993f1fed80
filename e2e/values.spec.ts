// What crosses between the page and a worker: buffers, `app`, deep values and proxies.
import { expect, test } from './fixtures.js';
import { order } from './pages/shapes.js';

test('one arguments object serves again with a new buffer, moved or copied', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { pool } = await (await load('values')).readyPool();
    const [args, rounds] = [{}, []];
    for (const [byte, move] of [true, true, false, true].entries()) {
      args.buffer = new Uint8Array([byte]).buffer;
      const bytes = await pool.call('read_bytes', args, move ? { transfer: [args.buffer] } : {});
      rounds.push({ bytes, left: args.buffer.byteLength });
    }
    return rounds;
  });
  expect(observed).toEqual([0, 0, 1, 0].map((left, byte) => ({ bytes: [byte], left })));
});

test('a tool returns one object again with a new buffer, moved or copied', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { pool } = await (await load('values')).readyPool();
    const rounds = [];
    for (const [byte, move] of [true, true, false, true].entries()) {
      const { buffer } = await pool.call('reuse', { byte, move });
      rounds.push({ bytes: [...new Uint8Array(buffer)], left: await pool.call('bytes_left') });
    }
    return rounds;
  });
  expect(observed).toEqual([0, 0, 1, 0].map((left, byte) => ({ bytes: [byte], left })));
});

test('calls sent together to one worker each have their own app', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const app = { names: ['page'] };
    const { pool, events } = await (await load('values')).readyPool({ app });
    const results = await pool.run(['a', 'b', 'c'].map((name) => call('sign_app', { name })));
    const workers = new Set(events.filter(({ type }) => type === 'started').map(({ worker }) => worker));
    return [results.map(({ content }) => content), app.names, workers.size];
  });
  expect(observed).toEqual([['page,a', 'page,b', 'page,c'], ['page'], 1]);
});

const UNHARMED = { sibling: 'sibling', workersEnded: 0 };

for (const way of ['data', 'value', 'arguments', 'app', 'progress']) {
  const sendDeep = (inPage, levels) => inPage(async (args) => (await load('values')).sendDeep(...args), [way, levels]);

  test(`${way} 500 levels deep arrives whole`, async ({ inPage }) => {
    expect(await sendDeep(inPage, 500)).toEqual({ arrived: 500, ...UNHARMED });
  });

  for (const levels of [2_000, 100_000]) {
    const promise = way === 'progress' ? 'fails nothing' : 'arrives whole, or fails its own call and says why';
    test(`${way} ${levels} levels deep ${promise}`, async ({ inPage }) => {
      const observed = await sendDeep(inPage, levels);
      if (way === 'progress') expect(observed).toEqual({ arrived: expect.any(Number), ...UNHARMED });
      else if ('arrived' in observed) expect(observed).toEqual({ arrived: levels, ...UNHARMED });
      else expect(observed).toEqual({ failure: expect.stringMatching(/levels/), ...UNHARMED });
    });
  }
}

test('a reactive proxy works as the arguments of pool.call, or within them', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { readyPool, reactive, order } = await load('values');
    const { pool } = await readyPool();
    const { buffer } = new Uint8Array([1]);
    const mixed = await pool.call(
      'echo',
      { held: reactive(order()), date: new Date(5), buffer },
      { transfer: [buffer] },
    );
    return [
      await pool.call('echo', reactive(order())),
      [mixed.held, mixed.date.getTime(), [...new Uint8Array(mixed.buffer)], buffer.byteLength],
    ];
  });
  expect(observed).toEqual([order(), [order(), 5, [1], 0]]);
});

test('a reactive proxy works as the app of a pool, a run and a call', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { readyPool, reactive, order } = await load('values');
    const { pool } = await readyPool({ app: reactive({ pool: order() }) });
    const [{ content }] = await pool.run([call('app')], { app: reactive({ run: order() }) });
    return [await pool.call('app'), JSON.parse(content), await pool.call('app', {}, { app: reactive(order()) })];
  });
  expect(observed).toEqual([{ pool: order() }, { run: order() }, order()]);
});

test('a reactive proxy works as a returned value', async ({ inPage }) => {
  const observed = await inPage(async () => {
    const { pool } = await (await load('values')).readyPool();
    const [{ content }] = await pool.run([call('reactive')]);
    return [JSON.parse(content), await pool.call('reactive')];
  });
  expect(observed).toEqual([order(), order()]);
});
