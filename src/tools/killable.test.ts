import { expect, test } from 'vitest';
import { aborted, codes, gate, makePool, named, never, tool } from '../testing/pool.js';
import { invocationOf, killable } from './ready-made.js';

function poolWith(run) {
  const setups = [];
  const again = gate();
  const setup = killable(async (context) => {
    if (setups.push(context) === 2) again.open();
    return { count: 0 };
  });
  const common = { lane: 'frame', setup, cancelGraceMs: 20 };
  const pageTools = { frame: tool((args, context) => (args.act ? run(context) : ++context.state.count), common) };
  const { pool } = makePool({}, { pageTools });
  const count = async () => (await pool.run(named('frame')))[0];
  const act = async (options) => (await pool.run([{ name: 'frame', arguments: { act: true } }], options))[0];
  return { setups, again, count, act };
}

test('a call that outstays its grace is killed, and the lane sets up again without waiting for a call', async () => {
  const { setups, again, count, act } = poolWith(never);
  await count();
  expect((await act({ timeoutMs: 5 })).content).toContain('state may have been lost');
  await again.opened;
  expect(setups.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  expect(await count()).toMatchObject({ reset: true, content: expect.stringMatching(/\n1$/) });
});

test('a call that obeys keeps the state', async () => {
  const { count, act } = poolWith(({ signal }) => aborted(signal));
  await count();
  expect(codes([await act({ timeoutMs: 5 })])).toEqual(['timeout']);
  expect((await count()).content).toBe('2');
});

test('a call that reports its state lost keeps its own outcome, and the next hears of the reset', async () => {
  const { setups, count, act } = poolWith(async (context) => {
    invocationOf(context).reportStateLost();
    throw new Error('It crashed.');
  });
  expect((await act()).content).toBe('The tool failed: It crashed.');
  expect(await act()).toMatchObject({ reset: true, status: 'error' });
  expect(await count()).toMatchObject({ reset: true, status: 'ok' });
  expect(setups.map(({ signal }) => signal.aborted)).toEqual([true, true, false]);
});

test('state that is lost between calls is set up again', async () => {
  const { setups, again, count } = poolWith(never);
  await count();
  invocationOf(setups[0]).reportStateLost();
  await again.opened;
  expect(await count()).toMatchObject({ reset: true, status: 'ok' });
});
