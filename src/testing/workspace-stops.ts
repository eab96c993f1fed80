// Stops workspace calls at random moments, and compares each result with the files. Runs in Vitest and in a browser.
import fc from 'fast-check';
import { createToolPool } from '../entries/index.js';
import { gate, tool } from './calls.js';
import { killLane, readTexts, smallFiles } from './workspace.js';

const SOURCE = smallFiles('src', 200);
const COPY = smallFiles('out', 200);
const BEFORE = { ...SOURCE, note: 'old\n' };
const PATCH = '*** Begin Patch\n*** Add File: out/a\n+a\n*** Update File: note\n-old\n+new\n*** End Patch';

/** Each call, and the files after it. */
const CALLS = {
  copy: { name: 'shell', args: { commands: ['cp -r src out'] }, after: { ...BEFORE, ...COPY } },
  commands: {
    name: 'shell',
    args: { commands: ['echo new > note', 'sleep 0.01; mkdir out', 'echo a > out/a; false'] },
    after: { ...SOURCE, note: 'new\n', 'out/a': 'a\n' },
  },
  patch: { name: 'apply_patch', args: { input: PATCH }, after: { ...SOURCE, note: 'new\n', 'out/a': 'a\n' } },
  write: { name: 'workspace_write', args: { files: { ...COPY, note: null } }, after: { ...SOURCE, ...COPY } },
};

const PLAN = fc.record({
  call: fc.constantFrom(...Object.keys(CALLS)),
  stop: fc.constantFrom('cancel', 'abort', 'timeout', 'timeout_ms', 'escalation', 'scope', 'pool'),
  // As a share of the call's usual time, or right before or after the page hears that the worker wants to commit.
  moment: fc.oneof(
    { weight: 2, arbitrary: fc.nat(150).map((percent) => percent / 100) },
    { weight: 1, arbitrary: fc.constantFrom('asking', 'agreed') },
  ),
  // The longest outlasts the time that an escalation gives to reviews.
  reviewMs: fc.constantFrom(0, 0, 30, 400),
  cancelGraceMs: fc.constantFrom(0, 1_000, 1_000),
  killsAfter: fc.constantFrom(false, false, false, true),
});

function isPossible({ call, stop, moment, reviewMs }, isPersisted) {
  // Files that the page keeps end with their pool, which leaves nothing to compare.
  if (stop === 'pool' && !isPersisted) return false;
  if (stop.startsWith('timeout') && typeof moment !== 'number') return false;
  if (stop === 'timeout_ms' && CALLS[call].name !== 'shell') return false;
  // The application's own call has no siblings and no guardrails.
  return call !== 'write' || (stop !== 'escalation' && !reviewMs);
}

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const digest = (files) => JSON.stringify(Object.entries(files).sort());

/** Runs a plan's call in a scope that shares the lane, and gives the status of its result. */
async function runStopped(pool, commits, { call, stop, moment, reviewMs, cancelGraceMs }, usualMs) {
  const { name, args } = CALLS[call];
  const scope = pool.scope({ sharedLanes: ['workspace'] });
  const [abort, failing] = [new AbortController(), gate()];
  const fail = tool(() => failing.opened.then(() => Promise.reject(new Error('Failed'))), { failFast: true });
  scope.add({ pageTools: { fail } });

  let key;
  const stops = {
    cancel: () => pool.cancel(key),
    abort: () => abort.abort(),
    escalation: failing.open,
    scope: scope.dispose,
    pool: pool.dispose,
  };
  const stopNow = () => stops[stop]?.();
  const delay = typeof moment === 'number' ? Math.max(Math.round(moment * usualMs), 1) : undefined;
  let timer;
  scope.subscribe((event) => {
    if (event.type !== 'started' || event.name !== name) return;
    key = event.key;
    if (delay) timer = setTimeout(stopNow, delay);
  });
  if (!delay) commits[moment] = stopNow;

  const options = { signal: abort.signal, cancelGraceMs, ...(stop === 'timeout' && { timeoutMs: delay }) };
  try {
    if (call === 'write') return await scope.call(name, args, options).then(() => 'ok', statusOf);
    const calls = [{ name, arguments: stop === 'timeout_ms' ? { ...args, timeout_ms: delay } : args }];
    if (stop === 'escalation') calls.push({ name: 'fail' });
    // A moment that never comes must not leave the sibling waiting.
    scope.subscribe((event) => event.key === key && event.result && failing.open());
    const guardrails = { output: reviewMs ? [(info) => (info.name === name ? sleep(reviewMs) : undefined)] : [] };
    return await scope.run(calls, { ...options, guardrails }).then(([{ status }]) => status, statusOf);
  } finally {
    clearTimeout(timer);
    delete commits[moment];
    scope.dispose();
  }
}

const statusOf = (error) => error.results?.[0].status ?? error.code;

/** A pool that calls `commits.asking` and `commits.agreed` on either side of its own handling of a commit. */
function watchedPool(makeWorker, commits) {
  const on = (moment) => (event) => event.data?.question?.kind === 'commit' && commits[moment]?.();
  return createToolPool({
    worker() {
      const worker = makeWorker();
      worker.addEventListener('message', on('asking'));
      // By then the pool has added its own listener.
      queueMicrotask(() => worker.addEventListener('message', on('agreed')));
      return worker;
    },
  });
}

/**
 * `makeWorker` serves a workspace and its `neighbours`. Gives the plans whose result and files disagree, and by kind of
 * stop how many calls were `ok` and how many were `stopped`.
 */
export async function stopCalls(makeWorker, { seed, runs, isPersisted }) {
  const commits = {};
  let pool = watchedPool(makeWorker, commits);
  const restore = () => pool.call('workspace_write', { files: { out: null, note: BEFORE.note } });
  await pool.call('workspace_write', { files: BEFORE });

  const usualMs = {};
  // Twice, since the first time loads and compiles.
  for (const call of [...Object.keys(CALLS), ...Object.keys(CALLS)]) {
    const start = performance.now();
    await pool.call(CALLS[call].name, CALLS[call].args);
    usualMs[call] = performance.now() - start;
    await restore();
  }

  const [disagreements, counts] = [[], {}];
  const possible = PLAN.filter((plan) => isPossible(plan, isPersisted));
  for (const plan of fc.sample(possible, { seed, numRuns: runs, unbiased: true })) {
    const status = await runStopped(pool, commits, plan, usualMs[plan.call]);
    if (plan.stop === 'pool') {
      pool.dispose();
      pool = watchedPool(makeWorker, commits);
    }
    const expected = digest(status === 'ok' ? CALLS[plan.call].after : BEFORE);
    let agrees = digest(await readTexts(pool)) === expected;
    if (plan.killsAfter) {
      await killLane(pool);
      agrees &&= digest(await readTexts(pool)) === expected;
    }
    if (!agrees || !['ok', 'cancelled', 'timeout'].includes(status)) disagreements.push({ ...plan, status });
    counts[plan.stop] ??= { ok: 0, stopped: 0 };
    counts[plan.stop][status === 'ok' ? 'ok' : 'stopped']++;
    await restore();
  }
  pool.dispose();
  return { disagreements, counts };
}
