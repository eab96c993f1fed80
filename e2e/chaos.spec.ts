// Short in `npm test`, and at full length as `npm run chaos`. CHAOS_SEED picks other batches, CHAOS_CALLS how many
// calls there are, and CHAOS_ENGINE the browser.
import { openBrowser } from './browsers.mjs';
import { expect, test } from './fixtures.js';

/** Endings and events that a run must have had, or it has not tested them. */
const IN_ANY_RUN = [
  ['ok', 'tool_error', 'timeout', 'cancelled', 'worker_crashed', 'setup_failed', 'resumed', 'decided'],
  ['incomplete_call', 'invalid_arguments', 'not_approved', 'unknown_tool'],
  ['ok', 'timeout', 'cancelled', 'lane_cycle', 'not_approved'].map((ending) => `child: ${ending}`),
  ['plain', 'first_lane', 'page', 'page_guarded'].map((name) => `child ran: ${name}`),
  ['slow', 'throw', 'close'].map((how) => `setup: ${how}`),
  ['doubled', 'comma', 'fenced', 'misnamed'].map((flaw) => `repaired: ${flaw}`),
  ['extra', 'extra_page'].map((name) => `added: ${name}`),
  ['code: ok', 'code: timeout', 'code: lane_cycle', 'called by code: ok', 'child ran: code'],
  ['warm', 'reset', 'told of lost state', 'standby took over', 'crowd of parents', 'loose child cancelled'],
].flat();
const LONG_RUN = 50_000;
const IN_A_LONG_RUN = [
  ['code: cancelled', 'called by code: cancelled'],
  ['worker_lost', 'child: tool_error', 'added: extra_lane', 'scope disposed with calls'],
  ['shared', 'guarded', 'standby_lane', 'page_lane', 'extra'].map((name) => `child ran: ${name}`),
].flat();

test('under chaos, every call is answered once, with its own answer, and nothing leaks', async ({ server }, info) => {
  const isFull = info.project.name === 'chaos';
  const { CHAOS_SEED = 1, CHAOS_CALLS = isFull ? 100_000 : 3_000, CHAOS_ENGINE: engine = 'chromium' } = process.env;
  const [seed, calls] = [Number(CHAOS_SEED), Number(CHAOS_CALLS)];
  expect(Number.isInteger(seed), 'CHAOS_SEED is a whole number').toBe(true);
  expect(Number.isInteger(calls) && calls >= 3_000, 'CHAOS_CALLS is a whole number, 3000 or more').toBe(true);
  expect(['chromium', 'firefox', 'webkit'], 'CHAOS_ENGINE').toContain(engine);
  test.setTimeout(300_000 + 30 * calls);
  const browser = await openBrowser(engine, server);
  const report = await browser.run('chaos', 'chaos', seed, calls).finally(browser.close);
  if (isFull) console.log({ engine, seed, ...report });

  expect(report.faults).toEqual([]);
  expect(report.calls).toBe(calls);
  const kinds = calls >= LONG_RUN ? [...IN_ANY_RUN, ...IN_A_LONG_RUN] : IN_ANY_RUN;
  expect(kinds.filter((kind) => !report.seen[kind])).toEqual([]);
  expect(report.killsSinceWarm).toBeGreaterThanOrEqual(calls / 300);
  if (engine === 'chromium') expect(report.heapGrowth).toBeLessThan(2e6);
});
