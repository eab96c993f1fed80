import { expect, onTestFinished, test, vi } from 'vitest';
import { createToolPool } from '../entries/index.js';
import { codes, gate, named, never, tool } from '../testing/calls.js';
import { invocationOf } from './ready-made.js';

test('the timeout stands still for work off the clock, and runs again after it', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const [started, fetched, resumed] = [gate(), gate(), gate()];
  async function run(_args, context) {
    await invocationOf(context).offClock(() => (started.open(), fetched.opened));
    resumed.open();
    return never();
  }
  const pool = createToolPool({ pageTools: { slow: tool(run, { timeoutMs: 100 }) } });
  let results;
  void pool.run(named('slow')).then((given) => (results = given));

  await started.opened;
  await vi.advanceTimersByTimeAsync(10_000);
  expect(results).toBeUndefined();
  fetched.open();
  await resumed.opened;
  await vi.advanceTimersByTimeAsync(101);
  await vi.waitFor(() => expect(codes(results)).toEqual(['timeout']));
  pool.dispose();
});
