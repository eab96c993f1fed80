// Short in `npm test`, and at full length as `npm run chaos`. CHAOS_SEED picks other batches.
import { openBrowser } from './browsers.mjs';
import { expect, test } from './fixtures.js';

const ENDINGS =
  'cancelled incomplete_call invalid_arguments not_approved ok timeout tool_error unknown_tool worker_crashed worker_lost';

test('under chaos, every call is answered once, with its own answer, and nothing leaks', async ({ server }, info) => {
  const isFull = info.project.name === 'chaos';
  const [seed, calls] = [Number(process.env.CHAOS_SEED ?? 1), isFull ? 100_000 : 3_000];
  test.setTimeout(isFull ? 3_600_000 : 300_000);
  const browser = await openBrowser('chromium', server);
  const report = await browser.run('chaos', 'chaos', seed, calls).finally(browser.close);
  if (isFull) console.log({ seed, ...report });

  expect(report.faults).toEqual([]);
  expect(report.calls).toBe(calls);
  expect(report.peakWorkers).toBeLessThanOrEqual(report.workerLimit);
  expect(report.killsSinceWarm).toBeGreaterThanOrEqual(isFull ? 1_000 : 1);
  if (!isFull) return;
  expect(Object.keys(report.endings).sort().join(' ')).toBe(ENDINGS);
  expect(report.heapGrowth).toBeLessThan(2e6);
});
