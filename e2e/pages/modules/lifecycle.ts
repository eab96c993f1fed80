// The page's half of `lifecycle.spec.ts`. Each scenario is started, the test hides or freezes the tab, and `outcome`
// tells how it went. Nothing here opens a socket or holds a lock, which would change how Chromium treats the tab.
import { call, codes, gate, makePool } from '../pools.js';

const worker = () => new Worker(new URL('../lifecycle.worker.ts', import.meta.url), { type: 'module' });
const TIMEOUT_MS = 2_000;
/** Chromium throttles a timer that was set from five timers deep. */
const DEEP = 20;

let ending;
export const outcome = () => ending;

/** Calls `tick` from deep in a chain of timers, for as long as it returns true. Resolves once the chain is deep. */
function chain(tick) {
  const deep = gate();
  const link = (depth) => {
    if (depth === DEEP) deep.open();
    if (depth < DEEP || tick()) setTimeout(link, 10, depth + 1);
  };
  link(0);
  return deep.opened;
}

/** Runs an endless loop, and lists its result and its kill as they come, until `control` resolves. */
async function raceEndlessLoop({ pool, seen }, control) {
  const order = [];
  const result = pool.run([call('spin')], { timeoutMs: TIMEOUT_MS }).then((results) => order.push(...codes(results)));
  const killed = seen({ type: 'started', name: 'spin' })
    .then((started) => seen({ type: 'worker_ended', worker: started.worker }))
    .then(({ reason }) => order.push(reason));
  await Promise.race([Promise.all([result, killed]), control.then(() => order.push('control'))]);
  pool.dispose();
  return [...order];
}

export async function startShortCalls() {
  const made = makePool({ worker });
  await made.pool.tools();
  let onTick;
  await chain(() => (onTick?.(), true));
  ending = (async () => {
    await new Promise((resolve) => document.addEventListener('visibilitychange', resolve));
    for (let turn = 0; turn < 40; turn++) await made.pool.run([call('short', { ms: 200 })], { timeoutMs: 1_000 });
    return raceEndlessLoop(made, new Promise((resolve) => (onTick = resolve)));
  })();
}

export async function startTimerChain() {
  const made = makePool({ worker });
  await made.pool.tools();
  const { open, opened } = gate();
  ending = opened;
  // The first tick in the hidden tab comes before the throttling begins, and the timeout after.
  await chain(() => {
    if (!document.hidden) return true;
    open(raceEndlessLoop(made, new Promise((resolve) => setTimeout(resolve, TIMEOUT_MS))));
  });
}

/** Resolves once every tool is running. All but `hangs` end soon after they have been frozen for their whole timeout. */
export async function startCalls(names, timeoutMs) {
  const { pool, seen } = makePool({ worker });
  // Starts the workers, so that no call spends its time waiting for the others to begin.
  await pool.run(names.map(() => call('short', { ms: 500 })));
  ending = pool
    .run(
      names.map((name) => call(name, { frozenMs: timeoutMs })),
      { timeoutMs },
    )
    .then((results) => Object.fromEntries(codes(results).map((code, index) => [names[index], code])));
  await Promise.all(names.map((name) => seen({ name, value: 'running' })));
}
